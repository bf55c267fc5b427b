from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from exactvote import Profile, accuracy
from exactvote.formatting import (
    escape_control_characters,
    format_decimal,
    format_rational,
    format_table,
)

small_fractions = st.builds(
    lambda numerator, exponent: Fraction(numerator, 10**exponent),
    st.integers(1, 9999),
    st.integers(4, 400),
)
values = st.one_of(st.fractions(-5, 5), small_fractions, small_fractions.map(lambda gap: 1 - gap))


def parse_decimal(text):
    if text.startswith("-"):
        return -parse_decimal(text[1:])
    minuend, _, subtrahend = text.strip("()").partition(" - ")
    return Fraction(minuend) - Fraction(subtrahend or 0)


@given(values)
def test_format_decimal_rounds_in_direction_and_never_to_0_or_1(value):
    down, nearest, up = (
        parse_decimal(format_decimal(value, rounding)) for rounding in ("down", "nearest", "up")
    )
    assert down <= value <= up <= down + Fraction(1, 10**6)
    assert abs(nearest - value) <= Fraction(1, 2 * 10**6)
    if 0 < value < 1:
        assert 0 < down <= up < 1


def test_format_rational_shows_complement_when_close_to_1():
    assert format_rational(accuracy(Profile.majority(101), ["9/10"] * 101)) == "1 - 1.15e-24"


def test_format_rational_shows_long_fraction_when_exact():
    value = Fraction(1, 3) + Fraction(1, 10**30)
    assert format_rational(value) == "0.333333"
    assert format_rational(value, exact=True) == f"0.333333 ({value})"


def test_control_characters_are_escaped():
    assert escape_control_characters("é[red]\x1b[31m\n") == r"é[red]\x1b[31m\n"
    assert format_table([["04", "\x1b"]]).split() == ["04", r"\x1b"]
