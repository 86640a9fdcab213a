"""Workbooks as tables: Excel's in and out, and OpenDocument's in."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, starmap
from typing import IO

from rubricator.core.formats import workbook
from rubricator.core.formats.assigned_columns import COUNTS_HEADINGS, COUNTS_SHEET
from rubricator.core.formats.column_guess import choose_columns
from rubricator.core.formats.grid import Line, distinct, filled_rows, find_header, further_headers
from rubricator.core.formats.grid_rows import TypedLine, named_rows
from rubricator.core.formats.headings import column_key, listed
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.native import spreadsheet_rows
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import ExportLayout, Record, Rows, Table, sample_of
from rubricator.core.formats.stored_cells import stored
from rubricator.core.formats.text_column import guess_text
from rubricator.core.formats.workbook_writer import Sheet, write_workbook
from rubricator.core.util.errors import Message, Remedy, RubricatorError

_SAMPLE_ROWS = 200


def read(file: InputFile, options: ReadOptions) -> Table:
    with workbook.open_sheets(file) as sheets:
        limit = _SAMPLE_ROWS + (options.header_row or 0)
        tops = {title: top for title, sheet in sheets.items() if (top := filled_rows(islice(_lines(sheet), limit)))}
        if len(tops) > 1 and COUNTS_SHEET in tops and COUNTS_HEADINGS[1] in tops[COUNTS_SHEET][0][1]:
            del tops[COUNTS_SHEET]  # Rubricator added it when it gave the table back
        chosen = _choose_sheet(file, tops, options)
        header_row, header = find_header(tops[chosen], options)
        last_header, notes = further_headers(tops[chosen], header_row, options, file.name)
        written = next(islice(sheets[chosen](), header_row - 1, None)) if header_row else []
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
    own = {place: stored(*cell) for place, cell in enumerate(written) if cell[0] is not None}
    return Table(
        distinct(header),
        rows,
        header_row,
        sheets=(chosen, *others),
        notes=notes,
        blank_is_absent=True,
        headings=[own.get(place, name or None) for place, name in enumerate(header)],
    )


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    write_workbook(out, Sheet("Documents", spreadsheet_rows(records, layout), {1: 80, 2: 40}))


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
            has_text = bool(keys or guess_text(distinct(header), (), sample).candidates)
            ranks[title] = has_text and not is_helper, len(sample)
            if keys & options.expected_keys and not is_helper and sample:
                break
    return max(ranks, key=ranks.__getitem__, default=next(iter(tops)))


def _lines(sheet: workbook.Sheet, width: int = 0) -> Iterator[Line]:
    for number, row in enumerate(sheet(), 1):
        while row and row[-1][0] in (None, ""):
            row.pop()
        line = TypedLine(starmap(workbook.as_read, row))
        line.stored = list(starmap(stored, row))
        line += [""] * (width - len(row) if row else 0)
        yield number, line
