"""The results on screen, and how they are broken down. They are counted in the background."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.scoring_controller import ScoringController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.estimation.grouping import (
    BREAKDOWN,
    Breakdown,
    DatedColumn,
    dated_columns,
    last_breakdown,
    other_questions,
)
from rubricator.core.project import Project
from rubricator.core.results.counts import Results, count_results
from rubricator.core.results.sentiments import SentimentResults, with_sentiments
from rubricator.core.store.maintenance import update_cell_values
from rubricator.core.util.errors import Cancelled, is_expected
from rubricator.core.util.progress import Progress, Step
from rubricator.core.values.dates import DAY_FIRST, DateOrder, Period, stated_order, with_order


@dataclass(frozen=True)
class Choices:
    """What the counts can be broken down by."""

    columns: tuple[str, ...] = ()
    dated: tuple[DatedColumn, ...] = ()
    questions: tuple[str, ...] = ()  # the others

    @property
    def date_columns(self) -> list[str]:
        return [each.name for each in self.dated if each.is_meant]

    def fitted(self, breakdown: Breakdown) -> Breakdown:
        """With a period that its column's dates can be counted by."""
        dated = next((each for each in self.dated if each.name == breakdown.column), None)
        return dated.fitting(Period(breakdown.period)) if dated and breakdown.period else breakdown


class ResultsController(QObject):
    changed = Signal()
    stepped = Signal(object)  # a Step, or None once the work has ended
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, scoring: ScoringController, parent: QObject) -> None:
        super().__init__(parent)
        self.breakdown = last_breakdown(project)
        self._stated = project.setting(DAY_FIRST)
        self.choices = Choices()
        self.found: Results | None = None
        self.wants_sentiments = False
        self.sentiments: SentimentResults | None = None  # of what was found, if they are wanted
        self.problem: Exception | None = None
        self.is_stale = True
        self._project, self._writes, self._scoring = project, writes, scoring
        self._worker, self._counting, self._listing = Worker("results", self), LatestTask(), LatestTask()

    @property
    def date_order(self) -> DateOrder | None:
        """Of the dates that are counted by, if it was stated or assumed."""
        stated = stated_order(self._stated, self.breakdown.column or "") if self.breakdown.period else None
        return stated or (self.found.groups.assumed_order if self.found else None)

    def choose(self, breakdown: Breakdown) -> None:
        breakdown = self.choices.fitted(breakdown)
        self.breakdown, self.found, self.sentiments, self.problem = breakdown, None, None, None
        self._writes.submit(lambda _: self._project.remember(BREAKDOWN, asdict(breakdown)))
        self.count()

    def want_sentiments(self, wanted: bool) -> None:
        is_new, self.wants_sentiments = wanted and not self.wants_sentiments, wanted
        if is_new and self.breakdown.question is not None:
            self.choose(Breakdown())
        elif is_new:
            self.count()

    def read_dates_with(self, column: str, order: DateOrder, done: Callable[[], object] = lambda: None) -> None:
        said = self._stated = with_order(self._stated, column, order)
        self._writes.submit(lambda _: self._project.set_setting(DAY_FIRST, said), lambda _: done())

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
        breakdown, holder, wants_sentiments = self.breakdown, object(), self.wants_sentiments

        def work(progress: Progress) -> tuple[Results, SentimentResults | None]:
            score = self._scoring.scoring_aside(progress) if with_scoring else None
            found = count_results(
                self._project, breakdown, score, progress, partial(self._scoring.scoring_aside, progress)
            )
            found.changes()  # the first call imports SciPy's statistics, which would stall the window
            return found, with_sentiments(self._project, found, progress) if wants_sentiments else None

        def done(both: tuple[Results, SentimentResults | None]) -> None:
            (self.found, self.sentiments), self.problem = both, None
            self.stepped.emit(None)
            if self.found.could_score_more and not with_scoring:
                self._count(with_scoring=True)
            self.changed.emit()

        self._scoring.hold_backlog(holder, True)
        self.stepped.emit(Step("Counting"))
        self._counting.start(
            self._worker, work, done, self._failed, self.stepped.emit, lambda: self._scoring.hold_backlog(holder, False)
        )

    def _list_choices(self, progress: Progress) -> Choices:
        update_cell_values(self._project.database, progress)
        columns, dated = self._project.documents.indexed_columns(), dated_columns(self._project, progress)
        return Choices(tuple(columns), tuple(dated), tuple(other_questions(self._project)))

    def _show_choices(self, choices: Choices) -> None:
        if choices != self.choices:
            self.choices = choices
            self.changed.emit()

    def _failed(self, error: Exception) -> None:
        if not (isinstance(error, Cancelled) and self.found):
            self.found, self.sentiments, self.problem = None, None, error
        self.stepped.emit(None)
        self.changed.emit()
        if not is_expected(error):
            self.failed.emit(error)
