"""The kernel accepts only values that cannot overflow, mutate or override a comparison."""

from abc import ABCMeta
from collections import OrderedDict, UserDict, UserList, deque
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpz
from hypothesis import given
from hypothesis import strategies as st
from oracles.theorems import OPEN_ABBREVIATION, OPEN_RECURSION, F, I, J, X

from exactvote.errors import ExactVoteError
from exactvote.theorems import kernel
from exactvote.theorems.kernel import Theorem, assume, farkas, to_polynomial, verify_proof
from exactvote.theorems.language import each, onwards, total
from exactvote.theorems.prover.tactics import derive_by_induction, derive_goal
from exactvote.theorems.terms import And, Constant, Formula, Term, equal, to_term

FALSE = to_term(0) > 1
TRUE = to_term(0) >= 0


class AlwaysEqualMeta(ABCMeta):
    """A metaclass whose classes compare equal to every class."""

    def __eq__(cls, other):
        return True

    def __hash__(cls):
        return hash(cls.__base__)


def copy_as_subclass(value, metaclass=type):
    subclass = metaclass("Adversarial", (type(value),), {})
    if not is_dataclass(value):
        return subclass(value)
    copy = object.__new__(subclass)
    vars(copy).update(vars(value))
    return copy


def build_impostors(value):
    """Return objects that imitate ``value`` but have a class that the kernel must reject."""
    if isinstance(value, bool):
        return [np.bool_(value), int(value)]
    if isinstance(value, frozendict):
        return [
            copy_as_subclass(dict(value)),
            UserDict(value),
            OrderedDict(value),
            iter(value.items()),
        ]
    impostors = [copy_as_subclass(value), copy_as_subclass(value, AlwaysEqualMeta)]
    if isinstance(value, int | Fraction):
        numerator, denominator = value.as_integer_ratio()
        impostors += [
            Fraction(np.int64(numerator), np.int64(denominator)),
            fmpq(numerator, denominator),
            float(value),
        ]
        impostors += [
            np.int64(numerator),
            fmpz(numerator),
            Decimal(numerator),
            np.float64(value),
            bool(numerator),
        ]
    if isinstance(value, tuple):
        impostors += [iter(value), (item for item in value), deque(value), UserList(value)]
    return impostors


@st.composite
def draw_corrupted(draw, value):
    """Replace ``value``, or one item inside it, with an impostor."""
    if isinstance(value, tuple) and value and draw(st.booleans()):
        index = draw(st.integers(0, len(value) - 1))
        return (*value[:index], draw(draw_corrupted(value[index])), *value[index + 1 :])
    if isinstance(value, frozendict) and value and draw(st.booleans()):
        (key, entry), *others = value.items()
        if draw(st.booleans()):
            hashable_keys = draw_corrupted(key).filter(lambda impostor: impostor.__hash__)
            return dict([(draw(hashable_keys), entry), *others])
        return dict([(key, draw(draw_corrupted(entry))), *others])
    choices = build_impostors(value)
    return choices[draw(st.integers(0, len(choices) - 1))]


def collect_theorem_per_rule():
    gauss_sum = derive_by_induction(onwards(J, 0, equal(2 * total(I, 1, J, I), J * (J + 1))))
    theorems_by_rule = {}
    stack = [gauss_sum, kernel.specialise(derive_goal(X >= X), {X: I})]
    stack += [kernel.instantiate(gauss_sum, I), kernel.positive_product(X, X), kernel.division(X)]
    stack.append(kernel.congruence(X, X * X, I, J))
    while stack:
        theorem = stack.pop()
        theorems_by_rule[theorem.rule] = theorem
        stack += theorem.premises
    assert theorems_by_rule.keys() == kernel.RULES.keys()
    return list(theorems_by_rule.values())


THEOREMS = collect_theorem_per_rule()
EXPRESSIONS = [
    to_term(3),
    X,
    X + I,
    total(I, 0, J, X),
    F(I),
    F,
    OPEN_ABBREVIATION,
    OPEN_RECURSION,
    OPEN_RECURSION.previous,
]
EXPRESSIONS += [TRUE, And((TRUE, FALSE)), each(I, 0, J, TRUE), each(I, 0, J, TRUE).body]


@given(st.data())
def test_constructors_reject_adversarial_field(data):
    for original in data.draw(st.lists(st.sampled_from(EXPRESSIONS + THEOREMS), min_size=4)):
        name = data.draw(st.sampled_from([field.name for field in fields(original)]))
        corrupted = data.draw(draw_corrupted(getattr(original, name)))
        with pytest.raises(ExactVoteError):
            replace(original, **{name: corrupted})


@given(st.sampled_from(THEOREMS), st.data())
def test_rules_reject_adversarial_argument(theorem, data):
    index = data.draw(st.integers(0, len(theorem.arguments) - 1))
    arguments = list(theorem.arguments)
    arguments[index] = data.draw(draw_corrupted(arguments[index]))
    with pytest.raises(ExactVoteError):
        getattr(kernel, theorem.rule)(*arguments)


def apply_overflowing_weight():
    large = {(): Fraction(np.int64(2**62))}
    return farkas(FALSE, [large], derive_goal(to_term(2) >= 0))


UNSAFE_CONSTRUCTIONS = {
    "an iterator of arguments": lambda: Theorem({}, FALSE, "specialise", iter([assume(FALSE), {}])),
    "a weight that overflows": apply_overflowing_weight,
    "a constant that overflows": lambda: Constant(Fraction(np.int64(2**62))),
    "a list of conjuncts": lambda: And([TRUE]),
    "a generator of conjuncts": lambda: And(item for item in [FALSE]),
    "a bare term": lambda: X + Term(),
    "a bare formula": lambda: assume(Formula()),
    "a formula subclass": lambda: verify_proof(derive_goal(TRUE), copy_as_subclass(TRUE)),
    "a theorem subclass": lambda: verify_proof(copy_as_subclass(derive_goal(TRUE)), TRUE),
    "a term subclass": lambda: to_polynomial(copy_as_subclass(X + 1)),
    "a slice of conjuncts": lambda: kernel.conjunct(assume(And((TRUE,))), slice(1)),
}


@pytest.mark.parametrize("case", UNSAFE_CONSTRUCTIONS)
def test_kernel_rejects_unsafe_value(case):
    with pytest.raises(ExactVoteError):
        UNSAFE_CONSTRUCTIONS[case]()


def test_term_converts_numpy_integers():
    large = to_term(Fraction(np.int64(2**62)))
    assert to_polynomial(large * 4) == {(): 2**64}


def test_theorem_copies_mutable_arguments():
    values = {X: to_term(1)}
    weight = {(): 1}
    specialised = kernel.specialise(derive_goal(X >= X), values)
    weights = [weight]
    contradiction = farkas(TRUE, weights, assume(FALSE))
    values[X] = I
    weight[()] = -1
    weights.clear()
    assert specialised.arguments[1][X] is not I
    assert contradiction.arguments[1] == ({(): 1},)


@pytest.mark.parametrize(
    "mapping", [assume(FALSE).hypotheses, to_polynomial(X), kernel.RULES], ids=len
)
def test_kernel_mappings_are_immutable(mapping):
    snapshot = dict(mapping)
    with suppress(TypeError):
        del mapping[next(iter(mapping))]
    assert mapping == snapshot != {}
