"""The window's one writer. Edits run in order, and each comes back with what it changed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.session.project_state import ProjectState
from rubricator.app.threads.gui_priority import yield_to_gui
from rubricator.app.threads.worker import Task, Worker
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.project import Project
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, silent

T = TypeVar("T")
Update = tuple[ProjectState, ChangeSet, object]

_POLL_EVERY = 1000  # milliseconds


class WriteQueue(QObject):
    """It also collects what imports, training and other programs change: after each edit, and once a second."""

    # A ChangeSet, the document whose change is on screen already, if any, and what `read_with_edit` returned.
    changed = Signal(object, object, object)
    failed = Signal(object)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        project.database.take_changes()  # they are in the first state
        self.state = self._latest = ProjectState.of(project)  # the second belongs to the thread
        self.read_with_edit: Callable[[ChangeSet], object] = lambda _: None  # is called on the thread
        self._project = project
        self._is_polling = False
        self._unread = ChangeSet()  # kept for the next try, if reading the state fails
        self._worker = Worker("writer", self, yields_to_gui=False)  # it may hold the turn to write
        self._timer = QTimer(self, interval=_POLL_EVERY)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @property
    def unfinished(self) -> int:
        return self._worker.unfinished - self._is_polling

    def submit(
        self,
        edit: Callable[[Progress], T],
        done: Callable[[T], object] = lambda _: None,
        failed: Callable[[Exception], object] | None = None,
        progress: Progress = silent,
        *,
        already_shown: int | None = None,
    ) -> Task:
        """`done` is called once the screens have refreshed."""

        def succeeded(outcome: tuple[T, Update]) -> None:
            result, (self.state, changes, read) = outcome
            self.changed.emit(changes, already_shown, read)
            done(result)

        def work(report: Progress) -> tuple[T, Update]:
            return edit(report), self._collect(already_shown=already_shown)

        return self._worker.submit(work, succeeded, failed or self.failed.emit, progress)

    def collect(self, then: Callable[[], object], also: ChangeSet | None = None) -> None:
        """For work on another thread, whose end should not wait for the next poll."""

        def done(update: Update) -> None:
            self._publish(update)
            then()

        def not_done(error: Exception) -> None:
            self.failed.emit(error)
            then()

        self._worker.submit(lambda _: self._collect(also), done, not_done)

    def drain(self) -> bool:
        """Waits for the queued edits. Returns whether all were saved."""
        return self._worker.drain()

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()

    def _collect(self, also: ChangeSet | None = None, already_shown: int | None = None) -> Update:
        yield_to_gui()
        self._unread |= self._project.database.take_changes() | (also or ChangeSet())
        earlier, changes = self._latest, self._unread
        if changes:
            self._latest, self._unread = earlier.after(self._project, changes), ChangeSet()
        if changes.outside:
            changes |= self._latest.changes_since(earlier)
        if replace(changes, documents=changes.documents - {already_shown}):
            with suppress(RubricatorError):  # the edit is saved, and the next read will say what is wrong
                return self._latest, changes, self.read_with_edit(changes)
        return self._latest, changes, None

    def _publish(self, update: Update) -> None:
        self.state, changes, read = update
        if changes:
            self.changed.emit(changes, None, read)

    def _poll(self) -> None:
        def work(_progress: Progress) -> Update:
            with suppress(RubricatorError):  # the next edit will say what is wrong
                return self._collect()
            return self._latest, ChangeSet(), None

        def done(update: Update) -> None:
            self._is_polling = False
            self._publish(update)

        def not_done(error: Exception) -> None:
            self._timer.stop()  # or the same error would come every second; each edit still collects
            self._is_polling = False
            self.failed.emit(error)

        if not self._is_polling:
            self._is_polling = True
            self._worker.submit(work, done, not_done)
