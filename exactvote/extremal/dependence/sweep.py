"""Solve the reduced LP for exact accuracies without moments, in one pass of integer arithmetic.

If the voters' sets of correct cases are nested, the number of correct voters has an *atom* wherever
the sorted accuracies decrease. Every other attainable distribution results from pooling that mass
towards its mean. The optimum pools intervals of it onto the one or two *tangent points* at which a
linear segment of g meets f.

The sweep adds the atoms from left to right and maintains the optimum of those added so far. Only
the last pool is active. It absorbs mass until its mean reaches its right tangent point. Then its
line rotates upwards about that point, until it meets f further right or needs mass from the left.

Taking mass from the left undoes earlier steps, so each *stage* between two rotations is stored,
with its line and the tangent to S at which it ended. A last pool that begins inside a stage must
meet that stage's line at that stage's atom, which is then its *anchor*. If it lies above that line,
it absorbs that stage's entire pool.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import gcd

from flint import fmpq

from .reduced_problem import ReducedDual

_MAX_EXTRA_STEPS = 1_000_000  # in addition to 4 per voter; 1 or 2 per voter is typical
_REDUCE_THRESHOLD = 1 << 30  # reducing a smaller denominator costs more time than it saves
_ANCHORED = -1

type _Stage = tuple[int, ...]
"""The last pool at the end of a stage, indexed by the fields below. A dataclass with slots makes
the bounds up to 30% slower, mostly in garbage collection, and a named tuple doubles the time."""

_ATOM = 0
_PREFIX_SUM = 1  # S(atom)
_TAIL_P = 2  # the stage ended at the tangent to S with the slope p / q
_TAIL_Q = 3
_RIGHT = 4  # the right tangent point
_RISE = 5  # the pool's line has the slope rise / run
_RUN = 6
_BASE = 7  # the index of the last stage that lies entirely outside the pool
_LEFT = 8  # the left tangent point, or _ANCHORED

type _Phase = tuple[int, _Stage]
"""The index of a stage, and an initial part of it that ended without a rotation. Only the primal
solution needs these. As separate stages, undoing them would take quadratic time on a zigzag."""


class SweepLimitError(Exception):
    """Each pool extends back through all others, so the stages would exhaust the memory."""


class SweepSolver:
    """Minimise the sum of ``d_k * profile[k]`` for mass ``total`` and descending ``accuracies``."""

    def __init__(self, profile: Sequence[int], accuracies: list[int], total: int) -> None:
        self._profile = profile
        self._tails = tails = [*accuracies, 0, total]  # the mass above k; the last is for k = -1
        self.stages, self.phases = _run_sweep(profile, tails)
        integer_sum = 0
        rational_sum = fmpq()
        stop = self.stages[-1]
        for start, point, rise, run in self._iterate_segments():
            start_tail = tails[start[_ATOM]]
            stop_tail = tails[stop[_ATOM]]
            integer_sum += profile[point] * (start_tail - stop_tail)
            moment = stop[_PREFIX_SUM] + stop_tail * (point - stop[_ATOM])
            moment -= start[_PREFIX_SUM] + start_tail * (point - start[_ATOM])
            if run == 1:
                integer_sum += rise * moment
            elif moment:
                rational_sum += fmpq(rise * moment, run)
            stop = start
        self.value = rational_sum + integer_sum

    def _iterate_segments(self) -> Iterator[tuple[_Stage, int, int, int]]:
        """Yield g's segments from the right: the preceding stage, a tangent point, rise and run."""
        stages = self.stages
        point, rise, run, base_index, left = stages[-1][_RIGHT:]
        while True:
            base = stages[base_index]
            yield base, point, rise, run
            if not base_index:
                return
            if left == _ANCHORED:
                point, rise, run, base_index, left = stages[base_index + 1][_RIGHT:]
            elif stages[base_index + 1][_ATOM] > base[_ATOM]:
                point, rise, run, base_index, left = base[_RIGHT:]
            else:  # the pool begins during a rotation, which stops where it meets this line
                rise *= base[_ATOM] - point
                rise += (self._profile[point] - self._profile[base[_RIGHT]]) * run
                point = base[_RIGHT]
                run *= base[_ATOM] - point
                base_index = base[_BASE]
                if run > _REDUCE_THRESHOLD:
                    rise, run = _reduce_fraction(rise, run)

    def compute_distribution(self) -> dict[int, fmpq]:
        """Return an optimal distribution, by tracing the slopes of V from the right."""
        masses: dict[int, fmpq] = {}
        index = len(self.stages) - 1
        tail = fmpq()
        phases = self.phases.copy()
        while index:
            stage = self.stages[index]
            while phases and phases[-1][0] >= index:
                phase_index, phase = phases.pop()
                if phase_index == index and tail * phase[_TAIL_Q] >= phase[_TAIL_P]:
                    stage = phase
            left = stage[_LEFT]
            right = stage[_RIGHT]
            index = stage[_BASE] + 1 if left == _ANCHORED else stage[_BASE]
            base = self.stages[index]
            increase = stage[_PREFIX_SUM] - base[_PREFIX_SUM] + tail * (right - stage[_ATOM])
            if left == _ANCHORED:
                slopes = {right: increase / (right - base[_ATOM])}
            else:
                slopes = {left: fmpq(base[_TAIL_P], base[_TAIL_Q])}
                if left < right:
                    increase -= slopes[left] * (left - base[_ATOM])
                    slopes = {right: increase / (right - left)} | slopes
            for point, next_tail in slopes.items():
                masses[point] = masses.get(point, 0) + next_tail - tail
                tail = next_tail
        return masses

    def compute_dual(self) -> ReducedDual:
        """Return the optimal g, interpolated between the outermost atoms of each segment."""
        f = self._profile
        tails = self._tails
        knots = []
        stop = self.stages[-1][_ATOM]
        for start, point, rise, run in self._iterate_segments():
            atoms = [k for k in range(stop, start[_ATOM], -1) if tails[k] < tails[k - 1]]
            for k in atoms[:1] + atoms[1:][-1:]:
                knots.append((k, fmpq(rise * (k - point), run) + f[point]))
            stop = start[_ATOM]
        knots.reverse()
        segments = [(b - a, (g_b - g_a) / (b - a)) for (a, g_a), (b, g_b) in pairwise(knots)]
        # Outside the atoms, g only has to stay concave and below f.
        first, first_value = knots[0]
        last, _ = knots[-1]
        outer_slopes = [slope for _, slope in segments[:1] + segments[-1:]]
        first_slope = max([fmpq(f[first] - min(f[: first + 1])), *outer_slopes])
        last_slope = min([fmpq(min(f[last:]) - f[last]), *outer_slopes])
        segments = [(first, first_slope), *segments, (len(f) - 1 - last, last_slope)]
        return ReducedDual(first_value - first_slope * first, segments)


def _run_sweep(f: Sequence[int], tails: list[int]) -> tuple[list[_Stage], list[_Phase]]:
    """Return the stages and the phases. This loop dominates the time of bounds without moments."""
    max_steps = 4 * len(f) + _MAX_EXTRA_STEPS
    total = tail = tails[-1]
    right = left = first = tails.count(total) - 1
    prefix_sum = total * first
    height = f[first]  # f at the right tangent point
    rise = max(f) - min(f)
    run = 1
    base_index = 0
    stages: list[_Stage] = [(-1, -total, total, 1, 0, 0, 0, 0, 0)]
    base = stages[base_index]
    phases: list[_Phase] = []
    hull = deque([right])  # the lower convex hull of f, from the right tangent point to k
    for k in range(first, len(f)):
        value = f[k]
        if (value - height) * run < rise * (k - right):  # f is below the line: a new pool begins
            base_index = len(stages) - 1
            base = stages[-1]
            rise = (value - f[base[_RIGHT]]) * base[_RUN]
            rise -= base[_RISE] * (base[_ATOM] - base[_RIGHT])
            run = base[_RUN] * (k - base[_ATOM])
            if run > _REDUCE_THRESHOLD:
                rise, run = _reduce_fraction(rise, run)
            right = left = k
            height = value
            hull.clear()
            hull.append(k)
        elif k > right:
            last = hull[-1]
            while last > right:
                previous = hull[-2]
                if (f[last] - f[previous]) * (k - last) < (value - f[last]) * (last - previous):
                    break
                hull.pop()
                last = previous
            hull.append(k)
        if tails[k] < tail:
            tail = tails[k]
            while True:
                # At the tangent to S with the slope p / q, the pool's mean reaches ``right``.
                p = (prefix_sum - base[_PREFIX_SUM]) * base[_TAIL_Q]
                p -= base[_TAIL_P] * (right - base[_ATOM])
                q = base[_TAIL_Q] * (k - right)
                if p <= tail * q:
                    break
                if q > _REDUCE_THRESHOLD:
                    p, q = _reduce_fraction(p, q)
                stage = (k, prefix_sum, p, q, right, rise, run, base_index, left)
                rise = height - f[base[_RIGHT]]
                run = right - base[_RIGHT]
                if rise * base[_RUN] > base[_RISE] * run:  # above the line of the base stage
                    left = base[_RIGHT]
                    next_base_index = base[_BASE]
                else:
                    rise = rise * base[_RUN] - base[_RISE] * (base[_ATOM] - base[_RIGHT])
                    run = base[_RUN] * (right - base[_ATOM])
                    left = _ANCHORED
                    next_base_index = base_index - 1
                next_point = hull[1]
                if base_index and rise * (next_point - right) < (f[next_point] - height) * run:
                    base_index = next_base_index
                    base = stages[base_index]
                    if run > _REDUCE_THRESHOLD:
                        rise, run = _reduce_fraction(rise, run)
                else:
                    left = hull.popleft()
                    right = next_point
                    rise = f[right] - height
                    run = right - left
                    height = f[right]
                if rise * stage[_RUN] == stage[_RISE] * run:
                    phases.append((len(stages), stage))
                else:
                    stages.append(stage)
            if len(stages) + len(phases) > max_steps:
                raise SweepLimitError
            stages.append((k, prefix_sum, tail, 1, right, rise, run, base_index, left))
        prefix_sum += tail
    return stages, phases


def _reduce_fraction(numerator: int, denominator: int) -> tuple[int, int]:
    divisor = gcd(numerator, denominator)
    return numerator // divisor, denominator // divisor
