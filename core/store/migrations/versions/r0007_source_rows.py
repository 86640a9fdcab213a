"""Every imported row as it came. Each stored document gets the row that can be rebuilt from it."""

import json
import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_PAGE = 5000
_PADDING = re.compile(r"0+")


def upgrade() -> None:
    connection = op.get_bind()
    earlier = connection.exec_driver_sql("SELECT first_id, last_id, name, created_at, layout FROM imports ORDER BY 1")
    found = list(_with_gaps(connection, [tuple(each) for each in earlier]))
    op.drop_table("imports")
    _create_tables()
    for import_id, (first_id, last_id, name, created_at, saved) in enumerate(found, 1):
        layout = json.loads(saved) if saved else None
        connection.exec_driver_sql(
            "INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (import_id, first_id, last_id, first_id, last_id, name, created_at, layout and _new_layout(layout)),
        )
        for each in {name, *name.split(", ")} if created_at else ():
            connection.exec_driver_sql("INSERT OR IGNORE INTO imported_files VALUES (?, '')", (each,))
        for start in range(first_id, last_id + 1, _PAGE):
            documents = connection.exec_driver_sql(
                "SELECT id, external_id, meta, cells FROM documents LEFT JOIN source_cells ON document_id = id "
                "WHERE id BETWEEN ? AND ?",
                (start, min(start + _PAGE - 1, last_id)),
            )
            if rows := [(each[0], import_id, layout and _cells(layout, *each[1:])) for each in documents]:
                connection.exec_driver_sql("INSERT INTO source_rows VALUES (?1, ?1, ?1, 'answer', ?2, 0, ?3)", rows)
    # An import whose last documents were purged has a range of rows that later ones must not fall in.
    op.execute("DELETE FROM sqlite_sequence WHERE name = 'source_rows'")
    op.execute("INSERT INTO sqlite_sequence SELECT 'source_rows', seq FROM sqlite_sequence WHERE name = 'documents'")
    op.drop_table("source_cells")


def _create_tables() -> None:
    op.create_table(
        "imports",
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("id", "first_id", "last_id")),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("first_row", "last_row")),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Text(), nullable=False),
        sa.Column("layout", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("id", name="pk_imports"),
    )
    op.create_table(
        "source_rows",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer()),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("layout_id", sa.Integer(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.Column("cells", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("id", name="pk_source_rows"),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_source_rows_document_id", ondelete="CASCADE"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_source_rows_document_id", "source_rows", ["document_id"])
    op.create_table(
        "imported_files",
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("path", "digest", name="pk_imported_files"),
    )


def _with_gaps(connection: sa.Connection, imports: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Documents from a merge, or from before the journal began, belonged to no import."""
    reached = 0
    for each in [*imports, (2**62, 2**62)]:
        first, last = connection.exec_driver_sql(
            "SELECT min(id), max(id) FROM documents WHERE id > ? AND id < ?", (reached, each[0])
        ).one()
        if first:
            yield first, last, "(not imported here)", "", None
        if len(each) > 2 and each[1] > reached:
            yield max(each[0], reached + 1), *each[1:]
        reached = max(reached, each[1])


def _new_layout(layout: dict[str, Any]) -> str:
    """A repeated heading was stored with its place after it, and an empty one as 'column 3'."""
    headings, written = layout["headings"], []
    for place, name in enumerate(headings, 1):
        bare = name.removesuffix(f" ({place})")
        is_unnamed = name == f"column {place}" and layout["options"].get("header_row") != 0
        written.append("" if is_unnamed else bare if bare in headings[: place - 1] else name)
    kept = {key: layout[key] for key in ("headings", "columns", "options", "delimiter")}
    return json.dumps(kept | {"written_headings": written, "is_rebuilt": True})


def _cells(layout: dict[str, Any], external_id: str, meta: str, remainder: str | None) -> str:
    """The remainder held the cells that the text and the id did not tell, and a part of a joined text as its span."""
    columns, kept = layout["columns"], json.loads(remainder or "{}")
    own = ({columns["id"]: external_id} if columns["id"] else {}) | kept
    values = own | {f"meta.{name}" if name in own else name: cell for name, cell in json.loads(meta).items()}
    cells = {name: _typed(cell, name, layout) for name, cell in values.items()}
    for name in columns["text"]:
        if name not in kept or isinstance(kept[name], list):
            cells[name] = {"span": kept[name]} if name in kept else {}
    return json.dumps(cells)


def _typed(cell: Any, name: str, layout: dict[str, Any]) -> Any:
    """Types and number formats were kept for a whole column."""
    shown = layout["number_formats"].get(name, "")
    is_date_format = bool(re.search("[dmyhs]", re.sub(r'"[^"]*"|\[[^\]h]*\]|\\.', "", shown.lower())))
    if isinstance(cell, str) and name in layout["date_columns"] and (kind := _kind_of_date(cell)):
        return {"value": cell, "type": kind} | ({"format": shown} if is_date_format else {})
    if isinstance(cell, str) and _PADDING.fullmatch(shown) and cell.isdecimal() and len(cell) < 16:
        return {"value": int(cell), "format": shown}
    if type(cell) in (int, float) and shown and not is_date_format:
        return {"value": cell, "format": shown}
    return {"value": cell} if isinstance(cell, dict) else cell


def _kind_of_date(written: str) -> str | None:
    shapes = {
        "date": r"\d{4}-\d\d-\d\d",
        "datetime": r"\d{4}-\d\d-\d\d \d\d:.*",
        "time": r"\d\d:\d\d:[\d.]+",
        "duration": r"(-?\d+ days?, )?\d+:\d\d:[\d.]+",
    }
    return next((kind for kind, shape in shapes.items() if re.fullmatch(shape, written)), None)
