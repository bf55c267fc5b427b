"""Proofs that the cyclic table has equal row sums, and any valid column sums."""

from .. import notation
from ..catalog import papers
from ..catalog.papers import a, columns, has_valid_sizes, rows, s
from ..language import at_least, between, both, each, total
from ..notation import cyclic, i, is_binary, j, k, m, n, r, t
from ..prover.script import Proof, lemma, proves
from ..prover.tactics import Fact, nonnegative, termwise
from ..terms import equal, to_term
from .helpers import COMBINE_STEPS, get_conjuncts
from .sums import count, part_of_sum

stop, wraps, cell = notation.define_cyclic_table(rows, t)
_remainder_range = to_term(0) <= s, s < t
_row_sums = each(i, 1, n, equal(total(j, 1, t, cell(i, j)), rows(i)))
_column_sums = each(j, 1, t, equal(total(i, 1, n, cell(i, j)), a + at_least(s, j)))


@lemma(
    "the margins of the cyclic table",
    both(n >= 1, t >= 1),
    each(i, 1, n, between(0, rows(i), t)),
    both(equal(total(i, 1, n, rows(i)), a * t + s), *_remainder_range),
    shows=both(is_binary(cell), _row_sums, _column_sums),
)
def cyclic_margins(proof: Proof, in_range: Fact) -> None:
    """Row $i$ is assigned $r_i$ ones. Dividing their total by the number $t$ of columns gives
    quotient $a$ and remainder $s$."""
    wrap_count = total(i, 1, m, wraps(i))
    offset = stop(i)
    offset_range = proof.induct(
        "By induction on $i$, each $z_i$ is a residue modulo $t$.",
        each(i, 0, n, to_term(0) <= offset, offset < t),
        in_range(i + 1),
    )
    binary = proof.step(
        "A row has at most $t$ ones, so no entry is assigned twice.",
        is_binary(cell),
        in_range,
        offset_range(i - 1),
    )
    row_sums = proof.step(
        "Row $i$ sums to $z_i - z_{i-1} + t e_i$.",
        _row_sums,
        offset_range(i),
        offset_range(i - 1),
        count(t, a=stop(i)),
        count(t, a=stop(i - 1)),
    )
    column_sum = at_least(stop(m), j) + wrap_count
    partial_sums = proof.induct(
        "By induction on $m$: a column receives a one in every complete cycle, and another if the "
        "final, incomplete cycle reaches it.",
        each(m, 0, n, each(j, 1, t, equal(total(i, 1, m, cell(i, j)), column_sum))),
    )
    running_total = proof.induct(
        "Count the ones in the first $m$ rows, by induction on $m$.",
        each(m, 0, n, equal(stop(m) + t * wrap_count, total(i, 1, m, rows(i)))),
    )
    total_wraps = total(i, 1, n, wraps(i))
    quotient = proof.step(
        "At $m = n$ this is the Euclidean division of the total by $t$, whose quotient is unique.",
        equal(total_wraps, a),
        running_total(n),
        offset_range(n),
        nonnegative(t, total_wraps - a - 1),
        nonnegative(t, a - total_wraps - 1),
    )
    remainder = proof.step("So is its remainder.", equal(stop(n), s), running_total(n), quotient)
    column_sums = proof.step(
        "Substitute both into the column sums.", _column_sums, partial_sums(n), quotient, remainder
    )
    proof.conclude(COMBINE_STEPS, binary, row_sums, column_sums)


@lemma(
    "the cyclic table with equal rows",
    has_valid_sizes,
    both(equal(n * r, a * t + s), *_remainder_range),
    shows=both(
        is_binary(cyclic),
        notation.has_equal_rows(cyclic),
        each(j, 1, t, equal(notation.cyclic_column(j), a + at_least(s, j))),
    ),
)
def cyclic_table(proof: Proof) -> None:
    proof.conclude(
        "Take $r$ ones in every row, and hence $nr$ in total.",
        [cyclic_margins(*indices, r=lambda _: r) for indices in ((i, j), (j,))],
    )


@proves(papers.EQUAL_ROWS_TABLE)
def equal_rows_table(proof: Proof, in_range: Fact) -> None:
    """Apply the lemma on the margins of the cyclic table, with rows and columns exchanged. The row
    sums differ by at most 1, and are equal because $n$ divides $nr$."""
    transposed = [
        cyclic_margins(*indices, n=t, t=n, r=columns, a=r, s=0) for indices in ((j, i), (i,))
    ]
    binary, row_sums, column_sums = get_conjuncts(proof)
    steps = [
        proof.step(reason, claim, in_range, transposed)
        for reason, claim in (
            ("A column has at most $n$ ones, so no entry is assigned twice.", binary),
            ("The $nr$ ones form exactly $r$ complete cycles of the $n$ rows.", row_sums),
            ("Column $j$ is assigned $s_j$ ones.", column_sums),
        )
    ]
    proof.conclude(COMBINE_STEPS, steps)


@proves(papers.EQUAL_ROWS)
def equal_rows(proof: Proof, in_range: Fact) -> None:
    r"""The conjugate of $n$ rows of $r$ ones is $n$ in the first $r$ columns and 0 in the others,
    so its prefix sums are $n \min(r, k)$. The first $k$ columns contain at most $n$ ones each, and
    at most $nr$ in total."""
    prefix = total(j, 1, k, columns(j))
    cap_bound = proof.step(
        r"Sum the bounds $s_j \le n$.",
        each(k, 0, t, prefix <= n * k),
        in_range,
        termwise(each(j, 1, k, columns(j) <= n)),
    )
    total_bound = proof.step(
        "The remaining column sums are non-negative.",
        each(k, 0, t, prefix <= n * r),
        in_range,
        part_of_sum(l=k, f=columns),
    )
    proof.conclude("Take the minimum of the two bounds.", cap_bound, total_bound)
