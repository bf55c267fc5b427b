"""The validated arguments of an audit, and their translation to a linear program."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ...certificates.schema import Range
from ...errors import InputError, LimitError
from ...extremal.audit_lp import AuditLP
from ...formatting import format_count, format_names
from ...model.weights import compute_majority
from ...options import format_option, format_parameter
from ...rational import Number, format_value, to_fraction, to_list, to_text, validate_integer
from ..analysis.measurement import describe_input
from ..arrays import IntArray, build_index_map, mark_run_starts
from ..rules.label_methods import Confusion
from ..rules.label_tally import LabelTally, find_class_indices, mix_hashes
from ..rules.rule import Rule, resolve_rule
from ..rules.tally import sum_by_key, to_integer_scores
from ..values import normalize_label
from ..votes import Votes
from .accuracy_ranges import compute_ranges

MAX_AUDITED_VOTERS = 1_000
MAX_AUDITED_VOTES = 20_000_000
MAX_AUDIT_SIZE = 50_000_000  # voters times candidates


class AuditProblem:
    """The validated arguments of ``audit``, their vote patterns and their linear program."""

    def __init__(
        self,
        votes: Votes,
        accuracies: Mapping[str, Any] | Votes,
        classes: Number | Iterable[object],
        rule: Rule | None,
        when_voting: bool,
        confidence: Number,
        strict: bool,
    ) -> None:
        if isinstance(votes, Votes) and votes.has_points:
            raise InputError("votes must be labels, got points; a true point could lie anywhere")
        self.votes = votes
        self.rule = resolve_rule(votes, strict=strict, rule=rule)
        self.case_count = len(votes.cases)
        _check_limit(len(votes.voters), MAX_AUDITED_VOTERS, "voters")
        _check_limit(len(votes.case), MAX_AUDITED_VOTES, "votes")
        self.classes = _encode_classes(votes, self.rule, classes)
        self.accuracies = compute_ranges(votes, accuracies, when_voting, confidence)
        tally = self.rule.build_tally(votes)
        assert isinstance(tally, LabelTally)
        rule_warnings = self.rule.collect_warnings(votes, tally)
        self.warnings = (*rule_warnings, *self.classes.warnings, *self.accuracies.warnings)
        self.patterns = VotePatterns(votes, self.rule, tally, self.classes)
        size = len(votes.voters) * len(self.patterns.scores)
        _check_limit(size, MAX_AUDIT_SIZE, "voters x candidate labels of distinct vote patterns")
        self.lp = self.patterns.build_lp(self.accuracies.ranges)

    @property
    def ranges(self) -> dict[str, tuple[Fraction, Fraction]]:
        """Each voter's accuracy range, as proportions of all cases."""
        pairs = zip(self.votes.voters, self.accuracies.ranges, strict=True)
        return {name: (to_fraction(low), to_fraction(high)) for name, (low, high) in pairs}

    def to_accuracy(self, score: fmpq) -> Fraction:
        """Convert a total ``score`` of the LP to an accuracy."""
        return to_fraction(score / (self.patterns.score_scale * self.case_count))

    def scale_duals(self, duals: Sequence[fmpq], sign: int) -> tuple[Fraction, ...]:
        """Convert the ``duals`` for ``sign`` times the scores to the units of the certificate."""
        return tuple(to_fraction(sign * dual / self.patterns.score_scale) for dual in duals)

    def build_certificate(self, kind: str) -> dict[str, Any]:
        """Return the fields that state the problem in a certificate of this ``kind``."""
        return {
            "format": 2,
            "kind": kind,
            "voters": list(self.votes.voters),
            "accuracies": [list(map(to_text, interval)) for interval in self.accuracies.ranges],
            "labels": list(self.classes.names) if self.classes.is_named else None,
            "classes": self.classes.size,
            "rule": self.patterns.serialize_rule(),
            "patterns": self.patterns.serialize_patterns(),
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON fields that an audit and a contradiction have in common."""
        return {
            "rule": self.rule.name,
            "cases": self.case_count,
            "patterns": len(self.patterns.counts),
            "classes": self.classes.size,
            "answered": self.patterns.coverage,
            "ranges": self.ranges,
            "confidence": self.accuracies.confidence,
            "labelled_cases": self.accuracies.labelled_case_count,
        } | describe_input(self.votes, self.warnings)


def _check_limit(size: int, limit: int, quantity: str) -> None:
    if size > limit:
        raise LimitError(f"an audit is limited to {limit:,} {quantity}, got {size:,}")


class ClassEncoding(NamedTuple):
    """Integer codes for the labels, in which those that may be true come first."""

    size: int | None  # the number of labels that may be true; None if unbounded
    names: list[str]
    codes: IntArray  # of the votes' labels, then of the rule's classes
    rule_codes: list[int] | None  # of the rule's classes; None if they affect no decision
    is_named: bool  # False if the rule and the classes are invariant under renaming labels
    warnings: list[str]


def _encode_classes(votes: Votes, rule: Rule, classes: Number | Iterable[object]) -> ClassEncoding:
    """Encode the labels, except those that occur only in the reference."""
    voted = np.flatnonzero(np.bincount(votes.answer, minlength=len(votes.labels)))
    class_count, declared = _parse_classes(classes)
    codes = np.full(len(votes.labels), -1)
    if declared:
        codes[voted] = find_class_indices(votes, declared)[voted]
    undeclared = voted[codes[voted] < 0]
    extra_names = list(map(votes.labels.__getitem__, undeclared.tolist()))
    if declared and len(undeclared) == len(voted) > 0:
        raise InputError(
            f"{format_option('classes').removesuffix('=')} must include a label with a vote, got "
            f"{format_names(declared)}; the labels are {format_names(extra_names)}"
        )
    codes[undeclared] = len(declared) + np.arange(len(undeclared))
    names = declared + extra_names
    rule_codes, is_rule_named = _encode_rule_classes(votes, rule, voted, codes, names)
    if class_count is not None and len(names) > class_count and not declared:
        raise InputError(
            f"{format_option('classes', class_count)} allows {format_count(class_count, 'label')}, "
            f"but the votes{' and the rule' if rule.classes else ''} have {len(names):,}: "
            f"{format_names(names)}; omit the option, or set it to the labels that can be true"
        )
    warnings = []
    if has_extra := bool(declared and extra_names):
        warnings.append(f"votes outside the classes are incorrect: {format_names(extra_names)}")
    return ClassEncoding(
        class_count,
        names,
        np.append(codes, rule_codes).astype(np.int64),
        rule_codes if is_rule_named else None,
        is_rule_named or has_extra,
        warnings,
    )


def _parse_classes(classes: Number | Iterable[object]) -> tuple[int | None, list[str]]:
    if classes is None:
        return None, []
    option = format_parameter("classes")
    if isinstance(classes, str) or not isinstance(classes, Iterable):
        return validate_integer(classes, option, 2), []
    names = [str(name).strip() for name in to_list(classes, option)]
    if len(set(names)) < max(2, len(names)) or not all(names):
        raise InputError(f"{option} must be 2 or more distinct labels, got {format_value(names)}")
    return len(names), names


def _encode_rule_classes(
    votes: Votes, rule: Rule, voted: IntArray, codes: IntArray, names: list[str]
) -> tuple[list[int], bool]:
    """Return the codes of the rule's classes and whether they affect it; extend ``names``."""
    if rule.classes is None:
        return [], False
    indices = find_class_indices(votes, rule.classes)[voted]
    code_by_index = dict(zip(indices.tolist(), codes[voted].tolist(), strict=True))
    normalize = str if votes.exact_labels else normalize_label
    voted_codes = set(codes[voted].tolist())
    unvoted = {normalize(name): code for code, name in enumerate(names) if code not in voted_codes}
    for index, name in enumerate(rule.classes):
        if index not in code_by_index:
            code_by_index[index] = unvoted.pop(normalize(name), len(names))
            if code_by_index[index] == len(names):
                names.append(name)
    is_named = isinstance(rule.method, Confusion) or -1 in code_by_index
    return [code_by_index[index] for index in range(len(rule.classes))], is_named


class VotePatterns:
    """The distinct vote patterns, and the candidates for the true label of each.

    A candidate is a label that has a vote or can win, or a wildcard for any other class.

    Attributes
    ----------
    case_patterns, counts : array
        The pattern of each case, and the number of cases of each pattern.
    scores : array
        The rule's score under each candidate, times ``score_scale``.
    coverage : Fraction
        The proportion of the cases on which the rule gives an answer.
    """

    def __init__(self, votes: Votes, rule: Rule, tally: LabelTally, classes: ClassEncoding) -> None:
        self._votes = votes
        self._rule = rule
        self._classes = classes
        self._class_codes = classes.codes[votes.answer]
        self._case_starts = np.searchsorted(votes.case, np.arange(len(votes.cases) + 1))
        self._stride = len(classes.names) + 1  # the last code is the wildcard
        self._vote_codes = self._class_codes if classes.is_named else self._encode_per_case()
        self._representatives, self.case_patterns, self.counts = np.unique(
            self._find_representatives(), return_inverse=True, return_counts=True
        )
        self._enumerate_candidates(tally)

    def _encode_per_case(self) -> IntArray:
        """Number the labels of each case from 0, in order of first occurrence."""
        keys = self._votes.case.astype(np.int64) * self._stride + self._class_codes
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        ranks = np.bincount(first + 1, minlength=len(keys) + 1).cumsum()
        return np.asarray(ranks[first[inverse]] - ranks[self._case_starts[self._votes.case]])

    def _find_representatives(self) -> IntArray:
        """Return for each case the first with equal votes, or itself after a hash collision."""
        case = self._votes.case
        starts = self._case_starts
        keys = self._votes.voter.astype(np.int64) * self._stride + self._vote_codes
        vote_hashes = mix_hashes(keys.astype(np.uint64), np.ones(len(keys), np.uint64))
        case_hashes = sum_by_key(case, vote_hashes, len(starts) - 1)
        _, first, inverse = np.unique(case_hashes, return_index=True, return_inverse=True)
        matches = first[inverse]
        vote_counts = np.diff(starts)
        is_collision = vote_counts != vote_counts[matches]
        matching_votes = np.arange(len(case)) + (starts[matches] - starts[:-1])[case]
        is_collision[case[keys != keys.take(matching_votes, mode="clip")]] = True
        return np.where(is_collision, np.arange(len(matches)), matches)

    def _enumerate_candidates(self, tally: LabelTally) -> None:
        # The key of a vote, a winner or a candidate is pattern * stride + class code.
        votes = self._votes
        stride = self._stride
        pattern_map = build_index_map(self._representatives, len(votes.cases)).astype(np.int64)
        vote_indices = np.flatnonzero(pattern_map[votes.case] >= 0)
        vote_keys = pattern_map[votes.case[vote_indices]] * stride + self._class_codes[vote_indices]
        order = np.argsort(vote_keys, kind="stable")
        vote_indices = vote_indices[order]

        case, label, _ = tally.label_groups
        is_decided = replace(self._rule, strict=False).mark_decided(tally)
        is_winner = tally.is_leading & (is_decided & (pattern_map >= 0))[case]
        winner_keys = pattern_map[case[is_winner]] * stride + self._classes.codes[label[is_winner]]
        wildcard_keys = np.arange(1, len(self.counts) + 1) * stride - 1
        keys = np.sort(np.concatenate([vote_keys, winner_keys, wildcard_keys]))
        keys = keys[mark_run_starts(keys)]
        vote_candidates = np.searchsorted(keys, vote_keys[order])
        tie_counts = np.zeros(len(keys), int)
        tie_counts[np.searchsorted(keys, winner_keys)] = tally.ties[case[is_winner]]
        # Under confusion matrices tied winners differ in weight, so each must reach the quorum.
        weights = self._rule.get_voter_weights(votes)[votes.voter[vote_indices]]
        tie_counts *= sum_by_key(vote_candidates, weights, len(keys)) >= self._quorum
        scores, self.score_scale = to_integer_scores(tie_counts)
        patterns, codes = np.divmod(keys, stride)
        total_score = int(scores @ self.counts[patterns])
        self.coverage = Fraction(total_score, self.score_scale * len(votes.cases))

        correct_counts = np.bincount(vote_candidates, minlength=len(keys))
        is_wildcard = codes == stride - 1
        class_count = self._classes.size or stride
        keep = (codes < class_count) & (correct_counts + tie_counts > 0)
        keep[is_wildcard] = np.bincount(patterns[keep], minlength=len(self.counts)) < class_count
        codes[is_wildcard] = -1
        codes[vote_candidates] = self._vote_codes[vote_indices]
        self.scores = scores[keep]
        self._candidate_patterns = patterns[keep]
        self._candidate_codes = codes[keep]
        self._correct_counts = correct_counts[keep]
        self._correct_voters = votes.voter[vote_indices[keep[vote_candidates]]]

    @property
    def _quorum(self) -> int:
        rule = self._rule
        return int(compute_majority(rule.sum_weights(self._votes))) if rule.strict else 0

    def build_lp(self, ranges: Sequence[Range]) -> AuditLP:
        """Return the LP in which each voter's accuracy lies within its entry of ``ranges``."""
        case_count = len(self._votes.cases)
        hits = [Range(low * case_count, high * case_count) for low, high in ranges]
        return AuditLP(
            self.counts, self._candidate_patterns, self._correct_counts, self._correct_voters, hits
        )

    def get_code(self, candidate: int) -> int | None:
        """Return the label code of ``candidate`` in the certificate; None for a wildcard."""
        code = int(self._candidate_codes[candidate])
        return None if code < 0 else code

    def find_label(self, case: int, candidate: int) -> str | None:
        """Return the label that ``candidate`` denotes on ``case``; None for an unnamed class."""
        names = self._classes.names
        vote_slice = slice(*self._case_starts[case : case + 2])
        used_codes = self._class_codes[vote_slice].tolist()
        if (code := self.get_code(candidate)) is not None:
            if not self._classes.is_named:
                code = used_codes[self._vote_codes[vote_slice].tolist().index(code)]
            return names[code]
        if self._classes.is_named:  # the wildcard also excludes a class that wins without a vote
            start = np.searchsorted(self._candidate_patterns, self._candidate_patterns[candidate])
            used_codes = self._candidate_codes[start:candidate].tolist()
        class_codes = range(min(len(names), self._classes.size or 0))
        return next((names[code] for code in class_codes if code not in used_codes), None)

    def serialize_patterns(self) -> list[list[Any]]:
        """Return each pattern's number of cases, voters and label codes."""
        starts = self._case_starts.tolist()
        slices = (slice(starts[case], starts[case + 1]) for case in self._representatives.tolist())
        return [
            [count, self._votes.voter[vote_slice].tolist(), self._vote_codes[vote_slice].tolist()]
            for count, vote_slice in zip(self.counts.tolist(), slices, strict=True)
        ]

    def serialize_rule(self) -> dict[str, Any]:
        """Return the rule in the format of the certificate, for these voters and labels."""
        tables = prior = None
        if isinstance(method := self._rule.method, Confusion):
            matrices = (method.tables.get(name, method.newcomer) for name in self._votes.voters)
            tables = [list(map(list, matrix)) for matrix in matrices]
            prior = list(method.prior)
        return {
            "weights": self._rule.get_voter_weights(self._votes).tolist(),
            "quorum": self._quorum,
            "min_margin": self._rule.min_margin,
            "counted": self._classes.rule_codes and list(self._classes.rule_codes),
            "tables": tables,
            "prior": prior,
        }
