"""One vector for each document that an encoder has read. They can be made again, so they are not journalled."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import LargeBinary, bindparam, exists, func, literal, select
from sqlalchemy.dialects.sqlite import insert

from rubricator.core.analysis.similarity import Vectors, unit
from rubricator.core.store.database import Database, chunks
from rubricator.core.store.id_arrays import Ids, among
from rubricator.core.store.question_scope import in_every_question
from rubricator.core.store.questions import further_questions
from rubricator.core.store.rows import PRESENT_BY_ID
from rubricator.core.store.sampling import shuffled_after, shuffled_head
from rubricator.core.store.schema import documents, vectors
from rubricator.core.store.source_rows import documents_of_rows, rows_of

_PAGE = 4000


class VectorStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, encoder: str, by_document: Mapping[int, Vectors]) -> None:
        """`encoder` is a fingerprint. Documents that were deleted meanwhile are passed over."""
        held = select(vectors.c.document_id).where(vectors.c.encoder == encoder)
        missing = by_document.keys() - set(self._database.scalars(held.where(vectors.c.document_id.in_(by_document))))
        if missing:
            row = select(documents.c.id, literal(encoder), bindparam("packed", type_=LargeBinary))
            statement = insert(vectors).from_select(list(vectors.c), row.where(documents.c.id == bindparam("subject")))
            with self._database.write() as connection:
                connection.execute(
                    statement.prefix_with("OR REPLACE"),
                    [{"subject": each, "packed": _pack(by_document[each])} for each in missing],
                )

    def borrow(self, encoder: str, document_ids: Sequence[int]) -> list[int]:
        """Gives those documents the vector that their text has in another question. Returns the ones that got one."""
        with self._database.read() as connection:
            if not further_questions(connection):
                return []
            rows = rows_of(connection, document_ids)
            own = documents_of_rows(connection, rows)
            beside = [
                pair for _ in in_every_question(connection) for pair in documents_of_rows(connection, rows).items()
            ]
            ids = among(documents.c.id, [each for _, each in beside])
            hashes: dict[int, int] = dict(connection.execute(select(*documents.c["id", "text_hash"]).where(ids)).all())
        lenders = self.many([each for _, each in beside], encoder)
        found = {
            own[row]: lenders[each]
            for row, each in beside
            if each in lenders and row in own and hashes[each] == hashes[own[row]]
        }
        self.save(encoder, found)
        return list(found)

    def encoder_of(self, document_id: int) -> str | None:
        return self._database.scalar(select(vectors.c.encoder).where(vectors.c.document_id == document_id))

    def missing(self, encoder: str, *, after: int = 0, limit: int) -> list[int]:
        """Documents with no vector from that encoder, in the shuffled order that scoring also follows."""
        has_one = exists().where(vectors.c.document_id == documents.c.id, vectors.c.encoder == encoder)
        with self._database.read() as connection:
            return shuffled_after(connection, after, limit, ~has_one)

    def count(self, encoder: str) -> int:
        query = select(func.count()).select_from(vectors).join(documents).where(vectors.c.encoder == encoder)
        return self._database.scalar(query.where(PRESENT_BY_ID)) or 0

    def sample(self, limit: int) -> list[int]:
        """The head of that shuffled order, as far as any encoder has read it."""
        with self._database.read() as connection:
            return shuffled_head(connection, limit, None, vectors)

    def encoded(self) -> Ids:
        """By any encoder, in any question."""
        return self._database.ids(select(vectors.c.document_id))

    def encoded_among(self, document_ids: Ids) -> Ids:
        return self._database.ids(select(vectors.c.document_id).where(among(vectors.c.document_id, document_ids)))

    def pages(self, document_ids: Sequence[int], encoder: str | None) -> Iterator[tuple[list[int], Vectors]]:
        """The ids that have a vector from that encoder, and their unit vectors."""
        query = select(*vectors.c["document_id", "vector"]).where(vectors.c.encoder == encoder)
        for some in chunks(document_ids, _PAGE):
            rows = self._database.rows(query.where(vectors.c.document_id.in_(some)))
            if rows:
                packed: NDArray[np.int8] = np.frombuffer(b"".join(row.vector for row in rows), np.int8)
                yield [row.document_id for row in rows], unit(packed.reshape(len(rows), -1).astype(np.float32))

    def many(self, document_ids: Sequence[int], encoder: str | None) -> dict[int, Vectors]:
        pages = self.pages(document_ids, encoder)
        return {each: vector for ids, matrix in pages for each, vector in zip(ids, matrix, strict=True)}


def _pack(vector: Vectors) -> bytes:
    return bytes(np.rint(vector * 127 / max(np.abs(vector).max(), 1e-12)).astype(np.int8).tobytes())
