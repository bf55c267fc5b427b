import pickle
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import repeat

import numpy as np
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactvote import ExactVoteError, InputError, LimitError
from exactvote.rational import (
    to_fmpq,
    to_fraction,
    to_text,
    validate_integer,
    validate_probabilities,
)


@pytest.mark.parametrize(
    "value",
    [
        *(0.6, Fraction(3, 5), Decimal("0.60"), fmpq(3, 5), sympy.Rational(3, 5)),
        *(np.float16(0.6), np.float32(0.6), np.float64(0.6), np.str_("0.6")),
        *("3/5", " 6 / 10 ", ".6", "+0.6", "60%", "60 %", "6E-1", "0.006e+2"),
    ],
    ids=repr,
)
def test_to_fmpq_accepts_every_number_type(value):
    assert to_fmpq(value) == fmpq(3, 5)


def test_validate_integer_accepts_every_integral_type():
    assert [
        validate_integer(value, "n")
        for value in (np.int8(1), True, np.True_, "1", 1.0, sympy.S.One)
    ] == [1] * 6


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_to_fmpq_reads_float_as_shortest_decimal(value):
    assert to_fraction(to_fmpq(value)) == Fraction(repr(value))


@pytest.mark.parametrize(
    "value",
    [
        "nan",
        float("nan"),
        float("inf"),
        Decimal("NaN"),
        "1/0",
        "",
        ".",
        "0,6",
        "1_0",
        "²",
        "1e",
        None,
        1j,
        [1],
        sympy.pi,
    ],
    ids=repr,
)
def test_validate_probabilities_reports_index_of_invalid_entry(value):
    with pytest.raises(InputError, match=r"^accuracy 2 must .*, got "):
        validate_probabilities([0.5, value], "accuracies", "accuracy {}")


@pytest.mark.parametrize(
    "value", ["1e-999999999", Decimal("1e-999999999"), "1" * 2_000_000], ids=range(3)
)
def test_to_fmpq_rejects_huge_number_before_conversion(value):
    with pytest.raises(LimitError):
        to_fmpq(value)


def test_validate_probabilities_rejects_infinite_iterable():
    with pytest.raises(LimitError, match="at most"):
        validate_probabilities(repeat(0), "accuracies", "accuracy {}")


def test_validate_probabilities_limits_common_denominator():
    with pytest.raises(LimitError, match="round them"):
        validate_probabilities([Fraction(1, 10**5 + i) for i in range(10**4)], "accuracies", "{}")


@given(st.one_of(st.text(), st.text("0123456789./eE+-% ", max_size=12)))
def test_to_fmpq_returns_number_or_library_error_on_arbitrary_text(text):
    with suppress(ExactVoteError):
        value = to_fraction(to_fmpq(text))
        compact = "".join(text.split())
        assert value == Fraction(compact.rstrip("%")) / (100 if "%" in compact else 1)


def test_long_fraction_round_trips_through_text_and_pickle():
    exact = fmpq(3**20_000, 7**20_000)
    value = to_fraction(exact)
    assert value == Fraction(3**20_000, 7**20_000) == pickle.loads(pickle.dumps(value))
    assert to_fmpq(str(value)) == to_fmpq(to_text(value)) == exact
    assert "16,902 digits" in repr(value)
