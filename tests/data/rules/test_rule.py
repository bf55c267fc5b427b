import json
import pickle
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.ensemble import LABELS, draw_table, score_labels

from exactvote import InputError, Rule, Votes, analyze, decisions, measure, removal_costs
from exactvote.data.rules.label_methods import Confusion

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Rule files in format 1, which every release must be able to load.
PLURALITY_JSON = """{"format": 1, "kind": "rule", "method": "plurality",
"weights": {"a": 3, "b": 2, "c": 0}, "newcomer": 0, "strict": false, "min_margin": 1,
"classes": ["0", "1"], "label_type": "int", "exact_labels": false}"""
CONFUSION_JSON = """{"format": 1, "kind": "rule", "method": "confusion",
"weights": {"a": 1}, "newcomer": 1, "strict": false, "min_margin": 0,
"classes": ["no", "yes"], "label_type": null, "exact_labels": false,
"prior": [1, 0], "newcomer_table": [[2, 0], [0, 2]], "tables": {"a": [[0, 9], [9, 0]]}}"""
DISCS_JSON = """{"format": 1, "kind": "rule", "method": "discs",
"weights": {"a": 3, "b": 1}, "newcomer": 0, "strict": false, "min_margin": 0,
"diameter": {"ratio": [9, 2], "column": null}, "tolerance": {"ratio": [1, 1], "column": null},
"spacing": [[1, 2], [1, 1]]}"""


@pytest.fixture(scope="module")
def load_rule(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rule.json"

    def load_text(text):
        path.write_text(text)
        return Rule.load(path)

    return load_text


@given(draw_table(LABELS), st.data(), st.booleans(), st.integers(0, 4))
def test_weighted_rule_with_margin_matches_oracle(table, data, strict, margin):
    votes = Votes.from_labels(*table)
    cases = list(zip(*table, strict=True))
    weights = [data.draw(st.integers(1, 4)) for _ in votes.voters]
    rule = Rule.weighted(dict(zip(votes.voters, weights, strict=True)), strict=strict)
    measured = measure(votes, rule=replace(rule, min_margin=margin))
    assert list(measured.scores) == [score_labels(*case, strict, weights, margin) for case in cases]
    for voter, cost in enumerate(removal_costs(measured)):
        remaining = [weight * (other != voter) for other, weight in enumerate(weights)]
        total = sum(score_labels(*case, strict, remaining, margin) for case in cases)
        assert measured.accuracy - cost == total / len(cases)
    results = decisions(votes, rule=measured.rule)
    for decision, score, truth in zip(results, measured.scores, table[1], strict=True):
        assert 0 < score < 1 or (decision.answer == truth) == score


@given(draw_table(st.sampled_from("abc")), st.randoms())
def test_confusion_tables_match_direct_summation(table, rng):
    votes = Votes.from_labels(*table)
    classes = "a", "b", "c", "z"

    def draw_scores():
        return tuple(rng.randrange(4) for _ in classes)

    prior = draw_scores()
    tables = {name: tuple(draw_scores() for _ in classes) for name in votes.voters}
    method = Confusion(classes, prior, tables, tables["v1"])
    rule = Rule(method, dict.fromkeys(tables, 1), classes=classes)
    results = zip(*table, measure(votes, rule=rule).scores, rule.predict(votes), strict=True)
    for row, truth, score, answer in results:
        terms = [tables[name][classes.index(v)] for name, v in zip(tables, row, strict=True) if v]
        totals = np.sum([prior, *terms], axis=0)
        leaders = [classes[i] for i in np.flatnonzero(totals == totals.max())] if terms else []
        assert score == (Fraction(1, len(leaders)) if truth in leaders else 0)
        assert answer in (leaders or [None])
    assert analyze(votes, rule=rule).bounds is None


def test_format_1_loads_and_round_trips(load_rule, tmp_path):
    plurality, confusion, discs = map(load_rule, (PLURALITY_JSON, CONFUSION_JSON, DISCS_JSON))
    assert plurality.predict({"b": [0.0, 1, 1], "a": [1.0, 7, None]}).tolist() == [1, 1, 1]
    assert confusion.predict({"a": ["NO", None], "new": ["no", "yes"]}).tolist() == ["yes"] * 2
    assert discs.predict({"a": [(0, 0)], "b": [(8, 0)]}).tolist() == [[2, 0]]
    for text in PLURALITY_JSON, CONFUSION_JSON, DISCS_JSON:
        load_rule(text).save(tmp_path / "copy.json")
        assert json.loads((tmp_path / "copy.json").read_text()) == json.loads(text)
        assert pickle.loads(pickle.dumps(load_rule(text))) == load_rule(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLURALITY_JSON[:60], "not JSON"),
        ("[]", 'expected a JSON object with "kind": "rule"'),
        (PLURALITY_JSON.replace('"format": 1', '"format": 2, "new": 0'), "newer exactvote"),
        (PLURALITY_JSON.replace('"a": 3', '"a": 2.5'), r"weights\['a'\].*integer.*got 2.5"),
        (PLURALITY_JSON.replace('"a": 3', '"b": 3'), "'b' twice"),
        (PLURALITY_JSON.replace('"strict"', '"strikt"'), "'strict' is missing"),
        (CONFUSION_JSON.replace("[0, 9]", "[0]"), "list of 2"),
        (DISCS_JSON.replace("[9, 2]", "[9, 0]"), "diameter: expected an integer >= 1, got 0"),
    ],
)
def test_load_rejects_malformed_file(load_rule, text, message):
    with pytest.raises(InputError, match=message):
        load_rule(text)


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "a", "no"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "ratio"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.sampled_from([PLURALITY_JSON, CONFUSION_JSON, DISCS_JSON]), st.data())
def test_corrupted_file_gives_usable_rule_or_input_error(load_rule, text, data):
    parent = root = json.loads(text)
    key = data.draw(st.sampled_from(list(root)))
    while isinstance(parent[key], dict | list) and data.draw(st.booleans()):
        parent = parent[key]
        keys = list(parent if isinstance(parent, dict) else range(len(parent)))
        key = data.draw(st.sampled_from(keys))
    parent[key] = data.draw(JSON_VALUES)
    with suppress(InputError):
        rule = load_rule(json.dumps(root))
        assert str(rule)
        assert len(rule.predict({"a": [(0, 0)] if text is DISCS_JSON else ["no"]})) == 1


def test_predict_matches_frame_columns_by_name_and_array_columns_by_order(tmp_path):
    rule = Rule.weighted({"z": 0.5, "a": "1/5"})
    columns = {"a": ["x", "y"], "z": ["y", "x"]}
    rows = [["y", "x"], ["x", "y"]]
    assert rule.weights == {"z": 5, "a": 2}
    for table in columns, pd.DataFrame(columns, index=[7, 7]), pl.DataFrame(columns), rows:
        assert rule.predict(table).tolist() == ["y", "x"]
    rule.save(tmp_path / "rule.json")
    with pytest.raises(InputError, match="voters="):
        Rule.load(tmp_path / "rule.json").predict([["y", "x"]])
    assert Rule.load(tmp_path / "rule.json").predict([["y", "x"]], ["z", "a"]).tolist() == ["y"]


@pytest.mark.parametrize(
    ("table", "answer", "warning"),
    [
        ({"b": [0], "c": [1]}, 0, "absent from the votes abstain: 'a'"),
        ({"a": [1], "b": [1], "d": [0]}, 1, "ignored voters that are not in the rule: 'd'"),
        ({"a": ["cat"], "b": ["cat"]}, None, "2 votes outside the rule's classes"),
        ({"a": [5], "b": [0]}, 0, "1 vote outside the rule's classes: '5'"),
    ],
)
def test_predict_warns_when_voters_or_labels_mismatch_rule(load_rule, table, answer, warning):
    with pytest.warns(UserWarning, match=warning):
        assert load_rule(PLURALITY_JSON).predict(table).tolist() == [answer]


def test_predict_rejects_votes_without_any_voter_of_rule(load_rule):
    with pytest.raises(InputError, match=r"a voter of the rule \('a', 'b'\), got 'x'"):
        load_rule(PLURALITY_JSON).predict({"x": [0]})


@pytest.mark.parametrize("weights", [{"a": 0}, {"a": -1}, {"a": "x"}, {}, [1, 2], {"a": 10**10}])
def test_weighted_rejects_invalid_weights(weights):
    with pytest.raises(InputError, match="weight"):
        Rule.weighted(weights)


def test_na_is_read_as_label_when_rule_has_such_class(load_rule, cli, tmp_path):
    rule = load_rule(PLURALITY_JSON.replace('["0", "1"]', '["EU", "NA"]').replace('"int"', "null"))
    assert rule.predict({"a": ["NA"], "b": ["EU"]}).tolist() == ["NA"]
    rule.save(tmp_path / "rule.json")
    (tmp_path / "new.csv").write_text("case,a,b\n1,NA,EU\n")
    assert "1,NA,1,a,1" in cli("fuse", tmp_path / "new.csv", "--using", tmp_path / "rule.json").out
