"""The labels that each document has now: people's, the machine's, and the suggested ones where it is open."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, exists, select

from rubricator.core.domain.deciders import Status, open_labels
from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.store.id_arrays import Ids, among, id_array
from rubricator.core.store.pair_keys import joined, key_column, parted
from rubricator.core.store.rows import PRESENT, PRESENT_BY_ID, of_effective_review, read_setting, read_tree
from rubricator.core.store.schema import decisions, documents, machine_answers, machine_labels, statuses, suggestions
from rubricator.core.store.statuses import having, reviews_alike

Pair = tuple[int, int]  # a document's id and a label's


class LabelledBy(IntEnum):
    PERSON = 0
    MACHINE = 1
    SUGGESTION = 2


def current_labels(connection: Connection, document_ids: Sequence[int] | None = None) -> tuple[Ids, NDArray[np.int8]]:
    """Of those documents or of all, as pair keys in ascending order, and whose each is. None implies another."""
    tree = read_tree(connection)

    def chosen(column: ColumnElement[int]) -> list[ColumnElement[bool]]:
        return [] if document_ids is None else [among(column, document_ids)]

    yeses = select(key_column(*decisions.c["document_id", "label_id"])).where(decisions.c.value == "yes")
    is_effective = exists().where(of_effective_review(decisions))
    given = id_array(connection, yeses.where(is_effective, *chosen(decisions.c.document_id)))
    by_machine = id_array(
        connection, select(key_column(*machine_labels.c)).where(*chosen(machine_labels.c.document_id))
    )
    scored = select(key_column(*suggestions.c["document_id", "label_id"])).where(*chosen(suggestions.c.document_id))
    suggested = _in_todays_tree(id_array(connection, scored), tree)

    ids = select(documents.c.id).where(PRESENT if document_ids is None else PRESENT_BY_ID, *chosen(documents.c.id))
    present, reviewed = id_array(connection, ids), id_array(connection, ids.where(documents.c.state == State.REVIEWED))
    answered = id_array(connection, select(machine_answers.c.document_id).where(*chosen(machine_answers.c.document_id)))
    partly = select(statuses.c.document_id).where(having(Status.OPEN | Status.UNKNOWN), *chosen(statuses.c.document_id))
    owners, labels = parted(suggested)
    is_open, single_label = ~np.isin(owners, reviewed), bool(read_setting(connection, "single_label"))
    unfinished = np.intersect1d(id_array(connection, partly), owners).tolist()
    for review, alike in reviews_alike(connection, unfinished).items():
        is_open |= np.isin(owners, alike) & np.isin(labels, list(open_labels(review, tree, single_label)))

    parts = (given, by_machine, suggested[is_open & ~np.isin(owners, answered)])
    keys, first = np.unique(np.concatenate(parts), return_index=True)
    sources = np.repeat(np.array(list(LabelledBy), np.int8), [len(part) for part in parts])[first]
    kept = np.isin(parted(keys)[0], present)
    keys, sources = keys[kept], sources[kept]
    is_specific = ~np.isin(keys, _implied(keys, tree))
    return keys[is_specific], sources[is_specific]


def _in_todays_tree(keys: Ids, tree: LabelTree) -> Ids:
    owners, labels = parted(keys)
    distinct, place = np.unique(labels, return_inverse=True)
    today = np.array([tree.replacement(each) or 0 for each in distinct.tolist()], np.int64)[place]
    return joined(owners, today)[today > 0]


def _implied(keys: Ids, tree: LabelTree) -> Ids:
    parent_of = np.zeros(tree.newest_id + 1, np.int64)
    for label in tree:
        parent_of[label.id] = label.parent_id or 0
    (owners, labels), found = parted(keys), [keys[:0]]
    while (has_parent := parent_of[labels] > 0).any():
        owners, labels = owners[has_parent], parent_of[labels][has_parent]
        found.append(joined(owners, labels))
    return np.concatenate(found)
