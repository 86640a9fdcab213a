"""The foot of the window: the last thing done, the backlog, the model and its device."""

from collections.abc import Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import STRETCH, ActionButton, ElidedLabel, one_line, plain_label, row
from rubricator.app.wording.phrases import model_name

_MESSAGE_MILLISECONDS = 8000
_DEVICE_NAMES = {"cpu": "CPU", "cuda": "GPU (CUDA)"}


class StatusLine(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "section")
        self.message = ElidedLabel()
        self.backlog, self.model, self.device = (plain_label(look=look) for look in ("muted", "muted", "chip"))
        self.blind = plain_label("Blind mode", "chip")
        self.blind.setToolTip("Nothing that the model says is shown. The Team menu turns this off.")
        self.pause = ActionButton(actions["pause"], "Pause", "link")
        self.setLayout(
            row(
                self.message,
                STRETCH,
                row(self.backlog, self.pause, spacing=4),
                self.blind,
                self.model,
                self.device,
                margins=(16, 4, 12, 4),
                spacing=16,
            )
        )
        self._expiry = QTimer(self, singleShot=True, interval=_MESSAGE_MILLISECONDS)
        self._expiry.timeout.connect(self.message.clear)
        session.status_message.connect(self._tell)
        session.rows_changed.connect(self._refresh)
        session.model_status_changed.connect(self._refresh)
        session.discovery.changed.connect(self._refresh)
        session.sentiment_runner.changed.connect(self._refresh)
        self._refresh()

    def _tell(self, message: str) -> None:
        self.message.setText(one_line(message))
        self._expiry.start()

    def _refresh(self) -> None:
        session, scoring = self._session, self._session.scoring
        scored, total = scoring.scored if session.model else scoring.embedded, session.state.counts.documents
        is_discovering = session.discovery.is_busy or session.discovery.is_mapping  # which reads documents itself
        behind = scoring.device and not scoring.problem and 0 < scored < total and not is_discovering
        walked = session.sentiment_runner.walked
        paused = scoring.is_paused and (scored < total or session.sentiment_runner.is_behind)
        counted = f"{'Scored' if session.model else 'Read'} {scored:,} of {total:,}" if behind else ""
        counted = counted or ("" if walked is None else f"Sentiment: {min(walked, total):,} of {total:,} documents")
        retraining = "Retraining in the background" if session.training.is_in_background else ""
        self.backlog.setText(f"{counted or 'Scoring'}: paused" if paused else retraining or counted)
        self.pause.setText("Resume" if paused else "Pause")
        self.pause.setVisible(bool((counted and not retraining) or paused))
        name = model_name(model, with_head=model.recipe != "quick") if (model := session.model) else "No model yet"
        self.model.setText(name)
        self.model.setToolTip(model_name(model) if model else "")
        self.device.setText(_DEVICE_NAMES.get(scoring.device or "", ""))
        self.device.setHidden(not scoring.device)
        self.blind.setHidden(not session.is_blind)
