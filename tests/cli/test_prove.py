import pytest

import exactvote as ev


def test_prove_lists_results_with_scope(cli):
    scopes = {row["name"]: row["scope"] for row in cli("prove", "--json").json}
    assert scopes["gale-ryser"] == scopes["lemma-3.1"] == "all n"
    assert all(name in cli("prove").out for name in scopes)


def test_prove_prints_proof_in_each_format(cli):
    proof = ev.prove("prop-5.1")
    assert cli("prove", "prop-5.1").out == proof.markdown() + "\n"
    assert cli("prove", "prop-5.1", "--latex").out == proof.latex() + "\n"
    assert cli("prove", "conference-prop-2", "--json").json["name"] == "prop-4.1"
    assert cli("prove", "lemma-3.1", "--n", 2, "--json").json["scope"] == "all n"


def test_write_creates_directory_and_preserves_unrelated_readme(cli, tmp_path, monkeypatch):
    texts = {"README.md": "# Worked proofs\n", "thm-3.1.md": "proof"}
    monkeypatch.setattr("exactvote.theorems.publish.build_proof_files", lambda: texts)
    for _ in range(2):
        assert cli("prove", "--write", tmp_path / "proofs").status == 0
    assert {file.name: file.read_text() for file in (tmp_path / "proofs").iterdir()} == texts
    (tmp_path / "README.md").write_text("# My project")
    assert cli("prove", "--write", tmp_path).status == 2
    assert (tmp_path / "README.md").read_text() == "# My project"
    assert cli("prove", "--write", tmp_path / "README.md").status == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["thm-31"], 2, "closest are thm-3.1"),
        (["conference-thm-5"], 1, "false as printed"),
        (["--latex"], 2, "--latex, --coq and --n require the name"),
        (["thm-3.1", "--write", "."], 2, "--write exports all results, so omit the name 'thm-3.1'"),
        (["thm-3.1", "--n", 5], 2, "--n applies only to lemma-3.1"),
        (["lemma-3.1", "--n", 13], 2, "--n must be at most 12, got 13"),
    ],
)
def test_prove_rejects_invalid_arguments(cli, arguments, status, message):
    result = cli("prove", *arguments)
    assert (result.status, result.out) == (status, "") and message in result.err
