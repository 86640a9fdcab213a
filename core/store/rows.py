"""Reading the tables into the product's own types, inside a transaction that the caller holds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Table, and_, false, select, text
from sqlalchemy.dialects.sqlite import insert

from rubricator.core.documents import Document, Origin, Review, State
from rubricator.core.labels import Label, LabelTree
from rubricator.core.store.database import chunks
from rubricator.core.store.schema import decisions, documents, heirs, labels, machine_labels, marks, reviews, settings

PRESENT = documents.c.removed == false()
# The same, written so that SQLite walks the ids and does not sort the whole of the queue's index.
PRESENT_BY_ID = text("NOT removed")


def stands(rows: FromClause) -> ColumnElement[bool]:
    """Joins reviews or decisions to their document, if they are those of the annotator whose review stands."""
    return and_(documents.c.id == rows.c.document_id, documents.c.annotator == rows.c.annotator)


def read_setting(connection: Connection, key: str) -> Any:
    return connection.scalar(select(settings.c.value).where(settings.c.key == key))


def write_setting(connection: Connection, key: str, value: Any) -> None:
    statement = insert(settings).values(key=key, value=value)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["key"], set_={"value": statement.excluded.value})
    )


def read_tree(connection: Connection) -> LabelTree:
    present = [Label(*row) for row in connection.execute(select(labels))]
    return LabelTree(present, dict(connection.execute(select(heirs)).all()))


def read_reviews(connection: Connection, document_ids: Sequence[int]) -> dict[tuple[int, str], Review]:
    """Every annotator's review of these documents, by document and annotator."""
    found = {}
    for some in chunks(document_ids):
        decided: dict[tuple[int, str, str], set[int]] = defaultdict(set)
        for row in connection.execute(select(decisions).where(decisions.c.document_id.in_(some))):
            decided[row.document_id, row.annotator, row.value].add(row.label_id)
        for row in connection.execute(select(reviews).where(reviews.c.document_id.in_(some))):
            key = (row.document_id, row.annotator)
            yes, no, unknown = (frozenset(decided[*key, value]) for value in ("yes", "no", "unknown"))
            found[key] = Review(
                row.annotator,
                State(row.state),
                Origin(row.origin),
                row.entry_id,
                row.horizon,
                yes,
                no,
                unknown,
                row.drawn_at_random,
                row.came_labelled,
            )
    return found


def read_machine_labels(connection: Connection, document_ids: Sequence[int]) -> dict[int, set[int]]:
    accepted: dict[int, set[int]] = defaultdict(set)
    for some in chunks(document_ids):
        for pair in connection.execute(select(machine_labels).where(machine_labels.c.document_id.in_(some))):
            accepted[pair.document_id].add(pair.label_id)
    return accepted


def read_documents(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Document]:
    query = select(documents, marks.c.flagged, marks.c.note).outerjoin(marks).where(PRESENT_BY_ID, *conditions)
    rows = connection.execute(query.order_by(documents.c.id).limit(limit)).all()
    reviewed = read_reviews(connection, [row.id for row in rows if row.annotator is not None])
    accepted = read_machine_labels(connection, [row.id for row in rows])
    return [
        Document(
            row.id,
            row.external_id,
            row.text,
            row.meta,
            reviewed.get((row.id, row.annotator)),
            frozenset(accepted[row.id]),
            bool(row.flagged),
            row.note or "",
        )
        for row in rows
    ]


def next_id(connection: Connection, table: Table) -> int:
    """An id that the table has never used, so that nothing that remembers a deleted row mistakes a new one for it."""
    used = connection.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name})
    return int(used or 0) + 1
