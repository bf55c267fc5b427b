"""The total score of every subset of the voters. Subset s contains voter i if bit i of s is set."""

from collections.abc import Iterator
from math import lcm
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.weights import compute_majority
from ..arrays import BoolArray, IntArray, mark_run_starts
from .label_tally import PluralityTally
from .tally import sum_by_key

_BATCH_CASES = 255  # so that a byte can count them
_LOW_VOTERS = 11  # a batch's table of their subsets fits in the CPU cache

type Masks = NDArray[np.uint32]
type Bytes = NDArray[np.uint8]


class SubsetTotals(NamedTuple):
    """Each subset's total score on a batch of cases, over ``compute_score_denominator``."""

    case_count: int
    totals: IntArray


class _VoterMasks(NamedTuple):
    """For each case, sets of voters as bitmasks."""

    correct: Masks
    singletons: Masks
    """The incorrect voters with whom no other voter agrees."""
    competitors: Masks
    """A row of the incorrect label groups with two or more votes, padded with zeros."""


def compute_score_denominator(voter_count: int) -> int:
    """Return a common denominator of all the scores that ``voter_count`` voters can produce."""
    return lcm(*range(1, voter_count + 1))


def iter_batches(items: IntArray, size: int) -> Iterator[IntArray]:
    """Yield consecutive slices of ``items`` with at most ``size`` entries."""
    return (items[start : start + size] for start in range(0, len(items), size))


def score_label_subsets(
    tally: PluralityTally, is_correct: BoolArray, cases: IntArray, strict: bool
) -> Iterator[SubsetTotals]:
    """Score each voter subset of ``tally`` on batches of ``cases``.

    ``is_correct`` has an entry per vote. ``strict`` requires a majority of the subset.
    """
    n = len(tally.votes.voters)
    masks = _build_voter_masks(tally, is_correct)
    # A batch costs less if all its cases have few competitors.
    cases = cases[np.argsort(np.count_nonzero(masks.competitors[cases], axis=1))]
    for batch in iter_batches(cases, _BATCH_CASES):
        blocks = _compute_tie_counts(_VoterMasks(*(field[batch] for field in masks)), n, strict)
        yield SubsetTotals(len(batch), np.concatenate([_sum_scores(block, n) for block in blocks]))


def _build_voter_masks(tally: PluralityTally, is_correct: BoolArray) -> _VoterMasks:
    votes, groups = tally.votes, tally.label_groups
    bits = np.uint32(1) << votes.voter.astype(np.uint32)
    is_singleton = ~is_correct & (groups.score[tally.group_of_vote] == 1)
    correct = sum_by_key(votes.case, bits * is_correct, len(votes.cases))
    singletons = sum_by_key(votes.case, bits * is_singleton, len(votes.cases))
    masks = sum_by_key(tally.group_of_vote, bits * ~(is_correct | is_singleton), len(groups.case))
    case = groups.case[masks > 0]
    index = np.arange(len(case))
    slot = index - np.maximum.accumulate(index * mark_run_starts(case))
    competitors = np.zeros((len(votes.cases), slot.max(initial=0) + 1), np.uint32)
    competitors[case, slot] = masks[masks > 0]
    return _VoterMasks(correct, singletons, competitors)


def _compute_tie_counts(masks: _VoterMasks, n: int, strict: bool) -> Iterator[Bytes]:
    """Yield a table of tie counts, cases by subsets, for each block of subsets.

    Every vote count is a sum over voters. The counts for the subsets of the low voters are
    tabulated once, and each subset of the high voters adds one number per case to them.
    """
    block_size = 1 << min(n, _LOW_VOTERS)
    low = np.arange(block_size, dtype=np.uint32)
    competitors = masks.competitors.T[masks.competitors.any(axis=0)]
    low_correct = _count_members(masks.correct, low)
    low_singletons = _count_members(masks.singletons, low)
    low_leads = _count_members(competitors, low) - low_correct
    for high in np.arange(0, 1 << n, block_size, dtype=np.uint32)[:, None]:
        high_correct = _count_members(masks.correct, high)
        if strict:
            majority = compute_majority(np.bitwise_count(low | high).view(np.int8))
            yield (low_correct + high_correct >= majority).view(np.uint8)
            continue
        is_leading = low_correct > -high_correct  # at least one voter must be correct
        tied_count = (low_singletons + _count_members(masks.singletons, high)).view(np.uint8)
        tied_count *= (low_correct == 1 - high_correct).view(np.uint8)
        high_deficits = high_correct - _count_members(competitors, high)
        for lead, deficit in zip(low_leads, high_deficits, strict=True):
            is_leading &= lead <= deficit
            tied_count += (lead == deficit).view(np.uint8)
        yield (tied_count + 1) * is_leading.view(np.uint8)


def _count_members(masks: Masks, subsets: Masks) -> IntArray:
    return np.asarray(np.bitwise_count(masks[..., None] & subsets), np.int8)


def _sum_scores(tie_counts: Bytes, n: int) -> IntArray:
    denominator = compute_score_denominator(n)
    win_counts = (tie_counts == 1).view(np.uint8).sum(axis=0, dtype=np.uint8)
    totals: IntArray = win_counts.astype(np.int64) * denominator
    tied_cells = np.flatnonzero(tie_counts > 1)
    scores = denominator // np.arange(1, n + 1)
    np.add.at(totals, tied_cells & (len(totals) - 1), scores[tie_counts.ravel()[tied_cells] - 1])
    return totals
