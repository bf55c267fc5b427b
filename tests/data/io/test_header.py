"""Column roles from names and options. In the inputs, " / " is a newline."""

import pytest
from oracles.ensemble import extract_answers

from exactvote.data.analysis.measurement import measure
from exactvote.data.votes import read_votes

pytestmark = pytest.mark.filterwarnings("error")

EXPECTED_POINTS = {("1", "truth"): (1.5, 2), ("1", "a"): (-3, 1200.25), ("2", "a"): (0, 0)}


@pytest.mark.parametrize("text", ["truth,a / x,x", "case,voter,label / 1,truth,x / 1,a,x"])
def test_truth_option_rejects_unknown_name(files, text):
    assert "'gold'" in files.read_error(text, "--truth gold")


@pytest.mark.parametrize(
    "text", ["truth,a,b / y,x,x", "case,voter,label / 1,truth,y / 1,a,x / 1,b,x"]
)
def test_truth_column_is_excluded_when_reference_is_another_voter(files, text):
    assert files.read_votes(text, "--truth b").voters == ("a",)
    assert files.read_votes(text, "--truth b --voters a,truth").voters == ("a", "truth")


@pytest.mark.parametrize(
    "flag",
    ["case-column", "voter-column", "label-column", "point-columns", "group-column", "ignore"],
)
def test_column_option_rejects_unknown_name(files, flag):
    assert "'typo'" in files.read_error("truth,a / x,x", f"--{flag} typo")
    both = {"a.csv": "id,label / 1,x", "b.csv": "id,label / 1,x"}
    assert "'typo'" in files.read_error(both, f"--{flag} typo")


def test_options_select_voters_and_reference(read_text):
    votes = read_text(
        "id,label,a,b,notes\n1,x,x,y,hm\n2,y,y,x,\n", truth="label", voters=["b", "a"]
    )
    assert (votes.voters, measure(votes).accuracies) == (("b", "a"), (0, 1))


def test_keep_option_returns_extra_columns(files):
    text = "case,landmark,voter,x,y,size / k,nose,a,1,1,2.5 / k,nose,b,1,2, / k,chin,a,5,5,"
    files.read_votes(text, "--case-column case,landmark")
    votes = read_votes("votes.csv", case_column=["case", "landmark"], keep=["landmark", "size"])
    assert votes.columns == {"landmark": ("nose", "chin"), "size": ("2.5", "")}
    files.read_votes("truth,a,kind / 1,1,1 / 0,0,1")
    assert read_votes("votes.csv", keep="kind").voters == ("a",)
    files.read_votes("case,voter,label,kind / k,a,x,p / k,b,x,q")
    with pytest.raises(ValueError, match="case 'k' has two values of 'kind'"):
        read_votes("votes.csv", keep=["kind"])


def test_nested_column_named_reference_is_voter(files):
    votes = files.read_votes("truth,big.Reference,big.Plain / x,x,y / y,y,y")
    assert votes.voters == ("big.Reference", "big.Plain")


@pytest.mark.parametrize(
    ("text", "flags", "vote", "truth"),
    [
        ("case,voter,x,y,z / 1,a,1,2,3 / 1,truth,4,5,6", "", (1, 2, 3), (4, 5, 6)),
        ("a_x,a_y,a_z,gt_x,gt_y,gt_z / 1,2,3,4,5,6", "", (1, 2, 3), (4, 5, 6)),
        ("case,rater,X (mm),Y (mm),Z (mm) / 1,a,1,2,3 / 1,gold,4,5,6", "", (1, 2, 3), (4, 5, 6)),
        ("case,voter,x,y,z / 1,a,1,2, / 1,truth,4,5,", "", (1, 2), (4, 5)),
        ("case,voter,x,y,z / 1,a,1,2,3 / 1,truth,4,5,6", "--point-columns x,y", (1, 2), (4, 5)),
        ("id,model,x_pred,y_pred,x_true,y_true / 1,a,1,2,4,5", "", (1, 2), (4, 5)),
        ("case,voter,x,y / 1,a,\u22120.5,2 / 1,truth,4,5", "", (-0.5, 2), (4, 5)),
        ("case,voter,c,r,truth_x,truth_y / 1,a,1,2,4,5", "--point-columns c,r", (1, 2), (4, 5)),
        ("a_c,a_r,truth_c,truth_r / 1,2,4,5", "--point-columns c,r", (1, 2), (4, 5)),
        ("case,voter,time,truth / 1,a,1.5,4", "--point-columns time", (1.5,), (4,)),
        ("case,voter,x / 1,a,1.5 / 1,truth,4", "", (1.5,), (4,)),
        ("a_x,truth_x / 1.5,4", "", (1.5,), (4,)),
        ("case,voter,onset / 1,a,1.5 / 1,truth,4", "--numbers", (1.5,), (4,)),
        ("case;truth;a;notes / 1;4;0,5;late", "--numbers", (0.5,), (4,)),
    ],
)
def test_header_identifies_coordinate_columns(files, text, flags, vote, truth):
    votes = files.read_votes(text, flags)
    assert extract_answers(votes) == {("1", "a"): vote, ("1", "truth"): truth}
    assert votes.dimensions == len(vote)


@pytest.mark.parametrize(
    "text",
    [
        "case,voter,x,y\n1,truth,1.5,2\n1,a,-3,1200.25\n2,a,0,0\n2,b,NA,\n",
        "case;voter;x;y\n1;truth;1,5;2\n1;a;-3;1200,25\n2;a;0;0\n",
        'case,voter,x,y\n1,truth,"1,5",2\n1,a,-3,"1200,25"\n2,a,0,0\n',
        "case,voter,x,y,truth_x,truth_y\n1,a,-3e0,1.20025E+03,3/2,2\n2,a,0e0,0,,\n",
        "truth_x,truth_y,a_x,a_y\n1.5,2,-3,1200.25\nnan,nan,0,0\n",
        "Case,Truth X,Truth Y,a.y,A.X\n1,1.5,2,1200.25,-3\n2,,,0,0\n",
        "case,voter,x,y\n1,truth,1.5,2\n1,a,-3,1200.25\n2,a,0,0\n1,truth,1.50000000000000000,2\n",
    ],
)
def test_point_layouts_give_equal_votes(read_text, text):
    assert extract_answers(read_text(text)) == EXPECTED_POINTS
