"""Learn a decision rule, estimate its accuracy on held-out cases, and save it for --using.

Without reference labels, the rule is learned from the votes alone and cannot be evaluated.

    exactvote fit labels.csv -o rule.json
    exactvote fit labels.csv --target 0.8 -o selective.json
    exactvote fit points.csv --tolerance 20
"""

from argparse import ArgumentParser, Namespace

from ..files import validate_outputs
from . import vote_arguments
from .arguments import print_result
lazy from ..data.fitting.fit import fit


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command to ``parser``."""
    add = parser.add_argument
    vote_arguments.add_vote_files(parser)
    add("-o", "--output", metavar="RULE.json", help="save the rule to this file")
    add("--target", metavar="ACCURACY", help="abstain to reach this selective accuracy")
    add("--confidence", default="0.95", help="confidence level for --target (default: 0.95)")
    vote_arguments.add_using_options(parser)
    add("--all", action="store_true", help="print a long rule in full")
    vote_arguments.add_seed_option(parser)
    vote_arguments.add_point_options(parser)
    vote_arguments.add_vote_options(parser)


def run_command(args: Namespace) -> None:
    """Fit a rule to the files in ``args``, save it if requested and print the report."""
    validate_outputs(filter(None, [args.output]), vote_arguments.list_input_files(args))
    votes, keywords = vote_arguments.load_votes_and_rule(args, args.files)
    result = fit(
        votes,
        **keywords,
        seed=args.seed,
        target=args.target,
        confidence=args.confidence,
        progress=vote_arguments.create_progress_reporter("learning"),
    )
    if args.output:
        result.rule.save(args.output)
    if args.output != "-":
        print_result(args, result.format_report(args.all), result.to_dict() if args.json else None)
