"""A strip that shows how far an import has come."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import STRETCH, ElidedLabel, button, one_line, row, show_step
from rubricator.core.util.progress import Step

_SHOWN_AFTER = 250  # milliseconds


class ImportStrip(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "notice")
        self.stage, self._bar, self.cancel = ElidedLabel(), QProgressBar(textVisible=False), button("Cancel")
        self._bar.setFixedWidth(200)
        self.setLayout(row(self.stage, STRETCH, self._bar, self.cancel, margins=(16, 8, 12, 8)))
        self.hide()
        self._delay = QTimer(self, singleShot=True, interval=_SHOWN_AFTER)
        self._delay.timeout.connect(lambda: self.setVisible(session.imports.is_running))
        self.cancel.clicked.connect(self._cancel)
        session.imports.stepped.connect(self._show_step)
        session.imports.changed.connect(self._follow)

    def _follow(self) -> None:
        self.cancel.setEnabled(True)
        if self._session.imports.is_running:
            self._delay.start()
        else:
            self.hide()

    def _cancel(self) -> None:
        self._session.imports.cancel()
        self.cancel.setEnabled(False)
        self.stage.setText("Stopping the import…")

    def _show_step(self, step: Step) -> None:
        meanwhile = " You can label meanwhile." if self._session.review.document else ""
        if self.cancel.isEnabled():
            self.stage.setText(f"{one_line(step.stage)}.{meanwhile}")
        show_step(self._bar, step)
