from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracles.ensemble import extract_answers

from exactvote.data.analysis.measurement import measure
from exactvote.data.votes import Votes, read_votes
from exactvote.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("name", ["labels.csv", "points.csv"])
def test_read_votes_gives_same_result_for_frame_and_file(examples, library, name):
    assert extract_answers(read_votes(library.read_csv(name))) == extract_answers(read_votes(name))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"truth": [1, 0], "a": [True, False], "b": [1, None]}),
        pd.DataFrame({"truth": [1, 0], "a": [1, 0], "b": [1, None]}, dtype="Int64"),
        pd.DataFrame({"truth": ["1", "0"], "a": ["1", "0"], "b": ["1", None]}, dtype="category"),
        pd.DataFrame({"truth": ["1", "0"], "a": ["1", "0"], "b": ["1", pd.NA]}, dtype="string"),
        pd.DataFrame({"truth": [1, 0], "a": [1, 0], "b": [1, None]}, index=[7, 7]),
        pl.DataFrame({"truth": [1, 0], "a": [True, False], "b": [1, None]}),
        pl.DataFrame({"truth": ["1", "0"], "a": [1.0, 0.0], "b": ["1", None]}),
    ],
)
def test_from_frame_handles_nulls_and_numeric_dtypes(frame):
    measurement = measure(Votes.from_frame(frame))
    assert measurement.accuracies == measurement.coverage == (1, Fraction(1, 2))


def test_from_frame_uses_pandas_index_as_case_names():
    frame = pd.DataFrame({"truth": [1, 0], "a": [1, 1]}, index=["p", "q"])
    assert Votes.from_frame(frame).cases == ("p", "q")
    long_frame = pd.DataFrame({"task": ["p", "q"], "worker": "a", "label": 1})
    assert Votes.from_frame(long_frame.set_index(["task", "worker"])).cases == ("p", "q")


def test_from_points_keeps_coordinates_exact_for_every_number_type():
    third = Fraction(1, 3)
    large = 2**60
    points = {
        "a": [(third, 0), (large + 1, 0)],
        "b": [(Decimal("0.3333333333333333"), 0), (large, 0)],
    }
    measurement = measure(Votes.from_points(points, [("1/3", 0), (large + 1, 0)]), 1, 0)
    assert measurement.accuracies == (1, 0)
    integers = np.array([[(large + 1, 0), (large, 0)]])
    assert measure(Votes.from_points(integers, integers[:, 0]), 1, 0).accuracies == (1, 0)


@pytest.mark.parametrize(
    ("build_votes", "message"),
    [
        (lambda: Votes.from_labels([]), "no (rows of )?votes"),
        (lambda: Votes.from_labels({"a": []}), "no rows"),
        (lambda: Votes.from_labels(["cat", "dog"]), "must be a list"),
        (lambda: Votes.from_labels([[1, 2], [1]]), "row 1 must have 2 votes, as row 0 does, got 1"),
        (
            lambda: Votes.from_labels([[1, 2]], truth=[1, 2]),
            "truth must have the length of voter 'v1' .*, got 2",
        ),
        (lambda: Votes.from_labels([[1, 2]], voters=["a", "a"]), "voter names must be unique"),
        (lambda: Votes.from_labels([[1, 2]], voters=["a"]), r"one name per column \(2\), got 1"),
        (lambda: Votes.from_labels({"a": np.ones((2, 2))}), "shape"),
        (lambda: Votes.from_labels([[{1}]]), "strings or numbers"),
        (lambda: Votes.from_labels([[None]]), "every answer is missing"),
        (lambda: Votes.from_points(np.ones((1, 2, 4))), "1 to 3 coordinates, got 4 on case '0'"),
        (lambda: Votes.from_points([[(0, 0)], [(0, np.nan)]]), "an incomplete point on case '1'"),
        (
            lambda: Votes.from_points(np.full((1, 1, 2), np.inf)),
            "on case '0' must be a finite number .* got 'inf'",
        ),
        (
            lambda: Votes.from_frame({"a": [1]}),
            "frame must be a DataFrame or Arrow table, got dict",
        ),
        (lambda: Votes.from_frame(pd.DataFrame()), "no column of votes"),
        (lambda: read_votes(np.ones((2, 2))), "each vote file must be a path"),
    ],
)
def test_constructors_reject_invalid_tables(build_votes, message):
    with pytest.raises(InputError, match=message):
        build_votes()


def is_all_correct(votes):
    return len(votes.case) > 0 and (votes.answer == votes.reference[votes.case]).all()


LABELS = pd.Series(["cat", "dog", "owl"], index=[30, 10, 20])


def test_constructors_align_series_by_index():
    votes = Votes.from_labels(
        {"a": LABELS[::-1], "b": LABELS.iloc[:2]}, LABELS, groups=LABELS.sort_index()
    )
    assert is_all_correct(votes) and votes.cases == ("30", "10", "20") and len(votes.case) == 5
    assert is_all_correct(Votes.from_labels(pd.DataFrame({"a": LABELS})[::-1], LABELS))
    assert is_all_correct(Votes.from_labels({"a": LABELS.to_numpy()}, LABELS))
    assert is_all_correct(Votes.from_labels({"a": {"q": 1, "p": 2}}, {"p": 2, "q": 1}))
    points = pd.DataFrame({"x": [1, 2, 3], "y": [4.5, 5, 6]})
    assert measure(Votes.from_points({"a": points.iloc[::-1, ::-1]}, points), 1, 0).accuracy == 1


@pytest.mark.parametrize(
    "labels",
    [
        {"a": pd.Series(LABELS.to_numpy())},
        {"a": LABELS[::-1], "b": LABELS.to_numpy()},
        {"a": LABELS.set_axis([10, 10, 20])},
    ],
)
def test_from_labels_rejects_indexes_that_cannot_be_aligned(labels):
    with pytest.raises(InputError, match="to_numpy"):
        Votes.from_labels(labels, LABELS)


@pytest.mark.parametrize("table_type", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_from_labels_selects_voters_by_name(table_type):
    labels = table_type({"accurate": [1, 2], "inaccurate": [2, 1], "other": [1, 1]})
    votes = Votes.from_labels(labels, [1, 2], voters=["inaccurate", "accurate"])
    assert (votes.voters, measure(votes).accuracies) == (("inaccurate", "accurate"), (0, 1))
    with pytest.raises(InputError, match=r"voters must be among .* got 'ugly'"):
        Votes.from_labels(labels, voters=["ugly", "inaccurate", "accurate"])


def test_constructors_treat_masked_entries_as_missing():
    labels = np.ma.array([[1, 2], [1, 2]], mask=[[0, 1], [0, 1]])
    for table in labels, list(labels), {"a": labels[:, 0], "b": labels[:, 1]}:
        assert Votes.from_labels(table).labels == ("", "1")
    for dtype in int, float, np.float32:
        points = np.ma.array(np.ones((1, 2, 2), dtype), mask=[[[0, 0], [1, 1]]])
        assert len(Votes.from_points(points).case) == len(Votes.from_points(list(points)).case) == 1


LARGE_INTEGERS = [2**53, 2**53 + 1, None]


@pytest.mark.parametrize(
    "series",
    [pd.Series(LARGE_INTEGERS, dtype="Int64"), pl.Series(LARGE_INTEGERS), pa.array(LARGE_INTEGERS)],
)
def test_constructors_keep_large_integers_exact_when_series_has_null(series):
    assert Votes.from_labels({"a": series}).label_values == (None, *LARGE_INTEGERS[:2])
    votes = Votes.from_points({"a": series})
    assert [
        int(votes.coordinates.get_exact_value(code)) for code in votes.answer[:, 0]
    ] == LARGE_INTEGERS[:2]


@pytest.mark.parametrize("library", [pd, pl])
def test_constructors_read_float32_as_shortest_decimal(library):
    float32_values = np.array([0.7], np.float32)
    frame = library.DataFrame({"x": float32_values, "y": np.array([0.1])})
    assert extract_answers(Votes.from_points({"a": frame})) == {("0", "a"): (0.7, 0.1)}
    assert extract_answers(Votes.from_points({"a": frame["x"]})) == {("0", "a"): (0.7,)}
    assert Votes.from_labels({"a": frame["x"]}, [0.7]).label_values == (None, 0.7)


def test_constructors_accept_generators_and_other_frames():
    assert is_all_correct(Votes.from_labels({"a": (n for n in (1, 2))}, iter([1, 2])))
    assert Votes.from_points({"a": ((n, 0) for n in (1, 2))}).dimensions == 2
    columns = {"truth": [1, 2], "a": [1, 2], "notes": [[1], [2, 3]]}
    for frame in pl.LazyFrame(columns), pa.table(columns), pd.DataFrame(columns):
        assert is_all_correct(Votes.from_frame(frame)) and is_all_correct(read_votes(frame))


@pytest.mark.parametrize(
    ("labels", "truth", "values"),
    [
        ({"a": [1.0, np.nan]}, [1, 2], (1, 2)),
        ({"a": [1, 0]}, np.array([True, False]), (False, True)),
        ({"a": [1.0, np.nan], "b": np.array([1, 1])}, None, (1,)),
        ({"a": ["1", "0"]}, None, ("0", "1")),
        ({"a": ["OWL", "owl"]}, pl.Series(["owl", "owl"]), ("owl",)),
    ],
)
def test_label_values_keep_original_type(labels, truth, values):
    frame = pd.DataFrame(labels | ({} if truth is None else {"truth": list(truth)}))
    for votes in Votes.from_labels(labels, truth), Votes.from_frame(frame):
        assert repr(votes.label_values[1:]) == repr(values)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_from_points_supports_each_dimension(dimensions):
    points = np.arange(6.0 * dimensions).reshape(3, 2, dimensions)
    for table in points, points.tolist():
        votes = Votes.from_points(table, points[:, 0])
        assert (votes.coordinates.floats[votes.answer] == points.reshape(6, -1)).all()
        assert votes.dimensions == dimensions


@pytest.mark.parametrize(
    "points",
    [[[(0, 0)], [(0, 0, 0)], [(0, 0, 0)]], {"a": [(0, 0), None, None], "b": [(0, 0, 0)] * 3}],
)
def test_from_points_names_case_when_dimensions_differ(points):
    with pytest.raises(InputError, match="case 'k'"):
        Votes.from_points(points, cases=["k", "l", "m"])
