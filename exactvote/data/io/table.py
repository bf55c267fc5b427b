"""A table whose cells are integer codes: the common output of all formats."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import BoolArray, IntArray, pack_code_pairs, sort_unique
from ..values import normalize_label
from .categorical import EncodedSeries, Vocabulary
from .column_names import Role
from .header import Header
from .numeric import Locator
from .options import ParsedOptions


class SparseColumn(NamedTuple):
    """The non-empty cells of a column. In a wide crowdsourcing table nearly all are empty."""

    rows: IntArray
    codes: IntArray
    series: EncodedSeries | None = None
    """The original values, if the column came from Python."""


@dataclass(frozen=True)
class EncodedTable:
    """The columns ``header.axes`` contain codes of coordinates, and the others codes of texts."""

    header: Header
    columns: list[SparseColumn]
    row_count: int
    locate_row: Locator
    vocabulary: Vocabulary
    delimiter: str = ""
    """The column separator of a text file. With semicolons, a comma is a decimal separator."""
    skipped_rows: list[int] = field(default_factory=list)
    """Blank lines and repeated headers, which count in ``locate_row`` but are not data rows."""
    encode_row_names: Callable[[], IntArray] | None = None
    """Returns the codes of a frame's index."""

    @property
    def options(self) -> ParsedOptions:
        """The options under which the table was read."""
        return self.header.options

    def get_codes(self, column: int) -> IntArray:
        """Return the code of ``column`` in every row, with 0 for an empty cell."""
        rows, codes, _ = self.columns[column]
        if len(rows) == self.row_count:
            return codes
        dense_codes = np.zeros(self.row_count, np.int32)
        dense_codes[rows] = codes
        return dense_codes

    def get_texts(self, column: int) -> tuple[str, ...]:
        """Return the distinct texts of ``column``."""
        return self.vocabulary.get_texts(sort_unique(self.columns[column].codes))

    def replace_texts(self, column: int, texts: Sequence[str]) -> None:
        """Replace the distinct texts of ``column`` by ``texts``, in order; "" empties the cells."""
        rows, codes, _ = self.columns[column]
        codes = self.vocabulary.encode_values(texts)[np.searchsorted(sort_unique(codes), codes)]
        self.columns[column] = SparseColumn(rows[codes != 0], codes[codes != 0])

    def filter_nonempty(self, columns: Iterable[int]) -> list[int]:
        """Return the ``columns`` that have a value in some row."""
        return [column for column in columns if len(self.columns[column].rows)]

    def find_nonempty(self, *roles: Role) -> list[int]:
        """Return the non-empty columns that have one of ``roles``, from left to right."""
        return self.filter_nonempty(self.header.find_by_role(*roles))

    def mark_nonempty_rows(self, columns: Iterable[int]) -> BoolArray:
        """Return a mask of the rows that have a value in one of ``columns``."""
        mask = np.zeros(self.row_count, bool)
        for column in columns:
            mask[self.columns[column].rows] = True
        return mask

    def count_distinct(self, column: int) -> int:
        """Return the number of distinct values in ``column``."""
        return len(sort_unique(self.columns[column].codes))

    def count_pairs(self, left: int, right: int) -> int:
        """Return the number of distinct pairs of values in the columns ``left`` and ``right``."""
        return count_code_pairs(self.get_codes(left), self.get_codes(right))

    def is_unique(self, column: int) -> bool:
        """Return whether no value occurs twice in ``column``."""
        return self.count_distinct(column) == len(self.columns[column].rows)

    def collect_labels(self, columns: Iterable[int]) -> set[str]:
        """Return the normalized labels that occur in ``columns``."""
        codes = [self.columns[column].codes for column in columns]
        texts = self.vocabulary.get_texts(sort_unique(np.concatenate(codes))) if codes else ()
        return set(map(normalize_label, texts))

    def compute_overlap(self, column: int, labels: set[str]) -> float:
        """Return the proportion of the distinct labels of ``column`` that are in ``labels``."""
        column_labels = self.collect_labels([column])
        return len(column_labels & labels) / max(len(column_labels), 1)


def to_sparse_column(codes: IntArray, series: EncodedSeries | None = None) -> SparseColumn:
    """Build a column from ``codes``, one per row, and the ``series`` that they encode."""
    rows = np.flatnonzero(codes != 0).astype(np.int32)
    return SparseColumn(rows, codes[rows], series)


def count_code_pairs(left: IntArray, right: IntArray) -> int:
    """Return the number of distinct pairs ``(left[i], right[i])``."""
    return len(sort_unique(pack_code_pairs(left, right)))
