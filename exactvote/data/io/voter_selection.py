"""Decide which columns of a wide table contain votes, where their names are not sufficient.

A ``diagnose_`` function returns an error message, or None, and leaves it to the caller to raise.
"""

import re
from itertools import combinations

import numpy as np

from ...formatting import format_names
from ...options import format_option
from ..arrays import sort_unique
from ..values import BINARY_LABELS, normalize_label
from .categorical import DEFAULT_MISSING_VALUES
from .column_names import Role, infer_role, split_words, to_alphanumeric
from .numeric import parse_floats
from .table import EncodedTable, count_code_pairs

VOTE_ROLES = (Role.UNKNOWN, Role.LABEL, Role.VOTER)
TESTED_COLUMN_COUNT = 8

_MAX_TYPICAL_LABELS = 5
_MIN_ROWS_FOR_LONG_TEST = 12
_MIN_ROWS_FOR_AGREEMENT_TEST = 30
_POSSIBLE_VOTER_NAMES = ("time", "target", "reference")
_POSSIBLE_TEXT_VOTER_NAMES = ("weight", "age")  # as numbers they match class indices by accident
_CORRECTNESS_SUFFIXES = ("correct", "match", "acc")
_LIST_ENTRY = re.compile(r"(.*(?:\D|\.\d+))\.(\d+)(\.\D.*)?")  # but v1.0 is a name


def exclude_correctness_columns(table: EncodedTable) -> None:
    """Mark columns of ``table`` such as ``svm_correct``, which score the votes, as metadata."""
    header = table.header
    columns = table.find_nonempty(*VOTE_ROLES)
    score_columns = {
        column
        for column in columns
        if header.names[column].casefold().endswith(_CORRECTNESS_SUFFIXES)
        and split_words(header.names[column])[-1] in _CORRECTNESS_SUFFIXES
        and table.collect_labels([column]) <= BINARY_LABELS.keys()
    }
    if len(score_columns) < len(columns):
        for column in score_columns.difference(header.listed_voters):
            header.roles[column] = Role.METADATA


def include_columns_by_content(table: EncodedTable) -> list[str]:
    """Treat columns of ``table`` such as ``text`` as voters if they have the others' labels.

    Return an error message for each such column that may be a numbered category instead.
    """
    header = table.header
    answer_columns = header.reference + table.find_nonempty(*VOTE_ROLES)
    columns = table.find_nonempty(Role.TOPIC, Role.SUBJECT, Role.METADATA, Role.REFERENCE)
    columns = [c for c in columns if c not in header.extras.values() and _may_be_voter(table, c)]
    labels = table.collect_labels(answer_columns) if columns else set()
    columns = [column for column in columns if table.compute_overlap(column, labels) > 0.5]
    for column in columns:
        header.roles[column] = Role.UNKNOWN
    if table.options.voters is not None:
        return []
    return [
        f"{header.source}: if {header.format_names(column)} describes the cases, pass "
        f"{table.options.format_ignore([header.names[column]])}; if it is a voter, pass "
        f"{header.format_option('voters', table.find_nonempty(*VOTE_ROLES))}"
        for column in columns
        if _is_numeric(table, column) and _are_unrelated(table, column, answer_columns[0])
    ]


def _may_be_voter(table: EncodedTable, column: int) -> bool:
    header = table.header
    name = to_alphanumeric(header.names[column])
    role = header.roles[column]
    if role in (Role.TOPIC, Role.SUBJECT):
        has_ids = header.case or header.find_by_role(Role.CASE)
        may_be_ids = not has_ids and (role is Role.SUBJECT or column == 0)
        return name != "task" and not (may_be_ids and table.is_unique(column))
    if role is Role.REFERENCE:
        codes = table.get_codes(column)
        if any(np.array_equal(codes, table.get_codes(other)) for other in header.reference):
            return False
    if name in _POSSIBLE_TEXT_VOTER_NAMES:
        return not _is_numeric(table, column)
    return name in _POSSIBLE_VOTER_NAMES


def _is_numeric(table: EncodedTable, column: int) -> bool:
    return all(label.replace(".", "").isdigit() for label in table.collect_labels([column]))


def _are_unrelated(table: EncodedTable, left: int, right: int) -> bool:
    """Return whether two columns agree about as often as independent columns would, or less."""
    codes = np.stack([table.get_codes(left), table.get_codes(right)])
    codes = codes[:, codes.all(axis=0)]
    row_count = codes.shape[1]
    if row_count < _MIN_ROWS_FOR_AGREEMENT_TEST:
        return False
    keys = list(map(normalize_label, table.vocabulary.get_texts(codes.ravel())))
    left_labels, right_labels = np.unique(keys, return_inverse=True)[1].reshape(2, -1)
    left_counts = np.bincount(left_labels, minlength=right_labels.max() + 1)
    expected_agreements = left_counts[right_labels].sum() / row_count
    return bool((left_labels == right_labels).sum() <= expected_agreements + np.sqrt(row_count))


def find_non_vote_columns(table: EncodedTable) -> list[int]:
    """Return the columns of ``table``, such as comments, that share few labels with the others."""
    columns = table.find_nonempty(*VOTE_ROLES)
    missing = set(map(normalize_label, [*DEFAULT_MISSING_VALUES, *(table.options.missing or ())]))
    if table.options.numbers:
        others = [column for column in columns if not _has_measurements(table, column, missing)]
        return others if len(others) < len(columns) else []
    reference = table.filter_nonempty(table.header.reference)
    columns += reference
    if len(columns) < 2 or table.mark_nonempty_rows(columns).sum() < 2:
        return []
    codes = np.concatenate([table.columns[column].codes for column in columns])
    voters = np.repeat(np.arange(len(columns)), [len(table.columns[c].codes) for c in columns])
    # Label 0 stands for every missing value, and label 1 for every binary value.
    label_by_key = dict.fromkeys(missing, 0) | dict.fromkeys(BINARY_LABELS, 1)
    distinct_codes = np.flatnonzero(np.bincount(codes))
    keys = map(normalize_label, table.vocabulary.get_texts(distinct_codes))
    label_by_code = np.zeros(distinct_codes[-1] + 1, np.int32)
    label_by_code[distinct_codes] = [label_by_key.setdefault(k, len(label_by_key)) for k in keys]
    labels = label_by_code[codes]
    voters = voters[labels > 0]
    labels = labels[labels > 0]

    voter_by_label = np.zeros(len(label_by_key), int)  # any one voter that uses the label
    voter_by_label[labels] = voters
    is_shared = np.zeros(len(label_by_key), bool)
    is_shared[labels[voter_by_label[labels] != voters]] = True
    if reference:
        is_shared[labels[voters == len(columns) - 1]] = True
    else:
        is_shared[1] = True  # a single voter may be the only one to answer 0
    vote_counts = np.bincount(voters, minlength=len(columns))
    shared_counts = np.bincount(voters[is_shared[labels]], minlength=len(columns))
    has_no_shared_label = (vote_counts > 0) & (shared_counts == 0)
    # Row numbers do overlap the labels 0 to 9, but most of their values occur nowhere else.
    exclusive_labels = sort_unique(labels[~is_shared[labels]])
    exclusive_counts = np.bincount(voter_by_label[exclusive_labels], minlength=len(columns))
    has_many_labels = exclusive_counts > max(is_shared.sum(), _MAX_TYPICAL_LABELS)
    is_row_number = has_many_labels & (2 * exclusive_counts > vote_counts)
    return [columns[index] for index in np.flatnonzero(has_no_shared_label | is_row_number)]


def _has_measurements(table: EncodedTable, column: int, missing: set[str]) -> bool:
    texts = [text for text in table.get_texts(column) if normalize_label(text) not in missing]
    values = np.sort(parse_floats([text.replace(",", ".") for text in texts]))
    is_unique = len(values) == table.row_count > _MAX_TYPICAL_LABELS
    is_row_number = is_unique and (np.diff(values) == 1).all()
    return 2 * np.isnan(values).sum() <= len(values) and not is_row_number


def diagnose_non_votes(table: EncodedTable, voters: list[int], non_votes: list[int]) -> str | None:
    """Report the columns ``non_votes`` among the columns ``voters`` of ``table``."""
    if not non_votes:
        return None
    header = table.header
    options = table.options
    texts = table.get_texts(non_votes[0])
    message = (
        f"the column {header.format_names(non_votes[0])} of {header.source} shares few values with "
        f"the others (it has {format_names(texts[:3])}), so it is probably not a voter"
    )
    is_numeric = np.isfinite(parse_floats([text.replace(",", ".") for text in texts])).all()
    if not options.numbers and is_numeric and 2 * len(non_votes) > len(voters):
        message += f"; if the votes are measurements, pass {format_option('numbers', True)}"
    elif len(non_votes) < len(voters):
        message += f"; exclude it with {options.format_ignore(header.get_names(non_votes))}"
    return f"{message}; if all are voters, pass {header.format_option('voters', voters)}"


def diagnose_transposed_table(table: EncodedTable, voter: int) -> str | None:
    """Report a ``table`` without case ids whose column ``voter`` is the first and is unique."""
    header = table.header
    if voter != 0 or table.count_distinct(voter) < 2 or not table.is_unique(voter):
        return None
    if header.label or header.axes or len(header.find_by_role(Role.UNKNOWN)) < 2:
        return None
    example = format_names(table.get_texts(voter)[:1])
    return (
        f"{header.source} appears to have one row per voter, such as {example}, and one column per "
        "case; transpose it"
    )


def diagnose_long_table(table: EncodedTable, columns: list[int], has_non_votes: bool) -> str | None:
    """Report two ``columns`` of ``table`` that look like cases and voters: no pair repeats.

    Voters who sometimes agree do repeat their pairs, so only a short table has this by accident.
    ``has_non_votes`` is further evidence, with which any size suffices.
    """
    if has_non_votes:  # a column such as patient is not a voter, but it may identify the cases
        columns = sorted(columns + table.find_nonempty(Role.TOPIC))
    mask = table.mark_nonempty_rows(columns)
    row_count = int(mask.sum())
    has_long_shape = row_count >= _MIN_ROWS_FOR_LONG_TEST and len(columns) <= 4
    if len(columns) < 3 or not (has_non_votes or has_long_shape):
        return None
    complete = [c for c in columns[:TESTED_COLUMN_COUNT] if len(table.columns[c].rows) == row_count]
    repeating = [column for column in complete if 2 * table.count_distinct(column) <= row_count]
    for case, voter in combinations(repeating, 2):
        if count_code_pairs(table.get_codes(case)[mask], table.get_codes(voter)[mask]) == row_count:
            break
    else:
        return None
    header = table.header
    options = [
        format_option("case_column", header.names[case]),
        format_option("voter_column", header.names[voter]),
    ]
    others = [column for column in columns if column not in (case, voter)]
    if len(others) == 1:
        options.append(format_option("label_column", header.names[others[0]]))
    return (
        f"{header.source} appears to have one row per vote; if {header.format_names(case)} (such "
        f"as {format_names(table.get_texts(case)[:1])}) identifies the cases and "
        f"{header.format_names(voter)} (such as {format_names(table.get_texts(voter)[:1])}) the "
        f"voters, pass {' '.join(options)}; if it has one row per case, list the voter columns "
        f"with {format_option('voters')}"
    )


def diagnose_summary_column(table: EncodedTable, voters: list[int]) -> str | None:
    """Report ``voters`` of ``table`` that mix a nested list with columns that may summarize it."""
    header = table.header
    groups: dict[tuple[str, str], list[int]] = {}  # by the prefix and the suffix of the names
    for column in voters:
        name = header.names[column]
        if match := _LIST_ENTRY.fullmatch(name):
            group = groups.setdefault((match[1], match[3] or ""), [])
            if int(match[2][:9]) == len(group):
                group.append(column)
        elif "." in name:
            parent, _, leaf = name.rpartition(".")
            if infer_role(parent.removesuffix("s")) is Role.LABEL:  # votes.a and votes.b
                groups.setdefault((parent, ""), []).append(column)
            elif header.roles[column] is Role.LABEL:  # a.answer and b.answer
                groups.setdefault(("", leaf), []).append(column)
    candidates = [group for group in groups.values() if 1 < len(group) < len(voters)]
    if not candidates:
        return None
    labels = table.collect_labels(header.reference)
    best = max(
        candidates, key=lambda group: (len(table.collect_labels(group) & labels), len(group))
    )
    return (
        f"{header.source} has {format_names(header.get_names(best), 2)} as well as "
        f"{header.format_names(*sorted(set(voters) - set(best)))}; if only the former are voters, "
        f"pass {header.format_option('voters', best)}; otherwise list all voters in that option"
    )
