"""Connections and transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError

from rubricator.core.errors import RubricatorError

T = TypeVar("T")

_BUSY_SECONDS = 15


def open_engine(path: Path, *pragmas: str) -> Engine:
    url = URL.create("sqlite", database=str(path))
    # Parameters are users' text, which must stay out of error logs.
    engine = create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None  # the driver's own BEGIN would leave DDL and reads outside
        connection.create_function("casefold", 1, _casefold, deterministic=True)  # SQLite's lower() knows only ASCII
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _casefold(text: str | None) -> str | None:
    return text and text.casefold()


@contextmanager
def transaction(engine: Engine, begin: str) -> Iterator[Connection]:
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection
    except IntegrityError:
        raise  # a fault of ours, not of the file
    except DatabaseError as error:
        raise RubricatorError(f"Cannot use the project's database {engine.url.database}: {error.orig}.") from error


class Database:
    """Any number of readers, and one writing connection that threads take in turn."""

    def __init__(self, path: Path) -> None:
        self._readers = open_engine(path, "query_only=1")
        self._writer = open_engine(path, "journal_mode=WAL", "synchronous=FULL", "foreign_keys=1")
        self._turn = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with transaction(self._readers, "BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._turn, transaction(self._writer, "BEGIN IMMEDIATE") as connection:
            yield connection

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()


def chunks(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Pieces that fit an IN list."""
    return (values[start : start + size] for start in range(0, len(values), size))
