"""Evaluate an ensemble on saved votes: compare its accuracy with the best single voter's, with
the independence model, and with the minimum and maximum over all dependence between the voters.

    exactvote analyze labels.csv
    exactvote analyze points.csv --diameter 40 --html report.html
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..files import validate_outputs, write_atomically
from . import vote_arguments
from .arguments import add_evidence_options, add_exact_option, build_evidence_outputs, format_json
lazy from ..data.analysis.analyze import analyze
lazy from ..data.analysis.comparison import BY_CLASS, BY_ID
lazy from ..report.page import render_page


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command to ``parser``."""
    add = parser.add_argument
    vote_arguments.add_vote_files(parser)
    vote_arguments.add_using_options(parser)
    vote_arguments.add_strict_option(parser)
    add("--pairs", action="store_true", help="also constrain the bounds by the measured pairs")
    add(
        "--by",
        metavar="COLUMN",
        help="partition the cases by a column, by truth (the class), or by / (the id's suffix)",
    )
    add("--all", action="store_true", help="list every voter and every k")
    add("--html", metavar="FILE", help="write a self-contained HTML report")
    add("--y-up", action="store_true", help="in HTML plots, y increases upwards, unlike images")
    add_evidence_options(parser)
    add_exact_option(parser)
    vote_arguments.add_seed_option(parser)
    vote_arguments.add_point_options(parser)
    vote_arguments.add_vote_options(parser)


def run_command(args: Namespace) -> None:
    """Analyze the files in ``args``, write the requested outputs and print the report."""
    inputs = vote_arguments.list_input_files(args)
    validate_outputs(filter(None, [args.html, args.certificate, args.witness]), inputs)
    by = BY_CLASS if args.by and args.by == args.truth else args.by
    keep = [] if by in (None, BY_CLASS, BY_ID) else [by]
    votes, keywords = vote_arguments.load_votes_and_rule(args, args.files, keep)
    result = analyze(votes, **keywords, pairs=args.pairs, by=by, seed=args.seed)
    outputs = []
    if args.certificate or args.witness:
        bounds = result.pair_bounds or result.bounds
        if not bounds:
            raise InputError("--certificate and --witness require bounds, but this rule has none")
        outputs = build_evidence_outputs(args, bounds, result.bounded_voters)
    if args.html:
        names = ("standard input" if file == "-" else Path(file).name for file in args.files)
        outputs.append((args.html, render_page(result, ", ".join(names), y_up=args.y_up)))
    if args.json:
        report = format_json(result.to_dict())
    else:
        report = result.format_report(args.all, args.exact)
    write_atomically(outputs, inputs)
    print(report)
