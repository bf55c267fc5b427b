"""Solve a square, sparse system of linear equations exactly."""

from collections import defaultdict
from collections.abc import Callable
from heapq import heapify, heappop, heappush

from flint import fmpq, fmpq_mat

from .tableau import ZERO, Terms

_MINUS_ONE = fmpq(-1)

type _Step = tuple[int, int, fmpq, Terms, Terms]
"""An elimination step: the row i, the column j, the pivot, and the other entries of i and j."""


class SparseLU:
    """An LU factorization of ``rows``, which it consumes, for a system and its transpose.

    If the matrix is singular, the constructor or a solve raises ``ZeroDivisionError``.

    >>> lu = SparseLU({0: {7: fmpq(2)}, 1: {7: fmpq(1), 8: fmpq(1)}})
    >>> lu.solve({0: fmpq(1), 1: fmpq(2)}), lu.solve_transposed({7: fmpq(1)})
    ({7: 1/2, 8: 3/2}, {0: 1/2})
    """

    def __init__(
        self, rows: dict[int, Terms], check_deadline: Callable[[], None] = lambda: None
    ) -> None:
        nonzero_rows = defaultdict[int, set[int]](set)  # by column
        for i, row in rows.items():
            for j in row:
                nonzero_rows[j].add(i)
        self._steps: list[_Step] = []
        singletons = [j for j, indices in nonzero_rows.items() if len(indices) == 1]
        queue = [(len(row), i) for i, row in rows.items()]
        heapify(queue)
        # Once even the shortest row is long relative to the row count, a dense solve is faster.
        while singletons or (rows and (queue[0][0] < 5 or 4 * queue[0][0] ** 2 < len(rows))):
            if singletons:  # eliminating a singleton column needs no arithmetic
                pivot_j = singletons.pop()
                other_rows = nonzero_rows.pop(pivot_j)
                if not other_rows:
                    raise ZeroDivisionError
                pivot_i = other_rows.pop()
                pivot_row = rows.pop(pivot_i)
            else:
                length, pivot_i = heappop(queue)
                if pivot_i not in rows or length != len(rows[pivot_i]):
                    continue
                if not length:
                    raise ZeroDivisionError
                pivot_row = rows.pop(pivot_i)
                min_count = len(rows) + 2
                for j in pivot_row:
                    if len(nonzero_rows[j]) < min_count:
                        pivot_j = j
                        min_count = len(nonzero_rows[j])
                if length > 2:
                    check_deadline()
                other_rows = nonzero_rows.pop(pivot_j)
                other_rows.remove(pivot_i)
            pivot = pivot_row.pop(pivot_j)
            pivot_column: Terms = {}
            self._steps.append((pivot_i, pivot_j, pivot, pivot_row, pivot_column))
            scale = _MINUS_ONE / pivot if pivot_row and other_rows else ZERO
            for i in other_rows:
                row = rows[i]
                pivot_column[i] = factor = row.pop(pivot_j)
                if pivot_row:
                    factor *= scale
                    for j, entry in pivot_row.items():
                        if j not in row:
                            row[j] = factor * entry
                            nonzero_rows[j].add(i)
                        elif total := row[j] + factor * entry:
                            row[j] = total
                        else:
                            del row[j]
                            nonzero_rows[j].remove(i)
                heappush(queue, (len(row), i))
            for j in pivot_row:
                nonzero_rows[j].remove(pivot_i)
                if len(nonzero_rows[j]) == 1:
                    singletons.append(j)
        if len(nonzero_rows) != len(rows):
            raise ZeroDivisionError
        self._rows = list(rows)
        self._columns = list(nonzero_rows)
        self._dense = fmpq_mat(len(rows), len(rows))  # the block that was not eliminated
        dense_columns = {j: index for index, j in enumerate(nonzero_rows)}
        for i, row in enumerate(rows.values()):
            for j, entry in row.items():
                self._dense[i, dense_columns[j]] = entry

    def solve(self, rhs: Terms) -> Terms:
        """Return the nonzero entries of the x for which the matrix times x equals ``rhs``."""
        return _solve_lu(self._steps, self._dense, self._rows, self._columns, dict(rhs))

    def solve_transposed(self, rhs: Terms) -> Terms:
        """Return the nonzero weights with which the rows sum to ``rhs``."""
        steps = [(j, i, pivot, column, row) for i, j, pivot, row, column in self._steps]
        return _solve_lu(steps, self._dense.transpose(), self._columns, self._rows, dict(rhs))


def _solve_lu(
    steps: list[_Step], dense: fmpq_mat, rows: list[int], columns: list[int], rhs: Terms
) -> Terms:
    """Substitute forward through ``steps``, solve the ``dense`` block, and substitute back."""
    for pivot_i, _, pivot, _, column in steps:
        if column and (constant := rhs.get(pivot_i)):
            constant /= pivot
            for i, entry in column.items():
                rhs[i] = rhs.get(i, ZERO) - entry * constant
    x = {}
    if rows:
        values = dense.solve(fmpq_mat([[rhs.get(i, ZERO)] for i in rows])).entries()
        x = {j: value for j, value in zip(columns, values, strict=True) if value}
    for pivot_i, pivot_j, pivot, row, _ in reversed(steps):
        constant = rhs.get(pivot_i, ZERO)
        for j in row:
            if j in x:
                constant -= row[j] * x[j]
        if constant:
            x[pivot_j] = constant / pivot
    return x


def compute_dot(terms: Terms, values: Terms) -> fmpq:
    """Return the dot product of the sparse vectors ``terms`` and ``values``."""
    total = ZERO
    for j in terms:
        if j in values:
            total += terms[j] * values[j]
    return total
