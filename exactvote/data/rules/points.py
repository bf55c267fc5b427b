"""Lengths for point votes: diameters, tolerances and spacings, and the statistics of errors."""

import re
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from ...formatting import escape_control_characters, format_decimal
from ...options import format_option
from ...rational import Number, format_value, to_fraction, to_list, validate_positive
from ..arrays import FloatArray
from ..votes import Votes

_COLUMN = re.compile(r"\s*(?:([\d./]+)\s*\*\s*)?((?!inf\s*$|nan\s*$)[^\W\d].*?)\s*", re.DOTALL)

type Spacing = tuple[Fraction, ...] | None
"""The length of one unit on each axis; None means 1."""


class Length(NamedTuple):
    """A diameter or a tolerance: ``factor``, times each case's value in ``column`` if it is set."""

    factor: Fraction
    column: str | None = None

    @classmethod
    def parse_argument(cls, value: Number, name: str, allow_zero: bool = False) -> Length:
        """Convert the argument ``name``, whose ``value`` must be positive unless ``allow_zero``.

        >>> [str(Length.parse_argument(value, "diameter")) for value in ("0.5 * size", 40)]
        ['0.5*size', '40']
        """
        if isinstance(value, Length):
            return value
        if hasattr(value, "__len__") and not isinstance(value, str):
            raise InputError(
                f"{name} must be a number or a column name, got {format_value(value)}; for a value "
                'per case, create the votes with columns={"size": lengths} and pass "size"'
            )
        if isinstance(value, str) and (match := _COLUMN.fullmatch(value)):
            return cls(to_fraction(validate_positive(match[1] or 1, name, allow_zero)), match[2])
        return cls(to_fraction(validate_positive(value, name, allow_zero)))

    def scale_by(self, multiplier: Fraction) -> Length:
        """Return this length times ``multiplier``."""
        return Length(self.factor * multiplier, self.column)

    def evaluate_on(self, votes: Votes, name: str, allow_zero: bool = False) -> Any:
        """Return the length: a scalar, or an array with an entry per case of ``votes``.

        ``name`` and ``allow_zero`` are as for ``parse_argument``.
        """
        if self.column is None:
            return self.factor
        texts = get_column(votes, self.column, name)
        first_cases = dict(zip(texts[::-1], votes.cases[::-1], strict=True))
        lengths = {}
        for text, case in first_cases.items():
            try:
                lengths[text] = self.factor * to_fraction(validate_positive(text, name, allow_zero))
            except InputError as error:
                location = f"case {format_value(case)}, column {format_value(self.column)}"
                message = str(error) if text else f"{name} is missing"
                raise type(error)(f"{location}: {message}") from None
        return np.array([lengths[text] for text in texts], object)

    def __str__(self) -> str:
        if self.column is None:
            return format_decimal(self.factor)
        column = escape_control_characters(self.column)
        return column if self.factor == 1 else f"{format_decimal(self.factor)}*{column}"


def get_column(votes: Votes, column: str, argument_name: str) -> tuple[str, ...]:
    """Return the text of ``column``, the value of ``argument_name``, on each case of ``votes``."""
    if column not in votes.columns:
        raise InputError(
            f"{argument_name} must name a column of the votes, got {format_value(column)}; "
            f"read the votes with {format_option('keep', [column])}"
        )
    return votes.columns[column]


def parse_spacing(spacing: Any) -> Spacing:
    """Validate that ``spacing`` is None or a list of positive numbers, and convert it."""
    if spacing is None:
        return None
    values = to_list(spacing, "spacing")
    return tuple(to_fraction(validate_positive(value, "each value of spacing")) for value in values)


class Spread(NamedTuple):
    """Floating-point statistics of the errors of a voter or of the vote, where it answered.

    Attributes
    ----------
    median, percentile_95 : float
        Quantiles of the distance from the reference.
    mean_offset : tuple of float
        The mean of answer minus reference, on each axis.

    Examples
    --------
    >>> Spread.from_offsets(np.array([(3.0, 4.0), (-3.0, 4.0)]))
    Spread(median=5.0, percentile_95=5.0, mean_offset=(0.0, 4.0))
    """

    median: float
    percentile_95: float
    mean_offset: tuple[float, ...]

    @classmethod
    def from_offsets(cls, offsets: FloatArray) -> Spread | None:
        """Summarize ``offsets``, which has a row per answer; return None if it is empty."""
        if not len(offsets):
            return None
        distances = np.hypot.reduce(np.abs(offsets), axis=1)
        median, percentile_95 = np.quantile(distances, [0.5, 0.95]).tolist()
        return cls(median, percentile_95, tuple(offsets.mean(axis=0).tolist()))


class CurvePoint(NamedTuple):
    """The exact accuracies at one tolerance.

    Attributes
    ----------
    scale, tolerance : Fraction, str
        The multiple of the rule's tolerance, and the resulting length.
    vote, mean, median : Fraction
        The accuracies of the disc vote, and of the coordinatewise mean and median.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.analyze(ev.Votes.from_points([[(3, 4)]], [(0, 0)]), 20).distances.curve[1][:3]
    (Fraction(1, 2), '5', Fraction(1, 1))
    """

    scale: Fraction
    tolerance: str
    vote: Fraction
    mean: Fraction
    median: Fraction


class Distances(NamedTuple):
    """The errors of point votes, and their accuracy as a function of the tolerance.

    Attributes
    ----------
    vote, voters : Spread, dict from name to Spread
        The errors of the vote and of each voter; None where there is no answer.
    curve : tuple of CurvePoint
        The accuracies from a quarter of the tolerance to four times the tolerance.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.analyze(ev.Votes.from_points([[(3, 4)]], [(0, 0)]), 20).distances.vote.median
    5.0
    """

    vote: Spread | None
    voters: dict[str, Spread | None]
    curve: tuple[CurvePoint, ...]
