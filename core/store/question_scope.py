"""The question that a connection reads and writes. Queries name it in SQL, so no function need pass it on."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, Connection, FromClause, Integer, func, select

from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.store.schema import questions

QUESTION_KEY = "question"  # of a connection's `info`
# Every connection defines it, and SQLite calls it once a statement.
CURRENT_QUESTION = func.current_question(type_=Integer)


def question_of(connection: Connection) -> int:
    return int(connection.info.get(QUESTION_KEY, FIRST_QUESTION))


def of_question(table: FromClause) -> ColumnElement[bool]:
    return table.c.question_id == CURRENT_QUESTION


@contextmanager
def in_question(connection: Connection, question_id: int) -> Iterator[None]:
    before, connection.info[QUESTION_KEY] = question_of(connection), question_id
    try:
        yield
    finally:
        connection.info[QUESTION_KEY] = before


def in_every_question(connection: Connection) -> Iterator[int]:
    """Removed ones too. Go through it to its end, which restores the connection's own."""
    for question_id in connection.scalars(select(questions.c.id).order_by(questions.c.id)).all():
        with in_question(connection, question_id):
            yield question_id
