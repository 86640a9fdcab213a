"""The results on screen, and how they are broken down. They are counted in the background."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.scoring_controller import ScoringController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.domain.filters import ColumnFilter
from rubricator.core.estimation.grouping import (
    BREAKDOWN,
    Breakdown,
    last_breakdown,
)
from rubricator.core.project import Project
from rubricator.core.redaction.masking import masker_for
from rubricator.core.results.choices import ResultChoices
from rubricator.core.results.column_kinds import ColumnKinds
from rubricator.core.results.counts import Results, count_results
from rubricator.core.results.drivers import Drivers, find_drivers
from rubricator.core.results.quotations import Quotation, propose_quotations
from rubricator.core.results.sentiments import SentimentResults, with_sentiments
from rubricator.core.store.setting_names import BEST_RATING, QUOTED_COLUMNS, RATING
from rubricator.core.util.errors import Cancelled, is_expected
from rubricator.core.util.progress import Progress, Step
from rubricator.core.values.dates import DAY_FIRST, DateOrder, stated_order, with_order


class Extra(Enum):
    """What is worked out from the counts only while it is shown."""

    SENTIMENT = auto()
    DRIVERS = auto()
    QUOTATIONS = auto()


Extras = SentimentResults | Drivers | list[Quotation] | None


class ResultsController(QObject):
    changed = Signal()
    stepped = Signal(object)  # a Step, or None once the work has ended
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, scoring: ScoringController, parent: QObject) -> None:
        super().__init__(parent)
        self.breakdown, self.choices = last_breakdown(project), ResultChoices.remembered(project)
        self._stated = project.setting(DAY_FIRST)
        self.kinds = ColumnKinds()
        self.found: Results | None = None
        self.wanted: Extra | None = None
        self.extras: Extras = None  # of what was found
        self.problem: Exception | None = None
        self.is_stale = True
        self._project, self._writes, self._scoring = project, writes, scoring
        self._worker, self._counting, self._listing = Worker("results", self), LatestTask(), LatestTask()

    @property
    def date_order(self) -> DateOrder | None:
        """Of the dates that are counted by, if it was stated or assumed."""
        stated = stated_order(self._stated, self.breakdown.column or "") if self.breakdown.period else None
        return stated or (self.found.groups.assumed_order if self.found else None)

    @property
    def is_counting(self) -> bool:
        return self._counting.is_running

    @property
    def periods(self) -> list[int]:
        """The two that are compared."""
        return self.found.periods(self.choices.periods) if self.found else []

    def choose(self, breakdown: Breakdown) -> None:
        self.breakdown = breakdown = self.kinds.fitted(breakdown)
        self._writes.submit(lambda _: self._project.remember(BREAKDOWN, asdict(breakdown)))
        self._count_anew()

    def filter_by(self, where: Sequence[ColumnFilter]) -> None:
        self.choices = replace(self.choices, where=tuple(where))
        self._count_anew()

    def compare(self, before: str, after: str) -> None:
        self.choices = replace(self.choices, periods=(before, after))
        self.changed.emit()

    def rate_by(self, column: str) -> None:
        self.say_best("")
        self.choices = replace(self.choices, rating=column)
        self._writes.submit(lambda _: self._project.remember(RATING, column))
        self._count_anew()

    def say_best(self, end: str) -> None:
        self.choices = replace(self.choices, best_rating=end)
        self._writes.submit(lambda _: self._project.remember(BEST_RATING, end))
        self.changed.emit()

    def quote_with(self, columns: Sequence[str]) -> None:
        self.choices = replace(self.choices, quoted_columns=tuple(columns))
        self._writes.submit(lambda _: self._project.remember(QUOTED_COLUMNS, list(columns)))
        self.count()

    def want(self, extra: Extra | None) -> None:
        had, self.wanted = self.wanted, extra
        if extra is Extra.SENTIMENT and self.breakdown.question is not None:
            self.choose(Breakdown())
        elif extra is not had and {extra, had} - {Extra.SENTIMENT, None}:  # those are counted with no breakdown
            self._count_anew()
        elif extra is not had:
            self.extras = None
            self.count()

    def read_dates_with(self, column: str, order: DateOrder, done: Callable[[], object] = lambda: None) -> None:
        said = self._stated = with_order(self._stated, column, order)
        self._writes.submit(lambda _: self._project.set_setting(DAY_FIRST, said), lambda _: done())

    def count(self) -> None:
        """First from the scores that are stored, and then once more if scoring a sample would sharpen the estimates."""
        self.is_stale = False
        self._count(with_scoring=False)
        self._listing.start(self._worker, partial(ColumnKinds.of, self._project), self._show_kinds, self._failed)
        self.changed.emit()

    def cancel(self) -> None:
        self._counting.cancel()

    def close(self) -> None:
        self._worker.close()

    def _count_anew(self) -> None:
        self.found, self.extras, self.problem = None, None, None
        self.count()

    def _count(self, *, with_scoring: bool) -> None:
        choices, holder, wanted = self.choices, object(), self.wanted
        breakdown = self.breakdown if wanted in (None, Extra.SENTIMENT) else None

        def work(progress: Progress) -> tuple[Results, Extras]:
            scoring_of = partial(self._scoring.scoring_aside, progress)
            score = scoring_of() if with_scoring else None
            found = count_results(self._project, breakdown, score, progress, scoring_of, choices.where)
            found.differs.any()  # the first test imports SciPy's statistics, which would stall the window
            return found, _extras(self._project, found, wanted, choices, progress)

        def done(both: tuple[Results, Extras]) -> None:
            (self.found, self.extras), self.problem = both, None
            self.stepped.emit(None)
            if self.found.could_score_more and not with_scoring:
                self._count(with_scoring=True)
            self.changed.emit()

        self._scoring.hold_backlog(holder, True)
        self.stepped.emit(Step("Counting"))
        self._counting.start(
            self._worker, work, done, self._failed, self.stepped.emit, lambda: self._scoring.hold_backlog(holder, False)
        )

    def _show_kinds(self, kinds: ColumnKinds) -> None:
        if kinds != self.kinds:
            self.kinds = kinds
            self.changed.emit()

    def _failed(self, error: Exception) -> None:
        if not (isinstance(error, Cancelled) and self.found):
            self.found, self.extras, self.problem = None, None, error
        self.stepped.emit(None)
        self.changed.emit()
        if not is_expected(error):
            self.failed.emit(error)


def _extras(
    project: Project, found: Results, wanted: Extra | None, choices: ResultChoices, progress: Progress
) -> Extras:
    if wanted is Extra.SENTIMENT:
        return with_sentiments(project, found, progress)
    if wanted is Extra.QUOTATIONS:
        places = propose_quotations(project, found, masker_for(project, progress), choices.quoted_columns, (), progress)
        return [each[0] for each in places]
    rating = wanted and ColumnKinds.of(project, progress).rating(choices.rating)
    return find_drivers(project, found, rating, progress) if rating else None
