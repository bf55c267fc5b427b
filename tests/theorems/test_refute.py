import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
from oracles.theorems import evaluate_formula, to_interpretation

import exactvote as ev
from exactvote import strategies
from exactvote.theorems.catalog.registry import FALSE_RESULTS, TRUE_RESULTS
from exactvote.theorems.language import (
    at_least,
    between,
    both,
    choose,
    each,
    either,
    equal,
    exactly,
    family,
    implies,
    integers,
    onwards,
    reals,
    recursion,
    total,
    unequal,
)
from exactvote.theorems.notation import i, k, m, n, p, q, tail, w
from exactvote.theorems.prover.tactics import derive_goal
from exactvote.theorems.refutation.evaluation import Instance
from exactvote.theorems.refutation.search import strip_quantifiers
from exactvote.theorems.refute import search
from exactvote.theorems.statement import Statement
from exactvote.theorems.terms import to_term

a, b = integers("a b")
x, y = reals("x y")


@pytest.mark.parametrize("name", FALSE_RESULTS)
def test_refute_finds_counterexample_to_every_false_claim(name):
    counterexample = ev.refute(name, instances=10)
    instance = Instance.from_statement(counterexample.statement, counterexample.values)
    assert evaluate_formula(counterexample.statement.formula, to_interpretation(instance)) is False


@pytest.mark.parametrize("name", ["conference-thm-3", "conference-thm-5"])
def test_search_finds_smallest_table_without_example(name):
    counterexample = ev.refute(replace(FALSE_RESULTS[name].parts[0], example={}))
    assert [counterexample.values[size] for size in "nr"] == [2, 1]
    assert counterexample.values["t"] <= 2
    assert counterexample.left > counterexample.right


@pytest.mark.parametrize("name", TRUE_RESULTS)
def test_search_covers_true_results_and_finds_no_counterexample(name):
    outcome = search(name, instances=12)
    assert len(outcome.parts) == len(TRUE_RESULTS[name].parts) and outcome.counterexample is None
    assert all(part.met > 2 for part in outcome.parts)


FIFTH = Fraction(1, 5)
HALF = Fraction(1, 2)
proportions = family("z", (1, n))
accuracy = family("z", (1, 5))
distribution = recursion(
    "d",
    "d",
    (i, k),
    exactly(k, 0),
    lambda d: accuracy(i) * d(k - 1) + (1 - accuracy(i)) * d(k),
    integer=False,
)
is_majority = each(k, 0, n, implies(2 * k > n, equal(w(k), 1)), implies(2 * k <= n, equal(w(k), 0)))
HARD_COUNTEREXAMPLES = {
    "a gain, by a tail": ([m >= 0], tail(2 * m + 1, m + 1, p) - p <= FIFTH, {"m": 4}),
    "a gain, by a profile": ([is_majority], q <= p + FIFTH, {"n": 9}),
    "the central coefficient": ([], onwards(a, 0, choose(2 * a, a) >= 4**a / 5), {"a": 8}),
    "the harmonic sum": ([], total(k, 1, n, 1 / k) <= 5, {"n": 83}),
    "5 voters": (
        [each(i, 1, 5, accuracy(i) > HALF, accuracy(i) < Fraction(3, 4))],
        each(i, 1, 5, total(k, 3, 5, distribution(5, k)) > accuracy(i)),
        {},
    ),
    "a narrow region": (
        [between(0, x, 1), between(0, y, 1)],
        (x - 0.317) ** 2 + (y - 0.772) ** 2 >= 1e-5,
        {},
    ),
    "a probability vector": (
        [each(i, 1, n, proportions(i) >= 0), equal(total(i, 1, n, proportions(i)), 1)],
        total(i, 1, n, proportions(i) ** 2) >= Fraction(1, 4),
        {"n": 5},
    ),
    "two symbols solved jointly": (
        [
            equal(accuracy(1) + accuracy(2), x),
            equal(accuracy(1) - accuracy(2), 3 * x),
            equal(accuracy(2) * 7, 22),
        ],
        x > 0,
        {"x": Fraction(-22, 7)},
    ),
    "or": ([either(equal(x, 3), equal(x, 71))], x < 5, {"x": 71}),
}


@pytest.mark.parametrize("name", HARD_COUNTEREXAMPLES)
def test_refute_finds_counterexamples_that_small_samples_miss(name):
    hypotheses, conclusion, expected_values = HARD_COUNTEREXAMPLES[name]
    counterexample = ev.refute(Statement(name, hypotheses, conclusion))
    assert expected_values.items() <= counterexample.values.items()
    statement = strip_quantifiers(counterexample.statement)
    instance = Instance.from_statement(statement, counterexample.values)
    assert evaluate_formula(statement.formula, to_interpretation(instance)) is False


def test_refute_logs_coverage_when_nothing_is_found(caplog):
    statement = Statement("mine", [between(3, a, 5), both(x > 0, x < 1)], a > x)
    assert ev.refute(statement, instances=30) is None
    assert "mine: 30 instances satisfied the hypotheses, with a from 3 to 5, x from" in caplog.text
    (part,) = search(statement, instances=30).parts
    assert part.ranges["a"] == (3, 5) and 0 < part.ranges["x"][0] < part.ranges["x"][1] < 1


def test_sizes_grow_with_budget():
    statement = Statement("mine", [], n > 0)
    max_sizes = [search(statement, count).parts[0].ranges["n"][1] for count in (20, 400)]
    assert 2 * max_sizes[0] < max_sizes[1]


def test_search_skips_instances_too_large_to_evaluate():
    squares = recursion("g", "g", (i,), 2, lambda previous: previous() * previous())
    (part,) = search(Statement("mine", [], squares(n) > 0), instances=500).parts
    assert 10 < part.ranges["n"][1] < 20


def test_failure_shows_negated_equation_as_disequality():
    assert ev.refute(Statement("mine", [a > 0], unequal(a * a, 49))).failure == "49 != 49"


@pytest.mark.parametrize(
    "claim",
    [
        equal(to_term(2) ** -1, HALF),
        equal(to_term(0) ** 0, 1),
        equal(choose(-1, 0), 1),
        equal(choose(-2, 3), -4),
        equal(choose(2, -1), 0),
        equal(0 * x / 0, 0),
        equal(1 / x - 1 / x, 0),
        w(n + 1) <= w(n + 1),
        equal(total(k, 3, 1, k), 0),
        equal(at_least(HALF, HALF), 1),
    ],
)
def test_search_agrees_with_kernel_on_edge_cases(claim):
    derive_goal(claim)
    assert search(Statement("mine", [], claim), instances=10).counterexample is None


def test_refute_accepts_user_defined_family():
    values = family("z", (1, a))
    claim = Statement(
        "mine", [a >= 1], total(b, 1, a, values(b)) ** 2 >= total(b, 1, a, values(b) ** 2)
    )
    counterexample = ev.refute(claim)
    assert counterexample.values["a"] == 2
    assert counterexample.values["z"][0] * counterexample.values["z"][1] < 0


def test_integers_start_at_bound_of_hypotheses():
    assert ev.refute(Statement("mine", [a >= 50], a < 52)).values == {"a": 52}
    assert ev.refute(Statement("mine", [], a >= 0)).values == {"a": -1}


def test_failure_names_quantified_index():
    counterexample = ev.refute(Statement("mine", [n >= 2], each(k, 0, n, k <= 1)))
    assert counterexample.failure == "2 <= 1 at k = 2"


def test_given_accepts_values_strategies_and_functions():
    sources = {"n": 9, "w": lambda drawn: ev.Profile.majority(drawn["n"])}
    counterexample = ev.refute(
        Statement("mine", [], q >= p), given=sources | {"p": strategies.probabilities()}
    )
    assert counterexample.values["n"] == 9
    assert 0 < counterexample.values["p"] < Fraction(1, 2)
    expected = ev.accuracy(ev.Profile.majority(9), [counterexample.values["p"]] * 9)
    assert counterexample.left == expected


def test_search_is_deterministic_for_each_seed():
    claim = Statement("mine", [], x * x >= 0)
    assert len({str(search(claim, 24, seed=seed)) for seed in (3, 3, 4)}) == 2


def test_refute_leaves_working_directory_empty(tmp_path):
    code = "import exactvote; exactvote.refute('conference-thm-3')"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        (
            Statement("mine", [x > y, y > x], x > 0),
            {"instances": 1},
            "no instance satisfied the hypotheses of mine",
        ),
        (Statement("mine", [a > 1, a < 1], a > 0), {}, "no instance satisfied"),
        (Statement("mine", [], equal(x / x, 1)), {}, "at x = 0: division by zero"),
        (Statement("mine", [], w(n + 1) >= 0), {}, r"subscript \d+ of w is out of range"),
        (Statement("mine", [a < 0, x >= 0], x**a > 0), {}, "division by zero"),
        (Statement("mine", [onwards(a, 0, a >= x)], x <= 0), {}, "both limits"),
        (Statement("mine", [], total(a, 0, 10**30, a) > 0), {}, "range must be at most 10,000"),
        (Statement("mine", [], a > 0), {"given": {"a": 0.5}}, "a must be an integer, got 0.5"),
        (
            Statement("mine", [], q > 0),
            {"given": {"n": 2, "w": [0, 1]}},
            "w must have 3 entries, got 2",
        ),
        ("thm-3.1", {"given": {"N": 3}}, "keys of given must be in 'n', 'p', 'w', got 'N'"),
        ("thm-3.1", {"given": [3]}, r"given must be a mapping .*, got \[3\]"),
        ("thm-3.1", {"instances": 0}, "instances must be an integer >= 1, got 0"),
        ("thm-3.1", {"instances": 10**6}, "instances must be at most 100,000, got 1000000"),
        ("conference-theorem-3", {}, "closest are conference-thm-3"),
    ],
)
def test_refute_rejects_invalid_arguments(statement, options, message):
    with pytest.raises(ev.InputError, match=message):
        ev.refute(statement, **{"instances": 40} | options)


def test_statement_rejects_deeply_nested_sum_with_advice():
    with pytest.raises(ev.LimitError, match="write a long sum with total"):
        Statement("mine", [], sum([x] * 2_000) > 0)


def test_statement_rejects_two_symbols_with_same_name():
    with pytest.raises(ev.InputError, match="must be distinct, got 'x' twice"):
        Statement("mine", [], x > reals("x")[0])
