"""Tallies of labels: the highest score on a case wins, and a portable hash breaks ties."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...formatting import format_count
from ...rational import format_value
from ..arrays import BoolArray, IntArray, build_index_map, mark_run_starts
from ..values import normalize_label
from ..votes import Votes
from .tally import Tally, sum_by_key

type Hashes = NDArray[np.uint64]


class LabelGroups(NamedTuple):
    """A label group is one label on one case. Groups are sorted by case; scores are >= 0."""

    case: IntArray
    label: IntArray
    score: IntArray


class LabelTally(Tally):
    """``labels`` lists the labels of the votes, then any that can win without a vote."""

    def __init__(
        self, votes: Votes, weights: IntArray | None, labels: Sequence[str], groups: LabelGroups
    ) -> None:
        super().__init__(votes, weights)
        self.labels = labels
        self.label_groups = groups
        self.max_score = self._maximize_per_case(groups.score)
        self.is_leading: BoolArray = groups.score == self.max_score[groups.case]
        self.ties = self.count_groups(self.is_leading)

    def count_groups(self, mask: BoolArray) -> IntArray:
        """Return the number of label groups that ``mask`` selects on each case."""
        return np.bincount(self.label_groups.case[mask], minlength=len(self.votes.cases))

    def _maximize_per_case(self, scores: IntArray) -> IntArray:
        maxima = np.zeros(len(self.votes.cases), np.int64)
        np.maximum.at(maxima, self.label_groups.case, scores)
        return maxima

    @cached_property
    def margin(self) -> IntArray:
        runner_up_score = self._maximize_per_case(self.label_groups.score * ~self.is_leading)
        return np.where(self.ties == 1, self.max_score - runner_up_score, 0)

    @cached_property
    def winners(self) -> IntArray:
        """Each case's label, or 0 without votes. A hash of case id and label breaks ties."""
        case = self.label_groups.case[self.is_leading]
        label = self.label_groups.label[self.is_leading]
        winners = np.zeros(len(self.ties), int)
        winners[case] = label
        is_tied = self.ties[case] > 1
        case, label = case[is_tied], label[is_tied]
        cases, case_index = np.unique(case, return_inverse=True)
        labels, label_index = np.unique(label, return_inverse=True)
        case_hashes = hash_texts(map(self.votes.cases.__getitem__, cases.tolist()))
        priorities = mix_hashes(case_hashes[case_index], self._hash_labels(labels)[label_index])
        selected = np.lexsort([priorities, case])[mark_run_starts(case)]
        winners[case[selected]] = label[selected]
        return winners

    def _hash_labels(self, labels: IntArray) -> Hashes:
        """Hash ``labels`` in normalized form, unless two of them would then be equal."""
        texts = [self.labels[label] for label in labels.tolist()]
        keys = list(map(normalize_label, texts))
        return hash_texts(keys if len(set(keys)) == len(keys) else texts)

    @cached_property
    def members(self) -> BoolArray:
        return np.asarray(self.votes.answer == self.winners[self.votes.case])

    def list_answers(self) -> list[Any]:
        return list(map(self.labels.__getitem__, self.winners.tolist()))

    def diagnose_disagreement(self) -> str | None:
        """Warn only if a voter shares no label: voters who merely disagree use the same labels."""
        case_count = self.count_cases_without_agreement()
        if not case_count:
            return None
        votes = self.votes
        last_voter = np.zeros(len(votes.labels), int)
        last_voter[votes.answer] = votes.voter
        is_shared = np.isin(votes.answer, votes.answer[last_voter[votes.answer] != votes.voter])
        isolated_voters = np.setdiff1d(votes.voter, votes.voter[is_shared])
        if not len(isolated_voters):
            return None
        return (
            f"no two votes agree on {case_count:,} of {format_count(len(self.ties), 'case')}, and "
            f"no other voter uses the labels of {format_value(votes.voters[isolated_voters[0]])}; "
            "check the spelling of the labels"
        )


class PluralityTally(LabelTally):
    """The score of a label group is the total weight of its votes."""

    def __init__(self, votes: Votes, weights: IntArray | None) -> None:
        self._vote_keys = votes.case.astype(np.int64) * len(votes.labels) + votes.answer
        sorted_keys = np.sort(self._vote_keys)
        starts = np.flatnonzero(mark_run_starts(sorted_keys))
        self._group_keys = sorted_keys[starts]
        if weights is None:
            scores = np.diff(starts, append=len(sorted_keys))
        else:
            scores = sum_by_key(self.group_of_vote, weights, len(starts))
        case, label = np.divmod(self._group_keys, len(votes.labels))
        super().__init__(votes, weights, votes.labels, LabelGroups(case, label, scores))
        self.winning_weight = self.max_score  # avoids the cost of breaking ties
        if weights is None:
            self.support = self.max_score

    @cached_property
    def group_of_vote(self) -> IntArray:
        """The index of each vote's label group."""
        return np.searchsorted(self._group_keys, self._vote_keys)


def find_class_indices(votes: Votes, classes: Sequence[str]) -> IntArray:
    """Return the index in ``classes`` of each label of ``votes``, in any spelling, or -1."""
    index_by_text = {text: index for index, text in enumerate(classes)}
    indices = np.array([index_by_text.get(text, -1) for text in votes.labels])
    if not votes.exact_labels:
        is_unmatched = build_index_map(indices[indices >= 0], len(classes)) < 0
        index_by_key = {
            normalize_label(text): i for text, i in index_by_text.items() if is_unmatched[i]
        }
        if index_by_key:
            for label in np.flatnonzero(indices < 0).tolist():
                indices[label] = index_by_key.pop(normalize_label(votes.labels[label]), -1)
    return indices


def hash_texts(texts: Iterable[str]) -> Hashes:
    """Return a 64-bit hash of each of ``texts`` that is the same on every platform."""
    digests = (blake2b(t.encode("utf-8", "surrogatepass"), digest_size=8).digest() for t in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def mix_hashes(first: Hashes, second: Hashes) -> Hashes:
    """Combine ``first`` and ``second`` elementwise with the finalizer of SplitMix64."""
    bits = first * np.uint64(0x9E3779B97F4A7C15) + second
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))
