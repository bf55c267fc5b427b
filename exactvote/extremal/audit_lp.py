"""The linear program of an audit, and a floating-point search for its optimal basis.

Each vote pattern distributes its cases over its candidates, the true labels that it may have. The
voters couple the patterns: each must be correct on a number of cases, its hits, within its range.
Given a dual value per voter, the patterns decouple and each takes its candidate of minimum reduced
cost. So any duals give a bound, and a labelling is optimal if it attains the bound of some duals.

In the model for HiGHS, a column moves a pattern's cases from its selected candidate to another, so
a pattern with a single move needs a variable bound and no row. The dual simplex flips thousands of
bounds in one iteration, but handles rows one at a time. A large LP is therefore solved in rounds,
in which most patterns may make only their best move. Artificial variables let a voter violate its
range at a high penalty, so every round is feasible.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import highspy
import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from ..certificates.schema import Range
from ..lp.highs import create_highs_solver

_MAX_SINGLE_ROUND_ROWS = 150
_INITIAL_MOVE_COUNT = 1_500
_MAX_ROUNDS = 60
_TOLERANCE = 1e-8
_MIN_IMPROVEMENT = 1e-4
_DEVEX = 1
_STATUS = highspy.HighsBasisStatus
_STATUSES = np.array([_STATUS.kLower, _STATUS.kBasic, _STATUS.kUpper], object)

type Array = NDArray[Any]


class Labelling(NamedTuple):
    """Each pattern's cases take its ``selected`` candidate; ``deltas`` then adjusts case counts."""

    selected: Array
    deltas: dict[int, fmpq]


class Optimum(NamedTuple):
    """The minimum total cost, a labelling that attains it, and the duals that prove it."""

    value: fmpq
    labelling: Labelling
    duals: list[fmpq]


@dataclass(frozen=True, eq=False)
class AuditLP:
    """The constraints of an audit. An objective is an array of integer costs, one per candidate."""

    case_counts: Array  # per pattern
    patterns: Array  # the pattern of each candidate, ascending
    correct_counts: Array  # the number of correct voters under each candidate
    correct_voters: Array  # those voters, concatenated
    ranges: Sequence[Range]  # the number of cases on which each voter is correct

    @cached_property
    def pattern_starts(self) -> Array:
        """Each pattern's first candidate."""
        return np.searchsorted(self.patterns, np.arange(len(self.case_counts)))

    @cached_property
    def voter_stops(self) -> Array:
        """The index at which each candidate's voters end in ``correct_voters``."""
        return np.cumsum(self.correct_counts)

    @cached_property
    def entry_candidates(self) -> Array:
        """The candidate of each entry of ``correct_voters``."""
        return np.arange(len(self.patterns)).repeat(self.correct_counts)

    def gather_voters(self, candidates: Array) -> tuple[Array, Array]:
        """Return the correct voters under ``candidates``, and each one's index into that array."""
        sizes = self.correct_counts[candidates]
        indices = np.arange(len(candidates)).repeat(sizes)
        shifts = self.voter_stops[candidates] - sizes.cumsum()
        return self.correct_voters[shifts[indices] + np.arange(len(indices))], indices

    def build_indicator(self, voter: int) -> Array:
        """Return 1 for each candidate under which ``voter`` is correct, and 0 for the others."""
        candidates = self.entry_candidates[self.correct_voters == voter]
        return np.bincount(candidates, minlength=len(self.patterns))

    def select_cheapest(self, costs: Array) -> Array:
        """Return each pattern's first candidate with the minimum of ``costs``."""
        minima = np.minimum.reduceat(costs, self.pattern_starts)
        minimizers = np.flatnonzero(costs == minima[self.patterns])
        return minimizers[np.searchsorted(minimizers, self.pattern_starts)]

    def compute_reduced_costs(self, costs: Array, duals: Sequence[fmpq]) -> tuple[Array, int]:
        """Return ``costs`` minus the correct voters' ``duals``, as numerators and a denominator."""
        matrix, denominator = fmpq_mat(1, len(duals), duals).numer_denom()
        numerators = list(map(int, matrix.entries()))
        scale = int(denominator)
        max_term = (int(np.abs(costs).max()) + 1) * scale + sum(map(abs, numerators))
        term_count = int(self.case_counts.sum()) + len(self.correct_voters)
        dtype = np.int64 if max_term * term_count < 2**62 else object
        sums = np.zeros(len(self.correct_voters) + 1, dtype)
        np.cumsum(np.array(numerators, dtype)[self.correct_voters], out=sums[1:])
        stops = self.voter_stops
        return costs.astype(dtype) * scale - sums[stops] + sums[stops - self.correct_counts], scale

    def minimize_reduced_cost(self, costs: Array, duals: Sequence[fmpq]) -> fmpq:
        """Return the minimum total of ``costs`` reduced by ``duals``, ignoring the ranges."""
        reduced_costs, scale = self.compute_reduced_costs(costs, duals)
        minima = np.minimum.reduceat(reduced_costs, self.pattern_starts)
        return fmpq(int(minima @ self.case_counts), scale)

    def compute_dual_bound(self, costs: Array, duals: Sequence[fmpq]) -> fmpq:
        """Return the lower bound on the total of ``costs`` that ``duals`` prove."""
        range_terms = map(Range.minimize_product, self.ranges, duals, strict=False)
        return sum(range_terms, self.minimize_reduced_cost(costs, duals))

    def is_farkas_certificate(self, duals: Sequence[fmpq]) -> bool:
        """Return whether ``duals`` prove that no labelling satisfies the ranges."""
        return bool(self.compute_dual_bound(np.zeros(len(self.patterns), int), duals) > 0)

    @cached_property
    def single_voter_certificate(self) -> list[fmpq] | None:
        """Farkas duals for the first voter whose votes alone contradict its range, if any."""
        n = len(self.ranges)
        patterns = self.patterns[self.entry_candidates]
        counts = self.case_counts[patterns]
        is_forced = np.bincount(self.patterns)[patterns] == 1
        minima = np.bincount(self.correct_voters, counts * is_forced, n).astype(int).tolist()
        maxima = np.bincount(self.correct_voters, counts, n).astype(int).tolist()
        for voter, (low, high) in enumerate(self.ranges):
            if sign := (low > maxima[voter]) - (high < minima[voter]):
                return [fmpq(sign if i == voter else 0) for i in range(n)]
        return None

    def count_selected_hits(self, selected: Array) -> Array:
        """Return each voter's number of correct cases under the ``selected`` candidates."""
        voters, patterns = self.gather_voters(selected)
        return np.bincount(voters, self.case_counts[patterns], len(self.ranges)).astype(np.int64)

    def count_hits(self, labelling: Labelling) -> list[fmpq]:
        """Return each voter's number of correct cases under ``labelling``."""
        hits = list(map(fmpq, self.count_selected_hits(labelling.selected).tolist()))
        deltas = list(labelling.deltas.values())
        voters, indices = self.gather_voters(np.array(list(labelling.deltas), int))
        for voter, index in zip(voters.tolist(), indices.tolist(), strict=True):
            hits[voter] += deltas[index]
        return hits

    def compute_cost(self, costs: Array, labelling: Labelling) -> fmpq:
        """Return the total of ``costs`` over all cases under ``labelling``."""
        base_cost = fmpq(int(costs[labelling.selected] @ self.case_counts))
        return sum((int(costs[j]) * delta for j, delta in labelling.deltas.items()), base_cost)

    def count_cases(self, labelling: Labelling, candidate: int) -> fmpq:
        """Return the number of cases that take ``candidate`` under ``labelling``."""
        pattern = self.patterns[candidate]
        count = int(self.case_counts[pattern]) if labelling.selected[pattern] == candidate else 0
        return count + labelling.deltas.get(candidate, fmpq())

    def is_feasible(self, labelling: Labelling) -> bool:
        """Return whether ``labelling`` has no negative case count and satisfies every range."""
        if any(self.count_cases(labelling, candidate) < 0 for candidate in labelling.deltas):
            return False
        pairs = zip(self.ranges, self.count_hits(labelling), strict=True)
        return all(low <= hits <= high for (low, high), hits in pairs)

    def list_support(self, labelling: Labelling) -> list[tuple[int, fmpq]]:
        """Return the candidates that have cases under ``labelling``, ascending, with the counts."""
        candidates = sorted({*labelling.selected.tolist(), *labelling.deltas})
        return [(j, count) for j in candidates if (count := self.count_cases(labelling, j))]


class FloatBasis(NamedTuple):
    """A basis from HiGHS. Moves from ``sources`` to ``targets`` keep ``tight_voters`` tight."""

    selected: Array
    sources: Array
    targets: Array
    tight_voters: Array
    is_at_upper: Array  # for each tight voter, which end of its range it attains
    is_artificial_basic: Array  # for each direction and voter
    has_violation: bool  # whether any artificial variable is positive
    duals: Array
    cost: float


def find_float_basis(lp: AuditLP, costs: Array, penalty: float, start: Array | None) -> FloatBasis:
    """Return a probably optimal basis of ``lp`` for ``costs``; a violation costs ``penalty``.

    ``start`` is a selection of candidates that nearly satisfies the ranges.
    """
    size = len(lp.patterns)
    restricted_lp = _RestrictedLP(lp, costs, penalty)
    if (np.bincount(lp.patterns) > 2).sum() <= _MAX_SINGLE_ROUND_ROWS:
        last_candidates = np.append(lp.pattern_starts[1:], size) - 1
        return restricted_lp.solve(last_candidates, np.ones(size, bool), None)
    selected = lp.select_cheapest(costs) if start is None else start
    duals = np.zeros(len(lp.ranges))
    is_active = np.zeros(size, bool)
    tie_breakers = np.random.default_rng(0).random(size) * _TOLERANCE / 10
    max_moves = _INITIAL_MOVE_COUNT
    basis = None
    for _ in range(_MAX_ROUNDS):
        reduced_costs = costs - np.bincount(lp.entry_candidates, duals[lp.correct_voters], size)
        move_costs = reduced_costs - reduced_costs[selected][lp.patterns] + tie_breakers
        move_costs[selected] = np.inf
        if basis and move_costs.min() > -_TOLERANCE:
            break
        moves = lp.select_cheapest(move_costs)
        if len(moves) > max_moves:
            moves = moves[np.argpartition(move_costs[moves], max_moves)[:max_moves]]
        is_active[moves] = is_active[selected] = True
        previous = basis
        basis = restricted_lp.solve(selected, is_active, previous)
        # Dropping columns without an improvement could cycle.
        if not previous or basis.cost < previous.cost - _MIN_IMPROVEMENT:
            is_active[:] = False
            is_active[basis.sources] = is_active[basis.targets] = True
        selected = basis.selected
        duals = basis.duals
        max_moves += max_moves // 4
    assert basis
    return basis


class _RestrictedLP:
    """The LP in floats, with artificial variables and a subset of the moves."""

    def __init__(self, lp: AuditLP, costs: Array, penalty: float) -> None:
        self.lp = lp
        self.costs = costs
        self.penalty = penalty
        self.row_bounds = np.array([[float(low), float(high)] for low, high in lp.ranges]).T
        self.highs = create_highs_solver()
        self.highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX)
        self.highs.setOptionValue("simplex_scale_strategy", 0)

    def solve(self, selected: Array, is_active: Array, previous: FloatBasis | None) -> FloatBasis:
        """Solve with moves to the active candidates only, warm-started from ``previous``."""
        patterns = self.lp.patterns
        n = len(self.lp.ranges)
        targets = np.flatnonzero(is_active & (selected[patterns] != np.arange(len(patterns))))
        has_row = np.bincount(patterns[targets], minlength=len(selected)) > 1
        low, high = self.row_bounds - self.lp.count_selected_hits(selected)
        self._load_model(selected, targets, has_row, low, high)
        if previous:
            self._set_basis(previous, targets, int(has_row.sum()))
        self.highs.run()
        solution = self.highs.getSolution()
        amounts, violations = np.split(np.array(solution.col_value), [len(targets)])
        activity = np.array(solution.row_value[:n])
        is_basic = np.zeros(len(targets) + 3 * n + has_row.sum(), bool)
        is_basic[self.highs.getBasicVariables()[1]] = True  # row r has the index -1 - r
        is_move_basic = is_basic[: len(targets)]
        is_row_basic = is_basic[len(targets) + 2 * n :][::-1]
        tight_voters = np.flatnonzero(~is_row_basic[:n])
        is_source_basic = np.ones(len(selected), bool)
        is_source_basic[has_row] = is_row_basic[n:]

        # The basic candidates of a pattern are tied; one becomes the source for the others.
        split_patterns = patterns[targets[is_move_basic & is_source_basic[patterns[targets]]]]
        tied = np.union1d(targets[is_move_basic], selected[split_patterns])
        sources = selected.copy()
        sources[patterns[tied]] = tied
        tied = tied[sources[patterns[tied]] != tied]
        saturated = targets[~is_move_basic & (amounts > 0.5)]
        new_selected = sources.copy()
        new_selected[patterns[saturated]] = saturated
        return FloatBasis(
            selected=new_selected,
            sources=sources[patterns[tied]],
            targets=tied,
            tight_voters=tight_voters,
            is_at_upper=(high - activity < activity - low)[tight_voters],
            is_artificial_basic=is_basic[len(targets) : len(targets) + 2 * n],
            has_violation=bool(violations.sum() > _TOLERANCE),
            duals=np.array(solution.row_dual[:n]),
            cost=self.highs.getObjectiveValue() + self.costs[selected] @ self.lp.case_counts,
        )

    def _load_model(
        self, selected: Array, targets: Array, has_row: Array, low: Array, high: Array
    ) -> None:
        """Columns are the moves, then two artificials per voter; rows are voters, then patterns."""
        n = len(low)
        patterns = self.lp.patterns[targets]
        sources = selected[patterns]
        gain_rows, gain_columns = self.lp.gather_voters(targets)
        loss_rows, loss_columns = self.lp.gather_voters(sources)
        pattern_columns = np.flatnonzero(has_row[patterns])
        pattern_rows = n - 1 + has_row.cumsum()[patterns[pattern_columns]]
        column_count = len(targets) + 2 * n
        artificials = np.arange(len(targets), column_count)
        rows = np.concatenate([gain_rows, loss_rows, pattern_rows, np.arange(2 * n) % n])
        columns = np.concatenate([gain_columns, loss_columns, pattern_columns, artificials])
        block_sizes = [len(gain_rows), len(loss_rows), len(pattern_rows), n, n]
        order = np.argsort(columns, kind="stable")
        self.highs.passModel(
            column_count,
            n + int(has_row.sum()),
            len(rows),
            int(highspy.MatrixFormat.kColwise),
            int(highspy.ObjSense.kMinimize),
            0.0,
            np.append(self.costs[targets] - self.costs[sources], np.full(2 * n, self.penalty)),
            np.zeros(column_count),
            np.append(self.lp.case_counts[patterns], np.full(2 * n, np.inf)),
            np.append(low, np.full(has_row.sum(), -np.inf)),
            np.append(high, self.lp.case_counts[has_row]),
            np.searchsorted(columns[order], np.arange(column_count)).astype(np.int32),
            rows[order].astype(np.int32),
            np.repeat([1.0, -1, 1, 1, -1], block_sizes)[order],
            np.zeros(column_count, np.int32),  # every column is continuous
        )

    def _set_basis(self, previous: FloatBasis, targets: Array, pattern_row_count: int) -> None:
        rows = np.ones(len(self.lp.ranges) + pattern_row_count, int)
        rows[previous.tight_voters] = 2 * previous.is_at_upper
        columns = np.append(np.isin(targets, previous.targets), previous.is_artificial_basic)
        basis = highspy.HighsBasis()
        basis.col_status = _STATUSES[columns.astype(int)].tolist()
        basis.row_status = _STATUSES[rows].tolist()
        self.highs.setBasis(basis)
