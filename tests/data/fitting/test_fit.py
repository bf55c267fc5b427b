from dataclasses import replace

import numpy as np
import pytest
from oracles.ensemble import simulate_labels
from scipy.stats import beta

from exactvote import InputError, Rule, Votes, fit, measure

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def simulate_votes(accuracies, case_count=400, seed=0):
    return Votes.from_labels(*simulate_labels(accuracies, case_count, seed=seed))


def measure_on_new_cases(rule, accuracies):
    return measure(simulate_votes(accuracies, 4000, seed=99), rule=rule)


@pytest.mark.parametrize("class_count", [2, 4, 500])
def test_fit_discounts_duplicates_of_weak_voter(class_count):
    def simulate_duplicates(case_count, seed):
        labels, truth = simulate_labels([0.9, 0.6, 0.6], case_count, class_count, seed)
        return Votes.from_labels(labels[:, [0, 1, 1, 1, 2]], truth)

    result = fit(simulate_duplicates(400, seed=0))
    test_accuracy = measure(simulate_duplicates(4000, seed=1), rule=result.rule).accuracy
    assert test_accuracy > 0.88 > 0.7 > result.baselines[0].accuracy
    assert abs(result.held_out - test_accuracy) < 0.04


def test_fit_inverts_voter_that_is_mostly_incorrect():
    accuracies = [0.05, 0.6, 0.6]
    rule = fit(simulate_votes(accuracies)).rule
    assert measure_on_new_cases(rule, accuracies).accuracy > 0.93


def test_fit_selects_equal_weights_when_accuracies_are_equal():
    selected_rules = [fit(simulate_votes([0.7] * 5, 200, seed)).chosen for seed in range(10)]
    assert selected_rules.count("equal weights") >= 8


def test_held_out_accuracy_is_not_inflated_when_voters_are_random():
    results = [fit(simulate_votes([0.5] * 15, 60, seed)) for seed in range(12)]
    best = np.mean([float(max(c.accuracy for c in result.candidates)) for result in results])
    assert np.mean([float(result.held_out) for result in results]) < 0.53 < best


def test_fit_does_not_leak_cases_within_groups():
    labels, truth = (array.repeat(8, axis=0) for array in simulate_labels([0.5] * 100, 80))
    assert fit(Votes.from_labels(labels, truth)).held_out > 0.9
    assert fit(Votes.from_labels(labels, truth, groups=np.arange(640) // 8)).held_out < 0.65


@pytest.mark.parametrize("has_reference", [True, False])
def test_fit_is_invariant_under_row_and_column_permutations(has_reference, tmp_path):
    labels, truth = simulate_labels([0.8, 0.7, 0.6, 0.55, 0.75], 80, class_count=3)
    rows, columns = (np.random.default_rng(1).permutation(n) for n in labels.shape)
    outputs = []
    for cases, voters in (np.arange(80), range(5)), (rows, columns):
        table = {f"model {voter}": labels[cases, voter] for voter in voters}
        result = fit(Votes.from_labels(table, truth[cases] if has_reference else None))
        result.rule.save(tmp_path / "rule.json")
        outputs.append((result.held_out, (tmp_path / "rule.json").read_bytes()))
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("values", [(3, 8), (0.5, 2.0), (False, True), ("1", "02")])
def test_predict_preserves_label_type(values, tmp_path):
    labels, truth = (np.array(values)[array] for array in simulate_labels([0.9, 0.6, 0.6], 60))
    fit(Votes.from_labels(labels, truth)).rule.save(tmp_path / "rule.json")
    answers = Rule.load(tmp_path / "rule.json").predict(labels)
    assert answers.dtype == truth.dtype
    assert (answers == truth).mean() > 0.8


@pytest.mark.parametrize("class_count", [3, 300])
def test_fit_beats_plurality_and_has_no_held_out_accuracy_when_unsupervised(class_count):
    labels, truth = simulate_labels([0.9, 0.85, 0.4, 0.4, 0.4, 0.4, 0.4], 600, class_count)
    result = fit(Votes.from_labels(labels))
    votes = Votes.from_labels(labels, truth)
    assert measure(votes, rule=result.rule).accuracy > max(0.88, measure(votes).accuracy)
    assert result.held_out is None and "cannot be estimated" in result.notes[0]
    semi_supervised = fit(Votes.from_labels(labels, [*truth[:5], *[None] * 595]))
    assert semi_supervised.chosen == "Dawid-Skene" and "too few" in semi_supervised.notes[0]


def test_rule_counts_new_voters_when_fitted_to_sparse_votes():
    labels, truth = simulate_labels(np.linspace(0.5, 0.95, 30), 500, class_count=3)
    has_vote = np.random.default_rng(0).random(labels.shape) < 0.2
    rule = fit(Votes.from_labels(np.where(has_vote, labels, np.nan), truth)).rule
    assert rule.predict({"new": [2], "newer": [2]}).tolist() == [2]


def test_abstention_meets_target_with_bonferroni_correction():
    accuracies = [0.75] * 5
    rule = Rule.weighted({f"v{i}": 1 for i in range(1, 6)})
    labels, truth = simulate_labels(accuracies, 1000)
    votes = Votes.from_labels(labels, truth)
    result = fit(votes, target=0.94, rule=rule)
    correct_counts = (labels == truth[:, None]).sum(axis=1)
    expected = beta.ppf(0.05 / 3, (correct_counts >= 4).sum(), (correct_counts <= 1).sum() + 1)
    assert result.rule == replace(rule, min_margin=3, label_type=None)
    assert float(result.abstention.bound) == pytest.approx(expected, abs=1e-4)
    measured = measure_on_new_cases(fit(votes, target=0.94).rule, accuracies)
    assert measured.accuracy * measured.cases > 0.94 * measured.answered > 0
    with pytest.raises(InputError, match=r"no margin meets target=0\.9999"):
        fit(votes, target=0.9999)


def test_abstention_counts_each_group_once():
    labels, truth = (array.repeat(50, axis=0) for array in simulate_labels([0.99] * 3, 20))
    assert fit(Votes.from_labels(labels, truth), target=0.95).abstention.bound >= 0.95
    with pytest.raises(InputError, match="10 held-out groups: the sample is too small"):
        fit(Votes.from_labels(labels, truth, groups=np.arange(1000) // 50), target=0.95)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_fit_selects_diameter_and_calibrates_abstention_for_points(dimensions):
    rng = np.random.default_rng(0)
    noise = np.where(rng.random((300, 7, 1)) < 0.3, 500, 12 / dimensions**0.5)
    points = (rng.normal(size=(300, 7, dimensions)) * noise).round(2)
    votes = Votes.from_points(points, np.zeros((300, dimensions)))
    result = fit(votes, tolerance=8)
    for diameter, accuracy in result.diameters:
        assert accuracy == measure(votes, diameter, 8).accuracy
    assert result.rule.method.diameter.factor > 16 and result.rule.tolerance.factor == 8
    selective = measure(votes, rule=fit(votes, 60, 15, target=0.9).rule)
    assert selective.accuracy * selective.cases > 0.9 * selective.answered > 0


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        (Votes.from_labels([[0, 1, 1]] * 40, [1] * 40), "2 classes.*every reference label is '1'"),
        (Votes.from_labels([[1, 1, 1]] * 40), "2 classes.*every vote is '1'"),
        (simulate_votes([0.7] * 3, 6), "at least 10 labelled cases, got 6"),
        (
            Votes.from_labels(*simulate_labels([0.7] * 3, 60), groups=[0, 1] * 30),
            "at least 3 labelled groups, got 2",
        ),
        (Votes.from_labels([[0, 1]] * 3), "without reference labels.*at least 10 cases"),
        (Votes.from_points([[(0, 0)]] * 20, [(0, 0)] * 20), "require tolerance="),
    ],
)
def test_fit_rejects_insufficient_input(votes, message):
    with pytest.raises(InputError, match=message):
        fit(votes)
