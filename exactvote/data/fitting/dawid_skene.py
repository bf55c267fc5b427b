"""Confusion tables, counted from a reference or estimated without one (Dawid and Skene, 1979)."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..arrays import FloatArray, IntArray
from ..rules.label_methods import Confusion
from ..rules.label_tally import find_class_indices
from ..votes import Votes

MAX_TABLE_CLASSES = 20
MAX_TABLE_CELLS = 5_000_000  # voters times classes squared
MAX_TABLE_SCORES = 10_000_000  # cases times classes
LARGEST_LEARNED_WEIGHT = 20

_SCORE_SCALE = 10  # integer score per unit of log-odds
_PRIOR_CASES = 0.15  # of each class, per table cell: large tables need more smoothing
_PRIOR_VOTES = 50  # pseudo-votes on which a voter has the pooled accuracy
_MAX_ITERATIONS = 100
_CONVERGENCE_TOLERANCE = 5e-4  # the mean L1 change of a case's posterior


class _LogModel(NamedTuple):
    """Log class frequencies, and log P(vote | class) for each voter and for all voters pooled."""

    prior: FloatArray
    tables: FloatArray
    pooled: FloatArray


def can_fit_tables(votes: Votes, class_count: int) -> bool:
    """Return whether tables for ``votes`` with ``class_count`` classes are within the limits."""
    return (
        class_count <= MAX_TABLE_CLASSES
        and len(votes.voters) * class_count**2 <= MAX_TABLE_CELLS
        and len(votes.cases) * class_count <= MAX_TABLE_SCORES
    )


def fit_supervised_tables(votes: Votes, classes: Sequence[str]) -> Confusion:
    """Count the tables from the reference. All ``votes`` must be for one of ``classes``."""
    class_of_label = find_class_indices(votes, classes)
    posteriors = np.eye(len(classes))[class_of_label[votes.reference]]
    indicator = _build_vote_indicator(votes, class_of_label, len(classes))
    return _round_model(_estimate_model(indicator, posteriors), votes, classes)


def build_signed_tables(votes: Votes, classes: Sequence[str], weights: FloatArray) -> Confusion:
    """Express the signed ``weights`` of the voters of ``votes`` as tables over ``classes``."""
    identity = np.eye(len(classes))
    scaled = weights / (np.abs(weights).max() or 1) * LARGEST_LEARNED_WEIGHT / _SCORE_SCALE
    model = _LogModel(np.zeros(len(classes)), scaled[:, None, None] * identity, 0 * identity)
    return _round_model(model, votes, classes)


def fit_dawid_skene(votes: Votes, classes: Sequence[str]) -> Confusion:
    """Estimate tables over ``classes`` by EM. The references that ``votes`` has stay fixed."""
    class_count = len(classes)
    class_of_label = find_class_indices(votes, classes)
    indicator = _build_vote_indicator(votes, class_of_label, class_count)
    labelled = np.flatnonzero(votes.has_reference)
    posteriors = indicator @ np.tile(np.eye(class_count), (len(votes.voters), 1)) + 1e-9
    previous = np.zeros_like(posteriors)
    for _ in range(_MAX_ITERATIONS):
        posteriors /= (posteriors @ np.ones(class_count))[:, None]
        posteriors[labelled] = np.eye(class_count)[class_of_label[votes.reference[labelled]]]
        model = _estimate_model(indicator, posteriors)
        if np.abs(posteriors - previous).sum() < _CONVERGENCE_TOLERANCE * len(posteriors):
            break
        logits = indicator @ model.tables.reshape(-1, class_count) + model.prior
        previous = posteriors
        posteriors = np.exp(logits - reduce(np.maximum, logits.T)[:, None])
    return _round_model(model, votes, classes)


def _build_vote_indicator(votes: Votes, class_of_label: IntArray, class_count: int) -> csr_array:
    """Return a 0/1 matrix with a row per case, and a column per voter and voted class."""
    starts = np.append(0, np.bincount(votes.case, minlength=len(votes.cases)).cumsum())
    columns = votes.voter.astype(np.int64) * class_count + class_of_label[votes.answer]
    shape = len(votes.cases), len(votes.voters) * class_count
    return csr_array((np.ones(len(columns)), columns, starts), shape=shape)


def _estimate_model(indicator: csr_array, posteriors: FloatArray) -> _LogModel:
    """The M step. Counts are smoothed towards the pooled table, tilted to the voter's accuracy."""
    class_count = posteriors.shape[1]
    counts = (indicator.T @ posteriors).reshape(-1, class_count, class_count)
    pooled = counts.sum(axis=0) + 1 / class_count
    pooled_accuracy = pooled.trace() / pooled.sum()
    correct_counts = counts.trace(axis1=1, axis2=2) + _PRIOR_VOTES * pooled_accuracy
    accuracy = (correct_counts / (counts.sum(axis=(1, 2)) + _PRIOR_VOTES))[:, None, None]
    is_diagonal = np.eye(class_count, dtype=bool)
    tilt = np.where(is_diagonal, accuracy / pooled_accuracy, (1 - accuracy) / (1 - pooled_accuracy))
    tilted = pooled * tilt
    counts += _PRIOR_CASES * class_count**2 * tilted / tilted.sum(axis=1, keepdims=True)
    return _LogModel(
        prior=np.log(np.ones(len(posteriors)) @ posteriors + 1),
        tables=np.log(counts / counts.sum(axis=1, keepdims=True)),
        pooled=np.log(pooled / pooled.sum(axis=0)),
    )


def _round_model(model: _LogModel, votes: Votes, classes: Sequence[str]) -> Confusion:
    def round_logs(logs: FloatArray) -> Any:
        shifted = logs - logs.min(axis=-1, keepdims=True)
        return np.rint(_SCORE_SCALE * shifted).astype(int).tolist()

    prior, tables, pooled = map(round_logs, model)
    by_voter = {name: tuple(map(tuple, t)) for name, t in zip(votes.voters, tables, strict=True)}
    return Confusion(tuple(classes), tuple(prior), by_voter, tuple(map(tuple, pooled)))
