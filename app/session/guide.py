"""Which step of the job the window offers, and the steps that the person has passed."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.finish_controller import FinishController
from rubricator.app.session.navigation import Navigation, Page
from rubricator.app.session.next_step import NextStep, Standing, StepKind, next_step
from rubricator.app.session.non_answer_controller import NonAnswerController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.app.wording.non_answers import proposal
from rubricator.core.analysis.quality import FEWEST_DOCUMENTS
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.questions import Question
from rubricator.core.project import Project

_HANDING_OVER = {StepKind.RESULTS, StepKind.REPORT, StepKind.EXPORT}


class Guide(QObject):
    changed = Signal()

    def __init__(
        self,
        project: Project,
        saved: dict[str, Any],
        writes: WriteQueue,
        navigation: Navigation,
        finish: FinishController,
        non_answers: NonAnswerController,
        reader: Worker,
    ) -> None:
        super().__init__(navigation)
        self._project, self._writes, self._navigation, self._reader = project, writes, navigation, reader
        self._finish, self._non_answers, self._looking = finish, non_answers, LatestTask()
        self._passed = {each for each in StepKind if each in saved.get("passed", ())}
        self._documents: int = saved.get("documents", 0)  # with which those were passed
        self.open_question: Question | None = None
        self._has_topic_labels, self._checked_sentiments = False, FEWEST_DOCUMENTS
        self.report: Path | None = None
        self.step: NextStep = self._find_step()
        for part in (navigation, finish, non_answers):
            part.changed.connect(self._refresh)
        self._look_at_project()

    def as_json(self) -> dict[str, Any]:
        return {"passed": sorted(self._passed), "documents": self._documents}

    def follow(self, changes: ChangeSet) -> None:
        is_news = changes.questions or changes.labels or changes.sentiments or changes.outside
        if is_news or self._documents != self._writes.state.counts.documents:
            self._look_at_project()
        self._refresh()

    def skip(self) -> None:
        if self.step.kind is StepKind.NON_ANSWERS:
            self._non_answers.dismiss()
            return
        self.passed(self.step.kind)
        if self.step.kind is StepKind.RESULTS:
            self._navigation.show(Page.RESULTS)
        elif self.step.kind is StepKind.LABEL_THE_REST:
            self._navigation.show(Page.FINISH)

    def passed(self, kind: StepKind, report: Path | None = None) -> None:
        self._passed.add(kind)
        self.report = report or self.report
        self._refresh()

    def _refresh(self) -> None:
        if (step := self._find_step()) != self.step:
            self.step = step
            self.changed.emit()

    def _find_step(self) -> NextStep:
        state, finish = self._writes.state, self._finish
        if state.counts.documents > self._documents:  # next month's rows take the same steps
            self._passed, self.report = self._passed & {StepKind.NAMES}, None
        if state.counts.open:  # so results that were handed over are unfinished
            self._passed -= _HANDING_OVER
        self._documents = state.counts.documents
        now = Standing(state.counts, bool(state.tree), proposal(self._non_answers.proposed), finish.line, finish.goal)
        now = replace(
            now,
            check=finish.check,
            has_unchecked_sentiments=state.has_sentiment and self._checked_sentiments < FEWEST_DOCUMENTS,
            has_topic_labels=self._has_topic_labels,
            open_question=self.open_question,
            report=self.report.name if self.report else "",
        )
        if self._navigation.page is Page.RESULTS and next_step(now, self._passed).kind is StepKind.RESULTS:
            self._passed.add(StepKind.RESULTS)
        return next_step(now, self._passed)

    def _look_at_project(self) -> None:
        def look(_progress: object) -> tuple[Question | None, bool, int]:
            others = (each for each in self._project.each_question() if each.question_id != self._project.question_id)
            question = next((each.questions.current() for each in others if each.documents.counts().open), None)
            return question, bool(self._project.labels.seeds()), self._project.sentiments.count_checked()

        def done(found: tuple[Question | None, bool, int]) -> None:
            self.open_question, self._has_topic_labels, self._checked_sentiments = found
            self._refresh()

        self._looking.start(self._reader, look, done, lambda _: None)  # the next edit will say what is wrong
