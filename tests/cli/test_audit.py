import csv
import json
from pathlib import Path

import pytest

import exactvote as ev

pytestmark = pytest.mark.usefixtures("vote_files")

ROWS = ["aaa"] * 5 + ["aab", "aba"] * 2 + ["abb"]
EXACT_OPTIONS = "--accuracies", "u=0.8,v=70%,w=7/10", "--tolerance", "0", "--classes", "2"
JUDGES_COMMAND = "audit", "new-judgments.jsonl", "--labelled", "judges.jsonl"


@pytest.fixture
def vote_files(examples):
    Path("new.csv").write_text("u,v,w\n" + "".join(",".join(row) + "\n" for row in ROWS))


def test_audit_command_writes_bounds_certificate_and_witness(cli):
    result = cli(
        "audit", "new.csv", *EXACT_OPTIONS, "--certificate", "c.json", "--witness", "w.csv"
    )
    assert result.status == 0 and "accuracy 70.0% to 90.0% on 10 cases" in result.out
    assert cli("verify", "c.json", "--json").json["min"] == "7/10"
    assert "u 4/5, v 7/10, w 7/10" in cli("verify", "c.json").out
    rows = list(csv.DictReader(Path("w.csv").read_text().splitlines()))
    true_labels = [row["truth"] for row in rows if row["bound"] == "max"]
    assert sum(row.count(truth) >= 2 for row, truth in zip(ROWS, true_labels, strict=True)) == 9
    assert cli("audit", "new.csv", *EXACT_OPTIONS, "--certificate", "-").json["kind"] == "audit"


def test_audit_command_json_matches_python_api(cli):
    audited = ev.read_votes("new-judgments.jsonl")
    labelled = ev.read_votes("judges.jsonl")
    assert cli(*JUDGES_COMMAND, "--json").json == ev.audit(audited, labelled).to_dict()


def test_audit_command_exits_1_with_proof_when_accuracies_are_infeasible(cli):
    arguments = "audit", "new.csv", "--accuracies", "u=0.5..1,v=0.9+-0.05,w=0.9..1"
    result = cli(*arguments, "--certificate", "c.json", "--witness", "w.csv")
    assert result.status == 1 and result.out.startswith("The votes contradict these accuracies")
    assert not Path("w.csv").exists()
    verification = cli("verify", "c.json")
    assert verification.status == 0 and "the votes contradict them" in verification.out
    result = cli(*arguments, "--json", "--explain")
    assert result.status == 1 and result.json["inequality"]["at_most"] == "8/5"
    assert result.json["explanation"].startswith("# These votes contradict")


def test_audit_command_uses_saved_rule(cli):
    ev.Rule.weighted({"u": 3, "v": 1, "w": 1}).save("rule.json")
    result = cli("audit", "new.csv", *EXACT_OPTIONS, "--using", "rule.json")
    assert "accuracy 80.0% on" in result.out and "has equal accuracy" in result.out
    assert cli("audit", "new.csv", *EXACT_OPTIONS, "--weights", "u=3,v=1,w=1").out == result.out
    data = json.loads(Path("rule.json").read_text()) | {"min_margin": 4}
    Path("rule.json").write_text(json.dumps(data))
    report = " ".join(cli("audit", "new.csv", *EXACT_OPTIONS, "--using", "rule.json").out.split())
    assert "Its coverage is 50.0%" in report


def test_audit_command_reads_counts_and_ranges_from_file(cli):
    Path("accuracies.txt").write_text(
        "\ufeffu = 81 of 100\n\nv=0.6..0.8, w=0.7\n", encoding="utf-8"
    )
    data = cli(
        "audit", "new.csv", "--accuracies", "@accuracies.txt", "--tolerance=5%", "--json"
    ).json
    low, high = ev.accuracy_ranges([(81, 100)], batch=10)[0]
    assert data["ranges"] == {
        "u": [str(low), str(high)],
        "v": ["3/5", "4/5"],
        "w": ["13/20", "3/4"],
    }


@pytest.mark.parametrize("audited_csv", ["u,v,w\na,a,b\nb,b,b\n", "u,v,w,key\na,a,b,b\nb,b,b,b\n"])
def test_audit_command_excludes_truth_column_from_voters(cli, audited_csv):
    Path("old.csv").write_text("u,v,w,key\n" + "a,a,a,a\nb,a,b,b\n" * 20)
    Path("new.csv").write_text(audited_csv)
    data = cli("audit", "new.csv", "--labelled", "old.csv", "--truth", "key", "--json").json
    assert list(data["ranges"]) == ["u", "v", "w"] and data["labelled_cases"] == 40


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("new.csv", "one of the arguments --labelled"),
        ("new.csv --accuracies u=0.8,v=0.7,w=0.7", "'u' must allow for sampling error, got '0.8'"),
        ("new.csv --accuracies u=81/100", "pass a count such as 81of100"),
        ("new.csv --accuracies 0.8,0.7,0.7", "name each voter once"),
        ("new.csv --accuracies u=0..1,u=0..1", "name each voter once"),
        ("new.csv --accuracies u=0..1,v=0..1,w=0.8..0.7", "'w' is an empty range"),
        ("new.csv --accuracies u=0..1,v=0..1", "must include every voter, but omits 'w'"),
        ("new.csv --accuracies u=0..1,x=0..1", "got the unknown voter 'x'"),
        ("new.csv --accuracies u=0..1 --confidence 0.9", "--confidence requires --labelled"),
        ("new.csv --labelled labels.csv --tolerance 0.1", "--tolerance requires a single number"),
        ("labels.csv --labelled labels.csv", "would leak the labels"),
        ("points.csv --labelled labels.csv", "votes must be labels, got points"),
        ("new.csv --labelled labels.csv --certificate labels.csv", "is an input"),
    ],
)
def test_audit_command_reports_invalid_input_in_one_line(cli, arguments, message):
    result = cli("audit", *arguments.split())
    assert (result.status, result.out) == (2, "") and message in result.err.splitlines()[-1]
