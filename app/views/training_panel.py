"""Training as it happens: its stage, a live curve of the loss, and a way to cancel."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import STRETCH, ElidedLabel, button, column, plain_label, row, show_step
from rubricator.core.results.tables import ResultTable
from rubricator.core.util.progress import Step

_GREY = "#87837c"  # shows in both themes
_REDRAW_AFTER = 100  # milliseconds; painting every step would take a core from the trainer


class TrainingPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._training, self._project = session.training, session.project
        self.setProperty("look", "section")
        self.stage = ElidedLabel(look="muted")
        self.bar = QProgressBar(textVisible=False)
        self.cancel = button("Cancel")
        self.plot: Any = None
        self._curve: Any = None
        self._curve_stage = ""
        self._losses: list[float] = []
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_AFTER)
        self._redraw.timeout.connect(self._draw)
        heading = row(plain_label("Training", "heading"), STRETCH, self.cancel)
        self._layout = column(heading, self.stage, self.bar, margins=(14, 10, 14, 12), spacing=6)
        self.setLayout(self._layout)
        self.hide()
        self.cancel.clicked.connect(self._cancel_or_hide)
        self._training.started.connect(self._started)
        self._training.stepped.connect(self._stepped)
        self._training.changed.connect(self._show_outcome)

    def _cancel_or_hide(self) -> None:
        if self._training.is_training:
            self._training.cancel()
        else:
            self.hide()

    def _started(self) -> None:
        self._curve, self._curve_stage = None, ""
        if self.plot:
            self.plot.clear()
            self.plot.numbers.rows.clear()
        self._stepped(Step("Starting"))
        self.setVisible(not self._training.is_in_background)

    def _stepped(self, step: Step) -> None:
        self.stage.setText(step.stage)
        show_step(self.bar, step)
        if step.loss is None or self._training.is_in_background:
            return
        if step.stage != self._curve_stage:
            self._begin_curve(step.stage)
        self.plot.numbers.rows.append([step.stage, len(self._losses), step.loss])
        self._losses.append(step.loss)
        if not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        if self._curve is not None:
            self._curve.setData(self._losses)

    def _show_outcome(self) -> None:
        training = self._training.is_training
        self.bar.setVisible(training)
        self.cancel.setText("Cancel" if training else "Hide")
        if not training:
            self.stage.setText(self._training.outcome)
            if self._curve is None:
                self.hide()

    def _begin_curve(self, stage: str) -> None:
        """Each fit gets its own line, and the earlier ones fade."""
        # It takes a third of a second, but stays on this thread: PySide may crash if another sets up its classes.
        import pyqtgraph

        from rubricator.app.views.figures.plots import Plot

        colours = theme()
        if self.plot is None:
            self.plot = Plot(self._project, "Training loss", None, "step", "error")
            self.plot.numbers = ResultTable("Training loss", ["Stage", "Step", "Error"], [])
            self.plot.setFixedHeight(130)
            self._layout.addWidget(self.plot)
        self._draw()
        if self._curve is not None:
            self._curve.setPen(pyqtgraph.mkPen(f"{_GREY}60", width=1.5))
        self._curve = self.plot.plot(pen=pyqtgraph.mkPen(colours.accent, width=2), antialias=True)
        self._curve_stage, self._losses = stage, []
