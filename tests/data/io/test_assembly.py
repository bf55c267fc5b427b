"""Labels, missing values and groups. In the inputs, " / " is a newline."""

import itertools
from fractions import Fraction

import pytest
from oracles.ensemble import extract_answers

from exactvote.data.analysis.decisions import decisions
from exactvote.data.analysis.measurement import measure
from exactvote.data.io import assembly
from exactvote.errors import LimitError

from .samples import WIDE_TEXT

pytestmark = pytest.mark.filterwarnings("error")


def format_prefixed_cases(directory_count, get_label):
    """Format three cases per directory, labelled ``get_label(directory, index)``."""
    pairs = itertools.product(range(directory_count), range(3))
    rows = [f"{d}/{i}.jpg,{get_label(d, i)},{get_label(d, i)}" for d, i in pairs]
    return "\n".join(["case,truth,a", *rows])


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("truth,a,b / 1,1.0,1 / 2,,2.00", ("1", "2")),
        ("truth,a,b / owl,OWL,owl. / cat,Cat.,CAT", ("cat", "owl")),
        ("truth,a,b / 1,True,1.0 / 0,FALSE,0", ("0", "1")),
        ("truth,a,b / -1,\u22121,-1.0 / 10,10,10.0", ("-1", "10")),
        ("truth,a,b / A,A.,A / a,a,a.", ("A", "a")),
        ("truth,a / 1.1,1.1 / 1.10,1.10", ("1.1", "1.10")),
    ],
)
def test_assembly_merges_spellings_of_one_label(files, text, labels):
    votes = files.read_votes(text)
    assert votes.labels[1:] == labels
    assert (votes.answer == votes.reference[votes.case]).all()


def test_assembly_distinguishes_exact_labels_and_leading_zeros(files):
    assert len(files.read_votes("truth,a / owl,OWL / owl,owl", "--exact-labels").labels) == 3
    assert "'04' and '4' are similar" in files.read_warnings("truth,a / 04,4 / 04,04")


def test_displayed_spelling_is_independent_of_row_order(files):
    for rows in itertools.permutations(["1,a,Owl", "1,b,OWL", "1,c,owl."]):
        assert files.read_votes(" / ".join(["case,voter,label", *rows])).labels == ("", "OWL")


def test_assembly_reads_long_label_of_zeros_in_linear_time(files):
    label = "0" * 300_000 + "x"  # quadratic time would take an hour
    assert label in files.read_votes(f"truth,a / {label},{label} / 0,0").labels


def test_assembly_treats_blank_as_no_vote(read_text):
    assert decisions(read_text("a,b,c\n,,1\n"))[0][1:3] == ("1", 1)


def test_missing_option_declares_missing_values(read_text):
    text = "truth,a\nNA,NA\nEU,-\nEU,EU\n"
    assert measure(read_text(text, missing=["-"])).coverage == (Fraction(2, 3),)
    assert measure(read_text(text, missing=["na", "-"])).unscored == 1
    assert len(read_text("a_x,a_y\n-1,-1.0\n2,2\n", missing="-1").case) == 1


@pytest.mark.parametrize(("choice", "labels"), [(0, ("EU",)), (1, ("EU", "NA"))])
def test_hints_resolve_na_in_reference(files, choice, labels):
    assert files.read_with_hints("truth,a / NA,NA / EU,EU", choices=[choice]).labels[1:] == labels


def test_missing_point_matches_on_all_coordinates(files):
    votes = files.read_votes("a_x,a_y / 640,480 / 480,640 / 640,640", "--missing 640,480")
    assert set(extract_answers(votes).values()) == {(480, 640), (640, 640)}


def test_right_wrong_option_reads_cells_as_correctness(read_text):
    measured = measure(read_text("a,b,c\n1,0,TRUE\n0,0,1.0\n", right_wrong=True))
    assert (measured.accuracy, measured.accuracies) == (0.5, (0.5, 0, 1))


def test_groups_come_from_group_column_or_prefix(read_text):
    a, b, c, d = read_text("case,group,v\n1,g,x\n2,,x\n3,g,x\n4,,x\n").groups
    assert a == c and len({a, b, d}) == 3
    a, b, c = read_text("case,v\nd/g/1,x\nd/h/1,x\nd/g/2,x\n", group_prefix="/").groups
    assert a == c != b


def test_groups_are_inferred_from_case_ids(files):
    for get_label in (lambda directory, index: index), (lambda directory, index: directory % 2):
        votes = files.read_votes(format_prefixed_cases(10, get_label))
        assert votes.groups_guessed and "10 groups, inferred" in votes.reading
        assert votes.groups.tolist() == sorted([*range(10)] * 3)
    assert files.read_votes(format_prefixed_cases(10, get_label), "--no-groups").groups is None


def test_groups_are_not_inferred_from_class_directories_or_few_prefixes(files):
    named_classes = format_prefixed_cases(20, lambda directory, index: f"class {directory}")
    assert files.read_votes(named_classes).groups is None
    numbered_classes = format_prefixed_cases(20, lambda directory, index: directory)
    assert files.read_votes(numbered_classes, "--ignore truth").groups is None
    few_prefixes = format_prefixed_cases(3, lambda directory, index: index)
    assert files.read_votes(few_prefixes).groups is None
    declared = files.read_votes(few_prefixes, "--group-prefix /")
    assert len(set(declared.groups)) == 3 and not declared.groups_guessed


def test_group_column_option_defines_groups(files):
    votes = files.read_votes("clinic,truth,a / 1,1,1 / 0,0,1 / 1,0,0", "--group-column clinic")
    a, b, c = votes.groups
    assert a == c != b and votes.voters == ("a",)


def test_assembly_enforces_voter_limit(read_text, monkeypatch):
    monkeypatch.setattr(assembly, "MAX_VOTERS", 1)
    with pytest.raises(LimitError, match="2 voters; the limit is 1"):
        read_text(WIDE_TEXT)
