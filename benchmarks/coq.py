"""Exporting files for Coq and, if coqc is installed, checking them."""

import shutil
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any

import exactvote as ev
from exactvote.theorems.coq.certificate import MAX_COQ_VOTERS, build_certificate_file

from .harness import Job, Process, build_command

# Ordered by proof length; the last is the longest built-in proof.
RESULT_NAMES = ["prop-4.1", "thm-3.1", "condorcet", "lp-reduction"]
CASE_COUNT = 997


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the jobs; ``seed`` determines the certificates."""
    with tempfile.TemporaryDirectory() as directory:
        for name in RESULT_NAMES:
            yield Job(
                "exactvote prove --coq", name, build_command("prove", name, "--coq"), max_seconds=5
            )
            proof = ev.prove(name)
            yield Job("coq() of a checked proof", name, proof.coq)
            yield from _generate_coqc_jobs(name, proof.coq(), Path(directory))
        for n, pairwise in [(MAX_COQ_VOTERS, False), (8, True), (MAX_COQ_VOTERS, True)]:
            size = f"{'all pairs' if pairwise else 'plain'}, n = {n}"
            certificate = _build_certificate(n, pairwise, Random(seed))
            export = partial(build_certificate_file, certificate)
            yield Job("certificate for Coq", size, export, max_seconds=1)
            yield from _generate_coqc_jobs(size, export(), Path(directory))


def _generate_coqc_jobs(size: str, source: str, directory: Path) -> Iterator[Job]:
    if coqc := shutil.which("coqc"):
        (directory / "checked.v").write_text(source, encoding="utf-8")
        change_directory = ["env", "-C", str(directory)]  # coqc writes caches to its cwd
        yield Job(
            "coqc", size, Process([*change_directory, coqc, "-noglob", "checked.v"]), max_seconds=15
        )


def _build_certificate(n: int, pairwise: bool, random: Random) -> dict[str, Any]:
    correct = [{case for case in range(CASE_COUNT) if random.random() < 0.7} for _ in range(n)]
    accuracies = [Fraction(len(cases), CASE_COUNT) for cases in correct]
    pairs = {
        (i, j): Fraction(len(correct[i] & correct[j]), CASE_COUNT)
        for i, j in combinations(range(n), 2)
    }
    return ev.bounds(ev.Profile.majority(n), accuracies, pairs if pairwise else None).certificate()
