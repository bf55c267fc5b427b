"""A sharp bound: its value, the witness table that attains it, and the dual that proves it."""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq

from ...certificates.bounds import MIN
from ...formatting import Summary, format_rational
from ...model.profile import Profile
from ...model.table import Table
from ...rational import to_fraction, to_text


class Bound(Summary, ABC):
    """The minimum or the maximum accuracy. ``law``, ``witness`` and ``dual`` are computed lazily.

    Attributes
    ----------
    value : Fraction
    profile : Profile
        The profile to which this bound applies.
    law : tuple of Fraction
        The distribution in ``witness`` of the number, or total weight, of correct voters.
    witness : Table
        A table that satisfies the constraints, on which the ensemble's accuracy is ``value``.
    dual : tuple of Fraction
        The proof of the bound: a constant, then a multiplier for each voter, pair and moment.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.bounds([0, 0, 1], [0.5, 0.5]).min.law
    (Fraction(0, 1), Fraction(1, 1), Fraction(0, 1))
    """

    def __init__(self, profile: Profile, sign: int, value: fmpq | Fraction) -> None:
        self.profile = profile
        self.sign = sign
        self.value = to_fraction(value) if isinstance(value, fmpq) else value

    @cached_property
    @abstractmethod
    def law(self) -> tuple[Fraction, ...]: ...

    @cached_property
    @abstractmethod
    def witness(self) -> Table: ...

    @cached_property
    @abstractmethod
    def dual(self) -> tuple[Fraction, ...]: ...

    def certificate(self) -> dict[str, Any]:
        """Build this bound's section of ``Bounds.certificate``; ``verify`` needs both sections.

        Returns
        -------
        dict
            The profile, the value, the dual and the witness. It is JSON-serializable.

        Examples
        --------
        >>> import exactvote as ev
        >>> ev.bounds([0, 0, 1], [0.5, 0.5]).max.certificate()["value"]
        '1/2'
        """
        return {
            "profile": list(map(to_text, self.profile)),
            "value": to_text(self.value),
            "dual": list(map(to_text, self.dual)),
            "witness": serialize_witness(self.witness),
        }

    def format_value(self, exact: bool = False) -> str:
        """Return the value as text, rounded outwards; ``exact`` always adds the fraction."""
        return format_rational(self.value, "down" if self.sign == MIN else "up", exact)

    def __str__(self) -> str:
        return f"{'at least' if self.sign == MIN else 'at most'} {self.format_value()}"


def serialize_witness(table: Table) -> list[list[list[str]]]:
    """Return, for each voter of ``table``, the subintervals of [0, 1) on which it is correct."""
    n, case_count = table.shape
    return [[[str(fmpq(j, case_count)) for j in run] for run in table.runs(i)] for i in range(n)]
