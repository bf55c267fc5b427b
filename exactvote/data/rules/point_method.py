"""The disc vote: its aggregator, its tally and its scorer.

The spatial code loads numba, so it is imported lazily: label votes do not need it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...errors import InputError
from ...formatting import format_count, format_decimal
from ..arrays import BoolArray, FloatArray, IntArray, group_indices_by_key
from ..io.options import ReadOptions
from ..votes import Votes, read_batch
from .base import Aggregator, Scorer
from .points import CurvePoint, Distances, Length, Spacing, Spread
from .subsets import SubsetTotals, compute_score_denominator, iter_batches
from .tally import Tally, filter_votes
lazy from ...spatial.fusion import fuse
lazy from ...spatial.scoring import (
    score_centroids,
    score_medians,
    score_point_votes,
    score_voter_subsets,
)
lazy from .batches import CaseBatch, get_batches, merge_case_results, merge_vote_results

_TOLERANCE_SCALES = tuple(map(Fraction, ["1/4", "1/2", "3/4", "1", "3/2", "2", "4"]))
_MAX_BATCH_CELLS = 2**22  # cases times subsets
_SUBSET_COST = 100  # relative to a subset of label votes

type Scales = tuple[Fraction, ...] | None


@dataclass(frozen=True)
class Discs(Aggregator):
    """The group of votes of greatest weight that fits in an interval, a disc or a ball wins."""

    diameter: Length
    spacing: Spacing = None

    takes_points = True

    def build_tally(self, votes: Votes, weights: IntArray | None) -> Tally:
        """Find the winning group of ``votes`` on each case under ``weights``."""
        return DiscTally(votes, weights, self.diameter, self.spacing)

    def create_scorer(self, tolerance: Length | None) -> Scorer:
        """Return the scorer for ``tolerance``, which defaults to half the diameter."""
        return PointScorer(tolerance or self.diameter.scale_by(Fraction(1, 2)), self.spacing)

    def read_table(self, table: Any, voters: Any, options: ReadOptions) -> Votes:
        """Read the columns ``voters`` of ``table`` as points under ``options``."""
        votes = read_batch(table, voters, options, points=True)
        has_known_shape = isinstance(table, np.ndarray) and not self.spacing
        if len(votes.case) or votes.dimensions > 1 or has_known_shape:
            return votes
        # A table of missing values does not show its number of dimensions.
        missing = np.zeros((len(votes.cases), len(self.spacing or "xy")), np.int32)
        return replace(votes, answer=missing[:0], reference=missing)

    def __str__(self) -> str:
        scale = f", spacing {' x '.join(map(format_decimal, self.spacing))}" if self.spacing else ""
        return f"disc vote, diameter {self.diameter}{scale}"


class DiscTally(Tally):
    """The answer on each case is the weighted centroid of the winning group."""

    def __init__(
        self, votes: Votes, weights: IntArray | None, diameter: Length, spacing: Spacing
    ) -> None:
        super().__init__(votes, weights)
        if spacing and len(spacing) != votes.dimensions:
            raise InputError(
                f"spacing must have one value per axis ({votes.dimensions}), got {len(spacing)}"
            )
        self.diameter = diameter
        self.spacing = spacing
        diameters = diameter.evaluate_on(votes, "diameter")
        self.fusions = []
        for batch in get_batches(votes):
            with batch.translate_limit_errors(votes):
                lengths = batch.select_lengths(diameters)
                slot_weights = batch.select_weights(weights)
                fusion = fuse(batch.points, lengths, weights=slot_weights, spacing=spacing)
            self.fusions.append(fusion)
        self.support = merge_case_results(votes, [fusion.support for fusion in self.fusions])
        self.ties = merge_case_results(votes, [fusion.ties for fusion in self.fusions])
        self.centers: FloatArray = merge_case_results(votes, [f.center for f in self.fusions])

    @cached_property
    def members(self) -> BoolArray:
        return merge_vote_results(self.votes, [fusion.members for fusion in self.fusions])

    @cached_property
    def margin(self) -> IntArray:
        """The lead over the group of greatest weight among the remaining votes."""
        mask = ~self.members
        weights = None if self.weights is None else self.weights[mask]
        runner_up = DiscTally(filter_votes(self.votes, mask), weights, self.diameter, self.spacing)
        return self.winning_weight - runner_up.winning_weight

    def list_answers(self) -> list[Any]:
        return list(map(tuple, self.centers.tolist()))

    def diagnose_disagreement(self) -> str | None:
        if count := self.count_cases_without_agreement():
            cases = format_count(len(self.ties), "case")
            return f"no two votes agree on {count:,} of {cases}; check the diameter"
        return None


@dataclass(frozen=True)
class PointScorer(Scorer):
    """A point is correct within ``tolerance`` of the reference.

    The tie-break is deterministic, so a case scores 0 or 1.
    """

    tolerance: Length
    spacing: Spacing
    _baseline_cache: dict[Votes, dict[str, BoolArray]] = field(default_factory=dict, compare=False)

    def mark_correct_votes(self, votes: Votes) -> BoolArray:
        """Return whether each of ``votes`` is within the tolerance."""
        return merge_vote_results(votes, self._test_batches(score_point_votes, votes))

    def score_tally(self, tally: Tally) -> IntArray:
        """Return 1 where the answer of ``tally`` is within the tolerance, and 0 elsewhere."""
        return self._mark_correct_answers(tally).astype(int)

    def score_alternatives(self, votes: Votes) -> dict[str, IntArray]:
        """Return the scores of the mean and of the median of ``votes``."""
        column = _TOLERANCE_SCALES.index(Fraction(1))
        baselines = self._mark_correct_baselines(votes)
        return {name: is_correct[:, column].astype(int) for name, is_correct in baselines.items()}

    def score_subsets(self, tally: Tally, cases: IntArray, strict: bool) -> Iterator[SubsetTotals]:
        """Score the subsets of a disc ``tally`` on ``cases``; ``strict`` as in Rule."""
        assert isinstance(tally, DiscTally)
        votes = tally.votes
        n = len(votes.voters)
        lengths = tally.diameter.evaluate_on(votes, "diameter"), self._evaluate_tolerance(votes)
        vote_indices = np.full((len(votes.cases), n), -1)
        vote_indices[votes.case, votes.voter] = np.arange(len(votes.case))
        for batch_cases in iter_batches(cases, max(1, _MAX_BATCH_CELLS >> n)):
            batch = CaseBatch.from_votes(votes, batch_cases, vote_indices[batch_cases])
            diameter, tolerance = map(batch.select_lengths, lengths)
            with batch.translate_limit_errors(votes):
                is_correct = score_voter_subsets(
                    batch.points, batch.reference, diameter, tolerance, strict, spacing=self.spacing
                )
            totals = is_correct.sum(axis=0, dtype=np.int64) * compute_score_denominator(n)
            yield SubsetTotals(len(batch_cases), totals)

    def estimate_costs(self, votes: Votes) -> tuple[int, int]:
        """Return the subset cost, and a tally cost that is quadratic in a case's ``votes``."""
        return _SUBSET_COST, int((np.bincount(votes.case) ** 2).sum())

    def measure_distances(self, votes: Votes, tally: Tally, mask: BoolArray) -> Distances:
        """Return the errors of ``votes`` and of the answers of ``tally`` under ``mask``."""
        assert isinstance(tally, DiscTally)
        spacing = np.array(self.spacing or 1, float)
        reference = votes.coordinates.floats[votes.reference]
        offsets = (votes.coordinates.floats[votes.answer] - reference[votes.case]) * spacing
        vote_indices = group_indices_by_key(votes.voter, len(votes.voters))
        spreads = [Spread.from_offsets(offsets[indices]) for indices in vote_indices]
        is_correct = self._mark_correct_answers(tally, _TOLERANCE_SCALES) & mask[:, None]
        accuracies = [
            [Fraction(count, len(reference)) for count in table.sum(axis=0).tolist()]
            for table in (is_correct, *self._mark_correct_baselines(votes).values())
        ]
        tolerances = [str(self.tolerance.scale_by(scale)) for scale in _TOLERANCE_SCALES]
        return Distances(
            vote=Spread.from_offsets((tally.centers - reference)[mask] * spacing),
            voters=dict(zip(votes.voters, spreads, strict=True)),
            curve=tuple(map(CurvePoint, _TOLERANCE_SCALES, tolerances, *accuracies, strict=True)),
        )

    def _mark_correct_answers(self, tally: Tally, scales: Scales = None) -> BoolArray:
        assert isinstance(tally, DiscTally)
        groups = [fusion.members for fusion in tally.fusions]
        return self._mark_correct_centroids(tally.votes, groups, tally.weights, scales)

    def _mark_correct_baselines(self, votes: Votes) -> dict[str, BoolArray]:
        """Return whether the mean and the median are correct at each scale of the tolerance."""
        if votes not in self._baseline_cache:
            medians = self._test_batches(partial(score_medians, scales=_TOLERANCE_SCALES), votes)
            groups = [batch.vote_indices >= 0 for batch in get_batches(votes)]
            self._baseline_cache[votes] = {
                "mean": self._mark_correct_centroids(votes, groups, None, _TOLERANCE_SCALES),
                "median": merge_case_results(votes, medians),
            }
        return self._baseline_cache[votes]

    def _test_batches(self, predicate: Callable[..., BoolArray], votes: Votes) -> list[BoolArray]:
        """Apply ``predicate`` to the points, reference and tolerance of each batch of ``votes``."""
        tolerance = self._evaluate_tolerance(votes)
        return [
            predicate(b.points, b.reference, b.select_lengths(tolerance), spacing=self.spacing)
            for b in get_batches(votes)
        ]

    def _mark_correct_centroids(
        self, votes: Votes, groups: list[BoolArray], weights: IntArray | None, scales: Scales
    ) -> BoolArray:
        tolerance = self._evaluate_tolerance(votes)
        results = [
            score_centroids(
                batch.points,
                members,
                batch.reference,
                batch.select_lengths(tolerance),
                weights=batch.select_weights(weights),
                spacing=self.spacing,
                scales=scales,
            )
            for batch, members in zip(get_batches(votes), groups, strict=True)
        ]
        return merge_case_results(votes, results)

    def _evaluate_tolerance(self, votes: Votes) -> Any:
        return self.tolerance.evaluate_on(votes, "tolerance", allow_zero=True)

    def __str__(self) -> str:
        return f"tolerance {self.tolerance}"
