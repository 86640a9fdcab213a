"""CSV and TSV, as spreadsheets save them."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TextIO

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.cells import join_labels
from rubricator.core.formats.columns import column_key, is_own_export
from rubricator.core.formats.record import (
    MARK_COLUMNS,
    META_PREFIX,
    OWN_COLUMNS,
    ExportLayout,
    Record,
    Row,
    RowProblem,
    Table,
)
from rubricator.core.formats.text_file import MAX_LINE_CHARACTERS, TextFile

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 200
_HEADER_WITHIN = 20
# A spreadsheet would run these as formulas. An apostrophe in front makes them text, and so is itself guarded.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")

csv.field_size_limit(MAX_LINE_CHARACTERS)


def read(file: TextFile, expected: Sequence[str]) -> Table:
    sample = list(islice(file.lines(), _SAMPLE_LINES))
    wanted = {column_key(name) for name in expected}
    layouts = [_layout(sample, delimiter, wanted) for delimiter in _DELIMITERS]
    _, delimiter, header_row, header = max(layouts, key=lambda layout: layout[0])
    own = is_own_export(header)
    columns = _distinct([unguard(name) if own else name for name in header])
    unnamed = [column for column, name in zip(columns, header, strict=True) if not name.strip()]

    def rows() -> Iterator[Row | RowProblem]:
        for number, cells in _parse(file, delimiter):
            if number <= header_row or (isinstance(cells, list) and not any(cell.strip() for cell in cells)):
                continue
            if isinstance(cells, str):
                yield RowProblem(number, cells)
            elif any(cell.strip() for cell in cells[len(columns) :]):
                yield RowProblem(
                    number, f"{len(cells)} cells under {len(columns)} headings; put quotes around the text"
                )
            elif own:
                yield Row(number, dict(zip(columns, map(unguard, cells), strict=False)))
            else:
                named = zip(columns, cells, strict=False)
                yield Row(number, {column: cell for column, cell in named if cell or column not in unnamed})

    return Table(columns, rows, header_row)


def write(out: TextIO, records: Iterable[Record], layout: ExportLayout, delimiter: str = ",") -> None:
    write_rows(out, _rows_of(records, layout), delimiter)


def _rows_of(records: Iterable[Record], layout: ExportLayout) -> Iterator[list[Any]]:
    left_out = (
        *(() if layout.predictions else ("suggested_labels", "confidence")),
        *(() if layout.marks else MARK_COLUMNS),
    )
    own = [name for name in OWN_COLUMNS if name not in left_out]
    clashing = {
        name
        for name in layout.meta_columns
        if column_key(name) in (*OWN_COLUMNS, "meta") or name.startswith(META_PREFIX)
    }
    headings = [META_PREFIX + name if name in clashing else name for name in layout.meta_columns]
    yield own + headings
    for record in records:
        cells = {
            "id": record.id,
            "text": record.text,
            "labels": join_labels(record.labels),
            "machine_labels": join_labels(record.machine_labels),
            "state": record.state,
            "unknown_labels": join_labels(record.unknown_labels),
            "annotator": record.annotator,
            "suggested_labels": join_labels(list(record.suggested)),
            "confidence": "; ".join(f"{score:.4f}" for score in record.suggested.values()),
            **record.marks,
        }
        yield [*map(cells.get, own), *map(record.meta.get, layout.meta_columns)]


def write_rows(out: TextIO, rows: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    out.write("\ufeff")  # without it, Excel takes UTF-8 for the local code page
    csv.writer(out, delimiter=delimiter).writerows(map(_guard, row) for row in rows)


def write_tabs(out: TextIO, records: Iterable[Record], layout: ExportLayout) -> None:
    write(out, records, layout, "\t")


def _layout(sample: list[str], delimiter: str, wanted: set[str]) -> tuple[tuple[Any, ...], str, int, list[str]]:
    """How well a delimiter explains the file's first lines, then the delimiter, the header's row and its cells."""
    rows = []
    with suppress(csv.Error):
        for number, cells in enumerate(csv.reader(sample, delimiter=delimiter), 1):
            if any(cell.strip() for cell in cells):
                rows.append((number, cells))
    if not rows:
        return (False, False, 0), delimiter, 0, []
    place = _header_place([cells for _, cells in rows[:_HEADER_WITHIN]], wanted)
    number, header = rows[place]
    fit = sum(len(cells) == len(header) for _, cells in rows[place:]) / (len(rows) - place)
    named = bool(wanted & set(map(column_key, header)))
    return (named, len(header) > 1 and fit > 0.5, -place, fit), delimiter, number, header


def _header_place(rows: list[list[str]], wanted: set[str]) -> int:
    """Titles may stand above the header. A row is passed over only if it plainly is one."""
    filled = [[column_key(cell) for cell in cells if cell.strip()] for cells in rows]
    for place, keys in enumerate(filled):
        known = sum(key in wanted for key in keys)
        if known and all(
            len(above) < len(keys) and (len(above) == 1 or known > 1 or len(cells) < len(rows[place]))
            for above, cells in zip(filled[:place], rows, strict=False)
        ):
            return place
    usual = Counter(map(len, filled)).most_common(1)[0][0]
    return next(place for place, keys in enumerate(filled) if len(keys) >= min(usual, 2))


def _parse(file: TextFile, delimiter: str) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's number, with its cells or the reason that it has none."""
    reader = csv.reader(file.lines(), delimiter=delimiter, strict=True)
    number = 0
    while True:
        number, first_line = number + 1, reader.line_num + 1
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > first_line:  # going on would lose the rows that it swallowed
                raise RubricatorError(
                    f"{file.path.name} has a quote in row {number} that is not closed. Close it or remove it."
                ) from error
            yield number, "a stray quote; inside a quoted cell, a quote must be doubled"


def _distinct(names: list[str]) -> list[str]:
    columns: list[str] = []
    for place, name in enumerate(names, 1):
        name = name.strip() or f"column {place}"
        columns.append(f"{name} ({place})" if name in columns else name)
    return columns


def _guard(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
