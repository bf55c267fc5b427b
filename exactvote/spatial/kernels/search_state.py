"""The driver and the bookkeeping of the searches among any number of votes, in any dimension."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .. import jit
from . import batch as batches
from .batch import NEEDS_EXACT, Batch, Case, Results
from .datatypes import UNCERTAIN, YES, IndexArray, IntArray
from .tie_break import are_equal, check_wins_tie, hash_vote, write_centroid

MAX_SEARCH_STEPS = 300_000_000
MAX_EXTRA_STEPS_PER_VOTE = 2_500

STEP_LIMIT_EXCEEDED = -2
"""The sentinel for the support of a case whose search exceeded the step limit."""

type Counters = Any  # a record of ``_COUNTERS_DTYPE``

_COUNTERS_DTYPE = np.dtype(
    [
        ("best_weight", np.int64),  # no lighter group can win
        ("tie_count", np.int64),
        ("uncertain_weight", np.int64),  # bounds the weight of any group with an uncertain test
        ("best_size", np.int64),  # the number of distinct votes in the best group
        ("disc_count", np.int64),  # the number of discs that could win when they were tried
        ("remaining_steps", np.int64),  # a step is the work on one vote
    ]
)


class SearchState(NamedTuple):
    """The data that a search and ``exact_search`` exchange about the last case of a batch."""

    counters: Any  # an array of one record
    discs: IntArray  # up to its capacity, each disc that may win: three votes and a weight bound
    representatives: IndexArray  # as in ``_Storage`` if floats cannot determine them; else empty

    @classmethod
    def create_empty(cls, max_discs: int = 0, representatives: Any = ()) -> SearchState:
        """Return a state for up to ``max_discs`` discs, with any known ``representatives``."""
        discs = np.empty((max_discs, 4), np.int64)
        return cls(np.zeros(1, _COUNTERS_DTYPE), discs, np.array(representatives, np.int32))


class WeightedPoints(NamedTuple):
    """The distinct votes of a case, with duplicates merged into weights, and two group buffers."""

    weights: IntArray  # 0 for duplicates and missing votes
    order: IndexArray  # the distinct votes, which the search may reorder
    group: IndexArray
    best_group: IndexArray


class _Storage(NamedTuple):
    """The arrays behind the ``WeightedPoints`` of one case at a time."""

    representatives: IndexArray  # for each vote the first equal vote, or -1 if it is missing
    weights: IntArray
    order: IndexArray
    slots: IndexArray  # a hash table (a dict takes 3 times the input), then the group buffers


@jit.register_allocating
def create_storage(n: int) -> _Storage:
    """Allocate the arrays for cases of ``n`` votes."""
    slots = np.empty(2 * n, np.int32)
    return _Storage(np.empty(n, np.int32), np.empty(n, np.int64), np.empty(n, np.int32), slots)


@jit.register_inline
def compute_step_limit(n: int) -> int:
    """Return the maximum number of search steps for a case of ``n`` votes."""
    return MAX_SEARCH_STEPS + MAX_EXTRA_STEPS_PER_VOTE * n


@jit.register_inline
def fuse_cases(
    batch: Batch,
    results: Results,
    state: SearchState,
    storage: _Storage,
    search: Callable[..., None],
    workspace: Any,
) -> int:
    """Fill in ``results`` for ``batch``, and return the number of cases with a sentinel support.

    ``search`` adds the groups of one case to ``state``, using ``storage`` and its ``workspace``.
    """
    case_count, n, ndim = batch.votes.shape
    unresolved_count = len(batch.votes)
    counters = state.counters[0]
    for row in range(case_count):
        results.support[row] = NEEDS_EXACT
    for row in range(case_count):
        case = batches.get_case(batch, row)
        if not batches.are_votes_valid(case.unscaled_votes, ndim):
            break
        if len(state.representatives):
            copy_indices(storage.representatives, state.representatives)
        elif _find_duplicates(case, storage) and not batch.has_shortest_votes:
            continue  # equal floats may represent unequal numbers
        counters["best_weight"] = batches.compute_quota(batches.sum_weights(case), batch.strict)
        counters["remaining_steps"] = compute_step_limit(n)
        counters["tie_count"] = counters["uncertain_weight"] = 0
        counters["best_size"] = counters["disc_count"] = 0
        points = _merge_duplicates(case, storage)
        search(case, points, counters, state.discs, workspace)
        if counters["remaining_steps"] < 0:
            results.support[row] = STEP_LIMIT_EXCEEDED
            break
        if counters["uncertain_weight"] < counters["best_weight"]:
            results.ties[row] = counters["tie_count"]
            _write_result(case, points, counters["best_size"], storage, results, row)
            unresolved_count -= 1
    return unresolved_count


@jit.register_inline
def copy_indices(target: IndexArray, source: IndexArray) -> None:
    """Copy ``source`` to the start of ``target``."""
    for i in range(len(source)):
        target[i] = source[i]


@jit.register_inline
def may_win(case: Case, weight: int, counters: Counters) -> bool:
    """Return whether a group of ``weight`` in ``case`` may match the best in ``counters``."""
    return weight + case.weight_error >= counters["best_weight"]  # type: ignore[no-any-return]


@jit.register_inline
def raise_lower_bound(case: Case, weight: int, counters: Counters) -> None:
    """Record in ``counters`` that some group of ``weight`` in ``case`` fits in a disc."""
    _raise_best_weight(weight - 2 * case.weight_error, counters)  # so that it stays comparable


@jit.register_inline
def record_disc(discs: IntArray, counters: Counters, a: int, b: int, c: int, bound: int) -> None:
    """Append the disc (``a``, ``b``, ``c``) and its weight ``bound`` to ``discs``.

    If ``discs`` is full, the disc is only counted in ``counters``.
    """
    if counters["disc_count"] < len(discs):
        row = discs[counters["disc_count"]]
        row[0], row[1], row[2], row[3] = a, b, c, bound
    counters["disc_count"] += 1


@jit.register_inline
def mark_uncertain(case: Case, weight: int, counters: Counters) -> None:
    """Record in ``counters`` that a group of ``weight`` in ``case`` had an uncertain test."""
    counters["uncertain_weight"] = max(counters["uncertain_weight"], weight + case.weight_error)


@jit.register_inline
def add_group(
    case: Case, points: WeightedPoints, group: IndexArray, weight: int, counters: Counters
) -> None:
    """Count a new, certain ``group`` of ``weight`` in ``case`` in ``counters``.

    It becomes ``points.best_group`` if it is heavier than that group, or wins the tie-break.
    """
    _raise_best_weight(weight, counters)
    counters["remaining_steps"] -= len(group)
    counters["tie_count"] += 1
    wins_tie = YES
    if counters["tie_count"] > 1:
        best_group = points.best_group[: counters["best_size"]]
        wins_tie = check_wins_tie(case, points.weights, group, best_group, True)
    if wins_tie == UNCERTAIN:
        mark_uncertain(case, weight, counters)
    elif wins_tie == YES:
        counters["best_size"] = len(group)
        copy_indices(points.best_group, group)


@jit.register_inline
def _raise_best_weight(weight: int, counters: Counters) -> None:
    if weight > counters["best_weight"]:
        counters["best_weight"] = weight
        counters["tie_count"] = counters["best_size"] = 0


@jit.register_inline
def _find_duplicates(case: Case, storage: _Storage) -> bool:
    """Fill in the representatives from the floats, and return whether any vote is a duplicate."""
    slots = storage.slots
    for slot in range(len(slots)):
        slots[slot] = -1
    has_duplicate = False
    for index in range(len(case.votes)):
        storage.representatives[index] = -1
        if np.isnan(case.votes[index, 0]):
            continue
        slot = int(np.int64(hash_vote(case.votes, index) >> np.uint64(33))) * len(slots) >> 31
        while slots[slot] >= 0 and not are_equal(case.votes, slots[slot], index):
            slot = slot + 1 if slot + 1 < len(slots) else 0
        has_duplicate |= slots[slot] >= 0
        if slots[slot] < 0:
            slots[slot] = index
        storage.representatives[index] = slots[slot]
    return has_duplicate


@jit.register_inline
def _merge_duplicates(case: Case, storage: _Storage) -> WeightedPoints:
    representatives, weights, order, slots = storage
    n = len(case.votes)
    distinct_count = 0
    for index in range(n):
        weights[index] = 0
        if representatives[index] >= 0:
            weights[representatives[index]] += batches.get_weight(case.weights, index)
        if representatives[index] == index:
            order[distinct_count] = index
            distinct_count += 1
    return WeightedPoints(weights, order[:distinct_count], slots[:n], slots[n:])


@jit.register_inline
def _write_result(
    case: Case, points: WeightedPoints, size: int, storage: _Storage, results: Results, row: int
) -> None:
    """Mark the best group of ``size`` and its duplicates, and write their count and centroid."""
    members = results.members[row]
    for index in range(len(members)):
        members[index] = False
    for index in points.best_group[:size]:
        members[index] = True
    support = 0
    for index in range(len(members)):
        representative = storage.representatives[index]
        members[index] = representative >= 0 and members[representative]
        points.group[support] = index
        support += int(members[index])
    results.support[row] = support
    write_centroid(case, points.group[:support], results.center[row])
