"""The ``Votes`` class and its constructors from files, data frames and arrays."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Unpack

from ..errors import InputError
from .io.arrays import ArrayArguments, read_arrays
from .io.frames import is_frame
from .io.options import ReaderState, ReadOptions
from .io.reader import FilePath, read_sources
from .sparse import SparseVotes


class Votes(SparseVotes):
    """Each voter's answer on each case, and the reference answers if there are any.

    Use ``read_votes``, ``from_labels``, ``from_points`` or ``from_frame`` to create one. Each
    raises InputError if its input is empty, malformed or ambiguous.

    Attributes
    ----------
    cases, voters : tuple of str
        The names of the cases and of the voters.
    columns : mapping from str to tuple of str
        Additional columns, with one entry per case.
    reading : str
        A one-line description of how the input was parsed.

    Examples
    --------
    >>> Votes.from_labels({"a": ["cat", "dog"], "b": ["cat", None]}).voters
    ('a', 'b')
    """

    @classmethod
    def from_labels(
        cls,
        labels: Mapping[str, Any] | Any,
        truth: Any = None,
        *,
        voters: Iterable[str] | None = None,
        cases: Any = None,
        groups: Any = None,
        columns: Mapping[str, Any] | None = None,
        missing: Any = None,
        exact_labels: bool = False,
    ) -> Votes:
        """Read votes from an in-memory table of labels.

        Parameters
        ----------
        labels : array of shape (cases, voters), frame, or mapping from voter to its labels
            ``None``, NaN and masked entries are missing votes. Series are aligned by their index.
        truth, cases, groups : arrays with one entry per case, optional
            The reference labels, the case names and the group ids. ``groups=False`` disables the
            inference of groups from the case names.
        voters : list of str, optional
            Names for the columns of an array, or the voters to select from a frame or mapping.
        columns : mapping from name to an array with one entry per case, optional
            Additional data, stored in ``Votes.columns``.
        missing, exact_labels
            As in ``read_votes``.

        Returns
        -------
        Votes

        Examples
        --------
        >>> Votes.from_labels({"a": ["cat", "dog"], "b": ["cat", None]}, truth=["cat", "cat"])
        <Votes: 3 labels from 2 voters on 2 cases>
        """
        state = ReaderState(missing=missing, exact_labels=exact_labels, groups=groups is not False)
        arguments = ArrayArguments(labels, truth, voters, cases, groups, columns)
        return _warn_and_wrap(read_arrays(arguments, state, points=False))

    @classmethod
    def from_points(
        cls,
        points: Mapping[str, Any] | Any,
        truth: Any = None,
        *,
        voters: Iterable[str] | None = None,
        cases: Any = None,
        groups: Any = None,
        columns: Mapping[str, Any] | None = None,
        missing: Any = None,
    ) -> Votes:
        """Read votes from an in-memory table of points.

        Parameters
        ----------
        points : array of shape (cases, voters, d), or mapping from voter to its points
            d is 1, 2 or 3. A scalar is a one-dimensional point.
        truth : array of shape (cases, d), optional
            The reference points.
        voters, cases, groups, columns, missing
            As in ``from_labels``.

        Returns
        -------
        Votes

        Examples
        --------
        >>> Votes.from_points([[(0, 0), (1, 0.5)]], truth=[(0, 0)])
        <Votes: 2 points from 2 voters on 1 case>
        """
        state = ReaderState(missing=missing, groups=groups is not False)
        arguments = ArrayArguments(points, truth, voters, cases, groups, columns)
        return _warn_and_wrap(read_arrays(arguments, state, points=True))

    @classmethod
    def from_frame(cls, frame: Any, **options: Unpack[ReadOptions]) -> Votes:
        """Read votes from a data frame.

        Parameters
        ----------
        frame : pandas, polars or Arrow frame
            The votes, in any layout that a file may have.
        **options
            As in ``read_votes``.

        Returns
        -------
        Votes

        Examples
        --------
        >>> import pandas as pd
        >>> Votes.from_frame(pd.DataFrame({"truth": [1, 0], "a": [1, 1], "b": [None, 0]}))
        <Votes: 3 labels from 2 voters on 2 cases>
        """
        if not is_frame(frame):
            raise InputError(
                f"frame must be a DataFrame or Arrow table, got {type(frame).__name__}"
            )
        return _warn_and_wrap(read_sources(frame, **options))


def read_votes(
    source: FilePath | Sequence[FilePath] | Mapping[str, FilePath] | Any,
    **options: Unpack[ReadOptions],
) -> Votes:
    """Read labels or points in long or wide layout. All ``options`` are keyword arguments.

    Parameters
    ----------
    source : path, list of paths, mapping from voter to path, or data frame
        CSV, JSON, JSON Lines, a workbook or Parquet, optionally gzipped; ``"-"`` is standard input.
        Several files are joined by case, and a file with a single voter supplies that voter's name.
    case_column, point_columns : str or list of str, optional
        The columns that together identify a case, and the one to three coordinate columns.
    voter_column, label_column, group_column : str, optional
        Required, like the previous two, only if the column names are ambiguous or unconventional.
    truth : str, optional
        The column, voter or file that contains the reference.
    voters : list of str, optional
        Read only these voters, in this order.
    ignore, keep : list of str, optional
        Columns to skip, and columns to store in ``Votes.columns``.
    case_pattern : regular expression, optional
        Use the matching part of each case id as the id.
    group_prefix : str, optional
        Cases form a group if their ids are equal up to the last occurrence of this string.
    groups : bool, default True
        Whether to infer groups from ids such as ``video/frame``.
    missing : list, optional
        Labels or points that denote a missing vote, in addition to empty cells, NA, N/A and NaN.
        If it contains ``""``, the last three are labels.
    exact_labels : bool, default False
        Compare labels verbatim, so that ``OWL`` differs from ``owl`` and ``1.0`` from ``1``.
    numbers : bool, default False
        The answers are one-dimensional points, not labels.
    right_wrong : bool, default False
        There is no reference, and the cells 1 and 0 mean correct and incorrect.
    header : bool, optional
        Whether there is a header row. Without one the columns are named 1, 2, ...
    sheet : str, optional
        The sheet of a workbook to read.
    separator, quotes, decimal : optional
        Each is detected by default. With ``quotes=False``, quotes are ordinary characters.
    encoding : str, optional
        Never detected: by default a file must be UTF-8, or UTF-16 with a byte-order mark.

    Returns
    -------
    Votes
        Its ``reading`` describes how the input was parsed.

    Raises
    ------
    InputError
        If the table is malformed or ambiguous. The message gives the location and a hint.

    Examples
    --------
    >>> read_votes("labels.csv", voters=["forest", "linear"])
    <Votes: 600 labels from 2 voters on 300 cases>
    """
    return _warn_and_wrap(read_sources(source, **options))


def read_batch(table: Any, voters: Any, options: ReadOptions, *, points: bool) -> Votes:
    """Read a ``table`` of labels or ``points`` for prediction, with ``voters`` and ``options``.

    Unlike other input, such a batch may be small, atypical or empty.
    """
    state = ReaderState(**options)
    state.is_batch = True
    batch = ArrayArguments(table, None, voters, None, None, None)
    return _warn_and_wrap(read_arrays(batch, state, points))


def _warn_and_wrap(sparse_votes: SparseVotes) -> Votes:
    """Emit the reader's warnings at the caller of the public function, and return ``Votes``."""
    for message in sparse_votes.warnings:
        warnings.warn(message, stacklevel=3)
    return Votes(**vars(sparse_votes))
