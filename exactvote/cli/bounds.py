"""Compute the minimum and maximum ensemble accuracy under any dependence between the voters.

exactvote bounds 0.767 0.958 0.315 0.759 0.977 0.647
exactvote bounds 70% 3/4 0.8 --rule 0,1/4,1,1 --certificate proof.json
exactvote bounds 0.7 0.7 0.7 --correlation 0..0.3 --plot curve.png
exactvote bounds 0.7 0.7 0.7 --break-even
exactvote bounds 81of100 0.7..0.8 0.75+-0.02 --confidence 0.9
exactvote bounds @accuracies.txt --weights 3,2,2,1,1
"""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from typing import Any

from ..errors import InputError
from ..extremal.dependence.bounds import Bounds, bounds
from ..extremal.dependence.correlation import BreakEven, break_even
from ..extremal.dependence.infeasibility import ImpossibleFiguresError
from ..files import validate_outputs, write_atomically
from ..formatting import format_count, format_decimal, format_range, format_rational
from ..model.confidence import Count, accuracy_ranges
from ..model.profile import Profile, split_numbers
from ..model.weights import validate_voter_weights
from ..rational import format_value, to_fmpq
from .arguments import (
    VALUE_SYNTAX,
    ValueOrRange,
    add_evidence_options,
    add_exact_option,
    add_explain_option,
    add_rule_option,
    build_evidence_outputs,
    expand_file_arguments,
    join_value_tokens,
    list_file_arguments,
    parse_value,
    parse_value_or_count,
    print_result,
    read_profile,
    render_explanation,
)
lazy from ..report.bounds_plot import plot_correlation
lazy from ..report.page import render_plot_file

_DEFAULT_CONFIDENCE = "0.95"
_MAX_DISPLAYED_RANGES = 12


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to ``parser``."""
    syntax = VALUE_SYNTAX.replace("%", "%%")
    parser.add_argument(
        "accuracies", nargs="*", metavar="ACCURACY", help=f"{syntax}; @FILE reads a list"
    )
    add_rule_option(parser)
    parser.add_argument(
        "--weights",
        metavar="W,W,...",
        help="a positive integer per voter, or @FILE; the rule then applies to the total weight",
    )
    parser.add_argument(
        "--confidence",
        help=f"joint confidence level of the ranges from counts (default: {_DEFAULT_CONFIDENCE})",
    )
    # These two consume all following tokens, or a range typed as two tokens would add a voter.
    parser.add_argument(
        "--correlation",
        nargs="+",
        metavar=("RHO", "ACCURACY"),
        help="correlation between the voters: 0.2, or a range such as 0.1..0.3",
    )
    parser.add_argument(
        "--moments",
        "--moment",
        nargs="+",
        action="append",
        default=[],
        metavar=("R P", "ACCURACY"),
        help="R distinct random voters are all correct with probability P; may be repeated",
    )
    parser.add_argument(
        "--pair",
        nargs=3,
        action="append",
        default=[],
        metavar=("I", "J", "P"),
        help="voters I and J (from 0) are both correct with probability P; may be repeated",
    )
    parser.add_argument(
        "--break-even",
        action="store_true",
        help="instead, print the correlation below which the ensemble outperforms its best voter",
    )
    parser.add_argument(
        "--plot", metavar="FILE", help="plot both bounds against the correlation: PNG, SVG or PDF"
    )
    add_evidence_options(parser)
    add_explain_option(parser)
    add_exact_option(parser)


def run_command(args: Namespace) -> None:
    """Compute the result that ``args`` requests, write the output files and print the report."""
    _extract_trailing_accuracies(args)
    _validate_option_combination(args)
    inputs = list_file_arguments([*args.accuracies, args.rule, args.weights or ""])
    validate_outputs(filter(None, [args.certificate, args.witness, args.plot]), inputs)
    accuracies, confidence = _parse_accuracies(args)
    weights = None if args.weights is None else _parse_weights(args.weights, len(accuracies))
    profile = _parse_profile(args.rule, len(accuracies), weights)
    rho = None if args.correlation is None else parse_value(args.correlation, "--correlation", -1)
    pairs = _parse_mapping((((i, j), p) for i, j, p in args.pair), "pair ({0[0]}, {0[1]})")
    moments = _parse_mapping(args.moments, "moment {}")
    compute_bounds = partial(bounds, pairs=pairs, correlation=rho, moments=moments, weights=weights)
    try:
        result = (break_even if args.break_even else compute_bounds)(profile, accuracies)
    except ImpossibleFiguresError as error:
        raise _report_infeasibility(args, error, inputs) from None
    proof = render_explanation(args, result)
    outputs = build_evidence_outputs(args, result, list(map(str, range(len(accuracies)))))
    if args.plot:
        draw_plot = partial(plot_correlation, profile, accuracies, correlation=rho)
        outputs.append((args.plot, render_plot_file(draw_plot, args.plot)))
    report = _format_result(args, result, proof, confidence)
    write_atomically(outputs, inputs)
    if "-" not in (args.certificate, args.witness):  # otherwise that file is the only output
        print(report)


def _extract_trailing_accuracies(args: Namespace) -> None:
    """Move accuracies that follow an option's value to ``args.accuracies``, if all of them do."""
    if any(len(tokens) < 2 for tokens in args.moments):
        raise InputError("--moments requires an order and a value, as in --moments 2 0.6")
    args.correlation, *trailing = args.correlation or [None]
    groups = [args.accuracies, trailing, *(tokens[2:] for tokens in args.moments)]
    args.moments = [tokens[:2] for tokens in args.moments]
    args.accuracies, *ambiguous = [tokens for tokens in groups if tokens] or [[]]
    if ambiguous:
        raise InputError(
            f"{format_value(ambiguous[0][0])} could be an accuracy or a range endpoint; list the "
            "accuracies consecutively, and write a range as one argument, such as 0.1..0.3"
        )


def _validate_option_combination(args: Namespace) -> None:
    options = {"--weights": args.weights, "--pair": args.pair, "--moments": args.moments}
    for flag, is_enabled, incompatible in [
        ("--plot", args.plot, options),
        ("--break-even", args.break_even, options | {"--correlation": args.correlation}),
    ]:
        conflicts = [name for name, value in incompatible.items() if value]
        if is_enabled and conflicts:
            raise InputError(f"{flag} uses only the accuracies and --rule; omit {conflicts[0]}")


def _parse_accuracies(args: Namespace) -> tuple[list[ValueOrRange], str | None]:
    """Return the accuracies, and the formatted confidence level if any of them is a count."""
    tokens = join_value_tokens(expand_file_arguments(args.accuracies))
    if len(tokens) == 1 and tokens[0].count(",") > 1:
        raise InputError("separate the accuracies with spaces, as in exactvote bounds 0.7 0.8 0.9")
    if not tokens:
        raise InputError("no voters; give their accuracies, as in exactvote bounds 0.7 0.8 0.9")
    values: list[Any] = [
        parse_value_or_count(token, f"accuracy {i}") for i, token in enumerate(tokens, 1)
    ]
    counts = [value for value in values if isinstance(value, Count)]
    if not counts:
        if args.confidence is not None:
            raise InputError("--confidence requires a count such as 81of100; 81/100 is exact")
        return values, None
    confidence = _DEFAULT_CONFIDENCE if args.confidence is None else args.confidence
    ranges = iter(accuracy_ranges(counts, confidence))
    accuracies = [next(ranges) if isinstance(value, Count) else value for value in values]
    return accuracies, format_decimal(100 * to_fmpq(confidence), "down") + "%"


def _parse_weights(text: str, voter_count: int) -> tuple[int, ...]:
    tokens = split_numbers(" ".join(expand_file_arguments([text])))
    if len(tokens) == 1 < voter_count:
        raise InputError(
            "--weights requires one weight per voter, in one argument: --weights 3,2,2"
        )
    return validate_voter_weights(tokens, voter_count)


def _parse_profile(rule: str, voter_count: int, weights: tuple[int, ...] | None) -> Profile:
    if not weights or (total := sum(weights)) == voter_count:
        return read_profile(rule, voter_count)
    if rule.strip().lower().startswith(("plurality", "game")):
        raise InputError(f"--rule {format_value(rule)} counts voters, so it cannot take --weights")
    try:
        return read_profile(rule, total)
    except InputError as error:
        raise type(error)(f"{error} (the rule applies to the total weight, {total:,})") from None


def _parse_mapping(items: Iterable[tuple[Any, str]], name_template: str) -> dict[Any, ValueOrRange]:
    values: dict[Any, ValueOrRange] = {}
    for key, token in items:
        value = parse_value(token, name_template.format(key))
        if values.setdefault(key, value) != value:
            raise InputError(f"{name_template.format(key)} is given twice, with different values")
    return values


def _report_infeasibility(
    args: Namespace, error: ImpossibleFiguresError, inputs: list[str]
) -> InputError:
    """Output the requested proofs and return the error. A failing run overwrites no file."""
    proof = render_explanation(args, error)
    path = args.certificate
    note = ""
    if path not in (None, "-") and os.path.isfile(path) and os.path.getsize(path):
        note = f". {path} was not overwritten; pass a new file to --certificate to save the proof"
    elif path:
        write_atomically([(path, json.dumps(error.certificate()) + "\n")], inputs)
        note = f". The certificate of infeasibility is in {path}"
    if proof and path != "-":
        print_result(args, proof, {"impossible": True, "explanation": proof})
    return InputError(f"{error}{note}")


def _format_result(
    args: Namespace, result: Bounds | BreakEven, proof: str | None, confidence: str | None
) -> str:
    if args.json:
        data = result.to_dict(args.exact) if isinstance(result, Bounds) else result.to_dict()
        return json.dumps(data | ({"explanation": proof} if proof else {}))
    if isinstance(result, Bounds):
        return proof or _format_bounds(result, args.exact, confidence)
    return proof or _format_break_even(result, args.exact)


def _format_bounds(result: Bounds, exact: bool, confidence: str | None) -> str:
    """``confidence`` is the confidence level of the ranges, if any was computed from a count."""
    constraints = result.constraints
    best_low, best_high = map(max, constraints.accuracy_bounds)
    rows = {
        "worst case": result.min.format_value(exact),
        "best case": result.max.format_value(exact),
        "if independent": _format_independent(result, exact),
        "best single voter": format_range(best_low, best_high, exact),
    }
    details = [f"a total weight of {sum(result.weights):,}"] if result.weights else []
    if constraints.correlation:
        endpoints = map(format_decimal, dict.fromkeys(constraints.correlation))
        details.append("a correlation of " + " to ".join(endpoints))
    suffix = f" with {' and '.join(details)}" if details else ""
    noun = "accuracies and pairs" if result.pairs else "accuracies"
    lines = [
        f"Accuracy of an ensemble of {format_count(constraints.n, 'voter')}{suffix}:",
        *(f"  {name:17}  {text}" for name, text in rows.items() if text),
        *(_format_confidence_ranges(result, confidence) if confidence else []),
        "The worst and best cases bound the accuracy under any dependence between the voters,",
        f"given these {'constraints' if result.moments else noun}. "
        "Each is attained by some table of votes.",
        _format_comparison(result, best_low, best_high),
    ]
    return "\n".join(lines)


def _format_independent(result: Bounds, exact: bool) -> str:
    if not (interval := result.independent(exact)):
        return ""
    low, high = interval
    if low == high or result.constraints.has_ranges:
        return format_range(low, high, exact)
    low_text = format_decimal(low, "down", 12)
    return f"between {low_text} and {format_decimal(high, 'up', 12)} (rigorous)"


def _format_confidence_ranges(result: Bounds, confidence: str) -> list[str]:
    ranges = list(zip(*result.constraints.accuracy_bounds, strict=True))
    texts = [
        f"{format_decimal(low, 'down')}..{format_decimal(high, 'up')}"
        for low, high in ranges[:_MAX_DISPLAYED_RANGES]
    ]
    if len(ranges) > _MAX_DISPLAYED_RANGES:
        texts.append("... (--json lists all)")
    heading = f"With {confidence} confidence, all these accuracy ranges hold, and so do the bounds:"
    return [heading, f"  {' '.join(texts)}"]


def _format_comparison(result: Bounds, best_low: Fraction, best_high: Fraction) -> str:
    """Compare ``result`` with the best voter, whose accuracy is in [best_low, best_high]."""
    if result.min.value > best_high:
        return "The ensemble is always better than its best voter."
    if result.min.value == best_high:
        return "The ensemble is never worse than its best voter."
    if result.max.value <= best_low:
        return "The ensemble is never better than its best voter."
    if best_low < best_high:
        return "The ranges overlap, so the ensemble may or may not outperform its best voter."
    return "Whether the ensemble outperforms its best voter depends on which voters fail together."


def _format_break_even(result: BreakEven, exact: bool) -> str:
    low, high = result.possible
    rho = result.correlation
    feasible = f"{format_rational(low, 'up', exact)} to {format_rational(high, 'down', exact)}"
    return (
        f"Correlation between {format_count(result.constraints.n, 'voter')}:\n"
        f"  break-even  {'none' if rho is None else format_rational(rho, 'down', exact)}\n"
        f"  possible    {feasible}\n"
        f"Therefore {result.format_summary(exact)}."
    )
