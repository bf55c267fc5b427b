"""The API for stating and proving theorems: ``from exactvote.theorems.proving import *``."""

from . import lemmas
from .language import *  # noqa: F403
from .language import __all__ as _language_names
from .notation import T, ell, i, j, k, m, mass, n, p, q, r, t, tail, u, w, x, y
from .printing.latex import latex
from .proofs.helpers import divided
from .proofs.powers import factorwise
from .prover.script import FailedStep, Proof, lemma, proves
from .prover.tactics import (
    maybe_equal,
    nonnegative,
    positive,
    reciprocal,
    replacing,
    square,
    termwise,
    unfold,
    whole_step,
)
from .statement import Statement

__all__ = [
    "FailedStep", "Proof", "Statement", "T", "divided", "ell", "factorwise", "i", "j", "k", "latex",
    "lemma", "lemmas", "m", "mass", "maybe_equal", "n", "nonnegative", "p", "positive", "proves",
    "q", "r", "reciprocal", "replacing", "square", "t", "tail", "termwise", "u", "unfold", "w",
    "whole_step", "x", "y",
]  # fmt: skip
__all__ += _language_names
