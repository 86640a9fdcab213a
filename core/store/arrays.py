"""The whole project's ids, labels and columns as arrays, for counting a million documents in a second."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from rubricator.core.domain.deciders import Status
from rubricator.core.domain.documents import State
from rubricator.core.store.cells import cell
from rubricator.core.store.column_values import ColumnValues, column_values, sample_values
from rubricator.core.store.database import Database
from rubricator.core.store.id_arrays import Ids, among, id_array
from rubricator.core.store.pair_keys import key_column, parted
from rubricator.core.store.rows import PRESENT, of_effective_review
from rubricator.core.store.schema import decisions, documents, machine_labels, predictions, reviews, suggestions
from rubricator.core.store.statuses import ids_having


@dataclass(frozen=True)
class Pairs:
    documents: Ids
    labels: Ids

    def among(self, document_ids: Ids) -> "Pairs":
        kept = np.isin(self.documents, document_ids, kind="table")
        return Pairs(self.documents[kept], self.labels[kept])


class ArrayQueries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self, *states: State) -> Ids:
        """In ascending order."""
        ids = self._database.ids(select(documents.c.id).where(PRESENT, documents.c.state.in_(states)))
        return np.sort(ids, kind="stable")  # which is quick for a few runs that are in order

    def having(self, wanted: Status, but_not: Status = Status(0)) -> Ids:  # noqa: B008 (it cannot change)
        """In ascending order, and of the documents that have some decision."""
        with self._database.read() as connection:
            ids = id_array(connection, ids_having(wanted, but_not))
            removed = id_array(connection, select(documents.c.id).where(documents.c.removed))
        return np.sort(ids[~np.isin(ids, removed)], kind="stable")

    def unfinished(self) -> Ids:
        """Those in which people have left some label open, in ascending order."""
        return np.union1d(self.ids(State.UNSEEN, State.SKIPPED), self.having(Status.UNFINISHED | Status.UNKNOWN))

    def answers(self) -> Pairs:
        """The labels that people gave. Only documents that several people answered are looked up one by one."""
        several = select(reviews.c.document_id).group_by(reviews.c.document_id).having(func.count() > 1)
        overruled = (
            decisions.c.document_id.in_(several)
            & ~select(documents.c.id).where(of_effective_review(decisions)).exists()
        )
        with self._database.read() as connection:
            given = _pairs(connection, *decisions.c["document_id", "label_id"], decisions.c.value == "yes", ~overruled)
        return given.among(self.ids(State.REVIEWED))

    def machine_labels(self, document_ids: Ids | None = None) -> Pairs:
        """Without `document_ids`, those of deleted documents are included."""
        chosen = () if document_ids is None else (among(machine_labels.c.document_id, document_ids),)
        with self._database.read() as connection:
            return _pairs(connection, *machine_labels.c, *chosen)

    def suggestions(self, document_ids: Ids) -> Pairs:
        """With the labels as their model knew them."""
        with self._database.read() as connection:
            return _pairs(
                connection, *suggestions.c["document_id", "label_id"], among(suggestions.c.document_id, document_ids)
            )

    def scored_by(self, model_id: str, document_ids: Ids) -> Ids:
        query = select(predictions.c.document_id).where(among(predictions.c.document_id, document_ids))
        return self._database.ids(query.where(predictions.c.model_id.concat("") == model_id))  # not by its index

    def copies(self) -> tuple[Ids, Ids]:
        """The documents that have copies, and for each the first of them."""
        key, own = documents.c.copy_key, documents.alias()
        several = select(key, func.min(documents.c.id).label("first")).group_by(key).having(func.count() > 1).subquery()
        pairs = select(own.c.id * 2**32 + several.c.first).join_from(several, own, own.c.copy_key == several.c.copy_key)
        ids, firsts = np.divmod(self._database.ids(pairs), 2**32)
        return ids, firsts

    def column(self, name: str, *, as_dates: bool = False) -> ColumnValues:
        with self._database.read() as connection:
            return column_values(connection, name, as_dates=as_dates)

    def whole_values(self, name: str, document_ids: Ids | Sequence[int]) -> dict[int, str]:
        query = select(documents.c.id, func.coalesce(cell(name), "")).where(among(documents.c.id, document_ids))
        return dict(self._database.rows(query))

    def some_values(self, name: str) -> list[str]:
        with self._database.read() as connection:
            return sample_values(connection, name)


def _pairs(
    connection: Connection, document: ColumnElement[int], label: ColumnElement[int], *conditions: ColumnElement[bool]
) -> Pairs:
    return Pairs(*parted(id_array(connection, select(key_column(document, label)).where(*conditions))))
