"""Errors, questions and reports, each in a box of its own."""

import traceback
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QMessageBox, QPlainTextEdit, QWidget

from rubricator.app.widgets.common import Dialog, column, plain_label
from rubricator.app.wording.imports import import_notes, import_summary
from rubricator.app.wording.remedies import for_window
from rubricator.core.store.import_report import ImportReport
from rubricator.core.util.errors import is_expected
from rubricator.core.util.log import log_path

_PROBLEMS_SHOWN = 2000


def show_error(parent: QWidget, error: BaseException) -> None:
    expected = is_expected(error)
    text = for_window(error) if expected else f"Something unexpected went wrong: {error!r}"[:1000]
    # A failure while painting would otherwise open a box for every repaint.
    if any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
        return
    box = _plain_box(parent, QMessageBox.Icon.Warning, text, QMessageBox.StandardButton.Ok)
    if not expected:
        logged = f" The details are in {log_path()}." if log_path().exists() else ""
        box.setInformativeText(f"Your saved work is safe, and you can go on.{logged}")
        box.setDetailedText("".join(traceback.format_exception(error)))
    box.open()


def inform(parent: QWidget, text: str) -> None:
    _plain_box(parent, QMessageBox.Icon.Information, text, QMessageBox.StandardButton.Ok).open()


def ask(parent: QWidget, question: str, answers: Mapping[str, Callable[[], object]], *, default: str = "") -> None:
    """Enter gives the `default` answer, or cancels if there is none."""
    box = _plain_box(parent, QMessageBox.Icon.Question, question, QMessageBox.StandardButton.Cancel)
    buttons = {verb: box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole) for verb in answers}
    for verb, agreed in answers.items():
        buttons[verb].clicked.connect(partial(lambda run, _checked=False: run(), agreed))
    box.setDefaultButton(buttons[default] if default else QMessageBox.StandardButton.Cancel)
    box.open()


def show_import_report(parent: QWidget, report: ImportReport) -> None:
    dialog = Dialog(parent, "Import")
    problems = sorted(report.rejected + report.conflicts, key=lambda problem: (problem.file, problem.row))
    lines = list(map(for_window, problems[:_PROBLEMS_SHOWN]))
    if len(problems) > len(lines):
        lines.append(f"…and {len(problems) - len(lines):,} more. `rubricator import --json` lists them all.")
    details = QPlainTextEdit("\n".join(lines), readOnly=True)
    details.setMinimumWidth(520)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok)
    buttons.accepted.connect(dialog.accept)
    dialog.setLayout(
        column(
            plain_label(" ".join([import_summary(report), *import_notes(report)]), wrap=True),
            details,
            buttons,
            margins=(20, 20, 20, 16),
            spacing=12,
        )
    )
    details.setVisible(bool(lines))
    dialog.open()


def _plain_box(parent: QWidget, icon: QMessageBox.Icon, text: str, button: QMessageBox.StandardButton) -> QMessageBox:
    box = QMessageBox(icon, "Rubricator", "", button, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
