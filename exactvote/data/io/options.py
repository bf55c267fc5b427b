"""The options of a read, and the state that its tables share."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

import numpy as np

from ...errors import InputError
from ...formatting import escape_control_characters, format_count, format_names, join_abbreviated
from ...options import format_option
from ...rational import format_value, to_list
from ..sparse import SparseVotes
from ..values import CoordinateStore
from .categorical import Vocabulary, normalize_cell
from .column_names import TRUTH, normalize_name
from .numeric import DECIMAL_SEPARATORS, CoordinateParser

type ColumnNames = str | int | Iterable[str | int] | None

_SINGLE_COLUMN_OPTIONS = ("voter_column", "label_column", "group_column")
_COLUMN_OPTIONS = ("case_column", *_SINGLE_COLUMN_OPTIONS, "point_columns", "ignore", "keep")
_DISJOINT_OPTIONS = ("case_column", "voter_column", "label_column", "point_columns")
_BOOLEAN_OPTIONS = ("groups", "exact_labels", "numbers", "right_wrong", "header", "quotes")
_SPACE_DESCRIPTIONS = {1: "on a line", 2: "in the plane", 3: "in space"}


class ReadOptions(TypedDict, total=False):
    """The keyword arguments of ``read_votes``, which describes them."""

    case_column: ColumnNames
    voter_column: str | int | None
    label_column: str | int | None
    point_columns: ColumnNames
    group_column: str | int | None
    truth: str | int | None
    voters: Iterable[str] | None
    ignore: ColumnNames
    keep: ColumnNames
    case_pattern: str | re.Pattern[str] | None
    group_prefix: str | None
    groups: bool
    missing: Any
    exact_labels: bool
    numbers: bool
    right_wrong: bool
    header: bool | None
    sheet: str | None
    separator: str | None
    quotes: bool | None
    decimal: str | None
    encoding: str | None


class ParsedOptions:
    """``ReadOptions`` after validation, with the defaults applied. Read-only."""

    def __init__(self, options: ReadOptions) -> None:
        _validate_options(options)
        self.columns = _parse_column_options(options)
        self.voters = None
        if (voters := options.get("voters")) is not None:
            self.voters = _flatten_texts(to_list(voters, "voters"), "voters")
        self.truth = normalize_cell(options.get("truth")) or None
        self.reference_key = normalize_name(self.truth or TRUTH)
        missing = options.get("missing")
        self.missing = None if missing is None else _flatten_texts(missing, "missing")
        self.case_pattern = _compile_case_pattern(options.get("case_pattern"))
        self.group_prefix = options.get("group_prefix")
        self.infer_groups = options.get("groups") is not False
        self.exact_labels = bool(options.get("exact_labels"))
        self.numbers = bool(options.get("numbers"))
        self.right_wrong = bool(options.get("right_wrong"))
        self.header = options.get("header")
        self.sheet = options.get("sheet")
        self.separator = options.get("separator")
        self.quotes = options.get("quotes")
        self.decimal = options.get("decimal")
        self.encoding = options.get("encoding")
        column_names = [name for names in self.columns.values() for name in names]
        self.mentioned_names = [*column_names, *(self.voters or ()), *filter(None, [self.truth])]
        """Every column or voter that an option names."""

    def format_ignore(self, names: Iterable[str]) -> str:
        """Format the option ``ignore``, extended by ``names``."""
        return format_option("ignore", [*self.columns["ignore"], *names])

    def format_missing(self, texts: Iterable[str]) -> str:
        """Format the option ``missing``, extended by ``texts``."""
        return format_option("missing", [*(self.missing or ()), *texts])


@dataclass
class ReadLog:
    """An append-only record of how the input was read. Several files may add the same entry."""

    layouts: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    missing_counts: Counter[str] = field(default_factory=Counter)
    """The number of answers that count as missing, by description."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def format_summary(self, source: str, votes: SparseVotes) -> str:
        """Return the line that says how ``votes`` were read from ``source``."""
        space = f" {_SPACE_DESCRIPTIONS[votes.dimensions]}" if votes.has_points else ""
        clauses = [f"{votes}{space}", self._format_reference(votes)]
        if self.unused_columns:
            clauses.append(f"ignored columns: {format_names(self.unused_columns)}")
        if missing := [f"{count:,} {kind}" for kind, count in self.missing_counts.items() if count]:
            clauses.append(f"missing votes: {join_abbreviated(missing)}")
        if votes.groups is not None:
            origin = ", inferred from the case ids" if votes.groups_guessed else ""
            clauses.append(format_count(len(np.unique(votes.groups)), "group") + origin)
        clauses.extend(dict.fromkeys(self.notes))
        layouts = join_abbreviated(self.layouts, 3, " and ")
        return escape_control_characters(f"read {source} as {layouts}: {'; '.join(clauses)}")

    def _format_reference(self, votes: SparseVotes) -> str:
        count = int(votes.has_reference.sum())
        if not self.references or not count:
            return "no reference"
        scope = f" on {format_count(count, 'case')}" if count < len(votes.cases) else ""
        return f"reference {join_abbreviated(self.references)}{scope}"


class ReaderState:
    """The options of one read, with the code tables and the log that its sources add to."""

    def __init__(self, **options: Unpack[ReadOptions]) -> None:
        self.options = ParsedOptions(options)
        self.is_batch = False
        """Whether a rule is predicting. Any batch is valid then, so no heuristic may reject it."""
        self.has_multiple_files = False
        self.vocabulary = Vocabulary()
        self.coordinates = CoordinateStore()
        self.log = ReadLog()

    def create_coordinate_parser(self, delimiter: str = "") -> CoordinateParser:
        """Return a parser for one source; ``delimiter`` separates its columns, if it is text."""
        missing = self.options.missing or ()
        return CoordinateParser(self.coordinates, missing, self.options.decimal, delimiter)


def _validate_options(options: ReadOptions) -> None:
    if unknown_names := options.keys() - ReadOptions.__annotations__.keys():
        raise InputError(f"unknown option {format_value(min(unknown_names))}")
    for name in _BOOLEAN_OPTIONS:
        if not isinstance(value := options.get(name), bool | None):
            flag = format_option(name)
            raise InputError(f"{flag} must be True or False, got {format_value(value)}")
    for name in "group_prefix", "separator", "encoding":
        if not isinstance(value := options.get(name), str | None):
            raise InputError(f"{format_option(name)} must be a string, got {format_value(value)}")
    if (decimal := options.get("decimal")) not in (None, *DECIMAL_SEPARATORS):
        raise InputError(
            f"{format_option('decimal')} must be ',' or '.', got {format_value(decimal)}"
        )
    if options.get("label_column") is not None and options.get("point_columns") is not None:
        raise InputError(
            f"pass {format_option('label_column')} or {format_option('point_columns')}, not both"
        )


def _parse_column_options(options: ReadOptions) -> dict[str, list[str]]:
    """Return the column names in each option that takes any."""
    columns = {
        option: list(filter(None, _flatten_texts(options.get(option), option)))
        for option in _COLUMN_OPTIONS
    }
    for option in _SINGLE_COLUMN_OPTIONS:
        if len(columns[option]) > 1:
            raise InputError(
                f"{format_option(option)} must name one column, got {format_names(columns[option])}"
            )
    names = [name for option in _DISJOINT_OPTIONS for name in columns[option]]
    for name, count in Counter(map(normalize_name, names)).items():
        if count > 1:
            raise InputError(f"the column options name {format_value(name)} more than once")
    return columns


def _flatten_texts(values: Any, argument_name: str) -> list[str]:
    """A scalar counts as a list of one value, and a point as a list of its coordinates."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [] if values is None else [normalize_cell(values)]
    items = to_list(values, argument_name)
    return [text for item in items for text in _flatten_texts(item, argument_name)]


def _compile_case_pattern(pattern: str | re.Pattern[str] | None) -> re.Pattern[str] | None:
    try:
        return None if pattern is None else re.compile(pattern)
    except (re.error, TypeError, OverflowError, RecursionError) as error:
        option = format_option("case_pattern", pattern)
        raise InputError(f"{option} is not a valid regular expression: {error}") from None
