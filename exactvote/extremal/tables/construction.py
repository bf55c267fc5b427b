"""Build a (0,1)-table with given margins: by maximum flow, or in linear time if it is large."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import ge, le

lazy import networkx as nx

from ...errors import InfeasibleError
from ...model.table import Run, Table, merge_runs

# The flow is used if either limit holds. Cells are rows times distinct column sums.
_MAX_FLOW_ROWS = 110
_MAX_FLOW_CELLS = 2_000

type ColumnGroups = Sequence[tuple[int, int]]  # (column sum, column count), from left to right
type _Rows = list[list[Run]]


def build_table(row_sums: Sequence[int], column_groups: ColumnGroups) -> Table:
    """Return a table with ``row_sums`` and ``column_groups``, which are integers of any size.

    >>> print(build_table([2, 3, 1], [(1, 3), (3, 1)]))
    . . 1 1 | 2
    1 1 . 1 | 3
    . . . 1 | 1
    -------
    1 1 1 3
    """
    groups = [group for group in column_groups if group[1]]
    counts = Counter[int]()
    for column_sum, count in groups:
        counts[column_sum] += count
    total = sum(column_sum * count for column_sum, count in counts.items())
    if sum(row_sums) != total:
        raise InfeasibleError(
            f"no table has these margins: row_sums and column_sums must have equal totals, "
            f"got {sum(row_sums)} and {total}"
        )
    is_small = len(row_sums) <= _MAX_FLOW_ROWS or len(row_sums) * len(counts) <= _MAX_FLOW_CELLS
    build_rows = _build_rows_by_flow if is_small else _build_rows_by_transfers
    rows = build_rows(row_sums, dict(sorted(counts.items(), reverse=True)))
    return _restore_column_order(rows, groups, counts.total())


def compute_conjugate(counts: Mapping[int, int], length: int) -> list[int]:
    """Count the parts above i, for each i < ``length``, where ``counts[k]`` parts equal k."""
    histogram = [0] * (length + 1)
    for part, count in counts.items():
        histogram[min(part, length)] += count
    return list(accumulate(histogram[:0:-1]))[::-1]


def _restore_column_order(rows: _Rows, groups: ColumnGroups, t: int) -> Table:
    """Return the table in the order of ``groups``, given ``rows`` for descending column sums."""
    sums = [column_sum for column_sum, _ in groups]
    if all(map(ge, sums, sums[1:], strict=False)):
        return Table.from_runs(rows, t)
    if all(map(le, sums, sums[1:], strict=False)):
        return Table.from_runs([[(t - b, t - a) for a, b in runs[::-1]] for runs in rows], t)
    segments = [(0, 0)] * len(groups)
    start = 0
    for index in sorted(range(len(groups)), key=sums.__getitem__, reverse=True):
        segments[index] = start, start + groups[index][1]
        start += groups[index][1]
    return Table.from_runs(rows, t, segments)


def _build_rows_by_flow(row_sums: Sequence[int], counts: Mapping[int, int]) -> _Rows:
    """Return each row's runs, for ``counts[k]`` columns of sum k. The totals must be equal.

    Ones flow from the source to the columns, through the cells to the rows, and to the sink. A
    maximum flow is a table, and a minimum cut gives the ``rows`` of a violated inequality. Rows or
    columns with equal sums share a node, so the network's size does not grow with the cases.
    """
    heights = Counter(row_sums)
    network: nx.DiGraph[object] = nx.DiGraph()
    network.add_nodes_from(["source", "sink"])
    for row_sum, height in heights.items():
        network.add_edge(("rows", row_sum), "sink", capacity=row_sum * height)
    for k, width in counts.items():
        network.add_edge("source", k, capacity=k * width)
        network.add_edges_from((k, ("rows", r), {"capacity": heights[r] * width}) for r in heights)
    method = nx.flow.shortest_augmenting_path
    value, flow = nx.maximum_flow(network, "source", "sink", flow_func=method)
    if value < sum(row_sums):
        _, (_, sink_side) = nx.minimum_cut(network, "source", "sink", flow_func=method)
        cut = tuple(i for i, row_sum in enumerate(row_sums) if ("rows", row_sum) in sink_side)
        raise InfeasibleError("no table has these margins", cut)

    rows: _Rows = [[] for _ in row_sums]
    rows_by_sum: dict[int, _Rows] = {row_sum: [] for row_sum in heights}
    for runs, row_sum in zip(rows, row_sums, strict=True):
        rows_by_sum[row_sum].append(runs)
    start = 0
    for k, width in counts.items():
        offset = 0
        for row_sum, equal_rows in rows_by_sum.items():
            offset = _allocate_flow(flow[k]["rows", row_sum], equal_rows, start, width, offset)
        start += width
    return [merge_runs(runs) for runs in rows]


def _allocate_flow(flow: int, rows: _Rows, start: int, width: int, offset: int) -> int:
    """Divide ``flow`` ones evenly among ``rows``, and return the offset at which they end.

    The ones cycle through the ``width`` columns from ``start``, beginning at ``offset``. Rows that
    receive an extra one rotate to the end of the list, so that their final sums are equal.
    """
    quotient, remainder = divmod(flow, len(rows))
    for index, runs in enumerate(rows if quotient else rows[:remainder]):
        end = offset + quotient + (index < remainder)
        if end > width:
            runs.append((start, start + end - width))
        runs.append((start + offset, start + min(end, width)))
        offset = end % width
    rows[:] = rows[remainder:] + rows[:remainder]
    return offset


def _build_rows_by_transfers(row_sums: Sequence[int], counts: Mapping[int, int]) -> _Rows:
    """Return at most two runs per row, for descending column sums. The totals must be equal.

    With each column's ones at the top, the rows are single runs whose lengths are the conjugate
    of the column sums. By the Gale-Ryser inequalities, each row with a deficit has a donor with a
    surplus above it. The donor's sum is at least the recipient's, so it has ones where the
    recipient has none. Each transfer completes one row and leaves the other a run from column 0.
    """
    order = sorted(range(len(row_sums)), key=row_sums.__getitem__, reverse=True)
    lengths = compute_conjugate(counts, len(order))
    rows: _Rows = [[]] * len(order)
    donors: list[tuple[int, int]] = []
    for rank, (row, length) in enumerate(zip(order, lengths, strict=True)):
        target = row_sums[row]
        tail = 0, 0
        while length < target:
            if not donors:
                cut = tuple(sorted(order[: rank + 1]))
                raise InfeasibleError("no table has these margins", cut)
            donor, end = donors.pop()
            surplus = end - row_sums[donor]
            deficit = target - length
            if surplus > deficit:
                donors.append((donor, end - deficit))
                tail = end - deficit, end
                break
            rows[donor] = merge_runs([(0, length), (length + surplus, end)])
            length += surplus
        if length > target:
            donors.append((row, length))
        else:
            rows[row] = merge_runs([(0, length), tail])
    return rows
