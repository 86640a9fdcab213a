"""spaCy's categories: 1 is a yes, 0 a no, and a label that is left out is unknown."""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO, Any

from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import format_path, parse_path
from rubricator.core.formats.jsonl_format import write_lines
from rubricator.core.formats.native import side_cells
from rubricator.core.formats.record import Annotation, Annotations, ExportLayout, Record, Table
from rubricator.core.formats.tools.adapting import Cells, converted, structured

TOOL = "spaCy"


def adapt(table: Table) -> Table | None:
    if "cats" not in table.columns:
        return None
    given = [structured(cells["cats"]) for cells in table.sample if cells.get("cats")]
    if given and not any(isinstance(each, dict) for each in given):
        return None
    return replace(table, rows=lambda: converted(table.rows(), TOOL, _convert), tool=TOOL, label_columns=("cats",))


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    """The categories are the leaves, and the parents that someone stopped at."""
    tree = layout.tree
    categories = [tree.names(label.id) for label in tree if tree.is_leaf(label.id) or label.id in layout.in_use]

    def line(record: Record) -> dict[str, Any]:
        implied = {path[:depth] for path in record.labels for depth in range(1, len(path) + 1)}
        deepest = sorted(record.labels, key=len)[-1:]  # exclusive categories allow only one 1
        unknown = set(record.unknown_labels if record.state is State.REVIEWED else categories)
        cats = {
            format_path(path): float(path in (deepest if layout.single_label else implied))
            for path in categories
            if path not in unknown and path not in record.disputed_labels
        }
        return {"id": record.id, "text": record.text, "cats": cats, "meta": record.meta} | side_cells(record, layout)

    write_lines(out, map(line, records))


def _convert(cells: Cells) -> Cells:
    cats = {
        path: value
        for name, value in (structured(cells.get("cats")) or {}).items()
        if value is not None and (path := parse_path(name))
    }
    if not cats or any(value not in (0, 1) for value in cats.values()):  # scores are a model's, and no decisions
        return cells | {"cats": Annotations()}
    yes = [path for path, value in cats.items() if value]
    implied = {path[:depth] for path in yes for depth in range(1, len(path))}
    no = tuple(path for path, value in cats.items() if not value)
    return cells | {"cats": Annotations([Annotation(tuple(path for path in yes if path not in implied), no=no)])}
