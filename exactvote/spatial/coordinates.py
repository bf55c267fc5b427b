"""Points as floats, together with the exact numbers that the floats represent.

A float represents its shortest decimal, which for a float32 differs from that of the same float64.
"""

from collections.abc import Callable
from math import nan
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ..errors import InputError, LimitError
from ..options import format_parameter
from ..rational import Number, format_value, to_fmpq, validate_positive
from .jit import Kernel
from .kernels.batch import MAX_COORDINATE
from .kernels.datatypes import BoolArray, FloatArray

__all__ = ["MAX_COORDINATE", "Coordinates", "to_float64", "validate_length"]

VOTE_LOCATION = "points (case {}, vote {})"
MAGNITUDE_CONSTRAINT = f"of magnitude at most {MAX_COORDINATE}"


class Coordinates(NamedTuple):
    """Points of shape (cases, n, ndim), or scalars with ndim = 1. NaN is a missing vote."""

    values: NDArray[Any]  # floats or small integers; with ``originals``, the nearest float64s
    originals: NDArray[Any] | None = None  # None if each is the shortest decimal of its value
    lookup: Callable[[Any], Number] | None = None  # decodes ``originals``, if those are codes

    def take_cases(self, cases: slice) -> Coordinates:
        """Return the rows ``cases``. A single row is broadcast to every case."""
        return self if len(self.values) == 1 else self.map_arrays(lambda array: array[cases])

    def map_arrays(self, rearrange: Callable[[NDArray[Any]], NDArray[Any]]) -> Coordinates:
        """Return the same numbers with ``rearrange`` applied to the values and the originals."""
        originals = None if self.originals is None else rearrange(self.originals)
        return Coordinates(rearrange(self.values), originals, self.lookup)

    def to_floats(self, cases: slice = slice(None)) -> FloatArray:
        """Return ``cases`` as read-only contiguous float64s, so that each kernel compiles once."""
        floats = self.values[cases]  # a view, so the caller's array stays writable
        if floats.itemsize < 8 and floats.dtype.kind == "f":
            floats = to_float64(floats)
        floats = np.ascontiguousarray(floats, np.float64)
        floats.setflags(write=False)
        return floats

    def to_rationals(self, case: int, vote: int) -> tuple[fmpq, ...]:
        """Return the exact coordinates of ``vote`` in ``case``. A single row is broadcast."""
        row = case if len(self.values) > 1 else 0
        cells = (self.values if self.originals is None else self.originals)[row, vote]
        numbers = map(self.lookup, cells) if self.lookup and self.originals is not None else cells
        return tuple(map(to_fmpq, numbers))

    def validate_points(self, cases: slice = slice(None), template: str = VOTE_LOCATION) -> None:
        """Raise for the first invalid vote in ``cases``, named by ``template`` and its indices."""
        values = self.values[cases].astype(np.float64, copy=False)
        is_missing = np.isnan(values)
        is_invalid = (np.abs(values) > MAX_COORDINATE) | (is_missing != is_missing[..., :1])
        if not is_invalid.any():
            return
        case, vote, _ = np.argwhere(is_invalid)[0]
        point = values[case, vote]
        location = template.format(case + (cases.start or 0), vote)
        actual = f"({', '.join(map(str, point))})"
        if np.isinf(point).any():
            raise InputError(f"{location} must have finite coordinates, got {actual}")
        if np.isnan(point).any():
            raise InputError(f"{location} must have all of its coordinates or none, got {actual}")
        raise LimitError(f"{location} must have coordinates {MAGNITUDE_CONSTRAINT}, got {actual}")


def validate_length(
    value: Number, argument_name: str, allow_zero: bool = False, limit: float = MAX_COORDINATE
) -> fmpq:
    """Convert ``value``, called ``argument_name``, to a rational from ``1 / limit`` to ``limit``.

    With ``allow_zero``, 0 is valid too.
    """
    length = validate_positive(value, argument_name, allow_zero)
    if length and not 1 / to_fmpq(limit) <= length <= to_fmpq(limit):
        option = format_parameter(argument_name)
        limits = f"{1 / limit:g} and {limit:g}"
        raise LimitError(f"{option} must be between {limits}, got {format_value(value)}")
    return length


def to_float64(narrow_floats: NDArray[Any]) -> FloatArray:
    """Convert ``narrow_floats`` (float16 or float32) to float64s with equal shortest decimals."""
    floats = narrow_floats.astype(np.float64, order="C")
    needs_text = np.full(floats.shape, True)
    if narrow_floats.itemsize == 4:
        _round_float32.select_variant(1.5 * floats.size)(floats.reshape(-1), needs_text.reshape(-1))
    if np.count_nonzero(needs_text):
        floats[needs_text] = narrow_floats[needs_text].astype(str).astype(np.float64)
    return floats


@Kernel
def _round_float32(values: FloatArray, needs_text: BoolArray) -> None:
    """Round each float32 to its shortest decimal in place, or flag it in ``needs_text``.

    Up to twelve decimal places, the product below is exact, and no quotient is near enough to a
    midpoint of two float32s to round twice. From 2^24, the shortest decimal may end in zeros.
    """
    for index in range(len(values)):
        value = values[index]
        shortest = nan
        factor = 1e12
        for _ in range(13):
            rounded = np.rint(value * factor) / factor
            shortest = rounded if np.float32(rounded) == value else shortest
            factor /= 10
        needs_text[index] = abs(value) >= 2.0**24 or (np.isnan(shortest) and not np.isnan(value))
        values[index] = shortest
