from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from exactvote import LimitError, Votes, decisions, measure

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("row", [["dog", "cat"], ["cat", "dog"]])
def test_tie_scores_half_regardless_of_voter_order(row):
    votes = Votes.from_labels([row], ["cat"])
    assert (measure(votes).accuracy, measure(votes).tied) == (Fraction(1, 2), 1)
    assert decisions(votes)[0].ties == 2
    assert decisions(votes)[0].answer == decisions(Votes.from_labels([sorted(row)]))[0].answer


def test_tie_break_is_uniform_and_independent_of_case_order():
    votes = Votes.from_labels([["b", "a", "c"]] * 3000, ["c"] * 3000)
    counts = Counter(decision.answer for decision in decisions(votes))
    assert measure(votes).accuracy == Fraction(1, 3)
    assert all(abs(counts[label] - 1000) < 80 for label in "abc")
    assert decisions(votes.take(np.arange(3000)[::-1]))[::-1] == decisions(votes)


def test_decisions_warn_of_spelling_only_when_voters_share_no_label(recwarn):
    decisions(Votes.from_labels({"a": list("xyxyx"), "b": list("yxyxx")}))
    assert not recwarn
    result = decisions(Votes.from_labels({"a": list("xyx"), "b": list("pqp")}))
    assert "check the spelling" in result.warnings[0]


def test_decisions_keep_numeric_text_labels_distinct():
    votes = Votes.from_labels([["4", "4", "04"]], ["04"])
    assert (measure(votes).accuracy, decisions(votes)[0].answer) == (0, "4")


def test_error_names_case_when_coordinate_exceeds_limit():
    with pytest.raises(LimitError, match="case 'far'"):
        decisions(Votes.from_points([[(0, 0)], [(1e300, 0)]], cases=["near", "far"]), 1)
