"""Recompute the two papers' tables and figures, and compare them with the published values.

Each entry is marked as reproduced, measured on unavailable data, or inconsistent, with the reason.

exactvote paper
exactvote paper journal-VII conference-2
"""

from argparse import ArgumentParser, Namespace

from ..report.paper import build_exhibits, count_statuses, format_exhibits
from .arguments import print_result


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to ``parser``."""
    parser.add_argument("names", nargs="*", metavar="NAME", help="e.g. journal-I (default: all)")


def run_command(args: Namespace) -> None:
    """Print the tables and figures that ``args`` names."""
    exhibits = build_exhibits(args.names)
    data = {"exhibits": [item.to_dict() for item in exhibits], "tally": count_statuses(exhibits)}
    print_result(args, format_exhibits(exhibits), data)
