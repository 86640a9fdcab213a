"""Reading a file's rows and the earlier ones for a comparison: which imports, which columns, and their fingerprints."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from rubricator.core.domain.corrections import COMPARED_CHARACTERS, is_correction
from rubricator.core.formats.column_guess import ID_HEADING
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.record import Record, RowKind, RowProblem
from rubricator.core.formats.source import Part
from rubricator.core.formats.source_layout import cells_by_name, respelt
from rubricator.core.formats.stored_cells import as_written, stored, with_text
from rubricator.core.linkage.evidence import MOST, NEARLY_ALL, FileRelation
from rubricator.core.linkage.fingerprints import FingerprintMaker, Fingerprints, Mask, SharedColumns, long_or_distinct
from rubricator.core.project import Project
from rubricator.core.store.id_arrays import FEW, Ids
from rubricator.core.store.imports import Import
from rubricator.core.store.rows import LONG_BYTES, is_long, text_hash
from rubricator.core.store.source_rows import ComparedRow
from rubricator.core.util.progress import Progress, Step
from rubricator.core.values.dates import looks_like_dates

_ROWS_A_STEP = 2000
_SAMPLE_ROWS = 200
_KEY_LENGTH = 8  # a distinct value that is shorter, such as an age, is too easily met again

FileRow = Record | RowProblem


@dataclass(frozen=True)
class EarlierRows:
    """Of one import, in the table's order."""

    source: Import
    ids: Ids
    positions: Ids
    prints: Fingerprints
    is_long: Mask
    finding: FileRelation = FileRelation.UNRELATED


class FileRows:
    def __init__(
        self, project: Project, part: Part, rows: Callable[[], Iterable[FileRow]], count: int, progress: Progress
    ) -> None:
        self.part, self._project, self._rows, self._count, self._progress = part, project, rows, count, progress
        self._layout = cache(project.imports.layout)
        self._holds_dates = cache(lambda name: looks_like_dates(set(self._values(name)), name))
        sample = list(islice(rows(), _SAMPLE_ROWS))
        self._sample, self._ids = [self._cells(row) for row in sample], [self._id(row) for row in sample]
        self._names = list(
            part.layout.kept_headings if part.layout else {name: 0 for row in self._sample for name in row}
        )
        self.is_given_back = any(isinstance(row, Record) and row.assigned for row in sample)
        texts, long, self.has_answers = array("q"), bytearray(), False
        further, long_elsewhere = [name for each in project.questions.all() for name in each.columns], bytearray()
        for row in self.each_row():
            cells = respelt(self._cells(row), further) if further else {}
            long_elsewhere.append(any(is_long(as_written(cells.get(name))) for name in further))
            texts.append(text_hash(text) if (text := self._text(row)) else 0)
            long.append(is_long(text))
            self.has_answers = self.has_answers or (
                isinstance(row, Record) and bool(row.annotations or row.machine_answered)
            )
        self._texts, self._further = np.frombuffer(texts, np.int64), set(map(column_key, further))
        self._is_long_elsewhere = np.frombuffer(long_elsewhere, bool)
        self.is_long = long_or_distinct(self._texts, np.frombuffer(long, bool))
        distinct = np.unique(self._texts)
        found = [project.rows.with_texts(some) for some in np.array_split(distinct, len(distinct) // FEW + 1)]
        self._known_rows, self._known_texts = (np.concatenate(each) for each in zip(*found, strict=True))
        self.is_known_long_text = self.is_long & np.isin(self._texts, self._known_texts)
        self.long_texts_are_known = bool(self.is_known_long_text.sum() >= NEARLY_ALL * self.is_long.sum() > 0)

    def is_numbered(self, columns: SharedColumns) -> bool:
        """Its ids are only the numbers of its rows."""
        firsts = list(dict.fromkeys(filter(None, self._ids)))
        counted = (list(map(str, range(start, start + len(firsts)))) for start in (0, 1))
        return self.is_id(columns.key) and firsts in counted

    def has_own_ids(self, columns: SharedColumns) -> bool:
        return self.part.has_own_ids and self.is_id(columns.key) and not self.is_numbered(columns)

    def long_elsewhere(self, columns: SharedColumns) -> Mask:
        """The rows with a long answer to a later question, if those answers are compared."""
        are_compared = self._further <= set(map(column_key, columns.others))
        return np.asarray(self._is_long_elsewhere & are_compared, np.bool_)

    def candidates(self, imports: list[Import]) -> list[Import]:
        """Those worth comparing row by row. A file may begin where the latest ended, on a few stock answers."""
        firsts = np.array([each.first_row for each in imports])
        owner = np.searchsorted(firsts, self._known_rows, "right") - 1
        by_id = np.searchsorted(firsts, self._project.rows.with_ids(list(filter(None, self._ids))), "right") - 1
        sure = {
            *owner[np.isin(self._known_texts, self._texts[self.is_long])].tolist(),
            *by_id.tolist(),
            len(imports) - 1,
        }
        hits, distinct = np.bincount(owner.clip(0), minlength=len(imports)), len(np.unique(self._texts))
        return [
            each
            for place, each in enumerate(imports)
            if place in sure
            or hits[place] >= MOST * (each.last_id - each.first_id + 1)
            or (hits[place] >= MOST * distinct and not self.is_long.any())
        ]

    def shared_with(self, earlier: Import) -> SharedColumns:
        layout, theirs = self.part.layout, self._names_in(earlier)
        texts = {name for each in (layout, earlier.layout) if each for name in each.columns.text}
        id_column = layout.columns.id if layout else None
        shared = [name for name in self._names if name in theirs and name not in texts and name != id_column]
        labels = [name for name in shared if layout and name in layout.columns.labels]
        others = [name for name in shared if name not in labels]
        dates = [name for name in others if self._holds_dates(name)]
        has_ids = not layout or not earlier.layout or earlier.layout.columns.id or id_column in theirs
        key = (id_column or "id") if any(self._ids) and has_ids else next(filter(self._is_key, dates + others), None)
        # An export spells the other columns its own way, and may leave them empty.
        others = [name for name in others if name not in dates and (layout or not self.has_answers)]
        return SharedColumns(key, tuple(dates), tuple(others), tuple(labels))

    def may_add_cells_to(self, earlier: Import) -> bool:
        """Even to rows that are equal in the columns that both have."""
        layout, theirs = self.part.layout, self._names_in(earlier)
        if layout and (not earlier.layout or earlier.layout.is_rebuilt or layout.columns != earlier.layout.columns):
            return True
        return not layout or any(name not in theirs for name in self._names)

    def fingerprints(self, columns: SharedColumns) -> Fingerprints:
        maker, by_id = FingerprintMaker(columns), self.is_id(columns.key)
        for row, text in zip(self.each_row(), self._texts, strict=True):
            cells = self._cells(row)
            maker.add(text, self._id(row) if by_id else as_written(cells.get(columns.key or "")).strip(), cells)
        return maker.finish()

    def earlier_rows(self, earlier: Import, columns: SharedColumns) -> EarlierRows:
        maker, places = FingerprintMaker(columns), array("q")
        by_id = self.is_id(columns.key) and (not self.part.layout or columns.key not in self._names_in(earlier))
        for done, found in enumerate(self._project.rows.compared(earlier.first_row, earlier.last_row)):
            if not done % _ROWS_A_STEP:
                self._progress(Step(f"Comparing with {earlier.name}", done, earlier.last_row - earlier.first_row + 1))
            layout, cells = self._layout(found.row.layout_id), self._earlier_cells(found)
            key = as_written(cells.get(columns.key or "")).strip()
            if by_id:
                key = found.external_id or as_written(cells.get((layout.columns.id or "") if layout else "id")).strip()
            is_rejected = found.row.kind == RowKind.REJECTED
            text = layout.text_in(layout.named(found.row.cells or {})) if layout and is_rejected else ""
            maker.add(text_hash(text) if text else found.text_hash or 0, key, cells)
            places.extend((found.position, found.row.id, (found.text_bytes or 0) >= LONG_BYTES or is_long(text)))
        positions, ids, long = np.frombuffer(places, np.int64).reshape(-1, 3).T
        order = np.argsort(positions)
        prints = maker.finish()[order]
        return EarlierRows(
            earlier, ids[order], positions[order], prints, long_or_distinct(prints.text, long[order] != 0)
        )

    def unlike_texts(self, places: Ids, row_ids: Ids) -> Ids:
        """Those of the file's rows whose texts are no mere corrections of the earlier rows' texts."""
        wanted, unlike = dict(zip(places.tolist(), row_ids.tolist(), strict=True)), []
        for place, row in enumerate(self.each_row() if wanted else ()):
            if place in wanted and (document_id := self._project.rows.many(np.array([wanted[place]]))[0].document_id):
                earlier = self._project.documents.openings([document_id], COMPARED_CHARACTERS, deleted_too=True)
                if not is_correction(earlier[document_id], self._text(row)):
                    unlike.append(place)
        return np.array(unlike, np.int64)

    def number_of(self, place: int) -> int:
        return next(islice(self._rows(), place, None)).row

    def each_row(self) -> Iterator[FileRow]:
        for done, row in enumerate(self._rows()):
            if not done % _ROWS_A_STEP:
                self._progress(Step(f"Comparing {self.part.name} with the project", done, self._count))
            yield row

    def _cells(self, row: FileRow) -> dict[str, Any]:
        """By name. Those of the text are not to be read."""
        if isinstance(row, Record) and row.cells is None:
            return {name: stored(cell) for name, cell in row.meta.items()}
        return cells_by_name(self.part.layout, row.cells)

    def _earlier_cells(self, found: ComparedRow) -> dict[str, Any]:
        """Under the file's spelling of their headings."""
        layout = self._layout(found.row.layout_id)
        if found.row.cells is None:
            cells = {name: stored(cell) for name, cell in json.loads(found.meta or "{}").items()}
        else:
            cells = cells_by_name(layout, found.row.cells)
        if layout and self.part.layout and layout.headings == self.part.layout.headings:
            return cells
        return {name: with_text(cell, "") for name, cell in respelt(cells, self._names).items()}

    def _names_in(self, earlier: Import) -> set[str]:
        first = islice(self._project.rows.compared(earlier.first_row, earlier.last_row), 20)
        names = dict.fromkeys(earlier.layout.kept_headings if earlier.layout else ())
        return {*respelt(names, self._names), *(name for found in first for name in self._earlier_cells(found))}

    def _text(self, row: FileRow) -> str:
        if isinstance(row, Record):
            return row.text
        return self.part.layout.text_in(self._cells(row)) if self.part.layout and row.kind is RowKind.REJECTED else ""

    def _id(self, row: FileRow) -> str:
        if isinstance(row, Record):
            return row.id or ""
        column = self.part.layout.columns.id if self.part.layout else "id"
        return as_written(self._cells(row).get(column)).strip() if column else ""

    def is_id(self, key: str | None) -> bool:
        return key is not None and key == (self.part.layout.columns.id if self.part.layout else "id")

    def _values(self, name: str) -> list[str]:
        return [written for cells in self._sample if (written := as_written(cells.get(name)).strip())]

    def _is_key(self, name: str) -> bool:
        values = self._values(name)
        is_distinct = len(set(values)) >= NEARLY_ALL * len(values) > MOST * len(self._sample)
        if self._holds_dates(name):  # two people may well answer on one day
            return is_distinct and all(
                ":" in value or len(value) > len("2026-03-31") or value.isdigit() for value in values
            )
        return is_distinct and bool(
            ID_HEADING.fullmatch(name) or all(len(each) >= _KEY_LENGTH and " " not in each for each in values)
        )
