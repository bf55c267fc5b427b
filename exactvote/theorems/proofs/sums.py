"""Lemmas on sums."""

from ..language import at_least, between, each, exactly, family, integers, minimum, onwards, total
from ..notation import ell, i, is_descending, j, k, m, n, t
from ..prover.script import Proof, lemma
from ..prover.tactics import Fact, termwise
from ..terms import equal

a, h = integers("a h")
f = family("f", (ell, n))
g = family("f", (1, n), (1, t))
_SAME_INCREMENT = "By induction on $m$: both sides increase by the same term."


@lemma(
    "shifting a sum",
    shows=onwards(m, ell - 1, equal(total(k, ell, m, f(k)), total(k, ell - 1, m - 1, f(k + 1)))),
)
def shift(proof: Proof) -> None:
    proof.conclude_by_induction(_SAME_INCREMENT)


@lemma(
    "the first term",
    shows=onwards(m, ell, equal(total(k, ell, m, f(k)), f(ell) + total(k, ell + 1, m, f(k)))),
)
def first_term(proof: Proof) -> None:
    proof.conclude_by_induction(_SAME_INCREMENT)


@lemma(
    "splitting a sum",
    ell >= a - 1,
    shows=onwards(
        m, ell, equal(total(j, a, m, f(j)), total(j, a, ell, f(j)) + total(j, ell + 1, m, f(j)))
    ),
)
def split(proof: Proof) -> None:
    proof.conclude_by_induction(_SAME_INCREMENT)


@lemma(
    "reindexing a sum from 1",
    shows=onwards(m, 0, equal(total(j, ell + 1, ell + m, f(j)), total(j, 1, m, f(ell + j)))),
)
def from_one(proof: Proof) -> None:
    proof.conclude_by_induction(_SAME_INCREMENT)


@lemma(
    "a non-increasing sequence",
    is_descending(f, t),
    ell >= 1,
    shows=each(m, ell, t, f(m) <= f(ell)),
)
def descends(proof: Proof, descending: Fact) -> None:
    proof.conclude_by_induction("By induction on $m$.", descending(m))


@lemma("reversing a sum", n >= 0, shows=equal(total(k, 0, n, f(n - k)), total(k, 0, n, f(k))))
def reverse(proof: Proof) -> None:
    invariant = proof.induct(
        "By induction on $m$, move one term at a time from the end of one sum to the other.",
        each(
            m,
            0,
            n + 1,
            equal(total(k, 0, m - 1, f(n - k)) + total(k, 0, n - m, f(k)), total(k, 0, n, f(k))),
        ),
    )
    proof.conclude("At $m = n + 1$ the second sum is empty.", invariant(n + 1))


@lemma(
    "exchanging sums",
    shows=onwards(
        m,
        ell - 1,
        equal(total(j, 1, t, total(i, ell, m, g(i, j))), total(i, ell, m, total(j, 1, t, g(i, j)))),
    ),
)
def swap(proof: Proof) -> None:
    longer = equal(total(i, ell, m + 1, g(i, j)), total(i, ell, m, g(i, j)) + g(m + 1, j))
    proof.conclude_by_induction(
        "By induction on $m$: both sides increase by the same row sum.",
        termwise(each(j, 1, t, longer)),
        base=termwise(each(j, 1, t, equal(total(i, ell, ell - 1, g(i, j)), 0))),
    )


@lemma(
    "a partial sum",
    each(j, 1, t, f(j) >= 0),
    between(0, ell, t),
    shows=total(j, 1, ell, f(j)) <= total(j, 1, t, f(j)),
)
def part_of_sum(proof: Proof, signs: Fact) -> None:
    monotone = proof.induct(
        "By induction on $m$: every term is non-negative.",
        each(m, ell, t, total(j, 1, ell, f(j)) <= total(j, 1, m, f(j))),
        signs(m + 1),
    )
    proof.conclude("Take $m = t$.", monotone(t))


@lemma(
    "a sum of indicators",
    a >= 0,
    shows=onwards(m, 0, equal(total(j, 1, m, at_least(a, j)), minimum(a, m))),
)
def count(proof: Proof) -> None:
    proof.conclude_by_induction("By induction on $m$: both sides increase by 1 until $m = a$.")


@lemma(
    "selecting one term",
    between(ell, a, n),
    shows=equal(total(k, ell, n, f(k) * exactly(a, k)), f(a)),
)
def pick(proof: Proof) -> None:
    partial_sum = proof.induct(
        r"By induction on $m$: every term with $k \ne a$ is zero.",
        onwards(m, ell - 1, equal(total(k, ell, m, f(k) * exactly(a, k)), at_least(m, a) * f(a))),
    )
    proof.conclude("Take $m = n$.", partial_sum(n))


bits = family("x", (1, t), integer=True)


@lemma(
    "a prefix sum of a binary row",
    each(h, 1, t, between(0, bits(h), 1)),
    between(0, ell, t),
    shows=total(h, 1, ell, bits(h)) <= minimum(total(h, 1, t, bits(h)), ell),
)
def row_prefix_bound(proof: Proof, binary: Fact) -> None:
    proof.conclude(
        "The prefix sum is at most the row sum, and each entry is at most 1.",
        binary(j),
        part_of_sum(f=bits),
        termwise(each(j, 1, ell, bits(j) <= 1)),
    )


c = family("c", (1, t))
values = family("u", (1, t), integer=True)


@lemma(
    "grouping equal values",
    n >= ell - 1,
    each(j, 1, t, between(ell, values(j), n)),
    shows=equal(
        total(k, ell, n, f(k) * total(j, 1, t, c(j) * exactly(values(j), k))),
        total(j, 1, t, c(j) * f(values(j))),
    ),
)
def regroup(proof: Proof, in_range: Fact) -> None:
    summand = c(j) * exactly(values(j), k)
    proof.conclude(
        "Exchange the two sums. For each $j$, only $k = u_j$ then contributes.",
        termwise(
            each(k, ell, n, equal(f(k) * total(j, 1, t, summand), total(j, 1, t, f(k) * summand)))
        ),
        swap(n, f=lambda k, j: f(k) * c(j) * exactly(values(j), k)),
        in_range,
        pick(a=values(j)),
        termwise(each(j, 1, t, equal(total(k, ell, n, f(k) * summand), c(j) * f(values(j))))),
    )
