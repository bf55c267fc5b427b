"""The outcomes of an audit, bounds or a contradiction, with their certificates and reports."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import fmpq

from ...certificates.bounds import MAX, MIN
from ...certificates.schema import Range, add_checksum
from ...errors import InfeasibleError
from ...extremal.audit_lp import Optimum
from ...extremal.audit_solver import (
    LeadSolver,
    find_feasible_range,
    rank_voters,
    simplify_certificate,
)
from ...formatting import (
    Summary,
    abbreviate_rows,
    format_count,
    format_decimal,
    format_hundredths,
    format_percent,
    format_range,
    format_rational,
    format_table,
    to_jsonable,
    wrap_paragraph,
)
from ...options import format_option, is_command_line
from ...rational import format_abbreviated, format_value, to_fraction, to_text
from ..analysis.measurement import is_sparse
from ..arrays import group_indices_by_key
from ..sparse import resolve_selection
from .problem import AuditProblem

# Candidates times voters, summed over the LPs. Unlike a timeout, this budget is deterministic.
_SHARP_LEAD_BUDGET = 4_000_000
_LEAD_SIGN_BUDGET = 6_000_000

_MAX_DISPLAYED_VOTERS = 12
_MAX_DISPLAYED_TERMS = 8
_MAX_DIAGNOSED_VOTERS = 3
_ROUNDING_TOLERANCE = Fraction(1, 10**9)
_OUTCOME_TEXTS = {"beats": "must beat it", "trails": "must trail it", "open": "undetermined"}
_SIGN_TEXTS = {  # keyed by (the lead may be negative, the lead may be positive)
    (True, True): "may beat or trail it",
    (False, True): "cannot trail it",
    (True, False): "cannot beat it",
    (False, False): "has equal accuracy",
}

type Outcome = Literal["beats", "trails", "neither", "open"]


class Lead(NamedTuple):
    """The vote's accuracy minus one voter's accuracy.

    Attributes
    ----------
    low, high : Fraction
        Bounds on the difference.
    sharp : bool
        Whether both bounds are known to be attained.
    verdict : {"beats", "trails", "neither", "open"}
        What the vote is proved to do; "open" if a large audit exhausted its budget first.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.audit(ev.Votes.from_labels({"a": ["cat"]}), {"a": 1}).leads["a"]
    Lead(low=Fraction(0, 1), high=Fraction(0, 1), sharp=True, verdict='neither')
    """

    low: Fraction
    high: Fraction
    sharp: bool
    verdict: Outcome


class Truth(NamedTuple):
    """One row of a witness: the true label that it assigns to a case.

    Attributes
    ----------
    case, label : str
        A case and its true label; ``label`` is None for an unnamed class with no vote.
    share : Fraction
        The proportion of the case that has this label.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.audit(ev.Votes.from_labels({"a": ["cat"]}), {"a": 1}).min.witness
    (Truth(case='0', label='cat', share=Fraction(1, 1)),)
    """

    case: str
    label: str | None
    share: Fraction


class AuditBound(Summary):
    """The minimum or the maximum accuracy of the vote.

    Attributes
    ----------
    value : Fraction
        The sharp bound.
    dual : tuple of Fraction
        One multiplier per voter, which together prove the bound.
    witness : tuple of Truth
        True labels that satisfy every range and attain ``value``. A few cases may be split.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.audit(ev.Votes.from_labels({"a": ["cat", "dog"]}), {"a": (0.5, 1)}).min.value
    Fraction(1, 2)
    """

    def __init__(self, problem: AuditProblem, sign: int, optimum: Optimum) -> None:
        self._problem = problem
        self.sign = sign
        self.optimum = optimum
        self.value = problem.to_accuracy(sign * optimum.value)

    @property
    def dual(self) -> tuple[Fraction, ...]:
        return self._problem.scale_duals(self.optimum.duals, self.sign)

    @cached_property
    def _support(self) -> list[tuple[int, int, fmpq]]:
        """The (pattern, candidate, case count) of each candidate that has cases."""
        lp = self._problem.lp
        support = lp.list_support(self.optimum.labelling)
        return [(int(lp.patterns[candidate]), candidate, count) for candidate, count in support]

    @cached_property
    def witness(self) -> tuple[Truth, ...]:
        names = self._problem.votes.cases
        return tuple(
            Truth(names[case], self._problem.patterns.find_label(case, j), to_fraction(proportion))
            for case, j, proportion in sorted(self._assign_cases())
        )

    def _assign_cases(self) -> Iterator[tuple[int, int, fmpq]]:
        """Yield (case, candidate, proportion); a candidate takes an interval of its pattern."""
        patterns = self._problem.patterns
        cases = group_indices_by_key(patterns.case_patterns, len(patterns.counts))
        offsets = [fmpq()] * len(cases)
        for pattern, candidate, count in self._support:
            start = offsets[pattern]
            stop = offsets[pattern] = start + count
            for i in range(int(start.floor()), int(stop.ceil())):
                overlap = min(stop, fmpq(i + 1)) - max(start, fmpq(i))
                yield int(cases[pattern][i]), candidate, overlap

    def certificate(self) -> dict[str, Any]:
        """Return this bound's part of the certificate."""
        get_code = self._problem.patterns.get_code
        return {
            "value": to_text(self.value),
            "dual": list(map(to_text, self.dual)),
            "witness": [[i, get_code(j), to_text(count)] for i, j, count in self._support],
        }

    def __str__(self) -> str:
        if self.sign == MIN:
            return f"at least {format_rational(self.value, 'down')}"
        return f"at most {format_rational(self.value, 'up')}"


class Audit(Summary):
    """Bounds on the accuracy of a vote on unlabelled cases, as returned by ``audit``.

    Attributes
    ----------
    min, max : AuditBound
        The sharp bounds.
    ranges : dict from voter to (low, high)
        The assumed accuracies, as proportions of all cases.
    confidence : Fraction or None
        The confidence of the ranges that come from counts, and therefore of every conclusion.
    answered : Fraction
        The rule's coverage. An abstention scores 0.

    Examples
    --------
    >>> import exactvote as ev
    >>> result = ev.audit(ev.read_votes("new-judgments.jsonl"), ev.read_votes("judges.jsonl"))
    >>> result.min.value, result.max.value
    (Fraction(47, 80), Fraction(177, 200))
    """

    def __init__(self, problem: AuditProblem, minimum: Optimum, maximum: Optimum) -> None:
        self.problem = problem
        self.min = AuditBound(problem, MIN, minimum)
        self.max = AuditBound(problem, MAX, maximum)
        self.ranges = problem.ranges
        self.answered = problem.patterns.coverage
        self.confidence = problem.accuracies.confidence

    @cached_property
    def _solver(self) -> LeadSolver:
        patterns = self.problem.patterns
        optima = {MIN: self.min.optimum, MAX: self.max.optimum}
        solver = LeadSolver(self.problem.lp, patterns.scores, patterns.score_scale, optima)
        lp_size = len(self.ranges) * len(patterns.scores)
        make_sharp = len(solver.bounds) * lp_size <= _SHARP_LEAD_BUDGET
        solver.refine_bounds(_LEAD_SIGN_BUDGET // lp_size, make_sharp)
        return solver

    @property
    def leads(self) -> dict[str, Lead]:
        """The vote's lead over each voter. In a large audit, not all are sharp."""
        return {name: self._build_lead(voter) for voter, name in enumerate(self.ranges)}

    def lead(self, voter: str) -> Lead:
        """Compute the vote's sharp lead over one voter, with no limit on the work.

        Parameters
        ----------
        voter : str
            The name of the voter. An unknown name raises InputError.

        Returns
        -------
        Lead
            Also stored in ``leads``.

        Examples
        --------
        >>> import exactvote as ev
        >>> result = ev.audit(ev.read_votes("new-judgments.jsonl"), ev.read_votes("judges.jsonl"))
        >>> result.lead("judges.tuned")
        Lead(low=Fraction(-21, 200), high=Fraction(21, 200), sharp=True, verdict='neither')
        """
        [index] = resolve_selection([voter], self.problem.votes.voters, "voter").tolist()
        for sign in MIN, MAX:
            self._solver.solve_bound(index, sign)
        return self._build_lead(index)

    def _build_lead(self, voter: int) -> Lead:
        low = self._solver.bounds[voter, MIN]
        high = self._solver.bounds[voter, MAX]
        outcome: Outcome = "open" if low.is_open or high.is_open else "neither"
        if low.proved > 0 or high.proved > 0:
            outcome = "beats" if low.proved > 0 else "trails"
        is_sharp = low.proved == low.attained and high.proved == high.attained
        to_accuracy = self.problem.to_accuracy
        return Lead(to_accuracy(low.proved), to_accuracy(-high.proved), is_sharp, outcome)

    @property
    def beats(self) -> tuple[str, ...]:
        """The voters that are proved to be less accurate than the vote."""
        return tuple(name for name, lead in self.leads.items() if lead.verdict == "beats")

    @property
    def trails(self) -> tuple[str, ...]:
        """The voters that are proved to be more accurate than the vote."""
        return tuple(name for name, lead in self.leads.items() if lead.verdict == "trails")

    def certificate(self) -> dict[str, Any]:
        """Build the proof of both bounds, ``beats`` and ``trails``.

        Returns
        -------
        dict
            A JSON-serializable certificate for ``verify``.

        Examples
        --------
        >>> import exactvote as ev
        >>> ev.verify(ev.audit(ev.Votes.from_labels({"a": ["cat"]}), {"a": 1}).certificate())
        (Fraction(1, 1), Fraction(1, 1))
        """
        bounds = {"min": self.min.certificate(), "max": self.max.certificate()}
        claims = {"beats": list(self._build_claims(MIN)), "trails": list(self._build_claims(MAX))}
        return add_checksum(self.problem.build_certificate("audit") | bounds | claims)

    def _build_claims(self, sign: int) -> Iterator[dict[str, Any]]:
        for voter in range(len(self.ranges)):
            if (bound := self._solver.bounds[voter, sign]).proved > 0:
                dual = list(map(to_text, self.problem.scale_duals(bound.duals or [], sign)))
                lead = to_text(self.problem.to_accuracy(bound.proved))
                yield {"voter": voter, "by": lead, "dual": dual or None}

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to JSON types.

        Returns
        -------
        dict
            The output of ``exactvote audit --json``.

        Examples
        --------
        >>> import exactvote as ev
        >>> ev.audit(ev.Votes.from_labels({"a": ["cat"]}), {"a": (0.5, 1)}).to_dict()["min"]
        '1/2'
        """
        bounds = {"impossible": False, "min": self.min.value, "max": self.max.value}
        leads = {"beats": self.beats, "trails": self.trails, "leads": self.leads}
        return dict(to_jsonable(bounds | leads | self.problem.to_dict()))

    def format_report(self, exact: bool = False, everything: bool = False) -> str:
        """Return the report; ``exact`` adds fractions, and ``everything`` lists every voter."""
        leads = self.leads
        rows = abbreviate_rows(
            sorted(self.ranges, key=lambda name: -sum(self.ranges[name])),
            lambda name: _format_row(name, self.ranges[name], leads[name], exact),
            None if everything else _MAX_DISPLAYED_VOTERS,
        )
        headers = ["voter", "accuracy", "vote's lead (percentage points)", "the vote"]
        table = format_table(rows, headers)
        interval = format_range(self.min.value, self.max.value, exact, format_percent)
        cases = format_count(self.problem.case_count, "case")
        if self.confidence is not None:
            cases += f", with {format_decimal(100 * self.confidence, 'down')}% confidence"
        counts = Counter(lead.verdict for lead in leads.values())
        open_clause = f"; {counts['open']:,} undetermined" if counts["open"] else ""
        return (
            f"The vote has accuracy {interval} on {cases}.\nIt must beat {counts['beats']:,} of "
            f"{format_count(len(leads), 'voter')} and must trail {counts['trails']:,}{open_clause}."
            f"\n\n{table}\n\n{wrap_paragraph(' '.join(_generate_notes(self.problem, leads)))}"
        )

    def __str__(self) -> str:
        return self.format_report()


def _format_row(
    name: str, endpoints: tuple[Fraction, Fraction], lead: Lead, exact: bool
) -> list[str]:
    interval = f"{_format_lead(lead.low, -1, exact)} to {_format_lead(lead.high, 1, exact)}"
    sign_text = _SIGN_TEXTS[lead.low < 0, lead.high > 0]
    if not lead.sharp:
        interval += " *"
        sign_text = "neither is guaranteed"
    accuracy = format_range(*endpoints, exact, format_percent)
    return [name, accuracy, interval, _OUTCOME_TEXTS.get(lead.verdict, sign_text)]


def _format_lead(lead: Fraction, direction: int, exact: bool) -> str:
    """Return ``lead`` in percentage points, rounded towards the sign of ``direction``."""
    magnitude = format_hundredths(abs(lead), abs(lead), "up" if lead * direction > 0 else "down")
    text = ("-" if lead < 0 else "+" if lead else "") + magnitude
    return f"{text} ({to_text(lead)})" if exact and lead else text


def _generate_notes(problem: AuditProblem, leads: dict[str, Lead]) -> Iterator[str]:
    yield f"The rule is {problem.rule.name}."
    if (coverage := problem.patterns.coverage) < 1:
        yield f"Its coverage is {format_percent(coverage)}, and an abstention scores 0."
    if labelled_count := problem.accuracies.labelled_case_count:
        yield (
            f"The voters' ranges come from {format_count(labelled_count, 'labelled case')}, and "
            "hold if the audited cases are drawn from the same distribution."
        )
    else:
        yield "The results hold if each voter's accuracy on the audited cases is within its range."
    if problem.classes.size is None:
        option = format_option("classes")
        yield f"The true label may be one that no voter chose; {option} can exclude that."
    else:
        yield f"The true label is one of {problem.classes.size:,} classes."
    if problem.votes.has_reference.any():
        yield "The reference labels in these votes were ignored."
    if is_sparse(problem.votes):
        yield "Most votes are missing and count as incorrect, so beating a voter is weak evidence."
    if not all(lead.sharp for lead in leads.values()):
        hint = "--all" if is_command_line() else "lead(voter)"
        yield f"A range marked * is valid but may not be sharp; {hint} computes the sharp range."


class ContradictionError(InfeasibleError):
    """No assignment of true labels satisfies the accuracies. ``explain`` accepts this error.

    Attributes
    ----------
    dual : tuple of Fraction
        One multiplier per voter, for a linear combination of the accuracies.
    at_most, at_least : Fraction
        The maximum of that combination under the votes, and its minimum under the ranges.
    possible : dict from voter to (Fraction, Fraction)
        For up to three voters, the accuracies that are consistent with all other ranges.

    Examples
    --------
    >>> import exactvote as ev
    >>> votes = ev.Votes.from_labels({"a": ["cat", "dog"], "b": ["cat", "cat"]})
    >>> try:
    ...     ev.audit(votes, {"a": 1, "b": 1})
    ... except ev.ContradictionError as error:
    ...     print(error.at_most, error.to_dict()["impossible"], ev.verify(error.certificate()))
    3/2 True None
    """

    problem: AuditProblem
    dual: tuple[Fraction, ...]
    at_most: Fraction
    at_least: Fraction
    possible: dict[str, tuple[Fraction, Fraction]]

    def certificate(self) -> dict[str, Any]:
        """Return a JSON-serializable proof for ``verify``. See the class for an example."""
        dual = list(map(to_text, self.dual))
        return add_checksum(self.problem.build_certificate("contradiction") | {"dual": dual})

    def to_dict(self) -> dict[str, Any]:
        """Return the output of ``exactvote audit --json``. See the class for an example."""
        terms = {name: y for name, y in zip(self.problem.ranges, self.dual, strict=True) if y}
        inequality = {"multipliers": terms, "at_most": self.at_most, "at_least": self.at_least}
        fields = {"impossible": True, "reason": str(self), "inequality": inequality}
        return dict(to_jsonable(fields | {"possible": self.possible} | self.problem.to_dict()))


def build_contradiction(problem: AuditProblem, duals: list[fmpq]) -> ContradictionError:
    """Return the error for the infeasible ``problem``, given its Farkas certificate ``duals``."""
    lp = problem.lp
    names = problem.votes.voters
    duals = simplify_certificate(lp, duals)
    max_total = -lp.minimize_reduced_cost(np.zeros(len(lp.patterns), int), duals)
    at_most = to_fraction(max_total / problem.case_count)
    range_terms = map(Range.minimize_product, problem.accuracies.ranges, duals, strict=False)
    at_least = to_fraction(sum(range_terms, fmpq()))
    voters = rank_voters(duals)
    feasible_ranges = {}
    for voter in voters[:_MAX_DIAGNOSED_VOTERS]:
        if hits := find_feasible_range(lp, voter):
            low, high = (to_fraction(count / problem.case_count) for count in hits)
            feasible_ranges[names[voter]] = low, high
    terms = {names[voter]: to_fraction(duals[voter]) for voter in voters}
    violation = _format_violation(terms, at_most, at_least)
    sentences = [f"the votes contradict these accuracies: for any true labels, {violation}"]
    if feasible_ranges:
        alternatives = (
            f"{format_value(name)} has accuracy {format_range(*endpoints, False, format_percent)}, "
            f"not {format_range(*problem.ranges[name], False, format_percent)}"
            for name, endpoints in feasible_ranges.items()
        )
        sentences.append("If the other accuracies hold, " + "; or ".join(alternatives))
    if at_least - at_most < _ROUNDING_TOLERANCE * sum(map(abs, terms.values())):
        sentences.append("A gap this small may be a rounding error; pass ranges or exact fractions")
    if (confidence := problem.accuracies.confidence) is not None:
        sentences.append(
            "If the voters, the distribution of cases and the classes are unchanged, this occurs "
            f"with probability at most {format_decimal(100 * (1 - confidence), 'up')}%"
        )
    error = ContradictionError(". ".join(sentences), tuple(sorted(voters)))
    error.problem = problem
    error.dual = tuple(map(to_fraction, duals))
    error.at_most = at_most
    error.at_least = at_least
    error.possible = feasible_ranges
    return error


def _format_violation(terms: dict[str, Fraction], at_most: Fraction, at_least: Fraction) -> str:
    sign = -1 if max(terms.values()) < 0 else 1
    phrases: list[str] = []
    for name, y in sorted(terms.items(), key=lambda term: sign * term[1] < 0):
        operator = "plus" if sign * y > 0 else "minus"
        factor = "" if abs(y) == 1 else f"{format_abbreviated(abs(y))} times "
        noun = "that" if phrases else "the accuracy"
        phrases.append(f"{operator} {factor}{noun} of {format_value(name)}")
    if len(phrases) > _MAX_DISPLAYED_TERMS:
        phrases[3:-3] = [f"... ({len(phrases) - 6:,} more terms, listed in the certificate)"]
    allowed, required = (format_decimal(sign * value) for value in (at_most, at_least))
    if allowed == required:
        allowed, required = (format_abbreviated(sign * value) for value in (at_most, at_least))
    relation, opposite = ("most", "least") if sign > 0 else ("least", "most")
    return (
        f"{' '.join(phrases).removeprefix('plus ')} is at {relation} {allowed} on these cases, "
        f"but the stated accuracies require at {opposite} {required}"
    )
