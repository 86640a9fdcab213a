"""Adding, renaming and removing questions. Each is one journal entry, which concerns every question."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection, select

from rubricator.core.domain.context import CONTEXT_COLUMNS
from rubricator.core.domain.labels import LabelPath, LabelTree
from rubricator.core.domain.questions import FIRST_QUESTION, MAX_QUESTIONS, Question, checked_question_name, name_key
from rubricator.core.formats.headings import describe_columns, find_column
from rubricator.core.store import changes
from rubricator.core.store.cells import column_names
from rubricator.core.store.database import Database
from rubricator.core.store.derived_documents import DerivedDocuments
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import copy_tree, ensure_labels
from rubricator.core.store.question_scope import in_question
from rubricator.core.store.questions import QuestionQueries, first_columns, read_layouts, read_questions
from rubricator.core.store.rows import next_id, read_setting, read_tree, write_setting
from rubricator.core.store.schema import imports, questions, source_rows
from rubricator.core.store.setting_names import ENCODER_CHOSEN
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

_ROWS_A_STEP = 2000


class QuestionEdits(QuestionQueries):
    def __init__(self, database: Database, annotator: str) -> None:
        super().__init__(database)
        self._annotator = annotator

    def add(
        self,
        name: str,
        *,
        text: Sequence[str] = (),
        single_label: bool = False,
        labels: Mapping[LabelPath, str] | None = None,
        labels_from: str | None = None,
        progress: Progress = silent,
    ) -> Question:
        """It reads the columns `text`, or else the first question's. `labels_from` names a question to copy."""
        lender = self.named(labels_from) if labels_from else None
        with self._database.write_alone("an edit to the questions") as connection:
            tree = LabelTree()
            if lender:
                with in_question(connection, lender.id):
                    tree = read_tree(connection)
            edit = Edit(self._annotator, f"Add the question {name.strip()}", of_all_questions=True)
            added = add_question(connection, edit, name, _columns_named(connection, text), single_label, progress)
            with in_question(connection, added.id):
                copy_tree(connection, edit, tree)
                ensure_labels(connection, edit, labels or {})
        return added

    def rename(self, name: str, new_name: str) -> Question:
        old = self.named(name)
        with self._database.write() as connection:
            others = [each for each in read_questions(connection) if each.id != old.id]
            new = replace(old, name=checked_question_name(new_name, others))
            edit = Edit(self._annotator, f"Rename the question {old.name} to {new.name}", of_all_questions=True)
            edit.apply(connection, [changes.question_changed(old, new)] * (old != new))
        return new

    def adopt(self, name: str, uid: str) -> None:
        """Makes a new project's first question the one that a share was handed out for."""
        with self._database.write() as connection:
            first = read_questions(connection)[0]
            made = changes.question_changed(first, replace(first, name=checked_question_name(name, ()), uid=uid))
            Edit(self._annotator, "Name the question").apply(connection, [made])

    def remove(self, name: str) -> Question:
        """It is hidden with its labels, answers and models, so that undo can bring it back. The rows stay."""
        question = self.named(name)
        if question.is_first:
            raise RubricatorError(
                f"'{question.name}' is the project's first question, which holds its table, so it cannot be removed. "
                "You can rename it, or remove its labels."
            )
        with self._database.write_alone("an edit to the questions") as connection:
            edit = Edit(self._annotator, f"Remove the question {question.name}", of_all_questions=True)
            edit.apply(connection, [changes.question_changed(question, None)])
        return question


def add_question(
    connection: Connection, edit: Edit, name: str, columns: Sequence[str], single_label: bool, progress: Progress
) -> Question:
    """With a document for each row that answers it."""
    first, *_ = every = read_questions(connection)
    if len(every) >= MAX_QUESTIONS:
        raise RubricatorError(f"A project may have {MAX_QUESTIONS} questions at most.")
    made = []
    if not connection.scalar(select(questions.c.name).where(questions.c.id == first.id)):
        # Its name followed its column until now. The new question may be the one that deserves that name.
        named = replace(first, name=f"{first.name} 1" if name_key(name) == name_key(first.name) else first.name)
        every, made = [named], [changes.question_changed(replace(first, name=""), named)]
    name = checked_question_name(name, every)
    added = Question(next_id(connection, questions), uuid.uuid4().hex, name, tuple(columns), single_label)
    edit.apply(connection, [*made, changes.question_changed(None, added)])
    with in_question(connection, first.id):
        inherited = {key: read_setting(connection, key) for key in ("encoder", ENCODER_CHOSEN, CONTEXT_COLUMNS)}
    inherited[CONTEXT_COLUMNS] = None if columns else inherited[CONTEXT_COLUMNS]
    with in_question(connection, added.id):
        for key, value in (inherited | {"single_label": single_label}).items():
            write_setting(connection, key, value)
    derived, total = DerivedDocuments(edit, added), next_id(connection, source_rows)
    for each in connection.execute(select(imports).order_by(imports.c.id)).all():
        for start in range(each.first_row, each.last_row + 1, _ROWS_A_STEP):
            progress(Step(f"Reading the answers to {name}", start, total))
            derived.follow(connection, range(start, min(start + _ROWS_A_STEP, each.last_row + 1)), each.id)
    return added


def _columns_named(connection: Connection, names: Sequence[str]) -> tuple[str, ...]:
    """As the project spells them, or none if they are the first question's. Before the first import, any will do."""
    with in_question(connection, FIRST_QUESTION):
        available = [name for each in read_layouts(connection) for name in each.kept_headings]
        available = list(dict.fromkeys([*available, *column_names(connection)]))
        has_rows = connection.scalar(select(source_rows.c.id).where(~source_rows.c.removed).limit(1))
    if not has_rows:
        return tuple(dict.fromkeys(filter(None, map(str.strip, names))))
    found = {name: find_column(name, available or ["text"]) for name in names}
    for name in (name for name, column in found.items() if column is None):
        raise RubricatorError(
            f"The project has no column '{name}' for a question to read. {describe_columns(available)}"
        )
    columns = tuple(dict.fromkeys(filter(None, found.values())))
    return () if [columns] == (first_columns(connection) or [("text",)]) else columns
