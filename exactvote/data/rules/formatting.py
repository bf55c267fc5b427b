"""The table and the sentences that describe a rule."""

from collections.abc import Iterator, Mapping, Sequence

from ...formatting import abbreviate_rows, escape_control_characters, format_table
from .base import Aggregator
from .label_methods import Confusion

_MAX_ROWS = 12
_MAX_NAMES_WIDTH = 70
_MAX_LISTED_CLASSES = 6

type Weights = Mapping[str, int] | None


def format_parameters(method: Aggregator, weights: Weights, everything: bool) -> str:
    """Tabulate ``weights``, or the tables of ``method``; abbreviate unless ``everything``."""
    max_rows = None if everything else _MAX_ROWS
    if isinstance(method, Confusion):
        weights = method.signed_weights
        if weights is None:
            return _format_confusion_tables(method, max_rows)
    if not weights:
        return ""
    voters_by_weight: dict[int, list[str]] = {}
    for name, weight in sorted(weights.items(), key=lambda item: (-item[1], item[0])):
        voters_by_weight.setdefault(weight, []).append(name)

    def format_row(weight: int) -> list[str]:
        voters = voters_by_weight[weight]
        names = ", ".join(voters)
        if len(names) > _MAX_NAMES_WIDTH and len(voters) > 1 and not everything:
            names = f"{names[: _MAX_NAMES_WIDTH - 20]}... ({len(voters):,} in total)"
        return [f"{weight:,}", names]

    rows = abbreviate_rows(list(voters_by_weight), format_row, max_rows)
    return format_table(rows, ["weight", "voters"])


def _format_confusion_tables(method: Confusion, max_rows: int | None) -> str:
    tables = sorted(method.tables.items(), key=lambda item: -sum(map(max, item[1])))
    rows = [("", "(prior)", method.prior)]
    for name, table in tables:
        rows += [(name, *row) for row in zip(method.classes, table, strict=True)]
    cells = abbreviate_rows(rows, lambda row: [*row[:2], *map(str, row[2])], max_rows)
    return format_table(cells, ["voter", "vote", *(f"for {name}" for name in method.classes)])


def describe_behavior(
    method: Aggregator, weights: Weights, newcomer: int, classes: Sequence[str] | None
) -> Iterator[str]:
    """Yield sentences on a rule's ``method``, ``weights``, ``newcomer`` and ``classes``."""
    if isinstance(method, Confusion) and method.signed_weights:
        yield "A vote counts for its class or, if its weight is negative, against it."
    elif isinstance(method, Confusion):
        yield "Each vote adds these scores to the classes, and the highest total wins."
        if newcomer:
            yield "An unknown voter uses the pooled table of all voters."
    elif newcomer:
        yield f"An unknown voter has weight {newcomer:,}."
    if weights and not newcomer:
        yield "Absent voters abstain, and unknown voters are ignored."
    if classes and len(classes) <= _MAX_LISTED_CLASSES:
        yield f"Only votes for {escape_control_characters(', '.join(classes))} count."
    elif classes:
        yield f"Only votes for its {len(classes):,} classes count."
