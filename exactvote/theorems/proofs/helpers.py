"""Helpers shared by the proof scripts: the hint on quotients, and splitting a conclusion."""

from functools import cache

from ..kernel import Theorem, specialise
from ..language import both, implies, reals
from ..prover.script import Proof
from ..prover.tactics import derive_goal, positive
from ..terms import And, Formula, Term, TermLike, to_term

COMBINE_STEPS = "Combine the steps."

_x, _dividend, _divisor = reals("x top bottom")


def divided(value: TermLike, top: TermLike, bottom: Term) -> Theorem:
    """Return the hint that ``value`` compares with top / bottom as value * bottom does with top.

    Parameters
    ----------
    value : term or number
    top, bottom : Term
        The dividend, which may be a number, and the divisor. The hint requires ``bottom > 0``.

    Returns
    -------
    Theorem

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> hint = divided(p, r, t)
    """
    rule = _prove_quotient_rule()
    return specialise(rule, {_x: to_term(value), _dividend: to_term(top), _divisor: bottom})


@cache
def _prove_quotient_rule() -> Theorem:
    gap = _x - _dividend / _divisor
    claim = both(
        implies(_x * _divisor <= _dividend, _x <= _dividend / _divisor),
        implies(_x * _divisor >= _dividend, _x >= _dividend / _divisor),
    )
    hints = positive(_divisor, gap), positive(_divisor, -gap)
    return derive_goal(implies(_divisor > 0, claim), *hints)


def get_conjuncts(proof: Proof) -> tuple[Formula, ...]:
    """Return the conjuncts of the conclusion that ``proof`` has to reach."""
    assert isinstance(proof.statement.conclusion, And)
    return proof.statement.conclusion.conjuncts
