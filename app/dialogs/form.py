"""What every dialog with a question has in common."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLayout, QPlainTextEdit, QWidget

from rubricator.app.dialogs.progress import ProgressDialog
from rubricator.app.threads.worker import Task
from rubricator.app.widgets.common import Dialog, Part, column, plain_label
from rubricator.app.wording.remedies import for_window
from rubricator.core.util.progress import Progress

T = TypeVar("T")


class FormDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent, title)
        self._held = False
        self.problem = plain_label(look="warning", wrap=True)
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.go = self._buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setDefault(True)
        self._buttons.accepted.connect(self.submit)
        self._buttons.rejected.connect(self.reject)

    def lay_out(self, *parts: Part) -> None:
        self.setLayout(column(*parts, self.problem, self._buttons, margins=(20, 20, 20, 16), spacing=10))
        self.show_problem("")

    def make_cancel_default(self) -> None:
        """For what cannot be undone, so that a second Enter does no harm."""
        self.go.setAutoDefault(False)
        self._buttons.button(QDialogButtonBox.StandardButton.Cancel).setDefault(True)

    def lines_field(self, name: str, text: str, placeholder: str) -> QPlainTextEdit:
        """Enter starts a new line in it, so Ctrl+Enter submits."""
        field = QPlainTextEdit(text, placeholderText=placeholder, tabChangesFocus=True)
        field.setAccessibleName(name)
        field.setProperty("look", "field")
        for key in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(key), field).activated.connect(self.go.click)
        return field

    def show_problem(self, problem: object) -> None:
        self.problem.setText(for_window(problem))
        self.problem.setVisible(bool(str(problem)))

    def hold(self) -> None:
        """While what was submitted is being done, which ends in `accept` or `refuse`."""
        self._held = True
        self.go.setEnabled(False)

    def refuse(self, problem: object) -> None:
        self._held = False
        self.go.setEnabled(True)
        self.show_problem(problem)

    def reject(self) -> None:
        if not self._held:
            super().reject()

    def submit(self) -> None:
        raise NotImplementedError

    def work(self, submit: Callable[..., Task], task: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        """The dialog stays if that fails or is cancelled, so that nothing need be typed again."""

        def succeeded(result: T) -> None:
            self.accept()
            done(result)

        progress = ProgressDialog(self, self.windowTitle())
        progress.finished.connect(lambda: self.refuse(""))
        self.hold()
        progress.run(submit, task, succeeded, self.refuse)


def form_layout(*rows: tuple[str, QWidget | QLayout], spacing: int = -1) -> QFormLayout:
    """By default, the style chooses the spacing."""
    form = QFormLayout()
    form.setSpacing(spacing)
    for caption, field in rows:
        form.addRow(caption, field)
    return form
