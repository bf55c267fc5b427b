"""The winning group of every subset of the voters, in any dimension.

A group that fits in a disc is a subset of a maximal one. So the maximum-weight groups of a subset
are among its intersections with the case's maximal groups, which are enumerated once.
"""

from functools import cache
from typing import Any

import numpy as np

from . import jit
from .exact_search import ExactCase
from .kernels import bitmask
from .kernels.batch import NEEDS_EXACT, Batch, compute_quota, get_case
from .kernels.bitmask import Buffers, Incumbent
from .kernels.containment import classify_votes, enumerate_discs
from .kernels.datatypes import NO, UNCERTAIN, BoolArray, IntArray


def unpack_masks(masks: Any, n: int) -> BoolArray:
    """Return the bitmasks ``masks`` as boolean arrays of length ``n``."""
    return np.asarray(np.bitwise_and.outer(masks, 1 << np.arange(n)), bool)


def find_subset_winners(case: ExactCase) -> IntArray:
    """Return the winning bitmask for each subset of the voters of ``case``; 0 is no decision."""
    _, n, ndim = case.batch.votes.shape
    maximal_groups = _find_maximal_groups(case, n, ndim)
    winners = np.empty(1 << n, np.int64)
    _find_winners.select_variant(3 * len(winners))(case.batch, maximal_groups, winners)
    get_weight = cache(lambda group: case.weigh_group(unpack_masks(group, n)))
    get_key = cache(lambda group: case.compute_key(unpack_masks(group, n)))
    for subset in (winners == NEEDS_EXACT).nonzero()[0].tolist():
        groups = set((subset & maximal_groups).tolist())
        best_weight = max(case.compute_quota(unpack_masks(subset, n)), *map(get_weight, groups))
        ties = (group for group in groups if get_weight(group) == best_weight)
        winners[subset] = min(ties, key=get_key, default=0)
    return winners


def _find_maximal_groups(case: ExactCase, n: int, ndim: int) -> IntArray:
    discs = enumerate_discs(n, ndim)
    bits = 1 << np.arange(n)
    containment = classify_votes(case.batch, discs)
    groups = (containment != NO) @ bits
    is_certain = ~(containment == UNCERTAIN).any(axis=1)
    for disc in (~is_certain).nonzero()[0].tolist():
        if (groups[disc] & ~groups[is_certain]).all():  # no certain group is a superset
            groups[disc] = case.find_group(discs[disc]) @ bits
            is_certain[disc] = True
    distinct: IntArray = np.unique(groups)
    superset_counts: IntArray = np.count_nonzero(distinct[:, None] & ~distinct == 0, axis=1)
    return np.compress(superset_counts == 1, distinct)


@jit.Kernel
def _find_winners(batch: Batch, groups: IntArray, winners: IntArray) -> None:
    _fill_winners(batch, groups, winners, bitmask.create_buffers(batch.votes.shape[1], len(groups)))


@jit.register_inline
def _fill_winners(batch: Batch, groups: IntArray, winners: IntArray, buffers: Buffers) -> None:
    case = get_case(batch, 0)
    for subset in range(len(winners)):
        bound = compute_quota(bitmask.weigh_group(case, subset), batch.strict)
        for group in groups:  # a tight lower bound avoids the branches on lighter groups
            bound = max(bound, bitmask.weigh_group(case, subset & group) - 2 * case.weight_error)
        best = Incumbent(bound, 0, 0)
        for group in groups:
            best = bitmask.add_group(case, subset & group, True, best, buffers.ties)
        winners[subset] = bitmask.select_winner(case, best, buffers)
