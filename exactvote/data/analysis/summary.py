"""The text of an analysis: its main finding, its tables and its notes.

``exact`` adds the fraction to each rounded value, and ``everything`` disables abbreviation.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import batched, chain, groupby, pairwise

from ...extremal.dependence.bounds import Bounds
from ...formatting import (
    abbreviate_rows,
    escape_control_characters,
    format_count,
    format_percent,
    format_percentage_points,
    format_range,
    format_rational,
    format_signed_points,
    format_table,
    wrap_paragraph,
)
from ...options import is_command_line
from ...rational import format_value
from ..rules.points import Spread
from .comparison import FailingPair, Gain, Part, count_compared_voters
from .measurement import Measurement, format_margin_table
from .metrics import MOMENT_COUNT, Metrics

_MIN_REPORTED_BIAS = Fraction(1, 200)
_MIN_REPORTED_WIDTH_RATIO = 1.5
_DOMINANT_CLASS_PROPORTION = Fraction(2, 3)
_MAX_VOTER_ROWS = 6
_MAX_PART_ROWS = 12
_MAX_PAIR_ROWS = 2
_MAX_PROFILE_COLUMNS = 11
_SPREAD_HEADERS = ["p50 error", "p95 error", "mean offset"]
_ALTERNATIVE_NAMES = {"strict": "strict majority", "mean": "mean point", "median": "median point"}

type Row = list[str]


def format_analysis(metrics: Metrics, everything: bool = False, exact: bool = False) -> str:
    """Return the report on ``metrics``, with ``everything`` listed or ``exact`` values."""
    shows_pairs = everything or not metrics.measurement.is_sparse
    sections = [
        wrap_paragraph(format_finding(metrics)),
        format_table([*format_key_metrics(metrics, exact), *format_bound_lines(metrics, exact)]),
        _format_voters(metrics, everything, exact),
        _format_parts(metrics, everything, exact),
        format_margin_table(metrics.margins),
        _format_tolerance_curve(metrics),
        _format_profile(metrics, everything),
        _format_failing_pairs(metrics, everything) if shows_pairs else "",
        "\n".join(wrap_paragraph(note, "* ") for note in generate_notes(metrics)),
    ]
    return "\n\n".join(filter(None, sections))


def format_finding(metrics: Metrics) -> str:
    """Return the sentence that compares the vote of ``metrics`` with the single voters."""
    measured = metrics.measurement
    commonest = metrics.commonest_class
    cases = format_count(measured.cases, "case")
    if measured.rule.min_margin and measured.answered:
        coverage = Fraction(measured.answered, measured.cases)
        return (
            f"The rule answers {format_percent(coverage)} of {cases}, with selective "
            f"{measured.scorer.format_accuracy(measured.accuracy / coverage)}."
        )
    opening = (
        f"The vote of {format_count(len(metrics.bounded_voters), 'voter')} has "
        f"{measured.scorer.format_accuracy(measured.accuracy)} on {cases}"
    )
    if commonest and commonest.share >= min(_DOMINANT_CLASS_PROPORTION, measured.accuracy):
        label = format_value(commonest.label)
        opening += f" ({format_percent(commonest.share)} of which are {label})"
    if measured.is_sparse:
        return f"{opening}. {_compare_with_each_voter(measured)}."
    gain, rival = metrics.gain, metrics.rival
    name = escape_control_characters(rival.voter)
    accuracy = format_percent(rival.accuracy)
    relation = "equal to"
    qualifier = ""
    if gain.value:
        direction = "above" if gain.value > 0 else "below"
        relation = f"{format_percentage_points(abs(gain.value))} {direction}"
        if gain.interval is None:
            qualifier = f" There are too few {gain.unit}s to test the difference."
        elif not gain.is_significant:
            qualifier = " The difference is not significant at 5%."
    if rival.cases == measured.cases:
        return f"{opening}: {relation} the best single voter, {name} ({accuracy}).{qualifier}"
    return (
        f"{opening}. On the {format_count(rival.cases, 'case')} answered by the best single voter, "
        f"{name}, the vote is {relation} that voter ({format_percent(rival.vote)} against "
        f"{accuracy}).{qualifier}"
    )


def _compare_with_each_voter(measured: Measurement) -> str:
    pairs = zip(measured.vote_on_same_cases, measured.accuracies_when_voting, strict=True)
    leads = [vote - voter for vote, voter in pairs if vote is not None and voter is not None]
    return (
        "Compared on the cases that each voter answered, the vote is more accurate than "
        f"{format_count(sum(lead > 0 for lead in leads), 'voter')} and less accurate than "
        f"{sum(lead < 0 for lead in leads):,}"
    )


def generate_notes(metrics: Metrics) -> Iterator[str]:
    """Yield sentences on the interpretation and the limitations of ``metrics``."""
    measured = metrics.measurement
    if measured.is_sparse:
        yield (
            f"A case has only {len(measured.votes.case) / measured.cases:,.1f} votes on average, "
            "so each voter is evaluated on the cases that it answered. The bounds would be "
            "uninformative and are omitted."
        )
    if measured.rule.weights is not None:
        yield "If the rule was fitted or selected on these cases, its accuracy is biased upwards."
    if measured.rule.min_margin:
        yield "Abstentions count as incorrect, except in the selective accuracies."
    elif metrics.rival.vote < metrics.rival.accuracy and measured.rule.weights is None:
        command = "exactvote fit" if is_command_line() else "ev.fit"
        yield (
            f"The vote is less accurate than a single voter: {command} learns a better rule and "
            "evaluates it on held-out cases."
        )
    if not measured.is_sparse:
        yield from _generate_dependence_notes(metrics)
        yield from _generate_grouping_notes(metrics.gain, metrics.case_gain)
    compared = count_compared_voters(measured)
    if compared < len(measured.voters) and metrics.failing_pairs:
        yield f"Pairs cover only the {compared:,} voters with the most votes and lowest accuracy."
    if measured.unscored:
        yield f"Excluded {format_count(measured.unscored, 'case')} with no reference label."


def _generate_dependence_notes(metrics: Metrics) -> Iterator[str]:
    if metrics.independent is None:
        yield "No bounds are shown, because none can be computed for this rule."
        return
    if not metrics.is_symmetric:
        yield "The bounds assume nothing about incorrect votes, which may agree or be missing."
        return
    accuracy, profile = metrics.measurement.accuracy, metrics.measurement.profile
    low, high = metrics.independent
    if (bias := max(low - accuracy, accuracy - high)) >= _MIN_REPORTED_BIAS:
        verb = "overstates" if low > accuracy else "understates"
        qualifier = "at least " if format_percent(low) != format_percent(high) else ""
        size = format_percentage_points(bias)
        yield f"Assuming independence {verb} the accuracy by {qualifier}{size}."
    ranges = enumerate(zip(profile.low, profile.high, strict=True))
    determined = {k: lower for k, (lower, upper) in ranges if lower == upper}
    if gap_count := len(profile.low) - len(determined):
        gaps = format_count(gap_count, "value")
        yield f"p(n,k) is unobserved at {gaps} of k, where it may take any value in [0, 1]."
    for k, next_k in pairwise(determined):
        if determined[next_k] < determined[k]:
            yield f"p(n,k) is not monotone: it decreases from k = {k} to k = {next_k}."
            break


def _generate_grouping_notes(gain: Gain, case_gain: Gain | None) -> Iterator[str]:
    if case_gain and gain.interval and case_gain.interval:
        wide, narrow = (high - low for low, high in (gain.interval, case_gain.interval))
        if case_gain.is_significant and not gain.is_significant:
            yield "The gain is significant at 5% if cases are the sampling units, but not by group."
        elif wide > _MIN_REPORTED_WIDTH_RATIO * narrow > 0:
            yield f"The gain's interval is {wide / narrow:.1f} times as wide by group as by case."


def format_key_metrics(metrics: Metrics, exact: bool = False) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of the main ``metrics``, with fractions if ``exact``."""
    measured, rival = metrics.measurement, metrics.rival
    text = format_percent(measured.accuracy, exact=exact)
    if metrics.interval:
        text += f"; 95% interval {format_range(*metrics.interval, format_bound=format_percent)}"
        if metrics.gain.unit == "group":
            text += " (an estimate)"
    yield "vote", text
    tie_rate = format_percent(Fraction(measured.tied, measured.cases))
    text = f"{measured.rule_description}; {measured.tied:,} ({tie_rate}) tied"
    if abstention_count := measured.cases - measured.answered:
        text += f", {format_count(abstention_count, 'abstention')}"
    yield "rule", text
    if not measured.is_sparse:
        text = f"{format_percent(rival.accuracy, exact=exact)} by {rival.voter}"
        if rival.cases < measured.cases:
            text += f", on the {format_count(rival.cases, 'case')} that it answered"
        yield "best single voter", text
        yield "gain over it", _format_gain(metrics.gain)
    accuracies = {_ALTERNATIVE_NAMES[key]: value for key, value in measured.alternatives.items()}
    if measured.rule.strict or measured.is_sparse or not metrics.is_symmetric:
        del accuracies[_ALTERNATIVE_NAMES["strict"]]
    if commonest := metrics.commonest_class:
        accuracies[f"always {format_value(commonest.label)}"] = commonest.share
    if accuracies:
        texts = (f"{name} {format_percent(p, exact=exact)}" for name, p in accuracies.items())
        yield "other rules", ", ".join(texts)


def _format_gain(gain: Gain) -> str:
    value = f"{format_signed_points(gain.value)} percentage points"
    sample = format_count(gain.units, gain.unit)
    if gain.interval is None:
        return f"{value}; no interval from only {sample}"
    low, high = map(format_signed_points, gain.interval)
    return f"{value}; 95% interval {low} to {high} (estimated from {sample})"


def format_bound_lines(metrics: Metrics, exact: bool = False) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each bound and model of ``metrics``; ``exact`` adds fractions."""

    def format_bounds(bounds: Bounds) -> str:
        return format_range(bounds.min.value, bounds.max.value, exact, format_percent)

    if metrics.measurement.is_sparse:
        if metrics.pair_bounds:
            yield "with these pairs", format_bounds(metrics.pair_bounds)
        return
    if (rho := metrics.correlation) is not None:
        text = format_rational(rho, exact=True) if exact else f"{float(rho):.3f}"
        if metrics.effective_voters:
            text += f", equivalent to {float(metrics.effective_voters):,.1f} independent voters"
        yield "error correlation", text
    for name, bounds in list_constraint_levels(metrics):
        yield name, format_bounds(bounds)
    if metrics.independent:
        yield "if independent", format_range(*metrics.independent, exact, format_percent)
    if metrics.beta_binomial:
        low, high = (Fraction(min(round(end, 6), 1)) for end in metrics.beta_binomial)
        yield "beta-binomial", f"{format_range(low, high, False, format_percent)} (an estimate)"


def list_constraint_levels(metrics: Metrics) -> list[tuple[str, Bounds]]:
    """Return the available bounds of ``metrics``, each with the name of its constraints."""
    levels = {
        "any dependence": metrics.bounds,
        "this correlation": metrics.correlation_bounds,
        f"these {MOMENT_COUNT} moments": metrics.moment_bounds,
        "with these pairs": metrics.pair_bounds,
    }
    return [(name, bounds) for name, bounds in levels.items() if bounds]


def build_voter_table(
    metrics: Metrics, exact: bool = False
) -> tuple[Row, list[int], Callable[[int], Row]]:
    """Return the headers, the order of the voters of ``metrics``, and a formatter for their rows.

    Rows are formatted on demand, since most may be omitted. ``exact`` adds fractions.
    """
    measured, distances = metrics.measurement, metrics.distances
    order = list(measured.ranking)
    columns: dict[str, tuple[Fraction | None, ...]] = {}
    if measured.is_sparse:
        order.sort(key=measured.coverage.__getitem__, reverse=True)
    else:
        columns["accuracy"] = measured.accuracies
    if min(measured.coverage) < 1:
        columns["response rate"] = measured.coverage
        header = "accuracy if answered" if measured.is_sparse else "if answered"
        columns[header] = measured.accuracies_when_voting
        columns["vote on those"] = measured.vote_on_same_cases

    def format_row(voter: int) -> Row:
        name = measured.voters[voter]
        values = [column[voter] for column in columns.values()]
        cells = ["-" if value is None else format_percent(value, exact=exact) for value in values]
        return [name, *cells, *(_format_spread(distances.voters[name]) if distances else [])]

    return ["voter", *columns, *(_SPREAD_HEADERS if distances else [])], order, format_row


def format_vote_rows(metrics: Metrics, headers: Row, exact: bool = False) -> list[Row]:
    """Return the vote's row under ``headers`` if ``metrics`` has distances, and otherwise no row.

    ``exact`` adds the fraction.
    """
    if metrics.distances is None:
        return []
    cells = dict(zip(_SPREAD_HEADERS, _format_spread(metrics.distances.vote), strict=True))
    cells["voter"] = "(the vote)"
    cells["accuracy"] = format_percent(metrics.measurement.accuracy, exact=exact)
    return [[cells.get(header, "") for header in headers]]


def _format_spread(spread: Spread | None) -> Row:
    if spread is None:
        return ["-"] * len(_SPREAD_HEADERS)
    offset = ", ".join(map(_format_length, spread.mean_offset))
    return [_format_length(spread.median), _format_length(spread.percentile_95), f"({offset})"]


def _format_length(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"


def _format_voters(metrics: Metrics, everything: bool, exact: bool) -> str:
    headers, order, format_row = build_voter_table(metrics, exact)
    rows = abbreviate_rows(order, format_row, None if everything else _MAX_VOTER_ROWS)
    return format_table([headers, *format_vote_rows(metrics, headers, exact), *rows])


def format_part_cells(part: Part, exact: bool = False) -> Row:
    """Return the name, size, accuracy and best voter of ``part``, with fractions if ``exact``."""
    cells = [part.name or "(blank)", f"{part.cases:,}", format_percent(part.accuracy, exact=exact)]
    if best := part.best:
        cells.append(f"{format_percent(best.accuracy, exact=exact)} by {best.voter}")
        if best.cases < part.cases:
            cells[-1] += (
                f" on {format_count(best.cases, 'case')} (vote: {format_percent(best.vote)})"
            )
    return cells


def _format_parts(metrics: Metrics, everything: bool, exact: bool) -> str:
    max_rows = None if everything else _MAX_PART_ROWS
    rows = abbreviate_rows(metrics.parts, lambda part: format_part_cells(part, exact), max_rows)
    headers = ["part", "cases", "vote", "best single voter"]
    return format_table([headers[: max(map(len, rows))], *rows]) if rows else ""


def _format_tolerance_curve(metrics: Metrics) -> str:
    if metrics.distances is None:
        return ""
    columns = [("tolerance", "vote", "mean point", "median point")]
    for point in metrics.distances.curve:
        vote, mean, median = map(format_percent, (point.vote, point.mean, point.median))
        columns.append((point.tolerance, vote, mean, median))
    return format_table(zip(*columns, strict=True))


def _format_profile(metrics: Metrics, everything: bool) -> str:
    """The short report shows the profile that the bounds use, unless it shows distances instead."""
    measured = metrics.measurement
    if everything:
        headers = ["k correct voters", "cases", "vote accuracy p(n,k)"]
        return format_table(format_profile_rows(measured), headers)
    is_shown = metrics.is_symmetric and not (measured.is_sparse or metrics.distances)
    return _format_binned_profile(measured) if is_shown else ""


def format_profile_rows(measured: Measurement) -> list[tuple[int, str, str]]:
    """Return each k of ``measured``, with its number of cases and its p(n,k)."""
    low, high = measured.profile.low, measured.profile.high
    return [
        (k, f"{count:,}", format_rational(low[k]) if low[k] == high[k] else "unknown")
        for k, count in enumerate(measured.counts)
    ]


def _format_binned_profile(measured: Measurement) -> str:
    """Tabulate the observed k. If there are too many, merge equal neighbours, and then any."""
    counts, profile = measured.counts, measured.profile.low
    observed = [k for k, count in enumerate(counts) if count]
    bins = [[k] for k in observed]
    if len(bins) > _MAX_PROFILE_COLUMNS:
        bins = [list(run) for _, run in groupby(observed, profile.__getitem__)]
    if len(bins) > _MAX_PROFILE_COLUMNS:
        step = -(-len(bins) // (_MAX_PROFILE_COLUMNS - 4))  # ranges need wider columns
        bins = [list(chain(*batch)) for batch in batched(bins, step, strict=False)]
    columns = [("k correct voters", "cases", "vote accuracy")]
    for ks in bins:
        case_count = sum(counts[k] for k in ks)
        mean = sum((counts[k] * profile[k] for k in ks), Fraction()) / case_count
        label = f"{ks[0]}-{ks[-1]}" if len(ks) > 1 else str(ks[0])
        columns.append((label, f"{case_count:,}", format_percent(mean)))
    return format_table(zip(*columns, strict=True))


def format_pair_cells(pair: FailingPair) -> Row:
    """Return the names in ``pair``, and its observed and expected numbers of joint errors."""
    observed = f"{pair.together:,} of {format_count(pair.cases, 'case')}"
    return [f"{pair.first} and {pair.second}", observed, f"{float(pair.expected):,.1f}"]


def _format_failing_pairs(metrics: Metrics, everything: bool) -> str:
    pairs = metrics.failing_pairs[: None if everything else _MAX_PAIR_ROWS]
    headers = "correlated errors", "both incorrect", "if independent"
    return format_table([headers, *map(format_pair_cells, pairs)]) if pairs else ""
