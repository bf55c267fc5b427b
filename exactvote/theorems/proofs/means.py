"""Lemmas on means over outcomes, where outcome j has probability c_j."""

from ..catalog.papers import A, c, duals, f
from ..language import each, family, total
from ..notation import ell, i, j, m, t
from ..prover.script import Proof, lemma
from ..prover.tactics import Fact, nonnegative, termwise
from ..terms import Term, TermLike, equal
from .sums import swap

g = family("g", (1, t))


def take_mean(score: TermLike) -> Term:
    """Return the mean of ``score``, a term in the outcome index j."""
    return total(j, 1, t, c(j) * score)


@lemma(
    "monotonicity of expectation",
    each(j, 1, t, c(j) >= 0),
    each(j, 1, t, f(j) <= g(j)),
    shows=take_mean(f(j)) <= take_mean(g(j)),
)
def ordered_means(proof: Proof, masses: Fact, ordered: Fact) -> None:
    proof.conclude(
        "Multiply each inequality by $c_j$, and sum over $j$.",
        masses,
        ordered,
        nonnegative(c(j), g(j) - f(j)),
        termwise(each(j, 1, t, c(j) * f(j) <= c(j) * g(j))),
    )


@lemma(
    "linearity of expectation",
    m >= ell - 1,
    shows=equal(
        take_mean(total(i, ell, m, duals(i) * A(i, j))),
        total(i, ell, m, duals(i) * take_mean(A(i, j))),
    ),
)
def linear_mean(proof: Proof) -> None:
    summand = c(j) * duals(i) * A(i, j)
    distributed = equal(c(j) * total(i, ell, m, duals(i) * A(i, j)), total(i, ell, m, summand))
    proof.conclude(
        "Exchange the two sums.",
        termwise(each(j, 1, t, distributed)),
        swap(m, f=lambda i, j: c(j) * duals(i) * A(i, j)),
        termwise(each(i, ell, m, equal(total(j, 1, t, summand), duals(i) * take_mean(A(i, j))))),
    )
