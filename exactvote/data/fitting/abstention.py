"""Calibrate the margin above which a rule's answers meet a target accuracy."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq

from ...errors import InputError
from ...formatting import format_count, format_percent
from ...model.confidence import compute_lower_limit
from ...options import format_option
from ...rational import to_fraction
from ..analysis.cross_validation import get_group_indices
from ..analysis.measurement import MarginLevel, compute_margin_levels
from ..rules.rule import Rule
from ..votes import Votes


class Abstention(NamedTuple):
    """An abstention threshold, and its performance on held-out cases.

    Attributes
    ----------
    target, confidence, bound : Fraction
        The requested selective accuracy, the confidence level, and the lower confidence limit.
    margin, cases : int
        The threshold, and the number of test cases: one per group, if there are groups.
    coverage, accuracy, margins : Fraction, Fraction, tuple of MarginLevel
        The coverage and the selective accuracy at the threshold, and at every candidate.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.fit(ev.read_votes("labels.csv"), target=0.75).abstention.bound >= 0.75
    True
    """

    target: Fraction
    confidence: Fraction
    margin: int
    bound: Fraction
    cases: int
    coverage: Fraction
    accuracy: Fraction
    margins: tuple[MarginLevel, ...]


def calibrate_margin(
    votes: Votes, rule: Rule, target: Fraction, alpha: fmpq, seed: int
) -> Abstention:
    """Find the smallest margin of ``rule`` whose Clopper-Pearson bound on ``votes`` >= ``target``.

    ``alpha`` is divided among the candidate margins (Bonferroni), so the bound holds for any of
    them. A binomial bound needs independent cases, so one is drawn from each group with ``seed``.
    """
    shuffled = np.random.default_rng(seed).permutation(len(votes.cases))
    _, first_in_group = np.unique(get_group_indices(votes)[shuffled], return_index=True)
    case_count = len(first_in_group)
    tally = rule.build_tally(votes.take(shuffled[first_in_group]))
    is_decided = rule.mark_decided(tally)
    margins = tally.margin[is_decided]
    tie_counts = rule.scorer.score_tally(tally)[is_decided]
    levels = compute_margin_levels(margins, tie_counts, case_count)
    # Whether a level could pass with all answers correct does not depend on the reference.
    feasible = [
        level for level in levels if compute_lower_limit(level.cases, level.cases, alpha) >= target
    ]
    confidence = to_fraction(1 - alpha)
    best_bound = Fraction()
    for margin, answered_count, coverage, accuracy in feasible:
        correct_count = int((tie_counts[margins >= margin] == 1).sum())
        bound = compute_lower_limit(correct_count, answered_count, alpha / len(feasible))
        if bound >= target:
            return Abstention(
                target, confidence, margin, bound, case_count, coverage, accuracy, levels
            )
        best_bound = max(best_bound, bound)
    unit = "case" if votes.groups is None else "group"
    reason = f"the highest lower confidence limit is {format_percent(best_bound, 'down')}"
    raise InputError(
        f"no margin meets {format_option('target', float(target))} on "
        f"{format_count(case_count, f'held-out {unit}')}: "
        f"{reason if feasible else 'the sample is too small'}; add cases or lower the target"
    )
