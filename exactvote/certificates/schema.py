"""The fields of a certificate: their parsers, the constraints that they state, and the checksum.

A parser raises an error that names the ``location`` of an invalid value in the certificate.
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from math import comb
from typing import Any, NamedTuple

from flint import fmpq

from ..errors import CertificateError, InputError, LimitError
from ..rational import format_abbreviated, format_value, to_integer_ratio

MAX_PAIRWISE_VOTERS = 22
MAX_MOMENT = 20
MAX_KNAPSACK_STEPS = 5_000_000

CONSTRAINT_FIELDS = ("accuracies", "pairs", "moments", "weights")

type Pair = tuple[int, int]
type Score = Callable[[int], fmpq]  # a function of the weight class of a case


class Range(NamedTuple):
    """The closed interval from ``low`` to ``high``. An exact value has equal endpoints."""

    low: fmpq
    high: fmpq

    def minimize_product(self, factor: fmpq) -> fmpq:
        """Return the minimum of ``factor * x`` over all x in the interval."""
        return factor * (self.high if factor < 0 else self.low)


class MeanConstraint(NamedTuple):
    """The mean of ``score`` over the cases lies in ``interval``."""

    name: str
    score: Score
    interval: Range


@dataclass(frozen=True)
class CertificateConstraints:
    """The accuracies, the pair probabilities, the moments by order, and the voters' weights.

    The *weight class* of a case is the sum of its correct voters' class increments. It encodes all
    that a profile or a moment depends on: their total weight and, given moments, their count.
    """

    accuracies: Sequence[Range]
    pairs: dict[Pair, Range] = field(default_factory=dict)
    moments: dict[int, Range] = field(default_factory=dict)
    weights: Sequence[int] | None = None

    @property
    def n(self) -> int:
        return len(self.accuracies)

    @property
    def total_weight(self) -> int:
        """The total weight of the voters, which is the last index of a profile."""
        return sum(self.weights) if self.weights else self.n

    @cached_property
    def ranges(self) -> list[Range]:
        """The interval that each dual variable multiplies: 1, accuracies, pairs and moments."""
        total_mass = Range(fmpq(1), fmpq(1))
        return [total_mass, *self.accuracies, *self.pairs.values(), *self.moments.values()]

    @cached_property
    def stride(self) -> int:
        """``weight_class // stride`` is the total weight of the correct voters."""
        return self.n + 1 if self.weights and self.moments else 1

    @cached_property
    def class_increments(self) -> list[int]:
        """The increment that each voter adds to the weight class when it is correct."""
        count_increment = 1 if self.stride > 1 else 0
        return [weight * self.stride + count_increment for weight in self.weights or [1] * self.n]

    @property
    def knapsack_steps(self) -> int:
        """An upper bound on the steps needed to maximize a dual over every weight class."""
        return min(sum(accumulate(sorted(self.class_increments))), 1 << min(self.n, 63))

    @property
    def mean_constraints(self) -> list[MeanConstraint]:
        """The moments, as constraints on mean scores."""
        return [
            MeanConstraint(f"moment {order}", self.build_moment_score(order), interval)
            for order, interval in self.moments.items()
        ]

    def build_profile_score(self, profile: Sequence[fmpq]) -> Score:
        """Return ``profile`` as a function of the weight class."""
        return lambda weight_class: profile[weight_class // self.stride]

    def build_moment_score(self, order: int) -> Score:
        """Return the probability that ``order`` distinct random voters are all correct."""
        modulus = self.n + 1
        subset_count = comb(self.n, order)
        return lambda weight_class: fmpq(comb(weight_class % modulus, order), subset_count)


class CorrelationScale(NamedTuple):
    """At correlation c, the second moment is ``independent + c * slope``."""

    independent: fmpq
    slope: fmpq

    @classmethod
    def build_from_sums(cls, n: int, total: fmpq, square_sum: fmpq) -> CorrelationScale:
        """Build the scale from the ``total`` and the ``square_sum`` of ``n`` accuracies."""
        if n < 2:
            raise InputError(f"a correlation requires at least 2 voters, got n={n}")
        if total == square_sum:
            raise InputError("the correlation is undefined when all accuracies are 0 or 1")
        return cls((total * total - square_sum) / (n * (n - 1)), (total - square_sum) / n)

    def to_moment(self, correlation: fmpq) -> fmpq:
        """Convert ``correlation`` to the second moment."""
        return self.independent + correlation * self.slope

    def to_correlation(self, moment: fmpq) -> fmpq:
        """Convert the second ``moment`` to the correlation."""
        return (moment - self.independent) / self.slope


def require_true(condition: bool, message: str) -> None:
    """Raise CertificateError with ``message`` unless ``condition`` holds."""
    if not condition:
        raise CertificateError(message)


def require_valid(is_valid: bool, requirement: str, value: object) -> None:
    """Raise CertificateError with ``requirement`` and the actual ``value`` unless ``is_valid``."""
    if not is_valid:
        raise CertificateError(f"{requirement}, got {format_value(value)}")


def require_equal(actual: fmpq, expected: fmpq, subject: str) -> None:
    """Require that ``actual``, called ``subject`` in the error, equals ``expected``."""
    require_within(actual, Range(expected, expected), subject)


def require_within(actual: fmpq, interval: Range, subject: str) -> None:
    """Require that ``actual``, called ``subject`` in the error, lies in ``interval``."""
    if not interval.low <= actual <= interval.high:
        low, high = map(format_abbreviated, interval)
        expected = low if interval.low == interval.high else f"between {low} and {high}"
        raise CertificateError(f"{subject} must be {expected}, got {format_abbreviated(actual)}")


def parse_fields(record: Any, location: str, *keys: str) -> list[Any]:
    """Return the values of ``keys`` in the ``record`` at ``location``."""
    for key in keys:
        has_field = isinstance(record, Mapping) and key in record
        require_true(has_field, f'{location} has no field "{key}"')
    for key in record:  # a reader would assume that any other field had been checked too
        require_true(key in keys, f"{location} has the unknown field {format_value(key)}")
    return [record[key] for key in keys]


def parse_list(value: Any, location: str, length: int | None = None) -> Sequence[Any]:
    """Return the ``value`` at ``location`` as a list, of ``length`` entries if that is given."""
    if not isinstance(value, list | tuple):
        raise CertificateError(f"{location} must be a list, got {format_value(value)}")
    if length not in (None, len(value)):
        raise CertificateError(f"{location} must have length {length}, got {len(value)}")
    return value


def parse_integer(value: Any, location: str, low: int = 0, high: int | None = None) -> int:
    """Return the ``value`` at ``location`` as a JSON integer from ``low`` to ``high``."""
    if type(value) is not int or value < low or (high is not None and value > high):
        limits = f">= {low}" if high is None else f"between {low} and {high}"
        raise CertificateError(f"{location} must be an integer {limits}, got {format_value(value)}")
    return value


def parse_ratio(value: Any, location: str) -> tuple[int, int]:
    """Return the ``value`` at ``location`` as a numerator and a positive denominator."""
    if isinstance(value, bool):
        raise CertificateError(f"{location} must be a number, got {value}")
    return to_integer_ratio(value, location)


def parse_rational(value: Any, location: str) -> fmpq:
    """Return the ``value`` at ``location`` as a rational."""
    return fmpq(*parse_ratio(value, location))


def _parse_probability(value: Any, location: str) -> fmpq:
    probability = parse_rational(value, location)
    if not 0 <= probability <= 1:
        raise CertificateError(f"{location} must be between 0 and 1, got {format_value(value)}")
    return probability


def parse_range(value: Any, location: str) -> Range:
    """Return the ``value`` at ``location``, a probability or a list of two, as an interval."""
    if not isinstance(value, list | tuple):
        probability = _parse_probability(value, location)
        return Range(probability, probability)
    low, high = (_parse_probability(end, location) for end in parse_list(value, location, 2))
    require_valid(low <= high, f"{location} must have low <= high", value)
    return Range(low, high)


def parse_items[T](parse: Callable[[Any, str], T], items: Sequence[Any], location: str) -> list[T]:
    """Apply ``parse`` to each of the ``items`` at ``location``."""
    cache: dict[str, T] = {}  # long lists repeat a few strings
    values = []
    for i, item in enumerate(items):
        if type(item) is not str:
            values.append(parse(item, f"{location}[{i}]"))
        elif item in cache:
            values.append(cache[item])
        else:
            values.append(cache.setdefault(item, parse(item, f"{location}[{i}]")))
    return values


def parse_rationals(value: Any, location: str, length: int | None = None) -> list[fmpq]:
    """Return the ``value`` at ``location`` as a list of ``length`` rationals."""
    return parse_items(parse_rational, parse_list(value, location, length), location)


def parse_probabilities(value: Any, location: str, length: int | None = None) -> list[fmpq]:
    """Return the ``value`` at ``location`` as a list of ``length`` rationals in [0, 1]."""
    return parse_items(_parse_probability, parse_list(value, location, length), location)


def parse_constraints(
    accuracies: Any, pairs: Any = (), moments: Any = (), weights: Any = None
) -> CertificateConstraints:
    """Parse the fields ``accuracies``, ``pairs``, ``moments`` and ``weights``."""
    ranges = parse_items(parse_range, parse_list(accuracies, "accuracies"), "accuracies")
    require_true(bool(ranges), "accuracies must not be empty")
    n = len(ranges)
    if weights is not None:
        entries = parse_list(weights, "weights", n)
        weights = [parse_integer(entry, f"weights[{i}]", 1) for i, entry in enumerate(entries)]
    constraints = CertificateConstraints(
        ranges, _parse_pairs(pairs, n), _parse_moments(moments, n), weights
    )
    if weights and constraints.knapsack_steps > MAX_KNAPSACK_STEPS:
        raise LimitError(
            f"weights must take at most {MAX_KNAPSACK_STEPS:,} steps to check, "
            f"got {constraints.knapsack_steps:,}"
        )
    return constraints


def _parse_pairs(value: Any, n: int) -> dict[Pair, Range]:
    pairs = {}
    previous = 0, 0
    for index, entry in enumerate(parse_list(value, "pairs")):
        i, j, probability = parse_list(entry, f"pairs[{index}]", 3)
        is_ordered = type(i) is type(j) is int and 0 <= i < j < n and (i, j) > previous
        requirement = f"pairs[{index}] must have voters 0 <= i < j < {n}, in ascending order"
        require_valid(is_ordered, requirement, (i, j))
        requirement = f"pairs are limited to {MAX_PAIRWISE_VOTERS} voters"
        require_valid(n <= MAX_PAIRWISE_VOTERS, requirement, n)
        pairs[i, j] = parse_range(probability, f"pairs[{index}]")
        previous = i, j
    return pairs


def _parse_moments(value: Any, n: int) -> dict[int, Range]:
    moments: dict[int, Range] = {}
    for index, entry in enumerate(parse_list(value, "moments")):
        location = f"moments[{index}]"
        order, *endpoints = parse_list(entry, location, 3)
        min_order = max(moments, default=1) + 1
        order = parse_integer(order, f"the order of {location}", min_order, min(n, MAX_MOMENT))
        # A correlation can imply a negative moment, which an infeasibility certificate refutes.
        low, high = parse_rationals(endpoints, location)
        require_valid(low <= high, f"{location} must have low <= high", endpoints)
        moments[order] = Range(low, high)
    return moments


def compute_checksum(certificate: Mapping[str, Any]) -> str:
    """Return the SHA-256 of the other fields of ``certificate``, as compact, sorted ASCII JSON.

    A proof with slack remains valid under some edits; the checksum detects those.
    """
    fields = {key: value for key, value in certificate.items() if key != "checksum"}
    try:
        text = json.dumps(fields, sort_keys=True, separators=(",", ":"), default=str)
    except ValueError:
        raise CertificateError("the certificate has an integer too long for JSON") from None
    return hashlib.sha256(text.encode()).hexdigest()


def add_checksum(certificate: dict[str, Any]) -> dict[str, Any]:
    """Return ``certificate`` with its checksum added."""
    return certificate | {"checksum": compute_checksum(certificate)}
