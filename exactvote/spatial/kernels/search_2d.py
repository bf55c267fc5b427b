"""The search among any number of votes in the plane: branch and bound over boxes of disc centers.

The *interior* votes of a box are in all of its discs, and its *boundary* votes may be in some. A
box is pruned if these weigh too little. Otherwise it is bisected until few boundary votes remain,
and then the discs that they support are tried.

A disc belongs to the one box that contains its *computed* center, so no disc is tried twice. In
diameters, and with e as in ``error_bounds``, that center is off by at most 3(sqrt(e) + e). For
a chord of sqrt(e) or more, its direction adds 1.5 sqrt(e) and the disc's height above it sqrt(e).
A shorter chord lies at the top of its disc, which is then within 1.5 sqrt(e) + 2e of the one-point
disc. A *margin* of 4 sqrt(e) + 8e around each box covers this and the box's own rounding.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from .. import jit
from . import predicates_2d as plane
from . import search_state as search
from .batch import Batch, Case, Results, is_comparable
from .datatypes import NO, UNCERTAIN, YES, IndexArray, IntArray
from .error_bounds import DiameterScale, bound_coordinate_error
from .predicates_2d import Point
from .search_state import Counters, SearchState, WeightedPoints

_MAX_LEAF_BOUNDARY = 12
_STEPS_PER_BOX = 20
_STEPS_PER_UNCERTAIN_TEST = 100  # stops a search early that ``exact_search`` could not finish


class _Box(NamedTuple):
    """The disc centers from ``low``, inclusive, to ``high``, exclusive."""

    low: Point
    high: Point
    start: int  # the interior votes are ``order[:start]``
    stop: int  # the boundary votes are ``order[start:stop]``
    interior_weight: int


type _Node = tuple[int, _Box]  # an upper bound on the weight of a box's groups, and the box


@jit.Kernel
def fuse_general_2d(batch: Batch, results: Results, state: SearchState) -> int:
    """Fill in ``results`` and ``state`` for ``batch``; return the number of unresolved cases."""
    storage = search.create_storage(batch.votes.shape[1])
    return search.fuse_cases(batch, results, state, storage, _search_case, None)


@jit.register_allocating
def _search_case(
    case: Case, points: WeightedPoints, counters: Counters, discs: IntArray, _: None
) -> None:
    total_weight = _sum_weights(points, 0, len(points.order))
    if not search.may_win(case, total_weight, counters) or not total_weight:
        return
    if is_comparable(case, total_weight, counters["best_weight"]) and _is_one_group(case, points):
        counters["best_weight"] = total_weight
        counters["tie_count"] = 1
        counters["best_size"] = len(points.order)
        search.copy_indices(points.best_group, points.order)
        return
    root = _Box((-inf, -inf), (inf, inf), 0, len(points.order), 0)
    stack = [(total_weight, _clip_box(case, points, root))]
    while stack and counters["remaining_steps"] >= 0:
        bound, box = stack.pop()
        if not search.may_win(case, bound, counters):
            continue
        counters["remaining_steps"] -= _STEPS_PER_BOX + box.stop - box.start
        box = _clip_box(case, points, _partition_boundary(case, points, box))
        search.raise_lower_bound(case, box.interior_weight, counters)
        width, height = plane.compute_offset(box.low, box.high)
        if min(width, height) <= 0:
            continue
        is_within_margin = max(width, height) <= _compute_margin(box.low, box.high, case.scale)
        if is_within_margin or box.stop - box.start <= _MAX_LEAF_BOUNDARY:
            _try_discs(case, points, box, counters, discs)
        else:
            lighter, heavier = _bisect_box(case, points, box)
            stack.append(lighter)
            stack.append(heavier)


@jit.register_inline
def _sum_weights(points: WeightedPoints, start: int, stop: int) -> int:
    total = 0
    for index in points.order[start:stop]:
        total += points.weights[index]
    return total


@jit.register_inline
def _compute_bounding_box(case: Case, group: IndexArray) -> tuple[Point, Point]:
    low = (inf, inf)
    high = (-inf, -inf)
    for index in group:
        x, y = plane.get_point(case.votes, index)
        low = (jit.select_min(x, low[0]), jit.select_min(y, low[1]))
        high = (jit.select_max(x, high[0]), jit.select_max(y, high[1]))
    return low, high


@jit.register_inline
def _is_one_group(case: Case, points: WeightedPoints) -> bool:
    """Return True only if one disc contains every vote."""
    low, high = _compute_bounding_box(case, points.order)
    center = plane.make_anchor(plane.compute_midpoint(low, high), case.scale)
    is_inside = True
    for x in points.order:
        is_inside &= plane.is_certainly_inside(center, plane.get_point(case.votes, x), case.scale)
    return is_inside or len(points.order) == 1


@jit.register_inline
def _compute_margin(low: Point, high: Point, scale: DiameterScale) -> float:
    magnitude = jit.select_max(plane.compute_max_norm(low), plane.compute_max_norm(high))
    error = bound_coordinate_error(magnitude + scale.diameter, scale.diameter)
    return 4 * sqrt(error) * sqrt(scale.diameter) + 8 * error


@jit.register_inline
def _partition_boundary(case: Case, points: WeightedPoints, box: _Box) -> _Box:
    """Partition the boundary votes of the parent into interior, boundary and exterior votes."""
    radius = case.scale.diameter / 2
    margin = _compute_margin(box.low, box.high, case.scale)
    factor = 1 / (radius + margin)
    inner_radius = max(radius - margin, 0.0) * factor
    start = stop = box.start
    for i in range(box.start, box.stop):
        nearest, _ = _measure_distances(box, _swap_votes(case, points.order, i, stop), factor)
        stop += nearest <= 1
    for i in range(box.start, stop):
        _, farthest = _measure_distances(box, _swap_votes(case, points.order, i, start), factor)
        start += farthest < inner_radius * inner_radius
    interior_weight = box.interior_weight + _sum_weights(points, box.start, start)
    return _Box(box.low, box.high, start, stop, interior_weight)


@jit.register_inline
def _clip_box(case: Case, points: WeightedPoints, box: _Box) -> _Box:
    """Clip ``box`` to the centers of candidate discs: between boundary votes, and below one."""
    if box.start == box.stop:
        return _Box(box.low, box.low, box.start, box.stop, box.interior_weight)
    low, high = _compute_bounding_box(case, points.order[box.start : box.stop])
    margin = _compute_margin(low, high, case.scale)
    radius = case.scale.diameter / 2
    low = (max(box.low[0], low[0] - margin), max(box.low[1], low[1] - radius - margin))
    high = (min(box.high[0], high[0] + margin), min(box.high[1], high[1] + margin))
    return _Box(low, high, box.start, box.stop, box.interior_weight)


@jit.register_inline
def _bisect_box(case: Case, points: WeightedPoints, box: _Box) -> tuple[_Node, _Node]:
    """Bisect the longer side of ``box``, and return the halves by increasing weight bound."""
    width, height = plane.compute_offset(box.low, box.high)
    x, y = plane.compute_midpoint(box.low, box.high)
    first_high = (x, box.high[1]) if width > height else (box.high[0], y)
    second_low = (x, box.low[1]) if width > height else (box.low[0], y)
    first = _Box(box.low, first_high, box.start, box.stop, box.interior_weight)
    second = _Box(second_low, box.high, box.start, box.stop, box.interior_weight)
    factor = 1 / (case.scale.diameter / 2 + _compute_margin(box.low, box.high, case.scale))
    first_bound = second_bound = box.interior_weight
    for index in points.order[box.start : box.stop]:
        point = plane.get_point(case.votes, index)
        weight = points.weights[np.uintp(index)]
        first_bound += weight * (_measure_distances(first, point, factor)[0] <= 1)
        second_bound += weight * (_measure_distances(second, point, factor)[0] <= 1)
    if first_bound > second_bound:
        return (second_bound, second), (first_bound, first)
    return (first_bound, first), (second_bound, second)


@jit.register_inline
def _measure_distances(box: _Box, point: Point, factor: float) -> tuple[float, float]:
    """Return the squares of ``factor`` times the minimum and maximum distance to ``box``."""
    x, y = plane.compute_offset(plane.compute_midpoint(box.low, box.high), point)
    width, height = plane.compute_offset(box.low, box.high)
    nearest_x = jit.select_max(abs(x) - width / 2, 0.0) * factor
    nearest_y = jit.select_max(abs(y) - height / 2, 0.0) * factor
    farthest = ((abs(x) + width / 2) * factor, (abs(y) + height / 2) * factor)
    return plane.sum_squares((nearest_x, nearest_y)), plane.sum_squares(farthest)


@jit.register_inline
def _swap_votes(case: Case, order: IndexArray, source: int, target: int) -> Point:
    """Swap two entries of ``order``, and return the vote that is now at ``target``."""
    index = order[np.uintp(source)]
    order[np.uintp(source)] = order[np.uintp(target)]
    order[np.uintp(target)] = index
    return plane.get_point(case.votes, index)


@jit.register_inline
def _contains_center(box: _Box, a: Point, b: Point, scale: DiameterScale) -> bool:
    """Return whether ``box`` contains the computed center of the disc of ``a`` and ``b``."""
    chord = plane.scale_offset(a, b, scale)
    error = bound_coordinate_error(plane.compute_max_norm(a), scale.diameter) * scale.inverse
    direction = (0.0, -1.0)
    if error < min(plane.sum_squares(chord), 1.0):
        height = sqrt(max(1 / plane.sum_squares(chord) - 1, 0.0))
        direction = (chord[0] + height * chord[1], chord[1] - height * chord[0])
    x = a[0] + direction[0] * scale.diameter / 2
    y = a[1] + direction[1] * scale.diameter / 2
    return bool(box.low[0] <= x < box.high[0] and box.low[1] <= y < box.high[1])


@jit.register_jitable
def _try_discs(
    case: Case, points: WeightedPoints, box: _Box, counters: Counters, discs: IntArray
) -> None:
    """Add the group of every disc of ``box`` that its boundary votes support."""
    boundary = points.order[box.start : box.stop]
    bound = box.interior_weight + _sum_weights(points, box.start, box.stop)
    for a in boundary:
        anchor = plane.make_anchor(plane.get_point(case.votes, a), case.scale)
        counters["remaining_steps"] -= len(boundary)
        for b in boundary:
            if counters["remaining_steps"] < 0:
                return
            point_b = plane.get_point(case.votes, b)
            if not plane.is_neighbor(anchor, point_b, case.scale):
                continue
            existence = YES if a == b else plane.check_disc_exists(anchor, point_b, case.scale)
            if existence == NO or not _contains_center(box, anchor.point, point_b, case.scale):
                continue
            weight, size, is_certain = _weigh_disc(case, points, box, bound, a, b, counters)
            if not search.may_win(case, weight, counters):
                continue
            search.record_disc(discs, counters, a, b, b, weight + case.weight_error)
            is_certain &= existence == YES
            if is_certain and is_comparable(case, weight, counters["best_weight"]):
                search.copy_indices(points.group, points.order[: box.start])
                search.add_group(case, points, points.group[:size], weight, counters)
            else:
                search.mark_uncertain(case, weight, counters)


@jit.register_inline
def _weigh_disc(
    case: Case, points: WeightedPoints, box: _Box, weight: int, a: int, b: int, counters: Counters
) -> tuple[int, int, bool]:
    """Subtract the boundary votes outside a disc from ``weight``, until it is too light to win.

    The others go to ``points.group``. Return the group's weight, size and certainty.
    """
    size = box.start
    uncertain_count = 0
    for c in points.order[box.start : box.stop]:
        counters["remaining_steps"] -= 1
        containment = plane.check_vote_in_disc(case.votes, a, b, c, case.scale)
        if containment == NO:
            weight -= points.weights[c]
            if not search.may_win(case, weight, counters):
                break
        else:
            points.group[size] = c
            size += 1
            uncertain_count += containment == UNCERTAIN
    counters["remaining_steps"] -= _STEPS_PER_UNCERTAIN_TEST * uncertain_count
    return weight, size, uncertain_count == 0
