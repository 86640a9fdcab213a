"""What shades the document in Review: each word's contribution to the selected label, or else the attention."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.session.insight_runner import InsightRunner
from rubricator.app.session.navigation import Navigation, Page
from rubricator.app.session.review_controller import ReviewController
from rubricator.app.threads.latest_task import LatestTask
from rubricator.core.inference.attribution import Attribution, Contributions
from rubricator.core.inference.predictor import Prediction
from rubricator.core.project import Project
from rubricator.core.util.progress import Progress, Step

_LINGERING = 200  # milliseconds; occlusion would slow down someone who answers at once


class ReviewShading(QObject):
    changed = Signal()
    stepped = Signal()
    failed = Signal(object)

    def __init__(
        self, project: Project, review: ReviewController, navigation: Navigation, runner: InsightRunner, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.shows_attention = False
        self.step: Step | None = None  # of the occlusion
        self._project, self._review, self._navigation, self._runner = project, review, navigation, runner
        self._wanted: tuple[int, str] | None = None  # a document and a model that need occlusion
        self._occluded: dict[tuple[int, str] | None, Attribution | None] = {}  # the latest only
        self._task, self._soon = LatestTask(), QTimer(self, singleShot=True, interval=_LINGERING)
        self._soon.timeout.connect(self._occlude)
        for changed in (review.answer_changed, navigation.changed):
            changed.connect(self._follow)

    def toggle_attention(self) -> None:
        self.shows_attention = not self.shows_attention
        self._follow()
        self.changed.emit()

    def contributions(self, document_id: int, prediction: Prediction, label_id: int) -> Contributions | None:
        attribution = prediction.attribution or self._occluded.get((document_id, prediction.suggestion.model_id))
        return replace(prediction, attribution=attribution).contributions(label_id)

    def close(self) -> None:
        self._soon.stop()

    @property
    def _on_screen(self) -> tuple[int, str] | None:
        document, prediction = self._review.document, self._review.prediction
        return (document.id, prediction.suggestion.model_id) if document and prediction else None

    def _follow(self) -> None:
        prediction = self._review.prediction
        is_seen = self._navigation.page is Page.REVIEW and not self.shows_attention
        is_lacking = prediction and not prediction.attribution and self._on_screen not in self._occluded
        if (wanted := self._on_screen if is_seen and is_lacking else None) != self._wanted:
            self._wanted = wanted
            self._task.drop()
            (self._soon.start if wanted else self._soon.stop)()
            self._stepped(Step("Waiting") if wanted else None)

    def _occlude(self) -> None:
        wanted, document = self._wanted, self._review.document
        if not (wanted and document):
            return

        def work(progress: Progress) -> Attribution | None:
            model = next(each for each in self._project.models.all() if each.id == wanted[1])
            predictor = self._runner.predictor(model)
            return predictor.explain(document.text, predictor.context_of(document.meta), progress).attribution

        def done(attribution: Attribution | None) -> None:
            self._occluded = {wanted: attribution}
            self._follow()
            self.changed.emit()

        def failed(error: Exception) -> None:
            done(None)
            self.failed.emit(error)

        self._task.start(self._runner.quick, work, done, failed, self._stepped)

    def _stepped(self, step: Step | None) -> None:
        self.step = step
        self.stepped.emit()
