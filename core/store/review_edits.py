"""Finishing, skipping, flagging or annotating a document."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from rubricator.core.domain.deciders import machine_answer_beside
from rubricator.core.domain.documents import MAX_NOTE_LENGTH, Document, Origin, Review, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.copies import answers_with_copies
from rubricator.core.store.database import chunks
from rubricator.core.store.journal import Edit
from rubricator.core.store.rows import read_documents, read_reviews, read_setting, read_tree
from rubricator.core.store.schema import documents
from rubricator.core.util.errors import RubricatorError


def review_document(
    connection: Connection,
    annotator: str,
    document_id: int,
    yes: frozenset[int] | None,
    shown: dict[str, Any] | None,
    newest_label_id: int | None = None,
    drawn_at_random: bool = False,
    checked: bool = False,
    *,
    with_copies: bool = False,
    spared: Collection[int] = (),
    then: Callable[[Edit], object] | None = None,
) -> int:
    """Every label outside `yes` becomes a no. None skips the document, unless it is already reviewed.

    With `with_copies`, the same edit answers its copies, but for those `spared`. Returns how many documents it covers.
    `then` adds to that edit.
    """
    tree, document = read_tree(connection), _require(connection, document_id)
    if yes is None and document.state is not State.UNSEEN:
        return 0
    if yes is not None:
        checked_answer(connection, tree, yes)

    def answer_for(each: Document) -> Review:
        earlier, is_read = each.review, each is document
        drawn = (drawn_at_random and is_read) or bool(earlier and earlier.drawn_at_random)
        if yes is None:
            return Review(annotator, State.SKIPPED, Origin.APP, entry_id=0, drawn_at_random=drawn)
        still_checked = earlier and earlier.origin is Origin.CHECKED and earlier.yes == yes
        return Review(
            annotator,
            State.REVIEWED,
            Origin.CHECKED if (checked and is_read) or still_checked else Origin.APP,
            0,
            tree.newest_id if newest_label_id is None else newest_label_id,
            yes,
            drawn_at_random=drawn,
            came_labelled=bool(earlier and earlier.came_labelled),
        )

    answers = (
        answers_with_copies(connection, tree, document, answer_for, spared)
        if with_copies
        else [(document, answer_for(document))]
    )
    verb = "Skip" if yes is None else "Settle" if document.disputed else "Label"
    copies = f" and {len(answers) - 1:,} {'copy' if len(answers) == 2 else 'copies'}" * (len(answers) > 1)
    edit = Edit(annotator, f"{verb} document {document.external_id}{copies}", document_id, shown)
    news = [(each, review) for each, review in answers if _is_news(each, review)]
    for some in (news[:1], *chunks(news[1:])):  # an entry is shown by its first change
        edit.apply(connection, answer_changes(connection, edit, annotator, some))
    if then:
        then(edit)
    return len(answers)


def mark_document(
    connection: Connection, annotator: str, document_id: int, flagged: bool | None, note: str | None
) -> None:
    """None leaves that mark as it is."""
    document = _require(connection, document_id)
    flagged, note = document.flagged if flagged is None else flagged, document.note if note is None else note.strip()
    if note != document.note and len(note) > MAX_NOTE_LENGTH:
        raise RubricatorError(f"A note may have {MAX_NOTE_LENGTH:,} characters at most.")
    if (flagged, note) != (document.flagged, document.note):
        verb = "Note on" if note != document.note else "Flag" if flagged else "Unflag"
        edit = Edit(annotator, f"{verb} document {document.external_id}", document_id)
        edit.apply(connection, [changes.marks_changed(document, flagged, note)])


def checked_answer(connection: Connection, tree: LabelTree, yes: frozenset[int]) -> frozenset[int]:
    if not all(label_id in tree for label_id in yes):
        raise RubricatorError("One of the ticked labels is no longer in the project.")
    if read_setting(connection, "single_label") and len(tree.most_specific(yes)) > 1:
        raise RubricatorError("Only one label a document is allowed here.")
    return yes


def answer_changes(
    connection: Connection, edit: Edit, annotator: str, answers: Sequence[tuple[Document, Review | None]]
) -> list[Change]:
    """What makes each review the effective one. None leaves the document unseen."""
    earlier, made = read_reviews(connection, [document.id for document, _ in answers]), []
    for document, answer in answers:
        review = answer and edit.own(connection, _settling(document, answer))
        mine = earlier.get((document.id, review.annotator if review else annotator))
        if review or mine:
            made.append(changes.review_changed(document.id, mine, review))
        made.append(changes.review_takes_effect(document, review))
        made += machine_changes(connection, document, review)
    return sorted(made, key=lambda change: change.kind)


def machine_changes(connection: Connection, document: Document, effective: Review | None) -> list[Change]:
    """What makes the model's answer give way to the new effective review."""
    if not document.machine:
        return []
    tree, single_label = read_tree(connection), read_setting(connection, "single_label")
    kept = machine_answer_beside(document.machine, document.review, effective, tree, single_label)
    return changes.machine_answer_changed(document, kept)


def _is_news(document: Document, review: Review) -> bool:
    is_same = document.review and replace(document.review, entry_id=0) == _settling(document, review)
    return bool(document.disputed) or not is_same


def _settling(document: Document, review: Review) -> Review:
    """The answer as a settlement, if people have disagreed on the document."""
    if document.disputed or (document.review and document.review.origin is Origin.SETTLED):
        return replace(review, annotator=f"{review.annotator} (settling)", origin=Origin.SETTLED)
    return review


def _require(connection: Connection, document_id: int) -> Document:
    found = read_documents(connection, documents.c.id == document_id)
    if not found:
        raise RubricatorError("That document is no longer in the project.")
    return found[0]
