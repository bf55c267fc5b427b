"""Exact tests of whether votes, centroids and medians lie within a tolerance of the reference.

``points`` has the shape (cases, n, k), and ``reference`` (cases, k). Their entries, ``weights`` and
``spacing`` are as in ``fuse``. ``tolerance`` is one number or one per case. A missing reference
gives False. With ``scales``, the result has a column for the tolerance times each of them.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ..errors import InputError, LimitError
from ..rational import Number
from .coordinates import Coordinates, validate_length
from .exact_search import ExactCase
from .jit import run_in_parallel
from .kernels.datatypes import BoolArray, FloatArray
from .problem import MAX_SPACING, build_problem, parse_lengths, parse_spacing, parse_weights
from .subsets import find_subset_winners, unpack_masks
from .validation import parse_points

MAX_SUBSET_VOTERS = 20

type _Scales = Sequence[Number] | None


class _Target(NamedTuple):
    """The regions of correct answers. The tolerances may have one row for all cases."""

    reference: Coordinates
    tolerances: Coordinates
    spacing: Sequence[fmpq]
    scales: Sequence[fmpq]

    def take_cases(self, cases: slice) -> _Target:
        reference = self.reference.take_cases(cases)
        return self._replace(reference=reference, tolerances=self.tolerances.take_cases(cases))


def score_point_votes(
    points: Any, reference: Any, tolerance: Any, *, spacing: Any = None
) -> BoolArray:
    """Return which of ``points`` are within ``tolerance`` of ``reference`` under ``spacing``.

    >>> score_point_votes([[(0.4, 0), (0.5, 0), None]], [(0.1, 0)], 0.3)
    array([[ True, False, False]])
    """
    votes, target = _parse_arguments(points, reference, tolerance, spacing)

    def score_chunk(cases: slice) -> BoolArray:
        return _score_groups(votes.take_cases(cases), None, None, target.take_cases(cases))[..., 0]

    return _score_in_chunks(score_chunk, votes, votes.values.shape[1])


def score_centroids(
    points: Any,
    members: Any,
    reference: Any,
    tolerance: Any,
    *,
    weights: Any = None,
    spacing: Any = None,
    scales: _Scales = None,
) -> BoolArray:
    """Return per case whether the centroid of some ``points`` is near ``reference``.

    The (cases, n) mask ``members`` selects the votes, which have ``weights``. Missing votes are
    omitted, and an empty group gives False. The limit on the distance under ``spacing`` is
    ``tolerance``, times each of any ``scales``.

    >>> score_centroids([[(0.3, 0), (0.5, 0)]], [[True, True]], [(0.1, 0)], 0.3)
    array([ True])
    """
    votes, target = _parse_arguments(points, reference, tolerance, spacing, scales)
    groups = np.asarray(members, bool)[:, None]
    weights = parse_weights(weights, votes)

    def score_chunk(cases: slice) -> BoolArray:
        chunk = votes.take_cases(cases)
        chunk_weights = weights and weights.take_cases(cases)
        return _score_groups(chunk, groups[cases], chunk_weights, target.take_cases(cases))[:, 0]

    is_correct = _score_in_chunks(score_chunk, votes, len(target.scales))
    return is_correct[:, 0] if scales is None else is_correct


def score_medians(
    points: Any, reference: Any, tolerance: Any, *, spacing: Any = None, scales: _Scales = None
) -> BoolArray:
    """Return per case whether the coordinate-wise median of ``points`` is near ``reference``.

    The limit on the distance under ``spacing`` is ``tolerance``, times each of any ``scales``.

    >>> score_medians([[(0, 9), (3, 0), (9, 4)]], [(0, 0)], 5, scales=["1/2", 1])
    array([[False,  True]])
    """
    votes, target = _parse_arguments(points, reference, tolerance, spacing, scales)
    pair_mask = np.ones((1, 2 if votes.values.shape[1] else 0), bool)

    def score_chunk(cases: slice) -> BoolArray:
        medians = _find_low_and_high_medians(votes.take_cases(cases))
        return _score_groups(medians, pair_mask, None, target.take_cases(cases))[:, 0]

    is_correct = _score_in_chunks(score_chunk, votes, len(target.scales))
    return is_correct[:, 0] if scales is None else is_correct


def score_voter_subsets(
    points: Any,
    reference: Any,
    diameter: Any,
    tolerance: Any,
    strict: bool = False,
    *,
    weights: Any = None,
    spacing: Any = None,
) -> BoolArray:
    """Return per case whether each subset's disc vote is within ``tolerance`` of ``reference``.

    Column s is ``fuse(points, diameter, strict, weights, spacing=spacing)`` on the bitmask s.

    >>> score_voter_subsets([[(0, 0), (3, 0), (9, 0)]], [(0, 0)], 4, 1)[:, :4]
    array([[False,  True, False, False]])
    """
    votes, target = _parse_arguments(points, reference, tolerance, spacing)
    problem = build_problem(votes, diameter, strict, weights, spacing)
    n = votes.values.shape[1]
    if n > MAX_SUBSET_VOTERS:
        raise LimitError(f"subset scoring allows at most {MAX_SUBSET_VOTERS} voters, got {n}")
    subsets = unpack_masks(np.arange(1 << n), n)

    def score_chunk(cases: slice) -> BoolArray:
        is_correct = np.empty((cases.stop - cases.start, 1 << n), bool)
        for case, row in enumerate(is_correct, cases.start):
            winners = find_subset_winners(ExactCase(problem, case))
            distinct = np.bincount(winners).nonzero()[0]
            rows = slice(case, case + 1)
            case_weights = problem.weights and problem.weights.take_cases(rows)
            row[distinct] = _score_groups(
                votes.take_cases(rows), subsets[distinct], case_weights, target.take_cases(rows)
            ).flat
            row[:] = row[winners]
        return is_correct

    return _score_in_chunks(score_chunk, votes, 1 << n)


def _score_in_chunks(
    score_chunk: Callable[[slice], BoolArray], votes: Coordinates, column_count: int
) -> BoolArray:
    """Apply ``score_chunk`` to chunks of ``votes``, to limit the size of temporary arrays."""
    case_count, n, _ = votes.values.shape
    is_correct = np.empty((case_count, column_count), bool)

    def fill_chunk(cases: slice) -> None:
        is_correct[cases] = score_chunk(cases)

    run_in_parallel(fill_chunk, case_count, max(n, column_count))
    return is_correct


def _parse_arguments(
    points: Any, reference: Any, tolerance: Any, spacing: Any, scales: _Scales = None
) -> tuple[Coordinates, _Target]:
    votes, _ = parse_points(points)
    reference, _ = parse_points(reference)
    case_count, _, ndim = votes.values.shape
    if (reference_ndim := reference.values.shape[2]) != ndim:
        raise InputError(f"reference must be {ndim}D like points, got {reference_ndim}D")
    reference = reference.map_arrays(lambda array: array.reshape(-1, 1, ndim))
    if (point_count := len(reference.values)) != case_count:
        raise InputError(
            f"reference must have one point per case ({case_count}), got {point_count}"
        )
    votes.validate_points()
    reference.validate_points(template="reference (case {})")
    tolerances = parse_lengths(tolerance, case_count, "tolerance", allow_zero=True)
    scales = [1] if scales is None else scales
    factors = [validate_length(scale, "each of scales", True, MAX_SPACING) for scale in scales]
    spacing = parse_spacing(spacing, ndim) or [fmpq(1)] * ndim
    return votes, _Target(reference, tolerances, spacing, factors)


def _find_low_and_high_medians(votes: Coordinates) -> Coordinates:
    """Return for each case the two middle values of each axis, as two points."""
    floats = votes.to_floats()
    if not floats.shape[1]:
        return votes
    order = np.argsort(floats, axis=1)  # missing votes come last
    counts = np.count_nonzero(~np.isnan(floats), axis=1, keepdims=True)
    if votes.originals is not None:  # equal floats may represent unequal numbers
        ascending = np.take_along_axis(floats, order, axis=1)
        for case, axis in np.argwhere((ascending[:, 1:] == ascending[:, :-1]).any(axis=1)):
            indices = order[case, : counts[case, 0, axis], axis]
            indices[:] = sorted(indices, key=lambda vote: votes.to_rationals(case, vote)[axis])
    middle = np.take_along_axis(order, np.hstack([(counts - 1) // 2, counts // 2]), axis=1)
    return votes.map_arrays(lambda array: np.take_along_axis(array, middle, axis=1))


def _score_groups(
    votes: Coordinates, groups: BoolArray | None, weights: Coordinates | None, target: _Target
) -> BoolArray:
    """Score masks of shape (g, n) or (cases, g, n), or else each vote, as (cases, g, scales).

    A group of weight W is correct when its weighted offsets from the reference sum to at most W
    tolerances. With u = 2^-53, the decimals, the subtraction, the products and a sum of n put each
    coordinate of that total off by at most (n + 7)u times the summed magnitudes of its terms; its
    length is off by 4u of itself, and the W tolerances by (n + 6)u of theirs. The bound below
    exceeds that, underflow included.
    """
    floats = votes.to_floats()
    reference = target.reference.to_floats()
    spacing = _to_floats(target.spacing)
    case_count, n, ndim = floats.shape
    terms = np.ones((case_count, n, ndim + 2))  # the offset, its magnitude, and the weight
    terms[..., :ndim] = (floats - reference) * spacing
    terms[..., ndim] = (np.abs(floats) + np.abs(reference)) @ spacing
    is_present = ~np.isnan(terms[..., 0])
    if weights:
        float_weights = weights.to_floats()
        terms *= float_weights / float_weights.max(axis=1, keepdims=True, initial=1e-200)
    terms[..., ndim] += 1e-295
    terms[~is_present] = 0
    sums = terms if groups is None else groups @ terms
    *offsets, magnitude, weight = np.moveaxis(sums, -1, 0)[..., None]
    with np.errstate(over="ignore"):
        limit = weight * (target.tolerances.to_floats() * _to_floats(target.scales))
    excess = reduce(np.hypot, offsets[1:], np.abs(offsets[0])) - limit
    is_correct: BoolArray = (excess <= 0) & (weight > 0)
    is_uncertain = np.abs(excess) < 2.0**-52 * (n + 8) * (magnitude + limit)
    if not is_uncertain.any():
        return is_correct
    masks = None if groups is None else np.broadcast_to(groups, (*is_correct.shape[:2], n))
    get_terms = cache(partial(_compute_exact_terms, votes, weights, target))
    for case, group, scale in np.argwhere(is_uncertain).tolist():
        members = [group]
        if masks is not None:
            members = (masks[case, group] & is_present[case]).nonzero()[0].tolist()
        *offset, radius = map(sum, zip(*(get_terms(case, vote) for vote in members), strict=True))
        squared_limit = (radius * target.scales[scale]) ** 2
        is_correct[case, group, scale] = sum(x * x for x in offset) <= squared_limit
    return is_correct


def _compute_exact_terms(
    votes: Coordinates, weights: Coordinates | None, target: _Target, case: int, vote: int
) -> list[fmpq]:
    """Return a vote's offset from the reference and then the tolerance, times its weight."""
    (weight,) = weights.to_rationals(case, vote) if weights else (1,)
    point = votes.to_rationals(case, vote)
    axes = zip(point, target.reference.to_rationals(case, 0), target.spacing, strict=True)
    offset = [(x - origin) * step for x, origin, step in axes]
    return [weight * value for value in (*offset, *target.tolerances.to_rationals(case, 0))]


def _to_floats(numbers: Sequence[fmpq]) -> FloatArray:
    return np.array([int(number.p) / int(number.q) for number in numbers])
