"""The finish line and the spot check, kept up to date in the background."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.session.scoring_controller import ScoringController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.estimation.autolabel import expected_precision
from rubricator.core.estimation.finish_line import GOAL, FinishLine, finish_line_from, sample_for_estimate
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.project import Project
from rubricator.core.results.summaries import describe_goal
from rubricator.core.review.queues import POOL
from rubricator.core.review.spot_check import SpotCheck, current_spot_check
from rubricator.core.util.errors import is_expected
from rubricator.core.util.progress import Progress

SHARES = tuple(percent / 100 for percent in range(1, 101))
_AFTER_AN_EDIT, _AFTER_AN_ANSWER = 100, 2000  # milliseconds


class FinishController(QObject):
    changed = Signal()
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(
        self,
        project: Project,
        writes: WriteQueue,
        scoring: ScoringController,
        reader: Worker,
        is_machine_busy: Callable[[], bool],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.line: FinishLine | None = None
        self.expected: list[Estimate] = []  # the precision of labelling each of the surest `SHARES`
        self.goal: float | None = project.setting(GOAL)
        self.check: SpotCheck | None = None
        self._project, self._writes, self._scoring, self._reader = project, writes, scoring, reader
        self._is_machine_busy, self._is_stale = is_machine_busy, True
        self._worker, self._estimating, self._reading = Worker("finish line", self), LatestTask(), LatestTask()
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.keep_up)
        self._read_check()

    @property
    def is_busy(self) -> bool:
        """The figures are not those of the latest answers."""
        return (self._is_stale and self._can_tell) or self._estimating.is_running or self._reading.is_running

    @property
    def is_labelled(self) -> bool:
        return not self._writes.state.counts.open

    def set_goal(self, goal: float | None) -> None:
        self.goal = goal
        self._writes.submit(lambda _: self._project.remember(GOAL, goal))
        self.changed.emit()

    def follow(self, changes: ChangeSet) -> None:
        if not changes:
            return
        self._is_stale = True
        is_answer = changes == ChangeSet(documents=changes.documents)
        if changes.models or changes.labels or changes.many_documents:
            self._estimating.drop()
        if self.check or changes.settings:
            self._read_check()
        if not (is_answer and self._soon.isActive()):
            self._soon.start(_AFTER_AN_ANSWER if is_answer else _AFTER_AN_EDIT)

    def follow_scores(self) -> None:
        """More can be scored now, or more has been."""
        self._is_stale |= not (self.line and self.line.is_complete)
        self.keep_up()

    def keep_up(self) -> None:
        """It waits until the model has scored enough for the queue, which a person needs sooner."""
        if not self._is_stale or self._soon.isActive() or self._estimating.is_running:
            return
        state, scoring = self._writes.state, self._scoring
        is_scoring = scoring.is_working and not scoring.is_paused
        if not self._can_tell:
            self._show((None, []))
        elif not (self._is_machine_busy() or (is_scoring and scoring.scored < min(POOL, state.counts.documents))):
            self._is_stale, holder = False, object()
            scoring.hold_backlog(holder, True)
            self._estimating.start(
                self._worker,
                self._estimate,
                self._done,
                self._failed,
                ended=lambda: scoring.hold_backlog(holder, False),
            )

    def close(self) -> None:
        self._soon.stop()
        self._worker.close()

    @property
    def _can_tell(self) -> bool:
        state = self._writes.state
        counts = state.counts
        has_answers = counts.read >= min(FEWEST_ANSWERS, counts.documents - counts.copies) or bool(self.check)
        return has_answers and not state.is_blind

    def _estimate(self, progress: Progress) -> tuple[FinishLine | None, list[Estimate]]:
        project, score = self._project, self._scoring.scoring_aside(progress)
        sample = sample_for_estimate(project, score, progress)
        return finish_line_from(project, sample), expected_precision(sample, SHARES) if sample else []

    def _done(self, found: tuple[FinishLine | None, list[Estimate]]) -> None:
        before, line, goal = self.line, found[0], self.goal
        if goal and before and line and line.reaches(goal) and not before.reaches(goal):
            self.status_message.emit(f"{describe_goal(line, goal)} The model can label the rest.")
        self._show(found)
        self.keep_up()

    def _show(self, found: tuple[FinishLine | None, list[Estimate]]) -> None:
        if self.line or found[0] or self._can_tell:
            self.line, self.expected = found
            self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self._show((None, []))
        if not is_expected(error):
            self.failed.emit(error)

    def _read_check(self) -> None:
        def done(check: SpotCheck | None) -> None:
            self.check = check
            self.changed.emit()
            self.keep_up()

        self._reading.start(self._reader, lambda _: current_spot_check(self._project), done, self._failed)
