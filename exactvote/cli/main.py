"""Run a subcommand, and convert each error to a one-line message and an exit status."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn
lazy from importlib.metadata import version

from ..errors import CertificateError, ExactVoteError, InputError
from ..options import use_flag_syntax
lazy from ..formatting import escape_control_characters

COMMANDS = {
    "bounds": "bound the accuracy over all dependence between the voters",
    "analyze": "measure an ensemble from a file of saved votes",
    "fit": "learn a decision rule, and save it",
    "audit": "bound the vote's accuracy on unlabelled cases",
    "verify": "check a certificate",
    "fuse": "decide each case of a vote file; needs no reference label",
    "table": "build a (0,1)-table: extremal, or with given row and column sums",
    "extend": "bound the effect of adding a voter",
    "select": "select the best subset of the voters",
    "samples": "compute accuracy against the number of samples of one model",
    "prove": "check a theorem for all n and print its proof",
    "refute": "search for a counterexample to a statement",
    "paper": "recompute the tables of the two papers",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line ``argv``; return 0, 1 for a failed check, or 2 for invalid input."""
    if sys.stdout is None:
        _print_error("standard output is closed")
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets the same bytes on every system.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="")
    try:
        with warnings.catch_warnings(), use_flag_syntax():
            warnings.showwarning = lambda message, *_: _print_error(f"warning: {message}")
            status = _run_subcommand(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except ExactVoteError as error:
        _print_error(str(error))
        return 1 if isinstance(error, CertificateError) else 2
    except MemoryError:
        _print_error("there is not enough memory for this input")
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:  # file errors become InputError, so this is standard output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # silences the exit's flush
        if isinstance(error, BrokenPipeError):
            return 141
        _print_error(str(error))
        return 2
    return status


def _run_subcommand(argv: list[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        return _print_overview(argv)
    name = argv[0]
    command = import_module(f".{name}", __package__)
    parser = _Parser(
        prog=f"exactvote {name}",
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with exact fractions")
    return command.run_command(parser.parse_intermixed_args(argv[1:])) or 0


def _print_overview(argv: list[str]) -> int:
    parser = _Parser(prog="exactvote", description="Exact mathematics of voting ensembles.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if parser.parse_args(argv).version:
        print("exactvote", version("exactvote"))
    else:
        parser.print_help()
    return 0


def _print_error(message: str) -> None:
    print(f"exactvote: {escape_control_characters(message)}", file=sys.stderr)
