"""Benchmarks of fitting and applying rules, and of the sample curve."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from crowdkit.aggregation import DawidSkene

import exactvote as ev

from .harness import Job, build_command
from .votes import save_frame, simulate_label_frame, simulate_point_frame, to_long_layout

UNSUPERVISED_SHAPES = (
    (100, 40, 40, 2),
    (800, 100, 10, 4),
    (100_000, 10, 10, 10),
    (200_000, 5_000, 5, 4),
)
SUPERVISED_SHAPES = (
    (100, 5, 5, 3),
    (2_000, 10, 10, 4),
    (20_000, 10, 10, 4),
    (200_000, 5_000, 5, 10),
)


def _is_comparably_accurate(votes, result, baseline_labels):
    """The two methods smooth differently, so fit may be up to one percentage point worse."""
    truth = np.array(votes.labels)[votes.reference]
    baseline_accuracy = (baseline_labels[list(votes.cases)].to_numpy() == truth).mean()
    return ev.measure(votes, rule=result.rule).accuracy >= baseline_accuracy - 0.01


def _generate_unsupervised_jobs(rng):
    for shape in UNSUPERVISED_SHAPES:
        frame = simulate_label_frame(rng, *shape)
        unlabelled = frame.drop(columns="truth")
        yield Job(
            "fit, no reference",
            f"{len(frame):,} votes, {shape[1]:,} voters",
            partial(ev.fit, ev.Votes.from_frame(unlabelled)),
            {"crowd-kit": lambda frame=unlabelled: DawidSkene().fit_predict(frame)},
            partial(_is_comparably_accurate, ev.Votes.from_frame(frame)),
            min_speedup=10,
        )


def _generate_supervised_jobs(rng, directory):
    rule_path = Path(directory) / "rule.json"
    for shape in SUPERVISED_SHAPES:
        frame = simulate_label_frame(rng, *shape)
        size = f"{len(frame):,} votes, {shape[1]:,} voters"
        is_large = shape == SUPERVISED_SHAPES[-1]
        path = save_frame(to_long_layout(frame), directory)
        votes = ev.Votes.from_frame(frame)
        run_fit = build_command("fit", path, "-o", rule_path)
        yield Job(
            "exactvote fit", size, run_fit, max_seconds=30 if is_large else 3, max_megabytes=1_000
        )
        if not is_large:
            yield Job("fit", size, partial(ev.fit, votes))
            yield Job("fit, with a target", size, partial(ev.fit, votes, target=0.5))
        if not rule_path.exists():  # the job that writes it was filtered out
            run_fit()
        yield Job(
            "Rule.predict", size, partial(ev.Rule.load(rule_path).predict, votes), max_seconds=1
        )
        yield Job("exactvote fuse --using", size, build_command("fuse", path, "--using", rule_path))
        rule_path.unlink()
    for case_count in 1_500, 15_000:
        votes = ev.Votes.from_frame(simulate_point_frame(rng, case_count, 8))
        yield Job("fit, points", f"{8 * case_count:,} votes", partial(ev.fit, votes, tolerance=20))


def _generate_sample_jobs(rng):
    for case_count, sample_count in (500, 40), (5_000, 40), (500, 400):
        distributions = rng.dirichlet([0.3] * 12, case_count)
        labels = np.array([rng.choice(12, sample_count, p=p) for p in distributions])
        votes = ev.Votes.from_labels(labels, distributions.argmax(axis=1))
        size = f"{sample_count} samples, {case_count:,} cases"
        yield Job("sample_curve", size, partial(ev.sample_curve, votes))
    example = Path(__file__).parents[1] / "docs" / "examples" / "samples.csv"
    yield Job("exactvote samples", "20 samples, 120 cases", build_command("samples", example))


def generate_jobs(seed):
    """Yield the jobs of this suite, with inputs drawn from ``seed``."""
    rng = np.random.default_rng(seed)
    warnings.simplefilter("ignore")
    ev.fit(ev.Votes.from_frame(simulate_label_frame(rng, 100, 5)))  # so that no job imports scipy
    with tempfile.TemporaryDirectory() as directory:
        yield from _generate_unsupervised_jobs(rng)
        yield from _generate_supervised_jobs(rng, directory)
        yield from _generate_sample_jobs(rng)
