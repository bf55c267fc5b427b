"""Proofs about the linear program over joint distributions: weak duality and the reduction."""

from ..catalog import papers
from ..catalog.papers import A, accuracies, c, columns, count_pmf, dual_function, duals, f, rows
from ..language import at_least, each, exactly, minimum, total
from ..notation import Row, T, i, j, k, m, n, t, u, w
from ..prover.script import Proof, proves
from ..prover.tactics import Fact, nonnegative, termwise
from ..terms import Comparison, Formula, Relation, Term, TermLike, equal, to_term
from .gale_ryser import conjugate_prefix, sufficiency
from .helpers import COMBINE_STEPS, get_conjuncts
from .means import linear_mean, take_mean
from .sums import h, regroup, row_prefix_bound
from .tables import derive_column_range


def _prove_weak_duality(proof: Proof, relation: Relation, facts: tuple[Fact, ...]) -> None:
    masses, means, feasible = facts
    reduced_cost = f(j) - dual_function(j)
    weighted = proof.step(
        "Multiply the inequality at each outcome by its probability.",
        each(j, 1, t, Comparison(c(j) * dual_function(j), relation, c(j) * f(j))),
        masses,
        feasible,
        nonnegative(c(j), reduced_cost if relation == "<=" else -reduced_cost),
    )
    dual_mean = proof.step(
        "The probabilities sum to 1 and each feature's mean is known, so the dual function has the "
        "same expectation under every feasible distribution.",
        equal(take_mean(dual_function(j)), papers.dual_value),
        linear_mean(l=1, m=n),
        means,
        termwise(each(i, 1, n, equal(duals(i) * take_mean(A(i, j)), duals(i) * accuracies(i)))),
    )
    proof.conclude("Sum over the outcomes.", termwise(weighted), dual_mean)


@proves(papers.LOWER_DUAL)
def lower_dual(proof: Proof, *facts: Fact) -> None:
    """The dual function is affine in the features, so its expectation depends only on their means.
    It is at most the score at every outcome."""
    _prove_weak_duality(proof, "<=", facts)


@proves(papers.UPPER_DUAL)
def upper_dual(proof: Proof, *facts: Fact) -> None:
    """The argument is the same, with a dual function that is at least the score."""
    _prove_weak_duality(proof, ">=", facts)


def _truncate_count(count: TermLike) -> Term:
    return minimum(count, m)


@proves(papers.PROJECTION)
def projection(proof: Proof, binary: Fact, masses: Fact, means: Fact) -> None:
    r"""When $k$ voters are correct, at most $\min(k, m)$ of the first $m$ are. Take expectations,
    and group the outcomes by $k$."""
    in_range = derive_column_range(proof, binary)
    signs = proof.step(
        "Each $d_k$ is a sum of probabilities.",
        each(k, 0, n, count_pmf(k) >= 0),
        masses,
        termwise(each(j, 1, t, c(j) * exactly(u(j), k) >= 0)),
    )

    def derive_grouped(reason: str, claim: Formula, score: Row) -> Fact:
        return proof.step(reason, claim, in_range, regroup(l=0, u=u, c=c, f=score))

    def build_identity(score: Row) -> Formula:
        return equal(total(k, 0, n, score(k) * count_pmf(k)), total(j, 1, t, c(j) * score(u(j))))

    normalization = derive_grouped(
        "Each outcome occurs in exactly one $d_k$.", get_conjuncts(proof)[1], lambda _: to_term(1)
    )
    accuracy = derive_grouped(
        "Group the outcomes by the number of correct voters, which determines the profile's value.",
        build_identity(w),
        w,
    )
    mean = derive_grouped("Do the same for that number itself.", build_identity(to_term), to_term)
    truncated_mean = derive_grouped(
        "Do the same for that number truncated at $m$.",
        each(m, 0, n, build_identity(_truncate_count)),
        _truncate_count,
    )
    prefix = total(i, 1, m, T(i, j))
    prefix_means = proof.step(
        "The first $m$ accuracies sum to the expected number of correct voters among the first "
        "$m$.",
        each(m, 0, n, equal(total(i, 1, m, accuracies(i)), total(j, 1, t, c(j) * prefix))),
        means,
        termwise(each(i, 1, m, equal(accuracies(i), total(j, 1, t, c(j) * T(i, j))))),
        linear_mean(l=1, y=lambda _: 1, A=T),
    )
    prefix_bound = c(j) * prefix <= c(j) * minimum(u(j), m)
    prefix_bounds = proof.step(
        "That number is at most $m$, and at most the total number of correct voters.",
        each(j, 1, t, each(m, 0, n, prefix_bound)),
        binary(h, j),
        masses,
        row_prefix_bound(t=n, l=m, x=lambda i: T(i, j)),
        nonnegative(c(j), minimum(u(j), m) - prefix),
    )
    prefixes = proof.step(
        "Sum over the outcomes.",
        papers.build_reduced_constraints(count_pmf, accuracies)[0],
        prefix_bounds,
        termwise(each(j, 1, t, prefix_bound)),
        prefix_means,
        truncated_mean,
    )
    totals = proof.step(
        "For $m = n$ the truncation has no effect.",
        papers.build_reduced_constraints(count_pmf, accuracies)[1],
        mean,
        prefix_means(n),
    )
    proof.conclude(COMBINE_STEPS, signs, normalization, prefixes, totals, accuracy)


@proves(papers.LIFTING)
def lifting(proof: Proof, in_range: Fact, descending: Fact, prefixes: Fact) -> None:
    """The table has a row for each voter and a column for each case. With rows and columns
    exchanged, the constraints are exactly the Gale-Ryser condition."""
    truncated_sum = total(j, 1, t, minimum(columns(j), m))
    grouped = proof.step(
        "Rewrite the sum in H4 as a sum over the cases.",
        each(m, 0, n, total(i, 1, m, rows(i)) <= truncated_sum),
        prefixes,
        in_range,
        regroup(l=0, u=columns, c=lambda _: 1, f=_truncate_count),
    )
    totals = proof.step(
        "Do the same in H5: the totals are equal.",
        equal(total(i, 1, n, rows(i)), total(j, 1, t, columns(j))),
        in_range,
        regroup(l=0, u=columns, c=lambda _: 1, f=to_term),
    )
    conjugate = total(j, 1, t, at_least(columns(j), i))
    majorised = proof.step(
        "The truncated sums are the prefix sums of the conjugate of $s$.",
        each(m, 0, n, total(i, 1, m, rows(i)) <= total(i, 1, m, conjugate)),
        grouped,
        in_range,
        conjugate_prefix(m, n=t, t=n, r=columns),
    )
    proof.conclude(
        "Hence the Gale-Ryser condition holds, and the greedy table has these margins.",
        totals,
        majorised,
        in_range,
        descending(j),
        [sufficiency(*indices, n=t, t=n, r=columns, s=rows) for indices in ((j, i), (i,))],
    )
