"""Recompute the tables and figures of the two papers, and compare with the published values."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from textwrap import fill
from typing import Any, Literal, NamedTuple

from ..errors import InputError
from ..extremal.dependence.bounds import bounds
from ..extremal.extend import extend
from ..formatting import Summary, format_decimal, format_range, format_table, to_jsonable
from ..model.accuracy import accuracy
from ..model.joint import Joint
from ..model.profile import Profile
from ..rational import format_value
from . import paper_data as data

_LINE_WIDTH = 96
_CITATIONS = """\
journal:    Hajdu, Hajdu, Jónás, Kovács, Tomán: Generalizing the majority voting scheme to
            spatially constrained voting (2013)
conference: Kovács, Tomán, Jónás, Hajdu, Hajdu: Generalizing the majority voting scheme to
            conditional voting"""
_PROFILE = Profile(data.INFERRED_PROFILE)
_PROFILE_NOTE = (
    f"The six-detector profile ({', '.join(data.INFERRED_PROFILE)}) is inferred from the "
    "published results, so a match shows only that they are mutually consistent."
)
_COUNTS_NOTE = f"Images with 0 to 6 correct detectors: {data.INFERRED_COUNTS}, also fitted."


class Entry(NamedTuple):
    """One value of a table or figure, as published and as computed. The fields are JSON keys."""

    label: str
    printed: str | None
    computed: Fraction | None
    verdict: Literal["reproduced", "measured", "inconsistent", "not compared"]
    reason: str
    allowed: tuple[Fraction, Fraction] | None = None
    """For a measured accuracy, the bounds that the voters' accuracies imply."""

    def format_computed(self) -> str:
        """Return the table cell for the computed value or bounds."""
        if self.allowed:
            return format_range(*self.allowed, False, lambda x, mode, _: format_decimal(x, mode))
        return "-" if self.computed is None else format_decimal(self.computed)


@dataclass(frozen=True, repr=False)
class Exhibit(Summary):
    """A table or figure of one of the papers. The fields are JSON keys."""

    name: str
    title: str
    method: str
    entries: Sequence[Entry]
    inferred: bool = False
    """Whether the computed values use fitted inputs, which the paper omits."""

    def to_dict(self) -> dict[str, Any]:
        """Return this exhibit's part of the output of ``exactvote paper --json``."""
        return dict(to_jsonable(vars(self)))

    def __str__(self) -> str:
        reasons = list(dict.fromkeys(entry.reason for entry in self.entries if entry.reason))
        rows = []
        for entry in self.entries:
            footnote = f" [{reasons.index(entry.reason) + 1}]" if entry.reason else ""
            status = entry.verdict + footnote
            rows.append((entry.label, entry.printed or "-", entry.format_computed(), status))
        lines = [
            f"{self.name}: {self.title}{' (INFERRED INPUTS)' if self.inferred else ''}",
            fill(self.method, _LINE_WIDTH),
            "",
            format_table(rows, ["entry", "published", "computed", "verdict"]),
        ]
        for number, reason in enumerate(reasons, 1):
            lines.append(fill(f"[{number}] {reason}", _LINE_WIDTH, subsequent_indent="    "))
        return "\n".join(lines)


def build_exhibits(names: Sequence[str] = ()) -> list[Exhibit]:
    """Return the tables and figures with the given ``names``, or all of them.

    >>> build_exhibits(["journal-I"])[0].entries[0][:4]
    ('p=0.6 n=3', '0.6480', Fraction(81, 125), 'reproduced')
    """
    exhibits = [*_build_journal_models(), *_build_detector_exhibits(), *_build_conference_models()]
    by_name = {exhibit.name.lower(): exhibit for exhibit in exhibits}
    for name in names:
        if name.lower() not in by_name:
            choices = ", ".join(exhibit.name for exhibit in exhibits)
            raise InputError(f"NAME must be one of {choices}, got {format_value(name)}")
    return [by_name[name.lower()] for name in names] or exhibits


def count_statuses(exhibits: Iterable[Exhibit]) -> Counter[str]:
    """Return the number of entries of ``exhibits`` with each ``verdict``."""
    return Counter(entry.verdict for exhibit in exhibits for entry in exhibit.entries)


def format_exhibits(exhibits: Sequence[Exhibit]) -> str:
    """Return the report on ``exhibits``, between the citations and the totals."""
    totals = ", ".join(f"{count} {status}" for status, count in count_statuses(exhibits).items())
    return "\n\n".join([_CITATIONS, *map(str, exhibits), f"Entries: {totals}."])


def check_computed(label: str, text: str | None, computed: Fraction, conflict: str = "") -> Entry:
    """Compare the published ``text`` at ``label`` with ``computed``.

    ``conflict`` is the reason to report if they differ.
    """
    if text is None:
        return Entry(label, None, computed, "not compared", "Our copy of the paper lacks this row.")
    low, high = data.parse_rounded(text)
    if low <= computed < high:
        return Entry(label, text, computed, "reproduced", "")
    if 0 < computed - Fraction(text) < high - low:
        reason = "The computed value gives these digits only if it is truncated, not rounded."
    else:
        reason = "The paper's own formula gives a different value."
    return Entry(label, text, computed, "inconsistent", conflict or reason)


def check_measured(
    label: str,
    text: str | None,
    computed: Fraction | None = None,
    allowed: tuple[Fraction, Fraction] | None = None,
) -> Entry:
    """Check the experimental ``text`` at ``label`` against ``allowed``, but not ``computed``."""
    if text and allowed:
        low, high = data.parse_rounded(text)
        if high < allowed[0] or allowed[1] < low:
            reason = "No joint distribution with the published accuracies attains this value."
            return Entry(label, text, computed, "inconsistent", reason, allowed)
    return Entry(label, text, computed, "measured", "Measured on unavailable data.", allowed)


def _build_detector_exhibits() -> Iterator[Exhibit]:
    """Yield Figure 6, (26) to (29), Tables III to VIII and the results on other data."""
    reasons = {entry: str(conflict) for entry, conflict in data.find_conflicts().items()}
    yield Exhibit(
        "journal-fig-6",
        "Figure 6, the profile of the six detectors",
        "The text gives no values. These are inferred from (26) and Tables IV to VII.",
        [check_measured(f"k={k}", None, p) for k, p in enumerate(_PROFILE)],
        inferred=True,
    )
    yield _build_detector_accuracies(reasons)
    yield Exhibit(
        "journal-III",
        "Table III, the ensemble without one detector",
        "This requires the detectors' outputs. exactvote select computes it for saved votes.",
        [check_measured(f"without {i}", q) for i, q in enumerate(data.JOURNAL_III, 1)]
        + [check_measured("all six", data.Q)],
    )
    yield from _build_extension_tables(reasons)
    yield Exhibit(
        "journal-VIII",
        "Table VIII, strict majority of five and of seven detectors",
        "The computed values are the bounds for a strict majority with the published accuracies. "
        "The value for all seven is corrupted in our copy.",
        [
            _check_majority(f"without {pair[0]} and {pair[1]}" if pair else "all seven", q, pair)
            for pair, q in data.JOURNAL_VIII.items()
        ],
    )
    yield Exhibit(
        "journal-other-data",
        "Section VII, the Moorfields images and the macula",
        "The paper gives neither the outputs nor a profile for these ensembles.",
        [check_measured(label, q) for label, q in data.OTHER_DATA.items()],
    )


def _build_detector_accuracies(reasons: Mapping[tuple[str, str], str]) -> Exhibit:
    name = "journal-26-29"
    result = bounds(_PROFILE, data.DETECTORS)
    independent = accuracy(_PROFILE, data.DETECTORS)
    entries = [
        check_computed("q_min", data.Q_MIN, result.min.value),
        check_computed("q_max", data.Q_MAX, result.max.value),
        check_measured("q", data.Q, allowed=(result.min.value, result.max.value)),
        check_computed("q_ind", data.Q_INDEPENDENT, independent, reasons[name, "q_ind"]),
        _check_majority("q_strict", data.Q_STRICT, omitted=(3, 7)),
    ]
    title = "Equations (26) to (29), the accuracy of the detectors"
    method = f"From bounds and accuracy. {_PROFILE_NOTE}"
    return Exhibit(name, title, method, entries, inferred=True)


def _build_extension_tables(reasons: Mapping[tuple[str, str], str]) -> Iterator[Exhibit]:
    # The paper's cases A depend on the joint distribution only through k.
    counts = {2**k - 1: count for k, count in enumerate(data.INFERRED_COUNTS)}
    joint = Joint.from_masks(_PROFILE.n, counts)

    def build_table(
        number: str,
        title: str,
        rows: Mapping[str, str],
        voters: Joint | Sequence[str],
        attributes: Sequence[str],
    ) -> Exhibit:
        name = f"journal-{number}"
        columns = data.DEPENDENT_COLUMNS if len(attributes) > 1 else data.INDEPENDENT_COLUMNS
        entries = []
        for p7, row in rows.items():
            extension = extend(_PROFILE, voters, p7)
            values = [end for attribute in attributes for end in getattr(extension, attribute)]
            for column, text, value in zip(columns, row.split(), values, strict=True):
                label = f"p7={p7} {column}"
                entries.append(check_computed(label, text, value, reasons.get((name, label), "")))
        method = f"From extend: {' and '.join(attributes)}. {_PROFILE_NOTE}"
        if voters is joint:
            method += f" {_COUNTS_NOTE}"
        return Exhibit(name, f"Table {number}, {title}", method, entries, inferred=True)

    detectors = data.DETECTORS
    independent = ("independent",)
    dependent = "dependent_min", "dependent_max"
    free = "free_min", "free_max"
    yield build_table("IV", "an independent seventh detector", data.JOURNAL_IV, joint, independent)
    yield build_table("V", "seven independent detectors", data.JOURNAL_V, detectors, independent)
    yield build_table("VI", "a dependent seventh detector", data.JOURNAL_VI, joint, dependent)
    title = "seven detectors with arbitrary dependence"
    yield build_table("VII", title, data.JOURNAL_VII, detectors, free)


def _check_majority(label: str, text: str, omitted: Sequence[int]) -> Entry:
    """Check ``text`` against the bounds for a majority of the detectors not ``omitted``."""
    detectors = [*data.DETECTORS, data.SEVENTH_DETECTOR]
    accuracies = [p for i, p in enumerate(detectors, 1) if i not in omitted]
    result = bounds(Profile.majority(len(accuracies)), accuracies)
    return check_measured(label, text, allowed=(result.min.value, result.max.value))


def _build_journal_models() -> Iterator[Exhibit]:
    """Yield Tables I and II and Figures 2 to 4."""
    yield _build_majority_table("journal-I", "Table I", data.JOURNAL_I)
    formula_2 = {(5, 2): "0", (5, 3): "1", (6, 2): "0", (6, 3): "0.5", (6, 4): "1"}
    yield Exhibit(
        "journal-fig-2",
        "Figure 2, the profile of majority voting",
        "The figure plots formula (2). Profile.majority(n)[k], around the step:",
        [
            check_computed(f"n={n} k={k}", p, Profile.majority(n)[k])
            for (n, k), p in formula_2.items()
        ],
    )
    yield Exhibit(
        "journal-fig-3",
        "Figure 3, the linear profile gives q = p",
        "accuracy(Profile.linear(9), [p] * 9)",
        [check_computed(f"p={p}", p, accuracy(Profile.linear(9), [p] * 9)) for p in data.JOURNAL_I],
    )
    model_note = (
        "The computed values are from a model in which incorrect votes fall into "
        f"{data.INFERRED_CELLS} cells and ties lose. The number of cells is fitted, not published."
    )
    yield Exhibit(
        "journal-II",
        "Table II, accuracy under the geometric constraint",
        f"The published values are measurements. {model_note}",
        _compute_grid(data.JOURNAL_II, _build_cell_profile, check_measured),
        inferred=True,
    )
    yield Exhibit(
        "journal-fig-4",
        "Figure 4, the profile of nine voters under the geometric constraint",
        f"The text gives no values. {model_note}",
        [check_measured(f"k={k}", None, p) for k, p in enumerate(_build_cell_profile(9))],
        inferred=True,
    )


def _build_conference_models() -> Iterator[Exhibit]:
    """Yield Tables 1 and 2 and the claim about the game."""
    yield _build_majority_table("conference-1", "Table 1", data.CONFERENCE_1)
    yield Exhibit(
        "conference-2",
        "Table 2, the game with n players, as the text describes it",
        "accuracy(Profile.game(n), [p] * n)",
        _compute_grid(data.CONFERENCE_2, Profile.game),
    )
    yield Exhibit(
        "conference-2-shifted",
        "Table 2, interpreted as the game with n + 1 players",
        "The paper does not state this interpretation, but it fits much better: "
        "accuracy(Profile.game(n + 1), [p] * (n + 1))",
        _compute_grid(data.CONFERENCE_2, lambda n: Profile.game(n + 1)),
        inferred=True,
    )
    tie_reason = "With two players the liar adds exactly -1/2, so the sum is 0, not positive."
    yield Exhibit(
        "conference-game",
        "Section 5, the win probability is 1/2 when (N + 1)/3 of N players are truthful",
        "Profile.game(N)[(N + 1) // 3]",
        [
            check_computed(f"N={n}", "0.5", Profile.game(n)[(n + 1) // 3], conflict)
            for n, conflict in ((2, tie_reason), (5, ""), (8, ""))
        ],
    )


def _build_majority_table(name: str, caption: str, table: Mapping[str, str | None]) -> Exhibit:
    title = f"{caption}, classical majority voting"
    method = "accuracy(Profile.majority(n), [p] * n)"
    return Exhibit(name, title, method, _compute_grid(table, Profile.majority))


def _build_cell_profile(n: int) -> Profile:
    return Profile.plurality(n, data.INFERRED_CELLS, ties="lose")


def _compute_grid(
    table: Mapping[str, str | None],
    build_profile: Callable[[int], Profile],
    build_entry: Callable[[str, str | None, Fraction], Entry] = check_computed,
) -> list[Entry]:
    entries = []
    for p, row in table.items():
        for column, n in enumerate(data.VOTER_COUNTS):
            profile = build_profile(n)
            value = accuracy(profile, [p] * profile.n)
            entries.append(build_entry(f"p={p} n={n}", row and row.split()[column], value))
    return entries
