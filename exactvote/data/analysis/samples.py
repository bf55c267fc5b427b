"""The exact accuracy of plurality among n of the saved samples of one model, for every n."""

from collections import Counter
from fractions import Fraction
from math import comb
from typing import Any

import numpy as np
from flint import fmpq_poly, fmpz_poly

from ...errors import InputError, LimitError
from ...formatting import (
    format_count,
    format_percent,
    format_percentage_points,
    format_table,
    to_jsonable,
    wrap_paragraph,
)
from ...model.accuracy import bound_independent_accuracy
from ...model.profile import Profile
from ...rational import Number, to_fraction, validate_probability
from ..rules.label_tally import PluralityTally
from ..rules.rule import resolve_rule
from ..votes import Votes
from .measurement import describe_input

MAX_SAMPLES = 1_024
MAX_SAMPLE_WORK = 300_000_000  # distinct count patterns times samples squared
DEFAULT_MARGIN = "0.005"

_REPORTED_SIZES = 1, 3, 5, 10, 20, 40, 100, 200, 400
_ONE_PLUS_X = fmpz_poly([1, 1])


class SampleCurve(tuple[Fraction, ...]):
    """A tuple whose entry n - 1 is the accuracy of plurality among n samples.

    Attributes
    ----------
    votes : Votes
        The scored cases.

    Examples
    --------
    >>> sample_curve(Votes.from_labels([list("aaabb")], ["a"]))[2]
    Fraction(7, 10)
    """

    votes: Votes

    def least(self, margin: Number = DEFAULT_MARGIN) -> int:
        """Find the minimum number of samples that is almost as accurate as all of them.

        Parameters
        ----------
        margin : number in [0, 1], default 0.005
            The maximum loss of accuracy.

        Returns
        -------
        int

        Raises
        ------
        InputError
            If ``margin`` is not in [0, 1].

        Examples
        --------
        >>> sample_curve(Votes.from_labels([list("aaabb")], ["a"])).least(0.3)
        3
        """
        threshold = self[-1] - to_fraction(validate_probability(margin, "margin"))
        return next(n for n, accuracy in enumerate(self, 1) if accuracy >= threshold)

    def independent(self, n: int) -> Fraction:
        """Return the accuracy of a majority of ``n`` samples if their errors were independent."""
        return bound_independent_accuracy(Profile.majority(n), [self[0]] * n)[0]

    def to_dict(self, margin: Number = DEFAULT_MARGIN) -> dict[str, Any]:
        """Return the data that ``exactvote samples --json`` prints for ``margin``."""
        data = {
            "samples": len(self),
            "cases": len(self.votes.cases),
            "accuracies": tuple(self),
            "margin": validate_probability(margin, "margin"),
            "least": self.least(margin),
        }
        return dict(to_jsonable(data | describe_input(self.votes)))

    def format_report(
        self, margin: Number = DEFAULT_MARGIN, everything: bool = False, exact: bool = False
    ) -> str:
        """Return the report for ``margin``; ``everything`` lists all n, ``exact`` fractions."""
        min_size = self.least(margin)
        max_loss = to_fraction(validate_probability(margin, "margin"))
        finding = (
            f"On {format_count(len(self.votes.cases), 'case')}, one sample has accuracy "
            f"{format_percent(self[0])} and the vote of all {len(self):,} has "
            f"{format_percent(self[-1])}. The smallest vote within "
            f"{format_percentage_points(max_loss)} of that uses "
            f"{format_count(min_size, 'sample')} ({format_percent(self[min_size - 1])})."
        )
        rows = [
            (n, format_percent(accuracy, exact=exact), format_percent(self.independent(n)))
            for n, accuracy in enumerate(self, 1)
            if everything or n in (*_REPORTED_SIZES, min_size, len(self))
        ]
        note = "Each accuracy is the exact mean over all subsets of the samples with that size."
        table = format_table(rows, ["samples", "accuracy", "majority, if independent"])
        return f"{wrap_paragraph(finding)}\n\n{table}\n\n{wrap_paragraph(note, '* ')}"

    def __str__(self) -> str:
        return self.format_report()


def sample_curve(votes: Votes) -> SampleCurve:
    """Compute the mean accuracy of plurality over all subsets of n voters, for every n.

    Parameters
    ----------
    votes : Votes
        Labels, with a voter for each sample. Missing votes and ties score as in ``measure``.

    Returns
    -------
    SampleCurve

    Raises
    ------
    InputError
        If ``votes`` are points, have no reference, or exceed the limits on samples and work.

    Examples
    --------
    >>> sample_curve(Votes.from_labels([["7", "7", "9"]], truth=["7"]))
    (Fraction(2, 3), Fraction(2, 3), Fraction(1, 1))
    """
    if getattr(votes, "has_points", False):
        raise InputError("votes must be labels for a sample curve, got points")
    resolve_rule(votes)  # validates the type
    votes = votes.select_labelled()
    size = len(votes.voters)
    patterns = _count_patterns(votes)
    if size > MAX_SAMPLES or len(patterns) * size**2 > MAX_SAMPLE_WORK:
        raise LimitError(
            f"votes must have at most {MAX_SAMPLES:,} samples and {MAX_SAMPLE_WORK:,} distinct "
            f"cases times samples squared, got {size:,} samples and {len(patterns):,} such cases"
        )
    total = fmpq_poly()
    for (correct_count, group_sizes), case_count in patterns.items():
        total += case_count * _build_score_polynomial(correct_count, group_sizes, size)
    denominators = (comb(size, n) * len(votes.cases) for n in range(1, size + 1))
    curve = SampleCurve(to_fraction(total[n] / count) for n, count in enumerate(denominators, 1))
    curve.votes = votes
    return curve


def _count_patterns(votes: Votes) -> Counter[tuple[int, tuple[int, ...]]]:
    """Count the cases by their positive number of correct samples and incorrect group sizes."""
    case, label, size = PluralityTally(votes, None).label_groups
    is_error = label != votes.reference[case]
    correct = np.bincount(case[~is_error], size[~is_error], len(votes.cases)).astype(int).tolist()
    sizes = size[is_error][np.lexsort([size[is_error], case[is_error]])].tolist()
    stops = np.bincount(case[is_error], minlength=len(correct)).cumsum().tolist()
    spans = zip(correct, [0, *stops], stops, strict=False)
    return Counter((count, tuple(sizes[start:stop])) for count, start, stop in spans if count)


def _build_score_polynomial(correct: int, group_sizes: tuple[int, ...], size: int) -> fmpq_poly:
    """Return the polynomial whose coefficient of x^n is the total score of all n-subsets."""
    max_group = max(group_sizes, default=0)
    # With more correct samples than any incorrect group has, the other samples are irrelevant.
    decisive = (_ONE_PLUS_X**correct).right_shift(max_group + 1).left_shift(max_group + 1)
    total = fmpq_poly(decisive * _ONE_PLUS_X ** (size - correct))
    size_counts = Counter(group_sizes)
    for drawn in range(1, min(correct, max_group) + 1):
        by_ties = [fmpz_poly([comb(correct, drawn)]).left_shift(drawn)]
        for group_size, count in size_counts.items():
            if group_size >= drawn:
                by_ties = _add_label_groups(by_ties, group_size, count, drawn)
        unconstrained = size - correct - sum(s for s in group_sizes if s >= drawn)
        scores = sum((fmpq_poly(p, ties) for ties, p in enumerate(by_ties, 1)), fmpq_poly())
        total += _ONE_PLUS_X**unconstrained * scores
    return total


def _add_label_groups(
    by_ties: list[fmpz_poly], group_size: int, count: int, drawn: int
) -> list[fmpz_poly]:
    """Add ``count`` groups that each contribute fewer than ``drawn`` samples, or tie at ``drawn``.

    Entry t of ``by_ties`` is the generating function of the subsets with t tied incorrect groups.
    """
    trailing = (_ONE_PLUS_X**group_size).truncate(drawn)
    tying = comb(group_size, drawn)
    result = [fmpz_poly()] * (len(by_ties) + count)
    for tied in range(count + 1):
        factor = comb(count, tied) * tying**tied * trailing ** (count - tied)
        for ties, polynomial in enumerate(by_ties, tied):
            result[ties] = result[ties] + (polynomial * factor).left_shift(tied * drawn)
    return result
