"""The kernel's expressions in Coq, as ``kernel.v`` encodes them: every number is a real."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count
from typing import cast

from .. import terms
from .syntax import format_call, format_constant, format_forall, format_fun, join_tokens

FOLDS = {"+": "Sum", "*": "Product"}
OPERATIONS = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
RELATIONS = {"<": "lt", "<=": "le", "=": "eq", ">=": "ge", ">": "gt"}


def get_parameters(symbol: terms.Symbol) -> Sequence[terms.Variable]:
    """Return the parameters of ``symbol``; a variable has none."""
    return symbol.parameters if isinstance(symbol, terms.Unknown) else ()


def encode_type(symbol: terms.Symbol) -> str:
    """Return the Coq type of ``symbol``."""
    return "R" + " -> R" * len(get_parameters(symbol))


class Encoder:
    """Encodes expressions, and collects in ``sentences`` the definitions and lemmas they need.

    Each generated name has a prime and then a number, so it cannot collide with a user's name.
    """

    def __init__(self) -> None:
        self.sentences: list[str] = []
        self._serial_numbers = count(1)
        self._symbol_numbers: dict[terms.Symbol, int] = {}
        self.encode = cache(self._encode_expression)
        self.encode_function = cache(self._encode_function)
        self.prove_integer = cache(self._prove_integer)
        self._get_integer_lemma = cache(self._add_integer_lemma)

    def generate_name(self, stem: str) -> str:
        """Return a fresh name that starts with ``stem``."""
        return f"{stem}'{next(self._serial_numbers)}"

    def add_lemma(self, binders: str, claim: str, proof: str) -> str:
        """Add the lemma that ``proof`` proves ``claim`` under ``binders``, and return its name."""
        name = self.generate_name("L")
        self.sentences.append(f"Lemma {join_tokens(name, binders)} : {claim}.\nexact {proof}. Qed.")
        return name

    def add_type(self, proof: str, claim: terms.Expression) -> str:
        """Annotate ``proof`` with its type, ``claim``.

        An inferred type has existential variables, which each enclosing cut would multiply.
        """
        return f"({proof} : {self.encode(claim)})"

    def get_name(self, symbol: terms.Symbol) -> str:
        """Return the encoded name of ``symbol``, which is numbered at its first use."""
        if symbol not in self._symbol_numbers:
            self._symbol_numbers[symbol] = next(self._serial_numbers)
        return f"{symbol.name}'{self._symbol_numbers[symbol]}"

    def sort_symbols(self, symbols: Iterable[terms.Symbol]) -> list[terms.Symbol]:
        """Return ``symbols`` in an order that is the same at each call."""
        by_name = sorted(symbols, key=lambda symbol: symbol.name)  # for deterministic numbering
        return sorted(by_name, key=self.get_name)

    def declare_reals(self, symbols: Iterable[terms.Symbol]) -> str:
        """Return binders for ``symbols``, without proofs of integrality."""
        return " ".join(f"({self.get_name(symbol)} : {encode_type(symbol)})" for symbol in symbols)

    def declare_symbols(self, symbols: Iterable[terms.Symbol]) -> str:
        """Return binders for ``symbols``, each integer followed by its proof of integrality."""
        binders = []
        for symbol in symbols:
            binders.append(self.declare_reals([symbol]))
            if symbol.integer:
                name = self.get_name(symbol)
                claim = self._format_integrality(name, get_parameters(symbol))
                binders.append(f"({name}z : {claim})")
        return " ".join(binders)

    def list_arguments(self, symbols: Sequence[terms.Symbol]) -> list[str]:
        """Return the names that ``declare_symbols`` binds for ``symbols``."""
        pairs = zip(symbols, map(self.get_name, symbols), strict=True)
        return [f"{name} {name}z" if symbol.integer else name for symbol, name in pairs]

    def encode_argument(self, symbol: terms.Symbol, value: terms.Term) -> str:
        """Return the arguments that instantiate the binders of ``symbol`` with ``value``."""
        parameters = get_parameters(symbol)
        proof = self._prove_integer_valued(parameters, value) if symbol.integer else ""
        return join_tokens(self.encode_lambda(parameters, value), proof)

    def encode_lambda(self, symbols: Iterable[terms.Symbol], body: terms.Expression) -> str:
        """Return ``body`` as a function of ``symbols``."""
        return format_fun(self.declare_reals(symbols), self.encode(body))

    def encode_branches(self, recursion: terms.Recursion) -> tuple[str, str]:
        """Return the base case and the step of ``recursion``, as functions."""
        base = self.encode_lambda(recursion.parameters, recursion.base)
        return base, self.encode_lambda([recursion.previous, *recursion.parameters], recursion.step)

    def _encode_expression(self, expression: terms.Expression) -> str:
        match expression:
            case terms.Constant(value):
                return format_constant(value)
            case terms.Variable():
                return self.get_name(expression)
            case terms.Operation(left, operator, right) | terms.Comparison(left, operator, right):
                return f"({self.encode(left)} {operator} {self.encode(right)})"
            case terms.Fold(operator, index, low, high, body):
                operand = self.encode_lambda([index], body)
                return format_call(FOLDS[operator], [self.encode(low), self.encode(high), operand])
            case terms.Call(function, arguments):
                return format_call(self.encode_function(function), map(self.encode, arguments))
            case terms.And(conjuncts):
                return "(" + (" /\\ ".join(map(self.encode, conjuncts)) or "True") + ")"
            case terms.Implies(premise, consequence):
                return f"({self.encode(premise)} -> {self.encode(consequence)})"
            case terms.ForAll(variable, claim):
                return f"(forall {self.declare_symbols([variable])}, {self.encode(claim)})"
        raise TypeError(expression)

    def _encode_function(self, function: terms.Function) -> str:
        """Define ``function``, and return it applied to its free symbols."""
        if isinstance(function, terms.Unknown):
            return self.get_name(function)
        if isinstance(function, terms.Recursion):
            body = join_tokens("Rec", *self.encode_branches(function))
        else:
            body = self.encode_lambda(function.parameters, cast(terms.Abbreviation, function).body)
        name = self.generate_name(function.name)
        free = self.sort_symbols(function.symbols)
        signature = join_tokens(name, self.declare_reals(free))
        self.sentences.append(f"Definition {signature} := {body}.")
        return join_tokens(name, *map(self.get_name, free))

    def _format_integrality(self, head: str, parameters: Sequence[terms.Variable]) -> str:
        """Return the claim that ``head`` is an integer at all values of ``parameters``."""
        binders = self.declare_symbols(parameters)
        value = format_call(head, map(self.get_name, parameters))
        return format_forall(binders, f"is_integer {value}")

    def _prove_integer(self, term: terms.Term) -> str:
        match term:
            case terms.Constant(value):
                return f"(is_integer_IZR {format_constant(value)})"
            case terms.Variable():
                return f"{self.get_name(term)}z"
            case terms.Operation(left, operator, right):
                operands = self.prove_integer(left), self.prove_integer(right)
                return format_call(f"is_integer_{OPERATIONS[operator]}", operands)
            case terms.Fold(operator, index, low, high, body):
                limits = self.prove_integer(low), self.prove_integer(high)
                body_proof = self._prove_integer_valued([index], body)
                operand = self.encode_lambda([index], body)
                return format_call(f"is_integer_{FOLDS[operator]}", [operand, *limits, body_proof])
            case terms.Call(function, arguments) if function.is_integer_valued:
                values = map(self.encode_argument, function.parameters, arguments, strict=False)
                return format_call(self._get_integer_lemma(function), values)
            case terms.Call():
                return self.prove_integer(term.expansion)
        raise TypeError(term)

    def _prove_integer_valued(self, symbols: Sequence[terms.Symbol], body: terms.Term) -> str:
        return format_fun(self.declare_symbols(symbols), self.prove_integer(body))

    def _add_integer_lemma(self, function: terms.Function) -> str:
        if isinstance(function, terms.Unknown):
            return f"{self.get_name(function)}z"
        parameters = function.parameters
        if isinstance(function, terms.Recursion):
            integrality = self._format_integrality("f", parameters[1:])
            invariant = f"(fun f : {encode_type(function.previous)} => {integrality})"
            base = self._prove_integer_valued(parameters, function.base)
            step = self._prove_integer_valued([function.previous, *parameters], function.step)
            lemma = "Rec_integer_invariant" if parameters[0].integer else "Rec_invariant"
            proof = format_call(lemma, [invariant, *self.encode_branches(function), base, step])
        else:
            proof = self._prove_integer_valued(parameters, cast(terms.Abbreviation, function).body)
        free = self.sort_symbols(function.symbols)
        binders = self.declare_symbols(free)
        claim = self._format_integrality(self.encode_function(function), parameters)
        return join_tokens(self.add_lemma(binders, claim, proof), *self.list_arguments(free))
