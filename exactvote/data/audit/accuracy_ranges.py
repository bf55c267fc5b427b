"""Each voter's accuracy range on the audited cases, from values, counts or labelled votes."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...certificates.schema import Range
from ...errors import InputError
from ...extremal.dependence.constraints import validate_range
from ...formatting import format_count, format_names
from ...model.confidence import Count, compute_alpha, compute_interval, validate_count
from ...options import format_option, format_parameter
from ...rational import Number, format_value, to_fraction, to_list
from ..analysis.cross_validation import get_group_indices
from ..arrays import IntArray
from ..rules.label_tally import hash_texts, mix_hashes
from ..rules.tally import sum_by_key
from ..values import normalize_label
from ..votes import Votes

_MIN_NUMERIC_ID_AGREEMENT = 0.9  # files sorted by class often agree on equal row numbers
_MIN_DISTINCT_ROWS = 8  # with fewer, equal row frequencies in two files may be a coincidence
_GROUP_WARNING = "cases in a group are not independent, so each group counts as about one case"


class AccuracyRanges(NamedTuple):
    """The assumptions of an audit about the voters."""

    ranges: list[Range]  # for each voter, as proportions of all audited cases
    confidence: Fraction | None  # simultaneous, for the ranges that come from counts
    labelled_case_count: int | None
    warnings: list[str]


def compute_ranges(
    votes: Votes, accuracies: Mapping[str, Any] | Votes, when_voting: bool, confidence: Number
) -> AccuracyRanges:
    """Convert ``accuracies`` to ranges on ``votes``; see ``audit`` for ``when_voting``.

    A count becomes a prediction interval at the simultaneous level ``confidence``.
    """
    alpha = compute_alpha(confidence)
    labelled = None
    warnings: list[str] = []
    if isinstance(accuracies, Votes):
        labelled = _remove_audited_cases(accuracies, votes, warnings)
        values = _count_correct_answers(labelled, votes, warnings)
        when_voting = True
    else:
        values = _align_with_voters(votes, accuracies)
    n = len(votes.voters)
    case_count = len(votes.cases)
    if when_voting:
        sizes = np.bincount(votes.voter, minlength=n).tolist()
        batch_sizes = _compute_effective_sizes(votes, votes.case, votes.voter, n)
    else:
        sizes = [case_count] * n
        cases = np.arange(case_count)
        batch_sizes = _compute_effective_sizes(votes, cases, np.zeros_like(cases), 1) * n
    tail_count = 2 * sum(isinstance(value, Count) for value in values)
    cached_interval = cache(compute_interval)
    ranges = []
    for name, value, size, batch_size in zip(votes.voters, values, sizes, batch_sizes, strict=True):
        if isinstance(value, Count):
            correct, total = validate_count(value, f"the count of {format_value(name)}")
            value = cached_interval(correct, total, alpha / tail_count, max(batch_size, 1))
        low, high = validate_range(value, f"the accuracy of {format_value(name)}")
        ranges.append(Range(low * size / case_count, high * size / case_count))
    has_groups = votes.groups is not None or (labelled is not None and labelled.groups is not None)
    if tail_count and has_groups:
        warnings.append(_GROUP_WARNING + ("" if labelled else "; use counts of independent cases"))
    level = to_fraction(1 - alpha) if tail_count else None
    return AccuracyRanges(ranges, level, len(labelled.cases) if labelled else None, warnings)


def _remove_audited_cases(labelled: Votes, audited: Votes, warnings: list[str]) -> Votes:
    """Return the labelled cases that are not audited: accuracies on the others leak their labels.

    Ids alone are insufficient, since two files may both number their cases from 1. Equal ids denote
    the same cases if their votes agree far more than at random; so do permuted equal rows.
    """
    if labelled.has_points:
        raise InputError("the labelled votes must be labels, like the audited votes, got points")
    if not labelled.has_reference.any():
        raise InputError("the labelled votes must have a reference label on at least 1 case, got 0")
    voters = set(labelled.voters) & set(audited.voters)
    hashes = _hash_cases(labelled, voters)
    audited_hashes = _hash_cases(audited, voters)
    sorted_hashes = np.sort(audited_hashes)
    audited_indices = {name: case for case, name in enumerate(audited.cases)}
    matches = np.array([audited_indices.get(name, -1) for name in labelled.cases])
    is_shared = matches >= 0
    text_id_count = sum(name in audited_indices and not name.isdecimal() for name in labelled.cases)
    frequencies = sorted_hashes.searchsorted(hashes, "right") - sorted_hashes.searchsorted(hashes)
    random_agreement = float(frequencies.mean()) / len(sorted_hashes)
    threshold = max((1 + random_agreement) / 2, 0 if text_id_count else _MIN_NUMERIC_ID_AGREEMENT)
    agreement_count = (hashes[is_shared] == audited_hashes[matches[is_shared]]).sum()
    if not voters or agreement_count < threshold * is_shared.sum():
        is_shared[:] = False
        if text_id_count:
            warnings.append(
                f"the labelled and the audited votes have {format_count(text_id_count, 'case id')} "
                "in common, with different votes, so these are treated as different cases; if they "
                "are the same cases, the accuracies leak their labels"
            )
    is_permutation = np.array_equal(np.sort(hashes), sorted_hashes)
    keep_mask = labelled.has_reference & ~is_shared
    if (is_permutation and len(set(hashes)) >= _MIN_DISTINCT_ROWS) or not keep_mask.any():
        raise InputError(
            "the labelled cases must not be among the audited cases, since their accuracies would "
            "leak the labels; label other cases, or score these with analyze"
        )
    if dropped := int((labelled.has_reference & is_shared).sum()):
        warnings.append(f"excluded {format_count(dropped, 'labelled case')} in the audited set")
    return labelled if keep_mask.all() else labelled.take(cases=keep_mask)


def _hash_cases(votes: Votes, voters: set[str]) -> IntArray:
    """Return a hash of the votes of ``voters`` on each case."""
    label_hashes = hash_texts(map(normalize_label, votes.labels))
    vote_hashes = mix_hashes(hash_texts(votes.voters)[votes.voter], label_hashes[votes.answer])
    vote_hashes *= np.array([name in voters for name in votes.voters])[votes.voter]
    return sum_by_key(votes.case, vote_hashes, len(votes.cases))


def _align_with_voters(votes: Votes, accuracies: Any) -> list[Any]:
    if not hasattr(accuracies, "keys"):
        raise InputError(
            "accuracies must be a mapping keyed by voter name, or labelled Votes, got "
            f"{type(accuracies).__name__}; for a list in the order {format_names(votes.voters)}, "
            "pass dict(zip(votes.voters, accuracies))"
        )
    voters = set(votes.voters)
    entries = accuracies.items()
    if getattr(accuracies, "ndim", 1) == 2 and set(map(str, accuracies.index)) & voters:
        # A data frame with one row per voter.
        entries = zip(accuracies.index, to_list(accuracies, "accuracies"), strict=True)
    values = {str(name): value for name, value in entries}
    option = format_parameter("accuracies")
    if unknown := [name for name in values if name not in voters]:
        raise InputError(
            f"{option} must name the voters {format_names(votes.voters)}, "
            f"got the unknown voter {format_names(unknown)}"
        )
    if missing := [name for name in votes.voters if name not in values]:
        raise InputError(
            f"{option} must include every voter, but omits {format_names(missing)}; use the range "
            "from 0 to 1 for an unknown accuracy, or read the votes with "
            f"{format_option('voters')} to exclude a voter from the vote"
        )
    return [values[name] for name in votes.voters]


def _count_correct_answers(labelled: Votes, votes: Votes, warnings: list[str]) -> list[Any]:
    """Return each voter's Count on the labelled cases that it answered, or else (0, 1)."""
    n = len(labelled.voters)
    is_correct = labelled.answer == labelled.reference[labelled.case]
    correct_counts = np.bincount(labelled.voter[is_correct], minlength=n).tolist()
    totals = np.bincount(labelled.voter, minlength=n).tolist()
    sizes = _compute_effective_sizes(labelled, labelled.case, labelled.voter, n)
    counts = {
        name: Count(round(Fraction(correct_counts[i] * sizes[i], totals[i])), sizes[i])
        for i, name in enumerate(labelled.voters)
        if totals[i]
    }
    missing = [name for name in votes.voters if name not in counts]
    if len(missing) == len(votes.voters):
        raise InputError(
            f"at least one audited voter ({format_names(votes.voters)}) must have a vote on a "
            f"labelled case; the labelled votes have the voters {format_names(labelled.voters)}"
        )
    if missing:
        warnings.append(
            f"accuracy is unconstrained for {format_count(len(missing), 'voter')} with no vote on "
            f"a labelled case: {format_names(missing)}"
        )
    return [counts.get(name, (0, 1)) for name in votes.voters]


def _compute_effective_sizes(votes: Votes, cases: IntArray, voters: IntArray, n: int) -> list[int]:
    """Return Kish's effective sample size of each of ``n`` voters, from (case, voter) pairs.

    It assumes that correctness is perfectly correlated within a group.
    """
    sizes = np.bincount(voters, minlength=n)
    if votes.groups is not None:
        groups = get_group_indices(votes)
        stride = int(groups.max()) + 1
        keys, group_sizes = np.unique(voters * np.int64(stride) + groups[cases], return_counts=True)
        sizes = sizes**2 // np.maximum(sum_by_key(keys // stride, group_sizes**2, n), 1)
    return list(sizes.tolist())
