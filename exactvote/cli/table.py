"""Build a (0,1)-table with a row per voter and a column per case; 1 means a correct vote.

With --cases, find the best or the worst table with the given row sums:

exactvote table 7 7 7 --cases 10 --goal min --certificate proof.json
exactvote table 600 --voters 25 --cases 1001 --rule linear --objective product

With --columns, build a table that also has the given column sums:

exactvote table 3 1 2 --columns 2 1 2 1 --csv votes.csv
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ..errors import InputError, LimitError
from ..extremal.tables.equal_rows import Goal
from ..extremal.tables.gale_ryser import gale_ryser
from ..extremal.tables.optimization import ExtremalTable, extremal_table
from ..files import Output, write_atomically
from ..model.table import Table
from ..rational import validate_integer
from . import arguments

MAX_CSV_CELLS = 100_000_000

_SEARCH_OPTIONS = ("voters", "rule", "goal", "objective", "certificate", "explain", "latex")


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``exactvote table`` to ``parser``."""
    add = parser.add_argument
    add("rows", nargs="*", metavar="SUM", help="each voter's correct count, or @FILE to read them")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--cases", metavar="T", help="find the best or worst table with T columns")
    mode.add_argument("--columns", nargs="+", metavar="SUM", help="the required column sums")
    add("--voters", metavar="N", help="use N rows that all have the given sum")
    add("--goal", choices=("max", "min"), help="the direction to optimize (default: max)")
    add(
        "--objective",
        choices=("sum", "product"),
        help="expected correct decisions, or probability that all are correct (default: sum)",
    )
    arguments.add_rule_option(parser)
    parser.set_defaults(rule=None)  # to detect --rule combined with --columns
    add("--csv", metavar="FILE", help="write the table as a vote file, for analyze")
    add("--certificate", metavar="FILE", help="write the table and its proof as JSON, for verify")
    arguments.add_explain_option(parser)
    arguments.add_exact_option(parser)


def run_command(args: Namespace) -> None:
    """Build the table that ``args`` describes, write the requested files, and print it."""
    row_sums = arguments.expand_file_arguments(args.rows)
    if not row_sums:
        raise InputError("at least one row sum is required, as in exactvote table 7 7 --cases 9")
    outputs: list[Output] = []
    if args.columns:
        table = _build_from_margins(args, row_sums)
        text = "" if args.json else str(table)
        data = table.to_dict() if args.json else {}
    else:
        result = _find_extremal_table(args, row_sums)
        table = result.table
        explanation = arguments.render_explanation(args, result)
        text = "" if args.json else explanation or result.format_report(args.exact)
        data = result.to_dict() if args.json else {}
        if explanation:
            data["explanation"] = explanation
        if args.certificate:
            outputs.append((args.certificate, json.dumps(result.certificate()) + "\n"))
    if args.csv:
        outputs.append((args.csv, _generate_csv_lines(table)))
    input_files = arguments.list_file_arguments([*args.rows, *(args.columns or [args.rule or ""])])
    write_atomically(outputs, input_files)
    if "-" not in (args.certificate, args.csv):  # otherwise standard output holds only that file
        arguments.print_result(args, text, data)


def _build_from_margins(args: Namespace, row_sums: list[str]) -> Table:
    for option in _SEARCH_OPTIONS:
        if getattr(args, option):
            raise InputError(f"--{option} requires --cases and cannot be used with --columns")
    return gale_ryser(row_sums, arguments.expand_file_arguments(args.columns))


def _find_extremal_table(args: Namespace, row_sums: list[str]) -> ExtremalTable:
    n = validate_integer(args.voters or len(row_sums), "--voters", minimum=1)
    if len(row_sums) not in (1, n):
        raise InputError(f"--voters {args.voters} requires 1 or N row sums, got {len(row_sums)}")
    profile = arguments.read_profile(args.rule or "majority", n)
    row_sums *= n // len(row_sums)
    goal: Goal = args.goal or "max"
    return extremal_table(profile, row_sums, args.cases, goal, args.objective or "sum")


def _generate_csv_lines(table: Table) -> Iterator[str]:
    """Yield ``table`` as a vote file in the wide layout, with 1 as every true label."""
    n, t = table.shape
    if (n + 2) * t > MAX_CSV_CELLS:
        raise LimitError(
            f"--csv is limited to {MAX_CSV_CELLS:,} cells, got a {n:,} x {t:,} table; "
            "use --json to list its runs"
        )
    yield ",".join(["case", "truth", *(f"v{i}" for i in range(1, n + 1))]) + "\n"
    digits = (table.to_numpy() + ord("0")).T.tobytes().decode()
    for case in range(t):
        yield f"{case + 1},1,{','.join(digits[case * n : (case + 1) * n])}\n"
