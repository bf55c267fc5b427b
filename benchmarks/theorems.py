"""Checking and printing proofs, searching for counterexamples, and drawing test data.

Lemmas are proved once in a process, so only the commands show the full cost of a proof.
"""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from hypothesis import find, settings
from hypothesis.errors import NoSuchExample
from hypothesis.strategies import SearchStrategy

import exactvote as ev
from exactvote import strategies
from exactvote.theorems.catalog.registry import TRUE_RESULTS
from exactvote.theorems.proving import (
    choose,
    each,
    exactly,
    family,
    i,
    k,
    m,
    n,
    p,
    recursion,
    tail,
    total,
)
from exactvote.theorems.refute import search

from .harness import Job, build_command

DRAW_COUNT = 200

_accuracy = family("a", (1, 5))
_distribution = recursion(
    "d",
    "d",
    (i, k),
    exactly(k, 0),
    lambda d: _accuracy(i) * d(k - 1) + (1 - _accuracy(i)) * d(k),
    integer=False,
)
CONJECTURES = [
    ev.Statement("majority gains at most 1/5", [], tail(2 * m + 1, m + 1, p) - p <= 0.2),
    ev.Statement("C(2n, n) >= 4^n / 5", [], choose(2 * n, n) >= 4**n / 5),
    ev.Statement(
        "five voters beat the best",
        [each(i, 1, 5, _accuracy(i) > 0.5, _accuracy(i) < 1)],
        each(i, 1, 5, total(k, 3, 5, _distribution(5, k)) > _accuracy(i)),
    ),
]


def generate_jobs(seed: int) -> Iterator[Job]:
    """Yield the jobs; ``seed`` determines the searches."""
    for name in TRUE_RESULTS:
        yield Job("exactvote prove", name, build_command("prove", name), max_seconds=5)
    with tempfile.TemporaryDirectory() as directory:
        write_all = build_command("prove", "--write", directory)
        yield Job("exactvote prove --write", "all results", write_all, max_seconds=30)
    yield Job("prove, lemmas already proved", "gale-ryser", partial(ev.prove, "gale-ryser"))
    for size in (6, 10):
        yield Job(
            "prove lemma-3.1, a larger example",
            f"n = {size}",
            partial(ev.prove, "lemma-3.1", n=size),
            max_seconds=5,
        )
    for conjecture in CONJECTURES:
        refute = partial(ev.refute, conjecture, seed=seed)
        yield Job("refute a conjecture", conjecture.name, refute, max_seconds=10)
    for count in (400, 4000):
        sample = partial(search, "thm-3.1", count, seed)
        yield Job("refute thm-3.1", f"{count:,} instances", sample)
    yield Job(
        "exactvote refute", "gale-ryser", build_command("refute", "gale-ryser", "--seed", seed)
    )
    false_claim = build_command("refute", "conference-thm-3", "--seed", seed)
    yield Job("exactvote refute", "conference-thm-3", replace(false_claim, expected_status=1))
    factories = strategies.profiles, strategies.accuracies, strategies.joints, strategies.tables
    for factory in factories:
        for size in (8, 80):
            draw = partial(_draw_examples, factory(size))
            yield Job(f"strategies.{factory.__name__}", f"n = {size}", draw, batch_size=DRAW_COUNT)


def _draw_examples(strategy: SearchStrategy[object]) -> None:
    with suppress(NoSuchExample):
        find(strategy, lambda _: False, settings=settings(max_examples=DRAW_COUNT, database=None))
