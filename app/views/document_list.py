"""Every document, with its state and labels. It holds ids, and loads a page of rows when one is painted."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from rubricator.app.painting import Index, paint_line, paint_rounded, smaller
from rubricator.app.session import Session
from rubricator.app.theme import theme
from rubricator.app.widgets import one_line
from rubricator.core.documents import State

_PAGE = 32
_PAGES_KEPT = 16
_GLYPHS = {State.UNSEEN: "", State.SKIPPED: "–", State.REVIEWED: "✓"}


@dataclass(frozen=True)
class ListRow:
    snippet: str
    state: State
    caption: str


class DocumentRows(QAbstractListModel):
    def __init__(self, session: Session, parent: QTableView) -> None:
        super().__init__(parent)
        self._session = session
        self.ids = session.project.documents.ids()
        self._pages: dict[int, dict[int, ListRow]] = {}

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.row(index.row()).snippet if role == Qt.ItemDataRole.DisplayRole else None

    def row(self, place: int) -> ListRow:
        page = place // _PAGE
        if page not in self._pages:
            if len(self._pages) >= _PAGES_KEPT:
                del self._pages[next(iter(self._pages))]
            self._pages[page] = self._load(self.ids[page * _PAGE : (page + 1) * _PAGE])
        return self._pages[page].get(self.ids[place], ListRow("", State.UNSEEN, ""))

    def place_of(self, document_id: int) -> int:
        return bisect_left(self.ids, document_id)

    def refresh(self, document_ids: list[int] | None) -> None:
        if document_ids is None:
            self.beginResetModel()
            self.ids, self._pages = self._session.project.documents.ids(), {}
            self.endResetModel()
            return
        for place in map(self.place_of, document_ids):
            if self._pages.pop(place // _PAGE, None) is not None:
                first = place - place % _PAGE
                self.dataChanged.emit(self.index(first), self.index(min(first + _PAGE, len(self.ids)) - 1))

    def _load(self, ids: list[int]) -> dict[int, ListRow]:
        project, tree = self._session.project, self._session.answer.tree
        suggestions, rows = project.models.suggestions(ids), {}
        for document in project.documents.many(ids):
            suggested = suggestions[document.id].labels if document.id in suggestions else ()
            shown = sorted(document.labels) if document.state is State.REVIEWED else suggested
            names = ", ".join(tree[label_id].name for label_id in shown if label_id in tree)
            captions = {
                State.REVIEWED: names or "No label",
                State.SKIPPED: "Skipped",
                State.UNSEEN: names and f"{names}?",
            }
            rows[document.id] = ListRow(one_line(document.text), document.state, captions[document.state])
        return rows


class DocumentList(QTableView):
    """A table of one column, because a list view lays out every row before it shows any."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows = DocumentRows(session, self)
        self.setModel(self.rows)
        self.setItemDelegate(_RowPainter(self.rows, self))
        self.setProperty("look", "plain")
        self.setAccessibleName("Documents")
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() * 2 + 14)
        self._following = False
        session.rows_changed.connect(self.rows.refresh)
        session.document_changed.connect(self._follow)
        self._follow()

    def sizeHint(self) -> QSize:
        return QSize(280, 400)

    def keyboardSearch(self, search: str) -> None:
        """A stray letter must not jump to another document."""

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._following:
            self._session.open_document(self.rows.ids[current.row()])

    def _follow(self) -> None:
        if document := self._session.document:
            place = self.rows.place_of(document.id)
            self._following = True
            self.setCurrentIndex(self.rows.index(place))
            self._following = False
            if not self.underMouse():
                self.scrollTo(self.rows.index(min(place + 2, len(self.rows.ids) - 1)))  # shows what comes next
                self.scrollTo(self.currentIndex())


class _RowPainter(QStyledItemDelegate):
    def __init__(self, rows: DocumentRows, parent: DocumentList) -> None:
        super().__init__(parent)
        self._rows = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours = self._rows.row(index.row()), theme()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            back = QColor(colours.selected if selected else colours.hover)
            paint_rounded(painter, QRectF(option.rect).adjusted(6, 1, -2, -1), back, 6)
        line = option.rect.adjusted(30, 7, -8, 0)
        line.setHeight(option.fontMetrics.height())
        small = smaller(option.font)
        small.setItalic(row.state is State.UNSEEN)
        state_colour = colours.good if row.state is State.REVIEWED else colours.muted
        for area, text, font, colour in (
            (line.adjusted(-17, 0, 0, 0), _GLYPHS[row.state], option.font, state_colour),
            (line, row.snippet, option.font, colours.text),
            (line.translated(0, line.height()), row.caption, small, state_colour),
        ):
            paint_line(painter, area, text, font, colour)
        painter.restore()
