from fractions import Fraction

import numpy as np
import pytest

from exactvote import Votes, measure
from exactvote.data.rules.subsets import compute_score_denominator
from exactvote.model.joint import iterate_set_bits

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("class_count", [2, 5, 40])
def test_subset_totals_match_measure_across_blocks_and_batches(class_count, strict):
    rng = np.random.default_rng(class_count)
    labels = rng.integers(class_count, size=(600, 14)) * (rng.random((600, 14)) < 0.7)
    votes = Votes.from_labels(np.where(rng.random(labels.shape) < 0.1, np.nan, labels), [0] * 600)
    measured = measure(votes)
    batches = measured.rule.scorer.score_subsets(measured.tally, np.arange(600), strict)
    totals = sum(batch.totals for batch in batches)
    for subset in rng.integers(1, 1 << 14, 200).tolist():
        expected = measure(
            votes.take(voters=list(iterate_set_bits(subset))), strict=strict
        ).accuracy
        assert Fraction(int(totals[subset]), 600 * compute_score_denominator(14)) == expected
