"""Solve a linear program exactly from any starting basis, and again after adding columns.

A basis that already proves a result is verified with one factorization and no pivot.
"""

from flint import fmpq

from .problem import Basis, Interval, Problem, SolveResult
from .sparse_lu import SparseLU, compute_dot
from .tableau import OBJECTIVE, ZERO, Tableau, Terms, is_positive


class Simplex:
    """An exact solver for ``problem``. A suboptimal or singular ``warm_start`` only costs time."""

    def __init__(self, problem: Problem, warm_start: Basis | None = None) -> None:
        self.problem = problem
        self._warm_start = warm_start
        self._tableau: Tableau | None = None

    def add_column(self, entries: Terms, cost: fmpq) -> int:
        """Append a nonnegative variable with ``entries`` by row and ``cost``; return its index."""
        variable = len(self.problem.bounds)
        self.problem.bounds.append((ZERO, None))
        self.problem.costs[variable] = cost
        for row, entry in entries.items():
            self.problem.rows[row][variable] = entry
        if self._tableau:
            self._tableau.add_column(variable, {row: -a for row, a in entries.items()}, cost)
        return variable

    def solve(self) -> SolveResult:
        """Return the status of the problem and its certificate."""
        if self._tableau is None:
            for lower, upper in self.problem.bounds:
                if lower is not upper and lower is not None and upper is not None and lower > upper:
                    return SolveResult("infeasible", {}, {})
            if self._warm_start and (result := _verify_basis(self.problem, self._warm_start)):
                return result
            self._tableau = _build_tableau(self.problem, self._warm_start)
        return _solve_tableau(self.problem, self._tableau)


def _verify_basis(problem: Problem, basis: Basis) -> SolveResult | None:
    """Return the result that ``basis`` proves exactly, or None if it proves none."""
    basic = basis.basic
    if len(basic) != len(problem.rows):
        return None
    # The tight rows, split into their basic and their nonbasic columns.
    basic_block: dict[int, Terms] = {}
    nonbasic_block: dict[int, Terms] = {}
    for row, terms in enumerate(problem.rows):
        if row not in basic:
            basic_terms = basic_block[row] = {}
            nonbasic_terms = nonbasic_block[row] = {}
            for variable, entry in terms.items():
                (basic_terms if variable in basic else nonbasic_terms)[variable] = entry
    try:
        lu = SparseLU(basic_block, problem.check_deadline)
        if basis.infeasible_variable is None:
            return _verify_optimality(problem, basis, lu, nonbasic_block)
        variable = basis.infeasible_variable
        terms = problem.rows[variable] if variable < len(problem.rows) else {variable: fmpq(1)}
        tableau_row = _eliminate_basic(terms, basic, lu, nonbasic_block)
        return _prove_infeasibility(problem, variable, tableau_row)
    except ZeroDivisionError:
        return None


def _verify_optimality(
    problem: Problem, basis: Basis, lu: SparseLU, nonbasic_block: dict[int, Terms]
) -> SolveResult | None:
    m = len(problem.rows)
    nonbasic = basis.get_nonbasic_values(problem, set(range(len(problem.bounds))) - basis.basic)
    x = {variable: value for variable, value in nonbasic.items() if value and variable >= m}
    rhs = nonbasic
    if x:
        rhs = {row: nonbasic[row] - compute_dot(terms, x) for row, terms in nonbasic_block.items()}
    x |= lu.solve(rhs)
    for variable in basis.basic:
        value = compute_dot(problem.rows[variable], x) if variable < m else x.get(variable, ZERO)
        lower, upper = problem.bounds[variable]
        if lower is not None and (value - lower if lower else value).p < 0:
            return None
        if upper is not None and (value - upper if upper else value).p > 0:
            return None
    reduced_costs = _eliminate_basic(problem.costs, basis.basic, lu, nonbasic_block)
    for variable, cost in reduced_costs.items():
        lower, upper = problem.bounds[variable]
        if lower is None or lower is not upper:  # the dual of an equation may have either sign
            minimizer = _get_minimizing_bound(cost, problem.bounds[variable])
            if minimizer is None or minimizer != nonbasic[variable]:
                return None
    return SolveResult("optimal", x, {row: cost for row, cost in reduced_costs.items() if row < m})


def _prove_infeasibility(problem: Problem, variable: int, terms: Terms) -> SolveResult | None:
    """Return a Farkas certificate if ``variable``, which equals ``terms``, is always infeasible."""
    for sign in (1, -1):
        identity = {j: sign * entry for j, entry in terms.items()} | {variable: fmpq(-sign)}
        minimizer = {j: _get_minimizing_bound(a, problem.bounds[j]) for j, a in identity.items()}
        finite = {j: bound for j, bound in minimizer.items() if bound is not None}
        if len(finite) == len(minimizer) and is_positive(compute_dot(identity, finite)):
            weights = {j: -entry for j, entry in identity.items() if j < len(problem.rows)}
            return SolveResult("infeasible", {}, weights)
    return None


def _eliminate_basic(
    terms: Terms, basic: set[int], lu: SparseLU, nonbasic_block: dict[int, Terms]
) -> Terms:
    """Rewrite ``terms`` of the columns in terms of the tight rows and the nonbasic columns."""
    weights = lu.solve_transposed(terms)
    remainder = {variable: entry for variable, entry in terms.items() if variable not in basic}
    for row, weight in weights.items():
        for variable, entry in nonbasic_block[row].items():
            remainder[variable] = remainder.get(variable, ZERO) - weight * entry
    return weights | {variable: entry for variable, entry in remainder.items() if entry}


def _get_minimizing_bound(cost: fmpq, bounds: Interval) -> fmpq | None:
    return bounds[0] if is_positive(cost) else bounds[1]


class _TimedTableau(Tableau):
    problem: Problem

    def pivot(self, leaving: int, entering: int) -> None:
        self.problem.check_deadline()
        super().pivot(leaving, entering)


def _build_tableau(problem: Problem, warm_start: Basis | None) -> Tableau:
    tableau = _TimedTableau()
    tableau.problem = problem
    for column in problem.columns:
        tableau.add_variable(column, *problem.bounds[column])
    for row, terms in enumerate(problem.rows):
        tableau.add_row(row, terms, *problem.bounds[row])
    tableau.set_objective(problem.costs)
    if warm_start:
        pending = warm_start.basic.intersection(problem.columns)
        while pending:
            entering = min(pending, key=lambda column: len(tableau.columns[column]))
            pending.remove(entering)
            # A column that is linearly dependent on earlier columns has no candidate row.
            if candidates := tableau.columns[entering] - warm_start.basic - {OBJECTIVE}:
                tableau.pivot(min(candidates, key=lambda row: len(tableau.rows[row])), entering)
        for variable, value in warm_start.get_nonbasic_values(problem, tableau.columns).items():
            tableau.move_variable(variable, value - tableau.value[variable])
    return tableau


def _solve_tableau(problem: Problem, tableau: Tableau) -> SolveResult:
    status = tableau.solve()
    variable = tableau.certificate_variable
    if status == "infeasible":
        result = _prove_infeasibility(problem, variable, tableau.rows[variable])
        assert result
        return result
    x = {column: tableau.value[column] for column in problem.columns}
    costs = tableau.rows[OBJECTIVE]
    if status == "optimal":
        return SolveResult(status, x, {i: costs.get(i, ZERO) for i in range(len(problem.rows))})
    direction = fmpq(-1 if is_positive(costs[variable]) else 1)
    ray = {row: direction * tableau.rows[row][variable] for row in tableau.columns[variable]}
    ray[variable] = direction
    return SolveResult(status, x, {j: step for j, step in ray.items() if j in problem.columns})
