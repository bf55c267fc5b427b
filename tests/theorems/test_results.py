"""The library's proofs are checked, follow the rules of presentation, and match proofs/."""

import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
from oracles.theorems import evaluate_formula, evaluate_theorem, to_interpretation

import exactvote as ev
from exactvote.theorems import kernel
from exactvote.theorems.catalog import classical, duality, papers
from exactvote.theorems.catalog.registry import TRUE_RESULTS
from exactvote.theorems.language import STANDARD_FUNCTIONS, between, both, each, iff, total
from exactvote.theorems.notation import (
    DESCRIPTIONS,
    all_correct,
    ell,
    expected_correct,
    i,
    j,
    k,
    m,
    n,
    p,
    q,
    r,
    t,
    tail,
    u,
    w,
    x,
    y,
)
from exactvote.theorems.printing.latex import collect_functions
from exactvote.theorems.prover.script import SCRIPTS, ScriptedTheorem
from exactvote.theorems.publish import build_proof_files
from exactvote.theorems.refutation.evaluation import Instance
from exactvote.theorems.rendering import find_citations
from exactvote.theorems.terms import And, Comparison, ForAll, Implies, equal

PROOFS_DIRECTORY = Path(__file__).parents[2] / "proofs"
PARTS = [part for result in TRUE_RESULTS.values() for part in result.parts]
LIBRARY_THEOREMS = [
    theorem for theorem in SCRIPTS.values() if theorem.script.__module__.startswith("exactvote.")
]


def replace_hypothesis(part, index, hypothesis):
    hypotheses = list(part.hypotheses)
    hypotheses[index] = hypothesis
    return part, replace(part, hypotheses=hypotheses, example={})


def replace_conclusion(part, conclusion):
    return part, replace(part, conclusion=conclusion, example={})


_TRIVIAL = each(k, 0, n, k >= 0)
FALSE_VARIANTS = [
    replace_conclusion(papers.LINEAR_PROFILE, equal(q, p * p)),
    replace_conclusion(papers.ABOVE_LINEAR, q > p),
    replace_hypothesis(papers.PAIRED_PROFILE, 1, between(0, p, 1)),
    replace_hypothesis(papers.PAIRED_PROFILE, 2, _TRIVIAL),
    replace_hypothesis(papers.MAJORITY, 1, between(0, p, 1)),
    replace_hypothesis(papers.INCREASING_TAIL, 0, between(0, ell, t)),
    replace_hypothesis(papers.INCREASING_TAIL, 1, both(x >= 0, x <= y, y <= 1)),
    replace_hypothesis(papers.REPEATED_RUNS, 0, between(0, ell, t)),
    replace_conclusion(papers.LINEAR_TABLE, equal(expected_correct, n * r)),
    replace_hypothesis(papers.SUCCESS_BOUND, 3, w(0) >= 0),
    replace_hypothesis(papers.SUCCESS_ATTAINED, 2, t * papers.k_1 <= n * r),
    replace_conclusion(papers.FAILURE_BOUND, expected_correct > n * r * w(papers.k_2) / papers.k_2),
    replace_hypothesis(papers.FAILURE_ATTAINED, 2, t * papers.k_2 <= n * r),
    replace_conclusion(
        papers.BALANCED_BOUND,
        iff(equal(all_correct, papers.balanced_value), each(j, 1, t, equal(u(j), papers.a))),
    ),
    replace_hypothesis(papers.BALANCED_ATTAINED, 1, each(k, 0, n, w(k) >= k / n)),
    replace_hypothesis(papers.PRODUCT_BOUND, 6, _TRIVIAL),
    replace_hypothesis(papers.PRODUCT_ATTAINED, 2, t * papers.k_0 <= n * r),
    replace_hypothesis(papers.BREAK_EVEN, 0, papers.sensitivity < 0),
    replace_hypothesis(papers.THRESHOLD_RANGE, 1, _TRIVIAL),
    replace_conclusion(papers.NECESSITY, each(j, 1, t, papers.columns(j) <= papers.conjugate(j))),
    replace_hypothesis(papers.SUFFICIENCY, 3, _TRIVIAL),
    replace_hypothesis(papers.EQUAL_ROWS, 1, each(j, 1, t, papers.columns(j) >= 0)),
    replace_conclusion(papers.LOWER_DUAL, papers.dual_value >= papers.primal_value),
    replace_conclusion(papers.UPPER_DUAL, papers.dual_value <= papers.primal_value),
    replace_conclusion(
        papers.PROJECTION, each(i, 1, n, papers.accuracies(i) <= papers.count_pmf(i))
    ),
    replace_hypothesis(papers.LIFTING, 3, _TRIVIAL),
    replace_conclusion(
        papers.ANY_ACCURACIES,
        equal(papers.outcome_sum, total(k, 0, n, w(k) * papers.independent_pmf(n, n - k))),
    ),
    replace_conclusion(papers.EQUAL_ACCURACIES, equal(papers.EQUAL_ACCURACIES.conclusion.left, p)),
    replace_hypothesis(papers.EQUAL_ROWS_TABLE, 1, each(j, 1, t, papers.columns(j) >= 0)),
    replace_hypothesis(classical.LARGER_JURY, 0, between(0, p, 1)),
    replace_hypothesis(classical.EXCEEDS_ONE_VOTER, 1, m >= 0),
    replace_hypothesis(classical.JURY_LIMIT, 0, both(p > 0, p < papers.HALF)),
    replace_conclusion(classical.EVEN_JURY, equal(tail(2 * m, m, p), tail(2 * m - 1, m, p))),
    replace_hypothesis(classical.MAJORITY_LIMITS, -1, m >= 0),
    replace_hypothesis(classical.SUCCESS_PATTERN, -1, _TRIVIAL),
    replace_hypothesis(classical.FAILURE_PATTERN, -1, _TRIVIAL),
    replace_hypothesis(classical.QUORUM_UPPER_BOUND, -1, both(m >= 0, m <= n, ell < m)),
    replace_conclusion(classical.QUORUM_LOWER_BOUND, classical.quorum(ell) >= papers.accuracies(m)),
    replace_conclusion(
        classical.FIRST_ORDER, classical.vote_error * classical.total_weight <= classical.mean_error
    ),
    replace_conclusion(
        classical.TANDEM,
        classical.vote_error * classical.total_weight**2 <= 2 * classical.mean_tandem_error,
    ),
    replace_hypothesis(classical.BEST_VOTER, -1, each(i, 1, n, between(0, papers.rows(i), t))),
    replace_hypothesis(duality.RANGE_DUAL, 1, _TRIVIAL),
    replace_hypothesis(duality.MOMENT_DUAL, -2, _TRIVIAL),
    replace_hypothesis(duality.WEIGHT_DUAL, 4, _TRIVIAL),
    replace_hypothesis(duality.AUDIT_DUAL, 2, _TRIVIAL),
    replace_hypothesis(duality.CUT_DUAL, 5, _TRIVIAL),
    replace_hypothesis(duality.LINE_DUAL, 2, each(j, 1, t, between(0, papers.columns(j), n))),
]


@pytest.fixture(scope="module")
def generated_files():
    return build_proof_files()


def test_every_result_is_proved_for_all_n(generated_files):
    required = """lemma-3.1 prop-3.1 cor-3.1 cor-3.2 thm-3.1 lemma-3.2 thm-3.2 prop-4.1 thm-4.1
        thm-4.2 thm-4.3 thm-4.4 prop-5.1 gale-ryser equal-rows lp-duality lp-reduction condorcet
        even-jury kuncheva k-out-of-n first-order tandem best-voter range-duality weight-duality
        audit-duality table-duality"""
    for name in required.split():
        assert "\nScope: all n.\n" in generated_files[f"{name}.md"]


def test_proofs_directory_is_up_to_date(generated_files):
    on_disk = {file.name: file.read_text(encoding="utf-8") for file in PROOFS_DIRECTORY.iterdir()}
    stale = sorted(
        name for name in generated_files | on_disk if generated_files.get(name) != on_disk.get(name)
    )
    assert not stale, "run: exactvote prove --write proofs"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_within_margins(generated_files, tmp_path):
    documents = [
        re.split(r"\\(?:begin|end)\{document\}", generated_files[f"{name}.tex"])
        for name in TRUE_RESULTS
    ]
    body = "".join(document[1] for document in documents)
    (tmp_path / "all.tex").write_text(rf"{documents[0][0]}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "all.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    assert "Overfull" not in (tmp_path / "all.log").read_text(errors="replace")


def test_every_part_has_false_variant():
    assert {part for part, _ in FALSE_VARIANTS} == set(PARTS)


@pytest.mark.parametrize(
    ("part", "variant"), FALSE_VARIANTS[:8], ids=lambda statement: statement.name
)
def test_script_rejects_false_variant(part, variant):
    with pytest.raises(kernel.InvalidInferenceError):
        ScriptedTheorem(variant, SCRIPTS[part].script).verify_proof()


@pytest.mark.parametrize(("part", "variant"), FALSE_VARIANTS, ids=lambda statement: statement.name)
def test_false_variant_is_rejected_and_refuted(part, variant):
    with pytest.raises(kernel.InvalidInferenceError):
        kernel.verify_proof(SCRIPTS[part].theorem, variant.formula)
    counterexample = ev.refute(variant, instances=2000)
    assert (
        evaluate_formula(
            variant.formula,
            to_interpretation(Instance.from_statement(variant, counterexample.values)),
        )
        is False
    )


def test_every_step_is_cited():
    for theorem in LIBRARY_THEOREMS:
        lines = theorem.proof.lines
        cited = {source for line in lines for source in find_citations(theorem.proof, line)}
        assert cited.issuperset(line.theorem for line in lines[:-1]), theorem.statement.name


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.name)
def test_every_step_holds_in_example(part):
    model = to_interpretation(Instance.from_statement(part))
    for line in SCRIPTS[part].proof.lines:
        assert evaluate_theorem(line.theorem, model) in (True, None), line.reason


def is_one_claim(formula):
    """Return whether ``formula`` is one comparison, chain or equivalence, under any conditions."""
    match formula:
        case ForAll(_, inner) | Implies(_, inner):
            return is_one_claim(inner)
        case And((Implies(a, b), Implies(c, d))):
            return a is d and b is c
        case And(conjuncts):
            are_comparisons = all(isinstance(conjunct, Comparison) for conjunct in conjuncts)
            return are_comparisons and all(a.right is b.left for a, b in pairwise(conjuncts))
    return True


def test_step_makes_one_claim():
    assert not is_one_claim(each(k, 0, n, w(k) >= 0, w(k) <= 1))
    for theorem in LIBRARY_THEOREMS:
        for line in theorem.proof.lines[:-1]:
            assert is_one_claim(line.theorem.conclusion), (theorem.statement.name, line.reason)


def test_proof_does_not_repeat_statement(generated_files):
    for theorem in LIBRARY_THEOREMS:
        claims = [
            kernel.get_canonical_id(line.theorem.conclusion) for line in theorem.proof.lines[:-1]
        ]
        assert kernel.get_canonical_id(theorem.statement.conclusion) not in claims, (
            theorem.statement.name
        )
    for name in TRUE_RESULTS:
        for section in generated_files[f"{name}.md"].split("\n## "):
            assert "**Step" not in section or "$$" not in section.rpartition("**Step")[2], name


def test_defined_symbols_are_described_before_formulas(generated_files):
    used_functions = {}
    for theorem in LIBRARY_THEOREMS:
        claims = [line.theorem.conclusion for line in theorem.proof.lines]
        for formula in (theorem.statement.formula, *claims):
            collect_functions(formula, used_functions)
    assert not [
        function
        for function in used_functions
        if function not in STANDARD_FUNCTIONS and function not in DESCRIPTIONS
    ]
    text = generated_files["gale-ryser.md"]
    assert text.index("$N_{i,j}$ is the demand of column $j$") < text.index("N_{0,j} = s_{j}")
    assert "$N_{i,j}$ is the demand of row $i$" in generated_files["lp-reduction.md"]
