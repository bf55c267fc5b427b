import copy
import json
from pathlib import Path

import pytest

import exactvote as ev
from exactvote.certificates.schema import add_checksum
from exactvote.certificates.verify import check_certificate
from exactvote.errors import LimitError
from exactvote.theorems.coq import certificate

MAJORITY = ev.Profile.majority(3)
FORMAT_1_DIRECTORY = Path(__file__).parents[2] / "certificates" / "released"


def test_certificate_theorem_states_constraints():
    result = ev.bounds(MAJORITY, [0.7, (0.6, 0.8), 0.7], {(0, 2): 0.5})
    text = " ".join(certificate.build_certificate_file(result.certificate()).split())
    assert (
        r"is_joint_table 3 T /\ one_right T 0 = 7 / 10 /\ 3 / 5 <= one_right T 1 <= 4 / 5 /\ "
        r"one_right T 2 = 7 / 10 /\ both_right T 0 2 = 1 / 2."
    ) in text
    assert "(forall T, has_figures T -> 1 / 2 <= accuracy profile T <= 9 / 10)" in text


def test_coq_accepts_certificate_with_ranges_pairs_and_two_profiles(assert_coq_accepts):
    accuracies = [0.7, (0.6, 0.8), 0.7, 1]
    pairs = {(0, 2): 0.5, (1, 2): (0.4, 0.45)}
    profiles = [[0, 0, tie, 1, 1] for tie in (0, "1/3")]
    low, high = (ev.bounds(profile, accuracies, pairs).certificate() for profile in profiles)
    assert_coq_accepts(certificate.build_certificate_file(add_checksum(low | {"max": high["max"]})))


@pytest.mark.parametrize(
    ("side", "field", "value"),
    [("min", "dual", ["11/20", 0, 0, 0]), ("max", "witness", [[[0, "7/10"]]] * 3)],
)
def test_coq_rejects_corrupted_certificate(run_coqc, monkeypatch, side, field, value):
    valid = ev.bounds(MAJORITY, [0.7] * 3).certificate()
    corrupted = copy.deepcopy(valid)
    corrupted[side][field] = value
    with pytest.raises(ev.CertificateError):
        certificate.build_certificate_file(add_checksum(corrupted))
    monkeypatch.setattr(certificate, "check_certificate", lambda _: check_certificate(valid))
    source = certificate.build_certificate_file(corrupted)
    assert 'unify "true" with "false"' in run_coqc(source).stderr


@pytest.mark.parametrize("file_name", ["plain.json", "pairs.json"])
def test_coq_accepts_format_1_certificate(assert_coq_accepts, file_name):
    document = json.loads((FORMAT_1_DIRECTORY / file_name).read_text(encoding="utf-8"))
    assert document["format"] == 1
    assert_coq_accepts(certificate.build_certificate_file(document))


def test_certificate_export_rejects_invalid_checksum():
    document = ev.bounds(MAJORITY, [0.7] * 3).certificate()
    assert document["format"] == 2
    with pytest.raises(ev.CertificateError, match="checksum"):
        certificate.build_certificate_file(document | {"checksum": "0"})


def test_certificate_export_is_limited_to_sixteen_voters():
    at_limit, over_limit = (ev.bounds(ev.Profile.majority(n), [0.7] * n) for n in (16, 17))
    assert "is_joint_table 16 T" in certificate.build_certificate_file(at_limit.certificate())
    with pytest.raises(LimitError, match="up to 16 voters, got n=17"):
        certificate.build_certificate_file(over_limit.certificate())


@pytest.mark.parametrize(
    ("build_result", "reason"),
    [
        (lambda: ev.bounds(MAJORITY, [0.7] * 3, correlation=0.1), "a correlation"),
        (lambda: ev.bounds(ev.Profile.majority(5), [0.7] * 3, weights=[1, 2, 2]), "weights"),
        (lambda: ev.extremal_table(MAJORITY, [2, 2, 2], 4), "another kind"),
    ],
)
def test_verify_reports_one_line_when_certificate_is_not_exportable(
    cli, tmp_path, build_result, reason
):
    (tmp_path / "proof.json").write_text(json.dumps(build_result().certificate()))
    result = cli("verify", tmp_path / "proof.json", "--coq")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert reason in result.err
