"""The kinds of change that the journal can make and take back.

A change is plain JSON: a subject, and its value before and after. Doing, undoing and redoing all go through `write`.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, update
from sqlalchemy.dialects.sqlite import insert as upsert

from rubricator.core.documents import Document, Review, State
from rubricator.core.labels import Label
from rubricator.core.store.schema import decisions, documents, labels, machine_labels, reviews

Assignments = Sequence[tuple[Any, Any]]  # a subject, and the value to give it
_DECISIONS = ("yes", "no", "unknown")


@dataclass(frozen=True)
class Change:
    kind: str
    subject: Any
    before: Any
    after: Any

    def inverse(self) -> "Change":
        return Change(self.kind, self.subject, self.after, self.before)


def label_added(label: Label) -> Change:
    return Change("label", label.id, None, asdict(label))


def label_changed(before: Label, after: Label) -> Change:
    return Change("label", before.id, asdict(before), asdict(after))


def documents_added(first_id: int, last_id: int) -> Change:
    return Change("presence", [first_id, last_id], False, True)


def review_changed(document_id: int, before: Review | None, after: Review) -> Change:
    """`before` is the same annotator's earlier review."""
    return Change("review", [document_id, after.annotator], before and _review_as_json(before), _review_as_json(after))


def review_stands(document: Document, review: Review) -> Change:
    before = [document.review.annotator if document.review else None, document.state]
    return Change("standing", document.id, before, [review.annotator, review.state])


def machine_labels_changed(document: Document, label_ids: frozenset[int]) -> Change:
    return Change("machine_labels", document.id, sorted(document.machine_labels), sorted(label_ids))


def meta_changed(document: Document, meta: dict[str, Any]) -> Change:
    return Change("meta", document.id, document.meta, meta)


def write(connection: Connection, changes: Sequence[Change]) -> None:
    """Neighbouring changes of one kind are written together, so they must differ in subject."""
    for kind, alike in groupby(changes, key=lambda change: change.kind):
        _WRITERS[kind](connection, [(change.subject, change.after) for change in alike])


def _review_as_json(review: Review) -> dict[str, Any]:
    return vars(review) | {value: sorted(getattr(review, value)) for value in _DECISIONS}


def _write_labels(connection: Connection, assignments: Assignments) -> None:
    for label_id, label in assignments:
        if label is None:
            connection.execute(delete(labels).where(labels.c.id == label_id))
        else:
            connection.execute(upsert(labels).values(label).on_conflict_do_update(index_elements=["id"], set_=label))


def _write_presence(connection: Connection, assignments: Assignments) -> None:
    for (first_id, last_id), present in assignments:
        connection.execute(
            update(documents).where(documents.c.id.between(first_id, last_id)).values(removed=not present)
        )


def _write_reviews(connection: Connection, assignments: Assignments) -> None:
    keys = [{"document_id": document_id, "annotator": annotator} for (document_id, annotator), _ in assignments]
    same_key = (reviews.c.document_id == bindparam("document_id"), reviews.c.annotator == bindparam("annotator"))
    connection.execute(delete(reviews).where(*same_key), keys)
    kept = [(key, review) for key, (_, review) in zip(keys, assignments, strict=True) if review is not None]
    fields = ("state", "origin", "entry_id", "horizon")
    if kept:
        connection.execute(insert(reviews), [key | {name: review[name] for name in fields} for key, review in kept])
    decided = [
        key | {"label_id": label_id, "value": value}
        for key, review in kept
        for value in _DECISIONS
        for label_id in review[value]
    ]
    if decided:
        connection.execute(insert(decisions), decided)


def _write_standing(connection: Connection, assignments: Assignments) -> None:
    values = [{"subject": subject, "annotator": who, "state": State(state)} for subject, (who, state) in assignments]
    connection.execute(update(documents).where(documents.c.id == bindparam("subject")), values)


def _write_meta(connection: Connection, assignments: Assignments) -> None:
    values = [{"subject": subject, "meta": meta} for subject, meta in assignments]
    connection.execute(update(documents).where(documents.c.id == bindparam("subject")), values)


def _write_machine_labels(connection: Connection, assignments: Assignments) -> None:
    subjects = [{"subject": subject} for subject, _ in assignments]
    connection.execute(delete(machine_labels).where(machine_labels.c.document_id == bindparam("subject")), subjects)
    pairs = [{"document_id": subject, "label_id": each} for subject, label_ids in assignments for each in label_ids]
    if pairs:
        connection.execute(insert(machine_labels), pairs)


_WRITERS: dict[str, Callable[[Connection, Assignments], None]] = {
    "label": _write_labels,
    "presence": _write_presence,
    "review": _write_reviews,
    "standing": _write_standing,
    "meta": _write_meta,
    "machine_labels": _write_machine_labels,
}
