"""The values published in the two papers, the inferred inputs, and conflicts among the values."""

from fractions import Fraction
from itertools import product
from typing import Literal, NamedTuple

from ..extremal.dependence.bounds import bounds
from ..formatting import format_decimal
from ..model.accuracy import accuracy
from ..model.profile import Profile

VOTER_COUNTS = (3, 5, 7, 9)

# By accuracy, one value per entry of VOTER_COUNTS. None is a row missing from our copy.
JOURNAL_I = {
    "0.6": "0.6480 0.6826 0.7102 0.7334",
    "0.7": "0.7840 0.8369 0.8740 0.9012",
    "0.8": "0.8960 0.9421 0.9667 0.9804",
    "0.9": "0.9720 0.9914 0.9973 0.9991",
}
JOURNAL_II = {
    "0.6": "0.6435 0.9076 0.9654 0.9893",
    "0.7": "0.7889 0.9631 0.9938 0.9985",
    "0.8": "0.9029 0.9906 0.9986 0.9997",
    "0.9": "0.9697 0.9994 1.0000 1.0000",
}
CONFERENCE_1 = {
    "0.6": None,
    "0.7": None,
    "0.8": "0.8960 0.9421 0.9667 0.9804",
    "0.9": "0.9720 0.9914 0.9973 0.9991",
}
CONFERENCE_2 = {
    "0.6": "0.8208 0.8390 0.8895 0.9247",
    "0.7": None,
    "0.8": None,
    "0.9": "0.9963 0.9988 0.9997 0.9999",
}

DETECTORS = ("0.767", "0.958", "0.315", "0.759", "0.977", "0.647")
SEVENTH_DETECTOR = "0.320"
Q_MIN = "0.899"
Q_MAX = "1"
Q = "0.981"
Q_INDEPENDENT = "0.998"
Q_STRICT = "0.944"
JOURNAL_III = ("0.980", "0.957", "0.979", "0.976", "0.961", "0.976")

# By the seventh detector's accuracy, a value for each column; - and + are the two estimates.
INDEPENDENT_COLUMNS = ("q-", "q+")
DEPENDENT_COLUMNS = ("q_min-", "q_min+", "q_max-", "q_max+")
JOURNAL_IV = {"0.6": "0.957 0.989", "0.9": "0.975 0.995"}
JOURNAL_V = {"0.6": "0.975 0.997", "0.9": "0.984 0.999"}
JOURNAL_VI = {
    "0.1": "0.920 0.981 0.981 0.995",
    "0.7": "0.920 0.981 0.981 0.995",
    "0.9": "0.942 0.981 0.981 0.995",
}
JOURNAL_VII = {"0.7": "0.764 0.899 1 1", "0.9": "0.908 0.934 1 1"}

# By the omitted detectors, numbered from 1. In our copy the last value reads "0.8 353".
JOURNAL_VIII = {(2, 5): "0.626", (3, 7): "0.944", (): "0.853"}
OTHER_DATA = {"Moorfields, 4 detectors": "0.921", "macula, 5 detectors": "0.968"}

# Not published: fitted to (26) and Tables IV to VII, and to Table II.
INFERRED_PROFILE = ("0", "1/8", "37/50", "1", "1", "1", "1")
INFERRED_COUNTS = (5, 8, 42, 176, 397, 332, 240)  # of 1,200 images, by correct detectors
INFERRED_CELLS = 60

_MIN_DECIMALS = 3  # so that a published 1 means 1.000


class Conflict(NamedTuple):
    """A derivation of a lower or upper limit that a published value violates."""

    derivation: str
    side: Literal["lower", "upper"]
    limit: Fraction

    def __str__(self) -> str:
        if self.side == "lower":
            return f"{self.derivation} at least {format_decimal(self.limit, 'down', 4)}."
        return f"{self.derivation} at most {format_decimal(self.limit, 'up', 4)}."


class RoundingInterval(NamedTuple):
    """The numbers that round to a published decimal."""

    low: Fraction
    high: Fraction


def parse_rounded(text: str) -> RoundingInterval:
    """Return the interval of the numbers that round to the decimal ``text``."""
    radius = Fraction(1, 2 * 10 ** max(len(text.partition(".")[2]), _MIN_DECIMALS))
    return RoundingInterval(Fraction(text) - radius, Fraction(text) + radius)


def find_conflicts() -> dict[tuple[str, str], Conflict]:
    """Return the journal's five inconsistent values, keyed by exhibit name and entry label.

    Each limit holds for any monotone profile. It uses published values only, with their rounding
    errors resolved in favour of the disputed value.
    """
    table_iv, table_v, table_vi = (
        {p: list(map(parse_rounded, row.split())) for p, row in table.items()}
        for table in (JOURNAL_IV, JOURNAL_V, JOURNAL_VI)
    )
    q = parse_rounded(Q)
    min_q_at_zero = 3 * table_v["0.6"][1].low - 2 * table_v["0.9"][1].high
    return {
        ("journal-26-29", "q_ind"): Conflict(
            f"With this q_ind, no monotone profile has q_min = {Q_MIN}: it would be",
            "lower",
            _minimize_worst_case(parse_rounded(Q_INDEPENDENT).low),
        ),
        ("journal-IV", "p7=0.9 q+"): Conflict(
            "q+ is linear in p7, so q at p7 = 0 and the entry for 0.6 imply that this entry is",
            "upper",
            (3 * table_iv["0.6"][1].high - q.low) / 2,
        ),
        ("journal-V", "p7=0.9 q-"): Conflict(
            "q- and q+ are linear in p7, and q- at 1 equals q+ at 0, so the other three entries "
            "imply that this entry is",
            "lower",
            (table_v["0.6"][0].low + 3 * min_q_at_zero) / 4,
        ),
        ("journal-VI", "p7=0.1 q_max-"): Conflict(
            "This entry plus q_min- at 0.9 cannot exceed q plus q_min- at 0.1, so it is",
            "upper",
            q.high + table_vi["0.1"][0].high - table_vi["0.9"][0].low,
        ),
        ("journal-VII", "p7=0.9 q_min-"): Conflict(
            "Under the lower estimate a new voter cannot increase q_min, so this entry is",
            "upper",
            parse_rounded(Q_MIN).high,
        ),
    }


def _minimize_worst_case(target: Fraction) -> Fraction:
    """Return the minimum q_min of a monotone profile with independent accuracy ``target`` or more.

    Such profiles are mixtures of thresholds, and q_min is concave and increasing in the profile.
    So the minimum is at a mixture of two thresholds whose accuracy is exactly ``target``.
    """
    n = len(DETECTORS)
    thresholds = [Profile([0] * k + [1] * (n + 1 - k)) for k in range(n + 2)]
    scores = {profile: accuracy(profile, DETECTORS) for profile in thresholds}
    minima = []
    for above, below in product(thresholds, repeat=2):
        if scores[above] >= target > scores[below]:
            weight = (target - scores[below]) / (scores[above] - scores[below])
            mixture = [weight * a + (1 - weight) * b for a, b in zip(above, below, strict=True)]
            minima.append(bounds(mixture, DETECTORS).min.value)
    return min(minima)
