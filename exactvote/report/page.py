"""Rendering of a plot as an image, and of an analysis as a self-contained HTML page."""

import base64
import io
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import formatting
from ..data.analysis import summary
from ..data.analysis.analyze import Analysis
from ..errors import InputError, LimitError
from ..rational import format_value
from . import plots
from .case_plot import plot_case
from .plots import LABELLED_VOTER_COUNT, PLOTTED_PAIR_COUNT

type PlotFunction = Callable[[Axes], Axes]

_RC_PARAMS: dict[str, Any] = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "svg.fonttype": "none",  # the browser renders the text, in any script
    "svg.hashsalt": "exactvote",  # the same analysis gives the same bytes
}
_METADATA_BY_FORMAT: dict[str, Any] = {  # omits the dates, for the same reason
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "png": None,
}
_PLOT_WIDTH = 4.2  # inches: about a phone's width, so that no text shrinks there
_ROW_HEIGHT = 0.24
_CASE_PLOT_COUNT = 6
_ERROR_PLOT_COUNT = 4  # of those cases; more if too few are correct


class _CasePlot(NamedTuple):
    name: str
    is_correct: bool
    url: str


def render_page(analysis: Analysis, title: str = "An ensemble", y_up: bool = False) -> str:
    """Render the report on an analysis as HTML that needs no other file, script or network.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    title : str
        The title of the page.
    y_up : bool
        Let y increase upwards in the plots of cases. By default it increases downwards.

    Returns
    -------
    str
        The HTML document.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.render_page(ev.analyze(ev.read_votes("labels.csv")))[:15]
    '<!doctype html>'
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        formatting.format_count,
        formatting.format_percent,
        formatting.escape_control_characters,
        formatting.format_signed_points,
    )
    environment.filters |= {function.__name__: function for function in filters}
    headers, voter_order, format_voter_row = summary.build_voter_table(analysis)
    vote_rows = summary.format_vote_rows(analysis, headers)
    return environment.get_template("page.html").render(
        title=title,
        analysis=analysis,
        measurement=analysis.measurement,
        metrics=[*summary.format_key_metrics(analysis), *summary.format_bound_lines(analysis)],
        voter_headers=headers,
        voter_rows=[*vote_rows, *map(format_voter_row, voter_order)],
        profile_rows=summary.format_profile_rows(analysis.measurement),
        part_rows=map(summary.format_part_cells, analysis.parts or ()),
        pair_rows=map(summary.format_pair_cells, analysis.failing_pairs),
        plot_urls=_render_plots(analysis),
        case_plots=_render_cases(analysis, y_up),
        y_up=y_up,
    )


def render_plot_file(draw: PlotFunction, path: str) -> bytes:
    """Return the plot that ``draw`` makes, in the image format of the suffix of ``path``."""
    image_format = Path(path).suffix[1:].lower()
    if image_format not in _METADATA_BY_FORMAT:
        raise InputError(f"--plot must end in .png, .svg or .pdf, got {format_value(path)}")
    return _render_image(draw, image_format, 6, 3.8)


def _render_image(draw: PlotFunction, image_format: str, width: float, height: float) -> bytes:
    """Render ``draw`` at ``width`` x ``height`` inches, ignoring the user's matplotlib settings."""
    buffer = io.BytesIO()
    with style.context(["default", _RC_PARAMS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        fig = Figure((width, height), layout="constrained")
        draw(fig.subplots())
        metadata = _METADATA_BY_FORMAT[image_format]
        fig.savefig(buffer, format=image_format, dpi=150, metadata=metadata)
    return buffer.getvalue()


def _render_data_url(draw: PlotFunction, height: float) -> str:
    """Render a plot as a data URL. Markup inside an image cannot affect the page."""
    svg = _render_image(draw, "svg", _PLOT_WIDTH, height)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _render_plots(analysis: Analysis) -> dict[str, str]:
    """Return the URL of each plot that applies to the votes and the rule of ``analysis``."""
    n = len(analysis.measurement.voters)
    is_dense = not analysis.measurement.is_sparse
    pair_count = min(len(analysis.failing_pairs), PLOTTED_PAIR_COUNT)
    voter_row_count = n if n <= LABELLED_VOTER_COUNT else 7
    row_count = len(list(summary.format_bound_lines(analysis))) + voter_row_count
    bar_count = 0
    with suppress(LimitError):  # the page is still useful without the removal costs
        bar_count = min(n, LABELLED_VOTER_COUNT) if analysis.removal_costs else 0
    gain_height = 1.1 + (_ROW_HEIGHT if analysis.case_gain else 0)
    candidates: dict[str, tuple[object, Callable[..., Any], float]] = {
        "bounds": (is_dense, plots.plot_bounds, 0.7 + _ROW_HEIGHT * row_count),
        "crowd": (not is_dense, plots.plot_crowd, 3),
        "gain": (analysis.gain.interval, plots.plot_gain, gain_height),
        "margins": (len(analysis.margins) > 1, plots.plot_margins, 2.8),
        "tolerance": (analysis.distances, plots.plot_tolerance, 3),
        "profile": (is_dense and analysis.is_symmetric, plots.plot_profile, 3),
        "failures": (pair_count, plots.plot_failures, 1 + 0.42 * pair_count),
        "contributions": (bar_count, plots.plot_contributions, 0.8 + _ROW_HEIGHT * bar_count),
    }
    return {
        name: _render_data_url(partial(plot, analysis), height)
        for name, (is_applicable, plot, height) in candidates.items()
        if is_applicable
    }


def _render_cases(analysis: Analysis, y_up: bool) -> list[_CasePlot]:
    """Plot a few incorrect cases and then correct ones, sampled from the entire input."""
    if analysis.distances is None:
        return []
    incorrect = np.flatnonzero(analysis.measurement.tie_counts == 0).tolist()
    correct = np.flatnonzero(analysis.measurement.tie_counts).tolist()
    errors = _sample_evenly(incorrect, max(_ERROR_PLOT_COUNT, _CASE_PLOT_COUNT - len(correct)))
    case_plots = []
    for index in errors + _sample_evenly(correct, _CASE_PLOT_COUNT - len(errors)):
        name = analysis.measurement.votes.cases[index]
        url = _render_data_url(partial(plot_case, analysis, name, y_up=y_up), 2.8)
        case_plots.append(_CasePlot(name, index not in errors, url))
    return case_plots


def _sample_evenly(items: list[int], count: int) -> list[int]:
    count = min(count, len(items))
    return [items[i * len(items) // count] for i in range(count)]
