"""Read a CSV or TSV file into an encoded table."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from ...errors import InputError
from ...options import format_option
from ...rational import format_value
from .header_detection import HEADER_SEARCH_ROWS, Row, find_known_roles
from .options import ParsedOptions, ReaderState
from .rows import RowParser
from .table import EncodedTable

_SEPARATORS = "\t;,|"
_SAMPLE_CHARACTERS = 5_000
_CHUNK_CHARACTERS = 100_000
_MAX_CELL_LENGTH = 2**31 - 1  # in effect, the size of the file is the limit
_QUOTED_CELL = re.compile(r'\s*"(.*)"\s*')
_QUOTED_TEXT = re.compile(r'"[^"]*"')
_DECIMAL_COMMA_CELL = re.compile(r"(?<![\d,.])\d+,\d+(?=[\t;|])|(?<=[\t;|])-?\d+,\d+(?![\d,.])")


class _QuotingError(InputError):
    """The quotes may be literal text that encloses no cells."""


def read_delimited(text: str, source: str, state: ReaderState) -> EncodedTable:
    """Read ``text``, the content of ``source`` with one row per line, under ``state``."""
    options = state.options
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator = options.separator or _detect_separator(text[:_SAMPLE_CHARACTERS], source, options)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(
            f"{format_option('separator')} must be one character other than a double quote or a "
            f"newline, got {format_value(separator)}"
        )
    if options.quotes is False or ('"' not in text and separator != " "):
        return _parse_unquoted(text, separator, source, state).build_table()
    try:
        return _parse_quoted(text, separator, source, state).build_table()
    except _QuotingError as error:
        # Most programs that write tabs do not quote.
        if separator == "\t" and options.quotes is None:
            parser = _parse_unquoted(text, separator, source, state)
            if not parser.short_rows:
                state.log.notes.append("quotes read as text")
                return parser.build_table()
        raise InputError(str(error)) from None


def _detect_separator(sample: str, source: str, options: ParsedOptions) -> str:
    """Known column names decide first, because labels such as a|b|c distort the frequencies."""
    candidates = [separator for separator in _SEPARATORS if separator in sample]
    if len(candidates) < 2:
        return candidates[0] if candidates else ","
    lines = [line.replace('"', "") for line in sample.split("\n")[:HEADER_SEARCH_ROWS]]
    role_counts = {
        separator: [len(find_known_roles(line.split(separator), options)) for line in lines]
        for separator in candidates
    }
    scores = {separator: max(counts) for separator, counts in role_counts.items()}
    best, second_best = sorted(candidates, key=scores.__getitem__, reverse=True)[:2]
    if scores[best] > max(scores[second_best], 1):
        return best
    header_separators = [s for s in candidates if scores[s] == role_counts[s][0] == 1]
    if len(header_separators) == 1:
        return header_separators[0]
    # csv.Sniffer fails on ragged rows and on titles, both of which are valid here.
    lines = _QUOTED_TEXT.sub("_", sample).split("\n")[:HEADER_SEARCH_ROWS]
    candidates = [separator for separator in candidates if separator in "".join(lines)]
    if not candidates:
        option = format_option("separator")
        raise InputError(f"cannot detect the column separator of {source}; pass {option}")
    return max(candidates, key=lambda separator: _score_separator(separator, lines))


def _score_separator(separator: str, lines: list[str]) -> tuple[float, int]:
    """Return the fractional number of rows from the widest line (the header) on, and its size."""
    counts = [line.count(separator) for line in lines]
    header_count = max(counts)
    header_index = counts.index(header_count)
    row_count = sum(counts[header_index:]) / header_count
    if separator == "," and _DECIMAL_COMMA_CELL.search(lines[header_index]):
        # In a row such as 1,5;2,5 the comma separates only if all rows agree, and it loses ties.
        return row_count if set(counts[header_index:]) <= {0, header_count} else 0, 0
    return row_count, header_count


def _parse_unquoted(text: str, separator: str, source: str, state: ReaderState) -> RowParser:
    """Parse ``text`` in chunks, assuming that no quoted cell contains a separator or a newline."""
    has_quotes = '"' in text

    def split_rows(lines: str) -> list[Row]:
        rows = [line.split(separator) if line else [] for line in lines.split("\n")]
        return [list(map(_strip_quotes, row)) for row in rows] if has_quotes else rows

    start = 0
    for _ in range(HEADER_SEARCH_ROWS):
        start = text.find("\n", start) + 1 or len(text)
    parser = RowParser(split_rows(text[:start].removesuffix("\n")), source, state, separator)
    header_line = separator.join(parser.names)
    width = len(parser.names)
    newline_cells = slice(width, None, width + 1)
    while start < len(text):
        stop = text.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(text)
        chunk = text[start:stop].removesuffix("\n")
        start = stop
        # Each newline becomes a cell, so that one split yields the cells and the row lengths.
        padded = chunk.replace("\n", f"{separator}\n{separator}")
        cells = padded.split(separator)
        row_count = (len(padded) - len(chunk)) // 2 + 1
        has_expected_size = len(cells) == row_count * (width + 1) - 1
        is_rectangular = has_expected_size and set(cells[newline_cells]) <= {"\n"}
        if is_rectangular and width > 1 and not has_quotes and header_line not in chunk:
            del cells[newline_cells]
            parser.add_cells(cells)
        else:
            parser.add_rows(split_rows(chunk))
    return parser


def _strip_quotes(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _parse_quoted(text: str, separator: str, source: str, state: ReaderState) -> RowParser:
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    hint = f"if quotes are part of the text, pass {format_option('quotes', False)}"
    # For the first line of each multiline row, whether the row looks like several merged rows.
    # One that does not shows that the cells have real newlines, and ends the search.
    looks_merged: dict[int, bool] = {}
    has_real_newlines = False
    try:
        with _remove_field_size_limit():
            rows = list(islice(reader, HEADER_SEARCH_ROWS))
            parser = RowParser(rows, source, state, separator)
            offset = 0
            while rows:
                if reader.line_num - offset > len(rows) and not has_real_newlines:
                    batch = dict(_classify_multiline_rows(rows, offset, separator, parser.names))
                    has_real_newlines = not all(batch.values())
                    looks_merged |= batch
                offset = reader.line_num
                rows = list(islice(reader, parser.batch_size))
                parser.add_rows(rows)
    except csv.Error as error:
        message = f"{source}, line {reader.line_num}: invalid quoting ({error}); {hint}"
        raise _QuotingError(message) from None
    if state.options.quotes is None and looks_merged and not has_real_newlines:
        raise _QuotingError(
            f"{source}, line {min(looks_merged)}: a quoted cell spans lines that look like rows; "
            f"{hint}; if it is one cell, pass {format_option('quotes', True)}"
        )
    return parser


def _classify_multiline_rows(
    rows: Iterable[Row], offset: int, separator: str, names: Row
) -> Iterator[tuple[int, bool]]:
    """Yield each multiline row's line number, and whether each of its lines looks like a row."""
    width = len(names)
    for row in rows:
        lines = separator.join(row).split("\n")
        if len(lines) > 1:
            may_contain_rows = len(row) < width or max(map(len, row)) > 2 * width
            line_widths = {line.count(separator) + 1 for line in lines if line}
            yield offset + 1, may_contain_rows and line_widths <= {width}
        offset += len(lines)


@contextmanager
def _remove_field_size_limit() -> Iterator[None]:
    previous_limit = csv.field_size_limit(_MAX_CELL_LENGTH)
    try:
        yield
    finally:
        csv.field_size_limit(previous_limit)
