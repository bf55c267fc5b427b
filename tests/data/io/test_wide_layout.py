"""Tables with one row per case. In the inputs, " / " is a newline."""

import pytest
from oracles.ensemble import extract_answers

from .samples import EXPECTED_LABELS, PANEL_WITH_REFERENCE, list_labels

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "text",
    [
        "task,worker,label,truth,seconds\n1,Zoë,cat,cat,3\n1,b,dog,,4\n2,Zoë,dog,dog,5\n",
        "truth,Zoë,b\ncat,cat,dog\n\ndog,dog,\n",
        ",truth,Zoë,b\n1,cat,cat,dog\n2,dog,dog,\n",
        "b,Zoë,truth,id\ndog,cat,cat,1\n,dog,dog,2\n",
        "Unnamed: 0,case,truth,Zoë,b\n0,1,cat,cat,dog\n1,2,dog,dog,\n",
    ],
)
def test_label_layouts_give_equal_votes(read_text, text):
    assert extract_answers(read_text(text)) == EXPECTED_LABELS


@pytest.mark.parametrize(
    "text",
    [
        "id,label,a,b / 1,cat,cat,dog / 2,dog,dog,dog",
        "id,answer,a,b / 1,cat,cat,dog / 2,dog,dog,dog",
        "id,truth,a,b,memo / 1,cat,cat,dog,hm / 2,dog,dog,dog,odd",
        "task,truth,a,b / pets,cat,cat,dog / pets,dog,dog,dog",
        "id,gold,y_true,a,b / 1,cat,0,cat,dog / 2,dog,1,dog,dog",
    ],
)
def test_hint_resolves_ambiguous_wide_table(files, text):
    assert extract_answers(files.read_with_hints(text)) == PANEL_WITH_REFERENCE


def test_rows_stay_distinct_when_only_category_is_shared(files):
    rows = "1,math,A,A,A / 2,math,A,A,A / 3,law,A,B,B"
    assert files.read_votes("id,task,truth,a,b / " + rows).cases == ("1", "2", "3")
    restarted = "id,split,truth,a,b / 1,dev,A,A,A / 1,test,A,A,A / 2,test,A,B,B"
    assert files.read_with_hints(restarted).cases == ("1/dev", "1/test", "2/test")


@pytest.mark.parametrize(
    ("content", "shape"),
    [
        ("patient,doctor,finding / 1,A,x / 1,B,y / 2,A,x / 2,B,x", (2, 2)),
        ("id,seed,pred / 1,0,x / 1,1,y / 2,0,x / 2,1,x", (2, 2)),
        ({"a.csv": "p.jpg,cat / q.jpg,dog", "b.csv": "p.jpg,cat / q.jpg,owl"}, (2, 2)),
        ({f"{n}.csv": f"id,nose_x,nose_y,eye_x,eye_y / 1,{n},0,9,9" for n in "12"}, (1, 2)),
    ],
)
def test_first_hint_gives_expected_shape(files, content, shape):
    votes = files.read_with_hints(content)
    assert (len(votes.cases), len(votes.voters)) == shape


def test_wide_table_rejects_reordered_second_header(files):
    content = "id,truth,a,b / 1,x,x,x / id,truth,b,a / 2,x,y,x"
    assert "row 3 is a second header" in files.read_error(content, "--header")


@pytest.mark.parametrize(
    "content",
    [
        "truth,a / 1,1.000000000000000000e+00 / 0,-0.0 / 20,2.000000000000000000e+01",
        "truth;a / 1;1,0 / 0;0,0 / 20;20,0",
    ],
)
def test_integer_labels_are_read_from_numpy_and_pandas_floats(files, content):
    assert list_labels(files.read_votes(content)) == ["1", "0", "20"]
