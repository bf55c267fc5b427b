import json
import re
import runpy
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.ensemble import LABELS, draw_table, score_labels, simulate_correctness
from scipy.stats import betabinom, binomtest

from exactvote import InputError, LimitError, Rule, Votes, accuracy, analyze, measure
from exactvote.certificates.verify import verify

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@settings(max_examples=40)
@given(draw_table(LABELS, max_voters=5))
def test_pair_bounds_contain_accuracy_and_lie_within_marginal_bounds(table):
    result = analyze(Votes.from_labels(*table), pairs=True)
    low, high = verify(result.bounds.certificate())
    pair_low, pair_high = verify(result.pair_bounds.certificate())
    assert low <= pair_low <= result.measurement.accuracy <= pair_high <= high
    assert low <= result.independent[0] <= result.independent[1] <= high
    assert str(result).startswith("The vote of")


@settings(max_examples=40)
@given(draw_table(LABELS, max_voters=6))
def test_bounds_are_nested_as_constraints_increase(table):
    result = analyze(Votes.from_labels(*table))
    levels = filter(None, [result.bounds, result.correlation_bounds, result.moment_bounds])
    lows, highs = zip(*(verify(bounds.certificate()) for bounds in levels), strict=True)
    values = [*lows, result.measurement.accuracy, *highs[::-1]]
    assert values == sorted(values)
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()


def test_correlation_beta_binomial_and_interval_match_numpy_and_scipy():
    easy = simulate_correctness(400, 5)
    difficult = simulate_correctness(400, 5, seed=1) * simulate_correctness(400, 5, seed=2)
    correct = np.where(simulate_correctness(400, 1, seed=3), easy, difficult)
    result = analyze(Votes.from_labels(correct, [1] * 400))
    counts = correct.sum(axis=1)
    inflation = counts.var() / correct.var(axis=0).sum()
    assert result.correlation == pytest.approx((inflation - 1) / 4)
    assert result.effective_voters == pytest.approx(5 / inflation)
    precision = 4 / (counts.var() / (5 * correct.var()) - 1) - 1
    distribution = betabinom(5, correct.mean() * precision, (1 - correct.mean()) * precision)
    assert result.beta_binomial == pytest.approx((distribution.sf(2),) * 2)
    expected = binomtest(int((counts > 2).sum()), 400).proportion_ci()
    assert tuple(map(float, result.interval)) == pytest.approx(tuple(expected), abs=1e-4)


def test_finding_compares_on_cases_that_rival_answered():
    labels = simulate_correctness(400, 5).astype(float)
    labels[:, 0] = [1, np.nan] * 200
    result = analyze(Votes.from_labels(labels, [1] * 400))
    assert result.rival[:3] == ("v1", 200, 1)
    assert result.gain.value == sum(result.measurement.scores[::2]) / 200 - 1 < 0
    assert "On the 200 cases" in result.finding and "below" in result.finding
    assert "ev.fit" in result.notes[0]


def test_finding_mentions_dominant_class():
    truth = ["no"] * 88 + ["yes"] * 12
    result = analyze(Votes.from_labels({"a": ["no"] * 98 + ["yes"] * 2}, truth))
    assert "accuracy 90.0% on 100 cases (88.0% of which are 'no')" in result.finding


@given(draw_table(LABELS, max_cases=12))
def test_margins_and_parts_match_oracle(table):
    result = analyze(Votes.from_labels(*table), by="truth")
    cases = list(zip(*table, strict=True))
    for level in result.margins:
        total = sum(score_labels(row, truth, min_margin=level.margin) for row, truth in cases)
        assert level.accuracy * level.cases == total
    for part in result.parts:
        rows = [row for row, truth in cases if truth == part.name]
        assert part.accuracy * part.cases == sum(score_labels(row, part.name) for row in rows)
        if part.best:
            column = [row[int(part.best.voter[1:]) - 1] for row in rows]
            vote_count = len(column) - column.count(None)
            assert part.best.accuracy == Fraction(column.count(part.name), vote_count)
    assert sum(part.cases for part in result.parts) == len(cases)


@settings(max_examples=40)
@given(draw_table(LABELS, max_voters=5), st.data(), st.booleans(), st.integers(0, 3))
def test_bounds_contain_accuracy_when_rule_is_weighted(table, data, strict, margin):
    votes = Votes.from_labels(*table)
    weights = {name: data.draw(st.integers(1, 5)) for name in votes.voters}
    rule = replace(Rule.weighted(weights, strict=strict), min_margin=margin)
    result = analyze(votes, rule=rule)
    measured = result.measurement
    low, high = verify(result.bounds.certificate())
    assert low <= measured.accuracy <= high
    assert any("fitted or selected on these cases" in note for note in result.notes)
    assert accuracy(measured.profile, measured.joint) == measured.accuracy


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_distances_respect_spacing_and_per_case_lengths(dimensions):
    rng = np.random.default_rng(0)
    spacing = np.array([2, 0.5, 4])[:dimensions]
    truth = rng.integers(99, size=(60, dimensions))
    sizes = rng.integers(1, 4, 60)
    points = truth[:, None] + rng.integers(-6, 7, (60, 5, dimensions))
    votes = Votes.from_points(points, truth, columns={"size": sizes})
    result = analyze(votes, "8*size", "3*size", spacing=spacing, by="size")
    for part in result.parts:
        size = int(part.name)
        mask = sizes == size
        scaled_votes = Votes.from_points(points[mask] * spacing, truth[mask] * spacing)
        expected = measure(scaled_votes, 8 * size, 3 * size)
        assert part.best.accuracy == max(expected.accuracies)
        assert (result.measurement.tally.support[mask] == expected.tally.support).all()
    offsets = (points[:, 0] - truth) * spacing
    spread = result.distances.voters["v1"]
    assert spread[:2] == pytest.approx(np.percentile(np.linalg.norm(offsets, axis=1), [50, 95]))
    assert spread.mean_offset == pytest.approx(offsets.mean(axis=0))
    for point in result.distances.curve:
        expected = measure(votes, "8*size", point.tolerance, spacing=spacing)
        assert point[2:] == (expected.accuracy, *list(expected.alternatives.values())[1:])
    assert "at tolerance 3*size" in result.finding


@pytest.mark.parametrize(
    ("size", "message"),
    [
        (None, "is missing"),
        (-1, "must be non-negative, got '-1'"),
        ("x", "must be a number.*got 'x'"),
    ],
)
def test_error_names_case_when_tolerance_is_invalid(size, message):
    votes = Votes.from_points(
        [[(0, 0)], [(0, 0)]], [(0, 0)] * 2, cases=["valid", "invalid"], columns={"size": [1, size]}
    )
    with pytest.raises(InputError, match=f"case 'invalid', column 'size': tolerance {message}"):
        analyze(votes, 1, "size")


def test_notes_report_bias_of_independence_when_errors_are_correlated():
    is_flipped = simulate_correctness(1000, 5, seed=1) + simulate_correctness(1000, 5, seed=2) == 0
    correct = simulate_correctness(1000, 1).repeat(5, axis=1) ^ is_flipped
    assert "independence overstates" in str(analyze(Votes.from_labels(correct, [1] * 1000)))


def test_notes_report_non_monotone_profile():
    result = analyze(Votes.from_labels([list("abcde"), list("aabbb")], ["a", "a"]))
    assert "decreases from k = 1 to k = 2" in " ".join(result.notes)


def test_report_is_short_and_compares_per_voter_when_votes_are_sparse():
    has_vote = np.random.default_rng(0).random((800, 109)) < 0.09
    labels = np.where(has_vote, simulate_correctness(800, 109, seed=1), np.nan)
    result = analyze(Votes.from_labels(labels, [1] * 800))
    lines = str(result).splitlines()
    assert len(lines) <= 45 and max(map(len, lines)) <= 100
    assert "on the cases that each voter answered" in result.finding
    assert "uninformative" in result.notes[0]
    assert not re.search("best single voter|strict|any dependence|if independent", str(result))


def test_analyze_rejects_pairs_when_voters_exceed_limit():
    with pytest.raises(LimitError, match="voters="):
        analyze(Votes.from_labels(simulate_correctness(3, 40), [1] * 3), pairs=True)


def test_example_files_match_their_generator(tmp_path):
    directory = Path(__file__).parents[3] / "docs" / "examples"
    runpy.run_path(str(directory / "make_examples.py"))["write_examples"](tmp_path)
    generated = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert len(generated) == 5
    assert generated == {name: (directory / name).read_text() for name in generated}
