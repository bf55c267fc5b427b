"""Voter weights: fitted jointly, or derived from each voter's accuracy as if all were independent.

The joint model is a conditional logit: the log-probability of a label is the total weight of its
voters, up to a constant. Voters with correlated errors therefore divide one weight among them.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array

from ..arrays import BoolArray, FloatArray, IntArray, mark_run_starts
from ..rules.label_tally import PluralityTally, find_class_indices
from ..rules.tally import filter_votes
from ..votes import Votes

_MEAN_PENALTY = 0.05  # keeps the weights finite if the vote is always correct
_OPTIMIZER_OPTIONS = {"maxiter": 60, "gtol": 0.01, "ftol": 1e-6}
_PRIOR_VOTES = 4  # pseudo-votes on which a voter has the pooled accuracy
_EM_ITERATIONS = 30


def fit_nonnegative_weights(votes: Votes, l2_penalties: Iterable[float]) -> Iterator[FloatArray]:
    """Yield weights for ``votes`` under each of ``l2_penalties`` on deviations from their mean."""
    is_correct = votes.answer == votes.reference[votes.case]
    correct_counts = np.bincount(votes.case, is_correct, len(votes.cases))
    vote_counts = np.bincount(votes.case, minlength=len(votes.cases))
    is_informative = (correct_counts > 0) & (correct_counts < vote_counts)
    tally = PluralityTally(filter_votes(votes, is_informative[votes.case]), None)
    case, label, _ = tally.label_groups
    is_true = label == votes.reference[case]
    return _fit_conditional_logit(tally.votes, tally.group_of_vote, case, is_true, l2_penalties, 0)


def fit_signed_weights(votes: Votes, classes: Sequence[str], l2_penalty: float) -> FloatArray:
    """Fit weights of either sign to ``votes`` over ``classes``, under ``l2_penalty``."""
    class_of_label = find_class_indices(votes, classes)
    group_of_vote = votes.case.astype(np.int64) * len(classes) + class_of_label[votes.answer]
    case, label = np.divmod(np.arange(len(votes.cases) * len(classes)), len(classes))
    is_true = label == class_of_label[votes.reference][case]
    return next(_fit_conditional_logit(votes, group_of_vote, case, is_true, [l2_penalty], -np.inf))


def _fit_conditional_logit(
    votes: Votes,
    group_of_vote: IntArray,
    case_of_group: IntArray,
    is_true: BoolArray,
    l2_penalties: Iterable[float],
    min_weight: float,
) -> Iterator[FloatArray]:
    """The alternatives of a case are its label groups, and ``is_true`` marks the correct one."""
    n = len(votes.voters)
    entries = np.ones(len(group_of_vote)), (group_of_vote, votes.voter)
    design = csr_array(entries, shape=(len(case_of_group), n))
    transposed = design.T
    is_first = mark_run_starts(case_of_group)
    starts = np.flatnonzero(is_first)
    case = np.cumsum(is_first) - 1
    vote_counts = np.bincount(votes.voter, minlength=n)
    correct_counts = transposed @ is_true.astype(float)

    def compute_loss(x: FloatArray, penalty: float, scale: FloatArray) -> tuple[float, FloatArray]:
        weights = x / scale
        mean = weights.mean()
        scores = design @ weights
        maxima = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - maxima[case])
        totals = np.bincount(case, odds)
        shrinkage = penalty * (weights - mean) + _MEAN_PENALTY * mean
        loss = (np.log(totals) + maxima).sum() + ((shrinkage / 2 - correct_counts) * weights).sum()
        return loss, (transposed @ (odds / totals[case]) - correct_counts + shrinkage) / scale

    weights = np.full(n, len(starts) / max(len(group_of_vote), 1))
    for penalty in l2_penalties:
        if len(starts):
            scale = np.sqrt(penalty + vote_counts / 10)  # about the square root of the curvature
            solution = minimize(
                compute_loss,
                weights * scale,
                (penalty, scale),
                "L-BFGS-B",
                jac=True,
                bounds=Bounds(min_weight),
                options=_OPTIMIZER_OPTIONS,
            )
            weights = solution.x / scale
        yield weights


def estimate_accuracies(votes: Votes, correctness: FloatArray | BoolArray) -> FloatArray:
    """Average the ``correctness`` of ``votes`` by voter, shrunk towards the pooled accuracy."""
    n = len(votes.voters)
    pooled_accuracy = (correctness.sum() + 1) / (len(correctness) + 2)
    correct_counts = np.bincount(votes.voter, correctness, n) + _PRIOR_VOTES * pooled_accuracy
    return np.asarray(correct_counts / (np.bincount(votes.voter, minlength=n) + _PRIOR_VOTES))


def compute_log_odds(accuracies: FloatArray, distractor_count: float) -> FloatArray:
    """Return the optimal weights for independent voters with ``accuracies``.

    Each incorrect vote is assumed uniform over ``distractor_count`` incorrect answers.
    """
    return np.asarray(np.log(distractor_count * accuracies / (1 - accuracies)).clip(0))


def fit_one_coin_weights(votes: Votes) -> FloatArray:
    """Fit weights to ``votes`` by Dawid-Skene with one accuracy per voter, for open label sets."""
    tally = PluralityTally(votes, None)
    case, label, size = tally.label_groups
    other_votes = np.bincount(case, size)[case] - size
    is_labelled = votes.has_reference[case]
    is_true = label == votes.reference[case]
    odds = size.astype(float)
    for _ in range(_EM_ITERATIONS):
        posteriors = np.where(is_labelled, is_true, odds / np.bincount(case, odds)[case])
        # The number of distractors is the inverse of the rate at which two incorrect votes agree.
        incorrect_pairs = (posteriors * other_votes * (other_votes - 1)).sum() + 1
        agreeing_pairs = ((1 - posteriors) * size * (size - 1)).sum() + 1
        accuracies = estimate_accuracies(votes, posteriors[tally.group_of_vote])
        weights = compute_log_odds(accuracies, incorrect_pairs / agreeing_pairs)
        scores = np.bincount(tally.group_of_vote, weights[votes.voter])
        maxima = np.zeros(len(votes.cases))
        np.maximum.at(maxima, case, scores)
        odds = np.exp(scores - maxima[case])
    return weights
