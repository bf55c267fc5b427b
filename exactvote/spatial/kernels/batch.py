"""The input and output of the kernels: batches of cases in machine numbers."""

from typing import NamedTuple

import numpy as np

from ...model.weights import compute_majority
from .. import jit
from .datatypes import BoolArray, FloatArray, IntArray
from .error_bounds import DiameterScale

MAX_COORDINATE = 1e290

NEEDS_EXACT = -1
"""The sentinel for a support or a group that only rational arithmetic can determine."""

jit.register_inline(compute_majority)


class Batch(NamedTuple):
    """Cases in machine numbers. The diameters and the weights may have one row for all cases."""

    votes: FloatArray  # scaled by the spacing, as the diameters are
    unscaled_votes: FloatArray
    diameters: FloatArray
    weights: IntArray  # has no columns if every weight is 1
    weight_error: int  # bounds the effect of rounded weights on a comparison; 0 if they are exact
    has_shortest_votes: bool
    has_shortest_diameter: bool
    strict: bool


class Case(NamedTuple):
    """One row of a batch."""

    votes: FloatArray
    unscaled_votes: FloatArray
    weights: IntArray
    weight_error: int
    scale: DiameterScale


class Results(NamedTuple):
    """The arrays of a ``Fusion``, which a search fills in."""

    center: FloatArray
    support: IntArray
    members: BoolArray
    ties: IntArray

    def take_cases(self, cases: slice) -> Results:
        """Return views of the rows ``cases``."""
        center, support, members, ties = self
        if len(support) == 1:
            return self
        return Results(center[cases], support[cases], members[cases], ties[cases])


@jit.register_inline
def get_case(batch: Batch, row: int) -> Case:
    """Return the case in ``row`` of ``batch``."""
    weights = batch.weights[min(row, len(batch.weights) - 1)]
    scale = get_scale(batch, row)
    return Case(batch.votes[row], batch.unscaled_votes[row], weights, batch.weight_error, scale)


@jit.register_inline
def get_scale(batch: Batch, row: int) -> DiameterScale:
    """Return the scale of the case in ``row`` of ``batch``."""
    length = batch.diameters[min(row, len(batch.diameters) - 1), 0, 0]
    return DiameterScale(length, 1 / length, batch.has_shortest_votes, batch.has_shortest_diameter)


@jit.register_inline
def get_weight(weights: IntArray, index: int) -> int:
    """Return ``weights[index]``, or 1 if the votes are unweighted."""
    return weights[np.uintp(index)] if len(weights) else 1


@jit.register_inline
def compute_quota(total_weight: int, strict: bool) -> int:
    """Return the minimum winning weight: a majority of ``total_weight`` if ``strict``, else 1."""
    return compute_majority(total_weight) if strict else 1


@jit.register_inline
def sum_weights(case: Case) -> int:
    """Return the total weight of the voters of ``case``, including those who abstain."""
    total = 0 if len(case.weights) else len(case.votes)
    for weight in case.weights:
        total += weight
    return total


@jit.register_inline
def is_comparable(case: Case, weight: int, best_weight: int) -> bool:
    """Return whether the order of ``weight`` and ``best_weight`` is certain in ``case``.

    Requires ``weight + case.weight_error >= best_weight``.
    """
    return case.weight_error == 0 or weight - case.weight_error > best_weight


@jit.register_inline
def are_votes_valid(votes: FloatArray, ndim: int) -> bool:
    """Return whether each of ``votes`` has ``ndim`` coordinates within the limit, or none."""
    is_valid = True
    for index in range(len(votes)):
        is_missing = np.isnan(votes[index, 0])
        for axis in range(ndim):
            value = votes[index, axis]
            is_in_range = abs(value) <= MAX_COORDINATE
            is_valid &= (is_missing & np.isnan(value)) | ((not is_missing) & is_in_range)
    return is_valid
