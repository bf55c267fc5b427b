import json
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from oracles.audit import BINARY_ROWS, VOTER_NAMES, build_votes, solve_by_enumeration

import exactvote as ev
from exactvote import ContradictionError, audit
from exactvote.data.audit import problem as problem_module
from exactvote.data.audit import result as result_module
from exactvote.data.rules.label_methods import Confusion, Plurality
from exactvote.extremal import audit_lp, audit_solver

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OPEN_CLASS_ROWS = ["aaa"] * 3 + ["aab"] * 2 + ["abb", "abc", "a-b"]


class RandomProblem(NamedTuple):
    rows: list[str]
    ranges: list[tuple[Fraction, Fraction]]
    rule: ev.Rule
    classes: int | list[str] | None
    labels: str


def map_voters(values):
    return dict(zip(VOTER_NAMES, values, strict=False))


def get_interval(result):
    return result.min.value, result.max.value


def draw_rule(rng, n):
    kind = rng.choice(["plurality", "weighted", "closed", "confusion"])
    if kind == "plurality":
        return ev.Rule(Plurality(), strict=rng.random() < 0.3, min_margin=rng.choice([0, 0, 1, 2]))
    max_weight = 1 if kind == "confusion" else 3
    weights = {
        name: rng.randint(0, max_weight) for name in [*VOTER_NAMES[: rng.randint(1, n)], "absent"]
    }
    rule = ev.Rule(Plurality(), weights | {"u": 1}, rng.randint(0, 1))
    rule = replace(rule, strict=rng.random() < 0.3, min_margin=rng.choice([0, 0, 0, 1, 2]))
    classes = rng.choice([("a", "b"), ("c", "a"), ("b", "a", "d")])
    if kind != "confusion":
        return replace(rule, classes=classes) if kind == "closed" else rule

    def draw_row():
        return tuple(rng.randint(0, 3) for _ in classes)

    tables = {name: tuple(draw_row() for _ in classes) for name in weights}
    method = Confusion(classes, draw_row(), tables, tuple(draw_row() for _ in classes))
    # Under a quorum the oracle scores a tie by its random draw, not its mean, so exclude ties.
    return replace(
        rule, method=method, classes=classes, min_margin=rule.min_margin or int(rule.strict)
    )


def draw_problem(rng):
    n = rng.randint(1, 4)
    case_count = rng.randint(1, 7)
    classes, labels = rng.choice(
        [(None, "abcde"), (None, "abcde"), (4, "abcd"), (["a", "b"], "ab"), (["d", "a"], "ad")]
    )
    rule = draw_rule(rng, n)
    alphabet = rng.choice(["ab", "abc", "aabc-"])
    if rule.classes is None and alphabet == "ab" and rng.random() < 0.6:
        classes = 2
        labels = "ab"
    rows = ["a" * n] + ["".join(rng.choices(alphabet, k=n)) for _ in range(case_count - 1)]
    truth = [rng.choice([t for t in row if t in labels] or labels) for row in rows]
    ranges = []
    for voter in range(n):
        correct_count = sum(row[voter] == t for row, t in zip(rows, truth, strict=True))
        accuracy = Fraction(correct_count, case_count)
        if rng.random() < 0.2:
            accuracy = Fraction(rng.randint(0, 6), 6)
        below, above = (Fraction(rng.choice([0, 0, 1, 2, 5]), 11) for _ in range(2))
        ranges.append((max(accuracy - below, 0), min(accuracy + above, 1)))
    return RandomProblem(rows, ranges, rule, classes, labels)


def check_against_oracle(seed):
    rows, ranges, rule, classes, labels = draw_problem(random.Random(seed))
    expected = solve_by_enumeration(rows, ranges, rule, labels)
    if expected is None:
        with pytest.raises(ContradictionError) as raised:
            audit(build_votes(rows), map_voters(ranges), classes, rule)
        error = raised.value
        assert ev.verify(json.loads(json.dumps(error.certificate()))) is None
        assert error.at_least > error.at_most
        for name, (low, high) in error.possible.items():
            for end, outside in (low, low - Fraction(1, 10**6)), (high, high + Fraction(1, 10**6)):
                feasible = map_voters(ranges) | {name: (end, end)}
                infeasible = map_voters(ranges) | {name: (outside, outside)}
                assert solve_by_enumeration(rows, list(feasible.values()), rule, labels)
                assert not solve_by_enumeration(rows, list(infeasible.values()), rule, labels)
        return "contradiction"
    result = audit(build_votes(rows), map_voters(ranges), classes, rule)
    assert get_interval(result) == expected
    assert ev.verify(json.loads(json.dumps(result.certificate()))) == expected
    for voter, (name, lead) in enumerate(result.leads.items()):
        low, high = solve_by_enumeration(rows, ranges, rule, labels, voter)
        assert lead[:3] == (low, high, True)
        assert (name in result.beats, name in result.trails) == (low > 0, high < 0)
    answered_count = int(rule.mark_decided(rule.build_tally(build_votes(rows))).sum())
    assert result.answered == Fraction(answered_count, len(rows))
    return "trails" if result.trails else "beats" if result.beats else "neither"


def test_audit_matches_oracle_for_every_rule_type():
    outcomes = Counter(map(check_against_oracle, range(120)))
    assert len(outcomes) == 4 and min(outcomes.values()) >= 3


def test_audit_matches_oracle_when_solved_in_rounds(monkeypatch):
    monkeypatch.setattr(audit_lp, "_MAX_SINGLE_ROUND_ROWS", -1)
    monkeypatch.setattr(audit_lp, "_INITIAL_MOVE_COUNT", 1)
    for seed in range(200, 230):
        check_against_oracle(seed)


def test_audit_matches_oracle_when_basis_is_incorrect_and_hashes_collide(monkeypatch):
    def find_incorrect_basis(lp, costs, penalty, start):
        reversed_lp = replace(lp, ranges=lp.ranges[::-1])
        return audit_lp.find_float_basis(reversed_lp, -costs, penalty, start)

    monkeypatch.setattr(audit_solver, "find_float_basis", find_incorrect_basis)
    monkeypatch.setattr(audit_solver, "_PATTERNS_PER_ROUND", 1)
    monkeypatch.setattr(problem_module, "mix_hashes", lambda keys, _: 0 * keys)
    for seed in range(240, 270):
        check_against_oracle(seed)


def test_audit_reproduces_worked_examples():
    result = audit(build_votes(BINARY_ROWS), map_voters([0.8, 0.7, 0.7]), 2)
    assert get_interval(result) == (Fraction(7, 10), Fraction(9, 10))
    ranges = map_voters([("5/8", "3/4"), ("1/2", "5/8"), ("3/8", "1/2")])
    result = audit(build_votes(OPEN_CLASS_ROWS), ranges)
    assert get_interval(result) == (Fraction(23, 48), Fraction(35, 48))
    with pytest.raises(ev.InfeasibleError) as raised:
        audit(build_votes(BINARY_ROWS), map_voters([0.9] * 3), 2)
    assert str(raised.value).endswith(
        "the accuracy of 'v' plus that of 'w' is at most 1.6 on these cases, but the stated "
        "accuracies require at least 1.8"
    )


def test_contradiction_reports_feasible_range():
    with pytest.raises(
        ContradictionError, match=r"'w' has accuracy 50\.0% to 70\.0%, not"
    ) as raised:
        audit(build_votes(BINARY_ROWS), map_voters([(0, 1), 0.9, 0.9]), 2)
    assert raised.value.to_dict()["possible"]["w"] == ["1/2", "7/10"]


@pytest.mark.parametrize("epsilon", [Fraction(1, 10**12), Fraction(1, 10**40)])
def test_audit_is_exact_at_feasibility_boundary(epsilon):
    votes = build_votes(BINARY_ROWS)
    inside = [(0, 1), (Fraction(4, 5), Fraction(4, 5)), (Fraction(4, 5) - epsilon,) * 2]
    expected = solve_by_enumeration(BINARY_ROWS, inside, ev.Rule(Plurality()), "ab")
    assert get_interval(audit(votes, map_voters(inside), 2)) == expected
    with pytest.raises(ContradictionError, match="may be a rounding error") as raised:
        audit(votes, map_voters([(0, 1), Fraction(4, 5), Fraction(4, 5) + epsilon]), 2)
    assert ev.verify(raised.value.certificate()) is None


def test_audit_applies_quorum_to_each_tied_label():
    table = ((1, 0), (0, 2))
    method = Confusion(("a", "b"), (0, 0), map_voters([table] * 3), table)
    rule = ev.Rule(method, map_voters([1] * 3), classes=("a", "b"), strict=True)
    result = audit(build_votes(["aab"] * 9), map_voters([(0, 1)] * 3), 2, rule)
    assert ev.verify(result.certificate()) == (0, Fraction(1, 2))
    assert result.answered == Fraction(1, 2)


@pytest.mark.parametrize("seed", range(40))
def test_witness_attains_bound(seed):
    rows, ranges, rule, classes, labels = draw_problem(random.Random(seed))
    votes = build_votes(rows)
    try:
        result = audit(votes, map_voters(ranges), classes, rule)
    except ContradictionError:
        ranges = [(0, 1)] * len(ranges)
        result = audit(votes, map_voters(ranges), classes, rule)
    for bound in result.min, result.max:
        proportions = Counter()
        hits = Counter()
        score = 0
        for case, label, proportion in bound.witness:
            row = rows[votes.cases.index(case)]
            assert proportion > 0 and (label is None or label in labels)
            proportions[case] += proportion
            hits.update({voter: proportion for voter, answer in enumerate(row) if answer == label})
            labelled = build_votes(rows, [label or "e"] * len(rows))
            tie_count = rule.score_votes(labelled)[votes.cases.index(case)]
            score += proportion / int(tie_count) if tie_count else 0
        assert proportions == dict.fromkeys(votes.cases, 1) and score == bound.value * len(rows)
        for voter, (low, high) in enumerate(ranges):
            assert low <= Fraction(hits[voter], len(rows)) <= high


def simulate_votes(case_count, n, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(4, size=(case_count, 1))
    is_correct = rng.random((case_count, n)) < np.linspace(0.4, 0.9, n)
    votes = ev.Votes.from_labels(
        np.where(is_correct, truth, rng.integers(4, size=is_correct.shape)), truth[:, 0]
    )
    measurement = ev.measure(votes)
    ranges = [(p - Fraction(1, 100), p + Fraction(1, 100)) for p in measurement.accuracies]
    return votes, dict(zip(votes.voters, ranges, strict=True)), measurement


def test_large_audit_contains_true_accuracy_without_pivoting(monkeypatch):
    monkeypatch.delattr(audit_solver, "_solve_by_pivoting")
    votes, ranges, measurement = simulate_votes(3_000, 9)
    result = audit(votes, ranges, 4)
    low, high = ev.verify(result.certificate())
    assert low <= measurement.accuracy <= high and high - low < Fraction(1, 4)


def test_audit_reports_open_leads_when_budget_is_exhausted(monkeypatch):
    votes, ranges, _ = simulate_votes(200, 7)
    sharp_leads = audit(votes, ranges).leads
    monkeypatch.setattr(result_module, "_LEAD_SIGN_BUDGET", 0)
    result = audit(votes, ranges)
    assert ev.verify(result.certificate()) == get_interval(result)
    assert "undetermined" in str(result) and "*" in str(result)
    for name, lead in result.leads.items():
        assert lead.low <= sharp_leads[name].low <= sharp_leads[name].high <= lead.high
        assert lead.verdict in ("open", sharp_leads[name].verdict)
    assert {name: result.lead(name) for name in ranges} == sharp_leads == result.leads


def test_audit_is_exact_for_ties_of_every_size():
    rows = [[*range(size), *[None] * (47 - size)] for size in range(1, 48)]
    votes = ev.Votes.from_labels(rows)
    result = audit(votes, dict.fromkeys(votes.voters, (0, 1)) | {votes.voters[0]: (0.5, 1)})
    expected = sum(Fraction(1, 47 * size) for size in range(1, 48))
    assert ev.verify(result.certificate())[1] == expected


def test_audit_ignores_reference():
    ranges = map_voters([(0.6, 0.9)] * 3)
    with_truth = audit(build_votes(BINARY_ROWS, list("zzzzzyyyyy")), ranges, 2)
    assert with_truth.certificate() == audit(build_votes(BINARY_ROWS), ranges, 2).certificate()


def test_audit_scales_ranges_by_response_rate_when_voting():
    result = audit(
        build_votes(OPEN_CLASS_ROWS), map_voters([(0, 1), (0.5, 1), (0, 1)]), when_voting=True
    )
    assert result.ranges["v"] == (Fraction(7, 16), Fraction(7, 8))


@pytest.mark.parametrize(
    "accuracies, classes, message",
    [
        (map_voters([0.8] * 4), None, "the voters 'u', 'v', 'w', got the unknown voter 'x'"),
        (map_voters([0.8] * 2), None, "accuracies must include every voter, but omits 'w'"),
        (map_voters([0.8, (0.8, 0.7), 0.8]), None, "the accuracy of 'v' is an empty range"),
        (
            map_voters([0.8, 0.8, 81]),
            None,
            "the accuracy of 'w' must be between 0 and 1, got 81",
        ),
        ([0.8] * 3, None, "accuracies must be a mapping keyed by voter name, .* got list"),
        (map_voters([(0, 1)] * 3), 2, "classes=2 allows 2 labels, but the votes have 3"),
        (map_voters([(0, 1)] * 3), 1, "classes must be an integer >= 2, got 1"),
        (map_voters([(0, 1)] * 3), ["a", "a"], "classes must be 2 or more distinct labels"),
        (map_voters([(0, 1)] * 3), ["cat", "dog"], "a label with a vote, got 'cat', 'dog'"),
    ],
)
def test_audit_reports_invalid_arguments_in_one_line(accuracies, classes, message):
    with pytest.raises(ev.InputError, match=message) as raised:
        audit(build_votes(OPEN_CLASS_ROWS), accuracies, classes)
    assert "\n" not in str(raised.value)


def test_audit_rejects_points():
    with pytest.raises(ev.InputError, match="votes must be labels, got points"):
        audit(ev.Votes.from_points({"u": [(0, 0)]}), {"u": 0.5})


@pytest.mark.parametrize("limit", ["MAX_AUDITED_VOTERS", "MAX_AUDITED_VOTES", "MAX_AUDIT_SIZE"])
def test_audit_enforces_limits(monkeypatch, limit):
    monkeypatch.setattr(problem_module, limit, 2)
    with pytest.raises(ev.LimitError, match="an audit is limited to 2"):
        audit(build_votes(BINARY_ROWS), map_voters([(0, 1)] * 3))


def test_audit_accepts_frame_with_voters_in_rows_or_columns():
    ranges = {"u": (0.7, 0.9), "v": (0.5, 0.6), "w": (0.6, 0.8)}
    frame = pd.DataFrame(ranges)
    votes = build_votes(BINARY_ROWS)
    for accuracies in frame, frame.T.iloc[::-1]:
        assert audit(votes, accuracies).ranges == audit(votes, ranges).ranges
