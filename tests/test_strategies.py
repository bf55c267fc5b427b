from itertools import combinations

import pytest
from hypothesis import find, given
from hypothesis import strategies as st

import exactvote as ev
from exactvote import strategies


@given(strategies.profiles(st.integers(2, 4), monotone=True), strategies.profiles(3))
def test_profiles_respects_size_and_monotone(monotone_profile, arbitrary_profile):
    assert monotone_profile.is_monotone and 2 <= monotone_profile.n <= 4
    assert isinstance(arbitrary_profile, ev.Profile) and arbitrary_profile.n == 3


@given(strategies.accuracies(4, max_denominator=9))
def test_accuracies_respects_size_and_max_denominator(accuracies):
    assert len(accuracies) == 4
    assert all(0 <= p <= 1 and p.denominator <= 9 for p in accuracies)


@given(strategies.joints(70, max_patterns=3))
def test_joints_respects_size_and_max_patterns(joint):
    assert joint.n == 70 and len(joint.items()) <= 3 and sum(joint.law) == 1


@given(strategies.tables(3, st.integers(1, 90), ones=st.integers(0, 40)))
def test_tables_has_equal_row_sums_when_ones_is_given(table):
    array = table.to_numpy()
    assert len(array) == 3 and len(set(array.sum(axis=1))) == 1 and array.sum() <= 120


@pytest.mark.parametrize("columns", list(combinations(range(4), 2)))
def test_tables_can_draw_every_row(columns):
    row = [int(column in columns) for column in range(4)]
    table = find(strategies.tables(1, 4, ones=2), lambda drawn: drawn.to_numpy().tolist() == [row])
    assert table.row_sums == (2,)


@pytest.mark.parametrize(
    "build_strategy",
    [
        lambda: strategies.profiles(0),
        lambda: strategies.accuracies("many"),
        lambda: strategies.probabilities(0),
        lambda: strategies.joints(2, max_patterns=0),
        lambda: strategies.tables(2, 3, ones=4),
    ],
)
def test_strategies_reject_invalid_sizes(build_strategy):
    with pytest.raises(ev.InputError):
        build_strategy()
