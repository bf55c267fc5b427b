"""The vote on a line, in the plane and in space, with weights, spacings and per-case diameters."""

import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.spatial import (
    assert_fusion_matches,
    fuse_by_enumeration,
    fuse_by_intervals,
    fuse_by_pairs,
    generate_degenerate_cases,
    generate_spacings,
    generate_weights,
    list_sphere_points,
)

from exactvote import fuse
from exactvote.spatial.coordinates import Coordinates
from exactvote.spatial.kernels.bitmask import BITMASK_CAPACITY

EACH_DIMENSION = pytest.mark.parametrize("ndim", [1, 2, 3])
ROUNDED_WEIGHT_BITS = 44  # the precision of the center when the weights are rounded


def has_same_groups(first, second):
    return np.array_equal(first.members, second.members) and np.array_equal(first.ties, second.ties)


@pytest.mark.usefixtures("select_kernel_variant")
@EACH_DIMENSION
@settings(max_examples=150)
@given(data=st.data(), strict=st.booleans())
def test_fuse_matches_subset_enumeration(ndim, data, strict):
    points, diameter = data.draw(generate_degenerate_cases(0, 8, ndim))
    weights = data.draw(generate_weights(len(points)))
    spacing = data.draw(generate_spacings(ndim))
    array = np.array([point or (None,) * ndim for point in points], object).reshape(-1, ndim)
    result = fuse(array, diameter, strict, weights, spacing=spacing)
    expected = fuse_by_enumeration(points, diameter, strict, weights, spacing)
    assert_fusion_matches(result, expected, points, ROUNDED_WEIGHT_BITS if weights else 50)
    assert result.weight == sum(
        Fraction(str(weights[i])) if weights else 1 for i in expected.members
    )


@EACH_DIMENSION
@settings(max_examples=80)
@given(data=st.data())
def test_general_search_matches_subset_enumeration(ndim, data):
    points, diameter = data.draw(generate_degenerate_cases(1, 8, ndim))
    weights = data.draw(generate_weights(len(points)))
    spacing = data.draw(generate_spacings(ndim))
    padded = points + [(None,) * ndim] * BITMASK_CAPACITY
    padded_weights = weights and weights + [1] * BITMASK_CAPACITY
    result = fuse(padded, diameter, weights=padded_weights, spacing=spacing)
    expected = fuse_by_enumeration(points, diameter, False, weights, spacing)
    assert_fusion_matches(result, expected, points, ROUNDED_WEIGHT_BITS)


@pytest.mark.parametrize(("ndim", "oracle"), [(1, fuse_by_intervals), (2, fuse_by_pairs)])
@settings(max_examples=25)
@given(data=st.data())
def test_fuse_matches_oracle_when_many_votes_are_weighted(ndim, oracle, data):
    points, diameter = data.draw(generate_degenerate_cases(10, 40, ndim))
    weights = data.draw(generate_weights(len(points)))
    expected = oracle(points, diameter, weights)
    for abstention_count in 1, BITMASK_CAPACITY:
        padded = points + [(None,) * ndim] * abstention_count
        result = fuse(padded, diameter, weights=weights and weights + [1] * abstention_count)
        assert_fusion_matches(result, expected, points, ROUNDED_WEIGHT_BITS - 4)


@pytest.mark.parametrize(("origin", "decimals"), [(0, 0), (0, 20), (1e7, 1)])
def test_fuse_matches_oracle_on_random_3d_clusters(origin, decimals):
    rng = np.random.default_rng(decimals)
    points = (origin + rng.normal(0, 3.3, (12, 10, 3))).round(decimals)
    for votes in points:
        assert_fusion_matches(fuse(votes, 10), fuse_by_enumeration(votes, 10), votes)


@pytest.mark.parametrize(("ndim", "n"), [(1, 9), (1, 100), (2, 9), (2, 24), (2, 60)])
@pytest.mark.parametrize("step", [1, np.pi])
def test_fuse_ignores_trailing_zero_coordinates(ndim, n, step):
    points = np.random.default_rng(n).integers(0, 25, (300 // n, n, ndim)) * step
    flat = fuse(points, 10.5)
    for extra_axes in range(1, 4 - ndim):
        assert has_same_groups(fuse(np.pad(points, [(0, 0), (0, 0), (0, extra_axes)]), 10.5), flat)


def test_fuse_3d_is_invariant_under_vote_and_axis_permutations():
    rng = np.random.default_rng(0)
    votes = rng.normal(0, 3, (100, 3))
    result = fuse(votes, 10)
    centers = rng.normal(0, 0.7, (5_000, 1, 3))
    assert result.support >= (np.linalg.norm(votes - centers, axis=2) < 5).sum(axis=1).max()
    order = rng.permutation(100)
    transformed = fuse(votes[order][:, [2, 0, 1]] * [1, -1, 1], 10)
    assert (transformed.ties, transformed.members.tolist()) == (
        result.ties,
        result.members[order].tolist(),
    )


@pytest.mark.parametrize(
    ("points", "diameter", "support", "ties"),
    [
        (list_sphere_points(9), 18, 102, 1),
        (np.array(list_sphere_points(9)) + 10**13, 18, 102, 1),
        ([p for p in list_sphere_points(9) if sum(p) % 4 == 1][:30], 18, 30, 1),
        (list(product(range(5), repeat=3)), 1, 2, 300),
        (list(product(range(5), repeat=3)), 2, 8, 64),
        (np.arange(100_000)[:, None], 3, 4, 99_997),
        (np.arange(100_000)[:, None] / 10, 9_999, 99_991, 10),
    ],
    ids=["sphere", "far sphere", "no antipodes", "edges", "cubes", "line", "long interval"],
)
def test_fuse_counts_ties_in_large_degenerate_1d_and_3d_cases(points, diameter, support, ties):
    result = fuse(points, diameter)
    assert (result.support, result.ties) == (support, ties)


@EACH_DIMENSION
@pytest.mark.parametrize("n", [6, 70])
def test_fuse_treats_integer_weights_as_repeated_votes(ndim, n):
    rng = np.random.default_rng(0)
    points = rng.integers(0, 20, (600 // n, n, ndim))
    weights = rng.integers(1, 4, n)
    repeated = fuse(points.repeat(weights, axis=1), 5)
    for scaled in weights, weights / 10, [Fraction(int(weight), 7) for weight in weights]:
        result = fuse(points, 5, weights=scaled)
        assert np.array_equal(result.members.repeat(weights, axis=1), repeated.members)
        assert np.array_equal(result.center, repeated.center)


@EACH_DIMENSION
@pytest.mark.parametrize("strict", [False, True])
def test_fuse_accepts_diameter_and_weights_per_case(ndim, strict):
    rng = np.random.default_rng(0)
    points = rng.integers(0, 9, (9_000, 5, ndim))
    diameters = rng.integers(10, 90, 9_000) / 10
    spacing = (0.5, 1.5, 1)[:ndim]
    for weights in rng.integers(1, 4, (9_000, 5)), rng.random((9_000, 5)):
        batch = fuse(points, diameters, strict, weights, spacing=spacing)
        for case in range(0, 9_000, 299):
            expected = fuse_by_enumeration(
                points[case], diameters[case], strict, list(weights[case]), spacing
            )
            assert tuple(batch.members[case].nonzero()[0]) == expected.members
            assert batch.ties[case] == expected.ties


def test_fuse_requires_majority_of_total_weight_when_strict():
    points = [(0, 0), (9, 9), None]
    assert fuse(points, 1, True, [0.3, 0.1, 0.2]).support == 0  # in floats, 0.1 + 0.2 > 0.3
    assert fuse(points, 1, True, ["0.3" + "0" * 30 + "1", 0.1, 0.2]).support == 1
    assert fuse([points], 1, True, [[0.3, 0.1, 0]]).support.tolist() == [1]


@EACH_DIMENSION
@pytest.mark.parametrize("decimals", [0, 20])
@pytest.mark.parametrize("sign", [1, -1])
def test_tie_break_is_unbiased_when_two_detectors_never_agree(ndim, decimals, sign):
    first = np.random.default_rng(0).uniform(0, 4_000, (2_000, 1, ndim)).round(decimals)
    for offsets in [0, 50], [0, 1, 50, 51]:
        points = sign * (first + np.eye(ndim)[0] * np.array(offsets)[:, None])
        if decimals == 0 or len(offsets) == 2:
            assert 0.45 < fuse(points, 10).members[:, 0].mean() < 0.55


@EACH_DIMENSION
def test_tie_break_is_independent_of_number_type_and_vote_order(ndim):
    integers = np.random.default_rng(0).integers(-6, 6, (40, 5, ndim))
    expected = fuse(integers / 10, 0.1)
    assert (expected.ties > 1).sum() > 5
    text = (integers / 10).astype(str)
    for points in (
        -(-integers / 10),
        (integers / 10).astype(np.float32),
        text,
        integers * Fraction(1, 10),
    ):
        assert has_same_groups(fuse(points, 0.1), expected)
    assert has_same_groups(fuse(Coordinates(integers / 10, text), 0.1), expected)  # in rationals
    assert np.array_equal(fuse(integers[:, ::-1] / 10, 0.1).members[:, ::-1], expected.members)


def test_fuse_finds_runner_up_when_winners_are_removed():
    votes = np.array([[[0], [1], [2], [8], [9], [20]]])
    remaining = np.where(fuse(votes, 2).members[..., None], np.nan, votes)
    assert fuse(remaining, 2).center.tolist() == [[8.5]]


def test_fusion_to_dict_is_json_compatible():
    points = [[(0, 0), (3, 0), (9, 9)], [None] * 3]
    assert json.loads(json.dumps(fuse(points, 5, weights=[1, 0.5, 1]).to_dict())) == {
        "center": [[1, 0], None],
        "support": [2, 0],
        "weight": ["3/2", "0"],
        "members": [[True, True, False], [False] * 3],
        "ties": [1, 0],
    }
    expected = {
        "center": [1.5, 0],
        "support": 2,
        "weight": "2",
        "members": [True, True, False],
        "ties": 1,
    }
    assert fuse(points[0], 5).to_dict() == expected
