"""``analyze``: the metrics of an ensemble on saved votes, with their report and JSON form."""

from collections.abc import Iterable
from typing import Any

from ...errors import emit_warnings
from ...extremal.dependence.bounds import Bounds
from ...formatting import Summary, to_jsonable
from ...rational import Number, validate_integer
from ..rules.rule import Rule, resolve_rule
from ..votes import Votes
from .measurement import Measurement
from .metrics import Metrics
from .summary import format_analysis, format_finding, generate_notes

_JSON_ATTRIBUTES = """interval rival gain case_gain commonest_class correlation effective_voters
beta_binomial margins parts distances failing_pairs finding notes"""


class Analysis(Metrics, Summary):
    """The measured accuracy, its bounds and the independence model. Most values are lazy.

    Attributes
    ----------
    measurement : Measurement
        The exact accuracies of the vote and of each voter.
    rival, gain : Rival, Gain
        The best single voter, and the vote's gain over it.
    bounds, correlation_bounds, moment_bounds, pair_bounds : Bounds or None
        The range of the accuracy under increasing constraints.
    margins, parts, failing_pairs : tuples of MarginLevel, Part and FailingPair
        The rows of the report's tables. docs/analysis.md lists the attribute for every line.

    Examples
    --------
    >>> analyze(Votes.from_labels([[1, 1, 0], [0, 1, 1], [1, 0, 1]], [1, 1, 1])).bounds.min.value
    Fraction(1, 2)
    """

    @property
    def finding(self) -> str:
        """The main result, as a sentence."""
        return format_finding(self)

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on the interpretation and the limitations of the metrics."""
        return tuple(generate_notes(self))

    def to_dict(self) -> dict[str, Any]:
        """Return the data that ``exactvote analyze --json`` prints.

        Returns
        -------
        dict
            JSON data, with each rational as the string ``"a/b"``.

        Examples
        --------
        >>> analyze(Votes.from_labels([[1, 1, 0], [0, 0, 1]], [1, 1])).to_dict()["accuracy"]
        '1/2'
        """
        low, high = self.independent or (None, None)
        data = _serialize_bounds(self.pair_bounds or self.bounds) or {"min": None, "max": None}
        data |= {
            "independent": low if low == high else None,
            "independent_enclosure": self.independent,
            "with_correlation": _serialize_bounds(self.correlation_bounds),
            "with_moments": _serialize_bounds(self.moment_bounds),
        }
        if self.pair_bounds:
            data["without_pairs"] = _serialize_bounds(self.bounds)
        data |= {name: getattr(self, name) for name in _JSON_ATTRIBUTES.split()}
        return self.measurement.to_dict() | dict(to_jsonable(data))

    def format_report(self, everything: bool = False, exact: bool = False) -> str:
        """Return the report; ``everything`` lists every voter and k, ``exact`` adds fractions."""
        return format_analysis(self, everything, exact)

    def __str__(self) -> str:
        return self.format_report()


def _serialize_bounds(bounds: Bounds | None) -> dict[str, Any] | None:
    return {"min": bounds.min.value, "max": bounds.max.value} if bounds else None


def analyze(
    votes: Votes,
    diameter: Number = None,
    tolerance: Number = None,
    *,
    strict: bool = False,
    spacing: Iterable[Number] | None = None,
    rule: Rule | None = None,
    pairs: bool = False,
    by: str | None = None,
    seed: int = 0,
) -> Analysis:
    """Measure the vote, bound its accuracy, and estimate its gain over the best single voter.

    Parameters
    ----------
    votes, diameter, tolerance, strict, spacing, rule
        As for ``measure``.
    pairs : bool, default False
        Also compute the bounds under the measured pairwise probabilities.
    by : str, optional
        Also partition the cases: by a column of ``votes.columns``, by ``"truth"`` for the
        reference class, or by ``"/"`` for the text after the last slash of the case's id.
    seed : int, default 0
        Seeds the simulation for the confidence interval of the gain.

    Returns
    -------
    Analysis

    Raises
    ------
    InputError
        As for ``measure``, or if ``pairs`` is set with unequal weights or too many voters.

    Examples
    --------
    >>> import exactvote as ev
    >>> result = ev.analyze(ev.read_votes("labels.csv"))
    >>> result.bounds.min.value < result.measurement.accuracy < result.independent[0]
    True
    """
    seed = validate_integer(seed, "seed")
    measured = Measurement(votes, resolve_rule(votes, diameter, tolerance, strict, spacing, rule))
    emit_warnings(measured.warnings)
    return Analysis(measured, pairs, by, seed)
