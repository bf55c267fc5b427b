"""Filtered geometric predicates in space: the candidate balls, and which votes they contain.

The centers of the balls that contain a group form the intersection of the balls around its votes.
If that set has a vertex, three votes lie on the boundary of the ball there. If it has only an edge,
the edge is a full circle around the midpoint of two votes, which is then a center too. Otherwise
all votes coincide. So (a, b, b) denotes the ball around the midpoint of a and b, and (a, b, c) the
ball through three votes whose center lies on the side of N = b x c. Points are offsets from a.

With Q = |N|^2, V = |b|^2 c - |c|^2 b, T = V x N and E = d^2 Q - |V|^2, the ball through three
votes exists if Q > 0 and E >= 0. It contains x when Q|x|^2 - x.T <= (x.N) sqrt(E).

The error bound
---------------
With e and h as in ``error_bounds``, let b, c and x be neighbors of a, so at most 1.005 long, and
let s bound |b| and |c|, true or computed. Then |N| <= s^2 and |V| <= 2s^3. The coordinate error and
all rounding move N by at most 4es, V by 12es^2, Q by 9es^3, T by 21es^4 and the discriminant E by
w = 64es^3. So the left side moves by 40es^3 and x.N by 7es, while the root, which is at most s^2,
moves by at most w / sqrt(max(E, w)). In all that is less than w (1 + 2s^2 / sqrt(max(E, w))).

Around a midpoint, 2x - b is at most 3.02 long and off by 3h, so its square is off by under 36e.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from .. import jit
from . import error_bounds
from .datatypes import NO, UNCERTAIN, YES, FloatArray
from .error_bounds import DiameterScale, to_lattice
from .predicates_2d import Real
from .tie_break import are_equal

type Vector = tuple[Real, Real, Real]


class Ball(NamedTuple):
    """The ball through three votes. It contains x if ``q|x|^2 - x.t <= x.scaled_normal``."""

    existence: int  # YES, NO or UNCERTAIN
    q: float
    t: Vector
    scaled_normal: Vector
    error_bound: float


@jit.register_inline
def compute_dot(p: Vector, q: Vector) -> Real:
    """Return the dot product of ``p`` and ``q``."""
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@jit.register_inline
def compute_ball_terms(b: Vector, c: Vector, diameter: Real) -> tuple[Real, Vector, Vector, Real]:
    """Return Q, T, N and E for the offsets ``b`` and ``c`` and ``diameter``, in their type."""
    normal = _compute_cross(b, c)
    v = _combine_vectors(compute_dot(b, b), c, compute_dot(c, c), b)
    q = compute_dot(normal, normal)
    return q, _compute_cross(v, normal), normal, diameter * diameter * q - compute_dot(v, v)


@jit.register_inline
def evaluate_midpoint_ball(b: Vector, x: Vector, diameter: Real) -> Real:
    """Return a positive value if ``x`` is outside the ball of ``diameter`` around ``b / 2``."""
    doubled_offset = _combine_vectors(2, x, 1, b)
    return compute_dot(doubled_offset, doubled_offset) - diameter * diameter


@jit.register_inline
def compute_thresholds(votes: FloatArray, a: int, scale: DiameterScale) -> tuple[float, float]:
    """Return the neighbor limit and the error bound at ``scale`` around ``votes[a]``."""
    magnitude = jit.select_max(jit.select_max(abs(votes[a, 0]), abs(votes[a, 1])), abs(votes[a, 2]))
    return error_bounds.compute_thresholds(magnitude, scale)


@jit.register_inline
def scale_offset(votes: FloatArray, a: int, x: int, scale: DiameterScale) -> Vector:
    """Return ``votes[x] - votes[a]`` in units of ``scale.diameter``."""
    origin = np.uintp(a)
    row = np.uintp(x)
    return (
        (votes[row, 0] - votes[origin, 0]) * scale.inverse,
        (votes[row, 1] - votes[origin, 1]) * scale.inverse,
        (votes[row, 2] - votes[origin, 2]) * scale.inverse,
    )


@jit.register_inline
def is_neighbor(votes: FloatArray, a: int, x: int, limit: float, scale: DiameterScale) -> bool:
    """Return whether ``votes`` ``a`` and ``x`` are within the neighbor ``limit`` at ``scale``."""
    offset = scale_offset(votes, a, x, scale)
    return compute_dot(offset, offset) <= limit  # type: ignore[no-any-return]


@jit.register_inline
def build_ball(votes: FloatArray, a: int, b: int, c: int, scale: DiameterScale) -> Ball:
    """Return the ball (``a``, ``b``, ``c``) of ``votes`` at ``scale``."""
    _, error_bound = compute_thresholds(votes, a, scale)
    offset_b = scale_offset(votes, a, b, scale)
    if b == c:  # around a midpoint, only the error bound is read
        return Ball(YES, 0.0, offset_b, offset_b, error_bound)
    return build_three_point_ball(offset_b, scale_offset(votes, a, c, scale), error_bound)


@jit.register_inline
def build_three_point_ball(b: Vector, c: Vector, error_bound: float) -> Ball:
    """Return the ball through a vote with ``error_bound`` and its neighbors at ``b`` and ``c``."""
    q, t, normal, discriminant = compute_ball_terms(b, c, 1.0)
    s = sqrt(jit.select_max(compute_dot(b, b), compute_dot(c, c))) + error_bound
    w = error_bound * s * s * s
    if discriminant < -w:  # a NaN fails this comparison and the others, and so is uncertain
        return Ball(NO, q, t, normal, error_bound)
    root = sqrt(jit.select_max(discriminant, 0.0))
    scaled_normal = (root * normal[0], root * normal[1], root * normal[2])
    total_error = w * (1 + 2 * s * s / (root if discriminant > w else sqrt(w)))
    return Ball(YES if discriminant > w else UNCERTAIN, q, t, scaled_normal, total_error)


@jit.register_inline
def check_in_ball(
    votes: FloatArray, a: int, b: int, c: int, ball: Ball, x: int, scale: DiameterScale
) -> int:
    """Check whether ``ball = build_ball(votes, a, b, c, scale)`` contains the neighbor ``x``."""
    offset = scale_offset(votes, a, x, scale)
    if b == c:
        value = evaluate_midpoint_ball(scale_offset(votes, a, b, scale), offset, 1.0)
    elif (x == a) | (x == b) | (x == c):
        return YES
    else:
        left = ball.q * compute_dot(offset, offset) - compute_dot(offset, ball.t)
        value = left - compute_dot(offset, ball.scaled_normal)
    if abs(value) > ball.error_bound:
        return int(value < 0)
    return _check_exactly(votes, a, b, c, x, scale)


@jit.register_jitable
def _check_exactly(votes: FloatArray, a: int, b: int, c: int, x: int, scale: DiameterScale) -> int:
    """Decide containment if ``x`` duplicates a support point, or on the lattice for a midpoint."""
    if b != c:
        is_duplicate = are_equal(votes, x, a) or are_equal(votes, x, b) or are_equal(votes, x, c)
        return YES if is_duplicate and scale.has_shortest_votes else UNCERTAIN
    factor = error_bounds.choose_lattice_factor(scale)
    is_exact, diameter = error_bounds.to_lattice_diameter(scale, factor)
    squared_length = 0.0
    for axis in range(3):
        doubled_offset = 0.0
        for endpoint in a, b:
            is_endpoint_exact, endpoint_steps = to_lattice(votes[endpoint, axis], factor)
            is_vote_exact, vote_steps = to_lattice(votes[x, axis], factor)
            is_exact &= is_endpoint_exact & is_vote_exact
            doubled_offset += vote_steps - endpoint_steps
        squared_length += doubled_offset * doubled_offset  # exact, unless it is far above 2^36
    return int(squared_length <= diameter * diameter) if is_exact else UNCERTAIN


@jit.register_inline
def _compute_cross(p: Vector, q: Vector) -> Vector:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@jit.register_inline
def _combine_vectors(j: Real, p: Vector, k: Real, q: Vector) -> Vector:
    return j * p[0] - k * q[0], j * p[1] - k * q[1], j * p[2] - k * q[2]
