import shutil
import subprocess
from fractions import Fraction
from html import unescape
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactvote.theorems.printing.document import (
    Display,
    Document,
    Grid,
    Math,
    Section,
    Step,
    format_number,
    parse_prose,
    parse_user_prose,
)

ADVERSARIAL_TEXTS = [
    r"\input{x} 50% #1 a_b ^ ~ & $x$",
    "<b>bold</b> *star* `code` [link](http://example.org) a|b",
    "[1] first",
    "* item",
    "- item",
    "1. item",
    "---",
    "Tomán Łukasz 投票 \x1b[31m\nnext",
]


def build_document(text):
    blocks = [text, Step(text, [Display("x", "H1")]), Grid([text, "b"], [[text, Math("y")]])]
    return Document(text, "this instance", [Section(text, blocks)])


def assert_latex_compiles(source, directory):
    (directory / "proof.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "proof.tex"]
    assert subprocess.run(command, cwd=directory, capture_output=True).returncode == 0


def test_steps_are_numbered_within_each_section():
    sections = [Section("A", [Step("a"), "between", Step("b")]), Section("B", [Step("c")])]
    text = Document("T", "all n", sections).markdown()
    assert "**Step 1.** a" in text and "**Step 2.** b" in text and "**Step 1.** c" in text


def test_parse_prose_and_format_number_produce_latex():
    assert parse_prose("Let $x$ be.") == ("Let ", Math("x"), " be.")
    assert [format_number(x) for x in (0, -3, Fraction(-1, 2))] == ["0", "-3", r"-\frac{1}{2}"]


@pytest.mark.parametrize("text", ADVERSARIAL_TEXTS[:-1])
def test_markdown_escapes_all_markup(text):
    markdown_it = pytest.importorskip("markdown_it")
    html = markdown_it.MarkdownIt().enable("table").render(build_document(text).markdown())
    for tag in ("h1", "h2", "p", "th", "td"):
        assert f"<{tag}>{text}</{tag}>" in unescape(html)
    assert "<b>" not in html


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_for_any_text(tmp_path):
    latin = "".join(map(chr, range(32, 0x250)))
    sections = [
        section for text in [*ADVERSARIAL_TEXTS, latin] for section in build_document(text).sections
    ]
    source = Document("T", "all n", sections).latex()
    assert r"\input" not in source and "\x1b" not in source
    assert_latex_compiles(source, tmp_path)


@pytest.mark.parametrize("formula", [r"\frac{a}{b_{1}}", "x_1^2 < y", r"\sum_{k=0}^{n} w_k \ge 1"])
def test_parse_user_prose_typesets_safe_formula(formula):
    assert parse_user_prose(f"So ${formula}$.") == ("So ", Math(formula), ".")


@pytest.mark.parametrize(
    "formula",
    ["x_1_2", "x^2 ^3", "{x", r"\frac{a}", r"\def", r"\lefts", "a%b", "<script>", " x", ""],
)
def test_parse_user_prose_keeps_unsafe_formula_as_text(formula):
    assert parse_user_prose(f"${formula}$") == (f"${formula}$",)


TOKENS = st.sampled_from([*"$$x1_^{} <%\\", r"\frac", r"\le", "{x}"])


@settings(max_examples=100)
@given(st.lists(TOKENS, max_size=12).map("".join))
def test_parse_user_prose_loses_no_text(text):
    spans = parse_user_prose(text)
    assert "".join(f"${span.latex}$" if isinstance(span, Math) else span for span in spans) == text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_typeset_formula_compiles(tmp_path):
    random = Random(0)
    tokens = [*"x1_^ <(", r"\frac", r"\le ", r"\sum", "{x}", "{x_1}", "{", "}"]
    texts = (f"${''.join(random.choices(tokens, k=random.randint(1, 6)))}$" for _ in range(3000))
    document = Document("T", "all n", [Section("S", list(map(parse_user_prose, texts)))])
    assert_latex_compiles(document.latex(), tmp_path)
