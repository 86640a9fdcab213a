"""The rows of the imported files, each as it came. A row has a document in each question that it answers."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    LargeBinary,
    Select,
    Text,
    cast,
    exists,
    func,
    select,
    true,
    type_coerce,
)

from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.formats.record import RowKind, StoredCells
from rubricator.core.store import changes
from rubricator.core.store.database import Database
from rubricator.core.store.id_arrays import Ids, among, id_array, parse_ids
from rubricator.core.store.journal import Edit
from rubricator.core.store.question_scope import in_every_question, of_question, question_of
from rubricator.core.store.rows import DELETED, PRESENT, SET_ASIDE, next_id, unindexed
from rubricator.core.store.schema import documents, row_documents, source_rows

_PAGE = 2000
# As plain SQL, which spares SQLAlchemy's work on each of a million rows.
_INSERT = "INSERT INTO source_rows (id, position, document_id, kind, layout_id, cells, removed) VALUES (?,?,?,?,?,?,0)"
ROW_IS_PRESENT = ~source_rows.c.removed & ~exists().where(
    documents.c.id == source_rows.c.document_id, DELETED
).correlate(source_rows)
_ANY_ASIDE = documents.c.set_aside == true()
compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

NewRow = tuple[int | None, RowKind, StoredCells | None]  # its document, its kind and its cells


class SourceRow(NamedTuple):
    id: int
    document_id: int | None
    kind: str
    layout_id: int  # the import whose headings its cells stand under
    cells: StoredCells | None  # None if it came from no table of the person's: then its document is all there is

    def as_json(self) -> dict[str, Any]:
        return {"document_id": self.document_id, "kind": self.kind, "layout_id": self.layout_id, "cells": self.cells}


class ComparedRow(NamedTuple):
    """A row with as much of its document as is needed to tell it from a new file's."""

    row: SourceRow
    position: int
    text_hash: int | None
    text_bytes: int | None
    external_id: str | None
    meta: str | None  # as JSON, and only for a row with no cells


@dataclass(frozen=True)
class RowCounts:
    answered: int = 0
    blank: int = 0
    rejected: int = 0
    non_answers: int = 0  # that are set aside

    @property
    def rows(self) -> int:
        """Without those that are empty throughout."""
        return self.answered + self.blank + self.rejected + self.non_answers


class _HasRows(Protocol):
    @property
    def rows(self) -> "RowStore": ...


class RowStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, document_ids: Sequence[int] | None = None) -> Ids:
        """In the table's order: all, or those of some documents."""
        with self._database.read() as connection:
            chosen = () if document_ids is None else (among(source_rows.c.id, rows_of(connection, document_ids)),)
            return ids_in_order(connection, ROW_IS_PRESENT, *chosen)

    def many(self, row_ids: Ids) -> list[SourceRow]:
        """In the order given."""
        with self._database.read() as connection:
            found = read_rows(connection, row_ids)
        return [found[each] for each in row_ids.tolist() if each in found]

    def documents(self, row_ids: Sequence[int]) -> dict[int, int]:
        """By row, its document in this question, if it has one. That may be set aside."""
        with self._database.read() as connection:
            return documents_of_rows(connection, row_ids)

    def beside(self, document_id: int) -> dict[int, int]:
        """By question, the documents of that document's row, or of the first of its rows."""
        with self._database.read() as connection:
            rows, found = rows_of(connection, [document_id])[:1], dict[int, int]()
            for question_id in in_every_question(connection):
                for each in documents_of_rows(connection, rows).values():
                    found[question_id] = each
        return found

    def partners(self, other: "_HasRows") -> tuple[Ids, Ids]:
        """This question's documents and the other's, side by side, for the rows that answer both. Each pair is once."""
        own, theirs = (each._document_by_row() for each in (self, other.rows))
        size = min(len(own), len(theirs))
        pairs = np.unique((own[:size] * 2**32 + theirs[:size])[(own[:size] > 0) & (theirs[:size] > 0)])
        return pairs // 2**32, pairs % 2**32

    def counts(self) -> RowCounts:
        shown = select(func.count()).select_from(source_rows).where(~source_rows.c.removed)
        by_kind = shown.add_columns(source_rows.c.kind).where(source_rows.c.document_id.is_(None))
        with self._database.read() as connection:
            others = {kind: count for count, kind in connection.execute(by_kind.group_by(source_rows.c.kind))}
            hidden = (
                source_rows.c.document_id.in_(select(documents.c.id).where(each)) for each in (DELETED, _ANY_ASIDE)
            )
            every, deleted, aside = (connection.scalar(query) or 0 for query in (shown, *map(shown.where, hidden)))
        answered = every - deleted - aside - sum(others.values())
        first = RowCounts(answered, others.get(RowKind.BLANK, 0), others.get(RowKind.REJECTED, 0), aside)
        if self._database.question_id == FIRST_QUESTION:
            return first
        answered, aside = (int(np.count_nonzero(self._document_by_row(each))) for each in (PRESENT, SET_ASIDE))
        return RowCounts(answered, first.rows - first.rejected - answered - aside, first.rejected, aside)

    def _document_by_row(self, which: ColumnElement[bool] = PRESENT) -> Ids:
        """With the row's id as the index, and 0 for none."""
        with self._database.read() as connection:
            row_id, document_id = _links(connection)
            links = np.sort(id_array(connection, select(row_id * 2**32 + document_id).where(document_id.is_not(None))))
            wanted = id_array(connection, select(documents.c.id).where(which))
        rows, ids = np.divmod(links[np.isin(links % 2**32, wanted)], 2**32)
        found = np.zeros(rows.max(initial=0) + 1, np.int64)
        found[rows] = ids
        return found

    def compared(self, first_id: int, last_id: int) -> Iterator[ComparedRow]:
        meta = func.iif(source_rows.c.cells.is_(None), type_coerce(documents.c.meta, Text), None)
        size = func.length(cast(documents.c.text, LargeBinary))
        query = _rows().add_columns(source_rows.c.position, documents.c.text_hash, size, documents.c.external_id, meta)
        present = query.outerjoin(documents).where(~source_rows.c.removed, DELETED.is_not(True))
        for start in range(first_id, last_id + 1, _PAGE):
            page = present.where(source_rows.c.id.between(start, min(start + _PAGE - 1, last_id)))
            found = self._database.rows(page)
            yield from (ComparedRow(SourceRow(*each[:5]), *each[5:]) for each in found)

    def with_texts(self, text_hashes: Ids) -> tuple[Ids, Ids]:
        """The rows whose documents have one of those texts, and the hash of each one's text."""
        return self._found_by(among(documents.c.text_hash, text_hashes))

    def with_ids(self, external_ids: Sequence[str]) -> Ids:
        listed = func.json_each(json.dumps(list(external_ids))).table_valued("value")
        return self._found_by(documents.c.external_id.in_(select(listed.c.value)))[0]

    def _found_by(self, condition: ColumnElement[bool]) -> tuple[Ids, Ids]:
        query = select(func.group_concat(source_rows.c.id), func.group_concat(documents.c.text_hash))
        with self._database.read() as connection:
            rows, hashes = connection.execute(
                query.join_from(documents, source_rows).where(condition, DELETED.is_not(True))
            ).one()
        return parse_ids(rows), parse_ids(hashes)


def ids_in_order(connection: Connection, *conditions: ColumnElement[bool]) -> Ids:
    both = id_array(connection, select(source_rows.c.position * 2**32 + source_rows.c.id).where(*conditions))
    both.sort()
    return both % 2**32


def read_rows(
    connection: Connection, row_ids: Ids | Sequence[int], *conditions: ColumnElement[bool]
) -> dict[int, SourceRow]:
    found = connection.execute(_rows().where(among(source_rows.c.id, row_ids), *conditions))
    return {row.id: SourceRow(*row) for row in found}


def rows_of(connection: Connection, document_ids: Ids | Sequence[int]) -> list[int]:
    """Of the current question's documents, in ascending order."""
    row_id, document_id = _links(connection)
    return sorted(connection.scalars(select(row_id).where(among(document_id, document_ids))))


def documents_of_rows(connection: Connection, row_ids: Ids | Sequence[int]) -> dict[int, int]:
    """By row, its document in the current question, unless that is deleted."""
    row_id, document_id = _links(connection)
    query = select(row_id, document_id).join(documents, documents.c.id == document_id)
    found = query.where(among(row_id, row_ids), unindexed(of_question(documents) & ~DELETED))
    return dict(connection.execute(found.order_by(row_id, document_id)).all())


def _links(connection: Connection) -> tuple[Column[int], Column[int]]:
    """The columns that give a row's id and its document's."""
    if question_of(connection) == FIRST_QUESTION:
        return source_rows.c.id, source_rows.c.document_id
    return row_documents.c.row_id, row_documents.c.document_id


def count_rows_of(connection: Connection, document_id: int) -> int:
    rows = select(func.count()).where(source_rows.c.document_id == document_id, ~source_rows.c.removed)
    return connection.scalar(rows) or 0


def add_rows(connection: Connection, edit: Edit, import_id: int, rows: Sequence[NewRow]) -> range:
    """At the table's end. Returns their ids."""
    ids = range(first := next_id(connection, source_rows), first + len(rows))
    if rows:
        values = [
            (row_id, row_id, document_id, kind, import_id, None if cells is None else compact_json(cells))
            for row_id, (document_id, kind, cells) in zip(ids, rows, strict=True)
        ]
        connection.exec_driver_sql(_INSERT, values)
        edit.apply(connection, [changes.rows_added(ids[0], ids[-1])])
    return ids


def _rows() -> Select[*tuple[Any, ...]]:
    return select(*source_rows.c["id", "document_id", "kind", "layout_id", "cells"])
