from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.theorems import F, I, Interpretation, J, X, evaluate_theorem, integer_terms

from exactvote.theorems.kernel import InvalidInferenceError, verify_proof
from exactvote.theorems.language import (
    both,
    choose,
    each,
    either,
    iff,
    implies,
    maximum,
    minimum,
    negated,
    onwards,
    reals,
    total,
    unequal,
)
from exactvote.theorems.prover.tactics import (
    derive_by_induction,
    derive_goal,
    nonnegative,
    reciprocal,
    square,
    termwise,
)
from exactvote.theorems.terms import Comparison, equal, to_term

(Y,) = reals("y")


@pytest.mark.parametrize(
    ("goal", "hints"),
    [
        (implies(I > J, I >= J + 1), []),
        (implies(equal(I, J), equal(X * F(I), X * F(J))), []),
        (implies(X > 0, equal(F(0) / X * X, F(0))), []),
        (equal(minimum(I, J), minimum(J, I)), []),
        (equal(total(I, 1, J, X * F(I) - F(I)), (X - 1) * total(I, 1, J, F(I))), []),
        (equal(maximum(X, Y) + minimum(X, Y), X + Y), []),
        (equal(2 * maximum(X, Y), X + Y + abs(X - Y)), []),
        (abs(X + Y) <= abs(X) + abs(Y), []),
        (implies(maximum(I, J) > 0, maximum(I, J) >= 1), []),
        (iff(unequal(X, Y), either(X < Y, X > Y)), []),
        (iff(negated(both(X > 0, Y > 0)), either(X <= 0, Y <= 0)), []),
        (implies(either(equal(X, 0), equal(X, 1)), equal(X * X, X)), []),
        (implies(unequal(I, 0), abs(I) >= 1), []),
        (implies(unequal(X, 0), X**2 > 0), square(X)),
        (either(each(I, 1, J, X > 0), X <= 0), []),
        (implies(either(each(I, 1, J, F(I) > 1), J < 1), each(I, 1, J, F(I) > 0)), []),
        (equal(to_term(2) ** -1, to_term(1) / 2), []),
        (equal(to_term(-2) ** -3, to_term(-1) / 8), []),
        (equal(to_term(0) ** 0, 1), []),
        (equal(choose(4, 2), 6), []),
        (equal(choose(-2, 3), -4), []),
        (implies(unequal(X, 0), equal(Y / X * X, Y)), []),
        (implies(X < 0, 1 / X < 0), reciprocal(X)),
        (equal((2 * I + 1) // 2, I), []),
        (either(equal(I % 2, 0), equal(I % 2, 1)), []),
        (equal(to_term(-7) // 3, -3), []),
        (X * X >= 0, [nonnegative(X, X), nonnegative(-X, -X)]),
        (total(I, 1, J, I) >= 0, termwise(each(I, 1, J, I >= 0))),
    ],
)
def test_derive_proves_true_goal(goal, hints):
    assert verify_proof(derive_goal(goal, hints), goal) > 1


@pytest.mark.parametrize(
    "goal",
    [
        implies(X > 0, X >= 1),
        equal(X / X, 1),
        equal(total(I, 1, J, 1), J),
        equal(F(I), F(J)),
        equal(to_term(2) ** -1, 1),
        implies(I < 0, equal(X**I, 1)),
        equal(choose(-1, 1), 0),
        either(X > 0, X < 0),
        unequal(X, Y),
        abs(X) > 0,
    ],
)
def test_derive_rejects_false_goal(goal):
    with pytest.raises(InvalidInferenceError):
        derive_goal(goal)


def test_derive_by_induction_proves_only_true_claim():
    gauss_sum = onwards(J, 0, equal(2 * total(I, 1, J, I), J * (J + 1)))
    assert verify_proof(derive_by_induction(gauss_sum), gauss_sum) > 1
    with pytest.raises(InvalidInferenceError):
        derive_by_induction(onwards(J, 0, equal(2 * total(I, 1, J, I), J * J)))


sides = (
    integer_terms
    | st.builds(F, integer_terms)
    | st.builds(lambda factor: factor * X, integer_terms)
)
comparisons = st.builds(Comparison, sides, st.sampled_from(["<", "<=", "="]), sides)


claims = comparisons | st.builds(either, comparisons, comparisons) | comparisons.map(negated)


@given(st.lists(claims, min_size=2, max_size=5))
def test_derive_is_sound_on_random_implications(formulas):
    with suppress(InvalidInferenceError):
        theorem = derive_goal(implies(*formulas))
        assert all(evaluate_theorem(theorem, Interpretation(seed)) is True for seed in range(20))
