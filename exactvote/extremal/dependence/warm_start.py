"""Initial columns for column generation, and a relaxation that is usually tight with weights.

Split a voter of weight w into w voters of weight 1 and the same accuracy. These may disagree, so
their bound, which the reduced LP gives immediately, can only be wider. With dozens of voters, each
weight has so many patterns that it is rarely wider at all. It remains to find patterns whose
mixture has its distribution, and random patterns with suitable probabilities achieve that.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq

from ...certificates.bounds import MIN
from ...lp.tableau import Terms
from ...model.profile import Profile
from ...rational import to_fmpq
from .constraints import Constraints, ScaledConstraints
from .master_problem import MasterProblem
from .pricing import FloatArray, IntArray, to_masks
from .reduced_lp import compute_reduced_bound

_SAMPLES_PER_VOTER = 4  # for each voter whose probability is neither 0 nor 1
_TOLERANCE = 1e-9


class RelaxationBound(NamedTuple):
    """A lower bound, the duals that prove it, and patterns that may attain it."""

    value: fmpq
    duals: Terms
    patterns: list[int]


def sample_initial_patterns(constraints: Constraints, count: int) -> list[int]:
    """Sample ``count`` patterns with the accuracies in ``constraints`` and varying dependence."""
    rng = np.random.default_rng(0)
    uniforms = rng.random((count, constraints.n))
    is_coupled = rng.random(uniforms.shape) < rng.random((count, 1))
    accuracies = np.array(constraints.accuracy_bounds, float).mean(axis=0)
    return to_masks(np.where(is_coupled, uniforms[:, :1], uniforms) < accuracies)


def solve_split_relaxation(
    profile: Profile, sign: int, constraints: Constraints, master: MasterProblem
) -> RelaxationBound:
    """Minimise ``sign * profile`` for split voters, given ``constraints`` and their ``master``.

    There must be no pairs and no moments.
    """
    weights = master.constraints.class_increments
    numerators, denominator = profile.scaled
    # Unreachable weights get the worst value, so that no optimum needs them.
    values = [denominator if sign == MIN else 0] * len(numerators)
    for weight in master.weight_classes.tolist():
        values[weight] = numerators[weight]
    low, high, total_mass, _ = constraints.scaled
    low = np.repeat(np.array(low, object), weights).tolist()
    high = np.repeat(np.array(high, object), weights).tolist() if constraints.has_ranges else low
    split = ScaledConstraints(low, high, total_mass)
    bound = compute_reduced_bound(Profile.from_scaled(values, denominator), sign, split)
    constant, *split_duals = map(to_fmpq, bound.dual)
    duals = [sum(split_duals[a:b], fmpq()) for a, b in pairwise(accumulate(weights, initial=0))]
    distribution = {weight: float(mass) for weight, mass in enumerate(bound.law) if mass}
    ranges = np.array(constraints.accuracy_bounds, float)
    patterns = _sample_patterns(distribution, ranges, np.array(weights))
    signed_duals = {row: sign * y for row, y in enumerate([constant, *duals])}
    return RelaxationBound(sign * to_fmpq(bound.value), signed_duals, patterns)


def _sample_patterns(masses: dict[int, float], ranges: FloatArray, weights: IntArray) -> list[int]:
    """Fill each weight's mass from the voters with the most accuracy remaining (Ryser's rule)."""
    rng = np.random.default_rng(0)
    patterns = []
    mean = sum(weight * mass for weight, mass in masses.items())
    remaining = _clip_to_sum(ranges[0], ranges[1], weights, mean)
    for weight, mass in sorted(masses.items(), reverse=True):
        total = float(remaining @ weights) - weight * mass
        allocated = remaining - _clip_to_sum(remaining - mass, remaining, weights, total)
        remaining = remaining - allocated
        if mass > _TOLERANCE:
            patterns += _sample_given_weight(allocated / mass, weights, weight, rng)
    max_count = 2 * _SAMPLES_PER_VOTER * len(weights)
    return [patterns[i] for i in rng.permutation(len(patterns))[:max_count]]


def _clip_to_sum(low: FloatArray, high: FloatArray, weights: IntArray, total: float) -> FloatArray:
    """Return one level, clipped to each range, at which the weighted sum is ``total``."""
    levels = np.sort([*low, *high])
    level = float(np.interp(total, np.clip(levels[:, None], low, high) @ weights, levels))
    return np.minimum(np.maximum(level, low), high)


def _sample_given_weight(
    p: FloatArray, weights: IntArray, total_weight: int, rng: np.random.Generator
) -> list[int]:
    """Sample independent voters with accuracies ``p``, conditional on ``total_weight``."""
    is_certain = p > 1 - _TOLERANCE
    uncertain = sorted(np.flatnonzero(~is_certain & (p > _TOLERANCE)), key=weights.__getitem__)
    distributions = [np.ones(1)]  # of the correct weight within each prefix of ``uncertain``
    for voter in uncertain:
        padding = np.zeros(weights[voter])
        if_incorrect = np.append(distributions[-1] * (1 - p[voter]), padding)
        distributions.append(if_incorrect + np.append(padding, distributions[-1] * p[voter]))
    required = total_weight - is_certain @ weights
    if not 0 <= required < len(distributions[-1]) or not distributions[-1][required]:
        return []
    rows = np.tile(is_certain, (_SAMPLES_PER_VOTER * len(uncertain) + 1, 1))
    remaining = np.full(len(rows), required)
    for voter in reversed(uncertain):
        marginal = distributions.pop()[remaining]
        if_correct = np.append(np.zeros(weights[voter]), distributions[-1] * p[voter])[remaining]
        rows[:, voter] = rng.random(len(rows)) < if_correct / marginal
        remaining -= rows[:, voter] * weights[voter]
    return to_masks(rows)
