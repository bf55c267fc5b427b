import csv
import json
from collections import Counter
from fractions import Fraction

import pytest

from exactvote import Profile, accuracy, bounds
from exactvote.rational import to_fmpq, to_fraction


def test_bounds_prints_json(cli):
    data = cli("bounds", 0.7, "70%", "7/10", "--json").json
    assert (data["min"], data["max"], data["independent"]) == ("11/20", "1", "98/125")


def test_bounds_rounds_decimals_outwards(cli):
    output = cli("bounds", "1/3", "--rule", "linear").out
    assert "worst case         0.333333 (1/3)" in output
    assert "best case          0.333334 (1/3)" in output


def test_bounds_applies_pair_constraint(cli):
    data = cli("bounds", 0.5, 0.5, "--rule", "threshold:2", "--pair", 1, 0, 0.3, "--json").json
    assert data["min"] == data["max"] == "3/10"


def test_bounds_prints_enclosure_for_many_voters_unless_exact(cli):
    accuracies = ["0.5007"] * 1501
    exact = accuracy(Profile.majority(1501), accuracies)
    default_output = cli("bounds", *accuracies, "--json").json
    low, high = map(Fraction, default_output["independent_enclosure"])
    assert default_output["independent"] is None
    assert low <= exact <= high
    assert "rigorous" in cli("bounds", *accuracies).out
    exact_output = cli("bounds", *accuracies, "--json", "--exact").json
    assert to_fraction(to_fmpq(exact_output["independent"])) == exact


def test_bounds_writes_valid_certificate_and_witness(cli, examples):
    assert cli("bounds", 0.7, 0.6, 0.9, "--certificate", "c.json", "--witness", "w.csv").status == 0
    assert cli("verify", "c.json", "--json").json == {"min": "3/5", "max": "1"}
    accuracies = Counter()
    for run in csv.DictReader((examples / "w.csv").read_text().splitlines()):
        length = int(run["stop"]) - int(run["start"])
        accuracies[run["bound"], run["voter"]] += Fraction(length, int(run["cases"]))
    assert list(accuracies.values()) == [Fraction(7, 10), Fraction(3, 5), Fraction(9, 10)] * 2


def test_verify_rejects_false_certificate(cli, examples):
    cli("bounds", 0.7, 0.6, 0.9, "--certificate", "c.json")
    certificate = json.loads((examples / "c.json").read_text())
    certificate["min"]["value"] = "2/3"
    (examples / "c.json").write_text(json.dumps(certificate), encoding="utf-16")
    result = cli("verify", "c.json")
    assert (result.status, result.out) == (1, "")
    assert "the witness's score must be 2/3, got 3/5" in result.err


@pytest.mark.parametrize(
    "content", [b"", b"{", b"\xff\x00\xff", b"[" * 100_000, b"9" * 5_000], ids=range(5)
)
def test_verify_reports_input_error_when_file_is_not_json(cli, examples, content):
    (examples / "c.json").write_bytes(content)
    result = cli("verify", "c.json")
    assert result.status == 2
    assert "c.json is not JSON" in result.err


def test_bounds_reads_list_files_and_never_overwrites_them(cli, examples):
    (examples / "p.txt").write_text("0.7\r\n\r\n0.7 0.7\r\n", encoding="utf-8-sig")
    (examples / "rule.txt").write_text("0\n0\n1\n1\n")
    assert cli("bounds", "@p.txt", "--rule", "@rule.txt", "--json").json["min"] == "11/20"
    assert "is an input" in cli("bounds", "@p.txt", "--witness", "p.txt").err


@pytest.mark.parametrize(
    ("arguments", "accuracies", "constraints"),
    [
        ("0.7 0.7 0.7 --correlation -0.1..0.3", [0.7] * 3, {"correlation": (-0.1, 0.3)}),
        (
            "0.7..0.8 0.7 0.6 --moment 2 0.45+-0.01",
            [(0.7, 0.8), 0.7, 0.6],
            {"moments": {2: (0.44, 0.46)}},
        ),
        ("81 of 100 81of100 81of100", [("1747/2500", "4471/5000")] * 3, {}),
        (
            "0.7 0.8 0.6 --weights 3,2,2 --pair 0 1 0.5..0.6",
            [0.7, 0.8, 0.6],
            {"weights": [3, 2, 2], "pairs": {(0, 1): (0.5, 0.6)}},
        ),
    ],
)
def test_bounds_command_matches_function(cli, examples, arguments, accuracies, constraints):
    result = bounds(
        Profile.majority(sum(constraints.get("weights", [3]))), accuracies, **constraints
    )
    output = cli("bounds", *arguments.split(), "--json", "--certificate", "c.json")
    assert output.json == result.to_dict()
    assert json.loads((examples / "c.json").read_text()) == result.certificate()
    assert cli("verify", "c.json").status == 0
    assert (
        f"worst case         {result.min.format_value()}" in cli("bounds", *arguments.split()).out
    )


def test_bounds_prints_confidence_when_accuracies_are_counts(cli):
    assert "With 95% confidence" in cli("bounds", "81of100").out
    assert "With 99.5% confidence" in cli("bounds", "81of100", "--confidence", "99.5%").out


def test_verify_prints_constraints(cli, examples):
    cli("bounds", 0.9, 0.8, 0.6, "--weights", "3,2,2", "--correlation", 0.2, "--certificate", "c")
    output = " ".join(cli("verify", "c").out.split())
    for expected in "9/10, 4/5, 3/5", "weights 3, 2, 2", "correlation 1/5", "0 at 0..3, 1 at 4..7":
        assert expected in output


def test_bounds_writes_infeasibility_certificate_without_overwriting(cli, examples):
    arguments = "bounds", 0.9, 0.6, 0.6, "--correlation", 0.9, "--certificate", "c.json"
    assert cli(*arguments).status == 2
    assert cli("verify", "c.json", "--json").json == {"impossible": True}
    (examples / "c.json").write_text("existing")
    assert "c.json was not overwritten" in cli(*arguments).err
    assert (examples / "c.json").read_text() == "existing"


def test_bounds_computes_break_even(cli, examples):
    output = cli("bounds", 0.7, 0.7, 0.7, "--break-even", "--json", "--certificate", "c.json")
    assert output.json == {"break_even": "1/21", "possible": ["-3/7", "1"]}
    assert cli("verify", "c.json", "--json").json == {"break_even": "1/21"}
    cli("bounds", 0.7, 0.7, 0.7, "--break-even", "--witness", "w.csv")
    assert (examples / "w.csv").read_text().splitlines()[1].startswith("break-even,0,")
    assert (
        "at every correlation." in cli("bounds", 0.5, 0.5, "--rule", "0.9,1,1", "--break-even").out
    )


def test_verify_prints_coq_source(cli, examples):
    cli("bounds", 0.7, 0.7, 0.7, "--certificate", "c.json")
    assert "Theorem bounds" in cli("verify", "c.json", "--coq").out


def test_bounds_writes_plot(cli, examples):
    assert cli("bounds", 0.7, 0.7, 0.7, "--plot", "curve.PNG").status == 0
    assert (examples / "curve.PNG").read_bytes().startswith(b"\x89PNG")


def test_bounds_prints_only_certificate_when_path_is_stdout(cli):
    assert cli("bounds", 0.7, "--certificate", "-").json["format"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("0.5 1.2", "accuracy 2 must be between 0 and 1, got '1.2'"),
        ("0.5 -1/5", "accuracy 2 must be between 0 and 1, got '-1/5'"),
        ("nan", "accuracy 1 must be a number such as 0.767, 3/5 or 76.7%, got 'nan'"),
        ("0.5 1/0", "accuracy 2 must have a nonzero denominator, got '1/0'"),
        (
            "1e-999999999",
            "accuracy 1 must have an exponent between -1,000 and 1,000, got '1e-999999999'",
        ),
        ("0.5 --rule 0,1,1", "must have 2 values, one for each k from 0 to n=1, got 3"),
        ("0.5 --rule median", "or 0,0,1/2,1,1, got 'median'"),
        ("", "no voters"),
        ("@missing.txt", "cannot read missing.txt"),
        ("0.5 --unknown", "--unknown"),
        ("0.5 0.8..0.7", "accuracy 2 is an empty range: low='0.8' exceeds high='0.7'"),
        ("81of100 0.7 --correlation 0.1", "not linear"),
        (
            "81/100 --confidence 0.9",
            "--confidence requires a count such as 81of100; 81/100 is exact",
        ),
        ("81of100 --confidence 95", "--confidence must be between 0 and 1, got '95'"),
        (
            "0.5 0.5 --correlation 1of3",
            "--correlation must be a number or a range, got the count '1of3'",
        ),
        ("0.5 0.5 --moment 2 0.2 --moment 2 0.3", "moment 2 is given twice"),
        ("0.5 0.5 --weights 1,0", "weight 2 must be positive, got '0'"),
        ("0.5 0.5 --weights 2 1", "--weights 3,2,2"),
        ("0.5 0.5 --weights 2,1 --rule 0,1,1", "the total weight, 3"),
        (
            "0.5 0.5 --weights 2,1 --rule plurality:3",
            "'plurality:3' counts voters, so it cannot take --weights",
        ),
        ("0.5 0.5 --break-even --weights 2,1", "omit --weights"),
        ("0.5 0.5 --plot curve.txt", "svg"),
        ("0.5 0.5 --pair 0 1 0.6", "pair (0, 1) must be from 0 to 1/2, got 3/5"),
    ],
)
def test_bounds_prints_one_line_error_when_input_is_invalid(cli, arguments, message):
    result = cli("bounds", *arguments.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


@pytest.mark.parametrize("option", [("--correlation", 0.1), ("--moments", 2, 0.5)])
def test_bounds_rejects_range_split_into_two_tokens(option, cli):
    accuracies = (0.7, 0.7, 0.7)
    assert cli("bounds", *option, *accuracies) == cli("bounds", *accuracies, *option)
    result = cli("bounds", *accuracies, *option, 0.6)
    assert (result.status, result.out) == (2, "")
    assert "'0.6' could be an accuracy or a range endpoint" in result.err


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("bounds 0.7 0.7 --moments 2", "--moments requires an order and a value"),
        ("bounds 0.7,0.8,0.9 --weights 3,2,2", "separate the accuracies with spaces"),
        ("audit votes.csv --accuracies a=8of9 b=7of9", "takes one comma-separated argument"),
    ],
)
def test_cli_suggests_syntax_when_tokens_are_misplaced(arguments, hint, cli):
    result = cli(*arguments.split())
    assert result.status == 2
    assert hint in result.err
