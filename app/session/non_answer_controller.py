"""The non-answers that are proposed when a project opens, and after each import."""

from PySide6.QtCore import QObject, Signal

from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.project import Project
from rubricator.core.review.non_answers import StockText, new_non_answers


class NonAnswerController(QObject):
    changed = Signal()

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.proposed: list[StockText] = []
        self._project = project
        self._worker, self._search = Worker("non-answers", self), LatestTask()

    def look(self) -> None:
        """A failure is only logged, since nobody asked, and the menu's command would meet it again."""
        self._search.start(
            self._worker, lambda progress: new_non_answers(self._project, progress), self._show, lambda _: None
        )

    def dismiss(self) -> None:
        self._search.drop()
        self._show([])

    def close(self) -> None:
        self._worker.close()

    def _show(self, proposed: list[StockText]) -> None:
        self.proposed = proposed
        self.changed.emit()
