"""Read a JSON or JSON Lines file, including a Label Studio export, into an encoded table."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ...errors import InputError
from ...formatting import format_count
from ...options import format_option
from ...rational import format_value
from .column_names import TRUTH, Role
from .frames import Record, format_cell, read_records
from .header_detection import HEADER_SEARCH_ROWS, find_known_roles
from .numeric import Locator
from .options import ParsedOptions, ReaderState
from .rows import RowParser
from .table import EncodedTable

_WHITESPACE = re.compile(r"\s*")
_CASE_ID = re.compile(r"(q|question|item|task|case|id|img|image)?[-_ ]?\d+|.*\.[a-z]{3}", re.I)
_MAX_TYPICAL_VOTERS = 10

# The field that contains the value of each type of Label Studio result.
_RESULT_FIELDS = {
    "choices": "choices",
    "taxonomy": "taxonomy",
    "rating": "rating",
    "number": "number",
    "textarea": "text",
}
_IMAGE_SIZE_FIELDS = {"x": "original_width", "y": "original_height"}


def read_json_table(text: str, source: str, state: ReaderState) -> EncodedTable:
    """Read the records, rows or columns in ``text``, the content of ``source``, under ``state``."""

    def locate_item(index: int) -> str:
        if len(values) == 1:
            return f"{source}, record {index + 1}"
        return f"{source}, line {text.count('\n', 0, offsets[index]) + 1}"

    try:
        values, offsets = _parse_values(text, source)
        items = _extract_items(values[0], source, state.options) if len(values) == 1 else values
        if _is_list_of(list, items):
            rows = [list(map(format_cell, row)) for row in items]
            parser = RowParser(rows[:HEADER_SEARCH_ROWS], source, state)
            parser.add_rows(rows[HEADER_SEARCH_ROWS:])
            return parser.build_table()
        for index, item in enumerate(items):
            if not isinstance(item, dict):
                location = locate_item(index)
                raise InputError(f"{location} must be a JSON object, got {format_value(item)}")
        if _is_label_studio(items):
            return _read_label_studio(items, source, locate_item, state)
        return read_records(items, source, locate_item, state)
    except RecursionError:
        raise InputError(f"{source} is nested too deeply") from None


def _parse_values(text: str, source: str) -> tuple[list[Any], list[int]]:
    """Return the consecutive JSON values in ``text``, and their offsets. Numbers stay text."""

    def build_record(fields: list[tuple[str, Any]]) -> Record:
        record = dict(fields)
        if len(record) < len(fields):
            for name, _ in fields:
                if name not in record:  # its first occurrence has removed it
                    message = f"the field {format_value(name)} occurs twice in one record"
                    raise json.JSONDecodeError(message, text, offset)
                del record[name]
        return record

    decode = json.JSONDecoder(
        parse_float=str,
        parse_int=str,
        parse_constant=lambda name: None if name == "NaN" else name,
        object_pairs_hook=build_record,
    ).raw_decode
    values = []
    offsets = []
    offset = 0
    try:
        while (offset := _WHITESPACE.match(text, offset).end()) < len(text):  # type: ignore[union-attr]
            offsets.append(offset)
            value, offset = decode(text, offset)
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}: not valid JSON: {error.msg}") from None
    if not values:
        raise InputError(f"{source} is empty")
    return values, offsets


def _extract_items(root: Any, source: str, options: ParsedOptions) -> list[Any]:
    """Return the records or the rows of a file whose only JSON value is ``root``."""
    if not isinstance(root, dict):
        return root if isinstance(root, list) else [root]
    if isinstance(root.get("columns"), list) and _is_list_of(list, root.get("data")):
        if "index" not in root:  # both forms are pandas' orient="split"
            return [root["columns"], *root["data"]]
        rows = [[name, *row] for name, row in zip(root["index"], root["data"], strict=False)]
        return [["", *root["columns"]], *rows]
    record_lists = [value for value in root.values() if _is_list_of(dict, value)]
    if len(record_lists) == len(root) > 1:  # {voter: records}
        return [{"voter": name} | record for name, records in root.items() for record in records]
    scalar_names = [name for name, value in root.items() if not isinstance(value, dict | list)]
    roles = find_known_roles(scalar_names, options)
    if len(record_lists) == 1 and Role.CASE not in roles and not _is_label_studio([root]):
        return list(record_lists[0])
    if _is_list_of(list, list(root.values())):
        return _convert_dict_of_lists(root, source, options)
    if _is_list_of(dict, list(root.values())):
        return _convert_dict_of_dicts(root, source, options)
    if Role.CASE in roles or (roles and len(root) < HEADER_SEARCH_ROWS) or not root:
        return [root]
    return [{"case": case, "label": label} for case, label in root.items()]


def _is_list_of(item_type: type, value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, item_type) for v in value)


def _convert_dict_of_lists(root: Record, source: str, options: ParsedOptions) -> list[Record]:
    """Convert {column: cells} or {case: votes} to records."""
    if options.header is False:
        return [{"case": case, "votes": votes} for case, votes in root.items()]
    first_key = next(iter(root))
    row_count = len(root[first_key])
    may_be_cases = _CASE_ID.fullmatch(first_key) or len(root) > min(row_count, _MAX_TYPICAL_VOTERS)
    if may_be_cases and not options.header and not find_known_roles(root, options):
        raise InputError(
            f"{source}: if {format_value(first_key)} is a case with its votes, pass "
            f"{format_option('header', False)}; if it is a voter, pass "
            f"{format_option('header', True)}"
        )
    for name, cells in root.items():
        if len(cells) != row_count:
            raise InputError(
                f"{source}: {format_value(first_key)} has {row_count:,} entries, "
                f"but {format_value(name)} has {len(cells):,}"
            )
    return [dict(zip(root, row, strict=True)) for row in zip(*root.values(), strict=True)]


def _convert_dict_of_dicts(root: Record, source: str, options: ParsedOptions) -> list[Record]:
    """Convert {column: {case: cell}} or {case: {column: cell}} to records."""

    def score_as_header(keys: list[str]) -> int:
        # The tie-break: cases are numbered more often than voters are.
        return 2 * len(find_known_roles(keys, options)) + (not all(map(str.isdigit, keys)))

    inner_keys = list(dict.fromkeys(key for record in root.values() for key in record))
    inner_advantage = score_as_header(inner_keys) - score_as_header(list(root))
    if inner_advantage == 0:
        raise InputError(
            f"{source}: {format_value(next(iter(root)))} may be a voter or a case; list the voters "
            f"with {format_option('voters')}"
        )
    if inner_advantage > 0:
        return [{"": case} | record for case, record in root.items()]
    records: dict[str, Record] = {case: {"": case} for case in inner_keys}
    for name, column in root.items():
        for case, cell in column.items():
            records[case][name] = cell
    return list(records.values())


def _is_label_studio(tasks: list[Record]) -> bool:
    """Return whether one of ``tasks`` has an annotation or a prediction with results."""
    for task in tasks[:1000]:
        for field in "annotations", "predictions":
            match task.get(field):
                case [{"result": list()}, *_]:
                    return True
    return False


def _read_label_studio(
    tasks: list[Record], source: str, locate_task: Locator, state: ReaderState
) -> EncodedTable:
    """Convert ``tasks`` to the records of Label Studio's CSV export, one per answer.

    Predictions are suggestions to the annotators, so they are votes only if an option names their
    model or if there are no annotations.
    """
    has_annotations = any(task.get("annotations") for task in tasks)
    mentioned_names = set(state.options.mentioned_names)
    records = []
    task_indices = []
    excluded_count = 0
    for index, task in enumerate(tasks):
        try:
            annotations = (a for a in task.get("annotations") or () if not a.get("was_cancelled"))
            answers = [(_get_annotator(annotation), annotation) for annotation in annotations]
            for prediction in [p for p in task.get("predictions") or () if isinstance(p, dict)]:
                model = format_cell(prediction.get("model_version")) or "prediction"
                if model in mentioned_names or not has_annotations:
                    answers.append((model, prediction))
                else:
                    excluded_count += 1
            for voter, answer in answers:
                common_fields = {
                    "id": task.get("id", index + 1),
                    "annotator": voter,
                    "annotation_id": answer.get("id"),
                    "data": task.get("data"),
                }
                for fields in _convert_results(answer["result"]):
                    records.append(fields | common_fields)
                    task_indices.append(index)
        except (AttributeError, TypeError, KeyError, ArithmeticError) as error:
            message = f"{locate_task(index)} is not a valid Label Studio task ({error!r})"
            raise InputError(message) from None
    if excluded_count:
        state.log.notes.append(f"{format_count(excluded_count, 'prediction')} excluded")
    return read_records(records, source, lambda row: locate_task(task_indices[row]), state)


def _get_annotator(annotation: Record) -> Any:
    user = TRUTH if annotation.get("ground_truth") else annotation["completed_by"]
    return (user.get("email") or user["id"]) if isinstance(user, dict) else user


def _convert_results(results: list[Record]) -> Iterator[Record]:
    """Yield one record per keypoint, or a single record with one field per question."""
    labels: Record = {}
    points = []
    for result in results:
        result_type = result.get("type")
        value = result.get("value", {})
        if result_type in ("keypoint", "keypointlabels"):  # in percent of the image size
            pixels = {
                axis: Decimal(value[axis]) * Decimal(result[size_field]) / 100
                for axis, size_field in _IMAGE_SIZE_FIELDS.items()
            }
            points.append(pixels | {"landmark": format_cell(value.get("keypointlabels"))})
        elif result_type in _RESULT_FIELDS:
            answer = value[_RESULT_FIELDS[result_type]]
            choices = sorted(map(format_cell, answer)) if isinstance(answer, list) else [answer]
            name = result.get("from_name", "label")
            labels[name] = format_cell([labels[name], *choices] if name in labels else choices)
    yield from [labels | point for point in points] or [labels]
