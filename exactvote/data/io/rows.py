"""Encode rows of text, from delimited files, workbooks and JSON arrays, in batches."""

from itertools import chain, compress

import numpy as np

from ...errors import InputError, LimitError
from ...rational import format_value
from ..arrays import IntArray, group_indices_by_key
from .header import parse_header
from .header_detection import (
    Row,
    find_header_row,
    find_known_roles,
    is_blank,
    is_range_header,
    pad_r_header,
)
from .options import ParsedOptions, ReaderState
from .table import EncodedTable, SparseColumn, to_sparse_column

MAX_CELLS = 1_000_000_000
MAX_COLUMNS = 400_000

# Larger batches of rows outlive the garbage collector's first generation, and take twice as long.
_ROW_BATCH_CELLS = 2_000
_ENCODE_BATCH_CELLS = 16_000


def validate_table_size(row_count: int, column_count: int, source: str) -> None:
    """Raise LimitError if ``row_count`` or ``column_count`` of ``source`` is too large."""
    if column_count > MAX_COLUMNS:
        raise LimitError(f"{source} exceeds the limit of {MAX_COLUMNS:,} columns")
    if row_count * column_count > MAX_CELLS:
        raise LimitError(f"{source} exceeds the limit of {MAX_CELLS:,} cells")


class RowParser:
    """Finds the header among the first rows, and encodes all rows below it."""

    def __init__(
        self, rows: list[Row], source: str, state: ReaderState, delimiter: str = ""
    ) -> None:
        if all(map(is_blank, rows)):
            raise InputError(f"{source} is empty")
        max_width = max(map(len, rows))
        validate_table_size(0, max_width, source)
        if state.options.header is False:
            start = 0
            self.names = [str(column + 1) for column in range(max_width)]
            self._skips_header_copies = False
        else:
            rows = pad_r_header(rows, state.options)
            start = find_header_row(rows, source, state.options) + 1
            self.names = rows[start - 1]
            self._skips_header_copies = _is_distinct_header(self.names, rows[start:], state.options)
        self._state = state
        self._delimiter = delimiter
        self._header = parse_header(self.names, source, state)
        self._header_row_number = start
        self._has_title = not all(map(is_blank, rows[: max(start - 1, 0)]))
        self._width = len(self.names)
        self._min_row_width = self._width
        self._text_columns = sorted(set(range(self._width)) - set(self._header.axes))
        self._coordinate_parser = state.create_coordinate_parser(delimiter)
        # The row-major index and the code of each non-empty cell, in batches.
        self._batches: list[tuple[IntArray, IntArray]] = [(np.zeros(0, np.int32),) * 2]
        self._pending_cells: list[str] = []
        self._range_cache: list[int] = []  # 0, 1, 2, ..., so that no batch allocates integers
        self._row_count = 0
        self._encoded_row_count = 0
        self._skipped_rows: list[int] = []
        self.short_rows: list[int] = []
        self.batch_size = max(1, _ROW_BATCH_CELLS // self._width)
        self.add_rows(rows[start:])

    def add_rows(self, rows: list[Row]) -> None:
        """Append ``rows``, which may have any length."""
        validate_table_size(self._row_count + len(rows), self._width, self._header.source)
        if set(map(len, rows)) == {self._width} and self.names not in rows:
            self.add_cells(list(chain.from_iterable(rows)))
        else:
            for cells in rows:
                self.add_cells(self._pad_row(cells))

    def add_cells(self, cells: list[str]) -> None:
        """Append ``cells``, a concatenation of complete rows."""
        self._row_count += len(cells) // self._width
        self._pending_cells += cells
        if len(self._pending_cells) >= _ENCODE_BATCH_CELLS:
            self._encode_pending_cells()

    def build_table(self) -> EncodedTable:
        """Return the table of all rows that were appended."""
        self._encode_pending_cells()
        self._coordinate_parser.validate_separator()
        columns = self._build_columns()
        state = self._state
        # MTurk omits its last two cells, which are empty in every row; that needs no warning.
        if any(len(column.rows) for column in columns[self._min_row_width :]):
            state.log.warnings.append(
                f"{self._locate_row(self.short_rows[0])} is shorter than the header; the missing "
                f"cells of such rows ({len(self.short_rows):,} in total) are read as empty"
            )
        if self._has_title or (state.options.header is None and is_range_header(self.names)):
            state.log.notes.append(f"row {self._header_row_number} is the header")
        return EncodedTable(
            self._header,
            columns,
            self._row_count,
            self._locate_row,
            state.vocabulary,
            self._delimiter,
            self._skipped_rows,
        )

    def _locate_row(self, row: int) -> str:
        return f"{self._header.source}, row {self._header_row_number + 1 + row}"

    def _locate_cell(self, index: int) -> str:
        row, column = divmod(int(index), self._width)
        return f"{self._locate_row(row)}, column {format_value(self._header.names[column])}"

    def _pad_row(self, cells: Row) -> Row:
        """Return ``cells`` at the width of the header, and record a skipped or short row."""
        is_blank_row = is_blank(cells)
        is_blank_line = is_blank_row and len(cells) < 2 <= self._width
        if is_blank_line or (self._skips_header_copies and cells == self.names):
            self._skipped_rows.append(self._row_count)
            return [""] * self._width
        if len(cells) > self._width and not is_blank(cells[self._width :]):
            raise InputError(
                f"{self._locate_row(self._row_count)} has {len(cells)} cells but the header has "
                f"{self._width}; quote each cell that contains the separator"
            )
        if not is_blank_row and any(self.names[len(cells) :]):
            self.short_rows.append(self._row_count)
            self._min_row_width = min(self._min_row_width, len(cells))
        return cells[: self._width] + [""] * (self._width - len(cells))

    def _encode_pending_cells(self) -> None:
        validate_table_size(self._row_count, self._width, self._header.source)
        cells = self._pending_cells
        self._pending_cells = []
        start = self._encoded_row_count * self._width
        indices = np.arange(start, self._row_count * self._width, dtype=np.int32)
        self._encoded_row_count = self._row_count
        if not self._header.axes:
            self._encode_cells(cells, indices, are_coordinates=False)
            return
        indices_by_column = indices.reshape(-1, self._width).T
        for columns, are_coordinates in (self._text_columns, False), (self._header.axes, True):
            column_cells: list[str] = []
            for column in columns:
                column_cells += cells[column :: self._width]
            self._encode_cells(column_cells, indices_by_column[columns].ravel(), are_coordinates)

    def _encode_cells(self, cells: list[str], indices: IntArray, are_coordinates: bool) -> None:
        if not all(cells):
            self._range_cache += range(len(self._range_cache), len(cells))
            indices = indices[np.fromiter(compress(self._range_cache, cells), np.int32)]
            cells = list(filter(None, cells))
        if are_coordinates:
            parser = self._coordinate_parser
            codes = parser.parse_batch(cells, lambda index: self._locate_cell(indices[index]))
        else:
            codes = self._state.vocabulary.encode_values(cells)
        self._batches.append((indices, codes))

    def _build_columns(self) -> list[SparseColumn]:
        indices, codes = map(np.concatenate, zip(*self._batches, strict=True))
        if 4 * len(indices) > self._row_count * self._width:
            dense_codes = np.zeros(self._row_count * self._width, np.int32)
            dense_codes[indices] = codes
            return list(map(to_sparse_column, dense_codes.reshape(-1, self._width).T))
        is_present = codes != 0  # a non-empty cell, such as NA for a coordinate, can have code 0
        codes = codes[is_present]
        rows, columns = np.divmod(indices[is_present], self._width)
        groups = group_indices_by_key(columns, self._width)
        return [SparseColumn(rows[group], codes[group]) for group in groups]


def _is_distinct_header(names: Row, rows_below: list[Row], options: ParsedOptions) -> bool:
    """Concatenated files repeat their header, but a copy of 0,1,2 may be a row of votes."""
    if find_known_roles(names, options):
        return True
    cells = {cell for row in rows_below if row != names for cell in row}
    return not is_range_header(names) and cells.intersection(names) <= {""}
