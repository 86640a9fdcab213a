"""What is kept of each row of a person's own table, so that the table can be given back as it came."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rubricator.core.formats.read_options import Columns, ReadOptions
from rubricator.core.formats.record import Row, StoredCells, Table
from rubricator.core.formats.source_layout import SourceLayout
from rubricator.core.formats.stored_cells import stored


class RowKeeper:
    def __init__(self, table: Table, columns: Columns, options: ReadOptions, added: Sequence[str]) -> None:
        """`added` are the columns that Rubricator added when it gave this table back before."""
        in_file = [name for name in table.columns if name not in table.added_columns]
        own = tuple(name for name in in_file if name not in added)
        columns = replace(columns, labels=tuple(each for each in columns.labels if each not in table.added_columns))
        as_written = dict(zip(table.columns, table.headings, strict=False)) if table.header_row else {}
        written = tuple(as_written.get(name, name) for name in own)
        self.layout = SourceLayout(own, columns, options, written, table.delimiter, table.arrow_schema)
        self._dropped = {*added, *options.left_out, *table.added_columns}
        self._added_places = [place for place, name in enumerate(in_file) if name in added][::-1]
        self._left_out_places = [place for place, name in enumerate(in_file) if name in options.left_out]
        self._places = {name: place for place, name in enumerate(own)}

    def cells(self, row: Row, cells: dict[str, Any]) -> StoredCells:
        if row.stored is not None:
            return self.by_place(row.stored)
        return {name: stored(cell) for name, cell in cells.items() if name not in self._dropped}

    def by_place(self, cells: Sequence[Any]) -> list[Any]:
        kept = list(cells)
        for place in self._left_out_places:
            kept[place : place + 1] = [None] * (place < len(kept))
        for place in self._added_places:
            del kept[place : place + 1]
        return kept

    def without_text(self, cells: Any, parts: list[str]) -> StoredCells:
        """The text is stored once, with the document."""
        start = 0
        for name, part in zip(self.layout.columns.text, parts, strict=True):
            if part and not part.isspace():
                key = name if isinstance(cells, dict) else self._places[name]
                reference = {"span": [start, start + len(part)]} if len(parts) > 1 else {}
                if (cell := cells.get(key) if isinstance(cells, dict) else cells[key]) == part:
                    cells[key] = reference
                elif isinstance(cell, dict) and cell.keys() == {"value", "format"} and cell["value"] == part:
                    cells[key] = reference | {"format": cell["format"]}
                start += len(part) + 1
        kept: StoredCells = cells
        return kept
