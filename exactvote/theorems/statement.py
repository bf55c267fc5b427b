"""Statements, which the kernel proves and ``refute`` evaluates, and named results. Trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError, LimitError
from ..rational import format_value, to_list
from .language import implies
from .terms import Formula, Symbol, require_formulas


@dataclass(frozen=True, eq=False, repr=False)
class Statement:
    """The claim that hypotheses imply a conclusion, for all values of the free symbols.

    Parameters
    ----------
    name : str
    hypotheses : sequence of Formula
    conclusion : Formula
    example : mapping, optional
        A value for each symbol, by name, that satisfies the hypotheses. A family is a list.

    Raises
    ------
    InputError
        If an argument has an invalid type, or two different symbols have the same name.
    LimitError
        If a formula is nested beyond Python's recursion limit.

    Examples
    --------
    >>> from exactvote.theorems.notation import p, q
    >>> Statement("improvement", [p > 0.5], q >= p)
    <Statement: improvement>
    """

    name: str
    hypotheses: Sequence[Formula]
    conclusion: Formula
    example: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputError(f"name must be a string, got {format_value(self.name)}")
        if not isinstance(self.example, Mapping):
            raise InputError(f"example must map names to values, got {format_value(self.example)}")
        object.__setattr__(self, "hypotheses", tuple(to_list(self.hypotheses, "hypotheses")))
        require_formulas(*self.hypotheses, self.conclusion)
        try:
            symbol_count = len(self.formula.symbols)
        except RecursionError:
            raise LimitError(
                f"statement {format_value(self.name)} is nested beyond Python's recursion limit; "
                "write a long sum with total or recursion"
            ) from None
        if len(self.symbols) < symbol_count:
            shadowed = self.formula.symbols.difference(self.symbols.values())
            duplicate = min(symbol.name for symbol in shadowed)
            raise InputError(f"symbol names must be distinct, got {format_value(duplicate)} twice")

    @property
    def formula(self) -> Formula:
        """The statement as one implication."""
        return implies(*self.hypotheses, self.conclusion)

    @property
    def symbols(self) -> dict[str, Symbol]:
        """The variables and families, by name."""
        return {symbol.name: symbol for symbol in self.formula.symbols}

    def __repr__(self) -> str:
        return f"<Statement: {self.name}>"


@dataclass(frozen=True)
class NamedResult:
    """The statements that a paper gives under one name, with a description in prose."""

    name: str
    title: str
    source: str
    description: str
    parts: Sequence[Statement]
    correction: str = ""
    """The corrected claim, if this one is false as printed."""
