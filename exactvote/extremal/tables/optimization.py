"""The optimal table with given row sums, and its bound from the journal's Theorems 4.1 to 4.4."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from ...certificates.schema import add_checksum
from ...certificates.tables import MAX_COLUMNS
from ...errors import InputError, LimitError
from ...formatting import Rounding, Summary, format_count, format_rational, to_jsonable
from ...model.profile import Profile, ProfileRange, to_profile_range
from ...model.table import Table
from ...options import format_option
from ...rational import Number, format_abbreviated, format_value, to_fraction, validate_integer
from . import equal_rows
from .construction import build_table, compute_conjugate
from .cutting_planes import Derivation, solve_by_cuts
from .equal_rows import ColumnCounts, Goal, ObjectiveKind, TableObjective
from .gale_ryser import describe_excess_sum, is_weakly_majorized, validate_sums


class PaperBound(NamedTuple):
    """The journal's bound on the value of a table whose n rows all have r ones.

    Attributes
    ----------
    theorem : str
        The number of the theorem, from "4.1" to "4.4".
    k : int
        The column sum that the theorem assigns to the columns.
    value : Fraction or None
        The bound; None if Theorem 4.4's ``profile[k] ** (n r / k)`` is a root or is too long.
    attained : bool
        Whether the optimal table attains the bound.

    Examples
    --------
    >>> extremal_table([0, 1, 1], [2, 2], 3).paper_bound
    PaperBound(theorem='4.1', k=1, value=Fraction(4, 1), attained=False)
    """

    theorem: str
    k: int
    value: Fraction | None
    attained: bool


class ExtremalTable(Summary):
    """A table that is proved optimal among those with its row sums.

    Attributes
    ----------
    value : Fraction
        The sum or the product of the profile over the columns.
    counts : dict of int to int
        The number of columns with each column sum, in ascending order of the sum.
    proof : Derivation or None
        The cuts that prove optimality, if unequal row sums required them.
    line : (int, int) or None
        Otherwise, the column sums that define the supporting line of the profile that proves it.

    Examples
    --------
    >>> extremal_table(Profile.majority(3), [2, 2, 2], 4).table.shape
    (3, 4)
    """

    def __init__(
        self, profile: Profile, row_sums: list[int], t: int, goal: Goal, objective: ObjectiveKind
    ) -> None:
        self.profile = profile
        self.row_sums = tuple(row_sums)
        self.t = t
        self.goal = goal
        self.objective = objective
        self._objective = TableObjective(profile, goal, objective)
        self.proof: Derivation | None = None
        # The optimal columns for the total alone are the solution if the row sums admit them.
        counts, self.line = equal_rows.solve_columns(self._objective, sum(row_sums), t)
        if not is_weakly_majorized(row_sums, compute_conjugate(counts, profile.n)):
            if objective == "product":
                raise InputError(
                    f"row_sums are too unequal for a product, got {format_value(row_sums)}; "
                    f"use equal row sums or {format_option('objective', 'sum')}"
                )
            counts, self.proof = solve_by_cuts(self._objective, row_sums, t)
            self.line = None
        self.counts = dict(sorted(counts.items()))
        self.value: Fraction = to_fraction(self._objective.evaluate_counts(counts))

    @cached_property
    def table(self) -> Table:
        """The optimal table, with its columns in descending order of their sums."""
        return build_table(self.row_sums, list(reversed(self.counts.items())))

    @cached_property
    def paper_bound(self) -> PaperBound | None:
        """The journal's bound, if the hypotheses of one of its Theorems 4.1 to 4.4 hold."""
        if len(set(self.row_sums)) > 1:
            return None
        return _compute_paper_bound(self._objective, sum(self.row_sums), self.t, self.counts)

    def certificate(self) -> dict[str, Any]:
        """Build a proof of optimality, which ``verify`` checks.

        Returns
        -------
        dict
            The problem, the table and the proof. It is JSON-serializable.

        Examples
        --------
        >>> extremal_table(Profile.majority(3), [2, 2, 2], 4).certificate()["proof"]
        {'line': [0, 2]}
        """
        problem = {"profile": list(self.profile), "row_sums": self.row_sums, "cases": self.t}
        evidence = {
            "witness": [self.table.runs(i) for i in range(self.profile.n)],
            "counts": self.counts,
            "proof": self.proof or {"line": self.line},
        }
        header = {"format": 2, "kind": "table"}
        return add_checksum(to_jsonable(header | problem | self._get_result_fields() | evidence))

    def to_dict(self) -> dict[str, Any]:
        """Return the data that ``exactvote table --cases`` prints with ``--json``.

        Returns
        -------
        dict
            The goal, the objective, the value, the journal's bound and the table's runs.

        Examples
        --------
        >>> extremal_table(Profile.majority(3), [2, 2, 2], 4).to_dict()["value"]
        '3'
        """
        data = self._get_result_fields() | {"paper_bound": self.paper_bound}
        return dict(to_jsonable(data)) | self.table.to_dict()

    def _get_result_fields(self) -> dict[str, Any]:
        return {"goal": self.goal, "objective": self.objective, "value": self.value}

    def __str__(self) -> str:
        return self.format_report()

    def format_report(self, exact: bool = False) -> str:
        """Return the optimum, the journal's bound and the table; all fractions if ``exact``."""
        return f"{self._format_summary(exact)}\n\n{self.table}"

    def _format_summary(self, exact: bool = False) -> str:
        rounding: Rounding = "up" if self.goal == "max" else "down"
        size = f"{format_count(self.profile.n, 'voter')} and {format_count(self.t, 'case')}"
        quantity = equal_rows.describe_objective(self.goal, self.objective)
        lines = [f"For {size}, the {quantity} is {format_rational(self.value, rounding, exact)}."]
        if self.objective == "sum":
            accuracy = format_rational(self.value / self.t, rounding, exact)
            lines.append(f"The corresponding accuracy is {accuracy}.")
        if bound := self.paper_bound:
            if bound.value is None:
                exponent = Fraction(sum(self.row_sums), bound.k)
                text = f"({format_abbreviated(self.profile[bound.k])})^({exponent})"
            else:
                text = format_rational(bound.value, rounding, exact)
            status = "attained" if bound.attained else "not attained"
            lines.append(f"The bound of the journal's Theorem {bound.theorem} is {text}: {status}.")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return f"<p>{self._format_summary()}</p>{self.table._repr_html_()}"


def extremal_table(
    profile: Iterable[Number] | ProfileRange,
    row_sums: Iterable[Number],
    t: Number,
    goal: Goal = "max",
    objective: ObjectiveKind = "sum",
) -> ExtremalTable:
    """Find the best or the worst table of correct votes with given row sums.

    Parameters
    ----------
    profile : Profile or ProfileRange
        Any profile, monotone or not. For a range, the minimum uses ``low``, the maximum ``high``.
    row_sums : iterable of int
        The number of cases on which each voter is correct.
    t : int
        The number of cases, or columns.
    goal : {"max", "min"}
        Whether to maximize or to minimize the objective.
    objective : {"sum", "product"}
        The expected number of correct decisions, or the probability that all are correct. The
        product needs row sums that admit the optimal columns for their total, as equal ones do.

    Returns
    -------
    ExtremalTable
        The optimal value, a table that attains it, and the proof.

    Raises
    ------
    InputError
        If a row sum is not an integer from 0 to ``t``, or there is not one per voter.
    LimitError
        If the optimum cannot be proved within the limits.

    Examples
    --------
    >>> result = extremal_table(Profile.majority(3), [2, 2, 2], 4, goal="min")
    >>> result.value, result.counts
    (Fraction(1, 1), {1: 3, 3: 1})
    """
    _validate_choice(goal, "goal", ("max", "min"))
    _validate_choice(objective, "objective", ("sum", "product"))
    profiles = to_profile_range(profile)
    sums = validate_sums(row_sums, "row_sums")
    if len(sums) != profiles.n:
        raise InputError(f"row_sums must have profile.n={profiles.n} entries, got {len(sums):,}")
    t = validate_integer(t, "t (the number of cases)", minimum=1)
    if t > MAX_COLUMNS:
        raise LimitError(f"t must be at most {MAX_COLUMNS:.0e}, got {format_value(t)}; use bounds")
    if message := describe_excess_sum(sums, "row_sums", t, "cases"):
        raise InputError(message)
    return ExtremalTable(profiles.high if goal == "max" else profiles.low, sums, t, goal, objective)


def _validate_choice(value: str, name: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(choices)}, got {format_value(value)}")


def _compute_paper_bound(
    objective: TableObjective, total: int, t: int, counts: ColumnCounts
) -> PaperBound | None:
    """Compare the optimal ``counts`` for ``total`` ones with the theorem that applies, if any."""
    n = objective.n
    scores = objective.scores
    denominator = objective.denominator
    if scores[0] or not total:
        return None
    if not objective.is_product:
        k = objective.select_best(range(1, n + 1), key=lambda k: fmpq(scores[k], k))
        bound = fmpq(total * scores[k], k * denominator)
        is_attained = bound == objective.evaluate_counts(counts)
        theorem = "4.1" if objective.goal == "max" else "4.2"
        return PaperBound(theorem, k, to_fraction(bound), is_attained)
    if objective.goal == "min" or not all(scores[1:]):
        return None
    if total >= t and all(score * n == k * denominator for k, score in enumerate(scores)):
        k = total // t
        bound = objective.evaluate_counts(equal_rows.divide_evenly(total, t))
        return PaperBound("4.3", k, to_fraction(bound), set(counts) <= {k, k + 1})
    return _compute_root_bound(objective, total, counts)


def _compute_root_bound(objective: TableObjective, total: int, counts: ColumnCounts) -> PaperBound:
    """Apply Theorem 4.4, comparing the k-th roots of the profile through integer powers."""
    profile = [fmpq(score, objective.denominator) for score in objective.scores]
    maximizers = [objective.n]
    for k in range(objective.n - 1, 0, -1):
        candidate = profile[k] ** maximizers[0]
        incumbent = profile[maximizers[0]] ** k
        if candidate >= incumbent:
            maximizers = [*maximizers, k] if candidate == incumbent else [k]
    is_attained = set(counts) <= set(maximizers)
    k = next((k for k in maximizers if total % k == 0), maximizers[0])
    bound = None
    if is_attained:
        bound = to_fraction(objective.evaluate_counts(counts))
    elif total % k == 0 or profile[k] == 1:
        with suppress(LimitError):
            bound = to_fraction(objective.evaluate_counts({k: total // k}))
    return PaperBound("4.4", k, bound, is_attained)
