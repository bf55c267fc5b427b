"""The candidate rules of ``fit``, simplest first, and their choice by nested cross-validation."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import comb, gcd
from typing import NamedTuple

import numpy as np

from ..analysis.cross_validation import Folds, FoldSet, ProgressTracker, get_group_indices
from ..analysis.measurement import is_sparse
from ..arrays import FloatArray, IntArray
from ..rules.label_tally import PluralityTally, find_class_indices
from ..rules.point_method import Discs
from ..rules.rule import Rule
from ..rules.tally import compute_accuracy, filter_votes, to_float_scores
from ..votes import Votes
from . import dawid_skene
from .dawid_skene import LARGEST_LEARNED_WEIGHT, can_fit_tables
from .weights import (
    compute_log_odds,
    estimate_accuracies,
    fit_nonnegative_weights,
    fit_one_coin_weights,
    fit_signed_weights,
)

EQUAL_WEIGHTS = "equal weights"
FREE_WEIGHTS = "free weights"
DAWID_SKENE = "Dawid-Skene"

_L2_PENALTIES = {"mild weights": 30.0, FREE_WEIGHTS: 4.0}  # towards equal weights
_MIN_CASES_PER_CLASS = 5
_DIAMETER_SCALES = tuple(map(Fraction, ["1/4", "1/2", "3/4", "3/2", "2", "4"]))


class SelectedModel(NamedTuple):
    """The selected rule, fitted to all cases, and the inner-loop accuracy of every candidate."""

    name: str
    rule: Rule
    accuracies: dict[str, Fraction]
    held_out: Fraction


def select_model(
    folds: Folds, fit_candidates: Callable[[Votes], Mapping[str, Rule]], progress: ProgressTracker
) -> SelectedModel:
    """Select one of the rules from ``fit_candidates`` on ``folds``, and update ``progress``.

    The inner loop reuses the folds of the outer loop, so each training set is fitted only once.
    """
    fit_count = comb(len(folds.all), 2) + len(folds.all) + 1
    # A sparse crowd's rules stay near equal weights, so a false switch from those costs less.
    max_standard_errors = 0.5 if is_sparse(folds.votes) else 1

    @cache
    def fit_rules(training: FoldSet) -> Mapping[str, Rule]:
        rules = fit_candidates(folds.select_votes(training))
        progress.add_work(1 / fit_count)
        return rules

    def run_inner_loop(training: FoldSet) -> tuple[str, dict[str, IntArray]]:
        tie_counts = folds.score_held_out(fit_rules, training)
        tie_counts = {name: t for name, t in tie_counts.items() if name in fit_rules(training)}
        groups = get_group_indices(folds.votes)[folds.mark_cases(training)]
        return _select_simplest(tie_counts, groups, max_standard_errors), tie_counts

    def select_rule(training: FoldSet) -> dict[str, Rule]:
        return {"selected": fit_rules(training)[run_inner_loop(training)[0]]}

    held_out = compute_accuracy(folds.score_held_out(select_rule, folds.all)["selected"])
    name, tie_counts = run_inner_loop(folds.all)
    accuracies = {candidate: compute_accuracy(counts) for candidate, counts in tie_counts.items()}
    return SelectedModel(name, fit_rules(folds.all)[name], accuracies, held_out)


def _select_simplest(
    tie_counts: dict[str, IntArray], groups: IntArray, max_standard_errors: float
) -> str:
    """Return the first candidate that is within ``max_standard_errors`` of the best."""
    best_scores = to_float_scores(max(tie_counts.values(), key=compute_accuracy))

    def is_near_best(name: str) -> bool:
        leads = np.bincount(groups, best_scores - to_float_scores(tie_counts[name]))
        return bool(leads.sum() <= max_standard_errors * np.sqrt((leads**2).sum()))

    return next(filter(is_near_best, tie_counts))


def fit_label_candidates(votes: Votes, baseline: Rule) -> dict[str, Rule]:
    """Fit each variant of ``baseline`` to label ``votes``. Sparse votes allow for new voters."""
    classes = _infer_closed_classes(votes)
    equal = replace(_assign_weights(baseline, votes, np.ones(len(votes.voters))), classes=classes)
    if classes:
        votes = _filter_by_classes(votes, classes)
    table_classes = classes if classes and can_fit_tables(votes, len(classes)) else None
    rules = {EQUAL_WEIGHTS: equal}
    if table_classes and not equal.newcomer:
        weights = fit_signed_weights(votes, table_classes, _L2_PENALTIES[FREE_WEIGHTS])
        if weights.min() < 0:
            tables = dawid_skene.build_signed_tables(votes, table_classes, weights)
            rules[FREE_WEIGHTS] = replace(equal, method=tables)
        else:
            rules[FREE_WEIGHTS] = _assign_weights(equal, votes, weights)
    else:
        solutions = fit_nonnegative_weights(votes, _L2_PENALTIES.values())
        for name, weights in zip(_L2_PENALTIES, solutions, strict=True):
            rules[name] = _assign_weights(equal, votes, weights)
    rules |= _fit_dominant_voter(votes, equal, len(votes.voters))
    if table_classes:
        tables = dawid_skene.fit_supervised_tables(votes, table_classes)
        rules["confusion tables"] = replace(equal, method=tables)
    return rules


def fit_point_candidates(
    votes: Votes, baseline: Rule, variants: dict[str, Rule]
) -> dict[str, Rule]:
    """Return ``baseline`` and its diameter ``variants``, and the best one weighted on ``votes``."""
    n = len(votes.voters)
    unweighted = {EQUAL_WEIGHTS: baseline, **variants}
    rules = {name: _assign_weights(rule, votes, np.ones(n)) for name, rule in unweighted.items()}
    best = baseline
    if variants:
        best = max(rules.values(), key=lambda rule: compute_accuracy(rule.score_votes(votes)))
    accuracies = estimate_accuracies(votes, best.scorer.mark_correct_votes(votes))
    rules["weights by accuracy"] = _assign_weights(best, votes, compute_log_odds(accuracies, n))
    # The dominant voter must outweigh the others in the centroid too.
    return rules | _fit_dominant_voter(votes, best, LARGEST_LEARNED_WEIGHT * n)


def build_diameter_variants(baseline: Rule) -> dict[str, Rule]:
    """Return ``baseline`` at smaller and larger diameters, the nearest first."""
    discs = baseline.method
    assert isinstance(discs, Discs)
    scales = sorted(_DIAMETER_SCALES, key=lambda scale: max(scale, 1 / scale))
    methods = [replace(discs, diameter=discs.diameter.scale_by(scale)) for scale in scales]
    return {f"diameter {method.diameter}": replace(baseline, method=method) for method in methods}


def fit_unsupervised_rule(votes: Votes, baseline: Rule) -> Rule:
    """Fit ``baseline`` to ``votes`` by EM: confusion tables for few labels, otherwise weights."""
    # A label that never leads, such as a judge's "tie", would become a class of difficult cases.
    tally = PluralityTally(votes, None)
    labels = np.union1d(tally.label_groups.label[tally.is_leading], votes.reference)
    classes = tuple(votes.labels[label] for label in labels[labels > 0].tolist())
    if not can_fit_tables(votes, len(classes)):
        return _assign_weights(baseline, votes, fit_one_coin_weights(votes))
    equal = _assign_weights(baseline, votes, np.ones(len(votes.voters)))
    tables = dawid_skene.fit_dawid_skene(_filter_by_classes(votes, classes), classes)
    return replace(equal, method=tables, classes=classes)


def fit_single_voter(votes: Votes, baseline: Rule) -> dict[str, Rule]:
    """Restrict ``baseline`` to the most accurate voter of ``votes``, unless they are sparse."""
    if is_sparse(votes):
        return {}
    best = np.bincount(votes.voter[baseline.scorer.mark_correct_votes(votes)], minlength=1).argmax()
    rule = replace(baseline, weights={votes.voters[best]: 1}, strict=False)
    return {"the best single voter": rule}


def _infer_closed_classes(votes: Votes) -> tuple[str, ...] | None:
    """Return the reference labels if each recurs, so that new labels are unlikely."""
    labels, counts = np.unique(votes.reference, return_counts=True)
    if len(labels) < 2 or counts.min() < 2 or counts.mean() < _MIN_CASES_PER_CLASS:
        return None
    return tuple(votes.labels[label] for label in labels.tolist())


def _filter_by_classes(votes: Votes, classes: tuple[str, ...]) -> Votes:
    return filter_votes(votes, find_class_indices(votes, classes)[votes.answer] >= 0)


def _fit_dominant_voter(votes: Votes, rule: Rule, weight: int) -> dict[str, Rule]:
    if is_sparse(votes):
        return {}
    best = estimate_accuracies(votes, rule.scorer.mark_correct_votes(votes)).argmax()
    weights = dict.fromkeys(votes.voters, 1) | {votes.voters[best]: weight}
    return {"best voter first": replace(rule, weights=weights)}


def _assign_weights(rule: Rule, votes: Votes, weights: FloatArray) -> Rule:
    """Round ``weights`` to small integers. In a sparse crowd any voter may be alone on a case."""
    min_weight = 1 if is_sparse(votes) else 0
    normalized = weights / weights.max() if weights.any() else weights + 1
    rounded = np.rint(LARGEST_LEARNED_WEIGHT * normalized).astype(int).clip(min_weight)
    rounded //= gcd(*rounded.tolist())
    by_voter = dict(zip(votes.voters, rounded.tolist(), strict=True))
    return replace(rule, weights=by_voter, newcomer=int(np.median(rounded)) if min_weight else 0)
