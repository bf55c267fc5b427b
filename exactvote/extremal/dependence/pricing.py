"""Pricing for column generation: find patterns of correct voters with negative reduced cost.

A pattern is a bit mask in which voter i is bit i. Its *weight class* is the sum of its voters'
``sizes``. Its reduced cost is the cost of that class minus the duals of its voters and pairs.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...certificates.schema import Pair

_LIMB_BITS = 52  # a sum of 2^10 limbs and a carry still fits in an int64
_LIMB = 1 << _LIMB_BITS
_KNAPSACK_BATCH_SIZE = 3  # adjacent classes give similar patterns, so more only slow the simplex

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.int64]


class EnumerationPricer:
    """Price all 2^n patterns at once. With pairs, no better method is known."""

    smoothing = 0.0
    """The weight of the stability center in the duals that are priced."""

    def __init__(self, sizes: Sequence[int], classes: IntArray, pairs: Sequence[Pair]) -> None:
        self._n = n = len(sizes)
        self._form_indices = tuple(np.array([*((i, i) for i in range(n)), *pairs]).T)
        self._batch_size = n + len(pairs)
        self._low_bits = _enumerate_bits(n // 2)
        self._high_bits = _enumerate_bits(n - n // 2)
        low_sums = self._low_bits @ np.array(sizes[: n // 2], int)
        pattern_classes = np.add.outer(self._high_bits @ sizes[n // 2 :], low_sums)
        self._class_indices = np.searchsorted(classes, pattern_classes.ravel())

    def price_float(self, costs: FloatArray, duals: FloatArray) -> tuple[list[int], float]:
        """Return improving patterns for ``costs`` and ``duals``, and the minimum reduced cost."""
        reduced_costs = costs[self._class_indices] - self.sum_duals(duals)
        return self._select_batch(reduced_costs, reduced_costs < 0), reduced_costs.min()

    def price_exact(self, costs: NDArray[Any], duals: Sequence[int]) -> list[int]:
        """Return improving patterns for integer ``costs`` and ``duals``, using int64 limbs."""
        numbers = np.concatenate([costs, np.array(duals, object)])
        carry = np.zeros(len(self._class_indices), np.int64)
        complement = np.ones(len(carry))  # 1 minus the lower limbs, in units of the carry
        while True:
            is_last = abs(numbers).max() < _LIMB
            limbs = (numbers if is_last else numbers % _LIMB).astype(np.int64)
            carry += limbs[self._class_indices] - self.sum_duals(limbs[len(costs) :])
            if is_last:
                return self._select_batch(carry + 1 - complement, carry < 0)
            complement = (_LIMB - 1 - (carry & (_LIMB - 1)) + complement) / _LIMB
            carry >>= _LIMB_BITS
            numbers >>= _LIMB_BITS

    def sum_duals(self, duals: NDArray[Any]) -> NDArray[Any]:
        """Return each pattern's sum of ``duals``, in their dtype."""
        # The sum is a quadratic form in the bits, evaluated on the two halves of the mask.
        form = np.zeros((self._n, self._n), duals.dtype)
        form[self._form_indices] = duals
        half = self._n // 2
        low_bits = self._low_bits
        sums: NDArray[Any] = self._high_bits @ form[:half, half:].T @ low_bits.T.astype(duals.dtype)
        sums += (low_bits @ form[:half, :half] * low_bits).sum(axis=1)
        sums += (self._high_bits @ form[half:, half:] * self._high_bits).sum(axis=1)[:, None]
        return sums.ravel()

    def _select_batch(self, reduced_costs: FloatArray, is_negative: NDArray[np.bool_]) -> list[int]:
        patterns = _select_smallest(reduced_costs, is_negative, self._batch_size)
        return list(map(int, patterns[np.argsort(reduced_costs[patterns])]))


class KnapsackPricer:
    """Price weighted voters without pairs: a knapsack finds the best pattern of each class."""

    smoothing = 0.8

    def __init__(self, sizes: Sequence[int], classes: IntArray) -> None:
        self._sizes = sizes
        self._classes = classes
        self._order = sorted(range(len(sizes)), key=sizes.__getitem__)  # keeps the rows short

    def price_float(self, costs: FloatArray, duals: FloatArray) -> tuple[list[int], float]:
        """Return improving patterns for ``costs`` and ``duals``, and the minimum reduced cost."""
        return self._solve_knapsack(costs, duals.tolist(), -np.inf, _KNAPSACK_BATCH_SIZE)

    def price_exact(self, costs: NDArray[Any], duals: Sequence[int]) -> list[int]:
        """Return improving patterns for integer ``costs`` and ``duals``."""
        return self._solve_knapsack(costs, duals, -2 * sum(map(abs, duals)) - 1, len(duals))[0]

    def _solve_knapsack(
        self, costs: NDArray[Any], duals: Sequence[Any], sentinel: Any, batch_size: int
    ) -> tuple[list[int], Any]:
        """``sentinel`` marks unreachable classes; adding ``duals`` leaves it below all others."""
        max_sums = np.full(self._classes[-1] + 1, sentinel, costs.dtype)  # of duals, by class
        max_sums[0] = 0
        length = 1
        choices = []
        for voter in self._order:
            size = self._sizes[voter]
            included = max_sums[:length] + duals[voter]
            excluded = max_sums[size : size + length]
            length += size
            choices.append(np.zeros(length, bool))
            is_included = np.greater(included, excluded, out=choices[-1][size:])
            np.copyto(excluded, included, where=is_included)
        reduced_costs = costs - max_sums[self._classes]
        remaining = self._classes[_select_smallest(reduced_costs, reduced_costs < 0, batch_size)]
        is_correct = np.zeros((len(duals), len(remaining)), bool)
        for voter, choice in zip(reversed(self._order), reversed(choices), strict=True):
            is_correct[voter] = selected = choice[remaining]
            remaining -= selected * self._sizes[voter]
        return to_masks(is_correct.T), reduced_costs.min()


def _enumerate_bits(bit_count: int) -> NDArray[Any]:
    return np.arange(1 << bit_count)[:, None] >> np.arange(bit_count) & 1


def _select_smallest(values: NDArray[Any], mask: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
    """Return the indices of up to ``count`` of the smallest ``values`` where ``mask`` is true."""
    indices = np.flatnonzero(mask)
    if len(indices) > count:
        indices = indices[np.argpartition(values[indices], count)[:count]]
    return indices


def to_masks(rows: NDArray[np.bool_]) -> list[int]:
    """Return each of the boolean ``rows`` as a bit mask."""
    packed = np.packbits(rows, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def to_rows(masks: Sequence[int], n: int) -> NDArray[np.uint8]:
    """Return each of the ``masks`` as a row of ``n`` bits."""
    width = (n + 7) // 8
    packed = np.frombuffer(b"".join(mask.to_bytes(width, "little") for mask in masks), np.uint8)
    return np.unpackbits(packed.reshape(len(masks), width), axis=1, count=n, bitorder="little")
