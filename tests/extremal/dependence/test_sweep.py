import random
from fractions import Fraction
from itertools import accumulate

import pytest

from exactvote import bounds, verify
from exactvote.extremal.dependence import sweep
from exactvote.extremal.dependence.sweep import SweepSolver


def assert_optimal(profile, accuracies, total):
    """Assert that the primal and the dual solution are feasible and have equal values."""
    solution = SweepSolver(profile, accuracies, total)
    masses = solution.compute_distribution()
    dual = solution.compute_dual()
    assert min(masses.values()) >= 0
    assert sum(masses.values()) == total
    assert sum(k * mass for k, mass in masses.items()) == sum(accuracies)
    for j, prefix_sum in enumerate(accumulate(accuracies), 1):
        assert sum(min(k, j) * mass for k, mass in masses.items()) >= prefix_sum
    slopes = [slope for length, slope in dual.segments for _ in range(length)]
    assert slopes == sorted(slopes, reverse=True)
    assert all(
        g <= f for g, f in zip(accumulate(slopes, initial=dual.intercept), profile, strict=True)
    )
    dual_value = dual.intercept * total + sum(
        y * p for y, p in zip(slopes, accuracies, strict=True)
    )
    assert dual_value == solution.value == sum(profile[k] * mass for k, mass in masses.items())
    return solution


def test_sweep_is_optimal_on_periodic_profiles_and_ties():
    rng = random.Random(0)
    for _ in range(2_000):
        n = rng.randint(1, rng.choice([4, 10, 25]))
        total = rng.choice([1, 3, 10, 1000])
        amplitude = rng.choice([1, 3, 30, 1000])
        curvature = rng.choice([0, 1, 3, -1, -3, -30])
        period = rng.choice([1, 2, 3])
        max_noise = rng.choice([0, 1, amplitude])
        profile = [curvature * k * k + amplitude * (k % period) for k in range(n + 1)]
        profile = [value + rng.randint(0, max_noise) for value in profile]
        accuracies = sorted((rng.randint(0, total) for _ in range(n)), reverse=True)
        assert_optimal(profile, accuracies, total)


def build_quadratic_accuracies(n):
    """Return accuracies for which each pool of a zigzag extends back through all others."""
    return [(n + 1) ** 2 - k * k for k in range(1, n + 1)], (n + 1) ** 2


def test_sweep_takes_linear_steps_on_zigzag():
    n = 200
    solution = assert_optimal(
        [k % 2 * n**2 - k * k for k in range(n + 1)], *build_quadratic_accuracies(n)
    )
    assert len(solution.stages) + len(solution.phases) < 4 * n


@pytest.mark.parametrize("period", [2, 3, 5])
def test_sweep_is_optimal_when_long_pool_chains_reduce_fractions(period):
    n = 120
    assert_optimal([k % period * n**3 - k**3 for k in range(n + 1)], *build_quadratic_accuracies(n))


def test_bounds_falls_back_to_grid_when_sweep_exceeds_step_limit(monkeypatch):
    n = 80
    costs = [(k % 2 + 1) * n**3 - k**3 for k in range(n + 1)]
    numerators, total = build_quadratic_accuracies(n)
    profile = [Fraction(cost, 2 * n**3) for cost in costs]
    accuracies = [Fraction(numerator, total) for numerator in numerators]
    expected = bounds(profile, accuracies)
    monkeypatch.setattr(sweep, "_MAX_EXTRA_STEPS", 0)
    with pytest.raises(sweep.SweepLimitError):
        SweepSolver(costs, numerators, total)
    assert verify(bounds(profile, accuracies).certificate()) == (
        expected.min.value,
        expected.max.value,
    )
