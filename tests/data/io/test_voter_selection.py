"""Which columns of a wide table are voters. In the inputs, " / " is a newline."""

import pytest
from oracles.ensemble import extract_answers

from .samples import PANEL_WITH_REFERENCE, build_jsonl_file, format_csv, list_labels

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "text",
    [
        "image_id,y_true,a,b / 1,cat,cat,dog / 2,dog,dog,dog",
        "index,gold,fold,a,b / 1,cat,0,cat,dog / 2,dog,1,dog,dog",
        "PassengerId,target,a,b,a_confidence / 1,cat,cat,dog,0.9 / 2,dog,dog,dog,0.8",
        "case,truth,a,b,notes / 1,cat,cat,dog, / 2,dog,dog,dog,",
        "case,truth,a,b,spare / 1,cat,cat,dog, / 2,dog,dog,dog,",
        "case,truth,a,b,Remarks / 1,cat,cat,dog,cat / 2,dog,dog,dog,blurred",
        "task,id,text,truth,a,b / pets,1,Miaow,cat,cat,dog / pets,2,Woof,dog,dog,dog",
        "photo,truth,a,b / 1,cat,cat,dog / 2,dog,dog,dog",
        "truth,gold,a,b / cat,cat,cat,dog / dog,dog,dog,dog",
        '"truth","a","b" / "1","cat","cat","dog" / "2","dog","dog","dog"',
    ],
)
def test_voter_selection_excludes_metadata_columns(files, text):
    votes = files.read_votes(text)
    assert (extract_answers(votes), votes.voters) == (PANEL_WITH_REFERENCE, ("a", "b"))


def test_voter_may_have_name_of_another_role(files):
    text = "id,truth,model,judge,text,image / 1,x,x,y,x,y / 2,y,y,y,x,y / 3,y,y,y,y,x"
    assert files.read_votes(text).voters == ("model", "judge", "text", "image")
    assert files.read_votes("truth,fold,a / 1,1,1 / 0,0,1", "--voters fold,a").voters == (
        "fold",
        "a",
    )


@pytest.mark.parametrize(
    ("content", "voters"),
    [
        ("id,truth,a,a_correct,b,b_correct / 1,1,1,1,0,0 / 2,0,0,1,0,1", "a b"),
        ("id,truth,a,b,epoch,fold_no,is_test / 1,0,0,0,1,1,1 / 2,1,1,1,0,0,0", "a b"),
        ("id,truth,fuzzy_match,a / 1,x,x,x / 2,y,y,x", "fuzzy_match a"),
        ("case,truth,time,target,age / 1,x,x,y,x / 2,y,y,y,y", "time target age"),
        ("case,truth,name,status,a / 1,x,x,y,x / 2,y,y,x,y", "name status a"),
        ("case,truth,target,weight,a / 1,1,1,1,1 / 2,0,0,1,1", "a"),
        ("gpt-4.0,gpt-4.1,other / x,y,x / y,y,y", "gpt-4.0 gpt-4.1 other"),
        (
            build_jsonl_file({"id": 1, "pred": [8, 8, 7]}, {"id": 2, "pred": [7, 8]}),
            "pred.0 pred.1 pred.2",
        ),
    ],
)
def test_voter_selection_uses_names_and_content(files, content, voters):
    assert files.read_votes(content).voters == tuple(voters.split())


def test_voter_selection_keeps_only_voter_that_answers_zero(read_text):
    assert read_text("truth,a,b\n1,1,0\n1,1,0\n").voters == ("a", "b")


def test_numbered_category_is_voter_only_when_related_to_reference(files):
    unrelated = format_csv("id,truth,a,dataset", [(i, i % 2, i % 2, i // 30) for i in range(60)])
    assert files.read_with_hints(unrelated).voters == ("a",)
    related = format_csv("id,truth,a,text", [(i, i % 2, i % 2, i % 2 * (i > 9)) for i in range(60)])
    assert files.read_votes(related).voters == ("a", "text")


@pytest.mark.parametrize(
    ("fields", "voters"),
    [
        ({"samples": ["8", "7"], "final": "8"}, "samples.0 samples.1"),
        ({"resps": [["8", "7"]], "filtered_resps": ["8"]}, "resps.0.0 resps.0.1"),
        ({"score": [1, 0], "tries": ["8", "7"]}, "tries.0 tries.1"),
        ({"votes": {"a": "8", "b": "7"}, "final": "8"}, "votes.a votes.b"),
        ({"a": {"answer": "8", "n": 8}, "b": {"answer": "7", "n": 7}}, "a.answer b.answer"),
    ],
)
def test_hint_excludes_summary_of_samples(files, fields, voters):
    votes = files.read_with_hints(
        build_jsonl_file(*({"id": i, "gold": "8"} | fields for i in range(2)))
    )
    assert (votes.voters, list_labels(votes)) == (tuple(voters.split()), ["8", "7"] * 2)


@pytest.mark.parametrize("name", ["voter", "model"])
def test_voter_selection_rejects_transposed_table(files, name):
    assert "one column per case; transpose it" in files.read_error(
        f"{name},q1,q2,q3 / ann,A,B,C / bob,A,B,B"
    )
