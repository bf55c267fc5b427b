"""The classical results on majority votes of independent and of dependent voters. Trusted."""

from .. import notation
from ..language import abbreviation, at_least, between, both, each, family, implies, total
from ..notation import T, add_description, ell, i, is_binary, j, m, mass, n, p, r, t, tail, u
from ..statement import Statement
from ..terms import Formula, Term, equal, to_term
from . import papers
from .papers import HALF, accuracies, c, columns, get_cyclic_entry, has_means, rows

# Juries of independent voters

jury = add_description(
    "$M_m$ is the accuracy of the majority of $2m + 1$ independent voters of accuracy $p$.",
    abbreviation("M", "M_{#1}", tail(2 * m + 1, m + 1, p), m),
)
is_competent = both(to_term(HALF) < p, p < 1)

LARGER_JURY = Statement(
    "condorcet, a larger jury is better",
    [is_competent, both(to_term(0) <= m, m < ell)],
    jury(m) < jury(ell),
    {"p": "3/5", "m": 1, "l": 2},
)
EXCEEDS_ONE_VOTER = Statement(
    "condorcet, a jury beats one voter", [is_competent, m >= 1], jury(m) > p, {"p": "3/5", "m": 1}
)
JURY_LIMIT = Statement(
    "condorcet, the limit",
    [is_competent, m >= 0],
    between(0, 1 - jury(m), 4 * p * (1 - p) / ((2 * m + 1) * (2 * p - 1) ** 2)),
    {"p": "4/5", "m": 2},
)
EVEN_JURY = Statement(
    "even-jury",
    [m >= 1],
    equal(tail(2 * m, m + 1, p) + mass(2 * m, m, p) / 2, tail(2 * m - 1, m, p)),
    {"p": "3/5", "m": 2},
)

# Dependent voters: outcome j is column j of T, and has probability c_j.

is_joint = both(n >= 1, t >= 1), is_binary(T), *papers.is_distribution
JOINT_EXAMPLE = {
    "n": 3,
    "t": 4,
    "T": [[1, 1, 0, 1], [1, 0, 1, 0], [1, 1, 0, 0]],
    "c": ["1/2", "1/5", "1/10", "1/5"],
}
quorum = add_description(
    "$Q_l$ is the probability that at least $l$ voters are correct.",
    abbreviation("Q", "Q_{#1}", total(j, 1, t, c(j) * at_least(u(j), ell)), ell),
)
_QUORUM_EXAMPLE = {**JOINT_EXAMPLE, "p": ["9/10", "3/5", "7/10"], "l": 2}

QUORUM_UPPER_BOUND = Statement(
    "k-out-of-n, the upper bound",
    [*is_joint, has_means(T), both(to_term(0) <= m, m < ell, ell <= n)],
    quorum(ell) <= total(i, m + 1, n, accuracies(i)) / (ell - m),
    {**_QUORUM_EXAMPLE, "l": 3, "m": 1},
)
QUORUM_LOWER_BOUND = Statement(
    "k-out-of-n, the lower bound",
    [*is_joint, has_means(T), both(to_term(1) <= ell, ell <= m, m <= n)],
    quorum(ell) >= (total(i, 1, m, accuracies(i)) - ell + 1) / (m - ell + 1),
    {**_QUORUM_EXAMPLE, "m": 3},
)

is_odd = both(m >= 0, equal(n, 2 * m + 1))
cyclic_majorities = total(j, 1, t, at_least(total(i, 1, n, get_cyclic_entry(i, j)), m + 1))


def _build_pattern_statement(
    name: str, column_condition: Formula, majority_count: Term, column_sums: list[int]
) -> Statement:
    return Statement(
        f"kuncheva, the pattern of {name}",
        [*papers.has_valid_columns, is_odd, each(j, 1, t, column_condition)],
        both(
            is_binary(get_cyclic_entry),
            notation.has_equal_rows(get_cyclic_entry),
            equal(cyclic_majorities, majority_count),
        ),
        {"n": 3, "m": 1, "t": len(column_sums), "r": sum(column_sums) // 3, "s": column_sums},
    )


MAJORITY_LIMITS = Statement(
    "kuncheva, the limits",
    [*is_joint, each(i, 1, n, equal(total(j, 1, t, c(j) * T(i, j)), p)), is_odd],
    between((n * p - m) / (m + 1), quorum(m + 1), n * p / (m + 1)),
    {**JOINT_EXAMPLE, "T": [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]], "m": 1, "p": "3/5"}
    | {"c": ["2/5", "1/5", "1/5", "1/5"]},
)
SUCCESS_PATTERN = _build_pattern_statement(
    "success", implies(columns(j) > 0, equal(columns(j), m + 1)), n * r / (m + 1), [2, 2, 2, 0]
)
FAILURE_PATTERN = _build_pattern_statement(
    "failure",
    implies(columns(j) < n, equal(columns(j), m)),
    (n * r - m * t) / (m + 1),
    [3, 3, 1, 1, 1],
)

# Weighted majorities

weights = family("v", (1, n))
total_weight = add_description(
    "$W$ is the total weight.", abbreviation("W", "W", total(i, 1, n, weights(i)))
)()
are_weights = each(i, 1, n, weights(i) >= 0), total_weight > 0
incorrect_weight = add_description(
    "$T_{i,j}$ is 1 if voter $i$ is correct, so $L_j$ is the weight of the incorrect voters.",
    abbreviation("L", "L_{#1}", total(i, 1, n, weights(i) * (1 - T(i, j))), j),
)
vote_error = add_description(
    "$E$ is the probability that they have at least half of the total weight.",
    abbreviation("E", "E", total(j, 1, t, c(j) * at_least(2 * incorrect_weight(j), total_weight))),
)()
voter_error = add_description(
    "$e_i$ is the probability that voter $i$ is incorrect.",
    abbreviation("e", "e_{#1}", total(j, 1, t, c(j) * (1 - T(i, j))), i),
)
tandem_error = add_description(
    "$e_{i,l}$ is the probability that voters $i$ and $l$ are both incorrect.",
    abbreviation("e", "e_{#1,#2}", total(j, 1, t, c(j) * (1 - T(i, j)) * (1 - T(ell, j))), i, ell),
)
mean_error = total(i, 1, n, weights(i) * voter_error(i))
mean_tandem_error = total(
    i, 1, n, weights(i) * total(ell, 1, n, weights(ell) * tandem_error(i, ell))
)
_WEIGHTED_EXAMPLE = {**JOINT_EXAMPLE, "v": [3, 2, 2]}

FIRST_ORDER = Statement(
    "first-order",
    [*is_joint, *are_weights],
    vote_error <= 2 * mean_error / total_weight,
    _WEIGHTED_EXAMPLE,
)
TANDEM = Statement(
    "tandem",
    [*is_joint, *are_weights],
    vote_error <= 4 * mean_tandem_error / total_weight**2,
    _WEIGHTED_EXAMPLE,
)

nested = add_description(
    "In the nested table $N$, voter $i$ is correct on the first $r_i$ cases.",
    abbreviation("N", "N_{#1,#2}", at_least(rows(i), j), i, j),
)
nested_weight = add_description(
    "$R_j$ is the weight of the voters that are correct on case $j$ of $N$.",
    abbreviation("R", "R_{#1}", total(i, 1, n, weights(i) * nested(i, j)), j),
)

BEST_VOTER = Statement(
    "best-voter",
    [both(n >= 1, t >= 1), *are_weights, between(0, m, t), each(i, 1, n, between(0, rows(i), m))],
    both(
        each(i, 1, n, equal(total(j, 1, t, nested(i, j)), rows(i))),
        total(j, 1, t, at_least(2 * nested_weight(j), total_weight)) <= m,
    ),
    {"n": 3, "t": 5, "m": 4, "r": [3, 4, 2], "v": [2, 3, 2]},
)
