"""Adding documents, many at a time."""

from collections.abc import Sequence

from sqlalchemy import Connection

from rubricator.core.domain.documents import Document
from rubricator.core.formats.record import Record
from rubricator.core.store import changes
from rubricator.core.store.copy_keys import copy_key, read_context_columns
from rubricator.core.store.journal import Edit
from rubricator.core.store.question_scope import question_of
from rubricator.core.store.rows import next_id, text_hash
from rubricator.core.store.schema import documents
from rubricator.core.store.source_rows import compact_json

# As plain SQL, which spares SQLAlchemy's work on each of a million rows.
_INSERT = (
    "INSERT INTO documents (id, external_id, text, text_hash, copy_key, meta, question_id, removed, state) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, 0, 'unseen')"
)


def add_documents(connection: Connection, edit: Edit, records: Sequence[Record]) -> range:
    """Returns their ids. Each must be given a row in the same transaction."""
    ids = range(first := next_id(connection, documents), first + len(records))
    if records:
        columns, question_id = read_context_columns(connection), question_of(connection)
        values = [
            (
                number,
                record.id or str(number),
                record.text,
                text_hash(record.text),
                copy_key(record.text, record.meta, columns),
                compact_json(record.meta),
                question_id,
            )
            for number, record in zip(ids, records, strict=True)
        ]
        connection.exec_driver_sql(_INSERT, values)
        edit.apply(connection, [changes.documents_added(ids[0], ids[-1])])
    return ids


def as_added(document_id: int, record: Record) -> Document:
    return Document(document_id, record.id or str(document_id), record.text, record.meta)
