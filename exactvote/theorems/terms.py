"""The abstract syntax of statements: terms, formulas, their sorts, and substitution. Trusted.

A term denotes a real number, or an integer if its ``integer`` flag is set. Expressions keep the
form in which they were written and compare by identity; the kernel compares their normal forms.

Expressions are immutable and are validated on construction. Each subexpression must have exactly
the required class, since a subclass could overflow, mutate or override a comparison.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from math import gcd
from typing import Any, Literal, cast

from ..errors import InputError
from ..rational import format_value, to_integer_ratio

type Relation = Literal["<", "<=", "=", ">=", ">"]
type TermLike = Term | int | Fraction
type Symbol = Variable | Unknown
type Substitution = Mapping[Symbol, Term]

_NAME_PATTERN = re.compile(r"[A-Za-z]+(_[A-Za-z0-9]+)?")


def _require_true(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)


def get_class_ids(*classes: type) -> frozenset[int]:
    """Return the ids of ``classes``, to look up ``id(type(x))``: a metaclass could fake ``==``."""
    return frozenset(map(id, classes))


def _require_class(value: object, expected: type, label: str) -> None:
    if type(value) is not expected:
        raise InputError(f"{label} must be of type {expected.__name__}, got {type(value).__name__}")


def _require_one_of(label: str, value: str, *choices: str) -> None:
    if type(value) is not str or value not in choices:
        raise InputError(f"{label} must be one of {' '.join(choices)}, got {format_value(value)}")


def _require_name(name: str) -> None:
    if type(name) is not str or not _NAME_PATTERN.fullmatch(name):
        raise InputError(f"name must have a form such as x, rate or k_1, got {format_value(name)}")


def _require_terms(*parts: object) -> None:
    for part in parts:
        if id(type(part)) not in TERM_CLASSES:
            raise InputError(f"expected a term, got {type(part).__name__}")


def require_formulas(*parts: object) -> None:
    """Raise InputError unless each of ``parts`` is a formula."""
    for part in parts:
        if id(type(part)) not in FORMULA_CLASSES:
            hint = "; write equal(a, b) or unequal(a, b) for == or !=" if type(part) is bool else ""
            raise InputError(f"expected a formula, got {type(part).__name__}{hint}")


def is_exact_rational(number: Any) -> bool:
    """Return whether ``number`` is a built-in int, or a Fraction of two in lowest terms."""
    if type(number) is not Fraction:
        return type(number) is int
    numerator = number.numerator
    denominator = number.denominator
    return (
        type(numerator) is type(denominator) is int
        and denominator > 0
        and gcd(numerator, denominator) == 1
    )


def _collect_symbols(expressions: Iterable[Expression]) -> frozenset[Symbol]:
    return frozenset().union(*(expression.symbols for expression in expressions))


class Expression:
    """A term or a formula."""

    @property
    def parts(self) -> tuple[Expression, ...]:
        """The direct subexpressions."""
        return ()

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        """The free variables and unknown functions, including those inside definitions."""
        return _collect_symbols(self.parts)

    def __repr__(self) -> str:
        names = ", ".join(sorted(symbol.name for symbol in self.symbols))
        return f"<{type(self).__name__} in {names or 'no symbol'}>"

    def __bool__(self) -> bool:
        raise InputError(
            "an expression cannot be converted to bool; write between(a, x, b) for a <= x <= b, "
            "and both, either, negated, maximum and minimum for Python's and, or, not, max and min"
        )


class Term(Expression):
    """A numeric expression. Arithmetic and comparison operators on terms build expressions."""

    integer: bool

    def __add__(self, other: TermLike) -> Term:
        return Operation(self, "+", to_term(other))

    def __radd__(self, other: TermLike) -> Term:
        return to_term(other) + self

    def __sub__(self, other: TermLike) -> Term:
        return Operation(self, "-", to_term(other))

    def __rsub__(self, other: TermLike) -> Term:
        return to_term(other) - self

    def __mul__(self, other: TermLike) -> Term:
        return Operation(self, "*", to_term(other))

    def __rmul__(self, other: TermLike) -> Term:
        return to_term(other) * self

    def __truediv__(self, other: TermLike) -> Term:
        return Operation(self, "/", to_term(other))

    def __rtruediv__(self, other: TermLike) -> Term:
        return to_term(other) / self

    def __floordiv__(self, divisor: int) -> Term:
        if type(divisor) is not int or divisor < 1:
            raise InputError(f"divisor of // or % must be an int >= 1, got {format_value(divisor)}")
        return floor(self, divisor)

    def __mod__(self, divisor: int) -> Term:
        return self - divisor * (self // divisor)

    def __pow__(self, exponent: TermLike) -> Term:
        return power(exponent, self)

    def __rpow__(self, base: TermLike) -> Term:
        return power(self, base)

    def __neg__(self) -> Term:
        return -1 * self

    def __abs__(self) -> Term:
        return absolute(self)

    def __lt__(self, other: TermLike) -> Comparison:
        return Comparison(self, "<", to_term(other))

    def __le__(self, other: TermLike) -> Comparison:
        return Comparison(self, "<=", to_term(other))

    def __ge__(self, other: TermLike) -> Comparison:
        return Comparison(self, ">=", to_term(other))

    def __gt__(self, other: TermLike) -> Comparison:
        return Comparison(self, ">", to_term(other))


def to_term(value: TermLike) -> Term:
    """Return ``value`` unchanged if it is a term, and as a constant if it is a number."""
    if isinstance(value, Expression):
        _require_terms(value)
        return value
    return Constant(Fraction(*map(int, to_integer_ratio(value))))


def _set_sort(node: Term, is_integer: bool) -> None:
    object.__setattr__(node, "integer", is_integer)


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Term):
    """A rational constant."""

    value: Fraction

    def __post_init__(self) -> None:
        _require_class(self.value, Fraction, "a constant")
        is_exact = is_exact_rational(self.value)
        _require_true(is_exact, "a constant must be a reduced Fraction of built-in ints")
        _set_sort(self, self.value.denominator == 1)


@dataclass(frozen=True, eq=False, repr=False)
class Variable(Term):
    """A real or an integer variable. Two variables with the same name are distinct."""

    name: str
    integer: bool = False

    def __post_init__(self) -> None:
        _require_name(self.name)
        _require_class(self.integer, bool, "integer")

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset([self])


@dataclass(frozen=True, eq=False, repr=False)
class Operation(Term):
    """Arithmetic. ``a / b`` is ``a`` times ``1 / b``, and ``1 / 0`` is left unspecified."""

    left: Term
    operator: Literal["+", "-", "*", "/"]
    right: Term

    def __post_init__(self) -> None:
        _require_terms(self.left, self.right)
        _require_one_of("operator", self.operator, "+", "-", "*", "/")
        _set_sort(self, self.operator != "/" and self.left.integer and self.right.integer)

    @property
    def parts(self) -> tuple[Term, Term]:
        return self.left, self.right


@dataclass(frozen=True, eq=False, repr=False)
class Fold(Term):
    """The sum or product of ``body`` for ``index`` from ``low`` to ``high``; 0 or 1 if empty."""

    operator: Literal["+", "*"]
    index: Variable
    low: Term
    high: Term
    body: Term

    def __post_init__(self) -> None:
        _require_terms(*self.parts)
        _require_one_of("operator", self.operator, "+", "*")
        _require_class(self.index, Variable, "index")
        are_integers = self.index.integer and self.low.integer and self.high.integer
        _require_true(are_integers, "the index and limits of a sum or product must be integers")
        _set_sort(self, self.body.integer)

    @property
    def parts(self) -> tuple[Term, Term, Term]:
        return self.low, self.high, self.body

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self.low.symbols | self.high.symbols | (self.body.symbols - {self.index})


@dataclass(frozen=True, eq=False, repr=False)
class Call(Term):
    """The application of ``function`` to ``arguments``."""

    function: Function
    arguments: tuple[Term, ...]

    def __post_init__(self) -> None:
        _require_true(id(type(self.function)) in _FUNCTION_CLASSES, "function must be a Function")
        _require_class(self.arguments, tuple, "arguments")
        _require_terms(*self.arguments)
        name = self.function.name
        parameters = self.function.parameters
        if len(self.arguments) != len(parameters):
            raise InputError(
                f"{name} takes {len(parameters)} argument(s), got {len(self.arguments)}"
            )
        is_integer = self.function.is_integer_valued
        has_narrower_sort = False
        for parameter, argument in zip(parameters, self.arguments, strict=True):
            if parameter.integer and not argument.integer:
                raise InputError(f"parameter {parameter.name} of {name} must be an integer term")
            has_narrower_sort |= argument.integer and not parameter.integer
        if has_narrower_sort and not is_integer and isinstance(self.function, Abbreviation):
            is_integer = self.expansion.integer  # e.g. the maximum of two integers is an integer
        _set_sort(self, is_integer)

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.arguments

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return _collect_symbols(self.arguments) | self.function.symbols

    def apply_arguments(self, body: Term) -> Term:
        """Return ``body`` with the arguments substituted for the function's parameters."""
        return _apply_values(body, dict(zip(self.function.parameters, self.arguments, strict=True)))

    @cached_property
    def expansion(self) -> Term:
        """The body of the called abbreviation, with the arguments substituted."""
        return self.apply_arguments(cast(Abbreviation, self.function).body)


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    """A function symbol. ``notation`` is LaTeX in which ``#1``, ``#2``, ... are the arguments."""

    name: str
    notation: str
    parameters: tuple[Variable, ...]

    def __post_init__(self) -> None:
        _require_name(self.name)
        _require_class(self.notation, str, "notation")
        _require_class(self.parameters, tuple, "parameters")
        variables = {parameter for parameter in self.parameters if type(parameter) is Variable}
        are_distinct = len(variables) == len(self.parameters)
        _require_true(are_distinct, "parameters must be distinct variables")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.name}>"

    def __call__(self, *arguments: TermLike) -> Call:
        return Call(self, tuple(map(to_term, arguments)))

    @property
    def is_integer_valued(self) -> bool:
        raise NotImplementedError

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Unknown(Function):
    """An uninterpreted function, such as a profile."""

    integer: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_class(self.integer, bool, "integer")

    @property
    def is_integer_valued(self) -> bool:
        return self.integer

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset([self])


@dataclass(frozen=True, eq=False, repr=False)
class Family(Unknown):
    """An uninterpreted function written with subscripts. Create one with ``family``.

    Attributes
    ----------
    name, notation, parameters
        The name, the LaTeX template and the subscript variables.
    integer : bool
        Whether the entries are integers.
    ranges : tuple of (Term, Term)
        The first and last value of each subscript, over which an instance lists the entries.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> first_entry = family("z", (1, n))(1)
    """

    ranges: tuple[tuple[Term, Term], ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_class(self.ranges, tuple, "ranges")
        _require_true(len(self.ranges) == len(self.parameters), "each subscript must have a range")
        for limits in self.ranges:
            _require_class(limits, tuple, "each range")
            _require_terms(*limits)
            is_integer_pair = len(limits) == 2 and all(limit.integer for limit in limits)
            _require_true(is_integer_pair, "each range must be a pair of integer terms")


@dataclass(frozen=True, eq=False, repr=False)
class Abbreviation(Function):
    """A function defined as ``body``, without recursion."""

    body: Term

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_terms(self.body)

    @property
    def is_integer_valued(self) -> bool:
        return self.body.integer

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self.body.symbols.difference(self.parameters)


@dataclass(frozen=True, eq=False, repr=False)
class Recursion(Function):
    """A primitive recursion: ``f(m, ...)`` is ``base`` if ``m <= 0``, and ``step`` otherwise.

    In ``step``, ``previous(...)`` denotes ``f(m - 1, ...)``. It takes no counter, and ``f`` is
    constructed after its parts, so no definition can be circular. The counter is an integer,
    unless ``step`` does not use ``previous``, which gives a definition by cases.
    """

    base: Term
    previous: Unknown
    step: Term

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_terms(self.base, self.step)
        _require_class(self.previous, Unknown, "previous")
        _require_true(bool(self.parameters), "parameters must start with the counter, got ()")
        is_well_founded = self.parameters[0].integer or self.previous not in self.step.symbols
        _require_true(is_well_founded, "the counter of a recursion must be an integer")
        parameters_match = self.previous.parameters == self.parameters[1:]
        _require_true(parameters_match, "previous must take every parameter except the counter")
        _require_true(self.previous not in self.base.symbols, "base must not contain previous")
        is_integer = self.base.integer and self.step.integer
        sort_matches = is_integer or not self.previous.integer
        _require_true(sort_matches, "base and step must be integer terms if integer=True")

    @property
    def is_integer_valued(self) -> bool:
        return self.previous.integer

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return _collect_symbols([self.base, self.step]).difference(self.parameters, [self.previous])


class Formula(Expression):
    """An expression that is true or false."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Formula):
    """An equation or an inequality between two terms."""

    left: Term
    relation: Relation
    right: Term

    def __post_init__(self) -> None:
        _require_terms(self.left, self.right)
        _require_one_of("relation", self.relation, "<", "<=", "=", ">=", ">")

    @property
    def parts(self) -> tuple[Term, Term]:
        return self.left, self.right


@dataclass(frozen=True, eq=False, repr=False)
class And(Formula):
    """A conjunction, which is true if it is empty."""

    conjuncts: tuple[Formula, ...]

    def __post_init__(self) -> None:
        _require_class(self.conjuncts, tuple, "conjuncts")
        require_formulas(*self.conjuncts)

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.conjuncts


@dataclass(frozen=True, eq=False, repr=False)
class Implies(Formula):
    """An implication."""

    premise: Formula
    consequence: Formula

    def __post_init__(self) -> None:
        require_formulas(self.premise, self.consequence)

    @property
    def parts(self) -> tuple[Formula, Formula]:
        return self.premise, self.consequence


@dataclass(frozen=True, eq=False, repr=False)
class ForAll(Formula):
    """A universal quantification over the sort of ``variable``."""

    variable: Variable
    body: Formula

    def __post_init__(self) -> None:
        _require_class(self.variable, Variable, "a quantified variable")
        require_formulas(self.body)

    @property
    def parts(self) -> tuple[Formula]:
        return (self.body,)

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self.body.symbols - {self.variable}


TERM_CLASSES = get_class_ids(Constant, Variable, Operation, Fold, Call)
FORMULA_CLASSES = get_class_ids(Comparison, And, Implies, ForAll)
SYMBOL_CLASSES = get_class_ids(Variable, Unknown, Family)
_FUNCTION_CLASSES = get_class_ids(Unknown, Family, Abbreviation, Recursion)


def equal(left: TermLike, right: TermLike) -> Comparison:
    """Return the equation between two terms; ``==`` only tests identity.

    Parameters
    ----------
    left, right : term or number

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> is_odd = equal(n, 2 * m + 1)
    """
    return Comparison(to_term(left), "=", to_term(right))


def substitute_symbols[E: (Term, Formula)](expression: E, values: Substitution) -> E:
    """Replace the symbols of ``values`` in ``expression`` simultaneously, without capture.

    The value of a function is a term in the parameters of that function.
    """
    values = dict(values)
    _require_terms(*values.values())
    for symbol, value in values.items():
        _require_true(id(type(symbol)) in SYMBOL_CLASSES, "only free symbols can be replaced")
        _require_true(value.integer or not symbol.integer, f"{symbol.name} must be an integer term")
    return _apply_values(expression, values)


def _apply_values[E: (Term, Formula)](expression: E, values: Substitution) -> E:
    if expression.symbols.isdisjoint(values):
        return expression
    return cast(E, _rebuild_node(expression, values))


def _rebuild_node(expression: Expression, values: Substitution) -> Expression:
    match expression:
        case Variable():
            return values[expression]
        case Operation(left, operator, right):
            return Operation(_apply_values(left, values), operator, _apply_values(right, values))
        case Fold(operator, index, low, high, body):
            (index,), inner_values = _rename_binders([index], values)
            limits = _apply_values(low, values), _apply_values(high, values)
            return Fold(operator, index, *limits, _apply_values(body, inner_values))
        case Call():
            return _rebuild_call(expression, values)
        case Comparison(left, relation, right):
            return Comparison(_apply_values(left, values), relation, _apply_values(right, values))
        case And(conjuncts):
            return And(tuple(_apply_values(conjunct, values) for conjunct in conjuncts))
        case Implies(premise, consequence):
            return Implies(_apply_values(premise, values), _apply_values(consequence, values))
        case ForAll(variable, subformula):
            (variable,), inner_values = _rename_binders([variable], values)
            return ForAll(variable, _apply_values(subformula, inner_values))
    raise TypeError(expression)


def _rebuild_call(call: Call, values: Substitution) -> Term:
    function = call.function
    is_affected = not function.symbols.isdisjoint(values)
    if isinstance(function, Abbreviation) and is_affected:  # its notation would be stale
        return _apply_values(call.expansion, values)
    if isinstance(function, Recursion) and is_affected:
        relevant = frozenset(item for item in values.items() if item[0] in function.symbols)
        function = _rebuild_recursion(function, relevant)
    call = Call(function, tuple(_apply_values(argument, values) for argument in call.arguments))
    if isinstance(function, Unknown) and is_affected:
        return call.apply_arguments(values[function])
    return call


@lru_cache(maxsize=1_000)
def _rebuild_recursion(function: Recursion, values: frozenset[tuple[Symbol, Term]]) -> Recursion:
    parameters, inner_values = _rename_binders(function.parameters, dict(values))
    previous = replace(function.previous, parameters=parameters[1:])
    inner_values[function.previous] = previous(*function.previous.parameters)
    base = _apply_values(function.base, inner_values)
    step = _apply_values(function.step, inner_values)
    return Recursion(function.name, function.notation, parameters, base, previous, step)


def _rename_binders(
    binders: Iterable[Variable], values: Substitution
) -> tuple[tuple[Variable, ...], dict[Symbol, Term]]:
    """Rename the ``binders`` that would capture one of ``values``; also return the new values."""
    inner_values = dict(values)
    for variable in binders:
        if any(variable in value.symbols for value in values.values()):
            inner_values[variable] = replace(variable)
        else:
            inner_values.pop(variable, None)
    renamed = tuple(cast(Variable, inner_values.get(variable, variable)) for variable in binders)
    return renamed, inner_values


# The functions that implement ``**``, ``abs`` and ``//``

_m = Variable("m", integer=True)
_x = Variable("x")
_previous_power = Unknown("lower", "", (_x,))
_unused = Unknown("unused", "", (), integer=True)

_power_step = _x * _previous_power(_x)
natural_power = Recursion("repeated", "#2^{#1}", (_m, _x), to_term(1), _previous_power, _power_step)
"""``natural_power(m, x)`` is the product of m factors x. It is only used to define ``power``."""
_power_base = natural_power(-_m, 1 / _x)
power = Recursion("power", "#2^{#1}", (_m, _x), _power_base, _previous_power, _power_step)
"""``x ** -m`` is ``(1 / x) ** m``, and ``x ** 0`` is 1 even if x is 0."""
nonpositive = Recursion("nonpositive", r"[#1 \le 0]", (_x,), to_term(1), _unused, to_term(0))
absolute = Abbreviation("abs", r"\lvert #1 \rvert", (_x,), _x - 2 * nonpositive(_x) * _x)

_d = Variable("d", integer=True)
_previous_quotient = Unknown("fewer", "", (_d,), integer=True)
_quotient_step = _previous_quotient(_d) + nonpositive(_d * _previous_quotient(_d) + 1 - _m)
ceiling_quotient = Recursion(
    "boxes", r"\beta(#1, #2)", (_m, _d), to_term(0), _previous_quotient, _quotient_step
)
"""``ceiling_quotient(m, d)`` is the ceiling of m / d for m >= 0 and d >= 1; 0 for m < 0."""
_floor_body = ceiling_quotient(_m - _d + 1, _d) - ceiling_quotient(-_m, _d)
floor = Abbreviation("floor", r"\lfloor \frac{#1}{#2} \rfloor", (_m, _d), _floor_body)
