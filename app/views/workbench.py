"""Places the views of one open project."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import Preferences
from rubricator.app.settings.recent import app_settings
from rubricator.app.views.arrival_strip import ArrivalStrip
from rubricator.app.views.batch import BatchPage
from rubricator.app.views.browse import BrowsePage
from rubricator.app.views.candidates_strip import CandidatesStrip
from rubricator.app.views.discover import DiscoverPage
from rubricator.app.views.document import DocumentView
from rubricator.app.views.header import Header
from rubricator.app.views.history import HistoryPanel
from rubricator.app.views.import_strip import ImportStrip
from rubricator.app.views.insight import InsightPage
from rubricator.app.views.label_page import LabelPage
from rubricator.app.views.labels import LabelPanel
from rubricator.app.views.next_step_strip import NextStepStrip
from rubricator.app.views.notice import Notice
from rubricator.app.views.queue_panel import QueuePanel
from rubricator.app.views.screening_strip import ScreeningStrip
from rubricator.app.views.status_line import StatusLine
from rubricator.app.views.training_panel import TrainingPanel
from rubricator.app.views.unfamiliar_strip import UnfamiliarStrip
from rubricator.app.widgets.common import column, frame, row
from rubricator.app.widgets.keys import ARROWS, is_typing
from rubricator.app.widgets.lazy_page import LazyPage


# pyqtgraph takes half a second to import, so the pages with charts wait until they are wanted.
def _finish_content(session: Session, actions: Mapping[str, QAction]) -> QWidget:
    from rubricator.app.views.finish.content import FinishContent

    return FinishContent(session, actions)


def _results_content(session: Session, actions: Mapping[str, QAction]) -> QWidget:
    from rubricator.app.views.results.content import ResultsContent

    return ResultsContent(session, actions)


class Workbench(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction], preferences: Preferences) -> None:
        super().__init__()
        self._navigation = session.navigation
        self.header = Header(session, actions)
        self.notice = Notice(session, actions)
        self.next_step = NextStepStrip(session, actions, preferences)
        self.importing = ImportStrip(session)
        self.arrival = ArrivalStrip(session, actions)
        self.candidates = CandidatesStrip(session, actions)
        self.unfamiliar = UnfamiliarStrip(session)
        self.screening = ScreeningStrip(session, actions)
        self.queue = QueuePanel(session, actions)
        self.training = TrainingPanel(session)
        self.document = DocumentView(session, actions, preferences)
        self.labels = LabelPanel(session, actions)
        self.browse = BrowsePage(session, actions)
        self.label_page = LabelPage(session, actions)
        self.insight = InsightPage(session, actions, preferences)
        self.discover = DiscoverPage(session, actions)
        self.batch = BatchPage(session, actions, preferences)
        self.finish = LazyPage(partial(_finish_content, session, actions))
        self.results = LazyPage(partial(_results_content, session, actions))
        self.history = HistoryPanel(session, actions)
        self.status = StatusLine(session, actions)
        self._pages = {
            Page.REVIEW: self._review_page(),
            Page.BROWSE: self.browse,
            Page.LABELS: self.label_page,
            Page.INSIGHT: self.insight,
            Page.DISCOVER: self.discover,
            Page.BATCH: self.batch,
            Page.FINISH: self.finish,
            Page.RESULTS: self.results,
        }
        self._stack = QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)
        middle = row(self._stack, self.history, spacing=0)
        strips = (
            self.next_step,
            self.notice,
            self.importing,
            self.arrival,
            self.candidates,
            self.unfamiliar,
            self.screening,
        )
        layout = column(self.header, *strips, middle, self.status, spacing=0)
        layout.setStretchFactor(middle, 1)
        self.setLayout(layout)
        self._navigation.changed.connect(self._show_page)
        self._show_page()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Letters that no widget wanted start a search, and arrows from the text select a label."""
        if is_typing(event) and self._navigation.page is Page.REVIEW:
            self.labels.start_finding(event.text())
        elif event.key() in ARROWS and self.document.pane.hasFocus():
            self.labels.move_selection(event)
        else:
            super().keyPressEvent(event)

    def _review_page(self) -> QWidget:
        left = frame(column(self.queue, self.training, margins=(0, 6, 0, 0), spacing=0))
        left.setMinimumWidth(180)
        self.labels.setMinimumWidth(300)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for panel in (left, self.document, self.labels):
            splitter.addWidget(panel)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([260, 620, 400])
        if isinstance(saved := app_settings().value("panels"), QByteArray):
            splitter.restoreState(saved)
        splitter.splitterMoved.connect(lambda: app_settings().setValue("panels", splitter.saveState()))
        splitter.setFocusProxy(self.labels)
        return splitter

    def _show_page(self) -> None:
        page = self._pages[self._navigation.page]
        self._stack.setCurrentWidget(page)
        self.history.setVisible(self._navigation.history_is_open)
        self.setFocusProxy(page)
        page.setFocus()
