"""Votes from arrays, frames and mappings, including the batches that a rule predicts."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import exactvote as ev
from exactvote.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

WEIGHTS = {"a": 3, "b": 1, "c": 1}


def build_unanimous_batch(*column):
    return dict.fromkeys(WEIGHTS, column)


def test_from_labels_rejects_frame_with_reference_column():
    frame = pd.DataFrame({"truth": [1, 2], "a": [1, 1]})
    with pytest.raises(InputError, match="'truth' would be read as a voter"):
        ev.Votes.from_labels(frame, frame["truth"])
    assert ev.Votes.from_labels(frame, frame["truth"], voters=["a"]).voters == ("a",)


def test_from_labels_rejects_list_with_series_per_voter():
    truth = pd.Series([1, 2], index=[7, 8])
    for voters in [truth, truth], [truth, truth[::-1]]:
        with pytest.raises(InputError, match="if each series is a voter"):
            ev.Votes.from_labels(voters, truth)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("batch", "answers"),
    [
        ([[None] * 3] * 2, [None, None]),
        (np.full((1, 3), np.nan), [None]),
        (pd.DataFrame(build_unanimous_batch("", "NA")), [None, None]),
        (pl.DataFrame(build_unanimous_batch(None)), [None]),
        ([], []),
        (np.empty((0, 3)), []),
        (build_unanimous_batch(), []),
        (pd.DataFrame(columns=list(WEIGHTS)), []),
        (pl.DataFrame(build_unanimous_batch()), []),
        (build_unanimous_batch(0.2, 0.4, 0.6, 0.8), [0.2, 0.4, 0.6, 0.8]),
        ([[1.25, 2.5, 3.75], [4.5, 5.5, 6.5]], [1.25, 4.5]),
        (build_unanimous_batch(-1, 2), [-1, 2]),
        (build_unanimous_batch("ERROR", "04", "4"), ["ERROR", "04", "4"]),
        ([["a", "b", "c"]], ["a"]),
        (pd.DataFrame(build_unanimous_batch(1, 2), index=["x", "x"]), [1, 2]),
        (pd.DataFrame(build_unanimous_batch(1, 2), index=["x", None]), [1, 2]),
    ],
)
def test_predict_accepts_any_batch_of_labels(batch, answers, strict):
    assert ev.Rule.weighted(WEIGHTS, strict=strict).predict(batch).tolist() == answers


@pytest.mark.parametrize("spacing", [None, (1, 2)])
@pytest.mark.parametrize(
    ("batch", "answers"),
    [
        (np.full((2, 3, 2), np.nan), np.full((2, 2), np.nan)),
        ([[None] * 3], np.full((1, 2), np.nan)),
        (np.zeros((9, 3, 2)), np.zeros((9, 2))),
        (np.empty((0, 3, 2)), np.empty((0, 2))),
    ],
)
def test_predict_accepts_any_batch_of_points(batch, answers, spacing):
    predicted = ev.Rule.weighted(WEIGHTS, 5, spacing=spacing).predict(batch)
    np.testing.assert_array_equal(predicted, answers, strict=True)
