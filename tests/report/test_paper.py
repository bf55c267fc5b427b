from fractions import Fraction

import pytest

from exactvote.report.paper import build_exhibits, check_computed, check_measured, count_statuses
from exactvote.report.paper_data import find_conflicts, parse_rounded

ENTRIES = {
    (exhibit.name, entry.label): entry for exhibit in build_exhibits() for entry in exhibit.entries
}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("journal-I", {"reproduced": 16}),
        ("journal-II", {"measured": 16}),
        ("journal-26-29", {"reproduced": 2, "measured": 2, "inconsistent": 1}),
        ("journal-IV journal-V journal-VI journal-VII", {"reproduced": 24, "inconsistent": 4}),
        ("journal-VIII", {"measured": 3}),
        ("conference-1", {"reproduced": 8, "not compared": 8}),
        ("conference-2", {"reproduced": 1, "inconsistent": 7, "not compared": 8}),
        ("conference-2-shifted", {"reproduced": 2, "inconsistent": 6, "not compared": 8}),
    ],
)
def test_exhibits_have_expected_status_counts(names, expected):
    assert count_statuses(build_exhibits(names.split())) == expected


def test_find_conflicts_explains_every_inconsistent_journal_entry():
    inconsistent_keys = {
        key
        for key, entry in ENTRIES.items()
        if key[0].startswith("journal") and entry.verdict == "inconsistent"
    }
    assert inconsistent_keys == set(find_conflicts())
    for key, conflict in find_conflicts().items():
        low, high = parse_rounded(ENTRIES[key].printed)
        assert ENTRIES[key].reason == str(conflict)
        if key == ("journal-26-29", "q_ind"):  # this conflict limits q_min
            low, high = parse_rounded(ENTRIES["journal-26-29", "q_min"].printed)
        assert high < conflict.limit if conflict.side == "lower" else conflict.limit < low


def test_entry_has_reason_unless_reproduced():
    assert all(bool(entry.reason) == (entry.verdict != "reproduced") for entry in ENTRIES.values())


def test_entry_status_follows_rounding_interval():
    entries = [
        check_computed("", "0.123", Fraction(k, 10**4)) for k in (1224, 1225, 1234, 1239, 1240)
    ]
    assert [entry.verdict == "reproduced" for entry in entries] == [0, 1, 1, 0, 0]
    assert ["truncated" in entry.reason for entry in entries] == [0, 0, 0, 1, 0]
    assert check_computed("", "1", Fraction(99, 100)).verdict == "inconsistent"
    entry = check_measured("", "0.4", allowed=(Fraction(1, 2), Fraction(1)))
    assert entry.verdict == "inconsistent"


def test_paper_command_reports_inferred_inputs(cli):
    text = cli("paper", "JOURNAL-vii").out
    assert "INFERRED" in text and "six-detector profile (0, 1/8, 37/50, 1, 1, 1, 1)" in text
    assert "Table I," not in text and text.endswith("7 reproduced, 1 inconsistent.\n")


def test_paper_command_json_contains_every_entry(cli):
    data = cli("paper", "--json").json
    assert sum(data["tally"].values()) == len(ENTRIES)
    assert data["exhibits"][0]["entries"][0]["computed"] == "81/125"


def test_paper_command_lists_choices_when_name_is_unknown(cli):
    result = cli("paper", "journal-IX")
    assert result.status == 2 and "journal-VIII" in result.err
