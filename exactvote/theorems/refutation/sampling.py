"""Sample instances that satisfy a statement's hypotheses.

Symbols are assigned one at a time. The hypotheses whose other symbols have values by then are
solved for the next symbol where they are linear in it, and tested where they are not. A real
symbol that has no solution is solved for together with the previous one. An order of the symbols
in which this succeeds is found by trial.
"""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product, takewhile
from math import prod
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from flint import fmpq
lazy from hypothesis import Phase, Verbosity, find, settings
lazy from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
lazy from hypothesis.errors import NoSuchExample, Unsatisfiable

from ...errors import InputError
from ...formatting import format_names
from ...rational import format_value
from ..language import between, each
from ..notation import T, has_equal_rows, is_binary, k, m, n, p, r, t, w
from ..statement import Statement
from ..terms import And, ForAll, Formula, Implies, Symbol, Variable
from .distributions import SamplingOptions, sample_entries
from .evaluation import CostCounter, Instance, UndefinedValueError, find_size_symbols, list_symbols
from .linear_constraints import FeasibleRegion, LinearConstraint, LinearForm, Point, Rational

type Entries = Mapping[tuple[int, ...], Rational]  # by index; a variable has one, at ()
type Targets = Mapping[Symbol, Entries]  # the values that a sample should be near to
type Order = tuple[Symbol, ...]

# The default domains of the voting symbols. Each applies if the statement has all its symbols.
_DOMAINS: dict[Symbol, list[Formula]] = {
    n: [n >= 1],
    t: [t >= 1],
    r: [r >= 0, r <= t],
    m: [m >= 0],
    T: [is_binary(T), has_equal_rows(T)],
    w: [each(k, 0, n, between(0, w(k), 1))],
    p: [between(0, p, 1)],
}
MIN_MARGIN = fmpq(1, 10**15)
_MARGINS = *[fmpq(1, 100)] * 4, *[fmpq(1, 1_000)] * 2, fmpq(1, 10**6), MIN_MARGIN
_MAX_ATTEMPTS = 4  # per symbol
_MAX_BACKTRACKS = 6  # per sample
_CALLBACK_EXAMPLE_COUNT = 5  # drawn at a time from a strategy that a user's function returns


class ValueSources:
    """The ``given`` argument of ``refute``. A fixed strategy yields ``example_count`` values."""

    def __init__(
        self, given: Mapping[str, Any], names: Collection[str] = (), example_count: int = 0
    ) -> None:
        if not isinstance(given, Mapping):
            raise InputError(
                f"given must be a mapping from symbol names, got {format_value(given)}"
            )
        for name in given:
            if name not in names:
                choices = format_names(sorted(names), max_displayed=len(names))
                raise InputError(f"keys of given must be in {choices}, got {format_value(name)}")
        self.given = given
        self.has_callback = any(map(callable, given.values()))  # which fixes the symbols' order
        self._example_count = example_count
        self._examples: dict[Any, list[Any]] = {}

    def __contains__(self, symbol: Symbol) -> bool:
        return symbol.name in self.given

    def draw_candidates(self, symbol: Symbol, instance: Instance, random: Random) -> list[Any]:
        """Return raw values for ``symbol`` that may extend ``instance``, drawn with ``random``."""
        source = self.given[symbol.name]
        count = self._example_count
        if callable(source):
            source = source({other.name: value for other, value in instance.values.items()})
            count = _CALLBACK_EXAMPLE_COUNT
        strategies = sys.modules.get("hypothesis.strategies")  # avoids a slow import
        if not (strategies and isinstance(source, strategies.SearchStrategy)):
            return [source]
        is_small_batch = count < self._example_count
        if source not in self._examples or (is_small_batch and random.random() < 0.1):
            instance.cost_counter.add_cost(5_000 * count if is_small_batch else 0)
            self._examples[source] = _draw_examples(source, count, random)
        return self._examples[source]


def _draw_examples(strategy: Any, count: int, random: Random) -> list[Any]:
    examples: list[Any] = []

    def record_example(value: Any) -> bool:
        examples.append(value)
        return False

    options = settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate],
        verbosity=Verbosity.quiet,
    )
    home_directory = storage_directory(intent_to_write=False).home_directory
    with TemporaryDirectory() as directory, suppress(NoSuchExample, Unsatisfiable):
        set_hypothesis_home_dir(directory)  # or hypothesis writes to the working directory
        try:
            find(strategy, record_example, settings=options, random=random)
        finally:
            set_hypothesis_home_dir(home_directory)
    return examples


class Sample(NamedTuple):
    """An instance that satisfies the hypotheses, and the order and targets that reproduce it."""

    instance: Instance
    order: Order
    targets: Targets


@dataclass(frozen=True)
class _Layout:
    """The entries of some symbols, flattened into the coordinates of one point."""

    shapes: Mapping[Symbol, Sequence[int]]

    @property
    def entry_count(self) -> int:
        return sum(map(prod, self.shapes.values()))

    @cached_property
    def keys(self) -> list[tuple[Symbol, tuple[int, ...]]]:
        items = self.shapes.items()
        return [(symbol, index) for symbol, shape in items for index in product(*map(range, shape))]

    @cached_property
    def unknowns(self) -> list[LinearForm]:
        return [LinearForm({index: 1}) for index in range(self.entry_count)]

    def assign_point(self, point: Sequence[Any], instance: Instance) -> Instance:
        coordinates = iter(point)
        for symbol, shape in self.shapes.items():
            instance = instance.assign_symbol(symbol, _build_nested(coordinates, shape))
        return instance

    def to_targets(self, point: Point) -> Targets:
        targets: dict[Symbol, dict[Any, Rational]] = {symbol: {} for symbol in self.shapes}
        for (symbol, index), value in zip(self.keys, point, strict=True):
            targets[symbol][index] = value
        return targets


def _build_nested(entries: Iterator[Any], shape: Sequence[int]) -> Any:
    if not shape:
        return next(entries)
    return tuple([_build_nested(entries, shape[1:]) for _ in range(shape[0])])


class Sampler:
    """Samples one statement. With ``use_domains``, the voting symbols stay in their domains."""

    def __init__(
        self, statement: Statement, sources: ValueSources, use_domains: bool, seed: int
    ) -> None:
        self.sources = sources
        self.random = Random(seed)
        self.cost_counter = CostCounter()
        self.symbols = sort_voting_first(statement)
        hypotheses = list(statement.hypotheses)
        for symbol in self.symbols:
            if use_domains and symbol not in sources:
                domain = _DOMAINS.get(symbol, [])
                hypotheses += [bound for bound in domain if bound.symbols.issubset(self.symbols)]
        self._clauses = [clause for formula in hypotheses for clause in _split_clauses(formula)]
        self._sizes = {symbol: find_size_symbols(symbol) for symbol in self.symbols}
        self._orders = [self.build_order(self.symbols)]
        if not sources.has_callback:
            self._orders.append(self.build_order([*filter(is_size, self.symbols), *self.symbols]))
        self._has_succeeded = False
        self._stages: dict[Order, list[list[Formula]]] = {}
        self._regions: dict[object, tuple[FeasibleRegion, list[Formula]]] = {}

    def build_order(self, symbols: Sequence[Symbol]) -> Order:
        """Return ``symbols`` without duplicates, with every family after its sizes."""
        order = []
        for symbol in symbols:
            order += [*sorted(self._sizes[symbol], key=self.symbols.index), symbol]
        return tuple(dict.fromkeys(order))

    def draw_sample(self, size: int) -> Sample | None:
        """Draw a sample with integers within ``size`` of their feasible values nearest to 0."""
        order = self.random.choice(self._orders[-12:])
        if not self.sources.has_callback and self.random.random() < 0.3:
            order = self._mutate_order(order)
        if sample := self.draw_near({}, order, size):
            self._orders.append(order)
            self._has_succeeded = True
        return sample

    def draw_near(
        self, targets: Targets, order: Order, size: int, margin: fmpq | None = None
    ) -> Sample | None:
        """Assign the symbols in ``order``, as near to ``targets`` as the hypotheses allow.

        ``size`` and ``margin`` are as in ``SamplingOptions``; the default margin is random.
        """
        margin = margin or self.random.choice(_MARGINS)
        options = SamplingOptions(size, margin, prefers_bounds=self.random.random() < 0.25)
        stack = [Instance({}, self.cost_counter)]
        backtracks_left = 0 if targets else _MAX_BACKTRACKS
        assigned: dict[Symbol, Entries] = {}
        stages = self._group_clauses(order)
        while (depth := len(stack) - 1) < len(order):
            self.cost_counter.add_cost(100)
            symbol = order[depth]
            pair = (order[depth - 1], symbol) if depth else ()
            if symbol in self.sources:
                extension = self._assign_from_source(stack[-1], symbol, stages[depth], targets)
            else:
                extension = self._solve_for(stack[-1], (symbol,), stages[depth], targets, options)
            if not extension and pair and not any(x.integer or x in self.sources for x in pair):
                clauses = stages[depth - 1] + stages[depth]
                pair_targets = {**targets, **assigned}
                extension = self._solve_for(stack[-2], pair, clauses, pair_targets, options)
                backtracks_left = 0
            if extension:
                stack.append(extension.instance)
                assigned |= extension.targets
            elif backtracks_left and pair and isinstance(pair[0], Variable):
                stack.pop()
                backtracks_left -= 1
            else:
                return None
        ground = [clause for clause in self._clauses if not clause.symbols]
        return Sample(stack[-1], order, assigned) if stack[-1].satisfies_all(ground) else None

    def _mutate_order(self, order: Order) -> Order:
        """Move random symbols to the start or the end of ``order``."""
        count = min(len(order), self.random.choice([1, 1, 2, len(order)]))
        moved = self.random.sample(order, count)
        unmoved = [symbol for symbol in order if symbol not in moved]
        symbols = self.random.choice([moved + unmoved, unmoved + moved])
        # Fixed reals seldom admit an integer table, so it goes first unless every draw has failed.
        if self._has_succeeded or self.random.random() < 0.5:
            tables = [symbol for symbol in symbols if symbol.integer and not is_size(symbol)]
            leading_integers = list(takewhile(lambda symbol: symbol.integer, symbols))
            symbols = leading_integers + tables + symbols
        return self.build_order(symbols)

    def _group_clauses(self, order: Order) -> list[list[Formula]]:
        """Return for each symbol the clauses of which it is the last in ``order``."""
        if order not in self._stages:
            stages = self._stages[order] = [[] for _ in order]
            for clause in self._clauses:
                if clause.symbols:
                    stages[max(map(order.index, clause.symbols))].append(clause)
        return self._stages[order]

    def _assign_from_source(
        self, instance: Instance, symbol: Symbol, clauses: list[Formula], targets: Targets
    ) -> Sample | None:
        """Extend ``instance`` by a user's value. The target of ``symbol`` is that value's index."""
        candidates = self.sources.draw_candidates(symbol, instance, self.random)
        if not candidates:
            return None
        random_index = self.random.randrange(len(candidates))
        index = targets.get(symbol, {}).get((), random_index) % len(candidates)
        extended = instance.assign_input(symbol, candidates[index])
        if not extended.satisfies_all(clauses):
            return None
        return Sample(extended, (symbol,), {symbol: {(): index}})

    def _solve_for(
        self,
        instance: Instance,
        symbols: Order,
        clauses: list[Formula],
        targets: Targets,
        options: SamplingOptions,
    ) -> Sample | None:
        """Extend ``instance`` by ``symbols``, which are all integer or all real."""
        layout = _Layout({symbol: instance.compute_shape(symbol) for symbol in symbols})
        self.cost_counter.add_cost(20 * layout.entry_count)
        region, nonlinear = self._build_region(instance, layout, clauses, options.margin)
        target = [targets.get(symbol, {}).get(index) for symbol, index in layout.keys]
        is_partial = None in target
        for _ in range(_MAX_ATTEMPTS if is_partial else 1):
            start = target
            if is_partial and not region.is_empty:
                entries = sample_entries(region.intervals, region.is_integer, options, self.random)
                start = [y if x is None else x for x, y in zip(target, entries, strict=True)]
            subregion = region
            for _ in range(_MAX_ATTEMPTS):  # a conditional clause is solved for once it has failed
                if (point := subregion.find_point(start, self.random, self.cost_counter)) is None:
                    break
                extended = layout.assign_point(point, instance)
                if extended.satisfies_all(nonlinear):
                    return Sample(extended, symbols, layout.to_targets(point))
                if not (violated := list(_find_violated_constraints(extended, layout, nonlinear))):
                    break
                subregion = subregion.apply_constraints(violated)
            if point is None and subregion is region:
                break
        return None

    def _build_region(
        self, instance: Instance, layout: _Layout, clauses: list[Formula], margin: fmpq
    ) -> tuple[FeasibleRegion, list[Formula]]:
        """Return the feasible region of the linear ``clauses``, and the other clauses."""
        symbols = list(layout.shapes)
        mentioned = frozenset().union(
            *(self._sizes[symbol] for symbol in symbols), *(clause.symbols for clause in clauses)
        )
        fixed = [symbol for symbol in self.symbols if symbol in mentioned and symbol not in symbols]
        size_values = (instance.scope[symbol] for symbol in fixed if is_size(symbol))
        key = *symbols, str(margin), *clauses, *size_values
        if key in self._regions:
            return self._regions[key]
        symbolic = layout.assign_point(layout.unknowns, instance)
        constraints = []
        nonlinear = []
        for clause in clauses:
            try:
                constraints += list(map(LinearConstraint.from_check, symbolic.iter_checks(clause)))
            except TypeError, UndefinedValueError:
                nonlinear.append(clause)
        self.cost_counter.add_cost(sum(50 + 10 * len(row.weights) for row in constraints))
        unbounded = FeasibleRegion([(None, None)] * layout.entry_count, symbols[0].integer, margin)
        region = unbounded.apply_constraints(constraints)
        if all(map(is_size, fixed)):
            self._regions[key] = region, nonlinear
        return region, nonlinear


def sample_instances(
    statement: Statement, size: int, seed: int = 0, attempts: int = 200
) -> Iterator[Instance]:
    """Yield the instances that satisfy the hypotheses of ``statement``, from ``attempts`` draws.

    ``size`` is as in ``SamplingOptions``, and ``seed`` determines the draws.
    """
    sampler = Sampler(statement, ValueSources({}), use_domains=True, seed=seed)
    sampler.cost_counter.limit = attempts * 100_000
    return (sample.instance for _ in range(attempts) if (sample := sampler.draw_sample(size)))


def find_readable_instance(statement: Statement) -> Instance | None:
    """Return a short instance of ``statement`` with few values at 0, 1, a bound or below 0."""

    def compute_penalty(instance: Instance) -> tuple[int, int]:
        values = instance.values.values()
        degenerate_count = sum(value in (0, 1) or str(value)[0] == "-" for value in values)
        checks = chain.from_iterable(map(instance.iter_checks, statement.hypotheses))
        is_tight = any(check.left == check.right and check.relation != "=" for check in checks)
        return degenerate_count + is_tight, len(str(instance))

    return min(sample_instances(statement, 3, attempts=40), key=compute_penalty, default=None)


def sort_voting_first(statement: Statement) -> list[Symbol]:
    """Return the symbols that ``statement`` needs values for, the voting symbols first."""
    symbols = list_symbols(statement)
    return list(dict.fromkeys([*(symbol for symbol in _DOMAINS if symbol in symbols), *symbols]))


def is_size(symbol: Symbol) -> bool:
    """Return whether ``symbol`` is a scalar integer."""
    return symbol.integer and isinstance(symbol, Variable)


def _split_clauses(formula: Formula) -> list[Formula]:
    """Return the conjuncts of ``formula``, each under a copy of its quantifiers and premises."""
    match formula:
        case And(conjuncts):
            return [clause for conjunct in conjuncts for clause in _split_clauses(conjunct)]
        case Implies(premise, consequence):
            return [Implies(premise, clause) for clause in _split_clauses(consequence)]
        case ForAll(variable, body):
            return [ForAll(variable, clause) for clause in _split_clauses(body)]
    return [formula]


def _find_violated_constraints(
    instance: Instance, layout: _Layout, clauses: Sequence[Formula]
) -> Iterator[LinearConstraint]:
    """Yield the false comparisons of ``clauses`` that are linear in the entries of ``layout``."""
    for clause in clauses:
        with suppress(TypeError, UndefinedValueError):
            for check in instance.iter_checks(clause):
                if not check.is_true:
                    inner = layout.assign_point(layout.unknowns, Instance.from_scope(check.scope))
                    left, right = map(inner.evaluate_internal, check.comparison.parts)
                    yield LinearConstraint.from_check(check._replace(left=left, right=right))
