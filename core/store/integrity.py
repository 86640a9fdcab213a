"""Looking for damage in the database: in the file, and in what its rows must agree on."""

from collections.abc import Iterator

from sqlalchemy import Connection, Text, and_, cast, exists, func, or_, select

from rubricator.core.domain.documents import State
from rubricator.core.store.counters import count_afresh, read_counters
from rubricator.core.store.database import Database, chunks, pulsing
from rubricator.core.store.question_scope import in_every_question
from rubricator.core.store.rows import PRESENT_BY_ID, of_effective_review, read_tree, text_hash
from rubricator.core.store.schema import (
    documents,
    journal_changes,
    reviews,
    row_documents,
    source_rows,
)
from rubricator.core.store.statuses import decided_ids, stored_statuses, work_out_statuses
from rubricator.core.util.progress import Progress, Step

_MOST_FAULTS = 5
_PAGE = 2000


def faults_in(database: Database, progress: Progress) -> list[str]:
    with database.read() as connection, pulsing(connection, lambda: progress(Step("Checking the database"))):
        verdicts = connection.exec_driver_sql(f"PRAGMA integrity_check({_MOST_FAULTS})").scalars().all()
        if verdicts != ["ok"]:
            return [verdict.splitlines()[-1] for verdict in verdicts]
        return [fault for fault, count in _mismatches(connection) if count]


def _mismatches(connection: Connection) -> Iterator[tuple[str, object]]:
    yield _count("rows that refer to missing ones", len(connection.exec_driver_sql("PRAGMA foreign_key_check").all()))
    for _ in in_every_question(connection):
        yield from _mismatches_of_question(connection)

    as_reviewed = exists().where(of_effective_review(reviews), reviews.c.state == documents.c.state)
    unseen = and_(documents.c.annotator.is_(None), documents.c.state == State.UNSEEN)
    astray = select(func.count()).select_from(documents).where(~or_(unseen, as_reviewed))
    yield _count("documents whose state is not that of their review", connection.scalar(astray))

    written = (*journal_changes.c["subject", "before", "after"], documents.c.meta, source_rows.c.cells)
    garbled = (select(func.count()).where(each.is_not(None), ~func.json_valid(cast(each, Text))) for each in written)
    yield _count("garbled columns or journal entries", sum(connection.scalar(query) or 0 for query in garbled))
    texts = connection.execute(select(*documents.c["text", "text_hash"])).partitions(_PAGE)
    yield _count("texts that have changed", sum(text_hash(row.text) != row.text_hash for rows in texts for row in rows))


def _mismatches_of_question(connection: Connection) -> Iterator[tuple[str, object]]:
    try:
        read_tree(connection)
    except (RecursionError, KeyError):
        yield "the labels form no tree", True
        return
    has_no_row = (~exists().where(each.c.document_id == documents.c.id) for each in (source_rows, row_documents))
    astray = select(func.count()).where(PRESENT_BY_ID, *has_no_row).select_from(documents)
    yield _count("documents with no row", connection.scalar(astray))
    stale = 0
    for some in chunks(decided_ids(connection), _PAGE):
        stored = stored_statuses(connection, some)
        stale += sum(stored.get(each) != status for each, status in work_out_statuses(connection, some))
    yield _count("documents whose status is not that of their decisions", stale)
    yield "the running counts are wrong", read_counters(connection) != count_afresh(connection)


def _count(fault: str, number: int | None) -> tuple[str, object]:
    return f"{fault}: {number or 0:,}", number
