from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st
from oracles.model import enumerate_accuracy
from sympy.abc import p, x

from exactvote import (
    InputError,
    LimitError,
    Profile,
    beats_single_voter,
    bounds,
    equal_voter_bounds,
)

profiles = st.lists(st.fractions(0, 1, max_denominator=6), min_size=2, max_size=6)
SAMPLES = [Fraction(k, 12) for k in range(13)]


@settings(max_examples=40)
@given(profiles)
def test_equal_voter_bounds_match_numeric_bounds(profile):
    low, high = equal_voter_bounds(profile, x)
    for sample in SAMPLES:
        result = bounds(profile, [sample] * (len(profile) - 1))
        assert (low.subs(x, sample), high.subs(x, sample)) == (result.min.value, result.max.value)


@settings(max_examples=30)
@given(profiles, st.booleans())
@example([Fraction(1, 4), Fraction(1, 4), Fraction(1)], False)
@example([Fraction(1, 8), Fraction(3, 8), Fraction(5, 8)], True)
@example([0, Fraction(5, 12), Fraction(7, 12), 1], False)
@example([0, Fraction(1, 2), 1], True)
@example([0, Fraction(3, 8), Fraction(1, 3), Fraction(7, 8), 1], False)  # touches p at 1/2
def test_beats_single_voter_matches_enumeration(profile, or_equal):
    solution_set = beats_single_voter(profile, or_equal)
    for sample in SAMPLES:
        gain = enumerate_accuracy(profile, [sample] * (len(profile) - 1)) - sample
        assert (sympy.Rational(sample) in solution_set) == (gain >= 0 if or_equal else gain > 0)


def test_beats_single_voter_extends_beyond_sufficient_condition():
    assert sympy.Rational(3, 10) in beats_single_voter(Profile.plurality(7, 20))
    assert beats_single_voter(Profile.majority(51)) == sympy.Interval.open(sympy.S.Half, 1)
    assert equal_voter_bounds(Profile.linear(5)) == (p, p)


def test_symbolic_functions_reject_invalid_arguments():
    with pytest.raises(InputError, match=r"p must be a sympy\.Symbol, got 'p'"):
        equal_voter_bounds([0, 1], "p")
    with pytest.raises(LimitError):
        beats_single_voter(Profile.majority(1001))
