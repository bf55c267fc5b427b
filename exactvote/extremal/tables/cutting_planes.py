"""Optimize the column counts for any row sums, by Gomory's cutting planes.

Every variable is a nonnegative integer in every table:

- ``k``, from 0 to n, counts the columns with k ones;
- ``n + j``, for 0 < j < n, is the slack in the Gale-Ryser inequality for the j largest row sums;
- ``2n + i`` is the slack in cut i.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from ...certificates.tables import MAX_UNEQUAL_ROWS
from ...errors import LimitError
from ...lp.tableau import OBJECTIVE, ZERO, Tableau, Terms
from ...rational import to_fraction
from .equal_rows import LIMIT_HINT, ColumnCounts, TableObjective

MAX_CUTTING_BITS = 5_000_000  # the size of the tableau, summed over the rounds of one attempt

# Cuts occasionally make the tableau's entries grow without bound; a restart rarely does so too.
_CUTS_PER_ROUND = (8, 200, 3)

type _TableauCut = tuple[Terms, fmpq]  # the weights and the right-hand side


class Cut(NamedTuple):
    """The weighted variables sum to ``least`` plus an integer, hence to at least ``least``."""

    weights: dict[str, Fraction]
    least: Fraction


class Derivation(NamedTuple):
    """A cutting-plane proof that the column counts of a table are optimal.

    Attributes
    ----------
    cuts : list of Cut
        Their slacks are named c1, c2, ...; the counts x0, x1, ...; Gale-Ryser slacks s1, s2, ...
    shortfall : dict of str to Fraction
        Positive weights: each table's optimality gap is this weighted sum of its variables.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.extremal_table(ev.Profile.majority(7), [3, 3, 3, 3, 3, 4, 9], 10).proof.cuts[0].least
    Fraction(2, 3)
    """

    cuts: list[Cut]
    shortfall: dict[str, Fraction]


def solve_by_cuts(
    objective: TableObjective, row_sums: Sequence[int], t: int
) -> tuple[ColumnCounts, Derivation]:
    """Optimize the sum ``objective`` over tables with ``row_sums`` and ``t`` columns."""
    n = objective.n
    if n > MAX_UNEQUAL_ROWS:
        message = f"unequal row_sums are limited to {MAX_UNEQUAL_ROWS} rows, got {n:,}"
        raise LimitError(f"{message}; {LIMIT_HINT}")
    relaxation = _build_relaxation(objective, row_sums, t)
    _solve_relaxation(relaxation, n)
    for cuts_per_round in _CUTS_PER_ROUND:
        if solution := _add_cuts(objective, relaxation.copy(), cuts_per_round):
            return solution
    message = "the cutting planes reached their size limit before proving a table optimal"
    raise LimitError(f"{message}; {LIMIT_HINT}")


def _add_cuts(
    objective: TableObjective, tableau: Tableau, cuts_per_round: int
) -> tuple[ColumnCounts, Derivation] | None:
    """Add the strongest cuts in rounds until the solution is integral; None at the size limit."""
    n = objective.n
    cuts: dict[int, _TableauCut] = {}
    bit_count = 0
    while fractional_variables := _solve_relaxation(tableau, n):
        bit_count += sum(x.height_bits() for row in tableau.rows.values() for x in row.values())
        if bit_count > MAX_CUTTING_BITS:
            return None
        candidates = (_derive_cut(tableau, variable) for variable in fractional_variables)
        for weights, rhs in sorted(candidates, key=_measure_weakness)[:cuts_per_round]:
            slack = 2 * n + len(cuts)
            tableau.add_row(slack, weights, lower=ZERO, constant=-rhs)
            cuts[slack] = weights, rhs
    counts = {k: int(tableau.value[k].p) for k in range(n + 1) if tableau.value[k]}
    reduced_costs = {v: cost / objective.denominator for v, cost in tableau.rows[OBJECTIVE].items()}
    return counts, _build_derivation(cuts, reduced_costs, n)


def _build_relaxation(objective: TableObjective, row_sums: Sequence[int], t: int) -> Tableau:
    """Start from the table with left-aligned ones, where every Gale-Ryser slack is 0."""
    n = objective.n
    tableau = Tableau()
    for j in range(1, n):
        tableau.add_variable(n + j)
    for k, (longer, shorter) in enumerate(pairwise([t, *sorted(row_sums, reverse=True), 0])):
        terms = {n + j: fmpq(2 if j == k else -1) for j in (k - 1, k, k + 1) if 0 < j < n}
        tableau.add_row(k, terms, lower=ZERO, constant=fmpq(longer - shorter))
    sign = -1 if objective.goal == "max" else 1
    tableau.set_objective({k: fmpq(sign * score) for k, score in enumerate(objective.scores)})
    return tableau


def _solve_relaxation(tableau: Tableau, n: int) -> list[int]:
    """Solve ``tableau``, remove the inactive cuts, and return the fractional variables."""
    status = tableau.solve()
    assert status == "optimal"  # the initial table satisfies every cut, and counts are at most t
    for slack in [variable for variable in tableau.rows if variable >= 2 * n]:
        tableau.remove_variable(slack)
    return [v for v in tableau.rows if v != OBJECTIVE and tableau.value[v].q != 1]


def _derive_cut(tableau: Tableau, variable: int) -> _TableauCut:
    weights = {v: entry.ceil() - entry for v, entry in tableau.rows[variable].items()}
    value = tableau.value[variable]
    return {v: weight for v, weight in weights.items() if weight}, value - value.floor()


def _measure_weakness(cut: _TableauCut) -> fmpq:
    weights, rhs = cut
    return sum(weights.values(), ZERO) / rhs


def _build_derivation(cuts: dict[int, _TableauCut], reduced_costs: Terms, n: int) -> Derivation:
    """Name the variables, and keep only the ``cuts`` that ``reduced_costs`` depends on."""
    used_variables = set(reduced_costs)
    for slack, (weights, _) in reversed(cuts.items()):
        if slack in used_variables:
            used_variables.update(weights)
    cuts = {slack: cut for slack, cut in cuts.items() if slack in used_variables}
    names = {v: f"x{v}" if v <= n else f"s{v - n}" for v in range(2 * n)}
    names |= {slack: f"c{index}" for index, slack in enumerate(cuts, 1)}

    def convert_terms(terms: Terms) -> dict[str, Fraction]:
        return {names[v]: to_fraction(weight) for v, weight in sorted(terms.items())}

    named_cuts = [Cut(convert_terms(weights), to_fraction(rhs)) for weights, rhs in cuts.values()]
    return Derivation(named_cuts, convert_terms(reduced_costs))
