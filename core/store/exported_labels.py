"""The labels that each document has had in the tables given back, so that an import can tell a person's corrections."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from rubricator.core.domain.labels import LabelPath, path_key
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.store.id_arrays import among
from rubricator.core.store.rows import text_hash
from rubricator.core.store.schema import exported_labels


class ExportedLabels(NamedTuple):
    document_id: int
    digest: int
    by_people: bool
    newest_label_id: int  # the newest label when it was first shown so


def digest_of_labels(paths: Iterable[LabelPath]) -> int:
    return text_hash(repr(sorted(set(map(path_key, paths)))))


def digest_of_sentiment(path: LabelPath, sentiment: Sentiment, by_people: bool) -> int:
    """Each sentiment that a table shows is noted like a set of labels, under a digest that no such set has."""
    return text_hash(repr((path_key(path), sentiment.value, by_people)))


def note_exported(connection: Connection, rows: Sequence[ExportedLabels]) -> None:
    if rows:
        statement = insert(exported_labels)
        again = statement.on_conflict_do_update(set_={"by_people": statement.excluded.by_people})
        connection.execute(again, [row._asdict() for row in rows])


def read_exported(connection: Connection, document_ids: Sequence[int]) -> dict[int, dict[int, ExportedLabels]]:
    """By document, and by digest."""
    found: dict[int, dict[int, ExportedLabels]] = defaultdict(dict)
    for row in connection.execute(select(exported_labels).where(among(exported_labels.c.document_id, document_ids))):
        found[row.document_id][row.digest] = ExportedLabels(*row)
    return found


def exported_digests(connection: Connection) -> set[int]:
    return set(connection.scalars(select(exported_labels.c.digest).distinct()))
