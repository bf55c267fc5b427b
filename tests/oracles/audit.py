"""An audit as an LP with one variable per case and true label, scored like labelled votes."""

from fractions import Fraction

import exactvote as ev

VOTER_NAMES = "uvwxyz"
BINARY_ROWS = ["aaa"] * 5 + ["aab", "aba"] * 2 + ["abb"]


def build_votes(rows, truth=None):
    """Return Votes with ``truth`` from ``rows``: strings of one letter per voter, "-" if blank."""
    table = [[None if label == "-" else label for label in row] for row in rows]
    return ev.Votes.from_labels(table, truth, voters=list(VOTER_NAMES[: len(rows[0])]))


def solve_by_enumeration(rows, ranges, rule, labels, baseline_voter=None):
    """Return the minimum and maximum accuracy of ``rule`` on ``rows``, or None if infeasible.

    The true labels are among ``labels``, and the voters' accuracies within ``ranges``. The
    accuracy of ``baseline_voter`` is subtracted.
    """
    case_count = len(rows)
    variables = [(case, label) for label in labels for case in range(case_count)]
    tie_counts = [
        t for label in labels for t in rule.score_votes(build_votes(rows, [label] * case_count))
    ]
    accuracy_rows = [
        [Fraction(rows[case][voter] == label, case_count) for case, label in variables]
        for voter in range(len(ranges))
    ]
    costs = [Fraction(1, int(t) * case_count) if t else 0 for t in tie_counts]
    if baseline_voter is not None:
        costs = [a - b for a, b in zip(costs, accuracy_rows[baseline_voter], strict=True)]
    minimum, maximum = (
        ev.lp.solve(
            [sign * cost for cost in costs],
            accuracy_rows + [[-entry for entry in row] for row in accuracy_rows],
            [high for _, high in ranges] + [-low for low, _ in ranges],
            [[int(case == row) for case, _ in variables] for row in range(case_count)],
            [1] * case_count,
            propose=False,
        )
        for sign in (1, -1)
    )
    return None if minimum.status == "infeasible" else (minimum.value, -maximum.value)
