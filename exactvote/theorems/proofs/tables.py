"""Proofs about tables with r ones in each row."""

from .. import notation
from ..catalog import papers
from ..catalog.papers import a, balanced_value, cyclic_all_correct, is_balanced, k_0, k_1, k_2, s
from ..kernel import Theorem
from ..language import abbreviation, between, each, iff, implies, onwards, product, total
from ..notation import T, add_description, all_correct, cyclic, ell, i, j, k, m, n, r, t, u, w, x
from ..prover.script import Proof, lemma, proves
from ..prover.tactics import Fact, maybe_equal, nonnegative, positive, termwise, unfold
from ..terms import Comparison, Relation, Term, Variable, equal
from . import powers
from .cyclic import cyclic_table
from .helpers import COMBINE_STEPS
from .sums import swap


def derive_column_range(proof: Proof, binary: Fact) -> Fact:
    """Add the step that each column sum is in [0, n] to ``proof``, from the fact ``binary``."""
    return proof.step(
        "A column has $n$ entries, each 0 or 1.",
        each(j, 1, t, between(0, u(j), n)),
        binary(i, j),
        termwise(each(i, 1, n, T(i, j) >= 0)),
        termwise(each(i, 1, n, T(i, j) <= 1)),
    )


def _derive_total_ones(proof: Proof, rows: Fact) -> Fact:
    return proof.step(
        "Count the ones by columns and by rows.",
        equal(total(j, 1, t, u(j)), n * r),
        swap(n, l=1, f=T),
        termwise(rows),
    )


@proves(papers.LINEAR_TABLE)
def linear_table(proof: Proof, binary: Fact, rows: Fact, linear: Fact) -> None:
    """Each correct vote contributes $1/n$ in any column, and their number is fixed."""
    column = proof.step(
        "Hence the linear profile gives each column's probability of a correct decision.",
        each(j, 1, t, equal(w(u(j)), u(j) / n)),
        derive_column_range(proof, binary),
        linear(u(j)),
    )
    proof.conclude("Sum over the columns.", termwise(column), _derive_total_ones(proof, rows))


def _prove_ratio_bound(
    proof: Proof, relation: Relation, best_count: Variable, facts: tuple[Fact, ...]
) -> None:
    binary, rows, ratio_bound = facts
    ratio = w(best_count) / best_count
    gap = ratio - w(u(j)) / u(j)
    column = proof.step(
        "Multiply the inequality between the ratios by $u_j$. If $u_j = 0$, both sides are zero.",
        each(j, 1, t, Comparison(w(u(j)), relation, u(j) * ratio)),
        derive_column_range(proof, binary),
        ratio_bound(u(j)),
        nonnegative(u(j), gap if relation == "<=" else -gap),
        maybe_equal(u(j), 0),
    )
    proof.conclude("Sum over the columns.", termwise(column), _derive_total_ones(proof, rows))


@proves(papers.SUCCESS_BOUND)
def success_bound(proof: Proof, *facts: Fact) -> None:
    """Divide each column's score equally among its ones. Each of the $nr$ ones receives at most the
    maximum ratio."""
    _prove_ratio_bound(proof, "<=", k_1, facts)


@proves(papers.FAILURE_BOUND)
def failure_bound(proof: Proof, *facts: Fact) -> None:
    """Divide each column's score equally among its ones. Each of the $nr$ ones receives at least
    the minimum ratio."""
    _prove_ratio_bound(proof, ">=", k_2, facts)


def _derive_cyclic_rows(proof: Proof, table: Theorem) -> list[Fact]:
    return [
        proof.step("The cyclic table is binary.", notation.is_binary(cyclic), table),
        proof.step("Each of its rows has $r$ ones.", notation.has_equal_rows(cyclic), table),
    ]


def _derive_equal_columns(proof: Proof, column_sum: Variable) -> tuple[list[Fact], Fact]:
    table = cyclic_table(a=column_sum, s=0)
    rows = _derive_cyclic_rows(proof, table)
    equal_columns = proof.step(
        "Since $t$ divides $nr$, its column sums are equal.",
        each(j, 1, t, equal(notation.cyclic_column(j), column_sum)),
        table,
    )
    scores = proof.step(
        "Hence every case has the same probability of a correct decision.",
        each(j, 1, t, equal(w(notation.cyclic_column(j)), w(column_sum))),
        equal_columns,
    )
    return rows, scores


def _prove_ratio_attained(proof: Proof, best_count: Variable) -> None:
    table, scores = _derive_equal_columns(proof, best_count)
    summed = proof.step(
        "Sum over $j$.", equal(papers.cyclic_expectation, t * w(best_count)), termwise(scores)
    )
    case_count = proof.step(
        "Solve H3 for $t$.",
        equal(t, n * r / best_count),
        positive(best_count, t - n * r / best_count),
        positive(best_count, n * r / best_count - t),
    )
    proof.conclude("Substitute this into the sum.", table, summed, case_count)


@proves(papers.SUCCESS_ATTAINED)
def success_attained(proof: Proof) -> None:
    """Assign the ones cyclically, so that every column sum is $k_1$."""
    _prove_ratio_attained(proof, k_1)


@proves(papers.FAILURE_ATTAINED)
def failure_attained(proof: Proof) -> None:
    """Assign the ones cyclically, so that every column sum is $k_2$."""
    _prove_ratio_attained(proof, k_2)


@lemma(
    "a line under a geometric sequence",
    a >= 1,
    equal(a * x, a + 1),
    shows=onwards(k, 0, k * x**a <= a * x**k, iff(equal(k * x**a, a * x**k), between(a, k, a + 1))),
)
def tangent(proof: Proof) -> None:
    """The line meets the sequence at $k = a$ and $k = a + 1$, and lies below it elsewhere."""
    gap = add_description(
        "$h(k)$ is the difference between the two sides.",
        abbreviation("h", "h(#1)", a * x**k - k * x**a, k),
    )
    ratio_bound = proof.step("The sequence is increasing.", x > 1, nonnegative(a, 1 - x))
    slope = proof.step(
        "The increment of $h$ is a difference of powers.",
        onwards(k, 0, equal(gap(k + 1) - gap(k), x**k - x**a)),
    )
    second_root = proof.step(
        "By definition $h(a) = 0$, so $h$ also vanishes at $a + 1$.", equal(gap(a + 1), 0), slope(a)
    )
    above = proof.induct(
        "Beyond $a + 1$ it is increasing, and so positive by induction on $m$.",
        onwards(m, a + 2, gap(m) > 0),
        ratio_bound,
        slope(m),
        powers.larger_exponent(m, l=a),
        base=[ratio_bound, second_root, slope(a + 1), powers.larger_exponent(a + 1, l=a)],
    )
    below = proof.induct(
        "Likewise, it increases as $k$ decreases from $a$ to 0.",
        each(m, 1, a, gap(a - m) > 0),
        ratio_bound,
        slope(a - m - 1),
        powers.larger_exponent(a, l=a - m - 1),
        base=[ratio_bound, slope(a - 1), powers.larger_exponent(a, l=a - 1)],
    )
    proof.conclude(
        "Hence $h$ is positive except at those two points.",
        second_root,
        above(k),
        below(a - k),
        maybe_equal(k, a),
        maybe_equal(k, a + 1),
    )


@proves(papers.BALANCED_BOUND)
def balanced_bound(proof: Proof, binary: Fact, rows: Fact, linear: Fact) -> None:
    r"""Bound each column's probability by a geometric sequence of ratio $\lambda$ that equals the
    profile at $a$ and $a + 1$. The product of these bounds depends only on the number of ones, and
    is attained if and only if every column attains its bound."""
    ratio = add_description(
        r"$\lambda$ is the ratio of the sequence.", abbreviation("ratio", r"\lambda", (a + 1) / a)
    )()
    f = add_description(
        "$f_j$ is column $j$'s probability of a correct decision, scaled to avoid negative "
        "exponents.",
        abbreviation("f", "f_{#1}", ratio**a * w(u(j)), j),
    )
    g = add_description(
        "$g_j$ is the geometric bound on $f_j$.",
        abbreviation("g", "g_{#1}", a / n * ratio ** u(j), j),
    )
    f_product = product(j, 1, t, f(j))
    g_product = product(j, 1, t, g(j))
    scale = (ratio**a) ** t
    in_range = derive_column_range(proof, binary)
    growth = proof.step("Since $a > 0$, the ratio is positive.", ratio > 0, nonnegative(a, -ratio))
    signs = growth, nonnegative(n, -1 / n), powers.power_sign(a, x=ratio)
    scale_sign = proof.step(
        "So are its powers.", scale > 0, growth, signs, powers.power_sign(t, x=ratio**a)
    )
    values = proof.step(
        "Substitute $w$.", each(j, 1, t, equal(f(j), u(j) * ratio**a / n)), in_range, linear(u(j))
    )
    gap = a * ratio ** u(j) - u(j) * ratio**a
    g_sign = proof.step(
        "Each bound is a product of positive numbers.",
        each(j, 1, t, g(j) > 0),
        in_range,
        signs,
        powers.power_sign(u(j), x=ratio),
        positive(a, 1 / n, ratio ** u(j)),
    )
    tangent_hints = in_range, signs, values, tangent(u(j), x=ratio), positive(gap, 1 / n)
    factor_bound = proof.step(
        "Compare the line with the geometric sequence at $u_j$, and divide by $n$.",
        each(j, 1, t, between(0, f(j), g(j))),
        tangent_hints,
        nonnegative(u(j), ratio**a, 1 / n),
        maybe_equal(gap, 0),
    )
    equality_case = proof.step(
        "The same lemma gives the equality case.",
        each(j, 1, t, iff(f(j) >= g(j), between(a, u(j), a + 1))),
        tangent_hints,
        maybe_equal(gap, 0),
    )
    column = factor_bound, g_sign
    f_formula = proof.step(
        "Take the product of the $f_j$.",
        equal(f_product, scale * all_correct),
        powers.constant_factor(t, x=ratio**a, f=lambda j: w(u(j))),
    )
    g_expansion = proof.step(
        "Take the product of the $g_j$; the exponents sum to the number of ones.",
        equal(g_product, (a / n) ** t * ratio ** (a * t + s)),
        powers.constant_factor(t, x=a / n, f=lambda j: ratio ** u(j)),
        in_range,
        powers.one_base(t, x=ratio, e=u),
        _derive_total_ones(proof, rows),
    )
    g_formula = proof.step(
        r"Multiply $s$ of the factors $a/n$ by $\lambda$, which gives $(a + 1)/n$.",
        equal(g_product, scale * balanced_value),
        g_expansion,
        nonnegative(a, t),
        powers.add_exponents(s, x=ratio, l=a * t),
        powers.power_of_power(t, x=ratio, l=a),
        powers.add_exponents(s, x=a / n, l=t - s),
        powers.power_of_product(s, x=a / n, y=ratio),
    )
    product_facts = [scale_sign, f_formula, g_formula]
    slack = balanced_value - all_correct
    bound = proof.step(
        "The product is monotone in its factors. Cancel the common power.",
        all_correct <= balanced_value,
        column,
        powers.smaller_factors(t, f=f, g=g),
        product_facts,
        positive(scale, -slack),
    )
    strict = proof.step(
        "One strictly smaller factor makes the product strictly smaller.",
        each(ell, 1, t, implies(f(ell) < g(ell), all_correct < balanced_value)),
        column,
        powers.strictly_smaller(t, f=f, g=g),
        product_facts,
        nonnegative(scale, -slack),
    )
    attained = proof.step(
        "In a balanced table every factor equals its bound.",
        implies(is_balanced, equal(all_correct, balanced_value)),
        bound,
        factor_bound,
        equality_case,
        powers.equal_factors(t, f=f, g=g),
        product_facts,
        positive(scale, slack),
    )
    converse = proof.step(
        "Conversely, equality excludes a strictly smaller factor, so the table is balanced.",
        implies(equal(all_correct, balanced_value), is_balanced),
        strict(j),
        equality_case,
    )
    proof.conclude(COMBINE_STEPS, bound, attained, converse)


@proves(papers.BALANCED_ATTAINED)
def balanced_attained(proof: Proof, linear: Fact) -> None:
    """The column sums of the cyclic table differ by at most 1."""
    table = cyclic_table()
    rows = _derive_cyclic_rows(proof, table)
    balanced = proof.step(
        "It is balanced.", each(j, 1, t, between(a, notation.cyclic_column(j), a + 1)), table
    )
    proof.conclude(
        "This is the equality case of the bound.", rows, balanced, linear, balanced_bound(T=cyclic)
    )


@proves(papers.PRODUCT_BOUND)
def product_bound(proof: Proof, binary: Fact, rows: Fact, signs: Fact, maximality: Fact) -> None:
    """This is the multiplicative form of the pattern of success: the factor per correct vote is
    maximal in a column with $k_0$ ones."""

    def build_factor(j: Term) -> Term:
        return w(u(j)) ** k_0

    def build_factor_bound(j: Term) -> Term:
        return w(k_0) ** u(j)

    in_range = derive_column_range(proof, binary)
    bound_sign = proof.step(
        "A power of a positive number is positive.",
        each(j, 1, t, build_factor_bound(j) > 0),
        in_range,
        signs(k_0),
        powers.power_sign(u(j), x=w(k_0)),
    )
    column = proof.step(
        r"Apply the maximality of $k_0$ to each column. If $u_j = 0$, the inequality is $0 \le 1$.",
        each(j, 1, t, between(0, build_factor(j), build_factor_bound(j))),
        in_range,
        bound_sign,
        maximality(u(j)),
        signs(u(j)),
        powers.power_sign(k_0, x=w(u(j))),
        unfold(build_factor(j)),
    )
    multiplied = proof.step(
        "Multiply over the columns, and collect the powers on both sides.",
        all_correct**k_0 <= w(k_0) ** total(j, 1, t, u(j)),
        column,
        bound_sign,
        powers.smaller_factors(t, f=build_factor, g=build_factor_bound),
        powers.one_exponent(t, l=k_0, f=lambda j: w(u(j))),
        in_range,
        powers.one_base(t, x=w(k_0), e=u),
    )
    proof.conclude("Substitute the number of ones.", multiplied, _derive_total_ones(proof, rows))


@proves(papers.PRODUCT_ATTAINED)
def product_attained(proof: Proof) -> None:
    """Assign the ones cyclically, so that every column sum is $k_0$."""
    table, scores = _derive_equal_columns(proof, k_0)
    multiplied = proof.step(
        "Multiply over the columns.",
        equal(cyclic_all_correct, w(k_0) ** t),
        scores,
        powers.constant_product(t, x=w(k_0), f=lambda j: w(notation.cyclic_column(j))),
    )
    proof.conclude(
        "Raise to the power $k_0$.", table, multiplied, powers.power_of_power(k_0, x=w(k_0), l=t)
    )
