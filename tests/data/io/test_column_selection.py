"""Selecting the case, label and coordinate columns. In the inputs, " / " is a newline."""

import pytest
from oracles.ensemble import extract_answers

from .samples import format_csv, list_labels

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "text",
    [
        "case,landmark,voter,x,y / k,nose,a,1,1 / k,nose,b,1,2 / k,chin,a,5,5 / k,chin,b,5,6",
        "case,landmark,a_x,a_y,b_x,b_y / k,nose,1,1,1,2 / k,chin,5,5,5,6",
        "case,landmark,voter,label / k,nose,a,ok / k,nose,b,ok / k,chin,a,ok / k,chin,b,ok",
        "case,landmark,truth,a,b / k,nose,ok,ok,ok / k,chin,ok,bad,ok",
    ],
)
def test_case_id_may_span_two_columns(files, text):
    assert "--case-column case,landmark" in files.read_error(text)
    votes = files.read_with_hints(text)
    assert (votes.cases, votes.voters) == (("k/nose", "k/chin"), ("a", "b"))


def test_hint_omits_timestamp_from_case_id(files):
    text = "case,voter,label,when / k,a,x,1 / k,a,y,2 / k,b,x,3 / k,b,y,4"
    assert not files.extract_hints(files.read_error(text))


@pytest.mark.parametrize(("column", "hint_count"), [("image_path", 0), ("photo", 1)])
def test_label_selection_skips_column_of_file_paths(files, column, hint_count):
    rows = [(i, i % 2, "daisy", i // 2, f"/data/upload/1/flowers/{i // 2}.jpeg") for i in range(4)]
    content = format_csv(f"annotation_id,annotator,class,id,{column}", rows)
    assert list_labels(files.read_with_hints(content, choices=[0] * hint_count)) == ["daisy"] * 4


@pytest.mark.parametrize("name", ["z_mm", "slice", "posZ_vox", "Depth"])
def test_hints_resolve_possible_third_coordinate(files, name):
    text = f"case,voter,x,y,{name} / k,a,1,2,3"
    assert extract_answers(files.read_with_hints(text)) == {("k", "a"): (1, 2, 3)}
    assert extract_answers(files.read_with_hints(text, choices=[1])) == {("k", "a"): (1, 2)}


@pytest.mark.parametrize(
    "text",
    [
        "case,voter,x,y,w,h / k,a,1,2,3,4",
        "case,voter,x,y,x2,y2 / k,a,1,2,3,4",
        "case,a_x,a_y,a_width,a_height,b_x,b_y / k,1,2,3,4,,",
    ],
)
def test_hint_resolves_possible_box_corners(files, text):
    assert "boxes" in files.read_error(text)
    assert extract_answers(files.read_with_hints(text)) == {("k", "a"): (1, 2)}


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("case,voter,x,y,z / j,a,1,2,3 / k,a,1,2,", ""),
        ("case,a_x,a_y,a_z,b_x,b_y / k,1,2,3,1,2", ""),
        ("case,voter,x,y,z,truth_x,truth_y / k,a,1,2,3,1,2", ""),
        ("case,voter,x,y,z,w / k,a,1,2,3,4", ""),
        ("case,voter,x,y,z,w / k,a,1,2,3,4", "--point-columns x,y,z,w"),
        ({"a.csv": "id,x,y / k,1,2", "b.csv": "id,x,y,z / k,1,2,3"}, ""),
    ],
)
def test_dimension_error_names_case(files, text, flags):
    assert "case 'k'" in files.read_error(text, flags)


@pytest.mark.parametrize("axes", ["cx,cy", "row,col"])
def test_numbers_option_rejects_pair_of_axes(files, axes):
    long_text = f"case,voter,{axes} / k,a,1,2"
    assert extract_answers(files.read_with_hints(long_text, "--numbers")) == {("k", "a"): (1, 2)}
    tables = dict.fromkeys(["a.csv", "b.csv"], f"case,{axes} / k,1,2")
    assert extract_answers(files.read_with_hints(tables, "--numbers"))["k", "a"] == (1, 2)
    wide_text = f"case,a_{axes.replace(',', ',a_')} / k,1,2"
    assert "--point-columns" in files.read_error(wide_text, "--numbers")
    votes = files.read_votes(wide_text, f"--point-columns {axes}")
    assert extract_answers(votes) == {("k", "a"): (1, 2)}
