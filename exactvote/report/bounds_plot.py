"""The plot of both bounds against the correlation. Floats appear only as positions on the page."""

from collections.abc import Iterable
from fractions import Fraction

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..errors import LimitError
from ..extremal.dependence.bounds import bounds
from ..extremal.dependence.constraints import NumberOrRange
from ..extremal.dependence.correlation import break_even
from ..formatting import format_decimal
from ..model.joint import Joint
from ..model.profile import ProfileRange, to_profile_range
from ..rational import Number
from .plots import BLUE, GRAY, GREEN, LIGHT_GRAY, RED, add_legend, prepare_axes

MAX_PLOTTED_VOTERS = 10_000

_STEP_COUNT = 32


def plot_correlation(
    profile: Iterable[Number] | ProfileRange,
    accuracies: Iterable[Number] | Joint,
    ax: Axes | None = None,
    *,
    correlation: NumberOrRange = None,
) -> Axes:
    """Plot both bounds over all feasible correlations, the best voter and the break-even point.

    The bounds are exact at about 35 correlations, and interpolated linearly between them.

    Parameters
    ----------
    profile, accuracies
        The voting rule and the accuracies of the voters, as in ``bounds``.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.
    correlation : number or (low, high), optional
        A correlation to mark, with its bounds.

    Returns
    -------
    Axes

    Raises
    ------
    LimitError
        If there are more than 10,000 voters.

    Examples
    --------
    >>> ax = plot_correlation([0, 0, 1, 1], [0.7, 0.7, 0.7], correlation=0.1)
    """
    profile = to_profile_range(profile)
    if profile.n > MAX_PLOTTED_VOTERS:
        raise LimitError(
            f"the plot allows at most {MAX_PLOTTED_VOTERS:,} voters, got {profile.n:,}"
        )
    threshold = break_even(profile, accuracies)
    accuracies = threshold.constraints.accuracy_bounds[0]
    best_accuracy = float(max(accuracies))
    marked = None if correlation is None else bounds(profile, accuracies, correlation=correlation)
    # The bounds change fastest at low correlations, so the grid is finest there.
    min_rho, max_rho = threshold.possible
    proportions = (Fraction(step, _STEP_COUNT) ** 2 for step in range(_STEP_COUNT + 1))
    grid = {min_rho + (max_rho - min_rho) * proportion for proportion in proportions}
    grid |= {Fraction(0), threshold.correlation or Fraction(0)}
    curve = {rho: bounds(profile, accuracies, correlation=rho) for rho in sorted(grid)}
    xs = list(map(float, curve))
    lower_bounds = [float(result.min.value) for result in curve.values()]
    upper_bounds = [float(result.max.value) for result in curve.values()]

    ax = prepare_axes(ax)
    ax.fill_between(xs, lower_bounds, upper_bounds, color=LIGHT_GRAY)
    ax.plot(xs, upper_bounds, color=GREEN, label="best case")
    ax.plot(xs, lower_bounds, color=RED, label="worst case")
    ax.axhline(best_accuracy, color=GRAY, linestyle="--", label="best single voter")
    if threshold.correlation is not None and threshold.correlation > min_rho:
        label = f"break-even, {format_decimal(threshold.correlation, 'down', 3)}"
        ax.plot(float(threshold.correlation), best_accuracy, "o", color="0.2", label=label)
    if marked and marked.constraints.correlation:
        rhos = [min(max(float(rho), xs[0]), xs[-1]) for rho in marked.constraints.correlation]
        low = float(marked.min.value)
        high = float(marked.max.value)
        ax.fill_between(
            rhos, low, high, facecolor="none", edgecolor=BLUE, linewidth=2, label="given", zorder=3
        )
    ax.set(xlabel="correlation between the voters", ylabel="accuracy of the vote")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)
    return ax
