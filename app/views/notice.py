"""A strip that says why there are no suggestions, and what can be done about it."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar

from rubricator.app.session import Session
from rubricator.app.widgets import ActionButton, button, plain_label, row, show_step


class Notice(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._learner = session.learner
        self.setProperty("look", "notice")
        self.message = plain_label(wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(200)
        self.cancel, self.retry = button("Cancel"), button("Try again")
        self.use_folder = ActionButton(actions["encoder"], "Use a local folder…")
        layout = row(self.message, self._bar, self.cancel, self.retry, self.use_folder, margins=(16, 8, 12, 8))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.cancel.clicked.connect(self._learner.cancel_download)
        self.retry.clicked.connect(lambda: self._learner.load_encoder())
        self._learner.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        download, problem = self._learner.download, self._learner.encoder_problem
        if download:
            show_step(self._bar, download)
            amount = f": {download.done / 1e6:.0f} of {download.total / 1e6:.0f} MB" if download.total > 1e6 else ""
            self.message.setText(
                f"Downloading the encoder from huggingface.co, once{amount}. No text of yours is sent."
            )
        else:
            self.message.setText(
                f"{problem} Labelling by hand still works." if problem else self._learner.model_problem
            )
        for widget in (self._bar, self.cancel):
            widget.setVisible(bool(download))
        for widget in (self.retry, self.use_folder):
            widget.setVisible(bool(problem))
        self.setHidden(not self.message.text())
