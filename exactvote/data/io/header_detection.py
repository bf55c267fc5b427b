"""Find the header among the first rows of a table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median_low

from ...errors import InputError
from ...formatting import format_names
from ...options import format_option
from .axis_names import find_xyz_points
from .column_names import CASE_ROLES, Role, infer_role, normalize_name
from .options import ParsedOptions

type Row = list[str]

HEADER_SEARCH_ROWS = 60

_MAX_NAME_LENGTH = 100
_EDGE_COLUMNS = 100  # in a table with many voters, informative names are near either end
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_FILE_NAME = re.compile(r".*(\.[A-Za-z]{3,4})")
_INFORMATIVE_ROLES = (Role.CASE, Role.VOTER, Role.LABEL, Role.REFERENCE, Role.GROUP)


def find_known_roles(cells: Iterable[str], options: ParsedOptions) -> set[object]:
    """Return the roles, points and names in ``options`` that ``cells`` would match as a header."""
    row = list(cells)
    edge_cells = row[:_EDGE_COLUMNS] + row[-_EDGE_COLUMNS:]
    names = {cell.strip() for cell in edge_cells if len(cell) < _MAX_NAME_LENGTH}
    names = {name for name in names if not any(separator in name for separator in ",;|\t")}
    roles = {Role.CASE if role in CASE_ROLES else role for role in map(infer_role, names)}
    mentioned = {normalize_name(name) for name in options.mentioned_names if not _is_number(name)}
    points = find_xyz_points(dict(enumerate(names)))
    return {
        *roles.intersection(_INFORMATIVE_ROLES),
        *mentioned.intersection(map(normalize_name, names) if mentioned else ()),
        *(key for key, axes in points.items() if len(axes) > 1),
    }


def find_header_row(rows: list[Row], source: str, options: ParsedOptions) -> int:
    """Return the index of the header in the first ``rows`` of ``source``, under ``options``.

    >>> rows = [["Results"], [], ["case", "voter", "label"], ["1", "a", "cat"]]
    >>> find_header_row(rows, "votes.csv", ParsedOptions({}))
    2
    """
    cells = {i: list(map(str.strip, row)) for i, row in enumerate(rows) if not is_blank(row)}
    widths = {index: 1 + sum(map(bool, row[1:])) for index, row in cells.items()}
    median_width = median_low([width for width in widths.values() if width > 1] or [1])
    start = next(index for index, width in widths.items() if width >= median_width)
    counts = Counter(cell for row in dict.fromkeys(map(tuple, cells.values())) for cell in row)
    role_counts = {
        index: len(find_known_roles((cell for cell in row if counts[cell] == 1), options))
        for index, row in cells.items()
    }
    best = max(role_counts, key=role_counts.__getitem__)
    if role_counts[best] >= 2 and best != start:
        cells_above = {
            cell for index, row in cells.items() if start <= index < best for cell in row
        }
        cells_below = {cell for index, row in cells.items() if index > best for cell in row}
        starts_block = best - 1 not in cells or widths[best - 1] < widths[best]
        if (starts_block and cells_below) or cells_above & cells_below <= {""}:
            start = best
    rows_below = [row for index, row in cells.items() if index > start]
    if options.header is None and not role_counts[start] and _is_data_row(cells[start], rows_below):
        raise InputError(
            f"{source}, row {start + 1} has {format_names(cells[start], 4)}, which look like "
            f"votes; pass {format_option('header', False)} if they are, or "
            f"{format_option('header', True)} if they are column names"
        )
    return start


def is_blank(cells: Row) -> bool:
    """Return whether ``cells`` contain only whitespace."""
    return not "".join(cells).strip()


def is_range_header(names: Sequence[str]) -> bool:
    """Return whether ``names`` are 0, 1, 2, ..., as pandas names the columns of an array."""
    numbers = list(map(str.strip, names if names[0].strip() else names[1:]))
    return len(numbers) > 1 and numbers == list(map(str, range(len(numbers))))


def _is_data_row(row: Row, rows_below: list[Row]) -> bool:
    """Column names differ from each other and from the cells below, and are rarely numbers."""
    names = list(filter(None, row))
    values = {cell for other in rows_below if other != row for cell in other}
    has_numbers = any(map(_is_number, values))
    value_count = sum(name in values or (has_numbers and _is_number(name)) for name in names)
    duplicate_count = len(names) - len(set(names))
    has_many_duplicates = duplicate_count > 0 and 2 * (duplicate_count + 1) > len(names)
    matches = [_FILE_NAME.fullmatch(cells[0]) for cells in (row, *rows_below)]
    extensions = {match[1] if match else None for match in matches}
    starts_with_file_name = bool(rows_below) and len(extensions) == 1 and None not in extensions
    resembles_data = 2 * value_count >= len(names) or has_many_duplicates or starts_with_file_name
    return resembles_data and not is_range_header(row)


def pad_r_header(rows: list[Row], options: ParsedOptions) -> list[Row]:
    """Insert the header cell that R omits above its row names in ``rows``, under ``options``."""
    names, *body = rows
    lacks_one_name = len(body) > 1 and all(len(row) == len(names) + 1 for row in body)
    if not lacks_one_name or len({row[0] for row in body}) < len(body):
        return rows
    roles = find_known_roles(names, options)
    is_header = len(names) > 1 and (roles or body[0][0] == "1")
    has_row_names = any(row[-1].strip() for row in body) and Role.CASE not in roles
    if is_header and has_row_names and not find_known_roles(body[0], options):
        return [["", *names], *body]
    return rows


def _is_number(text: str) -> bool:
    return len(text) < _MAX_NAME_LENGTH and bool(_NUMBER.fullmatch(text))
