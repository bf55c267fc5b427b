"""The steps that both layouts share: select the case and label columns, and collect the votes."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...formatting import format_names
from ...options import format_option
from ...rational import format_value
from ..arrays import BoolArray, IntArray, pack_code_pairs, sort_unique
from .axis_names import find_box_sizes, find_extra_axes
from .column_names import CASE_ROLES, Role, is_vote_metadata, may_be_reference, to_alphanumeric
from .numeric import parse_floats
from .options import ReadLog
from .raw_votes import REFERENCE, RawVotes
from .table import EncodedTable, count_code_pairs

_ID_SEPARATOR = "/"
_DUPLICATE_TOLERANCE = 0.1  # a lower proportion of duplicate rows indicates no other layout
_SAMPLE_TEXTS = 100
_MAX_TYPICAL_LABEL_LENGTH = 25  # a longer cell is more often the text or URL that was labelled
_DECIMAL_COMMA = re.compile(r"\d+,\d+")


class AnswerColumns(NamedTuple):
    """The columns of one label or point per row, and the code of its voter (or one per row)."""

    voter: int | IntArray
    columns: list[int]


def rank_case_columns(table: EncodedTable) -> list[int]:
    """Return the columns of ``table`` whose names suggest case ids, the most likely first."""

    def get_rank(column: int) -> int:
        name = to_alphanumeric(table.header.names[column])
        return {"case": -2, "task": -1}.get(name, table.header.roles[column].value)

    return sorted(table.find_nonempty(*CASE_ROLES), key=get_rank)


def encode_cases(table: EncodedTable, columns: list[int], is_required: BoolArray) -> IntArray:
    """Return each row's case code from ``columns`` of ``table``; ``is_required`` rows need one."""
    for name in table.header.get_names(columns):
        table.header.find_column(name)  # rejects a duplicate name
    codes = table.get_codes(columns[0]) if len(columns) == 1 else _join_ids(table, columns)
    reject_blank_ids(table, columns, is_required & (codes == 0))
    return apply_case_pattern(table, codes)


def reject_blank_ids(table: EncodedTable, columns: list[int], is_blank: BoolArray) -> None:
    """Raise InputError for the first row of ``table`` that ``is_blank`` in ``columns``."""
    if is_blank.any():
        names = table.header.format_names(*columns)
        location = table.locate_row(int(is_blank.argmax()))
        raise InputError(f"{location} has no value in the column {names}")


def apply_case_pattern(table: EncodedTable, codes: IntArray) -> IntArray:
    """Reduce the case ids ``codes`` of ``table`` to the part that ``case_pattern`` matches."""
    pattern = table.options.case_pattern
    if pattern is None:
        return codes
    distinct_codes = sort_unique(codes[codes != 0])
    new_codes = np.zeros(len(table.vocabulary.texts), np.int32)
    for code in distinct_codes.tolist():
        case_id = table.vocabulary.texts[code]
        match = pattern.search(case_id)
        new_codes[code] = table.vocabulary[match[0] if match else ""]
        if not new_codes[code]:
            location = table.locate_row(int(np.argmax(codes == code)))
            raise InputError(
                f"{location}: {format_option('case_pattern', pattern.pattern)} does not match the "
                f"case id {format_value(case_id)}"
            )
    return new_codes[codes]


def _join_ids(table: EncodedTable, columns: list[int]) -> IntArray:
    inverse = table.get_codes(columns[0])
    for column in columns[1:]:
        pairs = pack_code_pairs(inverse, table.get_codes(column))
        _, first_rows, inverse = np.unique(pairs, return_index=True, return_inverse=True)
    texts = [table.vocabulary.get_texts(table.get_codes(column)[first_rows]) for column in columns]
    ids = [_ID_SEPARATOR.join(parts) if any(parts) else "" for parts in zip(*texts, strict=True)]
    codes = table.vocabulary.encode_values(ids)
    is_collision = np.bincount(codes) > 1
    if is_collision.any():
        case_id = table.vocabulary.texts[is_collision.argmax()]
        raise InputError(
            f"{table.header.source}: two different cases would both have the id "
            f"{format_value(case_id)}, because their id columns contain {_ID_SEPARATOR!r}"
        )
    return codes[inverse]


def is_constant_per_case(table: EncodedTable, column: int, row_cases: IntArray) -> bool:
    """Return whether ``column`` of ``table`` has at most one value per case in ``row_cases``."""
    rows, codes, _ = table.columns[column]
    return count_code_pairs(row_cases[rows], codes) == len(sort_unique(row_cases[rows]))


def find_key_extensions(
    table: EncodedTable, keys: IntArray, mask: BoolArray, columns: Iterable[int]
) -> list[int]:
    """Return the ``columns`` of ``table`` that distinguish rows with equal ``keys``.

    Only the rows in ``mask`` count, and the result is empty unless many of them share a key.
    """
    keys = keys[mask]
    duplicate_count = len(keys) - len(sort_unique(keys))
    if duplicate_count <= _DUPLICATE_TOLERANCE * len(keys):
        return []
    keys = np.unique(keys, return_inverse=True)[1]
    min_pairs = len(keys) - _DUPLICATE_TOLERANCE * duplicate_count
    columns = table.filter_nonempty(columns)
    return [c for c in columns if count_code_pairs(keys, table.get_codes(c)[mask]) >= min_pairs]


def format_duplicate_case(table: EncodedTable, cases: IntArray, keys: IntArray) -> str:
    """Format the first of ``cases``, codes of ``table``, whose entry in ``keys`` is not unique."""
    _, first_indices, counts = np.unique(keys, return_index=True, return_counts=True)
    return format_value(table.vocabulary.texts[cases[first_indices[counts > 1].min()]])


def _format_first_case(table: EncodedTable, column: int, row_cases: IntArray) -> str:
    row = np.argmax((table.get_codes(column) != 0) & (row_cases != 0))
    return f"case {format_value(table.vocabulary.texts[row_cases[row]])}"


def find_label_column(table: EncodedTable, row_cases: IntArray) -> int | None:
    """Return the column of votes in a long or single-voter ``table`` with ``row_cases``."""
    header = table.header
    if header.label:
        return header.label[0]
    if table.options.numbers:
        _reject_multiple_numeric_columns(table, row_cases)

    def is_varying(column: int) -> bool:
        return not is_constant_per_case(table, column, row_cases)

    def rank_candidate(column: int) -> tuple[bool, bool, bool]:
        texts = table.get_texts(column)[:_SAMPLE_TEXTS]
        has_long_text = any(len(text) > _MAX_TYPICAL_LABEL_LENGTH for text in texts)
        return not is_varying(column), has_long_text, may_be_reference(header.names[column])

    unknown = table.find_nonempty(Role.UNKNOWN)
    columns = table.find_nonempty(Role.LABEL)
    if len(columns) == 1 and unknown and not is_varying(columns[0]):  # it may be the reference
        labels = table.collect_labels(columns)
        columns += [column for column in unknown if table.compute_overlap(column, labels) >= 0.5]
    elif len(columns) > 1:
        preferred = [c for c in columns if to_alphanumeric(header.names[c]) == "label"]
        columns = list(filter(is_varying, preferred)) or columns
    elif not columns:
        others = unknown + table.find_nonempty(Role.TOPIC)
        varying = [c for c in others if is_varying(c) and (header.export or not table.is_unique(c))]
        columns = varying or unknown or others or header.find_by_role(Role.LABEL)
    if not columns and not header.export:  # as a last resort, a column such as gender or time
        metadata = [
            c for c in table.find_nonempty(Role.METADATA) if c not in header.extras.values()
        ]
        columns = [c for c in metadata if not is_vote_metadata(header.names[c])] or metadata
    if len(columns) > 1:
        names = header.get_names(sorted(columns, key=rank_candidate))
        hint = f"select one, as in {format_option('label_column', names[0])}"
        if not header.reference and may_be_reference(names[-1]):
            hint += f", with {format_option('truth', names[-1])} if that is the reference"
        candidates = format_names(names, 20)
        raise InputError(f"{header.source}: each of {candidates} may contain the votes; {hint}")
    return header.find_column(header.names[columns[0]]) if columns else None


def _reject_multiple_numeric_columns(table: EncodedTable, row_cases: IntArray) -> None:
    """One of several coordinates would otherwise be read as a one-dimensional point."""
    header = table.header
    if header.find_by_role(Role.LABEL) and not header.export:
        return
    columns = [
        column
        for column in table.find_nonempty(Role.UNKNOWN, Role.LABEL, Role.ROW_NUMBER)
        if header.roles[column] is not Role.ROW_NUMBER
        or to_alphanumeric(header.names[column]) == "row"
        if not np.isnan(parse_floats(table.get_texts(column)[:_SAMPLE_TEXTS])).all()
    ]
    names = header.format_names(*columns)
    if len(columns) > 3:
        case = _format_first_case(table, columns[0], row_cases)
        raise InputError(
            f"{header.source} has {len(columns)} numbers on {case} ({names}), but a point has at "
            f"most 3 coordinates; select them with {format_option('point_columns')}"
        )
    if len(columns) > 1:
        raise InputError(
            f"{header.source}: if {names} are the coordinates of a point, pass "
            f"{header.format_option('point_columns', columns)}; otherwise pass only the column "
            "with the votes to that option"
        )


def collect_votes(
    table: EncodedTable,
    log: ReadLog,
    row_cases: IntArray,
    voter_codes: IntArray,
    parts: list[AnswerColumns],
    id_columns: Iterable[int],
) -> RawVotes:
    """Return the answers in ``parts`` and in the reference of ``table``, and add to ``log``.

    ``row_cases`` and ``voter_codes`` go into the result; ``id_columns`` identify cases or voters.
    """
    header = table.header
    if header.reference:
        parts = [AnswerColumns(REFERENCE, header.reference), *parts]
        log.references.append(format_names([header.reference_name]))
    used = {*id_columns, *header.group, *header.extras.values(), *header.unnamed}
    used.update(column for part in parts for column in part.columns)
    unused = [column for column in range(len(header.names)) if column not in used]
    log.unused_columns += header.get_names(unused)
    if header.axes:
        parts = _align_dimensions(table, parts, row_cases)
        if not table.options.columns["point_columns"]:
            unused = table.filter_nonempty(
                c for c in unused if header.roles[c] is not Role.ASSIGNED
            )
            _reject_unused_axes(table, parts[-1].columns, unused, row_cases)
    answers = [_get_answers(table, part.columns, row_cases) for part in parts]
    first_columns = [table.columns[part.columns[0]] for part in parts]
    case_row_count = int(np.count_nonzero(row_cases))
    voters = []
    for (voter, _), (rows, _, _) in zip(parts, first_columns, strict=True):
        if len(invalid_rows := rows[row_cases[rows] == 0]):
            location = table.locate_row(invalid_rows[0])
            raise InputError(f"{location} has an answer but no case id")
        voters.append(
            voter[rows] if isinstance(voter, np.ndarray) else np.full(len(rows), voter, np.int32)
        )
    vote_columns = first_columns[1:] if header.reference else first_columns
    log.missing_counts["empty"] += sum(case_row_count - len(column.rows) for column in vote_columns)
    return RawVotes(
        source=header.source,
        locate_row=table.locate_row,
        vocabulary=table.vocabulary,
        row_cases=row_cases,
        row_groups=table.get_codes(header.group[0]) if header.group else np.zeros_like(row_cases),
        extra_columns={
            name: _encode_extra(table, column) for name, column in header.extras.items()
        },
        voter_codes=voter_codes,
        rows=np.concatenate([column.rows for column in first_columns]),
        voters=np.concatenate(voters),
        answers=np.concatenate(answers),
        label_series=[column.series for column in first_columns if column.series is not None],
        delimiter=table.delimiter,
    )


def _encode_extra(table: EncodedTable, column: int) -> IntArray:
    """In a table of points, a column in ``keep`` may be a tolerance with a decimal comma."""
    header = table.header
    if column in header.axes:
        name = header.format_names(column)
        raise InputError(f"{header.source}: keep must not name a coordinate column, got {name}")
    texts = table.get_texts(column) if header.axes else ()
    if any(map(_DECIMAL_COMMA.fullmatch, texts)):
        new_texts = [t.replace(",", ".") if _DECIMAL_COMMA.fullmatch(t) else t for t in texts]
        table.replace_texts(column, new_texts)
    return table.get_codes(column)


def _align_dimensions(
    table: EncodedTable, parts: list[AnswerColumns], row_cases: IntArray
) -> list[AnswerColumns]:
    """Drop a third axis that is empty in all ``parts``, and reject mixed dimensions."""
    if not table.filter_nonempty(columns[2] for _, columns in parts if len(columns) == 3):
        parts = [p._replace(columns=p.columns[:2]) if len(p.columns) == 3 else p for p in parts]
    by_length = sorted((part.columns for part in parts), key=len)
    shortest = by_length[0]
    longest = by_length[-1]
    if len(shortest) < len(longest):
        header = table.header
        case = _format_first_case(table, longest[-1], row_cases)
        raise InputError(
            f"{header.source} mixes dimensions on {case}: {len(longest)} in "
            f"{header.format_names(*longest)}, but {len(shortest)} in "
            f"{header.format_names(*shortest)}"
        )
    return parts


def _reject_unused_axes(
    table: EncodedTable, axes: list[int], unused: list[int], row_cases: IntArray
) -> None:
    """Raise InputError if the ``unused`` columns may be a depth or the size of a bounding box."""
    header = table.header
    names = header.get_names(unused)
    extra_axes = find_extra_axes(names, len(axes))
    sizes = find_box_sizes(names)
    if not extra_axes and not sizes:
        return
    if len(header.points) <= 1:
        keep_option = header.format_option("point_columns", axes)
    else:
        keep_option = table.options.format_ignore(extra_axes + sizes)
    axis_names = header.format_names(*axes)
    cause = f"{header.source} has {format_names(sizes or extra_axes)} as well as {axis_names}"
    if sizes:
        raise InputError(
            f"{cause}, so these may be corners of bounding boxes; convert them to centres, or pass "
            f"{keep_option} if these are the points"
        )
    column = unused[names.index(extra_axes[0])]
    if len(axes) == 3:
        hint = "a point has at most 3"
    elif len(header.points) <= 1:
        hint = f"if it is one, pass {header.format_option('point_columns', [*axes, column])}"
    else:
        hint = "if it is one, name the columns NAME_x, NAME_y and NAME_z"
    case = _format_first_case(table, column, row_cases)
    raise InputError(
        f"{cause}, which may be another coordinate of {case}; {hint}; if not, pass {keep_option}"
    )


def _get_answers(table: EncodedTable, columns: Sequence[int], row_cases: IntArray) -> IntArray:
    """Return the label code, or the coordinate codes, of each non-empty row of ``columns``."""
    rows, codes, _ = table.columns[columns[0]]
    if not table.header.axes:
        return codes
    for column in columns[1:]:
        if not np.array_equal(rows, table.columns[column].rows):
            row = np.setxor1d(rows, table.columns[column].rows)[0]
            names = table.header.get_names([columns[0], column])
            present, absent = names if row in rows else reversed(names)
            raise InputError(
                f"{table.locate_row(row)} has an incomplete point on case "
                f"{format_value(table.vocabulary.texts[row_cases[row]])}: {format_value(present)} "
                f"without {format_value(absent)}"
            )
    return np.column_stack([table.columns[column].codes for column in columns])
