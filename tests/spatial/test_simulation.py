import random
from math import sqrt

import pytest
from oracles.spatial import fuse_by_enumeration, is_within

from exactvote import InputError, LimitError, Profile, simulate_profile


def test_simulate_profile_is_determined_by_seed():
    first, repeated, other = (simulate_profile(4, 1, 5, 500, seed) for seed in (1, 1, 2))
    assert first == repeated != other
    assert simulate_profile(4, "1e100", "5e100", 500, 1) == first


def test_simulate_profile_matches_rejection_sampling():
    rng = random.Random(0)
    trials = 500

    def sample_annulus(min_radius, max_radius):
        while True:
            point = rng.randint(-max_radius, max_radius), rng.randint(-max_radius, max_radius)
            if min_radius**2 <= point[0] ** 2 + point[1] ** 2 <= max_radius**2:
                return point

    for k, probability in enumerate(simulate_profile(4, 2, 6)):
        correct_count = 0
        for _ in range(trials):
            votes = [sample_annulus(0, 1_000) for _ in range(k)]
            votes += [sample_annulus(1_000, 3_000) for _ in range(4 - k)]
            correct_count += is_within(fuse_by_enumeration(votes, 2_000).center, (0, 0), 1_000)
        standard_error = sqrt(probability * (1 - probability) / trials)
        assert abs(correct_count / trials - probability) <= 4 * standard_error


def test_incorrect_votes_never_agree_when_region_is_large():
    assert simulate_profile(4, 1, 10**6, 300)[2:] == (1, 1, 1)
    assert simulate_profile(4, 1, 10**6, 300, strict=True) == Profile.threshold(4, 3)


def test_simulate_profile_counts_every_trial_across_batches():
    assert simulate_profile(1, 1, 2, 300_000) == Profile([0, 1])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((0, 1, 2), InputError, "n must be an integer >= 1, got 0"),
        ((3, 0, 2), InputError, "^diameter must be positive, got 0"),
        ((3, 2, 2), InputError, "region_diameter must be greater than diameter=2, got 2"),
        ((3, 1, 2, 0), InputError, "trials must be an integer >= 1, got 0"),
        ((3, 1, 2, 9, -1), InputError, "seed must be an integer >= 0, got -1"),
        ((3, 1, 1e20), LimitError, r"at most 1,000,000,000 times diameter=1, got 1e\+20"),
        ((1_000, 1, 2), LimitError, "got n=1000 and trials=10000; use fewer trials"),
    ],
)
def test_simulate_profile_errors_name_invalid_argument(arguments, error, message):
    with pytest.raises(error, match=message):
        simulate_profile(*arguments)
