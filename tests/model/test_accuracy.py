import random
from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st
from oracles.model import enumerate_accuracy

from exactvote import (
    InputError,
    Joint,
    LimitError,
    Profile,
    ProfileRange,
    accuracy,
    accuracy_enclosure,
)

probabilities = st.fractions(0, 1, max_denominator=10**12)
ensembles = st.lists(probabilities, min_size=1, max_size=7).flatmap(
    lambda accuracies: st.tuples(
        st.lists(probabilities, min_size=len(accuracies) + 1, max_size=len(accuracies) + 1),
        st.just(accuracies),
    )
)


@given(ensembles)
@example(([1, 0, 0], [0, 0]))
@example(([0, 0, 1], [1, 1]))
def test_accuracy_matches_enumeration(ensemble):
    expected = enumerate_accuracy(*ensemble)
    assert accuracy(*ensemble) == expected
    low, high = accuracy_enclosure(*ensemble)
    assert low <= expected <= high < low + Fraction(1, 10**30)


def test_accuracy_enclosure_contains_exact_value_when_tails_are_dropped():
    rng = random.Random(0)
    accuracies = [Fraction(rng.randrange(1000), 999) for _ in range(700)]
    profile = Profile(Fraction(rng.randrange(11), 10) for _ in range(701))
    low, high = accuracy_enclosure(profile, accuracies)
    assert low <= accuracy(profile, accuracies) <= high < low + Fraction(1, 10**30)


@pytest.mark.parametrize(
    ("p", "published"),
    [
        (0.6, "0.6480 0.6826 0.7102 0.7334"),
        (0.7, "0.7840 0.8369 0.8740 0.9012"),
        (0.8, "0.8960 0.9421 0.9667 0.9804"),
        (0.9, "0.9720 0.9914 0.9973 0.9991"),
    ],
)
def test_accuracy_reproduces_journal_table_i(p, published):
    computed = [round(accuracy(Profile.majority(n), [p] * n), 4) for n in (3, 5, 7, 9)]
    assert computed == list(map(Fraction, published.split()))


def test_accuracy_of_joint_equals_mean_score_of_rows():
    joint = Joint.from_rows([(1, 1), (1, 0), (1, 1), (0, 1)])
    assert accuracy(Profile.majority(2), joint) == Fraction(3, 4)
    assert accuracy(ProfileRange([0, 0.5, 1], [1, 0.5, 1]), joint) == Fraction(3, 4)
    with pytest.raises(InputError, match="profile must not be a range at a k that occurs"):
        accuracy(ProfileRange([0, 0, 1], [0, 1, 1]), joint)


def test_accuracy_returns_polynomial_when_given_symbols():
    p, q, w = sympy.symbols("p q w")
    profile = [0, w, "1/3", 1, 1]
    accuracies = [p, 0.5 * q, p, 0.7]
    exact_arguments = [0, w, sympy.Rational(1, 3), 1, 1], [p, q / 2, p, sympy.Rational(7, 10)]
    assert accuracy(profile, accuracies) == sympy.expand(enumerate_accuracy(*exact_arguments))
    assert accuracy(Profile.linear(9), [p] * 9) == p


def test_accuracy_never_evaluates_strings_when_given_symbols():
    with pytest.raises(InputError, match="accuracy 2"):
        accuracy(Profile.linear(2), [sympy.Symbol("p"), "1+1"])


def test_accuracy_raises_limit_error_when_result_is_too_large():
    with pytest.raises(LimitError, match="accuracy_enclosure"):
        accuracy(Profile.majority(50_000), [0.767] * 50_000)
    with pytest.raises(LimitError, match="10,000 terms, got 30 and 1073741824"):
        accuracy(Profile.majority(30), sympy.symbols("p:30"))
