"""Print terms and formulas in conventional notation, with the definitions of ``prelude.v``.

Integers have the type Z and reals the type R. Each printed term carries a proof, from the lemmas
of ``equivalence.v``, that it is equivalent to the encoded expression.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple

from .. import language
from ..statement import Statement
from ..terms import (
    And,
    Call,
    Comparison,
    Constant,
    Fold,
    ForAll,
    Formula,
    Function,
    Implies,
    Operation,
    Symbol,
    Term,
    Unknown,
    Variable,
    absolute,
    floor,
    power,
)
from . import syntax
from .encoding import OPERATIONS, RELATIONS, Encoder, get_parameters
from .syntax import format_call, format_fun, format_numeral, join_tokens

type Sort = Literal["Z", "R"]

# Coq's precedence levels. A fold's is higher than its notation's, to force parentheses.
_ATOM, _CALL, _POWER, _SIGN, _TIMES, _PLUS, _FOLD = 0, 10, 30, 35, 40, 50, 55
_COMPARISON, _NOT, _AND, _OR, _IFF, _IMPLIES, _FOR_ALL = 70, 75, 80, 85, 95, 99, 200
_MAX_UNARY_EXPONENT = 100  # the exponent of Coq's ^ is a unary natural number
_OVERLOADED: dict[Function, str] = {
    absolute: "abs",
    language.binary_min: "min",
    language.binary_max: "max",
}
_PRELUDE_FUNCTIONS: dict[Function, str] = {
    language.at_least: "at_least",
    language.exactly: "exactly",
    language.choose: "choose",
}
_BUILTIN_FUNCTIONS = {power, *_OVERLOADED, *_PRELUDE_FUNCTIONS}


class PrintedTerm(NamedTuple):
    """Coq source, its precedence level, and the proof that it is equivalent to its encoding."""

    text: str
    level: int
    proof: str

    def format_at(self, level: int) -> str:
        """Return the text, in parentheses if it binds more loosely than ``level``."""
        return self.text if self.level <= level else f"({self.text})"


@dataclass(frozen=True)
class Scope:
    """The names of the symbols in scope, and the sort in which Coq parses a bare + or 1."""

    names: Mapping[Symbol, str]
    sort: Sort = "R"

    def declare_symbols(self, symbols: Sequence[Symbol]) -> str:
        """Return binders for ``symbols``; adjacent ones of the same type share a binder."""
        return " ".join(
            f"({' '.join(self.names[symbol] for symbol in group)} : {type_name})"
            for type_name, group in groupby(symbols, format_type)
        )


@dataclass(frozen=True)
class TermPrinter:
    """Prints expressions, given the name of each defined function and of its equivalence lemma."""

    encoder: Encoder
    function_names: Mapping[Function, str]
    lemma_names: Mapping[Function, str]

    def extend_scope(self, scope: Scope, symbols: Sequence[Symbol]) -> Scope:
        """Add ``symbols`` to ``scope``, with names that shadow no other symbol or definition."""
        names = dict(scope.names)
        for symbol in symbols:
            if symbol not in names:
                used_names = names.values(), self.function_names.values()
                names[symbol] = syntax.make_unique(symbol.name, *used_names)
        return replace(scope, names=names)

    def declare_equivalence(self, symbol: Symbol, scope: Scope) -> str:
        """Return a binder for the proof that ``symbol`` in ``scope`` equals its encoding."""
        encoded = self.encoder.get_name(symbol)
        return f"({encoded}t : {format_equivalence(symbol, scope.names[symbol], encoded)})"

    def declare_pairs(self, symbols: Sequence[Symbol], scope: Scope) -> str:
        """Return binders for ``symbols`` in ``scope``, their encodings, and their equivalences."""
        binders = []
        for symbol in symbols:
            binders += [scope.declare_symbols([symbol]), self.encoder.declare_reals([symbol])]
            binders.append(self.declare_equivalence(symbol, scope))
        return " ".join(binders)

    def format_function(self, function: Function, scope: Scope) -> str:
        """Return a defined ``function``, applied to the names of its free symbols in ``scope``."""
        arguments = (scope.names[symbol] for symbol in sort_by_type(function.symbols))
        return join_tokens(self.function_names[function], *arguments)

    def print_coerced(self, term: Term, sort: Sort, scope: Scope) -> PrintedTerm:
        """Print ``term`` in ``scope`` where Coq would not infer a coercion to ``sort``."""
        printed = self._print_delimited(term, sort, scope)
        needs_coercion = sort == "R" and _get_fixed_sort(term) == "Z"
        return _print_application("IZR", [printed], printed.proof) if needs_coercion else printed

    def print_lines(self, statement: Statement, scope: Scope) -> tuple[list[str], str]:
        """Print ``statement`` in ``scope``, a line per hypothesis or conjunct, with its proof."""
        hypotheses = [self._print_formula(formula, scope) for formula in statement.hypotheses]
        printed = self._print_formula(statement.conclusion, scope)
        lines = [f"{hypothesis.format_at(_OR)} ->" for hypothesis in hypotheses]
        if printed.level == _AND and isinstance(statement.conclusion, And):
            *others, last = (self._print_formula(x, scope) for x in statement.conclusion.parts)
            lines += [*(f"{other.format_at(_NOT)} /\\" for other in others), last.format_at(_AND)]
        else:
            lines.append(printed.format_at(_OR) if printed.level == _IFF else printed.text)
        for index, hypothesis in enumerate(reversed(hypotheses)):
            lemma = "curried" if index else "implication"
            printed = _print_infix("->", _IMPLIES, lemma, hypothesis, printed)
        return lines, printed.proof

    def _print_delimited(self, term: Term, sort: Sort, scope: Scope) -> PrintedTerm:
        """Print ``term``, with %Z or %R if Coq would parse its operators in the other sort."""
        if sort == scope.sort or _get_fixed_sort(term) in (sort, "Z"):
            return self._print_term(term, sort, scope)
        printed = self._print_term(term, sort, replace(scope, sort=sort))
        return PrintedTerm(f"{printed.format_at(_ATOM)}%{sort}", _ATOM, printed.proof)

    def _print_term(self, term: Term, sort: Sort, scope: Scope) -> PrintedTerm:
        """Print ``term`` where Coq expects ``sort``."""
        if division := _match_integer_division(term):
            name, dividend, divisor = division
            inner = self._print_term(dividend, "Z", scope)
            text = f"Z.{name} {inner.format_at(_ATOM)} {divisor}"
            return PrintedTerm(text, _CALL, f"(Equiv.Z_{name} {divisor} {inner.proof})")
        match term:
            case Constant(value):
                integer_level = _SIGN if value < 0 else _ATOM
                level = integer_level if term.integer else _TIMES
                proof = f"(Equiv.constant {syntax.format_constant(value)})"
                return PrintedTerm(format_numeral(value), level, proof)
            case Variable():
                return PrintedTerm(scope.names[term], _ATOM, f"{self.encoder.get_name(term)}t")
            case Operation(Constant(-1), "*", right) if not isinstance(right, Constant):
                inner = self._print_term(right, sort, scope)
                proof = f"(Equiv.{sort}_opp {inner.proof})"
                return PrintedTerm(f"- {inner.format_at(_CALL)}", _SIGN, proof)
            case Operation(left, operator, right):
                sides = self._print_term(left, sort, scope), self._print_term(right, sort, scope)
                level = _PLUS if operator in "+-" else _TIMES
                return _print_infix(operator, level, f"{sort}_{OPERATIONS[operator]}", *sides)
            case Fold():
                return self._print_fold(term, sort, scope)
            case Call():
                return self._print_call(term, sort, scope)
        raise TypeError(term)

    def _print_fold(self, fold: Fold, sort: Sort, scope: Scope) -> PrintedTerm:
        low = self._print_term(fold.low, "Z", replace(scope, sort="Z"))
        high = self._print_term(fold.high, "Z", replace(scope, sort="Z"))
        inner = self.extend_scope(replace(scope, sort=sort), [fold.index])
        body = self._print_term(fold.body, sort, inner)
        name = "sum" if fold.operator == "+" else "prod"
        limits = f"{low.format_at(_PLUS)} <= {inner.names[fold.index]} <= {high.format_at(_PLUS)}"
        operand = body.text if body.level == _FOLD else body.format_at(_TIMES)
        body_proof = format_fun(self.declare_pairs([fold.index], inner), body.proof)
        proof = format_call(f"Equiv.{sort}_{name}", [low.proof, high.proof, body_proof])
        return PrintedTerm(f"\\{name}_({limits}) {operand}", _FOLD, proof)

    def _print_call(self, call: Call, sort: Sort, scope: Scope) -> PrintedTerm:
        function = call.function
        if name := _OVERLOADED.get(function):
            operands = [self._print_term(argument, sort, scope) for argument in call.arguments]
            proof = format_call(f"Equiv.{sort}_{name}", (operand.proof for operand in operands))
            return _print_application(f"Z.{name}" if sort == "Z" else f"R{name}", operands, proof)
        if sort == "Z" and not function.is_integer_valued:  # an integer for these arguments only
            return self._print_term(call.expansion, sort, scope)
        print_term = self._print_delimited if isinstance(function, Unknown) else self._print_term
        pairs = zip(call.arguments, function.parameters, strict=True)
        operands = [print_term(value, get_sort(parameter), scope) for value, parameter in pairs]
        if function is power:
            return _print_power(call.arguments[0], *operands)
        if name := _PRELUDE_FUNCTIONS.get(function):
            proof = format_call(f"Equiv.Z_{name}", (operand.proof for operand in operands))
            return _print_application(name, operands, proof)
        proofs = [f"_ _ {operand.proof}" for operand in operands]
        get_name = self.encoder.get_name
        if isinstance(function, Unknown):
            proof = format_call(f"{get_name(function)}t", proofs)
            return _print_application(scope.names[function], operands, proof)
        free = sort_by_type(function.symbols)
        triples = [f"{scope.names[x]} {get_name(x)} {get_name(x)}t" for x in free]
        proof = format_call(self.lemma_names[function], triples + proofs)
        return _print_application(self.format_function(function, scope), operands, proof)

    def _print_formula(self, formula: Formula, scope: Scope) -> PrintedTerm:
        if formula is language.FALSE:
            return PrintedTerm("False", _ATOM, "Equiv.falsity")
        match formula:
            case Comparison():
                return self._print_chain([formula], scope)
            case And((Comparison() as first, Comparison() as second)) if _can_chain(first, second):
                return self._print_chain([first, second], scope)
            case And((Implies(a, b), Implies(c, d))) if a is d and b is c:
                sides = self._print_formula(a, scope), self._print_formula(b, scope)
                return _print_infix("<->", _IFF, "biconditional", *sides)
            case And(()):
                return PrintedTerm("True", _ATOM, "Equiv.truth")
            case And(conjuncts):
                *others, printed = [self._print_formula(part, scope) for part in conjuncts]
                for other in reversed(others):
                    printed = _print_infix("/\\", _AND, "conjunction", other, printed)
                return printed
            case Implies():
                return self._print_implication(formula, scope)
            case ForAll(variable, body):
                inner = self.extend_scope(scope, [variable])
                sort = get_sort(variable)
                claim = self._print_formula(body, inner)
                proof = format_fun(self.declare_pairs([variable], inner), claim.proof)
                text = f"forall {inner.names[variable]} : {sort}, {claim.text}"
                return PrintedTerm(text, _FOR_ALL, f"(Equiv.{sort}_all {proof})")
        raise TypeError(formula)

    def _print_implication(self, formula: Implies, scope: Scope) -> PrintedTerm:
        if (operand := language.match_negation(formula)) is not None:
            if isinstance(operand, Comparison) and operand.relation == "=":
                printed = self._print_chain([operand], scope, equals_sign="<>")
            else:
                inner = self._print_formula(operand, scope)
                printed = PrintedTerm(f"~ {inner.format_at(_ATOM)}", _NOT, inner.proof)
            return printed._replace(proof=f"(Equiv.negation {printed.proof})")
        right = self._print_formula(formula.consequence, scope)
        if (disjunct := language.match_negation(formula.premise)) is not None:
            left = self._print_formula(disjunct, scope)
            return _print_infix("\\/", _OR, "disjunction", left, right)
        left = self._print_formula(formula.premise, scope)
        return _print_infix("->", _IMPLIES, "implication", left, right)

    def _print_chain(
        self, chain: Sequence[Comparison], scope: Scope, equals_sign: str = "="
    ) -> PrintedTerm:
        """Print a comparison, or two that share their middle term."""
        sort = _get_operand_sort(chain[0])
        scope = replace(scope, sort=sort)
        print_term = self.print_coerced if chain[0].relation == "=" else self._print_term
        left = print_term(chain[0].left, sort, scope)
        text = left.text
        proofs = []
        for comparison in chain:
            relation = comparison.relation
            right = self._print_term(comparison.right, sort, scope)
            text += f" {equals_sign if relation == '=' else relation} {right.text}"
            proofs.append(f"(Equiv.{sort}_{RELATIONS[relation]} {left.proof} {right.proof})")
            left = right
        proof = format_call("Equiv.conjunction", proofs) if len(proofs) > 1 else proofs[0]
        if sort == "Z":
            return PrintedTerm(f"({text})%Z", _ATOM, proof)
        return PrintedTerm(text, _COMPARISON, proof)


def get_sort(node: Symbol | Term) -> Sort:
    """Return the sort of the values of ``node``."""
    return "Z" if node.integer else "R"


def format_type(symbol: Symbol) -> str:
    """Return the Coq type of ``symbol`` in a printed statement."""
    return " -> ".join([*map(get_sort, get_parameters(symbol)), get_sort(symbol)])


def sort_by_type(symbols: frozenset[Symbol]) -> list[Symbol]:
    """Order ``symbols`` by arity, then integers first, then by name."""
    return sorted(symbols, key=lambda x: (len(get_parameters(x)), not x.integer, x.name))


def is_builtin(call: Call) -> bool:
    """Return whether Coq or the prelude defines the function of ``call``."""
    return call.function in _BUILTIN_FUNCTIONS or _match_integer_division(call) is not None


def format_equivalence(symbol: Symbol, printed: str, encoded: str) -> str:
    """Claim that the ``printed`` and ``encoded`` forms of ``symbol`` agree on equal arguments."""
    binders = []
    for number, parameter in enumerate(get_parameters(symbol), 1):
        x, y = f"x'0_{number}", f"y'0_{number}"
        equality = format_equivalence(parameter, x, y)
        binders.append(f"({x} : {get_sort(parameter)}) ({y} : R) (_ : {equality})")
        printed += f" {x}"
        encoded += f" {y}"
    real = f"IZR ({printed})" if symbol.integer else printed
    return syntax.format_forall(" ".join(binders), f"{real} = {encoded}")


def _print_infix(
    operator: str, level: int, lemma: str, left: PrintedTerm, right: PrintedTerm
) -> PrintedTerm:
    """Arithmetic associates to the left, and logic, except for <->, to the right."""
    left_level = level if level in (_TIMES, _PLUS) else level - 1
    right_level = {_IMPLIES: _FOR_ALL, _AND: _AND, _OR: _OR}.get(level, level - 1)
    text = f"{left.format_at(left_level)} {operator} {right.format_at(right_level)}"
    return PrintedTerm(text, level, f"(Equiv.{lemma} {left.proof} {right.proof})")


def _print_application(head: str, arguments: Sequence[PrintedTerm], proof: str) -> PrintedTerm:
    text = join_tokens(head, *(argument.format_at(_ATOM) for argument in arguments))
    return PrintedTerm(text, _CALL if " " in text else _ATOM, proof)


def _print_power(exponent_term: Term, exponent: PrintedTerm, base: PrintedTerm) -> PrintedTerm:
    if isinstance(exponent_term, Constant) and 0 <= exponent_term.value <= _MAX_UNARY_EXPONENT:
        text = f"{base.format_at(_CALL)} ^ {exponent.text}"
        return PrintedTerm(text, _POWER, f"(Equiv.R_pow {exponent.text} {base.proof})")
    proof = f"(Equiv.R_powerRZ {exponent.proof} {base.proof})"
    return _print_application("powerRZ", [base, exponent], proof)


def _match_integer_division(term: Term) -> tuple[str, Term, str] | None:
    """Return the Coq function, the dividend and the divisor of ``a // 2`` or ``a % 2``."""
    match term:
        case Call(function, (dividend, Constant(divisor))) if function is floor and divisor > 0:
            return "div", dividend, format_numeral(divisor)
        case Operation(dividend, "-", Operation(Constant(divisor), "*", quotient)):
            if _match_integer_division(quotient) == ("div", dividend, format_numeral(divisor)):
                return "modulo", dividend, format_numeral(divisor)
    return None


def _get_fixed_sort(term: Term) -> Sort | None:
    """Return the sort of a variable or a call, which the notation scope cannot change."""
    if isinstance(term, Variable) or _match_integer_division(term):
        return get_sort(term)
    if isinstance(term, Call) and term.function is not power:
        return "Z" if term.function.is_integer_valued else "R"
    return None


def _get_operand_sort(comparison: Comparison) -> Sort:
    return "Z" if comparison.left.integer and comparison.right.integer else "R"


def _can_chain(first: Comparison, second: Comparison) -> bool:
    """Return whether ``first`` and ``second`` can be printed as one, like a <= x < b."""
    is_ascending = {first.relation, second.relation} <= {"<", "<="}
    has_same_sort = _get_operand_sort(first) == _get_operand_sort(second)
    return is_ascending and has_same_sort and first.right is second.left
