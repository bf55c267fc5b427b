"""Proofs of the bounds on the probability of l correct votes out of n, and Kuncheva's limits."""

from ..catalog import classical
from ..catalog.classical import cyclic_majorities, quorum
from ..catalog.papers import accuracies, columns, get_cyclic_entry
from ..language import at_least, each, total
from ..notation import T, ell, i, j, m, n, p, r, t, u
from ..prover.script import Proof, proves
from ..prover.tactics import Fact, termwise
from ..terms import Term, TermLike, equal
from .cyclic import equal_rows_table
from .helpers import COMBINE_STEPS, divided, get_conjuncts
from .means import linear_mean, ordered_means, take_mean
from .sums import h, row_prefix_bound, split


def _count_correct(first: TermLike, last: Term, outcome: Term = j) -> Term:
    return total(i, first, last, T(i, outcome))


def _derive_mean_count(proof: Proof, means: Fact, first: TermLike, last: Term) -> Fact:
    return proof.step(
        "The expected number of correct voters in a subset is the sum of their accuracies.",
        equal(take_mean(_count_correct(first, last)), total(i, first, last, accuracies(i))),
        means,
        termwise(each(i, first, last, equal(take_mean(T(i, j)), accuracies(i)))),
        linear_mean(l=first, m=last, y=lambda _: 1, A=T),
    )


@proves(classical.QUORUM_UPPER_BOUND)
def quorum_upper_bound(proof: Proof, binary: Fact, masses: Fact, means: Fact) -> None:
    """Even if the first $m$ voters are correct, $l$ correct votes require $l - m$ of the others."""

    def count_required(outcome: Term) -> Term:
        return (ell - m) * at_least(u(outcome), ell)

    suffix = _count_correct(m + 1, n)
    pointwise = proof.step(
        "The first $m$ voters contribute at most $m$ correct votes.",
        each(j, 1, t, count_required(j) <= suffix),
        binary(i, j),
        termwise(each(i, 1, m, T(i, j) <= 1)),
        termwise(each(i, m + 1, n, T(i, j) >= 0)),
        split(n, a=1, l=m, f=lambda i: T(i, j)),
    )
    averaged = proof.step(
        "Take expectations.",
        (ell - m) * quorum(ell) <= take_mean(suffix),
        masses,
        pointwise,
        ordered_means(f=count_required, g=lambda j: _count_correct(m + 1, n, j)),
    )
    proof.conclude(
        "Divide by $l - m$.",
        averaged,
        _derive_mean_count(proof, means, m + 1, n),
        divided(quorum(ell), total(i, m + 1, n, accuracies(i)), ell - m),
    )


@proves(classical.QUORUM_LOWER_BOUND)
def quorum_lower_bound(proof: Proof, binary: Fact, masses: Fact, means: Fact) -> None:
    """The first $m$ voters contribute at most $l - 1$ correct votes if the quorum is not reached,
    and at most $m$ if it is. Their accuracies therefore bound its probability from below."""

    def bound_prefix(outcome: Term) -> Term:
        return ell - 1 + (m - ell + 1) * at_least(u(outcome), ell)

    prefix = _count_correct(1, m)
    pointwise = proof.step(
        "The first $m$ voters contribute at most $m$ correct votes, and at most the total $u_j$.",
        each(j, 1, t, prefix <= bound_prefix(j)),
        binary(h, j),
        row_prefix_bound(t=n, l=m, x=lambda i: T(i, j)),
    )
    averaged = proof.step(
        "Take expectations.",
        take_mean(prefix) <= ell - 1 + (m - ell + 1) * quorum(ell),
        masses,
        pointwise,
        ordered_means(f=lambda j: _count_correct(1, m, j), g=bound_prefix),
    )
    proof.conclude(
        "Solve for $Q_l$.",
        averaged,
        _derive_mean_count(proof, means, 1, m),
        divided(quorum(ell), total(i, 1, m, accuracies(i)) - ell + 1, m - ell + 1),
    )


@proves(classical.MAJORITY_LIMITS)
def majority_limits(proof: Proof, *facts: Fact) -> None:
    """A majority is a quorum of $m + 1$, and the accuracies sum to $np$."""
    lower_claim, upper_claim = get_conjuncts(proof)
    lower = proof.step(
        "Apply the lower bound for a quorum, with the accuracies of all $n$ voters.",
        lower_claim,
        facts,
        quorum_lower_bound(m=2 * m + 1, l=m + 1, p=lambda _: p),
    )
    upper = proof.step(
        "Apply the upper bound, again with all $n$ voters.",
        upper_claim,
        facts,
        quorum_upper_bound(m=0, l=m + 1, p=lambda _: p),
    )
    proof.conclude(COMBINE_STEPS, lower, upper)


def _prove_pattern(
    proof: Proof, reason: str, base_count: TermLike, in_range: Fact, pattern: Fact
) -> None:
    """Prove a pattern whose columns have ``base_count`` ones, plus m + 1 for a majority."""
    binary, rows, majorities = get_conjuncts(proof)
    column = total(i, 1, n, get_cyclic_entry(i, j))
    table = in_range, equal_rows_table()
    steps = [
        proof.step("The cyclic table is binary.", binary, table),
        proof.step("Each of its voters is correct on $r$ cases.", rows, table),
    ]
    sums = proof.step("Column $j$ sums to $s_j$.", each(j, 1, t, equal(column, columns(j))), table)
    majority_term = (m + 1) * at_least(column, m + 1)
    column_sum = base_count + majority_term if isinstance(base_count, Term) else majority_term
    decomposition = proof.step(
        reason, each(j, 1, t, equal(columns(j), column_sum)), in_range, pattern, sums
    )
    summed = proof.step(
        "Sum over the columns, which contain $nr$ ones, and solve for the number of majorities.",
        majorities,
        termwise(decomposition),
        divided(cyclic_majorities, n * r - base_count * t, m + 1),
    )
    proof.conclude(COMBINE_STEPS, steps, summed)


@proves(classical.SUCCESS_PATTERN)
def success_pattern(proof: Proof, in_range: Fact, pattern: Fact) -> None:
    """Every correct majority has a margin of one vote, and every incorrect one is unanimous."""
    _prove_pattern(
        proof,
        "A column has $m + 1$ ones if its majority is correct, and none otherwise.",
        0,
        in_range,
        pattern,
    )


@proves(classical.FAILURE_PATTERN)
def failure_pattern(proof: Proof, in_range: Fact, pattern: Fact) -> None:
    """Every incorrect majority has a margin of one vote, and every correct one is unanimous."""
    _prove_pattern(
        proof, "A column has $m$ ones, plus $m + 1$ for a correct majority.", m, in_range, pattern
    )
