"""Keeping copies in step with the answer that they took, when new ones are imported or the context changes."""

from collections.abc import Iterator

from sqlalchemy import Connection, exists, func, select

from rubricator.core.domain.copies import as_copy
from rubricator.core.domain.documents import Origin, Review, State
from rubricator.core.store.copies import IS_COPY
from rubricator.core.store.database import Database, chunks
from rubricator.core.store.journal import Edit
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.review_edits import answer_changes
from rubricator.core.store.rows import PRESENT, PRESENT_BY_ID, of_effective_review, read_documents, unindexed
from rubricator.core.store.schema import documents, reviews, statuses
from rubricator.core.store.statuses import reviews_alike
from rubricator.core.util.progress import Progress, in_steps

_OTHER = documents.alias()
_GIVEN_IN_RUBRICATOR = (Origin.APP, Origin.CHECKED, Origin.COPY)


def answer_new_copies(database: Database, edit: Edit, first_id: int, progress: Progress) -> int:
    """The documents from that id on take the answer that a person gave to their text before. Returns how many did.

    They stay open if people gave that text different labels, or if their file labels them.
    """
    with database.read() as connection:
        due = list(_new_copies(connection, first_id, edit.entry_id or 0))
    count = 0
    for some in in_steps(due, "Answering the copies", progress):
        with database.write() as connection:
            answer_of = dict(some)
            still_open = read_documents(connection, documents.c.id.in_(answer_of), documents.c.annotator.is_(None))
            answers = [(each, answer_of[each.id]) for each in still_open]
            edit.apply(connection, answer_changes(connection, edit, "", answers))
            count += len(answers)
    return count


def _new_copies(connection: Connection, first_id: int, entry_id: int) -> Iterator[tuple[int, Review]]:
    key, is_reviewed = documents.c.copy_key, unindexed(documents.c.state == State.REVIEWED)
    has_new_copy = exists().where(_OTHER.c.copy_key == key, _OTHER.c.id >= first_id)
    latest = select(key, documents.c.id, func.max(reviews.c.entry_id)).join(reviews, of_effective_review(reviews))
    given = (reviews.c.origin.in_(_GIVEN_IN_RUBRICATOR), reviews.c.entry_id < entry_id, is_reviewed, PRESENT_BY_ID)
    for its_key, source_id, _ in connection.execute(latest.where(*given).group_by(key).having(has_new_copy)).all():
        copies = select(documents.c.id).where(key == its_key, PRESENT_BY_ID)
        (source,) = read_documents(connection, documents.c.id == source_id)
        said = {each.yes for each in reviews_alike(connection, connection.scalars(copies.where(is_reviewed)).all())}
        if source.review and not source.disputed and len(said) == 1:
            undecided = ~exists().where(statuses.c.document_id == documents.c.id)
            new = connection.scalars(copies.where(unindexed(documents.c.id >= first_id), undecided))
            answer = as_copy(source.review)
            yield from ((each, answer) for each in new)


def reopen_parted_copies(connection: Connection, annotator: str) -> int:
    """Those that took their answer from a document which is no longer their copy. Returns how many."""
    own = (reviews.c.document_id == _OTHER.c.id) & (reviews.c.annotator == _OTHER.c.annotator)
    answered = select(_OTHER.c.copy_key).join(reviews, own)
    answered = answered.where(of_question(_OTHER), reviews.c.origin.not_in([Origin.COPY, Origin.IMPORT, Origin.BULK]))
    parted = select(documents.c.id).where(PRESENT, documents.c.state == State.REVIEWED, IS_COPY)
    ids = connection.scalars(parted.where(documents.c.copy_key.not_in(answered))).all()
    edit = Edit(annotator, "Reopen the copies that have another context")
    for some in chunks(ids):
        found = read_documents(connection, documents.c.id.in_(some))
        for who in {each.review.annotator for each in found if each.review}:
            theirs = [(each, None) for each in found if each.review and each.review.annotator == who]
            edit.apply(connection, answer_changes(connection, edit, who, theirs))
    return len(ids)
