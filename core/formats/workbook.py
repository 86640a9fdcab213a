"""A workbook's sheets as rows of cells."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any

from rubricator.core.formats.cells import DateText, ErrorValue, WrittenNumber
from rubricator.core.formats.input_file import InputFile, open_zip, unreadable_as
from rubricator.core.formats.stored_cells import as_shown
from rubricator.core.util.errors import RubricatorError

MAX_UNPACKED_BYTES = 2 * 10**9
OLDER_SUFFIXES = (".xls", ".xlsb", ".ods")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")  # how Excel writes a character that XML cannot hold
_MOMENTS = (datetime.date, datetime.time, datetime.timedelta)

SheetCell = tuple[Any, str]  # a value, and the number format that it is shown in
Sheet = Callable[[], Iterator[list[SheetCell]]]


@contextmanager
def open_sheets(file: InputFile) -> Iterator[dict[str, Sheet]]:
    """By title, the visible ones first.

    Only openpyxl gives number formats, but it refuses some workbooks that Excel opens. calamine reads those.
    """
    if file.suffix in OLDER_SUFFIXES:
        with unreadable_as("a workbook", file):
            yield _calamine_sheets(file)
        return
    with file.open_to_seek() as stored, unreadable_as("a workbook", file):
        from openpyxl import load_workbook

        open_zip(file.name, stored, MAX_UNPACKED_BYTES)
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read anyway
                book = load_workbook(stored, read_only=True, data_only=True, keep_links=False)
        except (TypeError, ValueError, KeyError, IndexError, OSError):
            book = None
        if book is None or not book.worksheets:
            yield _calamine_sheets(file)
            return
        with closing(book):
            sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            yield {sheet.title: partial(_xlsx_rows, file, sheet) for sheet in sheets}


def as_read(value: Any, number_format: str) -> Any:
    """As a document's text, id, label or other column. A number that is shown as 007 or 1.10 keeps that spelling."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, _MOMENTS):
        return DateText(str(value).removesuffix(" 00:00:00"))
    if number_format and (written := as_shown(value, number_format)) and written != str(value):
        return WrittenNumber(written) if "." in written else written
    return value


def _calamine_sheets(file: InputFile) -> dict[str, Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = io.BytesIO(file.read_whole())
    if content.getvalue().lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        raise RubricatorError(f"{file.name} is a web page with a workbook's name. Open it, and save it as .xlsx.")
    if zipfile.is_zipfile(content) and file.suffix != ".xls":
        open_zip(file.name, content, MAX_UNPACKED_BYTES)
    content.seek(0)
    book = CalamineWorkbook.from_filelike(content)

    def value(cell: Any) -> Any:
        if isinstance(cell, float) and cell - cell != 0:  # JSON has no NaN and no infinity
            return None
        is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16
        return int(cell) if is_whole else (_unescaped(cell) or None) if isinstance(cell, str) else cell

    def rows(title: str) -> Iterator[list[SheetCell]]:
        for row in book.get_sheet_by_name(title).to_python(skip_empty_area=False):
            yield [(value(cell), "") for cell in row]

    sheets = sorted(book.sheets_metadata, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return {sheet.name: partial(rows, sheet.name) for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet}


def _xlsx_rows(file: InputFile, sheet: Any) -> Iterator[list[SheetCell]]:
    def read(cell: Any) -> SheetCell:
        if (value := cell.value) is None:
            return None, ""
        if isinstance(value, str):
            value = ErrorValue(value) if cell.data_type == "e" else _unescaped(value)
        return value, "" if (shown := cell.number_format) == "General" else shown

    sheet.reset_dimensions()  # programs often state them wrongly
    done = 0
    try:
        for row in sheet.iter_rows():
            yield list(map(read, row))
            done += 1
    except (ValueError, IndexError):  # such as a cell that holds NaN
        yield from islice(_calamine_sheets(file)[sheet.title](), done, None)


def _unescaped(written: str) -> str:
    text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), written)
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
