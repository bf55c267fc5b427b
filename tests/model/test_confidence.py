from fractions import Fraction
from math import comb

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import beta

from exactvote import InputError, accuracy_ranges

counts = st.integers(0, 40).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total)))
GRID_STEP = Fraction(1, 10_000)
ALPHA = Fraction(1, 40)


def compute_tail(correct, total, p):
    return sum(comb(total, k) * p**k * (1 - p) ** (total - k) for k in range(correct, total + 1))


@given(counts)
@example((1, 1))  # the tail probability equals ALPHA
def test_accuracy_ranges_returns_last_grid_point_with_small_tail(count):
    correct, total = count
    [(low, high)] = accuracy_ranges([count])
    for successes, limit in (correct, low), (total - correct, 1 - high):
        assert compute_tail(successes, total, limit + GRID_STEP) > ALPHA
        assert limit == 0 or compute_tail(successes, total, limit) <= ALPHA


@given(counts, st.integers(1, 40))
def test_accuracy_ranges_matches_hypergeometric_test_when_batch_is_given(count, batch):
    correct, total = count

    def is_plausible(batch_correct):
        pooled = correct + batch_correct
        masses = [comb(total, k) * comb(batch, pooled - k) for k in range(pooled + 1)]
        return min(sum(masses[correct:]), sum(masses[: correct + 1])) > ALPHA * sum(masses)

    plausible = [Fraction(k, batch) for k in range(batch + 1) if is_plausible(k)]
    assert accuracy_ranges([count], batch=batch) == [(plausible[0], plausible[-1])]


def test_accuracy_ranges_matches_scipy_when_counts_are_large():
    [(low, _)] = accuracy_ranges([(812_345, 10**6)], 0.99)
    assert low <= beta.ppf(0.005, 812_345, 10**6 - 812_344) < low + GRID_STEP


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[(5, 4)]], "count 1 must have correct <= total, got 5 of 4"),
        ([[(1, 2, 3)]], r"count 1 must be \(correct, total\), got \(1, 2, 3\)"),
        ([[(0.5, 2)]], "each entry of count 1 must be an integer >= 0, got 0.5"),
        ([[(1, 2)], 95], "confidence must be between 0 and 1, got 95"),
        ([[(1, 2)], 1], "confidence must be above 0.5 and below 1, got 1"),
        ([[(1, 10**10)]], "count 1 is limited to 1,000,000,000 cases, got 10000000000"),
    ],
)
def test_accuracy_ranges_rejects_invalid_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        accuracy_ranges(*arguments)
