from fractions import Fraction
from itertools import combinations
from math import comb

import pytest
from hypothesis import given
from oracles.ensemble import LABELS, compute_subset_accuracy, draw_table

from exactvote import LimitError, Votes, sample_curve

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@given(draw_table(LABELS, max_voters=8, max_cases=4))
def test_sample_curve_equals_mean_over_all_subsets(table):
    size = len(table[0][0])
    assert list(sample_curve(Votes.from_labels(*table))) == [
        sum(compute_subset_accuracy(*table, subset) for subset in combinations(range(size), n))
        / comb(size, n)
        for n in range(1, size + 1)
    ]


def test_least_returns_minimum_sample_count_within_margin():
    curve = sample_curve(Votes.from_labels([list("aaabb")], ["a"]))
    assert curve[2] == Fraction(7, 10)
    assert [curve.least(margin) for margin in (0, 0.3, 0.4)] == [5, 3, 1]


def test_sample_curve_rejects_too_many_samples():
    with pytest.raises(LimitError, match="1,024 samples"):
        sample_curve(Votes.from_labels([[1] * 1025], [1]))
