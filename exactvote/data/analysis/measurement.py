"""The exact accuracies of the voters and of their vote: overall, by margin and without a voter."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, LimitError, emit_warnings
from ...formatting import (
    Summary,
    escape_control_characters,
    format_count,
    format_percent,
    format_rational,
    format_table,
    to_jsonable,
)
from ...model.joint import Joint
from ...model.profile import Profile, ProfileRange
from ...model.weights import compute_majority
from ...rational import Number, ScaledVector, format_value
from ..arrays import BoolArray, IntArray, pack_bit_rows
from ..rules.label_tally import find_class_indices
from ..rules.rule import Rule, resolve_rule
from ..rules.tally import (
    Outcome,
    Tally,
    compute_accuracy,
    compute_accuracy_by_key,
    filter_votes,
    sum_by_key,
    to_integer_scores,
)
from ..votes import Votes

MAX_JOINT_CELLS = 4_000_000_000  # cases times voters, at a bit each
MAX_REMOVAL_WORK = 1_000_000_000  # votes times votes per case, for rules with no closed form

_MAX_MARGIN_LEVELS = 10
_JSON_ATTRIBUTES = """voters accuracies coverage accuracies_when_voting vote_on_same_cases accuracy
alternatives cases unscored answered tied counts"""


class Measurement(Summary):
    """Exact metrics over the cases that have a reference. A missing vote counts as incorrect.

    Attributes
    ----------
    accuracy : Fraction
        The mean score. A tie of t labels, one of them correct, scores 1/t; an abstention scores 0.
    voters, accuracies, coverage : tuples with an entry per voter
        Names, accuracies and response rates. Both are proportions of all scored cases.
    cases, unscored : int
        The numbers of cases with and without a reference.
    votes, rule : Votes, Rule
        The scored cases, and the rule that decides them.

    Examples
    --------
    >>> measure(Votes.from_labels([["cat", None], ["cat", "cat"]], ["cat", "cat"])).coverage
    (Fraction(1, 1), Fraction(1, 2))
    """

    def __init__(self, votes: Votes, rule: Rule) -> None:
        self.votes = votes.select_labelled()
        self.rule = rule
        self.voters = votes.voters
        self.cases = len(self.votes.cases)
        self.unscored = len(votes.cases) - self.cases
        self.tally = rule.build_tally(self.votes)
        self.scorer = rule.scorer
        self.is_correct: BoolArray = self.scorer.mark_correct_votes(self.votes)
        self.is_decided = rule.mark_decided(self.tally)
        self._leader_tie_counts = self.scorer.score_tally(self.tally)
        self.tie_counts = self._leader_tie_counts * self.is_decided
        self.accuracy = compute_accuracy(self.tie_counts)
        n = len(self.voters)
        correct_voters = self.votes.voter[self.is_correct]
        self._correct_by_voter = np.bincount(correct_voters, minlength=n).tolist()
        self.accuracies = ScaledVector(self._correct_by_voter, self.cases).to_fractions()
        self.vote_counts: IntArray = np.bincount(self.votes.voter, minlength=n)
        self.coverage = ScaledVector(self.vote_counts.tolist(), self.cases).to_fractions()

    @property
    def rule_description(self) -> str:
        """The name of the rule, with the tolerance if there is one."""
        return f"{self.rule.name}, {self.scorer}" if str(self.scorer) else self.rule.name

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Warnings of mismatches between the rule and the votes."""
        return self.rule.collect_warnings(self.votes, self.tally)

    @cached_property
    def ranking(self) -> tuple[int, ...]:
        """The voters' indices, sorted by decreasing accuracy and then by name."""
        correct = self._correct_by_voter
        return tuple(sorted(range(len(correct)), key=lambda v: (-correct[v], self.voters[v])))

    @property
    def best_index(self) -> int:
        """The index of the most accurate voter."""
        return self.ranking[0]

    @property
    def is_sparse(self) -> bool:
        """Whether most votes are missing, as in crowdsourced data."""
        return is_sparse(self.votes)

    @cached_property
    def scores(self) -> tuple[Fraction, ...]:
        """The vote's score on each of ``votes.cases``."""
        tie_counts = self.tie_counts.tolist()
        scores = {count: Fraction(count > 0, count or 1) for count in set(tie_counts)}
        return tuple(map(scores.__getitem__, tie_counts))

    @property
    def tied(self) -> int:
        """The number of cases with several leading answers."""
        return int((self.tally.ties > 1).sum())

    @property
    def answered(self) -> int:
        """The number of cases on which the rule does not abstain."""
        return int(self.is_decided.sum())

    @cached_property
    def correct_counts(self) -> IntArray:
        """The number of correct voters on each case."""
        return np.bincount(self.votes.case[self.is_correct], minlength=self.cases)

    @cached_property
    def counts(self) -> tuple[int, ...]:
        """For each k from 0 to n, the number of cases with exactly k correct voters."""
        return tuple(np.bincount(self.correct_counts, minlength=len(self.voters) + 1).tolist())

    @cached_property
    def decisive_weight(self) -> int | None:
        """The minimum weight of correct voters that guarantees a correct answer, if any does."""
        rule, votes = self.rule, self.votes
        if not rule.method.is_majority_decisive:
            return None
        if rule.classes and (find_class_indices(votes, rule.classes)[votes.reference] < 0).any():
            return None
        return int(compute_majority(rule.sum_weights(votes) + max(rule.min_margin - 1, 0)))

    @cached_property
    def profile(self) -> ProfileRange:
        """The mean score at each k, or [0, 1] where neither a case nor the rule determines it."""
        values = list(
            compute_accuracy_by_key(self.correct_counts, self.tie_counts, len(self.voters) + 1)
        )
        if self.decisive_weight is not None:
            min_weights = np.sort(self.rule.get_voter_weights(self.votes)).cumsum()
            decisive_k = int(np.searchsorted(min_weights, self.decisive_weight)) + 1
            values[0] = Fraction(0)
            values[decisive_k:] = [Fraction(1)] * len(values[decisive_k:])
        return ProfileRange(*(Profile(end if p is None else p for p in values) for end in (0, 1)))

    @cached_property
    def joint(self) -> Joint:
        """The joint distribution of the voters' correctness."""
        votes, is_correct = self.votes, self.is_correct
        n = len(self.voters)
        if n * self.cases > MAX_JOINT_CELLS:
            raise LimitError(
                f"the joint distribution is limited to {MAX_JOINT_CELLS:,} voters times cases, "
                f"got {n:,} voters and {self.cases:,} cases"
            )
        rows = pack_bit_rows(votes.case[is_correct], votes.voter[is_correct], self.cases, n)
        patterns = Counter(rows.view(f"V{rows[0].nbytes}").ravel().tolist())
        masks = {int.from_bytes(pattern, "little"): count for pattern, count in patterns.items()}
        return Joint.from_masks(n, masks)

    @cached_property
    def accuracies_when_voting(self) -> tuple[Fraction | None, ...]:
        """Each voter's accuracy on the cases that it answered; None if it answered none."""
        pairs = zip(self.accuracies, self.coverage, strict=True)
        return tuple(accuracy / coverage if coverage else None for accuracy, coverage in pairs)

    @cached_property
    def vote_on_same_cases(self) -> tuple[Fraction | None, ...]:
        """For each voter, the vote's accuracy on the cases that the voter answered."""
        tie_counts = self.tie_counts[self.votes.case]
        return compute_accuracy_by_key(self.votes.voter, tie_counts, len(self.voters))

    @cached_property
    def alternatives(self) -> dict[str, Fraction]:
        """The accuracy of the ``strict`` rule and, for points, the ``mean`` and ``median``."""
        strict = self._leader_tie_counts * replace(self.rule, strict=True).mark_decided(self.tally)
        tie_counts = {"strict": strict, **self.scorer.score_alternatives(self.votes)}
        return {name: compute_accuracy(counts) for name, counts in tie_counts.items()}

    def to_dict(self) -> dict[str, Any]:
        """Return the metrics as JSON data."""
        data = {name: getattr(self, name) for name in _JSON_ATTRIBUTES.split()}
        data |= {"best_voter": self.voters[self.best_index], "rule": self.rule_description}
        data["profile"] = {"low": list(self.profile.low), "high": list(self.profile.high)}
        return dict(to_jsonable(data | describe_input(self.votes, self.warnings)))

    def __str__(self) -> str:
        return (
            f"accuracy {format_rational(self.accuracy)} for "
            f"{format_count(len(self.voters), 'voter')} on {format_count(self.cases, 'case')}\n"
            f"best single voter: {escape_control_characters(self.voters[self.best_index])}, "
            f"{format_rational(self.accuracies[self.best_index])}"
        )


def measure(
    votes: Votes,
    diameter: Number = None,
    tolerance: Number = None,
    *,
    strict: bool = False,
    spacing: Iterable[Number] | None = None,
    rule: Rule | None = None,
) -> Measurement:
    """Score each voter and their vote against the reference.

    Parameters
    ----------
    votes : Votes
        Labels are aggregated by plurality, points by the disc vote.
    diameter : number or str
        For points: votes agree if they fit in an interval, a disc or a ball of this diameter.
        Text such as ``"size"`` or ``"2*size"`` reads it for each case from ``votes.columns``.
    tolerance : number or str, default half the diameter
        For points: the maximum distance of a correct answer from the reference.
    strict : bool, default False
        Abstain unless more than half of all voters agree.
    spacing : list of numbers, optional
        For points: the length of one unit on each axis, such as a pixel's in millimetres.
    rule : Rule, optional
        The rule that decides each case.

    Returns
    -------
    Measurement

    Raises
    ------
    InputError
        If no case has a reference, or ``votes`` are points and there is no diameter.

    Examples
    --------
    >>> measured = measure(Votes.from_labels([["dog", "cat"], ["cat", "cat"]], ["cat", "cat"]))
    >>> measured.accuracy, measured.accuracies, measured.tied
    (Fraction(3, 4), (Fraction(1, 2), Fraction(1, 1)), 1)
    """
    measured = Measurement(votes, resolve_rule(votes, diameter, tolerance, strict, spacing, rule))
    emit_warnings(measured.warnings)
    return measured


def is_sparse(votes: Votes) -> bool:
    """Return whether ``votes`` fill less than half of the table of cases by voters."""
    return 2 * len(votes.case) < len(votes.cases) * len(votes.voters)


def describe_input(votes: Votes, warnings: Iterable[str] = ()) -> dict[str, Any]:
    """Return the JSON fields on how ``votes`` were read, with further ``warnings`` appended."""
    return {"reading": votes.reading, "warnings": [*votes.warnings, *warnings]}


class MarginLevel(NamedTuple):
    """The performance of a rule that abstains below a margin.

    Attributes
    ----------
    margin, cases : int
        The threshold, and the number of cases that reach it.
    coverage, accuracy : Fraction
        The proportion of cases that reach it, and the accuracy on those.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.analyze(ev.Votes.from_labels([[1, 1, 1], [0, 0, 1]], [1, 1])).margins[-1]
    MarginLevel(margin=3, cases=1, coverage=Fraction(1, 2), accuracy=Fraction(1, 1))
    """

    margin: int
    cases: int
    coverage: Fraction
    accuracy: Fraction


def compute_margin_levels(
    margins: IntArray, tie_counts: IntArray, case_count: int
) -> tuple[MarginLevel, ...]:
    """Threshold the ``margins`` and ``tie_counts`` of the answered cases, out of ``case_count``."""
    thresholds = np.unique(margins)
    if len(thresholds) > _MAX_MARGIN_LEVELS:
        quantiles = np.arange(_MAX_MARGIN_LEVELS) / _MAX_MARGIN_LEVELS
        thresholds = np.unique(np.quantile(margins, quantiles, method="higher"))
    levels = []
    for threshold in thresholds.tolist():
        answered = tie_counts[margins >= threshold]
        coverage = Fraction(len(answered), case_count)
        levels.append(MarginLevel(threshold, len(answered), coverage, compute_accuracy(answered)))
    return tuple(levels)


def format_margin_table(levels: tuple[MarginLevel, ...]) -> str:
    """Return a table with a column for each of ``levels``, or "" if there are fewer than two."""
    columns = [
        (f"{level.margin:,}", format_percent(level.coverage), format_percent(level.accuracy))
        for level in levels
    ]
    headers = "margin at least", "coverage", "selective accuracy"
    return format_table(zip(headers, *columns, strict=True)) if len(levels) > 1 else ""


def removal_costs(measured: Measurement | Any) -> tuple[Fraction, ...]:
    """Compute the accuracy that the vote loses without each voter.

    For unweighted plurality the time is linear in the number of votes, whatever the voter count.

    Parameters
    ----------
    measured : Measurement or Analysis
        The result of ``measure`` or ``analyze``.

    Returns
    -------
    tuple of Fraction
        A cost per voter. It is negative if the other voters are more accurate without it.

    Raises
    ------
    LimitError
        If another rule would need more than 10**9 steps.

    Examples
    --------
    >>> removal_costs(measure(Votes.from_labels([[1, 1, 0]], truth=[1])))
    (Fraction(1, 2), Fraction(1, 2), Fraction(0, 1))
    """
    measured = getattr(measured, "measurement", measured)
    if not isinstance(measured, Measurement):
        raise InputError(
            f"measured must be a Measurement or Analysis, got {format_value(measured)}"
        )
    totals, denominator = score_voter_removals(measured.rule, measured.tally)
    denominator *= measured.cases
    return tuple(measured.accuracy - Fraction(total, denominator) for total in totals)


def score_voter_removals(rule: Rule, tally: Tally) -> tuple[list[int], int]:
    """Return the total score of ``rule`` without each voter of ``tally``, and its denominator."""
    votes = tally.votes
    non_strict = replace(rule, strict=False)
    before = Outcome(non_strict.score_tally(tally), tally.winning_weight)
    closed_form = None if rule.min_margin else rule.scorer.score_vote_removals(tally)
    after = closed_form or _score_without_each_vote(non_strict, votes)
    scores, denominator = to_integer_scores(np.concatenate([before.tie_counts, after.tie_counts]))
    case_scores, vote_scores = np.split(scores, [len(votes.cases)])
    # Removing a voter changes the cases that it voted on, and the strict quorum on all cases.
    quorums = np.zeros(len(votes.voters), int)
    if rule.strict:
        quorums += compute_majority(rule.sum_weights(votes) - rule.get_voter_weights(votes))
    gains = vote_scores * (after.winning_weight >= quorums[votes.voter])
    losses = case_scores[votes.case] * (before.winning_weight[votes.case] >= quorums[votes.voter])
    changes = sum_by_key(votes.voter, gains - losses, len(votes.voters)).tolist()
    bases = {q: int(case_scores[before.winning_weight >= q].sum()) for q in set(quorums.tolist())}
    totals = [bases[q] + change for q, change in zip(quorums.tolist(), changes, strict=True)]
    return totals, denominator


def _score_without_each_vote(rule: Rule, votes: Votes) -> Outcome:
    """Decide all cases again without their first vote, then without their second, and so on."""
    sizes = np.bincount(votes.case, minlength=len(votes.cases))
    if (work := int((sizes**2).sum())) > MAX_REMOVAL_WORK:
        raise LimitError(
            f"removal costs are limited to {MAX_REMOVAL_WORK:,} steps, but the votes need {work:,}"
        )
    starts = np.cumsum(sizes) - sizes
    outcomes = np.zeros((2, len(votes.case)), np.int64)
    for slot in range(sizes.max()):
        cases = np.flatnonzero(sizes > slot)
        subset = votes if len(cases) == len(sizes) else votes.take(cases=cases)
        keep_mask = np.ones(len(subset.case), bool)
        keep_mask[np.cumsum(sizes[cases]) - sizes[cases] + slot] = False
        tally = rule.build_tally(filter_votes(subset, keep_mask))
        outcomes[:, starts[cases] + slot] = rule.score_tally(tally), tally.winning_weight
    return Outcome(*outcomes)
