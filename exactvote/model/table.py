"""A run-length encoded (0,1)-table with one row per voter and one column per case."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from ..errors import InputError, LimitError
from ..formatting import Summary, format_table, to_jsonable
from ..rational import format_abbreviated, format_value, to_list, validate_integer
from .joint import Joint

MAX_ARRAY_CELLS = 1_000_000_000
MAX_JOINT_CELLS = 2_000_000_000  # rows times blocks of equal adjacent columns
MAX_JSON_RUNS = 2_000_000

_MAX_DISPLAYED_ROWS = 30
_MAX_DISPLAYED_COLUMNS = 40
_MAX_DISPLAYED_SUMS = 30
_HISTOGRAM_HEADERS = ("ones", "columns")
_HTML_CELLS = ('<td style="opacity:.4">0</td>', '<td style="background:#2b6cb0;color:#fff">1</td>')

type Run = tuple[int, int]


class Table(Summary):
    """A (0,1)-table whose row i has ones in the columns ``start <= j < stop`` of its runs.

    Parameters
    ----------
    rows : sequence of sequences of (start, stop)
        The disjoint runs of each row, in ascending order.
    t : int
        The number of columns.
    order : sequence of (start, stop), optional
        A column permutation: segments that partition the ``t`` columns of ``rows``, in their new
        order. It is applied on access, so the runs that it splits use no additional memory.

    Raises
    ------
    InputError
        If runs overlap, descend or exceed ``t``, or ``order`` is not a partition.

    Examples
    --------
    >>> table = Table([[(0, 2)], [(0, 1), (2, 3)]], 3)
    >>> table.shape, table.row_sums, table.column_counts
    ((2, 3), (2, 2), {1: 2, 2: 1})
    >>> print(table)
    1 1 . | 2
    1 . 1 | 2
    -----
    2 1 1
    """

    def __init__(self, rows: Iterable[Iterable[Run]], t: int, order: Iterable[Run] = ()) -> None:
        t = validate_integer(t, "t")
        self._rows: Sequence[Sequence[Run]] = [
            _validate_runs(row, t, f"row {i}") for i, row in enumerate(to_list(rows, "rows"), 1)
        ]
        self._order: Sequence[Run] = _to_runs(order, "order")
        self.shape = len(self._rows), t
        if self._order and _validate_runs(sorted(self._order), t, "order") != [(0, t)]:
            raise InputError(
                f"order must cover all t={format_value(t)} columns, got {format_value(self._order)}"
            )

    @classmethod
    def from_runs(cls, rows: Sequence[Sequence[Run]], t: int, order: Sequence[Run] = ()) -> Table:
        """Return the table of ``rows``, ``t`` and ``order``, without validation."""
        table = cls.__new__(cls)
        table._rows = rows
        table._order = order
        table.shape = len(rows), t
        return table

    def runs(self, i: int) -> list[Run]:
        """List the runs of ones in one row.

        Parameters
        ----------
        i : int
            The row index, from 0.

        Returns
        -------
        list of (start, stop)
            Half-open column intervals, in ascending order.

        Examples
        --------
        >>> Table([[(0, 2)]], 3, order=[(1, 3), (0, 1)]).runs(0)
        [(0, 1), (2, 3)]
        """
        if not self._order:
            return list(self._rows[i])
        return merge_runs(sorted(part for run in self._rows[i] for part in self._map_run(*run)))

    @property
    def row_sums(self) -> tuple[int, ...]:
        """The number of ones in each row."""
        return tuple(sum(stop - start for start, stop in runs) for runs in self._rows)

    @property
    def column_counts(self) -> dict[int, int]:
        """The number of columns with each column sum that occurs, by ascending sum."""
        deltas = Counter({0: 0, self.shape[1]: 0})
        for runs in self._rows:
            for start, stop in runs:
                deltas[start] += 1
                deltas[stop] -= 1
        column_sum = 0
        counts = Counter[int]()
        for start, stop in pairwise(sorted(deltas)):
            column_sum += deltas[start]
            counts[column_sum] += stop - start
        return dict(sorted(counts.items()))

    def to_numpy(self) -> NDArray[np.uint8]:
        """Convert the table to a dense array.

        Returns
        -------
        ndarray of uint8, shape (n, t)

        Raises
        ------
        LimitError
            If the table has more than ``MAX_ARRAY_CELLS`` cells.

        Examples
        --------
        >>> Table([[(0, 2)], [(2, 3)]], 3).to_numpy().tolist()
        [[1, 1, 0], [0, 0, 1]]
        """
        n, t = self.shape
        if max(n, 1) * t > MAX_ARRAY_CELLS:
            raise LimitError(
                f"to_numpy() requires at most {MAX_ARRAY_CELLS:,} cells, got {self._shape_text}; "
                "use runs(i), column_counts or to_joint()"
            )
        array = np.zeros(self.shape, np.uint8)
        permutation = np.array([j for start, stop in self._order for j in range(start, stop)])
        for row, runs in zip(array, self._rows, strict=True):
            for start, stop in runs:
                row[start:stop] = 1
            if self._order:
                row[:] = row[permutation]
        return array

    def to_joint(self) -> Joint:
        """Convert the table to a joint distribution.

        Returns
        -------
        Joint
            The empirical distribution of the columns.

        Raises
        ------
        InputError
            If the table is empty, or the result would exceed ``MAX_JOINT_CELLS`` cells.

        Examples
        --------
        >>> Table([[(0, 2)], [(2, 3)]], 3).to_joint()
        Joint({(1, 0): 2/3, (0, 1): 1/3})
        """
        n, t = self.shape
        if not n or not t:
            raise InputError(f"to_joint() requires a non-empty table, got shape {self._shape_text}")
        toggles = defaultdict[int, list[int]](list, {0: [], t: []})  # voters, by column
        for voter, runs in enumerate(self._rows):
            for start, stop in runs:
                toggles[start].append(voter)
                toggles[stop].append(voter)
        if n * len(toggles) > MAX_JOINT_CELLS:
            raise LimitError(
                f"to_joint() requires at most {MAX_JOINT_CELLS:,} cells, got {n:,} voters x "
                f"{len(toggles) - 1:,} patterns; use runs(i) or column_counts"
            )
        mask = 0
        weights = Counter[int]()
        for start, stop in pairwise(sorted(toggles)):
            for voter in toggles[start]:
                mask ^= 1 << voter
            weights[mask] += stop - start
        return Joint.from_masks(n, weights)

    def to_dict(self) -> dict[str, Any]:
        """Convert the table to JSON types; raise LimitError above ``MAX_JSON_RUNS`` runs.

        Returns
        -------
        dict
            The output of ``exactvote table --columns`` with ``--json``.

        Examples
        --------
        >>> Table([[(0, 2)]], 3).to_dict()
        {'shape': [1, 3], 'counts': {'0': 1, '1': 2}, 'runs': [[[0, 2]]]}
        """
        rows = []
        run_count = 0
        for runs in map(self.runs, range(self.shape[0])):
            rows.append(list(map(list, runs)))
            run_count += len(runs)
            if run_count > MAX_JSON_RUNS:
                raise LimitError(
                    f"the table exceeds the limit of {MAX_JSON_RUNS:,} runs for JSON; "
                    "with sorted column sums it has about two runs per row"
                )
        return {"shape": list(self.shape), "counts": to_jsonable(self.column_counts), "runs": rows}

    @cached_property
    def _segments(self) -> list[tuple[int, int, int]]:
        """The stored (start, stop) of each segment of the order, ascending, and its shift."""
        offsets = accumulate((stop - start for start, stop in self._order), initial=0)
        pairs = zip(self._order, offsets, strict=False)
        return sorted((start, stop, offset - start) for (start, stop), offset in pairs)

    def _map_run(self, start: int, stop: int) -> Iterator[Run]:
        """Yield the runs to which the column permutation maps one stored run."""
        index = bisect_right(self._segments, start, key=lambda segment: segment[0]) - 1
        while start < stop:
            _, segment_stop, shift = self._segments[index]
            yield start + shift, (segment_stop if segment_stop < stop else stop) + shift
            start = segment_stop
            index += 1

    def __repr__(self) -> str:
        return f"<Table: {self._shape_text}>"

    def __str__(self) -> str:
        """Return the cells with their sums or, for a large table, a histogram of column sums."""
        if not (cells := self._build_displayed_cells()):
            histogram = format_table(self._format_histogram(), _HISTOGRAM_HEADERS)
            return f"A {self._shape_text} table:\n{histogram}"
        column_sums = list(map(sum, zip(*cells, strict=True)))
        width = len(str(max(column_sums)))
        lines = [" ".join(".1"[c].rjust(width) for c in row) + f" | {sum(row)}" for row in cells]
        footer = " ".join(str(column_sum).rjust(width) for column_sum in column_sums)
        return "\n".join([*lines, "-" * len(footer), footer])

    def _repr_html_(self) -> str:
        if cells := self._build_displayed_cells():
            rows = ["".join(_HTML_CELLS[c] for c in row) + f"<th>{sum(row)}</th>" for row in cells]
            rows.append(_wrap_in_tags("th", map(sum, zip(*cells, strict=True))))
        else:
            rows = [_wrap_in_tags("th", _HISTOGRAM_HEADERS)]
            rows += [_wrap_in_tags("td", row) for row in self._format_histogram()]
        body = _wrap_in_tags("tr", rows)
        return f"<table><caption>A {self._shape_text} table</caption>{body}</table>"

    @property
    def _shape_text(self) -> str:
        return " x ".join(map(_format_integer, self.shape))

    def _build_displayed_cells(self) -> list[list[int]]:
        n, t = self.shape
        if n > _MAX_DISPLAYED_ROWS or not 0 < t <= _MAX_DISPLAYED_COLUMNS:
            return []
        return [
            [int(any(start <= j < stop for start, stop in runs)) for j in range(t)]
            for runs in map(self.runs, range(n))
        ]

    def _format_histogram(self) -> list[tuple[str, str]]:
        counts = list(self.column_counts.items())
        rows = [(str(k), _format_integer(count)) for k, count in counts[:_MAX_DISPLAYED_SUMS]]
        if tail := counts[_MAX_DISPLAYED_SUMS:]:
            rows.append((f"{tail[0][0]} or more", _format_integer(sum(count for _, count in tail))))
        return rows


def merge_runs(runs: Iterable[Run]) -> list[Run]:
    """Drop the empty entries of the ascending ``runs``, and join adjacent ones."""
    joined: list[Run] = []
    for start, stop in runs:
        if joined and joined[-1][1] == start:
            joined[-1] = joined[-1][0], stop
        elif start < stop:
            joined.append((start, stop))
    return joined


def _to_runs(runs: Iterable[Run], argument_name: str) -> list[Run]:
    pairs = [to_list(run, f"each run of {argument_name}") for run in to_list(runs, argument_name)]
    if invalid := [format_value(pair) for pair in pairs if len(pair) != 2]:
        raise InputError(f"each run of {argument_name} must be (start, stop), got {invalid[0]}")
    name = f"each start and stop in {argument_name}"
    return [(validate_integer(start, name), validate_integer(stop, name)) for start, stop in pairs]


def _validate_runs(runs: Iterable[Run], t: int, argument_name: str) -> list[Run]:
    pairs = _to_runs(runs, argument_name)
    if any(left > right for left, right in pairwise([*chain.from_iterable(pairs), t])):
        raise InputError(
            f"the runs of {argument_name} must be ascending, disjoint and within "
            f"t={_format_integer(t)} columns, got {format_value(pairs)}"
        )
    return merge_runs(pairs)


def _wrap_in_tags(tag: str, contents: Iterable[object]) -> str:
    return "".join(f"<{tag}>{content}</{tag}>" for content in contents)


def _format_integer(value: int) -> str:
    return f"{value:,}" if value < 10**24 else format_abbreviated(value)
