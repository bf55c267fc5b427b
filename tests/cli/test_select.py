import pytest

from exactvote.cli import vote_arguments

pytestmark = pytest.mark.usefixtures("examples")


def test_selected_subset_has_accuracy_that_analyze_measures(cli):
    options = "points.csv", "--diameter", 40, "--strict", "--json"
    selection = cli("select", *options).json
    analysis = cli("analyze", *options, "--voters", ",".join(selection["voters"])).json
    assert selection["accuracy"] == analysis["accuracy"]
    assert selection["grouped"] and selection["exhaustive"] and selection["held_out"]


def test_select_reports_progress_only_when_search_is_long(cli, monkeypatch):
    monkeypatch.setattr(vote_arguments, "PROGRESS_SECONDS", 1e9)
    assert "done" not in cli("select", "labels.csv").err
    monkeypatch.setattr(vote_arguments, "PROGRESS_SECONDS", 0)
    assert "100% done" in cli("select", "labels.csv").err
