import math
import random
from fractions import Fraction

import pytest
from oracles.constraints import (
    assert_sharp,
    compute_moment_values,
    minimize_expectation,
    verify_dual_bound,
)

from exactvote import LimitError, Profile, bounds, verify
from exactvote.certificates.bounds import MAX, MIN
from exactvote.extremal.dependence import dantzig_wolfe, reduced_lp
from exactvote.extremal.dependence.constraints import ScaledConstraints
from exactvote.extremal.dependence.reduced_lp import (
    ReducedInfeasibleError,
    compute_moment_range,
    compute_reduced_bound,
    minimize_second_moment,
)
from exactvote.rational import to_fmpq


@pytest.fixture(params=["grid", "dantzig-wolfe"])
def moment_solver(request, monkeypatch):
    max_points = math.inf if request.param == "grid" else 0
    monkeypatch.setattr(reduced_lp, "_compute_grid_limit", lambda *_: max_points)


def build_scaled_constraints(ranges, moments):
    denominator = math.lcm(*(p.denominator for interval in ranges for p in interval))
    low = [int(p * denominator) for p, _ in ranges]
    high = [int(p * denominator) for _, p in ranges]
    moments = {r: tuple(map(to_fmpq, interval)) for r, interval in moments.items()}
    return ScaledConstraints(low, high, denominator, moments)


def build_moment_rows(n, moments):
    return [(compute_moment_values(n, order), *interval) for order, interval in moments.items()]


def parse_range(text):
    low, _, high = text.partition("-")
    return Fraction(low), Fraction(high or low)


def generate_profile(rng, n):
    denominator = rng.choice([1, 2, 10, 10**6])
    noise = [Fraction(rng.randint(0, denominator), denominator) for _ in range(n + 1)]
    xs = [Fraction(k, n) for k in range(n + 1)]
    period = rng.randint(2, 5)
    shapes = [
        noise,
        sorted(noise),
        Profile.majority(n),
        [x * x * (3 - 2 * x) for x in xs],
        [4 * x * (1 - x) for x in xs],
        [x * x / 2 + Fraction(k % period, 2 * period) for k, x in enumerate(xs)],
        [x * (1 - x) + offset / n**2 / 2 for x, offset in zip(xs, noise, strict=True)],
        [round(Fraction(math.sin(period * 3 * x) + 1) / 2, 12) for x in xs],
    ]
    values = rng.choice(shapes)
    return Profile(rng.choice([values, [1 - value for value in values]]))


def generate_problem(rng, n):
    """Return a profile, ranges and moments. The moments are often feasible, many only barely."""
    denominator = rng.choice([1, 4, 10, 1000, 10**9])
    accuracies = [Fraction(rng.randint(0, denominator), denominator) for _ in range(n)]
    width = rng.choice([0, 0, Fraction(1, 100), Fraction(1, 3)])
    ranges = [
        (max(p - width * rng.randint(0, 1), 0), min(p + width * rng.randint(0, 2), 1))
        for p in accuracies
    ]
    nested = [1, *sorted(accuracies, reverse=True), 0]
    weight = rng.choice([0, 1, Fraction(rng.randint(0, 11), 10), Fraction(99, 100)])
    floor_mean, remainder = divmod(sum(accuracies), 1)
    moments = {}
    for order in rng.sample(range(1, min(n, 4) + 1), rng.randint(0, min(n, 3))):
        values = [*compute_moment_values(n, order), 0]
        maximum = sum((nested[k] - nested[k + 1]) * values[k] for k in range(n + 1))
        minimum = (1 - remainder) * values[floor_mean] + remainder * values[floor_mean + 1]
        value = weight * maximum + (1 - weight) * minimum
        value = min(rng.choice([value, value, value, round(value, 2)]), 1)
        moments[order] = value * rng.choice([1, 1, Fraction(9, 10)]), value
    return generate_profile(rng, n), ranges, moments


def solve_and_verify(solve, ranges, rows):
    """Verify the certificate of ``solve()``, and return the signed value or None if infeasible."""
    try:
        bound = solve()
    except ReducedInfeasibleError as error:
        dual = error.dual
    else:
        assert_sharp(bound, ranges, rows)
        return bound.sign * bound.value
    assert verify_dual_bound([0] * (len(ranges) + 1), ranges, rows, dual) > 0
    return None


def compute_verified_bound(profile, sign, ranges, moments):
    constraints = build_scaled_constraints(ranges, moments)
    rows = build_moment_rows(len(ranges), moments)
    return solve_and_verify(lambda: compute_reduced_bound(profile, sign, constraints), ranges, rows)


@pytest.mark.parametrize(
    ("profile", "accuracies", "moments", "expected"),
    [
        (None, ".7 .7 .7", {2: ".49"}, ("73/100", "91/100")),
        (None, ".7 .7 .7", {2: ".49-.553"}, ("11/20", "91/100")),
        (None, ".9 .8 .7 .6 .6", {2: "2763/5000"}, ("937/1500", "1179/1250")),
        (None, ".9 .8 .7 .6 .6", {2: "2763/5000", 3: ".44"}, ("1739/2500", "4711/5000")),
        ([0, 1, 0], ".2-.8 .3-.9", {}, (0, 1)),
        (None, ".7-.8 .7-.8 .7-.8", {2: ".6-.65"}, ("3/5", 1)),
    ],
)
def test_reduced_bound_matches_reference_values(profile, accuracies, moments, expected):
    ranges = list(map(parse_range, accuracies.split()))
    profile = Profile(profile) if profile else Profile.majority(len(ranges))
    moments = {order: parse_range(text) for order, text in moments.items()}
    actual = [sign * compute_verified_bound(profile, sign, ranges, moments) for sign in (MIN, MAX)]
    assert actual == list(map(Fraction, expected))


def test_reduced_bound_matches_full_lp(moment_solver):
    rng = random.Random(1)
    infeasible_count = 0
    for _ in range(250):
        n = rng.randint(1, 5)
        sign = rng.choice([MIN, MAX])
        profile, ranges, moments = generate_problem(rng, n)
        expected = minimize_expectation(
            [sign * value for value in profile], ranges, build_moment_rows(n, moments)
        )
        assert compute_verified_bound(profile, sign, ranges, moments) == expected
        infeasible_count += expected is None
    assert 10 < infeasible_count < 100


@pytest.mark.parametrize("seed", range(100))
def test_reduced_bound_is_attained_and_proved_for_larger_ensembles(seed, moment_solver):
    rng = random.Random(seed)
    profile, ranges, moments = generate_problem(rng, rng.randint(6, 60))
    low, high = (compute_verified_bound(profile, sign, ranges, moments) for sign in (MIN, MAX))
    assert (low is None) == (high is None)


@pytest.mark.parametrize("seed", range(40))
def test_moment_range_ignores_constraint_on_same_order(seed):
    rng = random.Random(seed)
    n = rng.randint(2, 5)
    _, ranges, moments = generate_problem(rng, n)
    other_rows = build_moment_rows(
        n, {order: interval for order, interval in moments.items() if order != 2}
    )
    constraints = build_scaled_constraints(ranges, moments | {2: (1, 1)})
    for i, sign in enumerate((MIN, MAX)):
        actual = solve_and_verify(
            lambda i=i: compute_moment_range(constraints, 2)[i], ranges, other_rows
        )
        assert actual == minimize_expectation(
            [sign * value for value in compute_moment_values(n, 2)], ranges, other_rows
        )


@pytest.mark.parametrize("seed", range(40))
def test_minimum_second_moment_matches_full_lp(seed, moment_solver):
    rng = random.Random(seed)
    n = rng.randint(2, 5)
    profile, ranges, _ = generate_problem(rng, n)
    limit = max(low for low, _ in ranges)
    constraints = build_scaled_constraints(ranges, {})
    rows = [(profile, 0, limit)]
    actual = solve_and_verify(
        lambda: minimize_second_moment(profile, constraints, to_fmpq(limit)), ranges, rows
    )
    assert actual == minimize_expectation(compute_moment_values(n, 2), ranges, rows)


def test_minimum_second_moment_matches_reference_correlation():
    constraints = build_scaled_constraints([parse_range(".7")] * 3, {})
    second_moment = minimize_second_moment(Profile.majority(3), constraints, to_fmpq(".7")).value
    assert (second_moment - Fraction(49, 100)) / Fraction(21, 100) == Fraction(1, 21)


def test_bounds_raises_when_grid_exceeds_limit(monkeypatch):
    monkeypatch.setattr(reduced_lp, "MAX_GRID_POINTS", 10)
    n = 40
    concave_zigzag = [Fraction(k * (n - k) + k % 2 * n, n * n) for k in range(n + 1)]
    with pytest.raises(LimitError, match="limit of 10 values of k"):
        bounds(concave_zigzag, [(Fraction(i, 50), Fraction(i + 1, 50)) for i in range(n)])


def generate_nested_ensemble(n):
    rng = random.Random(n)
    profile = Profile(sorted(Fraction(rng.randrange(10**6), 10**6) for _ in range(n + 1)))
    accuracies = [Fraction(rng.randrange(10**4), 10**4) for _ in range(n)]
    nested = bounds(compute_moment_values(n, 2), accuracies).max
    return profile, accuracies, nested


def test_bounds_are_equal_when_second_moment_is_maximal():
    profile, accuracies, nested = generate_nested_ensemble(200)
    result = bounds(profile, accuracies, moments={2: nested.value})
    value = sum(mass * p for mass, p in zip(nested.law, profile, strict=True))
    assert verify(result.certificate()) == (value, value)


def test_bounds_raises_when_dantzig_wolfe_exceeds_iteration_limit(monkeypatch):
    monkeypatch.setattr(reduced_lp, "_compute_grid_limit", lambda *_: 0)
    monkeypatch.setattr(dantzig_wolfe, "MAX_ROUNDS", 3)
    profile, accuracies, nested = generate_nested_ensemble(50)
    with pytest.raises(LimitError, match="limit of 3 iterations"):
        bounds(profile, accuracies, moments={2: nested.value})


@pytest.mark.parametrize(
    ("n", "orders", "message"),
    [
        (10, range(2, 11), "at most 8 moments are supported, got 9"),
        (60_000, (19, 20), "must sum to at most 33, got 39"),
    ],
)
def test_bounds_rejects_too_many_moments(n, orders, message):
    with pytest.raises(LimitError, match=message):
        bounds(Profile.majority(n), [1] * n, moments=dict.fromkeys(orders, 1))
