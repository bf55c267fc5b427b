"""Parsing coordinates exactly. In the inputs, " / " is a newline."""

import random

import numpy as np
import pytest
from oracles.ensemble import extract_answers

from exactvote.data.analysis.measurement import measure
from exactvote.data.io.numeric import parse_floats

pytestmark = pytest.mark.filterwarnings("error")


def test_coordinates_stay_exact_beyond_float_precision(read_text):
    rows = "case,voter,x,y\n1,truth,0,0\n1,a,0,0\n1,b,{},0\n"
    for x, is_correct in ("1.00000000000000000000", 1), ("1.00000000000000000001", 0):
        votes = read_text(rows.format(x))
        assert measure(votes, 2, 1).accuracies == (1, is_correct)
    assert measure(read_text(rows.format("1e-400")), 1, 0).accuracies == (1, 0)


def test_long_coordinates_stay_exact_across_batches(read_text):
    rows = [f"{c},a,{c}.{'0' * 20}{c % 2},0,{c},0\n" for c in range(1_500)]
    measured = measure(read_text("case,voter,x,y,truth_x,truth_y\n" + "".join(rows)), 1, 0)
    assert measured.scores == (1, 0) * 750


def test_decimal_option_declares_decimal_separator(read_text):
    for separator in ",.":
        votes = read_text(f"case;voter;x;y\n1;a;1{separator}234;5\n", decimal=separator)
        assert extract_answers(votes) == {("1", "a"): (1.234, 5)}


def test_parse_floats_matches_builtin_float():
    rng = random.Random(0)
    texts = [
        f"{rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20):.{rng.randint(0, 25)}{notation}}"
        for notation in "ef" * 2_000
    ]
    assert parse_floats(texts).tolist() == list(map(float, texts))


def test_hint_suggests_numbers_option_for_numeric_table(files):
    votes = files.read_with_hints("truth,a,b / 12.5,12.4,12.7 / 30,31.5,29.25")
    assert extract_answers(votes)["2", "b"] == (29.25,)


def test_numbers_option_rejects_words_and_row_numbers(files):
    assert "row 2 must be a finite number such as 12.5, got 'cat'" in files.read_error(
        "truth,a / cat,cat", "--numbers"
    )
    assert "'seq'" in files.read_error(
        " / ".join(["truth,a,seq", *(f"{n * n},{n * n},{n}" for n in range(9))]), "--numbers"
    )


def test_parse_floats_rejects_digit_separator():
    np.testing.assert_array_equal(parse_floats(["1_0", "10"]), [np.nan, 10])
