"""Time one job and its baselines, in a separate process that isolates its peak memory."""

import ctypes
import multiprocessing
import operator
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MIN_TOTAL_SECONDS = 0.5
SINGLE_RUN_SECONDS = 3

_LAUNCHER_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class BaselineError(Exception):
    """A baseline failed or timed out on a job that has a solution."""


@dataclass
class Job:
    """One benchmark. Its inputs are built in advance, so that the callables time only the work."""

    name: str
    size: str
    function: Callable[[], Any]
    baselines: dict[str, Callable[[], Any]] = field(default_factory=dict)
    """Other implementations, by name."""
    results_match: Callable[[Any, Any], bool] | None = operator.eq
    """Compares exactvote's result with a baseline's. None if they solve different problems."""
    min_speedup: float | None = None
    """Target: the minimum ratio of the fastest baseline's time to exactvote's."""
    max_seconds: float | None = None
    """Target: the maximum time."""
    max_megabytes: float | None = None
    """Target: the maximum peak memory."""
    batch_size: int = 1
    """The divisor of the reported times, such as the number of cases in a batch."""
    plot_position: tuple[str, int] | None = None
    """The panel title and the n at which this job appears in the plot of time against n."""


@dataclass
class Timing:
    """The measurements of one job."""

    elapsed_seconds: float
    peak_megabytes: float
    baseline_seconds: dict[str, float] = field(default_factory=dict)
    mismatched_baselines: list[str] = field(default_factory=list)
    failed_baselines: list[str] = field(default_factory=list)


@dataclass
class Process:
    """A program to time, including its start-up. Calling it returns its standard output."""

    argv: list[str]
    expected_status: int = 0
    """The expected exit status."""

    def __call__(self) -> str:
        result = subprocess.run(self.argv, capture_output=True, text=True, check=False)
        if result.returncode != self.expected_status:
            raise RuntimeError(f"{self.argv} exited with {result.returncode}: {result.stderr}")
        return result.stdout

    def measure_megabytes(self) -> float:
        """Return the peak memory. A child inherits its parent's peak, so use a small launcher."""
        return int(Process([sys.executable, "-S", "-c", _LAUNCHER_SCRIPT, *self.argv])()) / 1024


def build_command(*arguments: object) -> Process:
    """Return the process of the ``exactvote`` command with ``arguments``."""
    return Process([str(Path(sys.executable).with_name("exactvote")), *map(str, arguments)])


def run_job(job: Job) -> Timing:
    """Measure ``job`` in a forked process."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=lambda: sender.send(_measure_job(job)))
    process.start()
    sender.close()
    try:
        return receiver.recv()
    finally:
        process.join()


def _measure_job(job: Job) -> Timing:
    ctypes.CDLL(None).malloc_trim(0)  # memory freed by the parent would be reused uncounted
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    initial_megabytes = _read_peak_megabytes()
    seconds, result = _measure_min_time(job.function)
    if isinstance(job.function, Process):
        megabytes = job.function.measure_megabytes()
    else:
        megabytes = _read_peak_megabytes() - initial_megabytes
    timing = Timing(seconds / job.batch_size, megabytes)
    for name, baseline in job.baselines.items():
        try:
            seconds, expected = _measure_min_time(baseline)
        except BaselineError:
            timing.failed_baselines.append(name)
            continue
        timing.baseline_seconds[name] = seconds / job.batch_size
        if job.results_match and not job.results_match(result, expected):
            timing.mismatched_baselines.append(name)
    return timing


def _measure_min_time(function: Callable[[], Any]) -> tuple[float, Any]:
    """Return the minimum wall time over at least two runs (one if slow), and the result."""
    times: list[float] = []
    while sum(times) < (SINGLE_RUN_SECONDS if len(times) < 2 else MIN_TOTAL_SECONDS):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def _read_peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
