from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.tables import enumerate_column_sums, expand_cells

from exactvote import InfeasibleError, InputError, LimitError, conjugate, gale_ryser, is_majorized


@pytest.mark.parametrize(("n", "t"), [(0, 0), (0, 2), (2, 0), (1, 3), (2, 3), (3, 3), (4, 2)])
def test_gale_ryser_matches_enumeration(n, t):
    for row_sums in product(range(t + 1), repeat=n):
        feasible = enumerate_column_sums(row_sums, t)
        for column_sums in product(range(n + 2), repeat=t):
            assert is_majorized(column_sums, conjugate(row_sums)) == (column_sums in feasible)
            if column_sums in feasible:
                array = gale_ryser(row_sums, column_sums).to_numpy()
                assert (tuple(array.sum(1)), tuple(array.sum(0))) == (row_sums, column_sums)
                continue
            with pytest.raises(InfeasibleError) as error_info:
                gale_ryser(row_sums, column_sums)
            if sum(row_sums) == sum(column_sums):
                assert_violated_cut(error_info.value, row_sums, column_sums)


def assert_violated_cut(error, row_sums, column_sums):
    outside_sum = sum(k for j, k in enumerate(column_sums) if j not in error.columns)
    capacity = len(error.rows) * len(error.columns) + outside_sum
    assert sum(row_sums[i] for i in error.rows) > capacity


@given(st.integers(1, 60), st.integers(1, 60), st.sampled_from([0, 1, 5, 100]), st.integers(0))
def test_gale_ryser_reproduces_margins_of_random_tables(n, t, spread, seed):
    rng = np.random.default_rng(seed)
    row_effects = rng.normal(size=(n, 1))
    column_effects = rng.normal(size=t)
    source = spread * (row_effects + column_effects) > rng.normal(size=(n, t))
    table = gale_ryser(source.sum(1), source.sum(0))
    array = table.to_numpy()
    assert array.tolist() == expand_cells(table)
    assert (array.sum(1) == source.sum(1)).all()
    assert (array.sum(0) == source.sum(0)).all()


def test_gale_ryser_error_states_violated_inequality():
    with pytest.raises(InfeasibleError, match=r"rows 1, 3 must contain 6 ones.*6 > 2 x 2 \+ 1"):
        gale_ryser([3, 0, 3, 1], [1, 3, 3])


@pytest.mark.parametrize(
    ("row_sums", "column_sums", "message"),
    [
        ([1, -1], [0, 0], "entry 2 of row_sums must be an integer >= 0, got -1"),
        ([1, 1], [0.5, 1.5], "entry 1 of column_sums must be an integer >= 0, got 0.5"),
        ([1, 3], [2, 2], "entry 2 of row_sums must be at most 2, the number of columns, got 3"),
        ([2, 2], [1, 3], "entry 2 of column_sums must be at most 2, the number of rows, got 3"),
        ([1, 1], [1, 0], "row_sums and column_sums must have equal totals, got 2 and 1"),
        ("11", [1, 1], "row_sums must be a list"),
        (np.ones((2, 2), int), [2, 2], "entry 1 of row_sums"),
    ],
)
def test_gale_ryser_names_invalid_sum(row_sums, column_sums, message):
    with pytest.raises(InputError, match=message):
        gale_ryser(row_sums, column_sums)


@given(st.lists(st.integers(1, 30)))
def test_conjugate_sorts_parts_when_applied_twice(parts):
    assert conjugate(conjugate(parts)) == tuple(sorted(parts, reverse=True))


def test_is_majorized_compares_rationals_exactly():
    assert is_majorized([0.1, 0.2], ["3/10"])
    assert not is_majorized([0.1, 0.2], [0.1 + 0.2])


def test_conjugate_enforces_length_limit():
    with pytest.raises(LimitError):
        conjugate([10**12])
