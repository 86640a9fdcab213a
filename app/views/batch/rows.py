"""A batch's documents as rows: a letter, a tick, the most telling passage with its evidence, and any exception."""

from collections.abc import Mapping
from enum import Enum, auto
from string import ascii_uppercase

from PySide6.QtCore import QRect, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QAction,
    QColor,
    QContextMenuEvent,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPalette,
    QResizeEvent,
    QTextDocument,
)
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from rubricator.app.session.batch_controller import Sheet, Verdict
from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import Preferences
from rubricator.app.settings.theme import label_colour, theme
from rubricator.app.widgets.common import make_plain_list, one_line, pop_up
from rubricator.app.widgets.keys import is_typing
from rubricator.app.widgets.painting import Index, paint_line, paint_rounded, smaller
from rubricator.app.widgets.passage import annotate, shaded_passage

_MENU = ("batch_mark", "batch_give", "batch_none", "batch_later", "batch_open")
_CAPTIONS = {
    Verdict.FITS: "",
    Verdict.DOES_NOT_FIT: "Not this label",
    Verdict.NO_LABEL_FITS: "No label fits",
    Verdict.LATER: "Left for later",
}
_GUTTER, _CAPTION, _SEVERAL_CAPTION, _CHECKED_CAPTION, _PADDING = 62, 150, 210, 260, 3  # pixels
_SMALLER_BY = 3  # points, than a document that is read alone


class Tick(Enum):
    TICKED = auto()
    UNTICKED = auto()  # as it came, since the model did not expect it to belong
    EXCEPTION = auto()


class BatchRows(QListWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction], preferences: Preferences) -> None:
        super().__init__()
        self._session, self._batches, self._preferences = session, session.batches, preferences
        self._menu = [actions[name] for name in _MENU]
        self.passages: list[QTextDocument] = []
        self.caption_width = _CAPTION
        self._shown: tuple[object, ...] | None = None
        make_plain_list(self, "Documents of the batch")
        self.setItemDelegate(_Painter(self))
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.currentRowChanged.connect(self._batches.select)
        self.verticalScrollBar().valueChanged.connect(self._tell_seen)
        self._batches.unseen_wanted.connect(self._bring_up)
        preferences.changed.connect(self.refresh)

    def refresh(self) -> None:
        if not ((sheet := self._batches.sheet) and self.isVisible()):
            return
        tree, shaded = self._session.tree, map(sheet.shaded_label, range(len(sheet.documents)))
        colours = [label_colour(tree[each]) if each and each in tree else QColor(theme().muted) for each in shaded]
        if (
            wanted := (sheet.documents, sheet.evidence, sheet.contexts, colours, self._preferences.text_size)
        ) != self._shown:
            width = _SEVERAL_CAPTION if self._batches.takes_several else _CAPTION
            self._shown, self.caption_width = wanted, _CHECKED_CAPTION if sheet.batch.checked else width
            self._fill(sheet, colours)
        elif sheet.batch.checked or self._batches.takes_several:
            self.doItemsLayout()  # a row grows with its labels
        if self.currentRow() != self._batches.row:
            self.setCurrentRow(self._batches.row)
        self.viewport().update()
        self._tell_seen()

    def tick(self, row: int) -> Tick:
        sheet = self._batches.sheet
        if not (sheet and row < len(sheet.documents)) or sheet.is_ticked(row):
            return Tick.TICKED
        return Tick.UNTICKED if sheet.mark(row) is sheet.first_mark(row) else Tick.EXCEPTION

    def caption(self, row: int) -> str:
        """A line for each label."""
        tree, sheet = self._session.tree, self._batches.sheet
        if not (sheet and row < len(sheet.documents)):
            return ""
        mark, given = sheet.mark(row), (sheet.given(row) or frozenset()) - {sheet.batch.label_id}
        names = [tree[each].name for each in sorted(given) if each in tree]
        if isinstance(mark, frozenset):
            return "\n".join(f"{'+' if sheet.is_ticked(row) else '→'} {name}" for name in names)
        if sheet.batch.checked and mark in (Verdict.FITS, Verdict.DOES_NOT_FIT):
            return "\n".join(names) or ("No label" if mark is Verdict.FITS else "Choose its right label")
        return _CAPTIONS[mark]

    def earlier(self, row: int) -> list[str]:
        """A line for each label that people gave the document before."""
        tree, sheet = self._session.tree, self._batches.sheet
        if not (sheet and self._batches.takes_several and row < len(sheet.documents)):
            return []
        verb = "Loses" if sheet.mark(row) is Verdict.NO_LABEL_FITS else "Has"
        return [f"{verb} {tree[each].name}" for each in sorted(sheet.earlier_labels(row, tree))]

    def laid_out(self, row: int) -> QTextDocument:
        passage, width = self.passages[row], max(80, self.viewport().width() - _GUTTER - self.caption_width)
        if passage.textWidth() != width:
            passage.setTextWidth(width)
        return passage

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_typing(event):
            event.ignore()  # for the page, and no search of the list
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.position().x() < _GUTTER:
            self._toggle_at(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._toggle_at(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self._menu, event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.doItemsLayout()
        self._tell_seen()

    def _toggle_at(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (index := self.indexAt(event.position().toPoint())).isValid()
        ):
            self._batches.toggle(index.row())

    def _fill(self, sheet: Sheet, colours: list[QColor]) -> None:
        font = self.font()
        font.setPointSize(max(font.pointSize(), self._preferences.text_size - _SMALLER_BY))
        with QSignalBlocker(self), QSignalBlocker(self.verticalScrollBar()):
            self.clear()
            self.passages = [
                shaded_passage(each.text, sheet.evidence.get(each.id, []), colour, font)
                for each, colour in zip(sheet.documents, colours, strict=True)
            ]
            for each, passage in zip(sheet.documents, self.passages, strict=True):
                coverage = sheet.coverage[each.id]
                count = f"{'up to ' * (not coverage.is_exact)}{coverage.covered:,} rows" * (coverage.covered > 1)
                annotate(passage, sheet.contexts[each.id], count)
            self.addItems([one_line(each.toPlainText()) for each in self.passages])
        self.scrollToTop()
        self.doItemsLayout()

    def _bring_up(self, row: int) -> None:
        self.scrollToItem(self.item(row), QListWidget.ScrollHint.PositionAtTop)
        self._batches.select(row)
        self._batches.saw([row])  # even if it is taller than the window

    def _tell_seen(self) -> None:
        sheet = self._batches.sheet
        if self.isVisible() and sheet and self._shown and self._shown[0] == sheet.documents:
            room = self.viewport().rect().adjusted(0, -2 * _PADDING, 0, 2 * _PADDING)
            areas = {row: self.visualItemRect(self.item(row)) for row in self._batches.unseen}
            self._batches.saw(
                [row for row, area in areas.items() if room.top() <= area.top() and area.bottom() <= room.bottom()]
            )


class _Painter(QStyledItemDelegate):
    def __init__(self, rows: BatchRows) -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = [*self._rows.caption(index.row()).splitlines(), *self._rows.earlier(index.row())]
        captions = len(lines) * option.fontMetrics.height()
        return QSize(0, max(round(self._rows.laid_out(index.row()).size().height()), captions) + 2 * _PADDING + 1)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, area, colours = index.row(), option.rect, theme()
        passage, tick = self._rows.laid_out(row), self._rows.tick(row)
        is_exception = tick is Tick.EXCEPTION
        line = QRect(area.left(), area.top() + _PADDING, area.width(), QFontMetrics(passage.defaultFont()).height())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, QColor(colours.hover))
        if is_exception:
            painter.fillRect(area.adjusted(0, 0, 0, -1), QColor(colours.warning_back))
        if option.state & QStyle.StateFlag.State_Selected:
            if not is_exception:
                painter.fillRect(area, QColor(colours.hover))
            painter.fillRect(area.left(), area.top(), 3, area.height(), QColor(colours.accent))
        paint_line(
            painter, QRect(16, line.top(), 20, line.height()), ascii_uppercase[row], smaller(option.font), colours.muted
        )
        box = QRectF(36, line.center().y() - 6, 14, 14)
        if tick is Tick.UNTICKED:
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
        else:
            paint_rounded(painter, box, QColor(colours.warning if is_exception else colours.good), 3)
            painter.setPen(QColor(colours.page))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "✕" if is_exception else "✓")
        ink = {Tick.TICKED: colours.text, Tick.UNTICKED: colours.muted, Tick.EXCEPTION: colours.warning}[tick]
        captions = [(each, ink) for each in self._rows.caption(row).splitlines()]
        for place, (caption, colour) in enumerate(
            captions + [(each, colours.muted) for each in self._rows.earlier(row)]
        ):
            room = line.adjusted(area.width() - self._rows.caption_width + 8, 0, -6, 0)
            room.translate(0, place * option.fontMetrics.height())
            paint_line(painter, room, caption, option.font, colour)
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, QColor(colours.text))
        painter.translate(_GUTTER, line.top())
        passage.documentLayout().draw(painter, context)
        painter.restore()
