"""Profiles, joint distributions and the accuracy of independent voters."""

import math
import random
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from scipy.stats import poisson_binom

import exactvote as ev

from .harness import Job
from .inputs import PROFILE_FACTORIES, draw_accuracies


def compute_by_recurrence(profile: ev.Profile, accuracies: list[Fraction]) -> Fraction:
    """Return the accuracy of ``profile`` for ``accuracies`` by the textbook recurrence."""
    masses = [Fraction(1)]
    for p in accuracies:
        pairs = zip([*masses, 0], [0, *masses], strict=True)
        masses = [mass * (1 - p) + shifted * p for mass, shifted in pairs]
    return sum(value * mass for value, mass in zip(profile, masses, strict=True))


def compute_in_floats(profile: ev.Profile, accuracies: list[Fraction]) -> float:
    """Return the accuracy of ``profile`` for ``accuracies`` in floating point, by scipy."""
    masses = poisson_binom.pmf(np.arange(len(profile)), np.array(accuracies, float))
    return float(masses @ np.array(profile, float))


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the jobs, with inputs generated from ``seed``."""
    rng = random.Random(seed)
    for n, digits in ((6, 3), (30, 3), (100, 3), (300, 3), (1_000, 3), (10_000, 3), (1_000, 30)):
        arguments = PROFILE_FACTORIES["random"](n, rng), draw_accuracies(n, rng, digits)
        size = f"n = {n:,}, {digits} digits"
        function = partial(ev.accuracy, *arguments)
        job = Job("accuracy", size, function)
        if (n, digits) == (1_000, 3):
            job.max_seconds = 0.1
        if n <= 300:
            job.baselines = {"Fraction recurrence": partial(compute_by_recurrence, *arguments)}
            job.min_speedup = 2
        if digits == 3:
            job.plot_position = ("accuracy of independent voters", n)
        yield job
        if (n, digits) in ((100, 3), (1_000, 3)):
            baselines = {"poisson_binom": partial(compute_in_floats, *arguments)}
            yield Job(
                "accuracy, beside floats", size, function, baselines, results_match=math.isclose
            )
    for n in (10_000, 100_000):
        arguments = ev.Profile.majority(n), draw_accuracies(n, rng)
        yield Job("accuracy_enclosure", f"n = {n:,}", partial(ev.accuracy_enclosure, *arguments))
    for n, rivals, limit in ((101, 1_000, 0.5), (500, 1_000, 2), (500, 10**12, 3)):
        function = partial(ev.Profile.plurality, n, rivals)
        yield Job("Profile.plurality", f"n = {n}, {rivals:,} rivals", function, max_seconds=limit)
    for n in (30, 300):
        yield Job("Profile.game", f"n = {n}", partial(ev.Profile.game, n))
    for case_count in (10_000, 100_000):
        rows = np.random.default_rng(seed).random((case_count, 40)) < 0.7
        yield Job(
            "Joint.from_rows with pairs",
            f"{case_count:,} x 40",
            lambda rows=rows: ev.Joint.from_rows(rows).pairs,
        )
    for n in (2_000, 20_000):
        weights = {rng.getrandbits(n): 1 for _ in range(1_000)}
        yield Job(
            "Joint.accuracies",
            f"1,000 x {n:,}",
            lambda n=n, weights=weights: ev.Joint.from_masks(n, weights).accuracies,
            max_seconds=n / 200_000,
        )
