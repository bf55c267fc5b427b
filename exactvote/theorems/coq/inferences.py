"""Translate the kernel's inferences to proof terms. Large or shared ones become lemmas."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from typing import Any

from .. import kernel
from ..kernel import Theorem
from ..terms import (
    Call,
    Expression,
    Fold,
    ForAll,
    Formula,
    Implies,
    Recursion,
    Symbol,
    Term,
    substitute_symbols,
    to_term,
)
from .arithmetic import ArithmeticProver, prove_conjunct, prove_conjunction
from .encoding import RELATIONS, Encoder
from .syntax import format_call, format_fun, join_tokens

# The maximum number of inferences that are inlined, for a theorem used once or more than once.
_MAX_INLINE_SIZE = 60
_MAX_SHARED_INLINE_SIZE = 4

type Context = Mapping[int, tuple[str, Formula]]
"""By the kernel's id of each hypothesis, its name and the form in which it was assumed."""


class ProofTranslator:
    """Emits the lemmas on which ``theorems`` depend, each before its first use."""

    def __init__(self, encoder: Encoder, theorems: Iterable[Theorem]) -> None:
        self._encoder = encoder
        self._arithmetic = ArithmeticProver(encoder)
        self._lemmas: dict[Theorem, str] = {}
        self._proof_symbols: dict[Theorem, frozenset[Symbol]] = {}
        order = list(_sort_topologically(theorems))
        use_counts = Counter(premise for theorem in order for premise in theorem.premises)
        sizes: dict[Theorem, int] = {}
        for theorem in order:
            sizes[theorem] = 1 + sum(sizes[premise] for premise in theorem.premises)
            self._proof_symbols[theorem] = self._collect_symbols(theorem)
            max_size = _MAX_SHARED_INLINE_SIZE if use_counts[theorem] > 1 else _MAX_INLINE_SIZE
            if sizes[theorem] > max_size:
                self._ensure_lemma(theorem)
                sizes[theorem] = 1

    def prove_formula(self, theorem: Theorem, formula: Formula) -> str:
        """Prove ``formula`` by ``theorem`` in a lemma, and return that applied to its symbols."""
        encoder = self._encoder
        free = encoder.sort_symbols(formula.symbols)
        lemma = self._ensure_lemma(theorem)
        proof = self._arithmetic.convert_proof(lemma, theorem.conclusion, formula)
        proof = self._close_proof(proof, theorem.conclusion.symbols - formula.symbols)
        name = encoder.add_lemma(encoder.declare_symbols(free), encoder.encode(formula), proof)
        return format_call(name, encoder.list_arguments(free))

    def _collect_symbols(self, theorem: Theorem) -> frozenset[Symbol]:
        """Return the symbols that the proof term of ``theorem`` may mention."""
        symbols = theorem.conclusion.symbols
        for argument in theorem.arguments:
            if isinstance(argument, Theorem):
                is_lemma = argument in self._lemmas
                symbols |= _get_symbols(argument) if is_lemma else self._proof_symbols[argument]
            elif isinstance(argument, Expression):
                symbols |= argument.symbols
            elif isinstance(argument, Mapping):
                symbols = symbols.union(*(value.symbols for value in argument.values()))
        return symbols

    def _close_proof(self, proof: str, unbound: frozenset[Symbol]) -> str:
        """Substitute 0 for the ``unbound`` symbols, which occur in ``proof`` but not its claim."""
        zeros = dict.fromkeys(self._encoder.sort_symbols(unbound), to_term(0))
        return self._instantiate_proof(proof, zeros)

    def _instantiate_proof(self, proof: str, values: Mapping[Symbol, Term]) -> str:
        if not values:
            return proof
        general = format_fun(self._encoder.declare_symbols(values), proof)
        return format_call(general, starmap(self._encoder.encode_argument, values.items()))

    def _ensure_lemma(self, theorem: Theorem) -> str:
        """Emit ``theorem`` as a lemma, once, and return that applied to its symbols."""
        if theorem not in self._lemmas:
            encoder = self._encoder
            symbols = _get_symbols(theorem)
            free = encoder.sort_symbols(symbols)
            binders, context = self._extend_context({}, *theorem.hypotheses.values())
            proof = self._translate_inference(theorem, context)
            proof = self._close_proof(proof, self._proof_symbols[theorem] - symbols)
            claim = encoder.encode(theorem.conclusion)
            binders = join_tokens(encoder.declare_symbols(free), binders)
            name = encoder.add_lemma(binders, claim, proof)
            self._lemmas[theorem] = format_call(name, encoder.list_arguments(free))
        return self._lemmas[theorem]

    def _extend_context(self, context: Context, *formulas: Formula) -> tuple[str, Context]:
        """Return binders for ``formulas`` as hypotheses, and the context inside them."""
        encoder = self._encoder
        new = {
            kernel.get_canonical_id(formula): (encoder.generate_name("h"), formula)
            for formula in formulas
        }
        binders = (f"({name} : {encoder.encode(formula)})" for name, formula in new.values())
        return join_tokens(*binders), {**context, **new}

    def _use_hypothesis(self, formula: Formula, context: Context) -> str:
        return self._arithmetic.convert_proof(*context[kernel.get_canonical_id(formula)], formula)

    def _prove_theorem(
        self, theorem: Theorem, context: Context, goal: Formula | None = None
    ) -> str:
        if theorem in self._lemmas or _has_capture(theorem, context):
            lemma = self._ensure_lemma(theorem)
            hypotheses = theorem.hypotheses.values()
            proof = format_call(lemma, [self._use_hypothesis(h, context) for h in hypotheses])
        else:
            proof = self._translate_inference(theorem, context)
        if goal is None:
            return proof
        return self._arithmetic.convert_proof(proof, theorem.conclusion, goal)

    def _prove_assuming(
        self, premise: Formula, theorem: Theorem, context: Context, goal: Formula | None = None
    ) -> str:
        binder, inner_context = self._extend_context(context, premise)
        return format_fun(binder, self._prove_theorem(theorem, inner_context, goal))

    def _translate_inference(self, theorem: Theorem, context: Context) -> str:
        encoder = self._encoder
        encode = encoder.encode
        prove = self._prove_theorem
        match _unpack_inference(theorem):
            case "assume", formula:
                return self._use_hypothesis(formula, context)
            case "discharge", premise, consequence:
                return self._prove_assuming(premise, consequence, context)
            case "modus_ponens", implication, premise:
                argument = prove(premise, context, implication.conclusion.premise)
                return format_call(prove(implication, context), [argument])
            case "conjoin", *parts:
                proof = prove_conjunction([prove(part, context) for part in parts])
                return encoder.add_type(proof, theorem.conclusion)
            case "conjunct", conjunction, index:
                size = len(conjunction.conclusion.parts)
                proof = prove_conjunct(prove(conjunction, context), index % size, size)
                return encoder.add_type(proof, theorem.conclusion)
            case "generalise", variable, instance:
                return format_fun(encoder.declare_symbols([variable]), prove(instance, context))
            case "instantiate", general, value:
                argument = encoder.encode_argument(general.conclusion.variable, value)
                return format_call(prove(general, context), [argument])
            case "specialise", general, values:
                return self._instantiate_proof(prove(general, context), values)
            case "cases", condition, if_true, if_false:
                goal = theorem.conclusion
                branches = (
                    self._prove_assuming(condition, if_true, context),
                    self._prove_assuming(
                        kernel.negate_inequality(condition), if_false, context, goal
                    ),
                )
                lemma = f"cases_{RELATIONS[condition.relation]}"
                return format_call(lemma, [*map(encode, condition.parts), encode(goal), *branches])
            case "induction", m, start, claim, base, step:
                step_claim = Implies(
                    m >= start, Implies(claim, substitute_symbols(claim, {m: m + 1}))
                )
                base_proof = prove(base, context, substitute_symbols(claim, {m: start}))
                step_proof = prove(step, context, ForAll(m, step_claim))
                arguments = encoder.encode_lambda([m], claim), encoder.encode_argument(m, start)
                return format_call("induction", [*arguments, base_proof, step_proof])
            case "farkas", goal, weights, *facts:
                lemma = self._arithmetic.prove_false([fact.conclusion for fact in facts], weights)
                proofs = [prove(fact, context) for fact in facts]
                return format_call("False_ind", [encode(goal), format_call(lemma, proofs)])
            case "antisymmetry" | "positive_product" | "division" as rule, *terms:
                return format_call(rule, map(encode, terms))
            case "discreteness", value:
                return format_call("discreteness", [encode(value), encoder.prove_integer(value)])
            case "congruence", variable, body, left, right:
                function = encoder.encode_lambda([variable], body)
                return format_call("@f_equal R R", [function, encode(left), encode(right)])
            case "unfold", Fold(operator, index, low, high, body):
                lemma = "unfold_Fold Rplus 0" if operator == "+" else "unfold_Fold Rmult 1"
                limits = encode(low), encode(high)
                return format_call(lemma, [*limits, encoder.encode_lambda([index], body)])
            case "unfold", Call(Recursion() as recursion, (counter, *others)):
                projection = format_fun("f", format_call("f", map(encode, others)))
                branches = encoder.encode_branches(recursion)
                proof = join_tokens("unfold_Rec", *branches, projection, encode(counter))
                return encoder.add_type(proof, theorem.conclusion)
        raise TypeError(theorem.rule)


def _sort_topologically(theorems: Iterable[Theorem]) -> Iterator[Theorem]:
    """Yield each theorem once, after its premises. A proof is too deep for Python's recursion."""
    visited: set[Theorem] = set()
    stack = [(theorem, False) for theorem in theorems]
    while stack:
        theorem, is_expanded = stack.pop()
        if is_expanded:
            yield theorem
        elif theorem not in visited:
            visited.add(theorem)
            stack += [(theorem, True), *((premise, False) for premise in theorem.premises)]


def _unpack_inference(theorem: Theorem) -> tuple[Any, ...]:
    return theorem.rule, *theorem.arguments


def _get_symbols(theorem: Theorem) -> frozenset[Symbol]:
    return theorem.conclusion.symbols.union(*(h.symbols for h in theorem.hypotheses.values()))


def _has_capture(theorem: Theorem, context: Context) -> bool:
    """Return whether the rule binds a symbol of a hypothesis as assumed, like x in x - x > y."""
    match _unpack_inference(theorem):
        case "generalise", variable, _:
            bound = [variable]
        case "specialise", _, values:
            bound = list(values)
        case _:
            return False
    return any(not context[key][1].symbols.isdisjoint(bound) for key in theorem.hypotheses)
