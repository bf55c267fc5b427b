"""The disc vote compared with the median, DBSCAN and the search over all subsets."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import combinations, combinations_with_replacement
from pathlib import Path
from unittest.mock import patch

import numba
import numpy as np
from sklearn.cluster import DBSCAN

from exactvote import LimitError, fuse, simulate_profile
from exactvote.spatial import jit
from exactvote.spatial.fusion import MAX_VOTES_3D
from exactvote.spatial.scoring import score_voter_subsets

from .harness import Job, Process

IMAGE_SIZE = 1_200
DIAMETER = 184
MAX_RATIOS_TO_MEDIAN = {6: 0.5, 9: 1, 25: 4}
EXAMPLE_PATH = Path(__file__).parents[1] / "docs" / "examples" / "points.csv"
SPREADS = {"tight": 1 / 8, "loose": 1 / 4, "scattered": None}  # standard deviation / diameter


def _sample_votes(rng, case_count, n, spread=1 / 4, diameter=DIAMETER, ndim=2):
    """Sample 70% of the votes normally around the reference, and the rest uniformly."""
    outliers = rng.uniform(0, IMAGE_SIZE, (case_count, n, ndim))
    if spread is None:
        return outliers
    reference = rng.uniform(0, IMAGE_SIZE, (case_count, 1, ndim))
    inliers = rng.normal(reference, spread * diameter, (case_count, n, ndim))
    return np.where(rng.random((case_count, n, 1)) < 0.7, inliers, outliers)


def _fuse_with_dbscan(batch):
    # The default algorithm starts OpenMP threads for the smallest cases, and is many times slower.
    clustering = DBSCAN(eps=DIAMETER / 2, min_samples=1, algorithm="kd_tree")
    centers = []
    for votes in batch:
        labels = clustering.fit_predict(votes)
        centers.append(votes[labels == np.bincount(labels).argmax()].mean(axis=0))
    return centers


def _can_enclose_triple(*votes):
    a, b, c = sorted((p[0] - q[0]) ** 2 + (p[1] - q[1]) ** 2 for p, q in combinations(votes, 2))
    if a + b <= c:
        return c <= DIAMETER**2
    return 4 * a * b * c <= DIAMETER**2 * (4 * a * b - (a + b - c) ** 2)


def _find_max_support(votes):
    """Apply the papers' method in floats: try the subsets by decreasing size."""
    for size in range(len(votes), 0, -1):
        for group in combinations(votes, size):
            triples = combinations_with_replacement(group, 3)
            if all(_can_enclose_triple(*triple) for triple in triples):
                return size
    return 0


def _compute_supports_by_subsets(batch):
    return [_find_max_support(votes) for votes in batch.tolist()]


def _compute_supports(batch):
    return fuse(batch, DIAMETER).support.tolist()


def _run_single_threaded(task):
    with patch.object(numba.config, "NUMBA_NUM_THREADS", 1):
        return task()


def _make_median_job(name, batch, diameter, max_ratio=None, single_threaded=False, **options):
    """Compare with ``np.median``, which uses one thread; ``fuse`` uses all by default."""
    task = partial(fuse, batch, diameter, **options)
    return Job(
        "fuse, per case, one thread" if single_threaded else "fuse, per case",
        f"{batch.shape[1]} votes, {name}",
        partial(_run_single_threaded, task) if single_threaded else task,
        {"np.median": partial(np.median, batch, axis=1)},
        results_match=None,
        min_speedup=max_ratio and 1 / max_ratio,
        max_megabytes=2 * batch.nbytes / 2**20 if not options else None,
        batch_size=len(batch),
    )


def _generate_batch_jobs(rng):
    for n, max_ratio in MAX_RATIOS_TO_MEDIAN.items():
        for name, spread in SPREADS.items():
            batch = _sample_votes(rng, 1_000_000 // n, n, spread)
            yield _make_median_job(f"{name} floats", batch, DIAMETER, max_ratio)
            yield _make_median_job(f"{name} pixels", batch.round(), DIAMETER, max_ratio)
            if name == "loose":
                yield _make_median_job("loose floats", batch, DIAMETER, single_threaded=True)
    for name, spread in SPREADS.items():
        batch = _sample_votes(rng, 100_000, 9, spread, 10).round()
        yield _make_median_job(f"{name} pixels, d = 10", batch, 10, 3)
    yield _make_median_job("1,000,000 cases", _sample_votes(rng, 1_000_000, 9), DIAMETER, 1)
    yield _make_median_job("float32", _sample_votes(rng, 200_000, 9).astype(np.float32), DIAMETER)
    yield _make_median_job("loose floats", _sample_votes(rng, 10_000, 100), DIAMETER)
    near_ties = _sample_votes(rng, 5_000, 9, diameter=10).round() * 0.1
    yield Job(
        "fuse, per case", "9 votes, pixels times 0.1", partial(fuse, near_ties, 1), batch_size=5_000
    )
    text = _sample_votes(rng, 2_000, 9).astype(str)
    yield Job("fuse, per case", "9 votes, as text", partial(fuse, text, DIAMETER), batch_size=2_000)


def _generate_1d_and_3d_jobs(rng):
    for ndim, setting, max_ratio in (1, "on a line", 1), (3, "in space", 5):
        for name, spread in SPREADS.items():
            batch = _sample_votes(rng, 100_000, 9, spread, ndim=ndim)
            yield _make_median_job(f"{name} floats {setting}", batch, DIAMETER, max_ratio)
            if name == "loose":
                floats = f"loose floats {setting}"
                yield _make_median_job(floats, batch, DIAMETER, single_threaded=True)
                pixels = f"loose pixels {setting}"
                yield _make_median_job(pixels, batch.round(), DIAMETER, max_ratio)
        batch = _sample_votes(rng, 100_000, 9, diameter=10, ndim=ndim).round()
        yield _make_median_job(f"loose pixels {setting}, d = 10", batch, 10)
    (line,) = _sample_votes(rng, 1, 10**6, ndim=1)
    yield Job("fuse", "1,000,000 votes on a line", partial(fuse, line, DIAMETER))
    for n, seconds in {100: 0.1, MAX_VOTES_3D: None}.items():
        shell = rng.normal(size=(n, 3))  # most pairs are neighbors, but groups are small
        shell *= 0.51 * DIAMETER / np.linalg.norm(shell, axis=1, keepdims=True)
        (loose,) = _sample_votes(rng, 1, n, ndim=3)
        for name, votes in {"loose": loose, "on a shell": shell}.items():
            task = partial(fuse, votes, DIAMETER)
            yield Job("fuse", f"{n} votes in space, {name}", task, max_seconds=seconds)


def _generate_option_jobs(rng):
    batch = _sample_votes(rng, 100_000, 9).round()
    diameters = rng.uniform(150, 220, len(batch))
    yield _make_median_job("a diameter for each case", batch, diameters)
    yield _make_median_job("with a spacing", batch, DIAMETER, spacing=(0.8, 1.2))
    yield _make_median_job("integer weights", batch, DIAMETER, weights=rng.integers(1, 9, 9))
    weights = rng.random((100_000, 9))
    yield _make_median_job("a float weight for each vote", batch, DIAMETER, weights=weights)


def _generate_baseline_jobs(rng):
    for n in MAX_RATIOS_TO_MEDIAN:
        batch = _sample_votes(rng, 200, n)
        name = "fuse, per case"
        size = f"{n} votes, 200 cases"
        task = partial(_compute_supports, batch)
        dbscan = {"DBSCAN": partial(_fuse_with_dbscan, batch)}
        yield Job(name, size, task, dbscan, None, min_speedup=2, batch_size=200)
        if n < 10:  # 25 votes have 33 million subsets
            enumeration = {"all subsets": partial(_compute_supports_by_subsets, batch)}
            yield Job(name, size, task, enumeration, min_speedup=2, batch_size=200)


def _generate_single_case_jobs(rng):
    (votes,) = _sample_votes(rng, 1, 6)
    for name, points in {"array": votes, "lists": votes.tolist()}.items():
        yield Job("fuse", f"6 votes, {name}", partial(fuse, points, DIAMETER), max_seconds=20e-6)
    for n, seconds in {100: None, 1_000: 5e-3, 10_000: None, 100_000: 1}.items():
        for name, spread in SPREADS.items():
            task = partial(fuse, _sample_votes(rng, 1, n, spread)[0], DIAMETER)
            curve = ("disc vote, one case", n) if name == "loose" else None
            yield Job(
                "fuse", f"{n:,} votes, {name}", task, max_seconds=seconds, plot_position=curve
            )
    (votes,) = _sample_votes(rng, 1, 10**6)
    yield Job("fuse", "1,000,000 votes, loose", partial(fuse, votes, DIAMETER))


def _make_circle(n, diameter):
    angles = np.arange(n) * 2 * np.pi / n
    return diameter / 2 * np.c_[np.cos(angles), np.sin(angles)]


def _make_grid(side):
    return np.indices((side, side)).reshape(2, -1).T


def _assert_limit_error(points, diameter):
    try:
        fuse(points, diameter)
    except LimitError:
        return
    raise AssertionError("expected fuse to raise LimitError")


def _generate_degenerate_jobs(rng):
    for size, points in {
        "100,000 equal votes": np.full((100_000, 2), rng.random()),
        "100,000 votes far apart": rng.uniform(0, 1e9, (100_000, 2)),
        "1,000 votes on a wider circle": _make_circle(1_000, 15),
        "60 floats on the disc's boundary": _make_circle(60, 10),
        "a grid of 100 x 100": _make_grid(100),
    }.items():
        yield Job("fuse, d = 10", size, partial(fuse, points, 10))
    task = partial(_assert_limit_error, _make_circle(1_000, 10), 10)
    yield Job("fuse, LimitError", "1,000 floats on the boundary", task)
    task = partial(_assert_limit_error, _make_grid(316), DIAMETER)
    yield Job("fuse, LimitError", "a grid of 316 x 316, d = 184", task)


def _make_process(script, use_cache):
    if not use_cache:
        empty_cache = "d = tempfile.TemporaryDirectory(); os.environ['NUMBA_CACHE_DIR'] = d.name"
        script = f"import os, tempfile; {empty_cache}; {script}"
    return Process([sys.executable, "-c", script])


def _generate_startup_jobs():
    format_fuse_script = "import exactvote, numpy; exactvote.fuse(numpy.zeros({}), 1)".format
    arguments = ["analyze", str(EXAMPLE_PATH), "--diameter", "40"]
    analyze_script = f"from exactvote.cli.main import main; raise SystemExit(main({arguments}))"
    name = "nothing compiled, in a new process"
    yield Job(
        name, "analyze the example points", _make_process(analyze_script, False), max_seconds=3
    )
    yield Job(name, "fuse 6 votes", _make_process(format_fuse_script((6, 2)), False), max_seconds=3)
    batch_script = format_fuse_script((10_000, 6, 2))
    yield Job(name, "fuse 10,000 cases: compiles", _make_process(batch_script, False))
    task = _make_process(batch_script, True)
    yield Job("compiled before, in a new process", "fuse 10,000 cases", task, max_seconds=1.5)


def _generate_scoring_and_simulation_jobs(rng):
    for diameter in DIAMETER, 10:
        batch = _sample_votes(rng, 1_500, 13, diameter=diameter).round()
        task = partial(score_voter_subsets, batch[:, 1:], batch[:, 0], diameter, diameter / 2)
        yield Job(
            "all subsets scored", f"12 voters, 1,500 cases, d = {diameter}", task, max_seconds=5
        )
    for n, trials in (3, 100), (9, 10_000), (9, 100_000):
        task = partial(simulate_profile, n, DIAMETER, IMAGE_SIZE, trials)
        yield Job("simulate_profile", f"n = {n}, {trials:,} trials", task)


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the benchmarks on points, with inputs generated from ``seed``."""
    # Each job runs in a forked process, which inherits the kernels loaded here.
    with patch.object(jit, "COMPILE_THRESHOLD", -1):
        for ndim in 1, 2, 3:
            for n in 6, 64:
                fuse(np.full((n, ndim), 1, np.float32), 1)
        fuse(_make_circle(12, 10), 10)
        score_voter_subsets(_make_circle(3, 1), [(0, 0)], 1, 1)
    rng = np.random.default_rng(seed)
    yield from _generate_batch_jobs(rng)
    yield from _generate_option_jobs(rng)
    yield from _generate_baseline_jobs(rng)
    yield from _generate_single_case_jobs(rng)
    yield from _generate_degenerate_jobs(rng)
    yield from _generate_1d_and_3d_jobs(rng)
    yield from _generate_scoring_and_simulation_jobs(rng)
    yield from _generate_startup_jobs()
