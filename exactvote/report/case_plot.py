"""The plot of one case of point votes, with its discs."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from ..data.analysis.analyze import Analysis
from ..data.analysis.measurement import Measurement
from ..data.arrays import FloatArray
from ..data.rules.point_method import DiscTally, PointScorer
from ..errors import InputError
from ..rational import format_value
from .plots import BLUE, GREEN, LABELLED_VOTER_COUNT, format_label, prepare_axes


def plot_case(analysis: Analysis, case: str, ax: Axes | None = None, y_up: bool = False) -> Axes:
    """Plot one case: its named votes, the winning disc, the centroid and the tolerance disc.

    3D votes are projected along z. With a spacing, the axes are in its units.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze`` on points.
    case : str
        The name of a case that has a reference.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.
    y_up : bool
        Let y increase upwards. By default it increases downwards, as in an image.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If ``case`` is unknown, or the votes are labels.

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_case(ev.analyze(ev.read_votes("points.csv"), diameter=40), "v01/1")
    """
    if case not in analysis.measurement.votes.cases:
        raise InputError(f"case must be an id that has a reference, got {format_value(case)}")
    measurement = Measurement(analysis.measurement.votes.take([case]), analysis.measurement.rule)
    votes = measurement.votes
    tally = measurement.tally
    scorer = measurement.scorer
    if not isinstance(tally, DiscTally) or not isinstance(scorer, PointScorer):
        raise InputError("plot_case requires an analysis of point votes, got label votes")
    ax = prepare_axes(ax)
    spacing = np.array(tally.spacing or 1, float)
    scaled_points = votes.coordinates.floats[votes.answer] * spacing
    points = _to_plane(scaled_points)
    members = np.isin(votes.voter, tally.votes.voter[tally.members])
    reference = _to_plane(votes.coordinates.floats[votes.reference] * spacing)[0]
    diameter = float(np.ravel(tally.diameter.evaluate_on(votes, "diameter", True))[0])
    tolerance = float(np.ravel(scorer.tolerance.evaluate_on(votes, "tolerance", True))[0])
    ax.add_patch(Circle(tuple(reference), tolerance, color=GREEN, alpha=0.2, linewidth=0))
    ax.plot(*reference, "+", color=GREEN, markersize=10, markeredgewidth=2, label="reference")
    non_members = points[~members]
    ax.plot(*non_members.T, "o", color="0.3", fillstyle="none", markersize=5, label="other votes")
    if members.any():
        center = _to_plane(_estimate_enclosing_center(scaled_points[members])[None])[0]
        ax.add_patch(Circle(tuple(center), diameter / 2, color=BLUE, fill=False))
        ax.plot(*points[members].T, "o", color=BLUE, markersize=4, label="winning votes")
        ax.plot(*_to_plane(tally.centers * spacing)[0], "x", color="black", label="centroid")
    if len(points) <= LABELLED_VOTER_COUNT:
        names = [votes.voters[voter] for voter in votes.voter.tolist()]
        colors = [BLUE if is_member else "0.3" for is_member in members]
        _add_vote_labels(ax, names, points, colors, y_up)
    ax.set_aspect("equal", adjustable="datalim")
    ax.locator_params(nbins=3)
    ax.yaxis.set_inverted(not y_up)
    ax.yaxis.set_visible(votes.dimensions > 1)
    return ax


def _to_plane(points: FloatArray) -> FloatArray:
    """Return the x and y of ``points``; on a line, y is 0."""
    return np.pad(points, [(0, 0), (0, 1)])[:, :2]


def _add_vote_labels(
    ax: Axes, names: list[str], points: FloatArray, colors: list[str], y_up: bool
) -> None:
    """List ``names`` beside the plot from the top down, since labels at close votes overlap."""
    for row, vote in enumerate(np.lexsort([points[:, 0], points[:, 1] * (-1 if y_up else 1)])):
        ax.annotate(
            format_label(names[vote]),
            tuple(points[vote]),
            (1.04, 1 - (row + 0.5) / len(names)),
            textcoords="axes fraction",
            arrowprops={"arrowstyle": "-", "color": "0.8", "linewidth": 0.5, "relpos": (0, 0.5)},
            color=colors[vote],
            size="small",
            va="center",
            zorder=1,
            parse_math=False,
            usetex=False,
        )


def _estimate_enclosing_center(points: FloatArray) -> FloatArray:
    """Approximate the center of the minimum enclosing ball, which is not the centroid."""
    center: FloatArray = points[0].copy()
    for step in range(2, 500):
        offsets = points - center
        center += offsets[np.linalg.norm(offsets, axis=1).argmax()] / step
    return center
