"""Certificates from the solvers are instances of the duality statements, with equality."""

from fractions import Fraction
from itertools import accumulate, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactvote as ev
from exactvote import strategies
from exactvote.theorems.catalog import duality
from exactvote.theorems.refutation.evaluation import Instance

few_examples = settings(max_examples=10)
for_both_goals = pytest.mark.parametrize(("goal", "sign"), [("min", 1), ("max", -1)])


def evaluate_sides(part, bindings):
    instance = Instance.from_statement(part, bindings)
    assert instance.satisfies_all(part.hypotheses)
    return list(map(instance.evaluate_term, part.conclusion.parts))


def make_interval(probability):
    return max(0, probability - Fraction(1, 20)), min(1, probability + Fraction(1, 10))


def read_certificate(bounds, ranges, goal, sign):
    """Return the bindings of the ``goal`` certificate, with the voters by descending multiplier."""
    side = bounds.certificate()[goal]
    constant, *duals = (sign * Fraction(entry) for entry in side["dual"])
    order = sorted(range(len(ranges)), key=duals.__getitem__, reverse=True)
    outcomes, probabilities = zip(*getattr(bounds, goal).witness.to_joint().items(), strict=True)
    bindings = {"n": len(ranges), "t": len(probabilities), "c": probabilities, "y_0": constant}
    bindings["T"] = [[int(outcome[voter]) for outcome in outcomes] for voter in order]
    bindings["y"] = [duals[voter] for voter in order]
    bindings["a"], bindings["b"] = zip(*(ranges[voter] for voter in order), strict=True)
    bindings["w"] = [sign * Fraction(entry) for entry in side["profile"]]
    return bindings, order, duals[len(ranges) :]


@for_both_goals
@few_examples
@given(strategies.profiles(4), strategies.joints(4))
def test_moment_dual_is_tight_for_certificate(goal, sign, profile, joint):
    ranges = list(map(make_interval, joint.accuracies))
    second = make_interval(
        sum(probability * k * (k - 1) / 12 for k, probability in enumerate(joint.law))
    )
    bounds = ev.bounds(profile, ranges, moments={2: second})
    bindings, _, (moment_dual,) = read_certificate(bounds, ranges, goal, sign)
    bindings |= {"m": 2, "L": [0, second[0]], "U": [1, second[1]], "z": [0, moment_dual]}
    assert evaluate_sides(duality.MOMENT_DUAL, bindings) == [sign * getattr(bounds, goal).value] * 2


@for_both_goals
@few_examples
@given(st.lists(st.integers(1, 4), min_size=3, max_size=3), strategies.accuracies(3))
def test_weight_dual_is_tight_for_certificate(goal, sign, weights, accuracies):
    ranges = list(map(make_interval, accuracies))
    bounds = ev.bounds(ev.Profile.majority(sum(weights)), ranges, weights=weights)
    bindings, order, _ = read_certificate(bounds, ranges, goal, sign)
    infinity = 1 + abs(bindings["y_0"]) + sum(map(abs, bindings["y"]))
    bindings |= {"v": [weights[voter] for voter in order], "W": sum(weights), "P": infinity}
    value = sign * getattr(bounds, goal).value
    assert evaluate_sides(duality.WEIGHT_DUAL, bindings) == [value, value]
    bindings |= {"A": bindings["T"]}
    columns = zip(*bindings["T"], strict=True)
    bindings["f"] = [
        bindings["w"][sum(map(int.__mul__, column, bindings["v"], strict=False))]
        for column in columns
    ]
    assert evaluate_sides(duality.RANGE_DUAL, bindings) == [value, value]


def test_audit_dual_is_tight_for_optimal_duals():
    """The optimal duals attain the minimum accuracy over all labellings with these accuracies."""
    counts = {"aaa": 5, "aab": 2, "aba": 2, "abb": 1}
    correct_counts = [8, 7, 7]
    outcomes = [[int(vote == label) for vote in votes] for votes in counts for label in "ab"]
    table = list(zip(*outcomes, strict=True))
    scores = [int(sum(outcome) > 1) for outcome in outcomes]

    def compute_dot_product(left, right):
        return sum(a * b for a, b in zip(left, right, strict=True))

    splits = product(*([(a, count - a) for a in range(count + 1)] for count in counts.values()))
    labellings = (sum(split, ()) for split in splits)
    feasible = [
        cases
        for cases in labellings
        if [compute_dot_product(cases, row) for row in table] == correct_counts
    ]
    minimizer = min(feasible, key=lambda cases: compute_dot_product(cases, scores))
    bindings = {"n": 3, "t": 8, "m": 4, "s": [1, 1, 2, 2, 3, 3, 4, 4], "T": table, "f": scores}
    bindings |= {"c": [Fraction(cases, 10) for cases in minimizer]}
    bindings["a"] = bindings["b"] = [Fraction(cases, 10) for cases in correct_counts]
    side_values = []
    for duals in product([0, Fraction(1, 2), 1], repeat=3):
        reduced_costs = [
            score - compute_dot_product(duals, outcome)
            for score, outcome in zip(scores, outcomes, strict=True)
        ]
        pattern_duals = list(map(min, reduced_costs[::2], reduced_costs[1::2], strict=False))
        side_values.append(
            evaluate_sides(duality.AUDIT_DUAL, bindings | {"y": duals, "z": pattern_duals})
        )
    assert max(side_values) == [Fraction(7, 10)] * 2


@pytest.mark.parametrize(
    ("profile", "rows", "cases", "goal"),
    [([0, 1, 1, 0, 0], [3, 1, 1, 1], 5, "min"), ([0, 0, 0, 1, 1], [6, 4, 3, 2], 6, "max")],
)
def test_cut_dual_is_tight_for_certificate(profile, rows, cases, goal):
    """The variables are x_2 to x_n, and a row is a constant followed by their coefficients."""
    certificate = ev.extremal_table(profile, rows, cases, goal).certificate()
    cuts = certificate["proof"]["cuts"]
    sign = 1 if goal == "min" else -1
    assert cuts
    free_counts = range(2, len(rows) + 1)
    total_ones = sum(rows)
    forms = {
        "x0": [cases - total_ones, *(k - 1 for k in free_counts)],
        "x1": [total_ones, *(-k for k in free_counts)],
    }
    forms |= {f"x{k}": [0, *(int(k == other) for other in free_counts)] for k in free_counts}
    for j, prefix_sum in enumerate(accumulate(sorted(rows, reverse=True)[:-1]), 1):
        forms[f"s{j}"] = [total_ones - prefix_sum, *(min(k, j) - k for k in free_counts)]
    original_count = len(forms)

    def combine_rows(weights):
        terms = (
            [Fraction(weight) * coefficient for coefficient in forms[name]]
            for name, weight in weights.items()
        )
        return list(map(sum, zip(*terms, strict=True)))

    for index, cut in enumerate(cuts, 1):
        constant, *coefficients = combine_rows(cut["weights"])
        forms[f"c{index}"] = [constant - Fraction(cut["least"]), *coefficients]
    constant, *scores = combine_rows(
        {f"x{k}": sign * Fraction(coefficient) for k, coefficient in enumerate(profile)}
    )
    cut_weights = [{}] * original_count + [cut["weights"] for cut in cuts]
    bindings = {"n": len(forms), "m": original_count, "t": len(free_counts), "f": scores}
    bindings["x"] = [certificate["counts"].get(str(k), 0) for k in free_counts]
    bindings["A"], bindings["b"] = zip(
        *((form[1:], -form[0]) for form in forms.values()), strict=True
    )
    bindings["U"] = [[weights.get(name, 0) for name in forms] for weights in cut_weights]
    bindings["y"] = [certificate["proof"]["shortfall"].get(name, 0) for name in forms]
    assert (
        evaluate_sides(duality.CUT_DUAL, bindings)
        == [sign * Fraction(certificate["value"]) - constant] * 2
    )


@for_both_goals
def test_line_dual_is_tight_for_certificate(goal, sign):
    profile = ev.Profile.majority(5)
    certificate = ev.extremal_table(profile, [9] * 5, 15, goal).certificate()
    low, high = certificate["proof"]["line"]
    sums = [int(k) for k, count in certificate["counts"].items() for _ in range(count)]
    bindings = {"n": 5, "t": 15, "l": 0, "m": 5, "a": low, "b": high, "s": sums}
    bindings["w"] = [sign * probability for probability in profile]
    assert (
        evaluate_sides(duality.LINE_DUAL, bindings)
        == [sign * (high - low) * Fraction(certificate["value"])] * 2
    )
