from fractions import Fraction

import pytest
from matplotlib.figure import Figure

from exactvote import LimitError, Profile, bounds, plot_correlation


def test_plot_correlation_draws_exact_bounds():
    arguments = Profile.majority(3), [0.7] * 3
    ax = plot_correlation(*arguments, Figure().subplots(), correlation=(0, 0.3))
    lines = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert (lines["worst case"][0][0], lines["worst case"][-1]) == (-3 / 7, [1, 0.7])
    assert lines["break-even, 0.047"] == [[1 / 21, 0.7]]
    point_pairs = zip(lines["worst case"], lines["best case"], strict=True)
    for (x, lower_bound), (_, upper_bound) in point_pairs:
        result = bounds(*arguments, correlation=Fraction(x).limit_denominator(10**6))
        assert (float(result.min.value), float(result.max.value)) == (lower_bound, upper_bound)


def test_plot_correlation_rejects_too_many_voters():
    with pytest.raises(LimitError, match="at most 10,000 voters, got 10,001"):
        plot_correlation(Profile.majority(10_001), [0.7] * 10_001)
