"""Convert saved points to the padded arrays that ``spatial`` takes, in batches of similar cases."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...errors import LimitError
from ...rational import format_value
from ...spatial.coordinates import MAX_COORDINATE, Coordinates
from ...spatial.fusion import TooManyTiesError
from ..arrays import BoolArray, IntArray
from ..values import CoordinateStore
from ..votes import Votes


@dataclass(frozen=True)
class CaseBatch:
    """Cases that are padded to the same number of votes."""

    cases: IntArray
    vote_indices: IntArray
    """A row per case, with -1 in the empty slots."""
    points: Coordinates
    reference: Coordinates

    @classmethod
    def from_votes(cls, votes: Votes, cases: IntArray, vote_indices: IntArray) -> CaseBatch:
        """Gather the points of ``votes`` at ``vote_indices`` and the references of ``cases``."""
        is_filled = vote_indices >= 0
        codes = np.zeros((*vote_indices.shape, votes.dimensions), np.int32)
        codes[is_filled] = votes.answer[vote_indices[is_filled]]
        reference = _decode_coordinates(votes.coordinates, votes.reference[cases, None])
        return cls(cases, vote_indices, _decode_coordinates(votes.coordinates, codes), reference)

    def select_lengths(self, lengths: Any) -> Any:
        """Return this batch's entries of ``lengths``, an array by case or a scalar."""
        return lengths[self.cases] if isinstance(lengths, np.ndarray) else lengths

    def select_weights(self, weights: IntArray | None) -> IntArray | None:
        """Return the weight in each slot, from ``weights`` with an entry per vote."""
        return None if weights is None else np.append(weights, 1)[self.vote_indices]

    @contextmanager
    def translate_limit_errors(self, votes: Votes) -> Iterator[None]:
        """Report a case that exceeds a limit under its id in ``votes``."""
        try:
            yield
        except TooManyTiesError as error:
            name = format_value(votes.cases[self.cases[error.case]])
            raise LimitError(f"case {name}: {error.reason}") from None


_BATCH_CACHE = WeakKeyDictionary[Votes, list[CaseBatch]]()  # shared by the tally and the scorer


def get_batches(votes: Votes) -> list[CaseBatch]:
    """Return the cached batches of ``votes``.

    Vote counts in a batch differ by less than a factor of two, which bounds the padding. Cases
    with coordinates that floats cannot represent are slower, so they get separate batches.
    """
    if votes not in _BATCH_CACHE:
        _validate_coordinate_range(votes)
        _BATCH_CACHE[votes] = list(_build_batches(votes))
    return _BATCH_CACHE[votes]


def merge_case_results(votes: Votes, results: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Merge the ``results`` of the batches of ``votes`` into an array by case."""
    merged = np.empty((len(votes.cases), *results[0].shape[1:]), results[0].dtype)
    for batch, result in zip(get_batches(votes), results, strict=True):
        merged[batch.cases] = result
    return merged


def merge_vote_results(votes: Votes, results: Sequence[BoolArray]) -> BoolArray:
    """Merge the ``results`` of the batches of ``votes`` into an array by vote."""
    merged = np.empty(len(votes.case) + 1, bool)  # the last entry receives the padding
    for batch, result in zip(get_batches(votes), results, strict=True):
        merged[batch.vote_indices] = result
    return merged[:-1]


def _build_batches(votes: Votes) -> Iterator[CaseBatch]:
    vote_counts = np.bincount(votes.case, minlength=len(votes.cases))
    is_long = votes.coordinates.has_text
    has_long_coordinate = np.asarray(is_long[votes.reference].any(axis=1))
    has_long_coordinate[votes.case[np.nonzero(is_long[votes.answer])[0]]] = True
    batch_keys = 2 * np.frexp(vote_counts)[1] + has_long_coordinate
    starts = np.cumsum(vote_counts) - vote_counts
    for key in np.unique(batch_keys):
        cases = np.flatnonzero(batch_keys == key)
        slots = np.arange(vote_counts[cases].max(initial=1))
        vote_indices = np.where(slots < vote_counts[cases, None], starts[cases, None] + slots, -1)
        yield CaseBatch.from_votes(votes, cases, vote_indices)


def _decode_coordinates(store: CoordinateStore, codes: IntArray) -> Coordinates:
    if store.has_text[codes].any():
        return Coordinates(store.floats[codes], codes, store.get_exact_value)
    return Coordinates(store.floats[codes])


def _validate_coordinate_range(votes: Votes) -> None:
    is_too_large = np.abs(votes.coordinates.floats) > MAX_COORDINATE
    if not is_too_large.any():
        return
    cases = np.append(votes.case, np.arange(len(votes.cases)))
    invalid_cases = cases[is_too_large[np.vstack([votes.answer, votes.reference])].any(axis=1)]
    if len(invalid_cases):
        name = format_value(votes.cases[invalid_cases[0]])
        raise LimitError(f"case {name}: coordinates must be at most {MAX_COORDINATE} in magnitude")
