"""Check a theorem and print its worked proof. With no name, list the results and their scope.

exactvote prove thm-3.1
exactvote prove gale-ryser --latex > proof.tex
exactvote prove mine.py --coq > Mine.v
"""

import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..files import read_bytes, write_atomically
from ..formatting import format_count, format_table
from ..rational import format_value
from ..theorems.catalog.registry import ALIASES, TRUE_RESULTS
from ..theorems.loader import is_python_file, load_theorem_file, wrap_user_code
from ..theorems.prove import WorkedProof, prove, prove_user_theorems
from ..theorems.rendering import ALL_N
from .arguments import print_result
lazy from ..theorems import publish


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of ``exactvote prove`` to ``parser``."""
    parser.add_argument("name", nargs="?", help="a built-in result, such as thm-3.1, or FILE.py")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--latex", action="store_true", help="print LaTeX instead of Markdown")
    formats.add_argument("--coq", action="store_true", help="print Coq source instead of Markdown")
    parser.add_argument("--n", help="the number of voters in the example of lemma-3.1")
    parser.add_argument("--write", metavar="DIR", help="check all results and write them to DIR")


def run_command(args: Namespace) -> None:
    """Print the proof that ``args`` names, list the results, or write all their files."""
    if args.name is None and (args.latex or args.coq or args.n is not None):
        raise InputError("--latex, --coq and --n require the name of a result")
    if args.write is not None:
        _write_proofs(args)
    elif args.name is None:
        _list_results(args)
    else:
        proof = _prove_file(args) if is_python_file(args.name) else prove(args.name, n=args.n)
        data = proof.to_dict()
        text = data["latex" if args.latex else "markdown"]
        if args.coq:
            text = data["coq"] = proof.coq()
        print_result(args, text, data)


def _prove_file(args: Namespace) -> WorkedProof:
    if args.n is not None:
        raise InputError(f"--n applies only to lemma-3.1, got the file {args.name}")
    with wrap_user_code(args.name):
        file = load_theorem_file(args.name)
        if not file.theorems:
            raise InputError(f"{args.name} has no script; decorate one with @proves(statement)")
        proof = prove_user_theorems(Path(args.name).name, file.theorems)
    for statement in file.statements:
        if all(theorem.statement is not statement for theorem in file.theorems):
            warnings.warn(f"{statement.name} has no script, so it is not proved", stacklevel=1)
    return proof


def _list_results(args: Namespace) -> None:
    rows = [(name, ALL_N, result.title) for name, result in TRUE_RESULTS.items()]
    data = []
    for name, scope, title in rows:
        aliases = [alias for alias, target in ALIASES.items() if target == name]
        data.append({"name": name, "scope": scope, "title": title, "aliases": aliases})
    print_result(args, format_table(rows, ["name", "scope", "result"]), data)


def _write_proofs(args: Namespace) -> None:
    if args.name is not None:
        raise InputError(f"--write exports all results, so omit the name {format_value(args.name)}")
    directory = Path(args.write)
    index = directory / "README.md"
    if index.exists() and not read_bytes(str(index)).startswith(b"# Worked proofs"):
        raise InputError(f"{index} is not an index of proofs, so it will not be overwritten")
    outputs = [(directory / name, text) for name, text in publish.build_proof_files().items()]
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create the directory {directory}: {error.strerror}") from None
    write_atomically(outputs)
    paths = [str(path) for path, _ in outputs]
    print_result(args, f"Wrote {format_count(len(paths), 'file')}.", paths)
