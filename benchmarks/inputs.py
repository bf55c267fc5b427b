"""Accuracies and profiles of many shapes, generated from a seeded random generator."""

import math
import random
from collections.abc import Callable
from fractions import Fraction

from exactvote import Profile


def draw_accuracies(n: int, rng: random.Random, digits: int = 3) -> list[Fraction]:
    """Draw ``n`` accuracies in [0.3, 0.9) from ``rng``, with ``digits`` decimal places."""
    scale = 10**digits
    return [Fraction(rng.randrange(scale * 3 // 10, scale * 9 // 10), scale) for _ in range(n)]


def _sample_curve(curve: Callable[[Fraction], Fraction]) -> Callable[[int, random.Random], Profile]:
    return lambda n, _: Profile(curve(Fraction(k, n)) for k in range(n + 1))


def _build_logistic(steepness: int) -> Callable[[Fraction], Fraction]:
    """Rounding to six decimal places adds many small changes of curvature, like measurement."""
    return lambda x: Fraction(round(10**6 / (1 + math.exp(steepness * (0.5 - x)))), 10**6)


PROFILE_FACTORIES: dict[str, Callable[[int, random.Random], Profile]] = {
    "majority": lambda n, _: Profile.majority(n),
    "random": lambda n, rng: Profile(Fraction(rng.randrange(1001), 1000) for _ in range(n + 1)),
    "S-shaped": _sample_curve(lambda x: x * x * (3 - 2 * x)),
    "rising": lambda n, rng: Profile(
        sorted(Fraction(rng.randrange(10**6), 10**6) for _ in range(n + 1))
    ),
    "rounded S": _sample_curve(_build_logistic(12)),
    "steep": _sample_curve(_build_logistic(200)),
    "convex": _sample_curve(lambda x: x**3),
    "zigzag": lambda n, _: Profile(
        Fraction(k * k, 2 * n * n) + Fraction(k % 2, 4) for k in range(n + 1)
    ),
    "rounded convex": _sample_curve(lambda x: round(x * x, 6)),
    "flat": _sample_curve(lambda x: Fraction(1, 2)),
}
