"""The reduced LP, which has n + 1 variables: the types that its three solvers share.

Sort the accuracies in descending order and let S(j) be the sum of the first j. A distribution d of
the number of correct voters is attainable if and only if its truncated mean
V(j) = sum of d_k min(k, j) is at least S(j), with equality at n (Gale-Ryser). A dual solution is a
concave function g below the profile f. With moment constraints, g lies below the Lagrangian h,
which is f minus a multiple of each constraint.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, repeat
from math import lcm
from operator import add, mul
from typing import NamedTuple, Protocol

from flint import fmpq

from ...lp.tableau import OBJECTIVE, ZERO, Tableau, Terms


class MomentConstraint(NamedTuple):
    """The sum of ``d_k * values[k]`` lies between ``low`` and ``high``."""

    values: Sequence[int]
    low: fmpq | None
    high: fmpq


class ReducedDual(NamedTuple):
    """A concave function g, and a multiplier for each moment constraint."""

    intercept: fmpq
    segments: Iterable[tuple[int, fmpq]]
    """The length and the slope of each linear segment of g, from k = 0 to n."""
    multipliers: Sequence[fmpq] = ()


class ReducedSolution(Protocol):
    """An optimum, in the integer scale of the input. Most callers need only its ``value``."""

    value: fmpq

    def compute_distribution(self) -> Terms:
        """Return an optimal distribution. It may contain zeros."""

    def compute_dual(self) -> ReducedDual:
        """Return the dual solution that proves optimality."""


class LagrangianObjective:
    """The function h at the optimum of ``tableau``, which the constructor solves.

    ``coefficients`` maps the objective and each moment row to its coefficients by k. If the tableau
    is infeasible, ``reduced_costs`` holds the Farkas weights and h omits the profile.
    """

    def __init__(self, tableau: Tableau, coefficients: Mapping[int, Sequence[int]]) -> None:
        self.is_feasible = tableau.solve() == "optimal"
        costs = tableau.rows[OBJECTIVE] if self.is_feasible else tableau.compute_farkas_weights()
        self.reduced_costs = costs
        self._rows = [row for row in coefficients if row != OBJECTIVE]
        multipliers = {row: z for row in self._rows if (z := costs.get(row))}
        self.denominator = lcm(*[int(z.q) for z in multipliers.values()])
        self._terms = [(self.denominator if self.is_feasible else 0, coefficients[OBJECTIVE])]
        for row, z in multipliers.items():
            self._terms.append((-int(z.p) * (self.denominator // int(z.q)), coefficients[row]))

    def get_multipliers(self) -> list[fmpq]:
        """Return the multiplier of each moment constraint."""
        return [self.reduced_costs.get(row, ZERO) for row in self._rows]

    def evaluate_at(self, k: int) -> int:
        """Return h(k) times ``denominator``."""
        return sum([weight * values[k] for weight, values in self._terms])

    def evaluate_range(self, start: int, stop: int, scale: int = 1, slope: int = 0) -> list[int]:
        """Return ``scale * evaluate_at(k) + slope * (k - start)`` for ``start <= k <= stop``."""
        sums: Iterable[int] = count(0, slope)
        for weight, values in self._terms:
            products = map(mul, repeat(weight * scale), values[start : stop + 1], strict=False)
            sums = map(add, sums, products, strict=False)
        return list(sums)
