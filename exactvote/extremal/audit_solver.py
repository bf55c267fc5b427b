"""Exact solutions of an audit's LP: optima, the vote's leads, and proofs of infeasibility."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from ..certificates.schema import Range
from ..lp.highs import find_warm_start
from ..lp.problem import Interval, Problem
from ..lp.simplex import Simplex
from .audit_lp import Array, AuditLP, FloatBasis, Labelling, Optimum, find_float_basis

_PENALTY = 1_000.0  # per case outside a range, with costs scaled to at most 1
_ROUNDING_DENOMINATORS = (1, 2, 3, 4, 6, 12, 60, 2_520, 10**9)
_PATTERNS_PER_ROUND = 50
_MAX_PAIRED_VOTERS = 12
_MAX_DROPPED_VOTERS = 60


class InfeasibleAuditError(Exception):
    """No labelling satisfies the ranges; ``duals`` is a Farkas certificate."""

    def __init__(self, duals: list[fmpq]) -> None:
        self.duals = duals


def minimize_cost(lp: AuditLP, costs: Array, start: Optimum | None = None) -> Optimum:
    """Minimize the total of ``costs`` over ``lp``; ``start`` is an optimum for other costs."""
    if lp.single_voter_certificate:
        raise InfeasibleAuditError(lp.single_voter_certificate)
    float_costs = (costs / max(1, np.abs(costs).max())).astype(float)
    basis = find_float_basis(lp, float_costs, _PENALTY, start and start.labelling.selected)
    if basis.has_violation:
        float_duals = find_float_basis(lp, 0 * float_costs, 1.0, basis.selected).duals.tolist()
        for denominator in _ROUNDING_DENOMINATORS:
            duals = [fmpq(round(denominator * y)) for y in float_duals]
            if lp.is_farkas_certificate(duals):
                raise InfeasibleAuditError(duals)
    elif optimum := _verify_basis(lp, costs, basis):
        return optimum
    return _solve_by_pivoting(lp, costs, basis)


def _verify_basis(lp: AuditLP, costs: Array, basis: FloatBasis) -> Optimum | None:
    """Solve the equations of ``basis`` exactly; return the result if it is provably optimal."""
    voters = basis.tight_voters.tolist()
    size = len(voters)
    if size != len(basis.targets):
        return None
    columns = np.zeros((len(lp.ranges), size), int)
    columns[lp.gather_voters(basis.targets)] = 1
    columns[lp.gather_voters(basis.sources)] -= 1
    matrix = fmpz_mat(size, size, columns[basis.tight_voters].ravel().tolist())
    hits = lp.count_selected_hits(basis.selected).tolist()
    sides = zip(voters, basis.is_at_upper.tolist(), strict=True)
    rhs = [lp.ranges[voter][side] - hits[voter] for voter, side in sides]
    move_costs = (costs[basis.targets] - costs[basis.sources]).tolist()
    try:
        amounts = fmpq_mat(matrix).solve(fmpq_mat(size, 1, rhs)).entries()
        tight_duals = matrix.transpose().solve(fmpz_mat(size, 1, move_costs)).entries()
    except ZeroDivisionError:
        return None
    duals = [fmpq()] * len(lp.ranges)
    for voter, dual in zip(voters, tight_duals, strict=True):
        duals[voter] = dual
    labelling = Labelling(basis.selected, {})
    for candidates, sign in (basis.sources, -1), (basis.targets, 1):
        for candidate, amount in zip(candidates.tolist(), amounts, strict=True):
            labelling.deltas[candidate] = labelling.deltas.get(candidate, fmpq()) + sign * amount
    value = lp.compute_cost(costs, labelling)
    is_optimal = lp.is_feasible(labelling) and value == lp.compute_dual_bound(costs, duals)
    return Optimum(value, labelling, duals) if is_optimal else None


def _solve_by_pivoting(lp: AuditLP, costs: Array, basis: FloatBasis) -> Optimum:
    """Solve exactly over a few free patterns, and free more while reduced costs improve.

    This handles ranges whose distance from feasibility is below floating-point precision.
    """
    is_free = np.zeros(len(lp.case_counts), bool)
    is_free[lp.patterns[basis.targets]] = True
    while True:
        labelling, duals = _solve_free_patterns(lp, costs, basis.selected, is_free)
        reduced_costs, _ = lp.compute_reduced_costs(costs if labelling else 0 * costs, duals)
        minima = np.minimum.reduceat(reduced_costs, lp.pattern_starts)
        improvements = (reduced_costs[basis.selected] - minima) * ~is_free
        if improvements.any():
            patterns = np.flatnonzero(improvements)
            limit = max(_PATTERNS_PER_ROUND, int(is_free.sum()) // 2)
            is_free[patterns[np.argsort(-improvements[patterns], kind="stable")[:limit]]] = True
        elif labelling:
            return Optimum(lp.compute_cost(costs, labelling), labelling, duals)
        else:
            raise InfeasibleAuditError(duals)


def _solve_free_patterns(
    lp: AuditLP, costs: Array, selected: Array, is_free: Array
) -> tuple[Labelling | None, list[fmpq]]:
    """Return the optimal labelling and its duals, or None and a Farkas certificate."""
    n = len(lp.ranges)
    patterns = np.flatnonzero(is_free)
    candidates = np.flatnonzero(is_free[lp.patterns])
    counts = list(map(fmpq, lp.case_counts[patterns].tolist()))
    removals = {j: -count for j, count in zip(selected[patterns].tolist(), counts, strict=True)}
    fixed_hits = zip(lp.ranges, lp.count_hits(Labelling(selected, removals)), strict=True)
    bounds: list[Interval] = [(low - hits, high - hits) for (low, high), hits in fixed_hits]
    bounds += [*zip(counts, counts, strict=True), *[(fmpq(), None)] * len(candidates)]
    row_count = n + len(patterns)  # the row variables precede the candidates' variables
    problem = Problem([{} for _ in range(row_count)], {}, bounds)
    for voter, index in np.transpose(lp.gather_voters(candidates)).tolist():
        problem.rows[voter][row_count + index] = fmpq(1)
    for index, row in enumerate(np.searchsorted(patterns, lp.patterns[candidates]).tolist()):
        problem.rows[n + row][row_count + index] = fmpq(1)
    problem.costs = {j: fmpq(c) for j, c in enumerate(costs[candidates].tolist(), row_count) if c}
    result = Simplex(problem, find_warm_start(problem) if len(candidates) else None).solve()
    duals = [result.proof.get(voter, fmpq()) for voter in range(n)]
    if result.status == "infeasible":
        return None, [-dual for dual in duals]
    deltas = {
        candidate: removals.get(candidate, fmpq()) + result.x.get(variable, fmpq())
        for variable, candidate in enumerate(candidates.tolist(), row_count)
    }
    return Labelling(selected, {j: delta for j, delta in deltas.items() if delta}), duals


@dataclass
class LeadBound:
    """An enclosure of the minimum of a sign times the vote's lead over one voter."""

    proved: fmpq
    attained: fmpq
    duals: list[fmpq] | None = None
    """The proof of ``proved``; None if it follows from the vote's bound and the voter's range."""

    @property
    def is_open(self) -> bool:
        """Whether a positive minimum is neither proved nor refuted."""
        return bool(self.proved <= 0 < self.attained)


class LeadSolver:
    """Bounds on the vote's lead over each voter. Each takes an LP, so they are solved on demand.

    ``bounds`` is keyed by (voter, sign), in units in which a correct case scores ``scale``.
    """

    def __init__(self, lp: AuditLP, scores: Array, scale: int, optima: dict[int, Optimum]) -> None:
        self._lp = lp
        self._scores = scores
        self._scale = scale
        self._optima = optima
        max_lead = fmpq(scale * int(lp.case_counts.sum()))
        self.bounds = {
            (voter, sign): LeadBound(
                optimum.value + hits.minimize_product(fmpq(-sign * scale)), max_lead
            )
            for voter, hits in enumerate(lp.ranges)
            for sign, optimum in optima.items()
        }
        for optimum in optima.values():
            self._record_labelling(optimum.labelling)

    def refine_bounds(self, max_solves: int, make_sharp: bool) -> None:
        """Solve up to ``max_solves`` LPs: the open bounds, then with ``make_sharp`` the others."""
        best_first = sorted(self.bounds, key=lambda key: -sum(self._lp.ranges[key[0]]))
        for only_open in (True, False) if make_sharp else (True,):
            for voter, sign in best_first:
                bound = self.bounds[voter, sign]
                is_needed = bound.is_open if only_open else bound.proved < bound.attained
                if max_solves > 0 and is_needed:
                    max_solves -= 1
                    self.solve_bound(voter, sign)

    def solve_bound(self, voter: int, sign: int) -> None:
        """Make the bound for ``voter`` and ``sign`` sharp."""
        bound = self.bounds[voter, sign]
        if bound.proved < bound.attained:
            voter_scores = self._lp.build_indicator(voter).astype(self._scores.dtype) * self._scale
            costs = sign * (self._scores - voter_scores)
            optimum = minimize_cost(self._lp, costs, self._optima[sign])
            if optimum.value > bound.proved:
                bound.proved = optimum.value
                bound.duals = optimum.duals
            self._record_labelling(optimum.labelling)

    def _record_labelling(self, labelling: Labelling) -> None:
        """Update ``attained``: a feasible ``labelling`` attains one lead over every voter."""
        score = self._lp.compute_cost(self._scores, labelling)
        for voter, hits in enumerate(self._lp.count_hits(labelling)):
            lead = score - self._scale * hits
            for sign in self._optima:
                bound = self.bounds[voter, sign]
                bound.attained = min(bound.attained, sign * lead)


def rank_voters(duals: Sequence[fmpq]) -> list[int]:
    """Return the voters with nonzero ``duals``, by descending magnitude."""
    return sorted((i for i, y in enumerate(duals) if y), key=lambda i: -abs(duals[i]))


def simplify_certificate(lp: AuditLP, duals: list[fmpq]) -> list[fmpq]:
    """Reduce the Farkas certificate ``duals`` of ``lp`` to integers, with few nonzero entries."""
    zero_costs = np.zeros(len(lp.patterns), int)
    duals = list(map(fmpq, fmpq_mat([duals]).numer_denom()[0].entries()))
    voters = rank_voters(duals)
    pair_duals = (
        [y / abs(y) if voter in pair else fmpq() for voter, y in enumerate(duals)]
        for pair in combinations(voters[:_MAX_PAIRED_VOTERS], 2)
    )
    best = max(pair_duals, key=lambda trial: lp.compute_dual_bound(zero_costs, trial), default=None)
    if best and lp.is_farkas_certificate(best):
        duals = best
    for voter in reversed(voters[-_MAX_DROPPED_VOTERS:]):
        trial = [*duals[:voter], fmpq(), *duals[voter + 1 :]]
        if lp.is_farkas_certificate(trial):
            duals = trial
    return duals


def find_feasible_range(lp: AuditLP, voter: int) -> Range | None:
    """Return the correct counts of ``voter`` that the other ranges of ``lp`` allow, if any."""
    ranges = list(lp.ranges)
    ranges[voter] = Range(fmpq(), fmpq(int(lp.case_counts.sum())))
    relaxed_lp = replace(lp, ranges=ranges)
    indicator = lp.build_indicator(voter)
    try:
        minimum = minimize_cost(relaxed_lp, indicator)
    except InfeasibleAuditError:
        return None
    return Range(minimum.value, -minimize_cost(relaxed_lp, -indicator, minimum).value)
