"""The aggregators for labels: plurality and confusion tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ..arrays import IntArray, mark_run_starts
from ..io.options import ReadOptions
from ..votes import Votes, read_batch
from .base import Aggregator, Scorer
from .label_scorer import LabelScorer
from .label_tally import LabelGroups, LabelTally, PluralityTally, find_class_indices
from .points import Length

type ScoreTable = tuple[tuple[int, ...], ...]
"""Entry [i][j] is the score that a vote for class i adds to class j."""


class LabelAggregator(Aggregator):
    """The input and scoring that all aggregators of labels share."""

    def create_scorer(self, tolerance: Length | None) -> Scorer:
        """Return the scorer for labels; ``tolerance`` must be None."""
        if tolerance is not None:
            raise InputError(f"tolerance must be None for label votes, got {tolerance}")
        return LabelScorer()

    def read_table(self, table: Any, voters: Any, options: ReadOptions) -> Votes:
        """Read the columns ``voters`` of ``table`` as labels under ``options``."""
        return read_batch(table, voters, options, points=False)


@dataclass(frozen=True)
class Plurality(LabelAggregator):
    """The label with the greatest total weight wins."""

    is_majority_decisive = True

    def build_tally(self, votes: Votes, weights: IntArray | None) -> PluralityTally:
        """Sum the ``weights`` of the ``votes`` for each label on each case."""
        return PluralityTally(votes, weights)

    def __str__(self) -> str:
        return "plurality"


@dataclass(frozen=True)
class Confusion(LabelAggregator):
    """Each vote adds a score to every class, and the class with the highest total wins."""

    classes: tuple[str, ...]
    prior: tuple[int, ...]
    """The initial score of each class."""
    tables: Mapping[str, ScoreTable]
    newcomer: ScoreTable
    """The table of voters outside ``tables``, if the rule counts them."""

    is_symmetric = False

    def build_tally(self, votes: Votes, weights: IntArray | None) -> LabelTally:
        """Sum the table rows of ``votes``, which are all for ``classes``, without ``weights``."""
        class_count = len(self.classes)
        class_of_label = find_class_indices(votes, self.classes)
        tables = np.array([self.tables.get(name, self.newcomer) for name in votes.voters])
        rows = votes.voter.astype(np.int64) * class_count + class_of_label[votes.answer]
        starts = np.flatnonzero(mark_run_starts(votes.case))
        scores = [np.add.reduceat(s[rows], starts) for s in tables.reshape(-1, class_count).T]
        label_of_class = np.arange(class_count) + len(votes.labels)
        label_of_class[class_of_label[class_of_label >= 0]] = np.flatnonzero(class_of_label >= 0)
        groups = LabelGroups(
            case=votes.case[starts].repeat(class_count),
            label=np.tile(label_of_class, len(starts)),
            score=(np.stack(scores, axis=1) + self.prior).ravel(),
        )
        return LabelTally(votes, weights, votes.labels + self.classes, groups)

    @property
    def signed_weights(self) -> dict[str, int] | None:
        """Each voter's weight, if every vote counts only for or against its own class."""
        tables = np.array(list(self.tables.values()))
        weights = tables[:, 0, 0] - tables[:, 0, -1]
        residuals = tables - weights[:, None, None] * np.eye(len(self.classes), dtype=int)
        if len(set(self.prior)) > 1 or (residuals != residuals[..., :1]).any():
            return None
        return dict(zip(self.tables, weights.tolist(), strict=True))

    def __str__(self) -> str:
        return "signed plurality" if self.signed_weights else "confusion tables"
