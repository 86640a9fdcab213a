"""Asking for a file or a folder without blocking the event loop."""

from collections.abc import Callable
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

LABEL_FILES = "Labels (*.csv *.tsv *.txt);;All files (*)"

Chosen = Callable[[Path], object]


def documents_folder() -> Path:
    return user_documents_path() if user_documents_path().is_dir() else Path.home()


def choose_folder(parent: QWidget, title: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, "", chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_file(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, kinds, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_new_file(parent: QWidget, title: str, name: str, suffix: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, f"{suffix.upper()} (*.{suffix})", chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(f"{name}.{suffix}")
    dialog.open()


def _dialog(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title, "", kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    # Queued, so that whatever opens next does so after this dialog has closed.
    dialog.fileSelected.connect(lambda path: QTimer.singleShot(0, parent, lambda: chosen(Path(path))))
    return dialog
