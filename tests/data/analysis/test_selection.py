import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.ensemble import (
    GRID_POINTS,
    LABELS,
    compute_subset_accuracy,
    create_point_scorer,
    draw_table,
    enumerate_subsets,
    score_labels,
)

from exactvote import LimitError, Votes, measure, select
from exactvote.data.analysis import selection
from exactvote.data.analysis.cross_validation import Folds

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def get_voter_names(subset):
    return tuple(f"v{voter + 1}" for voter in subset)


def filter_cases(table, mask):
    return [[column[case] for case in np.flatnonzero(mask)] for column in table]


def find_best_subset(table, subsets, score=score_labels, strict=False):
    return max(subsets, key=lambda subset: compute_subset_accuracy(*table, subset, score, strict))


def compute_held_out_accuracy(votes, table, select_subset, score=score_labels, strict=False):
    folds = Folds(votes, 5, seed=0).fold_of_case
    total = 0
    for fold in set(folds):
        subset = select_subset(filter_cases(table, folds != fold))
        rows, truths = filter_cases(table, folds == fold)
        total += compute_subset_accuracy(rows, truths, subset, score, strict) * len(rows)
    return total / len(folds)


def run_backward_elimination(table):
    """Return the subsets by increasing size. The first is the best single voter of all."""
    voters = range(len(table[0][0]))
    path = [tuple(voters)]
    while len(path[0]) > 1:
        smaller = ([voter for voter in path[0] if voter != removed] for removed in path[0])
        path.insert(0, find_best_subset(table, smaller))
    path[0] = find_best_subset(table, ([voter] for voter in voters))
    return path


def assert_select_matches_enumeration(votes, table, diameter, score, strict):
    subsets = list(enumerate_subsets(len(votes.voters)))

    def select_subset(training_table):
        return find_best_subset(training_table, subsets, score, strict)

    result = select(votes, diameter, strict=strict)
    accuracy = {s: measure(votes.take(voters=s), diameter, strict=strict).accuracy for s in subsets}
    for size, actual in enumerate(result.by_size, 1):
        best = max((subset for subset in subsets if len(subset) == size), key=accuracy.get)
        assert actual == (get_voter_names(best), accuracy[best])
    assert result.voters == get_voter_names(select_subset(table))
    assert result.accuracy == max(accuracy.values())
    if len(votes.cases) > 1:
        expected = compute_held_out_accuracy(votes, table, select_subset, score, strict)
        assert result.held_out == expected
    else:
        assert result.held_out is None


@given(draw_table(LABELS), st.booleans())
def test_select_matches_enumeration_for_labels(table, strict):
    assert_select_matches_enumeration(Votes.from_labels(*table), table, None, score_labels, strict)


@settings(max_examples=40)
@given(draw_table(GRID_POINTS, max_voters=4, max_cases=5), st.booleans())
def test_select_matches_enumeration_for_points(table, strict):
    score = create_point_scorer(4, 2)
    assert_select_matches_enumeration(Votes.from_points(*table), table, 4, score, strict)


@settings(max_examples=40)
@given(draw_table(LABELS).filter(lambda table: len(table[0]) > 1))
def test_greedy_search_matches_backward_elimination(table):
    votes = Votes.from_labels(*table)

    def select_subset(training_table):
        return find_best_subset(training_table, run_backward_elimination(training_table))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selection, "MAX_EXHAUSTIVE_VOTERS", 0)
        patch.setattr(selection, "MAX_SMALL_SUBSET_VOTES", 0)
        result = select(votes)
    assert list(result.by_size) == [
        (get_voter_names(subset), compute_subset_accuracy(*table, subset))
        for subset in run_backward_elimination(table)
    ]
    assert result.held_out == compute_held_out_accuracy(votes, table, select_subset)
    assert not result.exhaustive
    assert "greedy" in str(result)


@settings(max_examples=30)
@given(st.one_of(draw_table(LABELS), draw_table(GRID_POINTS, max_voters=4)), st.booleans())
def test_greedy_search_enumerates_small_subsets(table, strict):
    has_points = isinstance(table[1][0], tuple)
    votes = (Votes.from_points if has_points else Votes.from_labels)(*table)
    diameter = 4 if has_points else None
    exhaustive = select(votes, diameter, strict=strict)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selection, "MAX_EXHAUSTIVE_VOTERS", 0)
        greedy = select(votes, diameter, strict=strict)
    assert [s.accuracy for s in greedy.by_size] == [s.accuracy for s in exhaustive.by_size]
    assert measure(votes, rule=greedy.rule).accuracy == greedy.accuracy


def test_select_infers_groups_from_ids_in_any_case_order():
    rng = np.random.default_rng(0)
    groups = np.arange(200) // 10
    labels = rng.integers(2, size=(20, 6))[groups]
    truth = rng.integers(2, size=20)[groups]
    ids = [f"{group}/{case}" for case, group in enumerate(groups)]
    inferred = Votes.from_labels(labels, truth, cases=ids).take(rng.permutation(200))
    declared = Votes.from_labels(labels, truth, cases=ids, groups=groups)
    assert select(inferred).held_out == select(declared).held_out


@pytest.mark.parametrize("voter_count", [12, 25])
def test_only_training_accuracy_is_inflated_when_voters_are_random(voter_count):
    labels = np.random.default_rng(0).integers(2, size=(200, voter_count + 1))
    progress = []
    result = select(Votes.from_labels(labels[:, 1:], labels[:, 0]), progress=progress.append)
    assert result.held_out < 0.56 < result.accuracy
    assert progress == sorted(progress)
    assert progress[-1] == pytest.approx(1)


def test_select_suggests_shortlist_when_voters_exceed_limit():
    votes = Votes.from_labels(np.ones((1, selection.MAX_GREEDY_VOTERS + 1)), [1])
    with pytest.raises(LimitError, match="shortlist"):
        select(votes)
