"""User-defined theorem files, loaded through the commands."""

from pathlib import Path

import pytest

SOURCE = """from exactvote.theorems.proving import *
print("loading")
guess = Statement("guess", [between(0, m, 2)], m * m > m)
fixed = Statement("fixed", [between(0, m, 2)], m * m >= 0)

@proves(fixed)
def script(proof):
    proof.conclude("A square.", square(m))
"""


@pytest.fixture
def write_file(tmp_path):
    def write_variant(old="", new=""):
        (tmp_path / "mine.py").write_text(SOURCE.replace(old, new))
        return tmp_path / "mine.py"

    return write_variant


def test_prove_verifies_scripts_and_warns_about_unproved_statements(cli, write_file):
    result = cli("prove", write_file(), "--json")
    assert result.status == 0 and result.json["name"] == "fixed"
    assert "loading" in result.err and "guess has no script" in result.err


def test_prove_prints_coq_when_requested(cli, write_file):
    data = cli("prove", write_file(), "--coq", "--json").json
    assert "Theorem fixed" in data["coq"]
    assert cli("prove", write_file(), "--coq").out == data["coq"] + "\n"


def test_prove_merges_theorems_into_one_document(cli, write_file):
    second_theorem = (
        "import exactvote\nexactvote.prove(Statement('second', [], abs(x) >= x))\n@proves"
    )
    latex = cli("prove", write_file("@proves", second_theorem), "--latex").out
    assert latex.count(r"\begin{document}") == 1 and "{second}" in latex and "{fixed}" in latex


def test_theorem_file_imports_sibling_modules(cli, write_file, tmp_path):
    (tmp_path / "my_limits.py").write_text("LAST = 2")
    assert cli("prove", write_file('print("loading")', "import my_limits")).status == 0


def test_refute_searches_every_statement(cli, write_file):
    result = cli("refute", write_file(), "--json", "--instances", 50)
    assert [part["name"] for part in result.json["parts"]] == ["guess", "fixed"]
    assert result.status == 1 and result.json["counterexample"]["values"] == {"m": "0"}


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        (", square(m)", "", 1, "mine.py, line 8: fixed, step 1 held on"),
        ("proves(fixed)", "proves(guess)", 1, "line 8: guess, step 1 is false"),
        ("square(m)", "sqare(m)", 2, "line 8: NameError: name 'sqare'"),
        ("square(m)", "square(1 / 0)", 2, "line 8: ZeroDivisionError"),
        ("(proof):", "(proof)", 2, "line 7: SyntaxError"),
        ("(proof):", "():", 2, "line 6: the script of fixed must take"),
        ("m * m > m", "m * m == m", 2, "line 3: expected a formula, got bool"),
        ('print("loading")', "raise SystemExit(0)", 2, "line 2: SystemExit"),
        ('print("loading")', "import absent_module", 2, "line 2: ModuleNotFoundError"),
        ("@proves(fixed)", "", 2, "has no script"),
        (SOURCE, "", 2, "defines no statement"),
    ],
)
def test_error_is_one_line_with_location(cli, write_file, old, new, status, message):
    result = cli("prove", write_file(old, new))
    (line,) = result.err.removeprefix("loading\n").splitlines()
    assert (result.status, result.out) == (status, "") and message in line


def test_prove_accepts_tutorial_file(cli, write_file):
    page = (Path(__file__).parents[2] / "docs" / "own-theorems.md").read_text(encoding="utf-8")
    source = page.split("```python\n")[1].split("```")[0]
    assert cli("prove", write_file(SOURCE, source)).out.startswith("# the union bound")


def test_refute_reports_missing_file(cli):
    assert "file not found: absent.py" in cli("refute", "absent.py").err
