"""Audits of unlabelled votes, compared with QSopt_ex and GLPK on the same linear program."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import lcm
from pathlib import Path
from typing import NamedTuple

import numpy as np

import exactvote as ev

from . import mps
from .bounds import are_bounds_equal
from .harness import Job, build_command


class Shape(NamedTuple):
    """The dimensions of a simulated data set."""

    case_count: int
    voter_count: int
    votes_per_case: int
    class_count: int


BASELINE_SHAPES = [
    Shape(200, 10, 10, 2),
    Shape(160, 10, 10, 4),
    Shape(108, 39, 39, 2),
    Shape(800, 100, 10, 4),
    Shape(1_000, 30, 30, 3),
    Shape(5_000, 10, 10, 4),
]
COMMAND_TIME_LIMITS = {
    Shape(800, 100, 10, 4): 2,
    Shape(500, 40, 40, 30): 2,
    Shape(100_000, 10, 10, 4): 10,
}


def simulate_labels(shape: Shape, seed: int) -> np.ndarray:
    """Return a table of ``shape`` from ``seed``: the truth, then each voter's labels, -1 if blank.

    The difficulty of a case affects all voters, so their errors are correlated.
    """
    rng = np.random.default_rng(seed)
    size = shape.case_count, shape.voter_count
    truth = rng.integers(shape.class_count, size=(shape.case_count, 1))
    case_effects = 0.7 * rng.normal(size=(shape.case_count, 1))
    scores = case_effects + np.linspace(0.3, 1.2, shape.voter_count) + rng.normal(size=size)
    incorrect = (truth + rng.integers(1, shape.class_count, size=size)) % shape.class_count
    answers = np.where(scores > 0, truth, incorrect)
    has_vote = rng.random(size).argsort() < shape.votes_per_case
    return np.hstack([truth, np.where(has_vote, answers, -1)])


def compute_count_ranges(votes: ev.Votes) -> list[tuple[int, int]]:
    """Return each voter's number of correct ``votes``, plus or minus 5% of its vote count."""
    correct_counts = np.bincount(votes.voter, votes.answer == votes.reference[votes.case])
    tolerances = np.bincount(votes.voter) // 20
    return [
        (max(0, int(count - tolerance)), min(len(votes.cases), int(count + tolerance)))
        for count, tolerance in zip(correct_counts, tolerances, strict=True)
    ]


def count_patterns(votes: ev.Votes) -> Counter:
    """Count the cases of ``votes`` by their partition of the voters into label groups."""
    cases: list[dict[int, list[int]]] = [{} for _ in votes.cases]
    for case, voter, label in np.transpose([votes.case, votes.voter, votes.answer]).tolist():
        cases[case].setdefault(label, []).append(voter)
    return Counter(tuple(map(tuple, label_groups.values())) for label_groups in cases)


def build_baselines(patterns: Counter, ranges: list[tuple[int, int]], directory: Path) -> dict:
    """Write both LPs for ``patterns`` and ``ranges`` to ``directory``; return their solvers."""
    scores = []
    rows = [{} for _ in range(len(ranges) + len(patterns))]
    for pattern_row, label_groups in enumerate(patterns, len(ranges)):
        sizes = list(map(len, label_groups)) or [1]  # a case without votes scores 0
        for voters in (*label_groups, ()):
            for row in (*voters, pattern_row):
                rows[row][len(scores)] = 1
            scores.append(Fraction(len(voters) == max(sizes), sizes.count(max(sizes))))
    denominator = lcm(*(score.denominator for score in scores))
    row_bounds = [(low, low) for low, _ in ranges] + [(count, count) for count in patterns.values()]
    range_lines = "".join(f" range r{i} {high - low}\n" for i, (low, high) in enumerate(ranges))
    scale_by_path = {}
    for sign in 1, -1:
        costs = [sign * denominator * score for score in scores]
        path = directory / f"{sign}.mps"
        mps.write_mps(mps.LinearProgram(costs, rows, row_bounds, [(0, None)] * len(costs)), path)
        path.write_text(path.read_text().replace("BOUNDS\n", f"RANGES\n{range_lines}BOUNDS\n"))
        scale_by_path[path] = sign * denominator * patterns.total()

    def solve_both(solver):
        return [solver(path, directory) / scale for path, scale in scale_by_path.items()]

    return {
        "QSopt_ex": partial(solve_both, mps.solve_with_qsopt),
        "GLPK": partial(solve_both, mps.solve_with_glpk),
    }


def build_baseline_job(name: str, votes: ev.Votes, directory: Path) -> Job:
    """Return the job ``name``: exactvote reads ``votes``, a baseline the LP in ``directory``."""
    ranges = compute_count_ranges(votes)
    accuracies = {
        voter: (Fraction(low, len(votes.cases)), Fraction(high, len(votes.cases)))
        for voter, (low, high) in zip(votes.voters, ranges, strict=True)
    }
    patterns = count_patterns(votes)
    return Job(
        name,
        f"{len(patterns):,} patterns, n = {len(ranges)}",
        partial(ev.audit, votes, accuracies),
        build_baselines(patterns, ranges, directory),
        are_bounds_equal,
        min_speedup=2 if len(patterns) >= 100 else None,
    )


def write_votes(table: np.ndarray, path: Path, first_column: int) -> Path:
    """Write ``table`` from ``first_column`` on to ``path`` as wide CSV; column 0 is the truth."""
    names = ["truth", *(f"voter{i}" for i in range(1, table.shape[1]))]
    cells = np.where(table < 0, "", np.char.add("c", table.astype(str)))
    path.write_text(
        "".join(",".join(row[first_column:]) + "\n" for row in [names, *cells.tolist()])
    )
    return path


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the jobs, with inputs generated from ``seed``."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for shape in BASELINE_SHAPES:
            table = np.ma.masked_less(simulate_labels(shape, seed), 0)
            votes = ev.Votes.from_labels(table[:, 1:], table[:, 0])
            yield build_baseline_job(f"audit, {shape.class_count} classes", votes, directory)
        for shape, time_limit in COMMAND_TIME_LIMITS.items():
            labelled_shape = shape._replace(case_count=min(shape.case_count, 5_000))
            audited = write_votes(simulate_labels(shape, seed), directory / "new.csv", 1)
            labelled = write_votes(
                simulate_labels(labelled_shape, seed + 1), directory / "old.csv", 0
            )
            size = f"{shape.case_count * shape.votes_per_case:,} votes, n = {shape.voter_count}"
            process = build_command(
                "audit", audited, "--labelled", labelled, "--confidence", "0.999"
            )
            yield Job("exactvote audit", size, process, max_seconds=time_limit)
