"""The lines under a grid's header as rows with named cells. CSV and Excel share it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from rubricator.core.formats.grid import Line, distinct, is_filled
from rubricator.core.formats.record import Row, RowKind, RowProblem, Rows
from rubricator.core.util.errors import Message, remedy_of

_FOOTER_LINES = 12
_FOOTER_COLUMNS = 3  # in a narrower table, a row with one cell is too likely an answer


class TypedLine(list[Any]):
    """A workbook's cells as they are read, with the same as they are stored."""

    stored: list[Any]


class FaultyLine(Message):
    """Why a line gives no document, with as much of its cells as can be told."""

    cells: Sequence[str] = ()

    def holding(self, cells: Iterable[str]) -> Self:
        self.cells = [cell.encode(errors="surrogateescape").decode(errors="replace") for cell in cells]
        return self


def named_rows(lines: Iterable[Line], header_row: int, header: Sequence[str]) -> Rows:
    """Empty rows are passed on too, except for those at the end that have no cell at all."""
    columns = distinct(header)
    unnamed = [column for column, name in zip(columns, header, strict=True) if not name.strip()]
    width, empty = len(columns), RowKind.BLANK if len(columns) == 1 else RowKind.EMPTY
    below = (line for line in lines if line[0] > header_row)
    passed_over: list[int] = []
    for number, cells in _without_footer(below) if width >= _FOOTER_COLUMNS else below:
        if not cells:
            passed_over.append(number)
            continue
        if cells[0] == "```":  # the end of a table that was copied from a chat
            continue
        if isinstance(cells, str):
            held = list(cells.cells) if isinstance(cells, FaultyLine) else None
            row: Row | RowProblem = RowProblem(number, Message(cells, remedy_of(cells)), cells=held)
        elif not any(map(is_filled, cells)):
            row = RowProblem(number, "no text", kind=empty, cells=list(_stored(cells)[:width]))
        elif len(cells) > width and not isinstance(cells, TypedLine) and any(map(is_filled, cells[width:])):
            reason = f"{len(cells)} cells under {width} headings; put quotes around the text"
            row = RowProblem(number, reason, cells=list(cells))
        else:
            row = Row(number, dict(zip(columns, cells, strict=False)), "", _stored(cells))
            for column in unnamed:
                if not is_filled(row.cells.get(column)):
                    row.cells.pop(column, None)
            if len(cells) > width:
                further = enumerate(cells[width:], width + 1)
                row.cells.update((f"column {place}", cell) for place, cell in further if is_filled(cell))
        if passed_over:
            yield from (RowProblem(each, "no text", kind=empty, cells=[]) for each in passed_over)
            passed_over.clear()
        yield row


def _stored(cells: Sequence[Any]) -> Sequence[Any]:
    return cells.stored if isinstance(cells, TypedLine) else cells


def _without_footer(lines: Iterator[Line]) -> Iterator[Line]:
    """A report ends with a gap and a few lines of one cell. Where a row above has only one, such lines are rows too."""
    held: list[Line] = []
    has_rows = False
    for line in lines:
        cells = line[1]
        if isinstance(cells, str) or (len(cells) > 1 and cells[1] != "") or any(map(is_filled, cells[1:])):
            has_rows = True
            if held:
                yield from held
                held.clear()
            yield line
        elif has_rows and len(held) < 2 * _FOOTER_LINES and (held or not any(map(is_filled, cells))):
            held.append(line)
        else:
            yield from (*held, line)
            held.clear()
            if any(map(is_filled, cells)):
                yield from lines
    footer = [number for number, cells in held if any(map(is_filled, cells))]
    yield from ((number, "a line of the footer under the table") for number in footer) if footer else held
