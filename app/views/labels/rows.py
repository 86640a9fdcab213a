"""Labels as rows: a tick, a name and a confidence bar."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QContextMenuEvent, QFont, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from rubricator.app.session.answer import Mark
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import palette_colour, theme
from rubricator.app.views.label_tree_widget import LABEL_ID, LabelTreeWidget
from rubricator.app.views.labels.sentiment_line import chip_area, clause_of, described, line_height, paint_sentiment
from rubricator.app.widgets.common import make_plain_list, plain_tooltip, pop_up
from rubricator.app.widgets.keys import is_typing
from rubricator.app.widgets.painting import Index, paint_cached, paint_rounded, paint_with_detail
from rubricator.core.domain.sentiment import Sentiment

_MARK_NAMES = {Mark.SUGGESTED: "suggested", Mark.TICKED: "your tick", Mark.CONFIRMED: "confirmed"}
_BOX = 16
_TICK_AREA = 32
_BAR = 40
_HOVERED = QStyle.StateFlag.State_MouseOver


class LabelRows(LabelTreeWidget):
    """A click selects a label and shades its words; a click on its box, a double click or Space ticks it."""

    def __init__(self, session: Session, actions: Mapping[str, QAction], *, shortlist: bool) -> None:
        super().__init__(session, actions, nested=not shortlist)
        self._spoken: frozenset[int] = frozenset()
        self._sentiment_menu = [actions[f"sentiment_{each}"] for each in Sentiment]
        self._has_sentiments = shortlist
        self.setUniformRowHeights(not shortlist)
        make_plain_list(self, "Likeliest labels" if shortlist else "All labels")
        self.setHeaderHidden(True)
        self.setMouseTracking(True)
        self.setIndentation(0 if shortlist else 16)
        self.setItemDelegate(_RowPainter(session, self, shortlist=shortlist))

    def follow_selection(self, *, scroll: bool) -> None:
        answer = self.session.review.answer
        # A screen reader sees nothing of what is painted. Only ticked rows and the selected one are kept current.
        current = self.items_by_id.keys() & {*self._spoken, *answer.ticks, self.session.review.selected_label}
        for label_id in filter(answer.tree.__contains__, current):
            score = answer.score(label_id)
            spoken = (
                answer.tree.path(label_id),
                _MARK_NAMES.get(answer.mark(label_id)),
                score is not None and f"{score:.0%}",
                (shown := self.session.sentiments.shown.get(label_id)) and described(shown),
            )
            self.items_by_id[label_id].setData(
                0, Qt.ItemDataRole.AccessibleTextRole, ", ".join(part for part in spoken if part)
            )
        self._spoken = answer.ticks
        super().follow_selection(scroll=scroll)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (found := self._sentiment_at(event.pos())):
            shown, document = self.session.sentiments.shown[found[0]], self.session.review.document
            said = f"{described(shown).capitalize()}\n{clause_of(shown, document.text if document else '')}"
            QToolTip.showText(event.globalPos(), plain_tooltip(said.strip()), self)
            return True
        return super().viewportEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if found := self._sentiment_at(event.pos()):
            self.session.review.select_label(found[0])
            pop_up(self, self._sentiment_menu, event.globalPos())
        else:
            super().contextMenuEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press(event, tick_anywhere=False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._press(event, tick_anywhere=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_typing(event):
            event.ignore()  # so that it reaches the finder
        else:
            super().keyPressEvent(event)

    def _sentiment_at(self, point: QPoint) -> tuple[int, bool] | None:
        """The label whose line of sentiment is there, and whether that is on its chip."""
        item = self.itemAt(point) if self._has_sentiments else None
        if not item or item.data(0, LABEL_ID) not in self.session.sentiments.shown:
            return None
        line = _sentiment_line(self.visualItemRect(item), self.font())
        return (item.data(0, LABEL_ID), chip_area(line, self.font()).contains(point)) if line.contains(point) else None

    def _press(self, event: QMouseEvent, *, tick_anywhere: bool) -> None:
        found = self._sentiment_at(event.position().toPoint())
        if found and found[1] and event.button() == Qt.MouseButton.LeftButton:
            self.session.sentiments.correct(found[0])
            return
        item = self.itemAt(event.position().toPoint())
        inside = event.position().x() - self.visualItemRect(item).left() if item else -1
        if (
            item
            and inside >= 0
            and event.button() == Qt.MouseButton.LeftButton
            and (tick_anywhere or inside < _TICK_AREA)
        ):
            self.session.review.toggle(item.data(0, LABEL_ID))
        else:
            super().mousePressEvent(event)


class _RowPainter(QStyledItemDelegate):
    def __init__(self, session: Session, parent: LabelRows, *, shortlist: bool) -> None:
        super().__init__(parent)
        self._session = session
        self._shortlist = shortlist

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        has_sentiment = self._shortlist and index.data(LABEL_ID) in self._session.sentiments.shown
        below = line_height(option.font) if has_sentiment else 0
        return QSize(0, option.fontMetrics.height() + (12 if self._shortlist else 7) + below)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        answer, colours, label_id = self._session.review.answer, theme(), index.data(LABEL_ID)
        if label_id not in answer.tree:
            return
        label, mark, area, font = answer.tree[label_id], answer.mark(label_id), option.rect, option.font
        painter.save()
        selected = label_id == self._session.review.selected_label
        if selected or _HOVERED in option.state:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_rounded(painter, QRectF(area), QColor(colours.selected if selected else colours.hover), 6)
        if self._shortlist and answer.document and (shown := self._session.sentiments.shown.get(label_id)):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_sentiment(painter, line := _sentiment_line(area, font), shown, answer.document.text, font)
            area = QRect(area.topLeft(), QPoint(area.right(), line.top() - 1))
        left, top, width, height = area.left(), area.top(), area.width(), area.height()
        right, middle = left + width - 8, top + (height - 1) // 2
        paint_cached(painter, QRect(left + 7, middle - _BOX // 2, _BOX + 2, _BOX + 2), _paint_box, mark, label.colour)
        if self._shortlist:
            right -= 26
            if (digit := len(answer.rivals) + index.row() + 1) <= 9:
                paint_cached(painter, QRect(right + 6, middle - 9, 20, 20), _paint_key, digit, font.toString())
        if (score := answer.score(label_id)) is not None:
            room = option.fontMetrics.horizontalAdvance("100%")
            paint_cached(
                painter, QRect(right - room, top, room, height), _paint_percent, f"{score:.0%}", font.toString()
            )
            right -= room + 6 + _BAR
            paint_cached(painter, QRect(right, middle - 2, _BAR, 6), _paint_bar, round(_BAR * score), label.colour)
            right -= 8
        if mark in _MARK_NAMES:
            font = QFont(font)
            font.setWeight(QFont.Weight.DemiBold)
        parent = answer.tree.path(label.parent_id) if self._shortlist and label.parent_id else ""
        name_area = QRect(left + _TICK_AREA, top, right - left - _TICK_AREA, height)
        paint_with_detail(painter, name_area, label.name, parent, font, colours.text)
        painter.restore()


def _sentiment_line(row: QRect, font: QFont) -> QRect:
    return row.adjusted(_TICK_AREA, row.height() - line_height(font), -8, 0)


def _paint_box(painter: QPainter, area: QRectF, mark: Mark, hue: int) -> None:
    """The model's tick is hollow and dashed; a person's is solid."""
    box, colour = area.adjusted(1, 1, -1, -1), palette_colour(hue)
    solid = mark in (Mark.TICKED, Mark.CONFIRMED)
    outline = QPen(QColor(theme().muted) if mark is Mark.NONE else colour, 1 if mark is Mark.NONE else 1.6)
    if mark is Mark.SUGGESTED:
        outline.setDashPattern([1.2, 2])
    painter.setPen(outline)
    painter.setBrush(colour if solid else QColor(theme().page))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(
        QPen(QColor("white") if solid else colour, 2.2, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    )
    if mark is not Mark.NONE:
        points = [(5, 8), (11, 8)] if mark is Mark.IMPLIED else [(4, 8.5), (7, 11.5), (12, 5)]
        painter.drawPolyline([box.topLeft() + QPointF(x, y) for x, y in points])


def _paint_key(painter: QPainter, area: QRectF, digit: int, font: str) -> None:
    painter.setPen(QColor(theme().line))
    painter.setBrush(QColor(theme().page))
    painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 4, 4)
    _write(painter, area, str(digit), font, Qt.AlignmentFlag.AlignHCenter)


def _paint_percent(painter: QPainter, area: QRectF, text: str, font: str) -> None:
    _write(painter, area, text, font, Qt.AlignmentFlag.AlignRight)


def _write(painter: QPainter, area: QRectF, text: str, font_description: str, side: Qt.AlignmentFlag) -> None:
    font = QFont()
    font.fromString(font_description)
    painter.setFont(font)
    painter.setPen(QColor(theme().muted))
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, text)


def _paint_bar(painter: QPainter, track: QRectF, filled: int, hue: int) -> None:
    paint_rounded(painter, track, QColor(theme().line), 3)
    track.setWidth(filled)
    paint_rounded(painter, track, palette_colour(hue), 3)
