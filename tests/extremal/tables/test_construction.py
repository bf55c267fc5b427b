import random
from fractions import Fraction
from itertools import pairwise, product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.tables import compute_margins, enumerate_column_sums, merge_groups

import exactvote as ev
from exactvote.errors import InfeasibleError
from exactvote.extremal.tables import construction
from exactvote.extremal.tables.construction import build_table

FLOW_LIMITS = {"flow": 10**9, "transfers": -1}
parametrize_methods = pytest.mark.parametrize("method", FLOW_LIMITS)


def check_construction(method, row_sums, groups):
    """Return whether ``method`` finds a table. Check its margins, or that its cut is violated."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(construction, "_MAX_FLOW_ROWS", FLOW_LIMITS[method])
        patch.setattr(construction, "_MAX_FLOW_CELLS", FLOW_LIMITS[method])
        try:
            table = build_table(row_sums, groups)
        except InfeasibleError as error:
            capacity = sum(min(k, len(error.rows)) * count for k, count in groups)
            assert sum(row_sums[i] for i in error.rows) > capacity
            return False
    assert compute_margins(table) == (list(row_sums), merge_groups(groups))
    return True


@st.composite
def draw_margins(draw):
    """Draw the margins of a table whose columns each repeat up to 10**40 times."""
    n = draw(st.integers(0, 24))
    multiplicities = st.integers(0, 4) | st.integers(0, 10**40)
    columns = draw(st.lists(st.tuples(st.integers(0, 2**n - 1), multiplicities), max_size=12))
    row_sums = [sum(count for mask, count in columns if mask >> i & 1) for i in range(n)]
    return row_sums, [(mask.bit_count(), count) for mask, count in columns]


@parametrize_methods
@given(draw_margins(), st.sampled_from([list, sorted, lambda groups: sorted(groups, reverse=True)]))
def test_build_table_preserves_margins_and_order(method, margins, sort_groups):
    row_sums, groups = margins
    assert check_construction(method, row_sums, sort_groups(groups))


@parametrize_methods
@pytest.mark.parametrize(("n", "t"), [(1, 3), (2, 4), (4, 3)])
def test_build_table_returns_table_or_violated_cut(method, n, t):
    for row_sums, columns in product(
        product(range(t + 1), repeat=n), product(range(n + 2), repeat=t)
    ):
        if sum(row_sums) == sum(columns) and list(columns) == sorted(columns):
            groups = [(k, 1) for k in columns]
            assert check_construction(method, row_sums, groups) == (
                columns in enumerate_column_sums(row_sums, t)
            )


def build_largest_flow_witness():
    profile = [Fraction(k, 109) ** 2 for k in range(110)]
    return ev.bounds(profile, [Fraction(i, 110) for i in range(1, 110)]).max.witness


SMALL_TABLES = {
    "margins": lambda: ev.gale_ryser([3, 1, 2], [2, 1, 2, 1]),
    "extremal": lambda: ev.extremal_table(ev.Profile.majority(9), [6 * 10**8] * 9, 10**9).table,
    "few columns": lambda: ev.gale_ryser([1] * 600, [100, 200, 300]),
    "109 voters": build_largest_flow_witness,
}


@pytest.mark.parametrize("build_small_table", SMALL_TABLES.values(), ids=SMALL_TABLES)
def test_build_table_uses_maximum_flow_when_small(build_small_table, monkeypatch):
    def compute_zero_flow(network, *_, **__):
        return float("inf"), {node: dict.fromkeys(network[node], 0) for node in network}

    assert all(build_small_table().row_sums)
    monkeypatch.setattr(nx, "maximum_flow", compute_zero_flow)
    assert not any(build_small_table().row_sums)


def test_infeasible_error_lists_rows_of_minimum_cut(monkeypatch):
    monkeypatch.setattr(nx, "minimum_cut", lambda *_, **__: (0, (set(), {("rows", 1)})))
    with pytest.raises(InfeasibleError) as error_info:
        ev.gale_ryser([3, 0, 3, 1], [1, 3, 3])
    assert error_info.value.rows == (3,)


def test_build_table_skips_maximum_flow_when_large(monkeypatch):
    monkeypatch.delattr(nx, "maximum_flow")
    assert ev.gale_ryser(range(1, 201), range(1, 201)).row_sums == tuple(range(1, 201))


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("max_offset", [0, 3, 1000])
def test_build_table_uses_at_most_two_runs_per_row(descending, max_offset):
    rng = random.Random(max_offset)
    n = 1000
    conjugate_sums = sorted((rng.randrange(10**30) for _ in range(n)), reverse=True)
    widths = [high - low for high, low in pairwise([10**30, *conjugate_sums, 0])]
    groups = sorted(enumerate(widths), reverse=descending)
    row_sums = list(conjugate_sums)
    for i in range(n):
        j = min(n - 1, i + rng.randint(0, max_offset))
        transfer = (row_sums[i] - row_sums[j]) // 3
        row_sums[i] -= transfer
        row_sums[j] += transfer
    rng.shuffle(row_sums)
    table = build_table(row_sums, groups)
    assert compute_margins(table) == (row_sums, merge_groups(groups))
    assert sum(len(table.runs(i)) for i in range(n)) <= 2 * n


@pytest.mark.parametrize(
    ("row_sums", "groups"), [([2, 0], [(2, 1), (0, 1)]), ([1], [(1, 2)]), ([1], [(2, 1)])]
)
def test_build_table_rejects_infeasible_margins(row_sums, groups):
    with pytest.raises(InfeasibleError):
        build_table(row_sums, groups)
