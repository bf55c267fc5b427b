"""The solver's internal types: a linear program, a starting basis and a result."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from time import monotonic

from flint import fmpq

from ..errors import LimitError
from .tableau import ZERO, Status, Terms

type Interval = tuple[fmpq | None, fmpq | None]


@dataclass
class Problem:
    """Minimise ``costs``, with every row and every column within its ``bounds``.

    Rows and columns share one index space: with m rows, the first column is variable m. So
    columns can be appended, and a row's value is a variable like any other.
    """

    rows: list[Terms]
    costs: Terms
    bounds: list[Interval]
    deadline: float = inf
    """The value of ``time.monotonic`` at which the solve times out."""

    @property
    def columns(self) -> range:
        """The indices of the column variables."""
        return range(len(self.rows), len(self.bounds))

    def check_deadline(self) -> None:
        """Raise ``LimitError`` if the deadline has passed."""
        if monotonic() > self.deadline:
            raise LimitError("time_limit expired before the solver proved a result")


@dataclass
class Basis:
    """A warm start: the basic variables, and the nonbasic variables at their upper bounds."""

    basic: set[int]
    at_upper: set[int] = field(default_factory=set)
    infeasible_variable: int | None = None
    """A basic variable whose tableau row is expected to prove infeasibility."""

    def get_nonbasic_values(self, problem: Problem, variables: Iterable[int]) -> Terms:
        """Return the values that ``variables`` of ``problem`` take when they are nonbasic."""
        values = {}
        for variable in variables:
            lower, upper = problem.bounds[variable]
            is_at_upper = upper is not None and (lower is None or variable in self.at_upper)
            values[variable] = (upper if is_at_upper else lower) or ZERO
        return values


@dataclass
class SolveResult:
    """A status and its certificate. Zero entries may be omitted."""

    status: Status
    x: Terms
    """Optimal or unbounded: a feasible value for each column."""
    proof: Terms
    """Optimal: the rows' duals. Infeasible: their Farkas weights. Unbounded: a ray of columns."""
