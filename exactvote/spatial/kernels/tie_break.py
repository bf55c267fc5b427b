"""The tie-break (minimum scatter, then minimum hash) and the centroid, in machine numbers.

Take offsets from one of a group's k votes, in diameters, each off by h as in ``error_bounds``. With
the total weight W, the *scatter* sums the squared distance of each pair of votes times their two
weights, and those products sum to less than W^2 / 2. Each distance is at most 1 and moves by at
most 2h, so the scatter moves by less than 4e W^2 when e < 2^-10. The sums and products that compute
it round by less than 4(k + 4)u W^2.

A group's hash is the sum, modulo 2^64, of the hashes of its distinct points, so that a weight of 2
equals voting twice. It reads the float64s nearest to the coordinates, whatever their input type.

The centroid is summed in integers, so it is bit-identical for any order of the votes.
"""

from math import inf, nan
from typing import Any

import numpy as np

from .. import jit
from .batch import Case, get_weight
from .datatypes import NO, UNCERTAIN, YES, FloatArray, IndexArray, IntArray
from .error_bounds import SHORT_DECIMAL_LIMIT, choose_lattice_factor, compute_thresholds, to_lattice

_EXACT_INTEGER_LIMIT = 2.0**53  # floats represent every integer below this


@jit.register_inline
def check_wins_tie(
    case: Case, weights: IntArray, group: IndexArray, best: IndexArray, is_merged: bool
) -> int:
    """Check whether ``group`` precedes ``best`` in the tie-break of ``case`` under ``weights``.

    If ``is_merged``, neither group lists a point twice.
    """
    if len(group) > 1 or len(best) > 1:
        scatter, error = _estimate_scatter(case, weights, group)
        best_scatter, best_error = _estimate_scatter(case, weights, best)
        if not abs(scatter - best_scatter) > error + best_error:
            factor = choose_lattice_factor(case.scale)
            scatter = _compute_lattice_scatter(case.votes, weights, group, factor)
            best_scatter = _compute_lattice_scatter(case.votes, weights, best, factor)
            if not case.scale.has_shortest_votes or scatter < 0 or best_scatter < 0:
                return UNCERTAIN
        if scatter != best_scatter:
            return YES if scatter < best_scatter else NO
    group_hash = _hash_group(case.unscaled_votes, group, is_merged)
    best_hash = _hash_group(case.unscaled_votes, best, is_merged)
    return UNCERTAIN if group_hash == best_hash else int(group_hash < best_hash)


@jit.register_inline
def hash_vote(votes: FloatArray, index: Any) -> Any:
    """Return the hash of ``votes[index]``. In the interpreter, ``index`` may be a slice.

    Trailing zero coordinates are ignored, so padding a case with a zero axis keeps its result.
    """
    state = np.uint64(0)
    for axis in range(votes.shape[1] - 1, -1, -1):
        bits = np.float64(votes[index, axis] + 0.0).view(np.uint64)  # -0.0 + 0.0 is 0.0
        state = _mix_bits(state ^ bits)
    return _mix_bits(state + np.uint64(0x9E3779B97F4A7C15))


@jit.register_inline
def are_equal(votes: FloatArray, a: int, b: int) -> bool:
    """Return whether ``votes[a]`` and ``votes[b]`` have the same floats."""
    is_equal = True
    for axis in range(votes.shape[1]):
        is_equal &= votes[a, axis] == votes[b, axis]
    return is_equal


@jit.register_inline
def write_centroid(case: Case, group: IndexArray, center: FloatArray) -> None:
    """Write the weighted centroid of ``group`` in ``case`` to ``center``; NaN if it is empty."""
    for axis in range(len(center)):
        center[axis] = _compute_mean(case, group, axis) if len(group) else nan


@jit.register_inline
def _mix_bits(state: Any) -> Any:
    """Apply the SplitMix64 finalizer: each bit of ``state`` affects each bit of the result."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@jit.register_inline
def _hash_group(votes: FloatArray, group: IndexArray, is_merged: bool) -> Any:
    total = np.uint64(0)
    for i in range(len(group)):
        is_duplicate = False
        for j in range(0 if is_merged else i):
            is_duplicate |= are_equal(votes, group[j], group[i])
        if not is_duplicate:
            total += hash_vote(votes, group[i])
    return total


@jit.register_inline
def _estimate_scatter(case: Case, weights: IntArray, group: IndexArray) -> tuple[float, float]:
    """Return the scatter in diameters, and a bound on its error."""
    integer_weight = 0
    for index in group:
        integer_weight += get_weight(weights, index)
    weight = float(integer_weight)
    scatter = magnitude = 0.0
    for axis in range(case.votes.shape[1]):
        origin = case.votes[group[0], axis]
        total = squares = 0.0
        for index in group:
            offset = (case.votes[np.uintp(index), axis] - origin) * case.scale.inverse
            total += get_weight(weights, index) * offset
            squares += get_weight(weights, index) * offset * offset
        scatter += weight * squares - total * total
        magnitude = jit.select_max(abs(origin), magnitude)
    _, error_bound = compute_thresholds(magnitude, case.scale)
    return scatter, weight * weight * (error_bound / 16 + 2.0**-51 * (len(group) + 4))


@jit.register_jitable
def _compute_lattice_scatter(
    votes: FloatArray, weights: IntArray, group: IndexArray, factor: float
) -> float:
    """Return the exact scatter of the shortest decimals in lattice steps, or -1 if inexact."""
    scatter = magnitude = 0.0
    for axis in range(votes.shape[1]):
        first_value = votes[group[0], axis]
        is_origin_exact, origin = to_lattice(first_value, factor)
        weight = total = squares = 0.0
        for index in group:
            value = votes[np.uintp(index), axis]
            is_exact, steps = to_lattice(value, factor)
            if not (is_exact & is_origin_exact | (value == first_value)):
                return -1.0
            weight += get_weight(weights, index)
            total += get_weight(weights, index) * (steps - origin)
            squares += get_weight(weights, index) * (steps - origin) * (steps - origin)
        scatter += weight * squares - total * total
        magnitude += weight * squares
    return scatter if magnitude < _EXACT_INTEGER_LIMIT else -1.0


@jit.register_inline
def _compute_mean(case: Case, group: IndexArray, axis: int) -> float:
    """Return the weighted mean along ``axis``, correctly rounded for short decimals."""
    low = inf
    high = -inf
    weight = 0
    for index in group:
        value = case.unscaled_votes[np.uintp(index), axis]
        low = jit.select_min(value, low)
        high = jit.select_max(value, high)
        weight += get_weight(case.weights, index)
    max_sum = weight * jit.select_max(jit.select_max(-low, high), 1.0)
    factor = 1.0
    for power in 1e8, 1e4, 1e2, 1e1:  # the finest lattice on which the sums stay exact
        factor = factor * power if factor * power * max_sum < SHORT_DECIMAL_LIMIT else factor
    total = 0.0
    for index in group:
        is_exact, steps = to_lattice(case.unscaled_votes[np.uintp(index), axis], factor)
        if not is_exact or max_sum > _EXACT_INTEGER_LIMIT:
            width = jit.select_max(high - low, 1e-307)
            return low + _compute_mean_offset(case, group, axis, weight, low, width)
        total += steps * get_weight(case.weights, index)
    return total / (weight * factor)


@jit.register_inline
def _compute_mean_offset(
    case: Case, group: IndexArray, axis: int, weight: int, low: float, width: float
) -> float:
    """Return the weighted mean offset from ``low``, summed in 62-bit fixed point."""
    inverse_width = 1 / width
    steps_per_weight = 2.0**62 / weight
    total = 0
    for index in group:
        proportion = (case.unscaled_votes[np.uintp(index), axis] - low) * inverse_width
        total += int(np.rint(proportion * (steps_per_weight * get_weight(case.weights, index))))
    return total * 2.0**-62 * width
