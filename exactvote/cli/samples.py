"""Compute the exact accuracy of a vote among n samples of one model, for every n, and the minimum
n that is almost as accurate as all samples. Each voter in the file is one sample.

    exactvote samples samples.csv --margin 0.01 --plot curve.png
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from ..files import validate_outputs, write_atomically
from .arguments import add_exact_option, print_result
from .vote_arguments import add_vote_files, add_vote_options, load_votes
lazy from ..data.analysis.samples import sample_curve
lazy from ..report.page import render_plot_file
lazy from ..report.plots import plot_samples


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command to ``parser``."""
    add = parser.add_argument
    add_vote_files(parser)
    add("--margin", default="0.005", help="maximum accuracy loss at that n (default: 0.005)")
    add("--plot", metavar="FILE", help="plot the curve as .png, .svg or .pdf")
    add("--all", action="store_true", help="list every n")
    add_exact_option(parser)
    add_vote_options(parser)


def run_command(args: Namespace) -> None:
    """Compute the curve for the files in ``args``, plot it if requested and report."""
    validate_outputs(filter(None, [args.plot]), args.files)
    curve = sample_curve(load_votes(args, args.files))
    text = curve.format_report(args.margin, args.all, args.exact)
    if args.plot:
        draw = partial(plot_samples, curve, margin=args.margin)
        write_atomically([(args.plot, render_plot_file(draw, args.plot))], args.files)
    print_result(args, text, curve.to_dict(args.margin))
