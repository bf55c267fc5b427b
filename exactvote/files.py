"""Read input files, and write output files atomically and never over an input."""

import csv
import io
import json
import os
import re
import shutil
import signal
import stat
import sys
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError, LimitError
from .options import is_command_line
from .rational import format_value

type Output = tuple[str | Path, bytes | str | Iterable[str]]
"""A path, and its bytes, its text, or the chunks of its text."""

MAX_TEXT_BYTES = 500_000_000

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_DESCRIPTOR_PATH = re.compile(r"/(dev|proc/[^/]+)/fd/\d+")
_FORMULA_START = re.compile(r"\s*[-+=@]|[\t\r]")
_DECIMAL_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


@contextmanager
def _translate_os_error(action: str, path: str | Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot {action} {path}: {error.strerror or error}") from None


def read_bytes(path: str, limit: int | None = None) -> bytes:
    """Read the file at ``path``, of at most ``limit`` bytes; ``-`` is standard input."""
    limit = limit or MAX_TEXT_BYTES
    if path == "-" and (sys.stdin is None or sys.stdin.closed):
        raise InputError("cannot read standard input: it is closed")
    with _translate_os_error("read", path):
        source = sys.stdin.fileno() if path == "-" else path
        with open(source, "rb", closefd=path != "-") as file:
            content = file.read(limit + 1)
    if len(content) > limit:
        raise LimitError(f"{path} exceeds the limit of {limit:,} bytes")
    return content


def read_json(
    path: str, limit: int | None = None, duplicate_key_error: type[Exception] = InputError
) -> Any:
    """Parse the JSON file at ``path``, of at most ``limit`` bytes, with exact decimals.

    A repeated key raises ``duplicate_key_error``.
    """

    def build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = dict(pairs)
        if len(fields) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise duplicate_key_error(f"{path} has the field {format_value(key)} twice")
        return fields

    content = read_bytes(path, limit)
    try:
        return json.loads(content, parse_float=Decimal, object_pairs_hook=build_object)
    except duplicate_key_error:
        raise
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None


def validate_outputs(outputs: Iterable[str | Path], inputs: Iterable[str | Path] = ()) -> None:
    """Reject ``outputs`` that are repeated or among ``inputs``. ``-`` is a standard stream."""
    input_ids = {_get_file_id(sys.stdin if path == "-" else path) for path in inputs} - {None}
    output_ids = set()
    for output in outputs:
        if _get_file_id(sys.stdout if output == "-" else output) in input_ids:
            raise InputError(f"{output} is an input, so it will not be overwritten")
        output_id = _get_file_id(output) or os.path.normcase(os.path.realpath(output))
        if output_id in output_ids:
            raise InputError(f"{output} is the path of two outputs; paths must differ")
        output_ids.add(output_id)


def _get_file_id(file: str | Path | TextIO | None) -> tuple[int, int] | None:
    """Return the device and inode of ``file``, or None if it is not a regular file."""
    with suppress(OSError, ValueError):
        if file is not None:
            status = os.stat(file if isinstance(file, str | Path) else file.fileno())
            return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return None


def write_atomically(outputs: Sequence[Output], inputs: Iterable[str | Path] = ()) -> None:
    """Write all ``outputs``, or change no file; raise InputError if one is among ``inputs``.

    ``-`` is standard output. Streams, pipes and devices are appended to, never replaced.
    """
    validate_outputs([path for path, _ in outputs], inputs)
    replacements: list[tuple[Path, Path]] = []
    with _remove_temporary_files(replacements):
        for path, content in sorted(outputs, key=lambda output: _is_stream(output[0])):
            chunks = [content] if isinstance(content, str | bytes) else content
            with _translate_os_error("write", path):
                if _is_stream(path):
                    _append_to_stream(path, chunks)
                else:
                    _write_temporary_file(Path(os.path.realpath(path)), chunks, replacements)
        for temporary_file, target in replacements:
            with _translate_os_error("write", target):
                temporary_file.replace(target)


def _find_standard_stream(path: str | Path) -> TextIO | None:
    if path in ("-", "/dev/stdout"):
        return sys.stdout
    if (file_id := _get_file_id(path)) is None:
        return None
    streams = (stream for stream in (sys.stdout, sys.stderr) if _get_file_id(stream) == file_id)
    return next(streams, None)


def _is_stream(path: str | Path) -> bool:
    is_device = os.path.exists(path) and not os.path.isfile(path)
    return is_device or bool(_find_standard_stream(path) or _DESCRIPTOR_PATH.fullmatch(str(path)))


def _append_to_stream(path: str | Path, chunks: Iterable[str | bytes]) -> None:
    stream = _find_standard_stream(path)
    if stream is None:
        with open(path, "ab") as file:
            file.writelines(map(_encode_chunk, chunks))
        return
    is_file = _get_file_id(stream)  # any other stream may reach a terminal, perhaps via a pager
    for chunk in chunks:
        if isinstance(chunk, str):
            if not is_file:
                chunk = _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], chunk)
            stream.write(chunk)
        elif stream.isatty():
            raise InputError("an image cannot be written to a terminal; pass a file path")
        else:
            stream.buffer.write(chunk)
    stream.flush()


def _encode_chunk(chunk: str | bytes) -> bytes:
    return chunk.encode("utf-8", "backslashreplace") if isinstance(chunk, str) else chunk


def _write_temporary_file(
    target: Path, chunks: Iterable[str | bytes], replacements: list[tuple[Path, Path]]
) -> None:
    temporary_file = target.with_name(f".exactvote-{os.urandom(6).hex()}.tmp")
    replacements.append((temporary_file, target))
    with temporary_file.open("xb") as file:
        if target.exists():
            target.open("ab").close()  # fails if it is read-only, or open in a Windows program
            shutil.copymode(target, temporary_file)
        file.writelines(map(_encode_chunk, chunks))
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _remove_temporary_files(replacements: list[tuple[Path, Path]]) -> Iterator[None]:
    """On exit, or on SIGTERM or SIGHUP, delete the temporary files left in ``replacements``."""
    with ExitStack() as stack:
        if is_command_line() and threading.current_thread() is threading.main_thread():
            for signal_number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
                if signal.getsignal(signal_number) == signal.SIG_DFL:
                    signal.signal(signal_number, lambda received, _: sys.exit(128 + received))
                    stack.callback(signal.signal, signal_number, signal.SIG_DFL)
        try:
            yield
        finally:
            for temporary_file, _ in replacements:
                if os.path.exists(temporary_file):
                    temporary_file.unlink()


def escape_formula(cell: str) -> str:
    """Escape ``cell`` so that no spreadsheet evaluates it as a formula.

    >>> escape_formula("=1+1"), escape_formula("-1")
    ("'=1+1", '-1')
    """
    return (
        "'" + cell if _FORMULA_START.match(cell) and not _DECIMAL_NUMBER.fullmatch(cell) else cell
    )


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    """Format ``rows`` as CSV, escaping strings that look like formulas."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return buffer.getvalue()
