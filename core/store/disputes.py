"""Finding the documents that several people answered."""

from collections.abc import Iterator

from sqlalchemy import Connection, func, select

from rubricator.core.domain.disputes import answers_in_play, disputed_labels
from rubricator.core.domain.documents import Review, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.store.database import chunks
from rubricator.core.store.rows import PRESENT_BY_ID, by_document, read_reviews
from rubricator.core.store.schema import documents, reviews


def shared_answers(connection: Connection) -> Iterator[tuple[int, Review | None, list[Review]]]:
    """Each such document's id, its effective review, and all its answers."""
    several = select(reviews.c.document_id).group_by(reviews.c.document_id).having(func.count() > 1)
    query = select(*documents.c["id", "annotator"]).where(PRESENT_BY_ID, documents.c.id.in_(several))
    for rows in chunks(connection.execute(query.order_by(documents.c.id)).all()):
        found = read_reviews(connection, [row.id for row in rows])
        grouped = by_document(found)
        for row in rows:
            answers = [each for each in grouped[row.id] if each.state is State.REVIEWED]
            yield row.id, found.get((row.id, row.annotator)), answers


def disputed_ids(connection: Connection, tree: LabelTree) -> list[int]:
    return [
        document_id
        for document_id, effective, answers in shared_answers(connection)
        if disputed_labels(answers_in_play(effective, answers), tree)
    ]
