"""Weighted voters: the accuracy under independence, and the bounds."""

import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.bounds import build_vote_score, solve_full_lp

from exactvote import Joint, Profile, accuracy, accuracy_enclosure, bounds, measured_moments, verify
from exactvote.extremal.dependence.column_generation import ColumnGeneration
from exactvote.extremal.dependence.master_problem import MasterProblem
from exactvote.extremal.dependence.pricing import KnapsackPricer

probabilities = st.fractions(0, 1, max_denominator=12)


@st.composite
def draw_weighted_ensemble(draw, min_voters, max_voters):
    n = draw(st.integers(min_voters, max_voters))
    weights = draw(st.lists(st.sampled_from([1, 2, 2, 3, 4, 9]), min_size=n, max_size=n))
    total = sum(weights)
    values = draw(st.lists(probabilities, min_size=total + 1, max_size=total + 1))
    rounded_line = [Fraction(str(k / total)) for k in range(total + 1)]
    profile = draw(st.sampled_from([values, sorted(values), Profile.majority(total), rounded_line]))
    return profile, draw(st.lists(probabilities, min_size=n, max_size=n)), weights


@settings(max_examples=60)
@given(draw_weighted_ensemble(1, 6))
def test_weighted_accuracy_matches_enumeration(ensemble):
    profile, accuracies, weights = ensemble
    masses = {
        pattern: prod(p if a else 1 - p for p, a in zip(accuracies, pattern, strict=True))
        for pattern in product((0, 1), repeat=len(accuracies))
    }
    score = build_vote_score(profile, weights)
    expected = sum(mass * score(pattern) for pattern, mass in masses.items())
    assert accuracy(profile, accuracies, weights) == expected
    assert accuracy(profile, Joint(masses), weights) == expected
    low, high = accuracy_enclosure(profile, accuracies, weights)
    assert low <= expected <= high < low + Fraction(1, 10**30)


def test_weighted_accuracy_accepts_symbols():
    p, q = sympy.symbols("p q")
    expected = p * q**2 + 2 * p * q * (1 - q) + (p * (1 - q) ** 2 + (1 - p) * q**2) / 2
    assert accuracy(Profile.majority(4), [p, q, q], [2, 1, 1]) == expected.expand()


@settings(max_examples=25)
@given(draw_weighted_ensemble(8, 8), st.sampled_from([0, Fraction(1, 7)]))
def test_knapsack_pricing_matches_full_lp(ensemble, width):
    profile, accuracies, weights = ensemble
    ranges = [(p, min(p + width, 1)) for p in accuracies]
    result = bounds(profile, ranges, weights=weights)
    expected = solve_full_lp(profile, ranges, weights=weights)
    assert (result.min.value, result.max.value) == verify(result.certificate()) == expected


def test_knapsack_pricing_matches_full_lp_with_moments():
    rng = random.Random(1)
    joint = Joint.from_rows([rng.random() < 0.7 for _ in range(10)] for _ in range(30))
    constraints = {"weights": [1] * 6 + [2, 2, 3, 4], "moments": measured_moments(joint, 3)}
    result = bounds(Profile.majority(17), joint, **constraints)
    assert isinstance(MasterProblem(result.constraints.canonical).pricer, KnapsackPricer)
    expected = solve_full_lp(Profile.majority(17), joint.accuracies, **constraints)
    assert verify(result.certificate()) == expected


@pytest.mark.parametrize("choices", [range(1, 101), (3, 100), (1, 1, 1, 1, 1, 40)], ids=str)
def test_weighted_bounds_are_attained_and_proved_for_many_voters(choices):
    rng = random.Random(0)
    weights = [rng.choice(choices) for _ in range(30)]
    accuracies = [Fraction(rng.randrange(300, 900), 1000) for _ in weights]
    proportions = [Fraction(k, sum(weights)) for k in range(sum(weights) + 1)]
    for profile in Profile.majority(sum(weights)), [x * x * (3 - 2 * x) for x in proportions]:
        result = bounds(profile, accuracies, weights=weights)
        low, high = verify(result.certificate())
        assert low == accuracy(profile, result.min.witness.to_joint(), weights)
        assert low < accuracy(profile, accuracies, weights) < high


def test_refinement_converges_when_accuracies_are_below_float_precision(monkeypatch):
    monkeypatch.delattr(ColumnGeneration, "_run_exact_simplex")
    rng = random.Random(3)
    extremes = [0, 1, Fraction(1, 2), Fraction(1, 10**12), 1 - Fraction(1, 10**20)]
    accuracies = rng.choices(extremes, k=16)
    weights = rng.choices(range(1, 30), k=16)
    result = bounds(Profile.majority(sum(weights)), accuracies, weights=weights)
    assert verify(result.certificate()) == (result.min.value, result.max.value)


def test_bounds_are_unchanged_when_weights_are_equal():
    accuracies = [Fraction(40 + i, 100) for i in range(40)]
    unweighted = bounds(Profile.majority(40), accuracies)
    assert (
        bounds(Profile.majority(280), accuracies, weights=[7] * 40).to_dict()
        == unweighted.to_dict()
    )
