"""The files that brought the project's documents."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, exists, select
from sqlalchemy.dialects.sqlite import insert

from rubricator.core.formats.source_layout import SourceLayout
from rubricator.core.store.database import Database
from rubricator.core.store.id_arrays import among
from rubricator.core.store.rows import PRESENT_BY_ID
from rubricator.core.store.schema import documents, imports, source_cells


@dataclass(frozen=True)
class Import:
    first_id: int  # its documents are those from this id to the last
    last_id: int
    name: str
    created_at: str
    layout: SourceLayout | None


class ImportStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Import]:
        """Oldest first, without those whose documents are all gone."""
        remains = exists().where(documents.c.id.between(imports.c.first_id, imports.c.last_id), PRESENT_BY_ID)
        with self._database.read() as connection:
            rows = connection.execute(select(imports).where(remains).order_by(imports.c.first_id)).all()
        return [
            Import(
                row.first_id, row.last_id, row.name, row.created_at, row.layout and SourceLayout.from_json(row.layout)
            )
            for row in rows
        ]

    def source_cells(self, document_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        with self._database.read() as connection:
            return dict(
                connection.execute(select(source_cells).where(among(source_cells.c.document_id, document_ids))).all()
            )


def import_names(found: Sequence[Import]) -> list[str]:
    """Files of one name are told apart by a number."""
    names = [each.name for each in found]
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def note_import(
    connection: Connection, first_id: int, name: str, layout: SourceLayout | None, added: Mapping[int, dict[str, Any]]
) -> None:
    """`added` holds the source cells of each document that it has just brought."""
    grown = {"last_id": max(added), "layout": layout and layout.as_json()}
    created_at = datetime.now(UTC).isoformat(timespec="seconds")
    statement = insert(imports).values(first_id=first_id, name=name, created_at=created_at, **grown)
    connection.execute(statement.on_conflict_do_update(index_elements=["first_id"], set_=grown))
    if rows := [(each, json.dumps(cells)) for each, cells in added.items() if cells and layout]:
        connection.exec_driver_sql("INSERT INTO source_cells VALUES (?, ?)", rows)
