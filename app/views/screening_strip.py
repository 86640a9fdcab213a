"""Above Review, while its queue searches for all of a label: what is found, and whether the search may stop."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import ActionButton, ElidedLabel, column, row, set_look
from rubricator.core.results.screening_summaries import describe_found
from rubricator.core.review.queues import QueueKind


class ScreeningStrip(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "notice")
        # Each has one line, or the document would move as the sentences change.
        self.found, self.stopping = ElidedLabel(), ElidedLabel()
        see = ActionButton(actions["insight_search"], "See the curve")
        self.setLayout(row(column(self.found, self.stopping, spacing=0), see, margins=(16, 6, 12, 6), stretch=[1]))
        for changed in (session.screening.changed, session.queue.changed, session.navigation.changed):
            changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, figures = self._session, self._session.screening.figures
        self.setHidden(session.navigation.page is not Page.REVIEW or session.queue.spec.kind != QueueKind.LABEL)
        self.found.setText(describe_found(figures.search) if figures else session.screening.problem or "Counting…")
        self.stopping.setText(figures.stopping if figures else "")
        set_look(self.stopping, "good" if figures and figures.may_stop else "")
