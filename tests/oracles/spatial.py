"""The disc vote by brute force in rationals, and strategies for degenerate cases."""

import struct
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product
from math import isnan, isqrt, lcm
from statistics import median
from typing import NamedTuple

from hypothesis import strategies as st


class ExpectedFusion(NamedTuple):
    center: tuple[Fraction, ...] | None
    members: tuple[int, ...]
    ties: int


def to_exact_point(point):
    """Return ``point`` as fractions, or None if it is missing."""
    if point is None or point[0] is None or point[0] != point[0]:
        return None
    return tuple(Fraction(str(coordinate)) for coordinate in point)


def compute_centroid(points, weights=None):
    """Return the centroid of ``points`` under ``weights``."""
    weights = weights or [1] * len(points)
    return tuple(_compute_dot(axis, weights) / sum(weights) for axis in zip(*points, strict=True))


def compute_median_point(points):
    """Return the coordinate-wise median of the ``points`` that are present, or None."""
    votes = _get_present_votes(points).values()
    return tuple(map(median, zip(*votes, strict=True))) if votes else None


def is_within(point, reference, tolerance, spacing=None):
    """Return whether ``point`` is within ``tolerance`` of ``reference`` under ``spacing``."""
    reference = to_exact_point(reference)
    if point is None or reference is None:
        return False
    point = _scale_point(point, spacing)
    reference = _scale_point(reference, spacing)
    return _compute_squared_distance(point, reference) <= Fraction(str(tolerance)) ** 2


def fuse_by_enumeration(points, diameter, strict=False, weights=None, spacing=None):
    """Compute ``fuse(points, diameter, strict, weights, spacing=spacing)`` by trying every subset.

    In k dimensions, a minimum enclosing ball has at most k + 1 support points.
    """
    votes = _get_present_votes(points)
    diameter = Fraction(str(diameter))
    scaled = {index: _scale_point(vote, spacing) for index, vote in votes.items()}
    factor = lcm(diameter.denominator, *(x.denominator for vote in scaled.values() for x in vote))
    integer_votes = {index: [int(x * factor) for x in vote] for index, vote in scaled.items()}

    @cache
    def is_infeasible(*indices):
        support = [integer_votes[index] for index in indices]
        return _is_ball_too_wide(support, int(diameter * factor) ** 2)

    def can_extend(group, index):
        sizes = range(1, len(votes[index]) + 1)
        subsets = (subset for size in sizes for subset in combinations(group, size))
        return index > group[-1] and not any(is_infeasible(*subset, index) for subset in subsets)

    feasible_groups = []
    groups = [(index,) for index in votes]
    while groups:
        feasible_groups += groups
        groups = [(*group, i) for group in groups for i in votes if can_extend(group, i)]
    return _select_winner(points, feasible_groups, strict, weights, spacing)


def fuse_by_intervals(points, diameter, weights=None):
    """Compute ``fuse(points, diameter, weights=weights)`` from the interval of every vote."""
    votes = _get_present_votes(points)
    diameter = Fraction(str(diameter))
    groups = {
        tuple(i for i, (x,) in votes.items() if a <= x <= a + diameter) for (a,) in votes.values()
    }
    return _select_winner(points, groups, False, weights)


def fuse_by_pairs(points, diameter, weights=None):
    """Compute ``fuse(points, diameter, weights=weights)`` from both discs through every pair."""
    votes = _get_present_votes(points)
    diameter = Fraction(str(diameter))
    factor = lcm(diameter.denominator, *(x.denominator for vote in votes.values() for x in vote))
    indices = {}
    for index, (x, y) in votes.items():
        indices.setdefault((int(x * factor), int(y * factor)), []).append(index)
    limit = int(diameter * factor) ** 2
    neighbors = {
        p: [q for q in indices if _compute_squared_distance(p, q) <= limit] for p in indices
    }
    discs = {frozenset([p]) for p in indices} | {
        frozenset(r for r in neighbors[p] if _is_in_left_disc(p, q, r, limit))
        for p, q in permutations(indices, 2)
        if _compute_squared_distance(p, q) <= limit
    }
    groups = [tuple(sorted(index for p in disc for index in indices[p])) for disc in discs]
    return _select_winner(points, groups, False, weights)


def assert_fusion_matches(result, expected, points, precision_bits=50):
    """Assert that the ``result`` for ``points`` is ``expected``, to ``precision_bits``."""
    assert tuple(result.members.nonzero()[0]) == expected.members
    assert (result.support, result.ties) == (len(expected.members), expected.ties)
    if expected.center is None:
        assert all(map(isnan, result.center))
        return
    magnitude = max(abs(x) for index in expected.members for x in to_exact_point(points[index]))
    for actual_value, expected_value in zip(result.center, expected.center, strict=True):
        assert abs(Fraction(actual_value) - expected_value) <= magnitude / 2**precision_bits


def _get_present_votes(points):
    return {
        index: to_exact_point(point) for index, point in enumerate(points) if to_exact_point(point)
    }


def _scale_point(point, spacing):
    return tuple(x * Fraction(str(s)) for x, s in zip(point, spacing or (1, 1, 1), strict=False))


def _compute_squared_distance(p, q):
    planar = (p[0] - q[0]) ** 2 + ((p[1] - q[1]) ** 2 if len(p) > 1 else 0)
    return planar + (p[2] - q[2]) ** 2 if len(p) > 2 else planar


def _compute_dot(p, q):
    return sum(x * y for x, y in zip(p, q, strict=True))


def _compute_determinant(rows):
    if not rows:
        return 1
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    cofactors = [(-1) ** j * _compute_determinant(minor) for j, minor in enumerate(minors)]
    return _compute_dot(rows[0], cofactors)


def _is_ball_too_wide(points, squared_diameter):
    """Return whether all the integer ``points`` support their minimum ball, and it is too wide.

    They support it if their circumcenter, found by Cramer's rule, is in their convex hull.
    """
    edges = [[x - y for x, y in zip(point, points[0], strict=True)] for point in points[1:]]
    gram = [[_compute_dot(p, q) for q in edges] for p in edges]
    squares = [_compute_dot(p, p) for p in edges]
    denominator = _compute_determinant(gram)
    numerators = [
        _compute_determinant([*gram[:j], squares, *gram[j + 1 :]]) for j in range(len(edges))
    ]
    is_in_hull = denominator and min(numerators) >= 0 and sum(numerators) <= 2 * denominator
    return is_in_hull and _compute_dot(numerators, squares) > squared_diameter * denominator


def _is_in_left_disc(p, q, r, squared_diameter):
    """Compare with the circle through all three votes, whose diameter the sine rule gives."""
    pq = _compute_squared_distance(p, q)
    pr = _compute_squared_distance(p, r)
    qr = _compute_squared_distance(q, r)
    cross = (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])
    if cross > 0:
        return pr + qr <= pq or pq * pr * qr <= squared_diameter * cross**2
    return pr + qr <= pq and pq * pr * qr >= squared_diameter * cross**2


def _mix_bits(state):
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state = (state ^ state >> shift) * factor % 2**64
    return state ^ state >> 31


def _hash_group(group):
    total = 0
    for point in {tuple(float(x) + 0.0 for x in vote) for vote in group}:
        state = 0
        for x in reversed(point):
            state = _mix_bits(state ^ int.from_bytes(struct.pack(">d", x), "big"))
        total += _mix_bits((state + 0x9E3779B97F4A7C15) % 2**64)
    return total % 2**64


def _select_winner(points, groups, strict, weights, spacing=None):
    votes = _get_present_votes(points)
    weights = [Fraction(str(weight)) for weight in weights or [1] * len(points)]
    common_denominator = lcm(*(weight.denominator for weight in weights))
    weights = [int(weight * common_denominator) for weight in weights]

    def compute_key(group):
        group_votes = [votes[index] for index in group]
        group_weights = [weights[index] for index in group]
        center = compute_centroid(group_votes, group_weights)
        squares = [
            _compute_squared_distance(_scale_point(vote, spacing), _scale_point(center, spacing))
            for vote in group_votes
        ]
        return _compute_dot(squares, group_weights), _hash_group(group_votes), center, group

    totals = {group: sum(weights[index] for index in group) for group in groups}
    max_weight = max(totals.values(), default=0)
    if not max_weight or (strict and 2 * max_weight <= sum(weights)):
        return ExpectedFusion(None, (), 0)
    ties = [group for group, total in totals.items() if total == max_weight]
    *_, center, members = min(map(compute_key, ties))
    return ExpectedFusion(center, members, len(ties))


def list_circle_points(radius):
    """Return the integer points on the circle of ``radius``."""
    heights = {x: isqrt(radius**2 - x * x) for x in range(-radius, radius + 1)}
    upper_half = [(x, y) for x, y in heights.items() if x * x + y * y == radius**2]
    return sorted({(x, sign * y) for x, y in upper_half for sign in (1, -1)})


@cache
def list_sphere_points(radius):
    """Return the integer points on the sphere of ``radius``."""
    cube = product(range(-radius, radius + 1), repeat=3)
    return [point for point in cube if _compute_dot(point, point) == radius**2]


def _list_configurations(integers, ndim):
    """Return strategies for points, each with a diameter that produces ties."""
    grid = st.tuples(*[integers] * ndim)
    configurations = [(grid, diameter) for diameter in (1, 2, 3, Fraction(5, 2), 5, 10, 13)]
    if ndim == 2:
        configurations += [
            (st.tuples(integers, st.just(0)), 3),
            (st.sampled_from([*list_circle_points(5), (0, 0), (6, 0)]), 10),
            (st.sampled_from([*list_circle_points(25), (1, 25)]), 50),
        ]
    if ndim == 3:
        tilted_circle = [(3 * x, 5 * y, 4 * x) for x, y in list_circle_points(5)]
        small_sphere = [*list_sphere_points(3), (0, 0, 0), (3, 1, 0)]
        without_antipodes = [point for point in list_sphere_points(9) if sum(point) % 4 == 1]
        configurations += [
            (integers.map(lambda t: (t, 2 * t, 2 * t)), 9),
            (st.tuples(integers, integers).map(lambda p: (p[0], 2 * p[1], p[0] + p[1])), 7),
            *((st.sampled_from(tilted_circle), diameter) for diameter in (50, 60)),
            *((st.sampled_from(small_sphere), diameter) for diameter in (5, 6)),
            *((st.sampled_from(without_antipodes), diameter) for diameter in (17, 18)),
        ]
    return configurations


def generate_weights(n):
    """Generate None, or ``n`` weights: small ones, or near ties that do not fit in 64 bits."""
    epsilon = Fraction(1, 10**30)
    pools = (
        [1, 2, 3],
        [0.1, 0.2, 0.3, "1/3"],
        [1, 2, 1 + epsilon, 1 - epsilon, epsilon],
        [0.1 + 0.2, 0.3, 600.0],
    )
    return st.none() | st.one_of(
        st.lists(st.sampled_from(pool), min_size=n, max_size=n) for pool in pools
    )


def generate_spacings(ndim):
    """Generate None, or a spacing for ``ndim`` axes."""
    steps = st.sampled_from([1, 2, 0.5, 0.3, 0.48828125, "1/3", 0.1 + 0.2])
    return st.none() | st.tuples(*[steps] * ndim)


@st.composite
def generate_degenerate_cases(draw, min_votes=0, max_votes=8, ndim=2):
    """Use ``draw`` to generate ``min_votes`` to ``max_votes`` ``ndim``-D votes and a diameter.

    They lie on small grids, circles and spheres, with ties or near ties, at any scale.
    """
    integers = st.integers(0, draw(st.sampled_from([2, 5, 12, 30])))
    point_strategy, diameter = draw(st.sampled_from(_list_configurations(integers, ndim)))
    scale = Fraction(
        draw(st.sampled_from(["1", "1", "0.1", "12.345", "5242.5", "1/3", "1e-200", "1e200"]))
    )
    origin = scale * draw(st.sampled_from([0, 0, 10**7, -(10**13), 10**17]))
    perturbation = Fraction(draw(st.sampled_from(["0", "0", "1e-8", "1e-15", "1e-30"])))
    number_type = draw(st.sampled_from([float, float, Fraction]))
    rng = draw(st.randoms(use_true_random=True))
    n = draw(st.integers(min_votes, max_votes))
    points = [
        tuple(number_type(origin + scale * (x + perturbation * rng.randint(-1, 1))) for x in point)
        if rng.random() < 0.9
        else None
        for point in draw(st.lists(point_strategy, min_size=n, max_size=n))
    ]
    return points, number_type(diameter * scale)
