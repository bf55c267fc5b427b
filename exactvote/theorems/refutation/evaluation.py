"""Exact evaluation of terms and formulas at an assignment of values to symbols.

A term is compiled once into nested closures over a scope, in which a number is an ``int`` or an
``fmpq`` and a family is nested tuples of those.
"""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from math import comb, inf, prod
from typing import Any, NamedTuple

from flint import fmpq

from ...errors import InputError, LimitError
from ...rational import format_abbreviated, format_value, to_fmpq, to_fraction, to_list
from ..language import FALSE, choose, match_negation, match_range
from ..statement import Statement
from ..terms import (
    Abbreviation,
    And,
    Call,
    Comparison,
    Constant,
    Expression,
    Family,
    Fold,
    Formula,
    Implies,
    Operation,
    Recursion,
    Symbol,
    Term,
    Unknown,
    Variable,
    floor,
    nonpositive,
    power,
)

MAX_INDEX = 10_000  # the length of a range, an exponent, the upper index of a binomial coefficient
MAX_VALUE_BITS = 1_000_000  # of a power, a sum, a product or a recursion
COMPARATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_NEGATED_RELATIONS = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_ONE = fmpq(1)

type Value = Any  # an int or a Fraction; for a family, nested tuples of those
type Scope = dict[Any, Any]
type CompiledTerm = Callable[[Scope], Any]


class UndefinedValueError(InputError):
    """A term divides by zero, or has a subscript outside the range of its family."""


@dataclass
class CostCounter:
    """Counts operations instead of time, so that a search is the same on every machine."""

    total: int = 0
    limit: float = inf

    def add_cost(self, cost: int) -> None:
        """Add ``cost`` to the total, or raise LimitError if that would exceed the limit."""
        if self.total + cost > self.limit:
            raise LimitError("evaluating the instance exceeds the cost budget")
        self.total += cost


@dataclass
class _State:
    """What a scope holds besides values. Scopes with the same families share it."""

    cost_counter: CostCounter
    fill_value: int | None = None
    cache: dict[object, Any] = field(default_factory=dict)

    def fill_undefined(self, key: object, error_message: str) -> int:
        if self.fill_value is None:
            raise UndefinedValueError(error_message)
        return int(self.cache.setdefault(key, self.fill_value * (len(self.cache) + 1)))


class Check(NamedTuple):
    """A comparison that a formula requires, with both sides evaluated."""

    comparison: Comparison
    relation: str
    left: Any
    right: Any
    scope: Scope

    @property
    def is_true(self) -> bool:
        """Whether the two sides satisfy the relation."""
        return bool(COMPARATORS[self.relation](self.left, self.right))


class Instance:
    """An assignment of values to symbols.

    >>> from exactvote.theorems.notation import n, p, q, w
    >>> Instance({n: 3, p: Fraction(3, 5), w: (0, 0, 1, 1)}).evaluate_term(q)
    Fraction(81, 125)
    """

    def __init__(self, values: Mapping[Symbol, Value], counter: CostCounter | None = None) -> None:
        self.scope: Scope = {symbol: _to_internal(value) for symbol, value in values.items()}
        self.scope[_State] = _State(counter or CostCounter())

    @classmethod
    def from_scope(cls, scope: Scope) -> Instance:
        """Wrap ``scope`` without copying it."""
        instance = object.__new__(cls)
        instance.scope = scope
        return instance

    @classmethod
    def from_statement(
        cls, statement: Statement, values: Mapping[str, Any] | None = None
    ) -> Instance:
        """Read ``values`` by symbol name; the default is the example of ``statement``."""
        instance = cls({})
        values = statement.example if values is None else values
        for symbol in list_symbols(statement):
            if symbol.name not in values:
                raise InputError(f"the example has no value for the symbol {symbol.name}")
            instance = instance.assign_input(symbol, values[symbol.name])
        return instance

    @property
    def cost_counter(self) -> CostCounter:
        """The counter to which each evaluation adds its cost."""
        state: _State = self.scope[_State]
        return state.cost_counter

    @cached_property
    def values(self) -> dict[Symbol, Value]:
        """The value of each symbol, in the public number types."""
        return {key: to_public(value) for key, value in self.scope.items() if key is not _State}

    def assign_input(self, symbol: Symbol, value: Any) -> Instance:
        """Validate and convert a user's ``value``, and return a copy where ``symbol`` has it."""
        if hasattr(value, "to_numpy"):  # a Table or a data frame
            value = value.to_numpy().tolist()
        return self.assign_symbol(symbol, _parse_input(symbol, value, self.compute_shape(symbol)))

    def assign_symbol(self, symbol: Symbol, value: Any) -> Instance:
        """Return a copy in which ``symbol`` has ``value``."""
        scope = {**self.scope, symbol: _to_internal(value)}
        if isinstance(symbol, Family):
            scope[_State] = _State(self.cost_counter)
        return self.from_scope(scope)

    def fill_undefined(self, fill_value: int) -> Instance:
        """Return a copy in which each undefined term is a multiple of ``fill_value``."""
        return self.from_scope({**self.scope, _State: _State(self.cost_counter, fill_value)})

    def compute_shape(self, symbol: Symbol) -> list[int]:
        """Return how many values each subscript of ``symbol`` takes."""
        return [len(self.evaluate_range(*limits)) for limits in _get_ranges(symbol)]

    def evaluate_range(self, first: Term, last: Term) -> range:
        """Return the integers from ``first`` to ``last``, inclusive."""
        return _make_range(self.evaluate_internal(first), self.evaluate_internal(last))

    def evaluate_term(self, term: Term) -> Value:
        """Return the value of ``term`` as an ``int`` or a ``Fraction``."""
        return to_public(self.evaluate_internal(term))

    def evaluate_internal(self, term: Term) -> Any:
        """Return the value of ``term`` as an ``int`` or an ``fmpq``."""
        return _compile_term(term)(self.scope)

    def iter_checks(self, formula: Formula) -> Iterator[Check]:
        """Yield checks that are all true if and only if ``formula`` is."""
        return _iter_checks(formula, self.scope)

    def evaluate_formula(self, formula: Formula) -> bool:
        """Return whether ``formula`` is true."""
        return all(check.is_true for check in self.iter_checks(formula))

    def satisfies_all(self, hypotheses: Sequence[Formula]) -> bool:
        """Return whether all ``hypotheses`` are defined and true."""
        try:
            return all(map(self.evaluate_formula, hypotheses))
        except UndefinedValueError:
            return False

    def __str__(self) -> str:
        items = self.values.items()
        return ", ".join(f"{symbol.name} = {format_nested(value)}" for symbol, value in items)


def format_nested(value: Value) -> str:
    """Format ``value``, a number or nested tuples of numbers, as plain text."""
    if isinstance(value, tuple):
        return f"({', '.join(map(format_nested, value))})"
    return format_abbreviated(value)


def to_public(value: Any) -> Value:
    """Convert each ``fmpq`` in ``value`` to an ``int`` or a ``Fraction``."""
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else to_fraction(value)
    return tuple(map(to_public, value)) if isinstance(value, tuple) else value


def _to_internal(value: Value) -> Any:
    if type(value) in (int, fmpq):  # isinstance(value, Fraction) is slow
        return value
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else to_fmpq(value)
    return tuple(map(_to_internal, value)) if isinstance(value, tuple) else value


def list_symbols(statement: Statement) -> list[Symbol]:
    """Return the symbols that ``statement`` needs values for: sizes, families, then the rest."""
    symbols = statement.formula.symbols
    sizes = frozenset().union(*map(find_size_symbols, symbols))
    return sorted(
        symbols | sizes,
        key=lambda symbol: (symbol not in sizes, isinstance(symbol, Variable), symbol.name),
    )


def find_size_symbols(symbol: Symbol) -> frozenset[Symbol]:
    """Return the symbols on which the shape of ``symbol`` depends."""
    return frozenset().union(*(limit.symbols for limits in _get_ranges(symbol) for limit in limits))


def _get_ranges(symbol: Symbol) -> tuple[tuple[Term, Term], ...]:
    if isinstance(symbol, Variable):
        return ()
    if not isinstance(symbol, Family):
        raise InputError(f"{symbol.name} has no ranges; create it with family()")
    return symbol.ranges


def _parse_input(symbol: Symbol, value: Any, shape: Sequence[int]) -> Any:
    if shape:
        entries = to_list(value, symbol.name)
        if len(entries) != shape[0]:
            raise InputError(f"{symbol.name} must have {shape[0]} entries, got {len(entries)}")
        return tuple(_parse_input(symbol, entry, shape[1:]) for entry in entries)
    rational = to_fmpq(value, symbol.name)
    if symbol.integer and rational.q > 1:
        raise InputError(f"{symbol.name} must be an integer, got {format_value(value)}")
    return int(rational.p) if rational.q == 1 else rational


def _iter_checks(formula: Formula, scope: Scope) -> Iterator[Check]:
    if isinstance(formula, Comparison):
        left = _compile_term(formula.left)(scope)
        right = _compile_term(formula.right)(scope)
        yield Check(formula, formula.relation, left, right, scope)
    elif isinstance(formula, And):
        for conjunct in formula.conjuncts:
            yield from _iter_checks(conjunct, scope)
    elif (operand := match_negation(formula)) is not None:
        yield _check_negation(operand, scope)
    elif isinstance(formula, Implies):
        if all(check.is_true for check in _iter_checks(formula.premise, scope)):
            yield from _iter_checks(formula.consequence, scope)
    else:
        quantifier = match_range(formula)
        if not quantifier or quantifier.last is None:
            raise InputError("a quantifier must have both limits to be evaluated; use each()")
        first = _compile_term(quantifier.first)(scope)
        indices = _make_range(first, _compile_term(quantifier.last)(scope))
        scope[_State].cost_counter.add_cost(len(indices) * _estimate_cost(quantifier.claim))
        for index in indices:
            yield from _iter_checks(quantifier.claim, {**scope, quantifier.variable: index})


def _check_negation(formula: Formula, scope: Scope) -> Check:
    """Negate the check that decides ``formula``: the first that fails, or else the last."""
    check = Check(FALSE, "<=", 0, 0, scope)
    for check in _iter_checks(formula, scope):
        if not check.is_true:
            break
    return check._replace(relation=_NEGATED_RELATIONS[check.relation])


@lru_cache(maxsize=10_000)
def _estimate_cost(expression: Expression) -> int:
    """Return the cost of evaluating ``expression`` once. Inner loops add theirs as they run."""
    if isinstance(expression, Fold):
        return 10
    cost = {Call: 3, Comparison: 10}.get(type(expression), 1)
    if isinstance(expression, Call) and isinstance(expression.function, Abbreviation):
        cost += _estimate_cost(expression.function.body)
    return cost + sum(map(_estimate_cost, expression.parts))


@lru_cache(maxsize=10_000)
def _compile_term(term: Term) -> CompiledTerm:
    match term:
        case Variable():
            return operator.itemgetter(term)
        case Constant(value):
            constant = _to_internal(value)
            return lambda _: constant
        case Operation(left, operator_name, right):
            return _compile_operation(_compile_term(left), operator_name, _compile_term(right))
        case Fold():
            return _compile_fold(term)
        case Call(function, arguments):
            apply = _compile_function(function)
            operands = list(map(_compile_term, arguments))
            if len(operands) == 1:
                return lambda scope: apply(scope, operands[0](scope))
            return lambda scope: apply(scope, *[operand(scope) for operand in operands])
    raise TypeError(term)


def _compile_operation(left: CompiledTerm, operator_name: str, right: CompiledTerm) -> CompiledTerm:
    operations: dict[str, CompiledTerm] = {
        "+": lambda scope: left(scope) + right(scope),
        "-": lambda scope: left(scope) - right(scope),
        "*": lambda scope: left(scope) * right(scope),
        "/": lambda scope: left(scope) * _compute_reciprocal(scope, right(scope)),
    }
    return operations[operator_name]


def _compile_fold(fold: Fold) -> CompiledTerm:
    low, high, body = map(_compile_term, fold.parts)
    scalars = [symbol for symbol in fold.symbols if not isinstance(symbol, Family)]
    body_cost = _estimate_cost(fold.body)
    combine: Callable[[list[Any]], Any] = sum if fold.operator == "+" else prod

    def evaluate_fold(scope: Scope) -> Any:
        state = scope[_State]
        key = (fold, *[scope[symbol] for symbol in scalars])
        if (value := state.cache.get(key)) is None:
            indices = _make_range(low(scope), high(scope))
            state.cost_counter.add_cost(len(indices) * body_cost)
            inner_scope = scope.copy()
            operands = []
            for index in indices:
                inner_scope[fold.index] = index
                operands.append(body(inner_scope))
            value = state.cache[key] = _add_bit_cost(combine(operands), scope, len(operands))
        return value

    return evaluate_fold


@lru_cache(maxsize=10_000)
def _compile_function(function: Any) -> Callable[..., Any]:
    """Return a callable that takes a scope and the arguments of ``function``."""
    if function is nonpositive:
        return lambda _, value: int(value <= 0)
    if function is floor:
        return lambda _, dividend, divisor: dividend // divisor
    if function is power or function is choose:
        return _compute_power if function is power else _compute_binomial
    if isinstance(function, Family):
        return partial(_get_entry, function, [_compile_term(first) for first, _ in function.ranges])
    if isinstance(function, Unknown):  # a recursion's previous values
        return lambda scope, *arguments: scope[function](*arguments)
    if isinstance(function, Recursion):
        return _compile_recursion(function)
    body = _compile_term(function.body)
    parameters = function.parameters
    return lambda scope, *arguments: body(scope | dict(zip(parameters, arguments, strict=True)))


def _compile_recursion(function: Recursion) -> Callable[..., Any]:
    base = _compile_term(function.base)
    step = _compile_term(function.step)
    scalars = [symbol for symbol in function.symbols if not isinstance(symbol, Family)]
    step_cost = 20 + _estimate_cost(function.step)

    def evaluate_recursion(scope: Scope, counter: Any, *others: Any) -> Any:
        state = scope[_State]
        key = (function, counter, *others, *[scope[symbol] for symbol in scalars])
        if (value := state.cache.get(key)) is None:
            state.cost_counter.add_cost(step_cost)
            inner_scope = scope | dict(zip(function.parameters, (counter, *others), strict=True))
            inner_scope[function.previous] = partial(evaluate_recursion, scope, counter - 1)
            branch = step if counter > 0 else base
            value = state.cache[key] = _add_bit_cost(branch(inner_scope), scope)
        return value

    return evaluate_recursion


def _get_entry(family: Family, starts: list[CompiledTerm], scope: Scope, *subscripts: int) -> Any:
    entry = scope[family]
    for axis, subscript in enumerate(subscripts):
        index = subscript - starts[axis](scope)
        if not 0 <= index < len(entry):
            error_message = f"subscript {subscript} of {family.name} is out of range"
            return scope[_State].fill_undefined((family, *subscripts), error_message)
        entry = entry[index]
    return entry


def _compute_reciprocal(scope: Scope, divisor: Any) -> Any:
    return _ONE / divisor if divisor else scope[_State].fill_undefined(0, "division by zero")


def _compute_power(scope: Scope, exponent: int, base: Any) -> Any:
    _validate_size(abs(exponent), "the magnitude of an exponent")
    if exponent < 0:
        base = _compute_reciprocal(scope, base)
    _validate_bit_count(abs(exponent) * _count_bits(base))
    return base ** abs(exponent) if exponent else 1


def _compute_binomial(scope: Scope, n: int, k: int) -> int:
    sign = -1 if n < 0 and k % 2 else 1
    n = n if n >= 0 else k - n - 1
    _validate_size(n, "the upper index of a binomial coefficient")
    return sign * comb(n, k) if k >= 0 else 0


def _count_bits(value: Any) -> int:
    """Return the larger bit length of the numerator and the denominator of ``value``."""
    if type(value) is fmpq:
        return int(value.height_bits())
    return value.bit_length() if type(value) is int else 0


def _add_bit_cost(value: Any, scope: Scope, operation_count: int = 1) -> Any:
    """Return ``value``, after counting the cost of arithmetic on numbers of its length."""
    bit_count = _count_bits(value)
    _validate_bit_count(bit_count)
    scope[_State].cost_counter.add_cost(operation_count * bit_count // 32)
    return value


def _make_range(first: int, last: int) -> range:
    _validate_size(last - first + 1, "the length of a range")
    return range(first, last + 1)


def _validate_size(size: int, name: str) -> None:
    if size > MAX_INDEX:
        raise LimitError(f"{name} must be at most {MAX_INDEX:,}, got {format_abbreviated(size)}")


def _validate_bit_count(bit_count: int) -> None:
    if bit_count > MAX_VALUE_BITS:
        raise LimitError(f"a value must have at most {MAX_VALUE_BITS:,} bits, got {bit_count:,}")
