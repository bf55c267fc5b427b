"""The result of aggregating votes, and exact sums of case scores.

A case scores 1/t if the correct answer is among t tied leading answers, and 0 otherwise. A score
is stored as its *tie count*, t or 0, so that arrays of scores are arrays of small integers.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import BoolArray, FloatArray, IntArray
from ..votes import Votes


class Outcome(NamedTuple):
    """The scores and winning weights of some cases, before a strict majority is required."""

    tie_counts: IntArray
    winning_weight: IntArray


class Tally(ABC):
    """The leading answer on each case, before a rule decides whether to abstain.

    ``votes`` are the votes that count. ``weights`` has an entry per vote, or is None if all are 1.
    """

    ties: IntArray
    """The number of leading answers on each case: 1 for a unique winner, 0 without votes."""

    def __init__(self, votes: Votes, weights: IntArray | None) -> None:
        self.votes = votes
        self.weights = weights

    @property
    @abstractmethod
    def members(self) -> BoolArray:
        """Whether each vote supports the answer of its case."""

    @property
    @abstractmethod
    def margin(self) -> IntArray:
        """The lead of each answer over the runner-up. It needs no reference."""

    @abstractmethod
    def list_answers(self) -> list[Any]:
        """Return each case's label, or its point as a tuple."""

    @abstractmethod
    def diagnose_disagreement(self) -> str | None:
        """Return a warning if the voters agree so rarely that the input is probably invalid."""

    @cached_property
    def support(self) -> IntArray:
        """The number of votes that support each answer."""
        return np.bincount(self.votes.case[self.members], minlength=len(self.ties))

    @cached_property
    def winning_weight(self) -> IntArray:
        """The total weight of the votes that support each answer."""
        if self.weights is None:
            return self.support
        return sum_by_key(self.votes.case, self.weights * self.members, len(self.ties))

    def count_cases_without_agreement(self) -> int:
        """Count the cases with several votes of which no two agree; 0 if at most a tenth."""
        vote_counts = np.bincount(self.votes.case, minlength=len(self.ties))
        count = int(((self.ties == vote_counts) & (vote_counts > 1) & (self.support == 1)).sum())
        return count if 10 * count > len(vote_counts) else 0


def filter_votes(votes: Votes, mask: BoolArray) -> Votes:
    """Return the ``votes`` that ``mask`` selects, with all cases and voters retained."""
    if mask.all():
        return votes
    return replace(votes, case=votes.case[mask], voter=votes.voter[mask], answer=votes.answer[mask])


def sum_by_key(keys: IntArray, values: NDArray[Any], key_count: int) -> NDArray[Any]:
    """Sum the integer ``values`` exactly, grouped by ``keys``, which are below ``key_count``."""
    sums = np.zeros(key_count, values.dtype)
    np.add.at(sums, keys, values)
    return sums


def to_integer_scores(tie_counts: IntArray) -> tuple[NDArray[Any], int]:
    """Return the scores that ``tie_counts`` encode, as numerators and a common denominator.

    >>> to_integer_scores(np.array([1, 0, 2, 3]))
    (array([6, 0, 3, 2]), 6)
    """
    distinct = (np.flatnonzero(np.bincount(tie_counts, minlength=1)[1:]) + 1).tolist()
    denominator = lcm(*distinct)
    numerators = np.zeros(max(distinct, default=0) + 1, np.int64 if denominator < 2**32 else object)
    numerators[distinct] = [denominator // tie_count for tie_count in distinct]
    return numerators[tie_counts], denominator


def to_float_scores(tie_counts: IntArray) -> FloatArray:
    """Return the scores that ``tie_counts`` encode as floats, for estimates."""
    return np.asarray((tie_counts > 0) / np.maximum(tie_counts, 1))


def compute_accuracy(tie_counts: IntArray) -> Fraction:
    """Return the mean of the scores that ``tie_counts`` encode."""
    scores, denominator = to_integer_scores(tie_counts)
    return Fraction(int(scores.sum()), denominator * len(tie_counts))


def compute_accuracy_by_key(
    keys: IntArray, tie_counts: IntArray, key_count: int
) -> tuple[Fraction | None, ...]:
    """Group ``tie_counts`` by ``keys`` and return ``key_count`` accuracies, None where empty."""
    scores, denominator = to_integer_scores(tie_counts)
    totals = sum_by_key(keys, scores, key_count).tolist()
    case_counts = np.bincount(keys, minlength=key_count).tolist()
    return tuple(
        Fraction(total, denominator * count) if count else None
        for total, count in zip(totals, case_counts, strict=True)
    )
