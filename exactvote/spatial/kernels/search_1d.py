"""The search among any number of votes on a line: a sliding window over the sorted votes."""

import numpy as np

from .. import jit
from . import search_state as search
from .batch import Batch, Case, Results, is_comparable
from .datatypes import NO, YES, IntArray
from .predicates_2d import check_in_interval
from .search_state import Counters, SearchState, WeightedPoints

_STEPS_PER_TIED_VOTE = 10  # the tie-break is nearly all of this search's work


@jit.Kernel
def fuse_general_1d(batch: Batch, results: Results, state: SearchState) -> int:
    """Fill in ``results`` and ``state`` for ``batch``; return the number of unresolved cases."""
    storage = search.create_storage(batch.votes.shape[1])
    return search.fuse_cases(batch, results, state, storage, _search_case, None)


@jit.register_allocating
def _search_case(
    case: Case, points: WeightedPoints, counters: Counters, discs: IntArray, _: None
) -> None:
    """Sort, then make two passes. The first finds the maximum weight, to avoid false ties."""
    coordinates = np.empty(len(points.order))
    for i in range(len(coordinates)):
        points.group[i] = points.order[i]
        coordinates[i] = case.votes[points.order[i], 0]
    for target, source in enumerate(np.argsort(coordinates)):
        points.order[target] = points.group[source]
    for is_final in False, True:
        _slide_window(case, points, counters, discs, is_final)


@jit.register_jitable
def _slide_window(
    case: Case, points: WeightedPoints, counters: Counters, discs: IntArray, is_final: bool
) -> None:
    votes = case.votes
    order = points.order
    low = high = weight = 0  # the interval from a may contain ``order[low:high]``
    for start in range(len(order)):
        a = order[start]
        while votes[order[low], 0] < votes[a, 0]:
            weight -= points.weights[order[low]]
            low += 1
        while high < len(order) and check_in_interval(votes, a, order[high], case.scale) != NO:
            weight += points.weights[order[high]]
            high += 1
        if not search.may_win(case, weight, counters):
            continue
        # Unequal numbers that round to the same float are in an unknown order.
        equals_next = start + 1 < high and votes[order[start + 1], 0] == votes[a, 0]
        is_ordered = low == start and not equals_next
        is_certain = is_ordered and check_in_interval(votes, a, order[high - 1], case.scale) == YES
        if not is_final:
            search.raise_lower_bound(case, weight if is_certain else 0, counters)
        elif counters["remaining_steps"] >= 0:
            search.record_disc(discs, counters, a, a, a, weight + case.weight_error)
            if is_certain and is_comparable(case, weight, counters["best_weight"]):
                counters["remaining_steps"] -= _STEPS_PER_TIED_VOTE * (high - low)
                search.add_group(case, points, order[low:high], weight, counters)
            else:
                search.mark_uncertain(case, weight, counters)
