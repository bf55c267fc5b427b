"""Bounds from accuracies and moments: solve the reduced LP, then recover a witness and a dual.

The sweep is several times as fast as the grid simplex, and far more on a zigzag profile, but it
supports neither ranges nor moments. On rare zigzags its time and memory are quadratic, and the grid
simplex, which needs little memory, is the fallback. With moments, the grid simplex is 2 to 5 times
as fast as Dantzig-Wolfe while the optimum has few breakpoints, but is quadratic in their number.
"""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import isqrt
from operator import neg
from typing import NamedTuple

from flint import fmpq

from ...certificates.bounds import MAX, MIN
from ...errors import LimitError
from ...model.profile import Profile
from ...model.table import Table
from ...rational import ScaledVector, to_fraction, to_integer_ratio
from .constraints import ScaledConstraints, build_moment_profile
from .dantzig_wolfe import DantzigWolfeSolver
from .grid_simplex import GridSimplex
from .reduced_problem import MomentConstraint, ReducedDual, ReducedSolution
from .result import Bound
from .sweep import SweepLimitError, SweepSolver
lazy from ..tables.construction import build_table

MAX_GRID_POINTS = 100_000
MAX_MOMENTS = 8
MAX_MOMENT_SIZE = 2_000_000  # the number of voters times the sum of the orders


class ReducedInfeasibleError(Exception):
    """``dual`` is at most 0 on every pattern, and positive on the constraints."""

    def __init__(self, dual: tuple[Fraction, ...]) -> None:
        super().__init__()
        self.dual = dual


class _ProfileRow(NamedTuple):
    """A constraint: the accuracy of ``profile`` lies between ``low`` and ``high``."""

    profile: Profile
    low: fmpq | None
    high: fmpq


def compute_reduced_bound(profile: Profile, sign: int, constraints: ScaledConstraints) -> Bound:
    """Return the ``sign`` (MIN or MAX) bound on the accuracy of ``profile`` under ``constraints``.

    Raises ``ReducedInfeasibleError`` if the moments are infeasible.
    """
    low, high, denominator, moments = constraints
    if moments:
        return _compute_bound_with_rows(profile, sign, constraints, _build_moment_rows(constraints))
    solution = _solve_without_moments(_get_costs(profile, sign), low, high, denominator)
    return _ReducedBound(profile, sign, solution, constraints, ())


def compute_moment_range(constraints: ScaledConstraints, order: int) -> tuple[Bound, Bound]:
    """Return the minimum and maximum moment of ``order`` under the other ``constraints``."""
    moments = {r: moment for r, moment in constraints.moments.items() if r != order}
    others = constraints._replace(moments=moments)
    profile = build_moment_profile(len(constraints.low), order)
    return compute_reduced_bound(profile, MIN, others), compute_reduced_bound(profile, MAX, others)


def minimize_second_moment(profile: Profile, constraints: ScaledConstraints, limit: fmpq) -> Bound:
    """Minimise moment 2 under ``constraints``, with the accuracy of ``profile`` at most ``limit``.

    The last entry of the dual is the multiplier of that accuracy, and is not positive.
    """
    rows = [*_build_moment_rows(constraints), _ProfileRow(profile, None, limit)]
    return _compute_bound_with_rows(build_moment_profile(profile.n, 2), MIN, constraints, rows)


def _build_moment_rows(constraints: ScaledConstraints) -> list[_ProfileRow]:
    n = len(constraints.low)
    moments = constraints.moments
    if len(moments) > MAX_MOMENTS:
        raise LimitError(f"at most {MAX_MOMENTS} moments are supported, got {len(moments)}")
    if n * sum(moments) > MAX_MOMENT_SIZE:
        raise LimitError(
            f"with {n:,} voters, the orders of the moments must sum to at most "
            f"{MAX_MOMENT_SIZE // n:,}, got {sum(moments)}; give fewer moments"
        )
    return [_ProfileRow(build_moment_profile(n, r), *moment) for r, moment in moments.items()]


def _get_costs(profile: Profile, sign: int) -> Sequence[int]:
    numerators = profile.scaled.numerators
    return numerators if sign == MIN else list(map(neg, numerators))


def _solve_without_moments(
    costs: Sequence[int], low: Sequence[int], high: Sequence[int], total: int
) -> ReducedSolution:
    """Minimise ``costs`` for accuracies between ``low`` and ``high``, with mass ``total``."""
    is_exact = low is high or low == high
    low = sorted(low, reverse=True)
    high = low if is_exact else sorted(high, reverse=True)
    # A nondecreasing g, as for any increasing profile, prices only the lower endpoints.
    sign = 1 if costs[0] <= costs[-1] else -1
    try:
        sweep = SweepSolver(costs, low if sign > 0 else high, total)
    except SweepLimitError:
        pass
    else:
        if is_exact:
            return sweep
        slopes = [slope for length, slope in sweep.compute_dual().segments if length]
        if sign * slopes[0] >= 0 and sign * slopes[-1] >= 0:
            return sweep
    grid = GridSimplex(costs, low, high, total, ())
    if not grid.solve(MAX_GRID_POINTS):
        raise LimitError(
            f"the solver's grid exceeds the limit of {MAX_GRID_POINTS:,} values of k; "
            "give a smoother profile, or exact accuracies with fewer digits"
        )
    return grid


def _compute_bound_with_rows(
    profile: Profile, sign: int, constraints: ScaledConstraints, rows: Sequence[_ProfileRow]
) -> Bound:
    costs = _get_costs(profile, sign)
    low = sorted(constraints.low, reverse=True)
    high = sorted(constraints.high, reverse=True)
    total = constraints.denominator
    moments = []
    for row in rows:
        scale = row.profile.scaled.denominator * total
        lower = None if row.low is None else row.low * scale
        moments.append(MomentConstraint(row.profile.scaled.numerators, lower, row.high * scale))
    grid = GridSimplex(costs, low, high, total, moments)
    solution: GridSimplex | DantzigWolfeSolver = grid
    if not grid.solve(_compute_grid_limit(len(low), len(rows))):
        solve_subproblem = partial(_solve_without_moments, low=low, high=high, total=total)
        solution = DantzigWolfeSolver(costs, moments, solve_subproblem)
    if not solution.is_feasible:
        dual = _expand_dual(solution.compute_dual(), constraints, rows, fmpq(1))
        raise ReducedInfeasibleError(dual)
    return _ReducedBound(profile, sign, solution, constraints, rows)


def _compute_grid_limit(n: int, row_count: int) -> int:
    """Return the grid size at which the grid simplex has cost about as much as Dantzig-Wolfe."""
    return min(30 * row_count + (1 + row_count**2) * isqrt(n), 700)


class _ReducedBound(Bound):
    def __init__(
        self,
        profile: Profile,
        sign: int,
        solution: ReducedSolution,
        constraints: ScaledConstraints,
        rows: Sequence[_ProfileRow],
    ) -> None:
        scale = sign * profile.scaled.denominator * constraints.denominator
        super().__init__(profile, sign, solution.value / scale)
        self._solution = solution
        self._constraints = constraints
        self._rows = rows

    @cached_property
    def _distribution(self) -> dict[int, fmpq]:
        masses = self._solution.compute_distribution()
        return {k: masses[k] / self._constraints.denominator for k in sorted(masses) if masses[k]}

    @cached_property
    def law(self) -> tuple[Fraction, ...]:
        probabilities = [Fraction(0)] * len(self.profile)
        for k, mass in self._distribution.items():
            probabilities[k] = to_fraction(mass)
        return tuple(probabilities)

    @cached_property
    def witness(self) -> Table:
        mean = sum((k * mass for k, mass in self._distribution.items()), fmpq())
        accuracies = _find_most_uniform_accuracies(self._constraints, mean)
        masses = map(to_integer_ratio, self._distribution.values())
        counts = ScaledVector.from_ratios([*accuracies, *masses]).numerators
        n = len(accuracies)
        return build_table(counts[:n], list(zip(self._distribution, counts[n:], strict=True)))

    @cached_property
    def dual(self) -> tuple[Fraction, ...]:
        scale = fmpq(self.sign, self.profile.scaled.denominator)
        return _expand_dual(self._solution.compute_dual(), self._constraints, self._rows, scale)


def _find_most_uniform_accuracies(scaled: ScaledConstraints, mean: fmpq) -> list[tuple[int, int]]:
    """Return accuracies that sum to ``mean``, as ratios: one common level, clamped to each range.

    Every other choice with this sum has larger partial sums, and so allows fewer distributions.
    """
    low, high, total, _ = scaled
    if low == high:
        return [(numerator, total) for numerator in low]
    ranges = list(zip(low, high, strict=True))

    def clamp_level(level: int) -> list[int]:
        return [a if level < a else b if level > b else level for a, b in ranges]

    levels = sorted({*low, *high})
    level = levels[bisect_left(levels, mean * total, key=lambda x: fmpq(sum(clamp_level(x))))]
    numerators = clamp_level(level)
    free = {i for i, (a, b) in enumerate(ranges) if a < level <= b}
    excess = sum(numerators) - mean * total
    free_ratio = to_integer_ratio((level - excess / max(len(free), 1)) / total)
    return [free_ratio if i in free else (p, total) for i, p in enumerate(numerators)]


def _expand_dual(
    dual: ReducedDual, constraints: ScaledConstraints, rows: Sequence[_ProfileRow], scale: fmpq
) -> tuple[Fraction, ...]:
    """Return ``scale * dual`` as a constant, a multiplier per voter and a multiplier per row.

    Slope i of g applies to the i-th largest lower endpoint or, if it is negative, upper endpoint.
    """
    n = len(constraints.low)
    order_by_low = sorted(range(n), key=constraints.low.__getitem__, reverse=True)
    order_by_high = sorted(range(n), key=constraints.high.__getitem__, reverse=True)
    multipliers = [Fraction(0)] * n
    k = 0
    for length, slope in dual.segments:
        y = to_fraction(slope * scale)
        for voter in (order_by_low if slope > 0 else order_by_high)[k : k + length]:
            multipliers[voter] = multipliers[voter] + y if multipliers[voter] else y
        k += length
    for z, row in zip(dual.multipliers, rows, strict=True):
        multipliers.append(to_fraction(z * scale * row.profile.scaled.denominator))
    return to_fraction(dual.intercept * scale), *multipliers
