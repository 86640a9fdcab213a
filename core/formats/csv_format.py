"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from rubricator.core.errors import RubricatorError, remedy_of
from rubricator.core.formats.assigned_columns import added_among
from rubricator.core.formats.columns import ReadOptions, column_key, is_own_export
from rubricator.core.formats.grid import Line, distinct, filled_rows, find_header, further_headers
from rubricator.core.formats.grid_rows import named_rows
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.native import spreadsheet_rows
from rubricator.core.formats.record import ExportLayout, Record, Rows, Table
from rubricator.core.formats.text_file import MAX_LINE_CHARACTERS, TextFile

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_SAMPLE_LINES = 200
# A spreadsheet would run these as formulas. An apostrophe in front makes them text, and so is itself guarded.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"-+|[-+][\d .,'’\xa0$€£¥]*([eE][-+]?\d+|%)?")  # or a dash for none; neither can run anything

csv.field_size_limit(MAX_LINE_CHARACTERS)


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quote: str
    is_headerless: bool

    def parse(self, lines: Iterable[str], *, trust_quotes: bool = True) -> Iterator[Line]:
        parsed = parse_rows(lines, self.delimiter, self.quote, trust_quotes=trust_quotes)
        return ((number, self._rejoined(cells)) for number, cells in parsed) if self.is_headerless else parsed

    def _rejoined(self, cells: Sequence[str] | str) -> Sequence[str] | str:
        """With no header to count the cells by, a sign before a space is punctuation, unless the first one is too."""
        if isinstance(cells, str) or len(cells) < 3 or cells[1].startswith(" ") or self.delimiter == "\t":
            return cells
        joined = list(cells[:2])
        for cell in cells[2:]:
            joined.append(joined.pop() + self.delimiter + cell if cell.startswith(" ") else cell)
        return joined


def read(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)
    sample = list(islice(text.lines(), _SAMPLE_LINES + (options.header_row or 0)))
    delimiters = [_named(options.delimiter)] if options.delimiter else DELIMITERS
    dialects = [_Dialect(each, quote, options.header_row == 0) for each in delimiters for quote in "'\""]
    dialect = max(dialects, key=lambda each: _fit(sample, each, options))
    top = filled_rows(dialect.parse(sample))
    if not top:
        raise RubricatorError(f"{file.name} has no header. Put a row of column names above its first row.")
    header_row, header = find_header(top, options)
    if fault := text.fault_in("".join(header)):
        raise RubricatorError(f"The header of {file.name} has {fault}.", remedy=remedy_of(fault))
    own = is_own_export(header) or bool(added_among(header))
    header = list(map(unguard, header)) if own else header

    last_header, notes = (header_row, ()) if own else further_headers(top, header_row, options, file.name)
    if top != filled_rows(parse_rows(sample, dialect.delimiter)):
        kept = "inside single quotes" if dialect.quote == "'" else "before a space"
        notes += (f"In {file.name}, a '{dialect.delimiter}' {kept} is taken as part of the text.",)

    def checked(cells: Sequence[str] | str) -> Sequence[str] | str:
        return text.fault_in("".join(cells)) or (
            list(map(unguard, cells)) if own and isinstance(cells, list) else cells
        )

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


def _fit(sample: list[str], dialect: _Dialect, options: ReadOptions) -> tuple[Any, ...]:
    """How well a dialect explains the file's first lines."""
    if dialect.quote == "'" and not _is_single_quoted(sample, dialect.delimiter):
        return ()
    rows = filled_rows(dialect.parse(sample))
    if not rows or (options.header_row and options.header_row not in dict(rows)):
        return ()
    header_row, header = find_header(rows, options)
    widths = [len(cells) for number, cells in rows if number >= header_row]
    share = widths.count(len(header)) / len(widths)
    named = bool(options.expected_keys & set(map(column_key, header)))
    return named, len(header) > 1 and share > 0.5, len(widths) - len(rows), share


def _is_single_quoted(sample: list[str], delimiter: str) -> bool:
    """Apostrophes are common, so single quotes count only where they enclose a delimiter and double ones never do."""
    sign = re.escape(delimiter)
    encloses = {
        quote: re.compile(f"(^|{sign}){quote}[^{sign}]*[^{sign}{quote}]{sign}.*{quote}({sign}|\\s*$)")
        for quote in "'\""
    }
    return [any(found.search(line[:10_000]) for line in sample) for found in encloses.values()] == [True, False]


def parse_rows(lines: Iterable[str], delimiter: str, quote: str = '"', *, trust_quotes: bool = True) -> Iterator[Line]:
    """A row with a stray quote costs only its own first line: the lines that it swallowed are read again."""
    source, again, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            taken.append(line)
            yield line

    reader, number = csv.reader(feed(), delimiter=delimiter, quotechar=quote, strict=True), 0
    while True:
        number += 1
        taken.clear()
        try:
            cells = next(reader)
            if delimiter == "\t" and not trust_quotes and _are_whole_rows(taken, len(cells)):
                raise csv.Error  # two stray quotes, with whole rows between them
            yield number, cells
        except StopIteration:
            return
        except csv.Error:
            if delimiter == "\t":  # programs write tabs with no quoting, so a quote there is only a quote
                yield number, taken[0].rstrip("\r\n").split("\t")
            else:
                yield number, "a stray quote; inside a quoted cell, a quote must be doubled, and the cell closed"
            again.extendleft(reversed(taken[1:]))
            reader = csv.reader(feed(), delimiter=delimiter, quotechar=quote, strict=True)


def _are_whole_rows(lines: list[str], width: int) -> bool:
    split = [line.split("\t") for line in lines]
    return len(lines) > 2 and width > 1 and all(len(cells) == width and cells[0].strip('" ') for cells in split)
