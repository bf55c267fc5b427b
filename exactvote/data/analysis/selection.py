"""``select``: the most accurate subset of the voters, by exhaustive or greedy search."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np

from ...errors import LimitError, emit_warnings
from ...formatting import (
    Summary,
    abbreviate_rows,
    escape_control_characters,
    format_count,
    format_proportion,
    format_rational,
    format_signed_points,
    format_table,
    to_jsonable,
    wrap_paragraph,
)
from ...model.joint import iterate_set_bits
from ...options import format_option
from ...rational import Number, format_value, validate_integer
from ..arrays import IntArray
from ..rules.rule import Rule, add_training_metadata, resolve_rule
from ..rules.subsets import compute_score_denominator, iter_batches
from ..rules.tally import compute_accuracy
from ..votes import Votes
from .cross_validation import Folds, FoldSet, ProgressCallback, ProgressTracker
from .measurement import Measurement, describe_input, removal_costs, score_voter_removals

MAX_EXHAUSTIVE_VOTERS = 20
MAX_EXHAUSTIVE_WORK = 30_000_000_000  # subsets times cases; a case of points counts as 100
MAX_GREEDY_VOTERS = 2_000
MAX_GREEDY_WORK = 300_000_000  # voters times votes, and for points times votes per case
MAX_SMALL_SUBSET_VOTES = 20_000_000  # in all the small subsets that a greedy search enumerates
MAX_FOLDS = 20

_STACKED_VOTES = 500_000
_MAX_ROWS = 12
_MAX_NAMES_WIDTH = 76

type Search = Callable[[FoldSet], list[Subset]]
"""Returns the best subset of each size from 1 up, on the cases in a set of training folds."""


class Subset(NamedTuple):
    """A subset of the voters.

    Attributes
    ----------
    voters, accuracy : tuple of str, Fraction
        Their names, and the accuracy of their vote.

    Examples
    --------
    >>> select(Votes.from_labels({"a": [1, 1], "b": [1, 0]}, [1, 1])).by_size[1]
    Subset(voters=('a', 'b'), accuracy=Fraction(3, 4))
    """

    voters: tuple[str, ...]
    accuracy: Fraction


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Summary):
    """The best subset of the voters, with a cross-validated estimate of its accuracy.

    Attributes
    ----------
    voters, rule : tuple of str, Rule
        The subset, and its vote as a rule.
    accuracy, held_out : Fraction, Fraction or None
        The optimistic training accuracy, and the cross-validated one; None with only one fold.
    by_size : tuple of Subset
        The best subset of 1, 2, ... voters.
    measurement : Measurement
        The vote of all voters.
    exhaustive, folds, seed : bool, int, int
        Whether every subset was scored, and the settings of the cross-validation.

    Examples
    --------
    >>> select(Votes.from_labels({"a": [1, 1], "b": [1, 0]}, [1, 1])).rule.weights
    {'a': 1, 'b': 0}
    """

    voters: tuple[str, ...]
    accuracy: Fraction
    held_out: Fraction | None
    by_size: tuple[Subset, ...]
    rule: Rule
    measurement: Measurement
    exhaustive: bool
    folds: int
    seed: int

    @cached_property
    def removal_costs(self) -> dict[str, Fraction]:
        """The accuracy that the vote of all voters loses without each; negative if it gains."""
        return dict(zip(self.measurement.voters, removal_costs(self.measurement), strict=True))

    def to_dict(self) -> dict[str, Any]:
        """Return the data that ``exactvote select --json`` prints."""
        measured = self.measurement
        names = "voters accuracy held_out by_size removal_costs exhaustive folds seed"
        data = {name: getattr(self, name) for name in names.split()}
        data |= {"all_voters": measured.accuracy, "grouped": measured.votes.groups is not None}
        return dict(to_jsonable(data | describe_input(measured.votes, measured.warnings)))

    def format_report(self, everything: bool = False) -> str:
        """Return the report; ``everything`` lists every size and every voter in full."""
        total = format_count(len(self.measurement.voters), "voter")
        names = escape_control_characters(", ".join(self.voters))
        sections = [
            wrap_paragraph(f"Best subset, {len(self.voters):,} of {total}: {names}"),
            self._format_accuracies(),
            self._format_subsets(everything),
            self._format_removals(everything),
            "\n".join(wrap_paragraph(note, "* ") for note in self._generate_notes()),
        ]
        return "\n\n".join(filter(None, sections))

    def __str__(self) -> str:
        return self.format_report()

    def _format_accuracies(self) -> str:
        measured = self.measurement
        unit = "case" if measured.votes.groups is None else "group"
        held_out = f"unavailable with only one {unit}"
        if self.held_out is not None:
            settings = f"{self.folds} folds split by {unit}, seed {self.seed}"
            held_out = f"{format_rational(self.held_out)}; {settings}"
        training = f"{format_rational(self.accuracy)}; biased upwards by the selection"
        baseline = f"{format_rational(measured.accuracy)}; {measured.rule_description}"
        names = "training accuracy", "cross-validated", "all voters"
        return format_table(zip(names, (training, held_out, baseline), strict=True))

    def _format_subsets(self, everything: bool) -> str:
        def format_row(subset: Subset) -> list[str]:
            names = ", ".join(subset.voters)
            if len(names) > _MAX_NAMES_WIDTH and not everything:
                names = names[: _MAX_NAMES_WIDTH - 3] + "..."
            return [str(len(subset.voters)), format_proportion(subset.accuracy), names]

        rows = abbreviate_rows(self.by_size, format_row, None if everything else _MAX_ROWS)
        return format_table(rows, ["size", "accuracy", "best subset"])

    def _format_removals(self, everything: bool) -> str:
        measured = self.measurement
        costs = list(self.removal_costs.values())

        def format_row(voter: int) -> list[str]:
            accuracies = measured.accuracies[voter], measured.accuracy - costs[voter]
            change = format_signed_points(-costs[voter])
            return [measured.voters[voter], *map(format_proportion, accuracies), change]

        order = sorted(measured.ranking, key=costs.__getitem__, reverse=True)
        rows = abbreviate_rows(order, format_row, None if everything else _MAX_ROWS)
        return format_table(
            rows, ["voter", "accuracy", "vote without it", "change (percentage points)"]
        )

    def _generate_notes(self) -> Iterator[str]:
        measured = self.measurement
        if self.held_out is not None and self.held_out < measured.accuracy:
            yield "On held-out cases, selection is less accurate than the vote of all voters."
        if not self.exhaustive:
            yield (
                "There are too many subsets to enumerate, so the search used greedy backward "
                f"elimination above size {_find_max_enumerable_size(measured.votes)}. "
                "Better subsets may exist."
            )
        if measured.unscored:
            yield f"Excluded {format_count(measured.unscored, 'case')} with no reference label."


def select(
    votes: Votes,
    diameter: Number = None,
    tolerance: Number = None,
    *,
    strict: bool = False,
    spacing: Iterable[Number] | None = None,
    folds: int = 5,
    seed: int = 0,
    progress: ProgressCallback | None = None,
) -> Selection:
    """Find the subset of voters whose vote is most accurate; of equal ones, the smallest.

    The search is exhaustive within the limits. Beyond them it enumerates only the small subsets,
    and finds the larger ones by backward elimination.

    Parameters
    ----------
    votes, diameter, tolerance, strict, spacing
        As for ``measure``. A strict majority is relative to the subset.
    folds, seed : int, default 5 and 0
        The number of cross-validation folds, and their random seed. No group is split.
    progress : callable, optional
        Called with the completed proportion of the search.

    Returns
    -------
    Selection

    Raises
    ------
    LimitError
        If there are more than 20 folds, or even backward elimination exceeds its limits.

    Examples
    --------
    >>> result = select(Votes.from_labels([[1, 1, 0], [1, 0, 0], [1, 0, 1]], [1, 1, 1]))
    >>> result.voters, result.accuracy, result.held_out
    (('v1',), Fraction(1, 1), Fraction(1, 1))
    """
    rule = resolve_rule(votes, diameter, tolerance, strict, spacing)
    folds = validate_integer(folds, "folds", minimum=2)
    seed = validate_integer(seed, "seed")
    if folds > MAX_FOLDS:
        raise LimitError(f"folds must be at most {MAX_FOLDS}, got {format_value(folds)}")
    scored = votes.select_labelled()
    exhaustive = _is_exhaustive_search_feasible(scored, rule)
    measured = Measurement(votes, rule)
    emit_warnings(measured.warnings)
    # Sorting makes the result independent of the order of the input's rows and columns.
    partition = Folds(scored.take(sorted(scored.cases), sorted(scored.voters)), folds, seed)
    create_search = _create_exhaustive_search if exhaustive else _create_greedy_search
    search = create_search(partition, rule, ProgressTracker(progress))

    def build_rule(subset: Subset) -> Rule:
        selected = set(subset.voters)
        return replace(rule, weights={name: int(name in selected) for name in votes.voters})

    def learn_rule(training: FoldSet) -> dict[str, Rule]:
        return {"best": build_rule(_find_best_subset(search(training)))}

    index_by_name = {name: index for index, name in enumerate(votes.voters)}
    by_size = tuple(
        Subset(tuple(sorted(names, key=index_by_name.__getitem__)), accuracy)
        for names, accuracy in search(partition.all)
    )
    held_out = None
    if (fold_count := len(partition.all)) > 1:
        held_out = compute_accuracy(partition.score_held_out(learn_rule, partition.all)["best"])
    best = _find_best_subset(by_size)
    best_rule = add_training_metadata(build_rule(best), votes)
    return Selection(*best, held_out, by_size, best_rule, measured, exhaustive, fold_count, seed)


def _is_exhaustive_search_feasible(votes: Votes, rule: Rule) -> bool:
    """Raise LimitError if the greedy search is infeasible too."""
    n = len(votes.voters)
    subset_cost, tally_cost = rule.scorer.estimate_costs(votes)
    if n <= MAX_EXHAUSTIVE_VOTERS and subset_cost * len(votes.cases) << n <= MAX_EXHAUSTIVE_WORK:
        return True
    if n > MAX_GREEDY_VOTERS or n * tally_cost > MAX_GREEDY_WORK:
        raise LimitError(
            f"select is limited to {MAX_GREEDY_VOTERS:,} voters and {MAX_GREEDY_WORK:,} steps, got "
            f"{votes}, which need {n * tally_cost:,} steps; shortlist voters with "
            f"{format_option('voters')}, or use a sample of the cases"
        )
    return False


def _find_best_subset(by_size: Iterable[Subset]) -> Subset:
    return max(by_size, key=lambda subset: subset.accuracy)  # the first, so smallest, of a tie


def _create_subset(votes: Votes, voters: Iterable[int], total: int, denominator: int) -> Subset:
    return Subset(tuple(votes.voters[voter] for voter in voters), Fraction(total, denominator))


def _create_exhaustive_search(folds: Folds, rule: Rule, progress: ProgressTracker) -> Search:
    """Score every subset once on every fold; each search then only adds up those totals."""
    votes = folds.votes
    n = len(votes.voters)
    tally = rule.build_tally(votes)
    fold_totals = np.zeros((len(folds.all), 1 << n), np.int64)
    for fold, totals in enumerate(fold_totals):
        cases = np.flatnonzero(folds.fold_of_case == fold)
        for batch in rule.scorer.score_subsets(tally, cases, rule.strict):
            totals += batch.totals
            progress.add_work(batch.case_count / len(votes.cases))
    sizes = np.bitwise_count(np.arange(1 << n))
    masks_by_size = [np.flatnonzero(sizes == size) for size in range(1, n + 1)]

    def search_subsets(training: FoldSet) -> list[Subset]:
        totals = fold_totals[sorted(training)].sum(axis=0)
        denominator = compute_score_denominator(n) * int(folds.mark_cases(training).sum())
        best_masks = (int(masks[totals[masks].argmax()]) for masks in masks_by_size)
        return [
            _create_subset(votes, iterate_set_bits(m), int(totals[m]), denominator)
            for m in best_masks
        ]

    return search_subsets


def _create_greedy_search(folds: Folds, rule: Rule, progress: ProgressTracker) -> Search:
    """Use backward elimination, and enumerate all subsets of the small sizes."""
    n = len(folds.votes.voters)
    search_count = len(folds.all) + 1 if len(folds.all) > 1 else 1
    total_work = search_count * n * (n + 1) / 2
    small_sizes = range(2, _find_max_enumerable_size(folds.votes) + 1)
    enumerated = {size: _score_subsets_of_size(folds, rule, size) for size in small_sizes}

    def search_subsets(training: FoldSet) -> list[Subset]:
        votes = folds.select_votes(training)
        by_size: list[Subset] = []
        for subset in _eliminate_voters(votes, rule):
            by_size.insert(0, subset)
            progress.add_work(len(subset.voters) / total_work)
        for size, (subsets, fold_totals) in enumerated.items():
            totals = fold_totals[sorted(training)].sum(axis=0)
            best = totals.argmax()
            denominator = compute_score_denominator(size) * len(votes.cases)
            by_size[size - 1] = _create_subset(votes, subsets[best], int(totals[best]), denominator)
        return by_size

    return search_subsets


def _find_max_enumerable_size(votes: Votes) -> int:
    n = len(votes.voters)
    vote_count = 0
    for size in range(2, n + 1):
        vote_count += comb(n, size) * size * len(votes.cases)
        if vote_count > MAX_SMALL_SUBSET_VOTES:
            return size - 1
    return n


def _eliminate_voters(votes: Votes, rule: Rule) -> Iterator[Subset]:
    """Yield nested subsets of decreasing size, and last the best single voter of all."""
    measured = Measurement(votes, rule)
    tally = measured.tally
    for n in range(len(votes.voters), 1, -1):
        yield Subset(tally.votes.voters, compute_accuracy(rule.score_tally(tally)))
        totals, _ = score_voter_removals(rule, tally)
        remaining = np.delete(np.arange(n), totals.index(max(totals)))
        tally = rule.build_tally(tally.votes.take(voters=remaining))
    yield Subset((votes.voters[measured.best_index],), measured.accuracies[measured.best_index])


def _score_subsets_of_size(folds: Folds, rule: Rule, size: int) -> tuple[IntArray, IntArray]:
    """Return the subsets of ``size`` voters, a row each, and their total scores on each fold.

    The cases of many subsets are stacked into one ``Votes``, which any rule can decide.
    """
    votes = folds.votes
    case_count = len(votes.cases)
    subsets = np.array(list(combinations(range(len(votes.voters)), size)))
    vote_indices = np.full((len(votes.voters), case_count), -1)
    vote_indices[votes.voter, votes.case] = np.arange(len(votes.case))
    fold_indicator = (folds.fold_of_case[:, None] == sorted(folds.all)).astype(np.int64)
    score_by_tie_count = np.append(0, compute_score_denominator(size) // np.arange(1, size + 1))
    totals = []
    for batch in iter_batches(subsets, _STACKED_VOTES // (size * case_count) + 1):
        table = vote_indices[batch].transpose(0, 2, 1).reshape(-1, size)
        case, voter = np.nonzero(table >= 0)
        stacked = replace(
            votes,
            cases=votes.cases * len(batch),
            voters=votes.voters[:size],
            case=case,
            voter=voter,
            answer=votes.answer[table[case, voter]],
            reference=np.concatenate([votes.reference] * len(batch)),
            groups=None,
            columns={name: texts * len(batch) for name, texts in votes.columns.items()},
        )
        scores = score_by_tie_count[rule.score_votes(stacked)]
        totals.append(scores.reshape(-1, case_count) @ fold_indicator)
    return subsets, np.concatenate(totals).T
