"""The sentiment of each label of each document: which of people's counts, and the machine's beside it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, exists, func, select

from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.store.current_labels import LabelledBy, current_labels
from rubricator.core.store.database import Database
from rubricator.core.store.given_sentiments import read_given
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.machine_sentiments import Chances, MachineSentiments, read_chances
from rubricator.core.store.pair_keys import joined, parted
from rubricator.core.store.rows import PRESENT_BY_ID, read_tree
from rubricator.core.store.schema import documents, machine_sentiments, sentiments
from rubricator.core.store.sentiment_edits import give_sentiments

SENTIMENT_ON = "sentiment"  # a setting
SENTIMENT_FIT = "sentiment_fit"  # a setting: a digest of what the model learned from, once all chances are its own


@dataclass(frozen=True, eq=False)
class SentimentArrays:
    """A row for each most specific label of each present document, in order of document and label."""

    documents: Ids
    labels: Ids
    labelled_by: NDArray[np.int8]  # a `LabelledBy`: whose the label is
    given: NDArray[np.int8]  # a person's sentiment, as a place in SENTIMENTS, or -1
    drawn_at_random: NDArray[np.bool_]  # never for a copy that only follows another document
    chances: Chances  # the machine's; where a person answered, those of a fit that had not seen the answer
    bases: Ids  # what each reading rests on; 0 where there is none, and then any chances were imported

    def __len__(self) -> int:
        return len(self.documents)

    @property
    def keys(self) -> Ids:
        return joined(self.documents, self.labels)

    @property
    def by_machine(self) -> NDArray[np.int8]:
        """The likeliest sentiment, in the form of `given`."""
        return np.where(np.isnan(self.chances[:, 0]), -1, self.chances.argmax(axis=1)).astype(np.int8)


@dataclass(frozen=True)
class LabelSentiment:
    given: Sentiment | None = None
    by_machine: Sentiment | None = None
    drawn_at_random: bool = False
    labelled_by: LabelledBy = LabelledBy.PERSON


class SentimentStore:
    def __init__(self, database: Database, annotator: str) -> None:
        self._database, self._annotator = database, annotator
        self.machine = MachineSentiments(database)

    def give(
        self, document_id: int, by_label: Mapping[int, Sentiment | None], *, drawn_at_random: Collection[int] = ()
    ) -> None:
        """A person's, which the copies follow. Each counts while the document has its label. None takes one away."""
        with self._database.write() as connection:
            give_sentiments(connection, self._annotator, document_id, by_label, drawn_at_random)

    def any(self) -> bool:
        """Whether a person or the machine has given one."""
        with self._database.read() as connection:
            own = [label.id for label in read_tree(connection)]
            by_machine = exists().where(machine_sentiments.c.label_id.in_(own), machine_sentiments.c.chances != 0)
            return bool(connection.scalar(select(exists().where(sentiments.c.label_id.in_(own)) | by_machine)))

    def arrays(self, document_ids: Sequence[int] | None = None) -> SentimentArrays:
        """Of those documents, or of all. An open document's suggested labels are among them."""
        with self._database.read() as connection:
            return read_arrays(connection, document_ids)

    def of_documents(self, document_ids: Sequence[int] | None) -> dict[int, dict[int, LabelSentiment]]:
        """The same by document and label."""
        return by_label(self.arrays(document_ids))

    def of_labels(self, document_id: int, label_ids: Collection[int]) -> SentimentArrays:
        """As if the document had those labels, such as ticks that are not confirmed yet."""
        return self.of_pairs(joined(document_id, np.array(list(label_ids), np.int64)))

    def of_pairs(self, keys: Ids) -> SentimentArrays:
        """The same for any pair keys."""
        labelled_by, document_ids = np.full(len(keys), LabelledBy.PERSON, np.int8), np.unique(parted(keys)[0]).tolist()
        with self._database.read() as connection:
            return _arrays_of(connection, np.sort(keys), labelled_by, document_ids)

    def count_checked(self) -> int:
        """Those that people gave to labels that were drawn at random."""
        query = (
            select(func.count())
            .select_from(documents)
            .join(sentiments)
            .where(PRESENT_BY_ID, sentiments.c.drawn_at_random)
        )
        with self._database.read() as connection:
            own = sentiments.c.label_id.in_([label.id for label in read_tree(connection)])
            return connection.scalar(query.where(own)) or 0

    def answered(self, limit: int) -> list[int]:
        """The documents in which people gave a sentiment: first those checked at random, and then the latest."""
        row = sentiments.c
        order = (func.max(row.drawn_at_random).desc(), func.max(row.entry_id).desc(), documents.c.text_hash)
        query = select(documents.c.id).join(sentiments).where(PRESENT_BY_ID).group_by(documents.c.id)
        with self._database.read() as connection:
            own = row.label_id.in_([label.id for label in read_tree(connection)])
            return list(connection.scalars(query.where(own).order_by(*order).limit(limit)))


def read_arrays(connection: Connection, document_ids: Sequence[int] | None) -> SentimentArrays:
    return _arrays_of(connection, *current_labels(connection, document_ids), document_ids)


def by_label(arrays: SentimentArrays) -> dict[int, dict[int, LabelSentiment]]:
    found: dict[int, dict[int, LabelSentiment]] = {}
    named = (*SENTIMENTS, None)
    columns = (
        arrays.documents,
        arrays.labels,
        arrays.given,
        arrays.by_machine,
        arrays.drawn_at_random,
        arrays.labelled_by,
    )
    for document_id, label_id, given, guess, drawn, whose in zip(*(each.tolist() for each in columns), strict=True):
        found.setdefault(document_id, {})[label_id] = LabelSentiment(
            named[given], named[guess], drawn, LabelledBy(whose)
        )
    return found


def _arrays_of(
    connection: Connection, keys: Ids, labelled_by: NDArray[np.int8], document_ids: Sequence[int] | None
) -> SentimentArrays:
    given = read_given(connection, keys, document_ids)
    return SentimentArrays(*parted(keys), labelled_by, *given, *read_chances(connection, keys, document_ids))
