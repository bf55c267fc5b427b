from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from oracles.ensemble import LABELS, draw_table, simulate_correctness
from scipy.stats import binom, bootstrap, chi2_contingency

from exactvote import Votes, analyze, measure
from exactvote.data.analysis.comparison import find_failing_pairs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_gain_interval_is_near_bootstrap_when_one_voter_is_clearly_best():
    correct = simulate_correctness(2000, 5)
    correct[:, 0] |= simulate_correctness(2000, 1, seed=1)[:, 0]
    votes = Votes.from_labels(correct, [1] * 2000)
    leads = (correct.sum(axis=1) > 2) - correct[:, 0]
    expected = bootstrap([leads], np.mean, n_resamples=999, random_state=0).confidence_interval
    gain = analyze(votes).gain
    assert gain.value == Fraction(int(leads.sum()), 2000)
    assert gain.interval[0] == pytest.approx(expected.low, abs=0.003)
    assert expected.high < gain.interval[1] < expected.high + 0.008  # corrected for selection
    assert gain == analyze(votes).gain != analyze(votes, seed=1).gain


@pytest.mark.parametrize(("n", "case_count", "p"), [(21, 100, 0.5), (5, 30, 0.9), (3, 300, 0.7)])
def test_gain_interval_covers_true_gain_when_accuracies_are_equal(n, case_count, p):
    true_gain = binom.sf(n // 2, n, p) - p
    tables = (np.random.default_rng(n).random((100, case_count, n)) < p).astype(int)
    gains = [analyze(Votes.from_labels(table, [1] * case_count)).gain for table in tables]
    assert sum(gain.interval[0] <= true_gain <= gain.interval[1] for gain in gains) >= 93


def test_gain_is_not_significant_when_duplicate_cases_are_grouped():
    correct = np.repeat(simulate_correctness(30, 3, seed=2), 50, axis=0)
    groups = np.arange(1500) // 50
    result = analyze(Votes.from_labels(correct, [1] * 1500, groups=groups))
    assert result.case_gain.is_significant and not result.gain.is_significant
    assert "not significant at 5%" in result.finding
    assert "sampling units, but not by group" in " ".join(result.notes)
    ids = [f"{group}/{case}" for case, group in enumerate(groups)]
    assert analyze(Votes.from_labels(correct, [1] * 1500, cases=ids)).gain == result.gain


def test_gain_has_no_interval_when_cases_are_few():
    assert analyze(Votes.from_labels(simulate_correctness(4, 3), [1] * 4)).gain.interval is None


def test_finding_claims_no_significance_test_when_gain_has_no_interval():
    finding = analyze(Votes.from_labels([[1, 1, 1], [1, 0, 0]], [1, 1])).finding
    assert finding.endswith("There are too few cases to test the difference.")


def test_failing_pairs_rank_by_dependence_not_error_rate():
    inaccurate = 1 - simulate_correctness(500, 2)
    duplicates = simulate_correctness(500, 1, seed=1).repeat(2, axis=1)
    result = analyze(Votes.from_labels(np.hstack([inaccurate, duplicates]), [1] * 500))
    assert result.failing_pairs[0][:2] == ("v3", "v4")


@given(draw_table(LABELS, max_voters=7, max_cases=12))
def test_failing_pairs_match_scipy_chi_squared(table):
    expected = {}
    for a, b in combinations(range(len(table[0][0])), 2):
        cases = zip(*table, strict=True)
        errors = Counter((r[a] != t, r[b] != t) for r, t in cases if None not in (r[a], r[b]))
        cells = [[errors[x, y] for y in (True, False)] for x in (True, False)]
        if cells[0][0] * cells[1][1] > cells[0][1] * cells[1][0]:
            test = chi2_contingency(cells, correction=False)
            names = f"v{a + 1}", f"v{b + 1}"
            expected[names] = test.statistic, cells[0][0], test.expected_freq[0, 0]
    pairs = find_failing_pairs(measure(Votes.from_labels(*table)), 3)
    largest = sorted((statistic for statistic, *_ in expected.values()), reverse=True)[:3]
    assert len(pairs) == len(largest)
    for pair, statistic in zip(pairs, largest, strict=True):
        actual = statistic, pair.together, float(pair.expected)
        assert actual == pytest.approx(expected[pair.first, pair.second])
