"""The disc vote: ``fuse`` and its result."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from math import isnan
from typing import Any

import numpy as np
from flint import fmpq

from ..errors import InputError, LimitError
from ..formatting import Summary, format_count, format_decimal, to_jsonable
from ..rational import format_value, to_fraction
from . import exact_search
from .coordinates import Coordinates
from .exact_search import ExactCase, TooManyTiesError
from .jit import run_in_parallel
from .kernels import bitmask
from .kernels.batch import Batch, Results
from .kernels.bitmask_2d import fuse_bitmask_2d
from .kernels.datatypes import BoolArray, FloatArray
from .kernels.search_state import SearchState
from .problem import FusionProblem, build_problem
from .validation import parse_points

__all__ = ["Fusion", "TooManyTiesError", "fuse"]

MAX_VOTES = 1_000_000  # in one case
MAX_VOTES_3D = 300

_BITMASK_SEARCHES = {1: bitmask.fuse_bitmask_1d, 2: fuse_bitmask_2d, 3: bitmask.fuse_bitmask_3d}

type _Search = Callable[[Batch, Results], int]


@dataclass(repr=False, eq=False, slots=True)
class Fusion(Summary):
    """The result of ``fuse``. For a batch, each attribute is an array with a row per case.

    Attributes
    ----------
    center : float64 array
        The weighted centroid of the winning group; NaN if there is no decision.
    support : int
        The number of votes in the winning group; 0 if there is no decision.
    weight : Fraction
        The total weight of the winning group; 0 if there is no decision.
    members : boolean array
        Which votes are in the winning group.
    ties : int
        The number of groups with the winning weight, including the winner.

    Examples
    --------
    >>> result = fuse([(0, 0), (4, 0), (50, 0)], diameter=10)
    >>> result.center.tolist(), result.support, result.weight
    ([2.0, 0.0], 2, Fraction(2, 1))
    """

    center: FloatArray
    support: Any
    members: BoolArray
    ties: Any
    _weights: Coordinates | None = None

    @property
    def weight(self) -> Any:
        """The weight of the winning group, as a ``Fraction``. By default each vote has weight 1."""
        if self._weights is None:
            counts, indices = np.unique(np.atleast_1d(self.support), return_inverse=True)
            totals = np.array([Fraction(count) for count in counts.tolist()], object)[indices]
        else:
            members = np.atleast_2d(self.members)
            get_weight = cache(self._weights.to_rationals)
            is_broadcast = len(self._weights.values) == 1
            sums = [fmpq()] * len(members)
            for case, vote in np.argwhere(members).tolist():
                sums[case] += get_weight(0 if is_broadcast else case, vote)[0]
            totals = np.array(list(map(to_fraction, sums)), object)
        return totals if self.members.ndim == 2 else totals[0]

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as JSON-compatible values.

        Returns
        -------
        dict
            One key per attribute. With no decision, ``center`` is None.

        Examples
        --------
        >>> fuse([[0], [1]], diameter=1).to_dict()
        {'center': [0.5], 'support': 2, 'weight': '2', 'members': [True, True], 'ties': 1}
        """
        centers = [None if isnan(row[0]) else row for row in np.atleast_2d(self.center).tolist()]
        return {
            "center": centers if self.members.ndim == 2 else centers[0],
            "support": np.asarray(self.support).tolist(),
            "weight": to_jsonable(np.asarray(self.weight).tolist()),
            "members": self.members.tolist(),
            "ties": np.asarray(self.ties).tolist(),
        }

    def __str__(self) -> str:
        vote_text = format_count(self.members.shape[-1], "vote")
        if self.members.ndim == 2:
            return (
                f"{format_count(len(self.members), 'case')} of {vote_text}: "
                f"{np.count_nonzero(self.support):,} decided, "
                f"{np.count_nonzero(self.ties > 1):,} of them by the tie-break"
            )
        if not self.support:
            return f"no decision from {vote_text}"
        center = ", ".join(map(str, self.center))
        weight_text = f", total weight {format_decimal(self.weight)}" if self._weights else ""
        tie_text = f", chosen from {self.ties:,} tied groups" if self.ties > 1 else ""
        return f"({center}) from {self.support:,} of {vote_text}{weight_text}{tie_text}"


def fuse(
    points: Any, diameter: Any, strict: bool = False, weights: Any = None, *, spacing: Any = None
) -> Fusion:
    """Find the maximum-weight group of votes that fits in an interval, a disc or a ball.

    A tie goes to the minimum weighted sum of squared distances to the centroid, and then to a hash
    of the coordinates, which favours no direction. The order of the voters has no effect.

    Parameters
    ----------
    points : array or nested lists
        One case of shape (n, k), or a batch of shape (cases, n, k), with k = 1, 2 or 3. A float
        is read as its shortest decimal representation. None or NaN is an abstention.
    diameter : number, or one number per case
        The diameter of the disc, which includes its boundary.
    strict : bool
        Decide only if the group has more than half of the total weight, including abstentions.
    weights : positive numbers of shape (n,) or (cases, n), optional
        One per voter, or one per vote; by default 1.
    spacing : k positive numbers, optional
        Distances are measured after multiplying each axis by its spacing. The center stays in
        the coordinates of ``points``.

    Returns
    -------
    Fusion
        The group's centroid, and its exact support, weight, members and tie count.

    Raises
    ------
    InputError
        For an infinite coordinate, an incomplete point, an invalid shape, a non-boolean ``strict``,
        or a diameter, weight or spacing that is missing or not positive. Indices are zero-based.
    LimitError
        If a case has too many votes, or too many groups that are tied or nearly tied.

    Examples
    --------
    >>> result = fuse([(0, 0), (4, 0), None, (50, 0), (51, 0)], diameter=10)
    >>> result
    <Fusion: (50.5, 0.0) from 2 of 5 votes, chosen from 2 tied groups>
    >>> result.members
    array([False, False, False,  True,  True])
    >>> fuse([[0], [4], [50], [51]], diameter=10, weights=[3, 1, 1, 1])
    <Fusion: (1.0) from 2 of 4 votes, total weight 4>
    """
    if not isinstance(strict, (bool, np.bool_)):
        actual = format_value(strict)
        raise InputError(f"strict must be True or False, got {actual}; pass weights as weights=")
    votes, is_single = parse_points(points)
    case_count, n, ndim = votes.values.shape
    limit = MAX_VOTES_3D if ndim == 3 else MAX_VOTES
    if n > limit:
        raise LimitError(f"points must have at most {limit:,} votes per case in {ndim}D, got {n:,}")
    problem = build_problem(votes, diameter, strict, weights, spacing)
    center = np.empty((case_count, ndim))
    support = np.empty(case_count, np.int64)
    members = np.empty((case_count, n), bool)
    ties = np.empty(case_count, np.int64)
    results = Results(center, support, members, ties)
    search = _select_search(case_count, n, ndim)
    run_in_parallel(partial(_fuse_chunk, problem, search, results), case_count, n)
    if is_single:
        return Fusion(center[0], support.item(), members[0], ties.item(), problem.weights)
    return Fusion(center, support, members, ties, problem.weights)


def _fuse_chunk(problem: FusionProblem, search: _Search, results: Results, cases: slice) -> None:
    unresolved_count = search(problem.build_batch(cases), results.take_cases(cases))
    if not unresolved_count:
        return
    problem.points.validate_points(cases)
    for case in ((results.support[cases] < 0).nonzero()[0] + cases.start).tolist():
        exact_search.validate_step_count(results.support[case], case, results.members.shape[1])
        ExactCase(problem, case).write_result(results.take_cases(slice(case, case + 1)))


def _select_search(case_count: int, n: int, ndim: int) -> _Search:
    if n <= (bitmask.BITMASK_CAPACITY_3D if ndim == 3 else bitmask.BITMASK_CAPACITY):
        work = exact_search.estimate_work(case_count, n, ndim)
        return _BITMASK_SEARCHES[ndim].select_variant(work)
    search = exact_search.select_general_search(case_count, n, ndim)
    return lambda batch, results: search(batch, results, SearchState.create_empty())
