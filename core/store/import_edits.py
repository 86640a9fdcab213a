"""Writing an imported table: its new rows and documents, and what it changes in those that the project has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from rubricator.core.domain.documents import Document, Review, State
from rubricator.core.domain.row_links import RowLinks
from rubricator.core.formats.record import Record, RowKind, RowProblem
from rubricator.core.formats.source import Part
from rubricator.core.formats.source_layout import SourceLayout, cells_by_name, respelt
from rubricator.core.formats.stored_cells import as_written, stored
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.exported_labels import ExportedLabels, read_exported
from rubricator.core.store.id_arrays import Ids, among
from rubricator.core.store.import_report import FileOutcome, ImportReport
from rubricator.core.store.imported_answers import ImportedAnswers, has_answers
from rubricator.core.store.imports import begin_import, extend_import
from rubricator.core.store.journal import Edit
from rubricator.core.store.machine_runs import note_machine_run
from rubricator.core.store.new_documents import add_documents, as_added
from rubricator.core.store.row_updates import differing_cells, named_cells, reordering, updated_meta
from rubricator.core.store.rows import read_documents, read_reviews
from rubricator.core.store.schema import documents, journal_changes
from rubricator.core.store.source_rows import NewRow, SourceRow, add_rows, count_rows_of, read_rows

FileRow = Record | RowProblem


class FileImport:
    """Writes all of one table's rows, in order and a batch at a time, into one journal entry."""

    def __init__(
        self,
        edit: Edit,
        part: Part,
        links: RowLinks,
        answers: ImportedAnswers,
        report: ImportReport,
        layout_of: Callable[[int], SourceLayout | None],
    ) -> None:
        self._edit, self._part, self._links, self._answers, self._report = edit, part, links, answers, report
        self._layout_of = cache(layout_of)
        self._outcome = FileOutcome(
            part.name, links.was_compared, links.earlier_names, links.left_out, links.copied_texts
        )
        self._row_ids = links.earlier.copy()
        self._shared: dict[int, int] = {}  # the documents that have several rows, by `Record.shared_as`
        self._exported: dict[int, dict[int, ExportedLabels]] = {}  # for the documents of the batch
        self._import_id = self._done = 0

    def write(self, connection: Connection, rows: Sequence[FileRow]) -> None:
        start, self._done = self._done, self._done + len(rows)
        is_known = self._links.earlier[start : self._done] != 0
        new_places, known_places = (start + np.flatnonzero(each) for each in (~is_known, is_known))
        made = self._update(connection, [(place, rows[place - start]) for place in known_places.tolist()])
        new = rows if not len(known_places) else [rows[place] for place in (new_places - start).tolist()]
        if new:
            self._row_ids[new_places] = self._add(connection, new, made)
        if self._import_id:
            extend_import(connection, self._import_id)
        write_imported(connection, self._edit, made)

    @property
    def row_ids(self) -> Ids:
        """Of the table's rows, in its order."""
        return self._row_ids

    @property
    def touched_rows(self) -> Ids:
        """Those that are new, or may have changed."""
        return np.extract((self._links.earlier == 0) | self._links.may_differ, self._row_ids)

    def finish(self, connection: Connection) -> None:
        if self._import_id:
            self._edit.apply(connection, reordering(connection, self._links, self._row_ids))
        if self._done:
            self._report.files.append(self._outcome)

    def begin(self, connection: Connection) -> int:
        """Returns the import's id. A file that changes nothing leaves no trace."""
        self._import_id = self._import_id or begin_import(connection, self._part.name, self._part.layout)
        return self._import_id

    def _add(self, connection: Connection, rows: Sequence[FileRow], made: list[Change]) -> range:
        firsts = [row for row in rows if isinstance(row, Record) and not row.is_further_row]
        added = self._add_documents(connection, firsts, made)
        made += [
            changes.document_set_aside(each, True)
            for each, record in zip(added, firsts, strict=True)
            if record.assigned and record.assigned.is_non_answer
        ]
        ids = iter(added)
        new: list[NewRow] = [
            (self._shared[row.shared_as] if row.is_further_row else next(ids), RowKind.ANSWER, row.cells)
            if isinstance(row, Record)
            else (None, row.kind, row.cells)
            for row in rows
        ]
        self._outcome.new += sum(kind is not RowKind.EMPTY for _, kind, _ in new)
        return add_rows(connection, self._edit, self._import_id, new)

    def _add_documents(self, connection: Connection, records: Sequence[Record], made: list[Change]) -> range:
        self.begin(connection)
        ids = add_documents(connection, self._edit, records)
        for document_id, record in zip(ids, records, strict=True):
            if record.shared_as:
                self._shared[record.shared_as] = document_id
            if has_answers(record):
                made += self._answers.changes_for(connection, record, as_added(document_id, record), {})
        if ids:
            self._report.id_range = (self._report.id_range or ids)[0], ids[-1]
            self._report.added += len(ids)
        return ids

    def _update(self, connection: Connection, known: Sequence[tuple[int, FileRow]]) -> list[Change]:
        links, compared = self._links, []
        for place, row in known:
            self._outcome.known += isinstance(row, Record) or row.kind is not RowKind.EMPTY
            if links.may_differ[place] or (isinstance(row, Record) and (has_answers(row) or row.shared_as)):
                compared.append((place, row))
            else:
                self._report.unchanged += isinstance(row, Record)
        if not compared:
            return []
        earlier = read_rows(connection, links.earlier[[place for place, _ in compared]])
        document_ids = [row.document_id for row in earlier.values() if row.document_id]
        found = {
            each.id: each for each in read_documents(connection, among(documents.c.id, document_ids), deleted_too=True)
        }
        reviews, self._exported = read_reviews(connection, document_ids), read_exported(connection, document_ids)
        if any(isinstance(row, Record) and row.sentiments for _, row in compared):
            self._answers.sentiments.look_up(connection, document_ids)
        edited, made = edited_meanwhile(connection, self._edit), list[Change]()
        for place, row in compared:
            before = earlier[links.earlier[place]]
            document = found.get(before.document_id or 0)
            if before.document_id in edited:
                self._report.conflicts.append(left_as_edited(row))
                self._report.unchanged += 1
                if isinstance(row, Record) and row.shared_as and before.document_id:
                    self._shared.setdefault(row.shared_as, before.document_id)
            elif isinstance(row, Record) or row.kind is not RowKind.REJECTED or not document:
                made += self._changes(connection, row, before, document, reviews, bool(links.is_other_text[place]))
        return made

    def _changes(
        self,
        connection: Connection,
        row: FileRow,
        before: SourceRow,
        document: Document | None,
        reviews: dict[tuple[int, str], Review],
        is_other_text: bool,
    ) -> list[Change]:
        made: list[Change] = []
        record = row if isinstance(row, Record) else None
        is_rewritten = bool(document and (not record or record.text != document.text))
        is_only_row = is_rewritten and document and count_rows_of(connection, document.id) == 1
        is_corrected = record and not (is_other_text or record.is_further_row) and (is_only_row or record.shared_as)
        if document and record and (not is_rewritten or is_corrected):
            document_id: int | None = document.id
            if not record.is_further_row:
                made += self._update_document(connection, record, before, document, reviews)
            elif record.assigned:
                made += self._answers.changes_for(
                    connection, record, document, reviews, self._exported.get(document.id)
                )
        else:
            if document and is_only_row:
                made += changes.document_deleted(document.id, document.is_set_aside)
            self._outcome.replaced_texts += bool(document)
            if record and not record.is_further_row:
                document_id = self._add_documents(connection, [record], made)[0]
            else:
                document_id = self._shared[record.shared_as] if record else None
        is_labelled_anew = (
            record and record.assigned and record.assigned.labels and any(each.kind == "review" for each in made)
        )
        if document and document.is_set_aside and (is_labelled_anew or (is_rewritten and is_corrected)):
            made.append(changes.document_set_aside(document.id, False))
        after = before._replace(document_id=document_id, kind=RowKind.ANSWER if isinstance(row, Record) else row.kind)
        after, has_news = self._with_cells(connection, after, row, document)
        self._outcome.changed += bool(made or has_news or document_id != before.document_id)
        return made + [changes.row_changed(before.id, before.as_json(), after.as_json())] * (after != before)

    def _update_document(
        self,
        connection: Connection,
        record: Record,
        row: SourceRow,
        document: Document,
        reviews: dict[tuple[int, str], Review],
    ) -> list[Change]:
        answered = self._with_own_labels(record, row)
        made = self._answers.changes_for(connection, answered, document, reviews, self._exported.get(document.id))
        if (meta := updated_meta(document, record, self._layout_of(row.layout_id))) != document.meta:
            made.append(changes.meta_changed(document, meta))
        if record.text != document.text:
            made.append(changes.text_corrected(document, record.text))
            self._outcome.corrected_texts += 1
        if record.shared_as:
            self._shared[record.shared_as] = document.id
        self._report.updated += bool(made)
        self._report.unchanged += not made
        return made

    def _with_own_labels(self, record: Record, row: SourceRow) -> Record:
        """In a table given back, a person may correct the model in a label column of their own."""
        if not (record.assigned and (labels := record.assigned.own_labels) and (own := self._part.layout)):
            return record
        now, then = cells_by_name(own, record.cells), cells_by_name(self._layout_of(row.layout_id), row.cells)
        if all(as_written(now.get(name)) == as_written(then.get(name)) for name in own.columns.labels):
            return record
        return replace(
            record, labels=labels, state=State.REVIEWED, assigned=None, machine_labels=(), machine_answered=False
        )

    def _with_cells(
        self, connection: Connection, row: SourceRow, later: FileRow, document: Document | None
    ) -> tuple[SourceRow, bool]:
        """The row with the later file's cells, and whether any says something else. Columns that it lacks stay."""
        layout, own = self._layout_of(row.layout_id), self._part.layout
        earlier = named_cells(layout, row.cells, document)
        text = later.text if isinstance(later, Record) else ""
        is_rewritten = text != (document.text if document else "")
        if own is None:  # an export, which has the text and the other columns, but not the person's own cells
            news = {}
            if isinstance(later, Record) and document:
                meta = updated_meta(document, later, layout)
                news = {name: stored(value) for name, value in meta.items() if value != document.meta.get(name)}
            if row.cells is None or not (news or is_rewritten):
                return row._replace(cells=later.cells) if is_rewritten else row, False
            names = layout.columns.text if layout else ("text",)
            texts: dict[str, Any] = (dict.fromkeys(names) | {names[0]: {} if text else None}) if is_rewritten else {}
            return row._replace(cells=cells_by_name(layout, row.cells) | news | texts), True
        cells = named_cells(own, later.cells, replace(document or Document(0, "", ""), text=text))
        differing = differing_cells(earlier, cells)
        is_exact = layout is not None and not layout.is_rebuilt
        has_news = any(is_exact or (name in earlier and name not in own.columns.labels) for name in differing)
        if is_exact and not (differing or is_rewritten):
            return row, False
        has_every_column = respelt(earlier, own.headings).keys() <= {*own.headings, *cells}
        if has_every_column and (not is_exact or is_rewritten or (layout and layout.headings != own.headings)):
            return row._replace(layout_id=self.begin(connection), cells=later.cells), has_news
        if layout is None:
            combined = earlier | own.named(later.cells or {})
            return row._replace(layout_id=self.begin(connection), cells=combined), has_news
        return row._replace(cells=(earlier if is_rewritten else layout.named(row.cells or {})) | differing), has_news


def write_imported(connection: Connection, edit: Edit, made: Sequence[Change]) -> None:
    edit.apply(connection, sorted(made, key=lambda change: change.kind))
    note_machine_run(connection, edit, [each for each in made if each.kind == "machine_labels" and _gives_labels(each)])


def edited_meanwhile(connection: Connection, edit: Edit) -> set[int]:
    """The documents that later entries have changed. Undo goes by the journal's order, so this one must leave them."""
    later = select(journal_changes.c.subject).where(journal_changes.c.entry_id > (edit.entry_id or 2**62))
    return set(connection.scalars(later.where(journal_changes.c.kind.in_(["standing", "marks"]))))


def left_as_edited(row: FileRow) -> RowProblem:
    return RowProblem(row.row, "its document was edited during the import, and is left as it is", row.file)


def _gives_labels(change: Change) -> bool:
    """And does not only make way for a person's answer."""
    return bool(change.after) and not (change.before and {*change.after["labels"]} <= {*change.before["labels"]})
