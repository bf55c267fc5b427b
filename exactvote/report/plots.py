"""The plots of an analysis and of a sample curve, and their style. Floats are only for drawing."""

from collections.abc import Sequence
from itertools import groupby
from typing import SupportsFloat

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
lazy from matplotlib import pyplot

from ..data.analysis.analyze import Analysis
from ..data.analysis.samples import DEFAULT_MARGIN, SampleCurve
from ..data.analysis.summary import list_constraint_levels
from ..errors import InputError
from ..formatting import escape_control_characters, format_signed_points
from ..rational import Number

# The Okabe-Ito palette, whose colours stay distinct under every common colour vision deficiency.
BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
GRAY = "#9aa3ad"
LIGHT_GRAY = "#dde3ea"

LABELLED_VOTER_COUNT = 16  # more labels are illegible
PLOTTED_PAIR_COUNT = 6
_MAX_LABEL_LENGTH = 18


def plot_bounds(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Plot the bounds, the models, the vote with its 95% interval, and each voter on one axis.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_bounds(ev.analyze(ev.read_votes("labels.csv")))
    """
    ax = prepare_axes(ax)
    measurement = analysis.measurement
    ranges: list[tuple[str, SupportsFloat, SupportsFloat, str]] = [
        (name, bounds.min.value, bounds.max.value, GRAY)
        for name, bounds in list_constraint_levels(analysis)
    ]
    models = {"if independent": analysis.independent, "beta-binomial": analysis.beta_binomial}
    ranges += [(name, limits[0], limits[1], ORANGE) for name, limits in models.items() if limits]
    ranges.append(("the vote", measurement.accuracy, measurement.accuracy, BLUE))
    for row, (_, low, high, color) in enumerate(ranges):
        xs = [float(low), float(high)]
        ax.plot(xs, [row, row], "-o", color=color, linewidth=5, markersize=7, clip_on=False)
    if analysis.interval:
        _draw_whiskers(ax, analysis.interval, len(ranges) - 1)
    names = [name for name, *_ in ranges]
    accuracies = [float(measurement.accuracies[voter]) for voter in measurement.ranking]
    n = len(accuracies)
    if n <= LABELLED_VOTER_COUNT:
        rows = np.arange(n, dtype=float)
        names += [measurement.voters[voter] for voter in measurement.ranking]
    else:  # label the best voter, and jitter the others
        rows = np.append(0, np.random.default_rng(0).uniform(1.2, 2.8, n - 1))
        names += [measurement.voters[measurement.best_index], "", f"{n - 1:,} others", ""]
    rows += len(ranges)
    ax.plot(accuracies, rows, "o", color="0.2", markersize=4, alpha=0.7, clip_on=False)
    ax.axvline(float(measurement.accuracy), color=BLUE, linewidth=1, linestyle=":")
    _set_row_labels(ax, names)
    left, right = ax.get_xlim()
    ax.set(xlim=(max(left, 0), min(right, 1)), xlabel="accuracy")
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def plot_gain(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Plot the vote's gain over the best single voter, with its estimated 95% interval.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_gain(ev.analyze(ev.read_votes("labels.csv")))
    """
    ax = prepare_axes(ax)
    gains = [gain for gain in (analysis.gain, analysis.case_gain) if gain]
    for row, gain in enumerate(gains):
        ax.plot(float(100 * gain.value), row, "o", color=BLUE)
        if gain.interval:
            _draw_whiskers(ax, (100 * gain.interval[0], 100 * gain.interval[1]), row)
    ax.axvline(0, color="0.2", linewidth=0.8)
    _set_row_labels(ax, [f"by {gain.unit}" for gain in gains])
    ax.set_xlabel("gain over the best voter (percentage points)")
    return ax


def plot_crowd(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Plot each voter's selective accuracy against its number of votes, and the vote's accuracy.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_crowd(ev.analyze(ev.read_votes("labels.csv")))
    """
    ax = prepare_axes(ax)
    measurement = analysis.measurement
    voters = zip(measurement.coverage, measurement.accuracies_when_voting, strict=True)
    points = [(rate * measurement.cases, accuracy) for rate, accuracy in voters if rate]
    xs, ys = np.array(points, float).reshape(-1, 2).T
    ax.plot(xs, ys, "o", color="0.2", markersize=4, alpha=0.5, clip_on=False, label="voter")
    ax.axhline(float(measurement.accuracy), color=BLUE, label="vote")
    if analysis.interval:
        ax.axhspan(*map(float, analysis.interval), color=BLUE, alpha=0.2, label="95% interval")
    ax.set(xlim=(0, None), ylim=(0, 1), xlabel="number of votes", ylabel="selective accuracy")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)
    return ax


def plot_profile(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Plot p(n,k) over a histogram of k. The line has a gap where p(n,k) is unknown.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_profile(ev.analyze(ev.read_votes("labels.csv")))
    """
    ax = prepare_axes(ax)
    measurement = analysis.measurement
    n = len(measurement.voters)  # with sparse votes, k stays far below it
    max_k = int(measurement.correct_counts.max()) if measurement.is_sparse else n
    ks = np.arange(max_k + 1)
    counts = np.array(measurement.counts[: max_k + 1])
    profile = measurement.profile
    ranges = zip(profile.low[: max_k + 1], profile.high[: max_k + 1], strict=True)
    values = np.array([float(low) if low == high else np.nan for low, high in ranges])
    scale = 0.8 / counts.max()
    edges = np.arange(max_k + 2) - 0.5
    ax.stairs(counts * scale, edges, fill=True, color=LIGHT_GRAY, label="cases")
    ax.plot(ks, values, color=BLUE, linewidth=1)
    marker_size = 5 if max_k <= 40 else 2.5
    observed = ks[counts > 0]
    ax.plot(observed, values[observed], "o", color=BLUE, markersize=marker_size, label="accuracy")
    runs = groupby(ks, np.isnan(values).__getitem__)
    gaps = [list(run) for is_unknown, run in runs if is_unknown]
    if gaps:
        spans = [(gap[0] - 0.5, len(gap)) for gap in gaps]
        bars = ax.broken_barh(spans, (0, 1), facecolor="none", edgecolor="0.75", hatch="////")
        bars.set(linewidth=0, label="unknown")
    count_axis = ax.secondary_yaxis("right", functions=(lambda y: y / scale, lambda y: y * scale))
    count_axis.set_ylabel("cases")
    count_axis.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    ax.set(xlim=(-0.5, max_k + 0.5), ylim=(0, 1.04))
    ax.set(xlabel="k, the number of correct voters", ylabel="p(n,k)")
    ax.xaxis.set_major_locator(MaxNLocator(9, integer=True))
    add_legend(ax)
    return ax


def plot_failures(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Plot the joint errors of the most dependent pairs, and those expected under independence.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_failures(ev.analyze(ev.read_votes("labels.csv")))
    """
    ax = prepare_axes(ax)
    pairs = analysis.failing_pairs[:PLOTTED_PAIR_COUNT]
    rows = range(len(pairs))
    observed_counts = [pair.together for pair in pairs]
    ax.barh(rows, observed_counts, 0.6, color=RED, alpha=0.75, label="both incorrect")
    expected_counts = [float(pair.expected) for pair in pairs]
    ax.plot(expected_counts, rows, "D", color="0.1", markersize=5, label="if independent")
    _set_row_labels(ax, [(pair.first, pair.second) for pair in pairs])
    ax.set_xlabel("cases")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    add_legend(ax)
    return ax


def plot_contributions(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Plot the accuracy lost by removing each voter; with many voters, only both extremes.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes

    Raises
    ------
    LimitError
        If ``removal_costs`` exceeds its step limit.

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_contributions(ev.analyze(ev.read_votes("labels.csv")))
    """
    ax = prepare_axes(ax)
    voters = analysis.measurement.voters
    costs = analysis.removal_costs
    order = sorted(analysis.measurement.ranking, key=lambda voter: -costs[voter])
    bars = [(voters[i], float(100 * costs[i]), format_signed_points(costs[i])) for i in order]
    if len(bars) > LABELLED_VOTER_COUNT:
        end_count = LABELLED_VOTER_COUNT // 2 - 1
        bars[end_count:-end_count] = [(f"({len(bars) - 2 * end_count:,} more)", 0, "")]
    names, widths, labels = zip(*bars, strict=True)
    colors = [GREEN if width > 0 else RED for width in widths]
    container = ax.barh(range(len(bars)), widths, 0.6, color=colors)
    ax.bar_label(container, labels, padding=3, fontsize="small")
    ax.axvline(0, color="0.2", linewidth=0.8)
    _set_row_labels(ax, names)
    left = min(0, *widths)
    right = max(0, *widths)
    padding = (right - left or 1) / 4
    ax.set_xlim(left - padding if left < 0 else 0, right + padding)
    ax.set_xlabel("contribution (percentage points)", loc="right")  # fits beside long names
    ax.xaxis.set_major_locator(MaxNLocator(5))
    return ax


def plot_margins(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Plot selective accuracy against coverage, for each minimum margin.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_margins(ev.analyze(ev.read_votes("labels.csv")))
    """
    ax = prepare_axes(ax)
    levels = analysis.margins
    coverages = [float(level.coverage) for level in levels]
    accuracies = [float(level.accuracy) for level in levels]
    ax.plot(coverages, accuracies, "-o", color=BLUE, markersize=4)
    last_label_x = 2.0
    for level, x, y in zip(levels, coverages, accuracies, strict=True):
        if last_label_x - x > 0.06:  # closer labels would overlap
            label = f"{level.margin:,}"
            ax.annotate(label, (x, y), (3, 4), textcoords="offset points", size="small")
            last_label_x = x
    ax.margins(y=0.15)
    ax.set(xlim=(0, 1.08), xlabel="coverage", ylabel="selective accuracy")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return _format_accuracy_axis(ax)


def plot_tolerance(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Plot the accuracy of the vote, the mean and the median against the tolerance.

    Parameters
    ----------
    analysis : Analysis
        The result of ``analyze``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Axes

    Raises
    ------
    InputError
        If the votes are labels, not points.

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_tolerance(ev.analyze(ev.read_votes("points.csv"), diameter=40))
    """
    if analysis.distances is None:
        raise InputError("plot_tolerance requires an analysis of point votes, got label votes")
    ax = prepare_axes(ax)
    curve = analysis.distances.curve
    scales = [float(point.scale) for point in curve]
    for name, color in ("mean", GRAY), ("median", ORANGE), ("vote", BLUE):
        accuracies = [float(getattr(point, name)) for point in curve]
        ax.plot(scales, accuracies, "-o", color=color, markersize=4, label=name)
    ax.axvline(1, color="0.3", linewidth=1, linestyle=":")
    ax.set_xscale("log")
    ax.minorticks_off()
    ticks = [point for point in curve if point.scale.numerator != 3]
    labels = [format_label(point.tolerance) for point in ticks]
    ax.set_xticks([float(point.scale) for point in ticks], labels, parse_math=False)
    ax.set(xlabel="tolerance", ylabel="accuracy")
    add_legend(ax)
    return _format_accuracy_axis(ax)


def plot_samples(
    curve: SampleCurve, ax: Axes | None = None, margin: Number = DEFAULT_MARGIN
) -> Axes:
    """Plot the accuracy of a vote of n samples against n.

    Parameters
    ----------
    curve : SampleCurve
        The result of ``sample_curve``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.
    margin : number
        The plot marks the minimum n that loses at most this much accuracy against all samples.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import exactvote as ev
    >>> ax = ev.plot_samples(ev.sample_curve(ev.read_votes("samples.csv")))
    """
    ax = prepare_axes(ax)
    min_n = curve.least(margin)
    ax.plot(range(1, len(curve) + 1), list(map(float, curve)), ".-", color=BLUE, label="vote of n")
    ax.axhline(float(curve[-1]), color=GRAY, linewidth=1, linestyle=":", label="all samples")
    ax.plot(min_n, float(curve[min_n - 1]), "o", color=GREEN, label=f"minimum n: {min_n:,}")
    ax.set(xlabel="n, the number of samples", ylabel="accuracy")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    add_legend(ax)
    return _format_accuracy_axis(ax)


def prepare_axes(ax: Axes | None) -> Axes:
    """Return ``ax``, or the axes of a new figure, without the top and right spines."""
    if ax is None:
        _, ax = pyplot.subplots(layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def format_label(name: str) -> str:
    """Escape ``name`` and shorten it to fit beside a plot. Draw it with ``parse_math=False``."""
    name = escape_control_characters(name)
    half = _MAX_LABEL_LENGTH // 2
    return name if len(name) <= _MAX_LABEL_LENGTH else f"{name[: half - 1]}…{name[-half:]}"


def add_legend(ax: Axes) -> None:
    """Add a legend of three columns above ``ax``."""
    ax.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=3,
        frameon=False,
        columnspacing=1,
        handlelength=1.2,
        fontsize="small",
    )


def _set_row_labels(ax: Axes, rows: Sequence[str | tuple[str, ...]]) -> None:
    """Label the rows from the top down; a row may have several names."""
    labels = ["\n".join(map(format_label, [row] if isinstance(row, str) else row)) for row in rows]
    ax.set_yticks(range(len(rows)), labels, parse_math=False, usetex=False)
    ax.set_ylim(max(len(rows), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0, pad=8)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)


def _draw_whiskers(ax: Axes, interval: tuple[SupportsFloat, SupportsFloat], row: int) -> None:
    ax.plot(list(map(float, interval)), [row, row], "-|", color=BLUE, markersize=9, clip_on=False)


def _format_accuracy_axis(ax: Axes) -> Axes:
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    low, high = ax.get_ylim()
    ax.set_ylim(max(low, -0.001), min(high, 1 + (1 - low) / 25))
    return ax
