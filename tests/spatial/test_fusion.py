import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.spatial import (
    assert_fusion_matches,
    fuse_by_enumeration,
    fuse_by_pairs,
    generate_degenerate_cases,
    list_circle_points,
)

from exactvote import fuse
from exactvote.spatial.kernels.bitmask import BITMASK_CAPACITY


@pytest.mark.parametrize(
    ("points", "diameter", "center", "support", "ties"),
    [
        ([(0, 0), None, (2, 0)], 10, (1, 0), 2, 1),
        ([(0, 0), (4, 0), (50, 0), (51, 0)], 10, (50.5, 0), 2, 2),
        ([(0.1, 0), (0.4, 0)], 0.3, (0.25, 0), 2, 1),
        ([(0, 0), (9, 0), (50, 0)], 10, (4.5, 0), 2, 1),
        ([(0, 0), (10, 0), (4, 8)], 10, (2, 4), 2, 3),
        ([(3, 4)], 1, (3, 4), 1, 1),
        ([(3, 4)] * 3, 1, (3, 4), 3, 1),
        ([(0.0, 1), (-0.0, 1), (-5, 9)], 1, (0, 1), 2, 1),
        ([(0, 0), (3, 4), (1e200, -1e200), (3.4e38, 0)], 5, (1.5, 2), 2, 1),
        ([(1e290, 0), (-1e290, 0), (0, 0), (1e-290, 0)], 1e-290, (5e-291, 0), 2, 1),
    ],
)
@pytest.mark.parametrize("abstention_count", [0, BITMASK_CAPACITY])
def test_fuse_matches_known_results(points, diameter, center, support, ties, abstention_count):
    for order in points, points[::-1]:
        result = fuse(order + [None] * abstention_count, diameter)
        assert (tuple(result.center), result.support, result.ties) == (center, support, ties)


@settings(max_examples=100)
@given(generate_degenerate_cases())
def test_pair_oracle_matches_subset_oracle(case):
    points, diameter = case
    assert fuse_by_pairs(points, diameter) == fuse_by_enumeration(points, diameter)


@settings(max_examples=30)
@given(generate_degenerate_cases(20, 80), st.randoms(use_true_random=True))
def test_fuse_matches_oracle_in_any_vote_order(case, rng):
    points, diameter = case
    result = fuse(points, diameter)
    assert_fusion_matches(result, fuse_by_pairs(points, diameter), points)
    points = points + [None] * BITMASK_CAPACITY
    order = rng.sample(range(len(points)), len(points))
    shuffled = fuse([points[index] for index in order], diameter)
    assert shuffled.center.tobytes() == result.center.tobytes()
    assert shuffled.ties == result.ties
    assert {order[i] for i in shuffled.members.nonzero()[0]} == set(result.members.nonzero()[0])


@pytest.mark.parametrize("n", [4, 25, BITMASK_CAPACITY, BITMASK_CAPACITY + 1, 80])
@pytest.mark.parametrize(("origin", "decimals"), [(0, 0), (0, 2), (0, 20), (1e7, 20)])
def test_fuse_batch_matches_single_cases_on_random_clusters(n, origin, decimals):
    rng = np.random.default_rng(n)
    case_count = 280 // n if n < 10 else 2 if n <= BITMASK_CAPACITY else 1
    points = (origin + rng.normal(0, 5, (case_count, n, 2))).round(decimals)
    points[rng.random(points.shape[:2]) < 0.1] = np.nan
    batch = fuse(points, 10)
    for case, votes in enumerate(points):
        result = fuse(votes, 10)
        assert_fusion_matches(result, fuse_by_pairs(votes, 10), votes)
        for field in "center", "support", "members", "ties":
            assert np.array_equal(getattr(batch, field)[case], getattr(result, field))


def test_center_is_independent_of_vote_order_when_decimals_are_long():
    rng = np.random.default_rng(0)
    votes = rng.normal(0, 1, (9, 2))
    centers = fuse(np.array([rng.permutation(votes) for _ in range(500)]), 4).center
    assert len(np.unique(centers, axis=0)) == 1


@given(st.lists(st.tuples(*[st.integers(-(10**12), 10**12)] * 2), min_size=1), st.integers(0, 12))
def test_center_is_correctly_rounded_when_decimals_are_short(integers, decimals):
    points = [(x / 10**decimals, y / 10**decimals) for x, y in integers]
    expected = [sum(axis) / (len(integers) * 10**decimals) for axis in zip(*integers, strict=True)]
    assert fuse(points, 10**13).center.tolist() == expected


@pytest.mark.parametrize("number_type", [float, np.float32, np.float16, Fraction, Decimal, str])
def test_fuse_reads_every_number_type_as_decimal(number_type):
    points = [(number_type("0.1"), number_type("0")), (number_type("0.4"), number_type("0"))]
    for container in points, np.array(points), list(np.array(points)):
        assert fuse(container, number_type("0.3")).center.tolist() == [0.25, 0]


@pytest.mark.parametrize("number_type", [Fraction, Decimal, str])
def test_fuse_is_exact_beyond_float_precision(number_type):
    above_one = number_type("1." + "0" * 30 + "1")
    assert fuse([(0, 0), (above_one, 0)], 1).support == 1
    assert fuse([(0, 0), (above_one, 0)], above_one).support == 2
    assert fuse([(0, 0), (1, 0)], number_type("0." + "9" * 30)).support == 1


def test_fuse_is_exact_for_large_integers():
    points = [(2**60, 0), (2**60 + 2, 0), (2**60 + 3, 0)]
    for container in points, np.array(points), [*points, (0.5, 0.5)]:
        assert fuse(container, 1).members[:3].tolist() == [False, True, True]


def test_fuse_counts_abstentions_when_strict():
    assert fuse([(0, 0), (1, 0), None], 5, strict=True).support == 2
    result = fuse([(0, 0), (1, 0), None, None], 5, strict=True)
    assert (result.support, result.ties, result.members.any()) == (0, 0, False)
    assert str(result) == "no decision from 4 votes"


@pytest.mark.parametrize(("cluster_size", "support"), [(50, 0), (51, 51)])
def test_general_search_requires_majority_when_strict(cluster_size, support):
    points = [(x / 100, 0) for x in range(cluster_size)]
    points += [(9 * y, 9) for y in range(100 - cluster_size)]
    assert fuse(points, 1, strict=True).support == support


@pytest.mark.parametrize("shape", [(0, 2), (3, 0, 2), (0, 5, 2), (2, 100, 2)])
def test_fuse_returns_no_decision_when_all_votes_are_missing(shape):
    result = fuse(np.full(shape, np.nan), 1)
    assert result.members.shape == shape[:-1]
    assert not np.any(result.support)
    assert np.isnan(result.center).all()


def test_fuse_writes_exact_results_to_correct_rows_when_threaded():
    on_boundary = [(0, 0), (0.1 + 0.2, 0)]
    outside = [(0, 0), (0.3000000000000001, 0)]
    is_on_boundary = np.arange(40_000) % 997 == 0
    points = np.where(is_on_boundary[:, None, None], on_boundary, [(0, 0), (9, 9)])
    points[5::1_000] = outside
    result = fuse(points, 0.1 + 0.2)
    assert np.array_equal(result.support == 2, is_on_boundary & (np.arange(40_000) % 1_000 != 5))
    assert str(result).startswith("40,000 cases of 2 votes: 40,000 decided")


def make_grid(side):
    return np.indices((side, side)).reshape(2, -1).T


@pytest.mark.parametrize(
    ("points", "diameter", "support", "ties"),
    [
        (np.full((100_000, 2), 0.1 + 0.2), 1, 100_000, 1),
        ([(Fraction(1, 3), 0)] * 1_000, 1, 1_000, 1),
        (make_grid(200) * np.pi, 1, 1, 40_000),
        (make_grid(100), 1, 2, 2 * 99 * 100),
        (make_grid(100), 2, 5, 98 * 98),
        (list_circle_points(1_105), 2_210, 108, 1),
        (np.array(list_circle_points(1_105)) / 1_000, 2.21, 108, 1),
    ],
    ids=["equal", "equal thirds", "far apart", "grid", "wider grid", "circle", "decimal circle"],
)
def test_fuse_counts_ties_in_large_degenerate_2d_cases(points, diameter, support, ties):
    result = fuse(points, diameter)
    assert (result.support, result.ties, result.members.sum()) == (support, ties, support)


@pytest.mark.parametrize(("step", "diameter"), [(1, 5), (1, 8), (0.1, 0.5)])
def test_fuse_matches_oracle_on_full_grid(step, diameter):
    points = make_grid(9) * step
    assert_fusion_matches(fuse(points, diameter), fuse_by_pairs(points, diameter), points)


@pytest.mark.parametrize("radius", [4.9, 5, 5.01, 20])
def test_fuse_matches_oracle_on_cocircular_floats(radius):
    angles = np.arange(66) * 2 * np.pi / 66
    points = radius * np.c_[np.cos(angles), np.sin(angles)]
    assert_fusion_matches(fuse(points, 10), fuse_by_pairs(points, 10), points)


@pytest.mark.parametrize("shape", [(100_000, 6, 2), (100_000, 2)])
def test_fuse_allocates_at_most_twice_input_size(shape):
    points = np.random.default_rng(0).normal(0, 1, shape)
    fuse(points[:100], 4)
    tracemalloc.start()
    fuse(points, 4)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak <= 2 * points.nbytes
