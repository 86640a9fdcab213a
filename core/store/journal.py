"""The one gate for edits. It records each with its before and after, and is the only undo stack.

Undo in one question passes over the other questions' entries. An entry that concerns them all, such as an import,
keeps its place in the order of every question.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Select, delete, exists, func, insert, select, true, update

from rubricator.core.domain.documents import Review
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.contributions import track_contributions
from rubricator.core.store.database import Database
from rubricator.core.store.label_history import note_undone
from rubricator.core.store.maintenance import purge
from rubricator.core.store.question_scope import in_question, of_question, question_of
from rubricator.core.store.schema import journal, journal_changes, questions, source_rows
from rubricator.core.util.errors import DamagedProject, RubricatorError

_CHANGES_A_STEP = 5000
CONCERNS_QUESTION = journal.c.question_id.is_(None) | of_question(journal)


@dataclass(frozen=True)
class Entry:
    id: int
    description: str
    document_id: int | None  # set when the edit concerned one document
    added_documents: bool
    created_at: str = ""
    annotator: str = ""
    undone: bool = False
    question_id: int | None = None  # None if it concerns them all


@dataclass(frozen=True)
class Subject:
    """What to show of an entry: the first document that it changed, and the last label."""

    document_id: int | None
    label_id: int | None
    answered: bool  # it changed that document's answer, and not only its marks


class Edit:
    """One journal entry. It is made by the first change, so an edit that changes nothing leaves the journal alone."""

    def __init__(
        self,
        annotator: str,
        description: str,
        document_id: int | None = None,
        shown: dict[str, Any] | None = None,
        *,
        is_merge: bool = False,
        of_all_questions: bool = False,
    ) -> None:
        """A merge brings other people's work, so undoing it withdraws none of that from other copies.

        An edit is of all questions too once it has changed two.
        """
        description = description.encode(errors="replace").decode()  # a file's name may be any bytes
        self._fields = {"annotator": annotator, "description": description, "document_id": document_id, "shown": shown}
        self.entry_id: int | None = None
        self._created_at, self._is_merge = "", is_merge
        self._of_all_questions, self._question_id = of_all_questions, 0

    def begin(self, connection: Connection) -> int:
        if self.entry_id is None:
            _forget_undone(connection, of_all_questions=self._of_all_questions)
            self._question_id = question_of(connection)
            self._created_at = datetime.now(UTC).isoformat(timespec="milliseconds")
            statement = insert(journal).values(
                created_at=self._created_at,
                undone=False,
                is_merge=self._is_merge,
                question_id=None if self._of_all_questions else self._question_id,
                **self._fields,
            )
            self.entry_id = connection.execute(statement.returning(journal.c.id)).scalar_one()
        elif not self._of_all_questions and question_of(connection) != self._question_id:
            self._of_all_questions = True
            _forget_undone(connection, of_all_questions=True)
            connection.execute(update(journal).where(journal.c.id == self.entry_id).values(question_id=None))
        return self.entry_id

    def made_at(self, connection: Connection) -> str:
        self.begin(connection)
        return self._created_at

    def own(self, connection: Connection, review: Review) -> Review:
        """The review, as one that this edit made."""
        return replace(review, entry_id=self.begin(connection), made_at=self._created_at, merged=False)

    def apply(self, connection: Connection, made: Sequence[Change]) -> None:
        if made:
            entry_id = self.begin(connection)
            changes.write(connection, made)
            track_contributions(connection, self._created_at, () if self._is_merge else made)
            whose = {"entry_id": entry_id, "question_id": question_of(connection)}
            connection.execute(insert(journal_changes), [vars(change) | whose for change in made])

    def describe(self, connection: Connection, description: str) -> None:
        """For an edit that knows only at its end what it did."""
        connection.execute(update(journal).where(journal.c.id == self.entry_id).values(description=description))


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def next_undo(self) -> Entry | None:
        with self._database.read() as connection:
            return _top(connection, undone=False)

    def next_redo(self) -> Entry | None:
        with self._database.read() as connection:
            return _top(connection, undone=True)

    def recent(self, limit: int) -> list[Entry]:
        """Newest first, undone ones too."""
        rows = self._database.rows(_entries().where(CONCERNS_QUESTION).order_by(journal.c.id.desc()).limit(limit))
        return [Entry(*row) for row in rows]

    def in_effect(self, entry_ids: Sequence[int]) -> set[int]:
        """Those that exist, and are not undone."""
        query = select(*journal.c["id", "undone"]).where(journal.c.id.in_(entry_ids))
        return {entry_id for entry_id, undone in self._database.rows(query) if not undone}

    def subject_of(self, entry: Entry) -> Subject:
        recorded = _changes_of(entry.id).where(of_question(journal_changes))
        with self._database.read() as connection:
            first = connection.execute(recorded.where(journal_changes.c.kind != "label").limit(1)).first()
            label = connection.execute(recorded.where(journal_changes.c.kind == "label")).all()[-1:]
        change = Change(*first) if first else None
        answered = change is not None and change.kind in changes.OF_ANSWERS
        return Subject(change.document_id if change else None, label[0].subject if label else None, answered)

    def question_of_next(self, *, undo: bool) -> int | None:
        """Whose entry is the next to undo, or to redo, in the whole project. None if it concerns all questions."""
        with self._database.read() as connection:
            entry = _top(connection, undone=not undo, of_any_question=True)
        return entry.question_id if entry else None

    def undo(self) -> Entry | None:
        return self._step(undo=True)

    def redo(self) -> Entry | None:
        return self._step(undo=False)

    def forget_history(self) -> None:
        """Makes the present the project's starting point, which undo cannot take away."""
        with self._database.write() as connection:
            _forget_undone(connection, of_all_questions=True)
            connection.execute(delete(journal))

    @contextmanager
    def all_or_nothing(self, edit: Edit) -> Iterator[None]:
        """For bulk work in many short transactions: if it fails or is cancelled, what it wrote is taken back."""
        try:
            yield
        except BaseException as error:
            try:
                obstacle = "" if self._take_back(edit) else "the project has been edited since it began"
            except DamagedProject:
                raise
            except RubricatorError:  # a full disk stops this too
                obstacle = "it could not be taken back"
            if obstacle:
                cause = f"{error} " if isinstance(error, RubricatorError) else ""
                raise RubricatorError(
                    f"{cause}The work stopped half done, and is kept because {obstacle}. Run it again to finish it."
                ) from error
            raise

    def _take_back(self, edit: Edit) -> bool:
        """Unless a later edit stands on it."""
        if edit.entry_id is None:
            return True
        if not self._database.scalar(select(exists().where(journal.c.id == edit.entry_id))):
            return True  # its first transaction failed, and took the entry with it
        with self._database.write() as connection:
            top = _top(connection, undone=False, of_any_question=True)
            if is_last := top is not None and top.id == edit.entry_id:
                _replay(connection, edit.entry_id, undo=True)
                _forget_undone(connection, of_all_questions=True)
        return is_last

    def _step(self, *, undo: bool) -> Entry | None:
        with self._database.write() as connection:
            entry = _top(connection, undone=not undo)
            if entry:
                _refuse_out_of_order(connection, entry, undo=undo)
                with nullcontext() if entry.document_id else self._database.alone("an undo or a redo"):
                    _replay(connection, entry.id, undo=undo)
            return entry


def _entries() -> Select[*tuple[Any, ...]]:
    added = exists().where(journal_changes.c.entry_id == journal.c.id, journal_changes.c.kind.in_(["presence", "rows"]))
    what, who = (
        journal.c["id", "description", "document_id"],
        journal.c["created_at", "annotator", "undone", "question_id"],
    )
    return select(*what, added, *who)


def _changes_of(entry_id: int) -> Select[*tuple[Any, ...]]:
    query = select(*journal_changes.c["kind", "subject", "before", "after"])
    return query.where(journal_changes.c.entry_id == entry_id).order_by(journal_changes.c.id)


def _top(connection: Connection, *, undone: bool, of_any_question: bool = False) -> Entry | None:
    query = _entries().where(journal.c.undone == undone, true() if of_any_question else CONCERNS_QUESTION)
    row = connection.execute(query.order_by(journal.c.id if undone else journal.c.id.desc()).limit(1)).first()
    return Entry(*row) if row else None


def _refuse_out_of_order(connection: Connection, entry: Entry, *, undo: bool) -> None:
    other = None if entry.question_id else _top(connection, undone=not undo, of_any_question=True)
    if other and other.id != entry.id:
        name = connection.scalar(select(questions.c.name).where(questions.c.id == other.question_id))
        found = "has been edited since. Undo" if undo else "has earlier edits that are undone. Redo"
        raise RubricatorError(
            f"“{entry.description}” concerns every question, and the question '{name}' {found} those edits first."
        )


def _replay(connection: Connection, entry_id: int, *, undo: bool) -> None:
    in_order = (
        _changes_of(entry_id).order_by(None).order_by(journal_changes.c.id.desc() if undo else journal_changes.c.id)
    )
    entry = connection.execute(select(*journal.c["created_at", "is_merge"]).where(journal.c.id == entry_id)).one()
    for rows in connection.execute(in_order.add_columns(journal_changes.c.question_id)).partitions(_CHANGES_A_STEP):
        for question_id, own in groupby(rows, key=lambda row: row.question_id):
            made = [Change(*row[:-1]).inverse() if undo else Change(*row[:-1]) for row in own]
            with in_question(connection, question_id):
                changes.write(connection, made)
                track_contributions(connection, entry.created_at, () if entry.is_merge else made)
                note_undone(connection, entry.created_at, made if undo and not entry.is_merge else ())
    connection.execute(update(journal).where(journal.c.id == entry_id).values(undone=undo))


def _forget_undone(connection: Connection, *, of_all_questions: bool) -> None:
    """What was undone can no longer be redone, so the documents of an undone import go for good."""
    undone = journal.c.undone == true()
    if connection.scalar(select(journal.c.id).where(undone).limit(1)) is None:
        return
    if not of_all_questions:  # the others' entries stay, but for those that stood on an entry which goes
        shared = connection.scalar(select(func.min(journal.c.id)).where(undone, journal.c.question_id.is_(None)))
        undone &= of_question(journal) | (journal.c.id >= (shared or 2**62))
    entries = select(journal.c.id).where(undone)
    imports = select(journal_changes.c.subject).where(journal_changes.c.entry_id.in_(entries))
    if ranges := connection.scalars(imports.where(journal_changes.c.kind == "presence")).all():
        purge(connection, *ranges)
    # The other rows go with their documents, a part at a time.
    for first_id, last_id in connection.scalars(imports.where(journal_changes.c.kind == "rows")).all():
        owner = source_rows.c.document_id
        is_left = owner.is_(None) | (owner < min((first for first, _ in ranges), default=2**62))
        connection.execute(delete(source_rows).where(source_rows.c.id.between(first_id, last_id), is_left))
    connection.execute(delete(journal).where(undone))
