"""Conversion of arrays and nested lists of numbers to ``Coordinates``, without rounding."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import chain
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, LimitError
from ..formatting import format_count
from ..rational import format_value, to_integer_ratio
from .coordinates import MAGNITUDE_CONSTRAINT, VOTE_LOCATION, Coordinates
from .kernels.error_bounds import SHORT_DECIMAL_LIMIT

type LocationFormatter = Callable[[int, int], str]  # of a case index and a vote index

_SHAPE_CONSTRAINT = "points must have shape (n, k) or (cases, n, k) with k = 1, 2 or 3 coordinates"
_COORDINATE_LOCATION = f"each coordinate of {VOTE_LOCATION}"
_POINT_FORMATS = {1: "(x,)", 2: "(x, y)", 3: "(x, y, z)"}
_FLOAT64_TYPES = frozenset({float, np.float64, type(None)})
_MACHINE_TYPES = _FLOAT64_TYPES | {int, np.int64, np.int32}
_FLOAT_TYPES = (float, np.floating)
_LIST_TYPES = frozenset({list, tuple})
_OVERFLOW_LIMIT = 10**300


def parse_points(points: Any) -> tuple[Coordinates, bool]:
    """Return ``points`` as a batch, and whether they were a single case."""
    if isinstance(points, Coordinates):
        return points, False
    array = _parse_array(points) if hasattr(points, "__array__") else _parse_lists(points)
    if array.ndim not in (2, 3) or array.shape[-1] not in _POINT_FORMATS:
        raise InputError(f"{_SHAPE_CONSTRAINT}, got shape {array.shape}")
    batch = array[None] if array.ndim == 2 else array
    return to_coordinates(batch, _COORDINATE_LOCATION.format), array.ndim == 2


def to_array(values: Any, argument_name: str) -> NDArray[Any]:
    """Convert ``values``, called ``argument_name`` in errors, to an array without rounding."""
    if hasattr(values, "__array__"):
        return _fill_masked(values, argument_name)
    if not is_list(values):
        raise InputError(f"{argument_name} must be a list, got {format_value(values)}")
    array = np.array(values, object)
    return array.astype(np.float64) if _can_use_float64(array.ravel().tolist()) else array


def to_coordinates(array: NDArray[Any], format_location: LocationFormatter) -> Coordinates:
    """Convert a three-dimensional ``array``. ``format_location`` names a number in an error."""
    if _has_shortest_decimals(array):
        return Coordinates(array)
    values = np.empty(array.size)
    is_shortest = True
    for index, value in enumerate(array.flat):
        if _is_missing(value):
            values[index] = nan
        elif isinstance(value, float) or (isinstance(value, np.floating) and abs(value) == inf):
            values[index] = value
        else:
            numerator, denominator = _parse_cell(array, index, format_location)
            values[index] = nearest = numerator / denominator
            if is_shortest:
                shortest_numerator, shortest_denominator = to_integer_ratio(nearest)
                is_shortest = numerator * shortest_denominator == denominator * shortest_numerator
    return Coordinates(values.reshape(array.shape), None if is_shortest else array)


def is_list(item: Any) -> bool:
    """Return whether ``item`` is a sequence or an array, and not a string or a scalar."""
    if type(item) in _LIST_TYPES:
        return True
    if type(item) in _MACHINE_TYPES or isinstance(item, str | bytes):
        return False
    return isinstance(item, Sequence) or getattr(item, "ndim", 0) > 0


def _parse_array(points: Any) -> NDArray[Any]:
    array = _fill_masked(points, "points")
    if array.ndim == 1 and (array.dtype == object or not array.size):
        return _parse_lists(list(array))
    return array


def _fill_masked(values: Any, argument_name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "fiuOUT":
        raise InputError(f"{argument_name} must contain real numbers, got dtype {array.dtype}")
    if array is not values and isinstance(values, np.ma.MaskedArray):
        nullable = array if array.dtype.kind == "f" else array.astype(object)
        return np.where(values.mask, nan, nullable)
    return array


def _parse_lists(points: Any) -> NDArray[Any]:
    """Convert nested lists to an array; ``np.array`` would round some numbers."""
    if not is_list(points):
        raise InputError(f"{_SHAPE_CONSTRAINT}, got {format_value(points)}")
    is_batch = _is_batch(points)
    cases = points if is_batch else [points]
    n = len(next(filter(is_list, points)) if is_batch else points)
    ndim = _infer_dimension(cases)
    cells: list[Any] = []
    for case, votes in enumerate(cases):
        cells += _flatten_case(votes, case, n, ndim)
    shape = (len(points), n, ndim) if is_batch else (n, ndim)
    if _can_use_float64(cells):
        return np.array(cells, np.float64).reshape(shape)
    return np.fromiter(cells, object, len(cells)).reshape(shape)


def _is_batch(points: Any) -> bool:
    """Return whether the items are cases, from the first element in them that is not missing."""
    for item in filter(is_list, points):
        for element in item:
            if not _is_missing(element):
                return is_list(element)
    return any(is_list(item) and len(item) != 2 and type(item) is not tuple for item in points)


def _infer_dimension(cases: Any) -> int:
    """Return the number of coordinates of the first point."""
    for case, votes in enumerate(cases):
        for index, vote in enumerate(votes if is_list(votes) else ()):
            if is_list(vote) and len(vote) in _POINT_FORMATS:
                return len(vote)
            if not _is_missing(vote):
                actual = f"{format_value(vote)} at case {case}, vote {index}"
                raise InputError(f"{_SHAPE_CONSTRAINT}, got {actual}")
    return 2


def _flatten_case(votes: Any, case: int, n: int, ndim: int) -> list[Any]:
    if not is_list(votes) or len(votes) != n:
        expected = f"a list of {format_count(n, 'vote')} like the other cases (None abstains)"
        raise InputError(f"points (case {case}) must be {expected}, got {format_value(votes)}")
    if _LIST_TYPES.issuperset(map(type, votes)) and set(map(len, votes)) == {ndim}:
        return list(chain.from_iterable(votes))
    cells: list[Any] = []
    for index, vote in enumerate(votes):
        if _is_missing(vote):
            cells += [None] * ndim
        elif is_list(vote) and len(vote) == ndim:
            cells.extend(vote)
        else:
            raise InputError(
                f"{VOTE_LOCATION.format(case, index)} must have the form {_POINT_FORMATS[ndim]} "
                f"like the first point, got {format_value(vote)}"
            )
    return cells


def _can_use_float64(cells: list[Any]) -> bool:
    if _FLOAT64_TYPES.issuperset(map(type, cells)):
        return True
    return _MACHINE_TYPES.issuperset(map(type, cells)) and all(
        -SHORT_DECIMAL_LIMIT < cell < SHORT_DECIMAL_LIMIT for cell in cells if cell is not None
    )


def _is_missing(value: Any) -> bool:
    if isinstance(value, _FLOAT_TYPES):
        return bool(value != value)
    return value is None or (isinstance(value, Decimal) and value.is_nan())


def _has_shortest_decimals(array: NDArray[Any]) -> bool:
    """Return whether each number is certainly the shortest decimal of a float64."""
    if array.dtype.kind not in "iu":
        return array.dtype.kind == "f" and array.itemsize <= 8
    if array.size < 50:  # numpy's reductions take microseconds to start
        return bool(max(map(abs, array.ravel().tolist()), default=0) < SHORT_DECIMAL_LIMIT)
    return bool(array.min() > -SHORT_DECIMAL_LIMIT and array.max() < SHORT_DECIMAL_LIMIT)


def _parse_cell(
    array: NDArray[Any], index: int, format_location: LocationFormatter
) -> tuple[int, int]:
    value = array.flat[index]
    try:
        numerator, denominator = to_integer_ratio(value, argument_name="")
        if abs(numerator) // denominator > _OVERFLOW_LIMIT:
            raise LimitError(f" must be {MAGNITUDE_CONSTRAINT}, got {format_value(value)}")
    except InputError as error:  # formatting every location beforehand would double the time
        case, vote, _ = map(int, np.unravel_index(index, array.shape))
        raise type(error)(format_location(case, vote) + str(error)) from None
    return numerator, denominator
