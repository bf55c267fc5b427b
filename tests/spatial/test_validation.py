import pickle
import re
from decimal import Decimal
from math import inf, nan

import numpy as np
import pandas as pd
import pytest

from exactvote import InputError, LimitError, fuse
from exactvote.spatial import exact_search
from exactvote.spatial.coordinates import Coordinates
from exactvote.spatial.fusion import MAX_VOTES, MAX_VOTES_3D, TooManyTiesError

COMPLETE = "must have all of its coordinates or none"
FINITE = "must have finite coordinates"
MISSING = "must be a number, got a missing value"
NUMBER = "must be a number such as 0.767, 3/5 or 76.7%"
SHAPE = "points must have shape (n, k) or (cases, n, k) with k = 1, 2 or 3 coordinates"


@pytest.mark.parametrize(
    "points",
    [
        [(0, 0), None, (2, 0)],
        [[0, 0], [None, None], [2, 0]],
        [(0, 0), nan, (2, 0)],
        [(0, 0), (Decimal("NaN"), nan), ("2", "0")],
        [np.array([0, 0]), None, np.array([2, 0])],
        np.array([(0, 0), None, (2, 0)], object),
        np.array([(0, 0), (nan, nan), (2, 0)], ">f4"),
        np.array([(0, 0), (nan, nan), (2, 0)], np.longdouble),
        np.array([(0, nan, 2), (0, nan, 0)]).T,
        np.ma.masked_equal([(0, 0), (-1, -1), (2, 0)], -1),
        pd.DataFrame({"x": [0, None, 2], "y": [0, None, 0]}),
    ],
)
def test_fuse_accepts_every_case_format(points):
    result = fuse(points, 10)
    assert (result.center.tolist(), result.members.tolist()) == ([1, 0], [True, False, True])


@pytest.mark.parametrize("first_case", [[None, None], [nan, None], [(nan, nan), None]])
def test_fuse_detects_batch_when_first_case_has_no_votes(first_case):
    assert fuse([first_case, [None, (1, 1)]], 1).support.tolist() == [0, 1]


def test_fuse_does_not_modify_input():
    points = np.array([(0.1, 0.2), (0.3, 0.4)], np.float32)
    for array in points, points.astype(float):
        original = array.copy()
        fuse(array, 1)
        assert array.flags.writeable
        assert np.array_equal(array, original)


def test_fuse_decodes_cells_only_when_floats_are_uncertain():
    cells = ["0", "1.00000000000000000001", "0.5"]
    decoded = []

    def decode_cell(code):
        decoded.append(code)
        return cells[code]

    codes = np.array([[(0, 0), (1, 0)], [(0, 0), (2, 0)]])
    points = Coordinates(np.array(cells, float)[codes], codes, decode_cell)
    assert fuse(points, 1).support.tolist() == [1, 2]
    assert 2 not in decoded


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[(0, 0)], [(inf, 0)]], f"points (case 1, vote 0) {FINITE}, got (inf, 0.0)"),
        ([("1/3", 0), (0, -inf)], f"points (case 0, vote 1) {FINITE}, got (0.0, -inf)"),
        (np.array([(0, inf)], np.float32), f"points (case 0, vote 0) {FINITE}, got (0.0, inf)"),
        ([[(0, 0)] * 2, [(0, 0), (1, None)]], f"(case 1, vote 1) {COMPLETE}, got (1.0, nan)"),
        ([(0, 0)] * 99 + [(nan, 1)], f"points (case 0, vote 99) {COMPLETE}, got (nan, 1.0)"),
        (
            [(0, 0), (1, 2, 3)],
            "(case 0, vote 1) must have the form (x, y) like the first point, got (1, 2, 3)",
        ),
        (
            [[(0, 0, 0)], [(1, 2)]],
            "(case 1, vote 0) must have the form (x, y, z) like the first point, got (1, 2)",
        ),
        ([[None], [(1, 2, 3, 4)]], f"{SHAPE}, got (1, 2, 3, 4) at case 1, vote 0"),
        ([(0, 0, 0), (1, 2, None)], f"points (case 0, vote 1) {COMPLETE}, got (1.0, 2.0, nan)"),
        ([[0], [inf]], f"points (case 0, vote 1) {FINITE}, got (inf)"),
        ([1, 2], f"{SHAPE}, got 1 at case 0, vote 0"),
        (
            [[(0, 0)], [(0, 0), (1, 1)]],
            "points (case 1) must be a list of 1 vote like the other cases (None abstains), "
            "got [(0, 0), (1, 1)]",
        ),
        ([(0, 0), ("left", 1)], f"coordinate of points (case 0, vote 1) {NUMBER}, got 'left'"),
        (
            [(0, 0), (10**400, 1)],
            "coordinate of points (case 0, vote 1) must be of magnitude at most 1e+290, got 1000",
        ),
        ([(0, 0), (1e300, 1)], "coordinates of magnitude at most 1e+290, got (1e+300, 1.0)"),
        (np.zeros((3, 4)), f"{SHAPE}, got shape (3, 4)"),
        (np.zeros(2), f"{SHAPE}, got shape (2,)"),
        (np.zeros((2, 2), complex), "points must contain real numbers, got dtype complex128"),
        ("0,0", f"{SHAPE}, got '0,0'"),
        (None, f"{SHAPE}, got None"),
    ],
)
def test_fuse_errors_name_invalid_point(points, message):
    with pytest.raises(InputError, match=re.escape(message)):
        fuse(points, 1)


@pytest.mark.parametrize("n", [3, 70])
def test_fuse_reports_first_invalid_case_of_large_batch(n):
    points = np.zeros((30_000, n, 2))
    points[[20_000, 29_000], 2, 1] = nan
    with pytest.raises(InputError, match=r"\(case 20000, vote 2\) "):
        fuse(points, 1)


@pytest.mark.parametrize("diameter", [0, -1, nan, inf, "wide", None, [[1]], 1e-300, 10**300])
def test_fuse_rejects_invalid_diameter(diameter):
    with pytest.raises(InputError, match=r"^diameter must be .+, got "):
        fuse([(0, 0)], diameter)


def test_fuse_rejects_too_many_votes():
    with pytest.raises(LimitError, match="at most 1,000,000 votes per case in 2D, got 1,000,001"):
        fuse(np.zeros((MAX_VOTES + 1, 2)), 1)


def test_fuse_rejects_too_many_3d_votes():
    assert fuse(np.zeros((MAX_VOTES_3D, 3)), 1).support == MAX_VOTES_3D
    with pytest.raises(LimitError, match="at most 300 votes per case in 3D, got 301"):
        fuse(np.zeros((MAX_VOTES_3D + 1, 3)), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, -2]}, "weights (voter 1) must be positive, got -2"),
        ({"weights": np.array([0, 1])}, "weights (voter 0) must be positive, got 0.0"),
        ({"weights": [1, None]}, f"weights (voter 1) {MISSING}"),
        ({"weights": [1, inf]}, f"weights (voter 1) {NUMBER}, got 'inf'"),
        ({"weights": [1, "heavy"]}, f"weights (voter 1) {NUMBER}, got 'heavy'"),
        ({"weights": [1, "1e-400"]}, "weights (voter 1) must be between 1e-100 and 1e+100, got 1/"),
        ({"weights": np.ma.masked_equal([1, 9], 9)}, f"weights (voter 1) {MISSING}"),
        ({"weights": [[1, 1], [1, 1], [nan, 1]]}, f"weights (case 2, vote 0) {MISSING}"),
        (
            {"weights": [[1, 1], [1, "-1/3"], [1, 1]]},
            "weights (case 1, vote 1) must be positive, got -1/3",
        ),
        ({"weights": [[1, 1], [1, 0], [1, 1]]}, "weights (case 1, vote 1) must be positive, got 0"),
        ({"weights": [1, 1, 1]}, "weights must have shape (2,), one per voter, or (3, 2), one per"),
        ({"weights": [[1, 1], [1], [1, 1]]}, "or (3, 2), one per vote, got shape (3,)"),
        ({"weights": {"a": 1, "b": 2}}, "weights must be a list, got {'a': 1, 'b': 2}"),
        ({"diameter": [1, None, 1]}, f"diameter (case 1) {MISSING}"),
        ({"diameter": np.array([1, 1, -1])}, "diameter (case 2) must be positive, got -1"),
        ({"diameter": [1, 0, "1/3"]}, "diameter (case 1) must be positive, got 0"),
        (
            {"diameter": [1, 2]},
            "diameter must be a number or have shape (3,), one per case, got shape (2,)",
        ),
        ({"spacing": [1]}, "spacing must have length 2, one entry per axis, got 1"),
        ({"spacing": [1, 0]}, "spacing (y axis) must be positive, got 0"),
        ({"spacing": [1e10, 1]}, "spacing (x axis) must be between 1e-09 and 1e+09, got 1000"),
        ({"spacing": 0.5}, "spacing must be a list, got 0.5"),
    ],
)
def test_fuse_errors_name_invalid_weight_diameter_or_spacing(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        fuse(np.zeros((3, 2, 2)), **{"diameter": 1, **options})


def make_circle(n):
    angles = np.arange(n) * 2 * np.pi / n
    return np.c_[np.cos(angles), np.sin(angles)]


def test_fuse_reports_case_when_search_step_limit_is_exceeded():
    message = r"case 1: too many groups .* limit of 302,500,000 search steps"
    with pytest.raises(TooManyTiesError, match=message) as exception_info:
        fuse([make_circle(1_000) / 2, make_circle(1_000)], 2)
    assert pickle.loads(pickle.dumps(exception_info.value)).case == 1


def test_fuse_raises_when_exact_step_limit_is_exceeded(monkeypatch):
    monkeypatch.setattr(exact_search, "MAX_EXACT_STEPS", 100)
    with pytest.raises(TooManyTiesError, match="limit of 100 steps of rational arithmetic"):
        fuse(make_circle(40), 2)


@pytest.mark.parametrize("strict", [[1, 1, 5], np.array([1, 1, 5]), 1, "False", None])
def test_fuse_rejects_non_boolean_strict(strict):
    message = r"^strict must be True or False, got .+; pass weights as weights=$"
    with pytest.raises(InputError, match=message):
        fuse([(0, 0), (4, 0), (50, 0)], 10, strict)


def test_fuse_accepts_strict_and_weights_as_positional_arguments():
    points = [(0, 0), (4, 0), (50, 0)]
    assert fuse(points, 10, False, [1, 1, 5]).center.tolist() == [50, 0]
    assert fuse(points, 1, True).support == 0
    assert fuse(points, 1, np.True_).support == 0
