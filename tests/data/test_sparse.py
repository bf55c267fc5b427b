import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.ensemble import extract_answers

from exactvote.data.votes import Votes
from exactvote.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


VOTES = Votes.from_labels(
    {"a": [1, None, 3], "b": [1, 2, None], "c": [4, 2, 3]},
    [1, 2, 3],
    cases=["p", "q", "r"],
    groups=[7, 8, 7],
    columns={"kind": ["P", "Q", None]},
)
index_lists = st.lists(st.integers(0, 2), min_size=1, unique=True)


@given(index_lists, index_lists)
def test_take_preserves_case_and_voter_of_each_vote(cases, voters):
    case_names = ["pqr"[c] for c in cases]
    voter_names = ["abc"[v] for v in voters]
    expected = {
        (case, voter): label
        for (case, voter), label in extract_answers(VOTES).items()
        if case in case_names and voter in [*voter_names, "truth"]
    }
    for subset in (
        VOTES.take(np.array(cases), voters),
        VOTES.take(case_names, np.array(voter_names)),
    ):
        assert extract_answers(subset) == expected and isinstance(subset, Votes)
        assert (list(subset.cases), list(subset.voters)) == (case_names, voter_names)
        assert subset.columns == {"kind": tuple(("P", "Q", "")[c] for c in cases)}
        assert subset.groups.tolist() == VOTES.groups[cases].tolist()
        assert (np.diff(subset.case * 3 + subset.voter) > 0).all()


def test_take_accepts_masks_and_slices():
    for selection in [True, False, True], pd.Series([True, False, True]), slice(None, None, 2):
        assert VOTES.take(cases=selection).cases == ("p", "r")


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        (["s"], "case must be one of 'p', 'q', 'r', got 's'"),
        ([3], "index must be between 0 and 2, got 3"),
        ([-1], "index must be between 0 and 2, got -1"),
        ([0, "p"], "cases must be unique, got 'p' twice"),
        ([True], "mask must have length 3, got 1"),
        ([], "cases must select at least 1 case, got 0"),
        ([0.5], "must be a name or an index, got 0.5"),
    ],
)
def test_take_rejects_invalid_selection(cases, message):
    with pytest.raises(InputError, match=message):
        VOTES.take(cases=cases)
