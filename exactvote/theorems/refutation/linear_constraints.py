"""Hypotheses that are linear in a symbol's entries, and a feasible point near a target.

Evaluating a comparison with a ``LinearForm`` for each entry gives its constraint. A nonlinear
comparison uses an operation that the class lacks, so Python raises ``TypeError``.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, NamedTuple

from flint import fmpq

from ...lp.tableau import Tableau
from .evaluation import COMPARATORS, Check, CostCounter

type Rational = Any  # an int or an fmpq
type Point = list[Rational]
type Weights = dict[int, fmpq]  # by entry index
type Interval = tuple[Rational | None, Rational | None]  # None is unbounded


class LinearForm:
    """``constant`` plus a weighted sum of entries; ``weights`` is keyed by entry index."""

    def __init__(self, weights: dict[int, Rational], constant: Rational = 0) -> None:
        self.weights = weights
        self.constant = constant

    def __add__(self, other: Any) -> LinearForm:
        if not isinstance(other, LinearForm):
            return LinearForm(self.weights, self.constant + other)
        sums = {i: weight + self.weights.get(i, 0) for i, weight in other.weights.items()}
        return LinearForm(self.weights | sums, self.constant + other.constant)

    def __mul__(self, factor: Any) -> LinearForm:
        if isinstance(factor, LinearForm):
            return NotImplemented
        weights = {i: weight * factor for i, weight in self.weights.items()}
        return LinearForm(weights, self.constant * factor)

    def __sub__(self, other: Any) -> LinearForm:
        return self + other * -1  # type: ignore[no-any-return]

    def __rsub__(self, other: Any) -> LinearForm:
        return self * -1 + other  # type: ignore[no-any-return]

    __radd__ = __add__
    __rmul__ = __mul__


class LinearConstraint(NamedTuple):
    """``constant`` plus the weighted sum is ``>``, ``>=`` or ``=`` 0."""

    weights: Weights
    constant: fmpq
    relation: str

    @classmethod
    def from_check(cls, check: Check) -> LinearConstraint:
        """Convert ``check``, whose sides are numbers or linear forms."""
        if check.relation == "!=":
            raise TypeError("the relation != is not a linear constraint")
        difference = LinearForm({}) + check.left - check.right
        if check.relation[0] == "<":
            difference *= -1
        weights = {i: fmpq(weight) for i, weight in difference.weights.items() if weight}
        return cls(weights, fmpq(difference.constant), check.relation.replace("<", ">"))

    def compute_interval(self, margin: Rational) -> Interval:
        """Return the range of the weighted sum, where a strict inequality holds by ``margin``."""
        low = margin - self.constant if self.relation == ">" else -self.constant
        return low, low if self.relation == "=" else None


@dataclass
class FeasibleRegion:
    """An interval for each entry, and a row for each constraint on several entries."""

    intervals: list[Interval]
    is_integer: bool
    margin: fmpq  # by which strict inequalities hold
    rows: list[tuple[Weights, Interval]] = field(default_factory=list)
    is_empty: bool = False

    def apply_constraints(self, constraints: Sequence[LinearConstraint]) -> FeasibleRegion:
        """Return the subregion that satisfies ``constraints``."""
        region = replace(self, intervals=list(self.intervals), rows=list(self.rows))
        for constraint in constraints:
            region._add_constraint(constraint)
        return region

    def find_point(self, target: Point, random: Random, counter: CostCounter) -> Point | None:
        """Return a feasible point that differs from ``target`` in few entries, or None.

        ``random`` selects the entries to change, and ``counter`` accumulates the cost.
        """
        if self.is_empty:
            return None
        point = list(map(clamp_value, target, self.intervals, strict=False))
        counter.add_cost(6 * sum(len(weights) for weights, _ in self.rows))
        for weights, interval in self.rows:  # sufficient if the rows share no entry
            if residual := _compute_residual(point, weights, interval):
                self._shift_row(point, weights, residual, random)
        if any(_compute_residual(point, *row) for row in self.rows):
            return self._run_simplex(point, counter)
        return point

    def _add_constraint(self, constraint: LinearConstraint) -> None:
        weights = constraint.weights
        coefficients = *weights.values(), constraint.constant
        is_integral = self.is_integer and all(value.q == 1 for value in coefficients)
        low, high = constraint.compute_interval(1 if is_integral else self.margin)
        if len(weights) > 1:
            self.rows.append((weights, (low, high)))
        elif weights:
            ((index, weight),) = weights.items()
            low, high = (None if bound is None else bound / weight for bound in (low, high))
            if weight < 0:
                low, high = high, low
            self._update_bounds(index, low, high)
        else:
            self.is_empty |= not COMPARATORS[constraint.relation](constraint.constant, 0)

    def _update_bounds(self, index: int, new_low: Rational, new_high: Rational) -> None:
        low, high = self.intervals[index]
        if new_low is not None:
            low = clamp_value(int(new_low.ceil()) if self.is_integer else new_low, (low, None))
        if new_high is not None:
            high = clamp_value(int(new_high.floor()) if self.is_integer else new_high, (None, high))
        self.intervals[index] = low, high
        self.is_empty |= low is not None and high is not None and low > high

    def _shift_row(self, point: Point, weights: Weights, residual: fmpq, random: Random) -> None:
        """Change entries of ``point``, in random order, to add ``residual`` to the weighted sum."""
        for i in random.sample(list(weights), len(weights)):
            value = point[i] + residual / weights[i]
            value = clamp_value(int(value.floor()) if self.is_integer else value, self.intervals[i])
            residual -= weights[i] * (value - point[i])
            point[i] = value
            if not residual:
                return

    def _run_simplex(self, point: Point, counter: CostCounter) -> Point | None:
        nonzero_count = sum(len(weights) for weights, _ in self.rows)
        counter.add_cost(30 * len(point) + nonzero_count * (20 + 2 * len(self.rows)))
        tableau = Tableau()
        for i, interval in enumerate(self.intervals):
            tableau.add_variable(i, *(None if bound is None else fmpq(bound) for bound in interval))
            tableau.move_variable(i, point[i] - tableau.value[i])
        for slack_index, (weights, interval) in enumerate(self.rows, len(point)):
            tableau.add_row(slack_index, weights, *interval)
        if tableau.solve() == "infeasible":
            return None
        solution = [tableau.value[i] for i in range(len(point))]
        if not self.is_integer:
            return solution
        return [int(x.p) for x in solution] if all(x.q == 1 for x in solution) else None


def _compute_residual(point: Point, weights: Weights, interval: Interval) -> Rational:
    total = sum(weight * point[i] for i, weight in weights.items())
    return clamp_value(total, interval) - total


def clamp_value(value: Rational, interval: Interval) -> Rational:
    """Return the number in ``interval`` that is nearest to ``value``."""
    low, high = interval
    if low is not None and value < low:
        return low
    return high if high is not None and value > high else value
