import numpy as np
from matplotlib.figure import Figure

from exactvote import Votes, analyze
from exactvote.report.case_plot import plot_case


def test_plot_case_disc_contains_members_when_centroid_is_off_center():
    points = [(0, 0), (0, 1), (1, 0), (10, 0)]
    analysis = analyze(Votes.from_points([points], truth=[(0, 0)]), diameter=10.2)
    disc = plot_case(analysis, analysis.measurement.votes.cases[0], Figure().subplots()).patches[1]
    assert np.hypot(*(np.array(points) - disc.center).T).max() < disc.radius


def test_plot_case_labels_voters_and_inverts_y_by_default():
    votes = Votes.from_points({"$a$": [(0, 0, 0)], "b": [(1, 9, 2)]}, truth=[(0, 0, 0)])
    analysis = analyze(votes, 20)
    ax = plot_case(analysis, "0", Figure().subplots())
    assert ax.yaxis_inverted() and [text.get_text() for text in ax.texts] == ["$a$", "b"]
    assert not plot_case(analysis, "0", Figure().subplots(), y_up=True).yaxis_inverted()
