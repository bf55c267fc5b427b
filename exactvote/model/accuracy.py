"""The accuracy of an ensemble: the expectation of its profile over the number of correct voters.

For independent voters that number has a Poisson binomial distribution, given by the coefficients
of the product of (1 - p + p x) over the voters. A voter of weight w has the factor
(1 - p + p x^w), and the distribution is then that of the total weight of the correct voters.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import gcd
from typing import Any, NamedTuple

from flint import fmpq, fmpz_poly

from ..errors import InputError, LimitError
from ..rational import Number, ScaledVector, to_fraction, to_vector, validate_probabilities
from .joint import Joint, iterate_set_bits
from .profile import Profile, ProfileRange, to_profile, to_profile_range
from .weights import Weights, validate_profile_weights, validate_voter_order
lazy from .symbolic import build_accuracy_polynomial

# n or the total weight, times the digits of the product of the denominators
MAX_DISTRIBUTION_DIGITS = 500_000_000

_MAX_FAST_DIGITS = 5_000_000  # about 1,000 voters with three decimal places
_PRECISION_BITS = 128

type _ShiftedPolynomial = tuple[int, fmpz_poly]  # (s, f) represents x^s f(x)


class _VoterGroup(NamedTuple):
    """``size`` voters with equal ``weight`` and equal accuracy, which is in lowest terms."""

    numerator: int
    denominator: int
    weight: int
    size: int


def accuracy(
    profile: Iterable[Number] | ProfileRange,
    accuracies: Iterable[Number] | Joint,
    weights: Iterable[Number] | None = None,
) -> Any:
    """Compute the probability that an ensemble is correct.

    Parameters
    ----------
    profile : Profile or iterable of numbers
        ``profile[k]`` is the probability of a correct decision given ``k`` correct votes.
    accuracies : iterable of numbers, or Joint
        One probability per independent voter, or the joint distribution of dependent voters.
    weights : iterable of int, optional
        One per voter. ``profile`` is then indexed by the total weight of the correct voters.

    Returns
    -------
    Fraction or sympy.Expr
        The exact accuracy; a polynomial if ``profile`` or ``accuracies`` contains sympy symbols.

    Raises
    ------
    InputError
        If a probability is outside [0, 1], or the lengths of the arguments do not match.
    LimitError
        If the exact result is too large; ``accuracy_enclosure`` bounds it instead.

    Examples
    --------
    >>> accuracy(Profile.majority(3), [0.6, 0.6, 0.6])
    Fraction(81, 125)
    >>> accuracy(Profile.majority(5), [0.9, 0.6, 0.6], weights=[3, 1, 1])
    Fraction(9, 10)
    >>> from sympy.abc import p
    >>> accuracy(Profile.majority(3), [p, p, p])
    -2*p**3 + 3*p**2
    """
    if isinstance(accuracies, Joint):
        return _compute_joint_accuracy(to_profile_range(profile), accuracies, weights)
    validate_voter_order(accuracies, weights)
    accuracies = to_vector(accuracies, "accuracies")
    if not isinstance(profile, Profile | ProfileRange):
        profile = to_vector(profile, "profile")
    if _has_symbols(accuracies) or (isinstance(profile, list) and _has_symbols(profile)):
        return build_accuracy_polynomial(profile, accuracies, weights)
    profile = to_profile(profile)
    distribution = compute_poisson_binomial(*_validate_voters(accuracies, weights, profile.n))
    return to_fraction(profile.compute_expectation(distribution))


def accuracy_enclosure(
    profile: Iterable[Number] | ProfileRange,
    accuracies: Iterable[Number],
    weights: Iterable[Number] | None = None,
) -> tuple[Fraction, Fraction]:
    """Bound the accuracy of independent voters by two rationals of fixed precision.

    This is fast at any n, whereas the exact value has about n times the digits of one accuracy.

    Parameters
    ----------
    profile, accuracies, weights
        As in ``accuracy``, without symbols or a ``Joint``. ``profile`` may be a ``ProfileRange``.

    Returns
    -------
    low, high : Fraction
        Rigorous bounds, less than 1e-30 apart for a single profile.

    Raises
    ------
    InputError
        If a probability is outside [0, 1], or the lengths of the arguments do not match.

    Examples
    --------
    >>> low, high = accuracy_enclosure(Profile.majority(3), [0.6, 0.6, 0.6])
    >>> low <= Fraction(81, 125) <= high < low + Fraction(1, 10**30)
    True
    """
    profiles = to_profile_range(profile)
    return _compute_enclosure(profiles, *_validate_voters(accuracies, weights, profiles.n))


def bound_independent_accuracy(
    profile: Profile | ProfileRange,
    accuracies: Sequence[Number],
    weights: Iterable[Number] | None = None,
    exact: bool = False,
) -> tuple[Fraction, Fraction]:
    """Return the accuracy range of ``profile`` for independent ``accuracies`` and ``weights``.

    The endpoints are exact if that is fast or ``exact`` is set, and an enclosure otherwise.
    """
    profiles = to_profile_range(profile)
    voters = _validate_voters(accuracies, weights, profiles.n)
    if not exact and _estimate_digits(_group_voters(*voters)) > _MAX_FAST_DIGITS:
        return _compute_enclosure(profiles, *voters)
    distribution = compute_poisson_binomial(*voters)
    low = profiles.low.compute_expectation(distribution)
    high = profiles.high.compute_expectation(distribution)
    return to_fraction(low), to_fraction(high)


def compute_poisson_binomial(
    accuracies: ScaledVector, weights: Weights | None = None
) -> ScaledVector:
    """Return the exact Poisson binomial distribution of ``accuracies`` with ``weights``."""
    n = len(accuracies.numerators)
    groups = _group_voters(accuracies, weights)
    if _estimate_digits(groups) > MAX_DISTRIBUTION_DIGITS:
        raise LimitError(
            f"the exact distribution for {n:,} independent voters exceeds the limit of "
            f"{MAX_DISTRIBUTION_DIGITS:,} digits; use accuracy_enclosure for rigorous bounds"
        )
    factors = [
        (fmpz_poly([denominator - numerator, numerator]) ** size).inflate(weight)
        for numerator, denominator, weight, size in groups
    ]
    masses = list(map(int, _multiply_pairwise(factors, fmpz_poly.__mul__).coeffs()))
    return ScaledVector(_pad_masses(masses, n, weights), sum(masses))


def compute_correct_distribution(joint: Joint, weights: Weights | None) -> ScaledVector:
    """Return the distribution under ``joint`` of the correct voters' count or total ``weights``."""
    if not weights:
        return joint.scaled_distribution
    masses = [0] * (sum(weights) + 1)
    for mask, mass in joint.weights.items():
        masses[sum(map(weights.__getitem__, iterate_set_bits(mask)))] += mass
    return ScaledVector(masses, joint.total_weight)


def _has_symbols(values: list[Any]) -> bool:
    # No value can be a symbol unless the caller has imported sympy.
    return "sympy" in sys.modules and any(getattr(v, "free_symbols", None) for v in values)


def _validate_voters(
    accuracies: Iterable[Number], weights: Iterable[Number] | None, n: int
) -> tuple[ScaledVector, Weights | None]:
    validate_voter_order(accuracies, weights)
    scaled = validate_probabilities(accuracies, "accuracies", "accuracy {}")
    return scaled, validate_profile_weights(weights, len(scaled.numerators), n)


def _compute_joint_accuracy(
    profiles: ProfileRange, joint: Joint, weights: Iterable[Number] | None
) -> Fraction:
    # A measured profile is a range only at values of k that have probability 0 under its joint.
    integer_weights = validate_profile_weights(weights, joint.n, profiles.n)
    distribution = compute_correct_distribution(joint, integer_weights)
    value = profiles.low.compute_expectation(distribution)
    if value != profiles.high.compute_expectation(distribution):
        raise InputError("profile must not be a range at a k that occurs; pass its .low or .high")
    return to_fraction(value)


def _compute_enclosure(
    profiles: ProfileRange, accuracies: ScaledVector, weights: Weights | None
) -> tuple[Fraction, Fraction]:
    distribution = _compute_truncated_distribution(accuracies, weights)
    missing_mass = 1 - fmpq(sum(distribution.numerators), distribution.denominator)
    low = profiles.low.compute_expectation(distribution)
    high = profiles.high.compute_expectation(distribution) + missing_mass
    return to_fraction(low), to_fraction(high)


def _compute_truncated_distribution(
    accuracies: ScaledVector, weights: Weights | None
) -> ScaledVector:
    """Return the distribution in fixed point, rounded down, so its sum is slightly below 1.

    The tails round to zero and are dropped, which keeps the polynomials short at any n.
    """
    numerators, denominator = accuracies
    scale = 1 << _PRECISION_BITS
    factors = [
        fmpz_poly([(denominator - p) * scale // denominator, p * scale // denominator])
        for p in numerators
    ]
    if weights:
        factors = list(map(fmpz_poly.inflate, factors, weights, strict=False))

    def multiply_shifted(left: _ShiftedPolynomial, right: _ShiftedPolynomial) -> _ShiftedPolynomial:
        product = left[1] * right[1] // scale
        zero_count = next(k for k in range(product.length()) if product[k])
        return left[0] + right[0] + zero_count, product.right_shift(zero_count)

    shift, polynomial = _multiply_pairwise([(0, factor) for factor in factors], multiply_shifted)
    masses = [0] * shift + list(map(int, polynomial.coeffs()))
    return ScaledVector(_pad_masses(masses, len(numerators), weights), scale)


def _group_voters(accuracies: ScaledVector, weights: Weights | None) -> list[_VoterGroup]:
    numerators, denominator = accuracies
    divisors = {p: gcd(p, denominator) for p in set(numerators)}
    sizes = Counter(zip(numerators, weights or [1] * len(numerators), strict=True))
    return [
        _VoterGroup(p // divisors[p], denominator // divisors[p], weight, size)
        for (p, weight), size in sizes.items()
    ]


def _estimate_digits(groups: list[_VoterGroup]) -> int:
    """Estimate the total number of digits in the exact distribution."""
    bits = sum(group.denominator.bit_length() * group.size for group in groups)
    return sum(group.weight * group.size for group in groups) * bits * 3 // 10


def _pad_masses(masses: list[int], n: int, weights: Weights | None) -> list[int]:
    return masses + [0] * ((sum(weights) if weights else n) + 1 - len(masses))


def _multiply_pairwise[T](factors: Sequence[T], multiply: Callable[[T, T], T]) -> T:
    """Multiply ``factors`` in a balanced tree: flint is fastest on operands of similar size."""
    while len(factors) > 1:
        unpaired = factors[len(factors) & ~1 :]
        factors = [*map(multiply, factors[::2], factors[1::2], strict=False), *unpaired]
    return factors[0]
