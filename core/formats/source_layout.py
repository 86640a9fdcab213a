"""How a person's table was laid out and read, so that it can be given back, and the next one read alike."""

from dataclasses import asdict, dataclass, field
from typing import Any

from rubricator.core.formats.cells import document_text
from rubricator.core.formats.columns import Columns, ReadOptions


@dataclass(frozen=True)
class SourceLayout:
    headings: tuple[str, ...]
    columns: Columns
    options: ReadOptions  # what the person chose
    delimiter: str | None = None  # of a CSV file, whose numbers and dates are all text
    number_formats: dict[str, str] = field(default_factory=dict)  # a workbook's, by heading
    date_columns: set[str] = field(default_factory=set)  # it grows while the rows are read

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"date_columns": sorted(self.date_columns)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "SourceLayout":
        return cls(
            tuple(saved["headings"]),
            Columns(**_with_tuples(saved["columns"])),
            ReadOptions(**_with_tuples(saved["options"])),
            saved["delimiter"],
            saved["number_formats"],
            set(saved["date_columns"]),
        )

    def remainder(self, cells: dict[str, Any], text: str, document_id: str | None) -> dict[str, Any]:
        """What `restored` needs beside the text and the id. A part of a joined text is kept as its place in that."""
        columns = self.columns
        kept = {name: cell for name in columns.labels if (cell := cells.get(name)) not in (None, "")}
        if columns.id and (cell := cells.get(columns.id)) != (document_id or 0):
            kept[columns.id] = cell
        start = 0
        for name in columns.text:
            part = document_text(cell := cells.get(name))
            if not (isinstance(cell, str | list) and part.strip()):
                kept[name] = cell
            elif len(columns.text) > 1 or part != text:
                kept[name] = [start, start + len(part)]
            start += len(part) + 1 if part.strip() else 0
        return kept

    def restored(self, remainder: dict[str, Any], text: str, document_id: str) -> dict[str, Any]:
        """The cells of its text, id and label columns."""
        cells = ({self.columns.id: document_id} if self.columns.id else {}) | remainder
        for name in self.columns.text:
            kept = remainder.get(name, text)
            cells[name] = text[slice(*kept)] if isinstance(kept, list) else kept
        return cells


def _with_tuples(saved: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in saved.items()}
