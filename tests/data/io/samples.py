"""Sample tables and helpers that the tests of the reader share."""

import json

LONG_TEXT = "case,voter,label\n1,truth,cat\n1,Zoë,cat\n1,b,dog\n2,truth,dog\n2,Zoë,dog\n2,b,\n"
WIDE_TEXT = "case,truth,Zoë,b\n1,cat,cat,dog\n2,dog,dog,\n"
EXPECTED_LABELS = {
    ("1", "truth"): "cat",
    ("1", "Zoë"): "cat",
    ("1", "b"): "dog",
    ("2", "truth"): "dog",
    ("2", "Zoë"): "dog",
}
EXPECTED_VOTES = {
    ("p", "truth"): "1",
    ("p", "a"): "1",
    ("p", "b"): "2",
    ("q", "truth"): "2",
    ("q", "a"): "2",
}
PANEL_VOTES = {("1", "a"): "cat", ("1", "b"): "dog", ("2", "a"): "dog", ("2", "b"): "dog"}
PANEL_WITH_REFERENCE = PANEL_VOTES | {("1", "truth"): "cat", ("2", "truth"): "dog"}


def format_long_table(header, row):
    """Format the panel as a long table, with ``header`` and the template ``row``."""
    rows = [
        row.format(
            case=case, voter=voter, label=label, truth=PANEL_WITH_REFERENCE[case, "truth"], n=n
        )
        for n, ((case, voter), label) in enumerate(PANEL_VOTES.items(), 11)
    ]
    return "\n".join([header, *rows])


def format_csv(header, rows):
    """Join ``header`` and the cells of ``rows`` into the text that ``files`` takes."""
    return " / ".join([header, *(",".join(map(str, row)) for row in rows)])


def format_json_lines(*records):
    """Format ``records`` as JSON Lines."""
    return "".join(json.dumps(record) + "\n" for record in records)


def build_jsonl_file(*records):
    """Return ``records`` as a named file without a final newline."""
    return {"votes.jsonl": format_json_lines(*records).rstrip().encode()}


def list_labels(votes):
    """Return the label of each of ``votes``."""
    return [votes.labels[answer] for answer in votes.answer]
