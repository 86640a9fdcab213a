"""Places the views of one open project."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from rubricator.app.session import Session
from rubricator.app.views.document import DocumentView
from rubricator.app.views.document_list import DocumentList
from rubricator.app.views.header import Header
from rubricator.app.views.labels import LabelPanel
from rubricator.app.views.notice import Notice
from rubricator.app.views.status_line import StatusLine
from rubricator.app.views.training_panel import TrainingPanel
from rubricator.app.widgets import column, frame


class Workbench(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.header = Header(session, actions)
        self.notice = Notice(session, actions)
        self.documents = DocumentList(session)
        self.training = TrainingPanel(session)
        self.document = DocumentView(session, actions)
        self.labels = LabelPanel(session)
        self.status = StatusLine(session)
        left = frame(column(self.documents, self.training, margins=(0, 6, 0, 0), spacing=0))
        left.setMinimumWidth(200)
        self.labels.setMinimumWidth(300)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for panel in (left, self.document, self.labels):
            splitter.addWidget(panel)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([280, 620, 380])
        layout = column(self.header, self.notice, splitter, self.status, spacing=0)
        layout.setStretchFactor(splitter, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.labels.shortlist)
