"""Parse cells and arrays into exact coordinates."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...options import format_option
from ...rational import format_value, to_integer_ratio
from ..arrays import FloatArray, IntArray
from ..values import CoordinateStore
from .categorical import DEFAULT_MISSING_VALUES, normalize_cell

type Locator = Callable[[int], str]
"""Formats the location of the row or cell at an index, for an error message."""

DECIMAL_SEPARATORS = ",."

_POSSIBLE_THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[,.]\d{3}")
_MAX_ROUND_TRIP_LENGTH = 15  # a decimal this short is what its float prints as
_MIN_FULL_PRECISION = 1e-300  # below this, floats lose digits
_ASCII_PUNCTUATION = str.maketrans(",\u2212\u2013", ".--")


class CoordinateParser:
    """Parses the coordinates of one source, which must have one unambiguous decimal separator."""

    def __init__(
        self, store: CoordinateStore, missing: Collection[str], decimal: str | None, delimiter: str
    ) -> None:
        self._store = store
        self._missing = {text.casefold() for text in ("", *DEFAULT_MISSING_VALUES, *missing)}
        # For each decimal separator that occurs, a description of its first occurrence.
        declaration = f"{format_option('decimal', decimal)} was passed"
        self._first_uses = {decimal: declaration} if decimal else {}
        # A period separates thousands only in files whose columns are delimited by semicolons.
        thousands_separators = DECIMAL_SEPARATORS if delimiter == ";" else ","
        self._ambiguous_separators = set() if decimal else set(thousands_separators)
        self._has_integers = False

    def parse_array(self, values: NDArray[Any], locate: Locator) -> IntArray:
        """Encode a complete source: flat ``values`` of any dtype, located by ``locate``."""
        if values.dtype == object and set(map(type, values)) <= {float, type(None)}:
            values = values.astype(float)
        if values.dtype == np.float64 or values.dtype.kind in "iu":
            floats = values.astype(float)
            exact_limit = np.inf if values.dtype.kind == "f" else 2**53
            if not (np.abs(floats) >= exact_limit).any():
                return self._store.add_values(floats)
        if values.dtype.kind == "f":
            return self.parse_cells(values.astype(str).tolist(), locate)
        cells = ["" if v is np.ma.masked or not normalize_cell(v) else str(v) for v in values]
        return self.parse_cells(cells, locate)

    def parse_cells(self, cells: list[str], locate: Locator) -> IntArray:
        """Encode a complete source: text ``cells``, located by ``locate``."""
        codes = self.parse_batch(cells, locate)
        self.validate_separator()
        return codes

    def parse_batch(self, cells: list[str], locate: Locator) -> IntArray:
        """Encode some ``cells``, located by ``locate``; ``validate_separator`` must follow."""
        joined = "".join(cells)
        self._scan_separators(cells, joined, locate)
        texts = cells
        if not joined.isascii():
            texts = [cell.translate(_ASCII_PUNCTUATION).strip() for cell in cells]
            joined = "".join(texts)
        elif "," in joined:
            texts = [cell.replace(",", ".") for cell in cells]
        floats = parse_floats(texts)
        needs_text = np.fromiter(map(len, texts), np.int32, len(texts)) > _MAX_ROUND_TRIP_LENGTH
        needs_exact = ~np.isfinite(floats)
        if "e" in joined or "E" in joined:
            needs_exact |= np.abs(floats) < _MIN_FULL_PRECISION
        if not joined.isascii():  # float accepts the digits of other scripts; exact parsing fails
            needs_exact[:] = True
        for index in np.flatnonzero(needs_exact).tolist():
            key = cells[index].strip().casefold()
            is_present = key not in self._missing or np.isfinite(floats[index])
            needs_text[index] = is_present
            floats[index] = _round_to_float(texts[index], locate, index) if is_present else nan
        indices = np.flatnonzero(needs_text)
        return self._store.add_values(floats, indices, [texts[index] for index in indices.tolist()])

    def validate_separator(self) -> None:
        """Raise InputError if every use of the decimal separator could also group thousands."""
        for separator in self._ambiguous_separators & self._first_uses.keys():
            if separator == "," or self._has_integers:
                raise InputError(
                    f"{self._first_uses[separator]}, where {separator!r} may separate decimals or "
                    f"thousands; pass {format_option('decimal', separator)}, or remove the "
                    "thousands separators"
                )

    def _scan_separators(self, cells: list[str], joined: str, locate: Locator) -> None:
        """Record the decimal separators in ``cells``, whose concatenation is ``joined``."""
        for separator in filter(joined.__contains__, DECIMAL_SEPARATORS):
            if separator in self._ambiguous_separators or separator not in self._first_uses:
                self._record_separator(separator, cells, locate)
        if "." in self._ambiguous_separators and not self._has_integers:
            self._has_integers = any(map(str.isdigit, cells))
        if len(self._first_uses) > 1:
            evidence = ", but ".join(dict.fromkeys(self._first_uses.values()))
            raise InputError(f"{evidence}; use one decimal separator and no thousands separators")

    def _record_separator(self, separator: str, cells: list[str], locate: Locator) -> None:
        for index, cell in enumerate(map(str.strip, cells)):
            if separator in cell and cell.casefold() not in self._missing:
                if separator not in self._first_uses:
                    self._first_uses[separator] = f"{locate(index)} is {format_value(cell)}"
                if not _POSSIBLE_THOUSANDS.fullmatch(cell):
                    self._ambiguous_separators.discard(separator)
                    return


def _round_to_float(text: str, locate: Locator, index: int) -> float:
    try:
        numerator, denominator = to_integer_ratio(text)
        return numerator / denominator
    except InputError, OverflowError:
        raise InputError(
            f"{locate(index)} must be a finite number such as 12.5, got {format_value(text)}"
        ) from None


def parse_floats(texts: Sequence[str]) -> FloatArray:
    """Convert each of ``texts`` to the nearest float, or to NaN if it is not a number."""
    if "_" not in "".join(texts):
        with suppress(ValueError):
            return np.fromiter(map(float, texts), np.float64, len(texts))
    return np.fromiter(map(_parse_float, texts), np.float64, len(texts))


def _parse_float(text: str) -> float:
    if not text or "_" in text:  # float() accepts Python's digit separator, as in 1_0
        return nan
    try:
        return float(text)
    except ValueError:
        return nan
