"""Render a statement at one instance: the values of its symbols and of its conclusion's terms."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ..language import QuantifiedRange, format_symbol_name, match_range
from ..refutation.evaluation import Instance, UndefinedValueError, Value
from ..statement import Statement
from ..terms import Call, Comparison, Constant, Expression, ForAll, Term, Unknown, Variable
from .document import Block, Display, format_number
from .latex import latex

_LINE_WIDTH = 22  # in entries


def render_example(statement: Statement, values: Mapping[str, object]) -> Iterator[Block]:
    """Yield ``values``, and the terms of the conclusion of ``statement`` evaluated at them."""
    instance = Instance.from_statement(statement, values)
    verb = "hold" if instance.satisfies_all(statement.hypotheses) else "do not hold"
    yield f"The hypotheses {verb} for" if statement.hypotheses else "Take"
    for symbol_type in (Variable, Unknown):
        items = instance.values.items()
        group = {symbol.name: value for symbol, value in items if isinstance(symbol, symbol_type)}
        yield from _render_assignments(group)
    if displays := dict.fromkeys(_render_terms(statement.conclusion, instance, ())):
        yield "The terms of the conclusion evaluate to"
        yield from displays


def _render_assignments(values: Mapping[str, Value]) -> Iterator[Display]:
    """Put as many of ``values`` on each line as fit."""
    lines: list[list[str]] = []
    remaining_width = 0
    for name, value in values.items():
        width = _count_columns(value) + 2
        if width > remaining_width:
            lines.append([])
            remaining_width = _LINE_WIDTH
        lines[-1].append(f"{format_symbol_name(name)} = {_format_value(value)}")
        remaining_width -= width
    return (Display(r", \quad ".join(line)) for line in lines)


def _count_columns(value: Value) -> int:
    if not (isinstance(value, tuple) and value):
        return 1
    return _count_columns(value[0]) if isinstance(value[0], tuple) else len(value)


def _format_value(value: Value) -> str:
    if not isinstance(value, tuple):
        return format_number(value)
    if value and isinstance(value[0], tuple) and len(set(map(len, value))) == 1:
        rows = r" \\ ".join(" & ".join(map(_format_value, row)) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    return rf"\left({', '.join(map(_format_value, value))}\right)"


def _render_terms(
    formula: Expression, instance: Instance, ranges: Sequence[QuantifiedRange]
) -> Iterator[Display]:
    """Yield the values of both sides of each comparison, over the enclosing ``ranges``."""
    if isinstance(formula, Comparison):
        for side in filter(_is_computed, formula.parts):
            varying = _select_ranges(ranges, side)
            indices = ", ".join(latex(quantifier.variable) for quantifier in varying)
            verb = "vary" if len(varying) > 1 else "varies"
            suffix = rf" \quad \text{{as }} {indices} \text{{ {verb}}}" if varying else ""
            with suppress(UndefinedValueError):  # a premise may exclude these values
                value = _evaluate_over(side, instance, varying)
                yield Display(f"{latex(side)} = {_format_value(value)}{suffix}")
    elif isinstance(formula, ForAll):
        if (quantifier := match_range(formula)) and quantifier.last is not None:
            yield from _render_terms(quantifier.claim, instance, (*ranges, quantifier))
    else:
        for part in formula.parts:
            yield from _render_terms(part, instance, ranges)


def _select_ranges(ranges: Sequence[QuantifiedRange], term: Term) -> list[QuantifiedRange]:
    """Return the ``ranges`` of the indices of ``term``, and of the indices in their limits."""
    symbols = set(term.symbols)
    selected: list[QuantifiedRange] = []
    for quantifier in reversed(ranges):
        if quantifier.variable in symbols:
            selected.insert(0, quantifier)
            limits = quantifier.first, quantifier.last
            symbols.update(*(limit.symbols for limit in limits if limit is not None))
    return selected


def _is_computed(term: Term) -> bool:
    is_family_entry = isinstance(term, Call) and isinstance(term.function, Unknown)
    return not (is_family_entry or isinstance(term, Constant | Variable))


def _evaluate_over(term: Term, instance: Instance, ranges: Sequence[QuantifiedRange]) -> Value:
    if not ranges:
        return instance.evaluate_term(term)
    (variable, first, last, _), *inner_ranges = ranges
    assert last is not None
    indices = instance.evaluate_range(first, last)
    instances = (instance.assign_symbol(variable, index) for index in indices)
    return tuple(_evaluate_over(term, inner, inner_ranges) for inner in instances)
