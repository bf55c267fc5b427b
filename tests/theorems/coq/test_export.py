import re
from fractions import Fraction

import pytest
from oracles.statements import generate_tautology

import exactvote as ev
from exactvote.theorems import kernel, terms
from exactvote.theorems import proving as pr
from exactvote.theorems.catalog.registry import TRUE_RESULTS
from exactvote.theorems.coq.export import build_proof_file, build_statement_files, to_file_name
from exactvote.theorems.coq.syntax import format_comment
from exactvote.theorems.prover.script import ProofLine, ScriptedTheorem
from exactvote.theorems.proving import Statement, equal, k, m, n, x, y
from exactvote.theorems.statement import NamedResult


def print_statement(*formulas):
    """Return the printed statement of ``formulas`` after its binders, on one line."""
    *hypotheses, conclusion = formulas
    result = NamedResult("mine", "", "", "", [Statement("mine", hypotheses, conclusion)])
    text = build_statement_files([result])["mine.v"]
    return " ".join(text.split("Prop :=\n")[1].split(",\n", 1)[1].split())


def wrap_theorem(name, theorem):
    statement = Statement(name, [], theorem.conclusion)
    return ScriptedTheorem(statement, lambda proof: proof.lines.append(ProofLine(theorem, "")))


def test_proof_file_ends_in_printed_statement():
    text = ev.prove("prop-3.1").coq()
    statement = """
  forall (n : Z) (p : R) (w : Z -> R),
  (n >= 1)%Z ->
  (forall k : Z, (0 <= k <= n)%Z -> w k = k / n) ->
  q n p w = p.
"""
    assert f"Theorem prop_3_1 :{statement}" in text[-300:]
    assert build_statement_files([TRUE_RESULTS["prop-3.1"]])["prop_3_1.v"].endswith(
        statement.rstrip()
    )
    assert not re.search(r"\b(Axiom|Parameter|Hypothesis|Admitted|admit|Unset)\b", text)


def test_file_names_are_distinct():
    assert len({to_file_name(name) for name in TRUE_RESULTS} - {"prelude.v"}) == len(TRUE_RESULTS)


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        ([pr.unequal(x, 0), equal(x / x, 1)], "x <> 0 -> x / x = 1."),
        ([pr.either(x < 0, equal(n, x), pr.negated(n > 1))], r"x < 0 \/ IZR n = x \/ ~ (n > 1)%Z."),
        ([pr.maximum(x, n) >= abs(-x)], "Rmax x n >= Rabs (- x)."),
        ([pr.minimum(m, n) <= abs(n)], "(Z.min m n <= Z.abs n)%Z."),
        ([equal(n // 2 + n % 2, n / 2)], "Z.div n 2 + Z.modulo n 2 = n / 2."),
        ([x ** (m - 1) > (-x) ** 2 - x**-2], "powerRZ x (m - 1) > (- x) ^ 2 - powerRZ x (-2)."),
        ([x - (y - 1) > x / (2 * y) * Fraction(1, 3)], "x - (y - 1) > x / (2 * y) * (1 / 3)."),
        ([pr.total(k, 1, n, x + k) + 1 > 0], r"(\sum_(1 <= k <= n) (x + k)) + 1 > 0."),
        ([x > 0, pr.iff(x > 1, y > 1)], "x > 0 -> (x > 1 <-> y > 1)."),
        ([pr.onwards(*pr.integers("x"), 0, x > 0)], "forall x' : Z, (x' >= 0)%Z -> x > 0."),
        ([pr.reals("fun")[0] > pr.reals("R")[0]], "fun' > R'."),
    ],
)
def test_printed_statement_matches_written_form(formulas, expected):
    assert print_statement(*formulas) == expected


@pytest.mark.parametrize("text", ['a "b', "*) Axiom no : False. (*", "(*)", "((**))", "\0\ud800("])
def test_format_comment_escapes_delimiters(text):
    body = format_comment(text).encode()[2:-2]
    assert not re.search(rb'"|\(\*|\*\)|\0', body)


def test_coq_accepts_user_theorems(assert_coq_accepts):
    (a,) = pr.integers("a")
    proofs = [
        ev.prove(Statement('∀ "x *) Axiom no : False. (*', [pr.unequal(x, 0)], equal(x / x, 1))),
        ev.prove(Statement("Theorem", [], pr.either(abs(x) > 0, equal(pr.maximum(x, -x), 0)))),
        ev.prove(Statement("x", [], pr.both(equal(0 / x, 0), equal(x**-1, 1 / x), x**0 > 0))),
        ev.prove(Statement("x", [], pr.both(pr.choose(-2, 3) < 0, terms.to_term(-3) // 2 < -1))),
        ev.prove(Statement("", [], pr.onwards(m, 0, 2 * pr.total(a, 1, m, a) >= m * m + m))),
        *(ev.prove(Statement(name, [], x >= x)) for name in ["pascal", "fold last", "Kernel"]),
    ]
    theorems = [theorem for proof in proofs for theorem in proof.theorems]
    assert_coq_accepts(build_proof_file('"(*', theorems))


def test_coq_accepts_expressions_that_kernel_identifies(assert_coq_accepts):
    general = kernel.generalise(x, kernel.assume(y > 0))
    conjunction = kernel.conjoin(kernel.division(x), kernel.division(y))
    by_cases = terms.Recursion(
        "f", "", (m,), terms.to_term(1), terms.Unknown("g", "", ()), terms.to_term(0)
    )
    equation = terms.equal(by_cases(n), terms.nonpositive(n))
    parts = [
        wrap_theorem("captured", kernel.discharge(y + x - x > 0, general)),
        wrap_theorem("from the end", kernel.conjunct(conjunction, -2)),
        wrap_theorem(
            "constant divisor", kernel.discharge(1 / (2 + x - x) > y, kernel.assume(y < 0.5))
        ),
        *ev.prove(Statement("either sort", [], equation)).theorems,
        *map(generate_tautology, range(12)),
    ]
    for part in parts:
        part.verify_proof()
    assert_coq_accepts(build_proof_file("edge cases", parts))


def test_coq_terminates_when_hypotheses_and_steps_are_many(assert_coq_accepts):
    values = pr.reals(" ".join(f"x_{index}" for index in range(14)))

    def run_script(proof):
        proof.step("Unused.", x >= x)
        proof.conclude("Add up.")

    statement = Statement("many", [value > 0 for value in values], sum(values) > 0)
    assert_coq_accepts(ev.prove(statement, run_script).coq())


def test_coq_rejects_forged_inference(run_coqc):
    forged = kernel.Theorem({}, x > x, "farkas", (x > x, ()))
    source = build_proof_file("forged", [wrap_theorem("forged", forged)])
    assert "Cannot find witness" in run_coqc(source).stderr
