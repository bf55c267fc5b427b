"""Tables with given margins, extremal tables, adding a voter, and the papers."""

import os
import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np

import exactvote as ev

from .harness import Job, build_command
from .inputs import PROFILE_FACTORIES, draw_accuracies

TABLE_PROFILES = PROFILE_FACTORIES | {
    "pairs": lambda n, _: ev.Profile(Fraction(k // 2, n // 2) for k in range(n + 1))
}
SPREADS = {"uniform": 0, "widely spread": 2, "nearly triangular": 200}


def generate_margins(size: int, shape: str, seed: int) -> tuple[list[int], list[int]]:
    """Return the margins of a random square table of this ``size``, ``shape`` and ``seed``."""
    rng = np.random.default_rng(seed)
    if shape == "triangular":
        return (rng.permutation(size) + 1).tolist(), (rng.permutation(size) + 1).tolist()
    column_effects = rng.normal(size=size)
    rows = []
    columns = np.zeros(size, int)
    for row_effect in rng.normal(size=size):
        row = SPREADS[shape] * (row_effect + column_effects) > rng.normal(size=size)
        rows.append(int(row.sum()))
        columns += row
    return rows, columns.tolist()


def build_array(rows: list[int], columns: list[int]) -> np.ndarray:
    """Return a table with the sums ``rows`` and ``columns``, as an array."""
    return ev.gale_ryser(rows, columns).to_numpy()


def has_same_margins(array: np.ndarray, graph: nx.Graph) -> bool:
    """Return whether the margins of ``array`` are the degrees of the bipartite ``graph``."""
    degrees = [graph.degree[node] for node in range(len(graph))]
    return [*array.sum(axis=1), *array.sum(axis=0)] == degrees


def generate_margin_jobs(seed: int) -> Iterator[Job]:
    """Yield the jobs for tables with given margins, which ``seed`` determines."""
    sizes = [(size, "uniform") for size in (10, 100, 150, 10_000)] + [(100, "triangular")]
    for size, shape in sorted([*sizes, *((1_000, shape) for shape in (*SPREADS, "triangular"))]):
        sums = generate_margins(size, shape, seed)
        job = Job(
            "gale_ryser, array included", f"{size:,} square, {shape}", partial(build_array, *sums)
        )
        if size <= 1_000:
            baseline = partial(nx.bipartite.havel_hakimi_graph, *sums, create_using=nx.Graph)
            job.baselines = {"Havel-Hakimi": baseline}
            job.results_match = has_same_margins
            job.min_speedup = 2 if size > 110 else None  # below that, networkx's flow dominates
        yield job
    rng = random.Random(seed)
    for size in (10_000, 100_000):
        sums = [rng.randrange(size // 4, size // 2) for _ in range(size)]
        yield Job("gale_ryser, as runs", f"{size:,} square", partial(ev.gale_ryser, sums, sums))
        yield Job("conjugate", f"{size:,} sums", partial(ev.conjugate, sums))
        yield Job("is_majorized", f"{size:,} sums", partial(ev.is_majorized, sums, sums))


def solve_min_and_max(
    profile: ev.Profile, rows: list[int], t: int, objective: str = "sum"
) -> list[Fraction]:
    """Return the min and max ``objective`` of ``profile`` for sums ``rows`` and ``t`` columns."""
    results = [ev.extremal_table(profile, rows, t, goal, objective) for goal in ("min", "max")]
    assert all(result.table.shape == (len(rows), t) for result in results)
    return [result.value for result in results]


def solve_by_dynamic_program(profile: ev.Profile, rows: list[int], t: int) -> list[Fraction]:
    """Return the min and max sum of ``profile`` over ``t`` columns with the total of ``rows``."""
    scores, denominator = profile.scaled
    total = sum(rows)
    values = []
    for select_best in (min, max):
        optima = [0]
        for _ in range(t):
            optima = [
                select_best(
                    optima[s - k] + w for k, w in enumerate(scores) if 0 <= s - k < len(optima)
                )
                for s in range(min(total, len(optima) - 1 + profile.n) + 1)
            ]
        values.append(Fraction(optima[total], denominator))
    return values


def generate_extremal_jobs(rng: random.Random) -> Iterator[Job]:
    """Yield the jobs for extremal tables, with inputs from ``rng``."""

    def build_job(shape: str, n: int, t: int, is_equal: bool, objective: str = "sum") -> Job:
        rows = [rng.randrange(t * 3 // 10, t * 9 // 10) for _ in range(n)]
        profile = TABLE_PROFILES[shape](n, rng)
        arguments = profile, rows[:1] * n if is_equal else rows, t
        name = f"extremal_table, min and max {objective}, {'equal' if is_equal else 'unequal'} rows"
        job = Job(
            name, f"{n:,} x {t:,}, {shape}", partial(solve_min_and_max, *arguments, objective)
        )
        if is_equal and t <= 100:
            job.baselines = {"naive dynamic program": partial(solve_by_dynamic_program, *arguments)}
            job.min_speedup = 2
        return job

    yield build_job("random", 9, 100, is_equal=True)
    for shape in TABLE_PROFILES:
        yield replace(build_job(shape, 25, 10**9, is_equal=True), max_seconds=1)
        yield replace(build_job(shape, 12, 1_200, is_equal=False), max_seconds=2)
    for shape in ("random", "rising", "S-shaped", "zigzag"):
        yield build_job(shape, 250, 10**9, is_equal=True)
        yield build_job(shape, 120, 12_000, is_equal=False)
        yield build_job(shape, 25, 100_000, is_equal=True, objective="product")
    yield build_job("random", 1_000, 10**9, is_equal=True)
    yield build_job("random", 250, 1_000_000, is_equal=True, objective="product")


def generate_proof_jobs(rng: random.Random) -> Iterator[Job]:
    """Yield the jobs that build witnesses and verify certificates, with inputs from ``rng``."""
    for shape in ("majority", "convex"):
        arguments = PROFILE_FACTORIES[shape](109, rng), draw_accuracies(109, rng)
        yield Job(
            "witness by flow",
            f"n = 109, {shape}",
            lambda arguments=arguments: ev.bounds(*arguments).max.witness,
            max_seconds=0.03 if shape == "majority" else 0.15,
        )
    for n, t, is_equal, objective in [
        (25, 10**9, True, "sum"),
        (250, 10**9, True, "sum"),
        (12, 1_200, False, "sum"),
        (120, 12_000, False, "sum"),
        (25, 100_000, True, "product"),
    ]:
        rows = [rng.randrange(t * 3 // 10, t * 9 // 10) for _ in range(n)]
        profile = PROFILE_FACTORIES["S-shaped"](n, rng)
        result = ev.extremal_table(profile, rows[:1] * n if is_equal else rows, t, "max", objective)
        size = f"{n:,} x {t:,}, {objective}, {'equal' if is_equal else 'unequal'} rows"
        yield Job("verify, a table", size, partial(ev.verify, result.certificate()), max_seconds=1)


def compute_extension(
    profile: ev.Profile, voters: list[Fraction]
) -> list[tuple[Fraction, Fraction]]:
    """Return each accuracy range when a voter is added to ``voters`` under ``profile``."""
    result = ev.extend(profile, voters, "0.8")
    return [
        result.independent,
        result.dependent_min,
        result.dependent_max,
        result.free_min,
        result.free_max,
    ]


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield every job of this suite, with inputs that ``seed`` determines."""
    rng = random.Random(seed)
    yield from generate_margin_jobs(seed)
    yield from generate_extremal_jobs(rng)
    yield from generate_proof_jobs(rng)
    for n in (6, 100, 1_000, 10_000):
        arguments = PROFILE_FACTORIES["rising"](n, rng), draw_accuracies(n, rng)
        yield Job("extend, every case", f"n = {n:,}", partial(compute_extension, *arguments))

    equal_command = build_command("table", rng.randrange(10**9), "--voters", 25, "--cases", 10**9)
    yield Job("exactvote table", "25 x 1,000,000,000", equal_command, max_seconds=1)
    unequal_command = build_command(
        "table", *(rng.randrange(1_200) for _ in range(12)), "--cases", 1_200
    )
    yield Job("exactvote table", "12 x 1,200, unequal rows", unequal_command, max_seconds=2)
    rows, columns = generate_margins(1_000, "uniform", seed)
    margins_command = build_command("table", *rows, "--columns", *columns, "--csv", os.devnull)
    yield Job("exactvote table --columns --csv", "1,000 square", margins_command)
    for n in (6, 1_000):
        extend_command = build_command("extend", *draw_accuracies(n, rng), "--newcomer", 0.8)
        yield Job("exactvote extend", f"n = {n:,}", extend_command)
    yield Job("exactvote paper", "both papers", build_command("paper"))
