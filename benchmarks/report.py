"""The HTML page, worked proofs for numeric input, and symbolic results."""

import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import exactvote as ev

from .harness import Job, build_command
from .inputs import PROFILE_FACTORIES, draw_accuracies


def _explain_bounds(profile, voter_accuracies):
    return ev.explain(ev.bounds(profile, voter_accuracies)).latex()


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the report benchmarks, with inputs generated from ``seed``."""
    rng = random.Random(seed)
    for voter_count, case_count in ((3, 100), (109, 1_000), (109, 10_000)):
        labels = np.random.default_rng(seed).choice(3, (case_count, voter_count), p=[0.4, 0.3, 0.3])
        analysis = ev.analyze(ev.Votes.from_labels(labels, truth=[0] * case_count))
        yield Job(
            "render_page, with its plots",
            f"{case_count:,} x {voter_count}",
            partial(ev.render_page, analysis),
        )
    with tempfile.TemporaryDirectory() as output_directory:
        points_path = Path(__file__).parents[1] / "docs" / "examples" / "points.csv"
        process = build_command(
            "analyze",
            points_path,
            "--diameter",
            40,
            "--html",
            Path(output_directory, "report.html"),
        )
        yield Job("exactvote analyze --html", "the example points", process)
    yield Job(
        "exactvote bounds --explain",
        "n = 6",
        build_command("bounds", *draw_accuracies(6, rng), "--explain"),
    )
    for n in (6, 100, 1_000):
        profile = PROFILE_FACTORIES["S-shaped"](n, rng)
        voter_accuracies = draw_accuracies(n, rng)
        yield Job("explain", f"n = {n:,}", partial(_explain_bounds, profile, voter_accuracies))
    for n in (9, 100, 200):
        profile = PROFILE_FACTORIES["rising"](n, rng)
        size = f"n = {n}"
        yield Job("equal_voter_bounds", size, partial(ev.equal_voter_bounds, profile))
        yield Job("beats_single_voter", size, partial(ev.beats_single_voter, profile))
