"""The search among a few dozen votes, with groups as bitmasks.

This module has the bookkeeping for any dimension, the search on a line, which tries the interval
that starts at each vote, and the search in space, which tries the balls of two or three votes.
"""

from typing import NamedTuple

import numpy as np

from .. import jit
from . import batch as batches
from . import predicates_3d as space
from .batch import NEEDS_EXACT, Batch, Case, Results
from .datatypes import NO, UNCERTAIN, YES, FloatArray, IndexArray, IntArray
from .error_bounds import bound_coordinate_error
from .predicates_2d import check_in_interval
from .tie_break import check_wins_tie, hash_vote, write_centroid

BITMASK_CAPACITY = 63
BITMASK_CAPACITY_3D = 24  # with more, the vectorized tests of ``search_3d`` are faster
BLOCK_SIZE = 64  # the number of cases that are preprocessed together


class Buffers(NamedTuple):
    """The scratch arrays for one case at a time."""

    ties: IntArray  # the groups that have the incumbent's weight
    group_indices: IndexArray
    best_indices: IndexArray


class Incumbent(NamedTuple):
    """The best groups that a search has found so far."""

    weight: int  # no lighter group can win
    tie_count: int
    uncertain_weight: int  # an upper bound on the weight of any group with an uncertain test


class _IntervalBlock(NamedTuple):
    """The intervals of a block of cases, with a column per case so that the loops vectorize."""

    starts: FloatArray
    diameters: FloatArray
    ends: FloatArray  # an upper bound on the end of one interval of each case
    candidates: IntArray  # the votes that the interval from each vote may contain


@jit.register_allocating
def create_buffers(n: int, max_ties: int) -> Buffers:
    """Allocate the buffers for ``n`` votes and ``max_ties`` tied groups."""
    return Buffers(np.zeros(max_ties + 1, np.int64), np.empty(n, np.int32), np.empty(n, np.int32))


@jit.register_inline
def start_search(case: Case, ndim: int, strict: bool) -> Incumbent:
    """Return the empty incumbent of ``case`` in ``ndim`` dimensions, under the rule ``strict``.

    If a vote is invalid, its weight is 0, which makes the result ``NEEDS_EXACT``.
    """
    quota = batches.compute_quota(batches.sum_weights(case), strict)
    return Incumbent(quota if batches.are_votes_valid(case.unscaled_votes, ndim) else 0, 0, 0)


@jit.register_inline
def weigh_group(case: Case, group: int) -> int:
    """Return the weight of the bitmask ``group`` in ``case``."""
    if not len(case.weights):
        return jit.count_bits(group)
    weight = 0
    for index in range(len(case.weights)):
        weight += case.weights[index] * (group >> index & 1)
    return weight


@jit.register_inline
def may_improve(case: Case, pool: int, best: Incumbent, ties: IntArray) -> bool:
    """Return whether the votes ``pool`` of ``case`` may contain a new group as heavy as ``best``.

    ``ties`` lists the known groups of that weight.
    """
    if pool == 0 or weigh_group(case, pool) + case.weight_error < best.weight:
        return False
    is_listed = False
    for index in range(best.tie_count):
        is_listed |= ties[index] == pool
    return not is_listed


@jit.register_inline
def add_group(
    case: Case, group: int, is_certain: bool, best: Incumbent, ties: IntArray
) -> Incumbent:
    """Return ``best`` updated with ``group`` of ``case``, and add it to ``ties`` if it qualifies.

    Unless ``is_certain``, part of the group may not fit in the disc.
    """
    if not may_improve(case, group, best, ties):
        return best
    weight = weigh_group(case, group)
    if not (is_certain and batches.is_comparable(case, weight, best.weight)):
        uncertain_weight = max(best.uncertain_weight, weight + case.weight_error)
        return Incumbent(best.weight, best.tie_count, uncertain_weight)
    index = best.tie_count if weight == best.weight else 0
    ties[index] = group
    return Incumbent(weight, index + 1, best.uncertain_weight)


@jit.register_inline
def select_winner(case: Case, best: Incumbent, buffers: Buffers) -> int:
    """Return the winner of ``case`` among the groups that ``best`` counts in ``buffers``.

    The result is 0 if there is no decision, or ``NEEDS_EXACT``.
    """
    if best.uncertain_weight >= best.weight:
        return NEEDS_EXACT
    if best.tie_count > 1:
        return _resolve_tie(case, best.tie_count, buffers)
    return buffers.ties[0] if best.tie_count else 0


@jit.register_inline
def write_result(case: Case, best: Incumbent, buffers: Buffers, results: Results, row: int) -> bool:
    """Write ``select_winner(case, best, buffers)`` to ``row`` of ``results``.

    Return whether the case is unresolved, in which event only its support is written.
    """
    winner = select_winner(case, best, buffers)
    if winner == NEEDS_EXACT:
        results.support[row] = NEEDS_EXACT
        return True
    results.support[row] = jit.count_bits(winner)
    results.ties[row] = best.tie_count
    for index in range(len(case.votes)):
        results.members[row, index] = winner >> index & 1
    size = _unpack_group(winner, buffers.best_indices)
    write_centroid(case, buffers.best_indices[:size], results.center[row])
    return False


@jit.register_jitable
def _resolve_tie(case: Case, tie_count: int, buffers: Buffers) -> int:
    union = total_size = 0
    for group in buffers.ties[:tie_count]:
        union |= group
        total_size += jit.count_bits(group)
    if total_size == tie_count:
        return _resolve_singleton_tie(case, union)
    winner: int = buffers.ties[0]
    for group in buffers.ties[1:tie_count]:
        group_indices = buffers.group_indices[: _unpack_group(group, buffers.group_indices)]
        best_indices = buffers.best_indices[: _unpack_group(winner, buffers.best_indices)]
        wins_tie = check_wins_tie(case, case.weights, group_indices, best_indices, False)
        if wins_tie == UNCERTAIN:
            return NEEDS_EXACT
        winner = group if wins_tie == YES else winner
    return winner


@jit.register_inline
def _resolve_singleton_tie(case: Case, votes: int) -> int:
    """Return the bit of the vote with the minimum hash: ``check_wins_tie`` at half the cost."""
    winner = NEEDS_EXACT
    min_hash = ~np.uint64(0)
    while votes:
        bit = votes & -votes
        votes ^= bit
        vote_hash = hash_vote(case.unscaled_votes, jit.find_lowest_bit(bit))
        winner = bit if vote_hash < min_hash else NEEDS_EXACT if vote_hash == min_hash else winner
        min_hash = min(min_hash, vote_hash)
    return winner


@jit.register_inline
def _unpack_group(group: int, buffer: IndexArray) -> int:
    """Write the indices of the set bits of ``group`` to ``buffer``, and return their count."""
    size = jit.count_bits(group)
    for i in range(size):
        buffer[i] = jit.find_lowest_bit(group)
        group &= group - 1
    return size


@jit.Kernel
def fuse_bitmask_1d(batch: Batch, results: Results) -> int:
    """Fill in ``results`` for ``batch``, and return the number of ``NEEDS_EXACT`` cases."""
    n = batch.votes.shape[1]
    size = min(len(batch.votes), BLOCK_SIZE)
    candidates = np.empty((n, size), np.int64)
    block = _IntervalBlock(np.empty((n, size)), np.empty(size), np.empty(size), candidates)
    return _fuse_cases_1d(batch, results, create_buffers(n, n), block)


@jit.register_inline
def _fuse_cases_1d(batch: Batch, results: Results, buffers: Buffers, block: _IntervalBlock) -> int:
    unresolved_count = 0
    for row in range(len(batch.votes)):
        case = batches.get_case(batch, row)
        column = row % BLOCK_SIZE
        if column == 0:
            _fill_interval_block(batch, row, block)
        best = start_search(case, 1, batch.strict)
        if best.weight:
            best = _try_intervals(case, block, column, best, buffers.ties)
        unresolved_count += write_result(case, best, buffers, results, row)
    return unresolved_count


@jit.register_jitable
def _fill_interval_block(batch: Batch, first_row: int, block: _IntervalBlock) -> None:
    starts, diameters, ends, _ = block
    n = len(starts)
    case_count = min(BLOCK_SIZE, len(batch.votes) - first_row)
    for j in range(case_count):
        diameters[j] = batches.get_scale(batch, first_row + j).diameter
        for a in range(n):
            starts[a, j] = batch.votes[np.uintp(first_row + j), a, 0]
    for a in range(n):
        start = starts[a]
        candidates = block.candidates[a]
        for j in range(case_count):
            margin = 2 * bound_coordinate_error(abs(start[j]), diameters[j])
            ends[j] = start[j] + (diameters[j] + margin)
            candidates[j] = 0
        for c in range(n):
            votes = starts[c]
            for j in range(case_count):
                candidates[j] |= int((start[j] <= votes[j]) & (votes[j] <= ends[j])) << c


@jit.register_inline
def _try_intervals(
    case: Case, block: _IntervalBlock, column: int, best: Incumbent, ties: IntArray
) -> Incumbent:
    """Try the intervals by decreasing weight, so that light ones cost no unpredictable branch."""
    tried_weight = 1 << 62  # every interval of this weight or more has been tried
    while tried_weight + case.weight_error > best.weight:
        starts = max_weight = 0
        for a in range(len(case.votes)):
            weight = weigh_group(case, block.candidates[a, column])
            weight = weight if weight < tried_weight else 0
            starts = (starts if weight <= max_weight else 0) | int(weight >= max_weight) << a
            max_weight = max(max_weight, weight)
        if not max_weight:
            break
        tried_weight = max_weight
        while starts:
            a = jit.find_lowest_bit(starts)
            starts &= starts - 1
            group, is_certain = _find_interval_group(case, a, block.candidates[a, column])
            best = add_group(case, group, is_certain, best, ties)
    return best


@jit.register_inline
def _find_interval_group(case: Case, a: int, group: int) -> tuple[int, bool]:
    """Return the votes that the interval from ``a`` may contain, and whether that is certain."""
    start = case.votes[a, 0]
    diameter = case.scale.diameter
    end = start + (diameter - 2 * bound_coordinate_error(abs(start), diameter))
    interior = 1 << a
    for c in range(len(case.votes)):
        interior |= int((start < case.votes[c, 0]) & (case.votes[c, 0] < end)) << c
    untested = group & ~interior
    is_certain = True
    while untested:
        c = jit.find_lowest_bit(untested)
        untested &= untested - 1
        containment = check_in_interval(case.votes, a, c, case.scale)
        group &= ~(int(containment == NO) << c)
        is_certain &= containment != UNCERTAIN
    return group, is_certain


@jit.Kernel
def fuse_bitmask_3d(batch: Batch, results: Results) -> int:
    """Fill in ``results`` for ``batch``, and return the number of ``NEEDS_EXACT`` cases."""
    n = batch.votes.shape[1]
    return _fuse_cases_3d(batch, results, create_buffers(n, n**3), np.empty(n, np.int64))


@jit.register_inline
def _fuse_cases_3d(batch: Batch, results: Results, buffers: Buffers, neighbors: IntArray) -> int:
    unresolved_count = 0
    for row in range(len(batch.votes)):
        case = batches.get_case(batch, row)
        best = start_search(case, 3, batch.strict)
        if best.weight:
            _find_neighbors_3d(case, neighbors)
            for phase in range(4):  # pairs, triples, and both again if the result is uncertain
                if phase == 2:  # the second pass skips uncertain balls whose groups are listed
                    if best.uncertain_weight < best.weight:
                        break
                    best = Incumbent(best.weight, best.tie_count, 0)
                best = _try_balls(case, neighbors, phase % 2 == 1, best, buffers.ties)
        unresolved_count += write_result(case, best, buffers, results, row)
    return unresolved_count


@jit.register_inline
def _find_neighbors_3d(case: Case, neighbors: IntArray) -> None:
    for a in range(len(neighbors)):
        limit, _ = space.compute_thresholds(case.votes, a, case.scale)
        neighbors[a] = 0
        for b in range(a + 1):
            bit = int(space.is_neighbor(case.votes, a, b, limit, case.scale))
            neighbors[a] |= bit << b
            neighbors[b] |= bit << a


@jit.register_inline
def _try_balls(
    case: Case, neighbors: IntArray, use_triples: bool, best: Incumbent, ties: IntArray
) -> Incumbent:
    """Try the balls through three votes if ``use_triples``, or else those around midpoints."""
    for a in range(len(neighbors)):
        pool = _prune_pool(case, neighbors, neighbors[a], best)
        b_choices = pool >> a << a if may_improve(case, pool, best, ties) else 0
        while b_choices:
            b = jit.find_lowest_bit(b_choices)
            b_choices &= b_choices - 1
            pair_pool = pool & neighbors[b]
            c_choices = 1 << b
            if use_triples:
                c_choices = pair_pool & b_choices if a != b else 0
            while c_choices and may_improve(case, pair_pool, best, ties):
                c = jit.find_lowest_bit(c_choices)
                c_choices &= c_choices - 1
                ball_pool = pair_pool & neighbors[c]
                for side in range(2 if use_triples else 1):
                    if may_improve(case, ball_pool, best, ties):
                        second, third = (c, b) if side else (b, c)
                        group, is_certain = _find_ball_group(case, a, second, third, ball_pool)
                        best = add_group(case, group, is_certain, best, ties)
    return best


@jit.register_inline
def _prune_pool(case: Case, neighbors: IntArray, pool: int, best: Incumbent) -> int:
    """Drop the votes whose neighbors in ``pool`` weigh too little to form a winning group."""
    keep_mask = 0
    for x in range(len(neighbors)):
        max_weight = weigh_group(case, pool & neighbors[x]) + case.weight_error
        keep_mask |= int(max_weight >= best.weight) << x
    return keep_mask & pool


@jit.register_inline
def _find_ball_group(case: Case, a: int, b: int, c: int, pool: int) -> tuple[int, bool]:
    """Return the votes of ``pool`` that the ball may contain, and whether that is certain."""
    ball = space.build_ball(case.votes, a, b, c, case.scale)
    group = 0 if ball.existence == NO else pool
    is_certain = ball.existence == YES
    untested = group if b == c else group & ~(1 << a | 1 << b | 1 << c)
    while untested:
        x = jit.find_lowest_bit(untested)
        untested &= untested - 1
        containment = space.check_in_ball(case.votes, a, b, c, ball, x, case.scale)
        group &= ~(int(containment == NO) << x)
        is_certain &= containment != UNCERTAIN
    return group, is_certain
