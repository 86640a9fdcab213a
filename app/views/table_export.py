"""Copying a table whole, and saving it as Excel or CSV."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QTreeWidget, QTreeWidgetItem

from rubricator.app.dialogs.files import choose_new_file
from rubricator.app.dialogs.progress import ProgressDialog
from rubricator.app.threads.worker import Worker
from rubricator.core.formats.csv_format import write_rows
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project
from rubricator.core.results.tables import ResultTable
from rubricator.core.util.progress import Progress


class TableExport:
    """It gives the view a context menu, and Ctrl+C."""

    def __init__(self, view: QAbstractItemView, content: Callable[[], ResultTable], project: Project) -> None:
        self._view, self._content, self._project = view, content, project
        self.copy, self.save = QAction("Copy the table", view), QAction("Save the table…", view)
        self.copy.setShortcut(QKeySequence.StandardKey.Copy)
        self.copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.copy.triggered.connect(lambda: self._copy())
        self.save.triggered.connect(lambda: self._choose_file())
        view.addActions([self.copy, self.save])
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _copy(self) -> None:
        table, out = self._content(), io.BytesIO()
        rows = (
            [
                f"{value:.2%}" if place in table.shares and value is not None else value
                for place, value in enumerate(row)
            ]
            for row in table.rows
        )
        write_rows(out, [table.headings, *rows], "\t")
        QGuiApplication.clipboard().setText(out.getvalue().decode("utf-8-sig"))

    def _choose_file(self) -> None:
        table = self._content()
        name = re.sub(r"[^\w ,'-]", " ", table.title)
        choose_new_file(
            self._view.window(), "Save the table", name, "xlsx", lambda path: self._save(table, path), [".csv"]
        )

    def _save(self, table: ResultTable, path: Path) -> None:
        def save(progress: Progress) -> None:
            refuse_protected(self._project, path)
            table.save(path, progress)

        dialog = ProgressDialog(self._view.window(), "Save the table")
        worker = Worker("table", dialog)
        dialog.finished.connect(lambda: worker.close())
        dialog.run(worker.submit, save, lambda _: None)


def shown_in(view: QTreeWidget) -> ResultTable:
    """Counts become numbers, and a nested row is named by its path."""
    header = view.headerItem()
    shown = [place for place in range(view.columnCount()) if not view.isColumnHidden(place)]

    def cell(item: QTreeWidgetItem, place: int) -> Any:
        text = item.text(place)
        return int(text.replace(",", "")) if place and re.fullmatch(r"0|[1-9]\d{0,2}(,\d{3})*", text) else text

    def rows(parent: QTreeWidgetItem, above: str) -> Iterator[list[Any]]:
        for item in filter(None, map(parent.child, range(parent.childCount()))):
            yield [above + item.text(0), *(cell(item, place) for place in shown[1:])]
            yield from rows(item, f"{above}{item.text(0)}/")

    return ResultTable(
        view.accessibleName(), [header.text(place) for place in shown], list(rows(view.invisibleRootItem(), ""))
    )
