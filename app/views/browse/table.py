"""The table of Browse: its selection, and sorting by its headings."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from rubricator.app.session.session import Session
from rubricator.app.views.browse.rows import OWN_COLUMNS, TEXT, DocumentRows
from rubricator.app.widgets.common import pop_up
from rubricator.core.domain.filters import MODEL_ORDERS, Order

_TEXT_SHARE = 0.38  # of the width, at the least
_MENU = ("open_row", "like", "queue_rows", "bulk_add", "bulk_remove", "bulk_accept", "bulk_export", "bulk_delete")


class DocumentTable(QTableView):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._browser = session, session.browser
        self._menu = [actions[name] for name in _MENU]
        self._shown_filter, self._text_is_sized = self._browser.filter, False
        self._is_fitting = False
        self.rows = DocumentRows(session, self)
        self.setModel(self.rows)
        self.setProperty("look", "table")
        self.setAccessibleName("Documents")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.horizontalHeader()
        # With the table's own selection, it would ask every row whether its column is selected.
        header.setSelectionModel(QItemSelectionModel(self.rows, self))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setDefaultSectionSize(130)
        header.setSortIndicatorShown(True)
        header.sectionPressed.disconnect()  # which would select the column
        header.sectionClicked.connect(self._sort_by)
        for place, (_, width) in enumerate(OWN_COLUMNS.values()):
            self.setColumnWidth(place, width)
        self.addActions([actions["open_row"], actions["bulk_delete"]])
        self.doubleClicked.connect(actions["open_row"].trigger)
        self.selectionModel().selectionChanged.connect(self._tell_selection)
        self._browser.ids_changed.connect(self._reset)
        self._browser.columns_changed.connect(self._reset)
        self._browser.filter_changed.connect(self._show_order)
        self._browser.reveal_wanted.connect(self._reveal)
        self._browser.select_all_wanted.connect(self._select_all)
        session.rows_changed.connect(self._repaint)
        session.changed.connect(self._show_columns)
        self._show_columns()
        header.sectionResized.connect(self._follow_resizing)
        self._show_order()

    def keyboardSearch(self, search: str) -> None:
        """It would load every row."""

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Home and End go to the first and the last row, since whole rows are selected."""
        ends = {QTableView.CursorAction.MoveHome: 0, QTableView.CursorAction.MoveEnd: len(self.rows.ids) - 1}
        return self.rows.index(ends[action], 0) if action in ends else super().moveCursor(action, modifiers)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self._menu, event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_text()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._repaint(None)
        super().changeEvent(event)

    def _reset(self) -> None:
        """The first row is selected, or the one in the old place, so that the keyboard has somewhere to start."""
        place = max(0, self.currentIndex().row()) if self._shown_filter == self._browser.filter else 0
        self._shown_filter = self._browser.filter
        self.rows.reset()
        self._show_columns()
        self._show_order()
        self._reveal(min(place, len(self.rows.ids) - 1))
        self._tell_selection()

    def _show_columns(self) -> None:
        for place, (order, _) in enumerate(OWN_COLUMNS.values()):
            self.setColumnHidden(place, self._session.is_blind and order in MODEL_ORDERS)
        self._fit_text()

    def _fit_text(self) -> None:
        """The text takes the width that the other columns leave, unless the person has sized it."""
        room, others = self.viewport().width(), self.horizontalHeader().length() - self.columnWidth(TEXT)
        if not self._text_is_sized:
            self._is_fitting = True
            self.setColumnWidth(TEXT, max(OWN_COLUMNS["Text"][1], round(_TEXT_SHARE * room), room - others))
            self._is_fitting = False

    def _follow_resizing(self, place: int) -> None:
        if place != TEXT:
            self._fit_text()
        elif not self._is_fitting and self.horizontalHeader().underMouse():
            self._text_is_sized = True

    def _reveal(self, place: int) -> None:
        if place >= 0:
            # Not selectRow, which toggles while Ctrl is down, as it is for Ctrl+Z.
            flags = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(self.rows.index(place, 0), flags.ClearAndSelect | flags.Rows)
            self.scrollTo(self.rows.index(place, 0))

    def _select_all(self) -> None:
        self.setFocus()
        self.selectAll()

    def _repaint(self, document_ids: list[int] | None) -> None:
        if self.rows.forget(document_ids):
            self.viewport().update()

    def _tell_selection(self) -> None:
        selection = self.selectionModel().selection()
        spans = sorted(
            (selection.at(place).top(), selection.at(place).bottom() + 1) for place in range(selection.size())
        )
        self._browser.select([range(*span) for span in spans])

    def _orders(self) -> list[tuple[str, str | None]]:
        own = [(order, None) for order, _ in OWN_COLUMNS.values()]
        return [*own, *((Order.COLUMN, name) for name in self.rows.headings[len(own) :])]

    def _sort_by(self, place: int) -> None:
        wanted, (order, name) = self._browser.filter, self._orders()[place]
        again = (order, name) == (wanted.order, wanted.order_column)
        self._browser.change(order=order, order_column=name, descending=again and not wanted.descending)

    def _show_order(self) -> None:
        wanted, orders = self._browser.filter, self._orders()
        sorted_by = (wanted.order, wanted.order_column)
        by_likeness = wanted.like is not None and wanted.order == Order.FILE
        place = orders.index(sorted_by) if sorted_by in orders and not by_likeness else -1
        direction = Qt.SortOrder.DescendingOrder if wanted.descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(place, direction)
        self._repaint(None)  # snippets depend on the search
