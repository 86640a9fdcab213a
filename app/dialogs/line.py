"""Asking for one line of text."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import plain_label
from rubricator.core.util.errors import RubricatorError


class LineDialog(FormDialog):
    def __init__(
        self, parent: QWidget, title: str, verb: str, text: str, hint: str, save: Callable[[str], object]
    ) -> None:
        """It stays open, and says why, if `save` refuses the line."""
        super().__init__(parent, title, verb)
        self._save = save
        self.field = QLineEdit(text)
        self.field.setAccessibleName(title)
        self.field.selectAll()
        self.lay_out(self.field, plain_label(hint, "muted"))
        self.setMinimumWidth(560)
        self.field.setFocus()

    def submit(self) -> None:
        try:
            self._save(self.field.text().strip())
        except RubricatorError as error:
            self.show_problem(error)
        else:
            self.accept()
