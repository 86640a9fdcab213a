"""How a person's table was laid out and read, so that it can be given back, and the next one read alike."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from rubricator.core.formats.cells import document_text
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.read_options import Columns, ReadOptions
from rubricator.core.formats.record import StoredCells
from rubricator.core.formats.stored_cells import with_text
from rubricator.core.util.errors import RubricatorError


@dataclass(frozen=True)
class SourceLayout:
    headings: tuple[str, ...]  # a distinct name for each column
    columns: Columns
    options: ReadOptions  # what the person chose
    written_headings: tuple[Any, ...] = ()  # the header's own cells, which may repeat or be empty
    delimiter: str | None = None  # of a CSV file, whose numbers and dates are all text
    arrow_schema: str | None = None  # of a Parquet file
    is_rebuilt: bool = False  # its rows were made from the documents of an older format, which kept less

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "SourceLayout":
        nested: dict[str, Any] = {
            "columns": Columns(**_with_tuples(saved["columns"])),
            "options": ReadOptions(**_with_tuples(saved["options"])),
        }
        return cls(**_with_tuples(saved) | nested)

    @property
    def kept_headings(self) -> list[str]:
        return [name for name in self.headings if name not in self.options.left_out]

    def named(self, cells: StoredCells) -> dict[str, Any]:
        """A row may have more cells than the header."""
        if isinstance(cells, dict):
            return cells
        named = dict(zip(self.headings, cells, strict=False))
        for place in range(len(self.headings), len(cells)):
            named[f"column {place + 1}"] = cells[place]
        for name in self.options.left_out:
            named.pop(name, None)
        return named

    def text_in(self, named: dict[str, Any]) -> str:
        """Of a row that has no document."""
        with suppress(RubricatorError):  # which is why it has none
            cells = (named.get(name) for name in self.columns.text)
            parts = (document_text(cell["value"] if type(cell) is dict else cell) for cell in cells)
            return "\n".join(filter(str.strip, parts))
        return ""


def cells_by_name(layout: SourceLayout | None, cells: StoredCells | None) -> dict[str, Any]:
    return layout.named(cells or {}) if layout else dict(cells or {})


def respelt(cells: Mapping[str, Any], headings: Iterable[str]) -> dict[str, Any]:
    """Under those headings, where they differ from its own only in letter case."""
    spellings = {column_key(name): name for name in headings if name not in cells}
    return {spellings.pop(column_key(name), name) if spellings else name: cell for name, cell in cells.items()}


def cells_with_text(cells: StoredCells, text: str) -> StoredCells:
    """For a row that is kept without its document."""
    if isinstance(cells, dict):
        return {name: with_text(cell, text) for name, cell in cells.items()}
    return [with_text(cell, text) for cell in cells]


def _with_tuples(saved: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in saved.items()}
