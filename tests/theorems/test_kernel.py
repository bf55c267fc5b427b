"""Each side condition of a rule is tested with a false theorem that only it excludes."""

from dataclasses import replace
from fractions import Fraction
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.theorems import (
    OPEN_RECURSION,
    F,
    I,
    Interpretation,
    J,
    X,
    evaluate_term,
    evaluate_theorem,
    integer_terms,
    random_terms,
)

from exactvote.errors import ExactVoteError
from exactvote.theorems import kernel
from exactvote.theorems.kernel import (
    InvalidInferenceError,
    Theorem,
    assume,
    farkas,
    get_canonical_id,
    to_polynomial,
    verify_proof,
)
from exactvote.theorems.language import both, choose, implies, onwards, product, recursion, total
from exactvote.theorems.prover.search import find_atoms
from exactvote.theorems.prover.tactics import derive_goal
from exactvote.theorems.terms import Fold, ForAll, equal, to_term

ZERO = to_term(0)
HALF = to_term(Fraction(1, 2))
FALSE = ZERO > 0
TRUE = ZERO >= 0
ONE = {(): 1}


def derive_step(counter, start, claim, next_claim):
    return derive_goal(ForAll(counter, implies(counter >= start, implies(claim, next_claim))))


def induct_over_reals():  # x >= 0 would be 0 or at least 1
    claim = implies(X > 0, X >= 1)
    step = derive_step(X, 0, claim, implies(X + 1 > 0, X + 1 >= 1))
    return kernel.induction(X, ZERO, claim, derive_goal(implies(FALSE, ZERO >= 1)), step)


def induct_from_counter():  # from i = 0 alone: every i is at least 0
    return kernel.induction(I, I, I >= 0, assume(I >= 0), derive_step(I, I, I >= 0, I + 1 >= 0))


class FakeTheorem:
    hypotheses = frozendict()
    conclusion = FALSE


INVALID_INFERENCES = {
    "assuming a term": lambda: assume(X),
    "a premise that is not a theorem": lambda: kernel.conjoin(FakeTheorem()),
    "modus ponens without an implication": lambda: kernel.modus_ponens(
        derive_goal(TRUE), derive_goal(TRUE)
    ),
    "modus ponens with another premise": lambda: kernel.modus_ponens(
        derive_goal(implies(FALSE, FALSE)), derive_goal(TRUE)
    ),
    "a conjunct of an implication": lambda: kernel.conjunct(derive_goal(implies(FALSE, FALSE)), 0),
    "generalising a constrained variable": lambda: kernel.generalise(X, assume(X > 0)),
    "generalising a hidden variable": lambda: kernel.generalise(
        X, assume(OPEN_RECURSION(1, 1) > 0)
    ),
    "instantiating what is not universal": lambda: kernel.instantiate(derive_goal(TRUE), X),
    "a fraction for an integer": lambda: kernel.instantiate(
        kernel.generalise(I, kernel.discreteness(I)), HALF
    ),
    "specialising a constrained variable": lambda: kernel.specialise(assume(X > 0), {X: ZERO}),
    "specialising a constrained function": lambda: kernel.specialise(assume(F(0) > 0), {F: ZERO}),
    "cases with different conclusions": lambda: kernel.cases(X > 0, assume(X > 0), assume(X <= 0)),
    "cases on an equation": lambda: kernel.cases(equal(X, 0), derive_goal(TRUE), derive_goal(TRUE)),
    "induction over the reals": induct_over_reals,
    "induction from the counter": induct_from_counter,
    "induction from a fraction": lambda: kernel.induction(
        I, HALF, I <= HALF, derive_goal(TRUE), derive_step(I, HALF, I <= HALF, I + 1 <= HALF)
    ),
    "induction without a base": lambda: kernel.induction(
        I, ZERO, I > 0, derive_goal(TRUE), derive_step(I, 0, I > 0, I + 1 > 0)
    ),
    "induction without a step": lambda: kernel.induction(I, ZERO, I <= 0, *[derive_goal(TRUE)] * 2),
    "a term from a contradiction": lambda: farkas(X, [ONE], assume(FALSE)),
    "adding an implication": lambda: farkas(FALSE, [ONE], derive_goal(implies(FALSE, FALSE))),
    "a negative weight": lambda: farkas(FALSE, [{(): -1}], derive_goal(to_term(1) >= 0)),
    "a zero weight": lambda: farkas(FALSE, [{(): 0}], derive_goal(to_term(1) > 0)),
    "a weight of unknown sign": lambda: farkas(
        FALSE, [to_polynomial(X + 1), ONE], assume(to_term(1) > 0), assume(X + 1 <= 0)
    ),
    "a float weight": lambda: farkas(  # 1e20 + 1 rounds to 1e20
        FALSE, [{(): 1.0}] * 2, assume(X + 10**20 + 1 > 0), assume(X + 10**20 <= 0)
    ),
    "a sum that is not constant": lambda: farkas(FALSE, [ONE], assume(X >= 1)),
    "a sum that is true": lambda: farkas(FALSE, [ONE], derive_goal(to_term(1) > 0)),
    "zero is at least zero": lambda: farkas(FALSE, [ONE], derive_goal(TRUE)),
    "a discrete real": lambda: kernel.discreteness(X),
    "a discrete quotient": lambda: kernel.discreteness(I / 2),
    "congruence on a function": lambda: kernel.congruence(F, F(1), F.parameters[0], ZERO),
    "a fraction as a subscript": lambda: kernel.congruence(I, F(I), HALF, HALF),
    "unfolding an unknown": lambda: kernel.unfold(F(1)),
}


@pytest.mark.parametrize("case", INVALID_INFERENCES)
def test_rule_rejects_invalid_inference(case):
    with pytest.raises(ExactVoteError):
        INVALID_INFERENCES[case]()


def test_rules_keep_undischarged_hypotheses():
    premise = assume(X > 1)
    other = assume(I > 1)
    universal = assume(ForAll(J, F(J) > 0))
    base = derive_goal(X > 0, premise)
    step = derive_goal(onwards(J, 0, implies(X > 0, X > 0)))
    theorems = [
        kernel.discharge(X > 2, premise),
        kernel.modus_ponens(derive_goal(implies(X > 1, X > 0)), premise),
        kernel.modus_ponens(derive_goal(implies(TRUE, X > 0), premise), derive_goal(TRUE)),
        kernel.conjunct(kernel.conjoin(premise, other), 1),
        kernel.generalise(J, premise),
        kernel.specialise(premise, {J: ZERO}),
        kernel.cases(X > 1, premise, premise),
        kernel.cases(X <= 1, premise, premise),
        kernel.induction(J, ZERO, X > 0, base, step),
        kernel.induction(J, ZERO, TRUE, derive_goal(TRUE), derive_step_from_premise(premise, TRUE)),
    ]
    assert all(get_canonical_id(X > 1) in theorem.hypotheses for theorem in theorems)
    assert kernel.instantiate(universal, I).hypotheses == universal.hypotheses


def derive_step_from_premise(premise, claim):
    goal = onwards(J, 0, implies(claim, claim))
    return farkas(goal, [ONE, ONE], premise, assume(X < 0))


def replace_fields(theorem=None, **changes):
    return replace(theorem or derive_goal(TRUE), **changes)


def build_cyclic_proof():
    theorem = Theorem({}, FALSE, "specialise", ())
    object.__setattr__(theorem, "arguments", (theorem, {}))
    return theorem


FORGERIES = {
    "a proof of another formula": lambda: derive_goal(TRUE),
    "an open hypothesis": lambda: assume(FALSE),
    "a dropped hypothesis": lambda: replace_fields(assume(FALSE), hypotheses={}),
    "a changed conclusion": lambda: replace_fields(conclusion=FALSE),
    "an unknown rule": lambda: Theorem({}, FALSE, "nonexistent", ()),
    "a forged premise": lambda: kernel.specialise(replace_fields(conclusion=FALSE), {}),
    "a cyclic proof": build_cyclic_proof,
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_verify_proof_rejects_forgery(forgery):
    with pytest.raises(InvalidInferenceError):
        verify_proof(FORGERIES[forgery](), FALSE)


def test_farkas_rejects_altered_weights():
    facts = assume(X + I >= 2), assume(2 * X <= 1), assume(I <= 1)
    weights = [2, 1, 2]
    assert farkas(FALSE, [{(): weight} for weight in weights], *facts).conclusion is FALSE
    for altered_index in range(3):
        with pytest.raises(InvalidInferenceError):
            farkas(
                FALSE,
                [{(): weight + (index == altered_index)} for index, weight in enumerate(weights)],
                *facts,
            )


def build_recursive_call(base, step):
    return recursion("f", "", (I,), base, step)(J)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (total(I, 0, 2, F(I)), total(I, 0, 2, F(J))),
        (total(I, 0, 2, F(I)), total(J, 0, 2, F(I))),
        (total(I, 0, 2, F(I)), product(I, 0, 2, F(I))),
        (total(I, 0, 2, F(I)), total(I, 1, 2, F(I))),
        (total(I, 0, 2, F(I)), total(I, 0, 3, F(I))),
        (total(I, 0, 1, total(J, 0, 2, F(I))), total(I, 0, 1, total(J, 0, 2, F(J)))),
        (X / X, to_term(1)),
        (1 / (X + 1), to_term(1)),
        (1 / X, 1 / (X + 1)),
        (
            build_recursive_call(0, lambda previous: previous()),
            build_recursive_call(1, lambda previous: previous()),
        ),
        (
            build_recursive_call(0, lambda previous: previous()),
            build_recursive_call(0, lambda _: I),
        ),
    ],
)
def test_polynomial_distinguishes_different_terms(left, right):
    assert to_polynomial(left) != to_polynomial(right)


def test_canonical_id_distinguishes_different_formulas():
    a = X > 0
    b = X > 1
    formulas = [a, X >= 0, X < 0, X <= 0, equal(X, 0), both(a, b), implies(a, b), implies(b, a)]
    formulas += [ForAll(variable, implies(variable > 0, variable >= 1)) for variable in (I, X)] + [
        ForAll(J, I > 0)
    ]
    formulas.append(ForAll(I, I > 0))
    assert len(set(map(get_canonical_id, formulas))) == len(formulas)


def test_polynomial_ignores_bound_names_and_operand_order():
    assert to_polynomial(total(I, 0, 2, (F(I) + X) / 2)) == to_polynomial(
        total(J, 0, 1 + to_term(1), HALF * X + F(J) * HALF)
    )


seeds = st.integers(0, 99)
unfoldable = st.one_of(
    st.builds(Fold, st.sampled_from("+*"), st.just(I), integer_terms, integer_terms, random_terms),
    st.builds(OPEN_RECURSION, integer_terms, integer_terms),
    st.builds(choose, integer_terms, integer_terms),
    st.builds(pow, random_terms, integer_terms),
)


@given(unfoldable, seeds)
def test_unfold_is_sound(defined, seed):
    assert evaluate_theorem(kernel.unfold(defined), Interpretation(seed)) is True


@given(random_terms, random_terms, integer_terms, integer_terms, seeds)
def test_axioms_are_sound(left, right, old, new, seed):
    axioms = [
        kernel.antisymmetry(left, right),
        kernel.discreteness(old),
        kernel.positive_product(left, right),
        kernel.division(left),
        kernel.congruence(I, left, old, new),
    ]
    assert all(evaluate_theorem(axiom, Interpretation(seed)) is True for axiom in axioms)


@given(random_terms, seeds)
def test_polynomial_evaluates_to_value_of_term(expression, seed):
    model = Interpretation(seed)
    atoms = {
        atom_id: evaluate_term(atom.term, model) for atom_id, atom in find_atoms(expression).items()
    }
    terms = to_polynomial(expression).items()
    expected = sum(weight * prod(map(atoms.get, monomial)) for monomial, weight in terms)
    assert evaluate_term(expression, model) == expected
