"""Putting documents in a filter's order. Every order follows an index, so its first rows come at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, case, exists, select

from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import Filter, Order, Show
from rubricator.core.domain.labels import LabelTree
from rubricator.core.store.cells import TEXT_COLUMN, column_number
from rubricator.core.store.id_arrays import FEW, Ids, among, id_array, without_repeats
from rubricator.core.store.rows import PRESENT, of_effective_review, unindexed
from rubricator.core.store.schema import cells, decisions, documents, machine_labels, predictions, suggestions


@dataclass(frozen=True)
class _Sorting:
    """By the place of `group` in `ranking`, and then by the keys. A document that has no row comes last."""

    ids: ColumnElement[int]
    keys: Sequence[ColumnElement[Any]] = ()
    group: ColumnElement[Any] | None = None
    ranking: Sequence[Any] = ()
    conditions: Sequence[ColumnElement[bool]] = ()


class Ordering:
    def __init__(self, connection: Connection, wanted: Filter, tree: LabelTree) -> None:
        self._connection, self._descending = connection, wanted.descending
        self._sorting = _sorting(connection, wanted, tree)

    def first(self, count: int) -> Ids:
        """Of all documents, deleted ones too."""
        backwards = self._descending and not self._sorting
        by_id = select(documents.c.id).order_by(documents.c.id.desc() if backwards else documents.c.id)
        found = self._walk(self._sorting, count) if self._sorting else np.zeros(0, np.int64)
        rest = id_array(self._connection, by_id.limit(count)) if len(found) < count else found[:0]
        return without_repeats(np.concatenate([found, rest]))

    def arrange(self, ids: Ids) -> Ids:
        """They come in ascending order."""
        if not self._sorting:
            return ids[::-1] if self._descending else ids
        found = self._look_up(self._sorting, ids) if len(ids) <= FEW else self._walk(self._sorting, None)
        found = without_repeats(found[np.isin(found, ids)])
        return np.concatenate([found, ids[~np.isin(ids, found)]])

    def _walk(self, sorting: _Sorting, limit: int | None) -> Ids:
        rows = select(sorting.ids).where(*sorting.conditions).order_by(*self._keys(sorting))
        runs = (
            [rows] if sorting.group is None else (rows.where(sorting.group == each) for each in self._ranking(sorting))
        )
        parts = [np.zeros(0, np.int64)]
        for run in runs:
            parts.append(id_array(self._connection, run.limit(limit)))
            if limit and not (limit := limit - len(parts[-1])):
                break
        return np.concatenate(parts)

    def _look_up(self, sorting: _Sorting, ids: Ids) -> Ids:
        rows: Select[Any] = select(sorting.ids).where(among(sorting.ids, ids), *map(unindexed, sorting.conditions))
        if sorting.group is not None:
            place = case({each: place for place, each in enumerate(self._ranking(sorting))}, value=sorting.group)
            rows = rows.where(place.is_not(None)).order_by(place)
        return id_array(self._connection, rows.order_by(*self._keys(sorting)))

    def _ranking(self, sorting: _Sorting) -> Sequence[Any]:
        return sorting.ranking[::-1] if self._descending else sorting.ranking

    def _keys(self, sorting: _Sorting) -> list[ColumnElement[Any]]:
        return [key.desc() if self._descending and sorting.keys else key for key in (*sorting.keys, sorting.ids)]


def _sorting(connection: Connection, wanted: Filter, tree: LabelTree) -> _Sorting | None:
    by_name = [label.id for label in sorted(tree, key=lambda label: label.name.casefold())]
    match wanted.order:
        case Order.TEXT | Order.COLUMN if wanted.order == Order.TEXT or wanted.order_column is not None:
            column = TEXT_COLUMN if wanted.order == Order.TEXT else column_number(connection, wanted.order_column or "")
            return _Sorting(cells.c.document_id, (cells.c.number, cells.c.folded), cells.c.column_id, [column])
        case Order.STATE:
            return _Sorting(documents.c.id, (), documents.c.state, sorted(State), [PRESENT])
        case Order.LABELS if tree:
            effective = exists().where(of_effective_review(decisions)).correlate(decisions)
            given = select(*decisions.c["document_id", "label_id"]).where(decisions.c.value == "yes", effective)
            rows = (given if wanted.people_only else given.union_all(select(machine_labels))).subquery()
            return _Sorting(rows.c.document_id, (), rows.c.label_id, by_name)
        case Order.SUGGESTION if tree:
            other = suggestions.alias()
            surest = ~exists().where(
                other.c.document_id == suggestions.c.document_id, other.c.score > suggestions.c.score
            )
            return _Sorting(suggestions.c.document_id, (), suggestions.c.label_id, by_name, [surest])
        case Order.CONFIDENCE:
            confidence = predictions.c.confidence
            return _Sorting(predictions.c.document_id, [confidence], conditions=[confidence.is_not(None)])
    return _Sorting(documents.c.id, [documents.c.copy_key]) if wanted.show == Show.DUPLICATES else None
