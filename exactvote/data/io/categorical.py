"""Encode ids and labels as integer codes, and read series without rounding their values.

pandas, polars and Arrow are never imported. Their conversions to numpy are avoided, because they
turn integers into floats as soon as one is missing.
"""

import math
import sys
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..arrays import IntArray

BLANK = 0
DEFAULT_MISSING_VALUES = ("NA", "N/A", "NaN")

_INVISIBLE_CHARACTERS = "\0\ufeff\u200b"
_PANDAS_NULL_TEXTS = ("<NA>", "NaT")


class EncodedSeries(NamedTuple):
    """A column of Python values: the code of each entry, the distinct values, and their codes."""

    codes: IntArray
    values: Sequence[Any]
    value_codes: IntArray


class Vocabulary(dict[Any, int]):
    """Maps each value to the code of its text. Each distinct value is normalized only once.

    >>> vocabulary = Vocabulary()
    >>> vocabulary.encode_values(["04", 4, " 4 ", 4.0, None]).tolist(), vocabulary.texts
    ([1, 2, 2, 2, 0], ['', '04', '4'])
    """

    def __init__(self) -> None:
        super().__init__({"": BLANK})
        self.texts = [""]

    def __missing__(self, value: Any) -> int:
        text = normalize_cell(value)
        code = self[value] = self.setdefault(text, len(self.texts))
        if code == len(self.texts):
            self.texts.append(text)
        return code

    def encode_values(self, values: Sequence[Any]) -> IntArray:
        """Return the code of each of ``values``."""
        return np.fromiter(map(self.__getitem__, values), np.int32, len(values))

    def encode_series(self, series: Any) -> EncodedSeries:
        """Encode ``series``, which is a list, a flat array or a column of a frame."""
        try:
            indices, values = _factorize_series(series)
            codes = self.encode_values(values)
        except (TypeError, NotImplementedError) as error:
            raise InputError(f"ids and labels must be strings or numbers: {error}") from None
        return EncodedSeries(np.append(codes, np.int32(BLANK))[indices], values, codes)

    def get_texts(self, codes: IntArray) -> tuple[str, ...]:
        """Return the text of each of ``codes``."""
        return tuple(map(self.texts.__getitem__, codes.tolist()))


def normalize_cell(value: Any) -> str:
    """Return the canonical text of ``value``, which is empty for a null.

    A frame turns integers into floats as soon as one is missing, so 1.0 becomes "1".
    """
    if isinstance(value, str):
        text = value.strip(_INVISIBLE_CHARACTERS).strip()
        if text.isascii():
            return text
        # JSON and file names can contain an unpaired surrogate, which no output could encode.
        return unicodedata.normalize("NFC", text.encode(errors="backslashreplace").decode())
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_ | float | np.floating):
        if math.isnan(value):
            return ""
        return str(int(value)) if float(value).is_integer() else str(value)
    if isinstance(value, bytes):
        return normalize_cell(value.decode(errors="backslashreplace"))
    return "" if str(value) in _PANDAS_NULL_TEXTS else str(value)


def to_exact_array(series: Any) -> NDArray[Any]:
    """Convert ``series`` to a numeric array, or to an object array if that would alter a value."""
    if isinstance(series, np.ma.MaskedArray):
        if series.dtype.kind == "f":
            return np.asarray(series.filled(np.nan))
        return np.where(np.ma.getmaskarray(series), np.array(None), series.data.astype(object))
    if not hasattr(series, "__array__"):
        return np.array(series, object)  # numpy would coerce mixed texts and numbers
    array = np.asarray(series)
    is_series = hasattr(series, "null_count") or hasattr(series, "factorize")
    if is_series and array.dtype == np.float64 and (np.abs(array) >= 2**53).any():
        indices, values = _factorize_series(series)
        return np.array([*values, None], object)[indices]
    return array


def _factorize_series(series: Any) -> tuple[IntArray, list[Any]]:
    """Return each entry's index among the distinct values (-1 for a null), and those values.

    >>> _factorize_series(np.ma.array([7, 5, 7], mask=[0, 1, 0]))
    (array([ 1, -1,  1]), [5, 7])
    """
    if hasattr(series, "factorize"):  # pandas
        indices, values = series.factorize()
        return indices, _to_exact_list(np.asarray(values))
    if hasattr(series, "dictionary_encode"):  # Arrow
        encoded = series.dictionary_encode()
        values = encoded.dictionary.to_numpy(zero_copy_only=False)
        return encoded.indices.fill_null(-1).to_numpy(), _to_exact_list(values)
    if hasattr(series, "drop_nulls"):
        return _factorize_polars(series)
    if isinstance(series, np.ma.MaskedArray):
        indices, values = _factorize_series(series.data)
        return np.where(np.ma.getmaskarray(series), -1, indices), values
    if isinstance(series, np.ndarray) and series.dtype.kind not in "OUT":
        values, indices = np.unique(series, return_inverse=True)
        return indices, _to_exact_list(values)
    entries = series.tolist() if isinstance(series, np.ndarray) else series
    try:
        values = list(dict.fromkeys(entries))
    except TypeError:  # np.ma.masked is not hashable
        entries = [None if entry is np.ma.masked else entry for entry in entries]
        values = list(dict.fromkeys(entries))
    index_by_value = dict(zip(values, range(len(values)), strict=True))
    return np.fromiter(map(index_by_value.__getitem__, entries), np.intp, len(entries)), values


def _factorize_polars(series: Any) -> tuple[IntArray, list[Any]]:
    polars = sys.modules["polars"]
    entries = series.drop_nulls()
    indices = np.full(len(series), -1)
    is_valid = series.is_not_null().to_numpy()
    if series.dtype in (polars.String, polars.Categorical, polars.Enum):
        texts = entries.cast(polars.String)
        distinct_texts = texts.unique(maintain_order=True)
        indices[is_valid] = texts.cast(polars.Enum(distinct_texts)).to_physical().to_numpy()
        return indices, distinct_texts.to_list()
    is_scalar = series.dtype.is_numeric() or series.dtype == polars.Boolean
    entries = entries.to_numpy() if is_scalar else entries.to_list()
    indices[is_valid], values = _factorize_series(entries)
    return indices, values


def _to_exact_list(values: NDArray[Any]) -> list[Any]:
    """``tolist`` would give a float32 the digits of a float64, and turn a date into an integer."""
    if values.dtype.kind == "f" and values.itemsize < 8:
        values = values.astype(str).astype(float)
    return list(values) if values.dtype.kind in "Mm" else values.tolist()
