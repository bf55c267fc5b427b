"""The statements of the papers agree with the library, the reference evaluator and sympy."""

from fractions import Fraction
from itertools import islice, pairwise, product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.theorems import evaluate_formula, evaluate_term, to_interpretation

import exactvote as ev
from exactvote import strategies
from exactvote.theorems.catalog import papers
from exactvote.theorems.catalog.registry import FALSE_RESULTS, TRUE_RESULTS
from exactvote.theorems.notation import (
    T,
    all_correct,
    cyclic,
    ell,
    expected_correct,
    is_correct,
    k,
    mass,
    n,
    outcome_count,
    p,
    q,
    r,
    t,
    tail,
    total,
    w,
    x,
)
from exactvote.theorems.refutation.evaluation import Instance
from exactvote.theorems.refutation.sampling import sample_instances

PARTS = [part for result in TRUE_RESULTS.values() for part in result.parts]
few_examples = settings(max_examples=15)


def run_for_parts(*parts):
    return pytest.mark.parametrize("part", parts, ids=lambda part: part.name)


def draw_instance(data, part):
    return next(sample_instances(part, 4, data.draw(st.integers(0, 999))))


def evaluate_table(instance, cell):
    rows, columns = (range(1, instance.values[size] + 1) for size in (n, t))
    return [[instance.evaluate_term(cell(i, j)) for j in columns] for i in rows]


def to_joint(table):
    return ev.Joint.from_rows(list(zip(*table, strict=True)))


@run_for_parts(*PARTS)
def test_example_satisfies_hypotheses_and_conclusion(part):
    model = to_interpretation(Instance.from_statement(part))
    assert all(
        evaluate_formula(formula, model) is True for formula in (*part.hypotheses, part.conclusion)
    )


@run_for_parts(*(result.parts[0] for result in FALSE_RESULTS.values()))
def test_example_refutes_false_claim(part):
    assert evaluate_formula(part.formula, to_interpretation(Instance.from_statement(part))) is False


@run_for_parts(papers.LINEAR_PROFILE, papers.ABOVE_LINEAR, papers.PAIRED_PROFILE, papers.MAJORITY)
@few_examples
@given(st.data())
def test_q_matches_accuracy(part, data):
    instance = draw_instance(data, part)
    accuracies = [instance.values[p]] * instance.values[n]
    assert instance.evaluate_term(part.conclusion.left) == ev.accuracy(
        instance.values[w], accuracies
    )
    assert instance.evaluate_term(part.conclusion.right) == accuracies[0]
    if part is papers.MAJORITY:
        assert ev.Profile(instance.values[w]) == ev.Profile.majority(len(accuracies))


@few_examples
@given(st.integers(1, 4), st.data())
def test_lemma_3_1_matches_accuracy(voter_count, data):
    profile, accuracies = data.draw(
        st.tuples(strategies.profiles(voter_count), strategies.accuracies(voter_count))
    )
    for part, p_value, expected in (
        (papers.ANY_ACCURACIES, accuracies, accuracies),
        (papers.EQUAL_ACCURACIES, accuracies[0], accuracies[:1] * voter_count),
    ):
        instance = Instance.from_statement(part, {"n": voter_count, "w": profile, "p": p_value})
        assert set(map(instance.evaluate_term, part.conclusion.parts)) == {
            ev.accuracy(profile, expected)
        }


@pytest.mark.parametrize("voters", range(1, 6))
def test_lemma_3_1_enumerates_each_outcome_once(voters):
    evaluate = Instance({}).evaluate_term
    enumerated = [
        tuple(evaluate(is_correct(voters, voter + 1, outcome + 1)) for voter in range(voters))
        for outcome in range(evaluate(outcome_count(voters)))
    ]
    assert sorted(enumerated) == list(product((0, 1), repeat=voters))


@run_for_parts(papers.INCREASING_TAIL, papers.REPEATED_RUNS)
@few_examples
@given(st.data())
def test_tails_match_threshold_accuracy(part, data):
    instance = draw_instance(data, part)
    run_count = instance.values[t]
    threshold = instance.values[ell]
    comparison = (
        part.conclusion if part is papers.INCREASING_TAIL else part.conclusion.parts[0].premise
    )
    for side in comparison.parts:
        accuracies = [instance.evaluate_term(side.arguments[2])] * run_count
        assert instance.evaluate_term(side) == ev.accuracy(
            ev.Profile.threshold(run_count, threshold), accuracies
        )


@run_for_parts(papers.LINEAR_TABLE, papers.SUCCESS_BOUND, papers.FAILURE_BOUND)
@few_examples
@given(st.data())
def test_sum_bounds_enclose_extremal_tables(part, data):
    instance = draw_instance(data, part)
    profile = instance.values[w]
    table = instance.values[T]
    case_count = instance.values[t]
    assert instance.evaluate_term(expected_correct) == case_count * ev.accuracy(
        profile, to_joint(table)
    )
    min_value, max_value = (
        ev.extremal_table(profile, list(map(sum, table)), case_count, goal).value
        for goal in ("min", "max")
    )
    bound = instance.evaluate_term(part.conclusion.right)
    holds_by_relation = {
        "=": min_value == bound == max_value,
        "<=": max_value <= bound,
        ">=": min_value >= bound,
    }
    assert holds_by_relation[part.conclusion.relation]


@run_for_parts(papers.BALANCED_BOUND, papers.PRODUCT_BOUND)
@few_examples
@given(st.data())
def test_product_bounds_enclose_extremal_tables(part, data):
    instance = draw_instance(data, part)
    row_sums = list(map(sum, instance.values[T]))
    best = ev.extremal_table(instance.values[w], row_sums, instance.values[t], "max", "product")
    assert instance.evaluate_term(all_correct) <= best.value
    if part is papers.BALANCED_BOUND:
        assert best.value == instance.evaluate_term(papers.balanced_value)
    else:
        assert best.value ** instance.values[papers.k_0] <= instance.evaluate_term(
            part.conclusion.right
        )


@run_for_parts(
    papers.SUCCESS_ATTAINED,
    papers.FAILURE_ATTAINED,
    papers.BALANCED_ATTAINED,
    papers.PRODUCT_ATTAINED,
)
def test_cyclic_table_is_extremal_in_examples(part):
    instance = Instance.from_statement(part)
    is_sum = part in (papers.SUCCESS_ATTAINED, papers.FAILURE_ATTAINED)
    row_sums = list(map(sum, evaluate_table(instance, cyclic)))
    goal = "min" if part is papers.FAILURE_ATTAINED else "max"
    best = ev.extremal_table(
        instance.values[w], row_sums, instance.values[t], goal, "sum" if is_sum else "product"
    )
    assert best.value == instance.evaluate_term(
        papers.cyclic_expectation if is_sum else papers.cyclic_all_correct
    )


@few_examples
@given(strategies.joints(3), strategies.profiles(4, monotone=True), strategies.probabilities())
def test_threshold_matches_break_even(joint, extended, new_accuracy):
    profile = [(low + high) / 2 for low, high in pairwise(extended)]
    bindings = {"n": 3, "d": joint.law, "w": profile, "v": extended, "p": new_accuracy}
    instance = Instance.from_statement(papers.BREAK_EVEN, bindings)
    extension = ev.extend(profile, joint, new_accuracy, extended)
    assert instance.evaluate_term(papers.q_old) == ev.accuracy(profile, joint)
    assert tuple(extension.independent) == (instance.evaluate_term(papers.q_new),) * 2
    if instance.satisfies_all(papers.BREAK_EVEN.hypotheses):
        assert extension.break_even == instance.evaluate_term(papers.loss / papers.sensitivity)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_gale_ryser_condition_matches_feasibility(row_sums, random):
    column_indices = [random.choice([0, 0, 0, 1, 1, 2, 3]) for _ in range(sum(row_sums))]
    column_sums = sorted(map(column_indices.count, range(4)), reverse=True)
    bindings = {"n": len(row_sums), "t": 4, "r": row_sums, "s": column_sums}
    instance = Instance.from_statement(papers.SUFFICIENCY, bindings)
    if instance.satisfies_all(papers.SUFFICIENCY.hypotheses):
        assert list(ev.gale_ryser(row_sums, column_sums).row_sums) == row_sums
        table = evaluate_table(instance, papers.greedy_table.cell)
        assert list(map(sum, zip(*table, strict=True))) == column_sums
    else:
        with pytest.raises(ev.InfeasibleError):
            ev.gale_ryser(row_sums, column_sums)


@few_examples
@given(st.data())
def test_cyclic_table_has_equal_rows_and_given_columns(data):
    instance = draw_instance(data, papers.EQUAL_ROWS_TABLE)
    table = evaluate_table(instance, papers.get_cyclic_entry)
    assert {entry for row in table for entry in row} <= {0, 1}
    assert set(map(sum, table)) == {instance.values[r]}
    assert tuple(map(sum, zip(*table, strict=True))) == instance.values[papers.columns]


@few_examples
@given(strategies.profiles(3), strategies.accuracies(3))
def test_certificates_satisfy_lp_duality(profile, accuracies):
    bounds = ev.bounds(profile, accuracies)
    outcomes = [tuple(mask >> voter & 1 for voter in range(3)) for mask in range(8)]
    for name, part in (("min", papers.LOWER_DUAL), ("max", papers.UPPER_DUAL)):
        side = getattr(bounds, name)
        (constant, *duals) = bounds.certificate()[name]["dual"]
        probabilities = dict(side.witness.to_joint().items())
        table = list(zip(*outcomes, strict=True))
        bindings = {"n": 3, "t": 8, "p": accuracies, "A": table, "T": table, "w": profile}
        bindings |= {
            "y_0": constant,
            "y": duals,
            "c": [probabilities.get(outcome, 0) for outcome in outcomes],
        }
        instance = Instance.from_statement(
            part, bindings | {"f": [profile[sum(outcome)] for outcome in outcomes]}
        )
        assert instance.satisfies_all(part.hypotheses)
        assert list(map(instance.evaluate_term, part.conclusion.parts)) == [side.value] * 2
        projected = Instance.from_statement(papers.PROJECTION, bindings)
        assert [projected.evaluate_term(papers.count_pmf(count)) for count in range(4)] == list(
            side.law
        )


@few_examples
@given(st.data())
def test_lifted_table_has_given_distribution(data):
    instance = draw_instance(data, papers.LIFTING)
    joint = to_joint(
        evaluate_table(instance, lambda voter, case: papers.transposed_greedy.cell(case, voter))
    )
    proportions = [
        instance.evaluate_term(papers.histogram(count) / t) for count in range(joint.n + 1)
    ]
    assert list(joint.law) == proportions


@run_for_parts(*PARTS)
def test_oracle_confirms_sampled_instances(part):
    samples = list(islice(sample_instances(part, 3), 4))
    assert len(samples) == 4
    for instance in samples:
        model = to_interpretation(instance)
        assert all(
            evaluate_formula(formula, model) is True
            for formula in (*part.hypotheses, part.conclusion)
        )
        assert instance.evaluate_formula(part.formula)


@pytest.mark.parametrize("size", range(1, 13))
def test_sympy_confirms_identities(size):
    _, p_symbol, x_symbol, *generators = sympy.ring(
        f"p y w:{size + 1} d:{size + 1} v:{size + 2}", sympy.QQ
    )
    profile = generators[: size + 1]
    distribution = generators[size + 1 : 2 * size + 2]
    extended = generators[2 * size + 2 :]
    values = {
        n: size,
        p: p_symbol,
        x: x_symbol,
        w: profile,
        papers.d: distribution,
        papers.v: extended,
    }
    symbolic = Instance(values)
    evaluate = symbolic.evaluate_term
    terms = [
        sympy.binomial(size, c) * p_symbol**c * (1 - p_symbol) ** (size - c)
        for c in range(size + 1)
    ]
    assert evaluate(q) == sum(
        weight * probability for weight, probability in zip(profile, terms, strict=True)
    )
    linear = symbolic.assign_symbol(w, tuple(Fraction(count, size) for count in range(size + 1)))
    assert linear.evaluate_formula(papers.LINEAR_PROFILE.conclusion)
    paired = total(
        k, 0, n, (w(k) - k / n) * mass(n, k, p) + (w(n - k) - (n - k) / n) * mass(n, n - k, p)
    )
    assert evaluate(paired) == evaluate(2 * (q - p))
    assert evaluate(papers.q_new - papers.q_old) == evaluate(p * papers.sensitivity - papers.loss)
    for threshold in range(1, size + 1):
        # The derivative is positive on (0, 1), as Lemma 3.2 requires.
        slope = evaluate(tail(n, threshold, p)).diff(p_symbol)
        assert slope == evaluate(n * mass(n - 1, threshold - 1, p))


def test_instance_values_match_oracle():
    instance = Instance.from_statement(papers.PRODUCT_BOUND)
    sides = papers.PRODUCT_BOUND.conclusion.parts
    assert [instance.evaluate_term(side) for side in sides] == [
        evaluate_term(side, to_interpretation(instance)) for side in sides
    ]
