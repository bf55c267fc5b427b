"""Validate the constraints on the voters, and convert them for the solvers and certificates."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import comb
from operator import gt
from typing import Any, NamedTuple

from flint import fmpq

from ...certificates import schema
from ...certificates.schema import MAX_MOMENT, MAX_PAIRWISE_VOTERS, CorrelationScale, Pair, Range
from ...errors import InputError, LimitError
from ...formatting import to_jsonable
from ...model.confidence import Count
from ...model.joint import Joint
from ...model.profile import Profile
from ...model.weights import Weights, validate_profile_weights, validate_voter_order
from ...options import format_option, format_parameter
from ...rational import (
    Number,
    ScaledVector,
    format_value,
    to_fmpq,
    to_fraction,
    to_integer_ratio,
    to_list,
    to_text,
    validate_integer,
    validate_probabilities,
    validate_probability,
)

type NumberOrRange = Any
"""A number, or a range ``(low, high)``."""
type FractionOrRange = Fraction | tuple[Fraction, Fraction]

NONLINEAR_MESSAGE = "a correlation is not linear when accuracies are ranges; give exact accuracies"


class ScaledConstraints(NamedTuple):
    """The reduced LP's input: accuracy i lies in ``[low[i], high[i]] / denominator``."""

    low: Sequence[int]
    high: Sequence[int]
    denominator: int
    moments: Mapping[int, tuple[fmpq, fmpq]] = {}
    """By order r, the range of the probability that r distinct random voters are all correct."""


class Constraints:
    """The validated arguments of ``bounds``. A correlation is also stored as moment 2."""

    weights: Weights | None = None
    correlation: Range | None = None
    pairs: Mapping[Pair, Range] = {}
    moments: Mapping[int, Range] = {}

    def __init__(self, scaled: ScaledConstraints) -> None:
        self.scaled = scaled  # the accuracies only
        self.n = len(scaled.low)

    @property
    def has_ranges(self) -> bool:
        """Whether any accuracy is a range."""
        return self.scaled.low is not self.scaled.high

    @cached_property
    def accuracy_bounds(self) -> tuple[tuple[Fraction, ...], tuple[Fraction, ...]]:
        """The lower bounds of the accuracies, and their upper bounds."""
        low = ScaledVector(self.scaled.low, self.scaled.denominator).to_fractions()
        if not self.has_ranges:
            return low, low
        return low, ScaledVector(self.scaled.high, self.scaled.denominator).to_fractions()

    @cached_property
    def accuracies(self) -> tuple[FractionOrRange, ...]:
        """The accuracies in their public form."""
        if not self.has_ranges:
            return self.accuracy_bounds[0]
        return tuple(a if a == b else (a, b) for a, b in zip(*self.accuracy_bounds, strict=True))

    @cached_property
    def canonical(self) -> schema.CertificateConstraints:
        """All constraints, in the form that the certificate checker uses."""
        low, high, q, _ = self.scaled
        ranges = [Range(fmpq(a, q), fmpq(b, q)) for a, b in zip(low, high, strict=True)]
        return schema.CertificateConstraints(
            ranges, dict(self.pairs), dict(self.moments), self.weights
        )

    @cached_property
    def correlation_scale(self) -> CorrelationScale:
        """The affine map between the correlation and the second moment."""
        if self.has_ranges:
            raise InputError(
                f"{NONLINEAR_MESSAGE}, or use {format_option('moments')} for the "
                "probability that 2 random voters are both correct"
            )
        numerators, _, denominator, _ = self.scaled
        sum_of_squares = fmpq(sum(p * p for p in numerators), denominator**2)
        return CorrelationScale.build_from_sums(
            self.n, fmpq(sum(numerators), denominator), sum_of_squares
        )

    def build_certificate_header(self, kind: str) -> dict[str, Any]:
        """Return the constraint fields of a certificate of this ``kind``."""
        pairs = [[*pair, to_jsonable(to_fraction_or_range(p))] for pair, p in self.pairs.items()]
        header = {"accuracies": to_jsonable(self.accuracies), "pairs": pairs}
        moments = [[r, *map(to_text, moment)] for r, moment in self.moments.items()]
        weights = list(self.weights) if self.weights else None
        return {"format": 2, "kind": kind, **header, "moments": moments, "weights": weights}


def build_moment_profile(n: int, order: int) -> Profile:
    """Return the profile C(k, order) / C(n, order), whose accuracy is the moment of ``order``.

    >>> build_moment_profile(3, 2)
    Profile([0, 0, 1/3, 1])
    """
    return Profile.from_scaled([comb(k, order) for k in range(n + 1)], comb(n, order))


def to_fraction_or_range(interval: Range) -> FractionOrRange:
    """Return ``interval`` as two fractions, or as one if its endpoints are equal."""
    low, high = map(to_fraction, interval)
    return low if low == high else (low, high)


def scale_to_integers(values: Iterable[Number]) -> list[int]:
    """Return the numerators of ``values`` over their least common denominator."""
    return list(ScaledVector.from_ratios(list(map(to_integer_ratio, values))).numerators)


def build_constraints(
    total_weight: int,
    accuracies: Iterable[NumberOrRange] | Joint,
    pairs: Mapping[Pair, NumberOrRange] | None = None,
    correlation: NumberOrRange = None,
    moments: Mapping[int, NumberOrRange] | None = None,
    weights: Iterable[Number] | None = None,
) -> Constraints:
    """Validate ``accuracies``, ``pairs``, ``correlation``, ``moments`` and ``weights``.

    They are as in ``bounds``, and ``total_weight`` is the last index of the profile.
    """
    constraints = Constraints(_validate_accuracies(accuracies))
    validate_voter_order(accuracies, weights)
    constraints.weights = validate_profile_weights(weights, constraints.n, total_weight)
    if pairs is not None:
        constraints.pairs = _validate_pairs(pairs, constraints.n)
    if moments is not None:
        constraints.moments = _validate_moments(moments, constraints.n)
    if correlation is not None:
        name = format_parameter("correlation")
        if 2 in constraints.moments:
            raise InputError(f"{name} determines moment 2, so give only one of them, got both")
        constraints.correlation = validate_range(correlation, name, _validate_correlation)
        low, high = map(constraints.correlation_scale.to_moment, constraints.correlation)
        constraints.moments = {2: Range(max(low, min(high, fmpq())), high), **constraints.moments}
    return constraints


def validate_range(
    value: NumberOrRange, name: str, validate: Callable[[Number, str], fmpq] = validate_probability
) -> Range:
    """Return ``value`` as a range, calling ``validate`` on each endpoint; errors cite ``name``."""
    if not _is_range(value):
        number = validate(value, name)
        return Range(number, number)
    endpoints = to_list(value, name)
    if len(endpoints) != 2:
        raise InputError(f"{name} must be a number or (low, high), got {format_value(value)}")
    low, high = (validate(endpoint, f"each endpoint of {name}") for endpoint in endpoints)
    if low > high:
        low_text, high_text = map(format_value, endpoints)
        raise InputError(f"{name} is an empty range: low={low_text} exceeds high={high_text}")
    return Range(low, high)


def _is_range(value: NumberOrRange) -> bool:
    return isinstance(value, tuple | list) or getattr(value, "ndim", 0) == 1


def _validate_accuracies(accuracies: Iterable[NumberOrRange] | Joint) -> ScaledConstraints:
    if isinstance(accuracies, Joint):
        accuracies = accuracies.accuracies
    values = to_list(accuracies, "accuracies")
    # Scanning for ranges first would slow the common case. A single row of two is a range.
    if not (values and _is_range(values[0]) and len(values[0]) == 2):
        try:
            low, denominator = validate_probabilities(values, "accuracies", "accuracy {}")
            return ScaledConstraints(low, low, denominator)
        except InputError:
            if not any(map(_is_range, values)):
                raise
    if any(isinstance(value, Count) for value in values):  # Count(1, 1) is also a valid range
        raise InputError("accuracies must be numbers or ranges, got a Count; use accuracy_ranges")
    try:
        return _scale_ranges([to_list(p, "accuracy") if _is_range(p) else (p, p) for p in values])
    except ValueError:  # validate each entry separately, so that the error names its index
        for i, value in enumerate(values, 1):
            validate_range(value, f"accuracy {i}")
        raise


def _scale_ranges(ranges: list[Any]) -> ScaledConstraints:
    endpoints = [endpoint for a, b in ranges for endpoint in (a, b)]
    numerators, denominator = validate_probabilities(endpoints, "accuracies", "endpoint {}")
    low = numerators[::2]
    high = numerators[1::2]
    if any(map(gt, low, high, strict=False)):
        raise InputError("each range in accuracies must have low <= high")
    return ScaledConstraints(low, low if low == high else high, denominator)


def _validate_correlation(value: Number, name: str) -> fmpq:
    if not -1 <= (correlation := to_fmpq(value, name)) <= 1:
        raise InputError(f"{name} must be between -1 and 1, got {format_value(value)}")
    return correlation


def _validate_moments(moments: Mapping[int, NumberOrRange], n: int) -> dict[int, Range]:
    if not hasattr(moments, "items"):
        raise InputError(f"moments must map orders to probabilities, got {format_value(moments)}")
    name = f"each order in {format_option('moments').removesuffix('=')}"
    ranges: dict[int, Range] = {}
    for key, value in moments.items():
        r = validate_integer(key, name, minimum=2)
        if r > n:
            raise InputError(f"{name} must be at most the voter count {n:,}, got {format_value(r)}")
        if r > MAX_MOMENT:
            raise LimitError(f"{name} must be at most {MAX_MOMENT}, got {r:,}")
        _insert_range(ranges, r, value, f"moment {r}")
    return dict(sorted(ranges.items()))


def _validate_pairs(pairs: Mapping[Pair, NumberOrRange], n: int) -> dict[Pair, Range]:
    if not hasattr(pairs, "items"):
        raise InputError(f"pairs must map (i, j) to a probability, got {format_value(pairs)}")
    if len(pairs) and n > MAX_PAIRWISE_VOTERS:
        raise LimitError(
            f"bounds with pairs support at most {MAX_PAIRWISE_VOTERS} voters, got {n:,}; "
            "omit the pairs for wider bounds, or use fewer voters"
        )
    ranges: dict[Pair, Range] = {}
    for key, value in pairs.items():
        pair = _validate_pair_indices(key, n)
        _insert_range(ranges, pair, value, f"pair {pair}")
    return dict(sorted(ranges.items()))


def _insert_range[Key](ranges: dict[Key, Range], key: Key, value: NumberOrRange, name: str) -> None:
    interval = validate_range(value, name)
    if ranges.setdefault(key, interval) != interval:
        raise InputError(f"{name} is given twice, with different values")


def _validate_pair_indices(key: object, n: int) -> Pair:
    if isinstance(key, tuple) and len(key) == 2:
        i, j = sorted(validate_integer(voter, "each voter index in pairs") for voter in key)
        if i < j < n:
            return i, j
    raise InputError(
        f"each pair must be two distinct voter indices from 0 to {n - 1}, got {format_value(key)}"
    )
