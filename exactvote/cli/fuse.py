"""Decide each case of a vote file and write a CSV row with the answer, the number and names of its
voters, and the number of tied answers (1 for a unique winner). Needs no reference labels.

    exactvote fuse labels.csv
    exactvote fuse points.csv --diameter 40 --output fused.csv
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ..files import format_csv, validate_outputs, write_atomically
from . import vote_arguments
from .arguments import format_json
lazy from ..data.analysis.decisions import Decisions, decisions


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command to ``parser``."""
    vote_arguments.add_vote_files(parser)
    vote_arguments.add_using_options(parser)
    vote_arguments.add_strict_option(parser)
    parser.add_argument("--margin", action="store_true", help="add the lead over the runner-up")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the CSV to this file")
    vote_arguments.add_point_options(parser, scored=False)
    vote_arguments.add_vote_options(parser)


def run_command(args: Namespace) -> None:
    """Decide each case of the files in ``args``, and write the decisions."""
    inputs = vote_arguments.list_input_files(args)
    validate_outputs(filter(None, [args.output]), inputs)
    votes, keywords = vote_arguments.load_votes_and_rule(args, args.files)
    result = decisions(votes, **keywords)
    if args.output or not args.json:
        table = format_csv(_generate_rows(result, args.margin))
        write_atomically([(args.output or "-", table)], inputs if args.output else ())
    if args.json:
        print(format_json(result.to_dict(args.margin)))


def _generate_rows(result: Decisions, with_margins: bool) -> Iterator[tuple[object, ...]]:
    answer_columns = ("x", "y", "z")[: result.votes.dimensions] or ("label",)
    header = "case", *answer_columns, "support", "members", "ties"
    yield (*header, "margin") if with_margins else header
    margins = result.margins if with_margins else []
    for index, (case, answer, support, members, ties) in enumerate(result):
        cells = answer if isinstance(answer, tuple) else (answer,) * len(answer_columns)
        row = case, *cells, support, ";".join(members), ties
        yield (*row, margins[index]) if with_margins else row
