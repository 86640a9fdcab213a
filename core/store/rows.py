"""Reading the tables into the product's own types, inside a transaction that the caller holds."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Table,
    and_,
    bindparam,
    exists,
    false,
    func,
    select,
    text,
    true,
)
from sqlalchemy.dialects.sqlite import insert

from rubricator.core.domain.disputes import answers_in_play, disputed_labels
from rubricator.core.domain.documents import Document, MachineAnswer, Origin, Review, State
from rubricator.core.domain.labels import Label, LabelTree
from rubricator.core.store.database import chunks
from rubricator.core.store.question_scope import of_question, question_of
from rubricator.core.store.schema import (
    decisions,
    documents,
    label_replacements,
    labels,
    machine_answers,
    machine_labels,
    marks,
    reviews,
    settings,
)
from rubricator.core.store.setting_names import stored_key

LONG_BYTES = 30  # of UTF-8; two people seldom write a longer text alike
# Both mean the current question's documents.
PRESENT = (documents.c.removed == false()) & of_question(documents)
# The same, written so that SQLite walks the ids and does not sort the whole of the queue's index.
PRESENT_BY_ID = text("(NOT removed AND +documents.question_id = current_question())")
SET_ASIDE = (documents.c.set_aside == true()) & of_question(documents)
DELETED = documents.c.removed & ~documents.c.set_aside


_SETTING = select(settings.c.value).where(settings.c.key == bindparam("key"))  # built once, since every edit reads some
_WHOLE_TREE = select(
    select(func.json_group_array(func.json_array(*(labels.c[each.name] for each in fields(Label)))))
    .where(of_question(labels))
    .scalar_subquery(),
    select(func.json_group_array(func.json_array(*label_replacements.c))).scalar_subquery(),
)


def unindexed(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """So that SQLite goes by the query's other conditions, and walks no index of a million rows for this one."""
    return func.iif(condition, 1, 0) == 1


def of_effective_review(rows: FromClause) -> ColumnElement[bool]:
    """Joins reviews or decisions to their document, if they are those of its effective review."""
    return and_(documents.c.id == rows.c.document_id, documents.c.annotator == rows.c.annotator)


def of_own_document(rows: Table) -> ColumnElement[bool]:
    """For a table of what documents have: the rows of the current question's, deleted ones too."""
    return exists().where(documents.c.id == rows.c.document_id, of_question(documents)).correlate(rows)


def read_setting(connection: Connection, key: str) -> Any:
    return connection.scalar(_SETTING, {"key": stored_key(key, question_of(connection))})


def write_setting(connection: Connection, key: str, value: Any) -> None:
    statement = insert(settings).values(key=stored_key(key, question_of(connection)), value=value)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["key"], set_={"value": statement.excluded.value})
    )


def read_tree(connection: Connection) -> LabelTree:
    """Most reads need it and it seldom changes, so it comes as one row, and is built again only if that differs."""
    return _tree_from(*connection.execute(_WHOLE_TREE).one())


@lru_cache(maxsize=16)
def _tree_from(labels_json: str, replacements_json: str) -> LabelTree:
    return LabelTree((Label(*row) for row in json.loads(labels_json)), dict(json.loads(replacements_json)))


def read_reviews(connection: Connection, document_ids: Sequence[int]) -> dict[tuple[int, str], Review]:
    """Every annotator's review of these documents, by document and annotator."""
    found = {}
    for some in chunks(document_ids):
        decided: dict[tuple[int, str, str], set[int]] = defaultdict(set)
        for row in connection.execute(select(decisions).where(decisions.c.document_id.in_(some))):
            decided[row.document_id, row.annotator, row.value].add(row.label_id)
            if row.in_bulk:
                decided[row.document_id, row.annotator, "in_bulk"].add(row.label_id)
        for row in connection.execute(select(reviews).where(reviews.c.document_id.in_(some))):
            key = (row.document_id, row.annotator)
            yes, no, unknown = (frozenset(decided[*key, value]) for value in ("yes", "no", "unknown"))
            found[key] = Review(
                row.annotator,
                State(row.state),
                Origin(row.origin),
                row.entry_id,
                row.newest_label_id,
                yes,
                no,
                unknown,
                row.drawn_at_random,
                row.came_labelled,
                row.made_at,
                row.merged,
                frozenset(decided[*key, "in_bulk"]),
            )
    return found


def by_document(found: Mapping[tuple[int, str], Review]) -> dict[int, list[Review]]:
    grouped = defaultdict(list)
    for (document_id, _), review in found.items():
        grouped[document_id].append(review)
    return grouped


def read_disputes(
    connection: Connection, effective: Mapping[int, str], found: Mapping[tuple[int, str], Review]
) -> dict[int, tuple[tuple[Review, ...], frozenset[int]]]:
    """For those of the documents that have one, the answers in play and the labels that they differ on."""
    several = {each: all_of for each, all_of in by_document(found).items() if len(all_of) > 1 and each in effective}
    tree = read_tree(connection) if several else LabelTree()
    in_play = {each: answers_in_play(found.get((each, effective[each])), all_of) for each, all_of in several.items()}
    return {each: (tuple(answers), ids) for each, answers in in_play.items() if (ids := disputed_labels(answers, tree))}


def read_machine_answers(connection: Connection, document_ids: Sequence[int]) -> dict[int, MachineAnswer]:
    query = select(machine_answers.c.document_id, machine_answers.c.newest_label_id, machine_labels.c.label_id)
    query = query.outerjoin(machine_labels, machine_labels.c.document_id == machine_answers.c.document_id)
    given: dict[tuple[int, int], set[int]] = defaultdict(set)
    for some in chunks(document_ids):
        rows = connection.execute(query.where(machine_answers.c.document_id.in_(some)))
        for document_id, newest_label_id, label_id in rows:
            given[document_id, newest_label_id].update(filter(None, [label_id]))
    return {each: MachineAnswer(frozenset(ids), newest_label_id) for (each, newest_label_id), ids in given.items()}


def read_documents(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None, deleted_too: bool = False
) -> list[Document]:
    query = select(documents, marks.c.flagged, marks.c.note).outerjoin(marks).where(*conditions)
    query = query if deleted_too else query.where(PRESENT_BY_ID)
    rows = connection.execute(query.order_by(documents.c.id).limit(limit)).all()
    reviewed = read_reviews(connection, [row.id for row in rows if row.annotator is not None])
    by_machine = read_machine_answers(connection, [row.id for row in rows])
    disputes = read_disputes(connection, {row.id: row.annotator for row in rows}, reviewed)
    return [
        Document(
            row.id,
            row.external_id,
            row.text,
            row.meta,
            reviewed.get((row.id, row.annotator)),
            by_machine.get(row.id),
            bool(row.flagged),
            row.note or "",
            *disputes.get(row.id, ((), frozenset())),
            is_set_aside=row.set_aside,
        )
        for row in rows
    ]


def next_id(connection: Connection, table: Table) -> int:
    """An id that the table has never used, so that nothing that remembers a deleted row mistakes a new one for it."""
    used = connection.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name})
    return int(used or 0) + 1


def is_long(text: str) -> bool:
    return len(text) >= LONG_BYTES or len(text.encode()) >= LONG_BYTES


def text_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
