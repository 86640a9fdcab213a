"""The machine's readings and chances. They can be made again, so they are not journalled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from rubricator.core.domain.sentiment import SENTIMENTS, Reading, Sentiment
from rubricator.core.store.database import Database
from rubricator.core.store.id_arrays import Ids, among, parse_ids
from rubricator.core.store.pair_keys import key_column, parted, places_in
from rubricator.core.store.rows import PRESENT_BY_ID, text_hash
from rubricator.core.store.schema import documents, machine_sentiments, sentiment_features

Chances = NDArray[np.float32]  # [pairs, sentiments], with NaN where there are none

_BITS = 15  # for each chance, so that the four are one integer, and a million come out of SQL in one string
_FULL = 2**_BITS - 1
_SHIFTS = _BITS * np.arange(len(SENTIMENTS), dtype=np.int64)
_FEATURE_TYPE = "<f2"
_READING_OF_COPY = """
SELECT text, features, clause_start, clause_end FROM documents
CROSS JOIN machine_sentiments AS said ON said.document_id = documents.id
CROSS JOIN sentiment_features USING (document_id, label_id)
WHERE copy_key = ? AND basis = ? LIMIT 1
"""


@dataclass(frozen=True)
class ReadPair:
    document_id: int
    label_id: int
    text: str
    basis: int  # names the reader, and the label as it was asked about
    reading: Reading


class MachineSentiments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, pairs: Sequence[ReadPair], chances: Chances | None = None) -> None:
        """A document whose text has changed meanwhile is passed over. With no chances, an imported sentiment stays."""
        ids, packed = [each.document_id for each in pairs], [0] * len(pairs) if chances is None else _packed(chances)
        with self._database.write() as connection:
            found = connection.execute(select(*documents.c["id", "text_hash"]).where(among(documents.c.id, ids)))
            hashes: dict[int, int] = dict(found.all())
            kept = [
                both
                for both in zip(pairs, packed, strict=True)
                if hashes.get(both[0].document_id) == text_hash(both[0].text)
            ]
            if kept:
                connection.exec_driver_sql(
                    "INSERT INTO machine_sentiments VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                    "basis = excluded.basis, clause_start = excluded.clause_start, clause_end = excluded.clause_end, "
                    "chances = iif(excluded.chances, excluded.chances, chances)",
                    [
                        (each.document_id, each.label_id, said, each.basis, *map(int, each.reading.clause))
                        for each, said in kept
                    ],
                )
                connection.exec_driver_sql(
                    "INSERT OR REPLACE INTO sentiment_features VALUES (?, ?, ?)",
                    [
                        (each.document_id, each.label_id, each.reading.features.astype(_FEATURE_TYPE).tobytes())
                        for each, _ in kept
                    ],
                )

    def save_chances(self, keys: Ids, chances: Chances) -> None:
        owners, labels = parted(keys)
        if rows := list(zip(_packed(chances), owners.tolist(), labels.tolist(), strict=True)):
            with self._database.write() as connection:
                statement = "UPDATE machine_sentiments SET chances = ? WHERE document_id = ? AND label_id = ?"
                connection.exec_driver_sql(statement, rows)

    def features(self, keys: Ids) -> dict[int, NDArray[np.float32]]:
        """By key, for those that were read."""
        key = key_column(*sentiment_features.c["document_id", "label_id"])
        of_documents = among(sentiment_features.c.document_id, np.unique(parted(keys)[0]))
        rows = self._database.rows(select(key, sentiment_features.c.features).where(of_documents, among(key, keys)))
        return {each: _unpacked(packed) for each, packed in rows}

    def documents(self, *, after: int, limit: int) -> list[int]:
        """That have a reading, in order."""
        owner = machine_sentiments.c.document_id
        query = select(owner).join(documents).where(owner > after, PRESENT_BY_ID).distinct()
        return self._database.scalars(query.order_by(owner).limit(limit))

    def pairs(self, document_ids: Sequence[int]) -> Ids:
        """The keys of all their readings, even of labels that they do not have now."""
        table = machine_sentiments.c
        return self._database.ids(
            select(key_column(table.document_id, table.label_id)).where(among(table.document_id, document_ids))
        )

    def reading_of_copy(self, copy_key: int, basis: int) -> tuple[str, Reading] | None:
        """With the text that it was made from. It may be another question's, with a label of the same name."""
        with self._database.read() as connection:
            row = connection.exec_driver_sql(_READING_OF_COPY, (copy_key, basis)).first()
        return (row.text, Reading(_unpacked(row.features), (row.clause_start, row.clause_end))) if row else None

    def clauses(self, document_ids: Sequence[int]) -> dict[tuple[int, int], tuple[int, int]]:
        """By document and label, the part of the text that speaks of the label."""
        query = select(*machine_sentiments.c["document_id", "label_id", "clause_start", "clause_end"])
        rows = self._database.rows(query.where(among(machine_sentiments.c.document_id, document_ids)))
        return {(each, label_id): (start, end) for each, label_id, start, end in rows if end > start}


def read_chances(connection: Connection, keys: Ids, document_ids: Sequence[int] | None) -> tuple[Chances, Ids]:
    """For those ordered keys, with the basis of each one's reading, or 0."""
    table = machine_sentiments.c
    query = select(*map(func.group_concat, (key_column(table.document_id, table.label_id), table.chances, table.basis)))
    query = query if document_ids is None else query.where(among(table.document_id, document_ids))
    stored, packed, bases = map(parse_ids, connection.execute(query).one())
    (places, found), aligned = places_in(keys, stored), np.zeros((2, len(keys)), np.int64)
    aligned[:, places] = packed[found], bases[found]
    parts = ((aligned[0, :, None] >> _SHIFTS) & _FULL).astype(np.float32)
    totals = parts.sum(axis=1, keepdims=True)
    return parts / np.where(totals > 0, totals, np.float32("nan")), aligned[1]


def import_machine_sentiments(connection: Connection, document_id: int, by_label: Mapping[int, Sentiment]) -> None:
    """A file gives no chances, so each stands as sure until a model here has its own."""
    sure = [(document_id, each, _FULL << _BITS * SENTIMENTS.index(said)) for each, said in by_label.items()]
    if sure:
        connection.exec_driver_sql(
            "INSERT INTO machine_sentiments VALUES (?, ?, ?, 0, 0, 0) "
            "ON CONFLICT DO UPDATE SET chances = excluded.chances WHERE NOT (chances AND basis)",
            sure,
        )


def _unpacked(features: bytes) -> NDArray[np.float32]:
    return np.frombuffer(features, _FEATURE_TYPE).astype(np.float32)


def _packed(chances: Chances) -> list[int]:
    return list((np.rint(np.nan_to_num(chances) * _FULL).astype(np.int64) << _SHIFTS).sum(axis=1).tolist())
