"""Which votes a candidate disc contains, in any dimension: in floats, and in rationals.

Three vote indices (a, b, c) denote a disc: on a line the interval that starts at a, in the plane
the disc that a and b support (see ``predicates_2d``), and in space a ball (see ``predicates_3d``).
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations, product
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from .. import jit
from . import predicates_2d as plane
from . import predicates_3d as space
from .batch import Batch, Case, get_case
from .datatypes import NO, UNCERTAIN, YES, IntArray
from .tie_break import are_equal

type Containment = NDArray[np.int8]


@cache
def enumerate_discs(n: int, ndim: int) -> IntArray:
    """Return discs that cover every feasible group of ``n`` votes in ``ndim`` dimensions."""
    discs = [(a, b, b) for a, b in product(range(n), repeat=2) if a == b or ndim == 2]
    if ndim == 3:
        discs += [(a, b, b) for a, b in combinations(range(n), 2)]
        discs += [disc for a, b, c in combinations(range(n), 3) for disc in ((a, b, c), (a, c, b))]
    return np.array(discs, np.int64).reshape(-1, 3)


def classify_votes(batch: Batch, discs: IntArray) -> Containment:
    """Return YES, NO or UNCERTAIN for each of ``discs`` and each vote of ``batch``'s first case.

    If the existence of a disc is uncertain, so is the entry of its vote a.
    """
    containment = np.zeros((len(discs), batch.votes.shape[1]), np.int8)
    _classify_votes.select_variant(containment.size / 2)(batch, discs, containment)
    return containment


def build_exact_predicate(
    b: Any, c: Any, diameter: fmpq, is_pair: bool, is_single: bool
) -> Callable[[Any], Any] | None:
    """Return a disc's containment predicate on offsets from a, or None if it does not exist.

    The disc has ``diameter`` and the offsets ``b`` and ``c``. ``is_single`` means that the indices
    a and b are equal, and ``is_pair`` that b and c are.
    """
    if len(b) == 1:
        return lambda x: 0 <= x[0] <= diameter
    if len(b) == 2:
        if not is_single and (not any(b) or plane.sum_squares(b) > diameter * diameter):
            return None
        predicate = plane.ONE_POINT_DISC if is_single else plane.TWO_POINT_DISC
        return lambda x: plane.evaluate_polynomial(predicate, b, x, diameter) <= 0
    if is_pair:
        return lambda x: space.evaluate_midpoint_ball(b, x, diameter) <= 0
    q, t, normal, discriminant = space.compute_ball_terms(b, c, diameter)

    def is_in_ball(x: Any) -> Any:
        left = q * space.compute_dot(x, x) - space.compute_dot(x, t)
        right = space.compute_dot(x, normal)
        return left * abs(left) <= right * abs(right) * discriminant

    return is_in_ball if q > 0 and discriminant >= 0 else None


@jit.Kernel
def _classify_votes(batch: Batch, discs: IntArray, containment: Containment) -> None:
    _fill_containment(batch, discs, containment)  # a kernel must not receive ``get_case``'s views


@jit.register_inline
def _fill_containment(batch: Batch, discs: IntArray, containment: Containment) -> None:
    case = get_case(batch, 0)
    for row in range(len(discs)):
        a, b, c = discs[row, 0], discs[row, 1], discs[row, 2]
        if case.votes.shape[1] == 1:
            for x in range(len(case.votes)):
                containment[row, x] = plane.check_in_interval(case.votes, a, x, case.scale)
        elif case.votes.shape[1] == 2:
            _fill_disc_row(case, a, b, containment[row])
        else:
            _fill_ball_row(case, a, b, c, containment[row])


@jit.register_inline
def _fill_disc_row(case: Case, a: int, b: int, row: Containment) -> None:
    anchor = plane.make_anchor(plane.get_point(case.votes, a), case.scale)
    point_b = plane.get_point(case.votes, b)
    if not plane.is_neighbor(anchor, point_b, case.scale):
        return
    existence = YES if a == b else plane.check_disc_exists(anchor, point_b, case.scale)
    if existence != NO:
        for x in range(len(case.votes)):
            row[x] = plane.check_vote_in_disc(case.votes, a, b, x, case.scale)
        row[a] = existence


@jit.register_inline
def _fill_ball_row(case: Case, a: int, b: int, c: int, row: Containment) -> None:
    votes = case.votes
    limit, _ = space.compute_thresholds(votes, a, case.scale)
    for support in b, c:
        if not space.is_neighbor(votes, a, support, limit, case.scale):
            return
    ball = space.build_ball(votes, a, b, c, case.scale)
    has_duplicate = are_equal(votes, a, b) or are_equal(votes, a, c) or are_equal(votes, b, c)
    if ball.existence == NO or (b != c and has_duplicate and case.scale.has_shortest_votes):
        return
    for x in range(len(votes)):
        if space.is_neighbor(votes, a, x, limit, case.scale):
            row[x] = space.check_in_ball(votes, a, b, c, ball, x, case.scale)
    if ball.existence == UNCERTAIN:
        row[a] = UNCERTAIN
