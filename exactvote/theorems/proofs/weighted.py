"""Proofs about weighted majorities: two error bounds, and the best-voter limit."""

from ..catalog import classical
from ..catalog.classical import incorrect_weight, total_weight, vote_error, weights
from ..catalog.papers import c, rows
from ..language import at_least, each, total
from ..notation import T, ell, i, j, m, n, t
from ..prover.script import Proof, proves
from ..prover.tactics import Fact, nonnegative, positive, square, termwise
from ..terms import Term, equal
from .helpers import COMBINE_STEPS, divided, get_conjuncts
from .means import linear_mean, ordered_means, take_mean
from .sums import count


def _is_error(outcome: Term) -> Term:
    return at_least(2 * incorrect_weight(outcome), total_weight)


def _is_incorrect(voter: Term, outcome: Term) -> Term:
    return 1 - T(voter, outcome)


@proves(classical.FIRST_ORDER)
def first_order(proof: Proof, binary: Fact, masses: Fact, signs: Fact) -> None:
    """This is Markov's inequality for the weight of the incorrect voters."""
    sign = proof.step(
        "The weights are non-negative.",
        each(j, 1, t, incorrect_weight(j) >= 0),
        binary(i, j),
        signs,
        nonnegative(weights(i), _is_incorrect(i, j)),
        termwise(each(i, 1, n, weights(i) * _is_incorrect(i, j) >= 0)),
    )
    pointwise = proof.step(
        "This covers the case where the indicator is 0. Where it is 1, this is its condition.",
        each(j, 1, t, total_weight * _is_error(j) <= 2 * incorrect_weight(j)),
        sign,
    )
    averaged = proof.step(
        "Take expectations.",
        total_weight * vote_error <= 2 * take_mean(incorrect_weight(j)),
        masses,
        pointwise,
        ordered_means(f=lambda j: total_weight * _is_error(j), g=lambda j: 2 * incorrect_weight(j)),
    )
    expanded = proof.step(
        "Each voter contributes its weight times its error rate.",
        equal(take_mean(incorrect_weight(j)), classical.mean_error),
        linear_mean(l=1, m=n, y=weights, A=_is_incorrect),
    )
    quotient = divided(vote_error, 2 * classical.mean_error, total_weight)
    proof.conclude("Divide by $W$.", averaged, expanded, quotient)


@proves(classical.TANDEM)
def tandem(proof: Proof, binary: Fact, masses: Fact, signs: Fact) -> None:
    """This is Markov's inequality for the squared weight of the incorrect voters, which expands
    into a sum over pairs of voters."""
    loss = incorrect_weight(j)
    pointwise = proof.step(
        r"Where the indicator is 1, square $W \le 2 L_j$. Elsewhere, a square is non-negative.",
        each(j, 1, t, total_weight**2 * _is_error(j) <= 4 * loss**2),
        square(loss),
        nonnegative(2 * loss - total_weight, 2 * loss + total_weight),
    )
    averaged = proof.step(
        "Take expectations.",
        total_weight**2 * vote_error <= 4 * take_mean(loss**2),
        masses,
        pointwise,
        ordered_means(
            f=lambda j: total_weight**2 * _is_error(j), g=lambda j: 4 * incorrect_weight(j) ** 2
        ),
    )
    joint_loss = take_mean(_is_incorrect(i, j) * loss)
    expansion = total(i, 1, n, weights(i) * _is_incorrect(i, j) * loss)
    first_factor = proof.step(
        "Expand one factor $L_j$ as a sum over the voters.",
        equal(take_mean(loss**2), total(i, 1, n, weights(i) * joint_loss)),
        termwise(each(j, 1, t, equal(c(j) * loss**2, c(j) * expansion))),
        linear_mean(l=1, m=n, y=weights, A=lambda i, j: _is_incorrect(i, j) * incorrect_weight(j)),
    )
    pair_sum = total(ell, 1, n, weights(ell) * classical.tandem_error(i, ell))
    second_factor = proof.step(
        "Expand the other factor.",
        each(i, 1, n, equal(joint_loss, pair_sum)),
        linear_mean(l=1, m=n, y=weights, A=_is_incorrect, c=lambda j: c(j) * _is_incorrect(i, j)),
    )
    proof.conclude(
        "Substitute these sums, and divide by $W^2$.",
        averaged,
        first_factor,
        second_factor,
        termwise(each(i, 1, n, equal(weights(i) * joint_loss, weights(i) * pair_sum))),
        positive(total_weight, total_weight),
        divided(vote_error, 4 * classical.mean_tandem_error, total_weight**2),
    )


@proves(classical.BEST_VOTER)
def best_voter(proof: Proof, signs: Fact, in_range: Fact) -> None:
    """In the nested table, all voters are incorrect whenever the best voter is."""
    row_sums, bound_claim = get_conjuncts(proof)
    row_fact = proof.step(
        "Row $i$ has ones in its first $r_i$ columns.", row_sums, in_range, count(t, a=rows(i))
    )
    zero_weight = proof.step(
        "No voter is correct after case $m$.",
        each(j, m + 1, t, equal(classical.nested_weight(j), 0)),
        in_range,
        termwise(each(i, 1, n, equal(weights(i) * classical.nested(i, j), 0))),
    )
    win_bound = proof.step(
        r"The total weight is positive, so the correct voters can win or tie only if $j \le m$.",
        each(j, 1, t, at_least(2 * classical.nested_weight(j), total_weight) <= at_least(m, j)),
        zero_weight,
    )
    summed = proof.step("Sum over the cases.", bound_claim, termwise(win_bound), count(t, a=m))
    proof.conclude(COMBINE_STEPS, row_fact, summed)
