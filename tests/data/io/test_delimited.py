"""Separators and quotes in CSV and TSV files. In the inputs, " / " is a newline."""

import csv
import io
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.ensemble import extract_answers

from exactvote.errors import InputError

from .samples import PANEL_WITH_REFERENCE

pytestmark = pytest.mark.filterwarnings("error")

cell_texts = st.text("ab ,;|\"'\\=<é\n", min_size=1, max_size=4).filter(
    lambda name: name == name.strip()
)


@pytest.mark.parametrize("quote", ["", '"'])
def test_delimited_accepts_huge_cell_in_unused_column(files, quote):
    text = f"case,voter,label,text / 1,a,x,{quote}{'word ' * 40_000}{quote} / 1,b,x,"
    assert len(files.read_votes(text).case) == 2


@pytest.mark.parametrize("cells", [('"Hi she said', "so", 'bye"'), ('"Hi" she said', "so", '"ok"')])
def test_delimited_keeps_all_votes_when_quotes_are_unbalanced(files, cells):
    rows = [f"1,{voter},{cell},x" for voter, cell in zip("abc", cells, strict=True)]
    text = " / ".join(["case,voter,text,label", *rows])
    assert files.read_votes(text.replace(",", "\t")).voters == ("a", "b", "c")
    assert files.read_with_hints(text).voters == ("a", "b", "c")


def test_delimited_accepts_multiline_cell(files):
    text = 'case\tvoter\tlabel\ttext / 1\ta\tx\t"one / two" / 1\tb\tx\tso'
    assert files.read_votes(text).voters == ("a", "b")


def test_separator_detection_ignores_pipes_in_names(files):
    assert files.read_votes("case,truth,a|b|c,d|e|f / 1,x|y,x|y,x|y").voters == ("a|b|c", "d|e|f")
    assert files.read_votes("truth,a|b|c,d|e|f / x,x,x / y,y,x").voters == ("a|b|c", "d|e|f")


def test_hint_suggests_space_as_separator(files):
    votes = files.read_with_hints("truth a b / cat cat dog / dog  dog dog")
    assert extract_answers(votes) == PANEL_WITH_REFERENCE


@given(
    st.dictionaries(st.tuples(cell_texts, cell_texts), cell_texts, min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_delimited_round_trips_arbitrary_text(read_text, expected, separator, quoting):
    buffer = io.StringIO()
    rows = [("case", "voter", "label"), *((*key, label) for key, label in expected.items())]
    csv.writer(buffer, delimiter=separator, quoting=quoting).writerows(rows)
    assert extract_answers(read_text(buffer.getvalue())) == expected


@given(st.lists(st.sampled_from([*',;"\n\0 1.', "case", "voter", "label", "truth", "x", "y", "_"])))
def test_arbitrary_text_gives_votes_or_input_error(read_text, tokens):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            assert len(read_text("".join(tokens)).case) > 0
        except InputError as error:
            assert "votes.csv" in str(error)


def test_delimited_reads_quotes_and_accents_after_first_chunk(read_text):
    padding = "".join(f"{case},a,plain\n" for case in range(20_000))
    votes = read_text("case,voter,label\n" + padding + 'last,José,"a,c"\n')
    assert extract_answers(votes)["last", "José"] == "a,c"


def test_delimited_reads_thousands_of_columns(read_text):
    rows = [[f'"voter {v}"' for v in range(3_000)], ["x"] * 3_000]
    assert len(read_text("".join(";".join(row) + "\n" for row in rows)).voters) == 3_000


@pytest.mark.parametrize(
    "text",
    [
        "Results, second run / ann;bob;cy / x;y;x / y;y;x / x;x;x",
        "Exported; by me /  / ann,bob,cy / x,y,x / y,y,x / x,x,x",
        "Run 2 | final / ann\tbob\tcy / x\ty\tx / y\ty / x\tx\tx",
        "ann;bob;cy / 1,5;2,5;1,5 / 2,5;2,5 / 1,5;1,5;2,5",
        "Results, second run / ann;bob;cy / 1,5;2,5;1,5 / 2,5;2,5;1,5 / 1,5;1,5;2,5",
        "ann,bob,cy / a|b|c,a|b,a|b|c / a|b,a|b / a|b|c,a|b,a|b",
        "Run; two / ann,bob,cy / 1;2,1;2,3 / 3,1;2,3 / 1;2,3,1;2",
        'ann;bob;cy / "a,b,c";"a,b";x / x;"a,b" / "a,b";x;"a,b,c"',
    ],
)
def test_separator_is_detected_when_header_has_no_known_name(files, text):
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # some rows are short
        votes = files.read_votes(text)
    assert votes.voters == ("ann", "bob", "cy")
    assert len(votes.cases) == 3


def test_separator_detection_skips_decimal_commas_when_header_is_absent(files):
    votes = files.read_votes("1,5;2,5 / 3,5;4,5", "--no-header --numbers")
    assert extract_answers(votes)["2", "2"] == (4.5,)


def test_separator_detection_selects_comma_when_only_it_splits_rows_evenly(files):
    votes = files.read_votes("1;2;3,1;2;3 / 3,3 / 3,1;2 / 1;2,1;2;3", "--no-header")
    assert votes.voters == ("1", "2")
    assert extract_answers(votes)["3", "2"] == "1;2"


def test_separator_detection_fails_when_all_candidates_are_quoted(files):
    assert "--separator" in files.read_error('ann / "a,b" / "a;b"')
