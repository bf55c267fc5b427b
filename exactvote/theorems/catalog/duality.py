"""Weak duality for each kind of certificate: its multipliers bound the score. Trusted.

The statements are for the minimum. For the maximum, negate the scores and the multipliers.
"""

from .. import language
from ..language import abbreviation, between, both, choose, each, exactly, family, minimum, total
from ..notation import Cells, T, add_description, ell, i, j, k, m, n, r, t, u, w
from ..statement import Statement
from ..terms import Formula, Term, to_term
from .classical import JOINT_EXAMPLE, is_joint
from .papers import A, c, columns, dual_function, duals, f, is_distribution, primal_value, y_0

# Ranges and moments

lows = family("a", (1, n))
highs = family("b", (1, n))
range_bound = total(i, 1, n, minimum(duals(i) * lows(i), duals(i) * highs(i)))


def has_ranges(table: Cells) -> Formula:
    """Return the formula that the mean of row i of ``table`` lies in [a_i, b_i]."""
    return each(i, 1, n, between(lows(i), total(j, 1, t, c(j) * table(i, j)), highs(i)))


_RANGE_EXAMPLE = {**JOINT_EXAMPLE, "a": ["4/5", "3/5", "7/10"], "b": ["9/10", "7/10", "4/5"]}

RANGE_DUAL = Statement(
    "range-duality, any features",
    [n >= 1, *is_distribution, has_ranges(A), each(j, 1, t, dual_function(j) <= f(j))],
    y_0 + range_bound <= primal_value,
    {**_RANGE_EXAMPLE, "A": JOINT_EXAMPLE["T"], "f": [1, 1, 0, 0]}
    | {"y_0": "-1/2", "y": ["1/2", "1/2", "1/2"]},
)

moment_lows, moment_highs, moment_duals = (family(name, (1, m)) for name in "LUz")
moment_kernel = add_description(
    "$H(k, r)$ is the probability that $r$ distinct random voters all lie in a given set of $k$.",
    abbreviation("H", "H(#1, #2)", choose(k, r) / choose(n, r), k, r),
)
moment = add_description(
    "The moment $M_r$ is the probability that $r$ distinct random voters are all correct.",
    abbreviation("M", "M_{#1}", total(j, 1, t, c(j) * moment_kernel(u(j), r)), r),
)
max_dual = add_description(
    "For non-increasing $y_i$, $G_k$ is the maximum of the dual function given $k$ correct voters.",
    abbreviation(
        "G",
        "G_{#1}",
        y_0 + total(i, 1, k, duals(i)) + total(r, 1, m, moment_duals(r) * moment_kernel(k, r)),
        k,
    ),
)
moment_bound = total(
    r, 1, m, minimum(moment_duals(r) * moment_lows(r), moment_duals(r) * moment_highs(r))
)

MOMENT_DUAL = Statement(
    "range-duality, accuracies and moments",
    [
        *is_joint,
        has_ranges(T),
        between(0, m, n),
        each(r, 1, m, between(moment_lows(r), moment(r), moment_highs(r))),
        each(i, 1, n - 1, duals(i) >= duals(i + 1)),
        each(k, 0, n, max_dual(k) <= w(k)),
    ],
    y_0 + range_bound + moment_bound <= total(j, 1, t, c(j) * w(u(j))),
    {**_RANGE_EXAMPLE, "m": 2, "L": [0, "1/2"], "U": [1, "3/5"], "w": [0, 0, 1, 1]}
    | {"y_0": -1, "y": [1, 1, 1], "z": [0, -1]},
)

# Weights

W, s = language.integers("W s")
(penalty,) = language.reals("P")
weights = family("v", (1, n), integer=True)
weight_profile = family("w", (0, W))
correct_weight = add_description(
    "$T_{i,j}$ is 1 if voter $i$ is correct, so $R_j$ is the weight of the correct voters.",
    abbreviation("R", "R_{#1}", total(i, 1, n, weights(i) * T(i, j)), j),
)
knapsack = add_description(
    "For large $P$, $K_{i,s}$ is the maximum sum of multipliers over the subsets of the first $i$ "
    "voters with weight exactly $s$, and is very negative if there is no such subset. The two "
    "branches exclude and include voter $i$.",
    language.recursion(
        "K",
        "K_{#1,#2}",
        (i, s),
        penalty * (exactly(s, 0) - 1),
        lambda previous: language.maximum(previous(s), previous(s - weights(i)) + duals(i)),
        integer=False,
    ),
)

WEIGHT_DUAL = Statement(
    "weight-duality",
    [
        *is_joint,
        has_ranges(T),
        each(i, 1, n, weights(i) >= 0),
        total(i, 1, n, weights(i)) <= W,
        each(s, 0, W, y_0 + knapsack(n, s) <= weight_profile(s)),
    ],
    y_0 + range_bound <= total(j, 1, t, c(j) * weight_profile(correct_weight(j))),
    {**_RANGE_EXAMPLE, "v": [2, 1, 1], "W": 4, "w": [0, 0, "1/2", 1, 1], "P": 10}
    | {"y_0": "-1/2", "y": ["1/2", "1/2", "1/2"]},
)

# Unlabelled votes: variable j is one possible label of the vote pattern s_j.

pattern_duals = family("z", (1, m))
pattern_frequency = add_description(
    "$d_k$ is the proportion of cases with pattern $k$, which is observed without labels.",
    abbreviation("d", "d_{#1}", total(j, 1, t, c(j) * exactly(columns(j), k)), k),
)

AUDIT_DUAL = Statement(
    "audit-duality",
    [
        both(n >= 1, m >= 1),
        each(j, 1, t, between(1, columns(j), m)),
        *is_distribution,
        has_ranges(T),
        each(j, 1, t, pattern_duals(columns(j)) <= f(j) - total(i, 1, n, duals(i) * T(i, j))),
    ],
    range_bound + total(k, 1, m, pattern_duals(k) * pattern_frequency(k)) <= primal_value,
    {"n": 3, "t": 4, "m": 2, "s": [1, 1, 2, 2], "T": [[1, 0, 1, 0], [1, 0, 1, 0], [1, 0, 0, 1]]}
    | {"c": ["1/2", "1/10", "3/10", "1/10"], "f": [1, 0, 1, 0], "y": ["1/2", "1/2", 0], "z": [0, 0]}
    | {"a": ["7/10", "7/10", "1/2"], "b": ["9/10", "9/10", "7/10"]},
)

# Extremal tables

variables = family("x", (1, t), integer=True)
matrix = family("A", (1, n), (1, t), integer=True)
rhs = family("b", (1, n), integer=True)
cut_weights = family("U", (1, n), (1, n))
_combined_entry = total(ell, 1, i - 1, cut_weights(i, ell) * matrix(ell, j))
_combined_rhs = total(ell, 1, i - 1, cut_weights(i, ell) * rhs(ell))


def satisfies_row(row: Term) -> Formula:
    """Return the formula that the variables satisfy inequality number ``row``."""
    return total(j, 1, t, matrix(row, j) * variables(j)) >= rhs(row)


CUT_DUAL = Statement(
    "table-duality, rounded cuts",
    [
        between(1, m, n),
        each(j, 1, t, variables(j) >= 0),
        each(i, 1, m, satisfies_row(i)),
        each(i, m + 1, n, each(ell, 1, i - 1, cut_weights(i, ell) >= 0)),
        each(i, m + 1, n, each(j, 1, t, matrix(i, j) >= _combined_entry)),
        each(i, m + 1, n, rhs(i) < _combined_rhs + 1),
        each(i, 1, n, duals(i) >= 0),
        each(j, 1, t, total(i, 1, n, duals(i) * matrix(i, j)) <= f(j)),
    ],
    total(i, 1, n, duals(i) * rhs(i)) <= total(j, 1, t, f(j) * variables(j)),
    {"n": 2, "m": 1, "t": 2, "x": [2, 1], "A": [[2, 2], [1, 1]], "b": [3, 2]}
    | {"U": [[0, 0], ["1/2", 0]], "y": [0, 1], "f": [1, 1]},
)

low, high = language.integers("a b")
total_ones = add_description(
    "$S$ is the number of ones.", abbreviation("S", "S", total(j, 1, t, columns(j)))
)()


LINE_DUAL = Statement(
    "table-duality, a line",
    [
        both(t >= 1, to_term(0) <= low, low < high, high <= n),
        both(to_term(0) <= ell, ell <= m, m <= n),
        each(j, 1, t, between(ell, columns(j), m)),
        each(k, ell, m, (high - low) * w(k) >= (high - k) * w(low) + (k - low) * w(high)),
    ],
    (high - low) * total(j, 1, t, w(columns(j)))
    >= (high * t - total_ones) * w(low) + (total_ones - low * t) * w(high),
    {"n": 3, "t": 4, "a": 1, "b": 3, "l": 0, "m": 3, "s": [3, 2, 1, 1], "w": [0, 0, 1, 1]},
)
