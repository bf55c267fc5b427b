"""LaTeX formulas and tables that the worked proofs share."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import compress

from ...model.table import Table
from ...theorems.printing.document import (
    Block,
    Display,
    Grid,
    Math,
    Prose,
    format_number,
    parse_prose,
)

SCOPE = "this instance"

_LINE_WIDTH = 70
_MAX_PATTERN_VOTERS = 12

type Rational = Fraction | int


def build_grid(header: Sequence[str], rows: Iterable[Sequence[str | Rational]]) -> Grid:
    """Return a table of ``header`` and ``rows``. Never pass user text: it is parsed as math."""
    return Grid(list(map(parse_prose, header)), [list(map(_format_cell, row)) for row in rows])


def _format_cell(cell: str | Rational) -> Prose:
    return parse_prose(cell) if isinstance(cell, str) else Math(format_number(cell))


def format_linear(terms: Iterable[tuple[Rational, str]]) -> list[str]:
    """Format the (coefficient, symbol) ``terms`` of a sum; an empty symbol marks a constant."""
    return _add_signs(
        (
            coefficient,
            symbol if symbol and abs(coefficient) == 1 else format_number(coefficient) + symbol,
        )
        for coefficient, symbol in terms
        if coefficient
    )


def format_products(terms: Iterable[tuple[Rational, Rational]]) -> list[str]:
    """Format the ``terms`` of a sum of products, showing both factors of each."""
    return _add_signs((a, rf"{format_number(a)} \cdot {format_number(b)}") for a, b in terms if a)


def _add_signs(terms: Iterable[tuple[Rational, str]]) -> list[str]:
    texts = [("- " if coefficient < 0 else "+ ") + text.lstrip("-") for coefficient, text in terms]
    return [texts[0].removeprefix("+ "), *texts[1:]] if texts else ["0"]


def build_equation(left: str, *sides: list[str]) -> Display:
    """Equate ``left`` with each of ``sides``, breaking lines between terms to fit the page."""
    terms = [term for first, *rest in sides for term in (f"= {first}", *rest)]
    lines = [terms[0]]
    line_width = _estimate_width(terms[0])
    for term in terms[1:]:
        line_width += _estimate_width(term)
        if line_width > _LINE_WIDTH:
            lines.append(term)
            line_width = _estimate_width(term)
        else:
            lines[-1] += f" {term}"
    if len(lines) == 1:
        return Display(f"{left} {lines[0]}")
    return Display(rf"\begin{{aligned}} {left} &" + r" \\ &\quad ".join(lines) + r" \end{aligned}")


def _estimate_width(latex: str) -> int:
    """Estimate the typeset width in digits; a fraction is as wide as its longer part."""
    text = re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", lambda match: max(match.groups(), key=len), latex)
    return len(re.sub(r"\\[a-z]+|[\\_{}^]", "", text)) + 1


def build_dot_product(left: str, terms: Sequence[tuple[Rational, Rational]]) -> Display:
    """Equate ``left`` with the sum of the products of ``terms``, and with its value."""
    return build_equation(
        left, format_products(terms), [format_number(sum(a * b for a, b in terms))]
    )


def build_sequence(symbol: str, first_index: int, values: Sequence[Rational]) -> Display:
    """List ``values`` as ``symbol`` with subscripts from ``first_index``."""
    left = f"{symbol}_{{{first_index}}}"
    if len(values) > 1:
        left += rf", \dots, {symbol}_{{{first_index + len(values) - 1}}}"
    entries = [rf"{format_number(value)},\;" for value in values[:-1]] + [format_number(values[-1])]
    return build_equation(left, entries)


def describe_witness(
    table: Table, mass: Rational, mass_name: str, weights: Sequence[int] | None = None
) -> list[Block]:
    """List the patterns of ``table`` with their total ``weights`` or, for many voters, its runs.

    Each column has this ``mass``, which the text calls ``mass_name``.
    """
    n, t = table.shape
    if n > _MAX_PATTERN_VOTERS:
        runs = [(i + 1, a * mass, b * mass) for i in range(n) for a, b in table.runs(i)]
        length = format_number(t * mass)
        text = f"Map the cases to $[0, {length})$. Each voter is correct on these intervals."
        return [parse_prose(text), build_grid(["voter", "from", "to"], runs)]
    header = [mass_name, *(f"$a_{{{i}}}$" for i in range(1, n + 1)), "$k$"]
    if weights:
        header.append("$s$")
    rows: list[list[Rational]] = []
    patterns = dict(table.to_joint().items())
    for pattern in sorted(patterns, key=lambda pattern: (sum(pattern), pattern), reverse=True):
        rows.append([patterns[pattern] * t * mass, *pattern, sum(pattern)])
        if weights:
            rows[-1].append(sum(compress(weights, pattern)))
    text = f"Each row is a vote pattern with its {mass_name}; $a_i = 1$ if voter $i$ is correct."
    return [parse_prose(text), build_grid(header, rows)]
