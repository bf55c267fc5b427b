"""The constructors of statements: symbols, sums, quantifiers and standard functions. Trusted."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from ..errors import InputError
from . import terms
from .terms import Comparison, Family, Formula, Implies, Term, TermLike, Variable, equal, to_term

__all__ = [
    "Family", "abbreviation", "at_least", "between", "both", "choose", "each", "either", "equal",
    "exactly", "family", "iff", "implies", "integers", "maximum", "minimum", "negated", "onwards",
    "product", "reals", "recursion", "total", "unequal",
]  # fmt: skip

FALSE = to_term(0) > 0


def integers(names: str) -> list[Variable]:
    """Create integer variables.

    Parameters
    ----------
    names : str
        Names separated by spaces.

    Returns
    -------
    list of Variable

    Raises
    ------
    InputError
        If a name is not letters with an optional subscript, such as ``k_1``.

    Examples
    --------
    >>> a, b = integers("a b")
    """
    return [Variable(name, integer=True) for name in names.split()]


def reals(names: str) -> list[Variable]:
    """Create real variables.

    Parameters
    ----------
    names : str
        Names separated by spaces.

    Returns
    -------
    list of Variable

    Raises
    ------
    InputError
        If a name is not letters with an optional subscript, such as ``k_1``.

    Examples
    --------
    >>> (rate,) = reals("rate")
    """
    return [Variable(name) for name in names.split()]


def family(name: str, *ranges: tuple[TermLike, TermLike], integer: bool = False) -> Family:
    """Create an indexed family of unknown numbers, such as a vector or a matrix.

    Parameters
    ----------
    name : str
    *ranges : pair of integer terms
        The first and the last value of each subscript.
    integer : bool
        Whether the entries are integers.

    Returns
    -------
    Family

    Raises
    ------
    InputError
        If ``name`` is invalid, or a limit of a range is not an integer term.

    Examples
    --------
    >>> matrix = family("z", (1, 3), (1, 4), integer=True)
    """
    subscripts = ",".join(f"#{number}" for number in range(1, len(ranges) + 1))
    limits = tuple((to_term(first), to_term(last)) for first, last in ranges)
    stem = f"{{{format_symbol_name(name)}}}" if "_" in name else format_symbol_name(name)
    notation = f"{stem}_{{{subscripts}}}"
    return Family(name, notation, tuple(integers("i " * len(ranges))), integer, limits)


def format_symbol_name(name: str) -> str:
    """Return the symbol ``name`` in LaTeX."""
    stem, _, subscript = name.partition("_")
    stem = stem if len(stem) == 1 else rf"\mathit{{{stem}}}"
    return f"{stem}_{{{subscript}}}" if subscript else stem


def abbreviation(name: str, notation: str, body: Term, *parameters: Variable) -> terms.Abbreviation:
    """Define a function by its body.

    Parameters
    ----------
    name, notation : str
        The notation is LaTeX in which ``#1``, ``#2``, ... are the arguments.
    body : Term
    *parameters : Variable

    Returns
    -------
    Function

    Raises
    ------
    InputError
        If ``name`` is invalid, or ``parameters`` are not distinct variables.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> odd = abbreviation("g", "g_{#1}", 2 * k + 1, k)
    """
    return terms.Abbreviation(name, notation, parameters, body)


def recursion(
    name: str,
    notation: str,
    parameters: tuple[Variable, ...],
    base: TermLike,
    step: Callable[[terms.Unknown], TermLike],
    integer: bool = True,
) -> terms.Recursion:
    """Define a function by recursion on its first parameter, an integer counter.

    Parameters
    ----------
    name, notation : str
        As for ``abbreviation``.
    parameters : tuple of Variable
    base : term or number
        The value if the counter is at most 0.
    step : callable
        Builds the value from the function of the other parameters at the previous counter.
    integer : bool
        Whether the values are integers.

    Returns
    -------
    Function

    Raises
    ------
    InputError
        If the counter is not an integer variable.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> factorial = recursion("f", "#1!", (k,), 1, lambda previous: k * previous())
    """
    if parameters and not (isinstance(parameters[0], Variable) and parameters[0].integer):
        raise InputError("parameters[0], the counter of a recursion, must be an integer variable")
    previous = terms.Unknown("previous", "", parameters[1:], integer)
    step_term = to_term(step(previous))
    return terms.Recursion(name, notation, parameters, to_term(base), previous, step_term)


def total(index: Variable, first: TermLike, last: TermLike, body: TermLike) -> terms.Fold:
    """Return the sum of ``body`` for the integer ``index`` in [first, last]; 0 if that is empty.

    Parameters
    ----------
    index : Variable
    first, last, body : term or number

    Returns
    -------
    Term

    Raises
    ------
    InputError
        If ``index``, ``first`` or ``last`` is not an integer term.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> harmonic_number = total(k, 1, n, 1 / k)
    """
    return terms.Fold("+", index, to_term(first), to_term(last), to_term(body))


def product(index: Variable, first: TermLike, last: TermLike, body: TermLike) -> terms.Fold:
    """Return the product of ``body`` for the integer ``index`` in [first, last]; 1 if empty.

    Parameters
    ----------
    index : Variable
    first, last, body : term or number

    Returns
    -------
    Term

    Raises
    ------
    InputError
        If ``index``, ``first`` or ``last`` is not an integer term.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> factorial = product(k, 1, n, k)
    """
    return terms.Fold("*", index, to_term(first), to_term(last), to_term(body))


def both(*formulas: Formula) -> Formula:
    """Return the conjunction of any number of formulas.

    Parameters
    ----------
    *formulas : Formula

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> is_interior = both(p > 0, p < 1)
    """
    return formulas[0] if len(formulas) == 1 else terms.And(formulas)


def between(low: TermLike, value: TermLike, high: TermLike) -> Formula:
    """Return the formula ``low <= value <= high``.

    Parameters
    ----------
    low, value, high : term or number

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> is_probability = between(0, p, 1)
    """
    middle = to_term(value)
    return both(to_term(low) <= middle, middle <= high)


def implies(*formulas: Formula) -> Formula:
    """Return the formula that the last formula follows from the conjunction of the others.

    Parameters
    ----------
    *formulas : Formula

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> product_sign = implies(x > 0, y > 0, x * y > 0)
    """
    *premises, consequence = formulas
    return Implies(both(*premises), consequence) if premises else consequence


def iff(left: Formula, right: Formula) -> Formula:
    """Return the equivalence of two formulas.

    Parameters
    ----------
    left, right : Formula

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> discreteness = iff(n > 0, n >= 1)
    """
    return both(Implies(left, right), Implies(right, left))


def negated(formula: Formula) -> Formula:
    """Return the negation of a formula, encoded as "it implies 0 > 0".

    Parameters
    ----------
    formula : Formula

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> is_out_of_range = negated(between(0, p, 1))
    """
    return Implies(formula, FALSE)


def unequal(left: TermLike, right: TermLike) -> Formula:
    """Return the formula that two terms differ; ``!=`` only tests identity.

    Parameters
    ----------
    left, right : term or number

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> is_nonzero = unequal(x, 0)
    """
    return negated(equal(left, right))


def either(*formulas: Formula) -> Formula:
    """Return the disjunction of formulas, encoded as "the last holds if the others do not".

    Parameters
    ----------
    *formulas : Formula

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> is_extreme = either(p <= 0, p >= 1)
    """
    *others, last = formulas or (FALSE,)
    return reduce(lambda rest, disjunct: Implies(negated(disjunct), rest), reversed(others), last)


def match_negation(formula: Formula) -> Formula | None:
    """Return the argument of ``negated`` if that built ``formula``, and otherwise None."""
    if isinstance(formula, Implies) and formula.consequence is FALSE:
        return formula.premise
    return None


def split_disjunction(formula: Formula) -> list[Formula]:
    """Return the disjuncts of ``formula`` if ``either`` built it, and otherwise ``[formula]``."""
    if isinstance(formula, Implies) and (first := match_negation(formula.premise)) is not None:
        return [first, *split_disjunction(formula.consequence)]
    return [formula]


def each(index: Variable, first: TermLike, last: TermLike, *claims: Formula) -> terms.ForAll:
    """Return the formula that ``claims`` hold for every ``index`` in [first, last].

    Parameters
    ----------
    index : Variable
    first, last : term or number
    *claims : Formula

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> is_monotone = each(k, 1, n, w(k - 1) <= w(k))
    """
    return terms.ForAll(index, Implies(between(first, index, last), both(*claims)))


def onwards(index: Variable, first: TermLike, *claims: Formula) -> terms.ForAll:
    """Return the formula that ``claims`` hold for every ``index`` >= ``first``.

    Parameters
    ----------
    index : Variable
    first : term or number
    *claims : Formula

    Returns
    -------
    Formula

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> growth = onwards(m, 0, 2**m > m)
    """
    return terms.ForAll(index, Implies(index >= first, both(*claims)))


class QuantifiedRange(NamedTuple):
    """The parts of a formula built by ``each``, or by ``onwards`` if ``last`` is None."""

    variable: Variable
    first: Term
    last: Term | None
    claim: Formula


def match_range(formula: Formula) -> QuantifiedRange | None:
    """Return the parts of ``formula`` if ``each`` or ``onwards`` built it, and otherwise None."""
    if not (isinstance(formula, terms.ForAll) and isinstance(formula.body, Implies)):
        return None
    index = formula.variable
    last: Term | None
    match formula.body.premise:
        case terms.And((Comparison(first, "<=", a), Comparison(b, "<=", last))) if a is b is index:
            limit_symbols = first.symbols | last.symbols
        case Comparison(a, ">=", first) if a is index:
            last = None
            limit_symbols = first.symbols
        case _:
            return None
    if not index.integer or index in limit_symbols:
        return None
    return QuantifiedRange(index, first, last, formula.body.consequence)


_a, _b = integers("a b")
_x, _y = reals("x y")

at_least = abbreviation("geq", r"[#1 \ge #2]", terms.nonpositive(_y - _x), _x, _y)
"""``at_least(x, y)`` is 1 if x is at least y, and 0 otherwise."""
exactly = abbreviation("eq", "[#1 = #2]", at_least(_a, _b) - at_least(_a, _b + 1), _a, _b)
"""``exactly(a, b)`` is 1 if the integers a and b are equal, and 0 otherwise."""
binary_min = abbreviation("min", r"\min(#1, #2)", _x + at_least(_x, _y) * (_y - _x), _x, _y)
binary_max = abbreviation("max", r"\max(#1, #2)", _y + at_least(_x, _y) * (_x - _y), _x, _y)


def minimum(first: TermLike, *others: TermLike) -> Term:
    """Return the minimum of one or more terms.

    Parameters
    ----------
    first, *others : term or number

    Returns
    -------
    Term

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> capped = minimum(n * p, 1)
    """
    return reduce(binary_min, others, to_term(first))


def maximum(first: TermLike, *others: TermLike) -> Term:
    """Return the maximum of one or more terms.

    Parameters
    ----------
    first, *others : term or number

    Returns
    -------
    Term

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> positive_part = maximum(x, 0)
    """
    return reduce(binary_max, others, to_term(first))


def _apply_pascal_rule(previous: terms.Unknown) -> Term:
    return previous(_b) + previous(_b - 1)


_BINOMIAL = r"\binom{#1}{#2}"
_subset_count = recursion("subsets", _BINOMIAL, (_a, _b), exactly(_b, 0), _apply_pascal_rule)
_sign = recursion("sign", "(-1)^{#1}", (_b,), 1, lambda previous: -previous())
_upper_negation = at_least(-1, _a) * at_least(_b, 1) * _sign(_b) * _subset_count(_b - _a - 1, _b)
_choose_base = exactly(_b, 0) + _upper_negation
choose = recursion("choose", _BINOMIAL, (_a, _b), _choose_base, _apply_pascal_rule)
"""``choose(a, b)`` is a (a - 1) ... (a - b + 1) / b! for every integer a, and 0 if b < 0."""

_OPERATOR_FUNCTIONS = terms.power, terms.absolute, terms.floor
STANDARD_FUNCTIONS = *_OPERATOR_FUNCTIONS, choose, binary_min, binary_max, at_least, exactly
"""The standard functions, whose definitions a worked proof omits."""
