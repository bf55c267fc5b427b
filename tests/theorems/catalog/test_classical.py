"""The classical statements agree with enumeration and with the library."""

from fractions import Fraction
from itertools import product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactvote as ev
from exactvote import strategies
from exactvote.theorems.catalog import classical
from exactvote.theorems.catalog.papers import get_cyclic_entry
from exactvote.theorems.refutation.evaluation import Instance

few_examples = settings(max_examples=15)
weights = st.lists(st.integers(0, 4), min_size=3, max_size=3).filter(any)


def evaluate_sides(part, **values):
    """Return the values of the terms that ``part`` compares, at ``values`` that satisfy it."""
    instance = Instance.from_statement(part, values)
    assert instance.satisfies_all(part.hypotheses) and instance.evaluate_formula(part.conclusion)
    return [instance.evaluate_term(term) for term in get_compared_terms(part.conclusion)]


def get_compared_terms(formula):
    if hasattr(formula, "relation"):
        return formula.parts
    if all(hasattr(comparison, "relation") for comparison in formula.parts):
        return [formula.parts[0].left, *(comparison.right for comparison in formula.parts)]
    return formula.parts[-1].parts


def to_bindings(joint):
    outcomes, probabilities = zip(*joint.items(), strict=True)
    table = [list(map(int, row)) for row in zip(*outcomes, strict=True)]
    return {"n": joint.n, "t": len(probabilities), "T": table, "c": probabilities}


def compute_majority_accuracy(voter_count, p):
    """Return the majority's accuracy by enumerating the outcomes; a tie counts as 1/2."""
    return sum(
        prod(p if is_correct else 1 - p for is_correct in votes)
        * Fraction((2 * sum(votes) > voter_count) + (2 * sum(votes) >= voter_count), 2)
        for votes in product((0, 1), repeat=voter_count)
    )


@pytest.mark.parametrize("m", [1, 2, 3])
@pytest.mark.parametrize("p", [Fraction(51, 100), Fraction(3, 4), Fraction(99, 100)])
def test_jury_statements_match_enumeration(m, p):
    smaller, even, odd = (compute_majority_accuracy(2 * m + offset, p) for offset in (-1, 0, 1))
    assert evaluate_sides(classical.LARGER_JURY, m=m - 1, l=m, p=p) == [smaller, odd]
    assert evaluate_sides(classical.EXCEEDS_ONE_VOTER, m=m, p=p) == [odd, p]
    assert evaluate_sides(classical.EVEN_JURY, m=m, p=p) == [even, smaller]
    chebyshev = p * (1 - p) / (2 * m + 1) / (p - Fraction(1, 2)) ** 2
    assert evaluate_sides(classical.JURY_LIMIT, m=m, p=p) == [0, 1 - odd, chebyshev]


@few_examples
@given(strategies.joints(4), st.integers(1, 4))
def test_tightest_quorum_bounds_match_lp(joint, quorum):
    values = to_bindings(joint)
    rows = sorted(zip(joint.accuracies, values["T"], strict=True), reverse=True)
    values |= {"p": [p for p, _ in rows], "T": [row for _, row in rows], "l": quorum}
    upper_bounds = [
        evaluate_sides(classical.QUORUM_UPPER_BOUND, m=m, **values) for m in range(quorum)
    ]
    lower_bounds = [
        evaluate_sides(classical.QUORUM_LOWER_BOUND, m=m, **values) for m in range(quorum, 5)
    ]
    profile = ev.Profile.threshold(4, quorum)
    assert {probability for probability, _ in upper_bounds + lower_bounds} == {
        ev.accuracy(profile, joint)
    }
    bounds = ev.bounds(profile, joint.accuracies)
    assert bounds.max.value == min(1, *(bound for _, bound in upper_bounds))
    assert bounds.min.value == max(0, *(bound for _, bound in lower_bounds))


@few_examples
@given(st.integers(0, 3), strategies.probabilities())
def test_majority_limits_match_lp(m, p):
    bounds = ev.bounds(ev.Profile.majority(2 * m + 1), [p] * (2 * m + 1))
    low, min_accuracy, high = evaluate_sides(
        classical.MAJORITY_LIMITS, m=m, p=p, **to_bindings(bounds.min.witness.to_joint())
    )
    assert (max(low, 0), min_accuracy, min(high, 1)) == (bounds.min.value,) * 2 + (
        bounds.max.value,
    )


@pytest.mark.parametrize(
    ("part", "goal", "r", "sums"),
    [
        (classical.SUCCESS_PATTERN, "max", 3, [3, 0, 3, 3, 0, 3, 3]),
        (classical.FAILURE_PATTERN, "min", 4, [2, 5, 2, 2, 5, 2, 2]),
    ],
)
def test_kuncheva_patterns_are_extremal(part, goal, r, sums):
    values = {"n": 5, "m": 2, "t": 7, "r": r, "s": sums}
    best = ev.extremal_table(ev.Profile.majority(5), [r] * 5, 7, goal).value
    assert evaluate_sides(part, **values) == [best, best]
    evaluate = Instance.from_statement(part, values).evaluate_term
    assert [sum(evaluate(get_cyclic_entry(i, j)) for i in range(1, 6)) for j in range(1, 8)] == sums


@few_examples
@given(strategies.joints(3), weights)
def test_weighted_bounds_match_enumeration(joint, weights):
    weighted_voters = [voter for voter, weight in enumerate(weights) for _ in range(weight)]

    def compute_joint_error(count):
        draws = list(product(weighted_voters, repeat=count))
        failure_probabilities = (
            probability
            for votes, probability in joint.items()
            for draw in draws
            if not any(votes[i] for i in draw)
        )
        return sum(failure_probabilities, Fraction(0)) / len(draws)

    error = sum(
        probability
        for votes, probability in joint.items()
        if 2 * sum(votes[i] for i in weighted_voters) <= len(weighted_voters)
    )
    assert evaluate_sides(classical.FIRST_ORDER, v=weights, **to_bindings(joint)) == [
        error,
        2 * compute_joint_error(1),
    ]
    assert evaluate_sides(classical.TANDEM, v=weights, **to_bindings(joint)) == [
        error,
        4 * compute_joint_error(2),
    ]


@few_examples
@given(st.lists(st.integers(0, 6), min_size=3, max_size=3), weights.filter(all))
def test_nested_table_bounds_guaranteed_accuracy(correct_counts, weights):
    win_count, best = evaluate_sides(
        classical.BEST_VOTER, n=3, t=6, m=max(correct_counts), r=correct_counts, v=weights
    )
    profile = [int(2 * weight >= sum(weights)) for weight in range(sum(weights) + 1)]
    guarantee = ev.bounds(
        profile, [Fraction(r, 6) for r in correct_counts], weights=weights
    ).min.value
    assert 6 * guarantee <= win_count <= best == max(correct_counts)
