"""Writing rows as an Excel workbook."""

import errno
import os
import re
import shutil
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import date, time, timedelta
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from rubricator.core.formats.cells import ErrorValue
from rubricator.core.formats.stored_cells import Cell, as_written
from rubricator.core.util.errors import RubricatorError

MAX_CELL_LENGTH = 32_767
MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_USUAL_WIDTH, _LINE_HEIGHT, _MOST_HEADING_LINES = 12, 15, 8  # characters, and points
_LARGE_SHEET = 2**30  # bytes
_FIRST_YEAR = 1900
_LONGEST_INTEGER = 10**15  # Excel would round a longer one, such as an id
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")  # XML cannot hold these


class Sheet(NamedTuple):
    title: str
    rows: Iterable[Sequence[Any]]  # the first holds the headings
    widths: Mapping[int, int]  # by a column's place


def write_workbook(out: IO[bytes], *sheets: Sheet) -> None:
    """Each sheet's headings stay in sight, and have filters."""
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    with ExitStack() as files:
        try:
            for each in sheets:
                # The library's own file for a sheet has a name, so a kill would leave the rows in the temporary folder.
                spool, sheet = files.enter_context(TemporaryFile()), book.create_sheet(each.title)
                files.callback(_discard, sheet)
                _fill(sheet, each, spool)
            with _Archive(out, "w", ZIP_DEFLATED) as archive:  # the library's own would stay open after a failure
                ExcelWriter(book, archive).write_data()
        except SerialisationError as error:
            raise OSError(errno.ENOSPC, "The folder for temporary files is full") from error


def _fill(sheet: Any, content: Sheet, spool: IO[bytes]) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet._writer import WorksheetWriter

    sheet.freeze_panes = "A2"
    for place, width in content.widths.items():
        sheet.column_dimensions[get_column_letter(place + 1)].width = width

    def cell(given: Any, row: int) -> Any:
        value, number_format = _as_excel_holds(given), given.number_format if isinstance(given, Cell) else ""
        if value is None or value == "":
            return None
        made = WriteOnlyCell(sheet, _escaped(value, row) if isinstance(value, str) else value)
        if type(value) in (int, float):
            made._value = repr(value)  # the library would write only 16 of its 17 digits
        elif isinstance(value, str) and not isinstance(value, ErrorValue):
            made.data_type = "s"  # never a formula or an error, whatever it starts with
            if value[0] in "=+-@":
                made.quotePrefix = True  # nor after a person has edited it
        if row == 1:
            made.alignment = Alignment(wrap_text=True, vertical="top")
        if number_format:
            made.number_format = number_format
        return made

    sheet._writer = WorksheetWriter(sheet, spool)
    sheet._writer.cleanup = lambda: None
    sheet._writer.write_top()
    number, columns = 1, 1
    for number, row in enumerate(content.rows, 1):
        if number > MAX_ROWS:
            raise RubricatorError(f"Excel holds {MAX_ROWS:,} rows at most. Export as CSV, JSONL or Parquet.")
        if (columns := max(columns, len(row))) > _MAX_COLUMNS:
            raise RubricatorError(f"Excel holds {_MAX_COLUMNS:,} columns at most. Export as CSV, JSONL or Parquet.")
        if number == 1:  # no program makes room for wrapped headings by itself
            room = (max(1, content.widths.get(place, _USUAL_WIDTH) - 4) for place in range(len(row)))
            lines = (len(textwrap.wrap(as_written(each), width)) for each, width in zip(row, room, strict=True))
            sheet.row_dimensions[1].height = _LINE_HEIGHT * min(max([1, *lines]), _MOST_HEADING_LINES)
        sheet.append([cell(value, number) for value in row])
    sheet.auto_filter.ref = f"A1:{get_column_letter(columns)}{number}"


class _Archive(ZipFile):
    def write(self, filename: Any, arcname: Any = None, *_: Any, **__: Any) -> None:
        """It takes an open file where the library would name one."""
        is_large = filename.seek(0, os.SEEK_END) > _LARGE_SHEET
        filename.seek(0)
        with self.open(arcname, "w", force_zip64=is_large) as member:
            shutil.copyfileobj(filename, member)


def _as_excel_holds(cell: Any) -> Any:
    """What it has no type for becomes text. A cell that has a number format came from a workbook, and so fits."""
    value, fits = (cell.native, bool(cell.number_format)) if isinstance(cell, Cell) else (cell, False)
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    if isinstance(value, date):
        return value if fits or value.year >= _FIRST_YEAR else as_written(cell)
    if isinstance(value, bool | str | time | timedelta) or value is None:
        return value
    if isinstance(value, float):
        return float(value)
    return value if isinstance(value, int) and (fits or abs(value) < _LONGEST_INTEGER) else as_written(cell)


def _escaped(value: str, row: int) -> str:
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
        raise RubricatorError(
            f"Row {row:,} would have over {MAX_CELL_LENGTH:,} characters in one cell, which Excel cannot hold. "
            "Export as CSV, JSONL or Parquet."
        )
    return text


def _discard(sheet: Any) -> None:
    """The writers of an unfinished sheet would complain when they are collected."""
    writer = sheet._writer
    for close in (sheet._rows and sheet._rows.close, writer and writer.close):
        with suppress(Exception):
            close()
