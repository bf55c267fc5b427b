"""Check an audit: bounds on a rule's accuracy over votes whose true labels are unknown.

The certificate holds the vote patterns and the rule. The checker itself derives the true labels
that each pattern can have, and the rule's score under each of them.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm
from operator import lt
from typing import Any, NamedTuple

from flint import fmpq

from ..rational import ScaledVector, format_value, to_fraction, to_integer_ratio
from . import schema
from .bounds import MAX, MIN
from .schema import Range, parse_fields, parse_integer, parse_list, require_equal, require_valid

_INSTANCE_FIELDS = ("voters", "accuracies", "labels", "classes", "rule", "patterns")

type _LabelGroups = dict[int, list[int]]  # the voters who voted for each label


class LabelRule(NamedTuple):
    """The certificate's "rule" object; the field names are its keys."""

    weights: list[int]
    quorum: int  # the minimum weight of the votes for a prediction
    min_margin: int
    counted: list[int] | None  # the labels for which a vote counts; None for all
    tables: list[list[list[int]]] | None  # scores by voter, counted vote and counted label
    prior: list[int] | None


class Outcome(NamedTuple):
    """A pattern under one true label. The rule scores 1/``tie_count``, or 0 if that is 0."""

    correct_voters: list[int]
    tie_count: int


class Pattern(NamedTuple):
    case_count: int
    outcomes: dict[int | None, Outcome]  # by true label; None is any class with no vote or score


class AuditInstance(NamedTuple):
    voters: list[str]
    accuracies: list[Range]
    labels: list[str] | None
    class_count: int | None  # if given, the true label is below this number
    rule: LabelRule
    patterns: list[Pattern]

    @property
    def case_count(self) -> int:
        return sum(pattern.case_count for pattern in self.patterns)


class AuditClaim(NamedTuple):
    instance: AuditInstance
    result: tuple[Fraction, Fraction]
    beats: dict[str, Fraction]  # by voter, a positive lower bound on the rule's lead over it
    trails: dict[str, Fraction]  # by voter, a positive lower bound on its lead over the rule


class ContradictionClaim(NamedTuple):
    instance: AuditInstance
    result: None = None


def check_audit(body: dict[str, Any]) -> AuditClaim:
    """Check the bounds and the leads in the ``body`` of an audit certificate."""
    keys = *_INSTANCE_FIELDS, "min", "max", "beats", "trails"
    *instance_fields, lower, upper, beats, trails = parse_fields(body, "the certificate", *keys)
    instance = _parse_instance(*instance_fields)
    low = _check_bound(lower, "min", instance, MIN)
    high = _check_bound(upper, "max", instance, MAX)
    beats = dict(_check_leads(beats, "beats", instance, MIN, low))
    trails = dict(_check_leads(trails, "trails", instance, MAX, high))
    return AuditClaim(instance, (to_fraction(low), to_fraction(high)), beats, trails)


def check_contradiction(body: dict[str, Any]) -> ContradictionClaim:
    """Check that no true labels give the voters the accuracies in ``body``."""
    *instance_fields, dual = parse_fields(body, "the certificate", *_INSTANCE_FIELDS, "dual")
    instance = _parse_instance(*instance_fields)
    value = _evaluate_dual(schema.parse_rationals(dual, "dual", len(instance.voters)), instance, 0)
    require_valid(value > 0, "the dual objective must be positive", value)
    return ContradictionClaim(instance)


def _check_bound(bound: Any, name: str, instance: AuditInstance, sign: int) -> fmpq:
    value, dual, witness = parse_fields(bound, name, "value", "dual", "witness")
    value = schema.parse_rational(value, f"{name}.value")
    require_equal(_evaluate_witness(witness, name, instance), value, f"{name}: the witness's score")
    dual = [sign * y for y in schema.parse_rationals(dual, f"{name}.dual", len(instance.voters))]
    require_equal(sign * _evaluate_dual(dual, instance, sign), value, f"{name}: the dual objective")
    return value


def _check_leads(
    leads: Any, name: str, instance: AuditInstance, sign: int, bound: fmpq
) -> Iterator[tuple[str, Fraction]]:
    n = len(instance.voters)
    min_voter = 0
    for index, lead in enumerate(parse_list(leads, name)):
        location = f"{name}[{index}]"
        voter, claimed, dual = parse_fields(lead, location, "voter", "by", "dual")
        voter = parse_integer(voter, f"{location}.voter", min_voter, n - 1)
        min_voter = voter + 1
        if dual is None:  # the lead is the gap between the rule's bound and the voter's range
            value = sign * bound + instance.accuracies[voter].minimize_product(fmpq(-sign))
        else:
            dual = [sign * y for y in schema.parse_rationals(dual, f"{location}.dual", n)]
            value = _evaluate_dual(dual, instance, sign, voter)
        claimed = schema.parse_rational(claimed, f"{location}.by")
        require_equal(value, claimed, f"{location}: the proved lead")
        require_valid(value > 0, f"{location}.by must be positive", value)
        yield instance.voters[voter], to_fraction(value)


def _evaluate_dual(
    dual: list[fmpq], instance: AuditInstance, sign: int, rival: int | None = None
) -> fmpq:
    """Return a lower bound on ``sign`` times (the rule's accuracy minus that of any ``rival``)."""
    ratios = [to_integer_ratio(y + sign if i == rival else y) for i, y in enumerate(dual)]
    multipliers, denominator = ScaledVector.from_ratios(ratios)
    total = fmpq()
    for case_count, outcomes in instance.patterns:
        scale = lcm(*(tie_count or 1 for _, tie_count in outcomes.values()))
        min_reduced_cost = min(
            sign * denominator * (scale // tie_count if tie_count else 0)
            - scale * sum(map(multipliers.__getitem__, correct_voters))
            for correct_voters, tie_count in outcomes.values()
        )
        total += fmpq(case_count * min_reduced_cost, scale)
    mean_reduced_cost = total / (denominator * instance.case_count)
    accuracy_terms = map(Range.minimize_product, instance.accuracies, dual, strict=False)
    return sum(accuracy_terms, mean_reduced_cost)


def _evaluate_witness(witness: Any, name: str, instance: AuditInstance) -> fmpq:
    """Return the accuracy under ``witness``, which must label every case within the ranges."""
    patterns = instance.patterns
    labelled_counts = [fmpq()] * len(patterns)
    correct_counts = [fmpq()] * len(instance.voters)
    score = fmpq()
    for row_index, row in enumerate(parse_list(witness, f"{name}.witness")):
        location = f"{name}.witness[{row_index}]"
        index, label, count = parse_list(row, location, 3)
        outcomes = patterns[parse_integer(index, f"{location}[0]", 0, len(patterns) - 1)].outcomes
        label = None if label is None else parse_integer(label, f"{location}[1]")
        require_valid(label in outcomes, f"{location}[1] must be a label of its pattern", label)
        count = schema.parse_rational(count, f"{location}[2]")
        require_valid(count > 0, f"{location}[2] must be positive", count)
        correct_voters, tie_count = outcomes[label]
        labelled_counts[index] += count
        score += count / tie_count if tie_count else 0
        for i in correct_voters:
            correct_counts[i] += count
    for index, (count, pattern) in enumerate(zip(labelled_counts, patterns, strict=True)):
        subject = f"{name}: the witness's case count of pattern {index}"
        require_equal(count, fmpq(pattern.case_count), subject)
    case_count = instance.case_count
    for i, interval in enumerate(instance.accuracies):
        subject = f"{name}: the witness's accuracy of voter {format_value(instance.voters[i])}"
        schema.require_within(correct_counts[i] / case_count, interval, subject)
    return score / case_count


def _parse_instance(
    voters: Any, accuracies: Any, labels: Any, class_count: Any, rule: Any, patterns: Any
) -> AuditInstance:
    voters = _parse_names(voters, "voters")
    n = len(voters)
    entries = parse_list(accuracies, "accuracies", n)
    accuracies = [schema.parse_range(entry, f"accuracies[{i}]") for i, entry in enumerate(entries)]
    labels = None if labels is None else _parse_names(labels, "labels")
    class_count = None if class_count is None else parse_integer(class_count, "classes", 1)
    max_label = len(labels) - 1 if labels else min(n, class_count or n) - 1
    rule = _parse_rule(rule, n, max_label)
    require_valid(bool(labels) or rule.counted is None, "rule.counted requires labels", labels)
    parsed_patterns = []
    for index, pattern in enumerate(parse_list(patterns, "patterns")):
        location = f"patterns[{index}]"
        case_count, responders, votes = parse_list(pattern, location, 3)
        responders = _parse_integers(responders, f"{location}[1]", None, n - 1)
        is_ascending = all(map(lt, responders, responders[1:], strict=False))
        require_valid(is_ascending, f"{location}[1] must be in ascending order", responders)
        votes = _parse_integers(votes, f"{location}[2]", len(responders), max_label)
        groups: _LabelGroups = {}
        for voter, label in zip(responders, votes, strict=True):
            groups.setdefault(label, []).append(voter)
        case_count = parse_integer(case_count, f"{location}[0]", 1)
        parsed_patterns.append(Pattern(case_count, _enumerate_outcomes(groups, rule, class_count)))
    schema.require_true(bool(parsed_patterns), "patterns must not be empty")
    return AuditInstance(voters, accuracies, labels, class_count, rule, parsed_patterns)


def _enumerate_outcomes(
    groups: _LabelGroups, rule: LabelRule, class_count: int | None
) -> dict[int | None, Outcome]:
    tie_counts = _predict_labels(groups, rule)
    outcomes: dict[int | None, Outcome] = {
        label: Outcome(groups.get(label, []), tie_counts.get(label, 0))
        for label in sorted(groups | tie_counts)
        if class_count is None or label < class_count
    }
    if class_count is None or len(outcomes) < class_count:
        outcomes[None] = Outcome([], 0)
    return outcomes


def _predict_labels(groups: _LabelGroups, rule: LabelRule) -> dict[int, int]:
    """Map each label that ``rule`` can predict to the number of tied labels it is drawn from."""
    weights = {}
    for label, voters in groups.items():
        weight = sum(map(rule.weights.__getitem__, voters))
        if weight and (rule.counted is None or label in rule.counted):
            weights[label] = weight
    if not weights:
        return {}
    scores = weights
    if rule.counted and rule.tables and rule.prior:
        rows = [
            rule.tables[voter][rule.counted.index(label)]
            for label in weights
            for voter in groups[label]
            if rule.weights[voter]
        ]
        scores = dict(zip(rule.counted, map(sum, zip(rule.prior, *rows, strict=True)), strict=True))
    best, runner_up, *_ = sorted([*scores.values(), 0], reverse=True)
    if best - runner_up < rule.min_margin:
        return {}
    winners = [label for label in scores if scores[label] == best]
    return {label: len(winners) for label in winners if weights.get(label, 0) >= rule.quorum}


def _parse_rule(rule: Any, n: int, max_label: int) -> LabelRule:
    weights, quorum, margin, counted, tables, prior = parse_fields(rule, "rule", *LabelRule._fields)
    if counted is not None:
        counted = _parse_integers(counted, "rule.counted", None, max_label)
        is_valid = 0 < len(set(counted)) == len(counted)
        require_valid(is_valid, "rule.counted must be a nonempty list of distinct labels", counted)
    if tables is not None or prior is not None:
        require_valid(counted is not None, "rule.tables requires rule.counted", counted)
        prior = _parse_integers(prior, "rule.prior", len(counted))
        entries = parse_list(tables, "rule.tables", n)
        tables = []
        for i, entry in enumerate(entries):
            rows = parse_list(entry, f"rule.tables[{i}]", len(counted))
            location = f"a row of rule.tables[{i}]"
            tables.append([_parse_integers(row, location, len(counted)) for row in rows])
    quorum = parse_integer(quorum, "rule.quorum")
    margin = parse_integer(margin, "rule.min_margin")
    weights = _parse_integers(weights, "rule.weights", n)
    return LabelRule(weights, quorum, margin, counted, tables, prior)


def _parse_integers(
    value: Any, location: str, length: int | None, high: int | None = None
) -> list[int]:
    item_location = f"an entry of {location}"
    items = parse_list(value, location, length)
    return [parse_integer(item, item_location, 0, high) for item in items]


def _parse_names(value: Any, location: str) -> list[str]:
    names = list(parse_list(value, location))
    is_valid = all(type(name) is str for name in names) and 0 < len(set(names)) == len(names)
    require_valid(is_valid, f"{location} must be a nonempty list of distinct strings", names)
    return names
