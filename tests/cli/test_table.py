from fractions import Fraction

import pytest

from exactvote.model import table


def test_table_prints_cells_and_optimum_when_small(cli):
    lines = cli("table", 7, 7, 7, "--cases", 10, "--goal", "min").out.splitlines()
    assert "minimum expected number of correct decisions is 6." in lines[0]
    assert "Theorem 4.2 is 0: not attained" in lines[2]
    assert [line.split(" | ")[0].count("1") for line in lines[4:7]] == [7, 7, 7]


def test_table_prints_summary_when_large(cli):
    result = cli("table", 4 * 10**8, "--voters", 25, "--cases", 10**9)
    assert "769,230,769" in result.out
    assert len(result.out.splitlines()) < 15


def test_table_json_has_value_bound_and_runs(cli):
    data = cli("table", 2, 2, "--cases", 3, "--rule", "0,1,1", "--json").json
    assert (data["value"], data["shape"], data["counts"]) == ("3", [2, 3], {"1": 2, "2": 1})
    assert data["paper_bound"] == {"theorem": "4.1", "k": 1, "value": "4", "attained": False}
    assert [sum(stop - start for start, stop in runs) for runs in data["runs"]] == [2, 2]


def test_table_preserves_order_of_column_sums(cli):
    assert cli("table", 3, 1, 2, "--columns", 2, 1, 2, 1).out.splitlines()[-1] == "2 1 2 1"


@pytest.mark.parametrize("row_sums", [(7, 7, 7), (9, 3, 6, 5), (0, 10), (4,)])
@pytest.mark.parametrize("goal", ["min", "max"])
def test_table_csv_round_trips_through_analyze(cli, tmp_path, row_sums, goal):
    path = tmp_path / "votes.csv"
    output = cli("table", *row_sums, "--cases", 10, "--goal", goal, "--csv", path, "--json").json
    analysis = cli("analyze", path, "--json").json
    assert analysis["accuracies"] == [str(Fraction(row_sum, 10)) for row_sum in row_sums]
    assert Fraction(analysis["accuracy"]) == Fraction(output["value"]) / 10


def test_table_keeps_existing_file_when_csv_exceeds_limit(cli, tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("old")
    result = cli("table", 5, 5, 5, "--cases", 10**9, "--csv", path)
    assert (result.status, result.out, path.read_text()) == (2, "", "old")
    assert "limit" in result.err
    assert list(tmp_path.iterdir()) == [path]


def test_table_prints_only_certificate_when_path_is_stdout(cli):
    assert cli("table", 2, 2, "--cases", 3, "--certificate", "-").json["kind"] == "table"


@pytest.mark.parametrize(
    "template",
    [
        ("@", "--cases", 2, "--csv"),
        ("@", "--cases", 2, "--certificate"),
        (1, 1, "--columns", "@", "--csv"),
    ],
)
def test_table_never_overwrites_input_file(cli, tmp_path, template):
    path = tmp_path / "sums.txt"
    path.write_text("1 1")
    arguments = [f"@{path}" if argument == "@" else argument for argument in template]
    result = cli("table", *arguments, path)
    assert "is an input" in result.err
    assert path.read_text() == "1 1"


def test_table_json_enforces_run_limit(cli, monkeypatch):
    monkeypatch.setattr(table, "MAX_JSON_RUNS", 2)
    assert "limit of 2 runs" in cli("table", 3, 1, 2, "--columns", 2, 1, 2, 1, "--json").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--cases 3", "at least one row sum"),
        ("1 1", "--cases --columns"),
        ("1 -1 --cases 3", "entry 2 of row_sums must be an integer >= 0, got '-1'"),
        ("1 1.5 --cases 3", "entry 2 of row_sums must be an integer >= 0, got '1.5'"),
        ("1 4 --cases 3", "entry 2 of row_sums must be at most 3, the number of cases, got 4"),
        ("1 1 --cases 3 --voters 5", "--voters 5 requires 1 or N row sums, got 2"),
        ("1 --cases 3 --voters 0", "--voters must be an integer >= 1, got '0'"),
        ("1 --cases 3 --voters 1e12", "n must be at most 1,000,000"),
        ("1 1 --columns 1 1 --goal min", "--goal requires --cases"),
        ("2 0 --columns 2 0", "2 > 1 x 1 + 0"),
    ],
)
def test_table_names_invalid_argument(cli, arguments, message):
    result = cli("table", *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err
