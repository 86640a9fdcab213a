"""The documents of each question but the first. They are made from the rows, and follow every change to those."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from rubricator.core.domain.corrections import is_correction
from rubricator.core.domain.documents import Document
from rubricator.core.domain.questions import Question
from rubricator.core.formats.record import Record, RowKind
from rubricator.core.formats.row_answers import answer_in
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.id_arrays import among
from rubricator.core.store.imports import read_layout
from rubricator.core.store.journal import Edit
from rubricator.core.store.new_documents import add_documents
from rubricator.core.store.question_scope import in_question, of_question
from rubricator.core.store.rows import DELETED, text_hash, unindexed
from rubricator.core.store.schema import documents, import_ranges, row_documents, source_rows
from rubricator.core.store.source_rows import ROW_IS_PRESENT, documents_of_rows, read_rows

# Rows that share a document in the first question share one here too, if they have the same text.
_Sharing = tuple[int, int]


class DerivedDocuments:
    def __init__(self, edit: Edit, question: Question) -> None:
        self._edit, self.question = edit, question
        self.id_range: tuple[int, int] | None = None  # of the documents that it has added
        self.added = self.updated = self.replaced = 0

    def follow(
        self, connection: Connection, row_ids: Sequence[int], import_id: int | Callable[[Connection], int]
    ) -> None:
        """Brings those rows' documents up to date. New ones count as brought by that import, which may begin now."""
        rows = read_rows(connection, row_ids, ROW_IS_PRESENT)
        firsts = _read(connection, [row.document_id for row in rows.values() if row.document_id])
        with in_question(connection, self.question.id):
            current = documents_of_rows(connection, list(rows))
            held, shared = _read(connection, list(current.values())), _shared(connection, list(firsts))
            layout_of, made = cache(partial(read_layout, connection)), list[Change]()
            new: dict[_Sharing, tuple[Record, list[int]]] = {}
            links: list[tuple[int, int]] = []
            leaving: dict[int, set[int]] = defaultdict(set)  # by document, the rows that no longer have its text
            for row in sorted(rows.values()):
                first, old = firsts.get(row.document_id or 0), held.get(current.get(row.id, 0))
                if self.question.columns and row.kind != RowKind.REJECTED:
                    record = answer_in(self.question.columns, layout_of(row.layout_id), row.cells, first)
                else:
                    record = Record(first.text, first.external_id, meta=first.meta) if first else None
                if old and record and (old.text == record.text or is_correction(old.text, record.text)):
                    made += (news := _corrections(old, record))
                    held[old.id] = replace(old, text=record.text, meta=record.meta) if news else old
                    self.updated += bool(news)
                    continue
                if old:
                    leaving[old.id].add(row.id)
                if record:
                    key = (row.document_id or -row.id, text_hash(record.text))
                    if key in shared:
                        links.append((row.id, shared[key]))
                    else:
                        new.setdefault(key, (record, []))[1].append(row.id)
            for old in (held[each] for each, left in leaving.items() if not _has_other_rows(connection, each, left)):
                made += changes.document_deleted(old.id, old.is_set_aside)
                self.replaced += 1
            if new and callable(import_id):
                import_id = import_id(connection)
            ids = add_documents(connection, self._edit, [record for record, _ in new.values()])
            for each, ((first_id, _), (_, owners)) in zip(ids, new.items(), strict=True):
                links += [(row_id, each) for row_id in owners]
                if not self.question.columns and firsts[first_id].is_set_aside:
                    made.append(changes.document_set_aside(each, True))
            if links:
                connection.exec_driver_sql("INSERT OR IGNORE INTO row_documents VALUES (?, ?)", links)
            self._edit.apply(connection, sorted(made, key=lambda change: change.kind))
        if ids and not callable(import_id):
            self._note_added(connection, import_id, ids)

    def _note_added(self, connection: Connection, import_id: int, ids: range) -> None:
        self.added, self.id_range = self.added + len(ids), ((self.id_range or ids)[0], ids[-1])
        noted = insert(import_ranges).values((import_id, self.question.id, ids[0], ids[-1]))
        connection.execute(noted.on_conflict_do_update(set_={"last_id": ids[-1]}))


def _read(connection: Connection, ids: Sequence[int]) -> dict[int, Document]:
    """Without their answers."""
    query = select(*documents.c["id", "external_id", "text", "meta", "set_aside"]).where(among(documents.c.id, ids))
    return {row.id: replace(Document(*row[:4]), is_set_aside=row.set_aside) for row in connection.execute(query)}


def _shared(connection: Connection, first_ids: Sequence[int]) -> dict[_Sharing, int]:
    query = select(source_rows.c.document_id, *documents.c["text_hash", "id"]).select_from(source_rows)
    query = query.join(row_documents).join(documents, documents.c.id == row_documents.c.document_id)
    found = query.where(among(source_rows.c.document_id, first_ids), unindexed(of_question(documents) & ~DELETED))
    return {(first_id, hashed): each for first_id, hashed, each in connection.execute(found)}


def _corrections(old: Document, record: Record) -> list[Change]:
    made = [changes.meta_changed(old, record.meta)] * (old.meta != record.meta)
    if old.text != record.text:
        made.append(changes.text_corrected(old, record.text))
        made += [changes.document_set_aside(old.id, False)] * old.is_set_aside
    return made


def _has_other_rows(connection: Connection, document_id: int, row_ids: set[int]) -> bool:
    others = select(row_documents.c.row_id).where(row_documents.c.document_id == document_id)
    rows = [each for each in connection.scalars(others) if each not in row_ids]
    return document_id in documents_of_rows(connection, rows).values()
