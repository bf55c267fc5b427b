"""Search for an exact counterexample to a result. With no name, list the false claims.

The exit status is 1 if a counterexample is found.

  exactvote refute conference-thm-3
  exactvote refute thm-4.1 --instances 20000
  exactvote refute mine.py
"""

from argparse import ArgumentParser, Namespace

from ..formatting import format_table
from ..theorems.catalog.registry import FALSE_RESULTS
from ..theorems.loader import is_python_file, load_theorem_file, wrap_user_code
from ..theorems.refute import DEFAULT_INSTANCES, search
from .arguments import print_result


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of ``exactvote refute`` to ``parser``."""
    parser.add_argument("name", nargs="?", help="a built-in result, such as thm-4.1, or FILE.py")
    parser.add_argument(
        "--instances", default=DEFAULT_INSTANCES, help="limit per statement (default: %(default)s)"
    )
    parser.add_argument("--seed", default=0, help="random seed (default: %(default)s)")


def run_command(args: Namespace) -> int:
    """Run the search that ``args`` describes, and return the exit status."""
    if args.name is None:
        rows = [(name, result.title) for name, result in FALSE_RESULTS.items()]
        data = [{"name": name, "title": title} for name, title in rows]
        print_result(args, format_table(rows, ["name", "false claim"]), data)
        return 0
    statements = args.name
    if is_python_file(args.name):
        with wrap_user_code(args.name):
            statements = load_theorem_file(args.name).statements
    outcome = search(statements, args.instances, args.seed)
    print_result(args, outcome, outcome.to_dict())
    return 1 if outcome.counterexample else 0
