import re
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.bounds import solve_full_lp

from exactvote import (
    InfeasibleError,
    InputError,
    Joint,
    LimitError,
    Profile,
    accuracy,
    bounds,
    verify,
)
from exactvote.extremal.dependence import column_generation, pattern_lp
from exactvote.extremal.dependence.column_generation import ColumnGeneration

EPSILON = Fraction(1, 10**40)


@st.composite
def draw_problem(draw):
    """Draw the constraints of a table, with some pairs perturbed, so that many are infeasible."""
    n = draw(st.integers(2, 5))
    rows = draw(st.lists(st.tuples(*[st.booleans()] * n), min_size=3, max_size=25))
    joint = Joint.from_rows(rows)
    perturbations = st.sampled_from([0] * 8 + [EPSILON, -EPSILON, Fraction(1, 9), Fraction(-1, 9)])
    subset = draw(st.sets(st.sampled_from(list(joint.pairs)), min_size=1))
    selected = draw(st.sampled_from([joint.pairs, subset]))
    pairs = {pair: min(1, abs(joint.pairs[pair] + draw(perturbations))) for pair in selected}
    values = draw(st.lists(st.fractions(0, 1, max_denominator=9), min_size=n + 1, max_size=n + 1))
    nearly_linear = [
        Fraction(k, n) * (1 - EPSILON) + value * EPSILON for k, value in enumerate(values)
    ]
    return draw(st.sampled_from([values, nearly_linear])), joint.accuracies, pairs


@pytest.mark.parametrize("max_refinements", [0, 200], ids=["exact simplex", "refinement"])
@settings(max_examples=60)
@given(problem=draw_problem())
def test_bounds_with_pairs_matches_full_lp(max_refinements, problem):
    expected = solve_full_lp(*problem)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(column_generation, "_MAX_REFINEMENTS", max_refinements)
        if expected is None:
            with pytest.raises(InfeasibleError, match="Values rounded for publication") as caught:
                bounds(*problem)
            assert verify(caught.value.certificate()) is None
        else:
            result = bounds(*problem)
            assert (result.min.value, result.max.value) == verify(result.certificate()) == expected


def simulate_joint(n, case_count):
    rng = np.random.default_rng(n)
    scores = rng.normal(0.6, 1, (case_count, n)) + rng.normal(size=(case_count, 1))
    return Joint.from_rows(scores > 0)


@pytest.mark.parametrize(("n", "case_count"), [(7, 500), (11, 25), (12, 400)])
def test_pairs_narrow_bounds_around_measured_accuracy(n, case_count):
    joint = simulate_joint(n, case_count)
    profile = Profile.majority(n)
    baseline = bounds(profile, joint.accuracies)
    result = bounds(profile, joint.accuracies, joint.pairs)
    low, high = verify(result.certificate())
    assert baseline.min.value < low <= accuracy(profile, joint) <= high <= baseline.max.value
    assert result.min.witness.to_joint().pairs == joint.pairs
    assert result.min.witness.to_joint().law == result.min.law


def test_bounds_increases_penalty_when_initial_penalty_is_low(monkeypatch):
    joint = simulate_joint(6, 40)
    profile = Profile([0, 1, 0, 1, 0, 1, 0])
    penalties = []
    solve = ColumnGeneration.solve

    def record_penalty(solver, objective, *args):
        penalties.append(objective.penalty)
        return solve(solver, objective, *args)

    monkeypatch.setattr(ColumnGeneration, "solve", record_penalty)
    monkeypatch.setattr(pattern_lp, "_INITIAL_PENALTY", 1)
    result = bounds(profile, joint.accuracies, joint.pairs)
    assert max(penalties) > 1
    assert verify(result.certificate()) == solve_full_lp(profile, joint.accuracies, joint.pairs)


@pytest.mark.parametrize(("n", "probability"), [(3, "0.1"), (5, "0.18"), (8, "0.21")])
def test_infeasibility_error_names_valid_violated_inequality(n, probability):
    with pytest.raises(InfeasibleError) as caught:
        bounds(
            Profile.majority(n), [0.5] * n, dict.fromkeys(combinations(range(n), 2), probability)
        )
    reason = str(caught.value).split(":")[1]
    match = re.search(r"satisfies (\S.*) <= (\S+), but the left-hand side is (\S+)", reason)
    lhs, rhs, reported = match.groups()
    terms = [
        (int(sign + (magnitude or "1")), list(map(int, voters.split(","))))
        for sign, magnitude, voters in re.findall(r"([-+]?) ?(\d*) ?p([\d,]+)", lhs)
    ]
    for pattern in product((0, 1), repeat=n):
        assert sum(w for w, voters in terms if all(pattern[v] for v in voters)) <= int(rhs)
    value = sum(w * Fraction(probability if len(voters) == 2 else "0.5") for w, voters in terms)
    assert value == Fraction(reported) > int(rhs)


@pytest.mark.parametrize(
    ("pairs", "error", "message"),
    [
        (
            {(0, 1): 0.6},
            InfeasibleError,
            r"p0,1 <= min\(p0, p1\) = 1/2 \(voter indices start at 0\)",
        ),
        ({(0, 2): 0.1}, InputError, r"voter indices from 0 to 1, got \(0, 2\)"),
        ({(1, 1): 0.1}, InputError, r"two distinct voter indices .* got \(1, 1\)"),
        ({(0, 1): 0.1, (1, 0): 0.2}, InputError, r"pair \(0, 1\) is given twice"),
        ([(0, 1, 0.1)], InputError, "pairs must map"),
    ],
)
def test_bounds_rejects_invalid_pairs(pairs, error, message):
    with pytest.raises(error, match=message):
        bounds(Profile.majority(2), [0.5, 0.5], pairs)


def test_bounds_suggests_omitting_pairs_when_voters_exceed_limit():
    with pytest.raises(LimitError, match="at most 22 voters, got 40; omit the pairs"):
        bounds(Profile.majority(40), [0.5] * 40, {(0, 1): 0.25})
