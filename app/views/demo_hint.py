"""A line in the demo that says what to try."""

from PySide6.QtWidgets import QFrame

from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import STRETCH, ElidedLabel, button, row
from rubricator.app.widgets.keys import key_name
from rubricator.core.io.demo import IS_DEMO

_HINTS = {
    Page.REVIEW: "Try this: press Enter if the ticks are right, or a number to change one. Then press Retrain. "
    "To start with no labels, choose File ▸ Open the demo without labels.",
    Page.DISCOVER: "Try this: rename a topic with F2, press {make_all} to make them all into labels, and then review "
    "them in batches.",
}


class DemoHint(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._is_wanted = session, bool(session.project.setting(IS_DEMO))
        self.setProperty("look", "notice")
        self.message, self.dismiss = ElidedLabel(), button("Dismiss", "link")
        self.setLayout(row(self.message, STRETCH, self.dismiss, margins=(16, 5, 12, 5)))
        self.dismiss.clicked.connect(self._dismiss)
        session.navigation.changed.connect(self._refresh)
        self._refresh()

    def _dismiss(self) -> None:
        self._is_wanted = False
        self._session.writes.submit(lambda _: self._session.project.set_setting(IS_DEMO, False))
        self._refresh()

    def _refresh(self) -> None:
        hint = _HINTS.get(self._session.navigation.page, "") if self._is_wanted else ""
        self.message.setText(hint.format(make_all=key_name("Ctrl+Return")))
        self.setHidden(not self.message.text())
