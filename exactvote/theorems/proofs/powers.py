"""Lemmas on powers and products."""

from ...errors import InputError
from ..kernel import Theorem
from ..language import between, both, each, family, implies, match_range, onwards, product, total
from ..notation import ell, j, m, t, x, y
from ..prover.script import Proof, lemma
from ..prover.tactics import Fact, derive_goal, nonnegative, positive, termwise, unfold
from ..terms import Comparison, Formula, equal, substitute_symbols, to_term

f = family("f", (1, t))
g = family("g", (1, t))
e = family("e", (1, t), integer=True)
_BY_INDUCTION = "By induction on $m$."


@lemma("the sign of a power", x >= 0, shows=onwards(m, 0, x**m >= 0, implies(x > 0, x**m > 0)))
def power_sign(proof: Proof) -> None:
    proof.conclude_by_induction(_BY_INDUCTION, nonnegative(x, x**m), positive(x, x**m))


@lemma("adding exponents", ell >= 0, shows=onwards(m, 0, equal(x ** (ell + m), x**ell * x**m)))
def add_exponents(proof: Proof) -> None:
    proof.conclude_by_induction(_BY_INDUCTION)


@lemma("a power of a power", ell >= 0, shows=onwards(m, 0, equal((x**ell) ** m, x ** (ell * m))))
def power_of_power(proof: Proof) -> None:
    proof.conclude_by_induction(_BY_INDUCTION, nonnegative(ell, m), add_exponents(ell * m))


@lemma("a power of a product", shows=onwards(m, 0, equal((x * y) ** m, x**m * y**m)))
def power_of_product(proof: Proof) -> None:
    proof.conclude_by_induction(_BY_INDUCTION)


@lemma("a larger base", between(0, x, y), shows=onwards(m, 0, x**m <= y**m))
def larger_base(proof: Proof) -> None:
    proof.conclude_by_induction(
        _BY_INDUCTION, power_sign(m), nonnegative(y, y**m - x**m), nonnegative(y - x, x**m)
    )


@lemma("a larger exponent", x > 1, ell >= 0, shows=onwards(m, ell + 1, x**ell < x**m))
def larger_exponent(proof: Proof) -> None:
    proof.conclude_by_induction(
        _BY_INDUCTION,
        power_sign(m),
        positive(x - 1, x**m),
        base=[power_sign(ell), positive(x - 1, x**ell)],
    )


@lemma(
    "equal factors",
    each(j, 1, t, equal(f(j), g(j))),
    shows=each(m, 0, t, equal(product(j, 1, m, f(j)), product(j, 1, m, g(j)))),
)
def equal_factors(proof: Proof, equal_terms: Fact) -> None:
    proof.conclude_by_induction(_BY_INDUCTION, equal_terms(m + 1))


def factorwise(claim: Formula) -> Theorem:
    """Return the hint that multiplies an equation over its index range.

    Parameters
    ----------
    claim : Formula
        One equation under ``each``, from index 1. The preceding hints must prove it.

    Returns
    -------
    Theorem

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> hint = factorwise(each(j, 1, t, equal(w(j), p)))
    """
    parts = match_range(claim)
    if not (parts and parts.last is not None and isinstance(parts.claim, Comparison)):
        raise InputError("claim must be a single equation, as in each(j, 1, last, equal(a, b))")
    index = parts.variable
    sides = parts.claim.parts
    left, right = (
        lambda value, side=side: substitute_symbols(side, {index: value}) for side in sides
    )
    products = equal(*(product(index, 1, parts.last, side) for side in sides))
    rule = equal_factors(parts.last, t=parts.last, f=left, g=right)
    return derive_goal(implies(claim, implies(parts.last >= 0, products)), rule)


@lemma(
    "a constant factor",
    shows=onwards(m, 0, equal(product(j, 1, m, x * f(j)), x**m * product(j, 1, m, f(j)))),
)
def constant_factor(proof: Proof) -> None:
    proof.conclude_by_induction(_BY_INDUCTION)


@lemma(
    "a constant product",
    each(j, 1, t, equal(f(j), x)),
    shows=each(m, 0, t, equal(product(j, 1, m, f(j)), x**m)),
)
def constant_product(proof: Proof, equal_terms: Fact) -> None:
    proof.conclude_by_induction(_BY_INDUCTION, equal_terms(m + 1))


@lemma(
    "a product of powers of one base",
    each(j, 1, t, e(j) >= 0),
    shows=each(m, 0, t, equal(product(j, 1, m, x ** e(j)), x ** total(j, 1, m, e(j)))),
)
def one_base(proof: Proof, signs: Fact) -> None:
    proof.conclude_by_induction(
        "By induction on $m$, adding exponents.",
        signs,
        signs(m + 1),
        termwise(each(j, 1, m, e(j) >= 0)),
        add_exponents(e(m + 1), l=total(j, 1, m, e(j))),
        base=unfold(x ** total(j, 1, 0, e(j))),
    )


@lemma(
    "a product of powers with one exponent",
    ell >= 0,
    shows=onwards(m, 0, equal(product(j, 1, m, f(j) ** ell), product(j, 1, m, f(j)) ** ell)),
)
def one_exponent(proof: Proof) -> None:
    powers_of_one = proof.induct("Every power of 1 is 1.", onwards(m, 0, equal(to_term(1) ** m, 1)))
    proof.conclude_by_induction(
        _BY_INDUCTION,
        power_of_product(ell, x=product(j, 1, m, f(j)), y=f(m + 1)),
        base=powers_of_one(ell),
    )


@lemma(
    "smaller factors",
    each(j, 1, t, between(0, f(j), g(j)), g(j) > 0),
    shows=each(
        m,
        0,
        t,
        between(0, product(j, 1, m, f(j)), product(j, 1, m, g(j))),
        product(j, 1, m, g(j)) > 0,
    ),
)
def smaller_factors(proof: Proof, factor_bounds: Fact) -> None:
    f_product = product(j, 1, m, f(j))
    g_product = product(j, 1, m, g(j))
    proof.conclude_by_induction(
        _BY_INDUCTION,
        factor_bounds(m + 1),
        nonnegative(f_product, f(m + 1)),
        nonnegative(g_product - f_product, f(m + 1)),
        nonnegative(g_product, g(m + 1) - f(m + 1)),
        positive(g_product, g(m + 1)),
    )


@lemma(
    "one strictly smaller factor",
    each(j, 1, t, between(0, f(j), g(j)), g(j) > 0),
    both(ell >= 1, f(ell) < g(ell)),
    shows=each(m, ell, t, product(j, 1, m, f(j)) < product(j, 1, m, g(j))),
)
def strictly_smaller(proof: Proof, factor_bounds: Fact) -> None:
    f_product = product(j, 1, m, f(j))
    g_product = product(j, 1, m, g(j))
    f_prefix = product(j, 1, ell - 1, f(j))
    g_prefix = product(j, 1, ell - 1, g(j))
    proof.conclude_by_induction(
        "By induction on $m$: factor $l$ makes the inequality strict, and positive factors keep it "
        "so.",
        factor_bounds,
        factor_bounds(m + 1),
        smaller_factors(m),
        positive(g_product - f_product, g(m + 1)),
        nonnegative(f_product, g(m + 1) - f(m + 1)),
        base=[
            factor_bounds,
            factor_bounds(ell),
            smaller_factors(ell - 1),
            nonnegative(g_prefix - f_prefix, f(ell)),
            positive(g_prefix, g(ell) - f(ell)),
        ],
    )
