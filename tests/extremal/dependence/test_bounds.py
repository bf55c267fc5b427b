import math
import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.bounds import solve_full_lp

from exactvote import InputError, Profile, ProfileRange, accuracy, bounds, verify

OPTIC_DISC = [0.767, 0.958, 0.315, 0.759, 0.977, 0.647]
EPSILON = Fraction(1, 10**40)

probabilities = st.one_of(
    st.sampled_from([0, 1, Fraction(1, 2)]),
    st.fractions(0, 1, max_denominator=4),
    st.fractions(0, 1, max_denominator=10**15),
)


@st.composite
def draw_ensemble(draw, max_voters):
    n = draw(st.integers(1, max_voters))
    values = draw(st.lists(probabilities, min_size=n + 1, max_size=n + 1))
    nearly_linear = [
        Fraction(k, n) * (1 - EPSILON) + value * EPSILON for k, value in enumerate(values)
    ]
    concave = [1 - Fraction(n - k, n) ** 2 for k in range(n + 1)]
    perturbed = [value if k == n // 2 else concave[k] for k, value in enumerate(values)]
    accuracies = draw(st.lists(probabilities, min_size=n, max_size=n))
    return (
        Profile(draw(st.sampled_from([values, sorted(values), nearly_linear, perturbed]))),
        draw(st.sampled_from([accuracies, accuracies[:1] * n])),
    )


def assert_attained_and_proved(result, profile, accuracies):
    assert verify(result.certificate()) == (result.min.value, result.max.value)
    for bound in (result.min, result.max):
        joint = bound.witness.to_joint()
        assert joint.accuracies == tuple(accuracies)
        assert joint.law == bound.law
        assert accuracy(profile, joint) == bound.value


@pytest.mark.parametrize(
    ("profile", "accuracies", "expected_min"),
    [
        ([0, "1/8", "37/50", 1, 1, 1, 1], OPTIC_DISC, Fraction(179889, 200000)),
        (Profile.majority(6), OPTIC_DISC, Fraction(1461, 2000)),
        (Profile.majority(3), [0.7] * 3, Fraction(11, 20)),
    ],
)
def test_bounds_matches_reference_values(profile, accuracies, expected_min):
    result = bounds(profile, accuracies)
    assert (result.min.value, result.max.value) == (expected_min, 1)


@settings(max_examples=200)
@given(draw_ensemble(max_voters=6))
def test_bounds_matches_full_lp(ensemble):
    result = bounds(*ensemble)
    assert (result.min.value, result.max.value) == solve_full_lp(*ensemble)
    assert_attained_and_proved(result, *ensemble)


@given(draw_ensemble(max_voters=40))
def test_bounds_are_attained_and_proved_for_larger_ensembles(ensemble):
    assert_attained_and_proved(bounds(*ensemble), *ensemble)


@pytest.mark.parametrize("seed", range(60))
def test_bounds_are_attained_and_proved_when_profile_oscillates(seed):
    rng = random.Random(seed)
    n = rng.randint(30, 300)
    frequency = rng.uniform(1, 30)
    phase = rng.uniform(0, 7)
    curve = (
        (k / n) ** 2 * 0.8 + 0.1 + math.sin(frequency * k / n + phase) / frequency**1.5 / 10
        for k in range(n + 1)
    )
    profile = Profile(round(value, rng.choice([4, 12]) if seed % 3 == 0 else 12) for value in curve)
    accuracies = [Fraction(rng.randrange(1001), 1000) ** (1 + seed % 2) for _ in range(n)]
    assert_attained_and_proved(bounds(profile, accuracies), profile, accuracies)


def test_bounds_uses_low_profile_for_minimum_and_high_for_maximum():
    low = Profile.majority(4, "lose")
    high = Profile.majority(4, "win")
    result = bounds(ProfileRange(low, high), [0.4] * 4)
    assert (result.min.value, result.max.value) == (0, Fraction(4, 5))
    assert verify(result.certificate()) == (0, Fraction(4, 5))


@pytest.mark.parametrize(
    ("accuracies", "message"),
    [
        ([], "accuracies must have at least 1 entry, got 0"),
        ([0.5], "must have 2 values, .* n=1, got 3"),
        ([0.5, -0.1], "accuracy 2 must be between 0 and 1, got -0.1"),
        (0.5, "accuracies must be a list, got 0.5"),
    ],
)
def test_bounds_rejects_invalid_accuracies(accuracies, message):
    with pytest.raises(InputError, match=message):
        bounds([0, 0.5, 1], accuracies)
