"""Undo and Redo, and showing the person what each one changed."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.batch_controller import BatchController
from rubricator.app.session.browse_controller import BrowseController
from rubricator.app.session.discovery_controller import DiscoveryController, TopicEdit
from rubricator.app.session.document_queue import DocumentQueue
from rubricator.app.session.navigation import Navigation, Page
from rubricator.app.session.review_controller import ReviewController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.core.project import Project
from rubricator.core.store.journal import Entry, Subject
from rubricator.core.util.errors import RubricatorError


class _NeedsConsent(RubricatorError):
    pass


class UndoController(QObject):
    would_remove_documents = Signal(str)  # the description of an import, which is undone only with consent
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(
        self,
        project: Project,
        writes: WriteQueue,
        navigation: Navigation,
        review: ReviewController,
        queue: DocumentQueue,
        batches: BatchController,
        discovery: DiscoveryController,
        browser: BrowseController,
    ) -> None:
        super().__init__(writes)
        self._project, self._writes, self._navigation, self._review = project, writes, navigation, review
        self._queue, self._batches, self._discovery, self._browser = queue, batches, discovery, browser

    def undo(self, *, even_an_import: bool = False) -> None:
        def step() -> Entry | None:
            entry = self._project.journal.next_undo()
            if entry and entry.added_documents and not even_an_import:
                raise _NeedsConsent(entry.description)
            return self._project.journal.undo()

        if self.topic_edit(undo=True):
            self._discovery.step_edit(undo=True)
        else:
            self._step(step, undo=True)

    def redo(self) -> None:
        if self.topic_edit(undo=False):
            self._discovery.step_edit(undo=False)
        else:
            self._step(self._project.journal.redo, undo=False)

    def topic_edit(self, *, undo: bool) -> TopicEdit | None:
        """That Undo or Redo would step over now, in place of an entry of the journal."""
        return self._discovery.next_edit(undo=undo) if self._navigation.page is Page.DISCOVER else None

    def show_subject(self, subject: Subject) -> None:
        """Of a journal entry. Browse stays in front, and shows the document's row."""
        if subject.label_id in self._writes.state.tree:
            self._review.select_label(subject.label_id)
        elif subject.document_id and not subject.label_id and self._review.exists(subject.document_id):
            self._review.open(subject.document_id)
            if self._navigation.page is Page.BROWSE:
                self._browser.reveal(subject.document_id)
            else:
                self._navigation.show(Page.REVIEW)

    def _step(self, step: Callable[[], Entry | None], *, undo: bool) -> None:
        def work(_progress: object) -> tuple[Entry, Subject] | None:
            entry = step()
            return (entry, self._project.journal.subject_of(entry)) if entry else None

        def done(stepped: tuple[Entry, Subject] | None) -> None:
            self._review.release(replay=False)
            if stepped:
                entry, subject = stepped
                if subject.answered and subject.document_id and entry.document_id:
                    (self._queue.reopen if undo else self._queue.finish)(subject.document_id)
                if undo and not self._writes.state.is_blind and self._batches.bring_back(entry):
                    self._navigation.show(Page.BATCH)
                elif self._navigation.page is not Page.BATCH or entry.document_id:
                    self.show_subject(subject)
                self.status_message.emit(f"{'Undid' if undo else 'Redid'}: {entry.description}.")

        def not_done(error: Exception) -> None:
            done(None)
            if isinstance(error, _NeedsConsent):
                self.would_remove_documents.emit(str(error))
            else:
                self.failed.emit(error)

        self._review.hold()  # a key pressed now is meant for the document that this will show
        self._writes.submit(work, done, not_done)
