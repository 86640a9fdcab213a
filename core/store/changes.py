"""The kinds of change that the journal can make and take back.

A change is plain JSON: a subject, and its value before and after. Doing, undoing and redoing all go through `write`.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, bindparam, delete, insert, select, update
from sqlalchemy.dialects.sqlite import insert as upsert

from rubricator.core.domain.change_set import MOST_LISTED, ChangeSet
from rubricator.core.domain.contributions import Contribution
from rubricator.core.domain.documents import (
    DECISIONS,
    NEWEST_LABEL_KEY,
    Document,
    MachineAnswer,
    Review,
    State,
    in_bulk_of,
)
from rubricator.core.domain.labels import Label, LabelTree
from rubricator.core.domain.questions import Question
from rubricator.core.domain.sentiment_answers import SentimentAnswer
from rubricator.core.store.cells import reindex_cells
from rubricator.core.store.copy_keys import refresh_copy_keys
from rubricator.core.store.database import record
from rubricator.core.store.id_arrays import FEW, Ids, among, id_array
from rubricator.core.store.question_scope import question_of
from rubricator.core.store.rows import read_setting, text_hash, unindexed, write_setting
from rubricator.core.store.schema import (
    contributions,
    decisions,
    documents,
    label_pasts,
    label_replacements,
    labels,
    machine_answers,
    machine_labels,
    machine_sentiments,
    marks,
    predictions,
    questions,
    reviews,
    seeds,
    sentiment_features,
    sentiments,
    source_rows,
    vectors,
)
from rubricator.core.store.search_index import WORDS_UP_TO, drop_from_index, index_words
from rubricator.core.store.statuses import refresh_statuses

MACHINE_RUNS = "machine_runs"  # a kind of change, and the setting that it writes
OF_ANSWERS = ("review", "standing", "machine_labels")
OF_ONE_DOCUMENT = (*OF_ANSWERS, "text", "meta", "deleted", "aside", "marks", "contribution", "sentiment")
OF_ONE_ROW = ("row", "row_deleted")
_OF_ROWS = (*OF_ONE_ROW, "rows", "row_order")

Assignments = Sequence[tuple[Any, Any]]  # a subject, and the value to give it


@dataclass(frozen=True)
class Change:
    kind: str
    subject: Any
    before: Any
    after: Any

    @property
    def document_id(self) -> int | None:
        """The document that it concerns, or the first of them."""
        if self.kind not in (*OF_ONE_DOCUMENT, "presence"):
            return None
        return int(self.subject[0] if isinstance(self.subject, list) else self.subject)

    def inverse(self) -> "Change":
        return Change(self.kind, self.subject, self.after, self.before)


def question_changed(before: Question | None, after: Question | None) -> Change:
    either = after or before
    assert either
    both = (each and {"uid": each.uid, "name": each.name, "columns": each.columns} for each in (before, after))
    return Change("question", either.id, *both)


def label_added(label: Label) -> Change:
    return Change("label", label.id, None, asdict(label))


def label_changed(before: Label, after: Label) -> Change:
    return Change("label", before.id, asdict(before), asdict(after))


def label_removed(label: Label) -> Change:
    return label_added(label).inverse()


def labels_changed(before: LabelTree, after: LabelTree) -> list[Change]:
    """The additions, parents first, and then the alterations. Removals are left out."""
    added = [label_added(label) for label in after if label.id not in before]
    return added + [label_changed(old, new) for new in after if new.id in before and (old := before[new.id]) != new]


def seeds_changed(label_id: int, before: list[int] | None, after: list[int]) -> Change:
    return Change("seeds", label_id, before, after)


def label_replaced(label_id: int, replacement_id: int) -> Change:
    return Change("heir", label_id, None, replacement_id)


def label_past_changed(uid: str, before: dict[str, Any] | None, after: dict[str, Any]) -> Change:
    return Change("label_past", uid, before, after)


def document_deleted(document_id: int, is_set_aside: bool) -> list[Change]:
    """A non-answer is brought back first, since it is hidden in the same way and would stay one."""
    return [document_set_aside(document_id, False)] * is_set_aside + [Change("deleted", document_id, False, True)]


def document_set_aside(document_id: int, is_aside: bool) -> Change:
    """Its kind sorts before "deleted", so that one edit can bring a document back and then delete it."""
    return Change("aside", document_id, not is_aside, is_aside)


def marks_changed(document: Document, flagged: bool, note: str) -> Change:
    return Change("marks", document.id, [document.flagged, document.note], [flagged, note])


def contribution_changed(document_id: int, before: Contribution | None, after: Contribution) -> Change:
    values = (each and {"turns": each.turns, "displaced": each.displaced} for each in (before, after))
    return Change("contribution", [document_id, *after.identity], *values)


def documents_added(first_id: int, last_id: int) -> Change:
    return Change("presence", [first_id, last_id], False, True)


def text_corrected(document: Document, text: str) -> Change:
    return Change("text", document.id, document.text, text)


def rows_added(first_id: int, last_id: int) -> Change:
    return Change("rows", [first_id, last_id], False, True)


def row_changed(row_id: int, before: dict[str, Any], after: dict[str, Any]) -> Change:
    return Change("row", row_id, before, after)


def row_deleted(row_id: int) -> Change:
    """For a row with no document in the first question. Any other goes with that document."""
    return Change("row_deleted", row_id, False, True)


def rows_reordered(before: Ids, after: Ids) -> Change:
    """Both list the same rows. They are kept as runs of consecutive ids, since whole files move."""
    runs = (np.split(ids, np.flatnonzero(np.diff(ids) != 1) + 1) for ids in (before, after))
    return Change("row_order", 0, *([[int(run[0]), int(run[-1])] for run in each] for each in runs))


def review_changed(document_id: int, before: Review | None, after: Review | None) -> Change:
    """`before` is the same annotator's earlier review."""
    either = after or before
    assert either
    subject = [document_id, either.annotator]
    return Change("review", subject, before and before.as_json(), after and after.as_json())


def review_takes_effect(document: Document, review: Review | None) -> Change:
    before = [document.review.annotator if document.review else None, document.state]
    return Change("standing", document.id, before, [review.annotator, review.state] if review else [None, State.UNSEEN])


def machine_answer_changed(document: Document, answer: MachineAnswer | None) -> list[Change]:
    """None at all, if it has that answer."""
    both = (each and each.as_json() for each in (document.machine, answer))
    return [] if answer == document.machine else [Change("machine_labels", document.id, *both)]


def sentiments_changed(document_id: int, before: SentimentAnswer | None, after: SentimentAnswer | None) -> Change:
    """Both are one annotator's."""
    either = after or before
    assert either
    both = (each.as_json() if each and each.by_label else None for each in (before, after))
    return Change("sentiment", [document_id, either.annotator], *both)


def meta_changed(document: Document, meta: dict[str, Any]) -> Change:
    return Change("meta", document.id, document.meta, meta)


def write(connection: Connection, changes: Sequence[Change]) -> None:
    """Neighbouring changes of one kind are written together, and of those to one subject only the last."""
    for kind, alike in groupby(changes, key=lambda change: change.kind):
        last = {str(change.subject): (change.subject, change.after) for change in alike}
        _WRITERS[kind](connection, list(last.values()))
    of_labels = (change for change in changes if change.kind == "label")
    parents = ((each.before or {}).get("parent_id", 0) != (each.after or {}).get("parent_id", 0) for each in of_labels)
    if any(parents):  # a label has come, gone or moved
        refresh_statuses(connection)
    elif decided := {each.document_id or 0 for each in changes if each.kind in OF_ANSWERS}:
        refresh_statuses(connection, sorted(decided))
    record(connection, _summary(changes))


def _summary(changes: Sequence[Change]) -> ChangeSet:
    of_labels = [change for change in changes if change.kind == "label"]
    presence = [change.after for change in changes if change.kind == "presence"]
    # Every document's suggestions follow a label that is moved or removed.
    reshaped = any(
        each.before and (not each.after or each.after["parent_id"] != each.before["parent_id"]) for each in of_labels
    )
    # A row that comes or goes with no document still changes the base of the results.
    many = len(changes) > MOST_LISTED or any(each.kind in _OF_ROWS and not _adds_rows(each) for each in changes)
    many |= any(each.kind == "aside" for each in changes)
    listed = () if many else (change.document_id for change in changes if change.kind not in ("presence", "sentiment"))
    return ChangeSet(
        questions=any(change.kind == "question" for change in changes),
        labels=any(change.kind in ("label", "heir", "seeds") for change in changes),
        documents=frozenset(filter(None, listed)),
        many_documents=many or reshaped or not all(presence),
        sentiments=any(change.kind == "sentiment" for change in changes),
        added_documents=any(presence) or any(each.kind == "aside" and not each.after for each in changes),
    )


def _adds_rows(change: Change) -> bool:
    return change.kind == "rows" and change.after


def _write_questions(connection: Connection, assignments: Assignments) -> None:
    for question_id, question in assignments:
        if question is None:
            connection.execute(update(questions).where(questions.c.id == question_id).values(removed=True))
        else:
            values = question | {"id": question_id, "removed": False}
            connection.execute(upsert(questions).values(values).on_conflict_do_update(["id"], set_=values))


def _write_labels(connection: Connection, assignments: Assignments) -> None:
    for label_id, label in assignments:
        if label is None:
            connection.execute(delete(labels).where(labels.c.id == label_id))
        else:
            added = upsert(labels).values(label | {"question_id": question_of(connection)})
            connection.execute(added.on_conflict_do_update(index_elements=["id"], set_=label))


def _write_values(table: Table, connection: Connection, assignments: Assignments) -> None:
    """To a table of a key, a value and perhaps the question. None leaves the key with no row."""
    key, _, *question = table.c
    for subject, value in assignments:
        connection.execute(delete(table).where(key == subject))
        if value is not None:
            connection.execute(insert(table).values((subject, value, *(question_of(connection) for _ in question))))


def _write_deleted(connection: Connection, assignments: Assignments) -> None:
    values = [{"subject": subject, "removed": deleted} for subject, deleted in assignments]
    connection.execute(update(documents).where(documents.c.id == bindparam("subject")), values)


def _write_aside(connection: Connection, assignments: Assignments) -> None:
    values = [{"subject": subject, "removed": is_aside, "set_aside": is_aside} for subject, is_aside in assignments]
    connection.execute(update(documents).where(documents.c.id == bindparam("subject")), values)


def _write_marks(connection: Connection, assignments: Assignments) -> None:
    values = [{"document_id": subject, "flagged": flagged, "note": note} for subject, (flagged, note) in assignments]
    connection.execute(insert(marks).prefix_with("OR REPLACE"), values)


def _write_contributions(connection: Connection, assignments: Assignments) -> None:
    names = contributions.primary_key.columns.keys()
    rows = [(dict(zip(names, subject, strict=True)), value) for subject, value in assignments]
    same_key = (contributions.c[name] == bindparam(name) for name in names)
    connection.execute(delete(contributions).where(*same_key), [key for key, _ in rows])
    if kept := [key | value for key, value in rows if value is not None]:
        connection.execute(insert(contributions), kept)


def _write_presence(connection: Connection, assignments: Assignments) -> None:
    for (first_id, last_id), present in assignments:
        # A new import's rows are present already, and must not all be written twice.
        others = documents.c.id.between(first_id, last_id) & unindexed(documents.c.removed == present)
        connection.execute(update(documents).where(others).values(removed=not present))


def _write_texts(connection: Connection, assignments: Assignments) -> None:
    """What a model made of the earlier text goes, and is made again."""
    for document_id, text in assignments:
        which = documents.c.id == document_id
        drop_from_index(connection, which)
        connection.execute(update(documents).where(which).values(text=text, text_hash=text_hash(text)))
        index_words(connection, which & (documents.c.id <= (read_setting(connection, WORDS_UP_TO) or 0)))
        for table in (vectors, predictions, machine_sentiments, sentiment_features):
            connection.execute(delete(table).where(table.c.document_id == document_id))
    _follow_contents(connection, [subject for subject, _ in assignments])


def _follow_contents(connection: Connection, document_ids: Sequence[int]) -> None:
    reindex_cells(connection, document_ids)
    refresh_copy_keys(connection, document_ids)


def _write_row_presence(connection: Connection, assignments: Assignments) -> None:
    for (first_id, last_id), present in assignments:
        others = source_rows.c.id.between(first_id, last_id) & (source_rows.c.removed == present)
        connection.execute(update(source_rows).where(others).values(removed=not present))


def _write_row_deleted(connection: Connection, assignments: Assignments) -> None:
    _write_row_presence(connection, [((row_id, row_id), not is_deleted) for row_id, is_deleted in assignments])


def _write_rows(connection: Connection, assignments: Assignments) -> None:
    values = [row | {"subject": subject} for subject, row in assignments]
    connection.execute(update(source_rows).where(source_rows.c.id == bindparam("subject")), values)


def _write_row_order(connection: Connection, assignments: Assignments) -> None:
    """The listed rows exchange their positions."""
    ids = np.concatenate([np.arange(first, last + 1) for first, last in assignments[-1][1]])
    listed = among(source_rows.c.id, ids)
    ids = ids[np.isin(ids, id_array(connection, select(source_rows.c.id).where(listed)))]
    positions = np.sort(id_array(connection, select(source_rows.c.position).where(listed)))
    for start in range(0, len(ids), FEW):
        pairs = zip(positions[start : start + FEW].tolist(), ids[start : start + FEW].tolist(), strict=True)
        connection.exec_driver_sql("UPDATE source_rows SET position = ? WHERE id = ?", list(pairs))


def _write_reviews(connection: Connection, assignments: Assignments) -> None:
    keys = [{"document_id": document_id, "annotator": annotator} for (document_id, annotator), _ in assignments]
    same_key = (reviews.c.document_id == bindparam("document_id"), reviews.c.annotator == bindparam("annotator"))
    connection.execute(delete(reviews).where(*same_key), keys)
    # For entries that were journalled in earlier formats.
    defaults = {"drawn_at_random": False, "came_labelled": False, "made_at": "", "merged": False}
    kept = [(key, defaults | review) for key, (_, review) in zip(keys, assignments, strict=True) if review is not None]
    fields = {name: name for name in ("state", "origin", "entry_id", *defaults)} | {"newest_label_id": NEWEST_LABEL_KEY}
    if kept:
        rows = [key | {column: review[name] for column, name in fields.items()} for key, review in kept]
        connection.execute(insert(reviews), rows)
    decided = [
        key | {"label_id": label_id, "value": value, "in_bulk": label_id in in_bulk}
        for key, review in kept
        for in_bulk in [set(in_bulk_of(review))]
        for value in DECISIONS
        for label_id in review[value]
    ]
    if decided:
        connection.execute(insert(decisions), decided)


def _write_effective_review(connection: Connection, assignments: Assignments) -> None:
    values = [{"subject": subject, "annotator": who, "state": State(state)} for subject, (who, state) in assignments]
    connection.execute(update(documents).where(documents.c.id == bindparam("subject")), values)


def _write_meta(connection: Connection, assignments: Assignments) -> None:
    values = [{"subject": subject, "meta": meta} for subject, meta in assignments]
    connection.execute(update(documents).where(documents.c.id == bindparam("subject")), values)
    _follow_contents(connection, [subject for subject, _ in assignments])


def _write_machine_labels(connection: Connection, assignments: Assignments) -> None:
    subjects = [{"subject": subject} for subject, _ in assignments]
    for table in (machine_answers, machine_labels):
        connection.execute(delete(table).where(table.c.document_id == bindparam("subject")), subjects)
    if kept := [(subject, answer) for subject, answer in assignments if answer]:
        rows = [{"document_id": each, "newest_label_id": answer[NEWEST_LABEL_KEY]} for each, answer in kept]
        connection.execute(insert(machine_answers), rows)
    if pairs := [{"document_id": each, "label_id": label_id} for each, answer in kept for label_id in answer["labels"]]:
        connection.execute(insert(machine_labels), pairs)


def _write_sentiments(connection: Connection, assignments: Assignments) -> None:
    subjects = [tuple(subject) for subject, _ in assignments]
    connection.exec_driver_sql("DELETE FROM sentiments WHERE document_id = ? AND annotator = ?", subjects)
    rows = [
        dict(zip(sentiments.c.keys(), (*subject, *given, answer["made_at"]), strict=True))
        for subject, answer in assignments
        for given in (answer["labels"] if answer else ())
    ]
    if rows:
        connection.execute(insert(sentiments), rows)


def _write_machine_runs(connection: Connection, assignments: Assignments) -> None:
    write_setting(connection, MACHINE_RUNS, assignments[-1][1])


_WRITERS: dict[str, Callable[[Connection, Assignments], None]] = {
    "question": _write_questions,
    "label": _write_labels,
    "heir": partial(_write_values, label_replacements),
    "seeds": partial(_write_values, seeds),
    "label_past": partial(_write_values, label_pasts),
    "presence": _write_presence,
    "text": _write_texts,
    "rows": _write_row_presence,
    "row": _write_rows,
    "row_deleted": _write_row_deleted,
    "row_order": _write_row_order,
    "deleted": _write_deleted,
    "aside": _write_aside,
    "marks": _write_marks,
    "contribution": _write_contributions,
    "review": _write_reviews,
    "standing": _write_effective_review,
    "meta": _write_meta,
    "machine_labels": _write_machine_labels,
    "sentiment": _write_sentiments,
    MACHINE_RUNS: _write_machine_runs,
}
