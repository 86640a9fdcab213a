"""The whole project's ids, labels and columns as arrays, for counting a million documents in a second."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from rubricator.core.documents import State
from rubricator.core.store.cells import cell, column_number
from rubricator.core.store.database import Database
from rubricator.core.store.id_arrays import Ids, among, id_array, parse_ids
from rubricator.core.store.rows import PRESENT, stands
from rubricator.core.store.schema import cells, decisions, documents, machine_labels, predictions, reviews, suggestions

_SEPARATOR = "\x1f"
_LABEL_IDS = 2**24  # a document's id and a label's travel as one number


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
        with self._database.read() as connection:
            ids = id_array(connection, select(documents.c.id).where(PRESENT, documents.c.state.in_(states)))
        return np.sort(ids, kind="stable")  # which is quick for a few runs that are in order

    def answers(self) -> Pairs:
        """The labels that people gave. Only documents that several people answered are looked up one by one."""
        several = select(reviews.c.document_id).group_by(reviews.c.document_id).having(func.count() > 1)
        overruled = decisions.c.document_id.in_(several) & ~select(documents.c.id).where(stands(decisions)).exists()
        with self._database.read() as connection:
            given = _pairs(connection, *decisions.c["document_id", "label_id"], decisions.c.value == "yes", ~overruled)
        return given.among(self.ids(State.REVIEWED))

    def machine_labels(self, document_ids: Ids | None = None) -> Pairs:
        """Without `document_ids`, those of deleted and finished documents are included."""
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
        with self._database.read() as connection:
            return id_array(connection, query.where(predictions.c.model_id.concat("") == model_id))  # not by its index

    def column(self, name: str, *, to_the_hour: bool = False) -> tuple[Ids, list[str]]:
        """The documents that have a value, and those values as the index has them.

        `to_the_hour` cuts times short, unless a year follows, so that far fewer values differ.
        """
        value: ColumnElement[str] = cells.c.folded
        if to_the_hour:
            colon = func.instr(value, ":")
            is_cut = (colon > 0) & ~value.op("GLOB", is_comparison=True)("*:* [12][0-9][0-9][0-9]")
            value = func.iif(is_cut, func.substr(value, 1, colon).concat("00"), value)
        with self._database.read() as connection:
            values = func.group_concat(func.replace(value, _SEPARATOR, " "), _SEPARATOR)
            query = select(func.group_concat(cells.c.document_id), values)
            ids, joined = connection.execute(query.where(cells.c.column_id == column_number(connection, name))).one()
        return parse_ids(ids), joined.split(_SEPARATOR) if ids else []

    def whole_values(self, name: str, document_ids: Ids | Sequence[int]) -> dict[int, str]:
        query = select(documents.c.id, func.coalesce(cell(name), "")).where(among(documents.c.id, document_ids))
        with self._database.read() as connection:
            return dict(connection.execute(query).all())

    def some_values(self, name: str, limit: int) -> list[str]:
        """From both ends of the column's order, as the index has them."""
        with self._database.read() as connection:
            query = select(cells.c.folded).where(cells.c.column_id == column_number(connection, name)).limit(limit // 2)
            ends = (query.order_by(cells.c.number), query.order_by(cells.c.number.desc()))
            return [value for end in ends for value in connection.scalars(end)]


def _pairs(
    connection: Connection, document: ColumnElement[int], label: ColumnElement[int], *conditions: ColumnElement[bool]
) -> Pairs:
    return Pairs(*np.divmod(id_array(connection, select(document * _LABEL_IDS + label).where(*conditions)), _LABEL_IDS))
