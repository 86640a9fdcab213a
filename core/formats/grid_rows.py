"""The lines under a grid's header as rows with named cells. CSV and Excel share it."""

from collections.abc import Iterable, Sequence

from rubricator.core.formats.grid import Line, distinct, is_filled
from rubricator.core.formats.record import Row, RowProblem, Rows


def named_rows(lines: Iterable[Line], header_row: int, header: Sequence[str]) -> Rows:
    columns = distinct(header)
    unnamed = [column for column, name in zip(columns, header, strict=True) if not name.strip()]
    for number, cells in lines:
        if number <= header_row:
            continue
        if isinstance(cells, str):
            yield RowProblem(number, cells)
        elif any(map(is_filled, cells[len(columns) :])):
            yield RowProblem(number, f"{len(cells)} cells under {len(columns)} headings; put quotes around the text")
        elif any(map(is_filled, cells)) and cells[0] != "```":  # the end of a table that was copied from a chat
            named = dict(zip(columns, cells, strict=False))
            for column in unnamed:
                if not is_filled(named.get(column)):
                    named.pop(column, None)
            yield Row(number, named)
