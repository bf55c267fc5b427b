import pytest
from hypothesis import given
from oracles.theorems import OTHER_I, F, I, J, LatexParser, X, random_terms, split_conjuncts

from exactvote.theorems import proofs  # noqa: F401  (fills SCRIPTS)
from exactvote.theorems.catalog.registry import FALSE_RESULTS, TRUE_RESULTS
from exactvote.theorems.kernel import get_canonical_id, to_polynomial
from exactvote.theorems.language import both, each, either, iff, implies, negated, total, unequal
from exactvote.theorems.printing.latex import (
    collect_functions,
    iter_definitions,
    latex,
    split_lines,
)
from exactvote.theorems.prover.script import SCRIPTS
from exactvote.theorems.terms import to_term


def print_and_parse(formula):
    parser = LatexParser(latex(formula), formula)
    return parser.parse_all(parser.parse_formula)


def list_canonical_ids(*formulas):
    return [get_canonical_id(part) for formula in formulas for part in split_conjuncts(formula)]


@given(random_terms, random_terms, random_terms)
def test_printed_terms_parse_to_same_polynomial(a, b, c):
    for expression in (a * b * c, a - b * c, (a * b) ** J):
        parser = LatexParser(latex(expression), expression)
        if len(parser.scope) == len({I, J, OTHER_I, X} & expression.symbols):  # names are distinct
            assert to_polynomial(parser.parse_all(parser.parse_sum)) == to_polynomial(expression)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (total(I, 0, J, F(I)) * X, r"\left(\sum_{i=0}^{j} f_{i}\right) x"),
        (total(I, 0, J, F(I) + X), r"\sum_{i=0}^{j} (f_{i} + x)"),
        (total(OTHER_I, 0, J, F(I + OTHER_I)), r"\sum_{i'=0}^{j} f_{i + i'}"),
        (X - (I - J), "x - (i - j)"),
        ((-X) ** I, "(-x)^{i}"),
        ((X**I) ** J, "(x^{i})^{j}"),
        (2 * (to_term(1) / 2), r"2 \cdot \frac{1}{2}"),
    ],
)
def test_latex_parenthesizes_by_precedence(expression, expected):
    assert latex(expression) == expected


def test_nested_formulas_round_trip():
    a = X > 0
    b = I >= J
    universal = each(I, 0, J, F(I) > 0)
    formulas = [
        implies(implies(a, b), a),
        implies(a, implies(b, a)),
        implies(universal, iff(a, universal)),
        either(a, both(a, b), universal),
        both(either(a, b), unequal(X, I)),
        negated(both(a, b)),
        implies(either(a, b), negated(a)),
        either(implies(a, b), a),
        negated(either(a, b)),
        both(universal, a),
        each(I, 0, J, both(a, iff(a, b))),
    ]
    for formula in formulas:
        assert list_canonical_ids(print_and_parse(formula)) == list_canonical_ids(formula)


def test_every_formula_of_worked_proofs_round_trips():
    statements = [
        part for result in (TRUE_RESULTS | FALSE_RESULTS).values() for part in result.parts
    ]
    formulas = []
    for statement in [*statements, *SCRIPTS]:
        formulas += [*statement.hypotheses, statement.conclusion]
    for theorem in SCRIPTS.values():
        formulas += [line.theorem.conclusion for line in theorem.proof.lines]
    collected = {}
    for formula in formulas:
        collect_functions(formula, collected)
    for function in collected:
        formulas += iter_definitions(function, list(collected))
    assert len(formulas) > 500
    for formula in formulas:
        parsed = map(print_and_parse, split_lines(formula))
        assert list_canonical_ids(*parsed) == list_canonical_ids(formula), latex(formula)
