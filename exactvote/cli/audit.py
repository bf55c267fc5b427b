"""Compute the minimum and maximum accuracy of the vote on cases with no reference label, from
each voter's accuracy on other cases. Report whether the vote must beat or trail each voter.

    exactvote audit new.csv --labelled scored.csv --classes cat,dog,owl
    exactvote audit new.csv --accuracies a=81of100,b=0.7..0.8,c=0.75+-0.05
    exactvote audit new.csv --accuracies a=0.81,b=0.75,c=0.7 --tolerance 0.05 --using rule.json

The exit status is 1 if the votes contradict the accuracies, which indicates drift.
"""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..errors import InputError
from ..files import Output, format_csv, validate_outputs, write_atomically
from ..formatting import escape_control_characters, wrap_paragraph
from ..model.confidence import Count
from ..rational import format_value, to_text, validate_probability
from . import arguments, vote_arguments
from .vote_arguments import add_vote_files, add_vote_options, load_votes, split_names
lazy from ..data.audit.audit import audit  # these load numpy, which --help does not need
lazy from ..data.audit.result import Audit, ContradictionError
lazy from ..data.votes import Votes


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to ``parser``."""
    add_vote_files(parser)
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add(
        "--labelled",
        "--labeled",
        nargs="+",
        metavar="FILE",
        help="the same voters' votes on other cases, with reference labels",
    )
    add(
        "--accuracies",
        "--accuracy",
        action="extend",
        type=split_names,
        metavar="A=81of100,B=0.7..0.8",
        help="per voter, a count on other cases or a range such as 0.8+-0.05; or @FILE",
    )
    add = parser.add_argument
    # With the attribute name "tolerance", the reader would parse the votes as points.
    add("--tolerance", dest="max_error", metavar="T", help="maximum error of a single accuracy")
    add("--when-voting", action="store_true", help="accuracies exclude missing votes")
    add("--confidence", help="simultaneous confidence of the ranges from counts (default: 0.95)")
    add(
        "--classes",
        type=split_names,
        metavar="N or A,B",
        help="the number of classes, or their labels (default: any label may be true)",
    )
    vote_arguments.add_using_options(parser)
    vote_arguments.add_strict_option(parser)
    add(
        "--all",
        action="store_true",
        help="list every voter and make every lead sharp (may be slow)",
    )
    add("--certificate", metavar="FILE", help="write the proof as JSON")
    add("--witness", metavar="FILE", help="write labels that attain the bounds as CSV")
    arguments.add_explain_option(parser)
    arguments.add_exact_option(parser)
    add_vote_options(parser)


def run_command(args: Namespace) -> int:
    """Run the audit that ``args`` specifies; return 1 for a contradiction, and 0 otherwise."""
    accuracy_files = args.labelled or arguments.list_file_arguments(args.accuracies)
    inputs = vote_arguments.list_input_files(args) + accuracy_files
    validate_outputs(filter(None, [args.certificate, args.witness]), inputs)
    stated_accuracies = _parse_accuracies(args)
    votes, keywords = _load_audited_votes(args)
    accuracies = load_votes(args, args.labelled) if args.labelled else stated_accuracies
    classes = args.classes
    if classes and len(classes) == 1 and classes[0].isdecimal():
        [classes] = classes
    if args.confidence is not None:
        keywords["confidence"] = args.confidence
    outputs: list[Output] = []
    result: Audit | ContradictionError
    try:
        result = audit(votes, accuracies, classes, when_voting=args.when_voting, **keywords)
    except ContradictionError as error:
        result = error
        reason = escape_control_characters(str(error))
        text = wrap_paragraph(f"{reason[0].upper()}{reason[1:]}.")
        if args.witness:
            text += "\nNo witness exists, so none was written."
    else:
        if args.all:
            for voter in votes.voters:
                result.lead(voter)
        text = result.format_report(args.exact, args.all)
        if args.witness:
            outputs.append((args.witness, format_csv(_generate_witness_rows(result))))
    if args.certificate:
        outputs.append((args.certificate, json.dumps(result.certificate()) + "\n"))
    proof = arguments.render_explanation(args, result)
    write_atomically(outputs, inputs)
    if all(path != "-" for path, _ in outputs):  # otherwise a file occupies standard output
        data = result.to_dict() | ({"explanation": proof} if proof else {})
        arguments.print_result(args, proof or text, data)
    return int(isinstance(result, ContradictionError))


def _load_audited_votes(args: Namespace) -> tuple[Votes, dict[str, Any]]:
    """``--truth`` applies to the labelled votes, but a column of that name must not vote here."""
    if not (args.labelled and args.truth):
        return vote_arguments.load_votes_and_rule(args, args.files)
    if not os.path.exists(args.truth) and "-" not in args.files:
        with suppress(InputError):
            return vote_arguments.load_votes_and_rule(args, args.files)
    truth = args.truth
    args.truth = None
    votes, keywords = vote_arguments.load_votes_and_rule(args, args.files)
    if truth in votes.voters:
        raise InputError(f"--truth must not be a voter of the audit, got {format_value(truth)}")
    args.truth = truth
    return votes, keywords


def _parse_accuracies(args: Namespace) -> dict[str, Any]:
    """Return ``--accuracies`` by voter. A single number requires ``--tolerance``."""
    misplaced = [path for path in args.files if "=" in path and not os.path.exists(path)]
    if misplaced and args.accuracies:
        raise InputError(
            f"file {format_value(misplaced[0])} does not exist; --accuracies takes one "
            "comma-separated argument, such as a=81of100,b=7of9"
        )
    accuracies: dict[str, Any] = {}
    has_number = False
    entries = _expand_entries(args.accuracies or [])
    pairs = vote_arguments.parse_voter_values(entries, "--accuracies", "a=81of100,b=7of9")
    for name, text in pairs:
        argument_name = f"the accuracy of {format_value(name)}"
        value = arguments.parse_value_or_count(text, argument_name)
        if isinstance(value, str):
            has_number = True
            center = to_text(validate_probability(value, argument_name))
            if args.max_error is None:
                raise InputError(
                    f"{argument_name} must allow for sampling error, got {format_value(text)}; "
                    "pass a count such as 81of100, or add a tolerance such as --tolerance 0.05"
                )
            tolerance = to_text(validate_probability(args.max_error, "--tolerance"))
            value = arguments.parse_value(f"{center}+-{tolerance}", argument_name)
        accuracies[name] = value
    if args.max_error is not None and not has_number:
        raise InputError("--tolerance requires a single number in --accuracies, such as a=0.8")
    has_counts = args.labelled or any(isinstance(value, Count) for value in accuracies.values())
    if args.confidence is not None and not has_counts:
        raise InputError("--confidence requires --labelled, or a count such as 81of100")
    return accuracies


def _expand_entries(entries: list[str]) -> Iterator[str]:
    for entry in entries:
        if entry.startswith("@"):
            yield from filter(str.strip, split_names(arguments.read_argument(entry)))
        else:
            yield entry


def _generate_witness_rows(result: Audit) -> Iterator[tuple[str, ...]]:
    yield "bound", "case", "truth", "share"
    for name, bound in ("min", result.min), ("max", result.max):
        for case, label, proportion in bound.witness:
            yield name, case, label or "", to_text(proportion)
