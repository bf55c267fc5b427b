"""The JSON form of a rule. It holds only integers and names, so loading it runs no code.

The manual specifies format 1. A later format needs a new number, and format 1 must still load.
"""

import json
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Literal, get_args

from ...errors import InputError
from ...rational import format_value
from .base import Aggregator
from .label_methods import Confusion, Plurality, ScoreTable
from .point_method import Discs
from .points import Length

FORMAT_VERSION = 1
MAX_RULE_BYTES = 100_000_000
MAX_WEIGHT = 1_000_000_000

_COMMON_KEYS = {"format", "kind", "method", "weights", "newcomer", "strict", "min_margin"}
_LABEL_KEYS = _COMMON_KEYS | {"classes", "label_type", "exact_labels"}
_KEYS_BY_METHOD = {
    "plurality": _LABEL_KEYS,
    "confusion": _LABEL_KEYS | {"prior", "tables", "newcomer_table"},
    "discs": _COMMON_KEYS | {"diameter", "spacing", "tolerance"},
}

LabelType = Literal["int", "float", "bool"]
type Parser[T] = Callable[[Any, str], T]
"""Validates a JSON value. The second argument is its location, for error messages."""


def serialize_rule(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the ``fields`` of a rule to JSON data, with the voters sorted by name."""
    method: Aggregator = fields["method"]
    data: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "kind": "rule",
        "method": type(method).__name__.lower(),
        "weights": fields["weights"] and dict(sorted(fields["weights"].items())),
        "newcomer": fields["newcomer"],
        "strict": fields["strict"],
        "min_margin": fields["min_margin"],
    }
    if isinstance(method, Discs):
        return data | {
            "diameter": _serialize_length(method.diameter),
            "tolerance": fields["tolerance"] and _serialize_length(fields["tolerance"]),
            "spacing": method.spacing and [list(s.as_integer_ratio()) for s in method.spacing],
        }
    data["classes"] = fields["classes"] and list(fields["classes"])
    data |= {"label_type": fields["label_type"], "exact_labels": fields["exact_labels"]}
    if isinstance(method, Confusion):
        data["prior"] = list(method.prior)
        data["newcomer_table"] = list(map(list, method.newcomer))
        data["tables"] = {v: list(map(list, table)) for v, table in sorted(method.tables.items())}
    return data


def _serialize_length(length: Length) -> dict[str, Any]:
    return {"ratio": list(length.factor.as_integer_ratio()), "column": length.column}


def format_json_object(data: Any, indent: str = "") -> str:
    """Format ``data`` as JSON with a line per key; ``indent`` is that of the enclosing line."""
    if not isinstance(data, dict):
        return json.dumps(data)
    entries = [
        f"{indent}  {json.dumps(key)}: {format_json_object(value, indent + '  ')}"
        for key, value in data.items()
    ]
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"


def parse_rule_fields(data: Any) -> dict[str, Any]:
    """Validate the JSON ``data`` and return the fields of the rule that it holds."""
    if not isinstance(data, dict) or data.get("kind") != "rule" or "format" not in data:
        raise InputError('expected a JSON object with "kind": "rule" and a "format" field')
    if _parse_integer(data["format"], "format", 1) > FORMAT_VERSION:
        raise InputError(
            f"format must be {FORMAT_VERSION}, got {data['format']}; it requires a newer exactvote"
        )
    keys = _KEYS_BY_METHOD[_parse_choice(data.get("method"), "method", tuple(_KEYS_BY_METHOD))]
    if keys != data.keys():
        key = min(keys ^ data.keys())
        problem = "missing" if key in keys else "unknown"
        raise InputError(f"the field {format_value(key)} is {problem}")
    weights = data["weights"]
    fields: dict[str, Any] = {
        "weights": None if weights is None else _parse_mapping(weights, "weights", _parse_integer),
        "newcomer": _parse_integer(data["newcomer"], "newcomer"),
        "strict": _parse_choice(data["strict"], "strict", (False, True)),
        "min_margin": _parse_integer(data["min_margin"], "min_margin", maximum=MAX_WEIGHT**2),
    }
    if weights is not None and not any(weights.values()):
        raise InputError("weights must have at least one positive value")
    if data["method"] == "discs":
        spacing = _parse_optional_list(data["spacing"], "spacing", _parse_ratio)
        fields["method"] = Discs(_parse_length(data["diameter"], "diameter"), spacing)
        if data["tolerance"] is not None:
            fields["tolerance"] = _parse_length(data["tolerance"], "tolerance", minimum=0)
        return fields
    classes = _parse_optional_list(data["classes"], "classes", _parse_name)
    if classes and len(set(classes)) < len(classes):
        raise InputError(f"classes must be distinct, got {format_value(data['classes'])}")
    return fields | {
        "method": _parse_confusion(data, classes) if data["method"] == "confusion" else Plurality(),
        "classes": classes,
        "label_type": _parse_choice(data["label_type"], "label_type", (None, *get_args(LabelType))),
        "exact_labels": _parse_choice(data["exact_labels"], "exact_labels", (False, True)),
    }


def _parse_confusion(data: dict[str, Any], classes: tuple[str, ...] | None) -> Confusion:
    if classes is None:
        raise InputError('classes must be a list if method is "confusion", got null')

    def parse_row(value: Any, location: str) -> tuple[int, ...]:
        return _parse_list(value, location, _parse_integer, len(classes))

    def parse_table(value: Any, location: str) -> ScoreTable:
        return _parse_list(value, location, parse_row, len(classes))

    tables = _parse_mapping(data["tables"], "tables", parse_table)
    if data["weights"] is None or tables.keys() != data["weights"].keys():
        raise InputError("tables and weights must have the same voters")
    if (weight := max(data["newcomer"], *data["weights"].values())) > 1:
        raise InputError(f"with tables, weights and newcomer must be 1 or 0 (ignore), got {weight}")
    newcomer = parse_table(data["newcomer_table"], "newcomer_table")
    return Confusion(classes, parse_row(data["prior"], "prior"), tables, newcomer)


def _parse_length(value: Any, location: str, minimum: int = 1) -> Length:
    if not isinstance(value, dict) or value.keys() != {"ratio", "column"}:
        raise InputError(
            f"{location} must have the keys ratio and column, got {format_value(value)}"
        )
    column = None if value["column"] is None else _parse_name(value["column"], location)
    return Length(_parse_ratio(value["ratio"], location, minimum), column)


def _parse_ratio(value: Any, location: str, minimum: int = 1) -> Fraction:
    numerator, denominator = _parse_list(value, location, lambda number, _: number, 2)
    numerator = _parse_integer(numerator, location, minimum, None)
    return Fraction(numerator, _parse_integer(denominator, location, 1, None))


def _parse_mapping[T](value: Any, location: str, parse: Parser[T]) -> dict[str, T]:
    if not isinstance(value, dict):
        raise InputError(f"{location} must be an object keyed by voter, got {format_value(value)}")
    return {key: parse(entry, f"{location}[{format_value(key)}]") for key, entry in value.items()}


def _parse_optional_list[T](value: Any, location: str, parse: Parser[T]) -> tuple[T, ...] | None:
    return None if value is None else _parse_list(value, location, parse)


def _parse_list[T](
    value: Any, location: str, parse: Parser[T], length: int | None = None
) -> tuple[T, ...]:
    if not isinstance(value, list) or not value or length not in (None, len(value)):
        expected = f"list of {length} entries" if length else "non-empty list"
        raise InputError(f"{location} must be a {expected}, got {format_value(value)}")
    return tuple(parse(entry, location) for entry in value)


def _parse_integer(
    value: Any, location: str, minimum: int = 0, maximum: int | None = MAX_WEIGHT
) -> int:
    if type(value) is not int or value < minimum or (maximum and value > maximum):
        bounds = f"from {minimum} to {maximum:,}" if maximum else f">= {minimum}"
        raise InputError(f"{location}: expected an integer {bounds}, got {format_value(value)}")
    return value


def _parse_name(value: Any, location: str) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f"{location}: expected a non-empty string, got {format_value(value)}")
    return value


def _parse_choice[T](value: Any, location: str, choices: tuple[T, ...]) -> T:
    for choice in choices:
        if type(value) is type(choice) and value == choice:
            return choice
    raise InputError(f"{location} must be one of {json.dumps(choices)}, got {format_value(value)}")
