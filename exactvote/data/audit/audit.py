"""The entry point of an audit."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...errors import emit_warnings
from ...extremal.audit_solver import InfeasibleAuditError, minimize_cost
from ...rational import Number
from ..rules.rule import Rule
from ..votes import Votes
from .problem import AuditProblem
from .result import Audit, build_contradiction


def audit(
    votes: Votes,
    accuracies: Mapping[str, Any] | Votes,
    classes: Number | Iterable[object] = None,
    rule: Rule | None = None,
    when_voting: bool = False,
    *,
    confidence: Number = 0.95,
    strict: bool = False,
) -> Audit:
    """Bound the accuracy of the vote on unlabelled cases, given each voter's accuracy.

    Parameters
    ----------
    votes : Votes
        The votes to audit, which must be labels. Reference labels are ignored.
    accuracies : mapping from voter to number, (low, high) or Count; or Votes
        A number or a range must hold on the audited cases. A ``Count`` or labelled ``Votes`` from
        other cases give ranges that allow for the sampling error of both sets of cases.
    classes : int or list of labels, optional
        The number of classes, or their labels. By default the true label may have no vote.
    rule : Rule, optional
        The decision rule; the default is plurality. An abstention scores 0.
    when_voting : bool, default False
        ``accuracies`` are proportions of the cases that each voter answered, not of all cases.
    confidence : number, default 0.95
        The probability with which all ranges from counts or labelled votes hold simultaneously.
    strict : bool, default False
        Abstain unless more than half of all voters agree.

    Returns
    -------
    Audit
        The sharp minimum and maximum accuracy, and the vote's lead over each voter.

    Raises
    ------
    ContradictionError
        If no assignment of true labels satisfies ``accuracies``. The error has a certificate.
    InputError
        If ``votes`` are points, or ``accuracies`` or ``classes`` do not match them.

    Examples
    --------
    >>> rows = ["aaa"] * 5 + ["aab", "aba"] * 2 + ["abb"]
    >>> votes = Votes.from_labels([list(row) for row in rows], voters=["x", "y", "z"])
    >>> result = audit(votes, {"x": 0.8, "y": 0.7, "z": 0.7}, classes=2)
    >>> result.min.value, result.max.value
    (Fraction(7, 10), Fraction(9, 10))
    """
    problem = AuditProblem(votes, accuracies, classes, rule, when_voting, confidence, strict)
    emit_warnings(problem.warnings)
    scores = problem.patterns.scores
    try:
        return Audit(problem, minimize_cost(problem.lp, scores), minimize_cost(problem.lp, -scores))
    except InfeasibleAuditError as error:
        raise build_contradiction(problem, error.duals) from None
