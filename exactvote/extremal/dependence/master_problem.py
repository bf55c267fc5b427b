"""The master problem of column generation, with a column for each pattern of correct voters.

Its rows are those of a dual: the total probability, each voter, each pair and each moment. A column
with a nonnegative index is the pattern with that bit mask. Negative indices are auxiliary columns:
an artificial variable for each of those rows, so that the LP is always feasible, and two slacks for
each range, whose sum is the width of the range in an additional row.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ...certificates.schema import CertificateConstraints
from ...lp.tableau import ZERO, Terms
from ...model.joint import iterate_set_bits
from .constraints import scale_to_integers
from .pricing import EnumerationPricer, FloatArray, IntArray, KnapsackPricer, to_rows

_ONE = fmpq(1)


class Objective(NamedTuple):
    """A pattern costs ``numerators[its weight] / denominator``, and an artificial ``penalty``."""

    numerators: Sequence[int]
    denominator: int
    penalty: int


class MasterProblem:
    """The implicit LP for ``constraints``, which computes its columns on demand."""

    def __init__(self, constraints: CertificateConstraints) -> None:
        self.constraints = constraints
        self.n = n = constraints.n
        self.rhs = [interval.low for interval in constraints.ranges]
        self.artificial_columns = [~row for row in range(len(self.rhs))]
        self.initial_basis = list(self.artificial_columns)  # feasible by construction
        self._auxiliary: list[Terms] = [{row: _ONE} for row in range(len(self.rhs))]
        for row, (low, high) in enumerate(constraints.ranges):
            if low < high:
                self._auxiliary += [{row: -_ONE, len(self.rhs): _ONE}, {len(self.rhs): _ONE}]
                self.initial_basis.append(-len(self._auxiliary))
                self.rhs.append(high - low)
        self.auxiliary_columns = [~index for index in range(len(self._auxiliary))]
        self._first_moment_row = 1 + n + len(constraints.pairs)
        self._pairs = np.array(list(constraints.pairs), int).reshape(-1, 2).T
        self._moments = [list(map(row.score, range(n + 1))) for row in constraints.mean_constraints]
        self._float_moments = np.array(self._moments, float).reshape(-1, n + 1)
        increments = constraints.class_increments
        self.weight_classes = classes = _compute_subset_sums(increments)
        self._class_weights = classes // constraints.stride
        self._class_counts = classes % (n + 1)
        self.pricer: EnumerationPricer | KnapsackPricer
        if constraints.pairs or constraints.knapsack_steps == 1 << n:
            self.pricer = EnumerationPricer(increments, classes, list(constraints.pairs))
        else:
            self.pricer = KnapsackPricer(increments, classes)

    def build_column(self, column: int) -> Terms:
        """Return the exact nonzero entries of ``column``, by row."""
        if column < 0:
            return dict(self._auxiliary[~column])
        rows = [0, *(1 + voter for voter in iterate_set_bits(column))]
        pairs = enumerate(self.constraints.pairs, 1 + self.n)
        rows += [row for row, (i, j) in pairs if column >> i & column >> j & 1]
        k = column.bit_count()
        moments = enumerate(self._moments, self._first_moment_row)
        return dict.fromkeys(rows, _ONE) | {row: values[k] for row, values in moments if values[k]}

    def compute_cost(self, objective: Objective, column: int) -> fmpq:
        """Return the exact cost of ``column`` under ``objective``."""
        if column < 0:
            return fmpq(objective.penalty) if ~column < len(self.artificial_columns) else ZERO
        increments = self.constraints.class_increments
        weight_class = sum(map(increments.__getitem__, iterate_set_bits(column)))
        weight = weight_class // self.constraints.stride
        return fmpq(objective.numerators[weight], objective.denominator)

    def get_multipliers(self, duals: Terms) -> list[fmpq]:
        """Return ``duals`` as a certificate lists them; those of the width rows are implied."""
        return [duals.get(row, ZERO) for row in range(len(self.artificial_columns))]

    def price_exact(self, objective: Objective, duals: Terms) -> list[int]:
        """Return improving patterns for ``objective`` and ``duals``; none only at an optimum."""
        y = self.get_multipliers(duals)
        moments = list(zip(y[self._first_moment_row :], self._moments, strict=True))
        by_count = [sum((z * values[k] for z, values in moments), y[0]) for k in range(self.n + 1)]
        scale, *integers = scale_to_integers(
            [fmpq(1, objective.denominator), *by_count, *y[1 : self._first_moment_row]]
        )
        costs = np.array(objective.numerators, object)[self._class_weights] * scale
        costs -= np.array(integers, object)[self._class_counts]
        return self.pricer.price_exact(costs, integers[self.n + 1 :])

    def compute_float_costs(self, objective: Objective) -> FloatArray:
        """Return the cost of each weight class under ``objective``."""
        numerators, denominator, _ = objective
        return np.array([numerators[w] / denominator for w in self._class_weights.tolist()])

    def price_float(self, costs: FloatArray, duals: FloatArray) -> tuple[list[int], float]:
        """Return improving patterns for ``costs`` and ``duals``, and the minimum reduced cost."""
        moment_duals = duals[self._first_moment_row : len(self.artificial_columns)]
        by_count = duals[0] + moment_duals @ self._float_moments
        costs = costs - by_count[self._class_counts]
        return self.pricer.price_float(costs, duals[1 : self._first_moment_row])

    def build_float_columns(self, patterns: Sequence[int]) -> tuple[FloatArray, NDArray[np.intp]]:
        """Return the columns of ``patterns`` as rows of floats, and their class indices."""
        is_correct = to_rows(patterns, self.n)
        blocks: list[NDArray[Any]] = [
            np.ones((len(patterns), 1)),
            is_correct,
            is_correct[:, self._pairs[0]] & is_correct[:, self._pairs[1]],
            self._float_moments.T[is_correct.sum(axis=1)],
            np.zeros((len(patterns), len(self.rhs) - len(self.artificial_columns))),
        ]
        classes = is_correct @ np.array(self.constraints.class_increments)
        return np.hstack(blocks), np.searchsorted(self.weight_classes, classes)


def _compute_subset_sums(sizes: Sequence[int]) -> IntArray:
    sums = 1
    for size in sizes:
        sums |= sums << size
    return np.flatnonzero(to_rows([sums], sums.bit_length()))
