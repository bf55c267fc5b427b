"""Triples of row, voter and answer: the common output of all layouts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from ...errors import InputError
from ...formatting import format_count
from ...rational import format_value
from ..arrays import BoolArray, IntArray
from .categorical import EncodedSeries, Vocabulary
from .numeric import Locator

REFERENCE = 0
"""The voter code of the reference. It is the code of a blank, so no voter has it."""


@dataclass(frozen=True)
class RawVotes:
    """Votes and reference answers in input order, possibly with duplicates.

    ``rows``, ``voters`` and ``answers`` have one entry per answer.
    """

    source: str
    locate_row: Locator
    vocabulary: Vocabulary
    row_cases: IntArray
    """The code of each row's case; 0 for an empty row."""
    row_groups: IntArray
    extra_columns: dict[str, IntArray]
    """The code of each row in the columns that go to ``Votes.columns``."""
    voter_codes: IntArray
    """The codes of all voters, including those without a vote."""
    rows: IntArray
    voters: IntArray
    answers: IntArray
    """The code of a label, or a row of codes of coordinates. Zeros mean no answer."""
    label_series: Sequence[EncodedSeries] = ()
    """The columns of labels that came from Python, starting with the reference."""
    delimiter: str = ""
    """The column separator of a text file. Among several files, a semicolon takes precedence."""
    conflict_hint: str = ""
    """The hint in the error for conflicting votes in two files."""
    deferred_errors: Sequence[str] = ()
    """Errors that are raised after the answers are encoded, which may reveal their cause."""

    def filter_answers(self, mask: BoolArray) -> RawVotes:
        """Return the answers that ``mask`` selects."""
        if mask.all():
            return self
        answers = self.answers[mask]
        return replace(self, rows=self.rows[mask], voters=self.voters[mask], answers=answers)

    def locate_first(self, mask: BoolArray) -> str:
        """Format the location of the first answer that ``mask`` selects."""
        return self.locate_row(self.rows[np.argmax(mask)])

    def format_case(self, row: int | None = None) -> str:
        """Format the case of ``row``, by default the first case, for an error message."""
        row = int(np.argmax(self.row_cases != 0)) if row is None else row
        return f"case {format_value(self.vocabulary.texts[self.row_cases[row]])}"


def concatenate_votes(parts: Sequence[RawVotes]) -> RawVotes:
    """Concatenate ``parts``, one per file, as if they were the rows of one table."""
    first = parts[0]
    for part in parts:
        if part.answers.ndim != first.answers.ndim:
            raise InputError(f"{first.source} and {part.source} mix labels and points")
        if part.answers.shape[1:] != first.answers.shape[1:]:
            raise InputError(
                f"{part.source} has {format_count(part.answers.shape[1], 'coordinate')} on "
                f"{part.format_case()}, but {first.source} has {first.answers.shape[1]}"
            )
    offsets = [0, *accumulate(len(part.row_cases) for part in parts[:-1])]

    def locate_row(row: int) -> str:
        index = int(np.searchsorted(offsets, row, side="right")) - 1
        return parts[index].locate_row(row - offsets[index])

    extra_columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.extra_columns):
        codes = [part.extra_columns.get(name, np.zeros_like(part.row_cases)) for part in parts]
        extra_columns[name] = np.concatenate(codes)
    return RawVotes(
        source=format_count(len(parts), "file"),
        locate_row=locate_row,
        vocabulary=first.vocabulary,
        row_cases=np.concatenate([part.row_cases for part in parts]),
        row_groups=np.concatenate([part.row_groups for part in parts]),
        extra_columns=extra_columns,
        voter_codes=np.concatenate([part.voter_codes for part in parts]),
        rows=np.concatenate([part.rows + offsets[index] for index, part in enumerate(parts)]),
        voters=np.concatenate([part.voters for part in parts]),
        answers=np.concatenate([part.answers for part in parts]),
        label_series=[series for part in parts for series in part.label_series],
        delimiter=";" if any(part.delimiter == ";" for part in parts) else first.delimiter,
        conflict_hint=next((p.conflict_hint for p in reversed(parts) if p.conflict_hint), ""),
        deferred_errors=[message for part in parts for message in part.deferred_errors],
    )
