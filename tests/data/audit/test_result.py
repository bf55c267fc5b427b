from fractions import Fraction

import pytest
from oracles.audit import BINARY_ROWS, build_votes
from oracles.certificates import forge_certificate, iterate_nodes

import exactvote as ev
from exactvote.data.rules.label_methods import Confusion
from exactvote.report.proofs import audit as audit_proofs
from exactvote.theorems.printing.document import format_number

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MIXED_ROWS = ["aaa"] * 9 + ["aab"] * 5 + ["abb"] * 3 + ["abc", "a-b", "aba"]
RANGES = {"u": (0.85, 0.9), "v": (0.6, 0.65), "w": (0.4, 0.45)}


def build_audit():
    return ev.audit(build_votes(MIXED_ROWS), RANGES)


def build_contradiction():
    with pytest.raises(ev.ContradictionError) as raised:
        ev.audit(build_votes(BINARY_ROWS), dict.fromkeys("uvw", 0.9), 2)
    return raised.value


def build_confusion_audit():
    table = ((3, 0, 2), (0, 3, 2), (0, 0, 3))
    method = Confusion(tuple("abd"), (0, 0, 0), dict.fromkeys("uvw", table), table)
    rule = ev.Rule(method, dict.fromkeys("uvw", 1), classes=tuple("abd"))
    return ev.audit(build_votes(MIXED_ROWS), RANGES, rule=rule)


def list_mutations(value):
    if isinstance(value, list):
        return [value[1:], [*value, value[0]]] if value else []
    if isinstance(value, dict):
        return [value | {"note": 1}, dict(list(value.items())[1:])]
    if isinstance(value, str):
        return [
            str(Fraction(value) + step) for step in (Fraction(1, 10**30), -Fraction(1, 10**30), 1)
        ]
    return [0] if value is None else [value + 1, value - 1, None]


def test_verify_rejects_every_corrupted_audit_proof():
    certificate = build_audit().certificate()
    rejected_count = 0
    assert certificate["beats"] and certificate["trails"]
    for path, value in iterate_nodes(certificate):
        if path[:1] in [("min",), ("max",), ("patterns",)] or (
            path[:1] in [("beats",), ("trails",)] and len(path) > 1
        ):
            for mutation in list_mutations(value):
                corrupted = forge_certificate(certificate, path, mutation)
                try:
                    ev.verify(corrupted)
                except ev.CertificateError:
                    rejected_count += 1
                else:  # the checker may accept only another valid proof
                    assert has_true_claims(corrupted), (path, mutation)
    assert rejected_count > 300


def has_true_claims(certificate):
    """Check the claims of ``certificate`` by solving the problem that it states."""
    rows = []
    for case_count, voters, codes in certificate["patterns"]:
        labels = dict(zip(voters, codes, strict=True))
        rows += ["".join("abc-"[labels.get(voter, 3)] for voter in range(3))] * case_count
    result = ev.audit(build_votes(rows), RANGES)
    leads = list(result.leads.values())
    return (
        ev.verify(certificate) == (result.min.value, result.max.value)
        and all(
            Fraction(claim["by"]) <= leads[claim["voter"]].low for claim in certificate["beats"]
        )
        and all(
            Fraction(claim["by"]) <= -leads[claim["voter"]].high for claim in certificate["trails"]
        )
    )


@pytest.mark.parametrize(
    "build_result, path, value",
    [
        (build_audit, ("accuracies", 1), ["0", "1"]),
        (build_audit, ("accuracies", 0), ["1", "1"]),
        (build_audit, ("classes",), 2),
        (build_audit, ("rule", "weights"), [3, 1, 1]),
        (build_audit, ("rule", "quorum"), 3),
        (build_audit, ("rule", "min_margin"), 2),
        (build_audit, ("rule", "counted"), [0]),
        (build_audit, ("voters", 1), "u"),
        (build_audit, ("kind",), "contradiction"),
        (build_confusion_audit, ("rule", "prior", 1), 9),
        (build_confusion_audit, ("rule", "tables", 0, 0, 0), 9),
        (build_confusion_audit, ("rule", "tables"), None),
        (build_confusion_audit, ("classes",), 1),
        (build_confusion_audit, ("labels",), None),
        (build_contradiction, ("dual",), ["0", "0", "0"]),
        (build_contradiction, ("dual", 2), "0"),
        (build_contradiction, ("dual", 1), "-1"),
        (build_contradiction, ("accuracies", 1), ["7/10", "9/10"]),
        (build_contradiction, ("patterns", 0, 0), 50),
        (build_contradiction, ("patterns",), []),
    ],
)
def test_verify_rejects_proof_when_problem_is_changed(build_result, path, value):
    certificate = build_result().certificate()
    ev.verify(certificate)
    with pytest.raises(ev.CertificateError):
        ev.verify(forge_certificate(certificate, path, value))


@pytest.mark.parametrize("build_result", [build_confusion_audit, build_contradiction])
def test_verify_rejects_field_of_incorrect_type(build_result):
    certificate = build_result().certificate()
    for path, _ in list(iterate_nodes(certificate))[1:]:
        for invalid_value in {"x": 1}, [[None]], True:
            with pytest.raises(ev.CertificateError):
                ev.verify(forge_certificate(certificate, path, invalid_value))


def test_explain_derives_each_audit_claim():
    result = build_audit()
    text = ev.explain(result).markdown()
    claims = [result.min.value, result.max.value, result.leads["w"].low, result.leads["u"].high]
    assert all(f"= {format_number(value)}" in text for value in claims)
    assert "## The ensemble beats w" in text and "## The ensemble trails u" in text
    assert r"= \frac{1}{5}" in ev.explain(build_contradiction()).markdown()
    assert "| d |" in ev.explain(build_confusion_audit()).markdown()


def test_explain_escapes_voter_and_label_names():
    votes = ev.Votes.from_labels({r"$\input{x}$": ["a%", "b"], "v": ["a%", "c"]})
    result = ev.audit(votes, dict.fromkeys(votes.voters, (0.5, 1)), ["a%", "b"])
    latex = ev.explain(result).latex()
    assert r"\input{x}" not in latex and r"a\%" in latex


def test_explain_raises_limit_error_when_patterns_exceed_limit(monkeypatch):
    monkeypatch.setattr(audit_proofs, "MAX_EXPLAINED_PATTERNS", 2)
    with pytest.raises(ev.LimitError, match="2 vote patterns, got 6; use a certificate"):
        ev.explain(build_audit())
