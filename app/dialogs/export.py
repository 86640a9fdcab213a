"""Choosing what to export, and where."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from rubricator.app.dialogs.files import choose_new_file
from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets import plain_label
from rubricator.app.wording import count_of


class ExportDialog(FormDialog):
    chosen = Signal(object, bool)  # the file, and whether to add suggestions

    def __init__(self, parent: QWidget, project_name: str, selected: int | None, *, has_model: bool) -> None:
        super().__init__(parent, "Export", "Choose a file…")
        self._project_name = project_name
        self.csv = QRadioButton("CSV, for spreadsheets")
        self.csv.setChecked(True)
        self.jsonl = QRadioButton("JSONL, for programs")
        self.predictions = QCheckBox("Add the model's suggestions, in columns of their own")
        self.predictions.setEnabled(has_model)
        which = f"The {count_of(selected, 'selected document')}" if selected else "Every document"
        about = plain_label(f"{which}, with id, labels, state and your other columns.", "muted")
        self.lay_out(about, self.csv, self.jsonl, 6, self.predictions, 6)

    def submit(self) -> None:
        choose_new_file(
            self, "Export", f"{self._project_name} labelled", "csv" if self.csv.isChecked() else "jsonl", self._finish
        )

    def _finish(self, path: Path) -> None:
        self.accept()
        self.chosen.emit(path, self.predictions.isChecked())
