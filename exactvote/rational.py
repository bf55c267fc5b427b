"""Convert users' numbers to exact rationals, and results to ``Fraction``.

Inside the package a number is an ``fmpq``, or an integer over a common denominator
(``ScaledVector``). Never compare an ``fmpq`` with a ``Fraction``: equal values compare unequal.
"""

import numbers
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import gcd, lcm
from typing import Any, NamedTuple

from flint import fmpq, fmpz
lazy import numpy as np

from .errors import InputError, LimitError

type Number = Any
"""An int, float, Fraction, Decimal, fmpq, sympy rational, numpy scalar, or text for one."""

MAX_EXPONENT = 1_000
MAX_NUMBER_LENGTH = 1_000_000
MAX_LIST_LENGTH = 20_000_000
MAX_TOTAL_DIGITS = 100_000_000  # the count of numbers times the digits of their denominator
MAX_DERIVED_DIGITS = 1_000_000_000  # the same in a witness, which has several numbers per voter

_LONG_BITS = 2_000  # Python's limit on str(int) can be set as low as 640 digits
_NUMBER = re.compile(
    r"([-+]?)(?:(\d+)\s*/\s*(\d+)|(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d+))?)\s*(%?)", re.ASCII
)


def to_integer_ratio(value: Number, argument_name: str = "value") -> tuple[int, int]:
    """Convert ``value`` to a numerator and a positive denominator, not always in lowest terms.

    All numbers are converted here. A float is read as its shortest decimal representation.
    ``argument_name`` names the value in an error.

    >>> to_integer_ratio("76.7%"), to_integer_ratio(0.6), to_integer_ratio("3/5")
    ((767, 1000), (6, 10), (3, 5))
    """
    value_type = type(value)
    if value_type is Fraction or value_type is int:
        numerator, denominator = value.as_integer_ratio()
        return int(numerator), int(denominator)  # numpy's integers in a Fraction could overflow
    if value_type is float or isinstance(value, str):
        return _parse_number(str(value), argument_name)
    if isinstance(value, fmpq | fmpz | numbers.Rational):
        return int(value.numerator), int(value.denominator)
    if isinstance(value, numbers.Number):
        return _parse_number(str(value), argument_name)
    if (
        value_type.__module__ == "numpy" and value_type.__name__ == "bool"
    ):  # numpy registers it as no number
        return int(value), 1
    raise InputError(f"{argument_name} must be a number, got {format_value(value)}")


def _parse_number(text: str, argument_name: str) -> tuple[int, int]:
    if len(text) > MAX_NUMBER_LENGTH:
        raise LimitError(
            f"{argument_name} must have at most {MAX_NUMBER_LENGTH:,} characters, got {len(text):,}"
        )
    integer_part, _, decimals = text.partition(".")
    digits = integer_part + decimals
    if digits.isdigit() and digits.isascii():  # the common case, at a third of the cost
        return _parse_integer(digits), 10 ** len(decimals)
    match = _NUMBER.fullmatch(text.strip())
    if not match:
        raise InputError(
            f"{argument_name} must be a number such as 0.767, 3/5 or 76.7%, "
            f"got {format_value(text)}"
        )
    sign, dividend, divisor, integer_part, decimals, exponent, percent = match.groups("")
    numerator = _parse_integer(dividend or integer_part + decimals)
    denominator = _parse_integer(divisor or "1")
    if not denominator:
        raise InputError(
            f"{argument_name} must have a nonzero denominator, got {format_value(text)}"
        )
    shift = _parse_integer(exponent.lstrip("+") or "0")
    if abs(shift) > MAX_EXPONENT:
        raise LimitError(
            f"{argument_name} must have an exponent between -{MAX_EXPONENT:,} and "
            f"{MAX_EXPONENT:,}, got {format_value(text)}"
        )
    shift -= len(decimals) + 2 * len(percent)
    if sign == "-":
        numerator = -numerator
    return numerator * 10 ** max(shift, 0), denominator * 10 ** max(-shift, 0)


def _parse_integer(digits: str) -> int:
    return int(digits) if len(digits) < 600 else int(fmpz(digits))


def to_fmpq(value: Number, argument_name: str = "value") -> fmpq:
    """Convert ``value``, called ``argument_name`` in errors, to an ``fmpq``."""
    return value if type(value) is fmpq else fmpq(*to_integer_ratio(value, argument_name))


def validate_probability(value: Number, argument_name: str) -> fmpq:
    """Convert ``value``, called ``argument_name`` in errors, to an ``fmpq`` in [0, 1]."""
    return fmpq(*_to_probability_ratio(value, argument_name))


def _to_probability_ratio(value: Number, argument_name: str) -> tuple[int, int]:
    numerator, denominator = pair = to_integer_ratio(value, argument_name)
    if not 0 <= numerator <= denominator:
        raise InputError(f"{argument_name} must be between 0 and 1, got {format_value(value)}")
    return pair


def validate_positive(value: Number, argument_name: str, allow_zero: bool = False) -> fmpq:
    """Convert ``value``, called ``argument_name``, to an ``fmpq`` > 0 (>= 0 if ``allow_zero``)."""
    exact = to_fmpq(value, argument_name)
    if exact < 0 or (exact == 0 and not allow_zero):
        constraint = "non-negative" if allow_zero else "positive"
        raise InputError(f"{argument_name} must be {constraint}, got {format_value(value)}")
    return exact


def validate_integer(value: Number, argument_name: str, minimum: int = 0) -> int:
    """Convert ``value``, called ``argument_name`` in errors, to an ``int`` >= ``minimum``."""
    numerator, denominator = to_integer_ratio(value, argument_name)
    quotient, remainder = divmod(numerator, denominator)
    if remainder or quotient < minimum:
        raise InputError(
            f"{argument_name} must be an integer >= {minimum}, got {format_value(value)}"
        )
    return quotient


def to_list(values: Iterable[Any], argument_name: str) -> list[Any]:
    """Convert ``values``, called ``argument_name`` in errors, to a list; a matrix gives its rows.

    Strings and mappings are rejected, since they would iterate over characters or keys.
    """
    if isinstance(values, (list, tuple)) and len(values) <= MAX_LIST_LENGTH:
        return list(values)
    entries = None
    if not isinstance(values, str | bytes | Mapping):
        with suppress(TypeError):
            entries = iter(_to_lossless_iterable(values))
    if entries is None:
        raise InputError(f"{argument_name} must be a list, got {format_value(values)}")
    items = list(islice(entries, MAX_LIST_LENGTH + 1))
    if len(items) > MAX_LIST_LENGTH:
        raise LimitError(f"{argument_name} must have at most {MAX_LIST_LENGTH:,} entries")
    return items


def to_vector(values: Iterable[Number], argument_name: str) -> list[Number]:
    """Like ``to_list(values, argument_name)``, but flatten a matrix with one row or column."""
    entries = to_list(values, argument_name)
    if entries and hasattr(entries[0], "__len__") and not isinstance(entries[0], str):
        rows = [to_list(row, f"each row of {argument_name}") for row in entries]
        if len(rows) == 1 or all(len(row) == 1 for row in rows):
            return [value for row in rows for value in row]
    return entries


def _to_lossless_iterable(values: Any) -> Any:
    """Make ``values`` iterate by row, without widening a float32 0.7 to 0.699999988."""
    value_type = type(values)
    if not hasattr(value_type, "__array__"):
        return (
            _to_lossless_iterable(values.collect())
            if hasattr(value_type, "collect_schema")
            else values
        )
    if hasattr(value_type, "columns"):  # one array for the entire frame would round its integers
        columns = (
            (column for _, column in values.items()) if hasattr(value_type, "items") else values
        )
        return zip(*map(_to_lossless_iterable, columns), strict=True)
    array = values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
    is_narrow_float = array.dtype.char in "ef" and "Int" not in str(getattr(values, "dtype", ""))
    if (
        hasattr(value_type, "to_list") and not is_narrow_float
    ):  # a series, whose nulls would make it floats
        return values
    is_native_vector = array.ndim == 1 and array.dtype.char in "?bhilqBHILQd"
    return array[: MAX_LIST_LENGTH + 1].tolist() if is_native_vector else array


class ScaledVector(NamedTuple):
    """Rationals as integers over their least common denominator."""

    numerators: Sequence[int]
    denominator: int

    @classmethod
    def from_ratios(
        cls, ratios: Sequence[tuple[int, int]], limit: int = MAX_DERIVED_DIGITS
    ) -> ScaledVector:
        """Scale ``ratios`` to a common denominator, in at most ``limit`` digits in total."""
        denominators = {denominator for _, denominator in ratios}
        if len(denominators) * max(denominators, default=1).bit_length() < _LONG_BITS // 10:
            common = lcm(*denominators)  # short numbers are faster without flint
            numerators = [numerator * (common // denominator) for numerator, denominator in ratios]
            return cls.from_numerators(numerators, common)
        multiple = fmpz(1)
        for denominator in denominators:
            multiple = multiple.lcm(denominator)
            if multiple.bit_length() * len(ratios) * 0.3 > limit:
                raise LimitError(
                    f"the common denominator of these {len(ratios):,} numbers has over "
                    f"{limit // len(ratios):,} digits; round them to decimals"
                )
        factors = {denominator: int(multiple // denominator) for denominator in denominators}
        numerators = [numerator * factors[denominator] for numerator, denominator in ratios]
        return cls.from_numerators(numerators, int(multiple))

    @classmethod
    def from_numerators(cls, numerators: Sequence[int], denominator: int) -> ScaledVector:
        """Divide ``numerators`` and ``denominator`` by their greatest common divisor."""
        common_factor = gcd(denominator, *numerators)
        if common_factor == 1:
            return cls(numerators, denominator)
        return cls(
            [numerator // common_factor for numerator in numerators], denominator // common_factor
        )

    def to_fractions(self) -> tuple[Fraction, ...]:
        """Convert each entry to a ``Fraction``."""
        distinct = set(self.numerators)
        fractions = {value: to_fraction(fmpq(value, self.denominator)) for value in distinct}
        return tuple(map(fractions.__getitem__, self.numerators))


def validate_probabilities(
    values: Iterable[Number], argument_name: str, entry_name: str, first_index: int = 1
) -> ScaledVector:
    """Convert ``values``, called ``argument_name`` in errors, to probabilities.

    ``entry_name.format(index)`` names an invalid entry, where ``first_index`` is the first.

    >>> validate_probabilities([0.5, "1/3"], "accuracies", "accuracy {}")
    ScaledVector(numerators=[3, 2], denominator=6)
    """
    ratios = []
    for index, value in enumerate(to_vector(values, argument_name), first_index):
        try:
            ratios.append(_to_probability_ratio(value, entry_name))
        except InputError as error:  # formatting every name in advance would double the time
            message = str(error).replace(entry_name, entry_name.format(index), 1)
            raise type(error)(message) from None
    return ScaledVector.from_ratios(ratios, MAX_TOTAL_DIGITS)


class LongFraction(Fraction):
    """A ``Fraction`` that still prints when it is past Python's limit on ``str(int)``."""

    __slots__ = ()

    def __str__(self) -> str:
        return to_text(self)

    def __repr__(self) -> str:
        return f"Fraction({format_abbreviated(self)})"


class _ReducedRatio:
    """An ``fmpq`` that ``Fraction`` copies; from two integers it would run a quadratic-time gcd."""

    __slots__ = ("value",)

    def __init__(self, value: fmpq) -> None:
        self.value = value

    def as_integer_ratio(self) -> tuple[int, int]:
        return int(self.value.p), int(self.value.q)


def to_fraction(value: fmpq) -> Fraction:
    """Convert ``value`` to a ``Fraction``."""
    fraction_type = LongFraction if value.height_bits() > _LONG_BITS else Fraction
    return fraction_type(_ReducedRatio(value))


def to_text(value: Fraction | fmpq | int) -> str:
    """Format ``value`` as ``"a/b"`` or ``"a"``, with no limit on the number of digits."""
    numerator = str(fmpz(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{fmpz(value.denominator)}"


def format_abbreviated(value: Fraction | fmpq | int) -> str:
    """Format ``value`` as a fraction, without the middle of very long digit strings."""
    return "/".join(
        part if len(part) <= 40 else f"{part[:12]}...{part[-6:]} ({len(part):,} digits)"
        for part in to_text(value).split("/")
    )


def format_value(value: object) -> str:
    """Format a user's ``value`` on one short line, for an error message."""
    if isinstance(value, Fraction | fmpq | int) and not isinstance(value, bool):
        return format_abbreviated(to_fmpq(value))
    if isinstance(value, numbers.Number):
        return str(value)[:40]
    try:
        return " ".join(reprlib.repr(value).splitlines())
    except ValueError:  # it holds an integer too long to print
        return f"a {type(value).__name__}"
