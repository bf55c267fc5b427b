"""The interfaces that label votes and point votes implement: aggregation and scoring."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, ClassVar

from ...formatting import format_percent
from ..arrays import BoolArray, IntArray
from ..io.options import ReadOptions
from ..votes import Votes
from .points import Distances, Length
from .subsets import SubsetTotals
from .tally import Outcome, Tally


class Scorer(ABC):
    """Scores votes and tallies in which every case has a reference."""

    @abstractmethod
    def mark_correct_votes(self, votes: Votes) -> BoolArray:
        """Return whether each of ``votes`` is correct."""

    @abstractmethod
    def score_tally(self, tally: Tally) -> IntArray:
        """Return the score of each leading answer in ``tally``, encoded as a tie count."""

    @abstractmethod
    def score_subsets(self, tally: Tally, cases: IntArray, strict: bool) -> Iterator[SubsetTotals]:
        """Yield the total score of each voter subset of ``tally`` on batches of ``cases``.

        With ``strict``, an answer needs a majority of the subset.
        """

    @abstractmethod
    def estimate_costs(self, votes: Votes) -> tuple[int, int]:
        """Return the relative costs of scoring one subset on one case and of tallying ``votes``."""

    def score_vote_removals(self, tally: Tally) -> Outcome | None:
        """Return the outcome without each vote of ``tally``, or None if there is no closed form."""
        return None

    def score_alternatives(self, votes: Votes) -> dict[str, IntArray]:
        """Return the tie counts of other standard aggregations of ``votes``, by name."""
        return {}

    def measure_distances(self, votes: Votes, tally: Tally, mask: BoolArray) -> Distances | None:
        """Return the errors of point ``votes`` and of the answers of ``tally`` under ``mask``."""
        return None

    def get_reference_classes(self, votes: Votes) -> list[str] | None:
        """Return the reference label of each case of ``votes``, or None for points."""
        return None

    def format_accuracy(self, accuracy: Fraction) -> str:
        """Format ``accuracy`` for a sentence, with the tolerance if there is one."""
        text = f"accuracy {format_percent(accuracy)}"
        return f"{text} at {self}" if str(self) else text

    def __str__(self) -> str:
        """Describe the tolerance, if there is one."""
        return ""


class Aggregator(ABC):
    """Turns votes into answers. Rule files store the lower-cased name of the subclass."""

    takes_points: ClassVar[bool] = False
    is_majority_decisive: ClassVar[bool] = False
    """Whether an answer wins if its voters outweigh all others, and never wins without a vote."""
    is_symmetric: ClassVar[bool] = True
    """Whether voters of equal weight are interchangeable."""

    @abstractmethod
    def build_tally(self, votes: Votes, weights: IntArray | None) -> Tally:
        """Aggregate ``votes`` on every case. ``weights`` has an entry per vote; None means 1."""

    @abstractmethod
    def create_scorer(self, tolerance: Length | None) -> Scorer:
        """Return the scorer for this aggregator's answers; ``tolerance`` applies to points."""

    @abstractmethod
    def read_table(self, table: Any, voters: Any, options: ReadOptions) -> Votes:
        """Read the columns ``voters`` of ``table`` (array, mapping or frame) under ``options``."""
