"""The files that brought the project's rows and documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, Table, exists, insert, select, update

from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.formats.source_layout import SourceLayout
from rubricator.core.store.database import Database
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.rows import PRESENT_BY_ID, next_id
from rubricator.core.store.schema import documents, import_ranges, imports, source_rows
from rubricator.core.store.source_rows import ROW_IS_PRESENT


@dataclass(frozen=True)
class Import:
    id: int
    first_id: int  # its documents are those from this id to the last, and may be none
    last_id: int
    first_row: int  # and so are its rows
    last_row: int
    name: str
    created_at: str
    layout: SourceLayout | None


class ImportStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Import]:
        """Oldest first, those that have documents in this question."""
        if self._database.question_id == FIRST_QUESTION:
            return self._where(_has_documents(imports))
        query = select(*import_ranges.c["import_id", "first_id", "last_id"])
        found = self._database.rows(query.where(of_question(import_ranges), _has_documents(import_ranges)))
        ranges = {each: {"first_id": first_id, "last_id": last_id} for each, first_id, last_id in found}
        return [replace(each, **ranges[each.id]) for each in self._where(imports.c.id.in_(ranges))]

    def with_rows(self, after: int = 0) -> list[Import]:
        """Oldest first. One that brought only blank rows is among them."""
        has_rows = exists().where(source_rows.c.id.between(imports.c.first_row, imports.c.last_row), ROW_IS_PRESENT)
        return self._where((imports.c.id > after) & has_rows)

    def layout(self, import_id: int) -> SourceLayout | None:
        with self._database.read() as connection:
            return read_layout(connection, import_id)

    def _where(self, condition: ColumnElement[bool]) -> list[Import]:
        with self._database.read() as connection:
            rows = connection.execute(select(imports).where(condition).order_by(imports.c.id)).mappings().all()
        return [Import(**{**row, "layout": row["layout"] and SourceLayout.from_json(row["layout"])}) for row in rows]


def _has_documents(ranges: Table) -> ColumnElement[bool]:
    return exists().where(documents.c.id.between(ranges.c.first_id, ranges.c.last_id), PRESENT_BY_ID)


def read_layout(connection: Connection, import_id: int) -> SourceLayout | None:
    saved = connection.scalar(select(imports.c.layout).where(imports.c.id == import_id))
    return SourceLayout.from_json(saved) if saved else None


def import_names(found: Sequence[Import]) -> list[str]:
    """Files of one name are told apart by a number."""
    names = [each.name for each in found]
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def begin_import(connection: Connection, name: str, layout: SourceLayout | None) -> int:
    """Returns its id. It has no documents and no rows until `extend_import`."""
    first_id, first_row = next_id(connection, documents), next_id(connection, source_rows)
    statement = insert(imports).values(
        first_id=first_id,
        last_id=first_id - 1,
        first_row=first_row,
        last_row=first_row - 1,
        name=name.encode(errors="replace").decode(),
        created_at=datetime.now(UTC).isoformat(timespec="seconds"),
        layout=layout and layout.as_json(),
    )
    return int(connection.execute(statement.returning(imports.c.id)).scalar_one())


def extend_import(connection: Connection, import_id: int) -> None:
    """Up to the newest document and the newest row."""
    ends = {"last_id": next_id(connection, documents) - 1, "last_row": next_id(connection, source_rows) - 1}
    connection.execute(update(imports).where(imports.c.id == import_id).values(ends))
