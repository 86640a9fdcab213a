"""A filter as SQL."""

import json
from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, and_, cast, exists, func, select
from sqlalchemy.types import Float

from rubricator.core.documents import State
from rubricator.core.filters import Filter, Order, Show
from rubricator.core.labels import LabelTree
from rubricator.core.store.rows import PRESENT_BY_ID, read_tree, stands
from rubricator.core.store.schema import (
    decisions,
    documents,
    labels,
    machine_labels,
    marks,
    predictions,
    reviews,
    suggestions,
)
from rubricator.core.store.search import contains, found_by

_ID = documents.c.id
_OWN_YES = and_(stands(decisions), decisions.c.value == "yes")


def matching_ids(connection: Connection, wanted: Filter) -> list[int]:
    """Everything but `like`, which is no job for SQL. Documents with nothing to sort by come last."""
    keys = [(key.desc() if wanted.descending else key.asc()).nulls_last() for key in _sort_keys(wanted)]
    query = select(_ID).where(PRESENT_BY_ID, *_conditions(wanted, read_tree(connection)))
    return list(connection.scalars(query.order_by(*keys, _ID.desc() if wanted.descending and not keys else _ID)))


def _conditions(wanted: Filter, tree: LabelTree) -> Iterator[ColumnElement[bool]]:
    if wanted.search.strip():
        yield _ID.in_(found_by(wanted.search))
    if wanted.only is not None:
        yield _ID.in_(select(func.json_each(json.dumps(wanted.only)).table_valued("value").c.value))
    if wanted.show != Show.ALL:
        yield _shown(Show(wanted.show))
    if wanted.label is not None:
        carriers = select(*decisions.c["document_id", "annotator"]).where(
            decisions.c.value == "yes", decisions.c.label_id.in_(_branch(tree, wanted.label))
        )
        found = carriers.subquery()
        yield _ID.in_(select(found.c.document_id).join(documents, stands(found)))
    if wanted.suggested is not None:
        branch = _branch(tree, wanted.suggested)
        known_as = [*branch, *(gone for gone in tree.heirs if tree.successor(gone) in branch)]
        yield _ID.in_(select(suggestions.c.document_id).where(suggestions.c.label_id.in_(known_as)))
    if (wanted.least_confidence, wanted.most_confidence) != (0, 1):
        within = predictions.c.confidence.between(wanted.least_confidence, wanted.most_confidence)
        yield _ID.in_(select(predictions.c.document_id).where(within))
    if wanted.column is not None and (wanted.value or wanted.whole_value):
        cell, value = func.coalesce(_cell(wanted.column), ""), wanted.value.strip()
        yield func.casefold(func.trim(cell)) == value.casefold() if wanted.whole_value else contains(cell, value)


def _branch(tree: LabelTree, label_id: int) -> frozenset[int]:
    return tree.branch(successor) if (successor := tree.successor(label_id)) else frozenset()


def _shown(show: Show) -> ColumnElement[bool]:
    reviewed = documents.c.state == State.REVIEWED
    match show:
        case Show.OPEN:
            return and_(documents.c.state == State.UNSEEN, _ID.not_in(select(machine_labels.c.document_id)))
        case Show.MACHINE:
            return _ID.in_(select(machine_labels.c.document_id))
        case Show.NO_LABEL:
            return and_(reviewed, ~exists().where(_OWN_YES))
        case Show.RANDOM:
            return and_(reviewed, exists().where(stands(reviews), reviews.c.drawn_at_random))
        case Show.FLAGGED:
            return _ID.in_(select(marks.c.document_id).where(marks.c.flagged))
        case Show.NOTED:
            return _ID.in_(select(marks.c.document_id).where(marks.c.note != ""))
        case Show.DUPLICATES:
            other = documents.alias()
            return exists().where(other.c.text_hash == documents.c.text_hash, other.c.id != _ID, ~other.c.removed)
    return documents.c.state == show.value


def _sort_keys(wanted: Filter) -> list[ColumnElement[Any]]:
    def first_name(of: Select[Any]) -> ColumnElement[Any]:
        return of.limit(1).scalar_subquery()

    name = func.casefold(labels.c.name)
    match wanted.order:
        case Order.TEXT:
            return [func.casefold(func.substr(documents.c.text, 1, 100))]
        case Order.STATE:
            return [documents.c.state]
        case Order.LABELS:
            return [first_name(select(name).join(decisions).where(_OWN_YES).order_by(labels.c.id))]
        case Order.SUGGESTION:
            own = and_(suggestions.c.document_id == _ID, suggestions.c.label_id == labels.c.id)
            return [first_name(select(name).where(own).order_by(suggestions.c.score.desc()))]
        case Order.CONFIDENCE:
            return [select(predictions.c.confidence).where(predictions.c.document_id == _ID).scalar_subquery()]
        case Order.COLUMN if wanted.order_column is not None:
            cell = func.nullif(_cell(wanted.order_column), "")
            return [cast(cell, Float), func.casefold(cell)]  # numbers from a CSV file are text, and 9 precedes 10
    return [documents.c.text_hash] if wanted.show == Show.DUPLICATES else []


def _cell(column: str) -> ColumnElement[str]:
    """Through json_each, because a JSON path cannot hold every name."""
    each = func.json_each(documents.c.meta).table_valued("key", "value", "type")
    as_written = func.iif(each.c.type.in_(["true", "false"]), each.c.type, cast(each.c.value, Text))
    return select(as_written).where(each.c.key == column).scalar_subquery()
