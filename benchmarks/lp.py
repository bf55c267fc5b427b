"""``lp.solve`` on the Netlib problems in the directory $NETLIB, and on random problems.

exactvote is timed from Python lists of fractions to the solution and its duals in fractions,
excluding imports. A reference solver is timed as a command: start-up, reading the MPS file,
solving, checking exactly and writing the solution. ``--xcheck`` checks the LP rounded to floats.
"""

import os
import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from exactvote import lp

from . import mps
from .harness import Job


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the jobs, with random inputs from ``seed``."""
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for row_count in (10, 100, 1_000):
            program = _generate_covering_lp(rng, row_count, 2 * row_count, row_length=8)
            yield _build_job(
                mps.write_mps(program, directory / "covering.mps"), directory, "--freemps"
            )
        program = _generate_covering_lp(rng, 100, 20_000, row_length=1_000)
        yield _build_job(mps.write_mps(program, directory / "wide.mps"), directory, "--freemps")
        if netlib := os.environ.get("NETLIB"):
            for path in sorted(Path(netlib).glob("*.mps")):
                yield _build_job(path, directory, "--mps")


def _generate_covering_lp(
    rng: random.Random, row_count: int, column_count: int, row_length: int
) -> mps.LinearProgram:
    rows = range(row_count)
    columns = range(column_count)
    return mps.LinearProgram(
        costs=[rng.randint(1, 99) for _ in columns],
        rows=[{j: rng.randint(1, 99) for j in rng.sample(columns, row_length)} for _ in rows],
        row_bounds=[(rng.randint(1, 99), None) for _ in rows],
        bounds=[(0, None)] * len(columns),
    )


def _build_job(path: Path, directory: Path, format_flag: str) -> Job:
    program = mps.read_mps(path)
    arguments = program.to_solve_arguments()
    return Job(
        f"lp.solve, {path.stem}",
        f"{len(program.rows):,} x {len(program.costs):,}",
        lambda: lp.solve(**arguments).value,
        {
            "QSopt_ex": partial(mps.solve_with_qsopt, path, directory),
            "GLPK": partial(mps.solve_with_glpk, path, directory, format_flag),
        },
        results_match=mps.is_same_value,
        min_speedup=1,
    )
