"""Telling which documents of a colleague's share the project has."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from sqlalchemy import Connection, select

from rubricator.core.domain.documents import Document
from rubricator.core.formats.record import Record
from rubricator.core.store.id_arrays import among
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.rows import DELETED, read_documents, text_hash
from rubricator.core.store.schema import documents

_OFTEN = 20  # a text with this many copies is looked up once, and then remembered

_Waiting = dict[str | None, deque[int]]  # the documents with one text: by id, and all under None


class Matcher:
    """Pairs records with the documents that were here before, each at most once: by text and id, or else by text."""

    def __init__(self, first_new_id: int) -> None:
        self._first_new_id = first_new_id
        self._claimed = bytearray(first_new_id)
        self._frequent: dict[int, _Waiting] = {}

    def match(self, connection: Connection, records: Sequence[Record]) -> list[Document | None]:
        if self._first_new_id == 1:
            return [None] * len(records)
        hashes = [text_hash(record.text) for record in records]
        waiting = self._look_up(connection, hashes)
        exact = [self._claim(waiting[each], record.id) for each, record in zip(hashes, records, strict=True)]
        ids = [known or self._claim(waiting[each], None) for known, each in zip(exact, hashes, strict=True)]
        found = {
            document.id: document
            for document in read_documents(connection, among(documents.c.id, ids), deleted_too=True)
        }
        return [found.get(document_id) for document_id in ids]

    def _look_up(self, connection: Connection, hashes: Sequence[int]) -> dict[int, _Waiting]:
        waiting = {each: self._frequent.get(each) or defaultdict(deque) for each in hashes}
        sought = among(documents.c.text_hash, [each for each in waiting if each not in self._frequent])
        query = select(*documents.c["id", "text_hash", "external_id"]).where(sought, ~DELETED, of_question(documents))
        rows = connection.execute(
            query.where(documents.c.id < self._first_new_id).order_by(documents.c.text_hash, documents.c.id)
        ).all()
        for row in rows:
            waiting[row.text_hash][None].append(row.id)
            waiting[row.text_hash][row.external_id].append(row.id)
        copies = Counter(row.text_hash for row in rows)
        self._frequent |= {each: waiting[each] for each, count in copies.items() if count >= _OFTEN}
        return waiting

    def _claim(self, waiting: _Waiting, key: str | None) -> int:
        ids = waiting.get(key)
        while ids:
            if not self._claimed[document_id := ids.popleft()]:
                self._claimed[document_id] = True
                return document_id
        return 0
