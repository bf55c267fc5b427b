"""Search for an exact counterexample to a statement."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from ..errors import InputError, LimitError
from ..formatting import (
    Summary,
    escape_control_characters,
    format_count,
    format_decimal,
    to_jsonable,
)
from ..options import format_parameter
from ..rational import Number, format_abbreviated, format_value, to_text, validate_integer
from .catalog.registry import find_result
from .refutation.evaluation import Instance, Value, format_nested, list_symbols, to_public
from .refutation.sampling import Sampler, ValueSources, sort_voting_first
from .refutation.search import CounterexampleSearch, check_conclusion, strip_quantifiers
from .statement import Statement

MAX_INSTANCES = 100_000
DEFAULT_INSTANCES = 4_000
_MAX_STRATEGY_EXAMPLES = 400  # hypothesis takes a millisecond or more for each


class Coverage(NamedTuple):
    """The coverage of the search of one statement.

    Attributes
    ----------
    name : str
        The name of the statement.
    met : int
        The number of distinct instances that satisfied the hypotheses and were tested.
    ranges : dict
        By symbol name, the minimum and the maximum of its entries over those instances.

    Examples
    --------
    >>> search("cor-3.1", instances=50).parts[0].ranges["p"]
    (Fraction(0, 1), Fraction(1, 1))
    """

    name: str
    met: int
    ranges: dict[str, tuple[Fraction, Fraction]]

    def __str__(self) -> str:
        ranges = [_format_symbol_range(name, *bounds) for name, bounds in self.ranges.items()]
        suffix = f", with {', '.join(ranges)}" if ranges else ""
        name = escape_control_characters(self.name)
        return f"{name}: {format_count(self.met, 'instance')} satisfied the hypotheses{suffix}."


def _format_symbol_range(name: str, low: Fraction, high: Fraction) -> str:
    low_text, high_text = (
        format_abbreviated(x) if x.denominator <= 12 else format_decimal(x, decimal_places=3)
        for x in (low, high)
    )
    return f"{name} = {low_text}" if low == high else f"{name} from {low_text} to {high_text}"


@dataclass(frozen=True, repr=False)
class Counterexample(Summary):
    """Values that satisfy a statement's hypotheses and violate its conclusion.

    Attributes
    ----------
    statement : Statement
    values : dict
        By symbol name: an ``int`` or a ``Fraction``, or for a family, nested tuples of them.
    left, relation, right
        The first false comparison of the conclusion, with its sides evaluated.
    where : dict
        By name, the values of the quantified indices at which it is false.
    parts : tuple of Coverage
        The coverage of the search.

    Examples
    --------
    >>> refute("conference-thm-3").failure
    '1 <= 1/2'
    """

    statement: Statement
    values: dict[str, Value]
    left: Value
    relation: str
    right: Value
    where: dict[str, int]
    parts: tuple[Coverage, ...] = ()

    @property
    def failure(self) -> str:
        """The false comparison, as text."""
        indices = "".join(f" at {name} = {value}" for name, value in self.where.items())
        return f"{format_nested(self.left)} {self.relation} {format_nested(self.right)}{indices}"

    def to_dict(self) -> dict[str, Any]:
        """Convert the counterexample and the coverage to JSON-compatible data.

        Returns
        -------
        dict
            The object that ``exactvote refute --json`` prints.

        Examples
        --------
        >>> refute("conference-thm-3").to_dict()["counterexample"]["right"]
        '1/2'
        """
        return Search(self.parts, (self,)).to_dict()

    def __str__(self) -> str:
        values = "".join(f"  {name} = {format_nested(x)}\n" for name, x in self.values.items())
        prefix = f"The hypotheses hold for\n{values}but the" if values else "The"
        name = escape_control_characters(self.statement.name)
        return f"{name} is false.\n{prefix} conclusion requires {self.failure}."


@dataclass(frozen=True, repr=False)
class Search(Summary):
    """The coverage and the counterexamples of a search.

    Attributes
    ----------
    parts : tuple of Coverage
        One for each statement.
    counterexamples : tuple of Counterexample
        One for each statement that was refuted.

    Examples
    --------
    >>> search("conference-thm-3").counterexample.values["n"]
    2
    """

    parts: tuple[Coverage, ...]
    counterexamples: tuple[Counterexample, ...]

    @property
    def counterexample(self) -> Counterexample | None:
        """The first counterexample, or None."""
        return next(iter(self.counterexamples), None)

    @property
    def met(self) -> int:
        """The total number of instances that satisfied the hypotheses."""
        return sum(part.met for part in self.parts)

    def to_dict(self) -> dict[str, Any]:
        """Convert the outcome to JSON-compatible data.

        Returns
        -------
        dict
            The object that ``exactvote refute --json`` prints.

        Examples
        --------
        >>> list(search("cor-3.1", instances=50).to_dict())
        ['parts', 'met', 'counterexample', 'counterexamples']
        """
        records = [
            {
                "name": counterexample.statement.name,
                "values": {name: _serialize_value(x) for name, x in counterexample.values.items()},
                "left": _serialize_value(counterexample.left),
                "relation": counterexample.relation,
                "right": _serialize_value(counterexample.right),
                "where": counterexample.where,
            }
            for counterexample in self.counterexamples
        ]
        outcome = {"counterexample": next(iter(records), None), "counterexamples": records}
        return {"parts": to_jsonable(self.parts), "met": self.met, **outcome}

    def __str__(self) -> str:
        lines: list[object] = [*self.parts, *self.counterexamples]
        if len(self.counterexamples) < len(self.parts):
            qualifier = " to the other statements" if self.counterexamples else ""
            lines.append(f"No counterexample{qualifier} was found. This is a sample, not a proof.")
        return "\n".join(map(str, lines))


def _serialize_value(value: Value) -> Any:
    return list(map(_serialize_value, value)) if isinstance(value, tuple) else to_text(value)


def refute(
    statement: str | Statement,
    instances: Number = DEFAULT_INSTANCES,
    seed: Number = 0,
    given: Mapping[str, Any] | None = None,
) -> Counterexample | None:
    """Search for an exact counterexample to a statement, and shrink it.

    Parameters
    ----------
    statement : str or Statement
        The name of a result, true or false, or a user-defined statement.
    instances : int
        The maximum number of instances to test for each part of the result. The sizes tried and
        the cost budget grow with it. Without ``given``, the statement's example is tested last.
    seed : int
        The seed of the random draws.
    given : mapping, optional
        By symbol name, the source of its values: a value, a hypothesis strategy, or a function
        that returns either from a dict of the values drawn before it.

    Returns
    -------
    Counterexample or None
        None is not a proof. The coverage then goes to the ``exactvote`` logger, and so to
        standard error; ``search`` returns it instead.

    Raises
    ------
    InputError
        If no instance satisfied the hypotheses, so that nothing was tested; if the conclusion is
        undefined at an instance that did; or if no result has this name.

    Examples
    --------
    >>> refute("conference-thm-3").values["n"]
    2
    >>> refute("thm-4.1", instances=50) is None
    True
    """
    outcome = search(statement, instances, seed, given)
    if outcome.counterexample is None:
        logging.getLogger("exactvote").warning("%s", outcome)
    return outcome.counterexample


def search(
    statement: str | Statement | Sequence[Statement],
    instances: Number = DEFAULT_INSTANCES,
    seed: Number = 0,
    given: Mapping[str, Any] | None = None,
) -> Search:
    """Run the search of ``refute``, and return its coverage as well as any counterexamples.

    Parameters
    ----------
    statement, instances, seed, given
        As for ``refute``; ``statement`` may also be a list of statements.

    Returns
    -------
    Search

    Raises
    ------
    InputError
        As for ``refute``.

    Examples
    --------
    >>> search("cor-3.1", instances=50).counterexample is None
    True
    """
    option = format_parameter("instances")
    count = validate_integer(instances, option, minimum=1)
    seed = validate_integer(seed, format_parameter("seed"))
    if count > MAX_INSTANCES:
        raise LimitError(f"{option} must be at most {MAX_INSTANCES:,}, got {format_value(count)}")
    originals = _resolve_statements(statement)
    parts = list(map(strip_quantifiers, originals))
    names = {symbol.name for part in parts for symbol in list_symbols(part)}
    sources = ValueSources(given or {}, names, min(count, _MAX_STRATEGY_EXAMPLES))
    outcomes = [search_statement(part, count, seed, sources) for part in parts]
    coverages = tuple(coverage for coverage, _ in outcomes)
    counterexamples = tuple(
        replace(counterexample, statement=original, parts=coverages)
        for original, (_, counterexample) in zip(originals, outcomes, strict=True)
        if counterexample
    )
    return Search(coverages, counterexamples)


def _resolve_statements(argument: Any) -> Sequence[Statement]:
    """Accept as ``argument`` a result's name, statements, or decorated scripts."""
    items = argument if isinstance(argument, list | tuple) else [argument]
    statements: list[Any] = [getattr(item, "statement", item) for item in items]
    if statements and all(isinstance(statement, Statement) for statement in statements):
        return statements
    return find_result(argument).parts


def search_statement(
    statement: Statement, count: int, seed: int, sources: ValueSources, use_domains: bool = True
) -> tuple[Coverage, Counterexample | None]:
    """Test up to ``count`` instances of ``statement``, whose unbounded quantifiers are stripped.

    ``seed``, ``sources`` and ``use_domains`` configure the ``Sampler``.
    """
    sampler = Sampler(statement, sources, use_domains, seed)
    searcher = CounterexampleSearch(statement, sampler)
    instance = searcher.find_counterexample(count)
    names = {symbol.name for symbol in sampler.symbols}
    has_example = statement.example and names <= set(statement.example)
    if instance is None and has_example and not sources.given:
        example = Instance.from_statement(statement)
        if example.satisfies_all(statement.hypotheses):
            searcher.record_instance(example)
            instance = example
    if not searcher.visited:
        message = f"no instance satisfied the hypotheses of {statement.name}; nothing was tested"
        raise searcher.limit_error or InputError(message)
    ranges = {
        symbol.name: (Fraction(to_public(low)), Fraction(to_public(high)))
        for symbol, (low, high) in searcher.ranges.items()
    }
    coverage = Coverage(statement.name, len(searcher.visited), ranges)
    return coverage, build_counterexample(statement, instance) if instance else None


def build_counterexample(statement: Statement, instance: Instance) -> Counterexample | None:
    """Return ``instance`` as a counterexample to ``statement``, or None if it is not one."""
    if not instance.satisfies_all(statement.hypotheses):
        return None
    checks = check_conclusion(statement, instance)
    if not checks or checks[-1].is_true:
        return None
    _, relation, left, right, scope = checks[-1]
    values = {symbol.name: instance.values[symbol] for symbol in sort_voting_first(statement)}
    in_scope = Instance.from_scope(scope).values.items()
    indices = {symbol.name: x for symbol, x in in_scope if instance.values.get(symbol) != x}
    return Counterexample(statement, values, to_public(left), relation, to_public(right), indices)
