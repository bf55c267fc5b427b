"""Errors for infeasible constraints, each with a violated inequality and its certificate."""

from fractions import Fraction
from typing import Any

from flint import fmpq

from ...certificates.schema import Range, add_checksum
from ...errors import InfeasibleError
from ...formatting import format_decimal
from ...options import format_parameter
from ...rational import format_abbreviated, to_fmpq, to_fraction, to_text
from .constraints import Constraints, scale_to_integers
from .reduced_lp import compute_moment_range

_MAX_DISPLAYED_TERMS = 40
_INDEX_LEGEND = "voter indices start at 0"
_ROUNDING_HINT = "Values rounded for publication are the usual cause; use exact counts"

type Inequality = dict[int, int]
"""Integer multipliers by row of a dual, whose weighted sum is at most 0 in every table."""


class ImpossibleFiguresError(InfeasibleError):
    """No joint distribution satisfies the constraints of ``bounds``. ``explain`` accepts the error.

    Attributes
    ----------
    dual : tuple of Fraction
        The violated inequality: a constant, then a multiplier for each voter, pair and moment.
        In every table the weighted sum is at most 0.
    possible : (Fraction, Fraction) or None
        The feasible range of the correlation, moment or pair that the message names.

    Examples
    --------
    >>> import exactvote as ev
    >>> try:
    ...     ev.bounds([0, 0, 1], [0.5, 0.5], {(0, 1): 0.6})
    ... except ImpossibleFiguresError as error:
    ...     error.possible
    (Fraction(0, 1), Fraction(1, 2))
    """

    constraints: Constraints
    dual: tuple[Fraction, ...]
    possible: tuple[Fraction, Fraction] | None

    def certificate(self) -> dict[str, Any]:
        """Build a proof of infeasibility, which ``verify`` checks.

        Returns
        -------
        dict
            The constraints and the violated inequality. It is JSON-serializable.

        Examples
        --------
        >>> import exactvote as ev
        >>> try:
        ...     ev.bounds([0, 0, 1], [0.5, 0.5], {(0, 1): 0.6})
        ... except ImpossibleFiguresError as error:
        ...     error.certificate()["dual"]
        ['0', '-1', '0', '1']
        """
        header = self.constraints.build_certificate_header("impossible")
        return add_checksum(header | {"dual": list(map(to_text, self.dual))})


def validate_pair_bounds(constraints: Constraints) -> None:
    """Raise if a pair in ``constraints`` violates the Frechet bounds of its two accuracies."""
    ranges = constraints.canonical.accuracies
    for row, ((i, j), probability) in enumerate(constraints.pairs.items(), 1 + constraints.n):
        weaker = min(i, j, key=lambda voter: ranges[voter].high)
        feasible = Range(max(ranges[i].low + ranges[j].low - 1, fmpq()), ranges[weaker].high)
        if probability.low > feasible.high:
            dual = {row: 1, 1 + weaker: -1}
            relation = f"<= min(p{i}, p{j}) = {format_abbreviated(feasible.high)}"
        elif probability.high < feasible.low:
            dual = {0: -1, 1 + i: 1, 1 + j: 1, row: -1}
            relation = f">= p{i} + p{j} - 1 = {format_abbreviated(feasible.low)}"
        else:
            continue
        reason = (
            f"pair ({i}, {j}) must be {_format_range(feasible)}, got {_format_range(probability)}; "
            f"every distribution satisfies p{i},{j} {relation} ({_INDEX_LEGEND}). {_ROUNDING_HINT}"
        )
        raise _build_error(reason, constraints, dual, feasible)


def build_moment_error(constraints: Constraints) -> ImpossibleFiguresError:
    """Return the error for the lowest-order infeasible moment in ``constraints``."""
    lower_moments: dict[int, Range] = {}
    for r, requested in constraints.moments.items():
        low, high = compute_moment_range(constraints.scaled._replace(moments=lower_moments), r)
        feasible = Range(to_fmpq(low.value), to_fmpq(high.value))
        if requested.high < feasible.low or requested.low > feasible.high:
            break
        lower_moments[r] = requested
    bound = low if requested.high < feasible.low else high
    multipliers = scale_to_integers(bound.sign * y for y in (*bound.dual, Fraction(-1)))
    multipliers[1 + constraints.n : 1 + constraints.n] = [0] * len(constraints.pairs)
    dual = {row: y for row, y in enumerate(multipliers) if y}
    name = f"moment {r}"
    if r == 2 and constraints.correlation:
        name = format_parameter("correlation")
        requested = constraints.correlation
        feasible = Range(*map(constraints.correlation_scale.to_correlation, feasible))
    feasible_text = _format_range(feasible)
    if feasible.high - feasible.low > fmpq(1, 10**5):  # round inwards, so both stay feasible
        low_text = format_decimal(feasible.low, "up")
        feasible_text += f" (about {low_text} to {format_decimal(feasible.high, 'down')})"
    reason = (
        f"with these accuracies{' and lower moments' if lower_moments else ''}, {name} must be "
        f"{feasible_text}, got {_format_range(requested)}; {_format_violation(constraints, dual)}"
    )
    return _build_error(reason, constraints, dual, feasible)


def build_inequality_error(constraints: Constraints, dual: Inequality) -> ImpossibleFiguresError:
    """Return the error for an inequality ``dual`` that the pairs in ``constraints`` violate."""
    row = max(dual)
    last_term = constraints.canonical.ranges[row].minimize_product(fmpq(dual[row]))
    limit = (last_term - compute_violation(constraints, dual)) / dual[row]
    reason = (
        f"{_format_violation(constraints, dual)}. With the other values unchanged, "
        f"{_list_row_names(constraints)[row]} must be at "
        f"{'most' if dual[row] > 0 else 'least'} {format_abbreviated(limit)}. {_ROUNDING_HINT}"
    )
    return _build_error(reason, constraints, dual, None)


def compute_violation(constraints: Constraints, dual: Inequality) -> fmpq:
    """Return the minimum of the weighted sum ``dual`` over the ranges in ``constraints``."""
    ranges = constraints.canonical.ranges
    return sum((ranges[row].minimize_product(fmpq(y)) for row, y in dual.items()), fmpq())


def _list_row_names(constraints: Constraints) -> list[str]:
    voters = [f"p{i}" for i in range(constraints.n)]
    pairs = [f"p{i},{j}" for i, j in constraints.pairs]
    return ["", *voters, *pairs, *(f"M{r}" for r in constraints.moments)]


def _format_violation(constraints: Constraints, dual: Inequality) -> str:
    names = _list_row_names(constraints)
    terms = []
    for row, y in sorted(dual.items(), key=lambda term: term[1] < 0):
        if row:
            coefficient = "" if abs(y) == 1 else f"{format_abbreviated(abs(y))} "
            terms.append(f"{'+' if y > 0 else '-'} {coefficient}{names[row]}")
    if len(terms) > _MAX_DISPLAYED_TERMS:
        terms[4:-4] = [f"+ ... ({len(terms) - 8:,} more terms in the certificate)"]
    legend = _INDEX_LEGEND
    if names[max(dual)].startswith("M"):
        legend += "; Mr is the probability that r random voters are all correct"
    is_exact = all(low == high for low, high in (constraints.canonical.ranges[row] for row in dual))
    rhs = -dual.get(0, 0)
    lhs = compute_violation(constraints, dual) + rhs
    inequality = f"{' '.join(terms).removeprefix('+ ')} <= {format_abbreviated(rhs)}"
    return (
        f"every distribution satisfies {inequality}, but the left-hand side is "
        f"{'' if is_exact else 'at least '}{format_abbreviated(lhs)} ({legend})"
    )


def _format_range(interval: Range) -> str:
    low, high = map(format_abbreviated, interval)
    return low if interval.low == interval.high else f"from {low} to {high}"


def _build_error(
    reason: str, constraints: Constraints, dual: Inequality, feasible: Range | None
) -> ImpossibleFiguresError:
    row_voters = [(), *((i,) for i in range(constraints.n)), *constraints.pairs]
    voters = {voter for row in dual if row < len(row_voters) for voter in row_voters[row]}
    error = ImpossibleFiguresError(f"infeasible constraints: {reason}", tuple(sorted(voters)))
    error.constraints = constraints
    rows = range(len(constraints.canonical.ranges))
    error.dual = tuple(to_fraction(fmpq(dual.get(row, 0))) for row in rows)
    error.possible = (to_fraction(feasible.low), to_fraction(feasible.high)) if feasible else None
    return error
