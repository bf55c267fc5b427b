import re
from dataclasses import replace
from fractions import Fraction

import exactvote as ev
from exactvote.theorems.catalog.registry import TRUE_RESULTS
from exactvote.theorems.notation import n


def test_refute_prints_counterexample_when_claim_is_false(cli):
    result = cli("refute", "conference-thm-3", "--json")
    counterexample = result.json["counterexample"]
    assert result.status == 1 and result.json["met"] > 0
    assert result.json == ev.refute("conference-thm-3").to_dict()
    assert counterexample["values"]["T"] == [["1"], ["1"]]
    assert Fraction(counterexample["left"]) > Fraction(counterexample["right"])


def test_refute_reports_coverage_of_each_part_when_result_is_true(cli):
    result = cli("refute", "thm-4.1", "--instances", 20, "--seed", 1)
    assert result.status == 0 and "not a proof" in result.out
    assert len(re.findall(r"\d+ instances satisfied the hypotheses", result.out)) == 2


def test_refute_fails_when_no_instance_satisfies_hypotheses(cli, monkeypatch):
    result = TRUE_RESULTS["prop-3.1"]
    unsatisfiable = replace(result.parts[0], hypotheses=[n < 0])
    monkeypatch.setitem(TRUE_RESULTS, "prop-3.1", replace(result, parts=[unsatisfiable]))
    outcome = cli("refute", "prop-3.1", "--instances", 5)
    assert (outcome.status, outcome.out) == (2, "") and "no instance satisfied" in outcome.err


def test_refute_lists_false_claims(cli):
    assert "conference-thm-5" in cli("refute").out
    assert cli("refute", "--json").json[0]["name"] == "conference-thm-3"
