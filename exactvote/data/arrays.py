"""Array type aliases and the array operations that the data layer shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type IntArray = NDArray[np.signedinteger[Any]]
type BoolArray = NDArray[np.bool_]
type FloatArray = NDArray[np.float64]


def deduplicate_codes(codes: IntArray) -> IntArray:
    """Return the distinct nonzero ``codes``, in order of first occurrence.

    >>> deduplicate_codes(np.array([7, 0, 2, 7, 5]))
    array([7, 2, 5])
    """
    first_indices = np.full(codes.max(initial=0) + 1, len(codes))
    np.minimum.at(first_indices, codes, np.arange(len(codes)))
    indices = first_indices[1:][first_indices[1:] < len(codes)]
    return codes.take(np.sort(indices))


def build_index_map(values: IntArray, size: int) -> IntArray:
    """Return, for each integer below ``size``, its index in ``values``, or -1.

    >>> build_index_map(np.array([2, 0]), 4).tolist()
    [1, -1, 0, -1]
    """
    index_map = np.full(size, -1, np.int32)
    index_map[values] = np.arange(len(values))
    return index_map


def mark_run_starts(values: IntArray) -> BoolArray:
    """Return a mask of the first element of each run of equal ``values``."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start


def pack_bit_rows(rows: IntArray, columns: IntArray, height: int, width: int) -> NDArray[np.uint64]:
    """Return a ``height`` x ``width`` bit matrix, set at the distinct (``rows``, ``columns``).

    >>> pack_bit_rows(np.array([0, 0, 1]), np.array([0, 2, 1]), 2, 3).tolist()
    [[5], [2]]
    """
    word_count = -(-width // 64)
    words = np.zeros(height * word_count, "<u8")
    bits = np.uint64(1) << (columns & 63).astype(np.uint64)
    np.add.at(words, rows.astype(np.int64) * word_count + (columns >> 6), bits)
    return words.reshape(height, word_count)


def group_indices_by_key(keys: IntArray, size: int) -> list[IntArray]:
    """Return, for each integer below ``size``, the indices at which it occurs in ``keys``."""
    narrow_keys = keys.astype(np.min_scalar_type(size))  # numpy sorts 16 bits in linear time
    stops = np.cumsum(np.bincount(keys, minlength=size))
    return np.split(np.argsort(narrow_keys, kind="stable"), stops[:-1])


def sort_unique(values: IntArray) -> IntArray:
    """Return the distinct ``values``, ascending. ``np.unique`` hashes, which is slower."""
    sorted_values = np.sort(values)
    return sorted_values[mark_run_starts(sorted_values)]


def pack_code_pairs(left: IntArray, right: IntArray) -> IntArray:
    """Return one 64-bit key for each pair of 32-bit codes in ``left`` and ``right``."""
    return left.astype(np.int64) << 32 | right
