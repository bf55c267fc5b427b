"""Fragments of Coq source. A user's text only ever becomes a sanitized identifier or comment."""

import re
import textwrap
import unicodedata
from collections.abc import Container, Iterable
from fractions import Fraction
from importlib.resources import files

from flint import fmpq

from ...rational import to_text

_LINE_WIDTH = 100
_MAX_NAME_LENGTH = 80
_OPERATORS = re.compile(r"(?:(=>|->|[,;])|(/\\|\\/)|([<=>])|([-+])|([*/])) ")  # by precedence
_KEYWORDS = """Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set Theorem Type
    Variable as at by cofix else end exists fix for forall fun if in let match mod return then
    using where with exists2"""
_LIBRARY_NAMES = "False IZR Product R Rabs Rec Rle_dec Rmax Rmin Sum True Z is_integer powerRZ"


def read_source(file_name: str) -> str:
    """Return the text of the Coq file ``file_name`` in this package."""
    return (files(__package__) / file_name).read_text(encoding="utf-8").rstrip()


PRELUDE = read_source("prelude.v")
_PRELUDE_NAMES = re.findall(r"(?m)^(?:Definition|Fixpoint|Lemma) (\w+)", PRELUDE)
_RESERVED_NAMES = frozenset([*_KEYWORDS.split(), *_LIBRARY_NAMES.split(), *_PRELUDE_NAMES])


def to_identifier(text: str) -> str:
    """Return a Coq identifier that resembles ``text``.

    >>> to_identifier("Jónás's thm-3.1"), to_identifier("2 > 1"), to_identifier("∀")
    ('Jonas_s_thm_3_1', 'theorem_2_1', 'theorem')
    """
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    words = re.findall("[A-Za-z0-9]+", unaccented)
    if not words or words[0][0].isdigit():
        words.insert(0, "theorem")
    return "_".join(words)[:_MAX_NAME_LENGTH]


def make_unique(name: str, *used_names: Container[str]) -> str:
    """Append primes to ``name`` until it is neither reserved nor in any of ``used_names``."""
    while any(name in names for names in (_RESERVED_NAMES, *used_names)):
        name += "'"
    return name


def format_comment(text: str) -> str:
    """Return a comment that ``text`` cannot close early, nest, or leave inside a string."""
    printable = "".join(char if char.isprintable() else " " for char in text.replace('"', "'"))
    escaped = printable.replace("(*", "( *").replace("*)", "* )")
    lines = textwrap.wrap(escaped, _LINE_WIDTH - 6, break_long_words=False, break_on_hyphens=False)
    return "(* " + "\n   ".join(lines) + " *)"


def wrap_formula(formula: str, indent: str = "  ") -> str:
    """Break ``formula`` at low-precedence operators into lines that start with ``indent``."""
    lines = []
    rest = indent + formula
    while len(rest) >= _LINE_WIDTH:
        operators = list(_OPERATORS.finditer(rest, _LINE_WIDTH // 4, _LINE_WIDTH))
        if not operators:
            break
        end = min(operators, key=_rank_line_break).end()
        lines.append(rest[: end - 1])
        rest = f"{indent}  {rest[end:]}"
    return "\n".join([*lines, rest])


def _rank_line_break(operator: re.Match[str]) -> tuple[int, int | None, int]:
    prefix = operator.string[: operator.start()]
    return prefix.count("(") - prefix.count(")"), operator.lastindex, -len(prefix)


def format_numeral(value: int | Fraction | fmpq) -> str:
    """Return ``value`` as ``a`` or ``a / b``."""
    return to_text(value).replace("/", " / ")


def format_constant(value: int | Fraction) -> str:
    """Return ``value``, in parentheses unless it is a natural number."""
    numeral = format_numeral(value)
    return numeral if value >= 0 and value.denominator == 1 else f"({numeral})"


def join_tokens(*tokens: str) -> str:
    """Join the non-empty ``tokens`` with spaces."""
    return " ".join(filter(None, tokens))


def format_call(head: str, arguments: Iterable[str]) -> str:
    """Return the application of ``head`` to ``arguments``."""
    return f"({join_tokens(head, *arguments)})"


def format_fun(binders: str, body: str) -> str:
    """Return the function from ``binders``, which may be empty, to ``body``."""
    return f"(fun {binders} => {body})" if binders else body


def format_forall(binders: str, body: str) -> str:
    """Return ``body`` quantified over ``binders``, which may be empty."""
    return f"forall {binders}, {body}" if binders else body
