"""Results: each label's count, by any column and over time; what changed; what occurs together; and the methods."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import column

if TYPE_CHECKING:
    from rubricator.app.views.results.content import ResultsContent


class ResultsPage(QFrame):
    """pyqtgraph takes half a second to import, so the content waits until the page is wanted."""

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self.content: ResultsContent | None = None
        self.setProperty("look", "page")

    def showEvent(self, event: QShowEvent) -> None:
        from rubricator.app.views.results.content import ResultsContent

        if self.content is None:
            self.content = ResultsContent(self._session, self._actions)
            self.setLayout(column(self.content))
            self.setFocusProxy(self.content)
