"""Extract the votes from a wide table, which has one row per case and one column per voter."""

import re
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...formatting import format_names
from ...options import format_option
from ...rational import format_value
from ..arrays import IntArray, sort_unique
from .axis_names import find_axis_pair
from .column_names import (
    Role,
    infer_role,
    is_explicit_reference,
    is_reference_voter,
    may_be_reference,
    normalize_name,
    to_alphanumeric,
)
from .column_selection import (
    AnswerColumns,
    apply_case_pattern,
    collect_votes,
    encode_cases,
    find_key_extensions,
    find_label_column,
    format_duplicate_case,
    rank_case_columns,
)
from .header import BY_ROW, Header
from .options import ReadLog
from .raw_votes import RawVotes
from .table import EncodedTable
from .voter_selection import (
    VOTE_ROLES,
    diagnose_long_table,
    diagnose_non_votes,
    diagnose_summary_column,
    diagnose_transposed_table,
    exclude_correctness_columns,
    find_non_vote_columns,
    include_columns_by_content,
)

type VoterColumns = dict[str, list[int]]
"""For each voter, the column of its labels or the columns of its coordinates."""

_UNITS_ROW = re.compile(r"-+|units?|[(\[](-|id|no\.?|text|units?)[)\]]", re.IGNORECASE)
_TOTALS_ROW = re.compile(r"(totals?|sum|mean|average|accuracy):?", re.IGNORECASE)
_POSSIBLE_VOTER_ID_ROLES = (Role.UNKNOWN, Role.OTHER_ID, Role.SUBJECT)
_RUN_ID_NAMES = ("seed", "fold", "epoch", "prompt", "source")


def extract_wide_votes(table: EncodedTable, log: ReadLog, file_voter: str | None) -> RawVotes:
    """Return the votes in ``table``, and add to ``log``. ``file_voter`` names its only voter."""
    header = table.header
    non_votes, errors = _classify_columns(table)
    case_columns = header.case
    if not case_columns and not header.by_row:
        case_columns = _find_case_column(table, non_votes, file_voter)
    header.mark_assigned(case_columns)
    non_votes = [column for column in non_votes if column not in case_columns]
    row_cases = _encode_row_cases(table, case_columns)
    if case_columns and not table.options.columns["case_column"]:
        _reject_duplicate_cases(table, case_columns[0], row_cases, non_votes)

    hint = ""
    if header.axes:
        voters = _select_point_voters(table, log, file_voter)
        if file_voter is not None and len(voters) > 1:
            example = header.format_option("point_columns", next(iter(voters.values())))
            hint = f"if each file is a voter, select one of its points, as in {example}"
    elif (single_voter := _select_single_voter(table, row_cases, file_voter)) is not None:
        voters = single_voter
    else:
        voters, voter_errors = _select_label_voters(table, non_votes, file_voter)
        errors += voter_errors
        if file_voter is not None and not header.listed_voters:
            hint = f"if each file is a voter, select its votes with {format_option('label_column')}"
    if not voters and not header.reference:
        raise InputError(
            f"{header.source} has no column of votes, only {format_names(header.names)}; specify "
            f"one with {format_option('label_column')}"
        )

    cases = f"case {header.format_names(*case_columns)}" if case_columns else "one case per row"
    if file_voter in voters:
        answer = header.format_names(*voters[file_voter])
        log.layouts.append(f"one file per voter ({cases}; answer {answer})")
    elif voters:
        log.layouts.append(f"a wide table ({cases}; voters {format_names(voters, 5)})")
    voter_codes = table.vocabulary.encode_values(list(voters))
    parts = list(map(AnswerColumns, voter_codes.tolist(), voters.values(), strict=True))
    raw = collect_votes(table, log, row_cases, voter_codes, parts, case_columns)
    return replace(raw, conflict_hint=hint, deferred_errors=errors)


def _classify_columns(table: EncodedTable) -> tuple[list[int], list[str]]:
    """Update the roles from the cells. Return the non-vote columns and the deferred errors."""
    header = table.header
    listed = set(header.listed_voters)
    for column in listed.intersection(header.find_unassigned()):
        header.roles[column] = Role.UNKNOWN
    if header.axes:
        return [], []
    if not table.options.right_wrong:
        exclude_correctness_columns(table)
    if not header.is_only_table and len(table.find_nonempty(*VOTE_ROLES)) == 1:
        return [], []
    errors = [] if header.label else include_columns_by_content(table)
    return [column for column in find_non_vote_columns(table) if column not in listed], errors


def _find_case_column(
    table: EncodedTable, non_votes: list[int], file_voter: str | None
) -> list[int]:
    """Return the column of case ids in a list, which is empty if the rows are the cases."""
    header = table.header
    needs_ids = file_voter is not None
    candidates = rank_case_columns(table)
    ids = [column for column in candidates if header.roles[column] is not Role.ROW_NUMBER]
    row_numbers = [column for column in candidates if column not in ids]
    if ids:
        is_named_case = to_alphanumeric(header.names[ids[0]]) == "case"
        best = ids[0] if is_named_case else max(ids, key=table.count_distinct)
        if needs_ids or header.roles[best] is Role.CASE or table.is_unique(best):
            return [best]
        return [next(filter(table.is_unique, row_numbers), best)]
    if row_numbers and (needs_ids or table.is_unique(row_numbers[0])):
        return row_numbers[:1]
    columns = table.filter_nonempty(range(len(header.names)))
    first = columns[0]
    role = header.roles[first]
    if role in (Role.UNKNOWN, Role.TOPIC) and len(columns) > 1 and table.is_unique(first):
        is_complete = len(table.columns[first].rows) == table.mark_nonempty_rows(columns).sum()
        is_only_non_vote = non_votes == [first] and len(columns) > 2
        is_non_vote = header.axes or role is Role.TOPIC or is_only_non_vote
        if is_complete and first not in header.listed_voters and (needs_ids or is_non_vote):
            return [first]
    if needs_ids and table.encode_row_names is None:
        hint = (
            f"files are joined by case, so pass {format_option('case_column', BY_ROW)} if all have "
            "the same row order, or specify the column of case ids with "
        )
        raise header.build_missing_error("case", hint + format_option("case_column"))
    return []


def _encode_row_cases(table: EncodedTable, case_columns: list[int]) -> IntArray:
    header = table.header
    if case_columns:
        answer_columns = [*header.axes, *header.reference, *header.label]
        if not header.axes:
            answer_columns += header.find_by_role(*VOTE_ROLES)
        row_cases = encode_cases(table, case_columns, table.mark_nonempty_rows(answer_columns))
        _reject_units_and_totals(table, row_cases)
        _reject_second_header(table, case_columns[0])
        return row_cases
    if table.encode_row_names is not None and not header.by_row:
        return apply_case_pattern(table, table.encode_row_names())
    is_data_row = np.ones(table.row_count, bool)
    is_data_row[table.skipped_rows] = False
    # An empty row is a case without votes, unless it is trailing or would count as incorrect.
    is_case = table.mark_nonempty_rows(range(len(header.names)))
    if not table.options.right_wrong:
        is_case = is_data_row & np.logical_or.accumulate(is_case[::-1])[::-1]
    codes = table.vocabulary.encode_values(list(map(str, np.cumsum(is_data_row).tolist())))
    return np.where(is_case, codes, 0)


def _reject_units_and_totals(table: EncodedTable, row_cases: IntArray) -> None:
    """A first row of units or a last row of totals would otherwise be read as a case."""
    rows = np.flatnonzero(row_cases)
    if not len(rows):
        return
    for row, pattern, kind in (rows[0], _UNITS_ROW, "units"), (rows[-1], _TOTALS_ROW, "totals"):
        case_id = table.vocabulary.texts[row_cases[row]]
        if pattern.fullmatch(case_id):
            raise InputError(
                f"{table.locate_row(row)} has the case {format_value(case_id)} and looks like a "
                f"row of {kind}; delete the row, or rename the case"
            )


def _reject_second_header(table: EncodedTable, case: int) -> None:
    """Concatenated tables may have their columns in different orders."""
    names = table.header.names
    rows = np.flatnonzero(table.get_codes(case) == table.vocabulary.get(names[case], -1))
    if not len(rows):
        return
    cells = [table.vocabulary.texts[table.get_codes(c)[rows[0]]] for c in range(len(names))]
    if cells != names and 2 * len(set(cells) & set(names)) > len(names):
        raise InputError(
            f"{table.locate_row(rows[0])} is a second header with different columns; save each "
            "table in a separate file"
        )


def _reject_duplicate_cases(
    table: EncodedTable, case: int, row_cases: IntArray, non_votes: list[int]
) -> None:
    """Rows with the same id are merged, which is incorrect if they are distinct cases or voters."""
    header = table.header
    mask = row_cases != 0
    cases = row_cases[mask]
    if len(sort_unique(cases)) == len(cases):
        return
    name = header.names[case]
    example = format_duplicate_case(table, cases, cases)
    cause = f"{header.source}: {header.format_names(case)} is {example} on several rows"
    label_columns = header.find_by_role(Role.LABEL)
    voters = set() if header.axes else set(table.find_nonempty(*VOTE_ROLES))
    voters -= set(non_votes).difference(label_columns)
    candidates = (set(header.find_unassigned()) - voters).union(header.group)
    if len(voters) == 2:  # one may contain voter numbers, which overlap the labels by accident
        candidates |= {column for column in voters if _may_be_voter_ids(table, column)}
    if extensions := find_key_extensions(table, row_cases, mask, sorted(candidates)):
        column = min(extensions, key=table.is_unique)
        other = header.names[column]
        hint = f"if that is part of the case, pass {format_option('case_column', [name, other])}"
        answer_count = len(header.points if header.axes else voters - {column})
        has_one_answer = answer_count <= 1 or label_columns
        is_run_id = to_alphanumeric(other) in _RUN_ID_NAMES
        may_be_voters = is_run_id or infer_role(other) in _POSSIBLE_VOTER_ID_ROLES
        if has_one_answer and may_be_voters and not table.is_unique(column):
            hint = f"if it identifies voters, pass {format_option('voter_column', other)}; {hint}"
        raise InputError(f"{cause}, which differ in {format_names([other])}; {hint}")
    if infer_role(name) is not Role.CASE:
        raise InputError(
            f"{cause}; if each row is a separate case, pass {table.options.format_ignore([name])}; "
            f"if such rows are one case, pass {format_option('case_column', name)}"
        )


def _may_be_voter_ids(table: EncodedTable, column: int) -> bool:
    header = table.header
    if header.roles[column] is Role.LABEL or table.is_unique(column):
        return False
    if header.find_by_role(Role.LABEL) or not header.reference:
        return True
    return not table.collect_labels([column]) <= table.collect_labels(header.reference)


def _build_missing_voter_error(header: Header) -> InputError:
    hint = f"specify it with {format_option('voter_column')}, or pass one file per voter"
    return header.build_missing_error("voter", hint)


def _select_point_voters(table: EncodedTable, log: ReadLog, file_voter: str | None) -> VoterColumns:
    header = table.header
    if file_voter is not None and len(header.points) == 1:
        return {file_voter: next(iter(header.points.values()))}
    if "" in header.points:
        raise _build_missing_voter_error(header)
    unused = table.find_nonempty(*VOTE_ROLES)
    if unused and table.options.voters is None and file_voter is None:
        names = header.format_names(*unused)
        log.warnings.append(f"{header.source}: {names} ignored; points require NAME_x and NAME_y")
    return header.points


def _select_single_voter(
    table: EncodedTable, row_cases: IntArray, file_voter: str | None
) -> VoterColumns | None:
    """Return the voter of a table that has at most one, or None if each column is a voter."""
    header = table.header
    options = table.options
    if header.label:
        return {file_voter or header.names[header.label[0]]: header.label}
    if file_voter is None or header.listed_voters:
        return None
    columns = table.find_nonempty(*VOTE_ROLES)
    if header.reference:
        is_explicit = options.truth or is_explicit_reference(header.reference_name)
        if not columns and not is_explicit and to_alphanumeric(header.reference_name) == "target":
            voters = {file_voter: header.reference}  # a Kaggle submission
            header.reference = []
            return voters
        is_named_as_truth = normalize_name(file_voter) == normalize_name(options.truth)
        if not columns or is_named_as_truth or is_reference_voter(file_voter):
            return {}
    has_label = any(header.roles[c] is Role.LABEL and "." not in header.names[c] for c in columns)
    if len(columns) > 1 and not has_label and not options.numbers:
        return None
    if len(columns) != 1 or options.numbers:
        column = find_label_column(table, row_cases)
        columns = header.find_by_role(*VOTE_ROLES)[:1] if column is None else [column]
    return {file_voter: columns} if columns else {}


def _select_label_voters(
    table: EncodedTable, non_votes: list[int], file_voter: str | None
) -> tuple[VoterColumns, list[str]]:
    """Return one voter per column of labels, and the deferred errors."""
    header = table.header
    options = table.options
    listed = set(header.listed_voters)
    voters = [
        c for c in header.find_by_role(*VOTE_ROLES) if c in listed or table.filter_nonempty([c])
    ]
    names = header.get_names(voters)
    if options.voters is None and options.numbers and (pair := find_axis_pair(names)):
        raise InputError(
            f"{header.source}: {format_names(pair)} look like the coordinates of one point; if so, "
            f"pass the suffixes of such names in {format_option('point_columns')}; if each column "
            f"contains one voter's numbers, list them in {format_option('voters')}"
        )
    errors = []  # in order of precedence
    if options.voters is None and not options.right_wrong:
        if file_voter is None:
            errors.append(_diagnose_reference(table, voters))
        errors.append(diagnose_summary_column(table, voters))
        if non_votes and header.roles[non_votes[0]] is Role.VOTER and not header.case:
            errors.append(diagnose_transposed_table(table, non_votes[0]))
        if not header.case and not options.numbers:
            errors.append(diagnose_long_table(table, voters, bool(non_votes)))
        errors.append(diagnose_non_votes(table, voters, non_votes))
    columns = {name: [column] for name in names if (column := header.find_column(name)) is not None}
    return columns, list(filter(None, errors))


def _diagnose_reference(table: EncodedTable, voters: list[int]) -> str | None:
    """Report an ambiguous reference. Raise InputError if a voter column seems to be missing."""
    header = table.header
    options = table.options
    names = header.get_names(voters)
    if header.reference:
        name = header.reference_name
        if options.truth or options.numbers or is_explicit_reference(name) or not voters:
            return None
        if table.collect_labels(header.reference).isdisjoint(table.collect_labels(voters)):
            return (
                f"the column {format_names([name])} of {header.source} shares no value with the "
                f"others; exclude it with {options.format_ignore([name])}, or pass "
                f"{format_option('truth', name)} if it is the reference"
            )
    elif len(names) == 1 and (may_be_reference(names[0]) or " " in names[0]):
        if " " in names[0] and len(header.names) == 1:
            hint = f"if spaces separate the columns, pass {format_option('separator', ' ')}"
            raise header.build_missing_error("voter", hint)
        raise _build_missing_voter_error(header)
    elif options.truth is None:
        for name in filter(may_be_reference, names):
            if name.casefold() != "y" or "x" not in map(str.casefold, names):
                return (
                    f"{header.source}: if {format_names([name])} is the reference, pass "
                    f"{format_option('truth', name)}; if it is a voter, pass "
                    f"{format_option('voters', names)}"
                )
    return None
