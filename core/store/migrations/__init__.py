"""Bringing a database to today's format with Alembic."""

import re
from pathlib import Path

from sqlalchemy import inspect

from rubricator.core.store.backups import back_up, list_backups
from rubricator.core.store.copy_keys import refresh_copy_keys
from rubricator.core.store.counters import start_counting, stop_counting
from rubricator.core.store.database import temporary_engine, transaction
from rubricator.core.store.question_scope import in_every_question
from rubricator.core.store.statuses import refresh_statuses
from rubricator.core.util.errors import DamagedProject, RubricatorError

# Revisions are numbered in order, so that opening a current project need not import Alembic.
HEAD = "0012"
SCRIPTS = Path(__file__).parent


def create_database(path: Path) -> None:
    _upgrade(path)


def bring_up_to_date(path: Path, *, back_up_first: bool = True) -> None:
    revision = _revision_of(path)
    if revision is None and list_backups(path):
        raise DamagedProject(path.parent, "it has lost its tables")
    if revision is None:
        raise RubricatorError(f"{path} is not a Rubricator database.")
    if revision > HEAD:
        raise RubricatorError(f"{path.parent} was saved by a newer Rubricator. Update Rubricator to open it.")
    if not re.fullmatch(r"\d{4}", revision):
        raise DamagedProject(path.parent, "its format has no number")
    if revision < HEAD:
        if back_up_first:
            back_up(path, f"format-{revision}")
        _upgrade(path)


def _revision_of(path: Path) -> str | None:
    with temporary_engine(path, "query_only=1") as engine, transaction(engine, "BEGIN") as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _upgrade(path: Path) -> None:
    from alembic import command
    from alembic.config import Config

    # With foreign keys on, rebuilding a table would silently delete every cascading child row.
    with temporary_engine(path, "foreign_keys=0") as engine, transaction(engine, "BEGIN IMMEDIATE") as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
        stop_counting(connection)
        command.upgrade(config, HEAD)
        for _ in in_every_question(connection):
            refresh_statuses(connection)
            refresh_copy_keys(connection)
        start_counting(connection)
        if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise RubricatorError(f"Cannot update {path}: its rows do not fit together. It was left as it was.")
