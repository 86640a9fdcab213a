"""Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any

from rubricator.core.errors import Message, Remedy, RubricatorError
from rubricator.core.formats.cells import ErrorValue, WrittenNumber
from rubricator.core.formats.columns import ReadOptions, choose_columns, column_key
from rubricator.core.formats.grid import Line, distinct, filled_rows, find_header, named_rows
from rubricator.core.formats.input_file import InputFile, open_zip, unreadable_as
from rubricator.core.formats.native import spreadsheet_rows
from rubricator.core.formats.record import ExportLayout, Record, Rows, Table

MAX_UNPACKED_BYTES = 2 * 10**9
MAX_CELL_LENGTH = 32_767
MAX_ROWS = 1_048_576
_SAMPLE_ROWS = 200
# How Excel writes a character that XML cannot hold.
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_PLAIN_DIGITS = re.compile(r"(0+)(?:\.(0+))?")


def read(file: InputFile, options: ReadOptions) -> Table:
    with _workbook(file) as book:
        visible_first = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        limit = _SAMPLE_ROWS + (options.header_row or 0)
        tops = {sheet.title: top for sheet in visible_first if (top := filled_rows(islice(_lines(sheet), limit)))}
        chosen = _choose_sheet(file, tops, options)
    header_row, header = find_header(tops[chosen], options)
    header += [""] * (max(len(cells) for _, cells in tops[chosen]) - len(header))

    def rows() -> Rows:
        with _workbook(file) as book:
            yield from named_rows(_lines(book[chosen], len(header)), header_row, header)

    others = [title for title in tops if title != chosen]
    note = Message(
        f"Only the sheet '{chosen}' of {file.name} is read, and not {', '.join(map(repr, others))}. "
        "You can name another.",
        Remedy.NAME_SHEET,
    )
    notes = (note,) if others and not options.sheet else ()
    return Table(distinct(header), rows, header_row, sheets=(chosen, *others), notes=notes, blank_is_absent=True)


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Documents")
    sheet.freeze_panes = "A2"
    sheet.column_dimensions["B"].width, sheet.column_dimensions["C"].width = 80, 40

    def cell(value: Any, document_id: str) -> Any:
        if value is None or value == "" or (not isinstance(value, str) and float(f"{value:.15g}") == value):
            return None if value == "" else value
        text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            raise RubricatorError(
                f"Document {document_id} has over {MAX_CELL_LENGTH:,} characters in one cell, which Excel cannot "
                "hold. Export as CSV, JSONL or Parquet."
            )
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"  # never a formula or an error, whatever it starts with
        if text[0] in "=+-@":
            made.quotePrefix = True  # nor after a person has edited it
        return made

    try:
        for number, row in enumerate(spreadsheet_rows(records, layout), 1):
            if number > MAX_ROWS:
                raise RubricatorError(f"Excel holds {MAX_ROWS:,} rows at most. Export as CSV, JSONL or Parquet.")
            sheet.append([cell(value, row[0]) for value in row])
    finally:
        book.save(out)  # which also removes the library's temporary copy of the rows


@contextmanager
def _workbook(file: InputFile) -> Iterator[Any]:
    from openpyxl import load_workbook

    with file.open_to_seek() as stored, unreadable_as("an Excel workbook", file):
        open_zip(file.name, stored, MAX_UNPACKED_BYTES)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read anyway
            book = load_workbook(stored, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield book


def _choose_sheet(file: InputFile, tops: dict[str, list[tuple[int, list[str]]]], options: ReadOptions) -> str:
    """Unless told, the first with a column of text, since a cover sheet may come before it."""

    def promise(title: str) -> int:
        try:
            text = choose_columns(distinct(find_header(tops[title], options)[1]), options, file.name).text
        except RubricatorError:
            return 0
        return bool(text) + any(column_key(name) != "description" for name in text)  # a list of labels has that too

    if not tops:
        raise RubricatorError(f"{file.name} is empty.")
    if not options.sheet:
        return max(tops, key=promise)
    for title in tops:
        if column_key(title) == column_key(options.sheet):
            return title
    raise RubricatorError(f"{file.name} has no sheet '{options.sheet}' with rows. It has {', '.join(map(repr, tops))}.")


def _lines(sheet: Any, width: int = 0) -> Iterator[Line]:
    sheet.reset_dimensions()  # programs often state them wrongly
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_value, row))
        while cells and cells[-1] == "":
            cells.pop()
        if 0 < width < len(cells):
            yield number, f"a value in column {len(cells)}, which has no heading"
        else:
            yield number, cells + [""] * (width - len(cells))


def _value(cell: Any) -> Any:
    """A number that is shown as 007 or 1.10 keeps that spelling."""
    value = cell.value
    if cell.data_type == "e":
        return ErrorValue(value)
    if isinstance(value, str):
        text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, datetime.datetime | datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00")
    if value is None or isinstance(value, bool):
        return "" if value is None else value
    if shown := _PLAIN_DIGITS.fullmatch(cell.number_format or ""):
        decimals = len(shown[2] or "")
        written = f"{value:0{len(shown[0])}.{decimals}f}"
        if float(written) == value and written != str(value):
            return WrittenNumber(written) if decimals else written
    return value
