"""The minimum and maximum accuracy of an ensemble under arbitrary dependence between voters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from ...certificates.bounds import MAX, MIN
from ...certificates.schema import Pair, add_checksum
from ...formatting import Summary, format_count, format_decimal, to_jsonable
from ...model.accuracy import bound_independent_accuracy
from ...model.joint import Joint
from ...model.profile import ProfileRange, to_profile_range
from ...model.table import Table
from ...rational import Number
from .constraints import (
    Constraints,
    FractionOrRange,
    NumberOrRange,
    build_constraints,
    to_fraction_or_range,
)
from .infeasibility import build_moment_error, validate_pair_bounds
from .reduced_lp import ReducedInfeasibleError, compute_reduced_bound
from .result import Bound
lazy from .pattern_lp import compute_pattern_bounds


@dataclass(eq=False, repr=False)
class Bounds(Summary):
    """The result of ``bounds``.

    Attributes
    ----------
    min, max : Bound
        The sharp bounds, each with a value, a witness and a dual.
    accuracies, pairs, correlation, moments, weights
        The constraints. Each probability or correlation is a ``Fraction`` or ``(low, high)``.

    Examples
    --------
    >>> bounds([0, 0, 1], [0.5, (0.6, 0.7)]).accuracies
    (Fraction(1, 2), (Fraction(3, 5), Fraction(7, 10)))
    """

    min: Bound
    max: Bound
    constraints: Constraints

    @property
    def accuracies(self) -> tuple[FractionOrRange, ...]:
        """The voters' accuracies, in input order."""
        return self.constraints.accuracies

    @property
    def pairs(self) -> dict[Pair, FractionOrRange]:
        """The probability that both voters of a pair are correct, by 0-based indices."""
        return {pair: to_fraction_or_range(value) for pair, value in self.constraints.pairs.items()}

    @property
    def correlation(self) -> FractionOrRange | None:
        """The correlation, or None if it is unconstrained."""
        interval = self.constraints.correlation
        return to_fraction_or_range(interval) if interval else None

    @property
    def moments(self) -> dict[int, FractionOrRange]:
        """The moments by order, including the second moment that a correlation implies."""
        return {r: to_fraction_or_range(moment) for r, moment in self.constraints.moments.items()}

    @property
    def weights(self) -> tuple[int, ...] | None:
        """The voters' weights, or None if all are 1."""
        return self.constraints.weights

    @property
    def witnesses(self) -> dict[str, Table]:
        """The tables that attain the two bounds, keyed by their names in a witness file."""
        return {"min": self.min.witness, "max": self.max.witness}

    def independent(self, exact: bool = False) -> tuple[Fraction, Fraction] | None:
        """Compute an interval that contains the ensemble's accuracy for independent voters.

        Parameters
        ----------
        exact : bool
            Compute the exact value even if that is slow, instead of a rigorous enclosure.

        Returns
        -------
        (Fraction, Fraction) or None
            The endpoints are equal unless an input is a range or the result is an enclosure.
            None if an accuracy is a range and the profile is not monotone.

        Examples
        --------
        >>> bounds([0, 0, 1], [0.5, 0.5]).independent()
        (Fraction(1, 4), Fraction(1, 4))
        """
        low, high = self.constraints.accuracy_bounds
        enclose = partial(bound_independent_accuracy, weights=self.weights, exact=exact)
        if not self.constraints.has_ranges:
            return enclose(ProfileRange(self.min.profile, self.max.profile), low)
        if self.min.profile.is_monotone and self.max.profile.is_monotone:
            return enclose(self.min.profile, low)[0], enclose(self.max.profile, high)[1]
        return None

    def certificate(self) -> dict[str, Any]:
        """Build a proof of both bounds, which ``verify`` checks.

        Returns
        -------
        dict
            The constraints, and a witness and a dual for each bound. It is JSON-serializable.

        Examples
        --------
        >>> bounds([0, 0, 1], [0.5, 0.5]).certificate()["max"]["value"]
        '1/2'
        """
        sections = {"min": self.min.certificate(), "max": self.max.certificate()}
        return add_checksum(self.constraints.build_certificate_header("bounds") | sections)

    def to_dict(self, exact: bool = False) -> dict[str, Any]:
        """Convert the result to the output of ``exactvote bounds --json``.

        Parameters
        ----------
        exact : bool
            As for ``independent``.

        Returns
        -------
        dict
            Both bounds and the accuracy under independence, with rationals as ``"a/b"``.

        Examples
        --------
        >>> bounds([0, 0, 1], [0.5, 0.5]).to_dict()["independent"]
        '1/4'
        """
        interval = self.independent(exact)
        data: dict[str, Any] = {
            "min": self.min.value,
            "max": self.max.value,
            "independent": interval[0] if interval and interval[0] == interval[1] else None,
            "independent_enclosure": interval,
        }
        if self.constraints.has_ranges:  # the command may have computed them from counts
            data["accuracy_ranges"] = list(zip(*self.constraints.accuracy_bounds, strict=True))
        return dict(to_jsonable(data))

    def __str__(self) -> str:
        constraints = self.constraints
        parts = [format_count(constraints.n, "weighted voter" if self.weights else "voter")]
        if constraints.pairs:
            parts.append(format_count(len(constraints.pairs), "known pair"))
        if constraints.correlation:
            parts.append("a known correlation")
        if moment_count := len(constraints.moments) - (1 if constraints.correlation else 0):
            parts.append(format_count(moment_count, "known moment"))
        low = format_decimal(self.min.value, "down")
        return f"from {low} to {format_decimal(self.max.value, 'up')} for {' and '.join(parts)}"


def bounds(
    profile: Iterable[Number] | ProfileRange,
    accuracies: Iterable[NumberOrRange] | Joint,
    pairs: Mapping[Pair, NumberOrRange] | None = None,
    *,
    correlation: NumberOrRange = None,
    moments: Mapping[int, NumberOrRange] | None = None,
    weights: Iterable[Number] | None = None,
) -> Bounds:
    """Compute the minimum and maximum accuracy over all joint distributions of the voters.

    Each probability or correlation is a number or a range ``(low, high)``. A float is read as
    its shortest decimal representation.

    Parameters
    ----------
    profile : Profile or ProfileRange
        The voting rule. For a range, the minimum uses ``low`` and the maximum uses ``high``.
    accuracies : iterable of numbers or ranges, or Joint
        One per voter. A ``Joint`` supplies only its accuracies: to use more of it, also pass
        ``joint.pairs``, ``measured_correlation(joint)`` or ``measured_moments(joint)``.
    pairs : mapping, optional
        ``{(i, j): probability that both are correct}`` for some or all pairs of 0-based indices.
    correlation : number or range, optional
        The number of correct voters has 1 + (n - 1) * correlation times the variance that it has
        for independent voters. Requires exact accuracies.
    moments : mapping, optional
        ``{r: probability that r distinct random voters are all correct}``, for r >= 2.
    weights : iterable of positive integers, optional
        One per voter. ``profile`` is then indexed by the total weight of the correct voters.

    Returns
    -------
    Bounds
        Both sharp bounds, with witnesses and duals.

    Raises
    ------
    InputError
        If a probability is outside [0, 1], a range is empty, or the sizes do not match.
    ImpossibleFiguresError
        If no joint distribution satisfies the constraints. The error has a certificate.
    LimitError
        If the number of voters, the weights or the moments exceed a documented limit.

    Examples
    --------
    >>> from exactvote import Profile
    >>> result = bounds(Profile.majority(3), [0.7, 0.7, 0.7])
    >>> result.min.value, result.max.value
    (Fraction(11, 20), Fraction(1, 1))
    >>> bounds(Profile.majority(3), [0.7, 0.7, 0.7], correlation=0).min.value
    Fraction(73, 100)
    """
    profiles = to_profile_range(profile)
    constraints = build_constraints(profiles.n, accuracies, pairs, correlation, moments, weights)
    if constraints.moments and any(moment.high < 0 for moment in constraints.moments.values()):
        raise build_moment_error(constraints)
    if constraints.pairs or constraints.weights:
        validate_pair_bounds(constraints)
        if constraints.moments:  # if they are infeasible, the reduced LP gives a clearer error
            _compute_reduced_bounds(to_profile_range([0] * (constraints.n + 1)), constraints)
        return Bounds(*compute_pattern_bounds(profiles, constraints), constraints)
    return Bounds(*_compute_reduced_bounds(profiles, constraints), constraints)


def _compute_reduced_bounds(
    profiles: ProfileRange, constraints: Constraints
) -> tuple[Bound, Bound]:
    scaled = constraints.scaled
    if constraints.moments:
        scaled = scaled._replace(moments=constraints.moments)
    try:
        minimum = compute_reduced_bound(profiles.low, MIN, scaled)
        return minimum, compute_reduced_bound(profiles.high, MAX, scaled)
    except ReducedInfeasibleError:
        raise build_moment_error(constraints) from None
