"""An index of the users' own columns and of each text's opening, for sorting and filtering."""

from collections.abc import Sequence

from sqlalchemy import (
    ColumnElement,
    Connection,
    Float,
    Text,
    case,
    cast,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    true,
)
from sqlalchemy.sql.selectable import TableValuedAlias

from rubricator.core.store.id_arrays import among
from rubricator.core.store.rows import PRESENT_BY_ID, read_setting, write_setting
from rubricator.core.store.schema import cells, documents, own_columns
from rubricator.core.values.sort_keys import TEXT

CELLS_UP_TO = "cells_up_to"
CELL_EDITS = "cell_edits"  # a setting: how often cells were indexed again
TEXT_COLUMN = 0
KEPT_CHARACTERS = 60
_LOOKED_AT = 1000  # documents that are not indexed yet, for their columns


def index_cells(connection: Connection, which: ColumnElement[bool]) -> None:
    each = _entries()
    pairs = documents.join(each, true())
    names = select(each.c.key).select_from(pairs).where(which, each.c.key.not_in(select(own_columns.c.name)))
    connection.execute(insert(own_columns).prefix_with("OR IGNORE").from_select(["name"], names))

    value = _as_written(each)
    column_id = select(own_columns.c.id).where(own_columns.c.name == each.c.key).scalar_subquery()
    own = select(documents.c.id, column_id, _likely_key(value), _folded(value)).select_from(pairs).where(value != "")
    openings = select(documents.c.id, literal(TEXT_COLUMN), literal(0), _folded(documents.c.text))
    for rows in (own, openings):
        connection.execute(insert(cells).prefix_with("OR REPLACE").from_select(list(cells.c), rows.where(which)))


def reindex_cells(connection: Connection, document_ids: Sequence[int]) -> None:
    connection.execute(delete(cells).where(among(cells.c.document_id, document_ids)))
    index_cells(connection, among(documents.c.id, document_ids))
    write_setting(connection, CELL_EDITS, (read_setting(connection, CELL_EDITS) or 0) + 1)


def column_number(connection: Connection, name: str) -> int:
    return connection.scalar(select(own_columns.c.id).where(own_columns.c.name == name)) or -1


def column_names(connection: Connection) -> list[str]:
    """In the order in which they first appear. Until the index has caught up, later ones may be missing."""
    in_use = exists().where(cells.c.column_id == own_columns.c.id, cells.c.document_id == documents.c.id, PRESENT_BY_ID)
    indexed = connection.scalars(select(own_columns.c.name).where(in_use).order_by(own_columns.c.id))
    waiting = select(documents.c.meta).where(
        PRESENT_BY_ID, documents.c.id > (read_setting(connection, CELLS_UP_TO) or 0)
    )
    return list(
        dict.fromkeys([*indexed, *(name for meta in connection.scalars(waiting.limit(_LOOKED_AT)) for name in meta)])
    )


def cell(column: str) -> ColumnElement[str]:
    """A document's whole value. Through json_each, because a JSON path cannot hold every name."""
    each = _entries()
    return select(_as_written(each)).where(each.c.key == column).scalar_subquery()


def _entries() -> TableValuedAlias:
    return func.json_each(documents.c.meta).table_valued("key", "value", "type")


def _as_written(each: TableValuedAlias) -> ColumnElement[str]:
    return func.iif(each.c.type.in_(["true", "false"]), each.c.type, cast(each.c.value, Text))


def _likely_key(value: ColumnElement[str]) -> ColumnElement[float]:
    """Right for text, plain numbers and ISO dates, so that `column_keys` has few to write again."""
    seconds = func.iif(func.substr(value, 5, 1) == "-", func.strftime("%s", func.substr(value, 1, 19)), None)
    is_number = value.op("GLOB", is_comparison=True)("[-0-9]*")
    return case((is_number, cast(func.coalesce(seconds, value), Float)), else_=TEXT)


def _folded(value: ColumnElement[str]) -> ColumnElement[str]:
    return func.casefold(func.substr(func.ltrim(value), 1, KEPT_CHARACTERS))
