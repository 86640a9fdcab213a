"""Copying a table whole, and saving it as Excel or CSV, with its figures as numbers."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QTreeWidget, QTreeWidgetItem, QWidget

from rubricator.app.dialogs.files import choose_new_file
from rubricator.app.dialogs.progress import ProgressDialog
from rubricator.app.threads.worker import Worker
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.formats.csv_format import write_rows
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project
from rubricator.core.results.tables import ResultTable
from rubricator.core.util.progress import Progress

_NUMBER = Qt.ItemDataRole.UserRole + 1


@dataclass(frozen=True)
class Number:
    """A cell that is read as text, and saved as its value and the ends of its interval."""

    text: str
    value: float | None
    interval: tuple[float, float] | None = None
    is_share: bool = False

    @classmethod
    def share(cls, value: float | Estimate | None, missing: str = "–") -> "Number":
        if isinstance(value, Estimate):
            return cls(str(value), value.value, (value.low, value.high), is_share=True)
        return cls(missing if value is None else f"{value:.0%}", value, is_share=True)

    @classmethod
    def decimal(cls, value: float | Estimate | None, style: str = ".2f") -> "Number":
        if isinstance(value, Estimate):
            return cls(format(value.value, style), value.value, (value.low, value.high))
        return cls("–" if value is None else format(value, style).replace("-", "−"), value)


def add_row(parent: QTreeWidget | QTreeWidgetItem, *cells: str | int | Number) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent)
    for place, cell in enumerate(cells):
        set_cell(item, place, cell)
    return item


def set_cell(item: QTreeWidgetItem, place: int, cell: str | int | Number) -> None:
    number = Number(f"{cell:,}", cell) if isinstance(cell, int) else cell
    item.setText(place, number if isinstance(number, str) else number.text)
    item.setData(place, _NUMBER, None if isinstance(number, str) else number)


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
                f"{value:.2%}" if table.is_share(at, place) and value is not None else value
                for place, value in enumerate(row)
            ]
            for at, row in enumerate(table.rows)
        )
        write_rows(out, [table.headings, *rows], "\t")
        QGuiApplication.clipboard().setText(out.getvalue().decode("utf-8-sig"))

    def _choose_file(self) -> None:
        table = self._content()
        choose_table_file(self._view.window(), self._project, table.title, lambda: table)


def choose_table_file(window: QWidget, project: Project, name: str, content: Callable[[], ResultTable]) -> None:
    """`content` is called on a thread of its own."""

    def chosen(path: Path) -> None:
        def save(progress: Progress) -> None:
            refuse_protected(project, path)
            content().save(path, progress)

        dialog = ProgressDialog(window, "Save the table")
        worker = Worker("table", dialog)
        dialog.finished.connect(lambda: worker.close())
        dialog.run(worker.submit, save, lambda _: None)

    choose_new_file(window, "Save the table", name, "xlsx", chosen, [".csv"])


def shown_in(view: QTreeWidget) -> ResultTable:
    """A nested row is named by its path, and the ends of an interval get columns of their own."""

    def rows(parent: QTreeWidgetItem, above: str) -> Iterator[tuple[str, QTreeWidgetItem]]:
        for item in filter(None, map(parent.child, range(parent.childCount()))):
            yield above, item
            yield from rows(item, f"{above}{item.text(0)}/")

    items, columns, shares = list(rows(view.invisibleRootItem(), "")), list[tuple[str, list[Any]]](), set[int]()
    for place in (each for each in range(view.columnCount()) if not view.isColumnHidden(each)):
        heading, first = view.headerItem().text(place), len(columns)
        numbers: list[Number | None] = [item.data(place, _NUMBER) for _, item in items]
        texts = [above * (not place) + item.text(place) for above, item in items]
        columns.append((heading, [each.value if each else text for each, text in zip(numbers, texts, strict=True)]))
        if any(each and each.interval for each in numbers):
            for end, name in enumerate(("low", "high")):
                columns.append(
                    (f"{heading}, {name}", [each and each.interval and each.interval[end] for each in numbers])
                )
        shares.update(range(first, len(columns)) if any(each and each.is_share for each in numbers) else ())
    by_row = [list(row) for row in zip(*(values for _, values in columns), strict=True)]
    return ResultTable(view.accessibleName(), [heading for heading, _ in columns], by_row, frozenset(shares))
