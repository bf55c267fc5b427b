"""Decide whether a table is long (one row per vote) or wide (one row per case)."""

import re

from ...errors import InputError
from ...options import format_option
from .column_names import CASE_ROLES, Role, is_explicit_voter
from .long_layout import extract_long_votes
from .options import ReadLog
from .raw_votes import RawVotes
from .table import EncodedTable
from .voter_selection import VOTE_ROLES
from .wide_layout import extract_wide_votes

_INTEGER_WITH_COMMA = re.compile(r"-?[0-9]+,0+")
# More columns than this, such as a.model and b.model, describe the voters of a wide table.
_MAX_VOTER_CANDIDATES = 8


def extract_votes(table: EncodedTable, log: ReadLog, file_voter: str | None = None) -> RawVotes:
    """Return the votes in ``table``, and add to ``log``. ``file_voter`` names its only voter."""
    header = table.header
    options = table.options
    if not table.filter_nonempty(range(len(table.columns))):
        raise InputError(f"{header.source} has no {'rows' if table.columns else 'column'} of votes")
    _reject_unnamed_columns(table)
    if table.delimiter == ";" and not (options.exact_labels or options.numbers or header.axes):
        _normalize_decimal_commas(table)
    voter_column = _find_voter_column(table)
    if voter_column is None:
        return extract_wide_votes(table, log, file_voter)
    return extract_long_votes(table, log, voter_column)


def _reject_unnamed_columns(table: EncodedTable) -> None:
    for column in table.filter_nonempty(sorted(table.header.unnamed)):
        if table.header.roles[column] is Role.METADATA and table.options.voters is None:
            location = table.locate_row(table.columns[column].rows[0])
            raise InputError(
                f"{location} has a value in column {column + 1}, which has no name; add a name, or "
                f"pass {table.options.format_ignore([str(column + 1)])}"
            )


def _normalize_decimal_commas(table: EncodedTable) -> None:
    """With semicolons, pandas saves an integer column that has a null as 1,0 and 2,0."""
    columns = [*table.header.reference, *table.header.label, *table.find_nonempty(*VOTE_ROLES)]
    if not any(map(_INTEGER_WITH_COMMA.fullmatch, table.collect_labels(columns))):
        return
    texts = {column: table.get_texts(column) for column in columns}
    columns = [column for column in columns if any("," in text for text in texts[column])]
    if all(_INTEGER_WITH_COMMA.fullmatch(text) for column in columns for text in texts[column]):
        for column in columns:
            table.replace_texts(column, [text.replace(",", ".") for text in texts[column]])


def _find_voter_column(table: EncodedTable) -> int | None:
    """Return the column that identifies the voter of each row, or None if the table is wide."""
    header = table.header
    if header.voter:
        return header.voter[0]
    columns = header.find_by_role(Role.VOTER)
    explicit = [column for column in columns if is_explicit_voter(header.names[column])]
    if header.export is None and not explicit:
        if header.listed_voters or len(header.points) > 1 or len(columns) > _MAX_VOTER_CANDIDATES:
            return None
        columns = [
            c for c in table.filter_nonempty(columns) if header.axes or not _is_wide(table, c)
        ]
    preferred = [c for c in explicit if header.names[c].casefold() in ("voter", "worker")]
    columns = preferred[:1] or explicit or columns
    if len(columns) > 1:
        raise InputError(
            f"{header.source}: each of {header.format_names(*columns)} may identify the voters; "
            f"select one, as in {format_option('voter_column', header.names[columns[0]])}"
        )
    return header.find_column(header.names[columns[0]]) if columns else None


def _is_wide(table: EncodedTable, column: int) -> bool:
    """Return whether ``table`` has one row per case despite ``column``, such as ``model``."""
    header = table.header
    label_columns = header.label or table.find_nonempty(Role.LABEL)
    others = [other for other in table.find_nonempty(Role.UNKNOWN, Role.VOTER) if other != column]
    if len(header.case) > 1:
        return False
    are_unique = list(map(table.is_unique, header.case or table.find_nonempty(*CASE_ROLES)))
    if are_unique and not (all(are_unique) if label_columns else any(are_unique)):
        return False
    is_nested = len(label_columns) > 1 and all("." in header.names[c] for c in label_columns)
    labels = table.collect_labels([*header.reference, *label_columns, *others])
    contains_votes = table.compute_overlap(column, labels) >= 0.5
    return contains_votes or is_nested or (not label_columns and len(others) != 1)
