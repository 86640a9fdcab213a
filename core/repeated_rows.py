"""A table with one row for each label of a document: the rows with the same id and text become one record."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from rubricator.core.documents import State
from rubricator.core.formats.record import Record
from rubricator.core.formats.source import Part


class RepeatedRows:
    """It must see all of a table's rows before it can count or join them. Repeated rows with no label stay apart."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._keys, self._reviewed_keys = array("q"), array("q")
        self._rows = self._reviewed_rows = 0

    def see(self, row: Record) -> None:
        is_reviewed = row.state is State.REVIEWED
        self._rows, self._reviewed_rows = self._rows + 1, self._reviewed_rows + is_reviewed
        if key := self._key(row):
            (self._reviewed_keys if is_reviewed else self._keys).append(key)

    @property
    def joined_away(self) -> int:
        return self._sizes.total() - len(self._sizes)

    @property
    def documents(self) -> int:
        return self._rows - self.joined_away

    @property
    def reviewed(self) -> int:
        return self._reviewed_rows - sum(key in self._sizes for key in self._reviewed_keys) + len(self._sizes)

    def joined(self, rows: Callable[[], Iterable[Record]]) -> Iterator[Record]:
        """A document takes the place of its first row."""
        decided: dict[int, Record] = {}
        for row in rows() if self._sizes else ():
            if row.state is State.REVIEWED and (key := self._key(row)) in self._sizes:
                decided[key] = _with_labels_of(decided[key], row) if key in decided else replace(row, text="", meta={})
        for row in rows():
            if not self._sizes or (key := self._key(row)) not in self._sizes:
                yield row
            elif found := decided.pop(key, None):
                yield replace(found, text=row.text, meta=row.meta, row=row.row)

    @cached_property
    def _sizes(self) -> Counter[int]:
        """The number of rows of each document that has several. A million keys are too many for a dict."""
        if not self._reviewed_keys:
            return Counter()
        import numpy as np

        keys, sizes = np.unique(np.asarray(self._keys + self._reviewed_keys), return_counts=True)
        keys, sizes = keys[sizes > 1], sizes[sizes > 1]
        wanted = np.isin(keys, np.asarray(self._reviewed_keys))
        return Counter(dict(zip(keys[wanted].tolist(), sizes[wanted].tolist(), strict=True)))

    def _key(self, row: Record) -> int:
        column = self._part.document_column
        known_as = column and (row.id or row.meta.get(column))
        return 0 if known_as in (None, "") else hash((str(known_as), row.text))


def _with_labels_of(earlier: Record, row: Record) -> Record:
    labels = tuple(dict.fromkeys(earlier.labels + row.labels))
    refused = tuple(sorted({*(earlier.no_labels or ()), *(row.no_labels or ())} - set(labels)))
    cells = row.source_cells | earlier.source_cells
    for name, cell in row.source_cells.items():  # so that the person's own table comes back with every label
        if isinstance(cell, str) and earlier.source_cells.get(name, cell) != cell:
            cells[name] = f"{cells[name]}; {cell}"
    is_complete = None in (earlier.no_labels, row.no_labels)
    return replace(earlier, labels=labels, no_labels=None if is_complete else refused, source_cells=cells)
