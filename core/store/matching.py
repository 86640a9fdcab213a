"""Telling which records are documents that the project has, and adding those that are not."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from rubricator.core.documents import Document
from rubricator.core.formats.record import Record
from rubricator.core.store import changes
from rubricator.core.store.id_arrays import among
from rubricator.core.store.journal import Edit
from rubricator.core.store.rows import PRESENT_BY_ID, next_id, read_documents, text_hash
from rubricator.core.store.schema import documents

_OFTEN = 20  # a text with this many copies is looked up once, and then remembered
# As plain SQL, which spares SQLAlchemy's work on each of a million rows.
_INSERT = (
    "INSERT INTO documents (id, external_id, text, text_hash, meta, removed, state) VALUES (?, ?, ?, ?, ?, 0, 'unseen')"
)

_Waiting = dict[str | None, deque[int]]  # the documents with one text: by id, by other cells, and all under None


class EarlierDocuments:
    """Those that were here before an import began, and which of them one of its files has matched."""

    def __init__(self, connection: Connection) -> None:
        self.matched = bytearray(next_id(connection, documents))

    def may_be(self, document_id: int, record: Record) -> bool:
        """By its text alone. Another tool's export may have a file for each person, all about the same documents."""
        return document_id < len(self.matched) and (record.foreign_id or not self.matched[document_id])


class Matcher:
    """Pairs a file's records with the documents that were here before it, each at most once.

    They match on their text, and on the id too if the record has one. So equal texts stay separate documents, and two
    files that number their rows alike never overwrite each other. Among rows that are mostly new, such as next month's,
    a row with no id is also a new document if its other columns differ. The files of one import share a document only
    where they give it the same id.
    """

    def __init__(self, first_new_id: int, earlier: EarlierDocuments | None = None) -> None:
        self._first_new_id, self._earlier = first_new_id, earlier
        self._claimed = bytearray(first_new_id)
        self._frequent: dict[int, _Waiting] = {}

    def match(self, connection: Connection, records: Sequence[Record]) -> list[Document | None]:
        if self._first_new_id == 1:
            return [None] * len(records)
        hashes = [text_hash(record.text) for record in records]
        waiting = self._look_up(connection, hashes)
        pairs = list(zip(hashes, records, strict=True))
        exact = [self._claim(waiting[each], record.id or _cells_key(record.meta), record) for each, record in pairs]
        ids = [
            known or (self._claim(waiting[each], None, record) if record.foreign_id or not record.id else 0)
            for known, (each, record) in zip(exact, pairs, strict=True)
        ]
        found = {document.id: document for document in read_documents(connection, among(documents.c.id, ids))}
        if 2 * len(found) < len(records):
            for document_id, record in zip(ids, records, strict=True):
                if document_id and not record.id and _contradicts(record, found[document_id]):
                    del found[document_id]
        for document_id in found:
            if self._earlier and document_id < len(self._earlier.matched):
                self._earlier.matched[document_id] = True
        return [found.get(document_id) for document_id in ids]

    def _look_up(self, connection: Connection, hashes: Sequence[int]) -> dict[int, _Waiting]:
        waiting = {each: self._frequent.get(each) or defaultdict(deque) for each in hashes}
        sought = among(documents.c.text_hash, [each for each in waiting if each not in self._frequent])
        query = select(*documents.c["id", "text_hash", "external_id", "meta"]).where(sought, PRESENT_BY_ID)
        rows = connection.execute(
            query.where(documents.c.id < self._first_new_id).order_by(documents.c.text_hash, documents.c.id)
        ).all()
        for row in rows:
            waiting[row.text_hash][None].append(row.id)
            waiting[row.text_hash][row.external_id].append(row.id)
            waiting[row.text_hash][_cells_key(row.meta)].append(row.id)
        copies = Counter(row.text_hash for row in rows)
        self._frequent |= {each: waiting[each] for each, count in copies.items() if count >= _OFTEN}
        return waiting

    def _claim(self, waiting: _Waiting, key: str | None, record: Record) -> int:
        ids, earlier = waiting.get(key), None if key and record.id else self._earlier
        while ids:
            if not self._claimed[document_id := ids.popleft()] and (not earlier or earlier.may_be(document_id, record)):
                self._claimed[document_id] = True
                return document_id
        return 0


def _cells_key(meta: dict[str, Any]) -> str:
    return f"\0{json.dumps(meta, sort_keys=True)}"


def _contradicts(record: Record, document: Document) -> bool:
    pairs = ((value, document.meta.get(name)) for name, value in record.meta.items())
    return any(str(new) != str(old) for new, old in pairs if new not in ("", None) and old not in ("", None))


def add_documents(connection: Connection, edit: Edit, records: Sequence[Record]) -> list[Document]:
    if not records:
        return []
    numbered = enumerate(records, next_id(connection, documents))
    added = [Document(number, record.id or str(number), record.text, record.meta) for number, record in numbered]
    rows = [(new.id, new.external_id, new.text, text_hash(new.text), json.dumps(new.meta)) for new in added]
    connection.exec_driver_sql(_INSERT, rows)
    edit.apply(connection, [changes.documents_added(added[0].id, added[-1].id)])
    return added
