"""The one writer. Edits are queued in order, and one signal says what each changed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.threads.gui_priority import yield_to_gui
from rubricator.app.threads.worker import Task, Worker
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, silent
from rubricator.core.project import Project
from rubricator.core.store.journal import Entry
from rubricator.core.store.queries import Counts

T = TypeVar("T")

_LOOK_EVERY = 1000  # milliseconds


@dataclass(frozen=True)
class ProjectState:
    tree: LabelTree
    counts: Counts
    new_reviews: int  # that the active model has not learned from
    undo: Entry | None
    redo: Entry | None
    model_id: str | None

    @classmethod
    def of(cls, project: Project, earlier: "ProjectState | None" = None) -> "ProjectState":
        """It is `earlier` itself, if nothing has changed since that."""
        model, counts, journal = project.models.active(), project.documents.counts(), project.journal
        marks = (journal.next_undo(), journal.next_redo(), model.id if model else None)
        if earlier and (counts, *marks) == (earlier.counts, earlier.undo, earlier.redo, earlier.model_id):
            return earlier
        newer = project.documents.reviewed_since(model.entry_id if model else 0)
        taken_back = model.examples - (counts.reviewed - newer) if model and model.entry_id else 0
        return cls(project.tree(), counts, max(newer, taken_back), *marks)


class WriteQueue(QObject):
    """It also notices what an import or another program does to the project."""

    changed = Signal(object)  # the ids of the documents that changed, or None if any may have

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.state = self._latest = ProjectState.of(project)  # the second belongs to the thread
        self.unfinished = 0
        self._project = project
        self._worker = Worker("writer", self, yields_to_gui=False)  # it may hold the turn to write
        self._watch = QTimer(self, singleShot=True, interval=_LOOK_EVERY)
        self._watch.timeout.connect(self._look)
        self._watch.start()

    def submit(
        self,
        edit: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object],
        *,
        touches: list[int] | None = None,
        progress: Progress = silent,
    ) -> Task:
        def work(report: Progress) -> tuple[T, ProjectState, list[int] | None]:
            known = None if self._others_have_edited() else touches
            result = edit(report)
            yield_to_gui()
            self._latest = ProjectState.of(self._project)
            return result, self._latest, known

        def succeeded(outcome: tuple[T, ProjectState, list[int] | None]) -> None:
            self.unfinished -= 1
            result, self.state, known = outcome
            self.changed.emit(known)
            done(result)

        def did_not(error: Exception) -> None:
            self.unfinished -= 1
            failed(error)

        self.unfinished += 1
        return self._worker.submit(work, succeeded, did_not, progress)

    def close(self) -> None:
        self._watch.stop()
        self._worker.close()

    def _others_have_edited(self) -> bool:
        journal = self._project.journal
        return (journal.next_undo(), journal.next_redo()) != (self._latest.undo, self._latest.redo)

    def _look(self) -> None:
        def work(_progress: Progress) -> tuple[ProjectState, bool]:
            before, self._latest = self._latest, ProjectState.of(self._project, self._latest)
            return self._latest, (before.undo, before.redo) != (self._latest.undo, self._latest.redo)

        def done(outcome: tuple[ProjectState, bool]) -> None:
            self._watch.start()
            if outcome[0] is not self.state:
                self.state = outcome[0]
                self.changed.emit(None if outcome[1] else [])

        self._worker.submit(work, done, lambda _: self._watch.start())  # the next edit will say what is wrong
