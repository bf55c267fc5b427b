"""Read sources with named columns into an encoded table: frames, Parquet files and records.

A nested field is a column with a dotted name. Frames are duck-typed, so reading one imports
neither pandas, polars nor Arrow.
"""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, LimitError
from ...files import MAX_TEXT_BYTES
from ...rational import format_value
from .categorical import normalize_cell, to_exact_array
from .column_names import Role, infer_role, is_explicit_voter, normalize_name
from .header import parse_header
from .numeric import Locator
from .options import ParsedOptions, ReaderState
from .rows import validate_table_size
from .table import EncodedTable, SparseColumn, to_sparse_column

type Record = dict[str, Any]
type NamedColumn = tuple[Any, Any]

MAX_NAME_LENGTH = 1_000

_SAMPLE_RECORDS = 100
_CODE_BYTES = 4  # Parquet compresses a run of equal cells, but in memory each has a code
_OBJECT_BYTES = 32


class _SparseTexts(NamedTuple):
    rows: list[int]
    texts: list[str]


def _encode_columns(
    named_columns: Sequence[NamedColumn],
    row_count: int,
    source: str,
    locate_row: Locator,
    state: ReaderState,
    keep_values: bool = False,
) -> EncodedTable:
    """Encode series or ``_SparseTexts``. With ``keep_values``, labels retain their Python types."""
    validate_table_size(0, len(named_columns), source)
    header = parse_header([name for name, _ in named_columns], source, state)
    axes = set(header.axes)
    vocabulary = state.vocabulary

    def encode_column(column: int, values: Any) -> SparseColumn:
        def locate_cell(index: int) -> str:
            row = values.rows[index] if isinstance(values, _SparseTexts) else index
            return f"{locate_row(row)}, column {format_value(header.names[column])}"

        if isinstance(values, _SparseTexts):
            if column in axes:
                codes = state.create_coordinate_parser().parse_cells(values.texts, locate_cell)
            else:
                codes = vocabulary.encode_values(values.texts)
            return SparseColumn(np.array(values.rows, np.int32)[codes != 0], codes[codes != 0])
        if column in axes:
            parser = state.create_coordinate_parser()
            return to_sparse_column(parser.parse_array(to_exact_array(values), locate_cell))
        try:
            series = vocabulary.encode_series(values)
        except InputError:  # unhashable cells, such as lists, are harmless in an unused column
            texts = [None if value is None else str(value) for value in to_exact_array(values)]
            series = vocabulary.encode_series(texts)
        return to_sparse_column(series.codes, series if keep_values else None)

    columns = [encode_column(column, values) for column, (_, values) in enumerate(named_columns)]
    return EncodedTable(header, columns, row_count, locate_row, vocabulary)


def is_frame(source: object) -> bool:
    """Return whether ``source`` has the interface of a data frame."""
    source_type = type(source)  # a lazy frame warns when its columns are accessed
    has_export = any(hasattr(source_type, name) for name in ("to_numpy", "collect", "to_pylist"))
    return has_export and hasattr(source_type, "columns")


def collect_lazy_frame(source: Any) -> Any:
    """Evaluate ``source`` if it is a lazy frame, and otherwise return it unchanged."""
    return source.collect() if is_frame(source) and hasattr(type(source), "collect") else source


def list_columns(frame: Any) -> list[NamedColumn]:
    """Return the name and the series of each column of ``frame``."""
    if hasattr(type(frame), "iter_columns"):  # polars
        return [(series.name, series) for series in frame.iter_columns()]
    if hasattr(type(frame), "column_names"):  # Arrow
        arrays = [c.combine_chunks() if hasattr(c, "combine_chunks") else c for c in frame.columns]
        return list(zip(frame.column_names, arrays, strict=True))
    return [(_join_levels(name, "_"), series) for name, series in frame.items()]


def flatten_index(index: Any) -> Any:
    """Return one name for each entry of ``index``, which may have several levels."""
    has_levels = isinstance(index, list) or index.nlevels > 1
    return [_join_levels(entry, "/") for entry in index] if has_levels else index


def _join_levels(name: Any, separator: str) -> Any:
    if isinstance(name, tuple):
        return separator.join(filter(None, map(normalize_cell, name)))
    return name


def read_frame(frame: Any, state: ReaderState) -> EncodedTable:
    """Read the pandas, polars or Arrow ``frame`` under ``state``."""
    frame = collect_lazy_frame(frame)
    columns = list_columns(frame)
    row_names = np.arange(len(frame))
    if hasattr(type(frame), "iloc"):
        column_names = [str(name) for name, _ in columns]
        columns = _extract_index_columns(frame.index, column_names, state.options) + columns
        if frame.index.is_unique:  # the repeating index of concatenated frames identifies no case
            row_names = flatten_index(frame.index)

    def locate_row(row: int) -> str:
        return f"the frame, row {row + 1}"

    table = _encode_columns(columns, len(frame), "the frame", locate_row, state, keep_values=True)
    return replace(table, encode_row_names=lambda: state.vocabulary.encode_series(row_names).codes)


def _extract_index_columns(
    index: Any, names: list[str], options: ParsedOptions
) -> list[NamedColumn]:
    """Return the levels of ``index`` as columns, unless they only name a wide frame's rows."""
    levels = {name: level for level, name in enumerate(index.names) if name is not None}
    if not levels:
        return []
    roles = {infer_role(str(name)) for name in levels}
    is_long = Role.VOTER in roles or any(map(is_explicit_voter, names))
    mentioned_keys = set(map(normalize_name, options.mentioned_names))
    is_mentioned = not mentioned_keys.isdisjoint(map(normalize_name, levels))
    is_single_known_level = len(levels) == 1 and roles != {Role.UNKNOWN}
    has_data_level = roles & {Role.GROUP, Role.REFERENCE}
    if not (is_long or is_mentioned or is_single_known_level or has_data_level):
        return []
    column_keys = set(map(normalize_name, names))
    new_names = [name for name in levels if normalize_name(name) not in column_keys]
    return [(name, index.get_level_values(levels[name])) for name in new_names]


def read_parquet(content: bytes, source: str, state: ReaderState) -> EncodedTable:
    """Read ``content``, the bytes of the Parquet file ``source``, under ``state``."""
    try:  # an optional dependency
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        message = f"{source}: Parquet requires the extra 'parquet': pip install pyarrow"
        raise InputError(message) from None
    try:
        metadata = pyarrow.parquet.read_metadata(io.BytesIO(content))
        row_groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
        columns = list(map(metadata.schema.column, range(metadata.num_columns)))
        has_lists = any(column.max_repetition_level for column in columns)
        cell_count = sum(g.column(c).num_values for g in row_groups for c in range(g.num_columns))
        memory_bytes = cell_count * (_OBJECT_BYTES if has_lists else _CODE_BYTES)
        if max(sum(group.total_byte_size for group in row_groups), memory_bytes) > MAX_TEXT_BYTES:
            raise LimitError(f"{source} exceeds the limit of {MAX_TEXT_BYTES:,} bytes uncompressed")
        paths = [column.path for column in columns]
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content), read_dictionary=paths)
        table = file.read(use_threads=False)
        while any(pyarrow.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        table = table.unify_dictionaries()
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{source} is not a valid Parquet file: {cause}") from None

    def locate_row(row: int) -> str:
        return f"{source}, row {row + 1}"

    def convert_float32_to_text(field: Any) -> Any:
        # As a Python float, a float32 would get the digits of a float64.
        if hasattr(field.type, "value_field") and pyarrow.types.is_float32(field.type.value_type):
            return field.with_type(pyarrow.large_list(pyarrow.string()))
        return field.with_type(pyarrow.string()) if pyarrow.types.is_float32(field.type) else field

    if has_lists:
        schema = pyarrow.schema(map(convert_float32_to_text, table.schema))
        return read_records(table.cast(schema).to_pylist(), source, locate_row, state)
    return _encode_columns(list_columns(table), len(table), source, locate_row, state)


def read_records(
    records: list[Record], source: str, locate: Locator, state: ReaderState
) -> EncodedTable:
    """Read the ``records`` of ``source``, located by ``locate``, under ``state``.

    Each record is a row, unless it has a list of votes: then each vote is a row.
    """
    mentioned_keys = set(map(normalize_name, state.options.mentioned_names))
    record_indices: Sequence[int] = range(len(records))
    field = _find_vote_list(records[:_SAMPLE_RECORDS], mentioned_keys)
    if field is not None:
        record_indices = [i for i, record in enumerate(records) for _ in _get_votes(record, field)]
        records = [r | {field: vote} for r in records for vote in _get_votes(r, field)]
    split_keys = _find_lists_with_duplicates(records[:_SAMPLE_RECORDS]) - mentioned_keys
    flattener = _RecordFlattener(source, mentioned_keys, split_keys)
    for row, record in enumerate(records):
        flattener.add_fields(row, "", record.items())
    return _encode_columns(
        list(flattener.items()),
        len(records),
        source,
        lambda row: locate(record_indices[row]),
        state,
    )


def format_cell(value: Any) -> str:
    """Return the text of the JSON ``value``; a list is joined by commas.

    >>> format_cell(None), format_cell(True), format_cell(["a", "c"])
    ('', 'true', 'a,c')
    """
    if isinstance(value, list):
        return ",".join(map(format_cell, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


class _RecordFlattener(dict[str, _SparseTexts]):
    """Collects the cells of nested records under dotted column names."""

    def __init__(self, source: str, mentioned_keys: set[str], split_keys: set[str]) -> None:
        self._source = source
        self._mentioned_keys = mentioned_keys
        self._split_keys = split_keys
        self._joins_lists: dict[str, bool] = {}

    def __missing__(self, name: str) -> _SparseTexts:
        validate_table_size(0, len(self) + 1, self._source)
        if len(name) > MAX_NAME_LENGTH:
            limit = f"{MAX_NAME_LENGTH:,} characters"
            raise LimitError(f"{self._source} has a field name that exceeds the limit of {limit}")
        return self.setdefault(name, _SparseTexts([], []))

    def add_fields(self, row: int, prefix: str, fields: Iterable[tuple[Any, Any]]) -> None:
        for name, value in fields:
            name = f"{prefix}{name}"
            if type(value) is not str:
                if isinstance(value, dict):
                    self.add_fields(row, f"{name}.", value.items())
                    continue
                if isinstance(value, list) and not self._is_single_label(name, value):
                    self.add_fields(row, f"{name}.", enumerate(value))
                    continue
                value = format_cell(value)
            rows, texts = self[name]
            rows.append(row)
            texts.append(value)

    def _is_single_label(self, name: str, values: list[Any]) -> bool:
        """A list of choices is one label, unless an option names one of its entries."""
        if name not in self._joins_lists:
            key = normalize_name(name)
            has_answer_role = infer_role(name) in (Role.LABEL, Role.REFERENCE)
            is_indexed = any(other.startswith(f"{key}.") for other in self._mentioned_keys)
            is_split = is_indexed or key in self._split_keys
            is_answer = has_answer_role or key in self._mentioned_keys
            self._joins_lists[name] = is_answer and not is_split
        return self._joins_lists[name] and not any(isinstance(v, dict | list) for v in values)


def _find_lists_with_duplicates(records: list[Record]) -> set[str]:
    """One answer never repeats a choice, so a list of labels with duplicates is several votes."""
    return {
        normalize_name(field)
        for record in records
        for field, value in record.items()
        if isinstance(value, list)
        and len(set(map(str, value))) < len(value)
        and infer_role(field) is Role.LABEL
    }


def _find_vote_list(records: list[Record], mentioned_keys: set[str]) -> str | None:
    """Return the list field whose entries name their voter, so that an index is not a voter."""
    for record in records:
        for field, value in record.items():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                prefix = f"{normalize_name(field)}."
                paths = [
                    key.removeprefix(prefix) for key in mentioned_keys if key.startswith(prefix)
                ]
                if any(path.partition(".")[0].isdigit() for path in paths):
                    return None
                if paths or Role.VOTER in map(infer_role, value[0]):
                    return field
    return None


def _get_votes(record: Record, field: str) -> list[Any]:
    value = record.get(field) or []
    return value if isinstance(value, list) else [value]
