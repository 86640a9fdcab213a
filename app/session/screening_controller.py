"""The search for all of a label, worked out in the background while a view shows it."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.project import Project
from rubricator.core.results.screening_progress import RECALL_GOAL, ScreeningProgress, recall_goal, screening_progress
from rubricator.core.results.screening_summaries import describe_stopping, prisma_table
from rubricator.core.results.tables import ResultTable
from rubricator.core.screening.decisions import sought_labels
from rubricator.core.util.errors import is_expected
from rubricator.core.util.progress import Progress

_AFTER_AN_EDIT = 400  # milliseconds


@dataclass(frozen=True)
class ScreeningFigures:
    search: ScreeningProgress
    may_stop: bool
    stopping: str
    prisma: ResultTable


class ScreeningController(QObject):
    changed = Signal()
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, parent: QObject) -> None:
        super().__init__(parent)
        self.recall = recall_goal(project)
        self.figures: ScreeningFigures | None = None
        self.problem = ""
        self._label_id: int | None = None  # without one, that of the latest search
        self._project, self._writes, self._is_stale, self._is_shown = project, writes, True, False
        self._worker, self._working = Worker("search", self), LatestTask()
        self._soon = QTimer(self, singleShot=True, interval=_AFTER_AN_EDIT)
        self._soon.timeout.connect(self._keep_up)

    @property
    def is_busy(self) -> bool:
        return (self._is_stale and self._is_shown) or self._working.is_running

    def choose(self, label_id: int | None) -> None:
        if label_id != self._label_id:
            self._label_id, self.figures, self._is_stale = label_id, None, True
            self._working.drop()
            self.changed.emit()
            self._keep_up()

    def set_recall(self, recall: float) -> None:
        self.recall, self._is_stale = recall, True
        self._writes.submit(lambda _: self._project.remember(RECALL_GOAL, recall))
        self._keep_up()

    def set_shown(self, is_shown: bool) -> None:
        self._is_shown = is_shown
        self._keep_up()

    def follow(self, changes: ChangeSet) -> None:
        self._is_stale |= bool(changes)
        if not self._soon.isActive():
            self._soon.start()

    def close(self) -> None:
        self._soon.stop()
        self._worker.close()

    def _keep_up(self) -> None:
        if not (self._is_stale and self._is_shown) or self._soon.isActive() or self._working.is_running:
            return
        project, chosen, recall, self._is_stale = self._project, self._label_id, self.recall, False

        def work(progress: Progress) -> ScreeningFigures | None:
            label_id = project.tree().replacement(chosen) if chosen else next(iter(sought_labels(project)), None)
            if label_id is None:
                return None
            search = screening_progress(project, label_id, None, progress)
            stopping, prisma = describe_stopping(search, recall), prisma_table(project, search)
            return ScreeningFigures(search, search.may_stop(recall), stopping, prisma)

        self._working.start(self._worker, work, self._show, self._failed)

    def _show(self, figures: ScreeningFigures | None, problem: str = "") -> None:
        self.figures, self.problem = figures, problem
        self._keep_up()
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self._show(None, str(error))
        if not is_expected(error):
            self.failed.emit(error)
