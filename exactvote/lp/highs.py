"""Find a warm start for the exact simplex method with HiGHS, in floating point."""

from itertools import accumulate, chain
from time import monotonic
from typing import Any

import highspy
import numpy as np

from .problem import Basis, Problem

_MIN_PRESOLVE_ROWS = 190  # from this size, presolve and steepest-edge weights save time
_SCALE_BY_MAX_ENTRY = 4
_DEVEX = 1


class _IsolatedHighs(highspy.Highs):  # type: ignore[misc]
    def run(self) -> Any:
        """Reset the scheduler around the run, as the first run in a thread fixes its size."""
        self.resetGlobalScheduler(True)
        try:
            return super().run()
        finally:
            self.resetGlobalScheduler(True)


def create_highs_solver() -> highspy.Highs:
    """Return a single-threaded simplex solver with output and presolve disabled."""
    highs = _IsolatedHighs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    highs.setOptionValue("solver", "simplex")
    highs.setOptionValue("presolve", "off")
    highs.setOptionValue("primal_feasibility_tolerance", 1e-9)
    highs.setOptionValue("dual_feasibility_tolerance", 1e-9)
    return highs


def find_warm_start(problem: Problem) -> Basis | None:
    """Return the final basis of HiGHS on ``problem``, or None if it has no valid basis."""
    m = len(problem.rows)
    n = len(problem.columns)
    starts = np.fromiter(accumulate(map(len, problem.rows), initial=0), np.int32)
    indices = np.fromiter(chain.from_iterable(problem.rows), np.int32) - m
    exact_entries = chain.from_iterable(map(dict.values, problem.rows))
    costs = np.zeros(m + n)
    try:
        lower = np.array([-np.inf if low is None else float(low) for low, _ in problem.bounds])
        upper = np.array([np.inf if high is None else float(high) for _, high in problem.bounds])
        costs[list(problem.costs)] = list(map(float, problem.costs.values()))
        entries = np.fromiter(map(float, exact_entries), float)
    except OverflowError:
        return None
    highs = create_highs_solver()
    column_starts = np.zeros(n, np.int32)
    highs.addCols(n, costs[m:], lower[m:], upper[m:], 0, column_starts, indices[:0], costs[:0])
    highs.addRows(m, lower[:m], upper[:m], len(entries), starts[:-1], indices, entries)
    if (highs.getNumRow(), highs.getNumCol()) != (m, n):
        return None  # HiGHS rejects very large coefficients
    highs.setOptionValue("simplex_iteration_limit", 100 * (m + n))
    highs.setOptionValue("simplex_scale_strategy", _SCALE_BY_MAX_ENTRY)
    highs.setOptionValue("time_limit", max(problem.deadline - monotonic(), 0.0))
    if m < _MIN_PRESOLVE_ROWS:
        highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX)
    for presolve in ("off",) if m < _MIN_PRESOLVE_ROWS else ("on", "off"):
        highs.setOptionValue("presolve", presolve)
        highs.run()
        problem.check_deadline()
        highs_basis = highs.getBasis()
        if highs_basis.valid:  # with presolve, only an optimal solution has a basis
            break
    else:
        return None
    statuses = np.array([entry.value for entry in highs_basis.row_status + highs_basis.col_status])
    basic = np.flatnonzero(statuses == highspy.HighsBasisStatus.kBasic.value)
    at_upper = np.flatnonzero(statuses == highspy.HighsBasisStatus.kUpper.value)
    basis = Basis(set(basic.tolist()), set(at_upper.tolist()))
    if highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible and len(basic):
        _, has_ray, ray = highs.getDualRay()
        if has_ray:  # the ray is one row of the tableau, so it involves a single basic variable
            column_weights = np.bincount(indices, np.repeat(ray, np.diff(starts)) * entries, n)
            magnitudes = np.abs(np.concatenate([ray, column_weights]))
            basis.infeasible_variable = int(basic[magnitudes[basic].argmax()])
    return basis
