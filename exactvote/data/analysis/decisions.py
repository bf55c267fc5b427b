"""The decision on each case, which needs no reference."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...errors import emit_warnings
from ...rational import Number
from ..rules.rule import Rule, resolve_rule
from ..votes import Votes
from .measurement import describe_input


class Decision(NamedTuple):
    """The result of the vote on one case.

    Attributes
    ----------
    case, answer : str, and str or tuple of float or None
        The case's id, and the winning label or centroid; None if the rule abstains.
    support, members : int, tuple of str
        The number and the names of the voters that support the answer.
    ties : int
        The number of leading answers; 1 for a unique winner.

    Examples
    --------
    >>> decisions(Votes.from_labels([["cat", "dog", "cat"]]))[0].members
    ('v1', 'v3')
    """

    case: str
    answer: str | tuple[float, ...] | None
    support: int
    members: tuple[str, ...]
    ties: int


class Decisions(list[Decision]):
    """A list with a ``Decision`` for each case.

    Attributes
    ----------
    votes, warnings : Votes, tuple of str
        The input, and its mismatches with the rule.

    Examples
    --------
    >>> decisions(Votes.from_labels([[1, 1, 1], [1, 1, 0]])).margins
    [3, 1]
    """

    def __init__(self, votes: Votes, rule: Rule) -> None:
        self.votes = votes
        tally = rule.build_tally(votes)
        self._tally = tally
        self.warnings = rule.collect_warnings(votes, tally)
        names = tuple(map(votes.voters.__getitem__, tally.votes.voter[tally.members].tolist()))
        arrays = rule.mark_decided(tally), tally.support, np.cumsum(tally.support), tally.ties
        rows = zip(votes.cases, tally.list_answers(), *(a.tolist() for a in arrays), strict=True)
        super().__init__(
            Decision(case, answer, support, names[stop - support : stop], ties)
            if is_decided
            else Decision(case, None, 0, (), 0)
            for case, answer, is_decided, support, stop, ties in rows
        )

    @property
    def margins(self) -> list[int]:
        """The lead of each case's leading answer over the runner-up."""
        return list(self._tally.margin.tolist())

    def to_dict(self, margins: bool = False) -> dict[str, Any]:
        """Return the decisions as JSON data, each with its margin if ``margins`` is set."""
        cases = [
            {k: list(v) if isinstance(v, tuple) else v for k, v in decision._asdict().items()}
            for decision in self
        ]
        for case, margin in zip(cases, self.margins if margins else (), strict=False):
            case["margin"] = margin
        return {"cases": cases, **describe_input(self.votes, self.warnings)}


def decisions(
    votes: Votes,
    diameter: Number = None,
    *,
    strict: bool = False,
    spacing: Iterable[Number] | None = None,
    rule: Rule | None = None,
) -> Decisions:
    """Decide every case. A hash of the case's id breaks ties, so that no label is favoured.

    Parameters
    ----------
    votes, diameter, strict, spacing, rule
        As for ``measure``.

    Returns
    -------
    Decisions

    Raises
    ------
    InputError
        If the arguments do not apply to ``votes``, such as points without a diameter.

    Examples
    --------
    >>> decisions(Votes.from_labels({"a": ["cat"], "b": [None], "c": ["cat"]}))
    [Decision(case='0', answer='cat', support=2, members=('a', 'c'), ties=1)]
    """
    result = Decisions(votes, resolve_rule(votes, diameter, None, strict, spacing, rule))
    emit_warnings(result.warnings)
    return result
