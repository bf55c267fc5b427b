"""The search among a few dozen votes in the plane: try their one-point and two-point discs.

A first pass over a block of cases finds the neighbors and an initial group, which often wins. Its
arrays have a column per case and its inner loops have no branches, so the compiler vectorizes them.
"""

from math import inf, nan
from typing import NamedTuple

import numpy as np

from .. import jit
from . import bitmask
from . import predicates_2d as plane
from .batch import Batch, Case, Results, get_case, get_scale
from .bitmask import BLOCK_SIZE, Buffers, Incumbent, add_group
from .datatypes import NO, UNCERTAIN, YES, FloatArray, IntArray
from .error_bounds import DiameterScale
from .predicates_2d import ONE_POINT_DISC, TWO_POINT_DISC, Anchor, Point


class _NeighborBlock(NamedTuple):
    """The result of the first pass for each case of a block. Sets of votes are bitmasks."""

    xs: FloatArray
    ys: FloatArray
    neighbors: IntArray
    initial_group: IntArray  # certainly fits in a disc
    anchors: IntArray  # the votes that may be in another group of at least that weight
    max_neighborhood: IntArray  # the neighbors of the vote of maximum degree
    left: FloatArray  # this field and the next three are the bounding box of that neighborhood
    bottom: FloatArray
    right: FloatArray
    top: FloatArray
    diameters: FloatArray
    inverses: FloatArray


class _Column(NamedTuple):
    """One case of a block in contiguous arrays, so that the loops over its votes vectorize."""

    xs: FloatArray
    ys: FloatArray
    neighbors: IntArray


@jit.Kernel
def fuse_bitmask_2d(batch: Batch, results: Results) -> int:
    """Fill in ``results`` for ``batch``, and return the number of ``NEEDS_EXACT`` cases."""
    case_count, n, _ = batch.votes.shape
    block = _create_block(n, min(case_count, BLOCK_SIZE))
    column = _Column(np.empty(n), np.empty(n), np.empty(n, np.int64))
    return _fuse_cases(batch, results, bitmask.create_buffers(n, n * n), block, column)


@jit.register_inline
def _fuse_cases(
    batch: Batch, results: Results, buffers: Buffers, block: _NeighborBlock, column: _Column
) -> int:
    unresolved_count = 0
    for row in range(len(batch.votes)):
        case = get_case(batch, row)
        j = row % BLOCK_SIZE
        if j == 0:
            _fill_block(batch, row, block)
        best = bitmask.start_search(case, 2, batch.strict)
        if best.weight:
            best = add_group(case, block.initial_group[j], True, best, buffers.ties)
            if block.anchors[j]:
                for a in range(len(column.neighbors)):
                    column.xs[a], column.ys[a] = plane.get_point(case.votes, a)
                    column.neighbors[a] = block.neighbors[a, j]
                best = _try_discs(case, block.anchors[j], column, best, buffers.ties)
        unresolved_count += bitmask.write_result(case, best, buffers, results, row)
    return unresolved_count


@jit.register_allocating
def _create_block(n: int, case_count: int) -> _NeighborBlock:
    xs = np.empty((n, case_count))
    ys = np.empty((n, case_count))
    neighbors = np.empty((n, case_count), np.int64)
    masks = np.empty((3, case_count), np.int64)
    rows = np.empty((6, case_count))
    box = (rows[0], rows[1], rows[2], rows[3])
    return _NeighborBlock(xs, ys, neighbors, masks[0], masks[1], masks[2], *box, rows[4], rows[5])


@jit.register_jitable
def _fill_block(batch: Batch, first_row: int, block: _NeighborBlock) -> None:
    """Run the first pass. The initial disc is centered on the box of the maximum neighborhood."""
    points = batch.votes[first_row : first_row + len(block.anchors)]
    case_count, n, _ = points.shape
    for j in range(case_count):
        block.initial_group[j] = block.anchors[j] = block.max_neighborhood[j] = 0
        scale = get_scale(batch, first_row + j)
        block.diameters[j] = scale.diameter
        block.inverses[j] = scale.inverse
        for a in range(n):
            block.xs[a, j], block.ys[a, j] = points[j, a, 0], points[j, a, 1]
    _find_neighbors(n, case_count, block)
    _bound_max_neighborhood(n, case_count, block)
    for a in range(n):
        for j in range(case_count):
            low = (block.left[j], block.bottom[j])
            high = (block.right[j], block.top[j])
            scale = _get_block_scale(block, j)
            center = plane.make_anchor(plane.compute_midpoint(low, high), scale)
            is_inside = plane.is_certainly_inside(center, _get_block_point(block, a, j), scale)
            block.initial_group[j] |= int(is_inside) << a
    is_weighted = batch.weights.shape[1] > 0
    for a in range(n):
        for j in range(case_count):
            neighbors = block.neighbors[a, j]
            group = block.initial_group[j]
            may_compete = is_weighted | (jit.count_bits(neighbors) >= jit.count_bits(group))
            block.anchors[j] |= int(may_compete & (neighbors != group)) << a


@jit.register_inline
def _find_neighbors(n: int, case_count: int, block: _NeighborBlock) -> None:
    for a in range(n):
        for j in range(case_count):
            block.neighbors[a, j] = int(not np.isnan(block.xs[a, j])) << a
        for b in range(a):
            for j in range(case_count):
                scale = _get_block_scale(block, j)
                anchor = plane.make_anchor(_get_block_point(block, a, j), scale)
                bit = int(plane.is_neighbor(anchor, _get_block_point(block, b, j), scale))
                block.neighbors[a, j] |= bit << b
                block.neighbors[b, j] |= bit << a


@jit.register_inline
def _bound_max_neighborhood(n: int, case_count: int, block: _NeighborBlock) -> None:
    for j in range(case_count):
        block.left[j] = block.bottom[j] = inf
        block.right[j] = block.top[j] = -inf
    for a in range(n):
        for j in range(case_count):
            neighbors = block.neighbors[a, j]
            largest = block.max_neighborhood[j]
            is_larger = jit.count_bits(neighbors) > jit.count_bits(largest)
            block.max_neighborhood[j] = neighbors if is_larger else largest
    for a in range(n):
        for j in range(case_count):
            point = _get_block_point(block, a, j)
            x, y = point if block.max_neighborhood[j] >> a & 1 else (nan, nan)
            block.left[j] = jit.select_min(x, block.left[j])
            block.right[j] = jit.select_max(x, block.right[j])
            block.bottom[j] = jit.select_min(y, block.bottom[j])
            block.top[j] = jit.select_max(y, block.top[j])


@jit.register_inline
def _get_block_scale(block: _NeighborBlock, j: int) -> DiameterScale:
    return DiameterScale(block.diameters[j], block.inverses[j], False, False)


@jit.register_inline
def _get_block_point(block: _NeighborBlock, a: int, j: int) -> Point:
    return block.xs[a, j], block.ys[a, j]


@jit.register_inline
def _try_discs(
    case: Case, anchors: int, column: _Column, best: Incumbent, ties: IntArray
) -> Incumbent:
    neighbors = column.neighbors
    while anchors:
        a = b = jit.find_lowest_bit(anchors)  # the one-point disc first, then the two-point discs
        anchors &= anchors - 1
        if not bitmask.may_improve(case, neighbors[a], best, ties):
            continue
        if neighbors[a] == 1 << a:
            best = add_group(case, neighbors[a], True, best, ties)
            continue
        anchor = plane.make_anchor(plane.get_point(case.votes, a), case.scale)
        b_choices = neighbors[a] & ~(1 << a) & _find_second_supports(case, column, anchor)
        while b < len(neighbors):
            min_weight = best.weight - case.weight_error
            group, is_certain = _find_disc_group(case, column, a, b, anchor, min_weight)
            best = add_group(case, group, is_certain, best, ties)
            b = jit.find_lowest_bit(b_choices)
            b_choices &= b_choices - 1
    return best


@jit.register_inline
def _find_second_supports(case: Case, column: _Column, anchor: Anchor) -> int:
    """Return the votes that may be the right support point of a disc whose left is ``anchor``."""
    excluded = 0
    for b in range(len(case.votes)):
        x, y = column.xs[b], column.ys[b]
        reflected = (x, anchor.point[1] - abs(y - anchor.point[1]))
        value = plane.estimate_polynomial(ONE_POINT_DISC, anchor, reflected, reflected, case.scale)
        excluded |= int((value < -anchor.error_bound) | (x < anchor.point[0])) << b
    return ~excluded


@jit.register_inline
def _find_disc_group(
    case: Case, column: _Column, a: int, b: int, anchor: Anchor, min_weight: int
) -> tuple[int, bool]:
    """Return the votes that the disc of ``a`` and ``b`` may contain, and whether that is certain.

    A group lighter than ``min_weight`` may be returned as empty.
    """
    point_b = plane.get_point(case.votes, b)
    predicate = ONE_POINT_DISC if a == b else TWO_POINT_DISC
    exterior = interior = 0
    for c in range(len(case.votes)):
        point_c = (column.xs[c], column.ys[c])
        value = plane.estimate_polynomial(predicate, anchor, point_b, point_c, case.scale)
        exterior |= int(anchor.error_bound < value) << c
        interior |= int(value < -anchor.error_bound) << c
    group = column.neighbors[a] & column.neighbors[b] & ~exterior
    if bitmask.weigh_group(case, group) < min_weight:
        return 0, True
    existence = YES if a == b else plane.check_disc_exists(anchor, point_b, case.scale)
    if existence == NO:
        return 0, True
    is_certain = existence == YES
    untested = group & ~(interior | 1 << a | 1 << b)
    while untested:
        c = jit.find_lowest_bit(untested)
        untested &= untested - 1
        point_c = plane.get_point(case.votes, c)
        containment = plane.check_in_disc(anchor, point_b, a == b, point_c, case.scale)
        group &= ~(int(containment == NO) << c)
        is_certain &= containment != UNCERTAIN
    return group, is_certain
