"""The part of an import that serves the questions after the first: their documents, and the file's labels for them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

from rubricator.core.domain.labels import LabelPath
from rubricator.core.domain.questions import Question, name_from_heading
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Source
from rubricator.core.io.import_check import CheckedPart, check_source
from rubricator.core.project import Project
from rubricator.core.store.copied_answers import answer_new_copies
from rubricator.core.store.database import chunks
from rubricator.core.store.derived_documents import DerivedDocuments
from rubricator.core.store.exported_labels import exported_digests
from rubricator.core.store.import_edits import FileImport
from rubricator.core.store.import_report import ImportReport, QuestionOutcome
from rubricator.core.store.imported_answers import ImportedAnswers
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import copy_tree, ensure_labels
from rubricator.core.store.question_answers import AnswerImport
from rubricator.core.store.question_edits import add_question
from rubricator.core.store.rows import read_tree
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step

_BATCH = 1000  # rows

RowIds = Mapping[tuple[str, int], int]  # by the name of a file and the number of a row in it


@dataclass(frozen=True)
class CheckedAnswers:
    question: Question
    name: str
    labels: list[LabelPath]
    parts: list[CheckedPart]


class QuestionImports:
    def __init__(self, project: Project, edit: Edit, report: ImportReport, progress: Progress) -> None:
        self._project, self._edit, self._report, self._progress = project, edit, report, progress
        self._derived = [DerivedDocuments(edit, each) for each in project.questions.all()[1:]]

    def check(self, question: Question, source: Source, spool_file: IO[bytes]) -> CheckedAnswers:
        own, found = self._project.question(question.id), ImportReport()
        with own.database.read() as connection:
            exported = exported_digests(connection)
        labels, parts = check_source(
            source, found, question.single_label, self._progress, spool_file, True, exported, own.tree()
        )
        rejected = {(each.file, each.row) for each in self._report.rejected}
        self._report.conflicts += [
            replace(each, reason=f"{each.reason}, so the row has no labels for {question.name}")
            for each in found.rejected
            if (each.file, each.row) not in rejected
        ]
        return CheckedAnswers(question, source.name, labels, parts)

    def follow(self, written: FileImport) -> None:
        """Once a table's rows are stored."""
        for derived in self._derived:
            row_ids = written.touched_rows.tolist()
            for done, some in enumerate(chunks(row_ids, _BATCH)):
                self._progress(Step(f"Reading the answers to {derived.question.name}", done * _BATCH, len(row_ids)))
                with self._project.database.write() as connection:
                    derived.follow(connection, some, written.begin)

    def store(self, checked: CheckedAnswers, row_ids: RowIds | None, named: str, machine: bool) -> None:
        """With no `row_ids`, the file has only this question's texts, and they are matched by those and by id."""
        question, report = checked.question, self._report
        own, outcome = self._project.question(question.id), self._outcome(question)
        with own.database.write() as connection:
            known = len(read_tree(connection))
            tree = ensure_labels(connection, self._edit, dict.fromkeys(checked.labels, ""))
        report.new_labels += len(tree) - known
        for part in checked.parts:
            answers = ImportedAnswers(
                self._edit,
                tree,
                report.conflicts,
                named or own.annotator,
                single_label=question.single_label,
                by_machine=machine or part.part.by_machine,
            )
            writer = AnswerImport(self._edit, answers, report.conflicts)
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
                    f"{checked.name} has none of the texts of the question {question.name}, so nothing was imported. "
                    "To add rows, import the whole table, with the column of each question."
                )

    def add(self, columns: Iterable[str]) -> None:
        """A question for each of those columns. It starts with the first question's kind and labels."""
        first = self._project.questions.all()[0]
        tree = self._project.question(first.id).tree()
        for column in columns:
            with self._project.database.write() as connection:
                name = name_from_heading(column)
                question = add_question(connection, self._edit, name, [column], first.single_label, self._progress)
            own = self._project.question(question.id)
            with own.database.write() as connection:
                copy_tree(connection, self._edit, tree)
            self._report.questions[question.id] = QuestionOutcome(name, True, own.documents.counts().documents)

    def finish(self) -> None:
        for derived in self._derived:
            outcome = self._outcome(derived.question)
            outcome.added, outcome.updated, outcome.id_range = derived.added, derived.updated, derived.id_range
            if derived.id_range:
                database = self._project.database.for_question(derived.question.id)
                outcome.copies = answer_new_copies(database, self._edit, derived.id_range[0], self._progress)

    def _outcome(self, question: Question) -> QuestionOutcome:
        return self._report.questions.setdefault(question.id, QuestionOutcome(question.name))


def _batches(rows: Iterable[Record | RowProblem]) -> Iterable[Sequence[Record]]:
    records = (row for row in rows if isinstance(row, Record) and not row.is_further_row)
    while batch := list(islice(records, _BATCH)):
        yield batch


def _unmatched(record: Record, question: Question) -> RowProblem:
    return RowProblem(record.row, f"no document of the question {question.name} has this text", record.file)
