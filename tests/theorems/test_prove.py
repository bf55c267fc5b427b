import ast
import re
import traceback
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from oracles.theorems import Interpretation, evaluate_theorem

import exactvote as ev
from exactvote.theorems import kernel, proving
from exactvote.theorems.catalog import papers
from exactvote.theorems.catalog.registry import ALIASES, FALSE_RESULTS, TRUE_RESULTS
from exactvote.theorems.kernel import Theorem
from exactvote.theorems.prover.script import SCRIPTS, Proof, ProofLine
from exactvote.theorems.proving import Statement, each, equal, k, m, n, p, total, x, y

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "proofs.md").read_text(encoding="utf-8")
MEANS = Statement("two means", [], x**2 + y**2 >= 2 * x * y)
z = proving.family("z", (1, n))


def test_prove_replays_inferences(monkeypatch):
    scripted = SCRIPTS[papers.LINEAR_PROFILE]
    forgery = Theorem({}, scripted.statement.formula, "assume", (scripted.statement.formula,))
    monkeypatch.setitem(vars(scripted), "theorem", forgery)
    with pytest.raises(ev.CertificateError):
        ev.prove("prop-3.1")


def test_step_cannot_assume_own_claim():
    with pytest.raises(
        kernel.InvalidInferenceError,
        match="step 1: a hint has a hypothesis that the statement lacks",
    ):
        Proof(papers.LINEAR_PROFILE).step("Obviously.", p > 0, kernel.assume(p > 0))


def test_derived_theorems_hold_at_random_points():
    theorems = {}
    stack = [scripted.theorem for scripted in SCRIPTS.values()]
    while stack:
        if (theorem := stack.pop()) not in theorems:
            theorems[theorem] = None
            stack += theorem.premises
    random = Random(0)
    truth_values = []
    for rule in kernel.RULES:
        derived = [theorem for theorem in theorems if theorem.rule == rule]
        for theorem in random.choices(derived, k=60):
            truth_values.append(evaluate_theorem(theorem, Interpretation(random.random())))
    assert False not in truth_values
    assert truth_values.count(True) > 300


def test_n_sets_example_size_of_lemma_3_1():
    proof = ev.prove("lemma-3.1", n=2)
    assert proof.scope == "all n"
    assert "n = 2" in proof.markdown() and r"d_{n,k} = \frac{1}{3}" in proof.markdown()


def test_prove_resolves_aliases():
    assert set(ALIASES.values()) <= set(TRUE_RESULTS) and not set(ALIASES) & set(FALSE_RESULTS)
    assert ev.prove(" Conference-Prop-1").title == ev.prove("prop-3.1").title


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("theorem-3.1", {}, ev.InputError, "closest are thm-3.1"),
        ("galeryser", {}, ev.InputError, "closest are gale-ryser"),
        (None, {}, ev.InputError, "name must be a known result, got None"),
        ("conference-thm-3", {}, ev.CertificateError, "false as printed"),
        ("thm-3.1", {"n": 5}, ev.InputError, "n applies only to lemma-3.1"),
        ("lemma-3.1", {"n": 0}, ev.InputError, "n must be an integer >= 1, got 0"),
        ("lemma-3.1", {"n": 13}, ev.LimitError, "n must be at most 12, got 13"),
        ("thm-3.1", {"script": print}, ev.InputError, "script must be None for a built-in result"),
        (MEANS, {"n": 3}, ev.InputError, "n must be None for a user-defined theorem, got 3"),
    ],
)
def test_prove_rejects_invalid_arguments(name, options, error, message):
    with pytest.raises(error, match=message):
        ev.prove(name, **options)


def test_prove_rejects_positional_n():
    with pytest.raises(ev.InputError, match=r"script must be None .*, got 5; .* pass n=$"):
        ev.prove("lemma-3.1", 5)


# User-defined theorems


def prove_by_square(proof):
    """The gap is a square in $x - y$."""
    proof.conclude("Expand it.", proving.square(x - y))


def prove_without_hints(proof):
    proof.conclude("Clearly.")


def get_failed_step(statement, script=prove_without_hints):
    with pytest.raises(proving.FailedStep) as caught:
        ev.prove(statement, script)
    return caught.value


def test_user_proof_has_same_sections_as_builtin_proof():
    proof = ev.prove(MEANS, prove_by_square)
    headings = [section.heading for section in proof.sections]
    assert headings == ["Statement", "Idea", "Proof", "Example"]
    assert r"x^{2} + y^{2} \ge 2 x y" in proof.latex() and "in $x - y$." in proof.markdown()
    assert proof._repr_markdown_() == proof.to_dict()["markdown"] and proof.scope == "all n"


def test_user_names_and_reasons_are_escaped():
    adversarial = r"<b>*x*</b> $\input{a}$ 100%"
    proof = ev.prove(Statement(adversarial, [], x >= x), lambda proof: proof.conclude(adversarial))
    assert "<b>" not in proof.markdown() and "*x*" not in proof.markdown()
    assert r"\input" not in proof.latex() and "100%" not in proof.latex()


def test_prove_needs_no_script_when_statement_is_simple():
    assert "directly" in ev.prove(Statement("max", [], proving.maximum(x, y, 0) >= y)).markdown()
    gauss = proving.onwards(m, 0, equal(2 * total(k, 1, m, k), m * (m + 1)))
    assert "By induction on $m$" in ev.prove(Statement("Gauss", [], gauss)).markdown()


def test_builtin_and_user_lemmas_are_cited():
    builtin_count = len(SCRIPTS)

    @proving.lemma("signs", each(k, 1, n, z(k) >= 0), shows=total(k, 1, n, z(k)) >= 0)
    def signs(proof, all_nonnegative):
        proof.conclude("Add up.", proving.termwise(all_nonnegative))

    @proving.lemma("powers", x >= 0, shows=total(k, 1, n, x**k) >= 0)
    def powers(proof):
        each_term = proof.step("Each.", each(k, 1, n, x**k >= 0), proving.lemmas.power_sign(k))
        proof.conclude("All.", each_term, signs(z=lambda k: x**k))

    text = ev.prove(powers).markdown()
    assert ": signs" in text and ": the sign of a power" in text and len(SCRIPTS) == builtin_count


def test_corrected_script_replaces_previous_one():
    proving.proves(MEANS)(prove_without_hints)
    assert ev.prove(proving.proves(MEANS)(prove_by_square)).name == "two means"


def test_diagnosis_has_counterexample_when_step_is_false():
    def run_script(proof):
        proof.step("True.", x >= x)
        proof.step("False.", equal(x**2 + y**2 - 2 * x * y, (x + y) ** 2))

    error = get_failed_step(MEANS, run_script)
    assert "two means, step 2 is false: the hypotheses hold for x = " in str(error)
    assert error.counterexample.values["x"] * error.counterexample.values["y"] != 0


def test_diagnosis_suggests_hint_when_step_is_true():
    error = get_failed_step(Statement("mine", [proving.between(0, m, 2)], m * m >= m))
    assert "held on 6 instances, so it probably needs a hint" in str(error)
    assert error.counterexample is None and "nonnegative" in str(error)


def test_diagnosis_does_not_assume_p_is_probability():
    error = get_failed_step(Statement("mine", [proving.either(equal(p, 1), equal(p, 2))], p <= 1))
    assert "and so is the statement" in str(error) and error.counterexample.values == {"p": 2}


def test_diagnosis_names_failing_case_of_induction():
    claim = Statement("mine", [proving.between(0, k, 2)], each(m, 0, 2, k * k + m >= 0))
    error = get_failed_step(claim, lambda proof: proof.conclude_by_induction("So."))
    assert "base case" in str(error)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (Statement("mine", [], equal(x / x, 1)), "undefined at x = 0"),
        (Statement("mine", [proving.onwards(m, 0, m >= x)], x <= 0), "could not be tested"),
    ],
)
def test_diagnosis_says_when_step_cannot_be_tested(statement, expected):
    assert expected in str(get_failed_step(statement, None))


def test_traceback_has_no_library_frames():
    with pytest.raises(ev.InputError) as caught:
        ev.prove(MEANS, lambda proof: proof.conclude("Clearly.", x > 0))
    frames = traceback.extract_tb(caught.value.__traceback__)
    assert [frame.filename for frame in frames] == [__file__] * 2


def test_prove_rejects_forged_step_even_when_unused():
    def run_script(proof):
        proof.lines.append(ProofLine(Theorem({}, x > x, "assume", (x > x,)), "Trust me."))
        prove_by_square(proof)

    with pytest.raises(ev.CertificateError):
        ev.prove(MEANS, run_script)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (lambda proof: None, "must end with proof.conclude"),
        (lambda proof: proof.step("Other.", x >= x), "must end with proof.conclude"),
        (lambda proof, extra: None, "line .* must take the proof and then 0 facts"),
        (lambda proof: proof.step(x >= x, x >= x), "reason must be a string"),
        (lambda proof: proof.conclude("So.", "square"), "a hint must be a step"),
        (lambda proof: proof.conclude_by_induction("So."), "each or onwards"),
        (lambda proof: proving.termwise(x > 0), "claim must be a single comparison"),
        (lambda proof: proving.factorwise(x > 0), "claim must be a single equation"),
        (lambda proof: proving.lemmas.power_sign(z=1), r"one of its symbols \(x\), got 'z'"),
        (
            lambda proof: proving.lemmas.result("thm-4.1", 3),
            "part must be at most 2 for thm-4.1, got 3",
        ),
        (3, "script must be callable, got 3"),
    ],
)
def test_prove_explains_invalid_script(script, message):
    with pytest.raises(ev.ExactVoteError, match=message):
        ev.prove(MEANS, script)


def test_prove_rejects_circular_lemma():
    circular = proving.proves(MEANS)(lambda proof: proof.conclude("So.", circular()))
    with pytest.raises(ev.LimitError, match="uses itself"):
        ev.prove(circular)


def test_prove_rejects_example_that_violates_hypotheses():
    statement = Statement("mine", [x > 1], x > 0, {"x": Fraction(7, 2)})
    assert r"x = \frac{7}{2}" in ev.prove(statement).markdown()
    with pytest.raises(ev.InputError, match="does not satisfy its hypotheses"):
        ev.prove(replace(statement, example={"x": 0}))


# The manual


def iter_imported_files(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            modules = [base, *(base / alias.name for alias in node.names)]
            yield from filter(Path.exists, (module.with_suffix(".py") for module in modules))


def test_manual_lists_exactly_trusted_files():
    """The kernel, catalog/, printing/, their imports, and the two files that call the replay."""
    theorems = Path(kernel.__file__).parent
    trusted = {theorems / "prove.py", theorems / "prover" / "script.py"}
    stack = [*theorems.glob("catalog/[!_]*.py"), *theorems.glob("printing/[!_]*.py")]
    stack += [theorems / "kernel.py", theorems / "rendering.py"]
    while stack:
        if (file := stack.pop()) not in trusted:
            trusted.add(file)
            stack += iter_imported_files(file)
    table = MANUAL.split("## What is trusted")[1].split("\n\n|")[1].split("\n\n")[0]
    listed = {(theorems / name).resolve() for name in re.findall(r"`([\w./]+\.py)`", table)}
    assert listed == {file.resolve() for file in trusted}


def test_manual_lists_every_result_function_tactic_and_lemma():
    tutorial = (DOCS / "own-theorems.md").read_text(encoding="utf-8")
    names = {*proving.__all__, *proving.lemmas.__all__} - {"Family"}  # what family() returns
    assert names <= set(re.findall(r"[`.@](\w+)", tutorial))
    assert set(TRUE_RESULTS) <= set(re.findall(r"`([\w.-]+)`", MANUAL))


def test_manual_lists_every_inference_rule():
    rules = MANUAL.split("rules:")[1]
    assert set(re.findall(r"`(\w+)`", rules.split("##")[0])) == set(kernel.RULES)
