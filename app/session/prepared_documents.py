"""The documents that the next key may show, read before it is pressed."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject

from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.documents import Document
from rubricator.core.domain.questions import Question
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.project import Project
from rubricator.core.review.other_answers import OtherAnswer, other_answers
from rubricator.core.store.copies import Coverage


@dataclass(frozen=True)
class Prepared:
    document: Document
    coverage: Coverage  # of an answer to it
    other_answers: list[OtherAnswer]
    suggestion: Suggestion | None  # as it was stored; it stands in until the model has read the document


class PreparedDocuments(QObject):
    def __init__(self, project: Project, writes: WriteQueue, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._writes = project, writes
        self._ready: dict[int, Prepared] = {}
        self._wanted: list[int] = []
        self._worker, self._reading = Worker("next documents", self), LatestTask()

    def get(self, document_id: int) -> Prepared | None:
        """One that was not expected, as after a click in Browse, is read now."""
        return self._ready.get(document_id) or self._read(document_id, self._writes.state.questions)

    def want(self, document_ids: Sequence[int]) -> None:
        if list(document_ids) != self._wanted:
            self._wanted = list(document_ids)
            self._read_missing()

    def follow(self, changes: ChangeSet) -> None:
        """To be called before anything shows a document again. A copy's answer changes what another answer covers."""
        if changes:
            is_general = changes != ChangeSet(documents=changes.documents)
            self._ready = {
                at: each
                for at, each in self._ready.items()
                if not (is_general or at in changes.documents or each.coverage.same_text > 1)
            }
            self._read_missing()

    def close(self) -> None:
        self._worker.close()

    def _read_missing(self) -> None:
        self._ready = {at: each for at, each in self._ready.items() if at in self._wanted}
        missing, questions = [each for each in self._wanted if each not in self._ready], self._writes.state.questions

        def read(_progress: object) -> dict[int, Prepared]:
            return {at: found for at in missing if (found := self._read(at, questions))}

        self._reading.drop()
        if missing:  # a failure shows when the document is wanted
            self._reading.start(self._worker, read, lambda found: self._ready.update(found), lambda _: None)

    def _read(self, document_id: int, questions: Sequence[Question]) -> Prepared | None:
        if not (document := self._project.documents.get(document_id)):
            return None
        others = other_answers(self._project, questions, document) if len(questions) > 1 else []
        stored = self._project.models.suggestions([document_id]).get(document_id)
        return Prepared(document, self._project.copies.coverage(document), others, stored)
