from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.tables import expand_cells

from exactvote import InputError, Joint, LimitError, Table


@st.composite
def draw_table(draw):
    """Draw a table with permuted columns, and its independently computed cells."""
    t = draw(st.integers(1, 12))
    rows = []
    for endpoints in draw(st.lists(st.sets(st.integers(0, t)).map(sorted), min_size=1, max_size=5)):
        rows.append(list(zip(endpoints[::2], endpoints[1::2], strict=False)))
    cuts = sorted({0, t} | draw(st.sets(st.integers(0, t))))
    order = draw(st.permutations(list(pairwise(cuts))))
    permutation = [j for start, stop in order for j in range(start, stop)]
    expected = [
        [sum(start <= j < stop for start, stop in runs) for j in permutation] for runs in rows
    ]
    return Table(rows, t, order), expected


@given(draw_table())
def test_table_views_agree_on_cells(example):
    table, expected = example
    columns = list(zip(*expected, strict=True))
    assert expand_cells(table) == table.to_numpy().tolist() == expected
    assert table.row_sums == tuple(map(sum, expected))
    assert table.column_counts == Counter(map(sum, columns))
    assert table.to_joint() == Joint.from_rows(columns)
    assert table._repr_html_().count(">1</td>") == sum(table.row_sums)


def test_table_prints_histogram_when_large():
    table = Table([[(0, 10**9)], [(0, 4)]], 3 * 10**9)
    assert [line.split() for line in str(table).splitlines()[3:]] == [
        ["0", "2,000,000,000"],
        ["1", "999,999,996"],
        ["2", "4"],
    ]
    assert "<td>999,999,996</td>" in table._repr_html_()


def test_table_truncates_histogram_when_column_sums_are_many():
    table = Table([[(0, i)] for i in range(100)], 100)
    assert str(table).splitlines()[-1].split() == ["30", "or", "more", "70"]


def test_table_prints_when_width_exceeds_integer_string_limit():
    assert "5,001 digits" in str(Table([[(0, 1)]], 10**5000))


def test_table_conversions_raise_limit_error_when_too_large():
    with pytest.raises(LimitError, match="runs"):
        Table([[(0, 1)]] * 25, 10**9).to_numpy()
    with pytest.raises(LimitError, match="runs"):
        Table([[(0, i + 1)] for i in range(50_000)], 50_000).to_joint()


def test_to_joint_rejects_empty_table():
    with pytest.raises(InputError, match="empty"):
        Table([[]], 0).to_joint()
