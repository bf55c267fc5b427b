"""Weak duality for ranges and moments, weights, unlabelled votes and extremal tables."""

from collections.abc import Callable

from ..catalog import duality
from ..catalog.duality import correct_weight, matrix, pattern_duals, rhs, variables, weights
from ..catalog.papers import A, c, columns, dual_function, duals, f, y_0
from ..language import abbreviation, between, each, family, maximum, minimum, total
from ..notation import Cells, T, add_description, i, j, k, m, n, r, t, u, w
from ..prover.script import Proof, lemma, proves
from ..prover.tactics import Fact, maybe_equal, nonnegative, replacing, termwise, unfold, whole_step
from ..terms import Term, equal
from .means import linear_mean, ordered_means, take_mean
from .sums import descends, h, regroup, split
from .tables import derive_column_range

type Score = Callable[[Term], Term]


def _sum_duals(outcome: Term, table: Cells = T) -> Term:
    return total(i, 1, n, duals(i) * table(i, outcome))


@lemma(
    "the dual bound from ranges",
    n >= 0,
    duality.has_ranges(A),
    shows=duality.range_bound <= take_mean(_sum_duals(j, A)),
)
def range_dual_bound(proof: Proof, in_range: Fact) -> None:
    """Feature $i$ has the value $A_{i,j}$ at outcome $j$, and the multiplier $y_i$."""
    mean = take_mean(A(i, j))
    dual = duals(i)
    endpoint_bound = proof.step(
        "The product of $y_i$ and the mean is minimal at an endpoint of the range: the lower one "
        "if $y_i$ is positive, and the upper one otherwise.",
        each(i, 1, n, minimum(dual * duality.lows(i), dual * duality.highs(i)) <= dual * mean),
        in_range,
        nonnegative(dual, mean - duality.lows(i)),
        nonnegative(-dual, duality.highs(i) - mean),
    )
    proof.conclude("Sum over the features.", termwise(endpoint_bound), linear_mean(l=1, m=n))


def _derive_mean_bound(
    proof: Proof, masses: Fact, pointwise: Fact, bound: Score, score: Score
) -> Fact:
    return proof.step(
        "Take expectations.",
        take_mean(bound(j)) <= take_mean(score(j)),
        masses,
        pointwise,
        ordered_means(f=bound, g=score),
    )


def _derive_range_bound(proof: Proof, ranges: Fact) -> Fact:
    return proof.step(
        "The ranges of the accuracies bound the expected sum of the correct voters' multipliers.",
        duality.range_bound <= take_mean(_sum_duals(j)),
        ranges,
        range_dual_bound(A=T),
    )


_CONSTANT_REASON = "The probabilities sum to 1, so the constant $y_0$ has expectation $y_0$."


@proves(duality.RANGE_DUAL)
def range_dual(proof: Proof, masses: Fact, ranges: Fact, feasible: Fact) -> None:
    """The expected score is at least the expected dual function, which the ranges bound below."""
    averaged = _derive_mean_bound(proof, masses, feasible, dual_function, f)
    proof.conclude(
        _CONSTANT_REASON + " The ranges bound the rest.", averaged, ranges, range_dual_bound()
    )


bits = family("x", (1, n), integer=True)
_subset_size = add_description(
    "$k$ is the size of the subset.", abbreviation("k", "k", total(i, 1, n, bits(i)))
)()


@lemma(
    "the maximum sum of multipliers over a subset",
    n >= 1,
    each(i, 1, n, between(0, bits(i), 1)),
    each(i, 1, n - 1, duals(i) >= duals(i + 1)),
    shows=total(i, 1, n, duals(i) * bits(i)) <= total(i, 1, _subset_size, duals(i)),
)
def subset_dual_bound(proof: Proof, binary: Fact, descending: Fact) -> None:
    """Voter $i$ is in the subset if $x_i = 1$. The first $k$ voters maximise the sum for size
    $k$."""
    threshold = add_description(
        r"$\lambda$ is the multiplier of voter $k$, or of voter 1 if $k = 0$.",
        abbreviation("level", r"\lambda", duals(maximum(_subset_size, 1))),
    )()
    excess = duals(i) - threshold
    in_range = proof.step(
        "Each $x_i$ is 0 or 1.",
        between(0, _subset_size, n),
        binary,
        termwise(each(i, 1, n, bits(i) >= 0)),
        termwise(each(i, 1, n, bits(i) <= 1)),
    )
    prefix_bound = proof.step(
        r"For $i \le k$, the difference $y_i - \lambda$ is non-negative and $x_i \le 1$.",
        each(i, 1, _subset_size, excess * bits(i) <= excess),
        in_range,
        binary,
        descending(j),
        descends(maximum(_subset_size, 1), l=i, t=n, f=duals),
        nonnegative(excess, 1 - bits(i)),
    )
    suffix_bound = proof.step(
        r"For $i > k$, the difference is non-positive and $x_i \ge 0$.",
        each(i, _subset_size + 1, n, excess * bits(i) <= 0),
        in_range,
        binary,
        descending(j),
        descends(i, l=maximum(_subset_size, 1), t=n, f=duals),
        nonnegative(-excess, bits(i)),
    )
    proof.conclude(
        r"Sum over $i$. Both sides contain $k$ terms $\lambda$, which cancel.",
        in_range,
        termwise(prefix_bound),
        termwise(suffix_bound),
        split(n, a=1, l=_subset_size, f=lambda voter: (duals(voter) - threshold) * bits(voter)),
    )


@proves(duality.MOMENT_DUAL)
def moment_dual(proof: Proof, *facts: Fact) -> None:
    """The dual function of an outcome depends on the set of correct voters and on its size $k$. For
    each $k$ the first $k$ voters maximise it, so $n + 1$ inequalities cover all $2^n$ outcomes."""
    binary, masses, ranges, moments, descending, feasible = facts

    def sum_moment_duals(outcome: Term) -> Term:
        return total(r, 1, m, duality.moment_duals(r) * duality.moment_kernel(u(outcome), r))

    def evaluate_dual(outcome: Term) -> Term:
        return y_0 + _sum_duals(outcome) + sum_moment_duals(outcome)

    in_range = derive_column_range(proof, binary)
    prefix_bound = proof.step(
        "The correct voters' multipliers sum to at most the $u_j$ largest multipliers.",
        each(j, 1, t, _sum_duals(j) <= total(i, 1, u(j), duals(i))),
        binary(i, j),
        descending,
        subset_dual_bound(x=lambda voter: T(voter, j)),
    )
    pointwise = proof.step(
        "Hence the dual function is at most the score at every outcome.",
        each(j, 1, t, evaluate_dual(j) <= w(u(j))),
        in_range,
        prefix_bound,
        feasible(u(j)),
    )
    averaged = _derive_mean_bound(proof, masses, pointwise, evaluate_dual, lambda j: w(u(j)))
    voters = _derive_range_bound(proof, ranges)
    means = proof.step(
        "The ranges of the moments bound the other sum in the same way.",
        duality.moment_bound <= take_mean(sum_moment_duals(j)),
        moments(i),
        range_dual_bound(
            n=m,
            y=duality.moment_duals,
            a=duality.moment_lows,
            b=duality.moment_highs,
            A=lambda r, j: duality.moment_kernel(u(j), r),
        ),
    )
    proof.conclude(_CONSTANT_REASON, averaged, voters, means)


@proves(duality.WEIGHT_DUAL)
def weight_dual(proof: Proof, *facts: Fact) -> None:
    """The dual function of an outcome depends on the set of correct voters. The knapsack value
    bounds it for all outcomes of a given weight, so $W + 1$ inequalities cover all $2^n$
    outcomes."""
    binary, masses, ranges, signs, feasible = facts
    voter_weight = weights(i) * T(i, j)
    in_range = proof.step(
        "The weight of the correct voters lies between 0 and the total weight.",
        each(j, 1, t, between(0, correct_weight(j), duality.W)),
        binary(i, j),
        signs,
        nonnegative(weights(i), T(i, j)),
        nonnegative(weights(i), 1 - T(i, j)),
        termwise(each(i, 1, n, voter_weight >= 0)),
        termwise(each(i, 1, n, voter_weight <= weights(i))),
    )
    prefix_weight = total(i, 1, m, voter_weight)
    invariant = total(i, 1, m, duals(i) * T(i, j)) <= duality.knapsack(m, prefix_weight)
    knapsack_bound = proof.induct(
        "By induction on $m$: the maximum covers both values of the next vote.",
        each(m, 0, n, each(j, 1, t, invariant)),
        binary(m + 1, j),
        maybe_equal(T(m + 1, j), 0),
        maybe_equal(T(m + 1, j), 1),
        unfold(duality.knapsack(m + 1, total(i, 1, m + 1, voter_weight))),
    )

    def evaluate_dual(outcome: Term) -> Term:
        return y_0 + _sum_duals(outcome)

    def score_outcome(outcome: Term) -> Term:
        return duality.weight_profile(correct_weight(outcome))

    pointwise = proof.step(
        "Take $m = n$. Hence the dual function is at most the score at every outcome.",
        each(j, 1, t, evaluate_dual(j) <= score_outcome(j)),
        in_range,
        knapsack_bound(n),
        feasible(correct_weight(j)),
    )
    averaged = _derive_mean_bound(proof, masses, pointwise, evaluate_dual, score_outcome)
    proof.conclude(_CONSTANT_REASON, averaged, _derive_range_bound(proof, ranges))


@proves(duality.AUDIT_DUAL)
def audit_dual(proof: Proof, patterns: Fact, masses: Fact, ranges: Fact, feasible: Fact) -> None:
    """An outcome's score is at least the sum of its correct voters' multipliers plus a term that
    depends only on its pattern. The ranges bound the mean of the sum, and the mean of the other
    term is observed."""

    def evaluate_dual(outcome: Term) -> Term:
        return _sum_duals(outcome) + pattern_duals(columns(outcome))

    averaged = _derive_mean_bound(proof, masses, feasible, evaluate_dual, f)
    grouped = proof.step(
        "Group the outcomes by pattern.",
        equal(
            take_mean(pattern_duals(columns(j))),
            total(k, 1, m, pattern_duals(k) * duality.pattern_frequency(k)),
        ),
        patterns,
        regroup(l=1, n=m, u=columns, c=c, f=pattern_duals),
    )
    proof.conclude(
        "Substitute both into the mean.", averaged, grouped, _derive_range_bound(proof, ranges)
    )


@lemma(
    "a non-negative combination of inequalities",
    n >= 0,
    each(j, 1, t, variables(j) >= 0),
    each(i, 1, n, duality.satisfies_row(i)),
    each(i, 1, n, duals(i) >= 0),
    each(j, 1, t, total(i, 1, n, duals(i) * matrix(i, j)) <= f(j)),
    shows=duality.CUT_DUAL.conclusion,
)
def row_combination(
    proof: Proof, signs: Fact, rows: Fact, multipliers: Fact, feasible: Fact
) -> None:
    lhs = total(j, 1, t, matrix(i, j) * variables(j))
    scaled = proof.step(
        "Multiply each inequality by $y_i$.",
        each(i, 1, n, duals(i) * rhs(i) <= duals(i) * lhs),
        rows,
        multipliers,
        nonnegative(duals(i), lhs - rhs(i)),
    )
    proof.conclude(
        "Sum over $i$ and exchange the sums. The coefficient of $x_j$ is then at most $f_j$.",
        termwise(scaled),
        linear_mean(l=1, m=n, c=variables, A=matrix),
        signs,
        feasible,
        ordered_means(c=variables, f=lambda j: _sum_duals(j, matrix), g=f),
    )


@proves(duality.CUT_DUAL)
def cut_dual(proof: Proof, *facts: Fact) -> None:
    """A cut is a non-negative combination of earlier inequalities (H4, H5). Its left-hand side is
    an integer, so its right-hand side may be rounded up (H6). The bound is a further non-negative
    combination (H7, H8)."""
    signs, original_rows, weight_signs, coefficients, rounded, multipliers, feasible = facts
    all_rows = proof.induct(
        "By induction on $k$. Combine the first $k$ inequalities with the multipliers $U_{k+1,l}$: "
        "the left-hand side of the next one exceeds $b_{k+1} - 1$. It is an integer, so it is at "
        "least $b_{k+1}$.",
        each(k, m, n, each(i, 1, k, duality.satisfies_row(i))),
        signs,
        weight_signs(k + 1, i),
        coefficients(k + 1),
        rounded(k + 1),
        row_combination(
            n=k, y=lambda row: duality.cut_weights(k + 1, row), f=lambda j: matrix(k + 1, j)
        ),
        maybe_equal(i, k + 1),
        replacing(h, total(j, 1, t, matrix(h, j) * variables(j)), i, k + 1),
        whole_step(total(j, 1, t, matrix(k + 1, j) * variables(j)) > rhs(k + 1) - 1),
        base=original_rows,
    )
    proof.conclude(
        "Hence all $n$ inequalities hold. Combine them with the multipliers $y_i$.",
        signs,
        all_rows(n),
        multipliers,
        feasible,
        row_combination(),
    )


@proves(duality.LINE_DUAL)
def line_dual(proof: Proof, in_range: Fact, above_line: Fact) -> None:
    """For an affine profile, the total score depends only on the number of ones."""
    low = duality.low
    high = duality.high
    line = (high - columns(j)) * w(low) + (columns(j) - low) * w(high)
    column = proof.step(
        "Every column's score is on or above the line.",
        each(j, 1, t, (high - low) * w(columns(j)) >= line),
        in_range,
        above_line(columns(j)),
    )
    proof.conclude("Sum over the columns.", termwise(column))
