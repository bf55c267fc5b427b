"""Both bounds with all pairs or with weights. The reference solvers get the full 2^n LP."""

import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import exactvote as ev

from .bounds import are_bounds_equal, build_command_solvers, build_full_lp
from .harness import Job
from .inputs import PROFILE_FACTORIES, draw_accuracies

TARGET_SPEEDUPS = {12: 2, 14: 4, 16: 10}
WEIGHTED_SECONDS = {50: 1, 100: 3}


def _simulate_joint(n: int, case_count: int, rng: random.Random) -> ev.Joint:
    """Sample ``case_count`` cases from ``rng``, for ``n`` voters in a one-factor probit model."""
    parameters = [(rng.uniform(0, 1.2), rng.uniform(0.2, 1.2)) for _ in range(n)]
    factors = [rng.gauss(0, 1) for _ in range(case_count)]
    return ev.Joint.from_rows(
        [rng.gauss(intercept + loading * factor, 1) > 0 for intercept, loading in parameters]
        for factor in factors
    )


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the jobs, with random inputs from ``seed``."""
    yield from _generate_pair_jobs(random.Random(seed))
    yield from _generate_weight_jobs(random.Random(seed))


def _generate_weight_jobs(rng: random.Random) -> Iterator[Job]:
    for n, seconds in WEIGHTED_SECONDS.items():
        for shape in ("majority", "S-shaped"):
            # With few distinct weights, the split-voter relaxation is not tight.
            for name, choices in ("weights to 100", range(1, 101)), ("weights 3 and 100", (3, 100)):
                weights = [rng.choice(choices) for _ in range(n)]
                profile = PROFILE_FACTORIES[shape](sum(weights), rng)
                solve = partial(ev.bounds, profile, draw_accuracies(n, rng), weights=weights)
                yield Job(f"bounds with {name}, {shape}", f"n = {n}", solve, max_seconds=seconds)


def _generate_pair_jobs(rng: random.Random) -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as directory:
        for n in (*TARGET_SPEEDUPS, 20, 22):
            for shape in ("majority", "random"):
                profile = PROFILE_FACTORIES[shape](n, rng)
                joint = _simulate_joint(n, 1_000, rng)
                solve = partial(ev.bounds, profile, joint.accuracies, joint.pairs)
                job = Job(
                    f"bounds with pairs, {shape}", f"n = {n}", solve, results_match=are_bounds_equal
                )
                job.plot_position = ("bounds with pairs", n) if shape == "majority" else None
                if n in TARGET_SPEEDUPS:
                    probabilities = [*joint.accuracies, *joint.pairs.values()]
                    build = partial(build_full_lp, pairs=list(joint.pairs))
                    job.baselines = build_command_solvers(
                        build, profile, probabilities, Path(directory)
                    )
                    job.min_speedup = TARGET_SPEEDUPS[n]
                elif n == 20:
                    job.max_seconds = 60
                    job.max_megabytes = 2_000
                yield job
