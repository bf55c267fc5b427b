"""Warnings and errors for likely mistakes in the data. In the inputs, " / " is a newline."""

import re

import pytest

from .samples import format_csv

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("word", ["-", "-1", "ERROR", "timeout", "None"])
def test_sentinel_label_hint_keeps_default_missing_values(files, word):
    text = f"truth,a,b,c,d / 2,2,NA,NA,{word} / 3,3,3,3,3"
    (hint,) = files.extract_hints(files.read_warnings(text))
    assert files.read_votes(text, hint).labels == ("", "2", "3")


def test_diagnostics_accept_minus_one_as_class(files):
    assert len(files.read_votes("a,b / -1,1 / 1,-1").labels) == 3
    assert len(files.read_votes("truth,a / -1,-1 / 2,2").labels) == 3


@pytest.mark.parametrize("sentinel", ["0,0", "-1,-1"])
def test_diagnostics_detect_sentinel_point(files, sentinel):
    rows = [f"{n},7,{sentinel if n % 2 else f'{n},0'}" for n in range(10, 20)]
    text = " / ".join(["truth_x,truth_y,a_x,a_y", *rows])
    (hint,) = files.extract_hints(files.read_warnings(text))
    votes = files.read_votes(text, hint)
    assert len(votes.case) == 5 and f"5 at {sentinel}" in votes.reading


def test_diagnostics_detect_zero_based_class_indices(files):
    rows = [f"{n % 3 + 1},{n % 3},{n % 3},{n % 3 + 1}" for n in range(12)]
    message = files.read_warnings(" / ".join(["truth,a,b,c", *rows]))
    assert "'a' look shifted" in message and "'c'" not in message


def test_diagnostics_report_no_shift_when_voters_only_disagree(files):
    assert not files.read_votes("truth,a,b / 1,2,3 / 2,3,1 / 3,1,2 / 1,2,3 / 2,3,1").warnings


@pytest.mark.parametrize(("truth", "vote"), [(-1, 0), (0, -1)])
def test_diagnostics_detect_signed_against_binary_labels(files, truth, vote):
    with pytest.warns(UserWarning):
        votes = files.read_votes(format_csv("truth,a", [(truth, vote), (1, 1)] * 5))
    (warning,) = votes.warnings
    assert f"votes {vote} where the reference has {truth}" in warning


@pytest.mark.parametrize(
    "text",
    [
        "truth,a,b / 1,0.91,1.0 / 0,0.2,0.0 / 1,1.0,0.7",
        "id,cat,dog / 1,0.9,0.1 / 2,0.25,0.75",
        "case,voter,label / 1,truth,1 / 1,a,0.8 / 1,b,1e-05",
        "truth;a;b / 1;0,91;1 / 0;0,2;0",
        'case,voter,label / 1,truth,1 / 1,a,"[0.2, 0.8]"',
    ],
)
def test_diagnostics_reject_class_probabilities(files, text):
    assert "probabilities" in files.read_error(text)


def test_diagnostics_accept_fractional_labels(files):
    assert "0.5" in files.read_votes("truth,a,b / 1,0.5,1 / 0,0,0.5").labels
    assert "0.25" in files.read_votes("truth,a,b / 0.75,0.25,0.75 / 1,1,0.25").labels
    assert "0.25" in files.read_votes("truth,a,b / 7,0.25,7 / 12,12,0.25").labels
    assert "0.3" in files.read_with_hints("a,b / 0.1,0.1 / 0.2,0.3").labels


def test_diagnostics_detect_measurements_read_as_labels(files):
    with pytest.warns(UserWarning, match="--numbers"):
        files.read_votes("case,voter,onset / 1,a,10.5 / 1,b,10.7 / 2,a,3.25 / 2,b,3.5")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("case,voter,label\n1,truth,1\n1,a,one\n", "voter 'a', such as 'one', never occur"),
        ("case,voter,label\n1,ann,x\n2,Ann,x\n", "different voters"),
        ("case,voter,label\n1,truth,x\n1.0,a,x\n", "different cases"),
        ("truth,a\nx,x\nx,null\n", "missing="),
        ("truth,a,b\nx,x,x\nx,x\n", "row 3 is shorter"),
        ("a_x,a_y,bx,by\n0,0,0,0\n", "'bx', 'by'.* ignored"),
    ],
)
def test_read_votes_warns_of_likely_errors(read_text, text, message):
    with pytest.warns(UserWarning) as caught:
        votes = read_text(text)
    assert votes.warnings == tuple(str(warning.message) for warning in caught)
    assert any(re.search(message, warning) for warning in votes.warnings)
