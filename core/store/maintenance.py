"""Work that follows the documents, so that no edit waits for it: the two indexes, and purging what was undone."""

import time
from collections.abc import Callable

from sqlalchemy import ColumnElement, Connection, delete, func, select

from rubricator.core.store.cells import CELLS_UP_TO, index_cells
from rubricator.core.store.column_keys import write_keys
from rubricator.core.store.database import Database
from rubricator.core.store.rows import read_setting, unindexed, write_setting
from rubricator.core.store.schema import documents
from rubricator.core.store.search_index import WORDS_UP_TO, drop_from_index, index_words
from rubricator.core.util.progress import Progress, Step, silent

_TO_PURGE = "to_purge"  # ranges of ids
_PURGED_AT_ONCE = 1000
_STEP_SECONDS = 0.05  # the longest that a keypress should wait for its turn to write
_LARGEST_STEP = 5000
_BREATH_SECONDS = 0.004  # neither a lock nor SQLite hands the turn to whoever has waited longest


def keep_up(database: Database, progress: Progress = silent) -> None:
    with database.read() as connection:
        is_due = bool(read_setting(connection, _TO_PURGE))
    while is_due:
        progress(Step("Clearing away an undone import"))
        with database.write() as connection:
            is_due = purge(connection)
        time.sleep(_BREATH_SECONDS)
    update_cells(database, progress)
    update_words(database, progress)


def update_cells(database: Database, progress: Progress = silent) -> None:
    update_cell_values(database, progress)
    for _ in write_keys(database, progress):
        time.sleep(_BREATH_SECONDS)


def update_cell_values(database: Database, progress: Progress = silent) -> None:
    """Enough for counting by a column, but not for sorting by it."""
    _follow(database, CELLS_UP_TO, index_cells, "Indexing for sorting", progress)


def update_words(database: Database, progress: Progress = silent) -> None:
    _follow(database, WORDS_UP_TO, index_words, "Indexing for search", progress)


def purge(connection: Connection, *more: list[int]) -> bool:
    """Adds those ranges to what must go for good, and deletes the next part. Returns whether any is left."""
    ranges, allowance = [*(read_setting(connection, _TO_PURGE) or []), *more], _PURGED_AT_ONCE
    while ranges and allowance:
        first_id, last_id = ranges.pop()
        start = max(first_id, last_id - allowance + 1)
        drop_from_index(connection, documents.c.id.between(start, last_id))
        connection.execute(
            delete(documents).where(documents.c.id.between(start, last_id), unindexed(documents.c.removed))
        )
        ranges += [[first_id, start - 1]] if start > first_id else []
        allowance -= last_id - start + 1
    write_setting(connection, _TO_PURGE, ranges)
    return bool(ranges)


def _follow(
    database: Database,
    mark: str,
    index: Callable[[Connection, ColumnElement[bool]], None],
    stage: str,
    progress: Progress,
) -> None:
    """In id order, and in short transactions. The setting `mark` says how far it has come."""
    with database.read() as connection:
        first, last = read_setting(connection, mark) or 0, connection.scalar(select(func.max(documents.c.id))) or 0
    reached, size = first, 20
    while reached < last:
        progress(Step(stage, reached - first, last - first))
        with database.write() as connection:
            started, after = time.monotonic(), read_setting(connection, mark) or 0
            reached = max(after, min(after + size, last))
            index(connection, documents.c.id.between(after + 1, reached))
            write_setting(connection, mark, reached)
            quick = time.monotonic() - started < _STEP_SECONDS
        size = min(size * 3 // 2 + 1, _LARGEST_STEP) if quick else size * 2 // 3 + 1
        time.sleep(_BREATH_SECONDS)
