"""The strip under the header that offers the job's next step, with its reason."""

from collections.abc import Mapping

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QFrame

from rubricator.app.actions.next_step import caption, is_guided
from rubricator.app.session.navigation import Page
from rubricator.app.session.next_step import StepKind
from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import Preferences
from rubricator.app.widgets.common import ActionButton, button, one_line, plain_label, row


class NextStepStrip(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction], preferences: Preferences) -> None:
        super().__init__()
        self._session, self._preferences, self._arrival = session, preferences, actions["label_arrival"]
        self._shown: object = None
        self.setProperty("look", "guide")
        self.title, self.reason = plain_label(look="step"), plain_label(wrap=True)
        self.take = ActionButton(actions["next_step"], "Take the next step", "primary")
        self.skip, self.open_report = button("", "link"), button("Open the report", "link")
        parts = (self.title, self.reason, self.open_report, self.skip, self.take)
        self.setLayout(row(*parts, margins=(16, 3, 12, 3), spacing=10, stretch=[0, 1]))
        self.setMinimumHeight(self.take.sizeHint().height() + 10)  # so that the page stays put when the button goes
        self.skip.clicked.connect(session.guide.skip)
        self.open_report.clicked.connect(
            lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(session.guide.report)))
        )
        watched = (
            session.guide,
            session.navigation,
            session.queue,
            session.imports,
            session.discovery,
            session.batches,
        )
        for part in (*watched, session, preferences, self._arrival):
            part.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        # The strip that follows an import has its own offer, which is then the next step.
        is_shown = self._preferences.shows_next_step and is_guided(session) and not self._arrival.isEnabled()
        step, action = session.guide.step, caption(session)
        is_shown &= bool(action) or session.navigation.page is not Page.BATCH  # a whole batch needs the room
        if (now := (is_shown, step, action)) == self._shown:
            return
        self._shown = now
        self.title.setText(f"{'Next: ' * (step.kind is not StepKind.DONE)}{step.title}.")
        self.reason.setText(one_line(step.reason))
        self.take.setAccessibleName(action)
        skip = "" if step.kind is StepKind.NAMES and action != step.action else step.skip
        for widget, text in ((self.take, action), (self.skip, skip)):
            widget.setText(text)
            widget.setVisible(bool(text))
        self.open_report.setVisible(bool(session.guide.report) and step.kind in (StepKind.EXPORT, StepKind.DONE))
        self.setHidden(not is_shown)
