"""Training as it happens: its stage, a live curve of the loss, and a way to cancel."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from rubricator.app.session.session import Session
from rubricator.app.views.loss_curve import LossCurve
from rubricator.app.widgets.common import STRETCH, ElidedLabel, button, column, plain_label, row, show_step
from rubricator.core.util.progress import Step

_REDRAW_AFTER = 100  # milliseconds; painting every step would take a core from the trainer


class TrainingPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._training = session.training
        self.setProperty("look", "section")
        self.stage = ElidedLabel(look="muted")
        self.bar = QProgressBar(textVisible=False)
        self.cancel = button("Cancel")
        self.curve = LossCurve(session.project)
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_AFTER)
        self._redraw.timeout.connect(self.curve.update)
        heading = row(plain_label("Training", "heading"), STRETCH, self.cancel)
        self.setLayout(column(heading, self.stage, self.bar, self.curve, margins=(14, 10, 14, 12), spacing=6))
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
        self.curve.fits = []
        self.curve.update()
        self._stepped(Step("Starting"))
        self.setVisible(not self._training.is_in_background)

    def _stepped(self, step: Step) -> None:
        self.stage.setText(step.stage)
        show_step(self.bar, step)
        if step.loss is None or self._training.is_in_background:
            return
        self.curve.add(step.stage, step.loss)
        if not self._redraw.isActive():
            self._redraw.start()

    def _show_outcome(self) -> None:
        training = self._training.is_training
        self.bar.setVisible(training)
        self.cancel.setText("Cancel" if training else "Hide")
        if not training:
            self.stage.setText(self._training.outcome)
            if not self.curve.fits:
                self.hide()
