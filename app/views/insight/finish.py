"""Can it do the rest?"""

from PySide6.QtWidgets import QDoubleSpinBox

from rubricator.app.dialogs.progress import run_edit
from rubricator.app.session import Session
from rubricator.app.views.insight.plots import Points
from rubricator.app.views.insight.view import InsightView, heading
from rubricator.app.widgets import STRETCH, button, column, plain_label, row
from rubricator.app.wording import count_of
from rubricator.core.insight.finishing import Bargain, Outlook, accept, look_ahead
from rubricator.core.queues import random_draws

_PLOTTED = (0.7, 0.75, 0.8, 0.85, 0.9, 0.925, 0.95, 0.97, 0.98, 0.99)


class FinishView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            "The model labels the documents that it is sure enough of. Its labels are marked as the machine's, never "
            "train a model, and are undone in one step. The promise assumes that the rest resembles what was reviewed."
        )
        super().__init__(session, "Label the rest", about)
        self.outlook: Outlook | None = None
        self._bargain: Bargain | None = None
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
            plain_label("of what it accepts must be right."),
            self.work_out,
            STRETCH,
        )
        acting = row(self.accept, self.see, self.draw, STRETCH)
        self.lay_out(
            column(asking, self.verdict, acting, 6, heading("What each precision would accept", self.plot), spacing=10)
        )
        self.work_out.clicked.connect(self._work_out)
        self.precision.valueChanged.connect(self._show)
        self.accept.clicked.connect(self._accept)
        self.see.clicked.connect(lambda: self._bargain and self._open(self._bargain))
        self.draw.clicked.connect(self._draw)

    def depends_on(self) -> object:
        return self.session.overview.undo

    def refresh(self) -> None:
        self.outlook = None  # the answers have changed since
        self._show()

    def _work_out(self) -> None:
        def done(outlook: Outlook) -> None:
            self.outlook = outlook
            self._show()

        def ended() -> None:
            self.session.learner.hold_backlog(False)
            self.session.learner.reload()

        self.session.learner.hold_backlog(True)  # or two models would score the documents in turns
        self.run(self.session.analyst.with_trainer(look_ahead), done, ended=ended)

    def _show(self) -> None:
        outlook, machine = self.outlook, self.session.overview.counts.machine_labelled
        bargain = self._bargain = outlook.at(self.precision.value() / 100) if outlook else None
        for widget in (self.accept, self.see):
            widget.setVisible(bool(bargain and bargain.accepted))
        self.draw.setVisible(bool(bargain and bargain.more_needed and outlook and outlook.unreviewed))
        counts = [(100 * each, outlook.count_at(each)) for each in _PLOTTED] if outlook else []
        self.plot.show_points(counts, [f"{count:,} at {percent:g}%" for percent, count in counts])
        if not (outlook and bargain):
            so_far = f"The model has labelled {count_of(machine, 'document')}. " if machine else ""
            how = "“Work it out” retrains on your answers and scores every document. It labels nothing yet."
            self.verdict.setText(so_far + how)
            return
        self.accept.setText(f"Label {count_of(len(bargain.accepted), 'document')}")
        self.draw.setText(f"Review {bargain.more_needed or 0:,} random documents")
        self.verdict.setText(
            bargain.advice
            or f"It would accept {len(bargain.accepted):,} of the {outlook.unreviewed:,} left: those with a confidence "
            f"of {bargain.threshold:.0%} or more. That rests on {outlook.sample.size:,} held-out documents."
        )

    def _open_point(self, place: int) -> None:
        if self.outlook:
            self._open(self.outlook.at(_PLOTTED[place]))

    def _open(self, bargain: Bargain) -> None:
        self.open_documents(bargain.accepted, f"Would be accepted at {100 * bargain.precision:g}%")

    def _accept(self) -> None:
        if bargain := self._bargain:
            session, said = (
                self.session,
                f"The model labelled {count_of(len(bargain.accepted), 'document')}. Ctrl+Z takes that back.",
            )
            run_edit(
                self.window(),
                session.editor,
                "Label the rest",
                lambda progress: accept(session.project, bargain, progress),
                lambda _: session.told.emit(said),
            )

    def _draw(self) -> None:
        if self._bargain and (count := self._bargain.more_needed):
            self.session.read(lambda: random_draws(self.session.project, count), self.session.work_through)
