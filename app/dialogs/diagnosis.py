"""What Rubricator uses on this computer, as text that can be copied."""

from PySide6.QtWidgets import QApplication, QDialogButtonBox, QPlainTextEdit, QWidget

from rubricator.app.widgets.common import Dialog, column
from rubricator.app.wording.diagnosis import diagnosis_text
from rubricator.core.diagnostics.doctor import Diagnosis


class DiagnosisDialog(Dialog):
    def __init__(self, parent: QWidget, found: Diagnosis) -> None:
        super().__init__(parent, "This computer")
        text = diagnosis_text(found)
        self.report = QPlainTextEdit(text, readOnly=True)
        self.report.setAccessibleName("What Rubricator uses")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy = buttons.addButton(
            "&Copy the command" if found.command else "&Copy", QDialogButtonBox.ButtonRole.ActionRole
        )
        self.copy.clicked.connect(lambda: QApplication.clipboard().setText(found.command or text))
        self.setLayout(column(self.report, buttons, margins=(20, 20, 20, 16), spacing=12))
        self.resize(760, 400)
