"""Integer voter weights and the majority threshold.

With weights, a profile is indexed by the total weight of the correct voters.
"""

from collections.abc import Iterable
from typing import Any

from flint import fmpq

from ..errors import InputError, LimitError
from ..rational import (
    Number,
    ScaledVector,
    format_abbreviated,
    format_value,
    to_integer_ratio,
    to_vector,
)
from .profile import MAX_VOTERS, validate_voter_count

type Weights = tuple[int, ...]


def compute_majority(total: Any) -> Any:
    """Return the smallest integer above half of ``total``, elementwise for an array.

    >>> compute_majority(4), compute_majority(5)
    (3, 3)
    """
    # The spatial kernels compile this with numba, so it must read no lazily imported name.
    return total // 2 + 1


def validate_voter_weights(weights: Iterable[Number], voter_count: int) -> Weights:
    """Return ``weights`` as a tuple of ``voter_count`` positive integers.

    >>> validate_voter_weights(["3", 2.0, 2], 3)
    (3, 2, 2)
    """
    entries = to_vector(weights, "weights")
    if len(entries) != voter_count:
        raise InputError(
            f"weights must have one entry per voter ({voter_count}), got {len(entries)}"
        )
    ratios = [to_integer_ratio(weight, f"weight {i}") for i, weight in enumerate(entries, 1)]
    for i, (entry, (numerator, _)) in enumerate(zip(entries, ratios, strict=True), 1):
        if numerator <= 0:
            hint = "; omit the voter instead" if numerator == 0 else ""
            raise InputError(f"weight {i} must be positive, got {format_value(entry)}{hint}")
    numerators, denominator = ScaledVector.from_ratios(ratios)
    if sum(numerators) > MAX_VOTERS:
        raise LimitError(
            f"weights, scaled to integers, must sum to at most {MAX_VOTERS:,}, "
            f"got {format_abbreviated(sum(numerators))}; round them to small integers"
        )
    if denominator > 1:
        i = next(i for i, numerator in enumerate(numerators) if numerator % denominator)
        raise InputError(
            f"weight {i + 1} must be an integer, got {format_value(fmpq(*ratios[i]))}; "
            f"multiply all weights by {format_abbreviated(denominator)}"
        )
    return tuple(numerators)


def validate_profile_weights(
    weights: Iterable[Number] | None, voter_count: int, n: int
) -> Weights | None:
    """Validate the ``weights`` of ``voter_count`` voters against a profile indexed 0 to ``n``.

    Return None if they are omitted or all 1.
    """
    if weights is None or not voter_count:
        validate_voter_count(voter_count, n)
        return None
    integer_weights = validate_voter_weights(weights, voter_count)
    if (total := sum(integer_weights)) != n:
        raise InputError(
            f"profile must have {total + 1:,} values, one for each total weight from 0 to "
            f"{total:,} as in Profile.majority({total}), got {n + 1:,}"
        )
    return integer_weights if total > voter_count else None


def validate_voter_order(accuracies: object, weights: object) -> None:
    """Raise InputError if pandas ``accuracies`` and ``weights`` order the voters differently."""
    accuracy_order = getattr(accuracies, "index", None)
    weight_order = getattr(weights, "index", None)
    if isinstance(accuracy_order, Iterable) and isinstance(weight_order, Iterable):
        is_equal = list(accuracy_order) == list(weight_order)
        if not is_equal and set(accuracy_order) == set(weight_order):
            raise InputError(
                "accuracies and weights must index the voters in the same order; "
                "pass weights.loc[accuracies.index]"
            )
