import pytest

from exactvote import Rule, measure, read_votes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_saved_rule_gives_same_results_in_commands_and_library(cli, examples):
    votes = read_votes("labels.csv")
    using = "--using", "rule.json"
    for command in "fit", "select":
        assert cli(command, "labels.csv", "-o", "rule.json").status == 0
        rule = Rule.load("rule.json")
        cases = cli("fuse", "labels.csv", *using, "--json").json["cases"]
        assert [case["answer"] for case in cases] == rule.predict(votes).tolist()
        accuracy = cli("analyze", "labels.csv", *using, "--json").json["accuracy"]
        assert accuracy == str(measure(votes, rule=rule).accuracy)
    assert "is an input" in cli("fuse", "labels.csv", *using, "-o", "rule.json").err
    assert "must be labels for this rule, got points" in cli("fuse", "points.csv", *using).err
