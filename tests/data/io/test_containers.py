"""Wherever a list is accepted, arrays, series and frames are read as the decimals they print."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy

import exactvote as ev
from exactvote.rational import to_integer_ratio, to_list

DECIMALS = [0.1, 0.7, 0.9]
FLOAT32_VALUES = np.array(DECIMALS, np.float32)
VECTORS = {
    "array": FLOAT32_VALUES,
    "half floats": np.array(DECIMALS, np.float16),
    "unmasked": np.ma.array(FLOAT32_VALUES),
    "pandas": pd.Series(FLOAT32_VALUES),
    "pandas nullable": pd.Series(FLOAT32_VALUES, dtype="Float32"),
    "pandas index": pd.Index(FLOAT32_VALUES),
    "polars": pl.Series(FLOAT32_VALUES),
    "pandas column": pd.DataFrame({0: FLOAT32_VALUES}),
    "polars row": pl.DataFrame(FLOAT32_VALUES[None]),
    "matrix": FLOAT32_VALUES[None].view(np.matrix),
    "sympy": sympy.Matrix([sympy.Rational(str(p)) for p in DECIMALS]),
}


@pytest.mark.parametrize("values", VECTORS.values(), ids=VECTORS)
def test_vector_is_read_as_shortest_decimals(values):
    exact = tuple(Fraction(str(p)) for p in DECIMALS)
    assert tuple(ev.Profile(values)) == exact
    assert ev.extend(ev.Profile.majority(3), values, 0.5).accuracies == exact
    assert ev.is_majorized(values, exact)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frame_is_read_by_row_without_rounding(frame):
    table = frame({"a": [2**53 + 1, 1], "b": FLOAT32_VALUES[:2]})
    rows = [[Fraction(*to_integer_ratio(cell)) for cell in row] for row in to_list(table, "values")]
    assert rows == [[2**53 + 1, Fraction(1, 10)], [1, Fraction(7, 10)]]
    joint = ev.Joint.from_rows(frame({"a": [1, 1], "b": [False, True], "c": [0.0, 0.0]}))
    assert joint.accuracies == (1, Fraction(1, 2), 0)


def test_to_list_keeps_integers_when_series_has_null():
    for series in pd.Series([2**53 + 1, None], dtype="Int64"), pl.Series([2**53 + 1, None]):
        assert to_list(series, "values")[0] == 2**53 + 1
    assert to_list(pl.Series([1, None], dtype=pl.Int8), "values") == [1, None]


@pytest.mark.parametrize(
    "values",
    [
        *(np.ma.array([0, 1, 1], dtype, mask=[0, 1, 0]) for dtype in (int, float, np.float32)),
        *(pd.Series([0, None, 1], dtype=dtype) for dtype in ("Int64", "Float32", float)),
        *(pl.Series([0, None, 1], dtype=dtype) for dtype in (pl.Int8, pl.Float32)),
    ],
)
def test_missing_value_raises_input_error(values):
    for convert in ev.Profile, ev.conjugate, lambda row: ev.Joint.from_rows([row]):
        with pytest.raises(ev.InputError):
            convert(values)


def test_from_rows_rejects_masked_entry():
    with pytest.raises(ev.InputError, match="row 2"):
        ev.Joint.from_rows(np.ma.array([[1, 0], [1, 1]], mask=[[0, 0], [0, 1]]))


def test_profile_does_not_read_column_names_as_numbers():
    with pytest.raises(ev.InputError, match=r"must be a number, got \(0.5, 0.5\)"):
        ev.Profile(pd.DataFrame([[0.5, 0.5], [0.5, 0.5]]))


def test_fraction_of_numpy_integers_does_not_overflow():
    large_fraction = Fraction(np.int64(2**62 - 1), np.int64(2**62))
    assert ev.Profile([large_fraction, "1/7"])[0] == Fraction(2**62 - 1, 2**62)
    with pytest.raises(ev.InputError, match="between 0 and 1, got 4611686018427387904"):
        ev.Profile([Fraction(np.int64(2**62)), 1])


def test_table_accepts_runs_from_array():
    table = ev.Table(np.array([[[0, 200]], [[100, 250]], [[0, 250]]], np.uint8), np.uint8(250))
    assert sum(table.row_sums) == 600 and json.dumps(table.to_dict())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 0]], 2), "each run of row 1 must be a list"),
        (([[(0, 1, 2)]], 2), r"row 1 must be \(start, stop\)"),
        (([[], [(0, 3)]], 2), "row 2 must be ascending"),
        (([[(0, 2), (1, 2)]], 2), "row 1 must be ascending"),
        (
            (np.ma.array([[[0, 1]]], mask=[[[0, 1]]]), 2),
            "each start and stop in row 1 must be a number, got None",
        ),
        (([[(0, 1)]], 2, [(1, 2)]), "must cover all t=2 columns"),
    ],
)
def test_table_error_names_invalid_run(arguments, message):
    with pytest.raises(ev.InputError, match=message):
        ev.Table(*arguments)
