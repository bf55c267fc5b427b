import numpy as np
import pytest
from matplotlib.figure import Figure

from exactvote import InputError, Votes, analyze, read_votes
from exactvote.report.case_plot import plot_case
from exactvote.report.plots import (
    plot_bounds,
    plot_contributions,
    plot_failures,
    plot_gain,
    plot_profile,
)


def test_plots_draw_metrics_on_supplied_axes(examples):
    analysis = analyze(read_votes("labels.csv"))
    measurement = analysis.measurement
    axes = Figure().subplots(4)
    plots = (plot_bounds, plot_profile, plot_failures, plot_contributions)
    for plot, ax in zip(plots, axes, strict=True):
        assert plot(analysis, ax) is ax
    assert list(axes[0].lines[0].get_xdata()) == [
        float(analysis.bounds.min.value),
        float(analysis.bounds.max.value),
    ]
    assert list(axes[1].lines[0].get_ydata()) == list(map(float, measurement.profile.low))
    assert axes[2].patches[0].get_width() == analysis.failing_pairs[0].together
    assert axes[3].patches[0].get_width() == pytest.approx(100 * max(analysis.removal_costs))
    with pytest.raises(InputError, match="requires an analysis of point votes, got label votes"):
        plot_case(analysis, measurement.votes.cases[0])


def test_plots_draw_confidence_intervals():
    is_correct = np.random.default_rng(0).random((3, 60)) < 0.6
    labels = dict(zip("abc", is_correct.astype(int).tolist(), strict=True))
    analysis = analyze(Votes.from_labels(labels, truth=[1] * 60))
    lines = plot_bounds(analysis, Figure().subplots()).lines
    assert list(map(float, analysis.interval)) in [list(line.get_xdata()) for line in lines]
    whiskers = plot_gain(analysis, Figure().subplots()).lines[1].get_xdata()
    assert whiskers / 100 == pytest.approx(analysis.gain.interval)
