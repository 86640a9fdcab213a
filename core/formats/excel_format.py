"""Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any

from rubricator.core.errors import Message, Remedy, RubricatorError
from rubricator.core.formats.cells import DateText, ErrorValue, WrittenNumber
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
        formats = _number_formats(book[chosen], header_row)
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
    columns = distinct(header)
    by_name = {name: formats[place] for place, name in enumerate(columns) if place in formats}
    return Table(
        columns, rows, header_row, sheets=(chosen, *others), notes=notes, blank_is_absent=True, number_formats=by_name
    )


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    write_rows(out, spreadsheet_rows(records, layout), widths={1: 80, 2: 40})


def write_rows(
    out: IO[bytes],
    rows: Iterable[Sequence[Any]],
    *,
    title: str = "Documents",
    widths: Mapping[int, int] | None = None,
    number_formats: Mapping[int, str] | None = None,
) -> None:
    """The first row holds the headings. Widths and formats are by a column's place."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for place, width in (widths or {}).items():
        sheet.column_dimensions[get_column_letter(place + 1)].width = width

    def cell(value: Any, place: int, document_id: str) -> Any:
        if value is None or value == "":
            return None
        is_date = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
        if is_date or (isinstance(value, int | float) and float(f"{value:.15g}") == value):
            if not (number_formats and (shown := number_formats.get(place))) or is_date != is_date_format(shown):
                return value
            made = WriteOnlyCell(sheet, value)
            made.number_format = shown
            return made
        text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            raise RubricatorError(
                f"Document {str(document_id)[:60]} has over {MAX_CELL_LENGTH:,} characters in one cell, which Excel "
                "cannot hold. Export as CSV, JSONL or Parquet."
            )
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"  # never a formula or an error, whatever it starts with
        if text[0] in "=+-@":
            made.quotePrefix = True  # nor after a person has edited it
        return made

    try:
        for number, row in enumerate(rows, 1):
            if number > MAX_ROWS:
                raise RubricatorError(f"Excel holds {MAX_ROWS:,} rows at most. Export as CSV, JSONL or Parquet.")
            sheet.append([cell(value, place, row[0]) for place, value in enumerate(row)])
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


def _number_formats(sheet: Any, header_row: int) -> dict[int, str]:
    """By a column's place, that of its first number or date."""
    found: dict[int, str] = {}
    for row in sheet.iter_rows(min_row=header_row + 1, max_row=header_row + _SAMPLE_ROWS):
        for place, cell in enumerate(row):
            if cell.value is not None and cell.data_type in "nd" and cell.number_format != "General":
                found.setdefault(place, cell.number_format)
    return found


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
        return DateText(str(value).removesuffix(" 00:00:00"))
    if value is None or isinstance(value, bool):
        return "" if value is None else value
    if shown := _PLAIN_DIGITS.fullmatch(cell.number_format or ""):
        decimals = len(shown[2] or "")
        written = f"{value:0{len(shown[0])}.{decimals}f}"
        if float(written) == value and written != str(value):
            return WrittenNumber(written) if decimals else written
    return value
