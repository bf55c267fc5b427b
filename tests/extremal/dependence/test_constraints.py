"""Bounds from ranges, correlations, moments, pairs and weights, in every combination."""

import pickle
import re
from fractions import Fraction
from itertools import product
from math import comb, prod

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.bounds import (
    build_mean_constraints,
    build_vote_score,
    compute_score_range,
    solve_full_lp,
    to_endpoints,
)

from exactvote import (
    Count,
    ImpossibleFiguresError,
    InputError,
    Joint,
    LimitError,
    Profile,
    accuracy,
    bounds,
    measured_correlation,
    measured_moments,
    verify,
)
from exactvote.certificates.schema import compute_checksum
from exactvote.extremal.dependence import column_generation

EPSILON = Fraction(1, 10**30)
FIVE_ACCURACIES = [0.9, 0.8, 0.7, 0.6, 0.6]


@pytest.mark.parametrize(
    ("profile", "accuracies", "constraints", "low", "high"),
    [
        (Profile.majority(3), [0.7] * 3, {"correlation": 0}, "73/100", "91/100"),
        (Profile.majority(3), [0.7] * 3, {"correlation": (0, 0.3)}, "11/20", "91/100"),
        (Profile.majority(5), FIVE_ACCURACIES, {"correlation": 0.2}, "937/1500", "1179/1250"),
        (
            Profile.majority(5),
            FIVE_ACCURACIES,
            {"moments": {2: "2763/5000"}},
            "937/1500",
            "1179/1250",
        ),
        (
            Profile.majority(5),
            FIVE_ACCURACIES,
            {"correlation": 0.2, "moments": {3: 0.44}},
            "1739/2500",
            "4711/5000",
        ),
        ([0, 1, 0], [(0.2, 0.8), (0.3, 0.9)], {}, "0", "1"),
        (Profile.majority(3), [(0.7, 0.8)] * 3, {"moments": {2: (0.6, 0.65)}}, "3/5", "1"),
        (Profile.majority(9), FIVE_ACCURACIES, {"weights": [3, 2, 2, 1, 1]}, "7/10", "1"),
        (Profile.majority(8), [0.7, 0.6, 0.6, 0.5], {"weights": [3, 2, 2, 1]}, "9/20", "19/20"),
        (Profile.majority(3), [("1747/2500", "4471/5000")] * 3, {}, "2741/5000", "1"),
        ([0, 1], [(0.7, 0.8)], {}, "7/10", "4/5"),
        ([0, 0, 1], [(0.7, 0.8)], {"weights": [2]}, "7/10", "4/5"),
    ],
)
def test_bounds_matches_reference_values(profile, accuracies, constraints, low, high):
    result = bounds(profile, accuracies, **constraints)
    expected = Fraction(low), Fraction(high)
    assert (result.min.value, result.max.value) == verify(result.certificate()) == expected


@st.composite
def draw_problem(draw):
    """Draw the constraints of a table, some widened or perturbed, so that many are infeasible."""
    n = draw(st.integers(2, 5))
    rows = draw(st.lists(st.tuples(*[st.booleans()] * n), min_size=3, max_size=15))
    joint = Joint.from_rows([*rows, (0,) * n, (1,) * n])
    offsets = st.sampled_from([0] * 5 + [EPSILON, Fraction(1, 20), Fraction(1, 4)])

    def draw_range(value, minimum=0, perturb=True):
        if perturb:
            value += draw(offsets) * draw(st.sampled_from([-1, 1]))
        endpoints = (value - draw(offsets), value + draw(offsets))
        low, high = (min(max(endpoint, minimum), 1) for endpoint in endpoints)
        return low if low == high else (low, high)

    accuracies = joint.accuracies
    constraints = {}
    moments = {r: draw_range(m) for r, m in measured_moments(joint).items() if draw(st.booleans())}
    if draw(st.booleans()):
        accuracies = [draw_range(p, perturb=False) for p in accuracies]
    elif 2 not in moments:
        constraints["correlation"] = draw_range(measured_correlation(joint), -1)
    if draw(st.booleans()):
        constraints["moments"] = moments
    if draw(st.booleans()):
        constraints["pairs"] = {
            key: draw_range(p) for key, p in joint.pairs.items() if draw(st.booleans())
        }
    weights = draw(st.none() | st.lists(st.integers(1, 4), min_size=n, max_size=n))
    size = 1 + (sum(weights) if weights else n)
    profile = draw(st.lists(st.fractions(0, 1, max_denominator=6), min_size=size, max_size=size))
    return draw(st.sampled_from([profile, sorted(profile)])), accuracies, weights, constraints


def assert_witness_is_feasible(bound, means, score):
    cases = bound.witness.to_joint().items()
    for compute_score, mean in [*means, (score, bound.value)]:
        low, high = to_endpoints(mean)
        assert low <= sum(mass * compute_score(pattern) for pattern, mass in cases) <= high


@pytest.mark.parametrize(("max_refinements", "example_count"), [(0, 60), (200, 250)])
def test_bounds_matches_full_lp_for_all_constraint_combinations(
    max_refinements, example_count, monkeypatch
):
    monkeypatch.setattr(column_generation, "_MAX_REFINEMENTS", max_refinements)
    outcomes = set()

    @settings(max_examples=example_count)
    @given(draw_problem())
    def check_problem(problem):
        profile, accuracies, weights, constraints = problem
        expected = solve_full_lp(profile, accuracies, weights=weights, **constraints)
        outcomes.add(expected is None)
        if expected is None:
            with pytest.raises(
                ImpossibleFiguresError, match="every distribution satisfies"
            ) as caught:
                bounds(profile, accuracies, weights=weights, **constraints)
            assert verify(caught.value.certificate()) is None
            return
        result = bounds(profile, accuracies, weights=weights, **constraints)
        assert (result.min.value, result.max.value) == verify(result.certificate()) == expected
        means = build_mean_constraints(accuracies, **constraints)
        for bound in result.min, result.max:
            assert_witness_is_feasible(bound, means, build_vote_score(profile, weights))
            assert sum(map(prod, zip(bound.law, profile, strict=True))) == bound.value

    check_problem()
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    ("constraints", "lower_order", "order"),
    [
        ({"correlation": 0.9}, {}, None),
        ({"correlation": (-1, -0.5)}, {}, None),
        ({"moments": {2: 0.1, 3: 0.05}}, {}, 2),
        ({"correlation": 0.2, "moments": {3: 0.5}}, {"correlation": Fraction(1, 5)}, 3),
    ],
)
def test_infeasibility_error_gives_feasible_range_and_valid_inequality(
    constraints, lower_order, order
):
    with pytest.raises(ImpossibleFiguresError) as caught:
        bounds(Profile.majority(5), FIVE_ACCURACIES, **constraints)
    error = caught.value
    accuracies = [Fraction(str(p)) for p in FIVE_ACCURACIES]
    target = {"moments": {order: 0}} if order else {"correlation": 0}
    score, _ = build_mean_constraints(accuracies, **target)[-1]
    assert error.possible == compute_score_range(
        5, score, build_mean_constraints(accuracies, **lower_order)
    )
    assert "must be from {} to {} ".format(*error.possible) in str(error)
    lhs, rhs = re.search(r"every distribution satisfies (.*) <= (\S+),", str(error)).groups()
    terms = re.findall(r"([-+]?) ?(\d*) ?([pM])(\d)", lhs)
    for a in product((0, 1), repeat=5):
        values = {"p": a, "M": [Fraction(comb(sum(a), r), comb(5, r)) for r in range(4)]}
        total = sum(int(sign + (y or "1")) * values[name][int(i)] for sign, y, name, i in terms)
        assert total <= int(rhs)


def test_bounds_rejects_correlation_that_implies_negative_moment():
    with pytest.raises(ImpossibleFiguresError, match="from -1/9 to 1") as caught:
        bounds(Profile.majority(3), [0.1] * 3, correlation=-1)
    assert verify(pickle.loads(pickle.dumps(caught.value)).certificate()) is None
    assert bounds(Profile.majority(3), [0.1] * 3, correlation=(-1, 1)).max.value == Fraction(3, 20)


def test_infeasibility_error_stays_short_for_many_voters():
    with pytest.raises(ImpossibleFiguresError, match="more terms") as caught:
        bounds(Profile.majority(300), [Fraction(i + 100, 500) for i in range(300)], correlation=1)
    assert len(str(caught.value)) < 600
    assert verify(caught.value.certificate()) is None


def test_bounds_uses_only_accuracies_of_joint():
    joint = Joint.from_rows([(1, 1, 0), (1, 0, 1), (0, 1, 1), (1, 1, 1), (0, 0, 0)])
    baseline = bounds(Profile.majority(3), joint.accuracies)
    assert bounds(Profile.majority(3), joint).certificate() == baseline.certificate()
    with_moments = bounds(Profile.majority(3), joint, moments=measured_moments(joint))
    assert with_moments.min.value == with_moments.max.value == accuracy(Profile.majority(3), joint)


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, iter, lambda rows: rows])
def test_bounds_accepts_ranges_in_any_container(container):
    result = bounds(Profile.majority(2), container([[0.5, 0.5], [0.25, 0.75]]))
    assert result.accuracies == (Fraction(1, 2), (Fraction(1, 4), Fraction(3, 4)))


def test_certificate_uses_format_2_with_checksum_when_constraints_are_exact():
    result = bounds(
        Profile.majority(2), [(0.5, 0.5), 0.5], {(0, 1): (0.2, 0.2)}, moments={}, weights=[1, 1]
    )
    certificate = result.certificate()
    assert certificate == bounds(Profile.majority(2), [0.5] * 2, {(0, 1): 0.2}).certificate()
    expected_header = {
        "format": 2,
        "kind": "bounds",
        "accuracies": ["1/2", "1/2"],
        "pairs": [[0, 1, "1/5"]],
        "moments": [],
        "weights": None,
    }
    assert list(certificate) == [*expected_header, "min", "max", "checksum"]
    assert {key: certificate[key] for key in expected_header} == expected_header
    assert certificate["checksum"] == compute_checksum(certificate)


def test_independent_returns_interval_when_accuracies_are_ranges():
    ranges = [(0.6, 0.7)] * 3
    assert bounds(Profile.majority(3), ranges).independent() == (
        Fraction(81, 125),
        Fraction(98, 125),
    )
    assert bounds([0, 1, 0, 1], ranges).to_dict()["independent_enclosure"] is None


@pytest.mark.parametrize(
    ("accuracies", "constraints", "message"),
    [
        ([0.7, (0.8, 0.7), 0.7], {}, "accuracy 2 is an empty range: low=0.8 exceeds high=0.7"),
        ([0.7, (0.8, 1.2), 0.7], {}, "endpoint of accuracy 2 must be between 0 and 1, got 1.2"),
        (
            [0.7, (0.1, 0.2, 0.3), 0.7],
            {},
            r"accuracy 2 must be a number or \(low, high\), got \(0.1, 0.2, 0.3\)",
        ),
        ([(0.7, 0.8), 0.7, None], {}, "accuracy 3 must be a number, got None"),
        ([(0.7, 0.8)] * 3, {"correlation": 0}, "not linear .* moments="),
        (
            [0.7] * 3,
            {"correlation": (0.3, 0)},
            "^correlation is an empty range: low=0.3 exceeds high=0",
        ),
        ([0.7] * 3, {"correlation": 2}, "^correlation must be between -1 and 1, got 2"),
        ([0, 1, 1], {"correlation": 0}, "all accuracies are 0 or 1"),
        (
            [0.7] * 3,
            {"correlation": 0, "moments": {2: 0.49}},
            "correlation determines moment 2, so give only one",
        ),
        (
            [0.7] * 3,
            {"moments": {4: 0.1}},
            "order in moments must be at most the voter count 3, got 4",
        ),
        ([0.7] * 3, {"moments": {1: 0.7}}, "order in moments must be an integer >= 2, got 1"),
        ([0.7] * 3, {"moments": [0.5]}, r"moments must map orders to probabilities, got \[0.5\]"),
        ([0.7] * 3, {"moments": {2: 0.5, "2": 0.6}}, "moment 2 is given twice"),
        ([0.7] * 3, {"weights": [1, 0, 2]}, "weight 2 must be positive, got 0"),
        ([0.7] * 3, {"weights": [3, 1, -1]}, "weight 3 must be positive, got -1"),
        ([0.7] * 3, {"weights": [1, 1.5, 0.5]}, "weight 2 .* got 3/2; multiply all weights by 2"),
        ([0.7] * 3, {"weights": [2, 1]}, r"one entry per voter \(3\), got 2"),
        ([0.7] * 3, {"weights": [3, 2, 2]}, r"Profile.majority\(7\)"),
    ],
)
def test_bounds_raises_one_line_error_when_constraints_are_invalid(
    accuracies, constraints, message
):
    with pytest.raises(InputError, match=message) as caught:
        bounds(Profile.majority(3), accuracies, **constraints)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("n", "constraints"),
    [
        (201, {"weights": [2] * 201}),
        (100, {"weights": [9_000] * 100}),
        (100, {"weights": [50] * 100, "correlation": 0}),
        (30, {"moments": {21: 0.1}}),
    ],
)
def test_bounds_rejects_sizes_above_limits(n, constraints):
    with pytest.raises(LimitError):
        bounds(Profile.majority(sum(constraints.get("weights", [n]))), [0.7] * n, **constraints)


def test_bounds_rejects_count_as_range():
    with pytest.raises(InputError, match="got a Count; use accuracy_ranges"):
        bounds(Profile.majority(3), [0.7, Count(1, 1), Count(0, 1)])


@pytest.mark.parametrize("function", [bounds, accuracy])
def test_weights_are_rejected_when_series_order_differs(function):
    accuracies = pd.Series({"a": 0.9, "b": 0.6, "c": 0.6})
    weights = pd.Series({"c": 1, "b": 1, "a": 3})
    with pytest.raises(InputError, match="in the same order"):
        function(Profile.majority(5), accuracies, weights=weights)
    result = function(Profile.majority(5), accuracies, weights=weights.loc[accuracies.index])
    assert (result.min.value if function is bounds else result) == Fraction(9, 10)


def test_bounds_accepts_moments_and_pairs_as_series():
    ensemble = (Profile.majority(3), [0.7] * 3)
    result = bounds(*ensemble, pd.Series({(0, 1): 0.5}), moments=pd.Series({2: 0.5}))
    assert result.certificate() == bounds(*ensemble, {(0, 1): 0.5}, moments={2: 0.5}).certificate()
