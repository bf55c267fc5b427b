from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.ensemble import (
    GRID_POINTS,
    LABELS,
    compute_subset_accuracy,
    create_point_scorer,
    draw_table,
    score_labels,
)
from oracles.spatial import compute_centroid, compute_median_point, is_within, to_exact_point

from exactvote import InputError, Joint, Votes, accuracy, measure, removal_costs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

POINT_VOTES = Votes.from_points([[(0, 0)]], [(0, 0)])


def assert_removal_costs_match(measured, table, score, strict):
    n = len(measured.voters)
    for voter, cost in enumerate(removal_costs(measured)):
        others = [other for other in range(n) if other != voter]
        assert measured.accuracy - cost == compute_subset_accuracy(*table, others, score, strict)


@given(draw_table(LABELS), st.booleans())
def test_measure_matches_oracle_for_labels(table, strict):
    rows, truths = table
    measured = measure(Votes.from_labels(rows, truths), strict=strict)
    scores = [score_labels(row, truth, strict) for row, truth in zip(*table, strict=True)]
    correct = [[int(vote == truth) for vote in row] for row, truth in zip(*table, strict=True)]
    assert list(measured.scores) == scores
    assert measured.joint == Joint.from_rows(correct)
    assert measured.accuracies == measured.joint.accuracies
    assert measured.accuracy == accuracy(measured.profile, measured.joint)
    assert measured.accuracy == sum(scores) / len(rows)
    for voter, coverage in enumerate(measured.coverage):
        cases = [case for case, row in enumerate(rows) if row[voter] is not None]
        assert coverage == Fraction(len(cases), len(rows))
        if cases:
            assert measured.vote_on_same_cases[voter] * len(cases) == sum(scores[c] for c in cases)
            assert measured.accuracies_when_voting[voter] * coverage == measured.accuracies[voter]


@given(draw_table(GRID_POINTS, max_voters=5), st.integers(1, 6), st.integers(0, 3), st.booleans())
def test_measure_matches_oracle_for_points(table, diameter, tolerance, strict):
    measured = measure(Votes.from_points(*table), diameter, tolerance, strict=strict)
    cases = list(zip(*table, strict=True))
    score = create_point_scorer(diameter, tolerance)
    assert list(measured.scores) == [score(row, truth, strict) for row, truth in cases]
    correct = [
        [is_within(to_exact_point(vote), truth, tolerance) for vote in row] for row, truth in cases
    ]
    assert measured.joint == Joint.from_rows(correct)
    answered = [
        ([to_exact_point(vote) for vote in row if vote], truth) for row, truth in cases if any(row)
    ]
    for name, aggregate in ("mean", compute_centroid), ("median", compute_median_point):
        count = sum(is_within(aggregate(points), truth, tolerance) for points, truth in answered)
        assert measured.alternatives[name] == Fraction(count, len(cases))


@given(draw_table(LABELS, max_voters=9), st.booleans())
def test_removal_costs_match_oracle_for_labels(table, strict):
    measured = measure(Votes.from_labels(*table), strict=strict)
    assert_removal_costs_match(measured, table, score_labels, strict)


@given(draw_table(GRID_POINTS, max_voters=5), st.booleans())
def test_removal_costs_match_oracle_for_points(table, strict):
    measured = measure(Votes.from_points(*table), 4, strict=strict)
    assert_removal_costs_match(measured, table, create_point_scorer(4, 2), strict)


@pytest.mark.parametrize("sign", [1, -1])
def test_point_tie_break_has_no_directional_bias(sign):
    truth = np.random.default_rng(0).integers(500, size=(400, 2))
    votes = Votes.from_points({"exact": truth, "shifted": truth + np.array([90 * sign, 0])}, truth)
    with pytest.warns(UserWarning, match="no two votes agree on 400"):
        assert 0.42 < measure(votes, 10).accuracy < 0.58


def test_accuracies_count_missing_votes_as_incorrect():
    measured = measure(Votes.from_labels({"a": ["x", "x", None, ""]}, ["x"] * 4))
    assert measured.accuracies == measured.coverage == (Fraction(1, 2),)
    assert measured.accuracies_when_voting == (1,)


def test_profile_has_gap_at_unobserved_k_unless_rule_determines_it():
    profile = measure(Votes.from_labels([list("aabbc")], ["a"])).profile
    assert list(profile.low) == [0, 0, Fraction(1, 2), 1, 1, 1]
    assert list(profile.high) == [0, 1, Fraction(1, 2), 1, 1, 1]
    profile = measure(Votes.from_points([[(0, 0), (9, 9)]], [(0, 0)]), 2).profile
    assert (profile.low[::2], profile.high[::2]) == ((0, 0), (1, 1))


def test_measure_counts_and_excludes_cases_without_reference():
    measured = measure(Votes.from_labels({"a": ["x", "y", "y"]}, ["x", None, "x"]))
    assert (measured.cases, measured.unscored, measured.accuracy) == (2, 1, Fraction(1, 2))


def test_accuracy_is_exact_when_ties_have_many_sizes():
    rows = [[*range(size), *[None] * (60 - size)] for size in range(1, 61)]
    measured = measure(Votes.from_labels(rows, [0] * 60))
    assert measured.accuracy == sum(Fraction(1, size) for size in range(1, 61)) / 60
    assert_removal_costs_match(measured, (rows, [0] * 60), score_labels, False)


def test_joint_matches_rows_when_voters_span_several_words():
    correct = np.random.default_rng(0).integers(2, size=(20, 150))
    assert measure(Votes.from_labels(correct, [1] * 20)).joint == Joint.from_rows(correct)


def test_measure_reads_float32_as_shortest_decimal():
    votes = Votes.from_points(np.float32([[(0.1, 0), (0.4, 0)]]), np.float32([(0.25, 0)]))
    assert measure(votes, 0.3).accuracies == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([Votes.from_labels([["a"]])], "no case has a reference"),
        ([Votes.from_labels([["a"]], ["a"]), 3], "require point votes, got labels"),
        ([POINT_VOTES], "point votes require diameter="),
        ([POINT_VOTES, 0], "diameter must be positive, got 0"),
        ([POINT_VOTES, 1, -1], "tolerance must be non-negative, got -1"),
        (["votes.csv"], "votes must be Votes.*got 'votes.csv'"),
    ],
)
def test_measure_rejects_invalid_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        measure(*arguments)
