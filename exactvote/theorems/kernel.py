"""The proof kernel: normal forms of expressions, and every rule of inference. Trusted.

A ``Theorem`` asserts that its conclusion follows from its hypotheses, for all values of its free
symbols. The rules below construct theorems, and ``verify_proof`` replays them. A theorem is
immutable: it stores validated copies of the dicts and lists from which it was constructed.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, wraps
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any, NamedTuple

from ..errors import CertificateError
from . import terms
from .terms import And, Call, Comparison, Fold, ForAll, Formula, Implies, Operation, Term, Variable


class InvalidInferenceError(CertificateError):
    """An inference rule does not apply, or a proof does not prove its statement."""


def _require_true(condition: bool, message: str) -> None:
    if not condition:
        raise InvalidInferenceError(message)


# Normal forms. A term is a polynomial in atoms: variables, calls, sums, products and reciprocals.
# Atoms are hash-consed to integer ids, and a bound symbol is represented by its de Bruijn index.

type Monomial = tuple[int, ...]
type Polynomial = Mapping[Monomial, int | Fraction]
type Binders = tuple[terms.Symbol, ...]  # the innermost binder first

_ids_by_key: dict[Hashable, int] = {}
_id_counter = count()


def _assign_id(*key: Hashable) -> int:
    return _ids_by_key.setdefault(key, next(_id_counter))


def sum_products(products: Iterable[tuple[Polynomial, Polynomial]]) -> Polynomial:
    """Return the sum of ``left * right`` over the pairs of polynomials in ``products``."""
    total: dict[Monomial, int | Fraction] = {}
    for left, right in products:
        for left_monomial, left_coefficient in left.items():
            for right_monomial, right_coefficient in right.items():
                monomial = tuple(sorted(left_monomial + right_monomial))
                total[monomial] = total.get(monomial, 0) + left_coefficient * right_coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def to_polynomial(expression: Term) -> Polynomial:
    """Return the normal form of the term ``expression``, as a polynomial in atom ids."""
    _require_true(id(type(expression)) in terms.TERM_CLASSES, "expression must be a term")
    return frozendict(_expand_cached(expression, ()))


def _expand_term(expression: Term, scope: Binders) -> Polynomial:
    """Return the normal form of ``expression`` under the binders in ``scope``."""
    return _expand_cached(expression, scope and _prune_scope(scope, expression.symbols))


def _prune_scope(scope: Binders, symbols: frozenset[terms.Symbol]) -> Binders:
    """Return an empty scope if ``scope`` binds none of ``symbols``, for more cache hits."""
    return () if symbols.isdisjoint(scope) else scope


@lru_cache(maxsize=50_000)
def _expand_cached(expression: Term, scope: Binders) -> Polynomial:
    match expression:
        case terms.Constant(value):
            return {(): value.numerator if expression.integer else value} if value else {}
        case Operation(left, "+" | "-" as operator, right):
            sign: Polynomial = {(): 1 if operator == "+" else -1}
            operands = _expand_term(left, scope), _expand_term(right, scope)
            return sum_products([({(): 1}, operands[0]), (sign, operands[1])])
        case Operation(left, "*", right):
            return sum_products([(_expand_term(left, scope), _expand_term(right, scope))])
        case Operation(left, "/", right):
            dividend = _expand_term(left, scope)
            return sum_products([(dividend, _compute_reciprocal(_expand_term(right, scope)))])
        case Call(terms.Abbreviation()):
            return _expand_term(expression.expansion, scope)
        case Call(function, arguments):
            argument_keys = (_freeze_term(argument, scope) for argument in arguments)
            return _make_atom(_resolve_symbol(function, scope), *argument_keys)
        case Fold(fold_operator, index, low, high, body):
            limits = _freeze_term(low, scope), _freeze_term(high, scope)
            return _make_atom(fold_operator, *limits, _freeze_term(body, (index, *scope)))
        case Variable():
            return _make_atom(_resolve_symbol(expression, scope))
    raise TypeError(expression)


def _make_atom(*key: Hashable) -> Polynomial:
    return {(_assign_id(*key),): 1}


def _freeze_term(expression: Term, scope: Binders) -> Hashable:
    return frozenset(_expand_term(expression, scope).items())


def _compute_reciprocal(divisor: Polynomial) -> Polynomial:
    if divisor.keys() == {()}:
        return {(): 1 / Fraction(divisor[()])}
    return _make_atom("reciprocal", frozenset(divisor.items()))


def _resolve_symbol(symbol: Variable | terms.Function, scope: Binders) -> Hashable:
    if isinstance(symbol, terms.Recursion):
        inner_scope = (*symbol.parameters, *_prune_scope(scope, symbol.symbols))
        step_key = _freeze_term(symbol.step, (symbol.previous, *inner_scope))
        return "recursion", _freeze_term(symbol.base, inner_scope), step_key
    return scope.index(symbol) if symbol in scope else symbol


def normalize_comparison(comparison: Comparison) -> tuple[Term, terms.Relation]:
    """Return ``e`` and a relation such that ``comparison`` states e > 0, e >= 0 or e = 0."""
    left, right = comparison.parts
    relation = comparison.relation
    if relation in ("<", "<="):
        return right - left, ">" if relation == "<" else ">="
    return left - right, relation


def get_canonical_id(formula: Formula) -> int:
    """Return an id of ``formula``. Two formulas have the same id only if they are equivalent."""
    if id(type(formula)) not in terms.FORMULA_CLASSES:
        terms.require_formulas(formula)
    return _compute_formula_id(formula, ())


@lru_cache(maxsize=50_000)
def _compute_formula_id(formula: Formula, scope: Binders) -> int:
    match formula:
        case Comparison():
            difference, relation = normalize_comparison(formula)
            return _assign_id(relation, _freeze_term(difference, scope))
        case And(conjuncts):
            return _assign_id("and", *(_compute_formula_id(part, scope) for part in conjuncts))
        case Implies(premise, consequence):
            premise_id = _compute_formula_id(premise, scope)
            return _assign_id("implies", premise_id, _compute_formula_id(consequence, scope))
        case ForAll(variable, body):
            body_id = _compute_formula_id(body, (variable, *scope))
            return _assign_id("for all", variable.integer, body_id)
    raise TypeError(formula)


def negate_inequality(inequality: Comparison) -> Comparison:
    """Return the inequality that holds exactly when ``inequality`` does not."""
    _require_true(inequality.relation != "=", "inequality must not be an equation")
    opposite: dict[str, terms.Relation] = {"<": ">=", "<=": ">", ">=": "<", ">": "<="}
    return Comparison(inequality.left, opposite[inequality.relation], inequality.right)


# Theorems

type Hypotheses = Mapping[int, Formula]  # keyed by canonical id


class Sequent(NamedTuple):
    """The hypotheses and the conclusion that a rule returns."""

    hypotheses: Hypotheses
    conclusion: Formula


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    """A sequent, with the name and the arguments of the rule that derived it."""

    hypotheses: Hypotheses
    conclusion: Formula
    rule: str
    arguments: tuple[Any, ...]

    def __post_init__(self) -> None:
        terms.require_formulas(self.conclusion)
        _require_true(type(self.rule) is str and self.rule in RULES, "rule must be a key of RULES")
        _require_true(type(self.arguments) is tuple, "the arguments of a rule must be a tuple")
        hypotheses = _freeze_mapping(self.hypotheses)
        for key, formula in hypotheses.items():
            is_valid_key = type(key) is int and key == get_canonical_id(formula)
            _require_true(is_valid_key, "the key of a hypothesis must be its canonical id")
        vars(self).update(hypotheses=hypotheses, arguments=_freeze_arguments(self.arguments))

    @property
    def premises(self) -> Iterator[Theorem]:
        """The arguments that are theorems."""
        return (argument for argument in self.arguments if isinstance(argument, Theorem))


_FROZEN_CLASSES = terms.TERM_CLASSES | terms.FORMULA_CLASSES | terms.get_class_ids(Theorem, int)
_MAPPING_CLASSES = terms.get_class_ids(dict, frozendict)
_SEQUENCE_CLASSES = terms.get_class_ids(tuple, list)


def _freeze_arguments(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Validate the ``arguments`` of a rule, and return them in immutable form."""
    return tuple(
        [arg if id(type(arg)) in _FROZEN_CLASSES else _freeze_container(arg) for arg in arguments]
    )


def _freeze_container(argument: Any) -> terms.Substitution | tuple[Polynomial, ...]:
    if id(type(argument)) in _SEQUENCE_CLASSES:
        return tuple(map(_freeze_weight, argument))
    values = _freeze_mapping(argument)
    for symbol, value in values.items():
        is_symbol = id(type(symbol)) in terms.SYMBOL_CLASSES
        is_term = id(type(value)) in terms.TERM_CLASSES
        _require_true(is_symbol and is_term, "a substitution must map symbols to terms")
    return values


def _freeze_weight(argument: Any) -> Polynomial:
    weight = _freeze_mapping(argument)
    for monomial, coefficient in weight.items():
        _require_true(type(monomial) is tuple, "a monomial must be a tuple")
        are_ids = all(type(atom) is int for atom in monomial)
        _require_true(are_ids, "the atom ids of a monomial must be built-in ints")
        is_exact = terms.is_exact_rational(coefficient)
        _require_true(is_exact, "a coefficient must be an int or a reduced Fraction of ints")
    return weight


def _freeze_mapping(mapping: Any) -> Mapping[Any, Any]:
    if id(type(mapping)) not in _MAPPING_CLASSES:
        raise InvalidInferenceError(f"expected a dict or frozendict, got {type(mapping).__name__}")
    return frozendict(mapping)


_rules: dict[str, Callable[..., Sequent]] = {}


def _register_rule[*Args](infer: Callable[[*Args], Sequent]) -> Callable[[*Args], Theorem]:
    """Register ``infer`` under its name, and wrap it to return a replayable ``Theorem``."""
    rule_name = infer.__name__
    _rules[rule_name] = infer

    @wraps(infer)
    def apply_rule(*raw_arguments: *Args) -> Theorem:
        arguments = _freeze_arguments(raw_arguments)
        hypotheses, conclusion = infer(*arguments)
        theorem = object.__new__(Theorem)  # skips __post_init__: the fields are already validated
        vars(theorem).update(
            hypotheses=frozendict(hypotheses),
            conclusion=conclusion,
            rule=rule_name,
            arguments=arguments,
        )
        return theorem

    return apply_rule


def _merge_hypotheses(*theorems: Theorem) -> dict[int, Formula]:
    hypotheses: dict[int, Formula] = {}
    for theorem in theorems:
        _require_true(type(theorem) is Theorem, "a premise must be a theorem")
        hypotheses.update(theorem.hypotheses.items())
    return hypotheses


def _remove_hypothesis(formula: Formula, theorem: Theorem) -> dict[int, Formula]:
    hypotheses = _merge_hypotheses(theorem)
    hypotheses.pop(get_canonical_id(formula), None)
    return hypotheses


def _require_conclusion(theorem: Theorem, formula: Formula, message: str) -> None:
    _require_true(get_canonical_id(theorem.conclusion) == get_canonical_id(formula), message)


def _require_arbitrary(symbols: Iterable[terms.Symbol], theorem: Theorem) -> None:
    for hypothesis in theorem.hypotheses.values():
        is_arbitrary = hypothesis.symbols.isdisjoint(symbols)
        _require_true(is_arbitrary, "a generalised or specialised symbol must be in no hypothesis")


# Logic


@_register_rule
def assume(formula: Formula) -> Sequent:
    """Conclude ``formula`` under the hypothesis ``formula``."""
    return Sequent({get_canonical_id(formula): formula}, formula)


@_register_rule
def discharge(premise: Formula, theorem: Theorem) -> Sequent:
    """Conclude that ``premise`` implies the conclusion of ``theorem``, and drop that hypothesis."""
    return Sequent(_remove_hypothesis(premise, theorem), Implies(premise, theorem.conclusion))


@_register_rule
def modus_ponens(implication: Theorem, premise: Theorem) -> Sequent:
    """From the ``implication`` A implies B, and the ``premise`` A, conclude B."""
    formula = implication.conclusion
    if not isinstance(formula, Implies):
        raise InvalidInferenceError("modus_ponens: implication must conclude an implication")
    _require_conclusion(premise, formula.premise, "modus_ponens: premise must be the antecedent")
    return Sequent(_merge_hypotheses(implication, premise), formula.consequence)


@_register_rule
def conjoin(*theorems: Theorem) -> Sequent:
    """Conclude the conjunction of the conclusions of ``theorems``."""
    hypotheses = _merge_hypotheses(*theorems)
    return Sequent(hypotheses, And(tuple(theorem.conclusion for theorem in theorems)))


@_register_rule
def conjunct(theorem: Theorem, index: int) -> Sequent:
    """Conclude the conjunct at ``index`` of the conclusion of ``theorem``."""
    if not isinstance(theorem.conclusion, And):
        raise InvalidInferenceError("conjunct: theorem must conclude a conjunction")
    return Sequent(_merge_hypotheses(theorem), theorem.conclusion.parts[index])


@_register_rule
def generalise(variable: Variable, theorem: Theorem) -> Sequent:
    """Quantify ``theorem`` universally over ``variable``, which no hypothesis may contain."""
    _require_arbitrary([variable], theorem)
    return Sequent(_merge_hypotheses(theorem), ForAll(variable, theorem.conclusion))


@_register_rule
def instantiate(theorem: Theorem, value: Term) -> Sequent:
    """From the ``theorem`` A(x) for all x, conclude A at ``value``."""
    formula = theorem.conclusion
    if not isinstance(formula, ForAll):
        raise InvalidInferenceError("instantiate: theorem must conclude a universal formula")
    hypotheses = _merge_hypotheses(theorem)
    return Sequent(hypotheses, terms.substitute_symbols(formula.body, {formula.variable: value}))


@_register_rule
def specialise(theorem: Theorem, values: terms.Substitution) -> Sequent:
    """Substitute ``values`` in ``theorem``, for symbols that no hypothesis contains."""
    _require_arbitrary(values, theorem)
    return Sequent(_merge_hypotheses(theorem), terms.substitute_symbols(theorem.conclusion, values))


@_register_rule
def cases(inequality: Comparison, if_true: Theorem, if_false: Theorem) -> Sequent:
    """Combine ``if_true``, which assumes ``inequality``, and ``if_false``, which negates it."""
    _require_conclusion(if_false, if_true.conclusion, "cases: both conclusions must be equal")
    hypotheses = _remove_hypothesis(inequality, if_true)
    hypotheses |= _remove_hypothesis(negate_inequality(inequality), if_false)
    return Sequent(hypotheses, if_true.conclusion)


@_register_rule
def induction(
    counter: Variable, start: Term, claim: Formula, base: Theorem, step: Theorem
) -> Sequent:
    """Conclude ``claim`` for every ``counter`` >= ``start``, from its ``base`` and ``step``.

    These state A(start), and that A(m) implies A(m + 1) for all m >= start.
    """
    _require_true(counter.integer, "induction: counter must be an integer variable")
    _require_true(counter not in start.symbols, "induction: counter must not be free in start")
    base_case = terms.substitute_symbols(claim, {counter: start})
    _require_conclusion(base, base_case, "induction: base must conclude claim at start")
    inductive_step = Implies(claim, terms.substitute_symbols(claim, {counter: counter + 1}))
    expected = ForAll(counter, Implies(counter >= start, inductive_step))
    _require_conclusion(step, expected, "induction: step must derive claim at counter + 1")
    conclusion = ForAll(counter, Implies(counter >= start, claim))
    return Sequent(_merge_hypotheses(base, step), conclusion)


# Arithmetic


@_register_rule
def farkas(goal: Formula, weights: Sequence[Polynomial], *facts: Theorem) -> Sequent:
    """Conclude any ``goal`` if ``facts`` times ``weights`` sum to a false constant comparison.

    An equation may be weighted by any polynomial, an inequality only by a positive number.
    """
    terms.require_formulas(goal)
    products = []
    is_strict = False
    for weight, fact in zip(weights, facts, strict=True):
        if not isinstance(fact.conclusion, Comparison):
            raise InvalidInferenceError("farkas: each fact must conclude a comparison")
        difference, relation = normalize_comparison(fact.conclusion)
        if relation != "=":
            _require_true(weight.keys() == {()}, "farkas: an inequality's weight must be constant")
            _require_true(weight[()] > 0, "farkas: an inequality's weight must be positive")
        products.append((weight, to_polynomial(difference)))
        is_strict |= relation == ">"
    total = sum_products(products)
    _require_true(total.keys() <= {()}, "farkas: the weighted sum of facts must be constant")
    constant = total.get((), 0)
    is_contradiction = constant < 0 or (is_strict and constant == 0)
    _require_true(is_contradiction, "farkas: the weighted sum of facts must be a false comparison")
    return Sequent(_merge_hypotheses(*facts), goal)


@_register_rule
def antisymmetry(left: Term, right: Term) -> Sequent:
    """State that ``left`` <= ``right`` and ``left`` >= ``right`` imply their equality."""
    return Sequent({}, Implies(And((left <= right, left >= right)), terms.equal(left, right)))


@_register_rule
def discreteness(value: Term) -> Sequent:
    """State that the integer term ``value`` is at least 1 if it is positive."""
    _require_true(value.integer, "discreteness: value must be an integer term")
    return Sequent({}, Implies(value > 0, value >= 1))


@_register_rule
def positive_product(left: Term, right: Term) -> Sequent:
    """State that ``left * right`` is positive if both factors are."""
    return Sequent({}, Implies(And((left > 0, right > 0)), left * right > 0))


@_register_rule
def division(divisor: Term) -> Sequent:
    """State that ``divisor / divisor`` is 1 if ``divisor`` is positive or negative."""
    is_one = terms.equal(divisor / divisor, 1)
    return Sequent({}, And((Implies(divisor > 0, is_one), Implies(divisor < 0, is_one))))


@_register_rule
def congruence(variable: Variable, context: Term, left: Term, right: Term) -> Sequent:
    """State that if ``left`` = ``right``, ``context`` is equal with either as ``variable``."""
    _require_true(isinstance(variable, Variable), "congruence: variable must be a Variable")
    before = terms.substitute_symbols(context, {variable: left})
    after = terms.substitute_symbols(context, {variable: right})
    return Sequent({}, Implies(terms.equal(left, right), terms.equal(before, after)))


@_register_rule
def unfold(defined: Term) -> Sequent:
    """State that the sum, product or recursion ``defined`` equals its base case or its step."""
    match defined:
        case Fold(operator, index, low, high, body):
            counter = high - low + 1
            base = terms.to_term(0 if operator == "+" else 1)
            last_term = terms.substitute_symbols(body, {index: high})
            step: Term = Operation(replace(defined, high=high - 1), operator, last_term)
        case Call(terms.Recursion() as function, (counter, *_)):
            parameter, *other_parameters = function.parameters
            previous_call = function(parameter - 1, *other_parameters)
            recursive_step = terms.substitute_symbols(
                function.step, {function.previous: previous_call}
            )
            base = defined.apply_arguments(function.base)
            step = defined.apply_arguments(recursive_step)
        case _:
            raise InvalidInferenceError("unfold: defined must be a sum, product or recursion")
    base_case = Implies(counter <= 0, terms.equal(defined, base))
    step_case = Implies(counter > 0, terms.equal(defined, step))
    return Sequent({}, And((base_case, step_case)))


RULES = frozendict(_rules)


def verify_proof(theorem: Theorem, formula: Formula) -> int:
    """Replay ``theorem`` as a hypothesis-free proof of ``formula``; return its inference count.

    Python cannot hide a constructor, so a ``Theorem`` is trusted only after this replay.
    """
    _require_true(not _merge_hypotheses(theorem), "a proof must have no undischarged hypothesis")
    _require_conclusion(theorem, formula, "a proof must conclude the statement's formula")
    graph: dict[Theorem, list[Theorem]] = {}
    stack = [theorem]
    while stack:
        node = stack.pop()
        if node not in graph:
            _replay_inference(node)
            graph[node] = list(node.premises)
            stack += graph[node]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError:
        raise InvalidInferenceError("the inferences of a proof must be acyclic") from None
    return len(graph)


def _replay_inference(theorem: Theorem) -> None:
    hypotheses, conclusion = RULES[theorem.rule](*theorem.arguments)
    _require_conclusion(theorem, conclusion, "a theorem must have its rule's conclusion")
    hypotheses_match = hypotheses.keys() == theorem.hypotheses.keys()
    _require_true(hypotheses_match, "a theorem must have its rule's hypotheses")
