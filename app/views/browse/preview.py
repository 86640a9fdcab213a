"""The whole text of the document that is current in Browse."""

from PySide6.QtWidgets import QWidget

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import STRETCH, ElidedLabel, column, one_line, row
from rubricator.app.widgets.reading_pane import ReadingPane
from rubricator.app.wording.phrases import document_details


class DocumentPreview(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.title = ElidedLabel(look="heading")
        self.details = ElidedLabel(look="muted")
        self.pane = ReadingPane(centred=False)
        self.pane.setMinimumHeight(40)
        self.setLayout(column(row(self.title, 8, self.details, STRETCH, margins=(4, 8, 4, 0)), self.pane, spacing=0))

    def show_document(self, document_id: int | None) -> None:
        document = self._session.project.documents.get(document_id) if document_id else None
        self.title.setText(one_line(f"Document {document.external_id}") if document else "")
        self.details.setText("   ·   ".join(document_details(document)) if document else "")
        self.pane.show_text(document.text if document else "")
