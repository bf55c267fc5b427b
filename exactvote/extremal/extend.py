"""The effect of one additional voter on an ensemble's accuracy: the journal's section V."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

from flint import fmpq

from ..errors import InputError
from ..formatting import (
    Rounding,
    Summary,
    format_count,
    format_decimal,
    format_range,
    format_rational,
    format_table,
    to_jsonable,
)
from ..model.accuracy import compute_poisson_binomial
from ..model.joint import Joint
from ..model.profile import (
    Profile,
    ProfileRange,
    to_profile_range,
    validate_accuracies,
    validate_voter_count,
)
from ..options import format_parameter
from ..rational import Number, ScaledVector, to_fraction, validate_probability
from .dependence.bounds import Bounds, bounds

type Interval = tuple[Fraction, Fraction]

_METRICS = ("before", "independent", "dependent_min", "dependent_max", "free_min", "free_max")
_HEADERS = ("ensemble accuracy", "before", "with the new voter")
_ASSUMPTION = """\
The ranges depend on an assumption, the journal's (15): with k of n + 1 voters correct, the
probability of a correct decision lies between its values for k - 1 and for k of n voters.
Real votes can violate it. Give the extended profile for exact values and the break-even."""


class Extension(Summary):
    """The accuracy of an ensemble after one voter is added.

    Each accuracy property is computed on first access, as a pair: its value under the low and
    under the high profile of ``extended``.

    Attributes
    ----------
    newcomer : Fraction
        The new voter's accuracy.
    joint : Joint or None
        The joint distribution of the existing voters. None means that they are independent.
    present, extended : ProfileRange
        The profiles for n and for n + 1 voters.
    is_estimated : bool
        Whether ``extended`` was not given, and was estimated from the journal's (15).

    Examples
    --------
    >>> extend([0, 1], [0.5], 0.75, [0, 0.25, 1]).harmless
    (Fraction(3, 4), Fraction(1, 1))
    """

    def __init__(
        self,
        profile: ProfileRange,
        voters: Joint | ScaledVector,
        newcomer: fmpq,
        extended: ProfileRange | None,
    ) -> None:
        self.present = profile
        self.newcomer = to_fraction(newcomer)
        self.joint = voters if isinstance(voters, Joint) else None
        self.is_estimated = extended is None
        self.extended = extended or _estimate_extended_profile(profile)
        self._voters = voters
        self._newcomer = newcomer

    @cached_property
    def accuracies(self) -> tuple[Fraction, ...]:
        """The accuracies of the existing voters."""
        voters = self._voters
        return voters.accuracies if isinstance(voters, Joint) else voters.to_fractions()

    @cached_property
    def before(self) -> Interval:
        """The accuracy without the newcomer."""
        return _evaluate_range(self.present, Profile.compute_expectation, self._distribution)

    @cached_property
    def bounds_before(self) -> Bounds:
        """The bounds without the newcomer, to compare with ``free_min`` and ``free_max``."""
        return bounds(self.present, self.accuracies)

    @cached_property
    def independent(self) -> Interval:
        """Case A.1: the newcomer is independent of the existing voters, who are unchanged."""
        return _evaluate_range(self.extended, self._evaluate_independent, self._newcomer)

    @cached_property
    def dependent_min(self) -> Interval:
        """Case A.2: the minimum over the newcomer's dependence on the unchanged voters."""
        return _evaluate_range(self.extended, self._evaluate_dependent, "min")

    @cached_property
    def dependent_max(self) -> Interval:
        """Case A.2: the maximum over the newcomer's dependence on the unchanged voters."""
        return _evaluate_range(self.extended, self._evaluate_dependent, "max")

    @property
    def free_min(self) -> Interval:
        """Case B: the minimum over any dependence among all n + 1 voters."""
        return self._free_bounds[0].min.value, self._free_bounds[-1].min.value

    @property
    def free_max(self) -> Interval:
        """Case B: the maximum over any dependence among all n + 1 voters."""
        return self._free_bounds[0].max.value, self._free_bounds[-1].max.value

    @cached_property
    def harmless(self) -> Interval | None:
        """The accuracies at which an independent newcomer cannot lower the ensemble's accuracy.

        None if there are none, or if the extended profile is estimated.
        """
        if self.is_estimated:
            return None
        baseline = self.present.high.compute_expectation(self._distribution)
        gain_at_0 = self._evaluate_independent(self.extended.low, fmpq(0)) - baseline
        gain_at_1 = self._evaluate_independent(self.extended.low, fmpq(1)) - baseline
        if (gain_at_0 < 0) == (gain_at_1 < 0):
            return None if gain_at_0 < 0 else (Fraction(0), Fraction(1))
        root = to_fraction(gain_at_0 / (gain_at_0 - gain_at_1))  # the gain is linear
        return (root, Fraction(1)) if gain_at_0 < 0 else (Fraction(0), root)

    @property
    def break_even(self) -> Fraction | None:
        """Proposition 5.1: the minimum accuracy at which an independent newcomer is harmless.

        It is 0 if every accuracy is harmless, and None if ``harmless`` is None. If correct votes
        lower the accuracy under the extended profile, it is the maximum harmless accuracy.
        """
        if self.harmless is None:
            return None
        low, high = self.harmless
        return low if high == 1 else high

    @cached_property
    def _distribution(self) -> ScaledVector:
        """The distribution of the number of correct votes among the existing voters."""
        voters = self._voters
        return (
            voters.scaled_distribution
            if isinstance(voters, Joint)
            else compute_poisson_binomial(voters)
        )

    @cached_property
    def _free_bounds(self) -> list[Bounds]:
        profiles = dict.fromkeys([self.extended.low, self.extended.high])
        return [bounds(profile, [*self.accuracies, self.newcomer]) for profile in profiles]

    def _evaluate_independent(self, extended: Profile, accuracy: fmpq) -> fmpq:
        masses, total_mass = self._distribution
        if_incorrect = extended.compute_expectation(self._distribution)
        if_correct = extended.compute_expectation(ScaledVector([0, *masses], total_mass))
        return if_incorrect + accuracy * (if_correct - if_incorrect)

    def _evaluate_dependent(self, extended: Profile, goal: str) -> fmpq:
        """Allocate the newcomer's correct votes greedily to the increments of ``extended``."""
        masses, total_mass = self._distribution
        values, denominator = extended.scaled
        increments = [after - before for before, after in pairwise(values)]
        scale = int(self._newcomer.q)
        remaining = int(self._newcomer.p) * total_mass
        gain = 0
        for k in sorted(range(len(increments)), key=increments.__getitem__, reverse=goal == "max"):
            allocated = min(remaining, masses[k] * scale)
            gain += allocated * increments[k]
            remaining -= allocated
        if_incorrect = extended.compute_expectation(self._distribution)
        return if_incorrect + fmpq(gain, total_mass * scale * denominator)

    def to_dict(self) -> dict[str, Any]:
        """Return the data that ``exactvote extend`` prints with ``--json``.

        Returns
        -------
        dict
            The inputs and the results, with rationals as strings.

        Examples
        --------
        >>> extend([0, 1], [0.5], 0.75, [0, 0.25, 1]).to_dict()["break_even"]
        '3/4'
        """
        names = "accuracies", "newcomer", *_METRICS, "is_estimated", "break_even", "harmless"
        before = self.bounds_before
        data = {name: getattr(self, name) for name in names}
        data |= {"min_before": before.min.value, "max_before": before.max.value}
        return dict(to_jsonable(data))

    def __str__(self) -> str:
        return self.format_report()

    def format_report(self, exact: bool = False) -> str:
        """Return the five cases and their assumptions as text, with all fractions if ``exact``."""

        def format_bound(interval: Interval, rounding: Rounding) -> str:
            if interval[0] == interval[1]:
                return format_rational(interval[0], rounding, exact)
            return format_range(*interval, exact)

        before = format_range(*self.before, exact)
        min_before = self.bounds_before.min.format_value(exact)
        max_before = self.bounds_before.max.format_value(exact)
        rows = [
            ("A.1  independent new voter", before, format_range(*self.independent, exact)),
            ("A.2  least helpful new voter", before, format_bound(self.dependent_min, "down")),
            ("A.2  most helpful new voter", before, format_bound(self.dependent_max, "up")),
            ("B    worst-case dependence", min_before, format_bound(self.free_min, "down")),
            ("B    best-case dependence", max_before, format_bound(self.free_max, "up")),
        ]
        table = format_table(rows, _HEADERS)
        voters = format_count(self.present.n, "voter")
        dependence = "keep their joint distribution" if self.joint else "are assumed independent"
        return (
            f"A new voter with accuracy {format_decimal(self.newcomer)} is added to {voters}.\n\n"
            f"{table}\n\n"
            f"In cases A the existing voters {dependence}; case B uses only the accuracies.\n"
            f"{_ASSUMPTION if self.is_estimated else self._format_break_even(exact)}"
        )

    def _format_break_even(self, exact: bool) -> str:
        if self.harmless is None:
            is_exact = self.before[0] == self.before[1] and self.extended.low == self.extended.high
            verb = "breaks" if is_exact else "is guaranteed to break"
            return f"No accuracy {verb} even for an independent new voter."
        low, high = self.harmless
        subject = "An independent new voter"
        if high - low == 1:
            return f"{subject} of any accuracy does not lower the ensemble's accuracy."
        if high == 1:
            return f"{subject} breaks even at accuracy {format_rational(low, 'up', exact)} or more."
        return f"{subject} breaks even at accuracy {format_rational(high, 'down', exact)} or less."


def extend(
    profile: Iterable[Number] | ProfileRange,
    joint_or_accuracies: Joint | Iterable[Number],
    newcomer: Number,
    extended: Iterable[Number] | ProfileRange | None = None,
) -> Extension:
    """Compute the accuracies that an ensemble can have after one voter is added.

    Parameters
    ----------
    profile : Profile or ProfileRange
        The profile for the n existing voters.
    joint_or_accuracies : Joint, or iterable of numbers
        The joint distribution of the existing voters, or their accuracies if independent.
    newcomer : number
        The new voter's accuracy.
    extended : Profile or ProfileRange, optional
        The profile for n + 1 voters. By default, each of its values is assumed to lie between
        two adjacent values of ``profile``, and the results are ranges.

    Returns
    -------
    Extension
        The accuracy under each assumption on the dependence, and the break-even accuracy.

    Raises
    ------
    InputError
        If an accuracy lies outside [0, 1], or a profile is for another number of voters.

    Examples
    --------
    >>> result = extend(Profile.majority(3), [0.6, 0.7, 0.8], 0.9, Profile.majority(4))
    >>> result.independent, result.break_even
    ((Fraction(17, 20), Fraction(17, 20)), Fraction(113, 160))
    """
    profiles = to_profile_range(profile)
    voters: Joint | ScaledVector
    if isinstance(joint_or_accuracies, Joint):
        voters = joint_or_accuracies
        validate_voter_count(voters.n, profiles.n)
    else:
        voters = validate_accuracies(joint_or_accuracies, profiles.n)
    extended_profiles = None if extended is None else to_profile_range(extended)
    if extended_profiles and extended_profiles.n != profiles.n + 1:
        raise InputError(
            f"extended must have {profiles.n + 2} values for {profiles.n + 1} voters, "
            f"got {extended_profiles.n + 1}"
        )
    newcomer = validate_probability(newcomer, format_parameter("newcomer"))
    return Extension(profiles, voters, newcomer, extended_profiles)


def _estimate_extended_profile(profiles: ProfileRange) -> ProfileRange:
    """Apply the journal's (15), generalized to profiles that are not monotone."""
    lows, low_denominator = profiles.low.scaled
    highs, denominator = profiles.high.scaled
    return ProfileRange(
        Profile.from_scaled([0, *map(min, pairwise(lows)), lows[-1]], low_denominator),
        Profile.from_scaled([highs[0], *map(max, pairwise(highs)), denominator], denominator),
    )


def _evaluate_range[T](
    profiles: ProfileRange, evaluate: Callable[[Profile, T], fmpq], argument: T
) -> Interval:
    """Return ``evaluate(profile, argument)`` for the low and the high one of ``profiles``."""
    low = to_fraction(evaluate(profiles.low, argument))
    if profiles.low == profiles.high:
        return low, low
    return low, to_fraction(evaluate(profiles.high, argument))
