"""The document model of a worked proof, and its Markdown and LaTeX formatters.

A ``str`` is always escaped as text, regardless of its source. Only ``Math`` and ``Display`` hold
LaTeX, so a user's text goes into those only through ``parse_user_prose``.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count

from ...formatting import Summary, escape_control_characters
from ...rational import to_text

_GREEK = "alpha|beta|gamma|delta|epsilon|varepsilon|lambda|mu|pi|rho|sigma|tau|theta"
_OPERATORS = "le|leq|ge|geq|ne|neq|cdot|times|pm|in|to|sum|prod|min|max|infty|ldots"
_LETTER = rf"(?:[A-Za-z0-9]|\\(?:{_GREEK})(?![A-Za-z]))"
_SAFE_TOKEN = rf"(?:{_LETTER}|\\(?:{_OPERATORS})(?![A-Za-z])|[-+=/(),.! ]|[<>](?![A-Za-z/!]))"

type Spans = tuple[str | Math, ...]
type Prose = str | Math | Spans
type Block = Prose | Display | Grid | Step


@dataclass(frozen=True)
class Math:
    """Inline LaTeX."""

    latex: str


@dataclass(frozen=True)
class Display:
    """LaTeX on a separate line, with a label such as ``H1`` if it is cited."""

    latex: str
    label: str = ""


@dataclass(frozen=True)
class Grid:
    """A small table."""

    header: Sequence[Prose]
    rows: Sequence[Sequence[Prose]]


@dataclass(frozen=True)
class Step:
    """A reason and the blocks that it justifies. Steps are numbered from 1 within their section."""

    reason: Prose
    blocks: Sequence[Block] = ()


@dataclass(frozen=True)
class Section:
    """A heading, such as Statement, Idea, Proof or Example, and its content."""

    heading: Prose
    blocks: Sequence[Block]


@dataclass(frozen=True, repr=False)
class Document(Summary):
    r"""A worked proof, which ``markdown()`` and ``latex()`` return as a string.

    Attributes
    ----------
    title : str
        Plain text; markup in it is escaped.
    scope : str
        What the proof covers, such as ``"all n"`` or ``"this instance"``.
    sections : sequence of Section
        Each has a ``heading`` and ``blocks``.

    Examples
    --------
    >>> step = Step(("Double ", Math("x"), "."), [Display(r"2x = \frac{1}{2}")])
    >>> print(Document("A *small* proof", "this instance", [Section("Proof", [step])]).markdown())
    # A \*small\* proof
    <BLANKLINE>
    Scope: this instance.
    <BLANKLINE>
    ## Proof
    <BLANKLINE>
    **Step 1.** Double $x$.
    <BLANKLINE>
    $$
    2x = \frac{1}{2}
    $$
    """

    title: str
    scope: str
    sections: Sequence[Section]

    def markdown(self) -> str:
        """Format the proof as Markdown.

        Returns
        -------
        str
            Its formulas are LaTeX between dollar signs.

        Examples
        --------
        >>> Document("Title", "all n", []).markdown().splitlines()[0]
        '# Title'
        """
        return _MarkdownFormatter().format_document(self)

    def latex(self) -> str:
        r"""Format the proof as LaTeX.

        Returns
        -------
        str
            A complete file for ``pdflatex``.

        Examples
        --------
        >>> Document("Title", "all n", []).latex().endswith(r"\end{document}")
        True
        """
        return _LatexFormatter().format_document(self)

    def __str__(self) -> str:
        return self.markdown()

    def __repr__(self) -> str:
        return f"<Document: {escape_control_characters(self.title)} ({self.scope})>"

    def _repr_markdown_(self) -> str:
        return self.markdown()


def parse_prose(text: str) -> Spans:
    """Split trusted ``text``, never a user's, at its dollar signs into text and ``Math``."""
    return _to_spans(text.split("$"))


def parse_user_prose(text: str) -> Spans:
    r"""Split a user's ``text``; only a safe formula between dollar signs becomes ``Math``.

    >>> parse_user_prose(r"Pay $5 or $6 for $x_1 \le 2$, not $\input{x}$.")
    ('Pay $5 or $6 for ', Math(latex='x_1 \\le 2'), ', not $\\input{x}$.')
    """
    return _to_spans(_compile_safe_formula().split(text))


def format_number(value: Fraction | int) -> str:
    """Return ``value`` in LaTeX, exactly."""
    numerator, _, denominator = to_text(value).lstrip("-").partition("/")
    magnitude = rf"\frac{{{numerator}}}{{{denominator}}}" if denominator else numerator
    return f"-{magnitude}" if value < 0 else magnitude


def _to_spans(pieces: list[str]) -> Spans:
    """``pieces`` alternate between text and LaTeX."""
    return tuple(Math(piece) if index % 2 else piece for index, piece in enumerate(pieces) if piece)


def _build_formula_pattern(depth: int) -> str:
    """Match LaTeX that always compiles and has no side effects, with braces nested to ``depth``."""
    group = rf"\{{{_build_formula_pattern(depth - 1)}\}}" if depth else "(?!)"
    script = f"(?:{_LETTER}|{group})"
    scripts = rf"(?:_{script}(?:\^{script})?|\^{script}(?:_{script})?)(?! *[_^])"
    return rf"(?:{_SAFE_TOKEN}|{scripts}|\\(?:frac|binom){group}{group})++"


@cache
def _compile_safe_formula() -> re.Pattern[str]:
    return re.compile(rf"\$(?! )({_build_formula_pattern(2)})(?<! )\$(?![\d$])")


class _Formatter(ABC):
    """The traversal that both formats share. Each template has a ``%s`` for its content."""

    TITLE: str
    HEADING: str
    BOLD: str
    DISPLAY: str

    def format_document(self, document: Document) -> str:
        paragraphs = [self.TITLE % self.format_prose(document.title)]
        paragraphs.append(self.format_prose(f"Scope: {document.scope}."))
        for section in document.sections:
            paragraphs.append(self.HEADING % self.format_prose(section.heading))
            paragraphs.extend(self.format_blocks(section.blocks, count(1)))
        return "\n\n".join(paragraphs)

    def format_blocks(self, blocks: Sequence[Block], step_numbers: Iterator[int]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Step(reason, children):
                    label = self.BOLD % f"Step {next(step_numbers)}."
                    yield f"{label} {self.format_prose(reason)}"
                    yield from self.format_blocks(children, step_numbers)
                case Display(latex, label):
                    yield self.DISPLAY % (rf"{latex} \tag{{{label}}}" if label else latex)
                case Grid(header, rows):
                    cells = [list(map(self.format_prose, row)) for row in (header, *rows)]
                    yield self.format_grid(cells)
                case _:
                    yield self.format_prose(block)

    def format_prose(self, text: Prose) -> str:
        return "".join(map(self.format_span, text if isinstance(text, tuple) else (text,))).strip()

    def format_span(self, span: str | Math) -> str:
        if isinstance(span, Math):
            return f"${span.latex}$"
        return self.escape_text(escape_control_characters(span))

    @abstractmethod
    def escape_text(self, text: str) -> str: ...

    @abstractmethod
    def format_grid(self, rows: list[list[str]]) -> str: ...


class _MarkdownFormatter(_Formatter):
    TITLE = "# %s"
    HEADING = "## %s"
    BOLD = "**%s**"
    DISPLAY = "$$\n%s\n$$"
    # Inline markup, the start of an automatic link, and a list marker.
    _MARKUP = re.compile(r"[\\`*_\[\]<>|#$&~@]|:(?=//)|(?<=www)\.|^ *[-+](?=[- ]|$)")
    _LIST_NUMBER = re.compile(r"^( *\d+)([.)](?: |$))")

    def escape_text(self, text: str) -> str:
        text = self._MARKUP.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", text)
        return self._LIST_NUMBER.sub(r"\1\\\2", text)

    def format_grid(self, rows: list[list[str]]) -> str:
        header, *body = rows
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


class _LatexFormatter(_Formatter):
    TITLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2.2cm]{geometry}
\usepackage{amsmath,amssymb,longtable,parskip}
\begin{document}

\section*{%s}"""
    HEADING = r"\subsection*{%s}"
    BOLD = r"\textbf{%s}"
    DISPLAY = r"\[ %s \]"
    _ESCAPES = str.maketrans(
        {char: "\\" + char for char in "#$%&_{}"}
        | {char: f"{{{char}}}" for char in "[]*<>`"}  # a table row must not start with [ or *
        | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    )
    # pdflatex stops at a character that its fonts lack, so those are shown as code points.
    _UNSUPPORTED = re.compile("[^ -~À-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž]")

    def format_document(self, document: Document) -> str:
        # TeX would typeset an empty line before a display as an empty line of text.
        body = super().format_document(document).replace("\n\n\\[", "\n\\[")
        return body + "\n\n\\end{document}"

    def escape_text(self, text: str) -> str:
        text = self._UNSUPPORTED.sub(lambda match: f"(U+{ord(match[0]):04X})", text)
        return text.translate(self._ESCAPES).replace("--", "-{}-")

    def format_grid(self, rows: list[list[str]]) -> str:
        header, *body = (" & ".join(row) + r" \\[3pt]" for row in rows)
        begin = rf"\begin{{longtable}}{{{'l' * len(rows[0])}}}"
        header += r" \hline\noalign{\smallskip}"
        return "\n".join([begin, header, *body, r"\end{longtable}"])
