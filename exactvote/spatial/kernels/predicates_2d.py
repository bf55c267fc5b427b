"""Filtered geometric predicates on a line and in the plane: each is exact or ``UNCERTAIN``.

Of the discs of diameter d that contain a group of votes, exactly one has the lowest center. It is
either a *one-point disc*, with a support point a at its top, or a *two-point disc*, with support
points a to the left of its top and b to the right. So these discs are the only candidates, and
each maximal group has exactly one of them.

Each predicate is the sign of a polynomial in offsets from a, for floats and rationals alike.
Floats decide if the value exceeds the error bound; otherwise, for short decimals, integers do.

The error bound
---------------
*Floats.* With u, e and h as in ``error_bounds``, let e < 2^-10, and b and c be neighbors of a. Then
b and c, true or computed, are at most 1.004 long. Up to a factor 1.03, |A| <= 2, |B| <= 1, L <= 1
and |1 - L| <= 1, and the coordinate error moves A by 4h, and B and L by 2h.
That moves A|A|L - B|B|(1 - L) by at most (16 + 8 + 4 + 2)h * 1.03 <= 44e. Rounding moves A by 6u,
B and L by 2u, and 1 - L by 3u; with the last five operations that is 54u <= 7e. The other three
polynomials move by less than 6e. So a value beyond the error bound 64e has the true sign.

*Integers.* When the diameter is D <= 2^18 steps of a lattice, all factors are exact in floats, and
only the two products round: by less than 5u D^6 * 1.03 < 2^58. A value beyond 2^62 has the true
sign, and any other lies within int64, where arithmetic modulo 2^64 finds it.
"""

from typing import Any, NamedTuple

import numpy as np

from .. import jit
from . import error_bounds
from .datatypes import NO, UNCERTAIN, YES, FloatArray
from .error_bounds import DiameterScale, to_lattice

type Real = Any  # a float in compiled code; an ``fmpq`` outside it
type Point = tuple[Real, Real]
type Factors = tuple[Real, Real, Real]

# The predicates, and the condition under which each polynomial is positive.
DISTANCE = 0  # no disc contains both a and c
ONE_POINT_DISC = 1  # c is outside the one-point disc of a
TWO_POINT_DISC = 2  # c is outside the two-point disc of a and b
ORIENTATION = 3  # c is to the right of the line from a to b


class Anchor(NamedTuple):
    """A point that offsets are measured from, with the thresholds that hold around it."""

    point: Point
    neighbor_limit: float
    error_bound: float


@jit.register_inline
def get_point(votes: FloatArray, index: int) -> Point:
    """Return ``votes[index]`` as a tuple."""
    row = np.uintp(index)  # a signed index costs a test for being negative
    return votes[row, 0], votes[row, 1]


@jit.register_inline
def make_anchor(point: Point, scale: DiameterScale) -> Anchor:
    """Return ``point`` with its thresholds at ``scale``."""
    neighbor_limit, error_bound = error_bounds.compute_thresholds(compute_max_norm(point), scale)
    return Anchor(point, neighbor_limit, error_bound)


@jit.register_inline
def compute_max_norm(point: Point) -> float:
    """Return the larger absolute coordinate of ``point``."""
    return jit.select_max(abs(point[0]), abs(point[1]))


@jit.register_inline
def sum_squares(point: Point) -> Real:
    """Return the squared length of ``point``."""
    return point[0] * point[0] + point[1] * point[1]


@jit.register_inline
def compute_midpoint(low: Point, high: Point) -> Point:
    """Return the point halfway between ``low`` and ``high``."""
    return (low[0] + high[0]) / 2, (low[1] + high[1]) / 2


@jit.register_inline
def compute_offset(origin: Point, point: Point) -> Point:
    """Return ``point - origin``."""
    return point[0] - origin[0], point[1] - origin[1]


@jit.register_inline
def scale_offset(origin: Point, point: Point, scale: DiameterScale) -> Point:
    """Return ``point - origin`` in units of ``scale.diameter``."""
    x, y = compute_offset(origin, point)
    return x * scale.inverse, y * scale.inverse


@jit.register_inline
def evaluate_polynomial(predicate: int, b: Point, c: Point, diameter: Real) -> Real:
    """Return the value whose sign decides ``predicate`` for offsets ``b``, ``c`` and ``diameter``.

    >>> evaluate_polynomial(TWO_POINT_DISC, (6, 0), (3, -9), 10)  # on the circle around (3, -4)
    0
    """
    if predicate == DISTANCE:
        return sum_squares(c) - diameter * diameter
    if predicate == ONE_POINT_DISC:
        return sum_squares(c) + diameter * c[1]
    if predicate == ORIENTATION:
        return _compute_cross(b, c)
    left, right = _compute_two_point_factors(b, c, diameter)
    return _multiply_factors(left) - _multiply_factors(right)


@jit.register_inline
def estimate_polynomial(
    predicate: int, a: Anchor, b: Point, c: Point, scale: DiameterScale
) -> float:
    """Evaluate ``predicate`` at ``scale``, to ``a.error_bound`` for neighbors ``b`` and ``c``."""
    offset_b = scale_offset(a.point, b, scale)
    offset_c = scale_offset(a.point, c, scale)
    return evaluate_polynomial(predicate, offset_b, offset_c, 1.0)  # type: ignore[no-any-return]


@jit.register_inline
def is_neighbor(a: Anchor, c: Point, scale: DiameterScale) -> bool:
    """Return False if ``c`` is missing, or certainly shares no disc with ``a`` at ``scale``."""
    return sum_squares(scale_offset(a.point, c, scale)) <= a.neighbor_limit  # type: ignore[no-any-return]


@jit.register_inline
def is_certainly_inside(center: Anchor, c: Point, scale: DiameterScale) -> bool:
    """Return True only if ``c`` is in the disc of ``scale`` around the exact floats ``center``."""
    return sum_squares(scale_offset(center.point, c, scale)) < 0.25 - center.error_bound  # type: ignore[no-any-return]


@jit.register_inline
def check_in_interval(votes: FloatArray, a: int, c: int, scale: DiameterScale) -> int:
    """Check whether ``votes[c]`` is in the interval of ``scale`` that starts at ``votes[a]``."""
    anchor = make_anchor((votes[a, 0], 0.0), scale)
    point = (votes[c, 0], 0.0)
    if not (point[0] >= anchor.point[0] and is_neighbor(anchor, point, scale)):
        return NO
    if point[0] == anchor.point[0]:
        return YES if a == c or scale.has_shortest_votes else UNCERTAIN
    sign = _compute_sign(DISTANCE, anchor, point, point, scale)
    return UNCERTAIN if sign == UNCERTAIN else int(sign <= 0)


@jit.register_inline
def check_disc_exists(a: Anchor, b: Point, scale: DiameterScale) -> int:
    """Check whether ``a`` and a neighbor ``b`` on its right support a disc of ``scale``."""
    if b[0] < a.point[0] or (scale.has_shortest_votes and b[0] == a.point[0]):
        return NO
    upper, lower = (a.point, b) if a.point[1] > b[1] else (b, a.point)
    upper_anchor = Anchor(upper, a.neighbor_limit, a.error_bound)
    one_point_sign = _compute_sign(ONE_POINT_DISC, upper_anchor, lower, lower, scale)
    if one_point_sign <= 0:  # the one-point disc of the upper vote is the lowest
        return NO
    distance_sign = _compute_sign(DISTANCE, a, b, b, scale)
    if distance_sign == 1:
        return NO
    return UNCERTAIN if one_point_sign == UNCERTAIN or distance_sign == UNCERTAIN else YES


@jit.register_inline
def check_in_disc(a: Anchor, b: Point, is_one_point: bool, c: Point, scale: DiameterScale) -> int:
    """Check whether the neighbor ``c`` is in the disc of ``scale`` that ``a`` and ``b`` support.

    ``b`` is ignored if ``is_one_point``. A vote on the arc between ``a`` and ``b`` counts as
    outside: it supports the same disc, so a group is found once, however many votes are cocircular.
    """
    if is_one_point:
        sign = _compute_sign(ONE_POINT_DISC, a, b, c, scale)
    else:
        sign = _compute_sign(TWO_POINT_DISC, a, b, c, scale)
        if sign == 0 and _compute_exact_sign(ORIENTATION, a.point, b, c, scale) < 0:
            return NO
    return UNCERTAIN if sign == UNCERTAIN else int(sign <= 0)


@jit.register_inline
def check_vote_in_disc(votes: FloatArray, a: int, b: int, c: int, scale: DiameterScale) -> int:
    """Apply ``check_in_disc`` at ``scale`` to any indices ``a``, ``b`` and ``c`` of ``votes``."""
    anchor = make_anchor(get_point(votes, a), scale)
    point = get_point(votes, c)
    if (c == a) | (c == b):
        return YES
    if not is_neighbor(anchor, point, scale):
        return NO
    return check_in_disc(anchor, get_point(votes, b), a == b, point, scale)


@jit.register_inline
def _compute_sign(predicate: int, a: Anchor, b: Point, c: Point, scale: DiameterScale) -> int:
    """Return -1, 0, 1 or ``UNCERTAIN``."""
    value = estimate_polynomial(predicate, a, b, c, scale)
    if abs(value) > a.error_bound:
        return 1 if value > 0 else -1
    return _compute_exact_sign(predicate, a.point, b, c, scale)


@jit.register_jitable
def _compute_exact_sign(predicate: int, a: Point, b: Point, c: Point, scale: DiameterScale) -> int:
    """Return the sign if votes coincide or lie on the lattice, and otherwise ``UNCERTAIN``."""
    if not scale.has_shortest_votes:
        return UNCERTAIN
    if predicate != DISTANCE and (c == a or (predicate != ONE_POINT_DISC and c == b)):
        return 0
    factor = error_bounds.choose_lattice_factor(scale)
    is_diameter_exact, diameter = error_bounds.to_lattice_diameter(scale, factor)
    is_a_exact, a = _to_lattice_point(a, factor)
    is_b_exact, b = _to_lattice_point(b, factor)
    is_c_exact, c = _to_lattice_point(c, factor)
    if not (is_diameter_exact and is_a_exact and is_b_exact and is_c_exact):
        return UNCERTAIN
    b = compute_offset(a, b)
    c = compute_offset(a, c)
    value = evaluate_polynomial(predicate, b, c, diameter)
    if predicate == TWO_POINT_DISC and abs(value) <= 2.0**62:
        left, right = _compute_two_point_factors(b, c, diameter)
        residue = _multiply_factors(_to_residues(left)) - _multiply_factors(_to_residues(right))
        value = float(np.int64(residue))
    return int(value > 0) - int(value < 0)


@jit.register_inline
def _compute_two_point_factors(b: Point, c: Point, diameter: Real) -> tuple[Factors, Factors]:
    """Return the factors of the two products that ``TWO_POINT_DISC`` compares.

    With L = |b|^2, A = c.(c - b) and B = c x b, the disc contains c when
    A sqrt(L) <= B sqrt(d^2 - L). Taking t|t| of both sides keeps their order and clears the roots.
    """
    squared_chord = sum_squares(b)
    dot = c[0] * (c[0] - b[0]) + c[1] * (c[1] - b[1])
    cross = _compute_cross(b, c)
    return (dot, abs(dot), squared_chord), (cross, abs(cross), diameter * diameter - squared_chord)


@jit.register_inline
def _multiply_factors(factors: Factors) -> Real:
    return factors[0] * factors[1] * factors[2]


@jit.register_inline
def _compute_cross(b: Point, c: Point) -> Real:
    return c[0] * b[1] - c[1] * b[0]


@jit.register_inline
def _to_lattice_point(point: Point, factor: float) -> tuple[bool, Point]:
    is_x_exact, x = to_lattice(point[0], factor)
    is_y_exact, y = to_lattice(point[1], factor)
    return is_x_exact & is_y_exact, (x, y)


@jit.register_inline
def _to_residues(factors: Factors) -> Factors:
    """Convert integer-valued floats to uint64, whose overflow wraps; signed overflow may not."""
    x, y, z = factors
    return np.uint64(np.int64(x)), np.uint64(np.int64(y)), np.uint64(np.int64(z))
