"""The one writer. Edits are queued in order, and one signal says what each changed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from rubricator.app.worker import Task, Worker
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, silent
from rubricator.core.project import Project
from rubricator.core.store.journal import Entry
from rubricator.core.store.queries import Counts

T = TypeVar("T")


@dataclass(frozen=True)
class Overview:
    tree: LabelTree
    counts: Counts
    new_reviews: int  # that the active model has not learned from
    undo: Entry | None
    redo: Entry | None

    @classmethod
    def of(cls, project: Project) -> "Overview":
        model = project.models.active()
        counts, journal = project.documents.counts(), project.journal
        newer = project.documents.reviewed_since(model.entry_id if model else 0)
        taken_back = model.examples - (counts.reviewed - newer) if model else 0
        return cls(project.tree(), counts, max(newer, taken_back), journal.next_undo(), journal.next_redo())


class Editor(QObject):
    changed = Signal(object)  # the ids of the documents that changed, or None if any may have

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.overview = Overview.of(project)
        self.unfinished = 0
        self._project = project
        self._worker = Worker("writer", self)

    def submit(
        self,
        edit: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object],
        *,
        touches: list[int] | None = None,
        progress: Progress = silent,
    ) -> Task:
        def succeeded(result: tuple[T, Overview]) -> None:
            self.unfinished -= 1
            before, self.overview = self.overview, result[1]
            # Another program may have imported meanwhile.
            self.changed.emit(touches if before.counts.documents == self.overview.counts.documents else None)
            done(result[0])

        def did_not(error: Exception) -> None:
            self.unfinished -= 1
            failed(error)

        self.unfinished += 1
        return self._worker.submit(
            lambda report: (edit(report), Overview.of(self._project)), succeeded, did_not, progress
        )

    def close(self) -> None:
        self._worker.close()
