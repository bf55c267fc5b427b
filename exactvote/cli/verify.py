"""Check a certificate, and print the problem that it states and the result that it proves.

The exit status is 0 if it is valid, 1 if it is invalid, and 2 if the file cannot be read as JSON.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from flint import fmpq

from ..certificates.audit import AuditClaim, AuditInstance, ContradictionClaim
from ..certificates.bounds import BoundsClaim, BreakEvenClaim, InfeasibilityClaim
from ..certificates.schema import CertificateConstraints, CorrelationScale, Range
from ..certificates.tables import TableClaim
from ..certificates.verify import check_certificate
from ..errors import CertificateError, InputError
from ..extremal.tables.equal_rows import describe_objective
from ..files import read_json
from ..formatting import escape_control_characters, format_count, format_rational, to_jsonable
from ..rational import format_abbreviated, to_text
from .arguments import add_exact_option, print_result
lazy from ..theorems.coq.certificate import build_certificate_file

_EDGE_ITEMS = 15  # displayed at each end of an abbreviated list


class _Report(NamedTuple):
    inputs: dict[str, str]  # by label; an empty text is omitted
    conclusion: list[str]
    json_data: dict[str, Any]


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``exactvote verify`` to ``parser``."""
    add = parser.add_argument
    add("file", metavar="FILE", help="a certificate, or - for standard input")
    add("--coq", action="store_true", help="print a Coq file that checks the bounds")
    add_exact_option(parser)


def run_command(args: Namespace) -> None:
    """Check the certificate that ``args`` names, and print its claim or its Coq export."""
    certificate = read_json(args.file, duplicate_key_error=CertificateError)
    if args.coq:
        source = build_certificate_file(certificate)
        print_result(args, source, {"coq": source})
        return
    claim = check_certificate(certificate)
    report = _REPORT_BUILDERS[type(claim)](claim, args.exact)
    inputs = {label: text for label, text in report.inputs.items() if text}
    width = max(map(len, inputs))
    input_lines = (f"  {label:{width}}  {text}" for label, text in inputs.items())
    lines = ["The certificate is valid. Given", *input_lines, *report.conclusion]
    print_result(args, "\n".join(lines), to_jsonable(report.json_data))


def _report_bounds(claim: BoundsClaim, exact: bool) -> _Report:
    low, high = claim.result
    inputs = _describe_constraints(claim.constraints, exact)
    if claim.min.profile == claim.max.profile:
        inputs["profile"] = _format_profile(claim.min.profile, exact)
    else:
        inputs["lower profile"] = _format_profile(claim.min.profile, exact)
        inputs["upper profile"] = _format_profile(claim.max.profile, exact)
    bound_lines = _format_bounds(low, high, exact)
    conclusion = ["the accuracy is", *bound_lines, "and the witness tables attain both bounds."]
    return _Report(inputs, conclusion, {"min": low, "max": high})


def _report_break_even(claim: BreakEvenClaim, exact: bool) -> _Report:
    inputs = _describe_constraints(claim.constraints, exact)
    inputs["profile"] = _format_profile(claim.profile, exact)
    conclusion = ["the ensemble beats its best voter under any dependence between the voters."]
    if claim.result is not None:
        conclusion = [
            "the minimum correlation at which the ensemble can fail to beat its best voter is",
            f"  {format_rational(claim.result, 'down', exact)}",
            "and the witness table attains this value.",
        ]
    return _Report(inputs, conclusion, {"break_even": claim.result})


def _report_infeasibility(claim: InfeasibilityClaim, exact: bool) -> _Report:
    inputs = _describe_constraints(claim.constraints, exact)
    conclusion = ["no table of votes satisfies these constraints: they are infeasible."]
    return _Report(inputs, conclusion, {"impossible": True})


def _report_audit(claim: AuditClaim, exact: bool) -> _Report:
    def format_lead(entry: tuple[str, Fraction], exact: bool) -> str:
        voter, lead = entry
        name = escape_control_characters(voter)
        return f"{name} by at least {format_rational(lead, 'down', exact)}"

    low, high = claim.result
    conclusion = [
        "the accuracy of the ensemble on these cases is",
        *_format_bounds(low, high, exact),
        "and the witness labels attain both bounds.",
    ]
    for verb, leads in ("beats", claim.beats), ("trails", claim.trails):
        if leads:
            conclusion.append(f"It {verb} {_format_list(list(leads.items()), exact, format_lead)}.")
    data = {"min": low, "max": high, "beats": list(claim.beats), "trails": list(claim.trails)}
    return _Report(_describe_audit(claim.instance, exact), conclusion, data)


def _report_contradiction(claim: ContradictionClaim, exact: bool) -> _Report:
    conclusion = ["no true labels give the voters these accuracies: the votes contradict them."]
    return _Report(_describe_audit(claim.instance, exact), conclusion, {"impossible": True})


def _report_table(claim: TableClaim, exact: bool) -> _Report:
    inputs = {
        "cases": f"{claim.cases:,}",
        "row sums": _format_list(claim.row_sums, exact),
        "profile": _format_list(claim.profile, exact),
    }
    conclusion = [
        f"the {describe_objective(claim.goal, claim.objective)} is",
        f"  {format_rational(claim.result, 'up' if claim.goal == 'max' else 'down', exact)}",
        "and the witness table attains this value.",
    ]
    data = {"goal": claim.goal, "objective": claim.objective, "value": claim.result}
    return _Report(inputs, conclusion, data)


_REPORT_BUILDERS: dict[type, Callable[[Any, bool], _Report]] = {
    AuditClaim: _report_audit,
    BoundsClaim: _report_bounds,
    BreakEvenClaim: _report_break_even,
    ContradictionClaim: _report_contradiction,
    InfeasibilityClaim: _report_infeasibility,
    TableClaim: _report_table,
}


def _describe_audit(instance: AuditInstance, exact: bool) -> dict[str, str]:
    def join_escaped(texts: list[str]) -> str:
        return _format_list(texts, exact, lambda text, _: escape_control_characters(text))

    rule = instance.rule
    labels = instance.labels or []
    accuracies = zip(instance.voters, instance.accuracies, strict=True)
    patterns = format_count(len(instance.patterns), "pattern")
    return {
        "votes": f"{format_count(instance.case_count, 'case')} in {patterns}, listed in the file",
        "accuracies": join_escaped([_format_entry(entry, exact) for entry in accuracies]),
        "classes": str(instance.class_count or "open set"),
        "known classes": join_escaped(labels[: instance.class_count or 0]),
        "rule": "plurality" if rule.tables is None else "confusion matrices, listed in the file",
        "weights": "" if set(rule.weights) == {1} else _format_list(rule.weights, exact),
        "counted labels": join_escaped([labels[label] for label in rule.counted or []]),
        "minimum weight": f"{rule.quorum:,}" if rule.quorum else "",
        "minimum margin": f"{rule.min_margin:,}" if rule.min_margin else "",
    }


def _describe_constraints(constraints: CertificateConstraints, exact: bool) -> dict[str, str]:
    moments = constraints.moments
    inputs = {
        "accuracies": _format_list(constraints.accuracies, exact),
        "weights": _format_list(constraints.weights or [], exact),
        "pairs (0-based)": _format_list(list(constraints.pairs.items()), exact, _format_entry),
        **{f"moment {order}": _format_quantity(moments[order], exact) for order in moments},
    }
    if 2 in moments and all(low == high for low, high in constraints.accuracies):
        sums = (sum((p**power for p, _ in constraints.accuracies), fmpq()) for power in (1, 2))
        with suppress(InputError):  # the correlation of these voters is undefined
            scale = CorrelationScale.build_from_sums(constraints.n, *sums)
            correlation = Range(*map(scale.to_correlation, moments[2]))
            inputs["implied correlation"] = _format_quantity(correlation, exact)
    return inputs


def _format_bounds(low: Fraction, high: Fraction, exact: bool) -> list[str]:
    return [
        f"  at least {format_rational(low, 'down', exact)}",
        f"  at most  {format_rational(high, 'up', exact)}",
    ]


def _format_profile(profile: list[fmpq], exact: bool) -> str:
    """Run-length encode ``profile``, so that a rule for many voters needs no abbreviation."""
    runs = []
    start = 0
    for value, group in groupby(profile):
        stop = start + sum(1 for _ in group)
        runs.append((value, f"{start}" if stop - start == 1 else f"{start}..{stop - 1}"))
        start = stop

    def format_run(run: tuple[fmpq, str], exact: bool) -> str:
        value, indices = run
        return f"{_format_quantity(value, exact)} at {indices}"

    return _format_list(runs, exact, format_run)


def _format_entry(entry: tuple[object, Range], exact: bool) -> str:
    key, interval = entry
    return f"{key} {_format_quantity(interval, exact)}"


def _format_quantity(value: Range | fmpq | int, exact: bool) -> str:
    """Format a number, or an interval in the command line's syntax."""
    if isinstance(value, Range):
        return "..".join(_format_quantity(endpoint, exact) for endpoint in dict.fromkeys(value))
    return to_text(value) if exact else format_abbreviated(value)


def _format_list(
    items: Sequence[Any], exact: bool, format_item: Callable[[Any, bool], str] = _format_quantity
) -> str:
    """Join ``items`` on one line, omitting the middle of a long list unless ``exact``."""
    omitted_count = len(items) - 2 * _EDGE_ITEMS
    if exact or omitted_count < 5:
        return ", ".join(format_item(item, exact) for item in items)
    head = _format_list(items[:_EDGE_ITEMS], exact, format_item)
    tail = _format_list(items[-_EDGE_ITEMS:], exact, format_item)
    return f"{head}, ({omitted_count:,} more; --exact shows all), {tail}"
