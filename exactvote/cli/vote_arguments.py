"""The options shared by the commands that read vote files: how to read, decide and score them."""

import csv
import sys
import time
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, cast

from ..errors import InputError
from ..rational import format_value

# These import numpy, which --help does not need.
lazy from ..data.io.options import ReadOptions
lazy from ..data.rules.points import Length
lazy from ..data.rules.rule import Rule
lazy from ..data.votes import Votes, read_votes

PROGRESS_SECONDS = 2.0


def add_vote_files(parser: ArgumentParser) -> None:
    """Add the positional argument for vote files to ``parser``."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="CSV, JSON, xlsx or Parquet; - for standard input; or a file per voter",
    )


def add_vote_options(parser: ArgumentParser) -> None:
    """Add the options that ``load_votes`` needs to ``parser``."""
    add = parser.add_argument_group("column roles (default: inferred from the names)").add_argument
    add(
        "--case-column",
        type=split_names,
        metavar="A[,B]",
        help="the column or columns that identify a case",
    )
    add("--voter-column", metavar="NAME", help="the column that names the voter of each row")
    add("--label-column", metavar="NAME", help="the column with the votes")
    add("--point-columns", type=split_names, metavar="X[,Y[,Z]]", help="the coordinate columns")
    add("--group-column", metavar="NAME", help="the column that groups related cases")
    add("--truth", metavar="NAME", help="the column, voter or file with the reference")
    add("--voters", action="extend", type=split_names, metavar="A,B,C", help="voters to include")
    add("--ignore", action="extend", type=split_names, metavar="A,B", help="columns to exclude")
    add = parser.add_argument_group("interpretation of cells").add_argument
    add("--case-pattern", metavar="REGEX", help="use the matching text as the case id")
    add("--group-prefix", metavar="CHAR", help="group cases by their id before the last CHAR")
    add("--no-groups", action="store_false", dest="groups", help="never infer groups from case ids")
    add(
        "--missing",
        action="extend",
        type=split_names,
        metavar="A,B",
        help="labels, or a point, that mark a missing vote, like NA, N/A and NaN",
    )
    add("--exact-labels", action="store_true", help="compare labels without normalising them")
    add("--numbers", action="store_true", help="votes are 1-D points; implied by --diameter")
    add("--right-wrong", action="store_true", help="no reference: 1 is correct, 0 is incorrect")
    add = parser.add_argument_group("file format (default: detected, except encoding)").add_argument
    add("--header", action=BooleanOptionalAction, help="without one, columns are named 1, 2, ...")
    add("--sheet", metavar="NAME", help="the sheet to read from a workbook")
    add("--separator", type=_parse_separator, metavar="CHAR", help="delimiter, such as ; or tab")
    add("--quotes", action=BooleanOptionalAction, help="whether quotes enclose cells, or are text")
    add("--decimal", metavar="CHAR", help="the decimal mark, for ambiguous numbers such as 1,234")
    add(
        "--encoding",
        metavar="NAME",
        help="such as cp1251; never detected (default: UTF-8, or UTF-16 with a byte-order mark)",
    )


def add_point_options(parser: ArgumentParser, scored: bool = True) -> None:
    """Add the options for points to ``parser``, with ``--tolerance`` only if ``scored``."""
    description = "A length is a number, a column such as size, or a multiple such as 0.5*size."
    add = parser.add_argument_group("points", description).add_argument
    add("--diameter", metavar="D", help="votes agree if they fit in a disc of this diameter")
    if scored:
        add("--tolerance", metavar="T", help="maximum error of a correct answer (default: D/2)")
    add("--spacing", type=split_names, metavar="X,Y[,Z]", help="the length of a unit on each axis")


def add_using_options(parser: ArgumentParser) -> None:
    """Add ``--using`` and ``--weights`` to ``parser``."""
    add = parser.add_mutually_exclusive_group().add_argument
    add("--using", metavar="RULE.json", help="use a rule saved by fit or select")
    add("--weights", type=split_names, metavar="A=3,B=2", help="use these voter weights")


def add_strict_option(parser: ArgumentParser) -> None:
    """Add ``--strict`` to ``parser``."""
    parser.add_argument(
        "--strict", action="store_true", help="abstain unless more than half of all voters agree"
    )


def add_seed_option(parser: ArgumentParser) -> None:
    """Add ``--seed`` to ``parser``."""
    parser.add_argument("--seed", default=0, help="random seed (default: 0)")


def split_names(text: str) -> list[str]:
    """Split ``text`` at commas; a name that contains a comma is quoted as in CSV."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [name for row in rows for name in row] or [""]


def _parse_separator(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def parse_voter_values(
    entries: Iterable[str], flag: str, example: str
) -> Iterator[tuple[str, str]]:
    """Split the ``entries`` of ``flag``, each NAME=VALUE. An error message shows ``example``."""
    seen = set()
    for entry in entries:
        name, _, value = (part.strip() for part in entry.rpartition("="))
        if not name or name in seen:
            raise InputError(
                f"{flag} must name each voter once, as in {example}, got {format_value(entry)}"
            )
        seen.add(name)
        yield name, value


def list_input_files(args: Namespace) -> list[str]:
    """Return the input files in ``args``, which no output may replace."""
    return [*args.files, *filter(None, [vars(args).get("using")])]


def load_votes(args: Namespace, files: Sequence[str], keep: Sequence[str] = ()) -> Votes:
    """Read ``files`` under the options in ``args``, retaining the columns in ``keep``."""
    options = {name: getattr(args, name, None) for name in ReadOptions.__annotations__}
    has_length = any(getattr(args, name, None) is not None for name in ("diameter", "tolerance"))
    options |= {"keep": keep, "numbers": args.numbers or has_length}
    votes = read_votes(files, **cast(ReadOptions, options))
    print(f"exactvote: {votes.reading}", file=sys.stderr)
    return votes


def load_votes_and_rule(
    args: Namespace, files: Sequence[str], keep: Iterable[str] = ()
) -> tuple[Votes, dict[str, Any]]:
    """Return the votes in ``files``, and the keyword arguments for the rule in ``args``.

    The votes retain the columns in ``keep`` and those that the rule needs.
    """
    options = vars(args)
    names = "diameter", "tolerance", "spacing", "strict"
    keywords = {name: options[name] for name in names if name in options}
    lengths = [
        Length.parse_argument(options[name], name, allow_zero=True)
        for name in ("diameter", "tolerance")
        if options.get(name)
    ]
    columns = [*keep, *(length.column for length in lengths if length.column)]
    weights = {}
    if options.get("using"):
        keywords["rule"] = rule = Rule.load(args.using)
        columns += rule.columns
        args.exact_labels |= rule.exact_labels
        args.missing = [*(args.missing or []), *(rule.read_options.get("missing") or [])] or None
        args.numbers |= rule.method.takes_points
    elif options.get("weights"):
        weights = dict(parse_voter_values(args.weights, "--weights", "a=3,b=2"))
        diameter = keywords.pop("diameter", None)
        keywords["rule"] = Rule.weighted(weights, diameter, spacing=keywords.pop("spacing", None))
    votes = load_votes(args, files, list(dict.fromkeys(columns)))
    for name in weights:
        if name not in votes.voters:
            raise InputError(f"--weights must name voters of the input, got {format_value(name)}")
    return votes, keywords


def create_progress_reporter(activity: str) -> Callable[[float], None]:
    """Return a callback that prints the progress of ``activity`` every PROGRESS_SECONDS."""
    deadline = time.monotonic() + PROGRESS_SECONDS

    def report_progress(proportion: float) -> None:
        nonlocal deadline
        if time.monotonic() >= deadline:
            deadline = time.monotonic() + PROGRESS_SECONDS
            print(f"exactvote: {activity}, {proportion:.0%} done", file=sys.stderr)

    return report_progress
