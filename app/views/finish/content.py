"""What the Finish page holds."""

from collections.abc import Mapping
from functools import partial

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QRadioButton, QWidget

from rubricator.app.actions.finishing import label_best_guesses, work_out
from rubricator.app.dialogs.progress import run_edit
from rubricator.app.session.finish_controller import SHARES
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.views.figures.plots import Points
from rubricator.app.views.finish.goal import GoalPanel
from rubricator.app.views.finish.spot_check import SpotCheckPanel
from rubricator.app.widgets.common import STRETCH, ActionButton, button, column, heading, plain_label, row, set_look
from rubricator.app.widgets.percent_box import percent_box
from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.filters import Filter
from rubricator.core.estimation.autolabel_precision import AutolabelPlan, PrecisionCurve, apply_plan, precision_curve
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.results.summaries import describe_deciders, with_interval
from rubricator.core.review.queues import random_draws

_PLOTTED = range(9, len(SHARES), 10)  # places in `SHARES`


_ABOUT = "The model's labels are marked as its own. They never train a model, and one undo removes them."


class FinishContent(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.session, self._worked_out_for = session, self._answers_of(session)
        self.curve: PrecisionCurve | None = None
        self._plan: AutolabelPlan | None = None
        self.goal, self.spot_check = GoalPanel(session), SpotCheckPanel(session)
        self.everything = QRadioButton("Every unfinished document, with its best guess")
        self.surest, self.proved = QRadioButton("Only the surest"), QRadioButton("Only as many as can be proved")
        self.share, self.precision = percent_box("Share", 80, 1, 0), percent_box("Precision", 95)
        self.accept, self.work_out, self.draw = button("", "primary"), button("Work it out", "primary"), button("")
        self.see, self.verdict = button("See them"), plain_label(wrap=True)
        self.plot = Points(
            session.project,
            "Expected precision",
            self._choose_point,
            "Share of the unfinished documents that is labelled, %",
            "Expected precision, %",
            empty=f"This curve needs {FEWEST_ANSWERS} answers, and some documents that are not finished.",
        )
        self.results = ActionButton(actions["page_results"], "See the results", "primary")
        self.results.setCheckable(False)
        self.outcome = plain_label(wrap=True)
        labelling = column(
            self.outcome,
            self.everything,
            row(self.surest, self.share, plain_label("of them"), STRETCH),
            row(self.proved, self.precision, plain_label("right"), STRETCH),
            self.verdict,
            row(self.results, self.accept, self.work_out, self.see, self.draw, STRETCH),
        )
        steps = column(
            heading("Let the model label", 4, labelling), 14, heading("Spot check", 4, self.spot_check), STRETCH
        )
        halves = row(steps, heading("The fewer it labels, the more are right", self.plot), spacing=24, stretch=[6, 5])
        top = (plain_label("Let the model finish", "title"), plain_label(_ABOUT, "muted", wrap=True), 4, self.goal, 12)
        self.setLayout(column(*top, halves, margins=(20, 10, 16, 10), spacing=6))
        self.everything.setChecked(True)
        for radio in (self.everything, self.surest, self.proved):
            radio.clicked.connect(self._show)
        for box, radio in ((self.share, self.surest), (self.precision, self.proved)):
            box.valueChanged.connect(radio.click)
        for changed in (session.finish.changed, session.changed):
            changed.connect(self._show)
        self.work_out.clicked.connect(lambda: work_out(self.window(), session, precision_curve, self._show_curve))
        self.accept.clicked.connect(self._accept)
        self.see.clicked.connect(self._browse_plan)
        self.draw.clicked.connect(self._draw)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    @staticmethod
    def _answers_of(session: Session) -> object:
        return session.state.undo, session.state.counts

    @property
    def _share(self) -> float:
        return 1 if self.everything.isChecked() else self.share.value() / 100

    @property
    def _has_learned(self) -> bool:
        state = self.session.state
        return bool(state.new_reviews or (state.model and state.model.entry_id > state.labelled_in))

    def _show_curve(self, curve: PrecisionCurve) -> None:
        self.curve, self._worked_out_for = curve, self._answers_of(self.session)
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        if self._worked_out_for != self._answers_of(self.session):
            self.curve = None
        is_proved, curve, counts = self.proved.isChecked(), self.curve, self.session.state.counts
        plan = self._plan = curve.at(self.precision.value() / 100) if curve and is_proved else None
        count = len(plan.accepted) if plan else round(self._share * counts.unfinished)
        is_labelled = self.session.finish.is_labelled and bool(counts.documents)
        # The same labels would come again, unless the model has had further answers to learn from.
        is_repeat = is_labelled and self.everything.isChecked() and not self._has_learned
        self.outcome.setText(describe_deciders(counts))
        for widget in (self.outcome, self.results):
            widget.setVisible(is_labelled)
        self.accept.setText(f"Label {count_of(count, 'document')}{' again' * is_labelled}")
        self.accept.setVisible(not is_repeat and (not is_proved or bool(plan and plan.accepted)))
        self.accept.setEnabled(bool(count and self.session.tree))
        set_look(self.accept, "" if self.session.finish.is_labelled else "primary")
        self.work_out.setVisible(is_proved and not plan)
        self.see.setVisible(bool(plan and plan.accepted))
        self.draw.setVisible(bool(plan and plan.more_needed))
        self.draw.setText(f"Review {(plan and plan.more_needed) or 0:,} random documents")
        replaced = f" The new labels replace the machine labels of {count_of(counts.machine_labelled, 'document')}."
        said = self._proof() if is_proved else self._expectation()
        self.verdict.setText(said + replaced * bool(counts.machine_labelled and not self.accept.isHidden()))
        self._show_plot()

    def _expectation(self) -> str:
        if not (expected := self.session.finish.expected):
            counts = self.session.state.counts
            is_left = counts.unfinished
            return (
                "It is too early to say how many of these labels would be right." if is_left else "No document is left."
            )
        said = f"Expect {with_interval(expected[round(100 * self._share) - 1])} of these labels to be right."
        state = self.session.state
        retrains = state.new_reviews and state.model and state.model.recipe == "quick"
        return said + " The model first learns from your latest answers, so this figure may change." * bool(retrains)

    def _proof(self) -> str:
        if not ((curve := self.curve) and (plan := self._plan)):
            return "A proof takes many random answers. “Work it out” cross-validates the model, and labels nothing yet."
        said = plan.advice or (
            f"The model would label {len(plan.accepted):,} of the {curve.unreviewed:,} left: those with a confidence "
            f"of {plan.threshold:.0%} or more. That was measured on {curve.sample.size:,} held-out documents."
        )
        return f"{said} {plan.left_out}".strip()

    def _show_plot(self) -> None:
        found = [(100 * SHARES[at], each) for at, each in enumerate(self.session.finish.expected) if at in _PLOTTED]
        self.plot.show_points(
            [(share, 100 * each.value) for share, each in found],
            [f"Of the surest {share:.0f}%, expect {with_interval(each)} to be right" for share, each in found],
            [(100 * each.low, 100 * each.high) for _, each in found],
        )
        self.plot.setRange(xRange=(0, 100), yRange=(min((100 * each.low for _, each in found), default=0), 100))
        if not self.proved.isChecked():
            self.plot.addLine(x=100 * self._share, pen=pyqtgraph.mkPen(theme().accent, style=Qt.PenStyle.DashLine))

    def _choose_point(self, place: int) -> None:
        if (share := SHARES[_PLOTTED[place]]) < 1:
            self.share.setValue(100 * share)
        (self.surest if share < 1 else self.everything).click()

    def _browse_plan(self) -> None:
        if plan := self._plan:
            caption = f"Would be accepted at {100 * plan.precision:g}%"
            self.session.browse(Filter(only=tuple(plan.accepted), caption=caption))

    def _accept(self) -> None:
        session = self.session
        if not (plan := self._plan):
            label_best_guesses(self.window(), session, share=self._share)
            return
        said = f"The model labelled {count_of(len(plan.accepted), 'document')}. Undo takes that back."
        work = partial(apply_plan, session.project, plan)
        run_edit(self.window(), session.writes, "Label the rest", work, lambda _: session.status_message.emit(said))

    def _draw(self) -> None:
        if self._plan and (count := self._plan.more_needed):
            self.session.read(lambda: random_draws(self.session.project, count), self.session.work_through)
