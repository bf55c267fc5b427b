"""Format exact numbers, tables and users' text for display."""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal

from flint import fmpq
lazy from tabulate import tabulate

from .rational import to_text

type Rounding = Literal["nearest", "down", "up"]

LINE_WIDTH = 100
_SHORT_DENOMINATOR_BITS = 30
_DISPLAYED_ITEMS = 8
_DISPLAYED_NAME_LENGTH = 60
_OPPOSITE_ROUNDING: dict[Rounding, Rounding] = {"nearest": "nearest", "down": "up", "up": "down"}


def format_decimal(
    value: Fraction | fmpq | int, rounding: Rounding = "nearest", decimal_places: int = 6
) -> str:
    """Format ``value`` to ``decimal_places`` with ``rounding``. Only 0 prints as 0, only 1 as 1.

    >>> format_decimal(Fraction(2, 3)), format_decimal(Fraction(2, 3), "down", 2)
    ('0.666667', '0.66')
    >>> format_decimal(Fraction(1, 2)), format_decimal(1 - Fraction(115229, 10**29))
    ('0.5', '1 - 1.15e-24')
    """
    numerator = int(value.numerator)
    denominator = int(value.denominator)
    if numerator < 0:
        magnitude = format_decimal(-value, _OPPOSITE_ROUNDING[rounding], decimal_places)
        return f"-({magnitude})" if " " in magnitude else f"-{magnitude}"
    scale = 10**decimal_places
    if 0 < numerator * scale < denominator:
        return _format_scientific(numerator, denominator, rounding)
    complement = denominator - numerator
    if 0 < complement * scale < denominator:
        return "1 - " + _format_scientific(complement, denominator, _OPPOSITE_ROUNDING[rounding])
    integer_part, decimals = divmod(_round_ratio(numerator * scale, denominator, rounding), scale)
    text = f"{to_text(integer_part)}.{decimals:0{decimal_places}}"
    return text if numerator * scale % denominator else text.rstrip("0").rstrip(".")


def _format_scientific(numerator: int, denominator: int, rounding: Rounding) -> str:
    # 0.30102 is just below log10(2), so this estimate never exceeds the exponent.
    exponent = max(0, (denominator.bit_length() - numerator.bit_length() - 1) * 30_102 // 100_000)
    numerator *= 10**exponent
    while numerator < denominator:
        numerator *= 10
        exponent += 1
    integer_part, decimals = divmod(_round_ratio(100 * numerator, denominator, rounding), 100)
    return f"{integer_part}.{decimals:02}e-{exponent}"


def _round_ratio(numerator: int, denominator: int, rounding: Rounding) -> int:
    offset = {"down": 0, "nearest": denominator // 2, "up": denominator - 1}[rounding]
    return (numerator + offset) // denominator


def format_rational(value: Fraction, rounding: Rounding = "nearest", exact: bool = False) -> str:
    """Format ``value`` as a decimal with ``rounding``, then as a fraction if short or ``exact``.

    >>> format_rational(Fraction(81, 125))
    '0.648 (81/125)'
    """
    text = format_decimal(value, rounding)
    is_short = value.denominator.bit_length() <= _SHORT_DENOMINATOR_BITS
    return f"{text} ({to_text(value)})" if value.denominator > 1 and (exact or is_short) else text


def format_range(
    low: Fraction,
    high: Fraction,
    exact: bool = False,
    format_bound: Callable[[Fraction, Rounding, bool], str] = format_rational,
) -> str:
    """Format ``low`` to ``high`` with ``format_bound``, rounded outwards.

    Bounds that print identically are shown once, unless they differ and ``exact`` is set.

    >>> format_range(Fraction(1, 3), Fraction(1))
    '0.333333 (1/3) to 1'
    >>> format_range(Fraction(1, 3), Fraction(2, 3), format_bound=format_percent)
    '33.3% to 66.7%'
    """
    low_text = format_bound(low, "nearest", exact)
    if low == high or (not exact and low_text == format_bound(high, "nearest", exact)):
        return low_text
    return f"{format_bound(low, 'down', exact)} to {format_bound(high, 'up', exact)}"


def format_percent(value: Fraction, rounding: Rounding = "nearest", exact: bool = False) -> str:
    """Format ``value`` as a percentage with ``rounding``, then as a fraction if ``exact``.

    >>> format_percent(Fraction(2, 3), exact=True), format_percent(Fraction(99_999, 100_000))
    ('66.7% (2/3)', '99.999%')
    """
    text = format_hundredths(value, min(value, 1 - value), rounding) + "%"
    return f"{text} ({to_text(value)})" if exact and value.denominator > 1 else text


def format_hundredths(value: Fraction, resolution: Fraction, rounding: Rounding = "nearest") -> str:
    """Format 100 * ``value`` >= 0 with ``rounding``, in enough decimals to show ``resolution``."""
    decimal_places = next((n for n in range(1, 9) if not 0 < 100 * resolution * 10**n < 1), 9)
    scale = 10**decimal_places
    rounded = _round_ratio(100 * scale * value.numerator, value.denominator, rounding)
    return f"{rounded // scale}.{rounded % scale:0{decimal_places}}"


def format_proportion(value: Fraction | None) -> str:
    """Format ``value`` as a table cell with four decimals.

    >>> format_proportion(Fraction(2, 3)), format_proportion(None)
    ('0.6667', '-')
    """
    if value is None:
        return "-"
    if 10_000 % value.denominator == 0:
        return f"{float(value):.4f}"
    return format_decimal(value, decimal_places=4)


def format_percentage_points(difference: Fraction) -> str:
    """Format a non-negative ``difference`` of accuracies in percentage points.

    >>> format_percentage_points(Fraction(1, 40))
    '2.5 percentage points'
    """
    return format_hundredths(difference, difference) + " percentage points"


def format_signed_points(difference: Fraction | float) -> str:
    """Format ``difference`` in percentage points, with its sign and no unit."""
    magnitude = abs(Fraction(difference))
    text = format_hundredths(magnitude, magnitude)
    if not difference:
        return text
    return f"-{text}" if difference < 0 else f"+{text}"


def format_count(count: int, noun: str) -> str:
    """Format ``count`` with ``noun``, as in "1 voter" or "1,200 voters"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_names(names: Iterable[str], max_displayed: int = _DISPLAYED_ITEMS) -> str:
    """Quote and join at most ``max_displayed`` distinct ``names``, truncating very long ones.

    >>> format_names(["a", "b", "a", "c"], 2)
    "'a', 'b' and 1 more"
    """
    limit = _DISPLAYED_NAME_LENGTH
    truncated = (name if len(name) <= limit else name[:limit] + "..." for name in names)
    return join_abbreviated(map(repr, truncated), max_displayed)


def join_abbreviated(
    texts: Iterable[str], max_displayed: int = _DISPLAYED_ITEMS, separator: str = ", "
) -> str:
    """Join the first ``max_displayed`` distinct ``texts`` by ``separator``, and count the rest."""
    distinct = list(dict.fromkeys(texts))
    omitted_count = len(distinct) - max_displayed
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return separator.join(distinct[:max_displayed]) + suffix


def escape_control_characters(text: str) -> str:
    """Escape the control characters in ``text``, so that a terminal does not interpret them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def format_table(rows: Iterable[Sequence[object]], headers: Sequence[str] = ()) -> str:
    """Align ``rows`` under ``headers``. Cells are escaped, and never parsed as numbers."""
    cells = [[escape_control_characters(str(cell)) for cell in row] for row in rows]
    header_cells = list(map(escape_control_characters, headers))
    return tabulate(cells, header_cells, "simple" if headers else "plain", disable_numparse=True)


def wrap_paragraph(text: str, bullet: str = "") -> str:
    """Wrap ``text`` to ``LINE_WIDTH``, with a hanging indent after ``bullet``."""
    indent = " " * len(bullet)
    return textwrap.fill(
        text, LINE_WIDTH, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )


def abbreviate_rows[Item](
    items: Sequence[Item], format_row: Callable[[Item], list[str]], max_rows: int | None
) -> list[list[str]]:
    """Apply ``format_row`` to ``items``. Beyond ``max_rows``, one row counts the middle ones.

    >>> abbreviate_rows("abcdefg", list, 4)
    [['a'], ['(4 more)'], ['f'], ['g']]
    """
    if max_rows is None or len(items) <= max_rows:
        return list(map(format_row, items))
    placeholder = [f"({len(items) - max_rows + 1:,} more)"]
    return [*map(format_row, items[: max_rows - 3]), placeholder, *map(format_row, items[-2:])]


def to_jsonable(data: Any) -> Any:
    """Convert ``data`` to JSON types: a rational to ``"a/b"``, and a named tuple to a dict.

    >>> to_jsonable({"range": (Fraction(1, 2), Fraction(1)), "cases": 3})
    {'range': ['1/2', '1'], 'cases': 3}
    """
    if isinstance(data, Fraction | fmpq):
        return to_text(data)
    if hasattr(data, "_asdict"):
        data = data._asdict()
    if isinstance(data, Mapping):
        return {str(key): to_jsonable(value) for key, value in data.items()}
    return list(map(to_jsonable, data)) if isinstance(data, list | tuple) else data


class Summary:
    """Base class of results whose ``str`` is a text report, which a notebook also displays.

    Dataclasses that derive from it take ``repr=False`` if their fields can be long.
    """

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {str(self).splitlines()[0]}>"

    def __str__(self) -> str:
        raise NotImplementedError

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
