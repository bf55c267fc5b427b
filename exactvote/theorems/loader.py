"""Run a user's Python file, collect its theorems, and report its errors with line numbers."""

import runpy
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from traceback import walk_tb
from types import FrameType, TracebackType

from ..errors import ExactVoteError, InputError
from . import proofs  # noqa: F401  (so that the built-in scripts are not collected as the file's)
from .prover.script import SCRIPTS, ScriptedTheorem, collect_theorems
from .statement import Statement

_LIBRARY_PREFIXES = ("<frozen ", *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))


@dataclass(frozen=True)
class TheoremFile:
    """The statements of a file, and the theorems of those that have a script."""

    statements: list[Statement]
    theorems: list[ScriptedTheorem]


def is_python_file(name: str) -> bool:
    """Return whether the command-line argument ``name`` is a file rather than a built-in result."""
    return name.lower().endswith(".py")


def load_theorem_file(path: str) -> TheoremFile:
    """Run the file at ``path`` as an imported module, not as ``__main__``."""
    if not Path(path).is_file():
        raise InputError(f"file not found: {path}")
    with collect_theorems() as theorems:
        namespace = runpy.run_path(path, run_name="__theorems__")
    statements = []
    for value in namespace.values():
        items = value if isinstance(value, list | tuple) else [value]
        statements += [x for x in items if isinstance(x, Statement) and x not in SCRIPTS]
    statements = list(dict.fromkeys(statements + [theorem.statement for theorem in theorems]))
    if not statements:
        raise InputError(f"{path} defines no statement; assign one, as in claim = Statement(...)")
    if not theorems and len(statements) == 1 and callable(namespace.get("script")):
        theorems.append(ScriptedTheorem(statements[0], namespace["script"]))
    last_definitions = {theorem.statement: theorem for theorem in theorems}
    return TheoremFile(statements, list(last_definitions.values()))


@contextmanager
def wrap_user_code(path: str) -> Iterator[None]:
    """Put the directory of ``path`` on ``sys.path``, redirect stdout, and add error locations."""
    directory = str(Path(path).resolve().parent)
    sys.path.insert(0, directory)
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        raise _add_location(error, path) from None
    finally:
        sys.path.remove(directory)


def strip_library_frames(error: BaseException) -> None:
    """Keep only the frames of the user's code in the traceback of ``error``."""
    traceback = None
    for frame, line_number in reversed(_list_user_frames(error)):
        traceback = TracebackType(traceback, frame, -1, line_number)
    error.__traceback__ = traceback
    error.__suppress_context__ = True


def _add_location(error: BaseException, path: str) -> ExactVoteError:
    location = path
    if frames := _list_user_frames(error):
        frame, line_number = frames[-1]
        location = f"{frame.f_code.co_filename}, line {line_number}"
    if isinstance(error, ExactVoteError):
        if frames or path not in str(error):
            error.args = (f"{location}: {error}",)
        return error
    if isinstance(error, SyntaxError) and error.lineno:
        return InputError(f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}")
    return InputError(f"{location}: {type(error).__name__}: {error}".removesuffix(": "))


def _list_user_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    return [
        (frame, line_number)
        for frame, line_number in walk_tb(error.__traceback__)
        if not str(frame.f_globals.get("__name__")).startswith("exactvote.")
        and not frame.f_code.co_filename.startswith(_LIBRARY_PREFIXES)
    ]
