"""The moments and correlation of a joint distribution, and an ensemble's break-even correlation."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq

from ...certificates.schema import MAX_MOMENT, add_checksum
from ...errors import InputError
from ...formatting import Summary, format_rational, to_jsonable
from ...model.joint import Joint
from ...model.profile import Profile, ProfileRange, to_profile_range
from ...model.table import Table
from ...rational import Number, format_value, to_fmpq, to_fraction, to_text, validate_integer
from .constraints import NONLINEAR_MESSAGE, Constraints, build_constraints, build_moment_profile
from .reduced_lp import ReducedInfeasibleError, compute_moment_range, minimize_second_moment
from .result import Bound, serialize_witness


def measured_moments(joint: Joint, up_to: int = 4) -> dict[int, Fraction]:
    """Compute the probability that r distinct random voters are all correct, for each r >= 2.

    Parameters
    ----------
    joint : Joint
        Joint distribution of the voters' correctness.
    up_to : int
        The maximum order r. It is capped at the number of voters and at 20.

    Returns
    -------
    dict of int to Fraction
        The moments by order. Pass them to ``bounds`` as ``moments``.

    Raises
    ------
    InputError
        If ``joint`` is not a ``Joint``, or ``up_to`` is not a nonnegative integer.

    Examples
    --------
    >>> measured_moments(Joint({(1, 1, 1): 0.5, (1, 1, 0): 0.5}))
    {2: Fraction(2, 3), 3: Fraction(1, 2)}
    """
    if not isinstance(joint, Joint):
        raise InputError(f"joint must be a Joint, got {format_value(joint)}")
    max_order = min(validate_integer(up_to, "up_to"), joint.n, MAX_MOMENT)
    profiles = {r: build_moment_profile(joint.n, r) for r in range(2, max_order + 1)}
    masses = joint.scaled_distribution
    return {r: to_fraction(profile.compute_expectation(masses)) for r, profile in profiles.items()}


def measured_correlation(joint: Joint) -> Fraction:
    """Compute the average correlation between the voters' correctness indicators.

    Parameters
    ----------
    joint : Joint
        Joint distribution of the correctness of n >= 2 voters.

    Returns
    -------
    Fraction
        rho such that Var(K) = (1 + (n - 1) rho) sum(p_i (1 - p_i)), where K is the number of
        correct voters and p_i is the accuracy of voter i. Pass it to ``bounds`` as ``correlation``.

    Raises
    ------
    InputError
        If ``joint`` is not a ``Joint``, n < 2, or every accuracy is 0 or 1.

    Examples
    --------
    >>> measured_correlation(Joint({(1, 1): 0.4, (1, 0): 0.1, (0, 1): 0.1, (0, 0): 0.4}))
    Fraction(3, 5)
    """
    moments = measured_moments(joint, 2)
    scale = build_constraints(joint.n, joint).correlation_scale
    return to_fraction(scale.to_correlation(to_fmpq(moments[2])))


class BreakEven(Summary):
    """The result of ``break_even``.

    Attributes
    ----------
    correlation : Fraction or None
        At every lower feasible correlation, the ensemble is more accurate than its best voter
        under any dependence. None if that holds at every correlation.
    possible : (Fraction, Fraction)
        The range of correlations that the accuracies allow. If ``correlation`` is its minimum,
        no correlation guarantees an improvement.
    witness : Table or None
        A table with that correlation on which the ensemble is no better than its best voter.
    dual : tuple of Fraction
        A constant, a multiplier for each voter, and a multiplier for the ensemble's accuracy.

    Examples
    --------
    >>> break_even(Profile.majority(3), [0.7, 0.7, 0.7]).possible
    (Fraction(-3, 7), Fraction(1, 1))
    """

    def __init__(self, profile: Profile, constraints: Constraints) -> None:
        self.profile = profile
        self.constraints = constraints
        self.correlation: Fraction | None = None
        self._proof: Bound | ReducedInfeasibleError
        self._scale = constraints.correlation_scale  # raises if the correlation is undefined
        max_accuracy = fmpq(max(constraints.scaled.high), constraints.scaled.denominator)
        try:
            self._proof = minimize_second_moment(profile, constraints.scaled, max_accuracy)
            self.correlation = self._to_correlation(self._proof)
        except ReducedInfeasibleError as error:
            self._proof = error

    @cached_property
    def possible(self) -> tuple[Fraction, Fraction]:
        low, high = map(self._to_correlation, compute_moment_range(self.constraints.scaled, 2))
        return low, high

    def _to_correlation(self, moment: Bound) -> Fraction:
        return to_fraction(self._scale.to_correlation(to_fmpq(moment.value)))

    @property
    def witness(self) -> Table | None:
        return self._proof.witness if isinstance(self._proof, Bound) else None

    @property
    def witnesses(self) -> dict[str, Table]:
        """The witness, if any, keyed by its name in a witness file."""
        return {"break-even": self.witness} if self.witness else {}

    @property
    def dual(self) -> tuple[Fraction, ...]:
        return self._proof.dual

    def certificate(self) -> dict[str, Any]:
        """Build a proof of the break-even correlation, which ``verify`` checks.

        Returns
        -------
        dict
            The inputs, the correlation, the dual and the witness. It is JSON-serializable.

        Examples
        --------
        >>> break_even([0, 0, 1, 1], [0.7, 0.7, 0.7]).certificate()["correlation"]
        '1/21'
        """
        fields = {
            "format": 2,
            "kind": "break-even",
            "accuracies": to_jsonable(self.constraints.accuracies),
            "profile": list(map(to_text, self.profile)),
            "correlation": to_jsonable(self.correlation),
            "dual": list(map(to_text, self.dual)),
            "witness": serialize_witness(self.witness) if self.witness else None,
        }
        return add_checksum(fields)

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to the output of ``exactvote bounds --break-even --json``.

        Returns
        -------
        dict
            The break-even correlation and the feasible range, with rationals as ``"a/b"``.

        Examples
        --------
        >>> break_even([0, 0, 1, 1], [0.7, 0.7, 0.7]).to_dict()
        {'break_even': '1/21', 'possible': ['-3/7', '1']}
        """
        return {"break_even": to_jsonable(self.correlation), "possible": to_jsonable(self.possible)}

    def format_summary(self, exact: bool = False) -> str:
        """Return the result as a sentence; ``exact`` always adds the fraction."""
        if self.correlation is None:
            return "the ensemble outperforms its best voter at every correlation"
        text = format_rational(self.correlation, "down", exact)
        if self.correlation == self.possible[0]:
            return (
                f"no gain over the best voter is guaranteed even at the minimum correlation {text}"
            )
        return f"the ensemble outperforms its best voter at every correlation below {text}"

    def __str__(self) -> str:
        return self.format_summary()


def break_even(
    profile: Iterable[Number] | ProfileRange, accuracies: Iterable[Number] | Joint
) -> BreakEven:
    """Find the minimum correlation at which the ensemble can be no better than its best voter.

    Parameters
    ----------
    profile : Profile or ProfileRange
        The voting rule. For a range, ``low`` is used.
    accuracies : iterable of numbers, or Joint
        One exact probability per voter.

    Returns
    -------
    BreakEven
        The correlation, with a witness and a certificate.

    Raises
    ------
    InputError
        If an accuracy is a range, every accuracy is 0 or 1, or there are fewer than two voters.

    Examples
    --------
    >>> break_even(Profile.majority(3), [0.7, 0.7, 0.7]).correlation
    Fraction(1, 21)
    """
    low_profile = to_profile_range(profile).low
    constraints = build_constraints(low_profile.n, accuracies)
    if constraints.has_ranges:
        raise InputError(NONLINEAR_MESSAGE)
    return BreakEven(low_profile, constraints)


def break_even_correlation(
    profile: Iterable[Number] | ProfileRange, accuracies: Iterable[Number] | Joint
) -> Fraction | None:
    """Find the correlation below which the ensemble must be more accurate than its best voter.

    Parameters
    ----------
    profile, accuracies
        As for ``break_even``, which raises the same errors and also returns the proof.

    Returns
    -------
    Fraction or None
        The minimum feasible correlation if no correlation guarantees an improvement. None if
        every correlation does, which requires ``profile[0] > 0``.

    Examples
    --------
    >>> break_even_correlation(Profile.majority(3), [0.7, 0.7, 0.7])
    Fraction(1, 21)
    """
    return break_even(profile, accuracies).correlation
