"""The columns of the files that labelling services export."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from .column_names import Role, infer_role, is_vote_metadata


@dataclass(frozen=True)
class ExportFormat:
    """The long table of one service. Column names are in lower case."""

    service: str
    voter_column: str
    case_columns: tuple[str, ...]
    """The first of these that occurs identifies the case. One that ends in ``:`` is a prefix."""
    is_signature: Callable[[str], bool]
    """Whether a column, together with ``voter_column``, identifies this format."""
    is_metadata: Callable[[str], bool]
    answer_prefix: str = ""
    reference_template: str = ""
    """Turns the name of an answer column into the name of its reference column."""
    status_column: str = ""
    rejected_statuses: tuple[str, ...] = ()
    """The requester rejected the rows with such a status, so they are not votes."""

    def infer_role(self, name: str) -> Role:
        """Return the role of the column ``name``, which is not a case column."""
        default_role = infer_role(name)
        key = name.casefold()
        if key == self.voter_column:
            return Role.VOTER
        if self.reference_template and self.is_metadata(key):
            return Role.METADATA
        if default_role in (Role.REFERENCE, Role.GROUP) or is_vote_metadata(name):
            return default_role
        if self.is_metadata(key) or not key.startswith(self.answer_prefix):
            return Role.METADATA
        if self.answer_prefix:
            return Role.LABEL
        return Role.TOPIC if default_role in (Role.TOPIC, Role.SUBJECT) else Role.UNKNOWN

    def find_case_columns(self, names: Collection[str]) -> list[str]:
        """Return the ``names`` that together identify a case."""
        for case in self.case_columns:
            is_prefix = case.endswith(":")
            if matches := [n for n in names if n == case or (is_prefix and n.startswith(case))]:
                return matches
        return []

    def format_reference_name(self, answer: str) -> str:
        """Return the name of the reference column that belongs to the column ``answer``."""
        return self.reference_template.format(answer.casefold().removeprefix(self.answer_prefix))


_EXPORT_FORMATS = (
    ExportFormat(
        service="MTurk",
        voter_column="workerid",
        case_columns=("hitid",),
        is_signature=lambda name: name.startswith("answer."),
        is_metadata=lambda name: name == "answer.submit",
        answer_prefix="answer.",
        status_column="assignmentstatus",
        rejected_statuses=("rejected",),
    ),
    ExportFormat(
        service="CrowdFlower",
        voter_column="_worker_id",
        case_columns=("_unit_id",),
        is_signature=lambda name: name == "_unit_id",
        is_metadata=lambda name: name.startswith(("_", "orig_")) or name.endswith("_gold"),
        reference_template="{}_gold",
        status_column="_tainted",
        rejected_statuses=("true", "1"),
    ),
    ExportFormat(
        service="Toloka",
        voter_column="assignment:worker_id",
        case_columns=("assignment:task_id", "input:"),
        is_signature=lambda name: name.startswith("output:"),
        is_metadata=lambda name: False,
        answer_prefix="output:",
        reference_template="golden:{}",
        status_column="assignment:status",
        rejected_statuses=("rejected", "skipped", "expired"),
    ),
    ExportFormat(
        service="Label Studio",
        voter_column="annotator",
        case_columns=("id",),
        is_signature=lambda name: name == "annotation_id",
        is_metadata=lambda name: (
            name == "annotation_id" or name.endswith("_at") or name.startswith("data.")
        ),
    ),
)


def detect_export(names: Collection[str]) -> ExportFormat | None:
    """Return the format that has the lower-case column ``names``, or None."""
    for export in _EXPORT_FORMATS:
        has_signature = export.voter_column in names and any(map(export.is_signature, names))
        if has_signature and export.find_case_columns(names):
            return export
    return None
