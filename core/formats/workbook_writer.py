"""Writing rows as an Excel workbook of one sheet."""

import errno
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from rubricator.core.formats.cells import ErrorValue
from rubricator.core.formats.stored_cells import Cell, as_written
from rubricator.core.util.errors import RubricatorError

MAX_CELL_LENGTH = 32_767
MAX_ROWS = 1_048_576
_LARGE_SHEET = 2**30  # bytes
_FIRST_YEAR = 1900
_LONGEST_INTEGER = 10**15  # Excel would round a longer one, such as an id
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")  # XML cannot hold these


def write_workbook(
    out: IO[bytes], rows: Iterable[Sequence[Any]], *, title: str = "Documents", widths: Mapping[int, int] | None = None
) -> None:
    """The first row holds the headings. Widths are by a column's place."""
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for place, width in (widths or {}).items():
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
        if number_format:
            made.number_format = number_format
        return made

    # The library's own file for the sheet has a name, so a kill would leave the rows in the temporary folder.
    with TemporaryFile() as spool:
        try:
            sheet._writer = WorksheetWriter(sheet, spool)
            sheet._writer.cleanup = lambda: None
            sheet._writer.write_top()
            for number, row in enumerate(rows, 1):
                if number > MAX_ROWS:
                    raise RubricatorError(f"Excel holds {MAX_ROWS:,} rows at most. Export as CSV, JSONL or Parquet.")
                sheet.append([cell(value, number) for value in row])
            with _Archive(out, "w", ZIP_DEFLATED) as archive:  # the library's own would stay open after a failure
                ExcelWriter(book, archive).write_data()
        except SerialisationError as error:
            raise OSError(errno.ENOSPC, "The folder for temporary files is full") from error
        finally:
            _discard(sheet)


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
