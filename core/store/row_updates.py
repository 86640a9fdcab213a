"""What a later file changes in a row that the project has, and in the table's order."""

from typing import Any

import numpy as np
from sqlalchemy import Connection

from rubricator.core.domain.documents import Document
from rubricator.core.domain.row_links import RowLinks
from rubricator.core.formats.record import Record, StoredCells
from rubricator.core.formats.source_layout import SourceLayout, cells_by_name, respelt
from rubricator.core.formats.stored_cells import as_written, stored, with_text
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.source_rows import ids_in_order


def updated_meta(document: Document, record: Record, layout: SourceLayout | None) -> dict[str, Any]:
    """A CSV file spells the number 5 as "5", which is no news. Nor is a blank, unless it is in a person's own table.

    `layout` is that of the document's row. Its id, text and labels are no further columns, however the file is read.
    """
    taken = (layout.columns.id, *layout.columns.text, *layout.columns.labels) if layout else ()
    news = {
        name: value
        for name, value in respelt(record.meta, document.meta).items()
        if name not in taken
        and as_written(stored(value)) != as_written(stored(document.meta.get(name)))
        and (record.cells is not None or value not in ("", None))
    }
    return document.meta | news


def named_cells(layout: SourceLayout | None, cells: StoredCells | None, document: Document | None) -> dict[str, Any]:
    """With the text in them."""
    if cells is None:
        return {name: stored(value) for name, value in document.meta.items()} if document else {}
    text = document.text if document else ""
    return {name: with_text(cell, text) for name, cell in cells_by_name(layout, cells).items()}


def differing_cells(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Those of the later row. Both have their text in them."""
    later = respelt(later, earlier)
    return {name: cell for name, cell in later.items() if as_written(cell) != as_written(earlier.get(name))}


def reordering(connection: Connection, links: RowLinks, row_ids: Ids) -> list[Change]:
    """So that the table given back lines up with the file, whose rows have those ids.

    A file that has all the rows of the imports that it repeats sets their order. Otherwise, each of its new rows goes
    after the row that it follows in the file.
    """
    is_known = links.earlier != 0
    if not is_known.any() or (links.left_out and not links.keeps_order):
        return []
    before = ids_in_order(connection)
    rank = np.zeros(before.max() + 1, np.int64)
    rank[before] = np.arange(len(before))
    ranks, places = rank[row_ids], np.arange(len(row_ids))
    keys, ties = np.arange(len(before), dtype=float), np.zeros(len(before), np.int64)
    if links.left_out:
        followed = np.maximum.accumulate(np.where(is_known, places, -1))
        keys[ranks] = np.where(followed < 0, ranks[is_known][0] - 0.5, ranks[followed])
    else:
        keys[ranks] = ranks.min()
    ties[ranks] = places
    after = before[np.lexsort((ties, keys))]
    moved = before != after
    return [changes.rows_reordered(before[moved], after[moved])] if moved.any() else []
