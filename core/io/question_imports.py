"""The part of an import that serves the questions after the first: their documents, and the file's labels for them."""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

from rubricator.core.domain.labels import LabelPath
from rubricator.core.domain.questions import Question, name_from_heading, name_key
from rubricator.core.formats.headings import listed
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Source
from rubricator.core.io.import_check import CheckedPart, check_source
from rubricator.core.io.question_readings import Readings, readings_of
from rubricator.core.io.table_imports import add_labels
from rubricator.core.project import Project
from rubricator.core.store.copied_answers import answer_new_copies
from rubricator.core.store.database import chunks
from rubricator.core.store.derived_documents import DerivedDocuments
from rubricator.core.store.exported_labels import exported_digests
from rubricator.core.store.import_edits import FileImport
from rubricator.core.store.import_report import ImportReport, QuestionOutcome
from rubricator.core.store.imported_answers import ImportedAnswers
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import copy_tree
from rubricator.core.store.question_answers import AnswerImport
from rubricator.core.store.question_edits import add_question
from rubricator.core.store.rows import next_id
from rubricator.core.store.schema import documents
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step

_BATCH = 1000  # rows

Places = range | None  # of a file's tables among the import's, or None if it has only one question's texts


@dataclass(frozen=True)
class _CheckedAnswers:
    question: Question
    name: str
    labels: list[LabelPath]
    parts: list[CheckedPart]
    places: Places


class QuestionImports:
    """Call `expect` for each file, `follow` for each table that was stored, and then `finish`."""

    def __init__(
        self,
        project: Project,
        edit: Edit,
        report: ImportReport,
        progress: Progress,
        spool_file: IO[bytes],
        annotator: str,
        by_machine: bool,
    ) -> None:
        self._project, self._edit, self._report, self._progress = project, edit, report, progress
        self._spool_file, self._annotator, self._by_machine = spool_file, annotator, by_machine
        self._derived = [DerivedDocuments(edit, each) for each in project.questions.all()[1:]]
        self._answers: list[_CheckedAnswers] = []
        self._new_columns: list[str] = []
        self._given_back: list[tuple[Source, Places]] = []  # they may have labels for the questions that they add
        self._row_ids: dict[int, dict[tuple[str, int], int]] = {}  # by table, and by a file's name and a row's number
        with project.database.read() as connection:
            self._first_new_id = next_id(connection, documents)

    def expect(self, source: Source, readings: Readings, places: Places) -> None:
        self._answers += [self._check(*pair, places) for pair in readings.answers]
        self._new_columns += readings.new_columns
        if is_given_back := readings.new_columns and source.given_back_for:
            self._given_back.append((source, places))
        if readings.answers or is_given_back:
            self._row_ids |= {place: {} for place in places or ()}

    def follow(self, place: int, stored: CheckedPart, written: FileImport) -> None:
        if place in self._row_ids:
            numbered = zip(stored.rows(), written.row_ids.tolist(), strict=True)
            self._row_ids[place] = {(row.file, row.row): row_id for row, row_id in numbered}
        for derived in self._derived:
            row_ids = written.touched_rows.tolist()
            for done, some in enumerate(chunks(row_ids, _BATCH)):
                self._progress(Step(f"Reading the answers to {derived.question.name}", done * _BATCH, len(row_ids)))
                with self._project.database.write() as connection:
                    derived.follow(connection, some, written.begin)

    def finish(self) -> None:
        for checked in self._answers:
            self._store(checked)
        for derived in self._derived:
            outcome = self._outcome(derived.question)
            outcome.added, outcome.updated, outcome.replaced = derived.added, derived.updated, derived.replaced
            if derived.id_range:
                database, outcome.id_range = self._project.database.for_question(derived.question.id), derived.id_range
                outcome.copies = answer_new_copies(database, self._edit, derived.id_range[0], self._progress)
        added = [self._add(column) for column in dict.fromkeys(self._new_columns)]
        for source, places in self._given_back:
            for question, reading in readings_of(self._project, source).answers:
                if question in added:
                    self._store(self._check(question, reading, places))

    def _check(self, question: Question, source: Source, places: Places) -> _CheckedAnswers:
        own, found = self._project.question(question.id), ImportReport()
        with own.database.read() as connection:
            exported = exported_digests(connection)
        labels, parts = check_source(
            source, found, question.single_label, self._progress, self._spool_file, True, exported, own.tree()
        )
        rejected = {(each.file, each.row) for each in self._report.rejected}
        self._report.conflicts += [
            replace(each, reason=f"{each.reason}, so the row has no labels for {listed([question.name])}")
            for each in found.rejected
            if (each.file, each.row) not in rejected
        ]
        return _CheckedAnswers(question, source.name, labels, parts, places)

    def _store(self, checked: _CheckedAnswers) -> None:
        question, report, named = checked.question, self._report, self._annotator
        row_ids = None if checked.places is None else ChainMap(*(self._row_ids[at] for at in checked.places))
        own, outcome = self._project.question(question.id), self._outcome(question)
        tree = add_labels(own, self._edit, dict.fromkeys(checked.labels, ""), report)
        for part in checked.parts:
            answers = ImportedAnswers(
                self._edit,
                tree,
                report.conflicts,
                named or own.annotator,
                single_label=question.single_label,
                by_machine=self._by_machine or part.part.by_machine,
            )
            writer = AnswerImport(self._edit, answers, report.conflicts, self._first_new_id)
            for batch in _batches(part.to_store(found := ImportReport(), question.single_label, named, self._progress)):
                with own.database.write() as connection:
                    if row_ids is None:
                        report.rejected += [_unmatched(each, question) for each in writer.by_text(connection, batch)]
                    else:
                        answered = (each for each in batch if (each.file, each.row) in row_ids)
                        writer.by_row(connection, [(row_ids[each.file, each.row], each) for each in answered])
            report.conflicts += found.rejected
            outcome.labelled += writer.changed
            if row_ids is None and not writer.matched:
                raise RubricatorError(
                    f"{checked.name} has none of the texts of the question {listed([question.name])}, "
                    "so nothing was imported. To add rows, import the whole table, with the column of each question."
                )

    def _add(self, column: str) -> Question:
        """It is of the first question's kind, and starts with its labels, unless a file has labels for it."""
        first, name = self._project.questions.all()[0], name_from_heading(column)
        with self._project.database.write() as connection:
            question = add_question(connection, self._edit, name, [column], first.single_label, self._progress)
        own, tree = self._project.question(question.id), self._project.tree()
        if all(name_key(name) not in map(name_key, each.given_back_for) for each, _ in self._given_back):
            with own.database.write() as connection:
                copy_tree(connection, self._edit, tree)
        self._report.questions[question.id] = QuestionOutcome(name, True, own.documents.counts().documents)
        return question

    def _outcome(self, question: Question) -> QuestionOutcome:
        return self._report.questions.setdefault(question.id, QuestionOutcome(question.name))


def _batches(rows: Iterable[Record | RowProblem]) -> Iterable[Sequence[Record]]:
    records = (row for row in rows if isinstance(row, Record) and not row.is_further_row)
    while batch := list(islice(records, _BATCH)):
        yield batch


def _unmatched(record: Record, question: Question) -> RowProblem:
    return RowProblem(record.row, f"no document of the question {listed([question.name])} has this text", record.file)
