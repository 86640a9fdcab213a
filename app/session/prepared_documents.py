"""The documents that the next key may show, read on other threads before it is pressed."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.documents import Document, State
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.project import Project
from rubricator.core.review.other_answers import OtherAnswer, other_answers
from rubricator.core.store.copies import Coverage

_KEPT = 8  # besides those that are wanted
_MOST_CHANGED = 3  # documents of an edit that are read with it, since undoing it shows one of them


@dataclass(frozen=True)
class Prepared:
    document: Document
    coverage: Coverage  # of an answer to it
    other_answers: list[OtherAnswer]
    suggestion: Suggestion | None  # as it was stored; it stands in until the model has read the document


@dataclass(frozen=True)
class Reading:
    """None stands for a document that is gone."""

    documents: dict[int, Prepared | None] = field(default_factory=dict)
    states: dict[int, State | None] = field(default_factory=dict)


class PreparedDocuments(QObject):
    """What was not foreseen is read when it is asked for."""

    changed = Signal()

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._ready: dict[int, Prepared | None] = {}
        self._states: dict[int, State | None] = {}  # as the latest edit left them
        self._wanted: list[int] = []
        self._edits = 0
        self._worker, self._reading = Worker("next documents", self), LatestTask()

    def get(self, document_id: int) -> Prepared | None:
        return self._ready[document_id] if document_id in self._ready else self._read_one(document_id)

    def if_ready(self, document_id: int) -> Prepared | None:
        return self._ready.get(document_id)

    def states(self, document_ids: Collection[int]) -> dict[int, State]:
        """Of those that exist."""
        unread = [each for each in document_ids if each not in self._states]
        known = {each: state for each in document_ids if (state := self._states.get(each))}
        return known | (self._project.documents.states(unread) if unread else {})

    def want(self, document_ids: Sequence[int]) -> None:
        if list(document_ids) != self._wanted:
            self._wanted = list(document_ids)
            for each in [at for at in self._ready if at not in self._wanted][:-_KEPT]:
                del self._ready[each]
            self._read_missing()

    def read_ahead(self, document_ids: Iterable[int]) -> Callable[[], None]:
        """On any thread. The GUI thread calls what it returns, which keeps the documents unless an edit came since."""
        edits, found = self._edits, {each: self._read_one(each) for each in document_ids}

        def keep() -> None:
            if edits == self._edits:
                self._ready |= found
                self.changed.emit()

        return keep

    def read_with_edit(self, changes: ChangeSet, listed: Sequence[int]) -> Reading:
        """On the writer's thread, so that it arrives with the edit. It has the states of the `listed` documents."""
        shown = {*self._wanted[:1], *sorted(changes.documents)[:_MOST_CHANGED]}
        states = dict.fromkeys(listed) | self._project.documents.states(listed)
        return Reading({each: self._read_one(each) for each in shown}, states)

    def follow(self, changes: ChangeSet, reading: Reading | None) -> None:
        """To be called before anything shows a document again. A copy's answer changes what another answer covers."""
        if changes:
            is_general, reading = changes != ChangeSet(documents=changes.documents), reading or Reading()
            self._edits, self._states = self._edits + 1, reading.states
            self._ready = {
                at: each
                for at, each in self._ready.items()
                if each and not (is_general or at in changes.documents or each.coverage.same_text > 1)
            } | reading.documents
            self._read_missing()

    def close(self) -> None:
        self._worker.close()

    def _read_missing(self) -> None:
        self._reading.drop()
        if missing := [each for each in self._wanted if each not in self._ready]:
            # A failure shows when the document is wanted.
            self._reading.start(self._worker, lambda _: self.read_ahead(missing), lambda keep: keep(), lambda _: None)

    def _read_one(self, document_id: int) -> Prepared | None:
        if not (document := self._project.documents.get(document_id)):
            return None
        questions = self._project.questions.all()
        others = other_answers(self._project, questions, document) if len(questions) > 1 else []
        stored = self._project.models.suggestions([document_id]).get(document_id)
        return Prepared(document, self._project.copies.coverage(document), others, stored)
