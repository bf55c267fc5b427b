from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactvote import InputError, accuracy_ranges, bounds
from exactvote.cli.arguments import Count, join_value_tokens, parse_value_or_count


def parse_accuracy_range(token):
    parsed = parse_value_or_count(token, "it")
    [accuracy] = accuracy_ranges([parsed]) if isinstance(parsed, Count) else [parsed]
    result = bounds([0, 1], [accuracy])
    return result.min.value, result.max.value


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("81/100", "0.81", "0.81"),
        ("1e-2", "0.01", "0.01"),
        (".7...8", None, None),
        ("0.7..0.8", "0.7", "0.8"),
        ("0.7 .. 0.8", "0.7", "0.8"),
        ("0..80%", "0", "0.8"),
        ("70%..80%", "0.7", "0.8"),
        ("1/2..3/4", "0.5", "0.75"),
        ("0.75+-0.05", "0.7", "0.8"),
        ("75% ± 5%", "0.7", "0.8"),
        ("0.99+/-0.05", "0.94", "1"),
        ("81of100", "0.7193", "0.8816"),
        ("81 OF 100", "0.7193", "0.8816"),
    ],
)
def test_parse_value_accepts_numbers_ranges_and_counts(text, low, high):
    for tokens in [text], text.split():
        [token] = join_value_tokens(tokens)
        if low is None:
            with pytest.raises(InputError, match="write"):
                parse_accuracy_range(token)
        else:
            assert parse_accuracy_range(token) == (Fraction(low), Fraction(high))


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("0.7-0.8", "a range 0.7..0.9"),
        ("[0.7,0.8]", "a range 0.7..0.9"),
        ("0.7..", "a range 0.7..0.9"),
        ("0.1..0.2..0.3", "a range 0.7..0.9"),
        ("0.8..0.7", "empty range"),
        ("0.5..80%", "after both"),
        ("75%+-0.5", "after both"),
        ("1.2+-0.5", "from 0 to 1"),
        ("0.5+--0.1", "from 0 to 1"),
        ("0.81of100", "two integers"),
        ("101of100", "correct <= total, got 101 of 100"),
    ],
)
def test_parse_value_rejects_ambiguous_syntax(token, message):
    with pytest.raises(InputError, match=message):
        parse_accuracy_range(token)


fragments = st.sampled_from([*"0019./%-+e ±,٣²", "..", "of", "+-", "0.5", "10"])


@settings(max_examples=400)
@given(st.lists(st.lists(fragments, max_size=6).map("".join) | st.text(max_size=5), max_size=3))
def test_parse_value_returns_range_or_input_error_on_arbitrary_tokens(tokens):
    for token in join_value_tokens(tokens):
        with suppress(InputError):
            low, high = parse_accuracy_range(token)
            assert 0 <= low <= high <= 1
