"""Each decided document's `Status`, kept up to date by every edit, so that counts and filters all read the same."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, delete, select, union

from rubricator.core.domain.deciders import Status, status_of
from rubricator.core.domain.documents import MachineAnswer, Origin, Review, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.store.database import chunks
from rubricator.core.store.id_arrays import FEW, among, id_array
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.rows import read_setting, read_tree, unindexed
from rubricator.core.store.schema import documents, machine_answers, reviews, statuses

# Many documents are decided alike, so each comes as two short texts, which are parsed once for all that share them.
_ANSWERS = """
SELECT value,
    (SELECT origin || ' ' || came_labelled || ' ' || horizon || ' ' || coalesce(
        (SELECT group_concat(label_id || ':' || decisions.value || ':' || in_bulk, ' ') FROM decisions
         WHERE decisions.document_id = reviews.document_id AND decisions.annotator = reviews.annotator), '')
     FROM reviews CROSS JOIN documents ON documents.id = document_id AND documents.annotator = reviews.annotator
     WHERE document_id = wanted.value AND reviews.state = 'reviewed'),
    (SELECT horizon || ' ' || coalesce(
        (SELECT group_concat(label_id, ' ') FROM machine_labels WHERE document_id = wanted.value), '')
     FROM machine_answers WHERE document_id = wanted.value)
FROM json_each(?) AS wanted
"""


def having(wanted: Status, but_not: Status = Status(0)) -> ColumnElement[bool]:  # noqa: B008 (it cannot change)
    """As a list of values, which the index can look up."""
    every = range(2 * max(Status))
    fitting = [each for each in every if each & wanted == wanted and not each & but_not]
    return statuses.c.status.in_(fitting) & of_question(statuses)


def ids_having(wanted: Status, but_not: Status = Status(0)) -> Select[Any]:  # noqa: B008
    """Deleted documents are among them, and those with no decision at all are not."""
    return select(statuses.c.document_id).where(having(wanted, but_not))


def refresh_statuses(connection: Connection, document_ids: Sequence[int] | None = None) -> None:
    """Of those documents, or of all the question's."""
    for some in chunks(decided_ids(connection) if document_ids is None else document_ids, FEW):
        stored = stored_statuses(connection, some)
        stale = {each: status for each, status in work_out_statuses(connection, some) if stored.get(each) != status}
        if replaced := [each for each in stale if each in stored]:
            connection.execute(delete(statuses).where(among(statuses.c.document_id, replaced)))
        if rows := [(each, status) for each, status in stale.items() if status is not None]:
            connection.exec_driver_sql("INSERT INTO statuses VALUES (?, ?, current_question())", rows)


def decided_ids(connection: Connection) -> list[int]:
    """The question's documents that have a status, or should have one."""
    decided = union(*(select(table.c.document_id) for table in (reviews, machine_answers, statuses)))
    own = select(documents.c.id).where(documents.c.id.in_(decided), unindexed(of_question(documents)))
    return list(id_array(connection, own).tolist())


def stored_statuses(connection: Connection, document_ids: Sequence[int]) -> dict[int, int]:
    query = select(*statuses.c["document_id", "status"]).where(among(statuses.c.document_id, document_ids))
    return dict(connection.execute(query).all())


def work_out_statuses(connection: Connection, document_ids: Sequence[int]) -> Iterator[tuple[int, int | None]]:
    """None for a document with no decision."""
    tree, single_label = read_tree(connection), bool(read_setting(connection, "single_label"))
    known: dict[tuple[str | None, str | None], int | None] = {(None, None): None}
    for document_id, by_people, by_machine in _answers(connection, document_ids):
        if (by_people, by_machine) not in known:
            known[by_people, by_machine] = _status(by_people, by_machine, tree, single_label)
        yield document_id, known[by_people, by_machine]


def reviews_alike(connection: Connection, document_ids: Sequence[int]) -> dict[Review, list[int]]:
    """Those documents by what the effective review decides."""
    found: dict[str, list[int]] = {}
    for some in chunks(document_ids, FEW):
        for document_id, by_people, _ in _answers(connection, some):
            found.setdefault(by_people, []).append(document_id)
    return {_review(written): ids for written, ids in found.items() if written}


def _answers(connection: Connection, document_ids: Sequence[int]) -> Sequence[Any]:
    return connection.exec_driver_sql(_ANSWERS, (str(list(map(int, document_ids))),)).all()


@lru_cache(maxsize=20_000)
def _status(by_people: str | None, by_machine: str | None, tree: LabelTree, single_label: bool) -> int:
    newest_label_id, *labels = map(int, (by_machine or "0").split())
    machine = MachineAnswer(frozenset(labels), newest_label_id) if by_machine else None
    return int(status_of(_review(by_people) if by_people else None, machine, tree, single_label))


def _review(written: str) -> Review:
    origin, came_labelled, newest_label_id, *rest = written.split()
    decided = [each.split(":") for each in rest]
    yes, no, unknown = (
        frozenset(int(label_id) for label_id, said, _ in decided if said == value) for value in ("yes", "no", "unknown")
    )
    in_bulk = frozenset(int(label_id) for label_id, _, mark in decided if mark == "1")
    return Review(
        "",
        State.REVIEWED,
        Origin(origin),
        0,
        int(newest_label_id),
        yes,
        no,
        unknown,
        came_labelled=came_labelled == "1",
        in_bulk=in_bulk,
    )
