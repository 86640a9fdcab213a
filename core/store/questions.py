"""Reading the project's questions."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from rubricator.core.domain.questions import FIRST_QUESTION, Question, name_from_heading, name_key
from rubricator.core.formats.headings import PLAIN_NAMES, column_key, find_column, listed
from rubricator.core.formats.source_layout import SourceLayout
from rubricator.core.store.database import Database
from rubricator.core.store.question_scope import in_question
from rubricator.core.store.rows import read_setting
from rubricator.core.store.schema import imports, labels, questions, source_rows
from rubricator.core.util.errors import RubricatorError

_UNNAMED = "Question 1"


class QuestionQueries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Question]:
        """In the order in which they were added."""
        with self._database.read() as connection:
            return read_questions(connection)

    def are_several(self) -> bool:
        with self._database.read() as connection:
            return bool(further_questions(connection))

    def current(self) -> Question:
        """Even if it has been removed meanwhile."""
        with self._database.read() as connection:
            every = read_questions(connection, removed_too=True)
        return next(each for each in every if each.id == self._database.question_id)

    def named(self, name: str) -> Question:
        """In any letter case, or as a message shortened it."""
        every = {each.name: each for each in self.all()}
        if (found := find_column(name_key(name), list(every))) is None:
            raise RubricatorError(f"The project has no question '{name}'. It has {listed(list(every), most=10)}.")
        return every[found]

    def first_columns(self) -> list[tuple[str, ...]]:
        """The columns that the first question has read, in the latest table first."""
        with self._database.read() as connection:
            return first_columns(connection)

    def columns_of(self, question: Question) -> tuple[str, ...]:
        """Those that it reads in the latest table. There are none if the documents came from no table."""
        return question.columns or next(iter(self.first_columns()), ())

    def layouts(self) -> list[SourceLayout]:
        with self._database.read() as connection:
            return read_layouts(connection)

    def owning(self, label_uids: Sequence[str]) -> int | None:
        """The id of the question that has one of those labels."""
        return self._database.scalar(select(labels.c.question_id).where(labels.c.uid.in_(label_uids)).limit(1))


def read_questions(connection: Connection, *, removed_too: bool = False) -> list[Question]:
    query = select(questions).order_by(questions.c.id)
    found = []
    for row in connection.execute(query if removed_too else query.where(~questions.c.removed)).all():
        with in_question(connection, row.id):
            single_label = bool(read_setting(connection, "single_label"))
        found.append(Question(row.id, row.uid, row.name or _first_name(connection), tuple(row.columns), single_label))
    return found


def further_questions(connection: Connection) -> list[Question]:
    has_any = connection.scalar(select(questions.c.id).where(questions.c.id > FIRST_QUESTION).limit(1))
    return read_questions(connection)[1:] if has_any else []


def read_layouts(connection: Connection) -> list[SourceLayout]:
    """Of the person's own tables whose rows are in the project, the latest first."""
    rows = select(source_rows.c.id).where(source_rows.c.id.between(imports.c.first_row, imports.c.last_row))
    query = select(imports.c.layout).where(imports.c.layout.is_not(None), rows.where(~source_rows.c.removed).exists())
    return list(map(SourceLayout.from_json, connection.scalars(query.order_by(imports.c.id.desc()))))


def first_columns(connection: Connection) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(each.columns.text for each in read_layouts(connection)))


def _first_name(connection: Connection) -> str:
    """Until it has one of its own: the heading of its column, unless that says nothing."""
    headings = next(reversed(first_columns(connection)), ())
    is_telling = len(headings) == 1 and column_key(headings[0]) not in PLAIN_NAMES
    return name_from_heading(headings[0]) if is_telling else _UNNAMED
