"""Edits that begin with one question's documents, and reach the other questions through the rows."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.formats.record import Record, RowKind
from rubricator.core.formats.stored_cells import stored
from rubricator.core.store import changes
from rubricator.core.store.derived_documents import DerivedDocuments
from rubricator.core.store.id_arrays import among
from rubricator.core.store.imports import begin_import, extend_import
from rubricator.core.store.journal import Edit
from rubricator.core.store.new_documents import add_documents
from rubricator.core.store.question_scope import in_question, question_of
from rubricator.core.store.questions import further_questions
from rubricator.core.store.schema import documents
from rubricator.core.store.source_rows import NewRow, add_rows, documents_of_rows, read_rows, rows_of


def delete_rows_of(connection: Connection, edit: Edit, document_ids: Sequence[int]) -> None:
    _delete(connection, edit, document_ids)
    if not (further := further_questions(connection)):
        return
    rows = read_rows(connection, rows_of(connection, document_ids))
    with in_question(connection, FIRST_QUESTION):  # whose documents may have further rows
        row_ids = sorted({*rows, *rows_of(connection, [row.document_id for row in rows.values() if row.document_id])})
    for question_id in (FIRST_QUESTION, *(each.id for each in further)):
        with in_question(connection, question_id):
            _delete(connection, edit, list(documents_of_rows(connection, row_ids).values()))
    edit.apply(connection, [changes.row_deleted(row.id) for row in rows.values() if not row.document_id])


def _delete(connection: Connection, edit: Edit, document_ids: Sequence[int]) -> None:
    found = connection.execute(select(*documents.c["id", "set_aside"]).where(among(documents.c.id, document_ids)))
    made = [change for each in found for change in changes.document_deleted(*each)]
    edit.apply(connection, sorted(made, key=lambda change: change.kind))


class RowAdder:
    """For documents of the current question that come from no table. They make one import, named after their file."""

    def __init__(self, edit: Edit, name: str) -> None:
        self._edit, self._name, self._import_id = edit, name, 0

    def add(self, connection: Connection, records: Sequence[Record]) -> list[int]:
        """Returns their documents' ids."""
        if not records:
            return []
        edit, further = self._edit, further_questions(connection)
        columns = next((each.columns for each in further if each.id == question_of(connection)), ())
        with in_question(connection, FIRST_QUESTION):
            self._import_id = self._import_id or begin_import(connection, self._name, None)
            rows: list[NewRow]
            if columns:
                rows = [(None, RowKind.BLANK, _cells(each, columns[0])) for each in records]
            else:
                rows = [(each, RowKind.ANSWER, None) for each in add_documents(connection, edit, records)]
            row_ids = add_rows(connection, edit, self._import_id, rows)
            extend_import(connection, self._import_id)
        for question in further:
            DerivedDocuments(edit, question).follow(connection, row_ids, self._import_id)
        found = documents_of_rows(connection, row_ids)
        return [found[each] for each in row_ids]


def _cells(record: Record, column: str) -> dict[str, object]:
    return {name: stored(cell) for name, cell in record.meta.items()} | {"id": record.id, column: record.text}
