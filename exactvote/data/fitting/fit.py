"""``fit``: learn a rule from saved votes, and report its held-out accuracy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, LimitError, emit_warnings
from ...formatting import (
    Summary,
    format_count,
    format_percent,
    format_table,
    to_jsonable,
    wrap_paragraph,
)
from ...model.confidence import compute_alpha
from ...options import format_option
from ...rational import Number, format_value, to_fraction, validate_integer, validate_probability
from ..analysis.cross_validation import Folds, ProgressCallback, ProgressTracker, get_group_indices
from ..analysis.measurement import describe_input, format_margin_table
from ..arrays import IntArray
from ..rules.label_tally import Hashes, hash_texts, mix_hashes
from ..rules.point_method import Discs
from ..rules.points import Length
from ..rules.rule import Rule, add_training_metadata, resolve_rule
from ..rules.tally import compute_accuracy, sum_by_key
from ..values import normalize_label
from ..votes import Votes
from . import model_selection
from .abstention import Abstention, calibrate_margin
from .model_selection import DAWID_SKENE, EQUAL_WEIGHTS, fit_single_voter

MAX_FIT_VOTES = 10_000_000
MIN_CASES = 10
MIN_GROUPS = 3
SUFFICIENT_REFERENCES = 30
FOLD_COUNT = 5


class Candidate(NamedTuple):
    """A kind of rule that ``fit`` evaluated.

    Attributes
    ----------
    name, accuracy : str, Fraction
        The kind, and its cross-validated accuracy.

    Examples
    --------
    >>> fit(Votes.from_labels([[0, 0, 1], [1, 1, 1]] * 5, [0, 1] * 5)).candidates[0].accuracy
    Fraction(1, 1)
    """

    name: str
    accuracy: Fraction


class DiameterPoint(NamedTuple):
    """A diameter that ``fit`` evaluated.

    Attributes
    ----------
    diameter, accuracy : str, Fraction
        The diameter, and the accuracy of equal weights at it.

    Examples
    --------
    >>> fit(Votes.from_points([[(1, 0), (0, 1)]] * 10, [(0, 0)] * 10), tolerance=2).diameters[0]
    DiameterPoint(diameter='1', accuracy=Fraction(1, 1))
    """

    diameter: str
    accuracy: Fraction


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Summary):
    """A learned rule and its evaluation.

    Attributes
    ----------
    rule, chosen : Rule, str
        The rule, and the name of its kind.
    votes, cases, seed : Votes, int, int
        The input, the number of training cases, and the seed of the folds.
    held_out : Fraction or None
        The accuracy of the entire procedure, model selection included, on held-out cases.
    candidates, baselines : tuple of Candidate
        The optimistic scores used for selection, and those of the equal vote and the best voter.
    diameters, abstention : tuple of DiameterPoint, Abstention or None
        Set if the diameter was selected, and if there was a target.
    notes, warnings : tuple of str
        The limitations of the evaluation, and the problems found in the votes.

    Examples
    --------
    >>> fit(Votes.from_labels([[0, 0, 1], [1, 1, 1]] * 5, [0, 1] * 5)).held_out
    Fraction(1, 1)
    """

    rule: Rule
    chosen: str
    votes: Votes
    cases: int
    seed: int
    held_out: Fraction | None = None
    candidates: tuple[Candidate, ...] = ()
    baselines: tuple[Candidate, ...] = ()
    diameters: tuple[DiameterPoint, ...] = ()
    abstention: Abstention | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the data that ``exactvote fit --json`` prints."""
        names = "chosen held_out cases candidates baselines diameters abstention seed notes"
        data = {name: getattr(self, name) for name in names.split()}
        data |= {"rule": self.rule.to_dict(), "grouped": self.votes.groups is not None}
        return dict(to_jsonable(data | describe_input(self.votes, self.warnings)))

    def format_report(self, everything: bool = False) -> str:
        """Return the report; ``everything`` shows a long rule in full."""
        sections = [
            wrap_paragraph(self._format_finding()),
            self._format_candidates(),
            self._format_diameters(),
            *(_format_abstention(self.abstention) if self.abstention else ()),
            "The rule: " + self.rule.format_report(everything),
            "\n".join(wrap_paragraph(note, "* ") for note in self.notes),
        ]
        return "\n\n".join(filter(None, sections))

    def __str__(self) -> str:
        return self.format_report()

    def _format_finding(self) -> str:
        if self.held_out is None:
            source = f", from {format_count(self.cases, 'case')}" if self.cases else ""
            return f"Rule: {self.chosen}{source}."
        baselines = " and ".join(f"{format_percent(p)} for {name}" for name, p in self.baselines)
        accuracy = self.rule.scorer.format_accuracy(self.held_out)
        return f"Chosen: {self.chosen}, with held-out {accuracy}, against {baselines}."

    def _format_candidates(self) -> str:
        omitted = {f"diameter {point.diameter}" for point in self.diameters} - {self.chosen}
        rows = [
            (name, format_percent(accuracy), "chosen" if name == self.chosen else "")
            for name, accuracy in (*self.baselines, *self.candidates)
            if name not in omitted
        ]
        return format_table(rows, ["rule", "cross-validated", ""]) if rows else ""

    def _format_diameters(self) -> str:
        columns = [(diameter, format_percent(accuracy)) for diameter, accuracy in self.diameters]
        headers = "diameter", f"accuracy at {self.rule.scorer}"
        return format_table(zip(headers, *columns, strict=True)) if columns else ""


def _format_abstention(abstention: Abstention) -> Iterator[str]:
    yield wrap_paragraph(
        f"With a minimum margin of {abstention.margin:,}, the rule answers "
        f"{format_percent(abstention.coverage)} of "
        f"{format_count(abstention.cases, 'held-out case')}, with selective accuracy "
        f"{format_percent(abstention.accuracy)}. At {format_percent(abstention.confidence)} "
        "confidence, its selective accuracy on cases from the same distribution is at least "
        f"{format_percent(abstention.bound, 'down')} (target {format_percent(abstention.target)})."
    )
    yield format_margin_table(abstention.margins)


def fit(
    votes: Votes,
    diameter: Number = None,
    tolerance: Number = None,
    seed: int = 0,
    *,
    spacing: Iterable[Number] | None = None,
    target: Number = None,
    confidence: Number = 0.95,
    rule: Rule | None = None,
    progress: ProgressCallback | None = None,
) -> Fit:
    """Learn a rule from the cases that have a reference or, if few have, from the votes alone.

    Grouped cross-validation selects the simplest kind of rule that is not significantly worse
    than the best, and an outer loop estimates the accuracy of that selection.

    Parameters
    ----------
    votes, diameter, tolerance, spacing
        As for ``measure``. With a tolerance and no diameter, the diameter is selected too.
    seed : int, default 0
        Seeds the folds. The order of the rows and columns does not affect the result.
    target, confidence : number, optional
        Abstain below the margin at which the answers have accuracy ``target``. Half of the cases
        are held out to establish that at the level ``confidence``, by default 0.95.
    rule : Rule, optional
        With ``target``: only calibrate this rule, on all cases. It must not be trained on them.
    progress : callable, optional
        Called with the completed proportion of the work.

    Returns
    -------
    Fit

    Raises
    ------
    InputError
        If there is a single class or too few cases, or no margin meets ``target``.

    Examples
    --------
    >>> import exactvote as ev
    >>> result = ev.fit(ev.read_votes("labels.csv"))
    >>> result.rule.predict([["owl", "owl", "cat", "owl", "fox"]]).tolist()
    ['owl']
    """
    seed = validate_integer(seed, "seed")
    tunes_diameter = diameter is None and rule is None and tolerance is not None
    if tunes_diameter:
        diameter = Length.parse_argument(tolerance, "tolerance").scale_by(Fraction(2))
    elif diameter is None and rule is None and getattr(votes, "has_points", False):
        raise InputError(
            f"point votes require {format_option('tolerance')}, the maximum distance of a correct "
            "answer from the reference"
        )
    baseline = resolve_rule(votes, diameter, tolerance, False, spacing, rule)
    if len(votes.case) > MAX_FIT_VOTES:
        raise LimitError(f"fit is limited to {MAX_FIT_VOTES:,} votes, got {votes}; use a sample")
    train = partial(_fit_supervised, baseline, tunes_diameter, seed, progress)
    if target is not None:
        target = to_fraction(validate_probability(target, "target"))
        alpha = compute_alpha(confidence)
        test_votes = _sort_canonically(votes.select_labelled())
        if rule is None:
            _validate_sample_size(test_votes, split_count=2)
            halves = Folds(test_votes, 2, seed)
            result = train(halves.select_votes(frozenset([0])))
            test_votes = halves.select_votes(frozenset([1]))
        else:
            result = Fit(replace(baseline, min_margin=0), "as given", votes, 0, seed)
        abstention = calibrate_margin(test_votes, result.rule, target, alpha, seed)
        calibrated = replace(result.rule, min_margin=abstention.margin)
        result = replace(result, rule=calibrated, abstention=abstention)
    elif rule is not None:
        raise InputError(f"a given rule can only be calibrated: set {format_option('target')}")
    elif _is_mostly_unlabelled(votes):
        result = _fit_unsupervised(votes, baseline, seed)
    else:
        result = train(_sort_canonically(votes.select_labelled()))
    final_rule = result.rule if rule else add_training_metadata(result.rule, votes)
    warnings: tuple[str, ...] = ()
    if rule or votes.has_points:
        warnings = baseline.collect_warnings(votes, baseline.build_tally(votes))
    emit_warnings(warnings)
    notes = tuple(_generate_notes(result, votes))
    return replace(result, rule=final_rule, votes=votes, notes=notes, warnings=warnings)


def _sort_canonically(votes: Votes) -> Votes:
    """Order ``votes`` by content, however their rows and columns were shuffled or numbered."""
    vote_hashes = mix_hashes(
        hash_texts(votes.voters)[votes.voter], _hash_answers(votes, votes.answer)
    )
    case_hashes = sum_by_key(votes.case, vote_hashes, len(votes.cases))
    case_hashes = mix_hashes(case_hashes, _hash_answers(votes, votes.reference))
    groups = get_group_indices(votes)
    order = np.lexsort([case_hashes, groups, sum_by_key(groups, case_hashes, len(groups))[groups]])
    return votes.take(order, sorted(votes.voters))


def _hash_answers(votes: Votes, answers: IntArray) -> Hashes:
    if answers.ndim == 1:
        return hash_texts(map(normalize_label, votes.labels))[answers]
    axes = np.nan_to_num(votes.coordinates.floats[answers] + 0.0).view(np.uint64).T
    return reduce(mix_hashes, axes)


def _is_mostly_unlabelled(votes: Votes) -> bool:
    count = int(votes.has_reference.sum())
    return not votes.has_points and count < SUFFICIENT_REFERENCES and 2 * count < len(votes.cases)


def _fit_unsupervised(votes: Votes, baseline: Rule, seed: int) -> Fit:
    if len(votes.cases) < MIN_CASES or np.bincount(votes.case, minlength=1).max() < 2:
        raise InputError(
            f"without reference labels, fit requires at least {MIN_CASES} cases, including one "
            f"with several votes, got {votes}"
        )
    _validate_class_count(votes, np.append(votes.answer, votes.reference), "vote")
    rule = model_selection.fit_unsupervised_rule(_sort_canonically(votes), baseline)
    return Fit(rule, DAWID_SKENE, votes, len(votes.cases), seed)


def _fit_supervised(
    baseline: Rule, tunes_diameter: bool, seed: int, progress: ProgressCallback | None, votes: Votes
) -> Fit:
    _validate_sample_size(votes, split_count=1)
    folds = Folds(votes, FOLD_COUNT, seed)
    variants: dict[str, Rule] = {}
    if isinstance(baseline.method, Discs):
        # A saved rule stores the tolerance, which must not grow with the selected diameter.
        tolerance = baseline.tolerance or baseline.method.diameter.scale_by(Fraction(1, 2))
        baseline = replace(baseline, tolerance=tolerance)
        if tunes_diameter:
            variants = model_selection.build_diameter_variants(baseline)
        learn = partial(model_selection.fit_point_candidates, baseline=baseline, variants=variants)
    else:
        _validate_class_count(votes, votes.reference, "reference label")
        learn = partial(model_selection.fit_label_candidates, baseline=baseline)
    model = model_selection.select_model(folds, learn, ProgressTracker(progress))
    single_voter = folds.score_held_out(
        lambda training: fit_single_voter(folds.select_votes(training), baseline), folds.all
    )
    baselines = {baseline.name: baseline.score_votes(votes), **single_voter}
    curve = {
        rule.method.diameter: model.accuracies[name]
        for name, rule in {EQUAL_WEIGHTS: baseline, **variants}.items()
        if variants and isinstance(rule.method, Discs)
    }
    return replace(
        Fit(model.rule, model.name, votes, len(votes.cases), seed, model.held_out),
        candidates=tuple(map(Candidate._make, model.accuracies.items())),
        baselines=tuple(Candidate(name, compute_accuracy(t)) for name, t in baselines.items()),
        diameters=tuple(DiameterPoint(str(length), curve[length]) for length in sorted(curve)),
    )


def _validate_sample_size(votes: Votes, split_count: int) -> None:
    """Raise InputError if ``votes`` is too small to divide into ``split_count`` splits."""
    group_count = int(get_group_indices(votes).max()) + 1
    if len(votes.cases) < (minimum := MIN_CASES * split_count):
        raise InputError(f"fit requires at least {minimum} labelled cases, got {len(votes.cases)}")
    if group_count < (minimum := MIN_GROUPS * split_count):
        raise InputError(f"fit requires at least {minimum} labelled groups, got {group_count}")


def _validate_class_count(votes: Votes, labels: IntArray, noun: str) -> None:
    distinct = np.unique(labels[labels > 0])
    if len(distinct) == 1:
        label = format_value(votes.labels[distinct[0]])
        raise InputError(f"fit requires at least 2 classes, but every {noun} is {label}")


def _generate_notes(result: Fit, votes: Votes) -> Iterator[str]:
    unlabelled_count = int((~votes.has_reference).sum())
    if result.chosen == DAWID_SKENE:
        subject = "too few cases have" if unlabelled_count < len(votes.cases) else "no case has"
        yield (
            f"Since {subject} a reference label, the rule was learned from the votes alone and its "
            "accuracy cannot be estimated. The method assumes independent errors. With dependent "
            "errors, as among similar models, it may be less accurate than plurality."
        )
        return
    if result.held_out is not None:
        unit = "case" if votes.groups is None else "group"
        cases = format_count(result.cases, "case")
        yield (
            f"Cross-validated on {cases}, split by {unit}, seed {result.seed}. The table was used "
            "to choose the rule, so report the held-out accuracy in the first sentence."
        )
    elif result.abstention:
        yield "The bound holds only if the rule was not learned from these cases."
    if unlabelled_count:
        yield f"Excluded {format_count(unlabelled_count, 'case')} with no reference label."
