"""Format an option for a message: as a flag on the command line, or as a keyword in Python."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_FLAG_SYNTAX = ContextVar("flag_syntax", default=False)


@contextmanager
def use_flag_syntax() -> Iterator[None]:
    """Make ``format_option`` return command-line flags within the context."""
    with _FLAG_SYNTAX.set(True):
        yield


def is_command_line() -> bool:
    """Return whether messages are addressed to a user of the command."""
    return _FLAG_SYNTAX.get()


def format_option(keyword: str, value: object = None) -> str:
    """Format the option ``keyword``, with ``value`` unless that is None, ready to be pasted.

    >>> options = [("case_column", ["case", "landmark"]), ("header", False), ("voters", None)]
    >>> [format_option(*option) for option in options]
    ["case_column=['case', 'landmark']", 'header=False', 'voters=']
    >>> with use_flag_syntax():
    ...     [format_option(*option) for option in options]
    ['--case-column case,landmark', '--no-header', '--voters']
    """
    if not is_command_line():
        return f"{keyword}={'' if value is None else repr(value)}"
    flag = ("--no-" if value is False else "--") + keyword.replace("_", "-")
    if value is None or isinstance(value, bool):
        return flag
    text = ",".join(map(_format_csv_cell, value)) if isinstance(value, list | tuple) else str(value)
    return flag + ("=" if text.startswith("-") else " ") + shlex.quote(text)


def format_parameter(keyword: str) -> str:
    """Format the option ``keyword`` as the subject of a message: ``--seed``, or ``seed``."""
    return format_option(keyword).removesuffix("=")


def _format_csv_cell(value: object) -> str:
    """Quote ``value`` as a CSV cell, since a list on the command line is parsed as a CSV row."""
    text = str(value)
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text
