import numpy as np
import pytest

from exactvote.spatial.coordinates import to_float64

RNG = np.random.default_rng(0)
POWERS = 2.0 ** np.arange(-149, 128)


@pytest.mark.parametrize(
    "values",
    [
        np.frombuffer(RNG.bytes(200_000), np.float32),
        (10 ** RNG.uniform(-6, 8, 100_000)).astype(np.float32),
        RNG.uniform(-1_200, 1_200, 20_000).round(2).astype(np.float32),
        np.outer(POWERS, [1 - 2**-24, 1, 1 + 2**-23]).astype(np.float32),
        np.array([0, -0.0, np.inf, np.nan], np.float32),
        np.arange(2**16, dtype=np.uint16).view(np.float16),
    ],
    ids=["random bits", "typical range", "short decimals", "powers of two", "special", "float16"],
)
def test_to_float64_preserves_shortest_decimal(values):
    with np.errstate(invalid="ignore"):  # random bits include signalling NaNs
        assert np.array_equal(to_float64(values), values.astype(str).astype(float), equal_nan=True)
