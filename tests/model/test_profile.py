from contextlib import suppress
from fractions import Fraction
from math import factorial

import numpy as np
import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given
from hypothesis import strategies as st
from oracles.model import enumerate_plurality

from exactvote import ExactVoteError, InputError, LimitError, Profile, ProfileRange
from exactvote.model.profile import parse_rule

HALF = Fraction(1, 2)


def test_named_profiles_have_expected_values():
    assert list(Profile.majority(3)) == [0, 0, 1, 1]
    assert [Profile.majority(4, ties)[2] for ties in ("split", "lose", "win")] == [HALF, 0, 1]
    assert list(Profile.threshold(3, 1)) == [0, 1, 1, 1]
    assert list(Profile.linear(2)) == [0, HALF, 1]


def test_profile_has_value_semantics():
    assert {Profile([0, 0.5, 1]), Profile.linear(2), Profile(["0", "2/4", "100%"])} == {
        Profile.linear(2)
    }
    assert Profile.linear(2).is_monotone
    assert not Profile([0, 1, HALF]).is_monotone
    assert len(repr(Profile.linear(10_000))) < 200


@pytest.mark.parametrize("ties", ["split", "half", "lose", "win"])
@pytest.mark.parametrize("rivals", [1, 2, 4])
def test_plurality_matches_enumeration(rivals, ties):
    for n in range(1, 8):
        assert list(Profile.plurality(n, rivals, ties)) == enumerate_plurality(n, rivals, ties)


@pytest.mark.parametrize("rivals", [7, 10**12])
def test_plurality_matches_generating_function(rivals):
    n = 30
    profile = Profile.plurality(n, rivals, "win")
    for k in range(1, n + 1):
        rival_series = fmpq_poly([fmpq(1, factorial(load)) for load in range(k + 1)])
        assignment_count = rival_series.pow_trunc(rivals, n + 1)[n - k] * factorial(n - k)
        assert profile[k] == Fraction(int(assignment_count), rivals ** (n - k))


@pytest.mark.parametrize("n", [1, 2, 3, 6, 10])
def test_game_matches_simulation(n):
    rng = np.random.default_rng(n)
    for k, probability in enumerate(Profile.game(n)):
        liar_values = rng.uniform(-1, -1 / max(n - k, 1), (40_000, n - k))
        assert abs(np.mean(k + liar_values.sum(axis=1) > 0) - probability) < 0.01


def test_game_gives_one_half_when_one_third_are_truthful():
    assert Profile.game(5)[2] == Profile.game(8)[3] == HALF


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Profile([0, 1.5]), r"profile\[1\] must be between 0 and 1, got 1.5"),
        (lambda: Profile([1]), "profile must have at least 2 values .*, got 1"),
        (lambda: Profile("01"), "profile must be a list"),
        (lambda: Profile.majority(0), "n must be an integer >= 1, got 0"),
        (lambda: Profile.majority(2, "half"), "ties must be one of split, lose, win, got 'half'"),
        (lambda: Profile.threshold(3, 4), "^k must be at most n=3, got k=4$"),
        (lambda: Profile.plurality(3, 0), "rivals must be an integer >= 1, got 0"),
        (
            lambda: ProfileRange([0, 1], [0, HALF]),
            r"low\[1\] must be at most high\[1\], got 1 > 1/2",
        ),
        (lambda: ProfileRange([0, 1], [0, 1, 1]), "must have equal length, got 2 and 3"),
    ],
)
def test_profile_rejects_invalid_arguments(build, message):
    with pytest.raises(InputError, match=message):
        build()


@pytest.mark.parametrize("rule", ["majority", "linear", "game", "plurality:3"])
def test_parse_rule_raises_limit_error_when_n_is_too_large(rule):
    with pytest.raises(LimitError):
        parse_rule(rule, 10**12)


@pytest.mark.parametrize(
    ("text", "profile"),
    [
        ("Majority", Profile.majority(4)),
        ("majority:lose", Profile.majority(4, "lose")),
        ("threshold: 3", Profile.threshold(4, 3)),
        ("plurality:9:win", Profile.plurality(4, 9, "win")),
        ("game", Profile.game(4)),
        ("0,0,1/2,1,1", Profile.majority(4)),
        ("(0, 0, 50%, 1, 1)", Profile.majority(4)),
    ],
)
def test_parse_rule_accepts_names_and_lists(text, profile):
    assert parse_rule(text, 4) == profile


tokens = st.sampled_from(
    ["majority", "threshold", "plurality", "game", "win", "2", "-1", "1e9", "0.5", ""]
)


@given(
    st.one_of(st.text(), st.builds(str.join, st.sampled_from(":,"), st.lists(tokens, max_size=4)))
)
def test_parse_rule_raises_only_library_errors_on_arbitrary_text(text):
    with suppress(ExactVoteError):
        assert parse_rule(text, 2).n == 2
