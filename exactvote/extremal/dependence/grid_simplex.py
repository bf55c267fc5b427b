"""Solve the reduced LP with ranges and moments, by the simplex method on an adaptive grid.

Ranges give the truncated mean V two lower bounds: the sums of the lower endpoints, counted up from
V(0), and those of the upper endpoints, counted down from V(n).

Optimal V and g have few breakpoints, so the tableau has a mass variable at only some *points* k,
and a slack for each lower bound at only some of those, the *nodes*. Between adjacent nodes g is
linear. Such an interval gets a point where g exceeds h, and a node where V violates a lower bound.

Where h is concave the optimum can have a breakpoint at every k, but there g = h and V equals a
lower bound. Such an interval is *tight* and needs no nodes. It is split if that ceases to hold.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import ge, mul, neg, sub
from typing import NamedTuple

from flint import fmpq

from ...lp.tableau import OBJECTIVE, ZERO, Tableau, Terms, is_positive
from .reduced_problem import LagrangianObjective, MomentConstraint, ReducedDual


class _LowerBound(NamedTuple):
    slopes: Sequence[int]
    sums: Sequence[int]
    offset: int  # the slack at k is the variable offset + k; the mass at k is the variable k
    sign: int  # the sign of g's slopes where they price this bound; 0 if either is allowed


class GridSimplex:
    """Minimise the sum of ``d_k * profile[k]`` for mass ``total``; ``low`` and ``high`` descend.

    Call ``solve`` first. If ``is_feasible`` is then false, the dual proves infeasibility.
    """

    def __init__(
        self,
        profile: Sequence[int],
        low: Sequence[int],
        high: Sequence[int],
        total: int,
        constraints: Sequence[MomentConstraint],
    ) -> None:
        n = len(low)
        rows = dict(enumerate(constraints, 3 * (n + 1)))
        self._coefficients = {OBJECTIVE: profile} | {i: row.values for i, row in rows.items()}
        self._points = [0, n]
        self._nodes = [0, n]
        self._tight: dict[int, _LowerBound] = {}  # by the left node of the interval
        self._tableau = tableau = Tableau()
        sums = [0, *accumulate(low)]
        self._bounds = [_LowerBound(low, sums, n + 1, 0 if low == high else 1)]
        excess_terms = {}
        if low != high:
            upper = _LowerBound(high, [0, *accumulate(high)], 2 * (n + 1), -1)
            self._bounds.append(upper)
            excess = self._bounds[0].offset + n  # V(n) minus the sum of the lower endpoints
            excess_terms = {excess: fmpq(1, n)}
            tableau.add_variable(excess)
            max_excess = fmpq(upper.sums[n] - sums[n])
            tableau.add_row(upper.offset, {excess: fmpq(-1)}, ZERO, constant=max_excess)
        tableau.add_row(n, excess_terms, ZERO, constant=fmpq(sums[n], n))
        tableau.add_row(0, {n: fmpq(-1)}, ZERO, constant=fmpq(total))
        tableau.set_objective({0: fmpq(profile[0]), n: fmpq(profile[n])})
        for i, row in rows.items():
            tableau.add_row(i, {0: fmpq(row.values[0]), n: fmpq(row.values[n])}, row.low, row.high)
        if 0 < (mean := sums[n] // total) < n:  # mass at the mean makes most moments feasible
            self._add_point(0, mean, n)
        else:
            self._solve_tableau()

    def solve(self, max_points: int) -> bool:
        """Refine the grid to optimality, or return False once it exceeds ``max_points``."""
        is_refined = True
        while is_refined:
            is_refined = False
            for start in self._nodes[:-1]:
                is_refined |= self._refine_interval(start)
                if len(self._points) > max_points:
                    return False
        self.is_feasible = self._h.is_feasible
        self.value = self._tableau.value[OBJECTIVE]
        return True

    def compute_distribution(self) -> Terms:
        """Return the masses at the points, plus those inside the tight intervals."""
        masses = {k: self._tableau.value[k] for k in self._points}
        for start, bound in self._tight.items():
            for k in range(start + 1, self._get_next_node(start)):
                masses[k] = masses.get(k, ZERO) + (bound.slopes[k - 1] - bound.slopes[k])
        return masses

    def compute_dual(self) -> ReducedDual:
        """Return g, which equals h on tight intervals and is linear on the others."""
        segments = []
        for start, stop in pairwise(self._nodes):
            if start in self._tight:
                values = self._h.evaluate_range(start, stop)
                segments += [(1, fmpq(b - a, self._h.denominator)) for a, b in pairwise(values)]
            else:
                segments.append((stop - start, self._compute_dual_slope(start, stop)))
        return ReducedDual(self._evaluate_dual(0), segments, self._h.get_multipliers())

    def _solve_tableau(self) -> None:
        self._h = LagrangianObjective(self._tableau, self._coefficients)

    def _evaluate_dual(self, node: int) -> fmpq:
        """Return g at ``node``. The reduced cost of the mass there is h - g."""
        h = self._h
        return fmpq(h.evaluate_at(node), h.denominator) - h.reduced_costs.get(node, ZERO)

    def _compute_dual_slope(self, start: int, stop: int) -> fmpq:
        return (self._evaluate_dual(stop) - self._evaluate_dual(start)) / (stop - start)

    def _get_slack(self, bound: _LowerBound, k: int) -> fmpq:
        return self._tableau.value.get(bound.offset + k, ZERO)

    def _get_next_node(self, k: int) -> int:
        return self._nodes[bisect_right(self._nodes, k)]

    def _get_interior_points(self, start: int, stop: int) -> list[int]:
        return self._points[bisect_right(self._points, start) : bisect_left(self._points, stop)]

    def _refine_interval(self, start: int) -> bool:
        """Fix violations in the interval from ``start``, and return whether there were any."""
        stop = self._get_next_node(start)
        if stop - start < 2:
            return False
        if bound := self._tight.get(start):
            if self._can_be_tight(bound, start, stop):
                return False
            self._add_bound_masses(self._tight.pop(start), start, stop, -1)
            self._add_node(start, (start + stop) // 2, stop)
            return True
        is_refined = False
        window = (start, stop)
        while point := self._find_dual_violation(*window):
            self._add_point(start, point, stop)
            is_refined = True
            index = bisect_left(self._points, point)
            window = (self._points[index - 1], self._points[index + 1])
            if len(self._nodes) > 2:  # the lower bounds are active, and may move the violation
                break
        if not self._h.is_feasible:
            return is_refined
        for bound in self._bounds:
            if node := self._find_bound_violation(bound, start, stop):
                if self._can_be_tight(bound, start, stop):
                    self._tight[start] = bound
                    self._add_bound_masses(bound, start, stop, 1)
                else:
                    self._add_node(start, node, stop)
                return True
        return is_refined

    def _find_dual_violation(self, first: int, last: int) -> int | None:
        """Return the k between the points ``first`` and ``last`` that maximises g - h > 0."""
        if last - first < 2:
            return None
        h = self._h
        rise = h.evaluate_at(last) - h.evaluate_at(first)
        run = last - first
        threshold = 0
        if first in h.reduced_costs or last in h.reduced_costs:  # g lies below h there
            first_cost = h.reduced_costs.get(first, ZERO) * h.denominator
            last_cost = h.reduced_costs.get(last, ZERO) * h.denominator
            slope = (first_cost - last_cost + rise) / run
            rise = int(slope.p)
            run = int(slope.q)
            threshold = int((first_cost * run).floor())
        values = h.evaluate_range(first, last, run, -rise)
        minimum = min(values)
        return first + values.index(minimum) if values[0] - minimum > threshold else None

    def _find_bound_violation(self, bound: _LowerBound, start: int, stop: int) -> int | None:
        """Return the k in the interval at which V is furthest below ``bound``, or None."""
        masses = self._tableau.value
        breakpoints = [k for k in self._get_interior_points(start, stop) if masses[k]]
        slack = self._get_slack(bound, start)
        rise = self._get_slack(bound, stop) - slack + (bound.sums[stop] - bound.sums[start])
        for k in breakpoints:
            rise += masses[k] * (stop - k)
        slope = rise / (stop - start)
        max_violation = ZERO
        node = None
        for end in (*breakpoints, stop):
            # The violation increases as long as the bound's slope exceeds that of V.
            k = bisect_left(bound.slopes, -int(slope.floor()), start, end, key=neg)
            if start < k < stop:
                violation = bound.sums[k] - bound.sums[start] - slope * (k - start) - slack
                if is_positive(violation - max_violation):
                    max_violation = violation
                    node = k
            if end < stop:
                slack += slope * (end - start) - (bound.sums[end] - bound.sums[start])
                slope -= masses[end]
                start = end
        return node

    def _can_be_tight(self, bound: _LowerBound, start: int, stop: int) -> bool:
        """Return whether g may equal h, and V may equal ``bound``, on the entire interval."""
        if start in self._h.reduced_costs or stop in self._h.reduced_costs:
            return False
        if self._h.is_feasible and (self._get_slack(bound, start) or self._get_slack(bound, stop)):
            return False
        values = self._h.evaluate_range(start, stop)
        slopes: list[fmpq | int] = list(map(sub, values[1:], values, strict=False))
        if bound.sign * slopes[0] < 0 or bound.sign * slopes[-1] < 0:
            return False
        if start:
            previous_node = self._nodes[bisect_left(self._nodes, start) - 1]
            slopes.insert(0, self._compute_adjacent_slope(start, previous_node))
        if stop < self._nodes[-1]:
            slopes.append(self._compute_adjacent_slope(stop, self._get_next_node(stop)))
        return all(map(ge, slopes, slopes[1:], strict=False))

    def _compute_adjacent_slope(self, node: int, neighbor: int) -> fmpq | int:
        """Return g's slope at ``node`` on the side of ``neighbor``, times h's denominator."""
        if min(node, neighbor) in self._tight:
            k = node if neighbor > node else node - 1
            return self._h.evaluate_at(k + 1) - self._h.evaluate_at(k)
        return self._compute_dual_slope(node, neighbor) * self._h.denominator

    def _add_bound_masses(self, bound: _LowerBound, start: int, stop: int, sign: int) -> None:
        """Give V the breakpoints of ``bound`` in the interval, or remove them if ``sign`` is -1."""
        slopes = bound.slopes
        masses = list(map(sub, slopes[start : stop - 1], slopes[start + 1 : stop], strict=False))
        mean_slope = fmpq(bound.sums[stop] - bound.sums[start], stop - start)
        offsets = {start: slopes[start] - mean_slope, stop: mean_slope - slopes[stop - 1]}
        for row, values in self._coefficients.items():
            interior = sum(map(mul, masses, values[start + 1 : stop], strict=False))
            offsets[row] = offsets[start] * values[start] + offsets[stop] * values[stop] - interior
        self._tableau.shift_variables({j: sign * offset for j, offset in offsets.items()})
        self._solve_tableau()

    def _add_point(self, start: int, k: int, stop: int) -> None:
        """Add a mass at ``k``. On existing slacks it acts as a mix of ``start`` and ``stop``."""
        weights = {
            row: _compute_chord_gap(values, start, k, stop)
            for row, values in self._coefficients.items()
        }
        weights[start] = fmpq(stop - k, stop - start)
        weights[stop] = fmpq(k - start, stop - start)
        self._tableau.add_column(k, weights)
        insort(self._points, k)
        self._solve_tableau()

    def _add_node(self, start: int, node: int, stop: int) -> None:
        tableau = self._tableau
        if node not in tableau.value:
            self._add_point(start, node, stop)
        mass_terms = {
            k: fmpq((min(k, node) - start) * (stop - max(k, node)), stop - start)
            for k in self._get_interior_points(start, stop)
        }
        for bound in self._bounds:
            weights = {bound.offset + start: stop - node, bound.offset + stop: node - start}
            terms = {j: fmpq(w, stop - start) for j, w in weights.items() if j in tableau.value}
            constant = _compute_chord_gap(bound.sums, start, node, stop)
            tableau.add_row(bound.offset + node, mass_terms | terms, ZERO, constant=constant)
        insort(self._nodes, node)
        self._solve_tableau()


def _compute_chord_gap(values: Sequence[int], start: int, k: int, stop: int) -> fmpq:
    """Return how far ``values[k]`` lies below the chord from ``start`` to ``stop``."""
    chord = values[start] * (stop - k) + values[stop] * (k - start)
    return fmpq(chord - values[k] * (stop - start), stop - start)
