import random
from fractions import Fraction
from itertools import accumulate, combinations_with_replacement

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.tables import compute_margins, solve_by_dynamic_program, solve_by_enumeration

from exactvote import InputError, LimitError, Profile, ProfileRange, bounds, extremal_table, verify
from exactvote.extremal.tables import cutting_planes
from exactvote.extremal.tables.equal_rows import TableObjective

goals = st.sampled_from(["max", "min"])
objectives = st.sampled_from(["sum", "product"])
probabilities = st.integers(0, 4).map(lambda k: Fraction(k, 4)) | st.fractions(
    0, 1, max_denominator=50
)


def build_profile_strategy(n):
    return st.lists(probabilities, min_size=n + 1, max_size=n + 1)


def solve_and_verify(profile, row_sums, t, goal="max", objective="sum"):
    """Return the optimum, asserting that the table attains it and the certificate verifies."""
    result = extremal_table(profile, row_sums, t, goal, objective)
    actual_sums, column_groups = compute_margins(result.table)
    assert (actual_sums, result.table.shape) == (list(row_sums), (len(row_sums), t))
    assert dict(column_groups) == result.counts
    value = int(objective == "product")
    for k, width in column_groups:
        score = Fraction(profile[k])
        value = value * score**width if objective == "product" else value + score * width
    assert result.value == value == verify(result.certificate())
    return value


@settings(max_examples=400)
@given(st.data(), st.integers(1, 4), st.integers(1, 5), goals, objectives)
def test_extremal_table_matches_enumeration_when_rows_are_equal(data, n, t, goal, objective):
    profile = data.draw(build_profile_strategy(n))
    problem = profile, [data.draw(st.integers(0, t))] * n, t, goal, objective
    assert solve_and_verify(*problem) == solve_by_enumeration(*problem)


@settings(max_examples=400)
@given(st.data(), st.integers(1, 4), st.integers(1, 5), goals, objectives)
def test_extremal_table_matches_enumeration_when_rows_are_unequal(data, n, t, goal, objective):
    row_sums = data.draw(st.lists(st.integers(0, t), min_size=n, max_size=n))
    problem = data.draw(build_profile_strategy(n)), row_sums, t, goal, objective
    try:
        assert solve_and_verify(*problem) == solve_by_enumeration(*problem)
    except InputError as error:
        assert objective == "product" and max(row_sums) - min(row_sums) > 1, error


def generate_adversarial_profile(rng, n):
    """Return a profile with few hull vertices, or a step function that has an integrality gap."""
    step = rng.randint(2, 4)
    return rng.choice(
        [
            [Fraction(rng.randint(0, 30), 30) for _ in range(n + 1)],
            [Fraction(k // step * 50 + rng.randint(1, 3), 50 * n) for k in range(n + 1)],
            [Fraction(rng.choice([1, 2, 19, 20]), 20) for _ in range(n + 1)],
        ]
    )


@pytest.mark.parametrize("objective", ["sum", "product"])
@pytest.mark.parametrize("goal", ["max", "min"])
def test_extremal_table_matches_dynamic_program_when_rows_are_equal(goal, objective):
    rng = random.Random(goal + objective)
    for _ in range(40):
        n = rng.randint(3, 7)
        t = rng.randint(10, 45)
        profile = generate_adversarial_profile(rng, n)
        problem = profile, [rng.randint(0, t)] * n, t, goal, objective
        assert solve_and_verify(*problem) == solve_by_dynamic_program(*problem)


@pytest.mark.parametrize("goal", ["max", "min"])
def test_extremal_table_matches_dynamic_program_when_rows_are_unequal(goal):
    rng = random.Random(goal)
    for _ in range(50):
        n = rng.randint(4, 9)
        t = rng.randint(5, 25)
        profile = generate_adversarial_profile(rng, n)
        problem = profile, [rng.randint(0, t) for _ in range(n)], t, goal, "sum"
        assert solve_and_verify(*problem) == solve_by_dynamic_program(*problem)


@pytest.mark.parametrize("goal", ["max", "min"])
def test_extremal_table_matches_cutting_planes_on_billion_columns(goal):
    rng = random.Random(goal)
    for _ in range(20):
        profile = Profile(generate_adversarial_profile(rng, 25))
        row_sums = [rng.randrange(10**9)] * 25
        objective = TableObjective(profile, goal, "sum")
        counts, _ = cutting_planes.solve_by_cuts(objective, row_sums, 10**9)
        value = solve_and_verify(profile, row_sums, 10**9, goal)
        assert value == sum(profile[k] * count for k, count in counts.items())
        relaxation = bounds(profile, [Fraction(row_sums[0], 10**9)] * 25)
        assert abs(value - 10**9 * getattr(relaxation, goal).value) < 1


@pytest.mark.parametrize("goal", ["max", "min"])
def test_derivation_holds_for_every_multiset_of_columns(goal):
    rng = random.Random(goal)
    n = 6
    t = 5
    cut_count = 0
    for _ in range(60):
        profile = Profile(generate_adversarial_profile(rng, n))
        row_sums = [rng.randint(0, t) for _ in range(n)]
        counts, proof = cutting_planes.solve_by_cuts(
            TableObjective(profile, goal, "sum"), row_sums, t
        )
        optimum = sum(profile[k] * count for k, count in counts.items())
        prefix_sums = list(accumulate(sorted(row_sums, reverse=True)))
        cut_count += len(proof.cuts)
        assert all(w > 0 for w in proof.shortfall.values())
        for columns in combinations_with_replacement(range(n + 1), t):
            if sum(columns) != sum(row_sums):
                continue
            values = {f"x{k}": columns.count(k) for k in range(n + 1)}
            values |= {
                f"s{j}": sum(min(k, j) for k in columns) - prefix_sums[j - 1] for j in range(1, n)
            }
            for index, (weights, rhs) in enumerate(proof.cuts, 1):
                name = f"c{index}"
                values[name] = sum(w * values[v] for v, w in weights.items()) - rhs
                assert values[name].denominator == 1
                assert 0 < rhs < 1
                assert min(weights.values()) > 0
            gap = optimum - sum(profile[k] for k in columns)
            weighted_sum = sum(w * values[v] for v, w in proof.shortfall.items())
            assert weighted_sum == (gap if goal == "max" else -gap)
    assert cut_count >= 10


def test_extremal_table_rounds_down_odd_total_when_profile_counts_pairs():
    row_sums = [601 + 13 * i for i in range(11)] + [901]
    assert sum(row_sums) % 2
    profile = [Fraction(k // 2, 6) for k in range(13)]
    assert solve_and_verify(profile, row_sums, 1200) == Fraction(sum(row_sums) // 2, 6)


def test_extremal_table_compares_products_beyond_float_precision():
    for sign, counts in ((1, {1: 100_000}), (-1, {0: 50_000, 2: 50_000})):
        profile = ["1/4", Fraction(1, 2) + Fraction(sign, 10**20), 1]
        assert extremal_table(profile, [50_000] * 2, 100_000, "max", "product").counts == counts


@pytest.mark.parametrize(
    ("n", "t", "r", "profile", "goal", "objective", "value", "expected"),
    [
        (2, 3, 2, "0 1 1", "max", "sum", "3", ("4.1", "4", False)),
        (3, 2, 1, "0 0 1 1", "max", "sum", "1", ("4.1", "3/2", False)),
        (2, 3, 2, "0 0 1", "min", "sum", "1", ("4.2", "0", False)),
        (3, 4, 2, "0 0 1 1", "max", "sum", "3", ("4.1", "3", True)),  # though t k is not n r
        (3, 2, 1, "0 1/3 2/3 1", "max", "product", "2/9", ("4.3", "2/9", True)),
        (3, 4, 2, "0 1/3 2/3 1", "max", "product", "4/81", ("4.3", "4/81", True)),
        (4, 2, 1, "0 1/4 1/4 1 1", "max", "product", "1/4", ("4.4", "1", False)),
        (2, 2, 1, "0 1/4 1", "max", "product", "1/16", ("4.4", "1", False)),
        (2, 8, 4, "0 1/4 1", "max", "product", "1/65536", ("4.4", "1", False)),
        (2, 1, 1, "0 1/2 1", "max", "sum", "1", ("4.1", "1", True)),
        (2, 1, 1, "0 1/4 1", "max", "product", "1", ("4.4", "1", True)),
        (2, 2, 1, "0 3/4 1", "min", "sum", "1", ("4.2", "1", True)),
        (3, 4, 2, "0 0 1 1", "min", "sum", "1", ("4.2", "0", False)),
        (2, 2, 1, "0 1/2 1", "min", "product", "0", None),
        (2, 2, 1, "1/4 1/2 1", "max", "sum", "5/4", None),
    ],
)
def test_paper_bound_matches_known_instances(n, t, r, profile, goal, objective, value, expected):
    problem = profile.split(), [r] * n, t, goal, objective
    assert solve_and_verify(*problem) == Fraction(value)
    bound = extremal_table(*problem).paper_bound
    assert (bound and (bound.theorem, str(bound.value), bound.attained)) == expected


@settings(max_examples=300)
@given(st.data(), st.integers(1, 5), st.integers(1, 8), goals, objectives)
def test_paper_bound_holds_and_is_attained_only_when_equal_to_optimum(data, n, t, goal, objective):
    profile = [0, *data.draw(build_profile_strategy(n - 1))]
    r = data.draw(st.integers(1, t))
    result = extremal_table(profile, [r] * n, t, goal, objective)
    bound = result.paper_bound
    assert bool(bound) == (objective == "sum" or (goal == "max" and all(profile[1:])))
    if bound:
        optimum = result.value
        bound_value = bound.value
        if bound.theorem == "4.4":
            assert bound_value is None or bound_value**bound.k == profile[bound.k] ** (n * r)
            optimum **= bound.k
            bound_value = profile[bound.k] ** (n * r)
        assert optimum <= bound_value if goal == "max" else optimum >= bound_value
        assert bound.attained == (optimum == bound_value)


def test_paper_bound_prints_as_power_when_irrational():
    result = extremal_table([0, "1/9", "1/2", "1/9"], [1, 1, 1], 2, objective="product")
    assert "Theorem 4.4 is (1/2)^(3/2): not attained" in str(result)
    assert "<table>" in result._repr_html_()


def test_paper_bound_prints_as_power_when_too_long():
    result = extremal_table([0, "1/9", "1/2"], [10**8] * 2, 10**9, objective="product")
    assert result.value == 0
    assert "(1/2)^(100000000): not attained" in str(result)


def test_extremal_table_selects_profile_of_range_by_goal():
    profiles = ProfileRange([0, 0, 1], [0, 1, 1])
    assert [extremal_table(profiles, [2, 2], 3, goal).value for goal in ("min", "max")] == [1, 3]


def test_extremal_table_solves_threshold_beyond_search_limit():
    n = 10_001
    t = 10**9
    assert solve_and_verify(Profile.majority(n), [4 * 10**8] * n, t) == n * 4 * 10**8 // 5001


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, -1, 1], 2), "entry 2 of row_sums must be an integer >= 0, got -1"),
        (([1, 1, 0.5], 2), "entry 3 of row_sums must be an integer >= 0, got 0.5"),
        (([1, 3, 1], 2), "entry 2 of row_sums must be at most 2, the number of cases, got 3"),
        (([1, 1], 2), "row_sums must have profile.n=3 entries, got 2"),
        (([0, 0, 0], 0), r"t \(the number of cases\) must be an integer >= 1, got 0"),
        (([1, 1, 1], 2, "best"), "goal must be max or min, got 'best'"),
        (([1, 1, 1], 2, "max", "mean"), "objective must be sum or product, got 'mean'"),
    ],
)
def test_extremal_table_names_invalid_argument(arguments, message):
    with pytest.raises(InputError, match=message):
        extremal_table(Profile.majority(3), *arguments)


@pytest.mark.parametrize(
    ("n", "row_sums", "t", "objective"),
    [
        (3, [1] * 3, 10**40, "sum"),
        (3, [5 * 10**8] * 3, 10**9, "product"),
        (2000, [333] * 2000, 1001, "sum"),
        (300, [333] * 300, 1001, "product"),
        (500, range(500), 500, "sum"),
    ],
)
def test_extremal_table_suggests_bounds_when_limit_is_exceeded(n, row_sums, t, objective):
    profile = [Fraction(10**29 if k in (0, n - 1) else 1, 10**30 + 1) for k in range(n + 1)]
    with pytest.raises(LimitError, match="bounds"):
        extremal_table(profile, row_sums, t, objective=objective)


def test_extremal_table_raises_when_cuts_exceed_limit(monkeypatch):
    problem = Profile.majority(7), [3, 3, 3, 3, 3, 4, 9], 10
    assert extremal_table(*problem).proof.cuts
    monkeypatch.setattr(cutting_planes, "MAX_CUTTING_BITS", 1)
    with pytest.raises(LimitError, match="bounds"):
        extremal_table(*problem)
