"""Coq proofs of what the kernel decides by normalization: that two expressions are equal.

Each sum, call and reciprocal is abstracted to a variable, so that ``lra`` proves a small lemma,
and proves it once however often it is used.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import cast

from ..kernel import Binders, Polynomial, to_polynomial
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
    Symbol,
    Term,
    Unknown,
    Variable,
    equal,
    substitute_symbols,
    to_term,
)
from .encoding import FOLDS, Encoder, encode_type
from .syntax import format_call, format_constant, format_forall, format_fun, join_tokens


def prove_conjunction(proofs: Sequence[str]) -> str:
    """Combine ``proofs`` into a proof of the conjunction of their claims."""
    *others, last = proofs or ["I"]
    return "".join(f"(conj {proof} " for proof in others) + last + ")" * len(others)


def prove_conjunct(proof: str, index: int, size: int) -> str:
    """Extract conjunct ``index`` from the ``proof`` of a conjunction of ``size`` formulas."""
    suffix_proof = "(proj2 " * index + proof + ")" * index
    return f"(proj1 {suffix_proof})" if index < size - 1 else suffix_proof


class ArithmeticProver:
    """Proves equations and contradictions for one file."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.lemma_names: dict[str, str] = {}  # by statement
        self._syntax_ids: dict[Hashable, int] = {}
        self._atom_equalities: dict[tuple[int, int], str] = {}
        self._get_cached_id = cache(self._assign_id)

    def get_id(self, node: Expression | Function, bound: Binders = ()) -> int:
        """Number ``node`` under the binders ``bound``. Nodes with equal numbers are convertible."""
        return self._get_cached_id(node, () if node.symbols.isdisjoint(bound) else bound)

    def _assign_id(self, node: Expression | Function, bound: Binders) -> int:
        key: Hashable
        match node:
            case Constant(value):
                key = "constant", value
            case Variable() | Unknown():
                key = "symbol", bound.index(node) if node in bound else node
            case Recursion():
                inner = (*node.parameters, *bound)
                step = self.get_id(node.step, (node.previous, *inner))
                key = "recursion", len(node.parameters), self.get_id(node.base, inner), step
            case Call(Abbreviation()):
                return self.get_id(node.expansion, bound)
            case Call(function, arguments):
                function_id = self.get_id(function, bound)
                key = "call", function_id, *(self.get_id(argument, bound) for argument in arguments)
            case Fold(operator, index, low, high, body):
                limits = self.get_id(low, bound), self.get_id(high, bound)
                key = "fold", operator, limits, self.get_id(body, (index, *bound))
            case ForAll(variable, claim):
                key = "for all", variable.integer, self.get_id(claim, (variable, *bound))
            case Operation(left, operator, right) | Comparison(left, operator, right):
                key = operator, self.get_id(left, bound), self.get_id(right, bound)
            case Expression():
                key = type(node), *(self.get_id(part, bound) for part in node.parts)
        return self._syntax_ids.setdefault(key, len(self._syntax_ids))

    def prove_false(self, facts: Sequence[Formula], weights: Sequence[Polynomial]) -> str:
        """Return a function from proofs of ``facts`` to False, given their Farkas ``weights``."""
        lemma = _LraLemma(self)
        premises = [lemma.encode_abstracted(fact) for fact in facts]
        tactics = [
            f"apply (scale_equation ({lemma.encode_weight(weight)})) in h{index}."
            for index, weight in enumerate(weights)
            if weight.keys() - {()}
        ]
        return lemma.prove_claim(premises, "False", *tactics)

    def convert_proof(self, proof: str, source: Formula, target: Formula) -> str:
        """Turn a ``proof`` of ``source`` into one of ``target``, which has the same normal form."""
        if self.get_id(source) == self.get_id(target):
            return proof
        if isinstance(source, Comparison):
            lemma = _LraLemma(self)
            premise = lemma.encode_abstracted(source)
            conversion = lemma.prove_claim([premise], lemma.encode_abstracted(target))
            return format_call(conversion, [proof])
        encoder = self.encoder
        name = encoder.generate_name("h")
        match source, target:
            case And(sources), And(targets):
                parts = (prove_conjunct(name, i, len(sources)) for i in range(len(sources)))
                converted = map(self.convert_proof, parts, sources, targets, strict=False)
                body = prove_conjunction(list(converted))
            case Implies(source_premise, source_body), Implies(target_premise, target_body):
                premise = encoder.generate_name("h")
                argument = self.convert_proof(premise, target_premise, source_premise)
                binder = f"({premise} : {encoder.encode(target_premise)})"
                inner = self.convert_proof(format_call(name, [argument]), source_body, target_body)
                body = format_fun(binder, inner)
            case ForAll(x, source_body), ForAll(y, target_body):
                z = replace(x)
                claims = (
                    substitute_symbols(source_body, {x: z}),
                    substitute_symbols(target_body, {y: z}),
                )
                inner = self.convert_proof(format_call(name, encoder.list_arguments([z])), *claims)
                body = format_fun(encoder.declare_symbols([z]), inner)
        binding = f"let {name} : {encoder.encode(source)} := {proof}"
        return encoder.add_type(f"({binding} in {body})", target)

    def prove_equal(self, left: Term, right: Term) -> str:
        """Prove that ``left`` equals ``right``, which has the same normal form."""
        if self.get_id(left) == self.get_id(right):
            return f"(eq_refl {self.encoder.encode(left)})"
        lemma = _LraLemma(self)
        return lemma.prove_claim([], lemma.encode_abstracted(equal(left, right)))

    def prove_atoms_equal(self, left: Term, right: Term) -> str:
        """Prove by congruence that the atoms ``left`` and ``right`` are equal."""
        key = self.get_id(left), self.get_id(right)
        if key not in self._atom_equalities:
            encoder = self.encoder
            proof, *arguments = self._prove_parts_equal(left, right)
            for argument in arguments:
                proof = f"(app_congruence {proof} {argument})"
            free = encoder.sort_symbols(left.symbols | right.symbols)
            claim = f"{self.encode_atom(left)} = {self.encode_atom(right)}"
            name = encoder.add_lemma(encoder.declare_reals(free), claim, proof)
            self._atom_equalities[key] = format_call(name, map(encoder.get_name, free))
        return self._atom_equalities[key]

    def encode_atom(self, atom: Term) -> str:
        """Encode ``atom``. The only operation that is an atom is a reciprocal."""
        encode = self.encoder.encode
        return f"(/ {encode(atom.right)})" if isinstance(atom, Operation) else encode(atom)

    def _prove_parts_equal(self, a: Term, b: Term) -> list[str]:
        """Return proofs that the heads of ``a`` and ``b`` are equal, and so is each argument."""
        if isinstance(a, Operation) and isinstance(b, Operation):
            return ["(eq_refl Rinv)", self.prove_equal(a.right, b.right)]
        if isinstance(a, Fold) and isinstance(b, Fold):
            limits = self.prove_equal(a.low, b.low), self.prove_equal(a.high, b.high)
            bodies = self._prove_lambdas_equal([a.index], a.body, [b.index], b.body)
            return [f"(eq_refl {FOLDS[a.operator]})", *limits, bodies]
        assert isinstance(a, Call) and isinstance(b, Call)
        arguments = map(self.prove_equal, a.arguments, b.arguments, strict=False)
        f, g = a.function, b.function
        if self.get_id(f) == self.get_id(g):
            return [f"(eq_refl ({self.encoder.encode_function(f)}))", *arguments]
        assert isinstance(f, Recursion) and isinstance(g, Recursion)
        bases = self._prove_lambdas_equal(f.parameters, f.base, g.parameters, g.base)
        steps = self._prove_lambdas_equal(
            [f.previous, *f.parameters], f.step, [g.previous, *g.parameters], g.step
        )
        return [f"(eq_refl (@Rec ({encode_type(f.previous)})))", bases, steps, *arguments]

    def _prove_lambdas_equal(
        self, xs: Sequence[Symbol], left: Term, ys: Sequence[Symbol], right: Term
    ) -> str:
        """Prove that ``left`` as a function of ``xs`` equals ``right`` as one of ``ys``."""
        zs = list(map(_merge_symbols, xs, ys, strict=False))
        sides = _rename_symbols(left, xs, zs), _rename_symbols(right, ys, zs)
        proof = self.prove_equal(*sides)
        for index in reversed(range(len(zs))):
            pointwise_proof = format_fun(self.encoder.declare_reals([zs[index]]), proof)
            lambdas = [self.encoder.encode_lambda(zs[index:], side) for side in sides]
            proof = format_call("fun_congruence", [*lambdas, pointwise_proof])
        return proof


def _merge_symbols(x: Symbol, y: Symbol) -> Symbol:
    """Return a fresh symbol that can replace both: a recursion's normal form ignores sorts."""
    is_integer = x.integer or y.integer
    if isinstance(x, Variable):
        return replace(x, integer=is_integer)
    parameters = tuple(Variable(parameter.name) for parameter in x.parameters)
    return Unknown(x.name, "", parameters, is_integer)


def _rename_symbols(body: Term, old: Sequence[Symbol], new: Sequence[Symbol]) -> Term:
    replacements: dict[Symbol, Term] = {
        x: z(*cast(Unknown, x).parameters) if isinstance(z, Unknown) else z
        for x, z in zip(old, new, strict=True)
    }
    return substitute_symbols(body, replacements)


class _LraLemma:
    """A lemma for ``lra``, with a variable for each atom and an equation between equal atoms."""

    def __init__(self, prover: ArithmeticProver) -> None:
        self._prover = prover
        self._variables: dict[int | str, str] = {}  # by an atom's id, or an abbreviation's text
        self._representatives: dict[int, tuple[str, Term]] = {}  # by the kernel's atom number
        self._values: list[str] = []
        self._equations: dict[str, str] = {}  # each with its proof

    def encode_abstracted(self, expression: Expression) -> str:
        """Encode a comparison or a term, with variables for its atoms."""
        encode = self.encode_abstracted
        match expression:
            case Constant(value):
                return format_constant(value)
            case Call(Abbreviation()):
                return self._declare_abbreviation(expression)
            case Operation(left, "/", Constant(value)) if value:
                return f"({encode(left)} / {format_constant(value)})"
            case Operation(left, "/", right):
                return f"({encode(left)} * {self._declare_atom(1 / right)})"
            case Operation(left, operator, right) | Comparison(left, operator, right):
                return f"({encode(left)} {operator} {encode(right)})"
        return self._declare_atom(cast(Term, expression))

    def encode_weight(self, weight: Polynomial) -> str:
        """Encode ``weight`` in the variables. An atom that is in no premise can be taken as 1."""
        products = []
        for atoms, coefficient in weight.items():
            names = (self._representatives[x][0] for x in atoms if x in self._representatives)
            products.append(" * ".join([format_constant(coefficient), *names]))
        return " + ".join(products)

    def prove_claim(self, premises: Sequence[str], claim: str, *tactics: str) -> str:
        """Prove that ``premises`` imply ``claim``, and instantiate that lemma at the atoms."""
        names = self._prover.lemma_names
        encoder = self._prover.encoder
        variables = " ".join(self._variables.values())
        implication = " -> ".join([*self._equations, *premises, claim])
        statement = format_forall(f"{variables} : R" if variables else "", implication)
        if statement not in names:
            names[statement] = encoder.generate_name("A")
            hypotheses = (f"h{index}" for index in range(len(premises)))
            intros = join_tokens("intros", variables, *["->"] * len(self._equations), *hypotheses)
            script = join_tokens(f"{intros}.", *tactics, "lra.")
            encoder.sentences.append(f"Lemma {names[statement]} : {statement}.\n{script} Qed.")
        return format_call(names[statement], [*self._values, *self._equations.values()])

    def _declare_variable(self, key: int | str, value: str) -> str:
        self._values.append(value)
        return self._variables.setdefault(key, f"x{len(self._variables)}")

    def _declare_abbreviation(self, call: Call) -> str:
        """Expand ``call`` by an equation. If Coq unfolds nested maxima, the time is exponential."""
        text = self._prover.encoder.encode(call)
        if not isinstance(call.expansion, Operation):
            return self.encode_abstracted(call.expansion)
        if text not in self._variables:
            name = self._declare_variable(text, text)
            expansion = self.encode_abstracted(call.expansion)
            self._equations[f"{name} = {expansion}"] = f"(eq_refl {text})"
        return self._variables[text]

    def _declare_atom(self, atom: Term) -> str:
        prover = self._prover
        atom_id = prover.get_id(atom)
        if atom_id in self._variables:
            return self._variables[atom_id]
        name = self._declare_variable(atom_id, prover.encode_atom(atom))
        ((monomial, coefficient),) = to_polynomial(atom).items()
        if not monomial:  # the reciprocal of a term that normalizes to a constant, as 2 + x - x
            divisor = 1 / Fraction(coefficient)
            proof = prover.prove_equal(cast(Operation, atom).right, to_term(divisor))
            self._equations[f"{name} = / {format_constant(divisor)}"] = f"(f_equal Rinv {proof})"
        elif monomial[0] in self._representatives:
            other_name, other_atom = self._representatives[monomial[0]]
            self._equations[f"{name} = {other_name}"] = prover.prove_atoms_equal(atom, other_atom)
        else:
            self._representatives[monomial[0]] = name, atom
        return name
