"""Time every public function and command, and print a Markdown table for each suite."""

import argparse
import importlib
import random

from .harness import Job, Timing, run_job
lazy from .plot import plot_timings

SUITES = [
    "model",
    "bounds",
    "lp",
    "pairs",
    "tables",
    "points",
    "votes",
    "rules",
    "reading",
    "audit",
    "coq",
    "theorems",
    "report",
]


def format_duration(seconds: float) -> str:
    """Return ``seconds`` to three significant digits, in the largest unit that fits."""
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 0.9995:  # rounds to 1
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def format_row(job: Job, timing: Timing) -> tuple[str, bool]:
    """Return the table row of ``job``, and whether ``timing`` meets all its targets."""
    speedup = min(timing.baseline_seconds.values(), default=0) / timing.elapsed_seconds
    targets = {}
    if job.min_speedup:
        targets[f"{job.min_speedup:.3g}x"] = speedup >= job.min_speedup
    if job.max_seconds:
        targets[format_duration(job.max_seconds)] = timing.elapsed_seconds <= job.max_seconds
    if job.max_megabytes:
        targets[f"{job.max_megabytes:,.0f} MB"] = timing.peak_megabytes <= job.max_megabytes
    targets |= {f"agreement with {name}": False for name in timing.mismatched_baselines}
    baselines = [f"{name} {format_duration(t)}" for name, t in timing.baseline_seconds.items()]
    baselines += [f"{name} failed" for name in timing.failed_baselines]
    cells = [
        job.name,
        job.size,
        format_duration(timing.elapsed_seconds),
        f"{timing.peak_megabytes:,.0f}",
        ", ".join(baselines),
        f"{speedup:,.{0 if speedup >= 10 else 2}f}x" if speedup else "",
        ", ".join(text if is_met else f"**{text} missed**" for text, is_met in targets.items()),
    ]
    return f"| {' | '.join(cells)} |", all(targets.values())


def run_benchmarks() -> int:
    """Run the suites on the command line; return 1 if a job misses a target, and 0 otherwise."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, help=", ".join(SUITES))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: random")
    parser.add_argument("--only", default="", help="run the jobs whose name or size contains this")
    parser.add_argument("--plot", metavar="FILE", help="plot time against n")
    args = parser.parse_args()
    print(f"Seed {args.seed}.")
    failure_count = 0
    plotted_timings = []
    for suite in args.suites:
        print(f"\n### {suite}\n\n| Job | Size | Time | MB | Peers | Speed-up | Target |")
        print("|---" * 7 + "|", flush=True)
        for job in importlib.import_module(f".{suite}", __package__).generate_jobs(args.seed):
            if args.only in f"{job.name} {job.size}":
                timing = run_job(job)
                row, meets_targets = format_row(job, timing)
                if job.plot_position:
                    plotted_timings.append((*job.plot_position, timing))
                failure_count += not meets_targets
                print(row, flush=True)
    if args.plot:
        plot_timings(plotted_timings, args.plot)
    return 1 if failure_count else 0


if __name__ == "__main__":
    raise SystemExit(run_benchmarks())
