"""Asking for a file or a folder without blocking the event loop."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

from rubricator.app.dialogs.messages import show_error
from rubricator.core.formats import SUFFIXES
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.files import refuse_wrong_ending
from rubricator.core.util.location import seems_synced

DOCUMENT_FILES = f"Documents ({' '.join(f'*{suffix}' for suffix in (*SUFFIXES, '.gz'))});;All files (*)"
LABEL_FILES = "Labels (*.csv *.tsv *.txt *.md *.xlsx *.xls *.ods *.json *.qdc *.xml *.ttl *.rdf);;All files (*)"

_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]')

Chosen = Callable[[Path], object]


def documents_folder() -> Path:
    return user_documents_path() if user_documents_path().is_dir() else Path.home()


def projects_folder() -> Path:
    """Documents, unless that is synced or has been moved elsewhere, such as to a server."""
    documents, home = documents_folder().resolve(), Path.home().resolve()
    return documents if documents.is_relative_to(home) and not seems_synced(documents) else home / "Rubricator"


def choose_folder(parent: QWidget, title: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, "", lambda paths: chosen(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_file(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, kinds, lambda paths: chosen(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_files(parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object]) -> None:
    dialog = _dialog(parent, title, kinds, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.open()


def local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def choose_new_file(
    parent: QWidget, title: str, name: str, suffix: str, chosen: Chosen, also: Collection[str] = ()
) -> None:
    """A name with the ending of another format is refused, unless that ending is in `also`."""

    def check(paths: list[Path]) -> None:
        try:
            if paths[0].suffix.lower() not in also:
                refuse_wrong_ending(paths[0], f".{suffix}")
        except RubricatorError as error:
            show_error(parent, error)
        else:
            chosen(paths[0])

    endings = dict.fromkeys([suffix, *(each[1:] for each in also)])
    dialog = _dialog(parent, title, ";;".join(f"{each.upper()} (*.{each})" for each in endings), check)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.split()[0].lower()))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(f"{_NOT_IN_A_NAME.sub(' ', name)}.{suffix}")
    dialog.open()


def choose_new_folder(parent: QWidget, title: str, name: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, "", lambda paths: chosen(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # nothing is ever written over
    dialog.setLabelText(QFileDialog.DialogLabel.FileName, "New folder:")
    dialog.selectFile(name)
    dialog.open()


def _dialog(parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, "", kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    # Queued, so that whatever opens next does so after this dialog has closed.
    dialog.filesSelected.connect(lambda paths: QTimer.singleShot(0, parent, lambda: chosen(list(map(Path, paths)))))
    return dialog
