"""The simplex method on a sparse tableau of rationals.

A variable is an integer index with a lower and an upper bound, either of which may be None. A
basic variable is a row: a linear function of the nonbasic variables, which lie within their bounds.
Rows and columns may be added between solves, and a solve examines only what has changed.

No solve can cycle. A cycle repeats a degenerate pivot, and from the first such repetition until
the next nondegenerate pivot, Bland's rule selects the smallest index.
"""

from collections.abc import Mapping, Sized
from copy import copy
from typing import Literal

from flint import fmpq

type Status = Literal["optimal", "infeasible", "unbounded"]
type Terms = dict[int, fmpq]

ZERO = fmpq(0)
OBJECTIVE = -1
_AUXILIARY_OBJECTIVE = -2  # an objective for which the current basis is dual feasible
_SHIFT = -3


class Tableau:
    """Minimise the variable ``OBJECTIVE``. The caller chooses the other indices, from 0 up.

    >>> tableau = Tableau()
    >>> tableau.add_variable(0, upper=fmpq(5))
    >>> tableau.add_row(1, {0: fmpq(2)}, lower=fmpq(3))
    >>> tableau.set_objective({0: fmpq(1)})
    >>> tableau.solve(), tableau.value[0]
    ('optimal', 3/2)
    """

    def __init__(self) -> None:
        self.lower: dict[int, fmpq | None] = {OBJECTIVE: None}
        self.upper: dict[int, fmpq | None] = {OBJECTIVE: None}
        self.value: Terms = {OBJECTIVE: ZERO}
        self.rows: dict[int, Terms] = {OBJECTIVE: {}}
        self.columns: dict[int, set[int]] = {}  # the nonzero rows of each nonbasic variable
        self.certificate_variable = OBJECTIVE
        """The row that proves infeasibility, or the column that proves unboundedness."""
        self._maybe_infeasible: set[int] = set()
        self._maybe_improving: set[int] = set()

    def copy(self) -> Tableau:
        """Return a copy that shares no mutable state."""
        duplicate = Tableau()
        vars(duplicate).update({name: copy(value) for name, value in vars(self).items()})
        duplicate.rows = {i: dict(row) for i, row in self.rows.items()}
        duplicate.columns = {j: set(nonzero_rows) for j, nonzero_rows in self.columns.items()}
        return duplicate

    def add_variable(self, j: int, lower: fmpq | None = ZERO, upper: fmpq | None = None) -> None:
        """Add the nonbasic variable ``j``, in no row yet, with bounds ``lower`` and ``upper``."""
        self.lower[j] = lower
        self.upper[j] = upper
        self.value[j] = lower if lower is not None else upper or ZERO
        self.columns[j] = set()

    def add_row(
        self,
        i: int,
        terms: Mapping[int, fmpq],
        lower: fmpq | None = None,
        upper: fmpq | None = None,
        constant: fmpq = ZERO,
    ) -> None:
        """Add the variable ``i = constant + terms``, with bounds ``lower`` and ``upper``."""
        self.lower[i] = lower
        self.upper[i] = upper
        self.rows[i] = {}
        for j, weight in terms.items():
            if weight:
                constant += weight * self.value[j]
                self._add_to_row(i, weight, self.rows[j] if j in self.rows else {j: fmpq(1)})
        self.value[i] = constant
        self._maybe_infeasible.add(i)

    def add_column(self, j: int, weights: Mapping[int, fmpq], cost: fmpq = ZERO) -> None:
        """Add the variable ``j >= 0``, substituting ``v + weights[v] * j`` for each key v.

        In addition, ``cost * j`` is added to the objective.
        """
        self.add_variable(j)
        entries = {OBJECTIVE: cost}
        for variable, weight in weights.items():
            if variable in self.rows:
                entries[variable] = entries.get(variable, ZERO) - weight
            else:
                for i in self.columns[variable]:
                    entries[i] = entries.get(i, ZERO) + weight * self.rows[i][variable]
        for i, entry in entries.items():
            if entry:
                self.rows[i][j] = entry
                self.columns[j].add(i)
        self._maybe_improving.add(j)

    def shift_variables(self, offsets: Mapping[int, fmpq]) -> None:
        """Substitute ``v + offsets[v]`` for each key v."""
        self.add_column(_SHIFT, offsets)
        self.move_variable(_SHIFT, fmpq(1))
        self.remove_variable(_SHIFT)

    def remove_variable(self, variable: int) -> None:
        """Delete the row of a basic ``variable``, or fix a nonbasic one at its current value."""
        if variable in self.rows:
            for j in self.rows.pop(variable):
                self.columns[j].remove(variable)
        else:
            for i in self.columns.pop(variable):
                del self.rows[i][variable]
        del self.lower[variable], self.upper[variable], self.value[variable]
        self._maybe_infeasible.discard(variable)

    def set_objective(self, terms: Mapping[int, fmpq]) -> None:
        """Replace the objective by ``terms``."""
        self.remove_variable(OBJECTIVE)
        self.add_row(OBJECTIVE, terms)
        self._maybe_improving.update(self.rows[OBJECTIVE])

    def solve(self) -> Status:
        """Pivot to an optimum, or to a row or column that proves that there is none."""
        if self._find_violations():
            is_dual_feasible = not self._find_improving_columns()
            if is_dual_feasible:
                is_feasible = self._run_dual_simplex(OBJECTIVE)
            else:
                self._add_auxiliary_objective()
                is_feasible = self._run_dual_simplex(_AUXILIARY_OBJECTIVE)
                self.remove_variable(_AUXILIARY_OBJECTIVE)
            if not is_feasible:
                return "infeasible"
            if is_dual_feasible:
                self._maybe_improving.clear()  # the dual simplex preserves dual feasibility
        return "optimal" if self._run_primal_simplex() else "unbounded"

    def compute_farkas_weights(self) -> Terms:
        """After ``"infeasible"``, return weights under which the variables sum to a constant.

        Wherever the variables lie within their bounds, that sum is greater than the constant.
        """
        i = self.certificate_variable
        sign = fmpq(1 if is_positive(self._compute_violation(i)) else -1)
        return {j: -sign * entry for j, entry in self.rows[i].items()} | {i: sign}

    def move_variable(self, j: int, step: fmpq) -> None:
        """Add ``step`` to the nonbasic variable ``j``, and update the basic variables."""
        if step:
            self.value[j] += step
            for i in self.columns[j]:
                self.value[i] += step * self.rows[i][j]
            self._maybe_infeasible.update(self.columns[j], (j,))

    def pivot(self, leaving: int, entering: int) -> None:
        """Solve the row ``leaving`` for ``entering``, and substitute it in the other rows."""
        old_row = self.rows.pop(leaving)
        inverse = 1 / old_row.pop(entering)
        factor = -inverse
        row = {j: entry * factor for j, entry in old_row.items()}
        for j in row:
            nonzero_rows = self.columns[j]
            nonzero_rows.remove(leaving)
            nonzero_rows.add(entering)
        row[leaving] = inverse
        self.columns[leaving] = {entering}
        self.rows[entering] = row
        for i in self.columns.pop(entering):
            if i != leaving:
                self._add_to_row(i, self.rows[i].pop(entering), row)
        self._maybe_improving.update(row)

    def _add_to_row(self, i: int, weight: fmpq, terms: Terms) -> None:
        row = self.rows[i]
        for j, entry in terms.items():
            if j not in row:
                row[j] = weight * entry
                self.columns[j].add(i)
            elif total := row[j] + weight * entry:
                row[j] = total
            else:
                del row[j]
                self.columns[j].remove(i)

    def _compute_violation(self, i: int) -> fmpq:
        """Return the signed step that brings variable ``i`` within its bounds."""
        value = self.value[i]
        if (lower := self.lower[i]) is not None and value < lower:
            return lower - value
        if (upper := self.upper[i]) is not None and value > upper:
            return upper - value
        return ZERO

    def _can_move(self, j: int, increase: bool) -> bool:
        bound = self.upper[j] if increase else self.lower[j]
        return bound is None or bound != self.value[j]

    def _find_violations(self) -> Terms:
        violations = {i: gap for i in self._maybe_infeasible if (gap := self._compute_violation(i))}
        self._maybe_infeasible = set(violations)
        return violations

    def _find_improving_columns(self) -> set[int]:
        costs = self.rows[OBJECTIVE]
        self._maybe_improving = {
            j
            for j in self._maybe_improving
            if j in costs and self._can_move(j, not is_positive(costs[j]))
        }
        return self._maybe_improving

    def _add_auxiliary_objective(self) -> None:
        """Choose costs that make the basis dual feasible, perturbed in order to break ties."""
        costs = {}
        for j in self.columns:
            can_increase = self._can_move(j, increase=True)
            if can_increase != self._can_move(j, increase=False):
                cost = abs(self.rows[OBJECTIVE].get(j, ZERO)) + fmpq(64 + j * 37 % 64, 4096)
                costs[j] = cost if can_increase else -cost
        self.add_row(_AUXILIARY_OBJECTIVE, costs)

    def _run_dual_simplex(self, objective: int) -> bool:
        """Restore feasibility, staying dual feasible for ``objective``; return success."""
        costs = self.rows[objective]
        guard = _CycleGuard()
        while violations := self._find_violations():
            if guard.use_bland or len(violations) == 1:
                leaving = min(violations)
            else:  # among equal violations, a short row causes less fill-in
                priorities = {i: abs(v) / (1 + len(self.rows[i])) for i, v in violations.items()}
                leaving = max(priorities, key=priorities.__getitem__)
            row = self.rows[leaving]
            increase = is_positive(violations[leaving])
            ratios = {
                j: abs(costs.get(j, ZERO) / entry)
                for j, entry in row.items()
                if self._can_move(j, is_positive(entry) == increase)
            }
            if not ratios:
                self.certificate_variable = leaving
                return False
            entering = _select_min_ratio(ratios, self.columns, guard.use_bland)
            guard.record_pivot(leaving, entering, is_degenerate=not ratios[entering])
            self.move_variable(entering, violations[leaving] / row[entering])
            self.pivot(leaving, entering)
        return True

    def _run_primal_simplex(self) -> bool:
        """Minimise the objective from a feasible basis; return whether it is bounded."""
        costs = self.rows[OBJECTIVE]
        guard = _CycleGuard()
        while columns := self._find_improving_columns():
            if guard.use_bland:
                entering = min(columns)
            else:
                entering = max(columns, key=lambda j: abs(costs[j]))
            increase = not is_positive(costs[entering])
            ratios = self._run_ratio_test(entering, increase)
            if not ratios:
                self.certificate_variable = entering
                return False
            leaving = _select_min_ratio(ratios, self.rows, guard.use_bland)
            guard.record_pivot(leaving, entering, is_degenerate=not ratios[leaving])
            self.move_variable(entering, ratios[leaving] if increase else -ratios[leaving])
            if leaving != entering:
                self.pivot(leaving, entering)
        self._maybe_infeasible.clear()
        return True

    def _run_ratio_test(self, entering: int, increase: bool) -> Terms:
        """Return the maximum step of ``entering`` that each bounded variable allows."""
        ratios = {}
        bound = self.upper[entering] if increase else self.lower[entering]
        if bound is not None:
            ratios[entering] = abs(bound - self.value[entering])
        for i in self.columns[entering]:
            entry = self.rows[i][entering]
            bound = self.upper[i] if is_positive(entry) == increase else self.lower[i]
            if bound is not None:
                ratios[i] = abs((bound - self.value[i]) / entry)
        return ratios


class _CycleGuard:
    """Enable Bland's rule from a repeated degenerate pivot until the next nondegenerate one."""

    def __init__(self) -> None:
        self.use_bland = False
        self._degenerate_pivots: set[tuple[int, int]] = set()

    def record_pivot(self, leaving: int, entering: int, is_degenerate: bool) -> None:
        if is_degenerate:
            self.use_bland |= (leaving, entering) in self._degenerate_pivots
            self._degenerate_pivots.add((leaving, entering))
        else:
            self.use_bland = False
            self._degenerate_pivots.clear()


def _select_min_ratio(ratios: Terms, nonzeros: Mapping[int, Sized], use_bland: bool) -> int:
    """Return the variable with the minimum ratio; break ties by index or by fill-in."""
    min_ratio = min(ratios.values())
    tied = [variable for variable, ratio in ratios.items() if ratio == min_ratio]
    if use_bland or len(tied) == 1:
        return min(tied)
    return min(tied, key=lambda variable: len(nonzeros.get(variable, ())))


def is_positive(number: fmpq) -> bool:
    """Return ``number > 0``, at a third of the cost of comparing rationals."""
    return number.p > 0
