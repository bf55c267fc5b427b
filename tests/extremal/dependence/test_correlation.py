from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracles.bounds import compute_break_even_correlation, compute_correlation_score

from exactvote import (
    InputError,
    Joint,
    Profile,
    bounds,
    break_even,
    break_even_correlation,
    measured_correlation,
    verify,
)

probabilities = st.fractions(0, 1, max_denominator=10)


def test_break_even_correlation_matches_reference_value():
    assert break_even_correlation(Profile.majority(3), [0.7] * 3) == Fraction(1, 21)


def test_minimum_accuracy_is_not_monotone_in_correlation():
    minima = [
        bounds(Profile.majority(11), [0.7] * 11, correlation=rho).min.value for rho in (0, 0.3, 1)
    ]
    assert [round(float(value), 3) for value in minima] == [0.775, 0.455, 0.7]


@settings(max_examples=80)
@given(st.data(), st.integers(2, 5))
def test_break_even_matches_full_lp(data, n):
    accuracies = data.draw(st.lists(probabilities, min_size=n, max_size=n))
    assume(any(0 < p < 1 for p in accuracies))
    values = data.draw(st.lists(probabilities, min_size=n + 1, max_size=n + 1))
    profile = data.draw(st.sampled_from([values, sorted(values), Profile.majority(n)]))
    result = break_even(profile, accuracies)
    expected = compute_break_even_correlation(profile, accuracies)
    assert result.correlation == verify(result.certificate()) == expected
    if expected is not None:
        assert measured_correlation(result.witness.to_joint()) == expected
    low, high = result.possible
    if expected != low:
        below = high if expected is None else expected - (expected - low) / 10**9
        assert bounds(profile, accuracies, correlation=(low, below)).min.value > max(accuracies)


def test_break_even_handles_ensembles_that_always_or_never_improve():
    always_better = break_even([0.9, 1, 1], [0.5, 0.5])
    assert always_better.correlation is None
    assert always_better.witness is None
    assert verify(always_better.certificate()) is None
    assert str(always_better).endswith("at every correlation")
    no_guarantee = break_even(Profile.threshold(2, 2), [0.5, 0.5])
    assert no_guarantee.correlation == no_guarantee.possible[0] == -1
    assert "even at the minimum correlation -1" in str(no_guarantee)


@given(st.lists(st.tuples(*[st.booleans()] * 4), max_size=12))
def test_measured_correlation_matches_variance_definition(rows):
    joint = Joint.from_rows([*rows, (1, 0, 1, 1), (0, 0, 1, 0)])
    expected = sum(
        mass * compute_correlation_score(a, joint.accuracies) for a, mass in joint.items()
    )
    assert measured_correlation(joint) == expected


@pytest.mark.parametrize(
    ("accuracies", "message"),
    [
        ([0.7], "at least 2 voters, got n=1"),
        ([1, 0], "all accuracies are 0 or 1"),
        ([0.7, (0.7, 0.8)], "not linear"),
    ],
)
def test_break_even_correlation_raises_when_correlation_is_undefined(accuracies, message):
    with pytest.raises(InputError, match=message):
        break_even_correlation(Profile.majority(len(accuracies)), accuracies)
