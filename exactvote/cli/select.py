"""Select the voters to keep: report the best subset of each size, the cross-validated accuracy of
the selection, and the change in accuracy when each voter is removed.

    exactvote select labels.csv
    exactvote select points.csv --diameter 40 --strict
"""

from argparse import ArgumentParser, Namespace

from ..files import validate_outputs
from . import vote_arguments
from .arguments import print_result
lazy from ..data.analysis.selection import select


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command to ``parser``."""
    vote_arguments.add_vote_files(parser)
    vote_arguments.add_strict_option(parser)
    parser.add_argument("-o", "--output", metavar="RULE.json", help="save the subset as a rule")
    parser.add_argument("--folds", default=5, help="cross-validation folds (default: 5)")
    parser.add_argument("--all", action="store_true", help="list every size and every voter")
    vote_arguments.add_seed_option(parser)
    vote_arguments.add_point_options(parser)
    vote_arguments.add_vote_options(parser)


def run_command(args: Namespace) -> None:
    """Select voters from the files in ``args``, save the rule if requested and report."""
    validate_outputs(filter(None, [args.output]), args.files)
    votes, keywords = vote_arguments.load_votes_and_rule(args, args.files)
    progress = vote_arguments.create_progress_reporter("searching")
    result = select(votes, **keywords, folds=args.folds, seed=args.seed, progress=progress)
    if args.output:
        result.rule.save(args.output)
    if args.output != "-":
        print_result(args, result.format_report(args.all), result.to_dict())
