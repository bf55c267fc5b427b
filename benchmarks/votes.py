"""Benchmarks of measuring, analysing, fusing and selecting, as functions and as commands."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import MajorityVote

from exactvote.data.analysis.analyze import analyze
from exactvote.data.analysis.decisions import decisions
from exactvote.data.analysis.measurement import measure, removal_costs
from exactvote.data.analysis.selection import select
from exactvote.data.votes import Votes

from .harness import Job, build_command

DIAMETER = 40


def _assign_voters(rng, case_count, voter_count, votes_per_case):
    """Return the case and the voter of each vote."""
    step = voter_count // votes_per_case
    offsets = rng.integers(step, size=(case_count, votes_per_case))
    voters = np.arange(votes_per_case) * step + offsets
    return np.repeat(np.arange(case_count), votes_per_case), voters.ravel()


def _format_ids(prefix, indices):
    return np.array([f"{prefix}{i}" for i in range(indices.max() + 1)], object)[indices]


def simulate_label_frame(rng, case_count, voter_count, votes_per_case=None, class_count=10):
    """Simulate labels from ``class_count`` classes with ``rng``, a row per vote.

    Each of ``case_count`` cases gets ``votes_per_case`` of ``voter_count`` voters, by default all.
    """
    case, voter = _assign_voters(rng, case_count, voter_count, votes_per_case or voter_count)
    truth = rng.integers(class_count, size=case_count)[case]
    is_informed = rng.random(len(case)) < rng.uniform(0.3, 0.9, voter_count)[voter]
    label = np.where(is_informed, truth, rng.integers(class_count, size=len(case)))
    columns = {
        "task": _format_ids("c", case),
        "worker": _format_ids("w", voter),
        "label": _format_ids("l", label),
        "truth": _format_ids("l", truth),
    }
    return pd.DataFrame(columns)


def simulate_point_frame(rng, case_count, voter_count, votes_per_case=None, decimals=1):
    """Simulate points rounded to ``decimals`` with ``rng``, a row per vote.

    Each of ``case_count`` cases gets ``votes_per_case`` of ``voter_count`` voters, by default all.
    """
    case, voter = _assign_voters(rng, case_count, voter_count, votes_per_case or voter_count)
    truth = rng.uniform(0, 1200, (case_count, 2))[case]
    inliers = truth + rng.normal(0, 10, truth.shape)
    is_inlier = rng.random((len(case), 1)) < 0.7
    points = np.where(is_inlier, inliers, rng.uniform(0, 1200, inliers.shape))
    coordinates = np.hstack([points, truth]).round(decimals)
    frame = pd.DataFrame(coordinates, columns=["x", "y", "truth_x", "truth_y"])
    return frame.assign(task=_format_ids("c", case), worker=_format_ids("w", voter))


def to_long_layout(frame):
    """Convert the truth columns of ``frame`` to the rows of a voter named "truth"."""
    truth_columns = [name for name in frame if name.startswith("truth")]
    new_names = dict(zip(truth_columns, ["x", "y"] if "x" in frame else ["label"], strict=True))
    truth = frame.drop_duplicates("task")[["task", *truth_columns]].rename(columns=new_names)
    return pd.concat([truth.assign(worker="truth"), frame.drop(columns=truth_columns)])


def to_wide_layout(frame):
    """Pivot ``frame`` to a row per case."""
    table = to_long_layout(frame).pivot(index="task", columns="worker")
    table.columns = [name if axis == "label" else f"{name}_{axis}" for axis, name in table.columns]
    return table.reset_index()


def save_frame(frame, directory):
    """Write ``frame`` as CSV into ``directory`` and return the path."""
    path = Path(directory) / "votes.csv"
    frame.to_csv(path, index=False)
    return path


def _has_same_winners(measured, baseline_labels):
    """crowd-kit breaks ties differently, so only unique winners are compared."""
    labels = np.array(measured.votes.labels)[measured.tally.winners]
    is_equal = labels == baseline_labels[list(measured.votes.cases)].to_numpy()
    return bool(is_equal[measured.tally.ties == 1].all())


def _measure_frame(frame):
    return measure(Votes.from_frame(frame))


def _run_majority_vote(frame):
    return MajorityVote().fit_predict(frame)


def _run_full_analysis(votes, diameter=None):
    """``to_dict`` forces the metrics that are computed lazily."""
    return analyze(votes, diameter).to_dict()


def _generate_crowd_kit_jobs(rng):
    shapes = (100, 5, 5, 3), (10_000, 10, 10, 10), (100_000, 10, 10, 2), (100_000, 5_000, 10, 10)
    for case_count, voter_count, votes_per_case, class_count in shapes:
        frame = simulate_label_frame(rng, case_count, voter_count, votes_per_case, class_count)
        size = f"{len(frame):,} votes, {voter_count:,} voters"
        baselines = {"crowd-kit": partial(_run_majority_vote, frame)}
        run_measure = partial(measure, Votes.from_frame(frame))
        yield Job("measure, labels", size, run_measure, baselines, _has_same_winners, min_speedup=2)
        run_both = partial(_measure_frame, frame)
        yield Job("from_frame and measure", size, run_both, baselines, _has_same_winners)


def _generate_function_jobs(rng):
    kinds = ("labels", simulate_label_frame, None), ("points", simulate_point_frame, DIAMETER)
    for case_count in 100, 10_000, 100_000:
        for kind, simulate, diameter in kinds:
            frame = simulate(rng, case_count, 10)
            votes = Votes.from_frame(frame)
            size = f"{len(frame):,} votes"
            yield Job(f"analyze, {kind}", size, partial(_run_full_analysis, votes, diameter))
            yield Job(f"decisions, {kind}", size, partial(decisions, votes, diameter))
            measured = measure(votes, diameter)
            yield Job(f"removal_costs, {kind}", size, partial(removal_costs, measured))
    for voter_count in 200, 2_000, 20_000:
        votes = Votes.from_frame(simulate_label_frame(rng, 50, voter_count))
        size = f"{voter_count:,} voters, 50 cases"
        yield Job("analyze, dense", size, partial(_run_full_analysis, votes))


def _generate_selection_jobs(rng):
    for class_count in 2, 10:
        votes = Votes.from_frame(simulate_label_frame(rng, 2_000, 20, class_count=class_count))
        size = f"20 voters, 2,000 cases, {class_count} classes"
        yield Job("select, labels", size, partial(select, votes), max_seconds=10)
    votes = Votes.from_frame(simulate_label_frame(rng, 1_000, 100))
    yield Job("select, greedy", "100 voters, 1,000 cases", partial(select, votes))
    for decimals in 0, 2:
        votes = Votes.from_frame(simulate_point_frame(rng, 1_500, 12, decimals=decimals))
        size = f"12 voters, 1,500 cases, {decimals} decimals"
        yield Job("select, points", size, partial(select, votes, DIAMETER), max_seconds=10)


def _generate_command_jobs(rng, directory):
    options = {simulate_label_frame: [], simulate_point_frame: ["--diameter", DIAMETER]}
    for kind, simulate in ("labels", simulate_label_frame), ("points", simulate_point_frame):
        for case_count, subcommands in (100, ["analyze", "fuse", "select"]), (100_000, ["fuse"]):
            path = save_frame(to_long_layout(simulate(rng, case_count, 10)), directory)
            for subcommand in subcommands:
                run = build_command(subcommand, path, *options[simulate])
                yield Job(f"exactvote {subcommand}, {kind}", f"{10 * case_count:,} votes", run)
    for kind, convert, simulate, shape in [
        ("long labels", to_long_layout, simulate_label_frame, (100_000, 10, 10)),
        ("wide labels", to_wide_layout, simulate_label_frame, (100_000, 10, 10)),
        ("wide labels", to_wide_layout, simulate_label_frame, (500, 2_000, 2_000)),
        ("sparse labels", to_long_layout, simulate_label_frame, (200_000, 5_000, 5)),
        ("long points", to_long_layout, simulate_point_frame, (100_000, 10, 10)),
        ("wide labels", to_wide_layout, simulate_label_frame, (1_000_000, 10, 10)),
        ("long points", to_long_layout, simulate_point_frame, (1_000_000, 10, 10)),
    ]:
        case_count, voter_count, votes_per_case = shape
        millions = case_count * votes_per_case // 1_000_000
        path = save_frame(convert(simulate(rng, *shape)), directory)
        yield Job(
            f"exactvote analyze, {kind}",
            f"{millions:,},000,000 votes, {voter_count:,} voters",
            build_command("analyze", path, *options[simulate]),
            max_seconds=3 * millions,
            max_megabytes=500 * millions,
        )


def generate_jobs(seed):
    """Yield the jobs of this suite, with inputs drawn from ``seed``."""
    rng = np.random.default_rng(seed)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as directory:
        yield from _generate_command_jobs(rng, directory)
        yield from _generate_crowd_kit_jobs(rng)
        yield from _generate_function_jobs(rng)
        yield from _generate_selection_jobs(rng)
