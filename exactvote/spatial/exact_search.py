"""The cases that machine numbers cannot decide, solved in rational arithmetic, in any dimension."""

from functools import cache, cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ..errors import LimitError
from ..rational import ScaledVector
from . import jit
from .kernels.batch import NEEDS_EXACT, Batch, Results, compute_quota, get_case
from .kernels.bitmask import BITMASK_CAPACITY
from .kernels.containment import build_exact_predicate, classify_votes
from .kernels.datatypes import NO, UNCERTAIN, BoolArray, FloatArray, IndexArray, IntArray
from .kernels.search_1d import fuse_general_1d
from .kernels.search_2d import fuse_general_2d
from .kernels.search_3d import fuse_general_3d
from .kernels.search_state import STEP_LIMIT_EXCEEDED, SearchState, compute_step_limit
from .kernels.tie_break import hash_vote, write_centroid
from .problem import FusionProblem
from .validation import to_coordinates

MAX_EXACT_STEPS = 600_000

_VOTES_PER_STEP = 1_000  # compiled code scans about this many in the time of one exact test
_TRANSLATION_DISTANCE = 1e7  # in diameters from the origin; beyond it, many tests are uncertain
_MAX_TRANSLATED_VOTES = 10_000  # translating more would take longer than their exact tests
_GENERAL_SEARCHES = {1: fuse_general_1d, 2: fuse_general_2d, 3: fuse_general_3d}


class TooManyTiesError(LimitError):
    """The case with index ``case`` has so many ties or near ties that it exceeds ``limit``."""

    def __init__(self, case: int, limit: str) -> None:
        super().__init__(case, limit)
        self.case = case
        self.reason = (
            f"too many groups are tied or nearly tied (as on a large grid or a circle) for the "
            f"limit of {limit}; round the coordinates, use fewer votes, or change the diameter"
        )

    def __str__(self) -> str:
        return f"case {self.case}: {self.reason}"


class TieBreakKey(NamedTuple):
    """The sort key of a group: the minimum wins a tie."""

    scatter: fmpq
    hash_sum: int
    weighted_sums: tuple[fmpq, ...]


def validate_step_count(support: int, case: int, n: int) -> None:
    """Raise if ``support`` shows that ``case``, with ``n`` votes, exceeded the step limit."""
    if support == STEP_LIMIT_EXCEEDED:
        raise TooManyTiesError(case, f"{compute_step_limit(n):,} search steps")


def estimate_work(case_count: int, n: int, ndim: int) -> float:
    """Return the interpreter's cost for ``case_count`` cases of ``n`` votes with ``ndim`` axes."""
    if n > BITMASK_CAPACITY:
        return inf  # interpreting the search could take hours
    return case_count * (n + 1) ** 2 * (1 + n / 4 if ndim == 3 else 1)


def select_general_search(case_count: int, n: int, ndim: int) -> Any:
    """Return the general search for ``case_count`` cases of ``n`` votes with ``ndim`` axes."""
    return _GENERAL_SEARCHES[ndim].select_variant(estimate_work(case_count, n, ndim))


class ExactCase:
    """One case of a problem. A vote is converted to rationals only when a test needs it."""

    def __init__(self, problem: FusionProblem, case: int) -> None:
        self._problem = problem
        self._case = case
        self.batch = problem.build_batch(slice(case, case + 1))
        _, self._n, self._ndim = self.batch.votes.shape
        self._get_point = cache(self._scale_vote)
        self._step_count = 0
        self._last_group = np.zeros(self._n, bool)  # the argument of the last ``compute_key``
        self._last_sums = ([fmpq()] * self._ndim, fmpq())
        magnitude = np.fmax.reduce(abs(self.batch.votes), axis=None, initial=0)
        is_distant = magnitude / _TRANSLATION_DISTANCE > self.batch.diameters.item()
        if is_distant and self._n <= _MAX_TRANSLATED_VOTES:
            self.batch = self._translate_batch()

    def write_result(self, results: Results) -> None:
        """Fill in ``results``, which has one row."""
        max_discs = min(MAX_EXACT_STEPS, self._n**self._ndim)
        state = SearchState.create_empty(max_discs, self._find_representatives())
        select_general_search(1, self._n, self._ndim)(self.batch, results, state)
        validate_step_count(results.support[0], self._case, self._n)
        if results.support[0] == NEEDS_EXACT:
            counters = state.counters[0]
            self._count_steps(counters["disc_count"])  # raises if ``state.discs`` overflowed
            discs = state.discs[: counters["disc_count"]]
            candidates = discs[discs[:, 3] >= counters["best_weight"]]
            results.members[0], results.ties[0] = self._select_winner(candidates)
            members = results.members[0].nonzero()[0].astype(np.int32)
            results.support[0] = len(members)
            _write_center.select_variant(len(members))(self.batch, members, results.center[0])

    def find_group(self, disc: IntArray) -> BoolArray:
        """Return a feasible group that includes every vote in ``disc``, if that disc exists.

        Uncertain votes need no exact test if the group is a subset of the last one ranked.
        """
        (containment,) = classify_votes(self.batch, disc[None])
        group: BoolArray = containment != NO
        uncertain = (containment == UNCERTAIN).nonzero()[0].tolist()
        if uncertain and (group > self._last_group).any():
            self._count_steps(len(uncertain))
            a, b, c = disc.tolist()
            offset_b = self._compute_offset(a, b)
            offset_c = self._compute_offset(a, c)
            contains = build_exact_predicate(offset_b, offset_c, self._diameter, b == c, a == b)
            if contains is None:
                return np.zeros(self._n, bool)
            group[uncertain] = [contains(self._compute_offset(a, vote)) for vote in uncertain]
        return group

    def weigh_group(self, group: BoolArray) -> int:
        """Return the exact weight of ``group``, in a unit that makes all the weights integers."""
        return int(self._weights[group].sum())

    def compute_quota(self, voters: BoolArray) -> int:
        """Return the minimum weight with which a group wins among ``voters``."""
        return compute_quota(self.weigh_group(voters), self._problem.strict)

    def compute_key(self, group: BoolArray) -> TieBreakKey:
        """Return the key of ``group``. The sums are incremental, as large tied groups overlap."""
        totals, squares = self._last_sums
        for vote in (group != self._last_group).nonzero()[0].tolist():
            point = self._get_point(vote)
            weight = int(self._weights[vote]) * (1 if group[vote] else -1)
            totals = [total + weight * x for total, x in zip(totals, point, strict=True)]
            squares += weight * sum(x * x for x in point)
        self._last_group = group
        self._last_sums = (totals, squares)
        hashes, hash_indices = self._hashes
        is_used = np.zeros(len(hashes), bool)
        is_used[hash_indices[group]] = True
        scatter = self.weigh_group(group) * squares - sum(total * total for total in totals)
        return TieBreakKey(scatter, int(hashes[is_used].sum()), tuple(totals))

    def _select_winner(self, discs: IntArray) -> tuple[BoolArray, int]:
        """Return the winning group of the ``discs`` of a ``SearchState``, and the tie count."""
        self._count_steps(len(discs) * (2 + self._n // _VOTES_PER_STEP))
        winner = np.zeros(self._n, bool)
        best_weight = self.compute_quota(~winner)
        best_rounded_weight = 0  # in the unit of the discs' bounds
        best_key = None
        keys: set[TieBreakKey] = set()
        for disc in discs[np.argsort(-discs[:, 3], kind="stable")]:
            if disc[3] < best_rounded_weight:
                break
            group = self.find_group(disc[:3])
            weight = self.weigh_group(group)
            if weight > best_weight:
                best_weight = weight
                best_key = None
                keys.clear()
            if weight < best_weight or (keys and np.array_equal(group, self._last_group)):
                continue
            if keys:
                self._count_steps(int(np.count_nonzero(group != self._last_group)) // 2)
            key = self.compute_key(group)
            keys.add(key)  # a hyperplane separates two tied groups, so their sums differ
            if best_key is None or key < best_key:
                winner = group
                best_key = key
                best_rounded_weight = weight
                if self.batch.weight_error:
                    best_rounded_weight = int(self.batch.weights[0, group].sum())
        return winner, len(keys)

    @cached_property
    def _diameter(self) -> fmpq:
        return self._problem.diameters.to_rationals(self._case, 0)[0]

    @cached_property
    def _weights(self) -> Any:
        weights = self._problem.weights
        if weights is None or not self.batch.weight_error:
            return self.batch.weights[0] if weights else np.ones(self._n, np.int64)
        rationals = (weights.to_rationals(self._case, vote)[0] for vote in range(self._n))
        ratios = [(int(weight.p), int(weight.q)) for weight in rationals]
        return np.array(ScaledVector.from_ratios(ratios).numerators, object)

    @cached_property
    def _hashes(self) -> tuple[Any, Any]:
        """The distinct hashes, and for each vote the index of its hash."""
        return np.unique(hash_vote(self.batch.unscaled_votes[0], slice(None)), return_inverse=True)

    @cached_property
    def _is_present(self) -> Any:
        return ~np.isnan(self.batch.unscaled_votes[0, :, 0])

    def _translate_batch(self) -> Batch:
        """Return the case as exact offsets from a central vote, which floats resolve better."""
        present = self._is_present.nonzero()[0]
        origin = present[np.argsort(self.batch.votes[0, present].sum(axis=1))[len(present) // 2]]
        offsets = np.full((1, self._n, self._ndim), None)
        for vote in present.tolist():
            offsets[0, vote] = self._compute_offset(origin, vote)
        votes = to_coordinates(offsets, "".format)
        diameter = self._problem.diameters.take_cases(slice(self._case, self._case + 1))
        return self.batch._replace(
            votes=votes.to_floats(),
            diameters=diameter.to_floats(),
            has_shortest_votes=votes.originals is None and self._problem.points.originals is None,
            has_shortest_diameter=diameter.originals is None,
        )

    def _scale_vote(self, vote: int) -> tuple[fmpq, ...]:
        point = self._problem.points.to_rationals(self._case, vote)
        spacing = self._problem.spacing
        return tuple(map(fmpq.__mul__, point, spacing, strict=False)) if spacing else point

    def _compute_offset(self, a: int, b: int) -> tuple[fmpq, ...]:
        return tuple(map(fmpq.__sub__, self._get_point(b), self._get_point(a), strict=False))

    def _find_representatives(self) -> Any:
        """Return the ``representatives`` of a ``SearchState``."""
        if self.batch.has_shortest_votes:
            return ()
        _, hash_indices = self._hashes
        has_collision = np.bincount(hash_indices)[hash_indices] > 1
        representatives = np.where(self._is_present, np.arange(self._n), -1)
        first_indices: dict[tuple[fmpq, ...], int] = {}
        for vote in (has_collision & self._is_present).nonzero()[0].tolist():
            representatives[vote] = first_indices.setdefault(self._get_point(vote), vote)
        return representatives

    def _count_steps(self, step_count: int) -> None:
        self._step_count += step_count
        if self._step_count > MAX_EXACT_STEPS:
            raise TooManyTiesError(self._case, f"{MAX_EXACT_STEPS:,} steps of rational arithmetic")


@jit.Kernel
def _write_center(batch: Batch, group: IndexArray, center: FloatArray) -> None:
    _write_first_centroid(batch, group, center)  # a kernel must not receive ``get_case``'s views


@jit.register_inline
def _write_first_centroid(batch: Batch, group: IndexArray, center: FloatArray) -> None:
    write_centroid(get_case(batch, 0), group, center)
