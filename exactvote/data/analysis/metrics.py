"""The metrics of an analysis: bounds under increasing constraints, models and comparisons."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import compress
from math import exp, gcd, lgamma
from typing import Any, NamedTuple

import numpy as np

from ...certificates.schema import MAX_PAIRWISE_VOTERS
from ...errors import InputError, LimitError
from ...extremal.dependence.bounds import Bounds, bounds
from ...extremal.dependence.correlation import measured_correlation, measured_moments
from ...model.profile import Profile, ProfileRange, to_profile_range
from ...model.weights import compute_majority
from ...options import format_option
from ..rules.points import Distances
from . import comparison
from .comparison import FailingPair, Gain, Rival
from .cross_validation import get_group_indices
from .measurement import MarginLevel, Measurement, compute_margin_levels, removal_costs

MAX_MOMENT_VOTERS = 200
MAX_CORRELATION_VOTERS = 2_000
MAX_BOUNDED_WEIGHT = 10_000
MOMENT_COUNT = 4


class CommonestClass(NamedTuple):
    """The most frequent reference label.

    Attributes
    ----------
    label, share : str, Fraction
        The label and its proportion of the cases, which is the accuracy of always predicting it.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.analyze(ev.Votes.from_labels([["a"], ["b"], ["a"]], ["a", "b", "a"])).commonest_class
    CommonestClass(label='a', share=Fraction(2, 3))
    """

    label: str
    share: Fraction


class Metrics:
    """The metrics of a measurement. Most are computed on first use; None means not applicable.

    A symmetric rule is bounded through its measured profile, and weighted plurality through what
    its weights guarantee. Other rules have no bounds. K is the number of correct voters.
    """

    def __init__(self, measured: Measurement, pairs: bool, by: str | None, seed: int) -> None:
        self.measurement = measured
        self.seed = seed
        self.by = by
        self._n = len(measured.voters)
        self._weights: list[int] = measured.rule.get_voter_weights(measured.votes).tolist()
        self.is_symmetric = measured.rule.method.is_symmetric and len(set(self._weights)) == 1
        self.pair_bounds = self._compute_pair_bounds() if pairs else None
        self.parts = () if by is None else comparison.evaluate_parts(measured, str(by))
        self._groups = get_group_indices(measured.votes)

    @cached_property
    def bounds(self) -> Bounds | None:
        """The bounds over all joint distributions with the measured accuracies."""
        if self.is_symmetric:
            return self._compute_bounds(self.measurement.profile)
        return self._compute_weighted_bounds()

    @property
    def bounded_voters(self) -> list[str]:
        """The voters in the witnesses of the bounds: those with a positive weight."""
        return list(compress(self.measurement.voters, self._weights))

    @cached_property
    def correlation(self) -> Fraction | None:
        """The rho for which Var K is 1 + (n - 1) rho times its value under independence."""
        if self._n < 2 or self.measurement.is_sparse or not self._independent_variance:
            return None
        return measured_correlation(self.measurement.joint)

    @property
    def effective_voters(self) -> Fraction | None:
        """The number of independent voters with the same Var(K/n); None if that is 0."""
        return self._n / self._variance_inflation if self._variance_inflation else None

    @cached_property
    def correlation_bounds(self) -> Bounds | None:
        """The bounds if the correlation is also as measured."""
        if self.correlation is None or self._n > MAX_CORRELATION_VOTERS:
            return None
        return self._compute_bounds(self._completed_profile, correlation=self.correlation)

    @cached_property
    def moment_bounds(self) -> Bounds | None:
        """The bounds if the probabilities that 2, 3, 4 random voters are all correct are fixed."""
        if self.correlation is None or not MOMENT_COUNT < self._n <= MAX_MOMENT_VOTERS:
            return None
        moments = measured_moments(self.measurement.joint, MOMENT_COUNT)
        return self._compute_bounds(self._completed_profile, moments=moments)

    @cached_property
    def independent(self) -> tuple[Fraction, Fraction] | None:
        """An enclosure of the accuracy under independence. Gaps in the profile widen it."""
        return self.bounds.independent() if self.bounds else None

    @cached_property
    def beta_binomial(self) -> tuple[float, float] | None:
        """An estimate: the accuracy if K is beta-binomial with the measured mean and variance."""
        n, profile = self._n, self._completed_profile
        if self.correlation is None or not self.is_symmetric:
            return None
        mean = sum(self.measurement.accuracies, Fraction()) / n
        variance = self._variance_inflation * self._independent_variance
        overdispersion = (variance / (n * mean * (1 - mean)) - 1) / (n - 1)
        if not 0 < overdispersion < 1:
            return None
        a, b = (float(p * (1 / overdispersion - 1)) for p in (mean, 1 - mean))
        log_masses = [
            lgamma(k + a) - lgamma(k + 1) + lgamma(n - k + b) - lgamma(n - k + 1)
            for k in range(n + 1)
        ]
        max_log_mass = max(log_masses)
        masses = [exp(log_mass - max_log_mass) for log_mass in log_masses]
        low, high = (
            sum(float(p) * mass for p, mass in zip(side, masses, strict=True)) / sum(masses)
            for side in (profile.low, profile.high)
        )
        return low, high

    @property
    def scores(self) -> dict[str, Fraction]:
        """The vote's score on each case."""
        return dict(zip(self.measurement.votes.cases, self.measurement.scores, strict=True))

    @cached_property
    def interval(self) -> tuple[Fraction, Fraction] | None:
        """A 95% confidence interval for the vote's accuracy; None with too few groups."""
        return comparison.compute_accuracy_interval(self.measurement, self._groups)

    @cached_property
    def rival(self) -> Rival:
        """The voter over which the vote has the smallest lead, on the cases that it answered."""
        measured = self.measurement
        default = Rival(measured.voters[measured.best_index], 0, Fraction(), Fraction())
        return comparison.find_rivals(measured, np.zeros(measured.cases, int)).get(0, default)

    @cached_property
    def gain(self) -> Gain:
        """The gain over the best single voter. Groups, if any, are the sampling units."""
        return comparison.estimate_gain(self.measurement, self.rival, self._groups, self.seed)

    @cached_property
    def case_gain(self) -> Gain | None:
        """The gain with cases as the sampling units, if ``gain`` uses groups."""
        if self.gain.unit == "case":
            return None
        singletons = np.arange(self.measurement.cases)
        return comparison.estimate_gain(self.measurement, self.rival, singletons, self.seed)

    @cached_property
    def commonest_class(self) -> CommonestClass | None:
        """The most frequent reference label; None for points or a single class."""
        counts = Counter(self.measurement.scorer.get_reference_classes(self.measurement.votes))
        if len(counts) < 2:
            return None
        label = min(counts, key=lambda name: (-counts[name], name))
        return CommonestClass(label, Fraction(counts[label], self.measurement.cases))

    @cached_property
    def margins(self) -> tuple[MarginLevel, ...]:
        """The coverage and accuracy if the vote abstained below each margin."""
        measured = self.measurement
        margins = measured.tally.margin[measured.is_decided]
        return compute_margin_levels(
            margins, measured.tie_counts[measured.is_decided], measured.cases
        )

    @cached_property
    def distances(self) -> Distances | None:
        """For points, the errors, and the accuracy as a function of the tolerance."""
        measured = self.measurement
        return measured.scorer.measure_distances(
            measured.votes, measured.tally, measured.is_decided
        )

    @cached_property
    def failing_pairs(self) -> tuple[FailingPair, ...]:
        """The pairs of voters with the most dependent errors."""
        return comparison.find_failing_pairs(self.measurement)

    @cached_property
    def removal_costs(self) -> tuple[Fraction, ...]:
        """The accuracy that the vote loses without each voter."""
        return removal_costs(self.measurement)

    @cached_property
    def _completed_profile(self) -> ProfileRange:
        """With two labels and no missing vote, plurality is majority, even at unobserved k."""
        measured, rule = self.measurement, self.measurement.rule
        is_restricted = rule.strict or rule.min_margin or rule.classes
        is_binary = len(measured.votes.labels) == 3  # the first label is the empty text
        is_complete = min(measured.coverage) == 1
        if is_binary and is_complete and measured.decisive_weight and not is_restricted:
            return to_profile_range(Profile.majority(self._n))
        return measured.profile

    @cached_property
    def _independent_variance(self) -> Fraction:
        counts = Counter(self.measurement.accuracies)
        return sum((count * p * (1 - p) for p, count in counts.items()), Fraction())

    @property
    def _variance_inflation(self) -> Fraction:
        """Var K over its value under independence; 0 if the correlation is undefined."""
        return Fraction() if self.correlation is None else 1 + (self._n - 1) * self.correlation

    def _compute_bounds(self, profile: ProfileRange, **constraints: Any) -> Bounds | None:
        if not self.is_symmetric:
            return None
        return bounds(profile, self.measurement.accuracies, **constraints)

    def _compute_pair_bounds(self) -> Bounds | None:
        option = format_option("pairs", True)
        if not self.is_symmetric:
            raise InputError(
                f"{option} requires equally weighted voters, got {self.measurement.rule.name}"
            )
        if self._n > MAX_PAIRWISE_VOTERS:
            raise LimitError(
                f"{option} supports at most {MAX_PAIRWISE_VOTERS} voters, got {self._n:,}; "
                f"select a subset with {format_option('voters')}, or omit {option}"
            )
        return self._compute_bounds(self.measurement.profile, pairs=self.measurement.joint.pairs)

    def _compute_weighted_bounds(self) -> Bounds | None:
        rule, decisive_weight = self.measurement.rule, self.measurement.decisive_weight
        weights = list(filter(None, self._weights))
        total = sum(weights)
        step = gcd(*weights)
        if decisive_weight is None or total > MAX_BOUNDED_WEIGHT * step:
            return None
        # With half of the weight, the correct label at worst ties with one other label.
        half = None if rule.strict or rule.min_margin else Fraction(total, 2)
        necessary_weight = max(rule.min_margin, compute_majority(total) if rule.strict else 1)
        sums = range(0, total + 1, step)
        low = Profile(1 if s >= decisive_weight else Fraction(s == half, 2) for s in sums)
        high = Profile(int(s >= necessary_weight) for s in sums)
        accuracies = list(compress(self.measurement.accuracies, self._weights))
        with suppress(LimitError):
            return bounds(ProfileRange(low, high), accuracies, weights=[w // step for w in weights])
        return None
