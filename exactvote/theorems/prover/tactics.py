"""Tactics that build kernel proofs, so that a script only has to give the key facts. Not trusted.

``derive_goal`` proves a goal from hints. It handles linear arithmetic, propositional logic,
rewriting by equations, congruence, Iverson brackets such as ``[a >= b]``, ``minimum``, ``maximum``,
``abs``, ``//``, division by a nonzero term, and the linearity of sums. It unfolds a definition at a
small constant, and where two consecutive values of it occur. Everything else, in particular the
sign of a product, needs a hint.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, lru_cache, reduce
from itertools import chain, product
from operator import mul
from typing import Any

from ...errors import InputError
from ...rational import format_value
from .. import kernel, language, terms
from ..kernel import InvalidInferenceError, Theorem, get_canonical_id, to_polynomial
from ..language import FALSE, between, both, each, equal, implies, match_range, onwards, total
from ..terms import And, Call, Comparison, Fold, ForAll, Formula, Implies, Term, TermLike, to_term
from . import search
from .search import Atom, Clause, UnprovedGoalError

type Hint = Theorem | Fact | Iterable[Hint]

_MAX_UNFOLD_COUNTER = 12  # a definition is always unfolded at a constant counter up to this

# The free symbols of the derived rules
_x, _y = language.reals("x y")
_k, _m, _low, _high = language.integers("k m low high")
_f = language.family("f", (_low, _high))
_g = language.family("g", (_low, _high))


@dataclass(frozen=True, eq=False)
class Fact:
    """A theorem in a script. Calling it instantiates its quantifiers."""

    theorem: Theorem

    def __call__(self, *values: TermLike) -> Theorem:
        return instantiate_all(self.theorem, *values)

    @property
    def is_quantified(self) -> bool:
        """Whether the conclusion contains a quantifier."""
        return is_quantified(self.theorem.conclusion)


def instantiate_all(theorem: Theorem, *values: TermLike) -> Theorem:
    """Instantiate ``theorem`` at ``values`` in order, through implications and conjunctions."""
    formula = theorem.conclusion if values else None
    if isinstance(formula, ForAll):
        return instantiate_all(kernel.instantiate(theorem, to_term(values[0])), *values[1:])
    if isinstance(formula, Implies):
        inner = kernel.modus_ponens(theorem, kernel.assume(formula.premise))
        return kernel.discharge(formula.premise, instantiate_all(inner, *values))
    if isinstance(formula, And):
        conjuncts = _split_conjunction(theorem)
        return kernel.conjoin(*(instantiate_all(part, *values) for part in conjuncts))
    return theorem


def _split_conjunction(theorem: Theorem) -> list[Theorem]:
    return [kernel.conjunct(theorem, index) for index in range(len(theorem.conclusion.parts))]


def _flatten_hints(hint: Any) -> Iterator[Theorem]:
    theorem = getattr(hint, "theorem", hint)
    if isinstance(theorem, Theorem):
        yield theorem
    elif isinstance(hint, Formula):
        raise InputError("a formula is not a hint; prove it with proof.step and pass the result")
    elif isinstance(hint, Iterable) and not isinstance(hint, str):
        for nested_hint in hint:
            yield from _flatten_hints(nested_hint)
    else:
        raise InputError(
            f"a hint must be a step, hypothesis, lemma or tactic, got {format_value(hint)}"
        )


def derive_goal(goal: Formula, *hints: Hint, linear_sums: bool = True) -> Theorem:
    """Prove ``goal`` from ``hints``, or raise ``UnprovedGoalError``.

    A quantified hint is also instantiated at its bound variable, so a fact about each column j
    applies to a goal about each column j. A quantified premise of a hint is derived from the
    preceding hints. ``linear_sums`` enables the linearity of sums.
    """
    return _Context(linear_sums).prove_goal(goal, list(_flatten_hints(hints)))


def derive_by_induction(
    goal: Formula,
    *hints: Hint,
    base: Hint = (),
    also_at: Sequence[TermLike] = (),
    linear_sums: bool = True,
) -> Theorem:
    """Prove ``goal``, built by ``each`` or ``onwards``, by induction on its variable.

    ``hints`` are for the step from m to m + 1, and ``base`` for the base case. A quantified
    induction hypothesis is instantiated at its bound variable and at ``also_at``.
    ``linear_sums`` is as in ``derive_goal``.
    """
    parts = match_range(goal)
    if not parts:
        raise InputError("claim must be built by each or onwards for an induction")
    counter, first, last, claim = parts
    guarded = claim if last is None else Implies(counter <= last, claim)
    facts = [kernel.assume(counter >= first)]
    hypothesis = kernel.assume(guarded)
    if last is not None:
        facts.append(kernel.assume(counter + 1 <= last))
        hypothesis = kernel.modus_ponens(hypothesis, derive_goal(counter <= last, facts))
    facts += [hypothesis, *(instantiate_all(hypothesis, value) for value in also_at)]
    with _mark_stage(f" in the step from {counter.name} to {counter.name} + 1"):
        next_claim = terms.substitute_symbols(claim, {counter: counter + 1})
        step = derive_goal(next_claim, facts, hints, linear_sums=linear_sums)
    if last is not None:
        step = kernel.discharge(counter + 1 <= last, step)
    step = kernel.discharge(counter >= first, kernel.discharge(guarded, step))
    with _mark_stage(" in the base case, whose hints are passed as base="):
        start = derive_goal(
            terms.substitute_symbols(guarded, {counter: first}), base, linear_sums=linear_sums
        )
    theorem = kernel.induction(counter, first, guarded, start, kernel.generalise(counter, step))
    return theorem if last is None else _convert_to_range(goal, theorem)


@contextmanager
def _mark_stage(stage: str) -> Iterator[None]:
    try:
        yield
    except UnprovedGoalError as error:
        error.stage = stage
        raise


def _convert_to_range(goal: Formula, theorem: Theorem) -> Theorem:
    """Convert ``theorem``, m >= first implies (m <= last implies A), to the form of ``goal``."""
    assert isinstance(goal, ForAll) and isinstance(goal.body, Implies)
    limits = _split_conjunction(kernel.assume(goal.body.premise))
    claim = reduce(kernel.modus_ponens, limits, instantiate_all(theorem, goal.variable))
    return kernel.generalise(goal.variable, kernel.discharge(goal.body.premise, claim))


@dataclass
class _Context:
    """The available facts, both by canonical id and decomposed into clauses."""

    linear_sums: bool
    auto_unfold: bool = True
    known: dict[int, Theorem] = field(default_factory=dict)
    clauses: list[Clause] = field(default_factory=list)
    postponed: list[tuple[Theorem, tuple[Comparison, ...]]] = field(default_factory=list)

    def prove_goal(self, goal: Formula, hints: Sequence[Theorem] = ()) -> Theorem:
        known = self.known | {get_canonical_id(hint.conclusion): hint for hint in hints}
        if theorem := _find_known(goal, known):
            return theorem
        match goal:
            case ForAll(variable, body):
                return kernel.generalise(variable, self.prove_goal(body, hints))
            case Implies(premise, consequence):
                theorem = self.prove_goal(consequence, [kernel.assume(premise), *hints])
                return kernel.discharge(premise, theorem)
        context = replace(
            self, known=dict(self.known), clauses=list(self.clauses), postponed=list(self.postponed)
        )
        for hint in hints:
            context.add_fact(hint)
        if isinstance(goal, And):
            return kernel.conjoin(*map(context.prove_goal, goal.conjuncts))
        assert isinstance(goal, Comparison)
        if goal.relation == "=":
            bounds = context.prove_goal(both(goal.left <= goal.right, goal.left >= goal.right))
            return kernel.modus_ponens(kernel.antisymmetry(*goal.parts), bounds)
        return context._prove_by_contradiction(goal)

    def add_fact(self, theorem: Theorem, conditions: tuple[Comparison, ...] = ()) -> None:
        formula = theorem.conclusion
        if not conditions:
            self.known[get_canonical_id(formula)] = theorem
        match formula:
            case Comparison():
                self.clauses.append(Clause(conditions, theorem))
            case And():
                for part in _split_conjunction(theorem):
                    self.add_fact(part, conditions)
            case ForAll(variable):
                self.add_fact(kernel.instantiate(theorem, variable), conditions)
            case Implies(premise):
                try:
                    clauses = self._prove_premise(premise)
                except InvalidInferenceError:
                    self.postponed.append((theorem, conditions))
                    return
                for extra_conditions, premise_proof in clauses:
                    consequence = kernel.modus_ponens(theorem, premise_proof)
                    self.add_fact(consequence, (*conditions, *extra_conditions))

    def _prove_premise(self, premise: Formula) -> list[Clause]:
        """Return clauses that prove ``premise``: quantified parts are derived, others assumed."""
        if isinstance(premise, And):
            return list(map(_join_clauses, product(*map(self._prove_premise, premise.conjuncts))))
        conditions: list[Comparison] = []
        if theorem := search.assume_premise(premise, conditions):
            return [Clause(tuple(conditions), theorem)]
        if is_quantified(premise):
            return [Clause((), replace(self, postponed=[]).prove_goal(premise))]
        for equation in _find_equations(premise):  # may rewrite in branches where it holds
            self.add_fact(kernel.antisymmetry(*equation.parts))
        cubes = _to_dnf(premise, True)
        return [Clause(cube, derive_goal(premise, map(kernel.assume, cube))) for cube in cubes]

    def _prove_by_contradiction(self, goal: Comparison) -> Theorem:
        self.add_fact(kernel.assume(kernel.negate_inequality(goal)))
        postponed = self.postponed
        self.postponed = []
        for theorem, conditions in postponed:  # the negated goal may now prove the premise
            self.add_fact(theorem, conditions)
        atoms = self._add_definitional_facts()
        if_false = search.find_contradiction(goal, self.clauses, atoms)
        return kernel.cases(goal, kernel.assume(goal), if_false)

    def _add_definitional_facts(self) -> list[Atom]:
        """Add the defining properties of the clauses' atoms, and return those atoms."""
        atoms: dict[int, Atom] = {}
        expanded_ids: set[int] = set()
        scanned_count = 0
        while scanned_count < len(self.clauses):
            for conditions, theorem in self.clauses[scanned_count:]:
                for comparison in (*conditions, theorem.conclusion):
                    _collect_atoms(comparison.parts, atoms)
            scanned_count = len(self.clauses)
            for atom_id, atom in atoms.items():
                clauses = [] if atom_id in expanded_ids else self._build_atom_clauses(atom, atoms)
                if clauses:
                    expanded_ids.add(atom_id)
                    self.clauses += clauses
        return list(atoms.values())

    def _build_atom_clauses(self, atom: Atom, atoms: dict[int, Atom]) -> list[Clause]:
        if self.linear_sums and (clauses := _split_sum(atom)):
            return clauses
        if isinstance(atom.term, terms.Operation):
            return _to_clauses(kernel.division(atom.term.right))
        if not (self.auto_unfold or search.is_bracket(atom)):
            return []
        if isinstance(atom.term, Call) and atom.term.function is terms.ceiling_quotient:
            return _to_clauses(instantiate_all(_prove_quotient_bounds(), *atom.arguments))
        trigger_id = _find_unfold_trigger(atom)
        return _unfold_atom(atom) if trigger_id == atom.id or trigger_id in atoms else []


def is_quantified(formula: terms.Expression) -> bool:
    """Return whether ``formula`` contains a quantifier."""
    if isinstance(formula, And | Implies):
        return any(map(is_quantified, formula.parts))
    return isinstance(formula, ForAll)


def _join_clauses(clauses: Sequence[Clause]) -> Clause:
    conditions = tuple(condition for clause in clauses for condition in clause.conditions)
    return Clause(conditions, kernel.conjoin(*(clause.theorem for clause in clauses)))


def _find_equations(formula: terms.Expression) -> list[Comparison]:
    if isinstance(formula, Comparison):
        return [formula] if formula.relation == "=" else []
    return [equation for part in formula.parts for equation in _find_equations(part)]


def _to_dnf(formula: Formula, polarity: bool) -> list[tuple[Comparison, ...]]:
    """Return the cubes of inequalities that give quantifier-free ``formula`` this ``polarity``."""
    if formula is FALSE:
        return [] if polarity else [()]
    match formula:
        case Comparison(left, "=", right) if polarity:
            return [(left <= right, left >= right)]
        case Comparison(left, "=", right):
            return [(left < right,), (left > right,)]
        case Comparison():
            return [(formula if polarity else kernel.negate_inequality(formula),)]
        case And(conjuncts):
            parts = [_to_dnf(conjunct, polarity) for conjunct in conjuncts]
            is_conjunction = polarity
        case Implies(premise, consequence):
            parts = [_to_dnf(premise, not polarity), _to_dnf(consequence, polarity)]
            is_conjunction = not polarity
    return [sum(cubes, ()) for cubes in product(*parts)] if is_conjunction else list(chain(*parts))


def _find_known(goal: Formula, known: dict[int, Theorem]) -> Theorem | None:
    """Return a proof of ``goal`` if it, or each of its conjuncts, is in ``known``."""
    if get_canonical_id(goal) in known or not isinstance(goal, And):
        return known.get(get_canonical_id(goal))
    parts = [_find_known(conjunct, known) for conjunct in goal.conjuncts]
    return kernel.conjoin(*filter(None, parts)) if all(parts) else None


def _collect_atoms(expressions: Iterable[object], atoms: dict[int, Atom]) -> None:
    for expression in expressions:
        assert isinstance(expression, Term)
        for atom_id, atom in search.find_atoms(expression).items():
            if atom_id not in atoms:
                atoms[atom_id] = atom
                _collect_atoms(atom.arguments, atoms)


def _to_clauses(theorem: Theorem) -> list[Clause]:
    context = _Context(linear_sums=False)
    context.add_fact(theorem)
    return context.clauses


@lru_cache(maxsize=10_000)
def _unfold_atom(atom: Atom) -> list[Clause]:
    defined = atom.term
    depth = defined.high - defined.low + 1 if isinstance(defined, Fold) else atom.arguments[0]
    counter = _to_constant(depth)
    if counter is not None and counter < 0:
        return _to_clauses(kernel.unfold(defined))[:1]
    base, step = _to_clauses(unfold(defined))
    return [base, step] if counter is None else [step if counter else base]


@cache
def _prove_base_case(function: terms.Function) -> Theorem:
    counter, argument = function.parameters
    call = function(counter, argument)
    hints = [kernel.unfold(call)]
    if function is terms.power:
        hints.append(kernel.unfold(terms.natural_power(-counter, 1 / argument)))
    base = equal(call, 1 if function is terms.power else language.exactly(argument, 0))
    return _Context(False, auto_unfold=False).prove_goal(implies(equal(counter, 0), base), hints)


@cache
def _prove_quotient_bounds() -> Theorem:
    """Prove m <= d ceiling_quotient(m, d) < m + d for m >= 0, which is all that ``//`` needs."""
    m, divisor = terms.ceiling_quotient.parameters
    prove = _Context(False, auto_unfold=False).prove_goal

    def build_claim(value: Term) -> Formula:
        multiple = divisor * terms.ceiling_quotient(value, divisor)
        return implies(divisor >= 1, between(value, multiple, value + divisor - 1))

    def unfold_at(value: TermLike) -> list[Theorem]:
        return [kernel.unfold(terms.ceiling_quotient(value, divisor))]

    step = prove(onwards(m, 0, implies(build_claim(m), build_claim(m + 1))), unfold_at(m + 1))
    base = prove(build_claim(to_term(0)), unfold_at(0))
    if_nonnegative = instantiate_all(kernel.induction(m, to_term(0), build_claim(m), base, step), m)
    for_all_signs = kernel.conjoin(if_nonnegative, kernel.conjunct(unfold_at(m)[0], 0))
    return kernel.generalise(m, kernel.generalise(divisor, for_all_signs))


def _to_constant(expression: Term) -> int | Fraction | None:
    value = to_polynomial(expression)
    return value.get((), 0) if value.keys() <= {()} else None


@lru_cache(maxsize=10_000)
def _find_unfold_trigger(atom: Atom) -> int | None:
    """Return the id of the atom whose presence unfolds ``atom``; its own id to always unfold."""
    match atom.term:
        case Fold(_, _, low, high):
            counter = high - low
            previous_arguments = [low, high - 1]
        case Call(terms.Recursion() as function, (counter, *others)):
            if function.previous not in function.step.symbols:
                return atom.id
            previous_arguments = [counter - 1, *others]
        case _:
            return None
    value = _to_constant(counter)
    if value is not None and value <= _MAX_UNFOLD_COUNTER:
        return atom.id
    return Atom(atom.replace_arguments(previous_arguments)).id


# Hints about products and equal terms


def unfold(defined: Term) -> Theorem:
    """Return the hint that a sum, product, power or recursion equals its base case or its step.

    Powers and binomial coefficients are not unfolded at a negative counter.

    Parameters
    ----------
    defined : Term

    Returns
    -------
    Theorem

    Raises
    ------
    CertificateError
        If ``defined`` is any other term.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> hint = unfold(total(k, 1, n, w(k)))
    """
    theorem = kernel.unfold(defined)
    if not (isinstance(defined, Call) and defined.function in (terms.power, language.choose)):
        return theorem
    pairs = zip(defined.function.parameters, defined.arguments, strict=True)
    base = kernel.specialise(_prove_base_case(defined.function), dict(pairs))
    return kernel.conjoin(base, kernel.conjunct(theorem, 1))


def positive(*terms: TermLike) -> list[Theorem]:
    """Return the hint that a product is positive if its factors are.

    Parameters
    ----------
    *terms : term or number
        The factors.

    Returns
    -------
    list of Theorem

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> Proof(Statement("s", [x > 0, y > 0], x * y > 0)).conclude("", positive(x, y))
    """
    return [kernel.positive_product(*pair) for pair in _iter_partial_products(terms)]


def nonnegative(*terms: TermLike) -> list[Theorem]:
    """Return the hint that a product is non-negative if its factors are.

    Parameters
    ----------
    *terms : term or number
        The factors.

    Returns
    -------
    list of Theorem

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> Proof(Statement("s", [x >= 1], x * x >= x)).conclude("", nonnegative(x, x - 1))
    """
    rule = _prove_product_sign()
    return [kernel.specialise(rule, {_x: x, _y: y}) for x, y in _iter_partial_products(terms)]


def square(value: TermLike) -> list[Theorem]:
    """Return the hint that the square of ``value`` is non-negative, and positive unless it is 0.

    Parameters
    ----------
    value : term or number

    Returns
    -------
    list of Theorem

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> Proof(Statement("s", [], x**2 + y**2 >= 2 * x * y)).conclude("", square(x - y))
    """
    root = to_term(value)
    return [*positive(root, root), *positive(-root, -root), maybe_equal(root, 0)]


def reciprocal(value: TermLike) -> list[Theorem]:
    """Return the hint that ``1 / value`` has the sign of ``value``, unless that is 0.

    Parameters
    ----------
    value : term or number

    Returns
    -------
    list of Theorem

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> Proof(Statement("s", [x < 0], 1 / x < 0)).conclude("", reciprocal(x))
    """
    x = to_term(value)
    return [*nonnegative(x, -(1 / x)), *nonnegative(-x, 1 / x)]


def _iter_partial_products(factors: Sequence[TermLike]) -> Iterator[tuple[Term, Term]]:
    prefix, *others = map(to_term, factors)
    for factor in others:
        yield prefix, factor
        prefix *= factor


def maybe_equal(left: TermLike, right: TermLike) -> Theorem:
    """Return the hint to branch on the equality of two terms, so that one can replace the other.

    Parameters
    ----------
    left, right : term or number

    Returns
    -------
    Theorem

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> Proof(Statement("s", [between(0, x, 0)], x * y <= 0)).conclude("", maybe_equal(x, 0))
    """
    return kernel.antisymmetry(to_term(left), to_term(right))


def whole_step(inequality: Comparison) -> Theorem:
    """Return the hint that a strict inequality between integers implies a difference >= 1.

    Parameters
    ----------
    inequality : Formula

    Returns
    -------
    Theorem

    Raises
    ------
    CertificateError
        If a side of ``inequality`` is not an integer term.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> hint = whole_step(k > m)
    """
    return kernel.discreteness(kernel.normalize_comparison(inequality)[0])


def replacing(variable: terms.Variable, context: Term, old: TermLike, new: TermLike) -> Theorem:
    """Return the hint that old = new makes ``context`` equal with either as ``variable``.

    Parameters
    ----------
    variable : Variable
    context : Term
        A term that contains ``variable``.
    old, new : term or number

    Returns
    -------
    Theorem

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> hint = replacing(x, tail(n, k, x), p, y)
    """
    return kernel.congruence(variable, context, to_term(old), to_term(new))


# Sums


def termwise(claim: Formula | Fact) -> list[Theorem]:
    """Return the hint that sums a comparison over its index range.

    Parameters
    ----------
    claim : Formula or Fact
        One comparison under ``each``. If it is a formula, the preceding hints must prove it.

    Returns
    -------
    list of Theorem

    Raises
    ------
    InputError
        If ``claim`` has any other form.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> hint = termwise(each(k, 0, n, w(k) >= 0))
    """
    proofs = [claim.theorem] if isinstance(claim, Fact) else []
    formula = claim.theorem.conclusion if isinstance(claim, Fact) else claim
    parts = match_range(formula)
    if not (parts and parts.last is not None and isinstance(parts.claim, Comparison)):
        raise InputError("claim must be a single comparison, as in each(k, first, last, a <= b)")
    difference, relation = kernel.normalize_comparison(parts.claim)
    fold = total(parts.variable, parts.first, parts.last, difference)
    rule = _apply_to_sum(_prove_sum_sign(relation), fold)
    summed = kernel.modus_ponens(rule, kernel.assume(formula))
    return [search.apply_cut(summed, *proofs) if proofs else kernel.discharge(formula, summed)]


def _apply_to_sum(rule: Theorem, fold: Fold, values: terms.Substitution = frozendict()) -> Theorem:
    """Specialise ``rule`` with the body of ``fold`` for f, and its limits for low and high."""
    body = terms.substitute_symbols(fold.body, {fold.index: _f.parameters[0]})
    return kernel.specialise(rule, {_f: body, _low: fold.low, _high: fold.high, **values})


@lru_cache(maxsize=10_000)
def _split_sum(atom: Atom) -> list[Clause]:
    """Split off the first monomial of the sum ``atom``, and factor out its constant part."""
    fold = atom.term
    if not (isinstance(fold, Fold) and fold.operator == "+"):
        return []
    if to_polynomial(fold.body) == {(): 1}:
        return _to_clauses(_apply_to_sum(_prove_sum_of_ones(), fold))
    (constant, varying), *others = list(_iter_monomials(fold)) or [(to_term(1), to_term(0))]
    if not others and to_polynomial(varying) == to_polynomial(fold.body) != {}:
        return []
    rest = sum((weight * factor for weight, factor in others), to_term(0))
    g_body = terms.substitute_symbols(rest, {fold.index: _g.parameters[0]})
    first_sum = replace(fold, body=varying)
    return _to_clauses(_apply_to_sum(_prove_linearity(), first_sum, {_x: constant, _g: g_body}))


def _iter_monomials(fold: Fold) -> Iterator[tuple[Term, Term]]:
    """Yield each monomial of the body of ``fold`` as its factors without and with the index."""
    atoms = search.find_atoms(fold.body)
    for monomial, coefficient in to_polynomial(fold.body).items():
        factors = [atom.term for atom in atoms.values() for _ in range(monomial.count(atom.id))]
        constant = (factor for factor in factors if fold.index not in factor.symbols)
        varying = (factor for factor in factors if fold.index in factor.symbols)
        yield reduce(mul, constant, to_term(coefficient)), reduce(mul, varying, to_term(1))


@cache
def _prove_product_sign() -> Theorem:
    goal = implies(_x >= 0, _y >= 0, _x * _y >= 0)
    return derive_goal(goal, positive(_x, _y), maybe_equal(_x, 0), maybe_equal(_y, 0))


def _build_sum(last: Term, body: TermLike) -> Fold:
    return total(_k, _low, last, body)


@cache
def _prove_sum_of_ones() -> Theorem:
    claim = onwards(_m, _low - 1, equal(_build_sum(_m, 1), _m - _low + 1))
    return instantiate_all(derive_by_induction(claim, linear_sums=False), _high)


@cache
def _prove_linearity() -> Theorem:
    bodies = _x * _f(_k) + _g(_k), _f(_k), _g(_k)

    def build_claim(last: Term) -> Formula:
        combined, f_sum, g_sum = (_build_sum(last, body) for body in bodies)
        return equal(combined, _x * f_sum + g_sum)

    nonempty = derive_by_induction(onwards(_m, _low - 1, build_claim(_m)), linear_sums=False)
    empty = [unfold(_build_sum(_high, body)) for body in bodies]
    return derive_goal(
        build_claim(_high), instantiate_all(nonempty, _high), empty, linear_sums=False
    )


@cache
def _prove_sum_sign(relation: terms.Relation) -> Theorem:
    def build_claim(value: Term) -> Formula:
        return Comparison(value, relation, to_term(0))

    premise = each(_k, _low, _high, build_claim(_f(_k)))
    claim = ForAll(_m, Implies(between(_low - 1, _m, _high), build_claim(_build_sum(_m, _f(_k)))))
    nonempty = derive_by_induction(claim, instantiate_all(kernel.assume(premise), _m + 1))
    full_sum = _build_sum(_high, _f(_k))
    theorem = derive_goal(build_claim(full_sum), instantiate_all(nonempty, _high), unfold(full_sum))
    return kernel.discharge(premise, theorem)
