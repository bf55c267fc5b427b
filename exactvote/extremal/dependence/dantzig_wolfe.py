"""Solve the reduced LP with moment constraints by Dantzig-Wolfe decomposition.

The optimum is a mixture of distributions that are optimal without those constraints. Each iteration
solves one subproblem for the current h. A few dozen suffice, for any number of breakpoints.
"""

from collections.abc import Callable, Sequence

from flint import fmpq

from ...errors import LimitError
from ...lp.tableau import OBJECTIVE, ZERO, Tableau, Terms
from .reduced_problem import LagrangianObjective, MomentConstraint, ReducedDual, ReducedSolution

MAX_ROUNDS = 250


class DantzigWolfeSolver:
    """Minimise the sum of ``d_k * profile[k]``. ``solve_subproblem`` ignores ``constraints``.

    If ``is_feasible`` is false, the dual proves infeasibility.
    """

    def __init__(
        self,
        profile: Sequence[int],
        constraints: Sequence[MomentConstraint],
        solve_subproblem: Callable[[Sequence[int]], ReducedSolution],
    ) -> None:
        coefficients = {OBJECTIVE: profile} | {i: row.values for i, row in enumerate(constraints)}
        self._tableau = tableau = Tableau()
        first = len(constraints)  # the variables from here on are the mixture weights
        self._distributions = {first: solve_subproblem(profile).compute_distribution()}
        base = _compute_expectations(self._distributions[first], coefficients)
        tableau.add_row(first, {}, ZERO, constant=fmpq(1))
        tableau.shift_variables({OBJECTIVE: -base[OBJECTIVE]})
        for i, (_, low, high) in enumerate(constraints):
            tableau.add_row(i, {}, low, high, base[i])
        while True:
            self._lagrangian = h = LagrangianObjective(tableau, coefficients)
            self._subproblem = solve_subproblem(h.evaluate_range(0, len(profile) - 1))
            # The expectation of h under every distribution in the mixture.
            threshold = base[OBJECTIVE] if h.is_feasible else ZERO
            threshold -= h.reduced_costs.get(first, ZERO)
            threshold -= sum(z * base[i] for i, z in enumerate(h.get_multipliers()))
            if self._subproblem.value >= threshold * h.denominator:
                break
            if len(self._distributions) == MAX_ROUNDS:
                raise LimitError(
                    f"the solver exceeded its limit of {MAX_ROUNDS} iterations, as the moments "
                    "are close to the boundary of the feasible region; give fewer moments"
                )
            column = first + len(self._distributions)
            self._distributions[column] = self._subproblem.compute_distribution()
            expectations = _compute_expectations(self._distributions[column], coefficients)
            offsets = {i: base[i] - expectation for i, expectation in expectations.items()}
            tableau.add_column(column, offsets | {first: fmpq(1)})
        self.is_feasible = h.is_feasible
        self.value = tableau.value[OBJECTIVE]

    def compute_distribution(self) -> Terms:
        """Return the optimal mixture."""
        mixture: Terms = {}
        for column, distribution in self._distributions.items():
            if weight := self._tableau.value[column]:
                for k, mass in distribution.items():
                    mixture[k] = mixture.get(k, ZERO) + weight * mass
        return mixture

    def compute_dual(self) -> ReducedDual:
        """Return the last subproblem's dual, with the multipliers of the master problem."""
        intercept, segments, _ = self._subproblem.compute_dual()
        denominator = self._lagrangian.denominator
        segments = [(length, slope / denominator) for length, slope in segments]
        return ReducedDual(intercept / denominator, segments, self._lagrangian.get_multipliers())


def _compute_expectations(distribution: Terms, coefficients: dict[int, Sequence[int]]) -> Terms:
    return {
        row: sum((mass * values[k] for k, mass in distribution.items()), ZERO)
        for row, values in coefficients.items()
    }
