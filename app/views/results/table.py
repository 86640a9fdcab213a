"""A table of results that sorts, copies and saves, and that opens a cell's documents."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QTableView

from rubricator.app.settings.theme import theme
from rubricator.app.views.table_export import TableExport
from rubricator.app.widgets.common import one_line, plain_tooltip
from rubricator.app.widgets.painting import Index
from rubricator.core.project import Project
from rubricator.core.results.counts import Differs
from rubricator.core.results.tables import MARKS, ResultTable
from rubricator.core.values.sort_keys import sort_keys

_Role = Qt.ItemDataRole
_MEASURED_ROWS = 200
_PADDING = 18  # pixels, of a cell
_NARROWEST = 110  # pixels, for a column of names
_BLUE, _ORANGE = QColor(47, 155, 219, 70), QColor(224, 102, 43, 70)


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.table, self.order = ResultTable("", [], []), list[int]()
        self.captions: list[str] = []  # the headings, perhaps in two lines
        self.tip_of: Callable[[int, int], str] = lambda _row, _column: ""

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.table.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.headings):
            return None
        if role == _Role.TextAlignmentRole:
            return self._alignment(section)
        if role == _Role.ToolTipRole:
            return plain_tooltip(self.table.headings[section])
        return self.captions[section] if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        row, column = self.order[index.row()], index.column()
        if role == _Role.DisplayRole:
            return one_line(self.table.text(row, column))
        if role == _Role.ToolTipRole:
            return plain_tooltip(self.tip_of(row, column) or self.table.text(row, column))
        if role == _Role.BackgroundRole and (mark := self.table.mark(row, column)) and mark in MARKS.values():
            return _BLUE if (mark == MARKS[Differs.HIGHER]) != self.table.is_lower_better else _ORANGE
        if role == _Role.ForegroundRole and self.table.bases and (not row or self.table.mark(0, column)):
            return QColor(theme().muted)  # the bases, and the figures of a small one
        return self._alignment(column) if role == _Role.TextAlignmentRole else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Figures start from the largest. The column -1 stands for the table's own order."""
        self.beginResetModel()
        self.order = list(range(len(self.table.rows)))
        if 0 <= column < len(self.table.headings):
            self.order.sort(key=self._keys(column).__getitem__, reverse=order == Qt.SortOrder.DescendingOrder)
            self.order.sort(key=lambda row: row >= self.table.bases)
        self.endResetModel()

    def _keys(self, column: int) -> list[tuple[float, str]]:
        values = [row[column] for row in self.table.rows]
        if not any(isinstance(each, str) for each in values):
            return [(-(each or 0), "") for each in values]
        folded = [(each or "").casefold() for each in values]
        return list(zip(sort_keys(folded, self.table.headings[column]).keys.tolist(), folded, strict=True))

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        is_text = not self.table.rows or isinstance(self.table.rows[0][column], str)
        return (Qt.AlignmentFlag.AlignLeft if is_text else Qt.AlignmentFlag.AlignRight) | Qt.AlignmentFlag.AlignVCenter


class ResultsTable(QTableView):
    opened = Signal(int, int)  # a row and a column, in the table's own order

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.rows, self._widths = _Rows(self), list[int]()
        self._places: tuple[Sequence[int], Sequence[int]] = ((), ())  # of the rows and columns that are shown
        self.setModel(self.rows)
        self.setAccessibleName("Results")
        self.setProperty("look", "table")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        self.rows.modelReset.connect(self._fit_rows)
        self.export = TableExport(self, self._as_shown, project)
        self.activated.connect(self._open)
        self.clicked.connect(lambda index: self._open(index) if index.column() else None)

    def show_table(
        self,
        table: ResultTable,
        widest: int = 0,
        room: int = 0,
        tip_of: Callable[[int, int], str] = lambda _row, _column: "",
    ) -> None:
        """The same table with newer figures keeps its order, its selection and its place.

        Its headings take two lines if it would be wider than `room`.
        """
        down, across = self._places = table.screen_order or (range(len(table.rows)), range(len(table.headings)))
        table = table.rearranged(down, across) if table.screen_order else table
        header, is_same = self.horizontalHeader(), table.headings == self.rows.table.headings
        selected, current = self.selectionModel().selection(), self.currentIndex()
        places = [(each.row(), each.column()) for each in selected.indexes()] if is_same else []
        scrolled = [(bar, bar.value() * is_same) for bar in (self.horizontalScrollBar(), self.verticalScrollBar())]
        captions = [one_line(each, 60) for each in table.headings]
        if sum(widths := self._measure(table, captions, widest)) > room:
            widths = self._measure(table, captions := list(map(_in_two_lines, captions)), widest)
        self.rows.table, self.rows.captions, self.rows.order = table, captions, []
        self.rows.tip_of = lambda row, column: tip_of(down[row], across[column])
        self.sortByColumn(header.sortIndicatorSection() if is_same else -1, header.sortIndicatorOrder())
        if not is_same or any(new > old for new, old in zip(widths, self._widths, strict=True)):
            self._widths = widths
            self._fit_columns()
        selection = self.selectionModel()
        selection.setCurrentIndex(
            self.rows.index(current.row() * is_same, current.column() * is_same), selection.SelectionFlag.NoUpdate
        )
        for place in places:
            selection.select(self.rows.index(*place), selection.SelectionFlag.Select)
        for bar, value in scrolled:
            bar.setValue(value)

    def selected_rows(self) -> list[int]:
        return list(dict.fromkeys(self._places[0][self.rows.order[each.row()]] for each in self.selectedIndexes()))

    @property
    def full_width(self) -> int:
        """With no column cut, and room for a scroll bar."""
        return sum(self._widths) + 2 * self.frameWidth() + self.verticalScrollBar().sizeHint().width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_columns()

    def _measure(self, table: ResultTable, captions: Sequence[str], widest: int) -> list[int]:
        width_of, widths = self.fontMetrics().horizontalAdvance, []
        for column, caption in enumerate(captions):
            values = [row[column] or 0 for row in table.rows]
            is_text = any(isinstance(each, str) for each in values[:_MEASURED_ROWS])
            measured: Sequence[int] = range(len(values))[:_MEASURED_ROWS]
            if values and not is_text:
                measured = [values.index(max(values)), values.index(min(values))]
            cells = (table.text(row, column) + ("▲ 0" if table.marks and not is_text else "0") for row in measured)
            widths.append(min(max(map(width_of, [*caption.split("\n"), *cells])) + _PADDING, widest))
        return widths

    def _fit_columns(self) -> None:
        """The widest column gives way, if all the others are then in sight."""
        widths, excess = list(self._widths), self.full_width - self.width()
        if widths and 0 < excess <= max(widths) - _NARROWEST:
            widths[widths.index(max(widths))] -= excess
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        self._fit_rows()

    def _fit_rows(self) -> None:
        """A name that is too long for the first column takes two lines."""
        metrics, usual = self.fontMetrics(), self.verticalHeader().defaultSectionSize()
        for place, row in enumerate(self.rows.order[:_MEASURED_ROWS]):
            is_cut = metrics.horizontalAdvance(self.rows.table.text(row, 0)) > self.columnWidth(0) - _PADDING
            self.setRowHeight(place, usual + is_cut * metrics.lineSpacing())

    def _as_shown(self) -> ResultTable:
        return self.rows.table.rearranged(self.rows.order, range(len(self.rows.table.headings)))

    def _open(self, index: QModelIndex) -> None:
        self.opened.emit(self._places[0][self.rows.order[index.row()]], self._places[1][index.column()])


def _in_two_lines(caption: str) -> str:
    """It is broken at the space nearest to its middle."""
    spaces = [at for at, each in enumerate(caption) if each == " "]
    at = min(spaces, key=lambda each: abs(2 * each - len(caption)), default=0)
    return f"{caption[:at]}\n{caption[at + 1 :]}" if at else caption
