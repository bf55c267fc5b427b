"""The scoring of labels: a label is correct if it equals the reference."""

from collections.abc import Iterator

import numpy as np

from ..arrays import BoolArray, IntArray
from ..votes import Votes
from .base import Scorer
from .label_tally import LabelTally, PluralityTally
from .subsets import SubsetTotals, score_label_subsets
from .tally import Outcome, Tally, sum_by_key


class LabelScorer(Scorer):
    """A tie of t labels, one of them correct, scores 1/t: the expectation of a random tie-break."""

    def mark_correct_votes(self, votes: Votes) -> BoolArray:
        """Return whether each of ``votes`` equals the reference."""
        return np.asarray(votes.answer == votes.reference[votes.case])

    def score_tally(self, tally: Tally) -> IntArray:
        """Return the number of leaders in ``tally`` where the reference is one, and 0 elsewhere."""
        assert isinstance(tally, LabelTally)
        return tally.ties * tally.count_groups(tally.is_leading & _mark_correct_groups(tally))

    def score_subsets(self, tally: Tally, cases: IntArray, strict: bool) -> Iterator[SubsetTotals]:
        """Score the subsets of a plurality ``tally`` on ``cases``; ``strict`` as in Rule."""
        assert isinstance(tally, PluralityTally)
        return score_label_subsets(tally, self.mark_correct_votes(tally.votes), cases, strict)

    def estimate_costs(self, votes: Votes) -> tuple[int, int]:
        """Return the unit cost, and a tally cost that is linear in ``votes``."""
        return 1, len(votes.case)

    def score_vote_removals(self, tally: Tally) -> Outcome | None:
        """Return the outcome without each vote, if ``tally`` is an unweighted plurality."""
        if not isinstance(tally, PluralityTally) or tally.weights is not None:
            return None
        case, _, vote_count = tally.label_groups
        is_correct = _mark_correct_groups(tally)
        correct_count = sum_by_key(case, vote_count * is_correct, len(tally.ties))[case]
        lead = vote_count - correct_count
        one_behind = tally.count_groups(~is_correct & (lead == -1))[case]
        equal = tally.count_groups(~is_correct & (lead == 0))[case]
        ahead = tally.count_groups(lead > 0)[case]
        # Removing a correct vote raises every lead by 1; removing another lowers its group's lead.
        ahead_after = np.where(is_correct, ahead + equal, ahead - (lead == 1))
        equal_after = np.where(is_correct, one_behind, equal + (lead == 1) - (lead == 0))
        tie_counts = (1 + equal_after) * ((correct_count > is_correct) & (ahead_after == 0))
        support = tally.max_score[case] - (tally.is_leading & (tally.ties[case] == 1))
        return Outcome(tie_counts[tally.group_of_vote], support[tally.group_of_vote])

    def get_reference_classes(self, votes: Votes) -> list[str]:
        """Return the reference label of each case of ``votes``."""
        return list(map(votes.labels.__getitem__, votes.reference.tolist()))


def _mark_correct_groups(tally: LabelTally) -> BoolArray:
    return np.asarray(tally.label_groups.label == tally.votes.reference[tally.label_groups.case])
