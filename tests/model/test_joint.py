from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactvote import InputError, Joint

row_lists = st.integers(1, 6).flatmap(
    lambda n: st.lists(st.tuples(*[st.integers(0, 1)] * n), min_size=1, max_size=20)
)


@given(row_lists)
def test_joint_statistics_equal_proportions_of_rows(rows):
    def compute_proportion(predicate):
        return Fraction(sum(map(predicate, rows)), len(rows))

    joint = Joint.from_rows(rows)
    voters = range(len(rows[0]))
    assert joint.accuracies == tuple(compute_proportion(lambda row, i=i: row[i]) for i in voters)
    assert joint.law == tuple(
        compute_proportion(lambda row, k=k: sum(row) == k) for k in range(joint.n + 1)
    )
    assert joint.pairs == {
        (i, j): compute_proportion(lambda row, i=i, j=j: row[i] & row[j])
        for i, j in combinations(voters, 2)
    }
    assert dict(joint.items()) == {pattern: compute_proportion(pattern.__eq__) for pattern in rows}
    assert Joint(dict(joint.items())) == joint == Joint.from_rows(np.array(rows, bool))
    assert Joint.from_rows(pd.DataFrame(rows)) == joint


@given(st.dictionaries(st.integers(0, 2**70 - 1), st.integers(1, 10**30), min_size=1))
def test_joint_accuracies_are_exact_when_weights_are_large(weights):
    numerators = (sum(w for mask, w in weights.items() if mask >> i & 1) for i in range(70))
    total = sum(weights.values())
    expected = tuple(Fraction(numerator, total) for numerator in numerators)
    assert Joint.from_masks(70, weights).accuracies == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({(1,): 0.5}, "must sum to 1, got 1/2"),
        ({(1,): 0.5, (0, 1): 0.5}, "pattern 2 must have length 1, got 2"),
        ({(2,): 1}, r"pattern 1 must contain only 0 and 1, got \(2,\)"),
        ({(1,): 2, (0,): -1}, r"table\[\(1,\)\] must be between 0 and 1, got 2"),
        ({}, "at least 1 pattern, got 0"),
        ([1], "table must map patterns to probabilities"),
    ],
)
def test_joint_rejects_invalid_table(table, message):
    with pytest.raises(InputError, match=message):
        Joint(table)
