"""The keys that sort the index of cells. What 03/04/2026 or 1.200 means is known only from its whole column."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from rubricator.core.store.cells import CELL_EDITS, CELLS_UP_TO, column_number
from rubricator.core.store.column_values import ColumnValues, column_values, sample_values
from rubricator.core.store.database import Database
from rubricator.core.store.id_arrays import FEW, Ids
from rubricator.core.store.rows import read_setting, write_setting
from rubricator.core.store.schema import own_columns
from rubricator.core.util.progress import Progress, Step
from rubricator.core.values.dates import DAY_FIRST, AmbiguousDates, DateOrder, Dates, stated_order
from rubricator.core.values.sort_keys import SortKeys, holds_dates, sort_keys

KEYED = "keyed_columns"  # a setting: a `SortKeyState` for each column
_WRITTEN_AT_ONCE = 2000
_STORED_DIGITS = 1e-14  # SQLite lists a number to 15 digits


@dataclass(frozen=True)
class SortKeyState:
    """What a column's keys were made from, and how it was read."""

    up_to: int = 0
    edits: int = 0
    stated: str | None = None
    reading: str = ""
    note: str = ""
    order: str | None = None  # of its dates, if that was stated or assumed
    unclear: str = ""  # a date whose order is not known...
    orders: str = ""  # ...and the possible ones, of which the first is used meanwhile

    def question(self, column: str) -> AmbiguousDates | None:
        return AmbiguousDates(column, self.unclear, self.orders.split()) if self.unclear else None


def read_keyed(database: Database) -> dict[str, SortKeyState]:
    with database.read() as connection:
        return {name: SortKeyState(**each) for name, each in (read_setting(connection, KEYED) or {}).items()}


def write_keys(database: Database, progress: Progress) -> Iterator[None]:
    """For the columns that have new cells or a new answer. It yields after each of its short transactions."""
    keyed = read_keyed(database)
    with database.read() as connection:
        names = connection.scalars(select(own_columns.c.name)).all()
        up_to, edits = (read_setting(connection, each) or 0 for each in (CELLS_UP_TO, CELL_EDITS))
        said = read_setting(connection, DAY_FIRST)
    for name in names:
        before, stated = keyed.get(name, SortKeyState()), stated_order(said, name)
        is_unchanged = (before.edits, before.stated) == (edits, stated)
        if is_unchanged and before.up_to == up_to:
            continue
        progress(Step("Indexing for sorting"))
        with database.read() as connection:
            column, found, now = _read(connection, name, before if is_unchanged else SortKeyState(), stated, progress)
            column_id = column_number(connection, name)
        keys = found.keys[: len(column.ids)]
        stale = np.flatnonzero(~np.isclose(keys, column.keys, rtol=_STORED_DIGITS, atol=0))
        stale = stale[np.argsort(column.ids[stale])]
        for done in range(0, len(stale), _WRITTEN_AT_ONCE):
            progress(Step("Indexing for sorting", done, len(stale)))
            some = stale[done : done + _WRITTEN_AT_ONCE]
            with database.write() as connection:
                _write(connection, column_id, column.ids[some], keys[some])
            yield
        made = asdict(replace(now, up_to=up_to, edits=edits, stated=stated))
        with database.write() as connection:
            write_setting(connection, KEYED, (read_setting(connection, KEYED) or {}) | {name: made})


def _write(connection: Connection, column_id: int, ids: Ids, keys: NDArray[np.float64]) -> None:
    """Past SQLAlchemy, whose work on each row would take as long as SQLite's."""
    rows = [(key, each, column_id) for key, each in zip(keys.tolist(), ids.tolist(), strict=True)]
    connection.exec_driver_sql("UPDATE cells SET number = ? WHERE document_id = ? AND column_id = ?", rows)


def _read(
    connection: Connection, name: str, before: SortKeyState, stated: DateOrder | None, progress: Progress
) -> tuple[ColumnValues, SortKeys, SortKeyState]:
    """Only the new cells of a large column, if beside a sample of the others they are read as those were."""
    sample, after = sample_values(connection, name), before.up_to if before.up_to > FEW else 0
    as_dates = holds_dates(sample, name)
    column = column_values(connection, name, as_dates=as_dates, with_keys=True, after=after)
    found = sort_keys(column.values + sample * bool(after), name, stated, progress, as_dates=as_dates)
    now = _described(found, stated)
    if after and now.reading != before.reading:
        return _read(connection, name, SortKeyState(), stated, progress)
    return column, found, now


def _described(found: SortKeys, stated: DateOrder | None) -> SortKeyState:
    reading = found.reading
    if not isinstance(reading, Dates):
        return SortKeyState(reading=f"numbers {reading.has_decimal_comma} {bool(reading.note)}", note=reading.note)
    unclear, orders = (reading.question.example, reading.question.orders) if reading.question else ("", [])
    listed = " ".join(orders)
    order = reading.order if stated or reading.is_assumed else None
    return SortKeyState(
        reading=f"dates {reading.order} {listed}", note=reading.note, order=order, unclear=unclear, orders=listed
    )
