"""Read a sheet of an Excel or OpenDocument workbook into an encoded table."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice

lazy from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ...errors import InputError, LimitError
from ...files import MAX_TEXT_BYTES
from ...formatting import format_names
from ...options import format_option
from .header_detection import HEADER_SEARCH_ROWS, Row, find_known_roles
from .options import ParsedOptions, ReaderState
from .rows import RowParser
from .table import EncodedTable

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def read_workbook(content: bytes, source: str, state: ReaderState) -> EncodedTable:
    """Read the sheet of votes in ``content``, the bytes of ``source``, under ``state``."""
    try:
        if content.startswith(b"PK"):
            _validate_archive(content, source)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _select_sheet(workbook, source, state.options)
    except InputError:
        raise
    except (CalamineError, *_ZIP_ERRORS) as error:
        message = f"{source} is neither text nor a valid workbook: {error}"
        raise InputError(message) from None
    if len(workbook.sheet_names) > 1:
        state.log.notes.append(f"sheet {format_names([sheet.name])}")
    rows = _iterate_rows(sheet)
    parser = RowParser(list(islice(rows, HEADER_SEARCH_ROWS)), source, state)
    while batch := list(islice(rows, parser.batch_size)):
        parser.add_rows(batch)
    return parser.build_table()


def _select_sheet(workbook: CalamineWorkbook, source: str, options: ParsedOptions) -> CalamineSheet:
    """A sheet with a single row or column is a note, and is used only if there is no other."""
    names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if options.sheet is not None:
        names = [str(options.sheet)]
        if names[0] not in workbook.sheet_names:
            available = format_names(workbook.sheet_names)
            raise InputError(f"{source} has no sheet {format_names(names)}; it has {available}")
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    sheets = [s for s in sheets if s.height > 1 and s.width > 1] or [s for s in sheets if s.height]
    if not sheets:
        raise InputError(f"{source} is empty")

    def count_known_roles(sheet: CalamineSheet) -> int:
        rows = islice(_iterate_rows(sheet), HEADER_SEARCH_ROWS)
        return max(len(find_known_roles(row, options)) for row in rows)

    if len(sheets) > 1:
        example = format_option("sheet", max(sheets, key=count_known_roles).name)
        raise InputError(
            f"{source} has the sheets {format_names(sheet.name for sheet in sheets)}; select the "
            f"one with the votes, as in {example}"
        )
    return sheets[0]


def _validate_archive(content: bytes, source: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_TEXT_BYTES:
            raise LimitError(f"{source} exceeds the limit of {MAX_TEXT_BYTES:,} bytes uncompressed")
        if archive.testzip() is not None:  # a member that exceeds its declared size fails here
            raise zipfile.BadZipFile("the archive is corrupt")


def _iterate_rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A workbook stores integers as floats, and omits the empty columns on the left."""
    margin = [""] * (sheet.start or (0, 0))[1]
    for row in sheet.iter_rows():
        yield margin + [cell if type(cell) is str else str(cell).removesuffix(".0") for cell in row]
