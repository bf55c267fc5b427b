"""Print terms and formulas in LaTeX, and find the definitions that they depend on.

Trusted: what is printed must mean what was checked. The scope of a sum or product sign is the
factors after it, up to the next plus or minus.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from ..kernel import to_polynomial
from ..language import (
    STANDARD_FUNCTIONS,
    at_least,
    exactly,
    format_symbol_name,
    match_negation,
    match_range,
    onwards,
    split_disjunction,
)
from ..terms import (
    Abbreviation,
    And,
    Call,
    Comparison,
    Constant,
    Expression,
    Fold,
    ForAll,
    Formula,
    Function,
    Implies,
    Operation,
    Recursion,
    Term,
    Variable,
    equal,
    power,
    substitute_symbols,
    to_term,
)
from .document import format_number

IVERSON_BRACKETS = frozenset({at_least, exactly})
_RELATIONS = {"<": "<", "<=": r"\le", "=": "=", ">=": r"\ge", ">": ">"}
_LINE_WIDTH = 50  # in visible characters, roughly
_TALL_COMMAND = re.compile(r"\\(sum|prod|frac|binom)")


def latex(expression: Expression) -> str:
    r"""Print a term or a formula in LaTeX.

    Parameters
    ----------
    expression : term or formula

    Returns
    -------
    str
        Math-mode source, without dollar signs.

    Examples
    --------
    >>> from exactvote.theorems.notation import k, n, p, total, w
    >>> print(latex(total(k, 0, n, w(k)) * (1 - p) ** n >= 0))
    \left(\sum_{k=0}^{n} w_{k}\right) (1 - p)^{n} \ge 0
    """
    if isinstance(expression, Formula):
        return _LatexPrinter().format_formula(expression)
    assert isinstance(expression, Term)
    return _LatexPrinter().format_term(expression).text


def split_lines(formula: Formula) -> list[Formula]:
    """Return formulas whose conjunction is ``formula``, each within the line width if possible."""
    if len(re.sub(r"\\[a-z]+|[ {}^_]", "", latex(formula))) <= _LINE_WIDTH:
        return [formula]
    if isinstance(formula, And) and len(groups := _group_conjuncts(formula)) > 1:
        return [line for group in groups for line in split_lines(group)]
    return _split_conjuncts(formula) if isinstance(formula, ForAll) else [formula]


def collect_functions(expression: Expression, collected: dict[Function, None]) -> None:
    """Add to ``collected`` the defined functions that ``expression`` uses, dependencies first."""
    for part in expression.parts:
        collect_functions(part, collected)
    if isinstance(expression, Call) and (function := expression.function) not in collected:
        if isinstance(function, Abbreviation) and function not in STANDARD_FUNCTIONS:
            collect_functions(function.body, collected)
        elif isinstance(function, Recursion) and function not in STANDARD_FUNCTIONS:
            collect_functions(function.base + function.step, collected)
        if isinstance(function, Abbreviation | Recursion):
            collected[function] = None


def iter_definitions(function: Function, in_scope: Sequence[Function]) -> Iterator[Formula]:
    """Yield the equations that define ``function``, using the abbreviations ``in_scope``."""
    if function in STANDARD_FUNCTIONS:
        return
    call = function(*function.parameters)
    if isinstance(function, Abbreviation):
        yield equal(call, function.body)
    elif isinstance(function, Recursion):
        counter, *others = function.parameters
        step = substitute_symbols(
            function.step, {function.previous: function(counter - 1, *others)}
        )
        abbreviations = [f(*f.parameters) for f in in_scope if isinstance(f, Abbreviation)]
        yield equal(function(0, *others), substitute_symbols(function.base, {counter: to_term(0)}))
        yield onwards(counter, 1, equal(call, _apply_abbreviations(step, abbreviations)))


def _apply_abbreviations(expression: Term, abbreviations: Sequence[Term]) -> Term:
    for abbreviation in abbreviations:
        if to_polynomial(abbreviation) == to_polynomial(expression):
            return abbreviation
    if isinstance(expression, Operation):
        left, right = (_apply_abbreviations(part, abbreviations) for part in expression.parts)
        return Operation(left, expression.operator, right)
    return expression


def _split_conjuncts(formula: Formula) -> list[Formula]:
    """Distribute the quantifiers and premises of ``formula`` over its conjuncts."""
    match formula:
        case Implies(premise, consequence) if match_negation(premise) is None:
            return [Implies(premise, line) for line in _split_conjuncts(consequence)]
        case ForAll(variable, body):
            return [ForAll(variable, line) for line in _split_conjuncts(body)]
        case And() if len(groups := _group_conjuncts(formula)) > 1:
            return [line for group in groups for line in _split_conjuncts(group)]
    return [formula]


def _group_conjuncts(formula: And) -> list[Formula]:
    """Return the conjuncts, keeping a chain such as a < b < c or an equivalence together."""
    if _is_equivalence(formula):
        return [formula]
    chains: list[list[Formula]] = []
    for conjunct in formula.conjuncts:
        if chains and _can_chain(chains[-1][-1], conjunct):
            chains[-1].append(conjunct)
        else:
            chains.append([conjunct])
    return [chain[0] if len(chain) == 1 else And(tuple(chain)) for chain in chains]


def _is_equivalence(formula: Formula) -> bool:
    match formula:
        case And((Implies(a, b), Implies(c, d))):
            return a is d and b is c
    return False


def _can_chain(first: Formula, second: Formula) -> bool:
    if not (isinstance(first, Comparison) and isinstance(second, Comparison)):
        return False
    return first.right is second.left and first.relation[0] == second.relation[0] == "<"


class _Precedence(IntEnum):
    SUM = 0
    FOLD = 1  # it ends in a sum or product sign, which would capture a further factor
    PRODUCT = 2
    ATOM = 3


class _LatexTerm(NamedTuple):
    text: str
    precedence: _Precedence

    def ensure_precedence(self, minimum: _Precedence) -> _LatexTerm:
        if self.precedence >= minimum:
            return self
        template = r"\left({}\right)" if _TALL_COMMAND.search(self.text) else "({})"
        return _LatexTerm(template.format(self.text), _Precedence.ATOM)


@dataclass(frozen=True)
class _LatexPrinter:
    bound_names: Mapping[Variable, str] = field(default_factory=dict)

    def format_variable(self, variable: Variable) -> str:
        return self.bound_names.get(variable) or format_symbol_name(variable.name)

    def declare_variable(self, variable: Variable, body: Expression) -> _LatexPrinter:
        """Name a bound ``variable``, with primes if another variable in ``body`` has that name."""
        others = (x for x in body.symbols if isinstance(x, Variable) and x is not variable)
        used_names = set(map(self.format_variable, others))
        name = format_symbol_name(variable.name)
        while name in used_names:
            name += "'"
        return _LatexPrinter({**self.bound_names, variable: name})

    def format_term(self, expression: Term) -> _LatexTerm:
        match expression:
            case Constant(value):
                unsigned = _Precedence.ATOM if expression.integer else _Precedence.PRODUCT
                return _LatexTerm(format_number(value), _Precedence.SUM if value < 0 else unsigned)
            case Variable():
                return _LatexTerm(self.format_variable(expression), _Precedence.ATOM)
            case Operation():
                return self.format_operation(expression)
            case Call():
                return self.format_call(expression)
            case Fold(operator, index, low, high, body):
                inner = self.declare_variable(index, body)
                sign = r"\sum" if operator == "+" else r"\prod"
                lower = f"{inner.format_variable(index)}={self.format_term(low).text}"
                upper = self.format_term(high).text
                operand = inner.format_term(body).ensure_precedence(_Precedence.FOLD).text
                return _LatexTerm(f"{sign}_{{{lower}}}^{{{upper}}} {operand}", _Precedence.FOLD)
        raise TypeError(expression)

    def format_operation(self, operation: Operation) -> _LatexTerm:
        left = self.format_term(operation.left)
        right = self.format_term(operation.right)
        if operation.operator == "/":
            return _LatexTerm(rf"\frac{{{left.text}}}{{{right.text}}}", _Precedence.PRODUCT)
        right = right.ensure_precedence(_Precedence.FOLD)
        if operation.operator != "*":
            return _LatexTerm(f"{left.text} {operation.operator} {right.text}", _Precedence.SUM)
        if left.text == "-1":
            return _LatexTerm(f"-{right.text}", _Precedence.SUM)
        left = left.ensure_precedence(_Precedence.PRODUCT)
        is_mixed_number = left.text[-1].isdigit() and "frac" in right.text[:5]
        sign = r" \cdot " if right.text[0].isdigit() or is_mixed_number else " "
        return _LatexTerm(left.text + sign + right.text, min(right.precedence, _Precedence.PRODUCT))

    def format_call(self, call: Call) -> _LatexTerm:
        arguments = list(map(self.format_term, call.arguments))
        if call.function is power:
            arguments[1] = arguments[1].ensure_precedence(_Precedence.ATOM)
        notation = call.function.notation
        text = re.sub(r"#(\d)", lambda match: arguments[int(match[1]) - 1].text, notation)
        return _LatexTerm(text, _Precedence.PRODUCT if "^" in notation else _Precedence.ATOM)

    def format_formula(self, formula: Formula) -> str:
        if not isinstance(formula, ForAll):
            return self.format_implication(formula)
        *ranges, claim = self.format_quantifiers(formula)
        return claim + r" \quad \text{for all } " + r",\ ".join(ranges)

    def format_quantifiers(self, formula: Formula) -> Iterator[str]:
        """Yield each quantifier's range, the outermost first, and then the claim."""
        if not isinstance(formula, ForAll):
            yield self.format_implication(formula)
            return
        inner = self.declare_variable(formula.variable, formula.body)
        if quantifier := match_range(formula):
            assert isinstance(formula.body, Implies)
            yield inner.format_conjunction(formula.body.premise)
        else:
            sort = "Z" if formula.variable.integer else "R"
            yield rf"{inner.format_variable(formula.variable)} \in \mathbb{{{sort}}}"
        yield from inner.format_quantifiers(quantifier.claim if quantifier else formula.body)

    def format_implication(self, formula: Formula) -> str:
        if _is_equivalence(formula):
            forward = formula.parts[0]
            assert isinstance(forward, Implies)
            return r" \iff ".join(map(self.format_conjunction, forward.parts))
        if len(disjuncts := split_disjunction(formula)) > 1:
            return r" \ \text{ or }\ ".join(map(self.format_disjunct, disjuncts))
        if isinstance(formula, Implies) and match_negation(formula) is None:
            return r" \implies ".join(map(self.format_conjunction, formula.parts))
        return self.format_conjunction(formula)

    def format_disjunct(self, formula: Formula) -> str:
        """Parenthesize an "and" within an "or", so that no precedence between them is assumed."""
        if isinstance(formula, And) and len(_group_conjuncts(formula)) > 1:
            return rf"\Bigl({self.format_formula(formula)}\Bigr)"
        return self.format_conjunction(formula)

    def format_conjunction(self, formula: Formula) -> str:
        match match_negation(formula):
            case Comparison(left, "=", right):
                return rf"{self.format_term(left).text} \ne {self.format_term(right).text}"
            case Formula() as operand:
                return rf"\text{{not }} \Bigl({self.format_formula(operand)}\Bigr)"
        if isinstance(formula, Comparison):
            return self.format_chain([formula])
        if not isinstance(formula, And) or _is_equivalence(formula):
            return rf"\Bigl({self.format_formula(formula)}\Bigr)"
        groups = _group_conjuncts(formula)
        if len(formula.conjuncts) < 2 or len(groups) > 1:
            return r" \ \text{ and }\ ".join(map(self.format_conjunction, groups)) or "0 = 0"
        return self.format_chain([part for part in formula.parts if isinstance(part, Comparison)])

    def format_chain(self, chain: Sequence[Comparison]) -> str:
        text = self.format_term(chain[0].left).text
        for comparison in chain:
            text += f" {_RELATIONS[comparison.relation]} {self.format_term(comparison.right).text}"
        return text
