"""Read votes from arrays, lists, series and mappings, aligned by their index if they have one.

Each input column is keyed by its description in error messages, such as "voter 'a'".
"""

from collections.abc import Mapping, Sequence, Set
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...formatting import format_count
from ...options import format_option
from ...rational import format_value, to_list
from ..arrays import IntArray, build_index_map, deduplicate_codes, sort_unique
from ..sparse import SparseVotes
from .assembly import assemble_votes
from .axis_names import AXES
from .categorical import EncodedSeries, Vocabulary, normalize_cell, to_exact_array
from .column_names import Role, infer_role, is_explicit_reference, normalize_name
from .frames import collect_lazy_frame, flatten_index, is_frame, list_columns
from .numeric import Locator
from .options import ReaderState
from .raw_votes import REFERENCE, RawVotes

_POSITION_HINT = "to align by position, pass arrays, for example from .to_numpy()"
_CASES = "cases"
_GROUPS = "groups"


class ArrayArguments(NamedTuple):
    """The arguments that ``Votes.from_labels`` and ``Votes.from_points`` share."""

    answers: Any
    truth: Any
    voters: Any
    cases: Any
    groups: Any
    columns: Mapping[str, Any] | None


class _InputColumn(NamedTuple):
    """A sized sequence of values, with its pandas index or its mapping keys."""

    values: Any
    index: Any = None


def read_arrays(arguments: ArrayArguments, state: ReaderState, points: bool) -> SparseVotes:
    """Read the labels in ``arguments``, or with ``points`` the points, under ``state``."""
    vocabulary = state.vocabulary
    if points and arguments.truth is None and arguments.voters is None:
        _reject_flat_points(arguments.answers)
    if not state.is_batch:
        _reject_ambiguous_layout(arguments)
    voter_columns = _split_by_voter(arguments.answers, arguments.voters)
    voter_names = [name for name, _ in voter_columns]
    voter_codes = vocabulary.encode_series(voter_names).codes
    if not _are_valid_ids(voter_codes):
        raise InputError(
            f"voter names must be unique and non-empty, got {format_value(voter_names)}"
        )
    if not isinstance(arguments.columns, Mapping | None):
        value = format_value(arguments.columns)
        raise InputError(f"columns must be a mapping from names to values, got {value}")
    inputs = {f"voter {name!r}": values for name, values in voter_columns}
    if arguments.truth is not None:
        inputs = {"truth": arguments.truth} | inputs
        voter_codes = np.append(REFERENCE, voter_codes)
        state.log.references.append("given")
    answer_keys = list(inputs)
    extra_keys = {str(name): f"columns[{name!r}]" for name in arguments.columns or ()}
    groups = None if isinstance(arguments.groups, bool) else arguments.groups
    optional_inputs = {_CASES: arguments.cases, _GROUPS: groups}
    optional_inputs |= zip(extra_keys.values(), (arguments.columns or {}).values(), strict=True)
    inputs |= {key: values for key, values in optional_inputs.items() if values is not None}
    columns = {key: _to_input_column(values, key) for key, values in inputs.items()}
    ids, orders = _align_columns(columns, answer_keys, state)

    def align_codes(codes: IntArray, key: str) -> IntArray:
        if key not in orders:
            return codes
        return np.append(codes, np.zeros_like(codes[:1]), axis=0)[orders[key]]  # -1 is missing

    def encode_optional(key: str) -> IntArray:
        if key not in columns:
            return np.zeros_like(ids)
        return align_codes(_encode_texts(columns[key].values, key, vocabulary).codes, key)

    row_cases = encode_optional(_CASES) if _CASES in columns else ids
    if not row_cases.all():
        raise InputError(f"cases must have no empty id, got one at index {row_cases.argmin()}")
    label_series = []
    if points:
        codes = _encode_points({key: columns[key] for key in answer_keys}, orders, row_cases, state)
    else:
        label_series = [_encode_texts(columns[key].values, key, vocabulary) for key in answer_keys]
        codes = [series.codes for series in label_series]
    answers = np.stack(list(map(align_codes, codes, answer_keys, strict=True)), axis=1)
    state.log.layouts.append("a table with one row per case")
    votes = answers[:, voter_codes != REFERENCE]
    state.log.missing_counts["empty"] += int(((votes[..., 0] if points else votes) == 0).sum())
    raw = RawVotes(
        source="the input",
        locate_row="index {}".format,
        vocabulary=vocabulary,
        row_cases=row_cases,
        row_groups=encode_optional(_GROUPS),
        extra_columns={name: encode_optional(key) for name, key in extra_keys.items()},
        voter_codes=voter_codes,
        rows=np.repeat(np.arange(len(ids)), len(voter_codes)),
        voters=np.tile(voter_codes, len(ids)),
        answers=answers.reshape(len(ids) * len(voter_codes), *answers.shape[2:]),
        label_series=label_series,
    )
    return assemble_votes(raw, state)


def _reject_flat_points(answers: Any) -> None:
    """Reject an array that may be the points of one case, or one number per case and voter."""
    if isinstance(answers, np.ndarray | list | tuple) and len(answers):
        first = answers[0]
        if hasattr(first, "__len__") and all(map(np.isscalar, first)) and len(first) in (2, 3):
            raise InputError(
                "points must have shape (cases, voters, coordinates), got two axes; add the "
                "missing axis, or pass voters= if the points are one-dimensional"
            )


def _reject_ambiguous_layout(arguments: ArrayArguments) -> None:
    """Reject a frame with columns other than votes, and a list with one series per voter."""
    answers = collect_lazy_frame(arguments.answers)
    if is_frame(answers) and arguments.voters is None:
        for name in (str(name) for name, _ in list_columns(answers)):
            if infer_role(name) is Role.CASE or is_explicit_reference(name):
                raise InputError(
                    f"the column {format_value(name)} would be read as a voter; use "
                    f"Votes.from_frame, or select the voter columns with {format_option('voters')}"
                )
    if isinstance(answers, list | tuple):
        indexes = [row.index for row in answers if hasattr(row, "iloc")]
        is_comparable = indexes and hasattr(arguments.truth, "iloc") and len(indexes[0]) > 1
        is_indexed_by_case = is_comparable and indexes[0].equals(arguments.truth.index)
        if is_indexed_by_case or not all(index.equals(indexes[0]) for index in indexes):
            raise InputError(
                "a list must have one entry per case; if each series is a voter, pass a mapping "
                "from names to series, and if each is a case, pass a frame"
            )


def _split_by_voter(answers: Any, voters: Any) -> list[tuple[Any, Any]]:
    """Return each voter's name and column. ``voters`` selects named columns, or names them."""
    answers = collect_lazy_frame(answers)
    voters = None if voters is None else to_list(voters, "voters")
    has_names = isinstance(answers, Mapping) or is_frame(answers)
    if has_names:
        columns = list(answers.items()) if isinstance(answers, Mapping) else list_columns(answers)
    else:
        arrays = _transpose_rows(answers) or [()] * len(voters or ["v1"])
        columns = [(f"v{number}", array) for number, array in enumerate(arrays, 1)]
    if not columns:
        raise InputError("the votes must have at least one voter, got none")
    if voters is None:
        return columns
    names = [name for name, _ in columns]
    needs_names = names == list(range(len(names))) and not all(name in names for name in voters)
    if has_names and not needs_names:
        column_by_name = {str(name): column for name, column in columns}
        if absent := [name for name in voters if str(name) not in column_by_name]:
            name = format_value(absent[0])
            raise InputError(f"voters must be among {format_value(names)}, got {name}")
        return [(name, column_by_name[str(name)]) for name in voters]
    if len(voters) != len(columns):
        raise InputError(
            f"voters must have one name per column ({len(columns):,}), got {len(voters):,}"
        )
    return [(name, column) for name, (_, column) in zip(voters, columns, strict=True)]


def _transpose_rows(answers: Any) -> list[Any]:
    if hasattr(answers, "__array__") and np.ndim(answers) > 1:
        array = answers if isinstance(answers, np.ma.MaskedArray) else np.asarray(answers)
        return list(array.swapaxes(0, 1))
    rows = [to_list(row, "each row") for row in to_list(answers, "the votes")]
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            expected = format_count(len(rows[0]), "vote")
            raise InputError(f"row {index} must have {expected}, as row 0 does, got {len(row)}")
    return list(zip(*rows, strict=True))


def _to_input_column(values: Any, key: str) -> _InputColumn:
    values = collect_lazy_frame(values)
    if isinstance(values, Mapping):
        return _InputColumn(list(values.values()), list(values))
    if isinstance(values, Set):
        raise InputError(f"{key} must be an ordered sequence, got a set")
    if hasattr(values, "iloc"):
        return _InputColumn(values, values.index)
    if hasattr(values, "combine_chunks") and not is_frame(values):
        return _InputColumn(values.combine_chunks())
    if is_frame(values) or hasattr(values, "null_count") or hasattr(values, "factorize"):
        return _InputColumn(values)
    if hasattr(values, "__array__") and np.ndim(values):
        return _InputColumn(values if isinstance(values, np.ma.MaskedArray) else np.asarray(values))
    return _InputColumn(to_list(values, key))


def _align_columns(
    columns: dict[str, _InputColumn], answer_keys: list[str], state: ReaderState
) -> tuple[IntArray, dict[str, IntArray]]:
    """Return the case id codes and, if the indexes differ, each column's entry per case, or -1."""
    vocabulary = state.vocabulary
    indexes = {key: column.index for key, column in columns.items() if column.index is not None}
    first, *others = list(indexes.values()) or [None]
    if all(_are_equal_indexes(first, other) for other in others):
        case_count = _get_common_length(columns)
        ids = None if first is None else vocabulary.encode_series(flatten_index(first)).codes
        if ids is None or not _are_valid_ids(ids):
            ids = vocabulary.encode_values(list(map(str, range(case_count))))
        return ids, {}
    codes = {key: vocabulary.encode_series(flatten_index(indexes[key])).codes for key in indexes}
    _validate_alignable(columns, codes, vocabulary)
    ids = deduplicate_codes(np.concatenate([codes[key] for key in answer_keys]))
    state.log.notes.append("columns aligned by their index")
    return ids, {key: build_index_map(codes[key], len(vocabulary.texts))[ids] for key in codes}


def _are_equal_indexes(left: Any, right: Any) -> bool:
    if hasattr(left, "equals") and hasattr(right, "equals"):
        return bool(left.equals(right))
    return list(left) == list(right)


def _are_valid_ids(codes: IntArray) -> bool:
    """Return whether ``codes`` are distinct and none is blank."""
    return bool(codes.all()) and len(sort_unique(codes)) == len(codes)


def _get_common_length(columns: dict[str, _InputColumn]) -> int:
    lengths = {key: len(column.values) for key, column in columns.items()}
    first = next(key for key in lengths if key.startswith("voter"))
    for key, length in lengths.items():
        if length != lengths[first]:
            raise InputError(
                f"{key} must have the length of {first} ({lengths[first]:,}), got {length:,}"
            )
    return lengths[first]


def _validate_alignable(
    columns: dict[str, _InputColumn], codes: dict[str, IntArray], vocabulary: Vocabulary
) -> None:
    """Raise InputError unless the indexes of ``columns``, encoded as ``codes``, can be joined."""
    if unindexed := [key for key in columns if key not in codes]:
        raise InputError(
            f"the indexes differ, and {unindexed[0]} has no index to align by; give it an index, "
            f"or {_POSITION_HINT}"
        )
    for key, ids in codes.items():
        if not _are_valid_ids(ids):
            raise InputError(
                f"the indexes differ, and that of {key} has duplicate or empty entries; "
                f"{_POSITION_HINT}"
            )
    is_shared = np.bincount(np.concatenate(list(codes.values()))) > 1
    for key, ids in codes.items():
        # Predictions with a reset index overlap a shuffled index of equal length only by accident.
        is_reset = len(ids) > 0 and list(columns[key].index) == list(range(len(ids)))
        others = [other for other in codes.values() if is_reset and len(other) == len(ids)]
        if not is_shared[ids].any() or not all(np.isin(other, ids).all() for other in others):
            example = format_value(vocabulary.get_texts(ids[:3]))
            raise InputError(
                f"the index of {key}, starting with {example}, does not match the other indexes; "
                f"{_POSITION_HINT}"
            )


def _encode_texts(values: Any, key: str, vocabulary: Vocabulary) -> EncodedSeries:
    shape = getattr(values, "shape", (len(values),))
    if shape[1:] == (1,):
        values = list_columns(values)[0][1] if is_frame(values) else values[:, 0]
    elif len(shape) != 1:
        raise InputError(f"{key} must have one value per case, got shape {shape}")
    return vocabulary.encode_series(values)


def _encode_points(
    columns: dict[str, _InputColumn],
    orders: dict[str, IntArray],
    row_cases: IntArray,
    state: ReaderState,
) -> list[IntArray]:
    """Return a row of codes per entry of each column; ``orders`` is from ``_align_columns``."""

    def format_case(key: str, entry: int) -> str:
        row = int(np.argmax(orders[key] == entry)) if key in orders else entry
        return f"case {format_value(state.vocabulary.texts[row_cases[row]])}"

    def locate_cell(key: str, index: int) -> str:
        return f"{key} on {format_case(key, index // arrays[key].shape[1])}"

    arrays = {k: _to_point_array(columns[k].values, k, partial(format_case, k)) for k in columns}
    widest_key = max(arrays, key=lambda key: arrays[key].shape[1])
    dimensions = arrays[widest_key].shape[1]
    encoded = []
    for key, array in arrays.items():
        length, width = array.shape
        parser = state.create_coordinate_parser()
        codes = parser.parse_array(array.ravel(), partial(locate_cell, key)).reshape(length, width)
        counts = (codes != 0).sum(axis=1)
        is_partial = (counts > 0) & (counts < dimensions)
        if is_partial.any():
            case = format_case(key, int(is_partial.argmax()))
            if width == dimensions:
                raise InputError(f"{key} has an incomplete point on {case}")
            count = format_count(width, "coordinate")
            raise InputError(f"on {case}, {key} has {count}, but {widest_key} has {dimensions}")
        encoded.append(codes if width == dimensions else np.zeros((length, dimensions), np.int32))
    return encoded


def _to_point_array(values: Any, key: str, format_case: Locator) -> NDArray[Any]:
    """Return an array with one row per case. A scalar is a one-dimensional point."""
    if is_frame(values):
        named_columns = list_columns(values)
        if {normalize_name(name) for name, _ in named_columns} <= set(AXES):
            named_columns.sort(key=lambda column: normalize_name(column[0]))
        columns = [to_exact_array(series) for _, series in named_columns]
        if len({column.dtype for column in columns}) != 1:
            columns = [np.array(list(column), object) for column in columns]
        return np.column_stack(columns)
    array = to_exact_array(values) if hasattr(values, "__array__") else None
    if array is not None and (array.dtype != object or array.ndim > 1):
        shape = array.shape
        if array.ndim > 2 or not shape[-1]:
            raise InputError(f"{key} must have shape (cases, coordinates), got {shape}")
        return array if array.ndim == 2 else array[:, None]
    points = list(map(_to_coordinates, values if array is None else array))
    width = max(map(len, points), default=1) or 1
    for entry, point in enumerate(points):
        if len(point) != width:
            if any(value is not np.ma.masked and normalize_cell(value) for value in point):
                raise InputError(
                    f"{key} has {format_count(len(point), 'coordinate')} on {format_case(entry)}, "
                    f"but {width} on another case"
                )
            points[entry] = (None,) * width
    return np.fromiter(chain.from_iterable(points), object).reshape(-1, width)


def _to_coordinates(point: Any) -> Sequence[Any]:
    if isinstance(point, tuple | list):
        return point
    if point is np.ma.masked or isinstance(point, str) or not hasattr(point, "__iter__"):
        return (point,)
    return to_list(point, "a point")
