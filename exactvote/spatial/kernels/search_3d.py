"""The search among up to a few hundred votes in space: try the balls of two or three votes.

A group lies in many of those balls, so the maximum-weight groups are listed, and an uncertain ball
is ignored if another ball certainly contains the same group.
"""

from typing import NamedTuple

import numpy as np

from .. import jit
from . import predicates_3d as space
from . import search_state as search
from .batch import Batch, Case, Results, is_comparable
from .datatypes import NO, UNCERTAIN, YES, BoolArray, FloatArray, IndexArray, IntArray
from .search_state import Counters, SearchState, WeightedPoints


class _Workspace(NamedTuple):
    """The scratch arrays for one case at a time."""

    neighbors: BoolArray  # the adjacency matrix
    pool: IndexArray  # the common neighbors of a and b
    offsets: FloatArray  # a column per vote of the pool: its offset from a, and the squared length
    weights: IntArray
    ties: IntArray  # a bitset per tied group, and one more for the current group


class _Pass(NamedTuple):
    """One pass over all balls. Uncertainty counts only in the last, once all ties are listed."""

    case: Case
    points: WeightedPoints
    counters: Counters
    discs: IntArray
    workspace: _Workspace
    is_final: bool


@jit.Kernel
def fuse_general_3d(batch: Batch, results: Results, state: SearchState) -> int:
    """Fill in ``results`` and ``state`` for ``batch``; return the number of unresolved cases."""
    n = batch.votes.shape[1]
    neighbors = np.empty((n, n), np.bool_)
    pool = np.empty(n, np.int32)
    ties = np.empty((n * n + 2, n // 32 + 1), np.int64)
    workspace = _Workspace(neighbors, pool, np.empty((4, n)), np.empty(n, np.int64), ties)
    storage = search.create_storage(n)
    return search.fuse_cases(batch, results, state, storage, _search_case, workspace)


@jit.register_inline
def _search_case(
    case: Case, points: WeightedPoints, counters: Counters, discs: IntArray, workspace: _Workspace
) -> None:
    for i, a in enumerate(points.order):
        limit, _ = space.compute_thresholds(case.votes, a, case.scale)
        for b in points.order[i:]:
            is_neighbor = space.is_neighbor(case.votes, a, b, limit, case.scale)
            workspace.neighbors[a, b] = workspace.neighbors[b, a] = is_neighbor
    for is_final in False, True:
        context = _Pass(case, points, counters, discs, workspace, is_final)
        uncertain_weight = 0
        for use_triples in False, True:
            uncertain_weight = max(uncertain_weight, _try_pairs(context, use_triples))
        if uncertain_weight < counters["best_weight"]:
            break


@jit.register_jitable
def _try_pairs(context: _Pass, use_triples: bool) -> int:
    """Try each pair's triples or else its midpoint, and return the maximum uncertain weight."""
    _, points, counters, _, workspace, _ = context
    uncertain_weight = 0
    for i, a in enumerate(points.order):
        size, weight = _fill_pool(points, workspace, a, a)
        if not _may_improve(context, workspace.pool[:size], weight):
            continue
        for b in points.order[i + int(use_triples) :]:
            if not workspace.neighbors[a, b] or counters["remaining_steps"] < 0:
                continue
            size, weight = _fill_pool(points, workspace, a, b)
            if not _may_improve(context, workspace.pool[:size], weight):
                continue
            if use_triples:
                uncertain_weight = max(uncertain_weight, _try_triples(context, a, b, size))
            else:
                uncertain_weight = max(uncertain_weight, _try_ball(context, a, b, b, size))
    return uncertain_weight


@jit.register_inline
def _fill_pool(points: WeightedPoints, workspace: _Workspace, a: int, b: int) -> tuple[int, int]:
    """Fill the pool with the common neighbors of ``a`` and ``b``; return its size and weight."""
    size = weight = 0
    for x in points.order:
        index = np.uintp(x)
        bit = int(workspace.neighbors[np.uintp(a), index] & workspace.neighbors[np.uintp(b), index])
        workspace.pool[size] = x
        size += bit
        weight += bit * points.weights[index]
    return size, weight


@jit.register_inline
def _try_triples(context: _Pass, a: int, b: int, size: int) -> int:
    """Try each ball through ``a``, ``b`` and a later vote whose upper weight bound may win."""
    case, points, counters, _, workspace, _ = context
    _, pool, offsets, weights, _ = workspace
    xs, ys, zs, squares = offsets[0], offsets[1], offsets[2], offsets[3]
    for i in range(size):
        offset = space.scale_offset(case.votes, a, pool[i], case.scale)
        xs[i], ys[i], zs[i] = offset
        squares[i] = space.compute_dot(offset, offset)
        weights[i] = points.weights[pool[i]]
    offset_b = space.scale_offset(case.votes, a, b, case.scale)
    error_bound = space.compute_thresholds(case.votes, a, case.scale)[1]
    uncertain_weight = 0
    j = size - 1
    while pool[j] > b:
        c = pool[j]
        ball = space.build_three_point_ball(offset_b, (xs[j], ys[j], zs[j]), error_bound)
        j -= 1
        if ball.existence == NO:
            continue
        weight_above = weight_below = 0
        for i in range(size):
            x = (xs[i], ys[i], zs[i])
            left = ball.q * squares[i] - space.compute_dot(x, ball.t)
            right = space.compute_dot(x, ball.scaled_normal)
            weight_above += 0 if left - right > ball.error_bound else weights[i]
            weight_below += 0 if left + right > ball.error_bound else weights[i]
        if search.may_win(case, weight_above, counters):
            uncertain_weight = max(uncertain_weight, _try_ball(context, a, b, c, size))
        if search.may_win(case, weight_below, counters):
            uncertain_weight = max(uncertain_weight, _try_ball(context, a, c, b, size))
    return uncertain_weight


@jit.register_jitable
def _try_ball(context: _Pass, a: int, b: int, c: int, pool_size: int) -> int:
    """Add the ball's group if it is certain and new; if it is uncertain, return a weight bound."""
    case, points, counters, discs, workspace, is_final = context
    ball = space.build_ball(case.votes, a, b, c, case.scale)
    is_certain = ball.existence == YES
    size = weight = 0
    for x in workspace.pool[:pool_size]:
        containment = space.check_in_ball(case.votes, a, b, c, ball, x, case.scale)
        points.group[size] = x
        size += int(containment != NO)
        weight += int(containment != NO) * points.weights[x]
        is_certain &= containment != UNCERTAIN
    counters["remaining_steps"] -= pool_size
    group = points.group[:size]
    if not size or not _may_improve(context, group, weight):
        return 0
    has_capacity = counters["tie_count"] + 2 < len(workspace.ties)
    if is_certain and has_capacity and is_comparable(case, weight, counters["best_weight"]):
        search.record_disc(discs, counters, a, b, c, weight + case.weight_error)
        search.add_group(case, points, group, weight, counters)
        _write_bitset(group, workspace.ties[counters["tie_count"] - 1])
        return 0
    if is_final:
        search.record_disc(discs, counters, a, b, c, weight + case.weight_error)
        search.mark_uncertain(case, weight, counters)
    return weight + case.weight_error


@jit.register_inline
def _may_improve(context: _Pass, group: IndexArray, weight: int) -> bool:
    """Return whether ``group`` may contain a maximum-weight group that is not listed yet."""
    counters = context.counters
    if weight != counters["best_weight"]:
        return search.may_win(context.case, weight, counters)
    ties = context.workspace.ties
    tie_count = counters["tie_count"]
    _write_bitset(group, ties[tie_count])
    counters["remaining_steps"] -= tie_count
    for row in range(tie_count):
        word = 0
        while word < ties.shape[1] and ties[row, word] == ties[tie_count, word]:
            word += 1
        if word == ties.shape[1]:
            return False
    return True


@jit.register_inline
def _write_bitset(group: IndexArray, words: IntArray) -> None:
    for word in range(len(words)):
        words[word] = 0
    for index in group:
        words[index >> 5] |= 1 << int(index & 31)
