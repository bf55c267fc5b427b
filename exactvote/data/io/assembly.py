"""Build ``SparseVotes`` from raw votes: drop missing and duplicate answers, and assign groups."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import InputError, LimitError
from ...formatting import format_names, join_abbreviated
from ...options import format_option
from ...rational import format_value
from ..arrays import IntArray, build_index_map, deduplicate_codes, mark_run_starts, sort_unique
from ..sparse import SparseVotes, mark_answered
from ..values import BINARY_LABELS, map_canonical_spellings, normalize_label
from .categorical import BLANK, DEFAULT_MISSING_VALUES
from .diagnostics import generate_warnings, reject_probabilities
from .numeric import parse_floats
from .options import ParsedOptions, ReaderState
from .raw_votes import REFERENCE, RawVotes

MAX_VOTERS = 100_000
MAX_VOTES = 50_000_000
MAX_DIMENSIONS = 3

_MIN_INFERRED_GROUPS = 8  # fewer prefixes are splits, sites or data sets
_MIN_CLASS_PURITY = 0.9


class _Labels(NamedTuple):
    """The blank and then the sorted labels, as texts and as the original Python values."""

    texts: tuple[str, ...] = ()
    values: tuple[object, ...] = ()


def assemble_votes(raw: RawVotes, state: ReaderState) -> SparseVotes:
    """Build the votes from ``raw`` under ``state``, with the summary line and the warnings."""
    vocabulary = state.vocabulary
    case_codes = deduplicate_codes(raw.row_cases)
    voter_codes = _select_voters(raw, state)
    _validate_size(raw, len(case_codes), len(voter_codes), state.is_batch)
    case_by_row = build_index_map(case_codes, len(vocabulary.texts))[raw.row_cases]
    # The reference gets index 0, so that one pass deduplicates its answers and the votes.
    voter_by_code = build_index_map(np.append(REFERENCE, voter_codes), len(vocabulary.texts))
    raw, labels = _encode_answers(raw.filter_answers(voter_by_code[raw.voters] >= 0), state)
    if raw.deferred_errors:
        raise InputError(raw.deferred_errors[0])
    cases = case_by_row[raw.rows]
    voters = voter_by_code[raw.voters]
    keys = cases.astype(np.int64) * (len(voter_codes) + 1) + voters
    indices = _deduplicate_answers(raw, keys, state)

    is_vote = voters[indices] > 0
    vote_indices = indices[is_vote]
    reference_indices = indices[~is_vote]
    if not len(vote_indices) and not state.is_batch:
        raise InputError(f"{raw.source} has no votes: every answer is missing")
    reference = np.zeros((len(case_codes), *raw.answers.shape[1:]), np.int32)
    reference[cases[reference_indices]] = raw.answers[reference_indices]
    if state.options.right_wrong:
        reference[:] = labels.texts.index("1")
        state.log.references.append("implied (1 is correct, 0 is incorrect)")
    columns = {}
    for name, codes in raw.extra_columns.items():
        case_values = _reduce_by_case(raw, codes, case_by_row, f"values of {format_value(name)}")
        columns[name] = vocabulary.get_texts(case_values)
    votes = SparseVotes(
        vocabulary.get_texts(case_codes),
        vocabulary.get_texts(voter_codes),
        cases[vote_indices],
        voters[vote_indices] - 1,
        raw.answers.take(vote_indices, axis=0),
        reference,
        labels.texts,
        labels.values,
        state.options.exact_labels,
        state.coordinates,
        columns=columns,
    )
    if state.is_batch:
        return votes
    group_codes = _reduce_by_case(raw, raw.row_groups, case_by_row, "groups")
    votes = _assign_groups(votes, group_codes, state.options)
    warnings = (*state.log.warnings, *generate_warnings(votes, state.options))
    return replace(votes, reading=state.log.format_summary(raw.source, votes), warnings=warnings)


def _select_voters(raw: RawVotes, state: ReaderState) -> IntArray:
    """Return the codes of the voters in the option ``voters``, or of all voters."""
    codes = deduplicate_codes(raw.voter_codes)
    names = state.options.voters
    if names is None:
        return codes
    code_by_name = dict(zip(raw.vocabulary.get_texts(codes), codes, strict=True))
    for name in names:
        if name not in code_by_name:
            available = format_names(code_by_name)
            raise InputError(f"{raw.source} has no voter {format_value(name)}; it has {available}")
    if excluded := sorted(code_by_name.keys() - set(names)):
        state.log.notes.append(f"excluded voters: {format_names(excluded, 5)}")
    return np.array([code_by_name[name] for name in dict.fromkeys(names)], np.int32)


def _validate_size(raw: RawVotes, case_count: int, voter_count: int, is_batch: bool) -> None:
    if not voter_count or not (case_count or is_batch):
        raise InputError(f"{raw.source} has no {'voters' if case_count else 'rows of votes'}")
    if voter_count > MAX_VOTERS:
        raise LimitError(f"{raw.source} has {voter_count:,} voters; the limit is {MAX_VOTERS:,}")
    if len(raw.rows) > MAX_VOTES:
        raise LimitError(f"{raw.source} has {len(raw.rows):,} votes; the limit is {MAX_VOTES:,}")
    if raw.answers.ndim == 2 and raw.answers.shape[1] > MAX_DIMENSIONS and len(raw.rows):
        raise InputError(
            f"a point must have 1 to {MAX_DIMENSIONS} coordinates, got {raw.answers.shape[1]} on "
            f"{raw.format_case(raw.rows[0])}"
        )


def _encode_answers(raw: RawVotes, state: ReaderState) -> tuple[RawVotes, _Labels]:
    """Drop the missing answers, and encode the others as ``SparseVotes`` does."""
    if raw.answers.ndim == 1 and not state.options.numbers:
        raw, labels = _encode_labels(raw, state)
        return raw.filter_answers(mark_answered(raw.answers)), labels
    if state.options.right_wrong:
        flag = format_option("right_wrong", True)
        raise InputError(f"{flag} requires labels, but {raw.source} contains points")
    if raw.answers.ndim == 1:
        if raw.deferred_errors:
            raise InputError(raw.deferred_errors[0])
        raw = _convert_labels_to_points(raw, state)
    return _drop_missing_points(raw.filter_answers(mark_answered(raw.answers)), state), _Labels()


def _encode_labels(raw: RawVotes, state: ReaderState) -> tuple[RawVotes, _Labels]:
    """Replace each answer by its rank among the labels, or by 0 if it is a missing value."""
    vocabulary = state.vocabulary
    options = state.options
    counts = np.bincount(raw.answers, minlength=1)
    codes = np.flatnonzero(counts[1:]) + 1
    texts = dict(zip(codes.tolist(), vocabulary.get_texts(codes), strict=True))
    reference_labels = set(vocabulary.get_texts(sort_unique(raw.answers[raw.voters == REFERENCE])))
    for code in _find_missing_codes(raw, texts, reference_labels, state):
        state.log.missing_counts[format_names([texts.pop(code)])] += int(counts[code])
    if options.right_wrong:
        label_by_text = _parse_correctness(raw, texts)
    elif options.exact_labels:
        label_by_text = {text: text for text in texts.values()}
    else:
        if not state.is_batch:
            reject_probabilities(raw, texts, reference_labels)
        text_counts = dict(zip(texts.values(), counts[list(texts)].tolist(), strict=True))
        label_by_text = map_canonical_spellings(text_counts, reference_labels)
        state.log.notes.extend(_describe_spellings(label_by_text, reference_labels))
    labels = ["0", "1"] if options.right_wrong else sorted(set(label_by_text.values()))
    rank_by_label = {label: rank for rank, label in enumerate(labels, 1)}
    rank_by_code = np.zeros(len(vocabulary.texts), np.int32)
    rank_by_code[list(texts)] = [rank_by_label[label_by_text[text]] for text in texts.values()]
    values: Sequence[object] = labels
    if value_by_code := _collect_python_values(raw):
        values = [value_by_code.get(vocabulary.get(label, BLANK), label) for label in labels]
    return replace(raw, answers=rank_by_code[raw.answers]), _Labels(("", *labels), (None, *values))


def _find_missing_codes(
    raw: RawVotes, texts: dict[int, str], reference_labels: set[str], state: ReaderState
) -> list[int]:
    """Return the codes in ``texts`` that denote a missing vote.

    The default missing values apply in addition to the declared ones, except those that are
    among ``reference_labels``.
    """
    missing = state.options.missing
    declared = set(map(normalize_label, missing or ()))
    defaults = set(map(normalize_label, DEFAULT_MISSING_VALUES)) - declared
    if missing is not None and (not declared or "" in declared):
        defaults = set()
    for label in sorted(label for label in reference_labels if label.casefold() in defaults):
        if missing is None:
            mask = (raw.voters == REFERENCE) & (raw.answers == raw.vocabulary[label])
            raise InputError(
                f"{raw.locate_first(mask)} has the ambiguous reference {format_value(label)}; pass "
                f"{format_option('missing', [label])} if it is a missing value, or "
                f"{format_option('missing', [''])} if it is a label"
            )
        defaults.discard(label.casefold())
        state.log.notes.append(f"{format_names([label])} is a label, as in the reference")
    return [
        code
        for code, text in texts.items()
        if text.casefold() in defaults or (declared and normalize_label(text) in declared)
    ]


def _describe_spellings(label_by_text: dict[str, str], reference_labels: set[str]) -> Iterator[str]:
    if merged := sorted((text, label) for text, label in label_by_text.items() if text != label):
        examples = (f"{format_names([text])} as {format_names([label])}" for text, label in merged)
        yield f"spellings merged: {join_abbreviated(examples, 3)}"
    key_counts = Counter(map(normalize_label, reference_labels))
    if len(key_counts) < len(reference_labels):
        variants = [text for text in reference_labels if key_counts[normalize_label(text)] > 1]
        names = format_names(sorted(variants, key=lambda text: (normalize_label(text), text)), 4)
        yield f"spellings kept distinct, as in the reference: {names}"


def _collect_python_values(raw: RawVotes) -> dict[int, object]:
    """Return each label's first value, but prefer an int to a float that a null has caused."""
    values: dict[int, object] = {}
    for series in raw.label_series:
        for code, entry in zip(series.value_codes.tolist(), series.values, strict=True):
            value = entry.item() if isinstance(entry, np.number | np.bool_ | np.str_) else entry
            if code not in values or (type(values[code]) is float and type(value) is int):
                values[code] = value
    values.pop(BLANK, None)
    return values


def _parse_correctness(raw: RawVotes, texts: dict[int, str]) -> dict[str, str]:
    """Map each of ``texts`` to "1" or "0", for the option ``right_wrong``."""
    flag = format_option("right_wrong", True)
    if (raw.voters == REFERENCE).any():
        raise InputError(f"{flag} requires votes without a reference, but {raw.source} has one")
    for code, text in texts.items():
        if normalize_label(text) not in BINARY_LABELS:
            location = raw.locate_first(raw.answers == code)
            raise InputError(f"{location}: {flag} requires 1 or 0, got {format_value(text)}")
    return {text: BINARY_LABELS[normalize_label(text)] for text in texts.values()}


def _convert_labels_to_points(raw: RawVotes, state: ReaderState) -> RawVotes:
    """Parse the labels as one-dimensional points."""
    codes = sort_unique(raw.answers)

    def locate_label(index: int) -> str:
        return f"an answer in {raw.locate_first(raw.answers == codes[index])}"

    parser = state.create_coordinate_parser(raw.delimiter)
    coordinates = np.zeros(len(raw.vocabulary.texts), np.int32)
    try:
        coordinates[codes] = parser.parse_cells(list(raw.vocabulary.get_texts(codes)), locate_label)
    except InputError as error:
        raise type(error)(f"a diameter or tolerance requires points or numbers: {error}") from None
    answers = coordinates[raw.answers, None]
    state.log.missing_counts["marked as missing"] += int((answers == 0).sum())
    return replace(raw, answers=answers)


def _drop_missing_points(raw: RawVotes, state: ReaderState) -> RawVotes:
    """Drop the points in the option ``missing``, written as ``0,0`` or as ``-1`` for all axes."""
    texts = state.options.missing or ()
    entries = (parse_floats(text.strip("()").replace(",", " ").split()) for text in texts)
    numbers = np.array([value for entry in entries if np.isfinite(entry).all() for value in entry])
    if not len(numbers):
        return raw
    points = state.coordinates.floats[raw.answers]
    dimensions = points.shape[1]
    is_missing = np.zeros(len(points), bool)
    while len(numbers):
        sentinel = numbers[:dimensions]
        if len(sentinel) < dimensions or not (points == sentinel).all(axis=1).any():
            sentinel = numbers[:1]
        is_match = (points == sentinel).all(axis=1) & ~is_missing
        text = ",".join(str(value).removesuffix(".0") for value in np.resize(sentinel, dimensions))
        state.log.missing_counts[f"at {text}"] += int(is_match.sum())
        is_missing |= is_match
        numbers = numbers[len(sentinel) :]
    return raw.filter_answers(~is_missing)


def _deduplicate_answers(raw: RawVotes, keys: IntArray, state: ReaderState) -> IntArray:
    """Return the index of one answer per key, sorted by key. Answers with one key must be equal."""
    order = np.argsort(keys, kind="stable")
    is_first = mark_run_starts(keys[order])
    duplicates = np.flatnonzero(~is_first)
    earlier = order[duplicates - 1]
    later = order[duplicates]
    if raw.answers.ndim == 1:
        is_conflict = raw.answers[earlier] != raw.answers[later]
    else:
        is_unequal = state.coordinates.mark_unequal(raw.answers[earlier], raw.answers[later])
        is_conflict = is_unequal.any(axis=1)
    if is_conflict.any():
        hint = raw.conflict_hint if state.has_multiple_files else ""
        raise _build_conflict_error(raw, earlier[is_conflict][0], later[is_conflict][0], hint)
    if duplicate_count := np.count_nonzero(raw.voters[later] != REFERENCE):
        state.log.notes.append(f"duplicate votes counted once: {duplicate_count:,}")
    return order[is_first]


def _build_conflict_error(raw: RawVotes, earlier: int, later: int, hint: str) -> InputError:
    code = raw.voters[later]
    name = format_value(raw.vocabulary.texts[code])
    subject = "the reference" if code == REFERENCE else f"voter {name}"
    case = raw.format_case(raw.rows[later])
    locations = " and ".join(raw.locate_row(raw.rows[index]) for index in (earlier, later))
    hint = hint or f"remove one, or list all id columns in {format_option('case_column')}"
    return InputError(f"{subject} has two different answers on {case} ({locations}); {hint}")


def _reduce_by_case(raw: RawVotes, codes: IntArray, case_by_row: IntArray, noun: str) -> IntArray:
    """Return the one non-blank code that each case has in ``codes``, or 0 if it has none."""
    rows = np.flatnonzero((codes != BLANK) & (case_by_row >= 0))
    case_codes = np.zeros(case_by_row.max(initial=-1) + 1, np.int32)
    case_codes[case_by_row[rows]] = codes[rows]
    conflicts = rows[case_codes[case_by_row[rows]] != codes[rows]]
    if len(conflicts):
        row = conflicts[0]
        pair = codes[row], case_codes[case_by_row[row]]
        texts = format_names(raw.vocabulary.texts[code] for code in pair)
        raise InputError(f"{raw.locate_row(row)}: {raw.format_case(row)} has two {noun}: {texts}")
    return case_codes


def _assign_groups(votes: SparseVotes, codes: IntArray, options: ParsedOptions) -> SparseVotes:
    """Group the cases by ``group_prefix``, else by their group ``codes``, else by their ids."""
    if options.group_prefix is not None:
        return replace(votes, groups=_group_by_prefix(votes.cases, options.group_prefix))
    if codes.any():  # each case without a group gets a distinct negative one
        return replace(votes, groups=np.where(codes, codes, -1 - np.arange(len(codes))))
    groups = _infer_groups(votes) if options.infer_groups else None
    return replace(votes, groups=groups, groups_guessed=groups is not None)


def _group_by_prefix(cases: Sequence[str], separator: str) -> IntArray:
    """Group ``cases`` by the part of their id before the last ``separator``.

    >>> _group_by_prefix(["car/1", "bird/1", "car/2"], "/").tolist()
    [0, 1, 0]
    """
    for case in cases:
        if not separator or separator not in case:
            raise InputError(
                f"{format_option('group_prefix')} must occur in every case id, got "
                f"{format_value(separator)} and case {format_value(case)}"
            )
    return _factorize_texts([case.rpartition(separator)[0] for case in cases])


def _infer_groups(votes: SparseVotes) -> IntArray | None:
    """Return the groups that ids such as ``video/frame`` suggest, or None."""
    separator = next((s for s in "/\\" if all(s in case for case in votes.cases)), None)
    if separator is None:
        return None
    groups = _group_by_prefix(votes.cases, separator)
    if not _MIN_INFERRED_GROUPS <= groups.max() + 1 < len(groups):
        return None
    directories = [case.rsplit(separator, 2)[-2] for case in votes.cases]
    return None if not votes.has_points and _are_class_directories(directories, votes) else groups


def _are_class_directories(directories: list[str], votes: SparseVotes) -> bool:
    """Test for a bijection: a video may have one class too, but then several share that class."""
    mask = votes.has_reference
    if not mask.any():
        names = set(map(normalize_label, set(directories)))
        class_names = names & set(map(normalize_label, votes.labels))
        return len(class_names) >= _MIN_CLASS_PURITY * len(names)
    indices = _factorize_texts(directories)[mask].astype(np.int64)
    label_count = len(votes.labels)
    pairs, counts = np.unique(indices * label_count + votes.reference[mask], return_counts=True)
    for marginal in np.divmod(pairs, label_count):
        mode_counts = np.zeros(marginal.max() + 1, int)
        np.maximum.at(mode_counts, marginal, counts)
        if mode_counts.sum() < _MIN_CLASS_PURITY * len(indices):
            return False
    return True


def _factorize_texts(texts: list[str]) -> IntArray:
    index_by_text = {text: index for index, text in enumerate(dict.fromkeys(texts))}
    return np.fromiter(map(index_by_text.__getitem__, texts), np.int32, len(texts))
