import pytest
from oracles.ensemble import simulate_labels
from sklearn.linear_model import LogisticRegression

from exactvote import Votes
from exactvote.data.fitting import weights


def test_signed_weights_match_logistic_regression(monkeypatch):
    labels, truth = simulate_labels([0.9, 0.7, 0.3, 0.6])
    monkeypatch.setattr(weights, "_MEAN_PENALTY", 2.0)  # makes the total penalty a ridge penalty
    actual = weights.fit_signed_weights(Votes.from_labels(labels, truth), ["0", "1"], 2.0)
    reference_model = LogisticRegression(alpha=2.0, fit_intercept=False).fit(2 * labels - 1, truth)
    assert actual == pytest.approx(reference_model.coef_[0], abs=0.02)
