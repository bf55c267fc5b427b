"""Both bounds, compared with QSopt_ex and GLPK, which solve one linear program per bound.

exactvote is timed from a ``Profile`` and a list of fractions to the two exact values; witnesses and
duals have separate jobs. The reference solvers receive a prebuilt LP in integers. A command's time
includes start-up and reading its file. The GLPK library's time includes building its model once,
and ``glp_simplex`` and ``glp_exact`` for each bound, in the fastest formulation and settings.
"""

import json
import math
import random
import tempfile
import timeit
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, product
from pathlib import Path
from typing import Any

import exactvote as ev

from . import mps
from .harness import BaselineError, Job, build_command
from .inputs import PROFILE_FACTORIES, draw_accuracies

type Builder = Callable[[list[int], list[int]], mps.LinearProgram]
"""Builds an LP from integer costs and right-hand sides, since GLPK perturbs decimals. Its optimum
is the bound times both common denominators."""

MAIN_SHAPES = ("majority", "S-shaped", "zigzag")
# GLPK is closest with few voters and on a flat profile. At n = 10,000 other shapes take it seconds.
SHAPES = {
    6: PROFILE_FACTORIES,
    16: MAIN_SHAPES,
    100: PROFILE_FACTORIES,
    1_000: MAIN_SHAPES,
    10_000: ("flat",),
}
CORRELATION_SECONDS = {100: None, 1_000: 0.1, 10_000: 1, 100_000: 10}


def build_full_lp(
    costs: list[int], rhs: list[int], pairs: Sequence[tuple[int, int]] = ()
) -> mps.LinearProgram:
    """Return the journal article's LP for ``costs``; ``rhs`` is the mass, voters and ``pairs``."""
    n = len(costs) - 1
    masks = [0, *(1 << i for i in range(n)), *(1 << i | 1 << j for i, j in pairs)]
    patterns = range(1 << n)
    return mps.LinearProgram(
        costs=[costs[pattern.bit_count()] for pattern in patterns],
        rows=[{pattern: 1 for pattern in patterns if pattern & mask == mask} for mask in masks],
        row_bounds=[(value, value) for value in rhs],
        bounds=[(0, None)] * len(patterns),
    )


def _build_reduced_lp(costs: list[int], rhs: list[int]) -> mps.LinearProgram:
    """Return the reduced LP in the formulation that the reference solvers solve fastest.

    The variables are V_j = sum of d_k min(k, j) for j = 0..n, and the total mass. Each d_k is
    a second difference of them.
    """
    total, *numerators = rhs
    n = len(numerators)
    sums = list(accumulate(sorted(numerators, reverse=True)))
    masses = [
        {n + 1: 1, 1: -1},
        *({k - 1: -1, k: 2, k + 1: -1} for k in range(1, n)),
        {n - 1: -1, n: 1},
    ]
    objective = [0] * (n + 2)
    for cost, mass in zip(costs, masses, strict=True):
        for j, entry in mass.items():
            objective[j] += cost * entry
    bounds = [(0, 0), *((s, None) for s in sums[:-1]), (sums[-1], sums[-1]), (total, total)]
    return mps.LinearProgram(objective, masses, [(0, None)] * (n + 1), bounds)


def _build_moment_lp(costs: list[int], rhs: list[int]) -> mps.LinearProgram:
    """``rhs[-1]`` is the sum of d_k C(k, 2), which equals (n - 1) V_n minus the other V_j."""
    n = len(costs) - 1
    program = _build_reduced_lp(costs, rhs[:-1])
    program.rows.append(dict.fromkeys(range(1, n), -1) | {n: n - 1})
    program.row_bounds.append((rhs[-1], rhs[-1]))
    return program


def _scale_rhs(values: list[Fraction]) -> list[int]:
    """Return the numerators of the total mass and of ``values``, over a common denominator."""
    denominator = math.lcm(*(value.denominator for value in values))
    return [denominator, *(int(value * denominator) for value in values)]


def _select_library_solver(
    builders: Sequence[Builder], profile: ev.Profile, values: list[Fraction]
) -> dict[str, Any]:
    """Time GLPK's library on each formulation and setting, and return the fastest as a callable."""
    costs, cost_denominator = profile.scaled
    rhs = _scale_rhs(values)
    # From 1,000 voters, where trials are slow, only these two settings are ever the fastest.
    settings = product((False, True), repeat=2) if profile.n < 1_000 else [(0, 1), (1, 0)]
    programs = [build(list(costs), rhs) for build in builders]

    def solve_bounds(program: mps.LinearProgram, setting: tuple[bool, bool]) -> list[float]:
        optima = mps.solve_with_glpk_library(program, *setting)
        return [optimum / (rhs[0] * cost_denominator) for optimum in optima]

    def measure_seconds(solve: Callable[[], Any]) -> float:
        try:
            return min(timeit.repeat(solve, number=1, repeat=1 + min(500 // profile.n, 20)))
        except BaselineError:
            return math.inf

    candidates = [partial(solve_bounds, *arguments) for arguments in product(programs, settings)]
    return {"GLPK library": min(candidates, key=measure_seconds)}


def build_command_solvers(
    build: Builder, profile: ev.Profile, values: list[Fraction], directory: Path
) -> dict[str, Any]:
    """Return callables that run each solver's command on both LPs.

    ``build`` makes the LPs for ``profile`` and ``values``, which are written to ``directory`` now.
    """
    costs, cost_denominator = profile.scaled
    rhs = _scale_rhs(values)
    paths = {
        sign: mps.write_mps(build([sign * cost for cost in costs], rhs), directory / f"{sign}.mps")
        for sign in (1, -1)
    }

    def solve_bounds(solve: Callable[[Path, Path], Any]) -> list[Any]:
        optima = {sign: solve(path, directory) for sign, path in paths.items()}
        if None in optima.values():
            raise BaselineError
        return [sign * optimum / (rhs[0] * cost_denominator) for sign, optimum in optima.items()]

    return {
        "QSopt_ex": partial(solve_bounds, mps.solve_with_qsopt),
        "GLPK": partial(solve_bounds, mps.solve_with_glpk),
    }


def are_bounds_equal(result: ev.Bounds | ev.Audit, expected: list[Any]) -> bool:
    """Return whether ``result`` has the minimum and maximum in ``expected``."""
    return all(map(mps.is_same_value, (result.min.value, result.max.value), expected, strict=False))


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the jobs, with random inputs from ``seed``."""
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as directory:
        yield from _generate_comparison_jobs(rng, Path(directory))
        yield from _generate_large_jobs(rng)
        yield from _generate_correlation_jobs(rng, Path(directory))
        yield from _generate_range_and_moment_jobs(rng)
        yield from _generate_certificate_jobs(rng)
        yield from _generate_command_jobs(rng, Path(directory))


def _generate_comparison_jobs(rng: random.Random, directory: Path) -> Iterator[Job]:
    for n, shapes in SHAPES.items():
        for shape in shapes:
            profile = PROFILE_FACTORIES[shape](n, rng)
            accuracies = draw_accuracies(n, rng)
            solve = partial(ev.bounds, profile, accuracies)
            job = Job(
                f"bounds, {shape}",
                f"n = {n:,}",
                solve,
                results_match=are_bounds_equal,
                min_speedup=2,
            )
            builders = [_build_reduced_lp, build_full_lp] if n < 10 else [_build_reduced_lp]
            job.baselines = _select_library_solver(builders, profile, accuracies)
            if n >= 1_000 or (n == 100 and shape in MAIN_SHAPES):  # otherwise start-up dominates
                solvers = build_command_solvers(_build_reduced_lp, profile, accuracies, directory)
                job.baselines["QSopt_ex"] = solvers["QSopt_ex"]
            if shape == "zigzag":
                job.plot_position = ("both bounds of a zigzag", n)
            yield job


def _generate_large_jobs(rng: random.Random) -> Iterator[Job]:
    n = 100_000
    six_digit_accuracies = draw_accuracies(n, rng, digits=6)
    inputs = [
        (shape, "6 digits", six_digit_accuracies) for shape in (*MAIN_SHAPES, "random", "rounded S")
    ]
    inputs += [
        ("zigzag", "smoothly spaced", [math.sqrt(i / n) for i in range(n)]),
        ("S-shaped", "30 digits", draw_accuracies(1_000, rng, digits=30)),
        ("S-shaped", "unrelated denominators", _sample_unrelated_fractions(1_000, rng)),
    ]
    for shape, description, accuracies in inputs:
        solve = partial(ev.bounds, PROFILE_FACTORIES[shape](len(accuracies), rng), accuracies)
        name = f"bounds, {shape}, {description}"
        yield Job(name, f"n = {len(accuracies):,}", solve, max_seconds=5, max_megabytes=1_000)


def _generate_correlation_jobs(rng: random.Random, directory: Path) -> Iterator[Job]:
    for (n, seconds), shape in product(CORRELATION_SECONDS.items(), ("majority", "S-shaped")):
        profile = PROFILE_FACTORIES[shape](n, rng)
        accuracies = draw_accuracies(n, rng, 3 if n <= 1_000 else 6)
        for correlation in "0.1", "0.45":  # at 0.45, the lower bound on V is active
            solve = partial(ev.bounds, profile, accuracies, correlation=correlation)
            name = f"bounds, correlation {correlation}, {shape}"
            job = Job(
                name, f"n = {n:,}", solve, results_match=are_bounds_equal, max_seconds=seconds
            )
            if n <= 1_000:
                values = [*accuracies, solve().moments[2] * math.comb(n, 2)]
                job.baselines = _select_library_solver([_build_moment_lp], profile, values)
                job.baselines |= build_command_solvers(_build_moment_lp, profile, values, directory)
                job.min_speedup = 2
            if (shape, correlation) == ("S-shaped", "0.1"):
                job.plot_position = ("both bounds with a correlation", n)
            yield job


def _generate_range_and_moment_jobs(rng: random.Random) -> Iterator[Job]:
    half_width = Fraction(1, 50)
    for n, shape in product((100, 10_000), ("majority", "zigzag")):
        ranges = [(p - half_width, p + half_width) for p in draw_accuracies(n, rng)]
        solve = partial(ev.bounds, PROFILE_FACTORIES[shape](n, rng), ranges)
        yield Job(f"bounds, ranges, {shape}", f"n = {n:,}", solve)
    for n in (10, 300):
        profile = PROFILE_FACTORIES["rising"](n, rng)
        accuracies = draw_accuracies(n, rng)
        min_masses = ev.bounds(profile, accuracies).min.law
        nested_masses = ev.bounds(PROFILE_FACTORIES["convex"](n, rng), accuracies).max.law
        masses = [(a + b) / 2 for a, b in zip(min_masses, nested_masses, strict=True)]
        moments = {
            r: sum(d * math.comb(k, r) for k, d in enumerate(masses)) / math.comb(n, r)
            for r in range(2, 6)
        }
        solve = partial(ev.bounds, profile, accuracies, moments=moments)
        yield Job("bounds, four moments, rising", f"n = {n:,}", solve)


def _sample_unrelated_fractions(n: int, rng: random.Random) -> list[Fraction]:
    return [Fraction(rng.randrange(10**5), rng.randrange(10**5, 10**6)) for _ in range(n)]


def _verify_round_trip(
    profile: ev.Profile, accuracies: list[Fraction]
) -> tuple[Fraction, Fraction]:
    return ev.verify(json.loads(json.dumps(ev.bounds(profile, accuracies).certificate())))


def _generate_certificate_jobs(rng: random.Random) -> Iterator[Job]:
    name = "bounds, witness, certificate and verify"
    for n in (10, 1_000, 10_000, 100_000):
        for shape in ("majority", "S-shaped", "rounded S") if n == 10_000 else ("S-shaped",):
            solve = partial(
                _verify_round_trip, PROFILE_FACTORIES[shape](n, rng), draw_accuracies(n, rng)
            )
            yield Job(
                f"{name}, {shape}", f"n = {n:,}", solve, max_seconds=5 if n == 10_000 else None
            )
    solve = partial(
        _verify_round_trip, ev.Profile.majority(1_000), _sample_unrelated_fractions(1_000, rng)
    )
    yield Job(f"{name}, unrelated denominators", "n = 1,000", solve)


def _generate_command_jobs(rng: random.Random, directory: Path) -> Iterator[Job]:
    yield Job("exactvote --help", "", build_command("--help"), max_seconds=0.25)
    list_path = directory / "accuracies.txt"
    certificate_path = directory / "certificate.json"
    for n, seconds in ((6, 0.3), (1_000, None), (100_000, 5)):
        list_path.write_text("\n".join(map(str, draw_accuracies(n, rng))))
        process = build_command("bounds", f"@{list_path}")
        yield Job("exactvote bounds", f"n = {n:,}", process, max_seconds=seconds)
        build_command("bounds", f"@{list_path}", "--certificate", certificate_path)()
        yield Job("exactvote verify", f"n = {n:,}", build_command("verify", certificate_path))
