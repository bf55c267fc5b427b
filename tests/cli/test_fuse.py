from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("examples")


def run_fuse(cli, text, *options):
    Path("votes.csv").write_text(text)
    return cli("fuse", "votes.csv", *options)


def test_fuse_decides_labels(cli):
    text = "a,b,c\ncat,dog,cat\ndog,cat,\n,,NA\n"
    header, unique, tied, empty = run_fuse(cli, text).out.splitlines()
    assert header == "case,label,support,members,ties"
    assert unique == "1,cat,2,a;c,1"
    assert tied in ("2,cat,1,b,2", "2,dog,1,a,2")
    assert empty == "3,,0,,0"
    weighted = run_fuse(cli, text, "--weights", "a=1,b=3,c=1", "--margin").out.splitlines()
    assert weighted[1:3] == ["1,dog,1,b,1,1", "2,cat,1,b,1,2"]
    error = run_fuse(cli, text, "--weights", "a=1,d=3").err
    assert "--weights must name voters of the input, got 'd'" in error
    assert run_fuse(cli, text, "--strict").out.splitlines()[1:3] == ["1,cat,2,a;c,1", "2,,0,,0"]


def test_fuse_decides_points(cli):
    text = "a_x,a_y,b_x,b_y,c_x,c_y\n0,0,,,-2,0\n0,0,9,0,50,0\n"
    result = run_fuse(cli, text, "--diameter", 10)
    assert result.out.splitlines()[1:] == ["1,-1.0,0.0,2,a;c,1", "2,4.5,0.0,2,a;b,1"]
    assert "warning" not in result.err
    assert run_fuse(cli, text, "--diameter", 10, "--json").json["cases"][1]["answer"] == [4.5, 0]


def test_fuse_warns_when_diameter_is_too_small(cli):
    assert "no two votes agree" in cli("fuse", "points.csv", "--diameter", "0.01").err


def test_fuse_escapes_spreadsheet_formulas(cli):
    run_fuse(cli, "case,voter,label\n@a,+b,=1+1\n", "--output", "out.csv")
    assert Path("out.csv").read_text().splitlines()[1] == "'@a,'=1+1,1,'+b,1"


def test_fuse_preserves_existing_output_when_it_fails(cli):
    Path("out.csv").write_text("old")
    assert cli("fuse", "points.csv", "-o", "out.csv").status == 2
    assert Path("out.csv").read_text() == "old"
