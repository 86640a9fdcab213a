"""Reading one of the users' own columns from the index of cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, func, select

from rubricator.core.store.cells import KEPT_CHARACTERS, cell, column_number
from rubricator.core.store.id_arrays import Ids, among, parse_ids
from rubricator.core.store.rows import PRESENT_BY_ID
from rubricator.core.store.schema import cells, documents
from rubricator.core.values.dates.shapes import LONGEST

_SEPARATOR = "\x1f"
_SAMPLED = 200


@dataclass(frozen=True, eq=False)
class ColumnValues:
    ids: Ids  # the documents that have a value, deleted ones too
    values: list[str]  # in lower case
    keys: NDArray[np.float64]  # as they are stored, if they were asked for


def column_values(
    connection: Connection, name: str, *, as_dates: bool = False, with_keys: bool = False, after: int = 0
) -> ColumnValues:
    """The index keeps only the opening of a value. `as_dates` fetches enough of the rest to find a date in it."""
    value = _long_enough_for_a_date(name) if as_dates else cells.c.folded
    lists = [cells.c.document_id, *[cells.c.number] * with_keys]
    query = select(func.group_concat(func.replace(value, _SEPARATOR, " "), _SEPARATOR), *map(func.group_concat, lists))
    query = query.where(cells.c.column_id == column_number(connection, name))
    joined, ids, *keys = connection.execute(query.where(cells.c.document_id > after) if after else query).one()
    return ColumnValues(
        parse_ids(ids), joined.split(_SEPARATOR) if ids else [], np.fromstring("".join(filter(None, keys)), sep=",")
    )


def sample_values(connection: Connection, name: str) -> list[str]:
    """From all over the project. A column that seldom has a digit also gives both ends of its order."""
    query = select(_long_enough_for_a_date(name)).where(
        cells.c.column_id == column_number(connection, name),
        select(documents.c.id).where(documents.c.id == cells.c.document_id, PRESENT_BY_ID).exists(),
    )
    last = connection.scalar(select(func.max(documents.c.id))) or 0
    spread = np.random.default_rng(0).choice(last, min(last, _SAMPLED), replace=False) + 1
    values = list(connection.scalars(query.where(among(cells.c.document_id, spread))))
    if last > _SAMPLED and sum(any(map(str.isdigit, each)) for each in values) < _SAMPLED // 4:
        for end in (cells.c.number, cells.c.number.desc()):
            values += connection.scalars(query.order_by(end).limit(_SAMPLED // 2))
    return values


def _long_enough_for_a_date(name: str) -> ColumnElement[str]:
    whole = select(func.casefold(func.substr(cell(name), 1, LONGEST + 1))).where(documents.c.id == cells.c.document_id)
    is_cut = func.length(cells.c.folded) >= KEPT_CHARACTERS
    return func.iif(is_cut, func.coalesce(whole.correlate(cells).scalar_subquery(), ""), cells.c.folded)
