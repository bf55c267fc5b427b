"""Accuracies and profiles by enumeration of every outcome."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod


def enumerate_accuracy(profile, accuracies):
    """Return the expectation of ``profile`` over all outcomes of independent ``accuracies``."""
    return sum(
        profile[sum(votes)]
        * prod(p if is_correct else 1 - p for p, is_correct in zip(accuracies, votes, strict=True))
        for votes in product((0, 1), repeat=len(accuracies))
    )


def enumerate_plurality(n, rivals, ties):
    """Return the plurality profile for ``n`` voters, ``rivals`` and the policy ``ties``."""

    def compute_score(k, incorrect_votes):
        loads = list(Counter(incorrect_votes).values())
        if k == 0 or max(loads, default=0) > k:
            return 0
        tie_count = loads.count(k)
        tie_scores = {
            "split": Fraction(1, tie_count + 1),
            "half": Fraction(1, 2),
            "lose": 0,
            "win": 1,
        }
        return tie_scores[ties] if tie_count else 1

    return [
        Fraction(
            sum(compute_score(k, votes) for votes in product(range(rivals), repeat=n - k)),
            rivals ** (n - k),
        )
        for k in range(n + 1)
    ]
