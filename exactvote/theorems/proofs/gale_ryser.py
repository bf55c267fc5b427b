"""Proofs of the Gale-Ryser theorem: necessity, and sufficiency by the greedy table."""

from .. import language, notation
from ..catalog import papers
from ..catalog.papers import columns, conjugate, greedy_table, is_majorised, rows
from ..kernel import Theorem
from ..language import abbreviation, at_least, between, both, each, iff, minimum, total
from ..notation import Row, T, add_description, ell, i, is_descending, j, k, m, n, r, t
from ..prover.script import Proof, lemma, proves
from ..prover.tactics import Fact, Hint, termwise
from ..terms import Formula, Term, TermLike, equal, to_term
from .helpers import COMBINE_STEPS, get_conjuncts
from .sums import count, descends, first_term, h, part_of_sum, row_prefix_bound, split, swap

s = columns


@lemma(
    "prefix sums of the conjugate",
    n >= 0,
    t >= 0,
    each(i, 1, n, between(0, rows(i), t)),
    shows=both(
        each(k, 0, t, equal(total(j, 1, k, conjugate(j)), total(i, 1, n, minimum(rows(i), k)))),
        equal(total(j, 1, t, conjugate(j)), total(i, 1, n, rows(i))),
    ),
)
def conjugate_prefix(proof: Proof, in_range: Fact) -> None:
    prefix = proof.step(
        r"Exchange the sums. Row $i$ is counted once for each $j \le \min(r_i, k)$.",
        each(k, 0, t, equal(total(j, 1, k, conjugate(j)), total(i, 1, n, minimum(rows(i), k)))),
        swap(n, l=1, t=k, f=lambda i, j: at_least(rows(i), j)),
        in_range,
        count(k, a=rows(i)),
        termwise(each(i, 1, n, equal(total(j, 1, k, at_least(rows(i), j)), minimum(rows(i), k)))),
    )
    full_sum = proof.step(
        "Take $k = t$. No row sum exceeds $t$.",
        get_conjuncts(proof)[1],
        prefix(t),
        in_range,
        termwise(each(i, 1, n, equal(minimum(rows(i), t), rows(i)))),
    )
    proof.conclude(COMBINE_STEPS, prefix, full_sum)


@proves(papers.NECESSITY)
def necessity(proof: Proof, binary: Fact, row_sums: Fact, column_sums: Fact) -> None:
    r"""Row $i$ has at most $\min(r_i, k)$ ones in the first $k$ columns. The conjugate gives the
    column sums of the table whose rows are left-justified, which attains these bounds."""
    in_range = proof.step(
        "A row has $t$ entries, each 0 or 1.",
        each(i, 1, n, between(0, rows(i), t)),
        binary,
        row_sums,
        termwise(each(j, 1, t, T(i, j) >= 0)),
        termwise(each(j, 1, t, T(i, j) <= 1)),
    )
    by_rows = proof.step(
        "Count the ones in the first $k$ columns by rows.",
        each(k, 0, t, equal(total(j, 1, k, s(j)), total(i, 1, n, total(j, 1, k, T(i, j))))),
        column_sums,
        termwise(each(j, 1, k, equal(s(j), total(i, 1, n, T(i, j))))),
        swap(n, l=1, t=k, f=T),
    )
    prefix_bound = total(j, 1, k, T(i, j)) <= minimum(rows(i), k)
    prefix_bounds = proof.step(
        "Row $i$ has at most $r_i$ ones in those columns, and at most $k$.",
        each(i, 1, n, each(k, 0, t, prefix_bound)),
        binary(i, h),
        row_sums,
        row_prefix_bound(l=k, x=lambda j: T(i, j)),
    )
    majorised = proof.step(
        "Sum over the rows; the bounds sum to a prefix sum of the conjugate.",
        is_majorised,
        by_rows,
        prefix_bounds,
        termwise(each(i, 1, n, prefix_bound)),
        in_range,
        conjugate_prefix(),
    )
    totals = proof.step(
        "Take $k = t$ to count all ones.", papers.has_equal_totals, by_rows(t), termwise(row_sums)
    )
    proof.conclude(COMBINE_STEPS, majorised, totals)


(threshold,) = language.integers("v")


@lemma(
    "the values above a threshold form a prefix",
    is_descending(s, t),
    shows=each(
        m,
        0,
        t,
        between(0, notation.count_demands(s, threshold, m), m),
        each(j, 1, m, iff(j <= notation.count_demands(s, threshold, m), s(j) >= threshold)),
    ),
)
def threshold_prefix(proof: Proof, descending: Fact) -> None:
    proof.conclude_by_induction(
        "By induction on $m$: if a value is at least $v$, so are all the preceding values.",
        descending(m),
        also_at=[m],
    )


# One greedy row with r ones, for the column demands s.
v = add_description(
    "$v$ is the minimum demand that the row serves, or the maximum demand if it has no ones.",
    abbreviation("v", "v", notation.find_threshold(s, r)),
)()
a = add_description(
    "$a$ counts the columns with demand above $v$.",
    abbreviation("a", "a", notation.count_demands(s, v + 1, t)),
)()
b = add_description(
    "$b$ counts those with demand at least $v$. Columns $a + 1$ to $b$ form the tied block.",
    abbreviation("b", "b", notation.count_demands(s, v, t)),
)()
row = add_description(
    "$x$ is the greedy row: ones in the first $a$ columns, and in the last $r - a$ of the block.",
    abbreviation("x", "x_{#1}", notation.build_greedy_entry(a, b, r, j), j),
)
is_valid_row = both(t >= 1, to_term(0) <= r, r <= t)
above_threshold = each(j, 1, t, iff(j <= a, s(j) > v))
reaches_threshold = each(j, 1, t, iff(j <= b, s(j) >= v))
block_limits = both(to_term(0) <= a, a <= r, r <= b, b <= t)
prefix_ones = minimum(a, k) + minimum(b, k) - minimum(b + a - r, k)
row_prefix = each(k, 0, t, equal(total(j, 1, k, row(j)), prefix_ones))


@lemma(
    "the tied block",
    is_valid_row,
    is_descending(s, t),
    shows=both(above_threshold, reaches_threshold, block_limits),
)
def tied_block(proof: Proof, descending: Fact) -> None:
    """Column $j$ has demand $s_j$, and the row has $r$ ones. The columns whose demand equals that
    of column $r$ are contiguous."""
    counts: Hint = [descending, threshold_prefix(t, v=v + 1), threshold_prefix(t, v=v)]
    start_fact = proof.step(
        "The demands are non-increasing, so the columns with demand above $v$ are the first $a$.",
        above_threshold,
        counts,
    )
    end_fact = proof.step(
        "Likewise, those with demand at least $v$ are the first $b$.", reaches_threshold, counts
    )
    limits = proof.step(
        "Column $r$, or column 1 if $r = 0$, has demand exactly $v$, so it lies in the block.",
        block_limits,
        counts,
        start_fact(language.maximum(r, 1)),
        end_fact(language.maximum(r, 1)),
    )
    proof.conclude(COMBINE_STEPS, start_fact, end_fact, limits)


def _derive_block_limits(proof: Proof, descending: Fact) -> Fact:
    return proof.step("Recall the limits of the block.", block_limits, descending, tied_block())


@lemma(
    "the greedy row",
    is_valid_row,
    is_descending(s, t),
    shows=both(each(j, 1, t, between(0, row(j), 1)), row_prefix, equal(total(j, 1, t, row(j)), r)),
)
def greedy_row(proof: Proof, descending: Fact) -> None:
    """For non-increasing demands $s_j$, the greedy row is a binary row with $r$ ones."""
    binary_claim, _, sum_claim = get_conjuncts(proof)
    limits = _derive_block_limits(proof, descending)
    binary = proof.step("Hence the row's two runs of ones are disjoint.", binary_claim, limits)
    prefix = proof.step(
        "Sum each of its three indicators.",
        row_prefix,
        limits,
        [count(k, a=limit) for limit in (a, b, b + a - r)],
    )
    row_sum = proof.step("Take $k = t$.", sum_claim, limits, prefix(t))
    proof.conclude(COMBINE_STEPS, binary, prefix, row_sum)


supply = language.family("c", (1, t), integer=True)
remaining = language.family("u", (1, t), integer=True)
is_residual = each(j, 1, t, equal(remaining(j), s(j) - row(j)))


@lemma(
    "a greedy row preserves the order of the demands",
    is_valid_row,
    is_descending(s, t),
    is_residual,
    shows=is_descending(remaining, t),
)
def order_invariant(proof: Proof, descending: Fact, remainder: Fact) -> None:
    """Column $j$ has demand $s_j$ before a greedy row of $r$ ones, and $u_j$ after it."""
    proof.conclude(
        "Adjacent columns could change order only if they were tied and only the first received a "
        "one. But within the tied block the row serves the last columns.",
        descending,
        remainder,
        remainder(j + 1),
        tied_block(),
        tied_block(j + 1),
    )


def _is_dominated(demands: Term, supplies: Term) -> Formula:
    """Return the formula that no prefix sum of ``demands`` exceeds that of ``supplies``, over j."""
    return each(k, 0, t, total(j, 1, k, demands) <= total(j, 1, k, supplies))


@lemma(
    "a greedy row preserves the Gale-Ryser condition",
    is_valid_row,
    is_descending(s, t),
    is_descending(supply, t),
    each(k, 0, t, total(j, 1, k, s(j)) <= minimum(r, k) + total(j, 1, k, supply(j))),
    is_residual,
    shows=_is_dominated(remaining(j), supply(j)),
)
def dominance_invariant(
    proof: Proof, descending: Fact, supply_order: Fact, dominated: Fact, remainder: Fact
) -> None:
    """This is the key lemma. Column $j$ has demand $s_j$ before a greedy row of $r$ ones, and $u_j$
    after it; the later rows, left-justified, supply $c_j$. For a left-justified row, the claim
    would restate H4. The greedy row differs from that row only inside the tied block. There the
    demands differ by at most 1 and the supply is non-increasing, so the cumulative supply minus
    demand first increases and then decreases: its minimum is at an end of the block."""
    surplus = supply(j) - remaining(j)
    slack = add_description(
        r"The slack $\sigma_k$ is the supply minus the remaining demand in the first $k$ columns. "
        "We show that it is non-negative.",
        abbreviation("slack", r"\sigma_{#1}", total(j, 1, k, surplus), k),
    )
    limits = _derive_block_limits(proof, descending)
    prefix = proof.step(
        "Subtract the row's prefix sums from those of the demands.",
        each(k, 0, t, equal(total(j, 1, k, remaining(j)), total(j, 1, k, s(j)) - prefix_ones)),
        descending,
        greedy_row(),
        remainder,
        termwise(each(j, 1, k, equal(remaining(j), s(j) - row(j)))),
    )
    before = proof.step(
        r"For $k \le a$ the row has $k$ ones in the first $k$ columns, which offsets $\min(r, k)$ "
        "in H4.",
        each(k, 0, a, slack(k) >= 0),
        prefix,
        dominated,
        limits,
    )
    after = proof.step(
        r"For $k \ge b$ it has all $r$ ones there, which again offsets $\min(r, k)$ in H4.",
        each(k, b, t, slack(k) >= 0),
        prefix,
        dominated,
        limits,
    )
    block_demand = proof.step(
        "A column of the block had demand $v$, and received at most a single one.",
        each(j, a + 1, b, between(v - 1, remaining(j), v)),
        remainder,
        descending,
        tied_block(),
    )

    def split_slack(first: Term, last: Term) -> Theorem:
        return split(last, a=1, l=first, f=lambda j: supply(j) - remaining(j))

    start_bound = proof.step(
        "Let column $k$ of the block have supply at least $v$. The supply is non-increasing, so "
        r"$c_j \ge v \ge u_j$ for $a < j \le k$, and the slack is non-decreasing from $a$ to $k$.",
        each(k, a + 1, b, language.implies(supply(k) >= v, slack(k) >= slack(a))),
        limits,
        block_demand,
        supply_order,
        descends(k, l=j, f=supply),
        termwise(each(j, a + 1, k, surplus >= 0)),
        split_slack(a, k),
    )
    end_bound = proof.step(
        r"Otherwise its supply is at most $v - 1$, so $c_j \le v - 1 \le u_j$ for $k < j \le b$, "
        "and the slack is non-increasing from $k$ to $b$.",
        each(k, a + 1, b, language.implies(supply(k) < v, slack(k) >= slack(b))),
        limits,
        block_demand,
        supply_order,
        descends(j, l=k, f=supply),
        termwise(each(j, k + 1, b, surplus <= 0)),
        split_slack(k, b),
    )
    inside = proof.step(
        "In both cases the slack is at least its value at an end of the block, which is "
        "non-negative.",
        each(k, a + 1, b, slack(k) >= 0),
        limits,
        start_bound,
        end_bound,
        before(a),
        after(b),
    )
    proof.conclude("Every $k$ lies before the block, in it or after it.", before, inside, after)


@proves(papers.SUFFICIENCY)
def sufficiency(proof: Proof, in_range: Fact, descending: Fact, majorised: Fact) -> None:
    """Compare the remaining demand of the columns with the supply of the later rows. Initially, by
    H4, no prefix sum of the demand exceeds that of the supply. A greedy row preserves this
    invariant. After the last row the supply is zero, and hence so is the demand."""
    demand, cell = greedy_table
    supplies = add_description(
        "The supply $c_{i,j}$ is the number of ones that the rows after row $i$ would have in "
        "column $j$ if they were left-justified.",
        abbreviation("c", "c_{#1,#2}", total(ell, i + 1, n, at_least(rows(ell), j)), i, j),
    )
    binary_claim, row_sums, column_sums = get_conjuncts(proof)

    def get_demand(row_number: TermLike) -> Row:
        return lambda column: demand(row_number, column)

    next_row: dict[str, Term | Row] = {"s": get_demand(i), "u": get_demand(i + 1), "r": rows(i + 1)}
    in_order = proof.induct(
        "By induction on $i$, the demands are non-increasing: this holds initially, and a greedy "
        "row preserves their order.",
        each(i, 0, n, is_descending(get_demand(i), t)),
        in_range(i + 1),
        order_invariant(**next_row),
        base=descending,
    )
    greedy_rows = in_range, in_order(i - 1), greedy_row(s=get_demand(i - 1), r=rows(i))
    binary = proof.step("Hence each greedy row is binary.", binary_claim, greedy_rows)
    row_fact = proof.step("Likewise, row $i$ has $r_i$ ones.", row_sums, greedy_rows)
    residual = proof.induct(
        "It remains to verify the column sums. By induction on $m$, the demand of a column is its "
        "prescribed sum minus the ones assigned to it.",
        each(m, 0, n, each(j, 1, t, equal(demand(m, j), s(j) - total(i, 1, m, cell(i, j))))),
    )
    balance = proof.step(
        "The row sums and the column sums have equal totals, so the final demands sum to zero.",
        equal(total(j, 1, t, demand(n, j)), 0),
        residual(n),
        termwise(each(j, 1, t, equal(demand(n, j), s(j) - total(i, 1, n, cell(i, j))))),
        swap(n, l=1, f=cell),
        termwise(row_fact),
    )
    supply_order = proof.step(
        "A row that reaches column $j + 1$ reaches column $j$, so the supply is non-increasing.",
        each(i, 0, n, is_descending(lambda j: supplies(i, j), t)),
        termwise(each(ell, i + 1, n, at_least(rows(ell), j) >= at_least(rows(ell), j + 1))),
    )
    supply_step = equal(
        total(j, 1, k, supplies(i - 1, j)), minimum(rows(i), k) + total(j, 1, k, supplies(i, j))
    )
    supply_recurrence = proof.step(
        "Row $i$ contributes 1 to the supply of each of the first $r_i$ columns.",
        each(i, 1, n, each(k, 0, t, supply_step)),
        in_range,
        first_term(n, l=i, f=lambda row_number: at_least(rows(row_number), j)),
        termwise(each(j, 1, k, equal(supplies(i - 1, j), at_least(rows(i), j) + supplies(i, j)))),
        count(k, a=rows(i)),
    )
    start = proof.step(
        "Initially the demands are the column sums, and the supply is the conjugate.",
        _is_dominated(demand(0, j), supplies(0, j)),
        majorised,
        termwise(each(j, 1, k, equal(demand(0, j), s(j)))),
    )
    dominated = proof.induct(
        "By induction on $i$, the supply dominates the demand, since a greedy row preserves this.",
        each(i, 0, n, _is_dominated(demand(i, j), supplies(i, j))),
        in_range(i + 1),
        in_order(i),
        supply_order(i + 1),
        supply_recurrence(i + 1),
        dominance_invariant(c=lambda j: supplies(i + 1, j), **next_row),
        base=start,
    )
    final_bound = proof.step(
        "After the last row the supply is zero.",
        each(k, 0, t, total(j, 1, k, demand(n, j)) <= 0),
        dominated(n),
        termwise(each(j, 1, k, equal(supplies(n, j), 0))),
    )
    nonpositive = proof.induct(
        "Hence the first demand is non-positive, and by monotonicity so are the others.",
        each(j, 1, t, demand(n, j) <= 0),
        in_order(n),
        base=final_bound(1),
    )
    zero_demand = proof.step(
        "They sum to zero, so all are zero.",
        each(m, 1, t, equal(demand(n, m), 0)),
        nonpositive,
        nonpositive(m),
        balance,
        final_bound(m - 1),
        part_of_sum(l=m, f=lambda j: -demand(n, j)),
    )
    column_fact = proof.step(
        "Hence each column has its prescribed sum.", column_sums, zero_demand(j), residual(n)
    )
    proof.conclude(COMBINE_STEPS, binary, row_fact, column_fact)
