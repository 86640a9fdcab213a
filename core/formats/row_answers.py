"""What a stored row says to a question that reads other columns than the first question does."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from rubricator.core.domain.documents import Document
from rubricator.core.formats.cells import document_text
from rubricator.core.formats.missing_value import NA
from rubricator.core.formats.read_options import Columns
from rubricator.core.formats.record import MAX_DOCUMENT_CHARACTERS, Record, StoredCells
from rubricator.core.formats.source_layout import SourceLayout, cells_by_name, respelt
from rubricator.core.formats.stored_cells import CellType, as_value, as_written, with_text
from rubricator.core.util.errors import RubricatorError


def answer_in(
    columns: Sequence[str], layout: SourceLayout | None, cells: StoredCells | None, first: Document | None
) -> Record | None:
    """None if it is blank there. `first` is the row's document in the first question, whose text becomes a column."""
    named = {name: with_text(cell, first.text if first else "") for name, cell in cells_by_name(layout, cells).items()}
    parts = layout.columns if layout else Columns(("text",), (), "id")
    texts, id_column, labels = parts.text, parts.id or "", parts.labels
    if first:
        own_id, values = first.external_id, first.meta | {name: as_value(named.get(name, first.text)) for name in texts}
    else:
        own_id = as_written(named.get(id_column)).strip()
        values = {name: as_value(cell) for name, cell in named.items() if name != id_column and name not in labels}
    values, named = respelt(values, columns), respelt(named, columns)
    text = "\n".join(filter(str.strip, (_text_of(name, values, named) for name in columns)))
    if not 0 < len(text) <= MAX_DOCUMENT_CHARACTERS:
        return None
    return Record(text, own_id or None, meta={name: value for name, value in values.items() if name not in columns})


def _text_of(name: str, values: Mapping[str, Any], cells: Mapping[str, Any]) -> str:
    """A spreadsheet's error and R's mark for an empty cell are no answers."""
    cell = cells.get(name)
    if cell != NA and not (type(cell) is dict and cell.get("type") == CellType.ERROR):
        with suppress(RubricatorError):  # a list or an object
            return document_text(as_value(cell) if name in cells else values.get(name))
    return ""
