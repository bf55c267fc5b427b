"""The Gale-Ryser theorem: which row sums and column sums belong to a (0,1)-table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest
from operator import le

from ...errors import InfeasibleError, LimitError
from ...formatting import join_abbreviated
from ...model.table import Table
from ...rational import (
    Number,
    ScaledVector,
    format_value,
    to_integer_ratio,
    to_vector,
    validate_integer,
)
from .construction import build_table, compute_conjugate

MAX_MARGIN_LENGTH = 1_000_000


def gale_ryser(row_sums: Iterable[Number], column_sums: Iterable[Number]) -> Table:
    """Construct a (0,1)-table with the given margins.

    Parameters
    ----------
    row_sums, column_sums : iterable of int
        The number of ones in each row and in each column.

    Returns
    -------
    Table
        A table with these sums, in the order given.

    Raises
    ------
    InfeasibleError
        If no such table exists. Unless the totals differ, its ``rows`` and ``columns`` (indexed
        from 0) are a cut: the sums of those rows exceed the number of their cells in those
        columns plus the sums of all other columns.
    InputError
        If a sum is negative or not an integer.

    Examples
    --------
    >>> gale_ryser([2, 0, 3], [2, 1, 2]).to_numpy().tolist()
    [[1, 0, 1], [0, 0, 0], [1, 1, 1]]
    """
    rows = validate_sums(row_sums, "row_sums")
    columns = validate_sums(column_sums, "column_sums")
    if message := describe_excess_sum(rows, "row_sums", len(columns), "columns"):
        raise InfeasibleError(message, (rows.index(max(rows)),), tuple(range(len(columns))))
    if message := describe_excess_sum(columns, "column_sums", len(rows), "rows"):
        raise InfeasibleError(message, tuple(range(len(rows))), (columns.index(max(columns)),))
    try:
        return build_table(rows, [(column_sum, 1) for column_sum in columns])
    except InfeasibleError as error:
        raise _build_cut_error(rows, columns, error.rows) if error.rows else error from None


def conjugate(sums: Iterable[Number], length: Number | None = None) -> tuple[int, ...]:
    """Compute the conjugate partition: the column sums when each row's ones are left-aligned.

    Parameters
    ----------
    sums : iterable of int
        The row sums, in any order.
    length : int, optional
        The number of entries to return. The default is the largest sum.

    Returns
    -------
    tuple of int
        The number of ``sums`` that are at least 1, at least 2, and so on.

    Raises
    ------
    InputError
        If a sum or ``length`` is not a nonnegative integer, or a length exceeds 1,000,000.

    Examples
    --------
    >>> conjugate([3, 1, 2]), conjugate([2, 2, 2], 4)
    ((3, 2, 1), (3, 3, 0, 0))
    """
    parts = validate_sums(sums, "sums")
    length = max(parts, default=0) if length is None else validate_integer(length, "length")
    _validate_length(length, "the conjugate")
    return tuple(compute_conjugate(Counter(parts), length))


def is_majorized(values: Iterable[Number], by: Iterable[Number]) -> bool:
    """Test whether one vector is majorized by another.

    A table exists exactly when the conjugate of its row sums majorizes its column sums.

    Parameters
    ----------
    values, by : iterable of numbers
        The vectors, in any order. The shorter one is padded with zeros.

    Returns
    -------
    bool
        Whether the totals are equal and no j ``values`` sum to more than the j largest of ``by``.

    Raises
    ------
    InputError
        If ``values`` or ``by`` is not a list of numbers.

    Examples
    --------
    >>> is_majorized([2, 2, 2], by=[1, 2, 3]), is_majorized([4, 1, 1], by=[1, 2, 3])
    (True, False)
    """
    pairs = zip_longest(to_vector(values, "values"), to_vector(by, "by"), fillvalue=0)
    ratios = [
        to_integer_ratio(value, "each entry of values and by") for pair in pairs for value in pair
    ]
    interleaved = ScaledVector.from_ratios(ratios).numerators
    left = interleaved[::2]
    right = interleaved[1::2]
    return sum(left) == sum(right) and is_weakly_majorized(left, right)


def is_weakly_majorized(values: Iterable[int], by: Iterable[int]) -> bool:
    """Return whether the j largest ``values`` never sum to more than the j largest of ``by``."""
    prefix_sums = (accumulate(sorted(vector, reverse=True)) for vector in (values, by))
    return all(map(le, *prefix_sums, strict=False))


def validate_sums(values: Iterable[Number], argument_name: str) -> list[int]:
    """Convert ``values``, called ``argument_name`` in errors, to nonnegative integers."""
    sums = to_vector(values, argument_name)
    _validate_length(len(sums), argument_name)
    for i, value in enumerate(sums):
        if type(value) is not int or value < 0:
            sums[i] = validate_integer(value, f"entry {i + 1} of {argument_name}")
    return sums


def _validate_length(length: int, name: str) -> None:
    if length > MAX_MARGIN_LENGTH:
        raise LimitError(
            f"{name} must have at most {MAX_MARGIN_LENGTH:,} entries, got {format_value(length)}"
        )


def describe_excess_sum(sums: list[int], name: str, limit: int, unit: str) -> str | None:
    """Return an error message if one of ``sums``, called ``name``, exceeds ``limit`` ``unit``."""
    max_sum = max(sums, default=0)
    if max_sum <= limit:
        return None
    subject = f"entry {sums.index(max_sum) + 1} of {name}"
    return f"{subject} must be at most {limit}, the number of {unit}, got {format_value(max_sum)}"


def _build_cut_error(
    row_sums: list[int], column_sums: list[int], cut_rows: tuple[int, ...]
) -> InfeasibleError:
    height = len(cut_rows)
    cut_columns = tuple(j for j, column_sum in enumerate(column_sums) if column_sum >= height)
    demand = format_value(sum(row_sums[i] for i in cut_rows))
    outside_sum = sum(column_sum for column_sum in column_sums if column_sum < height)
    message = (
        f"no table has these margins: {_format_indices(cut_rows, 'row')} must contain {demand} "
        f"ones, but at most {height * len(cut_columns)} can be in "
        f"{_format_indices(cut_columns, 'column')} and the other columns sum to {outside_sum}: "
        f"{demand} > {height} x {len(cut_columns)} + {outside_sum}"
    )
    return InfeasibleError(message, cut_rows, cut_columns)


def _format_indices(indices: Sequence[int], noun: str) -> str:
    if not indices:
        return f"no {noun}"
    numbers = join_abbreviated(str(index + 1) for index in indices)
    return f"{noun}{'s' if len(indices) > 1 else ''} {numbers}"
