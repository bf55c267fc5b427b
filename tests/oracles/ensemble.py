"""Brute-force oracles and generators for saved votes. A row has a vote or None for each voter."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from oracles.spatial import fuse_by_enumeration, is_within

LABELS = st.sampled_from("abcd")
GRID_POINTS = st.tuples(st.integers(0, 6), st.integers(0, 4))


def score_labels(row, truth, strict=False, weights=None, min_margin=0):
    """Score ``row`` against ``truth`` by plurality with ``strict``, ``weights``, ``min_margin``."""
    weights = weights or [1] * len(row)
    totals = Counter()
    for vote, weight in zip(row, weights, strict=True):
        if vote is not None and weight:
            totals[vote] += weight
    first, second = [*sorted(totals.values(), reverse=True), 0, 0][:2]
    winners = [label for label, total in totals.items() if total == first]
    abstains = (strict and 2 * first <= sum(weights)) or first - second < min_margin
    return Fraction(0) if abstains or truth not in winners else Fraction(1, len(winners))


def create_point_scorer(diameter, tolerance):
    """Return the analogue of ``score_labels`` for the disc vote at ``diameter``, ``tolerance``."""

    def score_points(row, truth, strict=False):
        return Fraction(
            is_within(fuse_by_enumeration(row, diameter, strict).center, truth, tolerance)
        )

    return score_points


def compute_subset_accuracy(rows, truths, subset, score=score_labels, strict=False):
    """Average ``score``, ``strict`` or not, over the columns ``subset`` of ``rows``, ``truths``."""
    cases = zip(rows, truths, strict=True)
    return sum(score([row[v] for v in subset], truth, strict) for row, truth in cases) / len(rows)


def enumerate_subsets(n):
    """Yield the non-empty subsets of ``n`` voters by size, and then in colexicographic order."""
    for size in range(1, n + 1):
        yield from sorted(combinations(range(n), size), key=lambda subset: subset[::-1])


@st.composite
def draw_table(draw, answers, max_voters=6, max_cases=8):
    """``draw`` (rows, truths) of ``answers``, up to ``max_voters`` by ``max_cases``, not empty."""
    n = draw(st.integers(1, max_voters))
    row = st.lists(st.one_of(answers, answers, st.none()), min_size=n, max_size=n)
    rows = draw(st.lists(row, min_size=1, max_size=max_cases))
    rows[0][0] = draw(answers)
    return rows, [draw(answers) for _ in rows]


def simulate_correctness(case_count, voter_count, seed=0):
    """Return a ``case_count`` by ``voter_count`` table of Bernoulli(0.7) draws from ``seed``."""
    return (np.random.default_rng(seed).random((case_count, voter_count)) < 0.7).astype(int)


def simulate_labels(accuracies, case_count=400, class_count=2, seed=0):
    """Return (labels, truths) for independent voters with ``accuracies``.

    There are ``case_count`` cases and ``class_count`` classes, and ``seed`` fixes the draws.
    """
    rng = np.random.default_rng(seed)
    truth = rng.integers(class_count, size=case_count)
    is_error = rng.random((case_count, len(accuracies))) > accuracies
    offsets = is_error * rng.integers(1, class_count, is_error.shape)
    return (truth[:, None] + offsets) % class_count, truth


def extract_answers(votes):
    """Return ``votes`` as {(case, voter): label or point}; the reference is the voter "truth"."""

    def decode_answer(code):
        return tuple(votes.coordinates.floats[code]) if votes.has_points else votes.labels[code]

    entries = zip(votes.case, votes.voter, votes.answer, strict=True)
    answers = {(votes.cases[c], votes.voters[v]): decode_answer(code) for c, v, code in entries}
    for case, code in zip(votes.cases, votes.reference, strict=True):
        if code.any():
            answers[case, "truth"] = decode_answer(code)
    return answers
