import csv
import html
import json
import re
import shlex
import subprocess
import sys
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import pytest
from oracles.ensemble import compute_subset_accuracy

import exactvote as ev

pytestmark = pytest.mark.usefixtures("examples")


def test_json_has_exact_accuracies(cli):
    header, *rows = csv.reader(Path("labels.csv").read_text().splitlines())
    table = [row[2:] for row in rows], [row[1] for row in rows]
    data = cli("analyze", "labels.csv", "--json").json
    assert data["voters"] == header[2:]
    assert data["accuracies"] == [str(compute_subset_accuracy(*table, [v])) for v in range(5)]
    assert data["accuracy"] == str(compute_subset_accuracy(*table, range(5)))
    assert Fraction(data["min"]) < Fraction(data["accuracy"]) < Fraction(data["max"])


@pytest.mark.parametrize("options", [[], ["--pairs"]])
def test_certificate_proves_reported_bounds(cli, options):
    outputs = "--certificate", "c.json", "--witness", "w.csv"
    data = cli("analyze", "points.csv", "--diameter", 40, "--json", *outputs, *options).json
    certificate = json.loads(Path("c.json").read_text())
    assert (certificate["min"]["value"], certificate["max"]["value"]) == (data["min"], data["max"])
    assert len(certificate["pairs"]) == 15 * len(options)
    assert cli("verify", "c.json").status == 0
    assert "template" in Path("w.csv").read_text()


def test_report_lists_alternative_rules_when_votes_are_points(cli):
    report = cli("analyze", "points.csv", "--diameter", 40, "--tolerance", 10).out
    assert all(text in report for text in ("tolerance 10", "mean", "median", "strict"))


def test_output_never_overwrites_input(cli):
    original = Path("labels.csv").read_bytes()
    assert cli("analyze", "labels.csv", "--witness", "labels.csv").status == 2
    assert Path("labels.csv").read_bytes() == original


def test_analyze_reads_labels_from_stdin_without_importing_numba(cli):
    script = "import sys; from exactvote.cli.main import main; main(['analyze', '-']); "
    command = [sys.executable, "-c", script + "sys.exit('numba' in sys.modules)"]
    with open("labels.csv") as file:
        process = subprocess.run(command, stdin=file, capture_output=True, text=True, check=True)
    assert process.stdout == cli("analyze", "labels.csv").out


@pytest.mark.parametrize("command", ["analyze", "select"])
def test_report_escapes_only_control_characters_in_names(cli, command):
    names = ["[red]", "<script>", "\\input{x}", "$x^$", "=1+1", "a\x1b[2Jb"]
    rows = ["truth," + ",".join(names), *["x,x,x,x,x,x,x", "x,y,y,y,y,y,y"] * 50]
    Path("names.csv").write_text("\n".join(rows))
    report = cli(command, "names.csv").out
    assert all(name in report for name in [*names[:-1], "a\\x1b[2Jb"])
    assert "\x1b" not in report


def test_analyze_prints_one_error_line_when_input_is_invalid(cli):
    for arguments in ["absent.csv"], ["points.csv"], ["labels.csv", "--seed", "x"]:
        result = cli("analyze", *arguments)
        assert (result.status, result.out) == (2, "")
        assert len(re.findall("(?m)^exactvote: (?!read )", result.err)) == 1


def test_html_page_contains_finding(cli):
    finding = cli("analyze", "labels.csv", "--html", "page.html", "--json").json["finding"]
    assert finding in Path("page.html").read_text("utf-8")


def test_read_log_and_warnings_appear_in_json_stderr_and_html(cli):
    result = cli("analyze", "points.csv", "--diameter", "0.01", "--html", "page.html", "--json")
    lines = [result.json["reading"], *result.json["warnings"]]
    assert "no two votes agree" in lines[-1]
    page = html.unescape(Path("page.html").read_text("utf-8"))
    assert all(line in result.err and line in page for line in lines)


def test_json_output_equals_to_dict(cli):
    votes = ev.read_votes("labels.csv")
    functions = {
        "analyze": ev.analyze,
        "select": ev.select,
        "fuse": ev.decisions,
        "fit": ev.fit,
        "samples": ev.sample_curve,
    }
    for command, function in functions.items():
        assert cli(command, "labels.csv", "--json").json == function(votes).to_dict()


@pytest.mark.parametrize("command", ["analyze", "fit", "fuse", "samples", "select"])
def test_help_examples_succeed(cli, command):
    description = import_module(f"exactvote.cli.{command}").__doc__
    examples = re.findall(r"(?m)^ *exactvote (.+)", description)
    assert examples
    for example in examples:
        result = cli(*shlex.split(example))
        assert result.status == 0, result.err


def test_report_is_short_and_has_fractions_only_when_exact(cli):
    report = cli("analyze", "labels.csv").out
    assert len(report.splitlines()) <= 40
    assert "/" not in report
    assert "84.7% (127/150)" in cli("analyze", "labels.csv", "--exact").out


def test_by_partitions_cases_by_column_or_id_suffix(cli):
    for by, part_count in ("group", 25), ("/", 8):
        data = cli("analyze", "points.csv", "--diameter", 40, "--by", by, "--json").json
        assert len(data["parts"]) == part_count
        total = sum(part["cases"] * Fraction(part["accuracy"]) for part in data["parts"])
        assert total == data["cases"] * Fraction(data["accuracy"])
