"""The values of votes: normalization of labels, and exact storage of coordinates."""

import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from ..rational import to_fmpq
from .arrays import BoolArray, FloatArray, IntArray

BINARY_LABELS = {"0": "0", "1": "1", "false": "0", "true": "1"}

_DECIMAL = re.compile(r"[-+]?[0-9]+\.[0-9]+")
_SCIENTIFIC = re.compile(r"-?[0-9]\.[0-9]{1,30}e[-+][0-9]{2}")  # the format of numpy.savetxt
_FULL_STOPS = ".\u3002"


def normalize_label(text: str) -> str:
    """Normalize the label ``text``: drop letter case, a final full stop and trailing zeros.

    >>> [normalize_label(text) for text in ("OWL", "owl.", "1.0", "2.50", "04", "10", "...")]
    ['owl', 'owl', '1', '2.5', '04', '10', '...']
    """
    return _normalize_keeping_case(text).casefold()


def map_canonical_spellings(
    counts: Mapping[str, int], reference: Collection[str]
) -> dict[str, str]:
    """Map each spelling in ``counts`` to the canonical spelling of its label.

    That is the spelling in ``reference``, or else the most frequent. Spellings that ``reference``
    distinguishes stay distinct. If all labels are binary, ``True`` is ``1`` and ``False`` is ``0``.

    >>> counts = {"OWL": 5, "owl": 1, "1.0": 2, "1": 1, "A": 1, "a": 1}
    >>> map_canonical_spellings(counts, {"owl", "A", "a"})
    {'OWL': 'owl', 'owl': 'owl', '1.0': '1', '1': '1', 'A': 'A', 'a': 'a'}
    """
    keys = list(map(normalize_label, counts))
    if BINARY_LABELS.keys() >= set(keys):
        keys = [BINARY_LABELS[key] for key in keys]
    canonical = {text: text for text in counts}
    if len(set(keys)) == len(keys):
        return canonical
    spellings_by_key: dict[str, list[str]] = {}
    for key, text in zip(keys, counts, strict=True):
        spellings_by_key.setdefault(key, []).append(text)
    for spellings in spellings_by_key.values():
        spellings.sort(key=lambda s: (_normalize_number(s) != s, s not in reference, -counts[s], s))
        in_reference = [text for text in spellings if text in reference]
        if len(in_reference) < 2:
            canonical |= dict.fromkeys(spellings, spellings[0])
            continue
        case_sensitive = {_normalize_keeping_case(text): text for text in reversed(in_reference)}
        for text in spellings:
            if text not in reference:
                canonical[text] = case_sensitive.get(_normalize_keeping_case(text), text)
    return canonical


def _normalize_keeping_case(text: str) -> str:
    if len(text) > 1 and text[-1] in _FULL_STOPS and text[-2] not in _FULL_STOPS:
        text = text[:-1]
    return _normalize_number(text.replace("\u2212", "-"))


def _normalize_number(text: str) -> str:
    if "." not in text:
        return text
    if _SCIENTIFIC.fullmatch(text):
        text = f"{Decimal(text):f}"
    if text[-1] == "0" and _DECIMAL.fullmatch(text):
        text = text.rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


class CoordinateStore:
    """Coordinates by code: floats, plus the text of those that a float may not represent.

    Code 0 is the missing value, NaN.
    """

    def __init__(self) -> None:
        self._size = 1
        self._float_chunks = [np.array([np.nan])]
        self._code_chunks: list[IntArray] = [np.zeros(0, np.int32)]  # the codes that have a text
        self._text_chunks: list[NDArray[Any]] = [np.zeros(0, StringDType())]

    def add_values(
        self, floats: FloatArray, text_indices: IntArray | None = None, texts: Sequence[str] = ()
    ) -> IntArray:
        """Store ``floats`` and return their codes; those at ``text_indices`` round ``texts``."""
        codes = np.arange(self._size, self._size + len(floats), dtype=np.int32)
        self._size += len(floats)
        self._float_chunks.append(floats)
        if text_indices is not None and len(text_indices):
            self._code_chunks.append(codes[text_indices])
            self._text_chunks.append(np.array(texts, StringDType()))
        return codes * ~np.isnan(floats)

    @cached_property
    def floats(self) -> FloatArray:
        """The nearest float to each coordinate."""
        return np.concatenate(self._float_chunks)

    @cached_property
    def has_text(self) -> BoolArray:
        """Whether each coordinate may differ from the shortest decimal of its float."""
        mask = np.zeros(self._size, bool)
        mask[np.concatenate(self._code_chunks)] = True
        return mask

    @cached_property
    def _chunk_starts(self) -> IntArray:
        return np.array([codes[0] for codes in self._code_chunks[1:]])

    def get_exact_value(self, code: int) -> str | float:
        """Return the coordinate with ``code`` as text, or as a float if that is equivalent."""
        if not self.has_text[code]:
            return float(self.floats[code])
        chunk = int(np.searchsorted(self._chunk_starts, code, side="right"))
        return str(self._text_chunks[chunk][np.searchsorted(self._code_chunks[chunk], code)])

    def mark_unequal(self, left: IntArray, right: IntArray) -> BoolArray:
        """Return where the coordinates with the codes ``left`` and ``right`` differ, exactly."""
        is_unequal: BoolArray = self.floats[left] != self.floats[right]
        is_uncertain = ~is_unequal & (self.has_text[left] | self.has_text[right])
        left_values = map(self.get_exact_value, left[is_uncertain])
        right_values = map(self.get_exact_value, right[is_uncertain])
        pairs = zip(left_values, right_values, strict=True)
        is_unequal[is_uncertain] = [a != b and to_fmpq(a) != to_fmpq(b) for a, b in pairs]
        return is_unequal
