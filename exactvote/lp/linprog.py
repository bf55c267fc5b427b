"""The public interface of the solver, with the arguments of ``scipy.optimize.linprog``."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise
from math import inf
from time import monotonic
from typing import Any

from flint import fmpq

from ..errors import InputError, LimitError
from ..formatting import to_jsonable
from ..rational import Number, format_value, to_fmpq, to_fraction, to_list, to_vector
from .problem import Interval, Problem, SolveResult
from .simplex import Simplex
from .sparse_lu import compute_dot
from .tableau import Status, Terms
lazy from . import highs

MAX_ROWS = 100_000
MAX_COLUMNS = 1_000_000

_MIN_WARM_START_SIZE = 400  # rows times columns; below it, pivoting is faster than calling HiGHS

type _Converter = Callable[[Number, str, int], fmpq]


@dataclass(frozen=True)
class Solution:
    """The result of ``solve``, with its certificate. Fields that do not apply are None.

    Attributes
    ----------
    status : {"optimal", "infeasible", "unbounded"}
    value : Fraction
        The minimum of the objective.
    x : tuple of Fraction
        An optimal point or, if the problem is unbounded, a feasible point.
    duals : tuple of Fraction
        The slope of ``value`` in each entry of ``b_ub`` (at most 0), then of ``b_eq``.
    farkas : tuple of Fraction
        Weights for the rows of ``A_ub`` (at least 0), then of ``A_eq``. Everywhere within the
        bounds, the weighted sum of the rows exceeds that of the right-hand sides.
    ray : tuple of Fraction
        A direction from ``x`` that stays feasible and decreases the objective.

    Examples
    --------
    >>> solve([-1]).ray
    (Fraction(1, 1),)
    """

    status: Status
    value: Fraction | None = None
    x: tuple[Fraction, ...] | None = None
    duals: tuple[Fraction, ...] | None = None
    farkas: tuple[Fraction, ...] | None = None
    ray: tuple[Fraction, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        """Convert the solution to JSON types.

        Returns
        -------
        dict
            Every field, with rationals as ``"a/b"``.

        Examples
        --------
        >>> solve([1], A_eq=[[2]], b_eq=[1]).to_dict()["x"]
        ['1/2']
        """
        return dict(to_jsonable(vars(self)))


def solve(
    c: Iterable[Number],
    A_ub: Any = None,
    b_ub: Iterable[Number] | None = None,
    A_eq: Any = None,
    b_eq: Iterable[Number] | None = None,
    bounds: Any = None,
    *,
    propose: bool = True,
    time_limit: Number | None = None,
) -> Solution:
    """Minimise ``c @ x`` subject to ``A_ub @ x <= b_ub``, ``A_eq @ x == b_eq`` and ``bounds``.

    Parameters
    ----------
    c, b_ub, b_eq : iterables of numbers, or scalars
        The costs and the right-hand sides. A float is read as its shortest decimal representation.
    A_ub, A_eq : matrices
        Lists of rows, arrays, frames or sparse matrices. A row may be a ``{column: value}`` dict.
    bounds : a (low, high) pair, or one pair per variable
        None or an infinity means no bound. The default is (0, None).
    propose : bool
        Whether HiGHS may supply a warm start. The status and value never depend on it.
    time_limit : number, optional
        The timeout in seconds.

    Returns
    -------
    Solution
        The exact result and its certificate.

    Raises
    ------
    InputError
        If an entry is not a number, or the shapes do not match.
    LimitError
        If the problem is too large, or ``time_limit`` expires before a result is proved.

    Examples
    --------
    >>> solve([1, 1], A_eq=[[1e-10, 2e-10]], b_eq=[3e-10]).value
    Fraction(3, 2)
    """
    start_time = monotonic()
    problem = _build_problem(c, A_ub, b_ub, A_eq, b_eq, bounds)
    if time_limit is not None and time_limit != inf:
        if (seconds := to_fmpq(time_limit, "time_limit")) <= 0:
            raise InputError(f"time_limit must be above 0 seconds, got {format_value(time_limit)}")
        problem.deadline = start_time + float(min(seconds, fmpq(10**9)))
    warm_start = None
    if propose and len(problem.rows) * len(problem.columns) >= _MIN_WARM_START_SIZE:
        warm_start = highs.find_warm_start(problem)
    return _build_solution(problem, Simplex(problem, warm_start).solve())


def _build_problem(c: Any, A_ub: Any, b_ub: Any, A_eq: Any, b_eq: Any, bounds: Any) -> Problem:
    convert = _create_converter()
    c = _convert_vector(c, "c", convert)
    b_ub = _convert_vector(b_ub, "b_ub", convert)
    b_eq = _convert_vector(b_eq, "b_eq", convert)
    m = len(b_ub) + len(b_eq)
    if m > MAX_ROWS:
        raise LimitError(f"b_ub and b_eq must have at most {MAX_ROWS:,} entries in all, got {m:,}")
    if len(c) > MAX_COLUMNS:
        raise LimitError(f"c must have at most {MAX_COLUMNS:,} entries, got {len(c):,}")
    variables = dict(enumerate(range(m, m + len(c))))
    rows = _convert_matrix(A_ub, "A_ub", len(b_ub), variables, convert)
    rows += _convert_matrix(A_eq, "A_eq", len(b_eq), variables, convert)
    row_bounds: list[Interval] = [*((None, b) for b in b_ub), *((b, b) for b in b_eq)]
    costs = {variable: cost for variable, cost in enumerate(c, m) if cost}
    return Problem(rows, costs, row_bounds + _convert_bounds(bounds, len(c), convert))


def _create_converter() -> _Converter:
    """Return a cached ``to_fmpq`` for the entry ``name[j]``, since coefficients often repeat."""
    convert_number = lru_cache(None, typed=True)(to_fmpq)
    convert_ratio = cache(lambda ratio: fmpq(int(ratio[0]), int(ratio[1])))

    def convert_entry(value: Number, name: str, j: int) -> fmpq:
        try:
            if (value_type := type(value)) is Fraction:
                return convert_ratio(value.as_integer_ratio())
            return value if value_type is fmpq else convert_number(value)
        except InputError, TypeError:  # formatting every entry's name would double the time
            return to_fmpq(value, f"{name}[{j}]")

    return convert_entry


def _convert_vector(values: Any, name: str, convert: _Converter) -> list[fmpq]:
    if values is None:
        return []
    if isinstance(values, numbers.Number | str | fmpq) or getattr(values, "shape", None) == ():
        values = values.reshape(1) if hasattr(values, "reshape") else [values]
    return [convert(value, name, j) for j, value in enumerate(to_vector(values, name))]


def _convert_matrix(
    matrix: Any, name: str, row_count: int, variables: dict[int, int], convert: _Converter
) -> list[Terms]:
    """Return the sparse rows of ``matrix``, with column j stored as ``variables[j]``."""
    n = len(variables)
    if hasattr(type(matrix), "tocsr"):
        if matrix.shape[1:] != (n,):
            raise InputError(f"{name} must have len(c)={n} columns, got shape {matrix.shape}")
        sparse = matrix.tocsr(copy=True)
        sparse.sum_duplicates()
        entries = list(zip(sparse.indices.tolist(), to_list(sparse.data, name), strict=True))
        matrix = [dict(entries[start:stop]) for start, stop in pairwise(sparse.indptr.tolist())]
    rows = [] if matrix is None else to_list(matrix, name)
    if len(rows) != row_count:
        raise InputError(f"{name} must have len(b{name[1:]})={row_count} rows, got {len(rows)}")
    for i, row in enumerate(rows):
        row_name = f"{name}[{i}]"
        if type(row) is not dict and not isinstance(row, Mapping):
            row = to_list(row, row_name)
            if len(row) != n:
                raise InputError(f"{row_name} must have len(c)={n} entries, got {len(row)}")
            row = {j: a for j, a in enumerate(row) if type(a) not in (int, float) or a}
        try:
            rows[i] = {variables[j]: q for j, a in row.items() if (q := convert(a, row_name, j))}
        except KeyError as error:
            key = format_value(error.args[0])
            raise InputError(f"each key of {row_name} must be in range({n}), got {key}") from None
    return rows


def _convert_bounds(bounds: Any, n: int, convert: _Converter) -> list[Interval]:
    def convert_bound(value: Number, infinity: float, j: int) -> fmpq | None:
        if value is None:
            return None
        may_be_infinite = type(value) not in (int, Fraction) and isinstance(value, numbers.Number)
        return None if may_be_infinite and value == infinity else convert(value, "bounds", j)

    pairs = [(0, None)] if bounds is None else to_list(bounds, "bounds")
    if pairs and (isinstance(pairs[0], str) or not isinstance(pairs[0], Iterable)):
        pairs = [pairs]
    if len(pairs) not in (1, n):
        raise InputError(f"bounds must have 1 or len(c)={n} pairs, got {len(pairs)}")
    intervals: dict[int, Interval] = {}  # by identity, since many variables often share a pair
    for j, pair in enumerate(pairs):
        if id(pair) not in intervals:
            values = pair if type(pair) is tuple else to_list(pair, f"bounds[{j}]")
            if len(values) != 2:
                raise InputError(f"bounds[{j}] must be (low, high), got {format_value(pair)}")
            low, high = values
            intervals[id(pair)] = (convert_bound(low, -inf, j), convert_bound(high, inf, j))
    return [intervals[id(pair)] for pair in pairs] * (n if len(pairs) == 1 else 1)


def _build_solution(problem: Problem, result: SolveResult) -> Solution:
    rows = range(len(problem.rows))
    if result.status == "infeasible":
        return Solution(result.status, farkas=_to_dense(result.proof, rows))
    x = _to_dense(result.x, problem.columns)
    if result.status == "unbounded":
        return Solution(result.status, x=x, ray=_to_dense(result.proof, problem.columns))
    value = to_fraction(compute_dot(problem.costs, result.x))
    return Solution(result.status, value, x, duals=_to_dense(result.proof, rows))


def _to_dense(terms: Terms, variables: range) -> tuple[Fraction, ...]:
    values = [Fraction(0)] * len(variables)
    for variable, value in terms.items():
        values[variable - variables.start] = to_fraction(value)
    return tuple(values)
