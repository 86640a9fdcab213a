"""Reading documents and counts."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select

from rubricator.core.documents import Document, Review, State
from rubricator.core.filters import Filter
from rubricator.core.labels import LabelTree
from rubricator.core.store.database import Database, chunks
from rubricator.core.store.filtering import matching_ids
from rubricator.core.store.rows import PRESENT, PRESENT_BY_ID, read_documents, read_reviews, stands
from rubricator.core.store.schema import decisions, documents, journal, machine_labels, marks, reviews

_PAGE = 500
_OTHER = documents.alias()


@dataclass(frozen=True)
class Counts:
    documents: int = 0
    reviewed: int = 0
    skipped: int = 0
    machine_labelled: int = 0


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

    def states(self, document_ids: Sequence[int]) -> dict[int, State]:
        """Of those that exist."""
        query = select(*documents.c["id", "state"]).where(PRESENT_BY_ID)
        with self._database.read() as connection:
            pages = (connection.execute(query.where(documents.c.id.in_(some))) for some in chunks(document_ids))
            return {row.id: State(row.state) for page in pages for row in page}

    def reviews(self, document_ids: Sequence[int]) -> dict[int, Review]:
        """The one that stands, for those that have one. It reads no text."""
        query = select(*documents.c["id", "annotator"]).where(PRESENT_BY_ID, documents.c.annotator.is_not(None))
        with self._database.read() as connection:
            every = read_reviews(connection, document_ids)
            pages = (connection.execute(query.where(documents.c.id.in_(some))) for some in chunks(document_ids))
            return {row.id: every[row.id, row.annotator] for page in pages for row in page}

    def any_imported_draws(self) -> bool:
        """Whether imports say which of their documents were drawn at random, and so that the others were not."""
        with self._database.read() as connection:
            return bool(connection.scalar(select(exists().where(reviews.c.came_labelled, reviews.c.drawn_at_random))))

    def one_label_each(self) -> dict[int, int]:
        query = select(documents.c.id, func.max(decisions.c.label_id)).join(decisions, stands(decisions))
        with self._database.read() as connection:
            return dict(connection.execute(query.where(decisions.c.value == "yes").group_by(documents.c.id)).all())

    def counts(self) -> Counts:
        query = select(documents.c.state, func.count()).where(PRESENT).group_by(documents.c.state)
        with self._database.read() as connection:
            by_state = dict(connection.execute(query).all())
            accepted = select(func.count()).where(
                PRESENT_BY_ID, documents.c.id.in_(select(machine_labels.c.document_id))
            )
            machine = connection.scalar(accepted) or 0
        return Counts(sum(by_state.values()), by_state.get(State.REVIEWED, 0), by_state.get(State.SKIPPED, 0), machine)

    def count_by_label(self) -> dict[int, int]:
        """How many documents carry each label directly. A label on none is left out."""
        query = select(decisions.c.label_id, func.count()).join(documents, stands(decisions))
        with self._database.read() as connection:
            given = query.where(PRESENT, decisions.c.value == "yes")
            return dict(connection.execute(given.group_by(decisions.c.label_id)).all())

    def count_by_branch(self, tree: LabelTree) -> dict[int, int]:
        """How many documents carry each label or one under it."""
        given = select(func.group_concat(decisions.c.label_id).label("ids")).join(documents, stands(decisions))
        sets = given.where(PRESENT, decisions.c.value == "yes").group_by(documents.c.id).subquery()
        counts: Counter[int] = Counter()
        with self._database.read() as connection:
            for ids, count in connection.execute(select(sets.c.ids, func.count()).group_by(sets.c.ids)):
                counts.update(dict.fromkeys(tree.with_ancestors(tree.successors(map(int, ids.split(",")))), count))
        return counts

    def matching(self, wanted: Filter) -> list[int]:
        """A search sees only what is indexed, and `like` is not applied; `browsing.find_documents` does both."""
        with self._database.read() as connection:
            return matching_ids(connection, wanted)

    def copies(self, document_ids: Sequence[int]) -> dict[int, int]:
        """For those that have any, how many other documents have exactly their text."""
        query = _with_copies(documents.c.id, func.count()).where(documents.c.id.in_(document_ids))
        with self._database.read() as connection:
            return dict(connection.execute(query.group_by(documents.c.id)).all())

    def copies_of(self, document_id: int) -> list[int]:
        with self._database.read() as connection:
            return list(connection.scalars(_with_copies(_OTHER.c.id).where(documents.c.id == document_id)))

    def undecided_on(self, label_id: int) -> list[int]:
        """Finished documents for which that label is unknown."""
        said = select(decisions.c.value).where(stands(decisions), decisions.c.label_id == label_id).scalar_subquery()
        unknown = func.coalesce(said, func.iif(reviews.c.horizon < label_id, "unknown", "no")) == "unknown"
        query = select(documents.c.id).join(reviews, stands(reviews))
        with self._database.read() as connection:
            return list(connection.scalars(query.where(PRESENT, documents.c.state == State.REVIEWED, unknown)))

    def any_marked(self) -> bool:
        """Whether some document is flagged, has a note, or was drawn at random."""
        marked = exists().where(marks.c.flagged | (marks.c.note != "")) | exists().where(reviews.c.drawn_at_random)
        with self._database.read() as connection:
            return bool(connection.scalar(select(marked)))

    def meta_columns(self) -> list[str]:
        """The user's own columns, in the order in which they first appear."""
        return list(self.meta_types())

    def meta_types(self) -> dict[str, set[str]]:
        """The same, each with the names of its values' types. A whole number too large for 64 bits is "big"."""
        types: dict[str, set[str]] = defaultdict(set)
        with self._database.read() as connection:
            for meta in connection.scalars(select(documents.c.meta).where(PRESENT_BY_ID).order_by(documents.c.id)):
                for name, value in meta.items():
                    types[name].add(
                        "big" if isinstance(value, int) and value.bit_length() > 63 else type(value).__name__
                    )
        return dict(types)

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
        newer = (reviews.c.entry_id > entry_id, reviews.c.state == State.REVIEWED)
        with self._database.read() as connection:
            return (
                connection.scalar(
                    select(func.count())
                    .select_from(reviews)
                    .join(documents, stands(reviews))
                    .where(PRESENT_BY_ID, *newer)
                )
                or 0
            )


def _with_copies(*columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    same_text = (_OTHER.c.text_hash == documents.c.text_hash) & (_OTHER.c.id != documents.c.id) & ~_OTHER.c.removed
    return select(*columns).select_from(documents.join(_OTHER, same_text))
