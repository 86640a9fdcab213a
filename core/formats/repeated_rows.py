"""A table with one row for each label of a document: the rows with the same id and text share one document."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from rubricator.core.domain.documents import State
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Part


class RepeatedRows:
    """It must see all of a table's rows before it can count or join them. Repeated rows with no label stay apart."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._keys, self._reviewed_keys = array("q"), array("q")
        self._rows = self._reviewed_rows = self.by_machine = 0

    def see(self, row: Record) -> None:
        is_reviewed = row.state is State.REVIEWED
        self._rows, self._reviewed_rows = self._rows + 1, self._reviewed_rows + is_reviewed
        self.by_machine += bool(row.machine_labels)
        if key := self._key(row):
            (self._reviewed_keys if is_reviewed else self._keys).append(key)

    @property
    def documents(self) -> int:
        return self._rows - self._sizes.total() + len(self._sizes)

    @property
    def reviewed(self) -> int:
        return self._reviewed_rows - sum(key in self._sizes for key in self._reviewed_keys) + len(self._sizes)

    def joined(self, rows: Callable[[], Iterable[Record | RowProblem]]) -> Iterator[Record | RowProblem]:
        """Every row. A document's first row has the labels of all its rows."""
        if not self._sizes:
            yield from rows()
            return
        decided: dict[int, Record] = {}
        for row in rows():
            if isinstance(row, Record) and row.state is State.REVIEWED and (key := self._key(row)) in self._sizes:
                decided[key] = _with_labels_of(decided.get(key), replace(row, text="", meta={}, cells=None))
        for row in rows():
            if not isinstance(row, Record) or (key := self._key(row)) not in self._sizes:
                yield row
            elif found := decided.pop(key, None):
                yield replace(
                    found,
                    text=row.text,
                    meta=row.meta,
                    row=row.row,
                    cells=row.cells,
                    shared_as=key,
                    assigned=row.assigned,
                    sentiments=row.sentiments,
                )
            else:
                yield Record(
                    row.text,
                    row.id,
                    row=row.row,
                    file=row.file,
                    cells=row.cells,
                    shared_as=key,
                    is_further_row=True,
                    assigned=row.assigned,
                    sentiments=row.sentiments,
                )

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
        columns, layout = self._part.document_columns, self._part.layout
        if not (columns and layout):
            return 0
        known_as = [row.id if name == layout.columns.id else row.meta.get(name) for name in columns]
        return 0 if any(each in (None, "") for each in known_as) else hash((*map(str, known_as), row.text))


def _with_labels_of(earlier: Record | None, row: Record) -> Record:
    if earlier is None:
        return row
    labels = tuple(dict.fromkeys(earlier.labels + row.labels))
    refused = tuple(sorted({*(earlier.no_labels or ()), *(row.no_labels or ())} - set(labels)))
    is_complete = None in (earlier.no_labels, row.no_labels)
    return replace(earlier, labels=labels, no_labels=None if is_complete else refused)
