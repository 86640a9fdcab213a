"""Labels as rows: a tick, a name and a confidence bar."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QContextMenuEvent, QFont, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from rubricator.app.session.answer import Mark
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour, theme
from rubricator.app.views.label_tree_widget import LABEL_ID, LabelTreeWidget
from rubricator.app.views.labels.sentiment_line import chip_area, clause_of, described, line_height, paint_sentiment
from rubricator.app.widgets.common import make_plain_list, plain_tooltip, pop_up
from rubricator.app.widgets.keys import is_typing
from rubricator.app.widgets.painting import Index, paint_rounded, paint_with_detail
from rubricator.core.domain.sentiment import Sentiment

_MARK_NAMES = {Mark.SUGGESTED: "suggested", Mark.TICKED: "your tick", Mark.CONFIRMED: "confirmed"}
_BOX = 16
_TICK_AREA = 32
_BAR = 40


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
        label, mark, area = answer.tree[label_id], answer.mark(label_id), QRect(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = label_id == self._session.review.selected_label
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            paint_rounded(painter, QRectF(area), QColor(colours.selected if selected else colours.hover), 6)
        if self._shortlist and answer.document and (shown := self._session.sentiments.shown.get(label_id)):
            line = _sentiment_line(area, option.font)
            paint_sentiment(painter, line, shown, answer.document.text, option.font)
            area.setBottom(line.top() - 1)
            painter.setFont(option.font)
        _paint_box(
            painter, QRectF(area.left() + 8, area.center().y() - _BOX / 2 + 1, _BOX, _BOX), mark, label_colour(label)
        )
        area.adjust(_TICK_AREA, 0, -8, 0)
        if self._shortlist:
            _paint_key(
                painter, QRectF(area.right() - 18, area.center().y() - 8, 18, 18), len(answer.rivals) + index.row() + 1
            )
            area.adjust(0, 0, -26, 0)
        if (score := answer.score(label_id)) is not None:
            area.setRight(_paint_score(painter, area, score, label_colour(label)) - 8)
        font = QFont(option.font)
        font.setWeight(QFont.Weight.DemiBold if mark in _MARK_NAMES else QFont.Weight.Normal)
        parent = answer.tree.path(label.parent_id) if self._shortlist and label.parent_id else ""
        paint_with_detail(painter, area, label.name, parent, font, colours.text)
        painter.restore()


def _sentiment_line(row: QRect, font: QFont) -> QRect:
    return row.adjusted(_TICK_AREA, row.height() - line_height(font), -8, 0)


def _paint_box(painter: QPainter, box: QRectF, mark: Mark, colour: QColor) -> None:
    """The model's tick is hollow and dashed; a person's is solid."""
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


def _paint_key(painter: QPainter, area: QRectF, digit: int) -> None:
    if digit <= 9:
        painter.setPen(QColor(theme().line))
        painter.setBrush(QColor(theme().page))
        painter.drawRoundedRect(area, 4, 4)
        painter.setPen(QColor(theme().muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(digit))


def _paint_score(painter: QPainter, area: QRect, score: float, colour: QColor) -> int:
    """Returns where it begins."""
    painter.setPen(QColor(theme().muted))
    painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, f"{score:.0%}")
    left = area.right() - painter.fontMetrics().horizontalAdvance("100%") - 6 - _BAR
    track = QRectF(left, area.center().y() - 2, _BAR, 6)
    paint_rounded(painter, track, QColor(theme().line), 3)
    track.setWidth(_BAR * score)
    paint_rounded(painter, track, colour, 3)
    return left
