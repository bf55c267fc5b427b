"""Detect likely data errors, such as shifted labels, sentinel values and class probabilities."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import compress

import numpy as np

from ...errors import InputError
from ...formatting import format_count, format_names
from ...options import format_option
from ...rational import format_value
from ..arrays import BoolArray, IntArray, sort_unique
from ..sparse import SparseVotes
from ..values import BINARY_LABELS, normalize_label
from .column_names import TRUTH
from .numeric import parse_floats
from .options import ParsedOptions
from .raw_votes import RawVotes

_MAX_WARNINGS = 3  # of each kind
_MAX_DISPLAYED_LABELS = 9
_MIN_CASES = 3  # for evidence of a systematic error
_MAX_PROBABILITY_LENGTH = 40
_SENTINEL_LABEL = re.compile(
    r"null|none|nil|#n/a|n\.a|<na>|-{1,3}|\?{1,3}|-9{2,5}|abstain(ed)?|skip(ped)?|missing|invalid"
    r"|no[ _]?(answer|response|vote)|refus(al|ed)|unpars\w{2,5}|timed?[ _]?out|fail(ed|ure)"
    r"|[\[<]?(\w{1,20}[ _])?error[\]>]?(:.*)?"
)
_SENTINEL_COORDINATES = (0, -1, -99, -999, -9999, 999, 9999)
_INTEGER = re.compile(r"-?[0-9]{1,9}")
_LIST_SEPARATOR = re.compile(r"[\s,;()\[\]]+")
_FRACTION = re.compile(r"0?\.0*[1-9]\d*|\d(\.\d+)?[eE]-\d+", re.ASCII)


def generate_warnings(votes: SparseVotes, options: ParsedOptions) -> Iterator[str]:
    """Yield a warning for each likely error in ``votes``, which were read under ``options``."""
    voter_names = [options.truth or TRUTH, *votes.voters]
    yield from _truncate_list(_find_near_duplicates(voter_names, "voters"))
    if votes.has_reference.any() and not votes.has_reference.all():
        yield from _truncate_list(_find_near_duplicates(votes.cases, "cases"))
    if votes.has_points:
        yield from _truncate_list(_detect_sentinel_points(votes, options))
        return
    is_class = _mark_reference_labels(votes)
    if votes.has_reference.any():
        shift_warnings = _truncate_list(_detect_shifted_labels(votes, is_class))
        yield from shift_warnings or _truncate_list(_detect_disjoint_labels(votes, is_class))
        if sign_warnings := _truncate_list(_detect_signed_labels(votes)):
            yield from sign_warnings
            return  # -1 is then a class, not a sentinel
    if not votes.exact_labels:
        classes = set(compress(votes.labels, is_class))
        yield from _truncate_list(_find_near_duplicates(votes.labels, "labels", classes))
    yield from _detect_sentinel_labels(votes, is_class, options)
    yield from _detect_measurements(votes)


def _truncate_list(warnings: Iterable[str]) -> list[str]:
    messages = list(warnings)
    if len(messages) > _MAX_WARNINGS:
        messages[_MAX_WARNINGS - 1] += f" (and {len(messages) - _MAX_WARNINGS:,} similar)"
    return messages[:_MAX_WARNINGS]


def _find_near_duplicates(
    names: Iterable[str], noun: str, distinct: Collection[str] = ()
) -> Iterator[str]:
    """Yield a warning for each pair of similar ``names``, unless both are in ``distinct``."""
    first_by_key: dict[str, str] = {}
    for name in names:
        first = first_by_key.setdefault(_normalize_loosely(name), name)
        if first != name and not (first in distinct and name in distinct):
            pair = f"{format_value(first)} and {format_value(name)}"
            yield f"{pair} are similar but count as different {noun}"


def _normalize_loosely(name: str) -> str:
    """Remove letter case, a final period and insignificant zeros from ``name``.

    >>> [_normalize_loosely(name) for name in ("Cat.", "04", "1.0", "100")]
    ['cat', '4', '1', '100']
    """
    text = normalize_label(unicodedata.normalize("NFKC", name))
    return (text.lstrip("0") or "0") if text.isdigit() else text


def _mark_reference_labels(votes: SparseVotes) -> BoolArray:
    """Mark the labels that occur in the reference; in a binary reference, mark both 0 and 1."""
    is_class = np.bincount(votes.reference, minlength=len(votes.labels)) > 0
    binary_codes = [code for code, label in enumerate(votes.labels) if label in ("", "0", "1")]
    if is_class.sum() == is_class[binary_codes].sum():
        is_class[binary_codes] = True
    return is_class


def _count_by_voter(votes: SparseVotes, mask: BoolArray) -> IntArray:
    return np.bincount(votes.voter[mask], minlength=len(votes.voters))


def _detect_disjoint_labels(votes: SparseVotes, is_class: BoolArray) -> Iterator[str]:
    """Find the voters that never use a label of the reference."""
    is_disjoint = _count_by_voter(votes, is_class[votes.answer]) == 0
    if not is_disjoint.any():
        return
    example_labels = np.zeros(len(votes.voters), int)
    example_labels[votes.voter] = votes.answer
    min_count = 1 if is_disjoint.all() else _MIN_CASES  # one error of one voter is no evidence
    scored_counts = _count_by_voter(votes, votes.has_reference[votes.case])
    reference_example = format_value(votes.labels[votes.reference.max()])
    for voter in np.flatnonzero(is_disjoint & (scored_counts >= min_count)):
        yield (
            f"the labels of voter {format_value(votes.voters[voter])}, such as "
            f"{format_value(votes.labels[example_labels[voter]])}, never occur in the reference, "
            f"which has labels such as {reference_example}"
        )


def _detect_shifted_labels(votes: SparseVotes, is_class: BoolArray) -> Iterator[str]:
    """Find zero-based class indices against a one-based reference, or the reverse."""
    classes = compress(votes.labels[1:], is_class[1:])
    if is_class[1:].all() or not all(map(_INTEGER.fullmatch, classes)):
        return
    keys = map(normalize_label, votes.labels)
    values = np.array([int(key) if _INTEGER.fullmatch(key) else np.nan for key in keys])
    offsets = values[votes.answer] - values[votes.reference][votes.case]
    scored_counts = _count_by_voter(votes, ~np.isnan(offsets))
    correct_counts = _count_by_voter(votes, offsets == 0)
    has_other_labels = _count_by_voter(votes, ~is_class[votes.answer]) > 0
    for offset, direction in (-1, "below"), (1, "above"):
        counts = _count_by_voter(votes, offsets == offset)
        is_dominant = (2 * counts > scored_counts) & (counts > 2 * correct_counts)
        for voter in np.flatnonzero(is_dominant & (counts >= _MIN_CASES) & has_other_labels):
            yield (
                f"the labels of voter {format_value(votes.voters[voter])} look shifted: on "
                f"{counts[voter]:,} of {format_count(int(scored_counts[voter]), 'case')} they are "
                f"1 {direction} the reference, which suggests mixed zero-based and one-based "
                "indices"
            )


def _detect_signed_labels(votes: SparseVotes) -> Iterator[str]:
    """Find the classes -1 and 1 against a reference of 0 and 1, or the reverse."""
    keys = list(map(normalize_label, votes.labels)) if len(votes.labels) == 4 else []
    if sorted(keys) != ["", "-1", "0", "1"]:
        return
    reference = votes.reference[votes.case]
    for label, expected in ("-1", "0"), ("0", "-1"):
        if (votes.reference == keys.index(label)).any():
            continue
        has_label = votes.answer == keys.index(label)
        counts = _count_by_voter(votes, has_label & (reference == keys.index(expected)))
        is_dominant = 2 * counts > _count_by_voter(votes, has_label & (reference != 0))
        lacks_expected = _count_by_voter(votes, votes.answer == keys.index(expected)) == 0
        for voter in np.flatnonzero(is_dominant & (counts >= _MIN_CASES) & lacks_expected):
            yield (
                f"the labels of voter {format_value(votes.voters[voter])} look shifted: it votes "
                f"{label} where the reference has {expected}, and never {expected}"
            )


def _detect_sentinel_labels(
    votes: SparseVotes, is_class: BoolArray, options: ParsedOptions
) -> Iterator[str]:
    """Find labels such as ERROR or -1. Without a reference, -1 among 0 and 1 is a class."""
    candidates = list(compress(votes.labels, (~is_class).tolist()))
    sentinels = [
        c for c in candidates if len(c) < 200 and _SENTINEL_LABEL.fullmatch(normalize_label(c))
    ]
    for label in candidates:
        if label.startswith("-1") and normalize_label(label) == "-1":
            others = {normalize_label(other) for other in votes.labels[1:] if other != label}
            has_negative_class = any(key.startswith("-") and key not in sentinels for key in others)
            if not has_negative_class and (votes.has_reference.any() or not others <= {"0", "1"}):
                sentinels.append(label)
    if sentinels:
        del sentinels[_MAX_DISPLAYED_LABELS:]
        codes = [code for code, label in enumerate(votes.labels) if label in sentinels]
        labels = [votes.labels[code] for code in codes]
        verb = "counts" if len(labels) == 1 else "count"
        yield (
            f"{' and '.join(map(format_value, labels))} {verb} as a label in "
            f"{format_count(int(np.isin(votes.answer, codes).sum()), 'vote')}; if that denotes a "
            f"missing vote, pass {options.format_missing(labels)}"
        )


def _detect_measurements(votes: SparseVotes) -> Iterator[str]:
    labels = votes.labels[1:]
    if len(labels) > max(len(votes.cases), _MIN_CASES) and not votes.exact_labels:
        numbers = parse_floats(labels)
        if np.isfinite(numbers).all() and 2 * np.count_nonzero(numbers % 1) > len(labels):
            yield (
                f"labels such as {format_value(labels[0])} and {format_value(labels[1])} agree "
                "only if they are equal; if they are numeric measurements, pass "
                f"{format_option('numbers', True)}"
            )


def _detect_sentinel_points(votes: SparseVotes, options: ParsedOptions) -> Iterator[str]:
    """Find a point such as 0,0 that one voter gives often and the reference never does."""
    floats = votes.coordinates.floats
    x = floats[votes.answer[:, 0]]
    sentinels = _SENTINEL_COORDINATES[1:] if votes.dimensions == 1 else _SENTINEL_COORDINATES
    indices = np.flatnonzero(np.isin(x, sentinels))
    indices = indices[(floats[votes.answer[indices]] == x[indices, None]).all(axis=1)]
    vote_counts = np.bincount(votes.voter, minlength=len(votes.voters))
    for value in np.unique(x[indices]):
        counts = np.bincount(votes.voter[indices[x[indices] == value]])
        voter = int(counts.argmax())
        _, other_counts = np.unique(x[(votes.voter == voter) & (x != value)], return_counts=True)
        is_frequent = counts[voter] >= max(_MIN_CASES, vote_counts[voter] / 50)
        is_outlier = is_frequent and counts[voter] > 2 * other_counts.max(initial=0)
        if is_outlier and not (floats[votes.reference] == value).all(axis=1).any():
            point = [f"{value:zg}"] * votes.dimensions
            yield (
                f"voter {format_value(votes.voters[voter])} gives the point {','.join(point)} on "
                f"{counts[voter]:,} of its {format_count(int(vote_counts[voter]), 'case')}; if "
                f"that denotes a missing vote, pass {options.format_missing(point)}"
            )


def reject_probabilities(raw: RawVotes, texts: dict[int, str], reference_labels: set[str]) -> None:
    """Raise InputError if voters in ``raw`` give only numbers in [0, 1], some fractional.

    ``texts`` has the text of each answer code. Fractions in ``reference_labels`` are labels.
    """
    vocabulary = raw.vocabulary
    if raw.delimiter == ";":
        texts = {code: text.replace(",", ".") for code, text in texts.items()}
    codes = [code for code, text in texts.items() if _has_fractions(text)]
    if not codes or any(vocabulary.texts[code] in reference_labels for code in codes):
        return
    is_label = np.zeros(len(vocabulary.texts), bool)
    is_label[list(texts)] = [normalize_label(text) not in BINARY_LABELS for text in texts.values()]
    is_label[codes] = False
    label_voters = raw.voters[is_label[raw.answers]]
    is_probability = np.isin(raw.answers, codes) & ~np.isin(raw.voters, label_voters)
    probabilities = vocabulary.get_texts(sort_unique(raw.answers[is_probability]))
    distinct_count = len(set(map(normalize_label, probabilities)) - {"0.5"})  # 0.5 may denote a tie
    if distinct_count >= (1 if reference_labels else 3):
        voter = format_value(vocabulary.texts[raw.voters[is_probability.argmax()]])
        raise InputError(
            f"{raw.locate_first(is_probability)}: voter {voter} gives "
            f"{format_names(probabilities[:3])}, which look like class probabilities; save each "
            f"voter's predicted label instead, or pass {format_option('exact_labels', True)} if "
            "these are labels"
        )


def _has_fractions(text: str) -> bool:
    """Return whether ``text`` is one or more numbers in [0, 1], of which some are fractional.

    >>> [_has_fractions(text) for text in ("0.25", "[0.1 0.9]", "1e-05", "1.0", "1.5", "0,1,2")]
    [True, True, True, False, False, False]
    """
    if text[0] not in "0123456789.[(" or text.isdigit():
        return False
    parts = _LIST_SEPARATOR.split(text.strip("[]() "))
    others = [p for p in parts if len(p) >= _MAX_PROBABILITY_LENGTH or not _FRACTION.fullmatch(p)]
    has_fraction = len(others) < len(parts)
    return has_fraction and all(normalize_label(part) in BINARY_LABELS for part in others)
