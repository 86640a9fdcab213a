"""Marking the selected words, retraining, and what that did to this document and to the held-out ones."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from rubricator.app.session.browse_controller import HeldOutSuggestions
from rubricator.app.session.session import Session
from rubricator.app.views.insight.task_strip import TaskStrip
from rubricator.app.widgets.common import (
    STRETCH,
    ElidedLabel,
    as_caption,
    button,
    column,
    frame,
    one_line,
    plain_label,
    pop_up,
    row,
    set_look,
)
from rubricator.app.wording.explanations import describe_retrain
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.label_words import MAX_PHRASE_LENGTH, verdict_on
from rubricator.core.evaluation.comparison import Comparison, compare_models
from rubricator.core.evaluation.explaining import Explanation
from rubricator.core.util.progress import Step

_HINT = "Click a word to mark it, or to strike it out."


class MendingPanel(QWidget):
    marked = Signal()
    strike_wanted = Signal()

    def __init__(self, session: Session, failed: Callable[[Exception], object]) -> None:
        super().__init__()
        self._session, self._phrase = session, ""
        self._label_ids: Sequence[int] = ()
        self._retrain: tuple[Explanation, Explanation] | None = None  # before and after
        self._is_asked = False  # the running retrain was started here
        self.compared: Comparison | None = None
        self.phrase, self.outcome = ElidedLabel(_HINT, "muted"), plain_label(wrap=True)
        self.evidence, self.no_evidence, self.strike = (
            button("Evidence for ▾"),
            button("No evidence for ▾"),
            button("Strike out"),
        )
        self.retrain = button("Retrain and compare")
        self.mended, self.broken = (
            button("See those that became right", "link"),
            button("See those that became wrong", "link"),
        )
        self._task = TaskStrip(failed)
        self._task.keep_room(False)
        self._after = frame(
            column(self.outcome, row(self.mended, self.broken, self._task, STRETCH, spacing=2), spacing=2)
        )
        tools = row(self.phrase, STRETCH, self.evidence, self.no_evidence, self.strike, self.retrain, spacing=6)
        self.setLayout(column(tools, self._after, spacing=6))
        for marker, is_evidence in ((self.evidence, True), (self.no_evidence, False)):
            marker.clicked.connect(partial(self._offer_labels, marker, is_evidence))
        self.strike.clicked.connect(self.strike_wanted)
        self.retrain.clicked.connect(self._train_or_cancel)
        self.mended.clicked.connect(lambda: self._browse(erring=0))
        self.broken.clicked.connect(lambda: self._browse(erring=1))
        session.training.changed.connect(self._refresh)
        session.training.stepped.connect(self._stepped)
        self._refresh()

    def select(self, phrase: str) -> None:
        self._phrase = phrase
        self._refresh()

    def show_labels(self, label_ids: Sequence[int]) -> None:
        self._label_ids = label_ids
        self._refresh()

    def show_retrain(self, retrain: tuple[Explanation, Explanation] | None) -> None:
        self._retrain, self.compared, session = retrain, None, self._session

        def done(compared: Comparison) -> None:
            self.compared = compared
            self._refresh()

        if retrain:
            (before, after), runner = (each.choice.model for each in retrain), session.insight_runner
            self._task.run(
                runner.slow,
                lambda progress: compare_models(session.project, runner.predictor, before, after, progress),
                done,
            )
        else:
            self._task.drop()
        self._refresh()

    def _refresh(self) -> None:
        training, tree, compared = self._session.training, self._session.tree, self.compared
        self._is_asked &= training.is_training
        self.phrase.setText(f"“{one_line(self._phrase, MAX_PHRASE_LENGTH)}”" if self._phrase else _HINT)
        set_look(self.phrase, "heading" if self._phrase else "muted")
        for each in (self.evidence, self.no_evidence, self.strike):
            each.setVisible(bool(self._phrase))
        for each in (self.evidence, self.no_evidence):
            each.setEnabled(len(self._phrase) <= MAX_PHRASE_LENGTH)
        self.retrain.setVisible(not self._phrase)
        self.retrain.setText("Cancel the training" if self._is_asked else "Retrain and compare")
        self.retrain.setEnabled(self._is_asked or training.can_train)
        self._after.setVisible(bool(self._retrain))
        if self._retrain:
            label_ids = [each for each in self._label_ids if each in tree]
            self.outcome.setText(describe_retrain(*self._retrain, label_ids, tree, compared))
        self.mended.setVisible(bool(compared and compared.overall.second_only))
        self.broken.setVisible(bool(compared and compared.overall.first_only))

    def _stepped(self, step: Step) -> None:
        if self._is_asked and not self._phrase:
            self.phrase.setText(step.stage + f": {step.done / (step.total or 1):.0%}" * bool(step.total))

    def _train_or_cancel(self) -> None:
        training = self._session.training
        if self._is_asked:
            training.cancel()
        else:
            self._session.writes.submit(lambda _: None, lambda _: self._train())  # after a mark that is on its way

    def _train(self) -> None:
        self._is_asked = self._session.training.can_train
        self._session.training.train()

    def _offer_labels(self, marker: QPushButton, is_evidence: bool) -> None:
        tree, phrase, actions = self._session.tree, self._phrase, []

        def mark(label_id: int) -> None:
            self._session.words.toggle(label_id, phrase, is_evidence=is_evidence)
            self.marked.emit()

        for label in (tree[each] for each in self._label_ids if each in tree):
            action = QAction(as_caption(label.name, 60), marker, checkable=True)
            action.setChecked(verdict_on(label, phrase) is is_evidence)
            action.triggered.connect(lambda _, label_id=label.id: mark(label_id))
            actions.append(action)
        pop_up(marker, actions, marker.mapToGlobal(marker.rect().bottomLeft()))

    def _browse(self, erring: int) -> None:
        if compared := self.compared:
            ids = (compared.overall.second_only, compared.overall.first_only)[erring]
            caption = f"Became {('right', 'wrong')[erring]} in model {compared.models[1].number}"
            self._session.browse(Filter(only=tuple(ids), caption=caption), HeldOutSuggestions.of(compared, erring))
