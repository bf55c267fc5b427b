"""Rendering of user-defined theorems."""

from exactvote.theorems.language import each, family, implies, onwards, reals, total
from exactvote.theorems.notation import i, j, k, n
from exactvote.theorems.prover.script import ScriptedTheorem
from exactvote.theorems.rendering import render_user_theorem
from exactvote.theorems.statement import Statement

(x,) = reals("x")


def render_markdown(hypotheses, conclusion, script, name="mine", **example):
    theorem = ScriptedTheorem(Statement(name, hypotheses, conclusion), script)
    return render_user_theorem(theorem, example).markdown()


def conclude_directly(proof):
    proof.conclude("Directly.")


def test_user_text_is_escaped_except_for_safe_formulas():
    def run_script(proof):
        r"""It is <b>plain</b>, for $x \le 2$ and $\input{secrets}$."""
        proof.conclude("Pay $5 or $6.", proof.step("Add *one* to $x_1$.", x + 1 > 1))

    text = render_markdown([x > 0], x + 2 > 1, run_script, name="a $b$ [c](d)")
    assert text.startswith(r"# a \$b\$ \[c\](d)")
    assert r"\<b\>plain\</b\>, for $x \le 2$ and \$\\input{secrets}\$" in text
    assert r"Add \*one\* to $x_1$." in text and r"Pay \$5 or \$6." in text
    assert "## Example" not in text and text.count("x + 2 > 1") == 1


def test_example_omits_undefined_terms():
    conclusion = onwards(k, 0, k + 1 > 0)
    text = render_markdown([x > 0], conclusion, conclude_directly, x=0)
    assert "The hypotheses do not hold for" in text and "## Idea" not in text
    guarded = implies(x > 0, x / x >= 1)
    assert "evaluate to" not in render_markdown([], guarded, conclude_directly, x=0)


def test_example_handles_three_subscripts_and_ragged_ranges():
    cube = family("z", (1, n), (1, n), (1, n))
    row = total(k, 1, j, cube(i, j, k))
    claim = each(i, 1, n, each(j, 1, i, row + 1 > row))
    values = [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
    text = render_markdown([], claim, conclude_directly, n=2, z=values)
    assert "$z_{i,j,k}$ be real numbers" in text
    assert r"\left(\left(1\right), \left(5, 15\right)\right)" in text


def test_lemma_labels_continue_after_z():
    lemmas = [
        ScriptedTheorem(
            Statement(f"number {index}", [], x + index + 1 > x + index), conclude_directly
        )
        for index in range(27)
    ]

    def run_script(proof):
        steps = [proof.step("Cite.", lemma.statement.conclusion, lemma()) for lemma in lemmas]
        proof.conclude("So.", steps)

    assert "## Lemma A2: number 26" in render_markdown([], x + 1 > x, run_script)
