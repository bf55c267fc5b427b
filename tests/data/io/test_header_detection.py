"""Finding the header row. In the inputs, " / " is a newline."""

import pytest

from exactvote.data.analysis.measurement import measure

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("1,2,3 / 2,2,3 / 1,1,1", 3),
        ("a,,b / ,a,a", 2),
        ("cat,dog,owl / cat,cat,dog / owl,dog,dog", 3),
        ("yak,yak,yak / cat,cat,dog", 2),
        ("p.jpg,cat,dog / q.jpg,dog,cat / r.jpg,cat,cat", 3),
        ("task,bug,story / task,task,bug / bug,bug,story", 3),
    ],
)
def test_header_detection_rejects_first_row_of_votes(files, text, cases):
    assert files.extract_hints(files.read_error(text)) == ["--no-header", "--header"]
    assert len(files.read_with_hints(text).cases) == cases


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2 / 0,0,0 / 0,1,2 / 1,1,1",
        ",0,1,2 / 1,0,0,0 / 2,0,1,2 / 3,1,1,1",
        "m1,m2,m3 / bug,bug,bug / task,case,story / bug,bug,bug",
        "m1,m2,m3 / bug,bug,bug / task,label,group / bug,bug,bug",
        "a,b,c / x,x,x / ,, / y,y,y / ,,",
    ],
)
def test_header_detection_keeps_every_row_of_votes(files, text):
    assert files.read_votes(text).cases == ("1", "2", "3")


def test_rows_equal_to_range_header_remain_votes(files):
    votes = files.read_votes("0,1,2\n" + "0,0,1\n0,1,2\n2,2,2\n" * 8_000)
    assert len(votes.case) == 72_000


def test_header_detection_accepts_column_names_as_labels(read_text):
    assert measure(read_text("truth,a\ncase,group\ncase,case\n")).cases == 2
