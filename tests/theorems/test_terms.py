from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.theorems import F, I, Interpretation, J, X, evaluate_term, integer_terms, random_terms

from exactvote.errors import InputError
from exactvote.theorems.language import between, recursion, total
from exactvote.theorems.terms import (
    Abbreviation,
    And,
    Call,
    Comparison,
    Constant,
    Fold,
    ForAll,
    Implies,
    Operation,
    Recursion,
    Unknown,
    Variable,
    power,
    substitute_symbols,
    to_term,
)

ZERO = to_term(0)
REAL_PREVIOUS = Unknown("last", "", ())
INTEGER_PREVIOUS = Unknown("last", "", (), integer=True)
SELF_CALL = Unknown("itself", "", (I,))

ILL_FORMED = {
    "a name that is LaTeX": lambda: Variable(r"\input{x}"),
    "a function's name that is LaTeX": lambda: Unknown("$", "", ()),
    "a float inside a constant": lambda: Constant(0.1),
    "a formula as a term": lambda: to_term(X > 0),
    "a formula in a sum": lambda: Operation(X, "+", X > 0),
    "a formula as an argument": lambda: Call(F, (X > 0,)),
    "a formula as a summand": lambda: Fold("+", I, ZERO, J, X > 0),
    "a formula compared": lambda: Comparison(X > 0, "<", X),
    "a formula as a value": lambda: substitute_symbols(X, {X: X > 0}),
    "a formula as a body": lambda: Abbreviation("a", "a", (), X > 0),
    "a formula as a base": lambda: Recursion("f", "", (I,), X > 0, REAL_PREVIOUS, X),
    "a term in a conjunction": lambda: And((X,)),
    "a term as a premise": lambda: Implies(X, X > 0),
    "a term under a quantifier": lambda: ForAll(I, X),
    "a quantified constant": lambda: ForAll(ZERO, X > 0),
    "an unknown relation": lambda: Comparison(X, "!=", X),
    "an unknown operator": lambda: Operation(X, "%", X),
    "floor division by 0": lambda: I // 0,
    "floor division of a real": lambda: X // 2,
    "a real counter in a statement": lambda: recursion("f", "", (X,), 0, lambda _: 1),
    "an unknown fold": lambda: Fold("-", I, ZERO, J, X),
    "a constant index": lambda: Fold("+", ZERO, ZERO, J, X),
    "a real index": lambda: total(X, 0, 1, X),
    "a real lower limit": lambda: total(I, X, 1, X),
    "a real upper limit": lambda: total(I, 0, J / 2, X),
    "a real exponent": lambda: X**X,
    "too many arguments": lambda: F(1, 2),
    "a repeated parameter": lambda: Abbreviation("a", "a", (I, I), I),
    "a real for an integer": lambda: substitute_symbols(I + 1, {I: to_term(Fraction(1, 2))}),
    "replacing a defined function": lambda: substitute_symbols(X**I, {power: X}),
    "a chained comparison": lambda: 0 <= X <= 1,
    "a real counter": lambda: Recursion("f", "", (X,), ZERO, REAL_PREVIOUS, REAL_PREVIOUS()),
    "a fraction in an integer base": lambda: Recursion("f", "", (I,), X, INTEGER_PREVIOUS, ZERO),
    "a fraction in an integer step": lambda: Recursion("f", "", (I,), ZERO, INTEGER_PREVIOUS, X),
}
CIRCULAR = {
    "f(n) = f(n) + 1": lambda: Recursion("f", "", (I,), ZERO, SELF_CALL, SELF_CALL(I) + 1),
    "the counter passed on": lambda: recursion("f", "", (I,), 0, lambda previous: previous(I) + 1),
    "a recursive base": lambda: Recursion("f", "", (I,), REAL_PREVIOUS() + 1, REAL_PREVIOUS, ZERO),
    "a defined function as the previous value": lambda: Recursion(
        "f", "", (I,), ZERO, Abbreviation("a", "", (), X), X
    ),
}


@pytest.mark.parametrize("case", ILL_FORMED | CIRCULAR)
def test_constructor_rejects_ill_formed_expression(case):
    with pytest.raises(InputError):
        (ILL_FORMED | CIRCULAR)[case]()


def test_recursion_is_immutable():
    defined = recursion("f", "", (I,), 0, lambda previous: previous() + 1)
    with pytest.raises(AttributeError):
        defined.step = defined(I) + 1


def test_equality_operator_error_suggests_equal():
    with pytest.raises(InputError, match=r"equal\(a, b\)"):
        Implies(between(0, X, 1), X == 1)


@given(st.integers(-9, 9), st.integers(1, 4))
def test_floor_division_matches_python(dividend, divisor):
    model = Interpretation(0, {I: dividend})
    assert (evaluate_term(I // divisor, model), evaluate_term(I % divisor, model)) == divmod(
        dividend, divisor
    )


def test_term_reads_float_as_decimal():
    assert to_term(0.6).value == Fraction(3, 5)


@given(random_terms, integer_terms, integer_terms, random_terms, st.integers(0, 99))
def test_substitute_matches_evaluation_with_new_values(expression, i_value, j_value, x_value, seed):
    model = Interpretation(seed)
    values = {I: i_value, J: j_value, X: x_value}
    updated_model = model.copy_with(
        {symbol: evaluate_term(new, model) for symbol, new in values.items()}
    )
    assert evaluate_term(substitute_symbols(expression, values), model) == evaluate_term(
        expression, updated_model
    )


@given(random_terms, random_terms, st.integers(0, 99))
def test_substitute_avoids_capture_when_replacing_function(expression, body, seed):
    (parameter,) = F.parameters
    model = Interpretation(seed)
    body = body + parameter * I
    updated_model = model.copy_with(
        {F: lambda argument: evaluate_term(body, model.copy_with({parameter: argument}))}
    )
    assert evaluate_term(substitute_symbols(expression, {F: body}), model) == evaluate_term(
        expression, updated_model
    )


@given(random_terms, st.integers(0, 99))
def test_integer_term_evaluates_to_integer(expression, seed):
    assert (
        not expression.integer
        or Fraction(evaluate_term(expression, Interpretation(seed))).denominator == 1
    )
