from fractions import Fraction

import numpy as np
import pytest

import exactvote as ev


def simulate_votes(case_count, seed, id_format=None, missing_rate=0.0):
    """Simulate four voters whose errors are correlated through the difficulty of each case."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=case_count)
    scores = rng.normal(size=(case_count, 4)) + rng.normal(size=(case_count, 1))
    is_correct = scores > [-1.5, -1, -0.5, 0]
    answers = np.where(is_correct, truth[:, None], rng.integers(3, size=(case_count, 4)))
    table = np.ma.masked_array(answers, rng.random(answers.shape) < missing_rate)
    cases = id_format and [id_format.format(case, case // 10) for case in range(case_count)]
    return ev.Votes.from_labels(table, truth, voters=list("uvwx"), cases=cases)


def test_count_becomes_prediction_interval_for_audited_batch():
    votes = simulate_votes(200, 0).take(voters=["u", "v", "w"])
    result = ev.audit(votes, dict.fromkeys("uvw", ev.Count(81, 100)))
    assert result.ranges["u"] == (Fraction(135, 200), Fraction(182, 200))
    assert result.confidence == Fraction(19, 20)
    assert ev.audit(votes, dict.fromkeys("uvw", (0, 1))).confidence is None
    with pytest.raises(
        ev.InputError, match="the count of 'u' must have correct <= total, got 9 of 8"
    ):
        ev.audit(votes, dict.fromkeys("uvw", ev.Count(9, 8)))


def test_labelled_votes_are_counted_on_answered_cases():
    labelled = simulate_votes(300, 1, missing_rate=0.5)
    audited = simulate_votes(200, 2, missing_rate=0.1)
    labelled_stats = ev.measure(labelled)
    audited_stats = ev.measure(audited)
    ranges = ev.audit(audited, labelled, confidence=0.9).ranges
    for i, name in enumerate("uvwx"):
        count = labelled_stats.accuracies[i] * 300, labelled_stats.coverage[i] * 300
        limits = ev.accuracy_ranges([count] * 4, 0.9, audited_stats.coverage[i] * 200)[0]
        assert ranges[name] == tuple(limit * audited_stats.coverage[i] for limit in limits)


def test_audit_interval_has_nominal_coverage():
    covered_count = 0
    for seed in range(60):
        labelled = simulate_votes(150, 2 * seed, missing_rate=0.1)
        audited = simulate_votes(60, 2 * seed + 1, missing_rate=0.1)
        try:
            result = ev.audit(audited, labelled, 3)
        except ev.ContradictionError:
            continue
        covered_count += result.min.value <= ev.measure(audited).accuracy <= result.max.value
        assert result.max.value - result.min.value < Fraction(2, 3)
    assert covered_count >= 57


@pytest.mark.parametrize("id_format", [None, "q{}"])
def test_audited_cases_are_excluded_from_labelled_votes(id_format):
    votes = simulate_votes(200, 3, id_format)
    for audited in votes, votes.take(voters=["w", "u"]):
        with pytest.raises(ev.InputError, match="would leak the labels"):
            ev.audit(audited, votes)
    audited = votes.take(cases=slice(120, None))
    with pytest.warns(UserWarning, match="excluded 80 labelled cases"):
        result = ev.audit(audited, votes)
    assert result.ranges == ev.audit(audited, votes.take(cases=slice(120))).ranges


def test_audit_rejects_labelled_votes_when_rows_are_permuted():
    votes = simulate_votes(200, 4)
    table = votes.answer.reshape(200, 4)[::-1] - 1
    with pytest.raises(ev.InputError, match="would leak the labels"):
        ev.audit(ev.Votes.from_labels(table, voters=list("uvwx")), votes)


def test_equal_ids_denote_different_cases_when_votes_differ(recwarn):
    result = ev.audit(simulate_votes(90, 5), simulate_votes(200, 6))
    assert result.to_dict()["labelled_cases"] == 200
    assert not recwarn
    with pytest.warns(UserWarning, match="90 case ids in common, with different votes"):
        ev.audit(simulate_votes(90, 5, "q{}"), simulate_votes(200, 6, "q{}"))


def test_group_counts_as_one_case():
    labelled = simulate_votes(400, 7, "a{1}/{0}")
    audited = simulate_votes(200, 8, "b{1}/{0}")
    with pytest.warns(UserWarning, match="each group counts as about one case"):
        result = ev.audit(audited, labelled)
    count = round(ev.measure(labelled).accuracies[0] * 40), 40
    assert result.ranges["u"] == ev.accuracy_ranges([count] * 4, batch=20)[0]


def test_range_is_unconstrained_when_voter_has_no_labelled_vote():
    labelled = simulate_votes(200, 9)
    audited = simulate_votes(100, 10)
    with pytest.warns(UserWarning, match="accuracy is unconstrained for 1 voter .*: 'x'"):
        assert ev.audit(audited, labelled.take(voters=list("uvw"))).ranges["x"] == (0, 1)
    with pytest.raises(ev.InputError, match=r"at least one audited voter \('x'\) must have a vote"):
        ev.audit(audited.take(voters=["x"]), labelled.take(voters=["u"]))
    with pytest.raises(ev.InputError, match="labelled votes must have a reference label"):
        ev.audit(audited, ev.Votes.from_labels({"u": [1]}))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("when_voting", [False, True])
def test_case_forms_singleton_group_when_group_is_blank(when_voting):
    labels = (np.random.default_rng(0).random((60, 3)) < 0.8).astype(int)
    groups = [case // 3 for case in range(30)]
    counts = {f"v{i}": ev.Count(80, 100) for i in (1, 2, 3)}
    with_blanks = ev.Votes.from_labels(labels, groups=[*groups, *[None] * 30])
    with_singletons = ev.Votes.from_labels(labels, groups=[*groups, *range(100, 130)])
    expected = ev.audit(with_singletons, counts, when_voting=when_voting).ranges
    assert ev.audit(with_blanks, counts, when_voting=when_voting).ranges == expected
