"""JSON, JSON Lines and Label Studio files."""

import json
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.ensemble import extract_answers

from exactvote.data.io.json_files import read_json_table
from exactvote.data.io.layout import extract_votes
from exactvote.data.io.options import ReaderState
from exactvote.errors import InputError

from .samples import EXPECTED_VOTES, format_json_lines

pytestmark = pytest.mark.filterwarnings("error")

FIELD_NAMES = [
    "id",
    "truth",
    "voter",
    "label",
    "x",
    "y",
    "a",
    "",
    "annotations",
    "result",
    "completed_by",
    "columns",
    "data",
    "index",
]
json_values = st.recursive(
    st.sampled_from([None, True, 1, 0.5, "", "a", "NA"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(FIELD_NAMES), inner, max_size=4)
    ),
    max_leaves=12,
)


def build_annotation(user, result, **fields):
    return {"id": 7, "completed_by": user, "result": [result], "was_cancelled": False} | fields


def build_choice(label):
    return {"from_name": "pet", "type": "choices", "value": {"choices": [label]}}


@pytest.mark.parametrize(
    "document",
    [
        {"p": {"truth": 1, "a": 1, "b": 2}, "q": {"truth": 2, "a": 2}},
        {"truth": {"p": 1, "q": 2}, "a": {"p": 1, "q": 2}, "b": {"p": 2}},
        {
            "run": 3,
            "results": [{"id": "p", "gold": 1, "a": 1, "b": 2}, {"id": "q", "gold": 2, "a": 2}],
        },
        [["case", "truth", "a", "b"], ["p", 1, 1, 2], ["q", 2, 2, None]],
        [
            {
                "id": "p",
                "gold": 1,
                "votes": [{"worker": "b", "label": 2}, {"worker": "a", "label": 1}],
            },
            {"id": "q", "gold": 2, "votes": [{"worker": "a", "label": 2}]},
        ],
    ],
)
def test_json_shapes_give_equal_votes(files, document):
    assert extract_answers(files.read_votes({"votes.json": json.dumps(document)})) == EXPECTED_VOTES


def test_json_files_per_voter_are_joined(files):
    def build_judgment(case, decision):
        return {
            "pair_id": case,
            "label": int(case == "q") + 1,
            "judgments": [{"judge": "j", "decision": decision}, {"judge": "j", "decision": 9}],
        }

    tables = {
        "a.jsonl": format_json_lines(build_judgment("p", 1), build_judgment("q", 2)),
        "b.jsonl": format_json_lines(build_judgment("p", 2)),
    }
    votes = files.read_votes(tables, "--label-column judgments.0.decision --truth label")
    assert extract_answers(votes) == EXPECTED_VOTES
    tables = {
        "a.json": '{"p": 1, "q": 2}',
        "b.jsonl": format_json_lines({"problem_id": "p", "prediction": 2, "explanation": "2"}),
        "gold.jsonl": format_json_lines(
            {"problem_id": "p", "answer": [1]}, {"problem_id": "q", "answer": [2]}
        ),
    }
    assert extract_answers(files.read_votes(tables)) == EXPECTED_VOTES


def test_nested_fields_become_dotted_columns(files):
    text = format_json_lines(
        {
            "id": 1,
            "gold": ["a", "c"],
            "big": {"answer": "a,c", "confidence": 0.9},
            "small": {"answer": "a"},
        },
        {
            "id": 2,
            "gold": ["a"],
            "big": {"answer": "a", "confidence": 0.8},
            "small": {"answer": "a"},
        },
    )
    votes = files.read_votes(text)
    assert (
        votes.voters == ("big.answer", "small.answer")
        and extract_answers(votes)["1", "truth"] == "a,c"
    )
    exact = '[{"case": 1, "voter": "a", "at": [0.10000000000000000001, 2]}]'
    votes = files.read_votes(exact, "--point-columns at.0,at.1")
    assert votes.coordinates.get_exact_value(votes.answer[0, 0]) == "0.10000000000000000001"


def test_hints_resolve_orientation_of_dict_of_lists(files):
    content = {"votes.json": b'{"q1": ["A", "B", "A"], "q2": ["B", "B", "A"]}'}
    assert files.read_with_hints(content).cases == ("q1", "q2")
    assert files.read_with_hints(content, choices=[1]).voters == ("q1", "q2")


def test_label_studio_export_gives_annotations_as_votes(files):
    tasks = [
        {
            "id": "p",
            "data": {"text": "Miaow", "label": "9"},
            "annotations": [
                build_annotation({"id": 4, "email": "b"}, build_choice("2")),
                build_annotation("a", build_choice("1")),
                build_annotation("c", build_choice("2"), was_cancelled=True),
                build_annotation("d", build_choice("1"), ground_truth=True),
            ],
            "predictions": [{"model_version": "m", "result": [build_choice("2")]}],
        },
        {"id": "q", "data": {"gold": 2}, "annotations": [build_annotation("a", build_choice("2"))]},
    ]
    assert extract_answers(files.read_votes(json.dumps(tasks))) == EXPECTED_VOTES
    assert files.read_votes(json.dumps(tasks), "--voters a,m").voters == ("a", "m")


def test_label_studio_keypoints_are_converted_to_pixels(files):
    value = {"x": 12.5, "y": 50, "width": 1, "keypointlabels": ["nose"]}
    result = {"type": "keypointlabels", "value": value, "original_width": 80, "original_height": 30}
    votes = files.read_votes(json.dumps([{"id": 1, "annotations": [build_annotation(3, result)]}]))
    assert extract_answers(votes) == {("1", "3"): (10, 15)}


@given(st.lists(json_values, min_size=1, max_size=2))
def test_arbitrary_json_gives_raw_votes_or_input_error(documents):
    with warnings.catch_warnings(action="ignore"):
        try:
            state = ReaderState()
            table = read_json_table(format_json_lines(*documents), "votes.json", state)
            raw = extract_votes(table, state.log)
            assert len(raw.rows) == len(raw.answers)
        except InputError as error:
            assert "votes.json" in str(error)
