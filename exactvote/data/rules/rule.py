"""``Rule``: the parameters of a decision rule, how it decides, and how it is saved and applied."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, LimitError, emit_warnings
from ...files import read_json, write_atomically
from ...formatting import Summary, format_count, format_names, wrap_paragraph
from ...model.weights import compute_majority
from ...options import format_option
from ...rational import Number, ScaledVector, format_value, to_integer_ratio, validate_positive
from ..arrays import BoolArray, IntArray
from ..io.categorical import DEFAULT_MISSING_VALUES
from ..io.options import ReadOptions
from ..values import normalize_label
from ..votes import Votes
from . import serialization
from .base import Aggregator, Scorer
from .formatting import describe_behavior, format_parameters
from .label_methods import Plurality
from .label_tally import find_class_indices
from .point_method import Discs
from .points import Length, parse_spacing
from .serialization import MAX_RULE_BYTES, MAX_WEIGHT, LabelType
from .tally import Tally, filter_votes

_LABEL_TYPES: dict[type, LabelType] = {bool: "bool", int: "int", float: "float"}
_BOOLEANS = {"0": False, "1": True, "false": False, "true": True}

_format_few_names = partial(format_names, max_displayed=3)


@dataclass(frozen=True, repr=False)
class Rule(Summary):
    """A decision rule with integer parameters, from ``fit``, ``select``, ``weighted`` or ``load``.

    Absent voters abstain. They cause a warning, as do ignored voters and ignored labels.

    Attributes
    ----------
    method : Aggregator
        Plurality, confusion tables or the disc vote.
    weights : mapping from voter to int, or None
        0 marks a voter that the rule does not need. None gives every voter the weight 1.
    newcomer : int
        The weight of a voter outside ``weights``; 0 unless learned from a sparse crowd.
    classes : tuple of str, or None
        If set, votes for other labels are ignored.
    strict : bool
        Whether an answer needs more than half of the total weight, abstentions included.
    min_margin : int
        The rule abstains if the leading answer has a smaller margin.
    tolerance : Length or None
        For points, the tolerance that the rule was fitted for and is scored with.
    label_type : {"int", "float", "bool"} or None
        The type that ``predict`` returns, if the training labels were not text.
    exact_labels : bool
        Whether labels must be read without normalization.
    order : tuple of str, or None
        The order of the voters when the rule was created. It is not saved.

    Examples
    --------
    >>> Rule.weighted({"a": 0.5, "b": 0.2}).weights
    {'a': 5, 'b': 2}
    """

    method: Aggregator
    weights: Mapping[str, int] | None = None
    newcomer: int = 0
    classes: tuple[str, ...] | None = None
    strict: bool = False
    min_margin: int = 0
    tolerance: Length | None = None
    label_type: LabelType | None = None
    exact_labels: bool = False
    order: tuple[str, ...] | None = field(default=None, compare=False)

    @classmethod
    def weighted(
        cls,
        weights: Mapping[str, Number],
        diameter: Number = None,
        *,
        spacing: Iterable[Number] | None = None,
        strict: bool = False,
    ) -> Rule:
        """Create the rule in which the label, or group of points, with the most weight wins.

        Parameters
        ----------
        weights : mapping from voter to a positive number
            Only the ratios of the weights matter.
        diameter, spacing, strict
            As for ``measure``. With a diameter the rule is for points.

        Returns
        -------
        Rule
            Its weights are ``weights`` scaled to integers.

        Raises
        ------
        InputError
            If ``weights`` is empty, or a weight is not positive or exceeds 10**9 after scaling.

        Examples
        --------
        >>> Rule.weighted({"a": 3, "b": 1, "c": 1}).predict([[7, 0, 0], [None, 0, 0]]).tolist()
        [7, 0]
        """
        if not hasattr(weights, "keys") or not len(weights):
            raise InputError(
                f"weights must map one or more voters to numbers, got {format_value(weights)}"
            )
        weights = {str(name): weight for name, weight in dict(weights).items()}
        ratios = [
            to_integer_ratio(validate_positive(weight, f"weights[{format_value(name)}]"))
            for name, weight in weights.items()
        ]
        integers = dict(zip(weights, ScaledVector.from_ratios(ratios).numerators, strict=True))
        if (max_weight := max(integers.values())) > MAX_WEIGHT:
            raise LimitError(
                f"weights must be at most {MAX_WEIGHT:,} when scaled to integers, "
                f"got {format_value(max_weight)}; round them"
            )
        method = _create_aggregator(diameter, spacing)
        return cls(method, integers, strict=strict, order=tuple(weights))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Rule:
        """Read a rule from a file that ``save`` wrote.

        Parameters
        ----------
        path : str or path-like

        Returns
        -------
        Rule

        Raises
        ------
        InputError
            If the file is unreadable, malformed or in a newer format.

        Examples
        --------
        >>> Rule.weighted({"a": 2, "b": 1}).save("rule.json")
        >>> Rule.load("rule.json").weights
        {'a': 2, 'b': 1}
        """
        data = read_json(os.fspath(path), MAX_RULE_BYTES)
        try:
            return cls(**serialization.parse_rule_fields(data))
        except InputError as error:
            raise InputError(f"cannot load a rule from {os.fspath(path)}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rule as JSON, atomically.

        Parameters
        ----------
        path : str or path-like

        Raises
        ------
        InputError
            If the file cannot be written.

        Examples
        --------
        >>> Rule.weighted({"a": 2, "b": 1}).save("rule.json")
        """
        text = serialization.format_json_object(self.to_dict()) + "\n"
        write_atomically([(os.fspath(path), text)])

    def to_dict(self) -> dict[str, Any]:
        """Return the data that ``save`` writes."""
        return serialization.serialize_rule(vars(self))

    def predict(self, table: Any, voters: Iterable[str] | None = None) -> NDArray[Any]:
        """Decide each row of a table of votes.

        Parameters
        ----------
        table : frame, mapping by voter, array with a row per case, or Votes
        voters : list of str, optional
            Names for the columns of an array; ``order`` by default.

        Returns
        -------
        ndarray
            Labels of the training labels' type, or a row per point. An abstention is None or NaN.

        Raises
        ------
        InputError
            If ``table`` is malformed, has the other kind of votes, or has no voter of the rule.

        Examples
        --------
        >>> Rule.weighted({"a": 2, "b": 1}).predict({"b": ["dog"], "a": ["cat"]}).tolist()
        ['cat']
        """
        votes = table
        columns = _get_column_names(table)
        if not isinstance(table, Votes):
            names = self._resolve_voter_names(columns) if voters is None else voters
            votes = self.method.read_table(table, names, self.read_options)
        self.validate_votes(votes)
        if votes.dimensions and not votes.cases:
            return np.empty((0, votes.dimensions))
        emit_warnings(self._find_mismatches(votes, columns or votes.voters))
        tally = self.build_tally(votes)
        if self.method.takes_points:
            return np.where(self.mark_decided(tally)[:, None], tally.list_answers(), np.nan)
        labels = self._restore_labels(tally.list_answers(), votes)
        labels[~self.mark_decided(tally)] = None
        types = set(map(type, labels))
        is_homogeneous = len(types) == 1 and types <= {str, *_LABEL_TYPES}
        return np.array(labels.tolist()) if is_homogeneous else labels

    def _restore_labels(self, answers: list[str], votes: Votes) -> NDArray[Any]:
        """Return ``answers`` as objects with the spelling and type of the training labels."""
        values = dict(zip(votes.labels, votes.label_values, strict=True))
        label_type = self.label_type or _infer_label_type(votes)
        classes = {} if self.exact_labels else {normalize_label(c): c for c in self.classes or ()}
        converted = {}
        for text in set(answers):
            spelling = classes.get(normalize_label(text), text)
            converted[text] = _convert_label(spelling, values.get(text, text), label_type)
        return np.fromiter(map(converted.__getitem__, answers), object, len(answers))

    def _resolve_voter_names(self, columns: list[str] | None) -> list[str] | None:
        """Return which of ``columns`` to read or, if it is None, names for an array's columns."""
        if self.weights is None:
            return None
        if columns is not None:
            return [name for name in columns if self.newcomer or name in self.weights] or None
        if self.order:
            return list(self.order)
        if len(self.weights) == 1 or all(re.fullmatch(r"v\d+", name) for name in self.weights):
            return sorted(self.weights, key=lambda name: (len(name), name))
        raise InputError(
            "table must have column names, because a saved rule does not store the voter order; "
            f"pass a frame or a mapping, or name the columns with {format_option('voters')}"
        )

    @property
    def columns(self) -> list[str]:
        """The columns from which the diameter and the tolerance are read."""
        lengths = getattr(self.method, "diameter", None), self.tolerance
        return [length.column for length in lengths if length and length.column]

    @property
    def read_options(self) -> ReadOptions:
        """The options for reading votes. If a class is called NA, that text is a vote."""
        options = ReadOptions(exact_labels=self.exact_labels)
        classes = set(map(normalize_label, self.classes or ()))
        if classes.intersection(map(normalize_label, DEFAULT_MISSING_VALUES)):
            options["missing"] = [""]
        return options

    @property
    def scorer(self) -> Scorer:
        """The scorer of this rule's answers."""
        return self.method.create_scorer(self.tolerance)

    def get_voter_weights(self, votes: Votes) -> IntArray:
        """Return the weight of each voter of ``votes``."""
        if self.weights is None:
            return np.ones(len(votes.voters), np.int64)
        return np.array([self.weights.get(name, self.newcomer) for name in votes.voters], np.int64)

    def sum_weights(self, votes: Votes) -> int:
        """Return the weight of the voters of ``votes`` plus that of the rule's absent voters."""
        if self.weights is None:
            return len(votes.voters)
        new_voter_count = sum(name not in self.weights for name in votes.voters)
        return sum(self.weights.values()) + new_voter_count * self.newcomer

    def build_tally(self, votes: Votes) -> Tally:
        """Aggregate those ``votes`` that have a positive weight and an admitted label."""
        weights = self.get_voter_weights(votes)
        is_counted = weights[votes.voter] > 0
        if self.classes is not None:
            is_counted &= find_class_indices(votes, self.classes)[votes.answer] >= 0
        votes = filter_votes(votes, is_counted)
        return self.method.build_tally(votes, weights[votes.voter] if weights.max() > 1 else None)

    def mark_decided(self, tally: Tally) -> BoolArray:
        """Return whether the rule answers, and does not abstain, on each case of ``tally``."""
        is_decided = tally.ties > 0
        if self.strict:
            is_decided &= tally.winning_weight >= compute_majority(self.sum_weights(tally.votes))
        if self.min_margin:
            is_decided &= tally.margin >= self.min_margin
        return is_decided

    def score_tally(self, tally: Tally) -> IntArray:
        """Return the score on each case of ``tally`` as a tie count; an abstention scores 0."""
        return self.scorer.score_tally(tally) * self.mark_decided(tally)

    def score_votes(self, votes: Votes) -> IntArray:
        """Tally and score ``votes``, all of whose cases must have a reference."""
        return self.score_tally(self.build_tally(votes))

    def validate_votes(self, votes: Votes) -> None:
        """Raise InputError if the rule is not applicable to ``votes``."""
        if self.method.takes_points != votes.has_points:
            expected, actual = ("labels", "points") if votes.has_points else ("points", "labels")
            raise InputError(f"votes must be {expected} for this rule, got {actual}")
        if self.weights and not self.get_voter_weights(votes).any():
            required = [name for name, weight in self.weights.items() if weight]
            raise InputError(
                f"votes must include a voter of the rule ({_format_few_names(required)}), "
                f"got {_format_few_names(votes.voters)}"
            )
        if self.exact_labels and not (votes.exact_labels or votes.has_reference.any()):
            raise InputError(
                "the rule distinguishes labels by case or punctuation; read the votes with "
                + format_option("exact_labels", True)
            )

    def collect_warnings(self, votes: Votes, tally: Tally) -> tuple[str, ...]:
        """Return warnings of mismatches with ``votes``, and of disagreement in their ``tally``."""
        mismatches = tuple(self._find_mismatches(votes, votes.voters))
        disagreement = tally.diagnose_disagreement()
        return (*mismatches, disagreement) if disagreement else mismatches

    def _find_mismatches(self, votes: Votes, voters: Sequence[str]) -> Iterator[str]:
        """Yield warnings of absent voters, unknown ``voters`` and unknown labels in ``votes``."""
        if self.weights is not None and not self.newcomer:
            present = set(voters)
            if absent := [v for v, weight in self.weights.items() if weight and v not in present]:
                names = _format_few_names(absent)
                yield f"voters of the rule that are absent from the votes abstain: {names}"
            if unknown := [name for name in voters if name not in self.weights]:
                names = _format_few_names(unknown)
                yield f"ignored voters that are not in the rule: {names}"
        if self.classes is not None:
            ignored = votes.answer[find_class_indices(votes, self.classes)[votes.answer] < 0]
            if len(ignored):
                count = format_count(len(ignored), "vote")
                names = _format_few_names(votes.labels[i] for i in np.unique(ignored).tolist())
                yield f"ignored {count} outside the rule's classes: {names}"

    @property
    def name(self) -> str:
        """A one-line description of the rule."""
        text = str(self.method)
        if len({*(self.weights or {}).values(), self.newcomer} - {0}) > 1:
            text = f"weighted {text}"
        if self.strict:
            text = f"strict {text}".replace("plurality", "majority")
        if self.min_margin:
            text += f", abstaining below a margin of {self.min_margin:,}"
        return text

    def format_report(self, everything: bool = False) -> str:
        """Return the rule's name, parameters and behaviour; abbreviate unless ``everything``."""
        heading, comma, qualifiers = self.name.partition(",")
        if self.weights:
            heading += f" of {format_count(sum(map(bool, self.weights.values())), 'voter')}"
        table = format_parameters(self.method, self.weights, everything)
        sentences = describe_behavior(self.method, self.weights, self.newcomer, self.classes)
        sections = heading + comma + qualifiers, table, wrap_paragraph(" ".join(sentences))
        return "\n".join(filter(None, sections))

    def __str__(self) -> str:
        return self.format_report()


def resolve_rule(
    votes: Votes,
    diameter: Number = None,
    tolerance: Number = None,
    strict: bool = False,
    spacing: Iterable[Number] | None = None,
    rule: Rule | None = None,
) -> Rule:
    """Validate the arguments of ``measure`` and return the rule that they specify for ``votes``.

    ``diameter`` and ``spacing`` exclude ``rule``; ``tolerance`` and ``strict`` override it.
    """
    if not isinstance(votes, Votes):
        raise InputError(f"votes must be Votes, as from read_votes, got {format_value(votes)}")
    if not votes.has_points and any(value is not None for value in (diameter, tolerance, spacing)):
        raise InputError(
            "diameter, tolerance and spacing require point votes, got labels; to read numbers as "
            f"points, use {format_option('numbers', True)}"
        )
    if rule is None:
        if votes.has_points and diameter is None:
            raise InputError(
                f"point votes require {format_option('diameter')}: votes agree if they fit in a "
                "disc of that diameter"
            )
        rule = Rule(_create_aggregator(diameter, spacing))
    elif not isinstance(rule, Rule):
        raise InputError(f"rule must be a Rule, as from Rule.load, got {format_value(rule)}")
    elif diameter is not None or spacing is not None:
        raise InputError(
            f"omit {format_option('diameter')} and {format_option('spacing')} when a rule is "
            "given: it stores its own"
        )
    rule.validate_votes(votes)
    if tolerance is not None:
        length = Length.parse_argument(tolerance, "tolerance", allow_zero=True)
        rule = replace(rule, tolerance=length)
    return replace(rule, strict=rule.strict or bool(strict))


def add_training_metadata(rule: Rule, votes: Votes) -> Rule:
    """Return ``rule`` with the voter order and label conventions of its training ``votes``."""
    has_collisions = len(set(map(normalize_label, votes.labels))) < len(votes.labels)
    exact_labels = not votes.has_points and (votes.exact_labels or has_collisions)
    label_type = _infer_label_type(votes)
    return replace(rule, order=votes.voters, label_type=label_type, exact_labels=exact_labels)


def _create_aggregator(diameter: Number, spacing: Iterable[Number] | None) -> Aggregator:
    if diameter is not None:
        return Discs(Length.parse_argument(diameter, "diameter"), parse_spacing(spacing))
    if spacing is not None:
        raise InputError(f"{format_option('spacing')} requires {format_option('diameter')}")
    return Plurality()


def _get_column_names(table: Any) -> list[str] | None:
    names = table if isinstance(table, Mapping) else getattr(table, "columns", None)
    return None if names is None or isinstance(table, Votes) else [str(n).strip() for n in names]


def _infer_label_type(votes: Votes) -> LabelType | None:
    """Return the Python type of the reference labels or, without any, of the voted labels."""
    if votes.has_points:
        return None
    codes = np.unique(votes.reference if votes.has_reference.any() else votes.answer)
    types = {type(votes.label_values[code]) for code in codes.tolist() if code}
    if types == {int, float}:
        return "float"
    return _LABEL_TYPES.get(types.pop()) if len(types) == 1 else None


def _convert_label(text: str, value: object, label_type: LabelType | None) -> object:
    """Convert ``text`` to ``label_type``; if that fails, keep the type of the input ``value``."""
    boolean = _BOOLEANS.get(text.casefold())
    if label_type == "bool" and boolean is not None:
        return boolean
    if label_type in ("int", "float"):
        number = normalize_label(text) if boolean is None else boolean
        with suppress(ValueError):
            return int(number) if label_type == "int" else float(number)
    return text if isinstance(value, str) else value
