"""Connections and transactions."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, TypeVarTuple

from sqlalchemy import URL, Connection, Engine, Row, Select, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError
from sqlalchemy.pool import ConnectionPoolEntry

from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.store.id_arrays import Ids, id_array
from rubricator.core.store.question_scope import CURRENT_QUESTION, QUESTION_KEY
from rubricator.core.util.errors import DamagedProject, ProjectInUse, ProjectMoved, RubricatorError
from rubricator.core.util.locks import LONG_EDIT, holding

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

_BUSY_SECONDS = 15
_CHANGES, _DATA_VERSION = "changes", "data_version"  # keys of a connection's `info`
_INSTRUCTIONS_A_PULSE = 100_000  # a few milliseconds
_READ_ONLY = (
    "Cannot write to {folder}: it is read-only. Allow writing there, or copy the project to a folder of your own."
)
_EXPLANATIONS = {
    sqlite3.SQLITE_FULL: "The disk that holds {folder} is full. Free some space, and try again. The project's cache "
    "folder may be deleted. What was saved before is safe.",
    sqlite3.SQLITE_IOERR: "The disk that holds {folder} refused to read or write. See that it is connected and not "
    "full, and try again. What was saved before is safe.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_BUSY: "Another program is in the middle of a long edit to {folder}. Try again when it is done.",
}


def open_engine(path: Path, *pragmas: str) -> Engine:
    url = URL.create("sqlite", database=str(path))
    # Parameters are users' text, which must stay out of error logs.
    engine = create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, hide_parameters=True, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, pooled: ConnectionPoolEntry) -> None:
        connection.isolation_level = None  # the driver's own BEGIN would leave DDL and reads outside
        connection.create_function("casefold", 1, _casefold, deterministic=True)  # SQLite's lower() knows only ASCII
        question = partial(pooled.info.get, QUESTION_KEY, FIRST_QUESTION)
        connection.create_function(CURRENT_QUESTION.name, 0, question, deterministic=True)
        # The file may be a stranger's. Without fullfsync, macOS leaves a commit in the drive's own cache.
        for pragma in ("trusted_schema=0", "fullfsync=1", *pragmas):
            connection.execute(f"PRAGMA {pragma}")

    return engine


@contextmanager
def temporary_engine(path: Path, *pragmas: str) -> Iterator[Engine]:
    engine = open_engine(path, *pragmas)
    try:
        yield engine
    finally:
        engine.dispose()


def _casefold(text: str | None) -> str | None:
    return text and text.casefold()


def explained(error: BaseException | None, path: Path) -> RubricatorError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DamagedProject(path.parent, str(error))
    if code in _EXPLANATIONS:
        return RubricatorError(_EXPLANATIONS[code].format(folder=path.parent))
    return RubricatorError(f"Cannot use the project's database {path}: {error}.")


@contextmanager
def transaction(engine: Engine, begin: str, question_id: int = FIRST_QUESTION) -> Iterator[Connection]:
    try:
        with engine.begin() as connection:
            connection.info[QUESTION_KEY] = question_id
            connection.exec_driver_sql(begin)
            yield connection
    except IntegrityError:
        raise  # a fault of ours, not of the file
    except DatabaseError as error:
        raise explained(error.orig, Path(str(engine.url.database))) from error


@contextmanager
def pulsing(connection: Connection, pulse: Callable[[], object]) -> Iterator[None]:
    """Calls `pulse` while a long statement runs, and stops the statement with whatever that raises."""
    raised: list[BaseException] = []

    def beat() -> bool:
        try:
            pulse()
        except BaseException as error:
            raised.append(error)
        return bool(raised)

    driver = connection.connection.driver_connection
    assert driver
    driver.set_progress_handler(beat, _INSTRUCTIONS_A_PULSE)
    try:
        yield
    except DatabaseError:
        if raised:
            raise raised[0] from None
        raise
    finally:
        driver.set_progress_handler(None, 0)


def compact(engine: Engine, pulse: Callable[[], object]) -> None:
    """Writes the file afresh and empties its log, so that neither keeps a byte of what was deleted."""
    path = Path(str(engine.url.database))
    try:
        with engine.connect() as connection, pulsing(connection, pulse):
            connection.exec_driver_sql("VACUUM")
            is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    except DatabaseError as error:
        raise explained(error.orig, path) from error
    if is_busy:
        raise ProjectInUse(f"Another program is reading {path.parent}. Try again when it is done.")


@dataclass
class _Shared:
    """What changes in a database, whichever question it is used for."""

    opened: os.stat_result | None = None
    changes: ChangeSet = field(default_factory=ChangeSet)


class Database:
    """Any number of readers, and one writing connection that threads take in turn. They work on one question."""

    def __init__(self, path: Path) -> None:
        self.path, self.question_id = path, FIRST_QUESTION
        self._readers = open_engine(path, "query_only=1")
        self._writer = open_engine(
            path,
            *("journal_mode=WAL", "synchronous=FULL", "foreign_keys=1"),
            # An import writes all over two indexes. These keep their pages in memory, and copy each back less often.
            *("cache_size=-48000", "wal_autocheckpoint=16000", "journal_size_limit=8000000"),
        )
        self._turn = threading.Lock()
        self._shared, self._changes_lock = _Shared(), threading.Lock()
        for engine in (self._readers, self._writer):  # SQLite would create a new file at the old path
            event.listen(engine, "do_connect", lambda *_: self.require_in_place())

    def for_question(self, question_id: int) -> Self:
        """With the same connections."""
        other = copy(self)
        other.question_id = question_id
        return other

    def require_in_place(self) -> None:
        """SQLite goes on writing to a file that was moved or deleted, and says nothing."""
        try:
            now = self.path.stat()
        except OSError as error:
            raise ProjectMoved(self.path.parent) from error
        self._shared.opened = self._shared.opened or now
        if not os.path.samestat(now, self._shared.opened):
            raise ProjectMoved(self.path.parent)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with transaction(self._readers, "BEGIN", self.question_id) as connection:
            yield connection

    # These four are for a read of one statement.

    def scalar(self, query: Select[T]) -> T | None:
        with self.read() as connection:
            return connection.scalar(query)

    def scalars(self, query: Select[T]) -> list[T]:
        with self.read() as connection:
            return list(connection.scalars(query))

    def rows(self, query: Select[*Ts]) -> Sequence[Row[*Ts]]:
        with self.read() as connection:
            return connection.execute(query).all()

    def ids(self, query: Select[Any]) -> Ids:
        with self.read() as connection:
            return id_array(connection, query)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._turn:
            self.require_in_place()
            with transaction(self._writer, "BEGIN IMMEDIATE", self.question_id) as connection:
                self._notice_other_programs(connection)
                connection.info[_CHANGES] = ChangeSet()
                yield connection
                made = connection.info[_CHANGES]
                self.require_in_place()
            self._add_changes(made)

    def take_changes(self) -> ChangeSet:
        """What has been committed since the last call, by any thread."""
        if self._turn.acquire(blocking=False):  # otherwise the thread that is writing has just looked
            try:
                with transaction(self._writer, "BEGIN") as connection:
                    self._notice_other_programs(connection)
            finally:
                self._turn.release()
        with self._changes_lock:
            taken, self._shared.changes = self._shared.changes, ChangeSet()
        return taken

    @contextmanager
    def write_alone(self, holder: str) -> Iterator[Connection]:
        """For an edit that must not fall between the transactions of an import."""
        with self.alone(holder), self.write() as connection:
            yield connection

    def alone(self, holder: str, patience: float = 0) -> AbstractContextManager[None]:
        self.require_in_place()
        return holding(self.path.parent, LONG_EDIT, holder, patience)

    def compact(self, pulse: Callable[[], object]) -> None:
        with self._turn:
            self.require_in_place()
            compact(self._writer, pulse)

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()
        self._shared.opened = None

    def _notice_other_programs(self, connection: Connection) -> None:
        version = connection.exec_driver_sql("PRAGMA data_version").scalar()  # only others' commits change it
        if connection.info.get(_DATA_VERSION, version) != version:
            self._add_changes(ChangeSet(outside=True))
        connection.info[_DATA_VERSION] = version

    def _add_changes(self, made: ChangeSet) -> None:
        with self._changes_lock:
            self._shared.changes |= made


def record(connection: Connection, made: ChangeSet) -> None:
    """Adds to what the transaction will report once it is committed."""
    connection.info[_CHANGES] = connection.info.get(_CHANGES, ChangeSet()) | made


def chunks(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Pieces that fit an IN list."""
    return (values[start : start + size] for start in range(0, len(values), size))
