"""A note on a document."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import plain_label
from rubricator.core.documents import MAX_NOTE_LENGTH


class NoteDialog(FormDialog):
    def __init__(self, parent: QWidget, note: str, save: Callable[[str], object]) -> None:
        super().__init__(parent, "Note", "Save")
        self._save = save
        self.note = QLineEdit(note, maxLength=max(MAX_NOTE_LENGTH, len(note)))
        self.note.setAccessibleName("Note")
        self.lay_out(
            self.note, plain_label("Browse can search notes, and exports carry them. The model ignores them.", "muted")
        )
        self.setMinimumWidth(560)
        self.note.setFocus()

    def submit(self) -> None:
        self.accept()
        self._save(self.note.text().strip())
