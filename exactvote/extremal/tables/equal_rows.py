"""Optimize t column sums with a given total. With equal row sums, any such sums make a table.

All but O(n) columns take the two vertices of the profile's hull that enclose the mean column sum,
and the others are searched exhaustively. docs/table-methods.md proves that this is optimal.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import add, mul
from typing import Any, Literal

from flint import fmpq, fmpz

from ...certificates import tables as checker
from ...errors import LimitError
from ...model.profile import Profile

LIMIT_HINT = "bounds gives the optimal accuracy over any number of cases"

type Goal = Literal["max", "min"]
type ObjectiveKind = Literal["sum", "product"]
type ColumnCounts = dict[int, int]  # the number of columns with each column sum
type Line = tuple[int, int]  # the column sums at two adjacent vertices of the hull


class TableObjective:
    """A profile as integer scores, with one interface for their sum and their product."""

    def __init__(self, profile: Profile, goal: Goal, kind: ObjectiveKind) -> None:
        self.n = profile.n
        self.goal = goal
        self.is_product = kind == "product"
        numerators, self.denominator = profile.scaled
        self.scores: Sequence[Any] = list(map(fmpz, numerators)) if self.is_product else numerators
        self.combine: Callable[[Any, Any], Any] = mul if self.is_product else add
        self.repeat: Callable[[Any, int], Any] = pow if self.is_product else mul
        self.select_best: Callable[..., Any] = max if goal == "max" else min

    def compute_chord_gap(self, low: int, k: int, high: int) -> Any:
        """Return how much a mixture of sums ``low`` and ``high`` improves on columns of ``k``."""
        scores = self.scores
        repeat = self.repeat
        mixture = self.combine(repeat(scores[low], high - k), repeat(scores[high], k - low))
        gap = mixture - repeat(scores[k], high - low)
        return gap if self.goal == "max" else -gap

    def evaluate_counts(self, counts: Mapping[int, int]) -> fmpq:
        """Return the objective value of a table with ``counts[k]`` columns of sum k."""
        profile = {k: fmpq(self.scores[k], self.denominator) for k in counts}
        return checker.score_columns(profile, counts, self.is_product)


def describe_objective(goal: str, kind: str) -> str:
    """Return the name that reports use for the ``goal`` of an objective of this ``kind``."""
    extremum = "maximum" if goal == "max" else "minimum"
    if kind == "sum":
        return f"{extremum} expected number of correct decisions"
    return f"{extremum} probability that every decision is correct"


def solve_columns(
    objective: TableObjective, total: int, t: int
) -> tuple[ColumnCounts, Line | None]:
    """Optimize ``objective`` over ``t`` columns with ``total`` ones.

    The line proves optimality. It is None if the zeros of the profile determine a product.
    """
    checker.validate_search_size(objective.is_product, objective.n, objective.denominator, 1)
    if objective.is_product and objective.goal == "min":
        for k in checker.compute_feasible_sums(objective.n, t, total):
            if not objective.scores[k]:
                return Counter([k]) + divide_evenly(total - k, t - 1), None
    sums = [k for k, score in enumerate(objective.scores) if score or not objective.is_product]
    if len(sums) < 2 or not sums[0] * t <= total <= sums[-1] * t:
        return divide_evenly(total, t), None  # every other table has a column that scores 0
    hull = compute_hull(objective, sums)
    index = min(bisect_right(hull, total // t), len(hull) - 1)
    line = hull[index - 1], hull[index]
    return _solve_near_line(objective, line, total, t), line


def _solve_near_line(objective: TableObjective, line: Line, total: int, t: int) -> ColumnCounts:
    """Put the columns at the ends of ``line``, and search those that a remainder can affect."""
    low, high = line
    high_count, remainder = divmod(total - low * t, high - low)
    counts = Counter({low: t - high_count}) + Counter({high: high_count})
    if not remainder:
        return counts
    counts[low] -= 1
    k = low + remainder
    # Scores are integers: if the remainder column is less than 1 from the line, it is optimal.
    if not objective.is_product and objective.compute_chord_gap(low, k, high) < high - low:
        return counts + Counter([k])
    free_counts = Counter({vertex: min(counts[vertex], 2 * objective.n) for vertex in line})
    free_total = low * free_counts[low] + high * free_counts[high] + k
    search = _HalvingSearch(objective, free_total, free_counts.total() + 1)
    return counts - free_counts + search.find_counts()


def divide_evenly(total: int, t: int) -> Counter[int]:
    """Return the counts of ``t`` column sums that add up to ``total`` and differ by at most 1."""
    quotient, remainder = divmod(total, t or 1)
    return +Counter({quotient: t - remainder, quotient + 1: remainder})


def compute_hull(objective: TableObjective, sums: Sequence[int]) -> list[int]:
    """Return the ``sums`` that no mixture of two others improves on under ``objective``."""
    hull: list[int] = []
    for k in sums:
        while len(hull) > 1 and objective.compute_chord_gap(hull[-2], hull[-1], k) > 0:
            hull.pop()
        hull.append(k)
    return hull


class _HalvingSearch:
    """A dynamic program that halves the columns; each part is within n of a proportional total."""

    def __init__(self, objective: TableObjective, total: int, column_count: int) -> None:
        n = objective.n
        if n > checker.MAX_SEARCHED_ROWS:
            message = f"this table requires a search, limited to {checker.MAX_SEARCHED_ROWS:,} rows"
            raise LimitError(f"{message}, got {n:,}; {LIMIT_HINT}")
        checker.validate_search_size(objective.is_product, n, objective.denominator, column_count)
        self.objective = objective
        self.total = total
        self.column_count = column_count
        self._get_optima = cache(self._compute_optima)

    def find_counts(self) -> Counter[int]:
        """Return the optimal column counts, by backtracking through the splits."""
        counts = Counter[int]()
        parts = Counter([(self.column_count, self.total)])
        while parts:
            width, total = max(parts)
            multiplicity = parts.pop((width, total))
            if width == 1:
                counts[total] += multiplicity
                continue
            subtotals, scores = self._score_splits(width, total)
            subtotal = subtotals[scores.index(self.objective.select_best(scores))]
            parts[width - width // 2, subtotal] += multiplicity
            parts[width // 2, total - subtotal] += multiplicity
        return counts

    def _compute_optima(self, width: int) -> tuple[int, Sequence[Any]]:
        """Return the minimum total of ``width`` columns, and the optimum of each total from it."""
        if width == 1:
            return 0, self.objective.scores
        n = self.objective.n
        center = self.total * width // self.column_count
        totals = range(max(0, center - n), min(n * width, center + n) + 1)
        optima = [self.objective.select_best(self._score_splits(width, s)[1]) for s in totals]
        return totals.start, optima

    def _score_splits(self, width: int, total: int) -> tuple[range, list[Any]]:
        """Return the parts of ``total`` that the larger (left) half can take, and their scores."""
        left_start, left = self._get_optima(width - width // 2)
        right_start, right = self._get_optima(width // 2)
        max_left = total - right_start
        low = max((total + 1) // 2, left_start, max_left - len(right) + 1)
        high = min((total + self.objective.n) // 2, left_start + len(left) - 1, max_left)
        left_scores = left[low - left_start : high - left_start + 1]
        right_scores = reversed(right[max_left - high : max_left - low + 1])
        scores = list(map(self.objective.combine, left_scores, right_scores, strict=False))
        return range(low, high + 1), scores
