"""Paired comparisons: the vote against its best voter, with intervals, and voter against voter."""

import re
from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor, isqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from flint import fmpq

from ...errors import InputError, LimitError
from ...model.confidence import compute_lower_limit
from ...options import format_option
from ...rational import format_value
from ..arrays import BoolArray, FloatArray, IntArray, build_index_map, mark_run_starts
from ..rules.points import get_column
from ..rules.tally import compute_accuracy_by_key, sum_by_key, to_float_scores, to_integer_scores
from .measurement import Measurement

BY_CLASS = "truth"
BY_ID = "/"
MAX_PARTS = 10_000
MAX_COMPARED_VOTERS = 1_000
MAX_COMPARISONS = 4_000_000_000  # voters times voters times cases
MIN_SAMPLING_UNITS = 10  # with fewer, the variance estimate is unreliable

_SUFFICIENT_CASES = 30
_SIMULATION_SIZE = 20_000
_TAIL_PROBABILITY = fmpq(1, 40)
_MAX_CORRELATED_VOTERS = 100  # more are treated as independent, which widens the interval
_BLOCK_CELLS = 2**20  # float32 counts this many exactly


class Rival(NamedTuple):
    """The voter over which the vote has the smallest lead: without missing votes, the best one.

    Attributes
    ----------
    voter, cases : str, int
        Its name, and the number of cases that it answered.
    accuracy, vote : Fraction
        Its accuracy and the vote's, on those cases.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.analyze(ev.Votes.from_labels([[1, 1, 1], [1, 0, 0]], [1, 1])).rival
    Rival(voter='v1', cases=2, accuracy=Fraction(1, 1), vote=Fraction(1, 2))
    """

    voter: str
    cases: int
    accuracy: Fraction
    vote: Fraction


class Part(NamedTuple):
    """The vote's performance on one part of a partition of the cases.

    Attributes
    ----------
    name, cases, accuracy : str, int, Fraction
        The part's name, its number of cases, and the vote's accuracy on them.
    best : Rival or None
        Its best single voter; None for a sparse crowd, or if the part has no votes.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.analyze(ev.Votes.from_labels([["a"], ["a"]], ["a", "b"]), by="truth").parts[1][:3]
    ('b', 1, Fraction(0, 1))
    """

    name: str
    cases: int
    accuracy: Fraction
    best: Rival | None


class Gain(NamedTuple):
    """The vote's accuracy minus that of its ``Rival``, on the cases that the rival answered.

    Attributes
    ----------
    value : Fraction
    interval : (float, float) or None
        An estimated 95% confidence interval; None if there are too few units or votes.
    units, unit : int, {"case", "group"}
        The number and the kind of the sampling units, which are assumed independent.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.analyze(ev.Votes.from_labels([[1, 1, 1], [1, 0, 0]], [1, 1])).gain
    Gain(value=Fraction(-1, 2), interval=None, units=2, unit='case')
    """

    value: Fraction
    interval: tuple[float, float] | None
    units: int
    unit: str

    @property
    def is_significant(self) -> bool:
        """Whether the interval excludes 0."""
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


class FailingPair(NamedTuple):
    """Two voters whose errors are positively correlated on the cases that both answered.

    Attributes
    ----------
    first, second : str
        The names of the voters.
    together, expected, cases : int, Fraction, int
        The number of joint errors, its expectation under independence, and the number of cases.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.analyze(ev.Votes.from_labels({"a": [0, 1], "b": [0, 1]}, [1, 1])).failing_pairs
    (FailingPair(first='a', second='b', together=1, expected=Fraction(1, 2), cases=2),)
    """

    first: str
    second: str
    together: int
    expected: Fraction
    cases: int


def _mark_eligible_voters(vote_counts: IntArray) -> BoolArray:
    """A voter is eligible for comparison with 30 votes, or half as many as any other."""
    return np.asarray(vote_counts >= max(1, min(_SUFFICIENT_CASES, vote_counts.max() / 2)))


def find_rivals(measured: Measurement, part_of_case: IntArray) -> dict[int, Rival]:
    """Return the rival in each part of ``measured`` that has votes, by ``part_of_case``.

    Of voters with equal leads, the one with more cases is chosen, and then the first by name.
    """
    votes = measured.votes
    n = len(measured.voters)
    # A cell is one voter in one part. Sparse cells are renumbered.
    cell_of_vote = part_of_case[votes.case].astype(np.int64) * n + votes.voter
    if (cell_count := (int(part_of_case.max()) + 1) * n) > len(cell_of_vote):
        cells, cell_of_vote = np.unique(cell_of_vote, return_inverse=True)
    else:
        cells = np.arange(cell_count)
    part, voter = np.divmod(cells, n)
    scores, denominator = to_integer_scores(measured.tie_counts)
    vote_counts = np.bincount(cell_of_vote, minlength=len(cells))
    correct = np.bincount(cell_of_vote[measured.is_correct], minlength=len(cells)).tolist()
    totals = sum_by_key(cell_of_vote, scores[votes.case], len(cells)).tolist()

    def rank_cell(cell: int) -> tuple[Fraction, int, str]:
        count = int(vote_counts[cell])
        lead = Fraction(totals[cell] - correct[cell] * denominator, count)
        return lead, -count, votes.voters[voter[cell]]

    rivals = {}
    for run in np.split(np.arange(len(cells)), np.flatnonzero(mark_run_starts(part)))[1:]:
        if eligible := run[_mark_eligible_voters(vote_counts[run])].tolist():
            cell = min(eligible, key=rank_cell)
            count = int(vote_counts[cell])
            accuracies = Fraction(correct[cell], count), Fraction(totals[cell], count * denominator)
            rivals[int(part[cell])] = Rival(votes.voters[voter[cell]], count, *accuracies)
    return rivals


def evaluate_parts(measured: Measurement, by: str) -> tuple[Part, ...]:
    """Partition the cases of ``measured`` as ``by`` specifies for analyze, and score each part."""
    case_keys = _get_partition_keys(measured, by)
    names = sorted(set(case_keys), key=_build_natural_sort_key)
    if len(names) > MAX_PARTS:
        option = format_option("by", by)
        raise LimitError(f"{option} must give at most {MAX_PARTS:,} parts, got {len(names):,}")
    index_by_name = {name: index for index, name in enumerate(names)}
    part_of_case = np.array([index_by_name[key] for key in case_keys])
    rivals = {} if measured.is_sparse else find_rivals(measured, part_of_case)
    accuracies = compute_accuracy_by_key(part_of_case, measured.tie_counts, len(names))
    sizes = np.bincount(part_of_case)
    return tuple(
        Part(name, int(sizes[i]), accuracies[i] or Fraction(), rivals.get(i))
        for i, name in enumerate(names)
    )


def _get_partition_keys(measured: Measurement, by: str) -> Sequence[str]:
    votes = measured.votes
    option = format_option("by", by)
    if by == BY_ID:
        if invalid_ids := [case for case in votes.cases if BY_ID not in case]:
            name = format_value(invalid_ids[0])
            raise InputError(f"{option} requires a {BY_ID} in every case id, got {name}")
        return [case.rpartition(BY_ID)[2] for case in votes.cases]
    if by != BY_CLASS:
        return get_column(votes, by, "by")
    if (classes := measured.scorer.get_reference_classes(votes)) is None:
        raise InputError(f"{option} requires labels, got points; partition by a column or {BY_ID}")
    return classes


def _build_natural_sort_key(name: str) -> list[tuple[int, str]]:
    """L2 sorts before L10."""
    return [(len(run) if run.isdigit() else 0, run) for run in re.split(r"(\d+)", name)]


def compute_accuracy_interval(
    measured: Measurement, groups: IntArray
) -> tuple[Fraction, Fraction] | None:
    """Return the 95% Clopper-Pearson interval of ``measured``, corrected for ``groups``."""
    size = measured.cases
    group_count = int(groups.max()) + 1
    if group_count < size:
        if group_count < MIN_SAMPLING_UNITS:
            return None
        # Discounting three groups approximates the wider quantile of Student's t.
        size = ceil(size / _estimate_design_effect(measured, groups) * (1 - 3 / group_count))
    low = compute_lower_limit(floor(measured.accuracy * size), size, _TAIL_PROBABILITY)
    high = 1 - compute_lower_limit(floor((1 - measured.accuracy) * size), size, _TAIL_PROBABILITY)
    return low, high


def _estimate_design_effect(measured: Measurement, groups: IntArray) -> float:
    """Return the number of cases that are as informative as one independent case."""
    residuals = to_float_scores(measured.tie_counts) - float(measured.accuracy)
    if not residuals.any():
        return measured.cases / (int(groups.max()) + 1)
    return max(1.0, (np.bincount(groups, residuals) ** 2).sum() / (residuals**2).sum())


def estimate_gain(measured: Measurement, rival: Rival, groups: IntArray, seed: int) -> Gain:
    """Estimate the gain of ``measured`` over ``rival``, sampling by ``groups`` with ``seed``.

    The interval is Hsu's comparison with the unknown best voter. The gain is the minimum of the
    vote's leads over each voter. It is at least the minimum of their individual lower limits, and
    at most the minimum of their simultaneous upper limits.
    """
    group_count = int(groups.max()) + 1
    interval = None
    if group_count >= MIN_SAMPLING_UNITS and not measured.is_sparse:
        interval = _simulate_gain_interval(measured, groups, group_count, seed)
    unit = "case" if group_count == measured.cases else "group"
    return Gain(rival.vote - rival.accuracy, interval, group_count, unit)


def _simulate_gain_interval(
    measured: Measurement, groups: IntArray, group_count: int, seed: int
) -> tuple[float, float]:
    votes, vote_counts = measured.votes, measured.vote_counts
    n = len(measured.voters)
    leads = to_float_scores(measured.tie_counts)[votes.case] - measured.is_correct
    means = np.bincount(votes.voter, leads, n) / np.maximum(vote_counts, 1)
    cells = votes.voter.astype(np.int64) * group_count + groups[votes.case]
    residuals = np.bincount(cells, leads - means[votes.voter], n * group_count).reshape(n, -1)
    eligible = np.flatnonzero(_mark_eligible_voters(vote_counts))
    voters = sorted(eligible, key=votes.voters.__getitem__)
    residuals, means = residuals[voters], means[voters]
    variances = np.einsum("ij,ij->i", residuals, residuals) * group_count / (group_count - 1)
    # One pseudo-group of disagreement: a voter that never differs must not get variance 0.
    variances += measured.cases / group_count * _estimate_design_effect(measured, groups)
    errors = np.sqrt(variances) / vote_counts[voters]
    rng = np.random.default_rng(seed)
    scale = np.sqrt(rng.chisquare(group_count - 1, _SIMULATION_SIZE) / (group_count - 1))
    normals = rng.standard_normal(_SIMULATION_SIZE)
    maxima = _sample_normal_maxima(residuals / np.sqrt(variances)[:, None], rng)
    statistics = np.array([normals, maxima]) / scale
    individual, simultaneous = np.quantile(statistics, 1 - float(_TAIL_PROBABILITY), axis=1)
    low = (means - individual * errors).min()
    high = (means + max(individual, simultaneous) * errors).min()
    return round(max(float(low), -1), 6), round(min(float(high), 1), 6)


def _sample_normal_maxima(residuals: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Sample the maximum of standard normals that are correlated as the rows of ``residuals``."""
    n = len(residuals)
    if n > _MAX_CORRELATED_VOTERS:
        return np.array([NormalDist().inv_cdf(u) for u in rng.random(_SIMULATION_SIZE) ** (1 / n)])
    correlation = residuals @ residuals.T
    np.fill_diagonal(correlation, 1)
    samples = np.linalg.cholesky(correlation) @ rng.standard_normal((n, _SIMULATION_SIZE))
    return np.asarray(samples.max(axis=0))


def count_compared_voters(measured: Measurement) -> int:
    """Return how many voters of ``measured`` the search for failing pairs covers."""
    return min(len(measured.voters), MAX_COMPARED_VOTERS, isqrt(MAX_COMPARISONS // measured.cases))


def find_failing_pairs(measured: Measurement, max_count: int = 10) -> tuple[FailingPair, ...]:
    """Return up to ``max_count`` pairs of voters of ``measured`` with correlated errors.

    They are ranked by chi-squared: the squared correlation of their errors, times their cases.
    If not all voters can be compared, those with the most votes, then the least accurate, are.
    """
    names = measured.voters
    by_priority = sorted(measured.ranking, key=measured.vote_counts.tolist().__getitem__)[::-1]
    voters = sorted(by_priority[: count_compared_voters(measured)], key=names.__getitem__)
    first, second = np.triu_indices(len(voters), 1)
    joint_errors, errors, shared = _count_pairwise_errors(measured, np.array(voters))
    joint_counts = joint_errors[first, second]
    cases = shared[first, second]
    first_errors, second_errors = errors[first, second], errors[second, first]
    excess = joint_counts * cases - first_errors * second_errors
    dependent = np.flatnonzero(excess > 0)
    variance = first_errors * (cases - first_errors) * second_errors * (cases - second_errors)
    chi_squared = (cases * excess**2)[dependent] / variance[dependent]
    pairs = []
    for i in dependent[np.argsort(-chi_squared, kind="stable")[:max_count]]:
        a, b = sorted((voters[first[i]], voters[second[i]]))
        expected = Fraction(int(first_errors[i]) * int(second_errors[i]), int(cases[i]))
        pairs.append(FailingPair(names[a], names[b], int(joint_counts[i]), expected, int(cases[i])))
    return tuple(pairs)


def _count_pairwise_errors(measured: Measurement, voters: IntArray) -> FloatArray:
    """Return three matrices of case counts, with a row and a column for each of ``voters``.

    Entry (i, j) counts where both are incorrect; i is incorrect and j voted; both voted.
    """
    votes = measured.votes
    n = len(voters)
    column = build_index_map(voters, len(votes.voters))[votes.voter]
    is_shared = np.bincount(votes.case[column >= 0], minlength=measured.cases) > 1
    mask = (column >= 0) & is_shared[votes.case]
    row = (np.cumsum(is_shared) - 1)[votes.case[mask]]
    column = column[mask]
    is_error = ~measured.is_correct[mask]
    counts = np.zeros((3, n, n))
    block_rows = _BLOCK_CELLS // n
    for start in range(0, int(is_shared.sum()), block_rows):
        block = slice(*np.searchsorted(row, [start, start + block_rows]))
        voted, failed = np.zeros((2, row[block][-1] - start + 1, n), np.float32)
        voted[row[block] - start, column[block]] = 1
        failed[row[block] - start, column[block]] = is_error[block]
        counts += [failed.T @ failed, failed.T @ voted, voted.T @ voted]
    return counts
