"""Workbooks as tables: Excel's in and out, and OpenDocument's in."""

import datetime
import errno
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from rubricator.core.errors import Message, Remedy, RubricatorError
from rubricator.core.formats import workbook
from rubricator.core.formats.columns import ReadOptions, choose_columns, column_key, listed
from rubricator.core.formats.grid import Line, distinct, filled_rows, find_header, further_headers
from rubricator.core.formats.grid_rows import named_rows
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.native import spreadsheet_rows
from rubricator.core.formats.record import ExportLayout, Record, Rows, Table, sample_of

MAX_UNPACKED_BYTES = workbook.MAX_UNPACKED_BYTES
MAX_CELL_LENGTH = 32_767
MAX_ROWS = 1_048_576
_SAMPLE_ROWS = 200
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")  # XML cannot hold these


def read(file: InputFile, options: ReadOptions) -> Table:
    with workbook.open_sheets(file) as sheets:
        limit = _SAMPLE_ROWS + (options.header_row or 0)
        tops = {title: top for title, sheet in sheets.items() if (top := filled_rows(islice(_lines(sheet), limit)))}
        chosen = _choose_sheet(file, tops, options)
        header_row, header = find_header(tops[chosen], options)
        last_header, notes = further_headers(tops[chosen], header_row, options, file.name)
        first_rows = list(islice(sheets[chosen](), last_header, last_header + _SAMPLE_ROWS))
    formats = {place: shown for row in reversed(first_rows) for place, (_, shown) in enumerate(row) if shown}
    header += [""] * (max(len(cells) for _, cells in tops[chosen]) - len(header))

    def rows() -> Rows:
        with workbook.open_sheets(file) as sheets:
            yield from named_rows(_lines(sheets[chosen], len(header)), last_header, header)

    others = [title for title in tops if title != chosen]
    note = Message(
        f"Only the sheet '{chosen}' of {file.name} is read, and not {listed(others)}. You can name another.",
        Remedy.NAME_SHEET,
    )
    notes += (note,) if others and not options.sheet else ()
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
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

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
        with ZipFile(out, "w", ZIP_DEFLATED) as archive:  # the library's own would stay open after a failure
            ExcelWriter(book, archive).write_data()
    except SerialisationError as error:
        raise OSError(errno.ENOSPC, "The folder for temporary files is full") from error
    finally:
        _discard(sheet)


def _discard(sheet: Any) -> None:
    """The library leaves an unfinished sheet's temporary file behind, and its writers complain when collected."""
    writer = sheet._writer
    for close in (sheet._rows and sheet._rows.close, writer and writer.close, writer and writer.cleanup):
        with suppress(Exception):
            close()


def _choose_sheet(file: InputFile, tops: dict[str, list[tuple[int, list[str]]]], options: ReadOptions) -> str:
    """Unless told, the first with a plain heading for its text, or an earlier one that has more rows of text."""
    if not tops:
        raise RubricatorError(f"{file.name} is empty.")
    if options.sheet:
        for title in tops:
            if column_key(title) == column_key(options.sheet):
                return title
        raise RubricatorError(f"{file.name} has no sheet '{options.sheet}' with rows. It has {listed(list(tops), 30)}.")
    ranks = {}
    for title, top in tops.items():
        with suppress(RubricatorError):
            header_row, header = find_header(top, options)
            sample = sample_of(named_rows(top, header_row, header))
            keys = set(map(column_key, choose_columns(distinct(header), options, file.name, sample).text))
            is_helper = keys in ({"description"}, {"question"})  # as a list of labels or of questions has
            ranks[title] = bool(keys) and not is_helper, len(sample)
            if keys & options.expected_keys and not is_helper and sample:
                break
    return max(ranks, key=ranks.__getitem__, default=next(iter(tops)))


def _lines(sheet: workbook.Sheet, width: int = 0) -> Iterator[Line]:
    for number, row in enumerate(sheet(), 1):
        cells = [value for value, _ in row]
        while cells and cells[-1] == "":
            cells.pop()
        if 0 < width < len(cells):
            yield number, f"a value in column {len(cells)}, which has no heading"
        else:
            yield number, cells + [""] * (width - len(cells))
