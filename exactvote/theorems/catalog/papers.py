"""The true statements of the two papers, with all their hypotheses and no proofs. Trusted.

The journal paper is Hajdu, Hajdu, Jónás, Kovács and Tomán, *Generalizing the majority voting
scheme to spatially constrained voting* (2013). The conference paper is Kovács, Tomán, Jónás,
Hajdu and Hajdu, *Generalizing the majority voting scheme to conditional voting*. Their profile
p_{n,k} is w_k here, and ``registry`` gives the source of each statement.
A statement omits the hypothesis 0 <= w_k <= 1 if it holds without it.
"""

from fractions import Fraction

from .. import language, notation
from ..language import abbreviation, between, both, each, family, iff, implies, minimum, total
from ..notation import T, add_description, ell, i, is_table, j, k, m, n, p, q, r, t, u, w, x, y
from ..statement import Statement
from ..terms import Formula, Term, TermLike, Variable, equal, to_term

HALF = Fraction(1, 2)
_TABLE_EXAMPLE = {"n": 3, "t": 4, "r": 2, "T": [[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0]]}

accuracies = family("p", (1, n))

# Independent voters


outcome_mass = notation.define_outcome_probability(accuracies(i))
iid_mass = notation.define_outcome_probability(p)
independent_pmf = notation.define_count_pmf(accuracies(i))
_outcome_score = w(notation.correct_count(n, j))
outcome_sum = total(j, 1, notation.outcome_count(n), outcome_mass(n, j) * _outcome_score)


def build_independent_example(voter_count: int) -> dict[str, object]:
    """Return an example of ``ANY_ACCURACIES``: a majority of ``voter_count`` unequal voters."""
    return {
        "n": voter_count,
        "w": [int(2 * count > voter_count) for count in range(voter_count + 1)],
        "p": [Fraction(voter, voter + 1) for voter in range(1, voter_count + 1)],
    }


ANY_ACCURACIES = Statement(
    "lemma-3.1, any accuracies",
    [n >= 1],
    equal(outcome_sum, total(k, 0, n, w(k) * independent_pmf(n, k))),
    build_independent_example(3),
)
EQUAL_ACCURACIES = Statement(
    "lemma-3.1, equal accuracies",
    [n >= 1],
    equal(total(j, 1, notation.outcome_count(n), iid_mass(n, j) * _outcome_score), q),
    build_independent_example(3) | {"p": "3/5"},
)
LINEAR_PROFILE = Statement(
    "prop-3.1",
    [n >= 1, notation.is_linear],
    equal(q, p),
    {"n": 3, "p": "3/5", "w": [0, "1/3", "2/3", 1]},
)
ABOVE_LINEAR = Statement(
    "cor-3.1",
    [n >= 1, between(0, p, 1), each(k, 0, n, w(k) >= k / n)],
    q >= p,
    {"n": 3, "p": "2/5", "w": [0, "1/2", "3/4", 1]},
)
is_paired = (
    each(k, 0, n, implies(2 * k <= n, w(k) + w(n - k) >= 1)),
    each(k, 0, n, implies(2 * k <= n, w(n - k) >= (n - k) / n)),
)
PAIRED_PROFILE = Statement(
    "thm-3.1",
    [n >= 1, between(HALF, p, 1), *is_paired],
    q >= p,
    {"n": 3, "p": "3/5", "w": [0, "1/4", "3/4", 1]},
)
MAJORITY = Statement(
    "cor-3.2",
    [
        both(m >= 0, equal(n, 2 * m + 1)),
        between(HALF, p, 1),
        each(k, 0, n, equal(w(k), language.at_least(k, m + 1))),
    ],
    q >= p,
    {"n": 3, "m": 1, "p": "3/5", "w": [0, 0, 1, 1]},
)
INCREASING_TAIL = Statement(
    "lemma-3.2",
    [between(1, ell, t), both(to_term(0) <= x, x < y, y <= 1)],
    notation.tail(t, ell, x) < notation.tail(t, ell, y),
    {"t": 3, "l": 2, "x": "1/2", "y": "3/5"},
)
(free_q,) = language.reals("q")
REPEATED_RUNS = Statement(
    "thm-3.2",
    [between(1, ell, t), between(0, p, 1), between(0, free_q, 1)],
    iff(notation.tail(t, ell, free_q) >= notation.tail(t, ell, p), free_q >= p),
    {"t": 2, "l": 2, "p": "3/5", "q": "81/125"},
)

# Tables with r ones in each row

k_0, k_1, k_2, a, s = language.integers("k_0 k_1 k_2 a s")
cyclic_expectation = total(j, 1, t, w(notation.cyclic_column(j)))
cyclic_all_correct = language.product(j, 1, t, w(notation.cyclic_column(j)))
has_valid_sizes = both(n >= 1, t >= 1, to_term(0) <= r, r <= t)


def _build_attainment_claim(claim: Formula) -> Formula:
    table = notation.cyclic
    return both(notation.is_binary(table), notation.has_equal_rows(table), claim)


def _build_ratio_attainment(name: str, index: Variable, example: dict[str, object]) -> Statement:
    return Statement(
        name,
        [has_valid_sizes, index >= 1, equal(t * index, n * r)],
        _build_attainment_claim(equal(cyclic_expectation, n * r * w(index) / index)),
        example,
    )


LINEAR_TABLE = Statement(
    "prop-4.1",
    [*is_table, notation.is_linear],
    equal(notation.expected_correct, r),
    {**_TABLE_EXAMPLE, "w": [0, "1/3", "2/3", 1]},
)
SUCCESS_BOUND = Statement(
    "thm-4.1, the bound",
    [*is_table, equal(w(0), 0), between(1, k_1, n), each(k, 1, n, w(k) / k <= w(k_1) / k_1)],
    notation.expected_correct <= n * r * w(k_1) / k_1,
    {**_TABLE_EXAMPLE, "w": [0, 0, 1, 1], "k_1": 2},
)
SUCCESS_ATTAINED = _build_ratio_attainment(
    "thm-4.1, attainment", k_1, {"n": 3, "t": 3, "r": 2, "w": [0, 0, 1, 1], "k_1": 2}
)
FAILURE_BOUND = Statement(
    "thm-4.2, the bound",
    [*is_table, equal(w(0), 0), between(1, k_2, n), each(k, 1, n, w(k) / k >= w(k_2) / k_2)],
    notation.expected_correct >= n * r * w(k_2) / k_2,
    {**_TABLE_EXAMPLE, "w": [0, "1/4", 1, 1], "k_2": 1},
)
FAILURE_ATTAINED = _build_ratio_attainment(
    "thm-4.2, attainment", k_2, {"n": 3, "t": 6, "r": 2, "w": [0, "1/4", 1, 1], "k_2": 1}
)

is_division = both(equal(n * r, a * t + s), a >= 1, to_term(0) <= s, s < t)
balanced_value = add_description(
    "$M$ is the probability that all decisions are correct if $s$ columns have $a + 1$ ones and "
    "the others have $a$.",
    abbreviation("M", "M", (a / n) ** (t - s) * ((a + 1) / n) ** s),
)()
is_balanced = each(j, 1, t, between(a, u(j), a + 1))
_LINEAR_EXAMPLE = {"w": [0, "1/3", "2/3", 1], "a": 1, "s": 2}

BALANCED_BOUND = Statement(
    "thm-4.3, the bound and its equality case",
    [*is_table, notation.is_linear, is_division],
    both(
        notation.all_correct <= balanced_value,
        iff(equal(notation.all_correct, balanced_value), is_balanced),
    ),
    {**_TABLE_EXAMPLE, "T": [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]], **_LINEAR_EXAMPLE},
)
BALANCED_ATTAINED = Statement(
    "thm-4.3, attainment",
    [has_valid_sizes, notation.is_linear, is_division],
    _build_attainment_claim(equal(cyclic_all_correct, balanced_value)),
    {"n": 3, "t": 4, "r": 2, **_LINEAR_EXAMPLE},
)
PRODUCT_BOUND = Statement(
    "thm-4.4, the bound",
    [
        *is_table,
        equal(w(0), 0),
        each(k, 1, n, w(k) > 0),
        between(1, k_0, n),
        each(k, 1, n, w(k) ** k_0 <= w(k_0) ** k),
    ],
    notation.all_correct**k_0 <= w(k_0) ** (n * r),
    {
        **_TABLE_EXAMPLE,
        "T": [[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1]],
        "w": [0, "1/4", "1/2", "3/4"],
        "k_0": 3,
    },
)
PRODUCT_ATTAINED = Statement(
    "thm-4.4, attainment",
    [has_valid_sizes, k_0 >= 1, equal(t * k_0, n * r)],
    _build_attainment_claim(equal(cyclic_all_correct**k_0, w(k_0) ** (n * r))),
    {"n": 3, "t": 3, "r": 2, "w": [0, "1/2", "3/4", "1/2"], "k_0": 2},
)

# Adding a voter

d = family("d", (0, n))
v = family("v", (0, n + 1))
q_old = add_description(
    r"$q_{\mathrm{old}}$ is the accuracy of the $n$ voters.",
    abbreviation("old", r"q_{\mathrm{old}}", total(k, 0, n, d(k) * w(k))),
)()
q_new = add_description(
    r"$q_{\mathrm{new}}$ is the accuracy with a new voter that is correct with probability $p$.",
    abbreviation(
        "new", r"q_{\mathrm{new}}", total(k, 0, n, d(k) * ((1 - p) * v(k) + p * v(k + 1)))
    ),
)()
loss = add_description(
    "$N$ is the loss of accuracy if the new voter is always incorrect.",
    abbreviation("N", "N", total(k, 0, n, d(k) * (w(k) - v(k)))),
)()
sensitivity = add_description(
    "$D$ is the difference in accuracy between an always correct and an always incorrect new "
    "voter.",
    abbreviation("D", "D", total(k, 0, n, d(k) * (v(k + 1) - v(k)))),
)()
is_interlaced = each(k, 0, n, between(v(k), w(k), v(k + 1)))
_NEW_VOTER_EXAMPLE = {
    "n": 2,
    "d": ["1/10", "3/10", "3/5"],
    "w": [0, "1/2", 1],
    "v": [0, 0, 1, 1],
    "p": "3/4",
}

BREAK_EVEN = Statement(
    "prop-5.1, the threshold",
    [sensitivity > 0],
    iff(q_new >= q_old, p >= loss / sensitivity),
    _NEW_VOTER_EXAMPLE,
)
THRESHOLD_RANGE = Statement(
    "prop-5.1, its range",
    [each(k, 0, n, d(k) >= 0), is_interlaced],
    both(between(0, loss, sensitivity), implies(equal(sensitivity, 0), equal(q_new, q_old))),
    _NEW_VOTER_EXAMPLE,
)

# Gale and Ryser

rows = family("r", (1, n), integer=True)
columns = family("s", (1, t), integer=True)
conjugate = add_description(
    r"The conjugate $r^{\ast}_j$ counts the rows with at least $j$ ones. It is the sum of column "
    "$j$ when every row is left-justified.",
    abbreviation("conjugate", r"r^{\ast}_{#1}", total(i, 1, n, language.at_least(rows(i), j)), j),
)
is_majorised = each(k, 0, t, total(j, 1, k, columns(j)) <= total(j, 1, k, conjugate(j)))
has_equal_totals = equal(total(j, 1, t, columns(j)), total(i, 1, n, rows(i)))
greedy_table = notation.define_greedy_table(rows, columns, t)
_MARGINS_EXAMPLE = {"n": 3, "t": 4, "r": [3, 1, 2], "s": [2, 2, 1, 1]}


def _has_margins(
    table: notation.Cells, row_sums: notation.Row, column_sums: notation.Row
) -> list[Formula]:
    return [
        notation.is_binary(table),
        each(i, 1, n, equal(total(j, 1, t, table(i, j)), row_sums(i))),
        each(j, 1, t, equal(total(i, 1, n, table(i, j)), column_sums(j))),
    ]


NECESSITY = Statement(
    "gale-ryser, necessity",
    [both(n >= 1, t >= 1), *_has_margins(T, rows, columns)],
    both(is_majorised, has_equal_totals),
    {**_MARGINS_EXAMPLE, "T": [[1, 1, 0, 1], [0, 1, 0, 0], [1, 0, 1, 0]]},
)
SUFFICIENCY = Statement(
    "gale-ryser, sufficiency",
    [
        both(n >= 1, t >= 1),
        each(i, 1, n, between(0, rows(i), t)),
        notation.is_descending(columns, t),
        is_majorised,
        has_equal_totals,
    ],
    both(*_has_margins(greedy_table.cell, rows, columns)),
    _MARGINS_EXAMPLE,
)
_cyclic_by_columns = notation.define_cyclic_table(columns, n, notation.BY_COLUMNS)
has_valid_columns = (
    has_valid_sizes,
    each(j, 1, t, between(0, columns(j), n)),
    equal(total(j, 1, t, columns(j)), n * r),
)
_COLUMNS_EXAMPLE = {"n": 3, "t": 4, "r": 2, "s": [2, 3, 0, 1]}


def get_cyclic_entry(row: TermLike, column: TermLike) -> Term:
    """Return the entry at ``row`` and ``column`` of the cyclic table with column sums s."""
    return _cyclic_by_columns.cell(column, row)


EQUAL_ROWS_TABLE = Statement(
    "equal-rows, the table",
    has_valid_columns,
    both(*_has_margins(get_cyclic_entry, lambda _: r, columns)),
    _COLUMNS_EXAMPLE,
)
EQUAL_ROWS = Statement(
    "equal-rows, Gale and Ryser's condition",
    has_valid_columns,
    each(k, 0, t, total(j, 1, k, columns(j)) <= n * minimum(r, k)),
    _COLUMNS_EXAMPLE,
)

# Linear programs

c = family("c", (1, t))
f = family("f", (1, t))
A = family("A", (1, n), (1, t))
duals = family("y", (1, n))
(y_0,) = language.reals("y_0")
is_distribution = each(j, 1, t, c(j) >= 0), equal(total(j, 1, t, c(j)), 1)
dual_function = add_description(
    "$g_j$ is the dual function at outcome $j$.",
    abbreviation("g", "g_{#1}", y_0 + total(i, 1, n, duals(i) * A(i, j)), j),
)
primal_value = total(j, 1, t, c(j) * f(j))
dual_value = y_0 + total(i, 1, n, duals(i) * accuracies(i))


def has_means(table: notation.Cells) -> Formula:
    """Return the formula that row i of ``table`` has mean p_i under the distribution c."""
    return each(i, 1, n, equal(total(j, 1, t, c(j) * table(i, j)), accuracies(i)))


_LP_EXAMPLE = {"n": 2, "t": 4, "p": ["3/4", "1/2"], "c": [0, "1/2", "1/4", "1/4"]}
_PATTERNS = [[0, 1, 0, 1], [0, 0, 1, 1]]

LOWER_DUAL = Statement(
    "lp-duality, the minimum",
    [n >= 1, *is_distribution, has_means(A), each(j, 1, t, dual_function(j) <= f(j))],
    dual_value <= primal_value,
    {**_LP_EXAMPLE, "A": _PATTERNS, "f": [0, 0, 0, 1], "y_0": -1, "y": [1, 1]},
)
UPPER_DUAL = Statement(
    "lp-duality, the maximum",
    [n >= 1, *is_distribution, has_means(A), each(j, 1, t, dual_function(j) >= f(j))],
    dual_value >= primal_value,
    {**_LP_EXAMPLE, "A": _PATTERNS, "f": [0, 0, 0, 1], "y_0": 0, "y": [0, 1]},
)

count_pmf = add_description(
    "$d_k$ is the probability that exactly $k$ voters are correct.",
    abbreviation("d", "d_{#1}", total(j, 1, t, c(j) * language.exactly(u(j), k)), k),
)


def build_reduced_constraints(distribution: notation.Row, means: notation.Row) -> list[Formula]:
    """Return the constraints of the reduced LP that link ``distribution`` to the row ``means``."""

    def compute_truncated_mean(limit: Term) -> Term:
        return total(k, 0, n, minimum(k, limit) * distribution(k))

    return [
        each(m, 0, n, total(i, 1, m, means(i)) <= compute_truncated_mean(m)),
        equal(total(i, 1, n, means(i)), total(k, 0, n, k * distribution(k))),
    ]


PROJECTION = Statement(
    "lp-reduction, from a joint table to a distribution",
    [both(n >= 1, t >= 1), notation.is_binary(T), *is_distribution, has_means(T)],
    both(
        each(k, 0, n, count_pmf(k) >= 0),
        equal(total(k, 0, n, count_pmf(k)), 1),
        *build_reduced_constraints(count_pmf, accuracies),
        equal(total(k, 0, n, w(k) * count_pmf(k)), total(j, 1, t, c(j) * w(u(j)))),
    ),
    {**_LP_EXAMPLE, "T": _PATTERNS, "w": [0, "1/2", 1]},
)

histogram = add_description(
    "$D_k$ counts the cases, or columns, with exactly $k$ correct voters.",
    abbreviation("D", "D_{#1}", total(j, 1, t, language.exactly(columns(j), k)), k),
)
transposed_greedy = notation.define_greedy_table(columns, rows, n, notation.BY_COLUMNS)

LIFTING = Statement(
    "lp-reduction, from a distribution to a joint table",
    [
        both(n >= 1, t >= 1),
        each(j, 1, t, between(0, columns(j), n)),
        each(i, 1, n - 1, rows(i) >= rows(i + 1)),
        *build_reduced_constraints(histogram, rows),
    ],
    both(*_has_margins(lambda voter, case: transposed_greedy.cell(case, voter), rows, columns)),
    {"n": 3, "t": 4, "r": [3, 2, 1], "s": [1, 3, 0, 2]},
)
