"""Solve the master problem exactly by column generation, without storing its 2^n columns.

A floating-point restricted master proposes a basis, and exact pricing accepts it or measures its
error. That error, scaled up, defines the next floating-point LP (iterative refinement). If the
refinement does not converge, the exact simplex method generates the columns itself.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import highspy
import numpy as np
from flint import fmpq

from ...lp.highs import create_highs_solver
from ...lp.problem import Basis, Problem
from ...lp.simplex import Simplex
from ...lp.sparse_lu import SparseLU, compute_dot
from ...lp.tableau import ZERO, Terms
from .master_problem import MasterProblem, Objective
from .pricing import FloatArray
from .warm_start import RelaxationBound

_MAX_PRICING_ROUNDS = 20_000
_MAX_REFINEMENTS = 200
_EXACT_BATCH_SIZE = 20  # exact columns are expensive, so few are added per round
_MAX_SCALED_VALUE = fmpq(10**5)  # larger values act as infinite, and cost the others precision
_TOLERANCE = 1e-9
_DUAL_SIMPLEX = 1
_PRIMAL_SIMPLEX = 4
_STATUS = highspy.HighsBasisStatus


class Vertex(NamedTuple):
    """The values of the columns and the duals of the rows. Omitted entries are 0."""

    x: Terms
    duals: Terms


class RestrictedMaster:
    """A floating-point LP over a changing pool of columns, warm-started between solves.

    Nonempty ``lower_bounds`` request a correction instead of a solution: the right-hand side is
    then 0, and each column is at least its lower bound, which defaults to 0.
    """

    def __init__(self, master: MasterProblem) -> None:
        self._master = master
        self._rhs = rhs = np.array(master.rhs, float)
        self._highs = highs = create_highs_solver()
        highs.setOptionValue("simplex_scale_strategy", 0)
        highs.setOptionValue("simplex_iteration_limit", 100 * len(rhs))
        starts = np.zeros(len(rhs), np.int32)
        highs.addRows(len(rhs), rhs, rhs, 0, starts, starts[:0], rhs[:0])
        self.pool: list[int] = []  # the auxiliary columns, then patterns
        matrix = np.zeros((len(master.auxiliary_columns), len(rhs)))
        for entries, column in zip(matrix, master.auxiliary_columns, strict=True):
            for row, entry in master.build_column(column).items():
                entries[row] = float(entry)
        self._append_columns(master.auxiliary_columns, matrix, np.zeros(len(matrix)))
        basic = set(master.initial_basis)
        basis = highspy.HighsBasis()
        basis.col_status = [_STATUS.kBasic if j in basic else _STATUS.kLower for j in self.pool]
        basis.row_status = [_STATUS.kLower] * len(rhs)
        highs.setBasis(basis)

    def add_patterns(self, patterns: Sequence[int]) -> None:
        """Add ``patterns`` to the pool. The next solve sets their costs."""
        patterns = self._filter_new_patterns(patterns)
        matrix, _ = self._master.build_float_columns(patterns)
        self._append_columns(patterns, matrix, np.zeros(len(patterns)))

    def generate_columns(
        self, objective: Objective, lower_bounds: dict[int, float], target: float = -np.inf
    ) -> list[int]:
        """Minimise ``objective`` under ``lower_bounds``, down to ``target``; return the basis.

        The duals oscillate, so they are first priced partway towards the *stability center*: the
        duals with the best lower bound so far (Wentges smoothing).
        """
        master = self._master
        costs = master.compute_float_costs(objective)
        smoothing = 0.0 if lower_bounds else master.pricer.smoothing
        auxiliary = [float(master.compute_cost(objective, j)) for j in master.auxiliary_columns]
        _, classes = master.build_float_columns(self.pool[len(auxiliary) :])
        self.solve_pool(np.concatenate([auxiliary, costs[classes]]), lower_bounds)
        center = np.zeros(len(self._rhs))
        best_bound = costs.min()
        for _ in range(_MAX_PRICING_ROUNDS):
            if self._highs.getObjectiveValue() < target + _TOLERANCE / 1000:
                break
            duals = np.array(self._highs.getSolution().row_dual)
            points = [smoothing * center + (1 - smoothing) * duals, duals] if smoothing else [duals]
            for point in points:
                patterns, min_reduced_cost = master.price_float(costs, point)
                if (bound := point @ self._rhs + min_reduced_cost) > best_bound:
                    center = np.append(point[0] + min_reduced_cost, point[1:])
                    best_bound = bound
                patterns = self._filter_new_patterns(patterns)
                matrix, classes = master.build_float_columns(patterns)
                is_improving = costs[classes] - matrix @ duals < -_TOLERANCE
                if is_improving.any():
                    break
            else:
                break
            self.drop_inactive_columns()
            patterns = list(compress(patterns, is_improving))
            self._append_columns(patterns, matrix[is_improving], costs[classes][is_improving])
            self._highs.run()
        return self._get_basic_columns()

    def solve_pool(self, costs: FloatArray, lower_bounds: dict[int, float]) -> list[int]:
        """Minimise ``costs`` over the pool under ``lower_bounds``; return the basis."""
        highs = self._highs
        indices = np.arange(len(self.pool), dtype=np.int32)
        lower = np.array([lower_bounds.get(column, 0.0) for column in self.pool])
        rhs = np.zeros_like(self._rhs) if lower_bounds else self._rhs
        highs.changeColsCost(len(indices), indices, costs)
        highs.changeColsBounds(len(indices), indices, lower, np.full(len(indices), np.inf))
        highs.changeRowsBounds(len(rhs), indices[: len(rhs)], rhs, rhs)
        highs.setOptionValue("simplex_strategy", _DUAL_SIMPLEX if lower_bounds else _PRIMAL_SIMPLEX)
        highs.run()
        highs.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)  # new columns keep it feasible
        return self._get_basic_columns()

    def drop_inactive_columns(self) -> None:
        """Shrink a large pool to the auxiliary columns and the patterns of lowest reduced cost."""
        first_pattern = len(self._master.auxiliary_columns)
        row_count = len(self._master.artificial_columns)
        if len(self.pool) > first_pattern + 3 * row_count:
            reduced_costs = np.array(self._highs.getSolution().col_dual)
            inactive = np.argsort(reduced_costs[first_pattern:])[2 * row_count :] + first_pattern
            inactive = np.sort(inactive[reduced_costs[inactive] > 100 * _TOLERANCE])
            self._highs.deleteCols(len(inactive), inactive.astype(np.int32))
            self.pool = np.delete(np.array(self.pool, object), inactive).tolist()

    def _get_basic_columns(self) -> list[int]:
        statuses = self._highs.getBasis().col_status
        return list(compress(self.pool, (status == _STATUS.kBasic for status in statuses)))

    def _filter_new_patterns(self, patterns: Sequence[int]) -> list[int]:
        return sorted(set(patterns).difference(self.pool))

    def _append_columns(self, columns: list[int], matrix: FloatArray, costs: FloatArray) -> None:
        j, i = np.nonzero(matrix)
        count = len(columns)
        starts = np.searchsorted(j, np.arange(count)).astype(np.int32)
        bounds = (np.zeros(count), np.full(count, np.inf))
        self._highs.addCols(count, costs, *bounds, len(i), starts, i.astype(np.int32), matrix[j, i])
        self.pool += columns


class ColumnGeneration:
    """An exact solver for ``master``. Each solve starts from the previous basis."""

    def __init__(self, master: MasterProblem, initial_patterns: Sequence[int]) -> None:
        self.master = master
        self._restricted = RestrictedMaster(master)
        self._restricted.add_patterns(initial_patterns)
        self._rhs = dict(enumerate(master.rhs))

    def solve(self, objective: Objective, relaxation: RelaxationBound | None = None) -> Vertex:
        """Minimise ``objective``. If the bound ``relaxation`` is attained, its duals are reused."""
        if relaxation:
            self._restricted.add_patterns(relaxation.patterns)
            with suppress(ZeroDivisionError):
                basis = self._restricted.generate_columns(objective, {}, float(relaxation.value))
                x = self._factorize_basis(basis).solve_transposed(self._rhs)
                value = compute_dot(x, self._compute_costs(objective, x))
                if min(x.values()) >= 0 and value == relaxation.value:
                    return Vertex(x, relaxation.duals)
        basis = self._restricted.generate_columns(objective, {})
        primal_scale = ZERO
        for _ in range(_MAX_REFINEMENTS):
            try:
                lu = self._factorize_basis(basis)
                duals = lu.solve(self._compute_costs(objective, basis))
                vertex = Vertex(lu.solve_transposed(self._rhs), duals)
            except ZeroDivisionError:
                break
            improving = self._find_improving_columns(objective, duals)
            if (violation := -min(vertex.x.values())) > 0:
                primal_scale = violation  # it persists, or the next round would undo this one
            elif not improving:
                return vertex
            self._restricted.add_patterns(improving)
            basis = self._refine_basis(vertex, objective, primal_scale)
        return self._run_exact_simplex(basis, objective)

    def _factorize_basis(self, basis: list[int]) -> SparseLU:
        """The basic columns are the rows here, so the transposed system gives their values."""
        if len(basis) != len(self._rhs):
            raise ZeroDivisionError
        return SparseLU({column: self.master.build_column(column) for column in basis})

    def _compute_costs(self, objective: Objective, columns: Iterable[int]) -> Terms:
        return {column: self.master.compute_cost(objective, column) for column in columns}

    def _compute_reduced_cost(self, objective: Objective, duals: Terms, column: int) -> fmpq:
        entries = self.master.build_column(column)
        return self.master.compute_cost(objective, column) - compute_dot(entries, duals)

    def _find_improving_columns(self, objective: Objective, duals: Terms) -> list[int]:
        auxiliary = self.master.auxiliary_columns
        improving = [j for j in auxiliary if self._compute_reduced_cost(objective, duals, j) < 0]
        return improving + self.master.price_exact(objective, duals)

    def _refine_basis(self, vertex: Vertex, objective: Objective, scale: fmpq) -> list[int]:
        """Solve again, with ``vertex.x`` divided by a nonzero ``scale`` and tiny costs rescaled."""
        restricted = self._restricted
        costs = [self._compute_reduced_cost(objective, vertex.duals, j) for j in restricted.pool]
        lower = {j: -float(min(x / scale, _MAX_SCALED_VALUE)) for j, x in vertex.x.items() if scale}
        dual_scale = -min(costs)
        if lower and not 0 < dual_scale * _MAX_SCALED_VALUE < 1:
            return restricted.generate_columns(objective, lower)
        scaled_costs = [float(min(cost / dual_scale, _MAX_SCALED_VALUE)) for cost in costs]
        basis = restricted.solve_pool(np.array(scaled_costs), lower)
        restricted.drop_inactive_columns()
        return basis

    def _run_exact_simplex(self, basis: list[int], objective: Objective) -> Vertex:
        master = self.master
        m = len(master.rhs)
        problem = Problem([{} for _ in range(m)], {}, [(b, b) for b in master.rhs])
        simplex = Simplex(problem, Basis(set(range(m, m + len(basis)))))
        variables = {}
        entering = list(dict.fromkeys([*basis, *master.auxiliary_columns]))
        while entering:
            for column in entering:
                cost = master.compute_cost(objective, column)
                variables[column] = simplex.add_column(master.build_column(column), cost)
            result = simplex.solve()
            entering = master.price_exact(objective, result.proof)[:_EXACT_BATCH_SIZE]
        x = {column: result.x.get(variable, ZERO) for column, variable in variables.items()}
        return Vertex(x, result.proof)
