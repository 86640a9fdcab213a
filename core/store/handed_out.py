"""The documents that are with colleagues: handed out in a share, not yet answered, and not taken back."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select

from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.documents import State
from rubricator.core.store.counters import read_counters
from rubricator.core.store.database import Database, chunks, record
from rubricator.core.store.id_arrays import Ids, among, id_array
from rubricator.core.store.rows import PRESENT_BY_ID, of_own_document
from rubricator.core.store.schema import documents, handed_out, machine_answers, reviews

_NEGLIGIBLE = 0.01  # of the unreviewed documents; leaving so few out cannot move a proportion by more than that
_ID = handed_out.c.document_id
_IS_AWAITED = exists().where(documents.c.id == _ID, PRESENT_BY_ID) & ~exists().where(reviews.c.document_id == _ID)


class HandedOut:
    """A record outlives its answer, so that a document whose answer is withdrawn is with its colleague again."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, *, only_open: bool = False) -> Ids:
        """In ascending order. With `only_open`, those that no model has answered."""
        is_open = [~exists().where(machine_answers.c.document_id == _ID)] if only_open else []
        with self._database.read() as connection:
            return _awaited(connection, *is_open)

    def without(self, document_ids: Sequence[int]) -> list[int]:
        """Those of the documents that are not with a colleague, in the same order."""
        with self._database.read() as connection:
            away = set(_awaited(connection, among(_ID, document_ids)).tolist())
        return [each for each in document_ids if each not in away]

    def by_colleague(self) -> dict[str, int]:
        """An earlier format kept no names, and its documents are under the empty one."""
        query = select(handed_out.c.annotator, func.count()).where(_IS_AWAITED).group_by(handed_out.c.annotator)
        return dict(self._database.rows(query))

    def record_count(self) -> int:
        """It is quick, and changes when documents are handed out or taken back."""
        return self._database.scalar(select(func.count()).select_from(handed_out)) or 0

    def leaves_random_sample(self) -> bool:
        """Whether the unreviewed documents that are still here stand for all unreviewed ones."""
        with self._database.read() as connection:
            picked = _awaited(connection, ~handed_out.c.drawn_from_all)
            return len(picked) <= _NEGLIGIBLE * read_counters(connection)[State.UNSEEN]

    def add(self, shares: Mapping[str, Iterable[int]], *, drawn_from_all: bool) -> None:
        rows = [(document_id, name, drawn_from_all) for name, ids in shares.items() for document_id in ids]
        with self._database.write() as connection:
            for some in chunks(rows, 5000):
                values = [dict(zip(handed_out.c.keys(), row, strict=True)) for row in some]
                connection.execute(insert(handed_out).prefix_with("OR REPLACE"), values)
            record(connection, ChangeSet(many_documents=True, settings=True))

    def take_back(self, people: Collection[str]) -> int:
        """From everyone, if nobody is named. Returns how many documents are no longer with any colleague."""
        with self._database.write() as connection:
            before, theirs = len(_awaited(connection)), [handed_out.c.annotator.in_(people)] if people else []
            connection.execute(delete(handed_out).where(of_own_document(handed_out), *theirs))
            record(connection, ChangeSet(many_documents=True, settings=True))
            return before - len(_awaited(connection))


def _awaited(connection: Connection, *conditions: ColumnElement[bool]) -> Ids:
    return np.unique(id_array(connection, select(_ID).where(*conditions, _IS_AWAITED)))
