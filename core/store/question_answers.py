"""Writing a file's labels for a question after the first, whose documents are there already."""

from collections.abc import Sequence

from sqlalchemy import Connection

from rubricator.core.domain.documents import Document
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.exported_labels import read_exported
from rubricator.core.store.id_arrays import among
from rubricator.core.store.import_edits import edited_meanwhile, left_as_edited, write_imported
from rubricator.core.store.imported_answers import ImportedAnswers, has_answers
from rubricator.core.store.journal import Edit
from rubricator.core.store.matching import Matcher
from rubricator.core.store.rows import next_id, read_documents, read_reviews
from rubricator.core.store.schema import documents
from rubricator.core.store.source_rows import documents_of_rows


class AnswerImport:
    def __init__(self, edit: Edit, answers: ImportedAnswers, conflicts: list[RowProblem], first_new_id: int) -> None:
        """The documents from that id on came with this import."""
        self._edit, self._answers, self._conflicts, self._first_new_id = edit, answers, conflicts, first_new_id
        self._matcher: Matcher | None = None
        self.matched = self.changed = 0

    def by_row(self, connection: Connection, records: Sequence[tuple[int, Record]]) -> None:
        """Each record comes with the id of its row."""
        ids = documents_of_rows(connection, [row_id for row_id, _ in records])
        which = among(documents.c.id, list(ids.values()))
        found = {each.id: each for each in read_documents(connection, which, deleted_too=True)}
        pairs = {ids[row_id]: record for row_id, record in reversed(records) if row_id in ids}
        self._write(connection, [(record, found[each]) for each, record in sorted(pairs.items())])

    def by_text(self, connection: Connection, records: Sequence[Record]) -> list[Record]:
        """Returns those that no document matches."""
        self._matcher = self._matcher or Matcher(next_id(connection, documents))
        pairs = list(zip(records, self._matcher.match(connection, records), strict=True))
        self._write(connection, [(record, document) for record, document in pairs if document])
        return [record for record, document in pairs if not document]

    def _write(self, connection: Connection, pairs: Sequence[tuple[Record, Document]]) -> None:
        ids, made = [document.id for _, document in pairs], list[Change]()
        reviews, exported = read_reviews(connection, ids), read_exported(connection, ids)
        edited = edited_meanwhile(connection, self._edit)
        self.matched += len(pairs)
        if any(record.sentiments for record, _ in pairs):
            self._answers.sentiments.look_up(connection, ids)
        for record, document in (pair for pair in pairs if has_answers(pair[0]) or pair[0].assigned):
            if document.id in edited:
                self._conflicts.append(left_as_edited(record))
                continue
            own = self._answers.changes_for(connection, record, document, reviews, exported.get(document.id))
            is_labelled_anew = record.assigned and record.assigned.labels and any(one.kind == "review" for one in own)
            if document.is_set_aside and is_labelled_anew:
                own.append(changes.document_set_aside(document.id, False))
            elif record.assigned and record.assigned.is_non_answer and document.id >= self._first_new_id:
                own += [changes.document_set_aside(document.id, True)] * (not document.is_set_aside)
            made += own
            self.changed += bool(own)
        write_imported(connection, self._edit, made)
