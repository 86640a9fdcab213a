"""Finding a document's copies, and which of them an answer covers. No read here goes beyond the copies."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from rubricator.core.domain.copies import as_one_answer, follows
from rubricator.core.domain.documents import Document, Origin, Review, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.store.database import Database, chunks
from rubricator.core.store.id_arrays import Ids, among
from rubricator.core.store.rows import PRESENT_BY_ID, of_effective_review, read_documents, read_tree, unindexed
from rubricator.core.store.schema import documents, handed_out, reviews

_AT_ONCE = 500
_MOST_COMPARED = 500  # reviewed copies that are read while a person waits
# A colleague's documents are left to them, or their answer would meet another.
_IS_AWAY = exists().where(handed_out.c.document_id == documents.c.id) & (documents.c.state == State.UNSEEN)
IS_COPY = exists().where(of_effective_review(reviews), reviews.c.origin == Origin.COPY)


@dataclass(frozen=True)
class Coverage:
    """Of an answer to one document. Both counts include that document."""

    same_text: int = 1
    covered: int = 1
    is_exact: bool = True  # or else it covers that many at most


class CopyQueries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keys(self, document_ids: Ids | Sequence[int]) -> dict[int, int]:
        """Copies have the same key."""
        query = select(*documents.c["id", "copy_key"]).where(among(documents.c.id, document_ids))
        return dict(self._database.rows(query))

    def sizes(self, document_ids: Sequence[int], *states: State) -> dict[int, int]:
        """How many documents each is one of, in those states or in any."""
        keys, key = self.keys(document_ids), documents.c.copy_key
        query = select(key, func.count()).where(among(key, list({*keys.values()})), PRESENT_BY_ID).group_by(key)
        found = dict(self._database.rows(query.where(unindexed(documents.c.state.in_(states or list(State))))))
        return {each: max(1, found.get(its_key, 1)) for each, its_key in keys.items()}

    def with_copies(self, document_ids: Sequence[int]) -> list[int]:
        keys = select(documents.c.copy_key).where(among(documents.c.id, document_ids)).correlate(None)
        return self._database.scalars(select(documents.c.id).where(documents.c.copy_key.in_(keys), PRESENT_BY_ID))

    def one_of_each(self, ids: Ids | Sequence[int], count: int, beside: Iterable[int] = ()) -> list[int]:
        """The first so many that are no copies of one another, nor of the documents `beside` them."""
        met, found = set(self.keys(list(beside)).values()), list[int]()
        for start in range(0, len(ids), _AT_ONCE):
            if len(found) >= count:
                break
            keys = self.keys(some := ids[start : start + _AT_ONCE])
            for each in map(int, some):
                if each in keys and keys[each] not in met:
                    met.add(keys[each])
                    found.append(each)
        return found[:count]

    def answered_with(self, document_ids: Collection[int]) -> list[int]:
        """The copies that share an answer, or a skip, with those documents. Others have their own, or await one."""
        every = among(documents.c.id, self.with_copies(list(document_ids)))
        taking = self._database.scalars(select(documents.c.id).where(every, IS_COPY))
        return taking + self.with_copies([each for each in taking if each in document_ids])

    def coverage(self, document: Document) -> Coverage:
        with self._database.read() as connection:
            others, is_reviewed = _copies_of(document.id), unindexed(documents.c.state == State.REVIEWED)
            counts = others.with_only_columns(
                func.count(), func.count().filter(_IS_AWAY), func.count().filter(is_reviewed)
            )
            total, away, reviewed = connection.execute(counts).one()
            if not 0 < reviewed <= _MOST_COMPARED:
                return Coverage(1 + total, 1 + total - away, is_exact=not reviewed)
            tree = read_tree(connection)
            keeping = sum(not follows(each, document, None, tree) for each in _read(connection, others, is_reviewed))
        return Coverage(1 + total, 1 + total - away - keeping)


def answers_with_copies(
    connection: Connection,
    tree: LabelTree,
    document: Document,
    answer_for: Callable[[Document], Review],
    spared: Collection[int] = (),
) -> list[tuple[Document, Review]]:
    """The document with its answer, and then each copy that the answer covers. Those `spared` get their own."""
    answers = [(document, answer_for(document))]
    is_skip = answers[0][1].state is State.SKIPPED
    unseen = [unindexed(documents.c.state == State.UNSEEN)] * is_skip
    for copy in _read(connection, _copies_of(document.id), ~_IS_AWAY, *unseen):
        if copy.id not in spared and follows(copy, document, answer := answer_for(copy), tree):
            answers.append((copy, answer))
    return as_one_answer(answers)


def _copies_of(document_id: int) -> Select[int]:
    key = select(documents.c.copy_key).where(documents.c.id == document_id).correlate(None).scalar_subquery()
    return select(documents.c.id).where(documents.c.copy_key == key, documents.c.id != document_id, PRESENT_BY_ID)


def _read(connection: Connection, ids: Select[int], *conditions: ColumnElement[bool]) -> Iterator[Document]:
    for some in chunks(connection.scalars(ids.where(*conditions)).all()):
        yield from read_documents(connection, documents.c.id.in_(some))
