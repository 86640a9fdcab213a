"""doccano's exports. An empty list of labels is taken as not reviewed, since doccano does not say which it is."""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO, Any

from rubricator.core.domain.labels import format_path
from rubricator.core.formats.jsonl_format import write_lines
from rubricator.core.formats.native import heading, side_cells
from rubricator.core.formats.record import BULK_COLUMN, DISPUTED_COLUMN, ExportLayout, Record, Table
from rubricator.core.formats.tools.adapting import Cells, converted

TOOL = "doccano"


def adapt(table: Table) -> Table | None:
    columns = set(table.columns)
    is_current, is_older = {"id", "text", "label", "Comments"} <= columns, {"id", "data", "label"} <= columns
    if not is_current and not (is_older and "text" not in columns):
        return None

    def convert(cells: Cells) -> Cells:
        label = cells.get("label")
        # Only the current format is surely doccano's, whose CSV joins labels with #.
        split = {"label": label.split("#")} if is_current and isinstance(label, str) else {}
        filled = {name: cell for name, cell in cells.items() if cell != "" or table.blank_is_absent}
        return {name: cell for name, cell in filled.items() if name != "Comments" or cell not in ("", [], "[]")} | split

    text = "text" if is_current else "data"
    return replace(
        table,
        rows=lambda: converted(table.rows(), TOOL, convert),
        tool=TOOL,
        foreign_ids=True,
        text_columns=(text,),
        label_columns=("label",),
    )


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    """Every line has every key, and no null: doccano makes either a NaN, and its database then refuses the file."""
    always: dict[str, Any] = {"machine_labels": []} | ({DISPUTED_COLUMN: []} if layout.disputes else {})
    always |= {BULK_COLUMN: []} if BULK_COLUMN in layout.deciders else {}

    def line(record: Record) -> dict[str, Any]:
        labels = list(map(format_path, record.labels)) if record.is_decided else []
        own = {"id": record.id, "text": record.text, "label": labels, "Comments": []}
        values = ((name, record.meta.get(name)) for name in layout.meta_columns)
        meta = {heading(name, ("label", "comments")): "" if value is None else value for name, value in values}
        return own | meta | always | side_cells(record, layout)

    write_lines(out, map(line, records))
