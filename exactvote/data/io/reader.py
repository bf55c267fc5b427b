"""Read votes from files and frames: detect each source's format, and join the sources by case."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ...errors import InputError, LimitError
from ...files import MAX_TEXT_BYTES, read_bytes
from ...formatting import format_names
from ...options import format_option
from ...rational import format_value, to_list
from ..arrays import deduplicate_codes
from ..sparse import SparseVotes
from .assembly import assemble_votes
from .categorical import normalize_cell
from .column_names import TRUTH, is_reference_voter, normalize_name, split_words
from .delimited import read_delimited
from .excel import read_workbook
from .frames import is_frame, read_frame, read_parquet
from .header import BY_ROW
from .json_files import read_json_table
from .layout import extract_votes
from .options import ReaderState, ReadOptions
from .raw_votes import REFERENCE, RawVotes, concatenate_votes
from .table import EncodedTable

type FilePath = str | os.PathLike[str]

_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')
_REFERENCE_FILE_WORDS = """truth groundtruth gold gt true key labels answers solution solutions
    reference targets"""
_MAX_LISTED_VOTERS = 50


def read_sources(source: Any, **options: Unpack[ReadOptions]) -> SparseVotes:
    """Read the files or frames in ``source``; ``read_votes`` describes it and ``options``."""
    state = ReaderState(**options)
    sources = _list_sources(source)
    if not sources:
        raise InputError("source must contain at least one vote file")
    state.has_multiple_files = len(sources) > 1
    parts = []
    paths = []
    matched_names = set()
    for file_voter, item in sources:
        if is_frame(item):
            table = read_frame(item, state)
        else:
            paths.append(_to_path(item))
            table = _read_file(paths[-1], state)
        matched_names |= table.header.matched_names
        parts.append(extract_votes(table, state.log, file_voter))
    for option, names in state.options.columns.items():
        if absent := [name for name in names if name not in matched_names]:
            name = format_names(absent[:1])
            raise InputError(f"no file has the column {name}, given in {format_option(option)}")
    raw = parts[0]
    if state.has_multiple_files:
        _validate_files_overlap(parts)
        if state.options.columns["case_column"] == [BY_ROW]:
            _validate_equal_row_counts(parts)
        raw = concatenate_votes(parts)
    raw = _assign_reference_voter(raw, state)
    if state.has_multiple_files and state.options.voters is None and not state.log.references:
        _reject_ambiguous_reference_file([str(file_voter) for file_voter, _ in sources], raw)
    votes = assemble_votes(raw, state)
    warnings = tuple(_strip_directories(warning, paths) for warning in votes.warnings)
    return replace(votes, reading=_strip_directories(votes.reading, paths), warnings=warnings)


def _read_file(path: str, state: ReaderState) -> EncodedTable:
    """Read ``path``, or standard input for ``-``, in the format that its first bytes indicate."""
    source = "standard input" if path == "-" else path
    content = read_bytes(path)
    if content.startswith(b"\x1f\x8b"):
        content = _decompress_gzip(content, source)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(content, source, state)
    if content.startswith(b"PAR1") and b"\0" in content[:100]:
        return read_parquet(content, source, state)
    text = _decode_text(content, source, state)
    del content
    if text.startswith("```") or text[-100:].rstrip().endswith("\n```"):  # it would become a case
        raise InputError(f"{source} has a Markdown code fence; delete the lines with ```")
    if _JSON_START.match(text) or path.removesuffix(".gz").endswith((".json", ".jsonl")):
        return read_json_table(text, source, state)
    return read_delimited(text, source, state)


def _decompress_gzip(content: bytes, source: str) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_TEXT_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{source} is not a valid gzip file: {error}") from None
    if len(content) > MAX_TEXT_BYTES:
        raise LimitError(f"{source} exceeds the limit of {MAX_TEXT_BYTES:,} bytes uncompressed")
    return content


def _decode_text(content: bytes, source: str, state: ReaderState) -> str:
    """Decode ``content`` with the option ``encoding``, else by its byte-order mark or as UTF-8."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = state.options.encoding or ("utf-16" if is_utf16 else "utf-8")
    try:
        text = content.decode(encoding)
    except LookupError:
        option = format_option("encoding")
        message = f"{option} must name a text encoding, got {format_value(encoding)}"
        raise InputError(message) from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{source}, line {line}: not valid {encoding} text; pass the file's encoding, such as "
            f"{format_option('encoding', 'cp1252')} (Western European) or "
            f"{format_option('encoding', 'cp1251')} (Cyrillic)"
        ) from None
    if "\0" in text[:2]:
        raise InputError(
            f"{source}, line 1: not valid {encoding} text (NUL character); if the file is text, "
            f"pass its encoding, such as {format_option('encoding', 'utf-16-le')}"
        )
    if not codecs.lookup(encoding).name.startswith("utf-8"):
        state.log.notes.append(f"encoding {encoding}")
    return text.removeprefix("\ufeff")


def _strip_directories(message: str, paths: list[str]) -> str:
    """``message`` goes into reports that are shared, so it must not reveal local directories."""
    for path in sorted(paths, key=len, reverse=True):
        message = message.replace(path, Path(path).name)
    return message


def _list_sources(source: Any) -> list[tuple[str | None, Any]]:
    """Return (voter name, path or frame) pairs; the name applies to a single-voter source."""
    if isinstance(source, str | os.PathLike) or is_frame(source):
        return [(None, source)]
    if isinstance(source, Mapping):
        return [(normalize_cell(name), item) for name, item in source.items()]
    paths = list(dict.fromkeys(map(_to_path, to_list(source, "source"))))
    if len(paths) == 1:
        return [(None, paths[0])]
    return list(zip(_derive_voter_names(paths), paths, strict=True))


def _derive_voter_names(paths: list[str]) -> list[str]:
    """Name each file by its stem; if that is not unique, add its directories, then its suffix."""
    if all(map(os.path.isabs, paths)) and len({Path(path).anchor for path in paths}) == 1:
        common_directory = os.path.commonpath([os.path.dirname(path) for path in paths])
        paths = [os.path.relpath(path, common_directory) for path in paths]
    roots = [os.path.splitext(path.removesuffix(".gz"))[0] for path in paths]
    names = paths
    for shorter_names in roots, [Path(root).name for root in roots]:
        counts = Counter(shorter_names)
        pairs = zip(shorter_names, names, strict=True)
        names = [shorter if counts[shorter] == 1 else name for shorter, name in pairs]
    return list(map(normalize_cell, names))


def _to_path(path: Any) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"each vote file must be a path, got {format_value(path)}")
    return os.fsdecode(path)


def _validate_files_overlap(parts: list[RawVotes]) -> None:
    """Raise InputError if a single-voter file shares neither a case nor its voter with another."""
    cases = np.concatenate([deduplicate_codes(part.row_cases) for part in parts])
    voters = np.concatenate([deduplicate_codes(part.voter_codes) for part in parts])
    is_shared_case = np.bincount(cases, minlength=1) > 1
    is_shared_voter = np.bincount(voters, minlength=1) > 1
    for part, other in zip(parts, [*parts[1:], parts[0]], strict=True):
        overlaps = is_shared_case[part.row_cases].any() or is_shared_voter[part.voter_codes].any()
        if len(part.voter_codes) <= 1 and not overlaps:
            raise InputError(
                f"{part.source} shares no case with the other files: it has {part.format_case()}, "
                f"and {other.source} has {other.format_case()}; specify the id column with "
                f"{format_option('case_column')}, or the common part of the ids with "
                f"{format_option('case_pattern')}"
            )


def _validate_equal_row_counts(parts: list[RawVotes]) -> None:
    expected_count = int(np.count_nonzero(parts[0].row_cases))
    for part in parts[1:]:
        row_count = np.count_nonzero(part.row_cases)
        if row_count != expected_count:
            raise InputError(
                f"files joined by row must have equal row counts, got {expected_count:,} in "
                f"{parts[0].source} and {row_count:,} in {part.source}"
            )


def _reject_ambiguous_reference_file(file_voters: list[str], raw: RawVotes) -> None:
    """A file such as ``test_labels.csv`` may be the reference, unless several are so named."""
    voters = raw.vocabulary.get_texts(deduplicate_codes(raw.voter_codes))
    words = set(_REFERENCE_FILE_WORDS.split())
    candidates = [name for name in file_voters if name in voters and words & set(split_words(name))]
    if len(candidates) == 1:
        is_short = len(voters) <= _MAX_LISTED_VOTERS
        option = format_option("voters", voters) if is_short else format_option("voters")
        raise InputError(
            f"if the file {format_names(candidates)} contains the reference, pass "
            f"{format_option('truth', candidates[0])}; if it is a voter, rename it or pass {option}"
        )


def _assign_reference_voter(raw: RawVotes, state: ReaderState) -> RawVotes:
    """Turn the answers of a voter or file that is named as the reference into reference answers."""
    options = state.options
    log = state.log
    names = raw.vocabulary.get_texts(deduplicate_codes(raw.voter_codes))
    references = [name for name in names if normalize_name(name) == options.reference_key]
    assigned = {*references, *(options.voters or ())}
    unassigned = [name for name in names if name not in assigned]
    if not references and not log.references:
        if options.truth:
            available = format_names([*log.unused_columns, *names], 20)
            raise InputError(
                f"{raw.source} has no column or voter {format_names([options.truth])} for "
                f"{format_option('truth')}; it has {available}"
            )
        references = list(filter(is_reference_voter, unassigned))
    excluded = [name for name in unassigned if normalize_name(name) == TRUTH]
    if not references and not excluded:
        return raw
    log.references += [format_names([name]) for name in references]
    log.notes += [f"voter {format_names([name])} excluded" for name in excluded]
    is_reference = np.isin(raw.voters, raw.vocabulary.encode_values(references))
    is_removed = np.isin(raw.voter_codes, raw.vocabulary.encode_values(references + excluded))
    voters = np.where(is_reference, REFERENCE, raw.voters)
    return replace(raw, voter_codes=raw.voter_codes[~is_removed], voters=voters)
