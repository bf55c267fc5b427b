"""Confidence intervals for accuracies, from counts such as 81 correct of 100.

Each tail probability is compared with alpha rigorously: in ball arithmetic, or else in rationals.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpz

from ..errors import InputError, LimitError
from ..options import format_parameter
from ..rational import Number, format_value, to_list, validate_integer, validate_probability

MAX_COUNT = 1_000_000_000

_GRID_SIZE = 10_000  # a confidence limit is a multiple of 1 / _GRID_SIZE


class Count(NamedTuple):
    """A voter's result on a separate sample of independent cases.

    Attributes
    ----------
    right, asked : int
        The number of correct answers, and the number of cases.

    Examples
    --------
    >>> accuracy_ranges([Count(right=81, asked=100)])
    [(Fraction(7193, 10000), Fraction(551, 625))]
    """

    right: Number
    asked: Number


def accuracy_ranges(
    counts: Iterable[tuple[Number, Number]], confidence: Number = 0.95, batch: Number = None
) -> list[tuple[Fraction, Fraction]]:
    """Compute simultaneous confidence intervals for the voters' accuracies.

    Parameters
    ----------
    counts : iterable of Count or (correct, total)
        For each voter, its number of correct answers and its number of independent cases.
    confidence : number, default 0.95
        The probability with which all intervals hold simultaneously.
    batch : int, optional
        Compute prediction intervals for the accuracy on this many further cases. By default
        the intervals are Clopper-Pearson intervals for the true accuracy, rounded outwards.

    Returns
    -------
    list of (Fraction, Fraction)
        The lower and upper limit for each voter.

    Raises
    ------
    InputError
        If ``counts`` is empty or has an invalid entry, or ``confidence`` is not in (0.5, 1).

    Examples
    --------
    >>> accuracy_ranges([(81, 100)] * 3)[0]
    (Fraction(1747, 2500), Fraction(4471, 5000))
    >>> accuracy_ranges([(81, 100)] * 3, batch=200)[0]
    (Fraction(27, 40), Fraction(91, 100))
    """
    entries = to_list(counts, "counts")
    pairs = [validate_count(entry, f"count {i}") for i, entry in enumerate(entries, 1)]
    if not pairs:
        raise InputError("counts must have at least 1 entry, got 0")
    alpha = compute_alpha(confidence) / (2 * len(pairs))
    if batch is not None:
        batch = validate_integer(batch, "batch", minimum=1)
        _check_case_limit(batch, "batch")
    cached_interval = cache(lambda correct, total: compute_interval(correct, total, alpha, batch))
    return [cached_interval(*pair) for pair in pairs]


def compute_alpha(confidence: Number) -> fmpq:
    """Validate ``confidence`` and return the significance level, ``1 - confidence``."""
    name = format_parameter("confidence")
    value = validate_probability(confidence, name)
    if not fmpq(1, 2) < value < 1:
        raise InputError(f"{name} must be above 0.5 and below 1, got {format_value(confidence)}")
    return 1 - value


def validate_count(count: Any, argument_name: str) -> tuple[int, int]:
    """Return ``count`` as the integers (correct, total); errors call it ``argument_name``."""
    pair = to_list(count, argument_name)
    if len(pair) != 2:
        raise InputError(f"{argument_name} must be (correct, total), got {format_value(count)}")
    correct, total = (validate_integer(entry, f"each entry of {argument_name}") for entry in pair)
    _check_case_limit(total, argument_name)
    if correct > total:
        raise InputError(
            f"{argument_name} must have correct <= total, got {format_value(correct)} of {total:,}"
        )
    return correct, total


def compute_interval(
    correct: int, total: int, alpha: fmpq, batch: int | None = None
) -> tuple[Fraction, Fraction]:
    """Return both limits for ``correct`` of ``total`` and ``batch``, each at level ``alpha``."""
    low = compute_lower_limit(correct, total, alpha, batch)
    return low, 1 - compute_lower_limit(total - correct, total, alpha, batch)


def compute_lower_limit(
    correct: int, total: int, alpha: fmpq, batch: int | None = None
) -> Fraction:
    """Return a lower limit for the accuracy, given ``correct`` answers on ``total`` cases.

    It is too high with probability at most ``alpha``, which must be below 1/2. With ``batch`` it
    bounds the accuracy on that many further cases.
    """
    if batch is not None:

        def is_plausible_count(batch_correct: int) -> bool:
            return not _is_hypergeometric_tail_small(correct, total, batch_correct, batch, alpha)

        return Fraction(bisect_left(range(batch), True, key=is_plausible_count), batch)

    def is_plausible_accuracy(numerator: int) -> bool:
        return not _is_binomial_tail_small(correct, total, fmpq(numerator, _GRID_SIZE), alpha)

    return Fraction(bisect_left(range(1, _GRID_SIZE), True, key=is_plausible_accuracy), _GRID_SIZE)


def _check_case_limit(case_count: int, argument_name: str) -> None:
    if case_count > MAX_COUNT:
        raise LimitError(
            f"{argument_name} is limited to {MAX_COUNT:,} cases, got {format_value(case_count)}"
        )


def _is_binomial_tail_small(correct: int, total: int, p: fmpq, alpha: fmpq) -> bool:
    """Return whether P(X >= ``correct``) <= ``alpha`` for X ~ Binomial(``total``, ``p``)."""

    def compute_first_term(field: Any, comb: Any) -> Any:
        return comb(total, correct) * field(p) ** correct * field(1 - p) ** (total - correct)

    def compute_ratio(k: int) -> fmpq:
        return p * (total - k) / ((1 - p) * (k + 1))

    return correct > total * p and _is_tail_small(compute_first_term, compute_ratio, correct, alpha)


def _is_hypergeometric_tail_small(
    correct: int, total: int, batch_correct: int, batch: int, alpha: fmpq
) -> bool:
    """Return the same for a random split of all correct answers between sample and batch."""
    pooled = correct + batch_correct

    def compute_first_term(_: Any, comb: Any) -> Any:
        return comb(total, correct) * comb(batch, batch_correct) / comb(total + batch, pooled)

    def compute_ratio(k: int) -> fmpq:
        return fmpq((total - k) * (pooled - k), (k + 1) * (batch - pooled + k + 1))

    is_above_mean = correct * (total + batch) > pooled * total
    return is_above_mean and _is_tail_small(compute_first_term, compute_ratio, correct, alpha)


def _is_tail_small(
    first_term: Callable[[Any, Any], Any], ratio_at: Callable[[int], fmpq], start: int, alpha: fmpq
) -> bool:
    """Sum a tail whose ``start`` is above the mean; any longer tail contains the median.

    The ratios of consecutive terms decrease, so a geometric series bounds the remainder.
    """
    for field, comb in (arb, arb.bin_uiui), (fmpq, lambda n, k: fmpq(fmpz.bin_uiui(n, k))):
        term = partial_sum = first_term(field, comb)
        threshold = field(alpha)
        k = start
        while term != 0:
            if partial_sum > threshold:
                return False
            ratio = ratio_at(k)
            term *= ratio
            k += 1
            if ratio < 1 and partial_sum + term / (1 - ratio) <= threshold:
                return True
            partial_sum += term
    raise AssertionError("unreachable: the comparison of rationals is always conclusive")
