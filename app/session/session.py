"""An open project: its parts, and the wires between them. Views talk to this and never to one another."""

import contextlib
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.auto_backup import AutoBackup
from rubricator.app.session.browse_controller import BrowseController
from rubricator.app.session.document_queue import DocumentQueue
from rubricator.app.session.import_controller import ImportController
from rubricator.app.session.insight_runner import InsightRunner
from rubricator.app.session.navigation import BLIND_INSIGHT, Navigation, Page
from rubricator.app.session.new_label_candidates import NewLabelCandidates
from rubricator.app.session.review_controller import ReviewController
from rubricator.app.session.suggester import Suggester
from rubricator.app.session.training_controller import TrainingController
from rubricator.app.session.write_queue import ProjectState, WriteQueue
from rubricator.app.threads.worker import Worker
from rubricator.core.errors import RubricatorError
from rubricator.core.filters import Filter
from rubricator.core.labels import Label, LabelTree
from rubricator.core.project import Project
from rubricator.core.queues import Kind, Queue
from rubricator.core.store.journal import Entry, Subject
from rubricator.core.team.sharing import SHARE_OF

T = TypeVar("T")

_UI_STATE = "place"


class _NeedsConsent(Exception):
    pass


class Session(QObject):
    tree_changed = Signal()
    state_changed = Signal()
    blindness_changed = Signal()
    rows_changed = Signal(object)  # the ids of documents to repaint, or None if any may have changed
    undo_would_remove_documents = Signal(str)
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.single_label = project.single_label
        self.share_of: str | None = project.setting(SHARE_OF)
        self.scored = 0
        ui_state: dict[str, Any] = project.setting(_UI_STATE) or {}
        self.writes = WriteQueue(project, self)
        self.tree: LabelTree = self.state.tree
        self.training = TrainingController(project, self)
        self.insight_runner = InsightRunner(project, self.training, self)
        self.navigation = Navigation(ui_state.get("page"), ui_state.get("history", False), self)
        self.browser = BrowseController(project, ui_state.get("filter", {}), self)
        counts = self.state.counts
        self.queue = DocumentQueue(project, ui_state.get("queue", {}), counts.reviewed + counts.skipped, self)
        self.suggester = Suggester(project, self.training, self.tree, self)
        self.candidates = NewLabelCandidates(project, self.writes, self.suggester, self)
        self.review = ReviewController(project, self.writes, self.queue, self.training, self.suggester, self)
        self.imports = ImportController(project, self.writes, self)
        self.auto_backup = AutoBackup(project, self.imports, self)
        self._reader = Worker("reader", self)
        self._documents, self._documents_taken_in = counts.documents, 0
        self._holds_backlog = False
        for part in (
            self.training,
            self.browser,
            self.queue,
            self.candidates,
            self.review,
            self.imports,
            self.auto_backup,
        ):
            part.failed.connect(self.failed)
        self.training.status_message.connect(self.status_message)
        self.review.status_message.connect(self.status_message)
        self.writes.changed.connect(self._edited)
        self.navigation.changed.connect(self._refresh_browser)
        self.training.model_changed.connect(self._model_changed)
        self.training.scoring.scored.connect(self._scored)
        self.training.scoring.stored.connect(self.rows_changed)
        self.imports.changed.connect(self._follow_intake)
        self.suggester.names_ready.connect(self.queue.use_names)
        self.candidates.found_none.connect(self._none_need)
        self.review.resume(project.setting("current_document"))
        self._follow_blindness(afresh=self.is_blind and not ui_state.get("blind"))
        self._follow_counts()
        self.training.pause_backlog(bool(ui_state.get("paused")))
        self.training.start()

    @property
    def state(self) -> ProjectState:
        return self.writes.state

    @property
    def is_blind(self) -> bool:
        return self.suggester.is_blind

    def set_blind(self, is_blind: bool) -> None:
        def done(_result: None) -> None:
            self.suggester.is_blind = is_blind
            self._follow_blindness(afresh=True)
            self.status_message.emit(f"Blind mode is {'on' if is_blind else 'off'}.")

        self.writes.submit(lambda _: self.project.set_setting("blind", is_blind), done, self.failed.emit, touches=[])

    def open_document(self, document_id: int) -> None:
        self.review.open(document_id)
        self.navigation.show(Page.REVIEW)

    def browse(self, wanted: Filter) -> None:
        self.browser.use(wanted)
        self.navigation.show(Page.BROWSE)

    def read(self, query: Callable[[], T], done: Callable[[T], object]) -> None:
        """For a read that may be too slow for the GUI thread."""
        self._reader.submit(lambda _: query(), done, self.failed.emit)

    def work_through(self, queue: Queue) -> None:
        self.queue.choose(Queue() if self.is_blind and queue.shows_model else queue)
        self.navigation.show(Page.REVIEW)

    def add_label(
        self, path: str, description: str, added: Callable[[Label], object], refused: Callable[[Exception], object]
    ) -> None:
        def done(label: Label) -> None:
            self.status_message.emit(f"Added {self.tree.path(label.id)}.")
            self.review.select_label(label.id)
            self.candidates.look_for(label.id)
            added(label)

        self.writes.submit(lambda _: self.project.add_label(path, description), done, refused, touches=[])

    def undo(self, *, even_an_import: bool = False) -> None:
        def step() -> Entry | None:
            entry = self.project.journal.next_undo()
            if entry and entry.added_documents and not even_an_import:
                raise _NeedsConsent(entry.description)
            return self.project.journal.undo()

        self._step(step, undo=True)

    def redo(self) -> None:
        self._step(self.project.journal.redo, undo=False)

    def show_subject(self, subject: Subject) -> None:
        """Of a journal entry. Browse stays in front, and shows the document's row."""
        if subject.label_id in self.tree:
            self.review.select_label(subject.label_id)
        elif subject.document_id and not subject.label_id and self.project.documents.get(subject.document_id):
            self.review.open(subject.document_id)
            if self.navigation.page is Page.BROWSE:
                self.browser.reveal(subject.document_id)
            else:
                self.navigation.show(Page.REVIEW)

    def close(self) -> None:
        for part in (
            self.imports,
            self.writes,
            self._reader,
            self.queue,
            self.browser,
            self.insight_runner,
            self.training,
            self.auto_backup,
        ):
            part.close()
        ui_state = {
            "page": self.navigation.page,
            "history": self.navigation.history_is_open,
            "filter": asdict(self.browser.filter),
            "queue": self.queue.as_json(),
            "blind": self.is_blind,
            "paused": self.training.backlog_is_paused,
        }
        with contextlib.suppress(RubricatorError):  # only a convenience
            self.project.set_setting(_UI_STATE, ui_state)
            self.project.set_setting("current_document", self.queue.current)
        self.project.close()

    def _follow_blindness(self, *, afresh: bool) -> None:
        """With `afresh`, what is on screen or next in line was made in the other mode."""
        spec = self.queue.spec
        self.browser.set_blind(self.is_blind)
        if self.is_blind:
            self.candidates.dismiss()
            self.navigation.insight = BLIND_INSIGHT
        if afresh:
            self.review.start_afresh()
            if self.is_blind and (spec.shows_model or spec.is_detour or spec.kind == Kind.MIXED):
                self.queue.choose(Queue())
            else:
                self.queue.replan()
        self.blindness_changed.emit()
        self.rows_changed.emit(None)
        self.navigation.changed.emit()

    def _refresh_browser(self) -> None:
        if self.navigation.page is Page.BROWSE:
            self.browser.refresh()

    def _none_need(self, label_id: int) -> None:
        if label_id in self.tree:
            self.status_message.emit(f"No finished document seems to need {self.tree.path(label_id)}.")

    def _scored(self, document_ids: list[int], count: int) -> None:
        finished = self.scored < count == self.state.counts.documents
        self.scored = count
        self.queue.scored(count, self.state.counts.documents)
        self.rows_changed.emit(document_ids)
        if finished and self.browser.selected_count < 2:
            self._refresh_browser()

    def _model_changed(self) -> None:
        self.scored = 0
        self.queue.model_changed()
        self.training.scoring.restart_backlog()
        self.writes.submit(lambda _: None, lambda _: None, self.failed.emit, touches=[])  # recounts the new reviews

    def _edited(self, document_ids: list[int] | None) -> None:
        reshaped = list(self.state.tree) != list(self.tree)
        if reshaped:
            self.tree = self.state.tree
            self.suggester.follow(self.tree)
            self.review.follow(self.tree)
            if self.candidates.label_id not in self.tree:
                self.candidates.dismiss()
            self.tree_changed.emit()
            self.review.answer_changed.emit()
        documents, self._documents = self._documents, self.state.counts.documents
        if self._documents < documents or (self._documents > documents and not self.queue.upcoming):
            document_ids = None
        if self.state.model_id != (self.training.model and self.training.model.id) and not self.training.is_training:
            self.training.reload()
        if document_ids is None:
            self.review.reload(keep_ticks=reshaped)
            self._refresh_browser()
        self.rows_changed.emit(None if reshaped else document_ids)
        self._follow_counts()
        self.state_changed.emit()

    def _follow_intake(self) -> None:
        if self.imports.is_running != self._holds_backlog:
            self._holds_backlog = self.imports.is_running
            self.training.hold_backlog(self._holds_backlog)

    def _follow_counts(self) -> None:
        if self.state.counts.documents != self._documents_taken_in and not self.imports.is_running:
            self._documents_taken_in = self.state.counts.documents
            self.browser.documents_added()
            self.training.scoring.restart_backlog()
        self.training.follow(self.tree, self.state.counts)

    def _step(self, step: Callable[[], Entry | None], *, undo: bool) -> None:
        def work(_progress: object) -> tuple[Entry, Subject] | None:
            entry = step()
            return (entry, self.project.journal.subject_of(entry)) if entry else None

        def done(stepped: tuple[Entry, Subject] | None) -> None:
            self.review.release(replay=False)
            if stepped:
                entry, subject = stepped
                if subject.answered and subject.document_id and entry.document_id:
                    (self.queue.reopen if undo else self.queue.finish)(subject.document_id)
                self.show_subject(subject)
                self.status_message.emit(f"{'Undid' if undo else 'Redid'}: {entry.description}.")
            self.state_changed.emit()

        def not_done(error: Exception) -> None:
            done(None)
            if isinstance(error, _NeedsConsent):
                self.undo_would_remove_documents.emit(str(error))
            else:
                self.failed.emit(error)

        self.review.hold()  # a key pressed now is meant for the document that this will show
        self.writes.submit(work, done, not_done)
