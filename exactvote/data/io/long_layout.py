"""Extract the votes from a long table, which has one row per vote."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ...formatting import format_count, format_names
from ...options import format_option
from ..arrays import BoolArray, IntArray, deduplicate_codes, pack_code_pairs, sort_unique
from . import column_selection
from .column_names import Role, is_explicit_reference, is_explicit_voter, to_alphanumeric
from .options import ReadLog
from .raw_votes import REFERENCE, RawVotes
from .table import EncodedTable, count_code_pairs, to_sparse_column
from .voter_selection import TESTED_COLUMN_COUNT, diagnose_transposed_table

_MIN_VOTES_PER_CASE = 1.3  # a column that leaves fewer, such as a timestamp, is not in the case id
_CASE_COMPONENT = re.compile(
    r"(model|generator|system)[ab12]|turn|landmark|keypoint|aspect|criterion|dataset|(topic|query)id"
)


def extract_long_votes(table: EncodedTable, log: ReadLog, voter: int) -> RawVotes:
    """Return the votes in ``table``, whose column ``voter`` has the voter ids; add to ``log``."""
    header = table.header
    source = header.source
    header.mark_assigned([voter])
    row_voters = table.get_codes(voter)
    if header.by_row:
        raise InputError(f"{source} has one row per vote, so it requires a column of case ids")
    case_columns = header.case or [_find_case_column(table, voter)]
    header.mark_assigned(case_columns)
    id_columns = [*case_columns, voter]
    row_cases = column_selection.encode_cases(table, case_columns, row_voters != 0)
    if header.export and header.export.service == "MTurk":
        _unpack_mturk_form(table)
    answer_columns = _find_answer_columns(table, row_cases, id_columns)
    is_used = table.mark_nonempty_rows(id_columns + answer_columns)
    column_selection.reject_blank_ids(table, case_columns, is_used & (row_cases == 0))
    column_selection.reject_blank_ids(table, [voter], is_used & (row_voters == 0))
    if not table.options.truth and not header.axes:
        _resolve_reference(table, log, answer_columns[0])
    is_rejected = _mark_rejected_rows(table, log)
    if not table.options.columns["case_column"]:
        _reject_mixed_cases(table, case_columns, row_cases)
        _reject_incomplete_case_id(table, id_columns, row_cases, is_used & ~is_rejected)

    layout = f"an export of {header.export.service}" if header.export else "a long table"
    log.layouts.append(
        f"{layout} (case {header.format_names(*case_columns)}; "
        f"voter {header.format_names(voter)}; answer {header.format_names(*answer_columns)})"
    )
    voter_codes = deduplicate_codes(row_voters[~is_rejected] if is_rejected.any() else row_voters)
    parts = [column_selection.AnswerColumns(row_voters, answer_columns)]
    raw = column_selection.collect_votes(table, log, row_cases, voter_codes, parts, id_columns)
    if table.count_distinct(voter) == 1 and not is_explicit_voter(header.names[voter]):
        option = table.options.format_ignore([header.names[voter]])
        raw = replace(raw, conflict_hint=f"if each file is a voter, pass {option}")
    if is_rejected.any():
        return raw.filter_answers(~is_rejected[raw.rows] | (raw.voters == REFERENCE))
    return raw


def _find_case_column(table: EncodedTable, voter: int) -> int:
    header = table.header
    columns = column_selection.rank_case_columns(table)
    others = table.find_nonempty(Role.UNKNOWN, Role.TOPIC)
    if not columns:
        has_label = header.find_by_role(Role.LABEL)
        if not has_label and (error := diagnose_transposed_table(table, voter)):
            raise InputError(error)
        hint = _format_case_hint(table, _filter_unique_per_voter(table, voter, others))
        raise header.build_missing_error("case", hint)
    first_name = to_alphanumeric(header.names[columns[0]])
    if first_name == "case":
        return columns[0]
    has_one_voter = table.count_distinct(voter) <= 1
    shared = [column for column in columns if has_one_voter or not table.is_unique(column)]
    if not shared:  # each candidate is unique, as a row id is
        others = [column for column in others if not table.is_unique(column)]
        alternatives = _filter_unique_per_voter(table, voter, others)
        if alternatives and first_name != "task":
            raise InputError(
                f"{header.source}: {header.format_names(columns[0])} differs on every row, so no "
                f"two voters would share a case; {_format_case_hint(table, alternatives)}"
            )
        return columns[0]
    if len(shared) == 1:
        return shared[0]
    pair_counts = {column: table.count_pairs(column, voter) for column in shared}
    best, *ties = [column for column in shared if pair_counts[column] == max(pair_counts.values())]
    case_count = len(sort_unique(table.get_codes(best)))
    for column in ties:
        has_same_role = header.roles[column] is header.roles[best]
        if has_same_role and table.count_pairs(best, column) > case_count:
            raise InputError(
                f"{header.source}: each of {header.format_names(best, column)} may identify the "
                f"cases; select one, as in {format_option('case_column', header.names[best])}"
            )
    return best


def _filter_unique_per_voter(table: EncodedTable, voter: int, columns: list[int]) -> list[int]:
    """Return the ``columns`` in which no voter has the same value twice."""
    vote_count = len(table.columns[voter].rows)
    return [column for column in columns if table.count_pairs(column, voter) >= vote_count]


def _format_case_hint(table: EncodedTable, candidates: list[int]) -> str:
    """Answers vary less within a case than within, say, a trial number; that ranks candidates."""
    if not candidates:
        return f"specify the column of case ids with {format_option('case_column')}"
    header = table.header
    answer_columns = [*header.reference, *header.label, *header.find_by_role(Role.LABEL)]
    answer_columns = table.filter_nonempty(answer_columns)[:1]

    def rank_candidate(column: int) -> tuple[bool, float]:
        pair_count = sum(table.count_pairs(column, answer) for answer in answer_columns)
        return table.is_unique(column), pair_count / table.count_distinct(column)

    example = header.names[min(candidates, key=rank_candidate)]
    return f"specify the column of case ids, as in {format_option('case_column', example)}"


def _find_answer_columns(
    table: EncodedTable, row_cases: IntArray, id_columns: list[int]
) -> list[int]:
    """Return the label column or the coordinate columns; ``id_columns`` end with the voter's."""
    header = table.header
    if len(header.points) > 1:
        raise header.build_points_error(header.points.values())
    if header.points:
        return next(iter(header.points.values()))
    voter = id_columns[-1]
    unknown = table.find_nonempty(Role.UNKNOWN)
    is_explicit = header.voter or header.export or is_explicit_voter(header.names[voter])
    has_label = header.label or header.find_by_role(Role.LABEL)
    may_be_wide = not is_explicit and not has_label and len(unknown) > 1
    if may_be_wide and _has_shared_labels(table, unknown):
        raise InputError(
            f"{header.source}: if {header.format_names(*unknown)} are the voters, pass "
            f"{header.format_option('case_column', id_columns)}; if {header.format_names(voter)} "
            "identifies the voters, specify the column of votes with "
            f"{format_option('label_column')}"
        )
    column = None if header.axes else column_selection.find_label_column(table, row_cases)
    if column is None:
        choices = f"{format_option('label_column')} or {format_option('point_columns')}"
        raise header.build_missing_error("label", f"specify the votes with {choices}")
    header.mark_assigned([column])
    return [column]


def _has_shared_labels(table: EncodedTable, columns: list[int]) -> bool:
    return all(
        table.compute_overlap(column, table.collect_labels(set(columns) - {column})) >= 0.5
        for column in columns[:TESTED_COLUMN_COUNT]
    )


def _resolve_reference(table: EncodedTable, log: ReadLog, answer: int) -> None:
    """Use an export's reference column for ``answer``, or drop a ``target`` that is unrelated."""
    header = table.header
    if header.export and header.export.reference_template:
        column = header.find_column(header.export.format_reference_name(header.names[answer]))
        if column is not None and table.filter_nonempty([column]) and column not in header.ignored:
            header.set_reference([column], header.names[column])
            # CrowdFlower lists every accepted answer on a separate line; no vote would equal that.
            texts = ["" if "\n" in text else text for text in table.get_texts(column)]
            if not all(texts) and not any("\n" in text for text in table.get_texts(answer)):
                table.replace_texts(column, texts)
                log.notes.append("references with several accepted answers excluded")
            return
    is_ambiguous = header.reference and not is_explicit_reference(header.reference_name)
    if not is_ambiguous or table.options.numbers:
        return
    if table.collect_labels(header.reference).isdisjoint(table.collect_labels([answer])):
        header.reference = []


def _mark_rejected_rows(table: EncodedTable, log: ReadLog) -> BoolArray:
    header = table.header
    export = header.export
    column = header.find_column(export.status_column) if export and export.status_column else None
    if export is None or column is None or column in header.ignored:
        return np.zeros(table.row_count, bool)
    statuses = [t for t in table.get_texts(column) if t.casefold() in export.rejected_statuses]
    is_rejected = np.isin(table.get_codes(column), table.vocabulary.encode_values(statuses))
    if statuses:
        log.notes.append(
            f"{format_count(int(is_rejected.sum()), 'row')} excluded where "
            f"{header.format_names(column)} is {format_names(statuses)}"
        )
    return is_rejected


def _reject_mixed_cases(table: EncodedTable, case_columns: list[int], row_cases: IntArray) -> None:
    """Reject a case whose rows describe different items, even if no voter has two of the rows."""
    header = table.header
    varying = [
        column
        for column in table.filter_nonempty(header.find_unassigned())
        if _CASE_COMPONENT.fullmatch(to_alphanumeric(header.names[column]))
        and not column_selection.is_constant_per_case(table, column, row_cases)
    ]
    if varying:
        raise InputError(
            f"{header.source}: rows with the same {header.format_names(*case_columns)} differ in "
            f"{header.format_names(*varying)}; if that is part of the case, pass "
            f"{header.format_option('case_column', case_columns + varying)}; if not, pass "
            f"{header.format_option('case_column', case_columns)}"
        )


def _reject_incomplete_case_id(
    table: EncodedTable, id_columns: list[int], row_cases: IntArray, mask: BoolArray
) -> None:
    """Reject a table in which another column, such as a landmark, is part of the case id."""
    header = table.header
    candidates = header.find_unassigned() + header.group
    if not candidates:
        return
    *case_columns, voter = id_columns
    row_voters = table.get_codes(voter)
    keys = pack_code_pairs(row_cases, row_voters)
    min_votes_per_case = min(len(sort_unique(row_voters[mask])), _MIN_VOTES_PER_CASE)
    for column in column_selection.find_key_extensions(table, keys, mask, candidates):
        case_count = count_code_pairs(row_cases[mask], table.get_codes(column)[mask])
        if case_count * min_votes_per_case <= mask.sum():
            example = column_selection.format_duplicate_case(table, row_cases[mask], keys[mask])
            raise InputError(
                f"{header.source}: a voter answers case {example} on several rows, which differ in "
                f"{header.format_names(column)}; if that is part of the case, pass "
                f"{header.format_option('case_column', [*case_columns, column])}"
            )


def _unpack_mturk_form(table: EncodedTable) -> None:
    """Convert a form saved as JSON, or as one column per radio button, to a column of labels."""
    header = table.header
    columns = header.label or table.find_nonempty(Role.LABEL)
    if len(columns) == 1 and header.names[columns[0]].casefold() == "answer.taskanswers":
        texts = table.get_texts(columns[0])
        try:
            forms = [list(_iterate_form_answers(json.loads(text))) for text in texts]
        except ValueError, RecursionError:
            return
        if all(len(answers) <= 1 for answers in forms):
            table.replace_texts(columns[0], ["".join(answers) for answers in forms])
    elif len(columns) > 1 and table.collect_labels(columns) == {"true", "false"}:
        _merge_radio_buttons(table, columns)


def _iterate_form_answers(value: Any, name: str = "") -> Iterator[str]:
    """Yield each text in the form ``value``, and the name of each selected button.

    >>> form = [{"pet": {"label": "cat"}, "old": {"on": True}, "big": {"on": False}}]
    >>> list(_iterate_form_answers(form))
    ['cat', 'old']
    """
    if isinstance(value, dict):
        for field, child in value.items():
            yield from _iterate_form_answers(child, name if field == "on" else field)
    elif isinstance(value, list):
        for child in value:
            yield from _iterate_form_answers(child, name)
    elif value is not None and value is not False:
        yield name if value is True else str(value)


def _merge_radio_buttons(table: EncodedTable, columns: list[int]) -> None:
    header = table.header
    true_texts = [
        t for column in columns for t in table.get_texts(column) if t.casefold() == "true"
    ]
    true_codes = table.vocabulary.encode_values(true_texts)
    is_selected = np.stack([np.isin(table.get_codes(column), true_codes) for column in columns])
    if (is_selected.sum(axis=0) == table.mark_nonempty_rows(columns)).all():
        names = header.get_names(columns)
        labels = [name.removesuffix(".on").rpartition(".")[2] for name in names]
        codes = table.vocabulary.encode_values(labels)[is_selected.argmax(axis=0)]
        table.columns[columns[0]] = to_sparse_column(np.where(is_selected.any(axis=0), codes, 0))
        header.names[columns[0]] = " or ".join(names)
        header.label = columns[:1]
        header.unnamed.update(columns[1:])  # so that they are not reported as unused
        header.mark_assigned(columns)
