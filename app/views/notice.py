"""A strip that says why suggestions are missing or poor or the project is at risk, and what can be done about it."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import ActionButton, button, plain_label, row, show_step
from rubricator.app.wording.encoders import download_notice
from rubricator.app.wording.phrases import learned_undone_answers
from rubricator.app.wording.remedies import for_window
from rubricator.core.inference.hub import DOWNLOADING
from rubricator.core.util.errors import ProjectMoved


class Notice(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._encoder, self._auto_backup = session, session.encoder, session.auto_backup
        self._sentiment = session.sentiment_runner
        self.setProperty("look", "notice")
        self.message = plain_label(wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(200)
        self.cancel, self.retry, self.dismiss = button("Cancel"), button("Try again"), button("Dismiss")
        self.use_folder = ActionButton(actions["encoder_folder"], "Use a local folder…")
        self.choose = ActionButton(actions["encoder"], "Choose the encoder…")
        self.check = ActionButton(actions["doctor"], "Check this computer…")
        self.retrain = ActionButton(actions["retrain"], "Retrain")
        self.leave = ActionButton(actions["close"], "Close the project")
        remedies = (self.retry, self.retrain, self.use_folder, self.choose, self.check, self.leave)
        self._controls = (self._bar, self.cancel, *remedies, self.dismiss)
        self.setLayout(row(self.message, *self._controls, margins=(16, 8, 12, 8), stretch=[1]))
        self.cancel.clicked.connect(self._cancel)
        self.retry.clicked.connect(self._retry)
        self.dismiss.clicked.connect(self._dismiss)
        for changed in (
            self._auto_backup.changed,
            session.model_status_changed,
            session.changed,
            session.training.download_changed,
            self._sentiment.changed,
            session.review.haste.changed,
        ):
            changed.connect(self._refresh)
        self._refresh()

    def _cancel(self) -> None:
        training = self._session.training
        (self._encoder if self._encoder.step else training if training.download else self._sentiment).cancel()

    def _retry(self) -> None:
        if self._encoder.problem:
            self._encoder.retry()
        else:
            (self._session.model_loader.try_again if self._session.scoring.problem else self._sentiment.retry)()

    def _dismiss(self) -> None:
        if self._encoder.problem:
            self._encoder.dismiss()
        elif self._auto_backup.warning:
            self._auto_backup.dismiss()
        elif self._sentiment.problem:
            self._sentiment.dismiss()
        elif self._session.review.haste.warning:
            self._session.review.haste.dismiss()
        else:
            (self._encoder if self._encoder.warning else self._session.gpu_notice).dismiss()

    def _refresh(self) -> None:
        session, encoder = self._session, self._encoder
        shown: tuple[object, ...]
        if step := encoder.step or session.training.download:
            show_step(self._bar, step)
            message = download_notice(step) if step.stage.startswith(DOWNLOADING) else "Preparing the encoder, once."
            shown = (self._bar, self.cancel)
        elif step := self._sentiment.step:
            show_step(self._bar, step)
            is_download = step.stage.startswith(DOWNLOADING)
            message = download_notice(step) if is_download else "Preparing the sentiment model, once."
            shown = (self._bar, self.cancel)
        elif encoder.problem and encoder.current:
            message, shown = f"{encoder.problem} The project keeps its encoder.", (self.retry, self.dismiss)
        elif encoder.problem:
            message, shown = f"{encoder.problem} Labelling by hand still works.", (self.retry, self.use_folder)
        elif problem := session.scoring.problem:
            message = for_window(problem)
            shown = (self.retry, self.leave if isinstance(problem, ProjectMoved) else self.retrain)
        elif session.model and session.state.model_learned_undone_answers and not session.training.is_training:
            message, shown = learned_undone_answers(session.model), (self.retrain,)
        elif self._auto_backup.warning:
            message, shown = self._auto_backup.warning, (self.dismiss,)
        elif self._sentiment.problem:
            message, shown = self._sentiment.problem, (self.retry, self.dismiss)
        elif session.review.haste.warning:
            message, shown = session.review.haste.warning, (self.dismiss,)
        elif encoder.warning:
            message, shown = encoder.warning, (self.choose, self.dismiss)
        else:
            message, shown = " ".join(session.gpu_notice.reasons), (self.check, self.dismiss)
        self.message.setText(message)
        for widget in self._controls:
            widget.setVisible(widget in shown)
        self.setHidden(not message)
