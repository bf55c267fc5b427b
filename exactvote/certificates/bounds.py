"""Check certificates of bounds, of a break-even correlation, and of infeasible constraints.

A bound holds if its witness is a table that satisfies the constraints and scores ``value``, and
its dual shows that no such table scores less (for the minimum) or more (for the maximum). A dual
has a constant, then a multiplier for each voter, each pair and each mean constraint. It defines
a function of the case that never exceeds the score, and whose mean the constraints bound.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

from flint import fmpq

from ..errors import CertificateError
from ..rational import ScaledVector, format_value, to_fraction, to_integer_ratio
from . import schema
from .schema import CertificateConstraints, MeanConstraint, Pair, Range, Score, require_equal

MIN, MAX = 1, -1  # the maximum is the minimum of the negated score

_BOUND_FIELDS = ("value", "profile", "dual", "witness")

type Runs = list[tuple[int, int]]


class ProvedBound(NamedTuple):
    """A proved minimum or maximum, with the profile that it is for."""

    profile: list[fmpq]
    value: Fraction


class BoundsClaim(NamedTuple):
    constraints: CertificateConstraints
    min: ProvedBound
    max: ProvedBound

    @property
    def result(self) -> tuple[Fraction, Fraction]:
        return self.min.value, self.max.value


class BreakEvenClaim(NamedTuple):
    constraints: CertificateConstraints
    profile: list[fmpq]
    result: Fraction | None  # None if the ensemble beats its best voter on every table


class InfeasibilityClaim(NamedTuple):
    constraints: CertificateConstraints
    result: None = None


def check_bounds(body: dict[str, Any]) -> BoundsClaim:
    """Check the ``body`` of a format 2 certificate of bounds."""
    keys = *schema.CONSTRAINT_FIELDS, "min", "max"
    *constraint_fields, lower, upper = schema.parse_fields(body, "the certificate", *keys)
    return _check_both_bounds(schema.parse_constraints(*constraint_fields), lower, upper)


def check_format_1(body: dict[str, Any]) -> BoundsClaim:
    """Check a format 1 ``body``, which has exact accuracies and pairs and may have user notes."""
    keys = "accuracies", "pairs", "min", "max"
    # A constraint of a later format is not a note: keep it, so that it is rejected.
    body = _select_fields(body, *keys, *schema.CONSTRAINT_FIELDS, "correlation")
    accuracies, pairs, *bounds = schema.parse_fields(body, "the certificate", *keys)
    constraints = schema.parse_constraints(accuracies, pairs)
    for p in (*accuracies, *(pair[2] for pair in pairs)):
        schema.require_valid(not isinstance(p, list | tuple), "format 1 does not allow ranges", p)
    lower, upper = (_select_fields(bound, *_BOUND_FIELDS) for bound in bounds)
    return _check_both_bounds(constraints, lower, upper)


def _select_fields(record: Any, *keys: str) -> Any:
    return {k: record[k] for k in keys if k in record} if isinstance(record, Mapping) else record


def _check_both_bounds(constraints: CertificateConstraints, lower: Any, upper: Any) -> BoundsClaim:
    minimum = _check_bound(lower, "min", constraints, MIN)
    maximum = _check_bound(upper, "max", constraints, MAX)
    for k, (low, high) in enumerate(zip(minimum.profile, maximum.profile, strict=True)):
        if low > high:
            values = f"{format_value(low)} > {format_value(high)}"
            raise CertificateError(f"min.profile[{k}] must be <= max.profile[{k}], got {values}")
    return BoundsClaim(constraints, minimum, maximum)


def _check_bound(
    bound: Any, name: str, constraints: CertificateConstraints, sign: int
) -> ProvedBound:
    value, profile, dual, witness = schema.parse_fields(bound, name, *_BOUND_FIELDS)
    value = schema.parse_rational(value, f"{name}.value")
    profile = schema.parse_probabilities(profile, f"{name}.profile", constraints.total_weight + 1)
    problem = _Problem(name, constraints, constraints.mean_constraints, sign)
    score = constraints.build_profile_score(profile)
    require_equal(problem.evaluate_witness(witness, score), value, f"{name}: the witness's score")
    require_equal(problem.evaluate_dual(dual, score), value, f"{name}: the dual objective")
    return ProvedBound(profile, to_fraction(value))


def check_break_even(body: dict[str, Any]) -> BreakEvenClaim:
    """Check in ``body`` the minimum correlation at which the best voter can match the ensemble.

    This is a minimum like any other, with the second moment as the score and the ensemble's
    accuracy as a mean constraint.
    """
    keys = "accuracies", "profile", "correlation", "dual", "witness"
    accuracies, profile, value, dual, witness = schema.parse_fields(body, "the certificate", *keys)
    accuracies = schema.parse_probabilities(accuracies, "accuracies")
    constraints = schema.parse_constraints(accuracies)
    profile = schema.parse_probabilities(profile, "profile", constraints.n + 1)
    square_sum = sum((p * p for p in accuracies), fmpq())
    scale = schema.CorrelationScale.build_from_sums(
        constraints.n, sum(accuracies, fmpq()), square_sum
    )
    problem = _Problem("break-even", constraints, [build_no_gain_constraint(constraints, profile)])
    if value is None:
        schema.require_valid(witness is None, "witness must be null if correlation is", witness)
        problem.check_refutation(dual)
        return BreakEvenClaim(constraints, profile, None)
    value = schema.parse_rational(value, "correlation")
    second_moment = constraints.build_moment_score(2)
    witness_value = scale.to_correlation(problem.evaluate_witness(witness, second_moment))
    dual_value = scale.to_correlation(problem.evaluate_dual(dual, second_moment))
    require_equal(witness_value, value, "break-even: the witness's correlation")
    require_equal(dual_value, value, "break-even: the dual bound on the correlation")
    return BreakEvenClaim(constraints, profile, to_fraction(value))


def build_no_gain_constraint(
    constraints: CertificateConstraints, profile: list[fmpq]
) -> MeanConstraint:
    """Constrain the accuracy under ``profile`` to at most the best accuracy in ``constraints``."""
    interval = Range(fmpq(), max(accuracy.high for accuracy in constraints.accuracies))
    return MeanConstraint("ensemble accuracy", constraints.build_profile_score(profile), interval)


def check_infeasibility(body: dict[str, Any]) -> InfeasibilityClaim:
    """Check that the constraints in ``body`` force a positive mean on a nonpositive function."""
    keys = *schema.CONSTRAINT_FIELDS, "dual"
    *constraint_fields, dual = schema.parse_fields(body, "the certificate", *keys)
    constraints = schema.parse_constraints(*constraint_fields)
    _Problem("refutation", constraints, constraints.mean_constraints).check_refutation(dual)
    return InfeasibilityClaim(constraints)


class _Problem(NamedTuple):
    """Minimize ``sign`` times a mean score, subject to the accuracies, the pairs and ``means``."""

    name: str
    constraints: CertificateConstraints
    means: list[MeanConstraint]
    sign: int = MIN

    def check_refutation(self, dual: Any) -> None:
        """Check that ``dual`` proves the problem infeasible, by a positive bound on a mean of 0."""
        value = self.evaluate_dual(dual, lambda _: fmpq())
        schema.require_valid(value > 0, f"{self.name}: the dual objective must be positive", value)

    def evaluate_dual(self, dual: Any, score: Score) -> fmpq:
        """Check that ``dual`` is feasible, and return its bound on the mean of ``score``."""
        name, constraints, means, sign = self
        intervals = [*constraints.accuracies, *constraints.pairs.values()]
        intervals += [mean.interval for mean in means]
        dual = [sign * y for y in schema.parse_rationals(dual, f"{name}.dual", 1 + len(intervals))]
        for weight_class, maximum in maximize_dual(dual, constraints, means):
            if maximum > sign * score(weight_class):
                weight = weight_class // constraints.stride
                subset = f"weight {weight}" if constraints.weights else f"{weight} voters"
                raise CertificateError(
                    f"{name}: the dual must be {'<=' if sign == MIN else '>='} the score "
                    f"{format_value(score(weight_class))} on every set of {subset}, "
                    f"got {format_value(sign * maximum)}"
                )
        return sign * sum(map(Range.minimize_product, intervals, dual[1:], strict=False), dual[0])

    def evaluate_witness(self, witness: Any, score: Score) -> fmpq:
        """Check that ``witness`` satisfies the constraints, and return its mean of ``score``."""
        name, constraints, means, _ = self
        rows, t = _parse_witness(witness, f"{name}.witness", constraints.n)
        prefix = f"{name}: the witness's"
        for voter, (runs, interval) in enumerate(zip(rows, constraints.accuracies, strict=True)):
            length = sum(stop - start for start, stop in runs)
            schema.require_within(fmpq(length, t), interval, f"{prefix} accuracy of voter {voter}")
        for (i, j), interval in constraints.pairs.items():
            length = count_columns_by_sum([rows[i], rows[j]], [1, 1], t)[2]
            schema.require_within(fmpq(length, t), interval, f"{prefix} value of pair ({i}, {j})")
        counts = count_columns_by_sum(rows, constraints.class_increments, t)

        def compute_mean(function: Score) -> fmpq:
            return sum((function(key) * count for key, count in counts.items()), fmpq()) / t

        for mean in means:
            schema.require_within(compute_mean(mean.score), mean.interval, f"{prefix} {mean.name}")
        return compute_mean(score)


def maximize_dual(
    dual: list[fmpq], constraints: CertificateConstraints, means: list[MeanConstraint]
) -> Iterator[tuple[int, fmpq]]:
    """Yield each weight class with the maximum of ``dual`` over the cases in that class.

    ``dual`` has a constant, then multipliers for the voters and the pairs of ``constraints``, and
    then for ``means``.
    """
    first_mean = len(dual) - len(means)
    ratios = list(map(to_integer_ratio, dual[:first_mean]))
    (constant, *multipliers), denominator = ScaledVector.from_ratios(ratios)
    linear = multipliers[: constraints.n]
    quadratic = dict(zip(constraints.pairs, multipliers[constraints.n :], strict=True))
    if quadratic:
        maxima = _maximize_by_enumeration(linear, quadratic, constraints.class_increments)
    elif constraints.weights:
        maxima = _maximize_by_knapsack(linear, constraints.class_increments)
    else:
        maxima = dict(enumerate(accumulate(sorted(linear, reverse=True), initial=0)))
    mean_terms = list(zip(dual[first_mean:], means, strict=True))
    for weight_class, maximum in maxima.items():
        terms = (multiplier * mean.score(weight_class) for multiplier, mean in mean_terms)
        yield weight_class, sum(terms, fmpq(constant + maximum, denominator))


def _maximize_by_knapsack(linear: Sequence[int], increments: list[int]) -> dict[int, int]:
    maxima = {0: 0}
    for increment, multiplier in sorted(zip(increments, linear, strict=True)):
        for weight_class, value in list(maxima.items()):
            new_class = weight_class + increment
            if new_class not in maxima or value + multiplier > maxima[new_class]:
                maxima[new_class] = value + multiplier
    return maxima


def _maximize_by_enumeration(
    linear: Sequence[int], quadratic: dict[Pair, int], increments: list[int]
) -> dict[int, int]:
    values = [0]  # for each subset of the voters before j, indexed by its bit mask
    for j, multiplier in enumerate(linear):
        changes = _compute_subset_sums(multiplier, [quadratic.get((i, j), 0) for i in range(j)])
        values += [value + change for value, change in zip(values, changes, strict=True)]
    maxima: dict[int, int] = {}
    for weight_class, value in zip(_compute_subset_sums(0, increments), values, strict=True):
        if weight_class not in maxima or value > maxima[weight_class]:
            maxima[weight_class] = value
    return maxima


def _compute_subset_sums(start: int, addends: list[int]) -> list[int]:
    sums = [start]
    for addend in addends:
        sums += [total + addend for total in sums]
    return sums


def count_columns_by_sum(rows: list[Runs], weights: Sequence[int], t: int) -> Counter[int]:
    """Count the ``t`` columns by the total of the ``weights`` of the ``rows`` that cover them."""
    changes = Counter({0: 0, t: 0})
    for runs, weight in zip(rows, weights, strict=True):
        for start, stop in runs:
            changes[start] += weight
            changes[stop] -= weight
    column_sum = 0
    counts = Counter[int]()
    for start, stop in pairwise(sorted(changes)):
        column_sum += changes[start]
        counts[column_sum] += stop - start
    return counts


def _parse_witness(witness: Any, location: str, n: int) -> tuple[list[Runs], int]:
    """Return each voter's runs as integers over a common denominator t, and t."""
    endpoints = [
        endpoint
        for voter, row in enumerate(schema.parse_list(witness, location, n))
        for run in schema.parse_list(row, f"{location}[{voter}]")
        for endpoint in schema.parse_list(run, f"a run in {location}[{voter}]", 2)
    ]
    ratios = schema.parse_items(schema.parse_ratio, endpoints, f"the endpoints of {location}")
    numerators, t = ScaledVector.from_ratios(ratios)
    stream = iter(numerators)
    rows = [sorted((next(stream), next(stream)) for _ in row) for row in witness]
    for voter, runs in enumerate(rows):
        is_ordered = all(a <= b for a, b in pairwise([0, *chain.from_iterable(runs), t]))
        requirement = f"{location}[{voter}] must be disjoint intervals in [0, 1)"
        schema.require_valid(is_ordered, requirement, witness[voter])
    return rows, t
