from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.spatial import (
    compute_centroid,
    compute_median_point,
    fuse_by_enumeration,
    generate_degenerate_cases,
    generate_spacings,
    generate_weights,
    is_within,
    to_exact_point,
)

from exactvote import InputError, LimitError, fuse
from exactvote.spatial.scoring import (
    score_centroids,
    score_medians,
    score_point_votes,
    score_voter_subsets,
)

TOLERANCE_QUARTERS = st.sampled_from([0, 1, 2, 2, 4])  # the tolerance, in quarters of the diameter


def to_batch(points, ndim):
    return np.array([[point or (None,) * ndim for point in points]], object)


@pytest.mark.parametrize("ndim", [1, 2, 3])
@settings(max_examples=120)
@given(data=st.data(), quarters=TOLERANCE_QUARTERS, mask=st.integers(0, 63))
def test_vote_centroid_and_median_scores_match_oracle(ndim, data, quarters, mask):
    (reference, *points), diameter = data.draw(generate_degenerate_cases(2, 7, ndim))
    weights = data.draw(generate_weights(len(points)))
    spacing = data.draw(generate_spacings(ndim))
    tolerance = diameter * quarters / 4
    members = [bool(mask >> i & 1) for i in range(len(points))]
    votes = [to_exact_point(point) for point in points]
    group = [index for index, vote in enumerate(votes) if vote and members[index]]
    center = compute_centroid(
        [votes[i] for i in group], weights and [Fraction(str(weights[i])) for i in group]
    )
    batch = to_batch(points, ndim)
    target = (to_batch([reference], ndim), tolerance)
    options = {"spacing": spacing, "scales": [1, "1/2", 2]}

    def score_point(point):
        radii = (Fraction(str(tolerance)) * Fraction(scale) for scale in options["scales"])
        return [is_within(point, reference, radius, spacing) for radius in radii]

    assert score_point_votes(batch, *target, spacing=spacing).tolist() == [
        [score_point(vote)[0] for vote in votes]
    ]
    actual = score_centroids(batch, [members], *target, weights=weights, **options)
    assert actual.tolist() == [score_point(center or None)]
    assert score_medians(batch, *target, **options).tolist() == [
        score_point(compute_median_point(points))
    ]


@pytest.mark.usefixtures("select_kernel_variant")
@pytest.mark.parametrize("ndim", [1, 2, 3])
@settings(max_examples=35)
@given(data=st.data(), quarters=TOLERANCE_QUARTERS, strict=st.booleans())
def test_subset_scores_match_oracle(ndim, data, quarters, strict):
    (reference, *points), diameter = data.draw(generate_degenerate_cases(2, 6, ndim))
    weights = data.draw(generate_weights(len(points)))
    spacing = data.draw(generate_spacings(ndim))
    tolerance = diameter * quarters / 4
    batches = to_batch(points, ndim), to_batch([reference], ndim)
    (is_correct,) = score_voter_subsets(
        *batches, diameter, tolerance, strict, weights=weights, spacing=spacing
    )
    for subset in range(1 << len(points)):
        voters = [index for index in range(len(points)) if subset >> index & 1]
        subset_points = [points[index] for index in voters]
        subset_weights = weights and [weights[index] for index in voters]
        center = fuse_by_enumeration(
            subset_points, diameter, strict, subset_weights, spacing
        ).center
        assert is_correct[subset] == is_within(center, reference, tolerance, spacing)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(("step", "ndim"), [(1, 1), (1, 2), (0.1, 2), (1, 3)])
def test_subset_scores_match_fuse_on_batch(step, ndim, strict):
    rng = np.random.default_rng(0)
    points = rng.integers(0, 9, (150, 6, ndim)) * float(step)
    points[rng.random((150, 6)) < 0.1] = np.nan
    reference = rng.integers(3, 6, (150, ndim)) * step
    weights = rng.integers(1, 3, (150, 6))
    diameters = rng.integers(3, 7, 150) * step
    tolerances = rng.integers(1, 4, 150) * step
    is_correct = score_voter_subsets(
        points, reference, diameters, tolerances, strict, weights=weights
    )
    for subset in range(0, 64, 3):
        voters = [index for index in range(6) if subset >> index & 1]
        subset_points = points[:, voters]
        subset_weights = weights[:, voters]
        members = fuse(subset_points, diameters, strict, subset_weights).members
        expected = score_centroids(
            subset_points, members, reference, tolerances, weights=subset_weights
        )
        assert np.array_equal(is_correct[:, subset], expected)


def test_scores_match_integer_arithmetic_on_large_batch():
    rng = np.random.default_rng(0)
    points = rng.integers(0, 30, (20_000, 3, 2))
    reference = rng.integers(0, 30, (20_000, 2))
    offsets = (points - reference[:, None]) * [1, 2]
    radii = rng.integers(0, 12, 20_000)
    members = np.ones((20_000, 3), bool)
    weights = rng.integers(1, 4, (20_000, 3))
    target = (reference, radii / 10)
    spacing = (0.1, 0.2)
    for actual, offset, limit in [
        (score_point_votes(points, *target, spacing=spacing), offsets, radii[:, None]),
        (
            score_centroids(points, members, *target, weights=weights, spacing=spacing),
            (offsets * weights[..., None]).sum(axis=1),
            radii * weights.sum(axis=1),
        ),
        (score_medians(points, *target, spacing=spacing), np.median(offsets, axis=1), radii),
    ]:
        assert np.array_equal(actual, (offset**2).sum(axis=-1) <= limit**2)


def test_median_score_orders_unequal_numbers_with_equal_floats():
    epsilon = Fraction(1, 10**30)
    points = [
        [(1 - epsilon, 0), (1 + epsilon, 0), (1, 0)],
        [(1 + epsilon, 0), (1, 0), (1 + epsilon, 0)],
    ]
    assert score_medians(points, [(0, 0), (0, 0)], 1).tolist() == [True, False]


def test_scoring_errors_name_invalid_argument():
    with pytest.raises(InputError, match=r"reference \(case 1\) must have all of its coordinates"):
        score_point_votes(np.zeros((2, 1, 2)), [(0, 0), (0, None)], 1)
    with pytest.raises(InputError, match=r"reference must have one point per case \(2\), got 1"):
        score_point_votes(np.zeros((2, 1, 2)), [(0, 0)], 1)
    with pytest.raises(InputError, match="tolerance must be non-negative, got -1"):
        score_point_votes(np.zeros((1, 1, 2)), [(0, 0)], -1)
    with pytest.raises(InputError, match=r"tolerance \(case 1\) must be a number, got a missing"):
        score_medians(np.zeros((2, 1, 2)), np.zeros((2, 2)), [0, None])
    with pytest.raises(InputError, match="reference must be 3D like points, got 2D"):
        score_point_votes(np.zeros((1, 1, 3)), [(0, 0)], 1)
    with pytest.raises(LimitError, match="at most 20 voters, got 21"):
        score_voter_subsets(np.zeros((1, 21, 2)), [(0, 0)], 1, 1)
