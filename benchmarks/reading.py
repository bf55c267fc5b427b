"""Reading votes from files of each format, from frames and from arrays."""

import csv
import importlib
import tempfile
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from exactvote.data.votes import Votes, read_votes

from .harness import Job
from .votes import simulate_label_frame, simulate_point_frame, to_long_layout, to_wide_layout

WRITERS = {
    "CSV": partial(pd.DataFrame.to_csv, index=False),
    "quoted CSV": partial(pd.DataFrame.to_csv, index=False, quoting=csv.QUOTE_NONNUMERIC),
    "gzipped CSV": partial(
        pd.DataFrame.to_csv, index=False, compression={"method": "gzip", "compresslevel": 1}
    ),
    "Parquet": partial(pd.DataFrame.to_parquet, index=False),
    "JSON Lines": partial(pd.DataFrame.to_json, orient="records", lines=True),
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
}


def _build_file_job(name, frame, file_format, vote_count, directory, max_seconds=None):
    path = Path(directory) / ("votes.xlsx" if file_format == "xlsx" else "votes")
    WRITERS[file_format](frame, path)
    size = f"{vote_count:,} votes"
    return Job(
        f"read_votes, {name}, {file_format}",
        size,
        partial(read_votes, path),
        max_seconds=max_seconds,
    )


def _build_polars_function(frame):
    """Threads of polars do not survive a fork, so the job's first run converts ``frame``."""
    convert_frame = cache(lambda: importlib.import_module("polars").from_pandas(frame))
    return lambda: Votes.from_frame(convert_frame())


def _generate_file_jobs(rng, directory):
    for name, simulate_frame, max_seconds in (
        ("labels", simulate_label_frame, 1),
        ("points", simulate_point_frame, 1.3),
    ):
        for case_count in 100, 10_000, 100_000:
            frame = to_long_layout(simulate_frame(rng, case_count, 10))
            target_seconds = max_seconds if case_count == 100_000 else None
            yield _build_file_job(
                f"long {name}", frame, "CSV", 10 * case_count, directory, target_seconds
            )
        for file_format in "quoted CSV", "gzipped CSV", "Parquet":
            yield _build_file_job(f"long {name}", frame, file_format, 1_000_000, directory)
    for name, shape in ("wide labels", (100_000, 10)), ("sparse wide labels", (10_000, 1_000, 5)):
        frame = simulate_label_frame(rng, *shape)
        yield _build_file_job(name, to_wide_layout(frame), "CSV", len(frame), directory, 1)
    frame = to_wide_layout(simulate_label_frame(rng, 10_000, 10))
    for file_format in "JSON Lines", "xlsx":
        yield _build_file_job("wide labels", frame, file_format, 100_000, directory)


def _generate_in_memory_jobs(rng):
    size = "1,000,000 votes"
    for name, simulate_frame in ("labels", simulate_label_frame), ("points", simulate_point_frame):
        frame = simulate_frame(rng, 100_000, 10)
        for library, function in (
            ("pandas", partial(Votes.from_frame, frame)),
            ("polars", _build_polars_function(frame)),
        ):
            yield Job(f"Votes.from_frame, {name}, {library}", size, function, max_seconds=0.6)
    labels = rng.integers(10, size=(100_000, 10))
    points = rng.random((100_000, 10, 2))
    yield Job("Votes.from_labels", size, partial(Votes.from_labels, labels))
    yield Job("Votes.from_points", size, partial(Votes.from_points, points))
    votes = Votes.from_labels(labels)
    case_indices = rng.permutation(100_000)[:50_000]
    yield Job("Votes.take, half of the cases", size, partial(votes.take, case_indices))


def generate_jobs(seed):
    """Yield the benchmark jobs, on data generated from ``seed``."""
    rng = np.random.default_rng(seed)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as directory:
        yield from _generate_file_jobs(rng, directory)
    yield from _generate_in_memory_jobs(rng)
