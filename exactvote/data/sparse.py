"""Votes in sparse coordinate format: memory grows with the votes, not with cases times voters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..errors import InputError
from ..formatting import Summary, format_count, format_names
from ..options import format_option
from ..rational import format_value, to_list
from .arrays import BoolArray, IntArray, build_index_map
from .values import CoordinateStore


@dataclass(frozen=True, eq=False, repr=False)
class SparseVotes(Summary):
    """The output of the reader. ``Votes`` adds the constructors, which depend on the reader.

    The arrays ``case``, ``voter`` and ``answer`` have one entry per vote, sorted by case and then
    by voter. The first two index ``cases`` and ``voters``. An answer is an index into ``labels``,
    or a row of indices into ``coordinates.floats``, one per dimension.
    """

    cases: tuple[str, ...]
    voters: tuple[str, ...]
    case: IntArray
    voter: IntArray
    answer: IntArray
    reference: IntArray
    """The correct answer of each case, encoded like ``answer``; 0 if it is unknown."""
    labels: tuple[str, ...]
    """The empty string, then all labels in ascending order."""
    label_values: tuple[object, ...]
    """``None``, then each label as its original Python object, or as its text in a file."""
    exact_labels: bool
    """Whether labels were compared verbatim, without normalization."""
    coordinates: CoordinateStore
    groups: IntArray | None = None
    """The group code of each case."""
    groups_guessed: bool = False
    """Whether the groups were inferred from ids such as ``video/frame``, and not declared."""
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each column in the option ``keep``, its text on each case; empty if blank."""
    reading: str = ""
    """A one-line description of how the input was parsed."""
    warnings: tuple[str, ...] = ()

    @property
    def dimensions(self) -> int:
        """The number of coordinates of a vote; 0 for labels."""
        return int(self.answer.shape[1]) if self.has_points else 0

    @property
    def has_points(self) -> bool:
        """Whether the votes are points and not labels."""
        return self.answer.ndim == 2

    @property
    def has_reference(self) -> BoolArray:
        """For each case, whether its correct answer is known."""
        return mark_answered(self.reference)

    def select_labelled(self) -> Self:
        """Return the votes on the cases that have a reference; raise InputError if none has."""
        if not self.has_reference.any():
            raise InputError(
                "no case has a reference label; add a column or a voter named 'truth', select "
                f"another with {format_option('truth')}, or pass "
                f"{format_option('right_wrong', True)} if 1 and 0 mean correct and incorrect"
            )
        return self if self.has_reference.all() else self.take(cases=self.has_reference)

    def take(self, cases: Any = None, voters: Any = None) -> Self:
        """Select a subset of the cases and voters.

        Parameters
        ----------
        cases, voters : list, array or slice, optional
            Names (strings), indices (integers, from 0) or a boolean mask. The default is all.

        Returns
        -------
        Votes
            The selected votes, with cases and voters in the order of the selection.

        Raises
        ------
        InputError
            If a selection is empty, or has an unknown, out-of-range or repeated entry.

        Examples
        --------
        >>> import exactvote as ev
        >>> ev.read_votes("labels.csv").take(slice(10), ["linear", "forest"]).voters
        ('linear', 'forest')
        """
        subset = self
        if cases is not None:
            subset = subset._take_cases(resolve_selection(cases, self.cases, "case"))
        if voters is not None:
            subset = subset._take_voters(resolve_selection(voters, self.voters, "voter"))
        return subset

    def _take_cases(self, indices: IntArray) -> Self:
        vote_counts = np.bincount(self.case, minlength=len(self.cases))
        case = np.repeat(np.arange(len(indices), dtype=np.int32), vote_counts[indices])
        shifts = np.cumsum(vote_counts)[indices] - np.cumsum(vote_counts[indices])
        vote_indices = np.arange(len(case)) + shifts[case]
        index_list = indices.tolist()
        return replace(
            self,
            cases=tuple(map(self.cases.__getitem__, index_list)),
            case=case,
            voter=self.voter[vote_indices],
            answer=self.answer.take(vote_indices, axis=0),
            reference=self.reference[indices],
            groups=None if self.groups is None else self.groups[indices],
            columns={k: tuple(map(v.__getitem__, index_list)) for k, v in self.columns.items()},
        )

    def _take_voters(self, indices: IntArray) -> Self:
        voter = build_index_map(indices, len(self.voters))[self.voter]
        vote_indices = np.flatnonzero(voter >= 0)
        if (np.diff(indices) < 0).any():
            keys = self.case[vote_indices].astype(np.int64) * len(indices) + voter[vote_indices]
            vote_indices = vote_indices[np.argsort(keys, kind="stable")]
        return replace(
            self,
            voters=tuple(map(self.voters.__getitem__, indices.tolist())),
            case=self.case[vote_indices],
            voter=voter[vote_indices],
            answer=self.answer.take(vote_indices, axis=0),
        )

    def __str__(self) -> str:
        return (
            f"{format_count(len(self.case), 'point' if self.has_points else 'label')} from "
            f"{format_count(len(self.voters), 'voter')} on {format_count(len(self.cases), 'case')}"
        )


def mark_answered(answers: IntArray) -> BoolArray:
    """Return a mask of the encoded labels or points in ``answers`` that are not blank."""
    return np.asarray((answers if answers.ndim == 1 else answers[:, 0]) != 0)


def resolve_selection(selection: Any, names: Sequence[str], noun: str) -> IntArray:
    """Convert ``selection`` to distinct indices into ``names``; errors call an entry ``noun``.

    >>> resolve_selection(["c", 0], "abc", "voter"), resolve_selection([True, False], "ab", "voter")
    (array([2, 0]), array([0]))
    """
    if isinstance(selection, slice):
        selection = np.arange(len(names))[selection]
    elif isinstance(selection, str | int | np.integer):
        selection = [selection]
    indices = np.asarray(selection) if hasattr(selection, "__array__") else np.zeros(0)
    if indices.dtype.kind not in "biu" or indices.ndim != 1:
        indices = _resolve_names(to_list(selection, f"{noun}s"), names, noun)
    if indices.dtype.kind == "b":
        if len(indices) != len(names):
            raise InputError(f"a {noun} mask must have length {len(names):,}, got {len(indices):,}")
        indices = np.flatnonzero(indices)
    if not len(indices):
        raise InputError(f"{noun}s must select at least 1 {noun}, got 0")
    out_of_range = indices[(indices < 0) | (indices >= len(names))]
    if len(out_of_range):
        raise InputError(
            f"a {noun} index must be between 0 and {len(names) - 1}, got {out_of_range[0]}; "
            "pass a name as a string"
        )
    indices = indices.astype(np.intp)
    duplicates = np.flatnonzero(np.bincount(indices) > 1)
    if len(duplicates):
        raise InputError(f"{noun}s must be unique, got {format_value(names[duplicates[0]])} twice")
    return indices


def _resolve_names(entries: list[Any], names: Sequence[str], noun: str) -> Any:
    """Return ``entries`` as a mask, or as an array with each name replaced by its index."""
    if entries and all(isinstance(entry, bool | np.bool_) for entry in entries):
        return np.array(entries)
    has_names = any(isinstance(entry, str) for entry in entries)
    indices = {name: index for index, name in enumerate(names)} if has_names else {}
    for entry in entries:
        if isinstance(entry, bool) or not isinstance(entry, str | int | np.integer):
            raise InputError(f"a {noun} must be a name or an index, got {format_value(entry)}")
        if isinstance(entry, str) and entry not in indices:
            raise InputError(
                f"{noun} must be one of {format_names(names)}, got {format_value(str(entry))}"
            )
    return np.array([indices[entry] if isinstance(entry, str) else entry for entry in entries])
