"""Reading documents and counts."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import and_, func, select

from rubricator.core.documents import Document, State
from rubricator.core.store.database import Database, chunks
from rubricator.core.store.rows import PRESENT, PRESENT_BY_ID, read_documents
from rubricator.core.store.schema import decisions, documents, journal, reviews

_PAGE = 500


@dataclass(frozen=True)
class Counts:
    documents: int = 0
    reviewed: int = 0
    skipped: int = 0


class DocumentQueries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __iter__(self) -> Iterator[Document]:
        """Every document in import order, a page at a time."""
        after = 0
        while True:
            with self._database.read() as connection:
                page = read_documents(connection, documents.c.id > after, limit=_PAGE)
            if not page:
                return
            yield from page
            after = page[-1].id

    def get(self, document_id: int) -> Document | None:
        return next(iter(self.many([document_id])), None)

    def many(self, document_ids: Sequence[int]) -> list[Document]:
        """Those that exist, in import order."""
        with self._database.read() as connection:
            pages = (read_documents(connection, documents.c.id.in_(some)) for some in chunks(sorted(document_ids)))
            return [document for page in pages for document in page]

    def ids(self, state: State | None = None, *, after: int = 0, limit: int | None = None) -> list[int]:
        query = select(documents.c.id).where(PRESENT, documents.c.id > after).order_by(documents.c.id).limit(limit)
        with self._database.read() as connection:
            return list(connection.scalars(query if state is None else query.where(documents.c.state == state)))

    def counts(self) -> Counts:
        query = select(documents.c.state, func.count()).where(PRESENT).group_by(documents.c.state)
        with self._database.read() as connection:
            by_state = dict(connection.execute(query).all())
        return Counts(sum(by_state.values()), by_state.get(State.REVIEWED, 0), by_state.get(State.SKIPPED, 0))

    def count_by_label(self) -> dict[int, int]:
        """How many documents carry each label directly. A label on none is left out."""
        stands = and_(documents.c.id == decisions.c.document_id, documents.c.annotator == decisions.c.annotator)
        query = select(decisions.c.label_id, func.count()).join(documents, stands).where(decisions.c.value == "yes")
        with self._database.read() as connection:
            return dict(connection.execute(query.where(PRESENT).group_by(decisions.c.label_id)).all())

    def meta_columns(self) -> list[str]:
        """The user's own columns, in the order in which they first appear."""
        with self._database.read() as connection:
            metas = connection.scalars(select(documents.c.meta).where(PRESENT_BY_ID).order_by(documents.c.id))
            return list(dict.fromkeys(name for meta in metas for name in meta))

    def reviewed_characters(self, at_most_each: int) -> int:
        total = func.sum(func.min(func.length(documents.c.text), at_most_each))
        with self._database.read() as connection:
            return connection.scalar(select(total).where(PRESENT, documents.c.state == State.REVIEWED)) or 0

    def sample_texts(self, count: int, characters: int) -> list[str]:
        """The openings of a random sample, which stays the same until documents are added."""
        ids = self.ids()
        chosen = random.Random(0).sample(ids, min(len(ids), count))
        texts = {document.id: document.text[:characters] for document in self.many(chosen)}
        return [texts[document_id] for document_id in chosen if document_id in texts]

    def last_entry_id(self) -> int:
        with self._database.read() as connection:
            return connection.scalar(select(func.max(journal.c.id)).where(~journal.c.undone)) or 0

    def reviewed_since(self, entry_id: int) -> int:
        """How many documents were reviewed, or reviewed again, after that journal entry."""
        stands = and_(documents.c.id == reviews.c.document_id, documents.c.annotator == reviews.c.annotator)
        newer = (reviews.c.entry_id > entry_id, reviews.c.state == State.REVIEWED)
        with self._database.read() as connection:
            return (
                connection.scalar(select(func.count()).select_from(reviews).join(documents, stands).where(*newer)) or 0
            )
