"""A workbook's sheets as rows of cells."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.cells import DateText, ErrorValue, WrittenNumber
from rubricator.core.formats.input_file import InputFile, open_zip, unreadable_as

MAX_UNPACKED_BYTES = 2 * 10**9
OLDER_SUFFIXES = (".xls", ".xlsb", ".ods")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")  # how Excel writes a character that XML cannot hold
_PLAIN_DIGITS = re.compile(r"(0+)(?:\.(0+))?")

Cell = tuple[Any, str]  # a value, and the format that it is shown in if it is a number or a date
Sheet = Callable[[], Iterator[list[Cell]]]


@contextmanager
def open_sheets(file: InputFile) -> Iterator[dict[str, Sheet]]:
    """By title, the visible ones first. openpyxl reads .xlsx, because calamine gives no number formats."""
    if file.suffix in OLDER_SUFFIXES:
        with unreadable_as("a workbook", file):
            yield _other_sheets(file)
        return
    with file.open_to_seek() as stored, unreadable_as("a workbook", file):
        from openpyxl import load_workbook

        open_zip(file.name, stored, MAX_UNPACKED_BYTES)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read anyway
            book = load_workbook(stored, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            yield {sheet.title: partial(_xlsx_rows, sheet) for sheet in sheets}


def _other_sheets(file: InputFile) -> dict[str, Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = io.BytesIO(file.read_whole())
    if content.getvalue().lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        raise RubricatorError(f"{file.name} is a web page with a workbook's name. Open it, and save it as .xlsx.")
    if zipfile.is_zipfile(content) and file.suffix != ".xls":
        open_zip(file.name, content, MAX_UNPACKED_BYTES)
    content.seek(0)
    book = CalamineWorkbook.from_filelike(content)

    def rows(title: str) -> Iterator[list[Cell]]:
        for row in book.get_sheet_by_name(title).to_python(skip_empty_area=False):
            whole = (
                int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16 else cell
                for cell in row
            )
            yield [(_value(cell, ""), "") for cell in whole]

    sheets = sorted(book.sheets_metadata, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return {sheet.name: partial(rows, sheet.name) for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet}


def _xlsx_rows(sheet: Any) -> Iterator[list[Cell]]:
    def read(cell: Any) -> Cell:
        shown = cell.number_format if cell.value is not None and cell.data_type in "nd" else ""
        value = ErrorValue(cell.value) if cell.data_type == "e" else _value(cell.value, shown)
        return value, "" if shown == "General" else shown

    sheet.reset_dimensions()  # programs often state them wrongly
    return (list(map(read, row)) for row in sheet.iter_rows())


def _value(value: Any, number_format: str) -> Any:
    """A number that is shown as 007 or 1.10 keeps that spelling."""
    if isinstance(value, str):
        text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, datetime.datetime | datetime.date | datetime.time | datetime.timedelta):
        return DateText(str(value).removesuffix(" 00:00:00"))
    if value is None or isinstance(value, bool):
        return "" if value is None else value
    if shown := _PLAIN_DIGITS.fullmatch(number_format):
        decimals = len(shown[2] or "")
        written = f"{value:0{len(shown[0])}.{decimals}f}"
        if float(written) == value and written != str(value):
            return WrittenNumber(written) if decimals else written
    return value
