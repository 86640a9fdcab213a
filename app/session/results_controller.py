"""The results on screen, and how they are broken down. They are counted in the background."""

from dataclasses import asdict, dataclass

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.scoring_controller import ScoringController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.dates import DAY_FIRST
from rubricator.core.errors import Cancelled, is_expected
from rubricator.core.insight.grouping import BREAKDOWN, Breakdown, date_columns
from rubricator.core.insight.results import Results, count_results
from rubricator.core.progress import Progress, Step
from rubricator.core.project import Project
from rubricator.core.store.upkeep import update_cells


@dataclass(frozen=True)
class Choices:
    """What the counts can be broken down by."""

    columns: tuple[str, ...] = ()
    date_columns: tuple[str, ...] = ()


class ResultsController(QObject):
    changed = Signal()
    stepped = Signal(object)  # a Step, or None once the work has ended
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, scoring: ScoringController, parent: QObject) -> None:
        super().__init__(parent)
        self.breakdown = Breakdown(**project.setting(BREAKDOWN) or {})
        self.day_first: dict[str, bool] = project.setting(DAY_FIRST) or {}
        self.choices = Choices()
        self.found: Results | None = None
        self.problem: Exception | None = None
        self.is_stale = True
        self._project, self._writes, self._scoring = project, writes, scoring
        self._worker, self._counting, self._listing = Worker("results", self), LatestTask(), LatestTask()

    @property
    def is_busy(self) -> bool:
        return self.is_stale or self._counting.is_running

    def choose(self, breakdown: Breakdown) -> None:
        self.breakdown, self.found, self.problem = breakdown, None, None
        self._writes.submit(lambda _: self._project.remember(BREAKDOWN, asdict(breakdown)))
        self.count()

    def read_dates_with(self, *, day_first: bool) -> None:
        said = self.day_first = self.day_first | {self.breakdown.column or "": day_first}
        self._writes.submit(lambda _: self._project.set_setting(DAY_FIRST, said))

    def count(self) -> None:
        """First from the scores that are stored, and then once more if scoring a sample would sharpen the estimates."""
        self.is_stale = False
        self._count(with_scoring=False)
        self._listing.start(self._worker, self._list_choices, self._show_choices, self._failed)
        self.changed.emit()

    def cancel(self) -> None:
        self._counting.cancel()

    def close(self) -> None:
        self._worker.close()

    def _count(self, *, with_scoring: bool) -> None:
        breakdown, holder = self.breakdown, object()

        def work(progress: Progress) -> Results:
            score = self._scoring.scoring_aside(progress) if with_scoring else None
            return count_results(self._project, breakdown, score, progress)

        def done(found: Results) -> None:
            self.found, self.problem = found, None
            self.stepped.emit(None)
            if found.could_score_more and not with_scoring:
                self._count(with_scoring=True)
            self.changed.emit()

        self._scoring.hold_backlog(holder, True)
        self.stepped.emit(Step("Counting"))
        self._counting.start(
            self._worker, work, done, self._failed, self.stepped.emit, lambda: self._scoring.hold_backlog(holder, False)
        )

    def _list_choices(self, progress: Progress) -> Choices:
        update_cells(self._project.database, progress)
        return Choices(tuple(self._project.documents.indexed_columns()), tuple(date_columns(self._project)))

    def _show_choices(self, choices: Choices) -> None:
        if choices != self.choices:
            self.choices = choices
            self.changed.emit()

    def _failed(self, error: Exception) -> None:
        if not (isinstance(error, Cancelled) and self.found):
            self.found, self.problem = None, error
        self.stepped.emit(None)
        self.changed.emit()
        if not is_expected(error):
            self.failed.emit(error)
