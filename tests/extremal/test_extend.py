from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.bounds import solve_full_lp
from oracles.model import enumerate_accuracy
from oracles.tables import solve_extension_lp

from exactvote import InputError, Joint, Profile, ProfileRange, extend

probabilities = st.integers(0, 4).map(lambda k: Fraction(k, 4)) | st.fractions(
    0, 1, max_denominator=99
)
METRICS = ("independent", "dependent_min", "dependent_max", "free_min", "free_max")


def build_list_strategy(count):
    return st.lists(probabilities, min_size=count, max_size=count)


@st.composite
def draw_ensemble(draw):
    """Draw a profile and a joint distribution for n voters, and a profile for n + 1."""
    n = draw(st.integers(1, 4))
    rows = draw(st.lists(st.tuples(*[st.integers(0, 1)] * n), min_size=1, max_size=12))
    profile = draw(build_list_strategy(n + 1))
    extended = draw(build_list_strategy(n + 2))
    return profile, Joint.from_rows(rows), extended


def compute_independent_accuracy(extended, joint, p):
    return sum(
        probability * (p * extended[sum(votes) + 1] + (1 - p) * extended[sum(votes)])
        for votes, probability in joint.items()
    )


@given(draw_ensemble(), probabilities)
def test_extend_matches_journal_lp_in_every_case(ensemble, p):
    profile, joint, extended = ensemble
    expected = (
        compute_independent_accuracy(extended, joint, p),
        *solve_extension_lp(extended, joint, p),
        *solve_full_lp(extended, [*joint.accuracies, p]),
    )
    result = extend(profile, joint, p, extended)
    assert [getattr(result, metric) for metric in METRICS] == [(q, q) for q in expected]


@given(draw_ensemble(), probabilities)
def test_extend_estimates_by_shifting_when_profile_is_monotone(ensemble, p):
    profile, joint, _ = ensemble
    profile = sorted(profile)
    estimates = [0, *profile], [*profile, 1]
    result = extend(profile, joint, p)
    assert result.is_estimated
    assert result.break_even is None
    dependent = [solve_extension_lp(estimate, joint, p) for estimate in estimates]
    free = [solve_full_lp(estimate, [*joint.accuracies, p]) for estimate in estimates]
    assert (result.dependent_min, result.dependent_max) == tuple(zip(*dependent, strict=True))
    assert (result.free_min, result.free_max) == tuple(zip(*free, strict=True))


@given(draw_ensemble(), probabilities)
def test_extend_estimates_enclose_any_interpolated_profile(ensemble, p):
    profile, joint, mixing_weights = ensemble
    neighbours = zip(mixing_weights, [0, *profile], [*profile, 1], strict=True)
    extended = [weight * left + (1 - weight) * right for weight, left, right in neighbours]
    estimated = extend(profile, joint, p)
    exact = extend(profile, joint, p, extended)
    for metric in METRICS:
        low, high = getattr(estimated, metric)
        assert low <= getattr(exact, metric)[0] <= high


@given(st.data(), st.integers(1, 5), probabilities)
def test_extend_assumes_independence_when_given_accuracies(data, n, p):
    profile, accuracies, extended = (
        data.draw(build_list_strategy(size)) for size in (n + 1, n, n + 2)
    )
    result = extend(profile, accuracies, p, extended)
    assert result.before[0] == enumerate_accuracy(profile, accuracies)
    assert result.independent[0] == enumerate_accuracy(extended, [*accuracies, p])


@given(draw_ensemble(), probabilities)
def test_harmless_contains_exactly_accuracies_with_nonnegative_gain(ensemble, p):
    profile, joint, extended = ensemble
    result = extend(profile, joint, p, extended)
    baseline = sum(probability * profile[sum(votes)] for votes, probability in joint.items())
    low, high = result.harmless or (1, 0)
    assert (low <= p <= high) == (compute_independent_accuracy(extended, joint, p) >= baseline)
    if result.harmless not in (None, (0, 1)):
        assert compute_independent_accuracy(extended, joint, result.break_even) == baseline


@pytest.mark.parametrize(
    ("extended", "break_even", "message"),
    [
        ([0, "1/4", 1], Fraction(3, 4), "breaks even at accuracy 0.75 (3/4) or more"),
        ([0, 0, "1/2"], None, "No accuracy breaks even"),
        (["1/2", "1/2", "1/2"], 0, "of any accuracy does not lower"),
        ([1, "1/2", 0], Fraction(1, 2), "breaks even at accuracy 0.5 (1/2) or less"),
        (ProfileRange([0, 0, 0], [1, 1, 1]), None, "No accuracy is guaranteed to break even"),
    ],
)
def test_break_even_reports_each_shape_of_harmless_interval(extended, break_even, message):
    result = extend([0, 1], ["1/2"], "3/4", extended)
    assert result.break_even == break_even
    assert message in str(result)


def test_dependent_min_can_fall_below_baseline_at_break_even():
    result = extend([0, 1], ["1/2"], "3/4", [0, "1/4", 1])
    assert result.dependent_min[0] == Fraction(7, 16) < result.before[0]


def test_harmless_is_unit_interval_when_newcomer_has_no_effect():
    assert extend([0, 1, 1], [1, 1], 0.3, [0, 1, 1, 1]).harmless == (0, 1)


def test_extend_widens_estimates_when_profile_is_range():
    result = extend(ProfileRange([0, "1/2", "1/4"], ["1/8", 1, "1/4"]), [0.5, 0.5], 0.5)
    assert result.extended == ProfileRange([0, 0, "1/4", "1/4"], ["1/8", 1, 1, 1])
    assert "assumption" in str(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.6] * 3, 1.5), "newcomer must be between 0 and 1, got 1.5"),
        (([0.6] * 2, 0.5), "must have 3 values, .* n=2, got 4"),
        ((Joint({(1, 0): 1}), 0.5), "must have 3 values, .* n=2, got 4"),
        (([0.6] * 3, 0.5, Profile.majority(3)), "extended must have 5 values for 4 voters, got 4"),
    ],
)
def test_extend_names_invalid_argument(arguments, message):
    with pytest.raises(InputError, match=message):
        extend(Profile.majority(3), *arguments)
