"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

from rubricator.core.formats.assigned_columns import has_added_headings
from rubricator.core.formats.csv_dialect import dialect_notes, first_rows, guess_dialect
from rubricator.core.formats.grid import distinct, filled_rows, find_header, further_headers
from rubricator.core.formats.grid_rows import FaultyLine, named_rows
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.native import is_own_export, spreadsheet_rows
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import ExportLayout, Record, Rows, Table
from rubricator.core.formats.text_file import TextFile
from rubricator.core.util.errors import RubricatorError, remedy_of

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
# A spreadsheet would run these as formulas. An apostrophe in front makes them text, and so is itself guarded.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"-+|[-+][\d .,'’\xa0$€£¥]*([eE][-+]?\d+|%)?")  # or a dash for none; neither can run anything


def read(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)
    dialect = guess_dialect(text, [_named(options.delimiter)] if options.delimiter else DELIMITERS, options)
    top = filled_rows(first_rows(text, dialect, options))
    if not top:
        raise RubricatorError(f"{file.name} has no header. Put a row of column names above its first row.")
    header_row, header = find_header(top, options)
    if fault := text.fault_in("".join(header)):
        raise RubricatorError(f"The header of {file.name} has {fault}.", remedy=remedy_of(fault))
    own = is_own_export(header) or has_added_headings(header)
    header = list(map(unguard, header)) if own else header

    last_header, notes = (header_row, ()) if own else further_headers(top, header_row, options, file.name)
    notes += dialect_notes(text, dialect, options)

    def checked(cells: Sequence[str] | str) -> Sequence[str] | str:
        if isinstance(cells, str):
            return cells
        if fault := text.fault_in("".join(cells)):
            return FaultyLine(fault, remedy_of(fault)).holding(cells)
        return list(map(unguard, cells)) if own else cells

    def rows() -> Rows:
        lines = ((number, checked(cells)) for number, cells in dialect.parse(text.lines(), trust_quotes=own))
        return named_rows(lines, last_header, header)

    return Table(
        distinct(header),
        rows,
        header_row,
        text.encoding,
        dialect.delimiter,
        notes=notes,
        blank_is_absent=True,
        headings=header,
    )


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    write_rows(out, spreadsheet_rows(records, layout))


def write_tabs(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    write_rows(out, spreadsheet_rows(records, layout), "\t")


def write_rows(out: IO[bytes], rows: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    text = io.TextIOWrapper(out, "utf-8", newline="")
    text.write("\ufeff")  # without it, Excel takes UTF-8 for the local code page
    try:
        csv.writer(text, delimiter=delimiter).writerows(map(_guard, row) for row in rows)
    finally:
        text.detach()


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guard(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _named(delimiter: str) -> str:
    sign = next((sign for sign, name in DELIMITERS.items() if name == delimiter), delimiter.replace("\\t", "\t"))
    if len(sign) != 1 or sign in '"\r\n':
        raise RubricatorError(f"'{delimiter}' cannot separate cells. Give one character, or the word tab.")
    return sign
