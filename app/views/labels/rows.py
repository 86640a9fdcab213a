"""Labels as rows: a tick, a name and a confidence bar."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QFont, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from rubricator.app.session.answer import SHORTLIST_LENGTH, Answer
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.views.label_tree_widget import LABEL_ID, LabelTreeWidget
from rubricator.app.views.labels.row_picture import MARK_NAMES, TICK_AREA, Back, RowLook, row_picture
from rubricator.app.views.labels.sentiment_line import chip_area, clause_of, described, line_height, paint_sentiment
from rubricator.app.widgets.common import make_plain_list, plain_tooltip, pop_up
from rubricator.app.widgets.keys import is_typing
from rubricator.app.widgets.painting import Index
from rubricator.core.domain.sentiment import Sentiment

_SHORTLIST_PADDING, _TREE_PADDING = 12, 7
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
                MARK_NAMES.get(answer.mark(label_id)),
                score is not None and f"{score:.0%}",
                (shown := self.session.sentiments.shown.get(label_id)) and described(shown),
            )
            self.items_by_id[label_id].setData(
                0, Qt.ItemDataRole.AccessibleTextRole, ", ".join(part for part in spoken if part)
            )
        self._spoken = answer.ticks
        super().follow_selection(scroll=scroll)

    def prepare(self, answer: Answer) -> None:
        """Draws the rows of that answer's shortlist, so that showing them takes only a copy."""
        font, width, height = self.font(), self.viewport().width(), self.fontMetrics().height() + _SHORTLIST_PADDING
        for place, label_id in enumerate(answer.shortlist[:SHORTLIST_LENGTH]):
            look = RowLook.of(answer, label_id, place, Back.PLAIN if place else Back.SELECTED)
            below = line_height(font) if self.session.sentiments.is_on and label_id in answer.ticks else 0
            row_picture(look, width, height + below, below, font.toString(), self.devicePixelRatioF(), theme())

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
            and (tick_anywhere or inside < TICK_AREA)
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
        return QSize(
            0, option.fontMetrics.height() + (_SHORTLIST_PADDING if self._shortlist else _TREE_PADDING) + below
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        review, label_id, area, font = self._session.review, index.data(LABEL_ID), option.rect, option.font
        answer = review.answer
        if label_id not in answer.tree:
            return
        back = (
            Back.SELECTED
            if label_id == review.selected_label
            else Back.HOVERED
            if _HOVERED in option.state
            else Back.PLAIN
        )
        look = RowLook.of(answer, label_id, index.row() if self._shortlist else None, back)
        shown = self._session.sentiments.shown.get(label_id) if self._shortlist else None
        below = line_height(font) if shown else 0
        ratio = painter.device().devicePixelRatioF()
        painter.drawPixmap(
            area.topLeft(), row_picture(look, area.width(), area.height(), below, font.toString(), ratio, theme())
        )
        if shown and answer.document:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_sentiment(painter, _sentiment_line(area, font), shown, answer.document.text, font)
            painter.restore()


def _sentiment_line(row: QRect, font: QFont) -> QRect:
    return row.adjusted(TICK_AREA, row.height() - line_height(font), -8, 0)
