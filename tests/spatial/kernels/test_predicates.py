import random
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from oracles.spatial import list_circle_points, to_exact_point

from exactvote.spatial.kernels import predicates_2d as plane
from exactvote.spatial.kernels import predicates_3d as space
from exactvote.spatial.kernels.datatypes import NO, UNCERTAIN
from exactvote.spatial.kernels.error_bounds import DiameterScale
from exactvote.spatial.kernels.predicates_2d import DISTANCE, TWO_POINT_DISC


def make_scale(diameter, has_shortest_votes=True):
    return DiameterScale(float(diameter), 1 / float(diameter), has_shortest_votes, True)


@np.errstate(over="ignore")
def evaluate_predicate(predicate, a, b, c, scale):
    anchor = plane.make_anchor(a, scale)
    value = plane.estimate_polynomial(predicate, anchor, b, c, scale)
    return value, anchor.error_bound, plane._compute_sign(predicate, anchor, b, c, scale)


def compute_exact_value(predicate, a, b, c, diameter):
    a, b, c = ([x / diameter for x in to_exact_point(point)] for point in (a, b, c))
    offsets = [plane.compute_offset(a, point) for point in (b, c)]
    return plane.evaluate_polynomial(predicate, *offsets, 1)


@pytest.mark.parametrize("diameter_text", ["1e-280", "0.3", "184", "1e250"])
@pytest.mark.parametrize("origin", [0, 3, 1e7, 1e12])
def test_estimate_polynomial_is_within_error_bound(diameter_text, origin):
    rng = np.random.default_rng(0)
    diameter = Fraction(diameter_text)
    scale = make_scale(diameter)
    for predicate in list(range(4)) * 50:
        angles = rng.uniform(0, 7, 2)
        offsets = np.array([(0, 0), *zip(np.cos(angles), np.sin(angles), strict=True)])
        a, b, c = map(tuple, (origin * rng.random(2) + offsets) * float(diameter_text))
        value, error_bound, _ = evaluate_predicate(predicate, a, b, c, scale)
        expected = compute_exact_value(predicate, a, b, c, diameter)
        assert abs(Fraction(value) - expected) < error_bound


@pytest.mark.parametrize("origin", [0, 3, 1e7])
@pytest.mark.parametrize(
    ("radius", "arc"), [(0.5, 7), (0.5 - 1e-12, 7), (0.3, 7), (0.4, 1e-3), (1e-6, 7)]
)
def test_three_point_ball_is_within_error_bound(origin, radius, arc):
    """Three votes on a tilted circle, which may be the ball's equator, or make a thin triangle."""
    rng = np.random.default_rng(0)
    scale = make_scale(1)
    comparison_count = 0
    for _ in range(60):
        angles = rng.uniform(0, arc, 3)
        rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
        untilted = [
            *(radius * np.c_[np.cos(angles), np.sin(angles), np.zeros(3)]),
            rng.uniform(-0.25, 0.25, 3),
        ]
        votes = untilted @ rotation + origin * rng.random(3)
        ball = space.build_ball(votes, 0, 1, 2, scale)
        x = space.scale_offset(votes, 0, 3, scale)
        left = ball.q * space.compute_dot(x, x) - space.compute_dot(x, ball.t)
        value = left - space.compute_dot(x, ball.scaled_normal)
        with localcontext(prec=200):
            decimals = np.array([[Decimal(str(x)) for x in vote] for vote in votes])
            _, b, c, x = decimals - decimals[0]
            q, t, normal, discriminant = space.compute_ball_terms(b, c, 1)
            assert ball.existence in (UNCERTAIN, discriminant >= 0)
            if discriminant >= 0 and ball.existence != NO:
                expected = q * (x @ x) - x @ t - (x @ normal) * discriminant.sqrt()
                assert abs(Decimal(value) - expected) < ball.error_bound
                comparison_count += 1
    assert comparison_count > 10


def test_sign_is_exact_on_and_near_largest_lattice_circles():
    rng = random.Random(0)
    radius = 5 * 13 * 17 * 29 * 4
    uncertain_counts = Counter()
    scale = make_scale(2 * radius)
    points = list_circle_points(radius)
    for _ in range(2_000):
        origin = rng.choice([0, 10**14])  # at 10^14, one step is below the error bound
        a, b, c = ((float(origin + x), float(y)) for x, y in rng.sample(points, 3))
        c = c[0] + rng.randint(-1, 1), c[1]
        expected = compute_exact_value(TWO_POINT_DISC, a, b, c, Fraction(2 * radius))
        value, error_bound, sign = evaluate_predicate(TWO_POINT_DISC, a, b, c, scale)
        assert sign == np.sign(expected)
        uncertain_counts[sign] += abs(value) <= error_bound
    assert min(uncertain_counts[-1], uncertain_counts[0], uncertain_counts[1]) > 20


@pytest.mark.parametrize("has_shortest_votes", [True, False])
def test_sign_is_uncertain_when_long_decimals_tie_in_floats(has_shortest_votes):
    points = (0.0, 0.0), (0.1 + 0.2, 0.0), (0.1 + 0.2, 0.0)
    _, _, sign = evaluate_predicate(DISTANCE, *points, make_scale(0.3, has_shortest_votes))
    assert sign == UNCERTAIN
