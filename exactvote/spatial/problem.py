"""The arguments of the disc vote: validated as exact numbers, and converted for the kernels."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from math import gcd
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ..errors import InputError
from ..rational import Number, ScaledVector, to_integer_ratio, to_list
from .coordinates import MAX_COORDINATE, Coordinates, validate_length
from .kernels.batch import Batch
from .kernels.datatypes import FloatArray, IntArray
from .kernels.error_bounds import SHORT_DECIMAL_LIMIT, to_lattice
from .validation import LocationFormatter, is_list, to_array, to_coordinates

MAX_WEIGHT = 1e100  # the minimum is its reciprocal, as for the spacing
MAX_SPACING = 1e9

_UNWEIGHTED = np.empty((1, 0), np.int64)
_HASHABLE_TYPES = (int, float, str, np.number, Fraction)
_TOTAL_WEIGHT_BITS = 61  # of the sum of the weights of a case
_MAX_DISTINCT_WEIGHTS = 1_000  # with more, a small common denominator is too unlikely to search for
_MAX_INTEGER_SPACING = 10**6


class FusionProblem(NamedTuple):
    """Validated arguments. The diameters and the weights may have one row for all cases."""

    points: Coordinates
    diameters: Coordinates
    strict: bool
    weights: Coordinates | None
    integer_weights: IntArray
    weight_error: int
    spacing: tuple[fmpq, ...] | None

    def build_batch(self, cases: slice) -> Batch:
        """Return the rows ``cases`` in machine numbers."""
        votes = unscaled_votes = self.points.to_floats(cases)
        diameters = self.diameters.take_cases(cases).to_floats()
        has_shortest_votes = self.points.originals is None
        has_shortest_diameter = self.diameters.originals is None
        if self.spacing:
            unit = _choose_unit(self.spacing)
            factors = [step / unit for step in self.spacing]
            votes, has_shortest_votes = _scale_axes(votes, factors, has_shortest_votes)
            diameters, has_shortest_diameter = _scale_axes(
                diameters, [1 / unit], has_shortest_diameter
            )
        weights = self.integer_weights
        if len(weights) != 1:
            weights = weights[cases]
        return Batch(
            votes,
            unscaled_votes,
            diameters,
            weights,
            self.weight_error,
            has_shortest_votes,
            has_shortest_diameter,
            self.strict,
        )


def build_problem(
    points: Coordinates, diameter: Any, strict: bool, weights: Any, spacing: Any
) -> FusionProblem:
    """Validate ``diameter``, ``strict``, ``weights`` and ``spacing`` for the batch ``points``."""
    case_count, _, ndim = points.values.shape
    diameters = parse_lengths(diameter, case_count, "diameter")
    weights = parse_weights(weights, points)
    integers, error = (_UNWEIGHTED, 0) if weights is None else _to_integer_weights(weights)
    spacing = parse_spacing(spacing, ndim)
    return FusionProblem(points, diameters, bool(strict), weights, integers, error, spacing)


def parse_lengths(
    value: Any, case_count: int, argument_name: str, allow_zero: bool = False
) -> Coordinates:
    """Return ``value``, called ``argument_name``, in the shape (1 or ``case_count``, 1, 1).

    Each length must be positive, or with ``allow_zero`` non-negative.
    """
    if isinstance(value, _HASHABLE_TYPES):
        return _parse_scalar_length(value, argument_name, allow_zero)
    if not is_list(value):
        return _parse_scalar_length.__wrapped__(value, argument_name, allow_zero)
    array = to_array(value, argument_name)
    if array.shape != (case_count,):
        raise InputError(
            f"{argument_name} must be a number or have shape {(case_count,)}, one per case, "
            f"got shape {array.shape}"
        )
    format_location = f"{argument_name} (case {{}})".format
    lengths = to_coordinates(array.reshape(-1, 1, 1), format_location)
    _validate_range(lengths, format_location, allow_zero, MAX_COORDINATE)
    return lengths


def parse_spacing(spacing: Any, ndim: int) -> tuple[fmpq, ...] | None:
    """Return ``spacing`` as ``ndim`` positive rationals, or None if it is None."""
    if spacing is None:
        return None
    steps = to_list(spacing, "spacing")
    if len(steps) != ndim:
        raise InputError(f"spacing must have length {ndim}, one entry per axis, got {len(steps)}")
    return tuple(
        validate_length(step, f"spacing ({axis} axis)", limit=MAX_SPACING)
        for axis, step in zip("xyz", steps, strict=False)
    )


def parse_weights(weights: Any, points: Coordinates) -> Coordinates | None:
    """Return the ``weights`` of ``points`` in the shape (1 or cases, n, 1), or None."""
    if weights is None:
        return None
    case_count, n, _ = points.values.shape
    array = to_array(weights, "weights")
    if array.shape not in ((n,), (case_count, n)):
        raise InputError(
            f"weights must have shape {(n,)}, one per voter, or {(case_count, n)}, one per vote, "
            f"got shape {array.shape}"
        )
    is_per_vote = array.ndim == 2
    location = "weights (case {}, vote {})" if is_per_vote else "weights (voter {1})"
    allow_zero = np.isnan(points.values[..., :1]) if is_per_vote else False  # for missing votes
    array_copy = np.array(array, ndmin=2)  # the result keeps a reference
    numbers = to_coordinates(array_copy[..., None], location.format)
    _validate_range(numbers, location.format, allow_zero, MAX_WEIGHT)
    return numbers


@lru_cache(typed=True)
def _parse_scalar_length(value: Number, argument_name: str, allow_zero: bool) -> Coordinates:
    length = validate_length(value, argument_name, allow_zero)
    return to_coordinates(np.full((1, 1, 1), length, object), argument_name.format)


def _validate_range(
    numbers: Coordinates, format_location: LocationFormatter, allow_zero: Any, limit: float
) -> None:
    """Apply ``validate_length`` to each of ``numbers`` that is not certainly within ``limit``."""
    values = numbers.to_floats()
    allow_zero = np.broadcast_to(allow_zero, values.shape)
    is_valid = (2 / limit < values) & (values < limit / 2)
    if numbers.originals is None:
        is_valid |= (values == 0) & allow_zero
    for case, vote, _ in np.argwhere(~is_valid).tolist():
        value = values[case, vote, 0]
        location = format_location(case, vote)
        if np.isnan(value):
            raise InputError(f"{location} must be a number, got a missing value")
        if numbers.originals is not None and np.isfinite(value):
            (value,) = numbers.to_rationals(case, vote)
        validate_length(value, location, allow_zero[case, vote, 0], limit)


def _to_integer_weights(weights: Coordinates) -> tuple[IntArray, int]:
    """Return integers in the proportions of ``weights``, and the ``weight_error`` of a ``Batch``.

    If exact integers would overflow, each of the n is rounded by less than 1, and the error is n.
    """
    values = weights.values[..., 0]
    n = values.shape[1]
    limit = 2 ** (_TOTAL_WEIGHT_BITS - n.bit_length())
    if weights.originals is None and values.dtype.kind in "iu" and values.max(initial=0) < limit:
        return values.astype(np.int64, order="C"), 0
    floats = weights.to_floats()[..., 0]
    distinct = np.unique(floats) if weights.originals is None else weights.originals.ravel()
    if len(distinct) <= _MAX_DISTINCT_WEIGHTS:
        integers = ScaledVector.from_ratios(list(map(to_integer_ratio, distinct))).numerators
        divisor = gcd(*integers) or 1
        if max(integers, default=0) // divisor < limit:
            reduced = np.array([weight // divisor for weight in integers], np.int64)
            if weights.originals is None:
                return reduced[np.searchsorted(distinct, floats)], 0
            return reduced.reshape(floats.shape), 0
    proportions = floats / floats.max(axis=1, keepdims=True, initial=1 / MAX_WEIGHT)
    return np.maximum(np.rint(proportions * min(limit, 2**50)), 1).astype(np.int64, order="C"), n


def _choose_unit(spacing: Sequence[fmpq]) -> fmpq:
    """Return a unit in which ``spacing`` is small integers, so that pixels stay on a lattice."""
    unit = reduce(fmpq.gcd, spacing)
    return unit if max(spacing) <= _MAX_INTEGER_SPACING * unit else fmpq(1)


@np.errstate(all="ignore")  # invalid votes are reported later
def _scale_axes(
    values: FloatArray, factors: list[fmpq], is_shortest: bool
) -> tuple[FloatArray, bool]:
    """Return ``values * factors``, and whether the products are its shortest decimals."""
    if all(factor == 1 for factor in factors):
        return values, is_shortest
    ones = np.ones((values.shape[1], 1))  # numpy is slow to broadcast along a short last axis
    products = values * (ones * [int(factor.p) / int(factor.q) for factor in factors])
    is_shortest = is_shortest and max(factor.height_bits() for factor in factors) < 40
    if is_shortest:
        numerators = ones * [int(factor.p) for factor in factors]
        denominators = ones * [int(factor.q) for factor in factors]
        magnitude = np.fmax.reduce(np.abs(values), axis=None, initial=1) * numerators.max(initial=1)
        lattice_factor = float(10 ** int(np.log10(max(SHORT_DECIMAL_LIMIT / 2 / magnitude, 1))))
        is_exact, steps = to_lattice(values, lattice_factor)  # type: ignore[arg-type]
        steps *= numerators  # type: ignore[assignment]
        quotients = np.rint(steps / denominators)
        is_exact &= quotients * denominators == steps
        is_shortest = bool(magnitude < SHORT_DECIMAL_LIMIT and (is_exact | np.isnan(values)).all())
        if is_shortest:
            products = quotients / lattice_factor
    products.setflags(write=False)
    return products, is_shortest
