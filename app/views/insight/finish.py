"""Can it do the rest?"""

from PySide6.QtWidgets import QDoubleSpinBox

from rubricator.app.dialogs.progress import run_edit
from rubricator.app.session.session import Session
from rubricator.app.views.insight.view import InsightView, heading
from rubricator.app.views.plots import Points
from rubricator.app.widgets.common import STRETCH, button, column, plain_label, row
from rubricator.app.wording.phrases import count_of
from rubricator.core.insight.finishing import AutolabelPlan, PrecisionCurve, apply_plan, precision_curve
from rubricator.core.queues import random_draws

_PLOTTED = (0.7, 0.75, 0.8, 0.85, 0.9, 0.925, 0.95, 0.97, 0.98, 0.99)


class FinishView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            "The model labels the documents that it is sure about. These machine labels never train a model, and "
            "one undo removes them. The precision holds if the remaining documents resemble the reviewed ones."
        )
        super().__init__(session, "Label the rest", about)
        self.curve: PrecisionCurve | None = None
        self._plan: AutolabelPlan | None = None
        self.precision = QDoubleSpinBox(minimum=50, maximum=99.9, decimals=1, value=95, suffix="%")
        self.precision.setAccessibleName("Precision")
        self.work_out, self.accept, self.draw = button("Work it out"), button("", "primary"), button("", "primary")
        self.see = button("See them")
        self.verdict = plain_label(look="verdict", wrap=True)
        self.plot = Points(
            "Accepted at each precision", self._open_point, "precision asked for, %", "documents accepted"
        )
        asking = row(
            plain_label("At least"),
            self.precision,
            plain_label("of the machine labels must be right."),
            self.work_out,
            STRETCH,
        )
        acting = row(self.accept, self.see, self.draw, STRETCH)
        self.lay_out(
            column(
                asking, self.verdict, acting, 6, heading("Documents labelled at each precision", self.plot), spacing=10
            )
        )
        self.work_out.clicked.connect(self._work_out)
        self.precision.valueChanged.connect(self._show)
        self.accept.clicked.connect(self._accept)
        self.see.clicked.connect(lambda: self._plan and self._open(self._plan))
        self.draw.clicked.connect(self._draw)

    def depends_on(self) -> object:
        return self.session.state.undo

    def refresh(self) -> None:
        self.curve = None  # the answers have changed since
        self._show()

    def _work_out(self) -> None:
        def done(curve: PrecisionCurve) -> None:
            self.curve = curve
            self._show()

        scoring, holder = self.session.scoring, object()

        def ended() -> None:
            self.session.writes.collect(lambda: scoring.hold_backlog(holder, False))

        scoring.hold_backlog(holder, True)  # or two models would score the documents in turns
        self.run(self.session.insight_runner.with_trainer(precision_curve), done, ended=ended)

    def _show(self) -> None:
        curve, machine = self.curve, self.session.state.counts.machine_labelled
        plan = self._plan = curve.at(self.precision.value() / 100) if curve else None
        for widget in (self.accept, self.see):
            widget.setVisible(bool(plan and plan.accepted))
        self.draw.setVisible(bool(plan and plan.more_needed and curve and curve.unreviewed))
        counts = [(100 * each, curve.count_at(each)) for each in _PLOTTED] if curve else []
        self.plot.show_points(counts, [f"{count:,} at {percent:g}%" for percent, count in counts])
        if not (curve and plan):
            so_far = f"The model has labelled {count_of(machine, 'document')}. " if machine else ""
            how = "“Work it out” retrains on your answers and scores every document. It labels nothing yet."
            self.verdict.setText(so_far + how)
            return
        self.accept.setText(f"Label {count_of(len(plan.accepted), 'document')}")
        self.draw.setText(f"Review {plan.more_needed or 0:,} random documents")
        self.verdict.setText(
            plan.advice
            or f"The model would label {len(plan.accepted):,} of the {curve.unreviewed:,} left: those with a "
            f"confidence of {plan.threshold:.0%} or more. "
            f"That was measured on {curve.sample.size:,} held-out documents."
        )

    def _open_point(self, place: int) -> None:
        if self.curve:
            self._open(self.curve.at(_PLOTTED[place]))

    def _open(self, plan: AutolabelPlan) -> None:
        self.open_documents(plan.accepted, f"Would be accepted at {100 * plan.precision:g}%")

    def _accept(self) -> None:
        if plan := self._plan:
            session, said = (
                self.session,
                f"The model labelled {count_of(len(plan.accepted), 'document')}. Ctrl+Z takes that back.",
            )
            run_edit(
                self.window(),
                session.writes,
                "Label the rest",
                lambda progress: apply_plan(session.project, plan, progress),
                lambda _: session.status_message.emit(said),
            )

    def _draw(self) -> None:
        if self._plan and (count := self._plan.more_needed):
            self.session.read(lambda: random_draws(self.session.project, count), self.session.work_through)
