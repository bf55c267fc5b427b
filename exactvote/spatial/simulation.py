"""The profile of the disc vote, estimated by Monte Carlo simulation."""

from fractions import Fraction

import numpy as np

from ..errors import InputError, LimitError
from ..model.profile import Profile
from ..rational import Number, format_value, validate_integer
from .coordinates import validate_length
from .fusion import fuse
from .kernels.datatypes import FloatArray
from .scoring import score_centroids

MAX_SIMULATED_VOTES = 200_000_000  # the limit on n (n + 1) trials
MAX_REGION_RATIO = 10**9

_VOTES_PER_BATCH = 1 << 18


def simulate_profile(
    n: int,
    diameter: Number,
    region_diameter: Number,
    trials: int = 10_000,
    seed: int = 0,
    strict: bool = False,
) -> Profile:
    """Estimate the probability that the disc vote is correct when k of n votes are correct.

    The reference disc is concentric with a circular region. Correct votes are uniform in the disc,
    and incorrect ones in the rest of the region. The vote is correct if its centre is in the disc.

    Parameters
    ----------
    n : int
        The number of voters.
    diameter : number
        The diameter of the reference disc, and of the disc that ``fuse`` uses.
    region_diameter : number
        The diameter of the region.
    trials : int
        The number of cases for each k. The standard error is at most ``0.5 / sqrt(trials)``.
    seed : int
        The seed of the random number generator.
    strict : bool
        Use the strict rule of ``fuse``; no decision counts as incorrect.

    Returns
    -------
    Profile
        The proportion of correct decisions for each k from 0 to ``n``.

    Raises
    ------
    InputError
        If ``region_diameter <= diameter``, or ``n`` or ``trials`` is not a positive integer.
    LimitError
        If ``n * (n + 1) * trials`` exceeds 200,000,000, or ``region_diameter / diameter`` 10^9.

    Examples
    --------
    >>> profile = simulate_profile(5, 184, 1200)
    >>> [round(float(probability), 1) for probability in profile]
    [0.0, 0.2, 0.9, 1.0, 1.0, 1.0]
    """
    n = validate_integer(n, "n", 1)
    trials = validate_integer(trials, "trials", 1)
    rng = np.random.default_rng(validate_integer(seed, "seed"))
    ratio = _compute_region_ratio(diameter, region_diameter)
    if n * (n + 1) * trials > MAX_SIMULATED_VOTES:
        raise LimitError(
            f"n * (n + 1) * trials must be at most {MAX_SIMULATED_VOTES:,} votes, "
            f"got n={format_value(n)} and trials={format_value(trials)}; use fewer trials"
        )
    batch_size = _VOTES_PER_BATCH // n + 1
    successes = [0] * (n + 1)
    for k in range(n + 1):
        for start in range(0, trials, batch_size):
            votes = _sample_votes(rng, min(batch_size, trials - start), n, k, ratio)
            members = fuse(votes, 2, bool(strict)).members
            successes[k] += int(score_centroids(votes, members, np.zeros((len(votes), 2)), 1).sum())
    return Profile([Fraction(count, trials) for count in successes])


def _compute_region_ratio(diameter: Number, region_diameter: Number) -> float:
    region_length = validate_length(region_diameter, "region_diameter")
    ratio = region_length / validate_length(diameter, "diameter")
    comparison = f"diameter={format_value(diameter)}, got {format_value(region_diameter)}"
    if ratio <= 1:
        raise InputError(f"region_diameter must be greater than {comparison}")
    if ratio > MAX_REGION_RATIO:
        raise LimitError(f"region_diameter must be at most {MAX_REGION_RATIO:,} times {comparison}")
    return int(ratio.p) / int(ratio.q)


def _sample_votes(rng: np.random.Generator, size: int, n: int, k: int, ratio: float) -> FloatArray:
    """Return ``size`` cases with ``k`` votes in the unit disc, the rest out to radius ``ratio``."""
    squared_radius, turns = rng.random((2, size, n))
    squared_radius[:, k:] = 1 + squared_radius[:, k:] * (ratio**2 - 1)
    radius = np.sqrt(squared_radius)
    angle = 2 * np.pi * turns
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)
