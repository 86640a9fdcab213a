"""Bringing a database to today's format with Alembic."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import inspect

from rubricator.core.errors import RubricatorError
from rubricator.core.store.database import open_engine, transaction

# Revisions are numbered in order, so that opening a current project need not import Alembic.
HEAD = "0002"
SCRIPTS = Path(__file__).parent


def create_database(path: Path) -> None:
    _upgrade(path)


def bring_up_to_date(path: Path, backups: Path) -> None:
    revision = _revision_of(path)
    if revision is None:
        raise RubricatorError(f"{path} is not a Rubricator database.")
    if revision > HEAD:
        raise RubricatorError(f"{path.parent} was saved by a newer Rubricator. Update Rubricator to open it.")
    if revision < HEAD:
        backups.mkdir(exist_ok=True)
        backup = backups / f"format-{revision}-{datetime.now(UTC):%Y%m%d-%H%M%S}.db"
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(backup)) as copy:
            source.backup(copy)
        _upgrade(path)


def _revision_of(path: Path) -> str | None:
    engine = open_engine(path, "query_only=1")
    try:
        with transaction(engine, "BEGIN") as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    finally:
        engine.dispose()


def _upgrade(path: Path) -> None:
    from alembic import command
    from alembic.config import Config

    # With foreign keys on, rebuilding a table would silently delete every cascading child row.
    engine = open_engine(path, "foreign_keys=0")
    try:
        with transaction(engine, "BEGIN IMMEDIATE") as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
            command.upgrade(config, HEAD)
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise RubricatorError(f"Cannot update {path}: its rows do not fit together. It was left as it was.")
    finally:
        engine.dispose()
