from fractions import Fraction

import pytest

from exactvote import Profile, extend, read_votes

COMMAND = ("extend", 0.6, 0.7, 0.8, "--newcomer", 0.9)
NUMBER_REQUIREMENT = "must be a number such as 0.767, 3/5 or 76.7%"


def test_extend_gives_exact_values_when_rule_is_named(cli):
    data = cli(*COMMAND, "--json").json
    extended_bounds = cli("bounds", 0.6, 0.7, 0.8, 0.9, "--json").json
    assert not data["is_estimated"]
    assert data["break_even"] == "113/160"
    bounds_keys = {"independent": "independent", "free_min": "min", "free_max": "max"}
    for key, bounds_key in bounds_keys.items():
        assert data[key] == [extended_bounds[bounds_key]] * 2


def test_extend_estimates_listed_rule_unless_extended_is_given(cli):
    command = (*COMMAND, "--rule", "0,0,1,1")
    assert "assumption" in cli(*command).out
    assert cli(*command).out == cli(*COMMAND, "--estimate").out
    assert cli(*command, "--extended", "0,0,1/2,1,1").out == cli(*COMMAND).out


@pytest.mark.parametrize("source", [["labels.csv"], ["points.csv", "--diameter", 40]])
def test_extend_baseline_matches_analyze_when_input_is_vote_file(cli, examples, source):
    analysis = cli("analyze", *source, "--json").json
    data = cli("extend", *source, "--newcomer", 0.8, "--json").json
    assert data["is_estimated"]
    assert data["before"] == [analysis["accuracy"]] * 2
    assert (data["min_before"], data["max_before"]) == (analysis["min"], analysis["max"])


def test_extend_keeps_dependence_of_vote_file_when_rule_is_named(cli, tmp_path):
    path = tmp_path / "2024.csv"
    path.write_text("truth,a,b\n" + "x,x,x\n" * 3 + "x,y,y\n")
    data = cli("extend", path, "--newcomer", 1, "--rule", "majority", "--json").json
    assert data["independent"] == ["3/4", "3/4"]  # two duplicate voters outvote any newcomer


def test_extend_prints_range_as_fractions_when_exact(cli):
    endpoints = cli(*COMMAND, "--estimate", "--json").json["independent"]
    report = cli(*COMMAND, "--estimate", "--exact").out
    assert all(f"({Fraction(endpoint)})" in report for endpoint in endpoints)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--newcomer 0.5", "at least one accuracy or a vote file"),
        ("0.6 0.7", "--newcomer"),
        ("0.6 abc --newcomer 0.5", f"accuracy 2 {NUMBER_REQUIREMENT}, got 'abc'"),
        ("0,6 0,7 --newcomer 0.5", f"accuracy 1 {NUMBER_REQUIREMENT}, got '0,6'"),
        ("0.6 --newcomer 50", "--newcomer must be between 0 and 1, got '50'"),
        ("0.6 --newcomer 0.5 --extended 0,1", "--extended: profile must have 3 values"),
        ("0.6 --newcomer 0.5 --voters 25", "--voters requires a vote file"),
        ("absent.csv --newcomer 0.5", "absent.csv"),
        (
            "0.6 " * 300 + "--newcomer 0.5 --rule game",
            "n must be at most 300 for this rule, got 301",
        ),
    ],
)
def test_extend_names_invalid_argument(cli, arguments, message):
    result = cli("extend", *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_extend_json_matches_to_dict_and_reports_file_reading(cli, examples):
    result = extend(Profile.majority(3), [0.6, 0.7, 0.8], 0.9, Profile.majority(4))
    assert cli("extend", 0.6, 0.7, 0.8, "--newcomer", 0.9, "--json").json == result.to_dict()
    data = cli("extend", "labels.csv", "--newcomer", 0.9, "--json").json
    votes = read_votes("labels.csv")
    assert (data["reading"], data["warnings"]) == (votes.reading, list(votes.warnings))
