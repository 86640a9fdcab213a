"""A shaded text whose words tell their figures, with a strip beside it that shows where in it the shaded words lie."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QTextEdit, QToolTip, QWidget

from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import column, plain_label, plain_tooltip, row
from rubricator.app.widgets.marking_pane import MarkingPane
from rubricator.app.widgets.shading import Shade
from rubricator.core.domain.words import Span
from rubricator.core.inference.evidence import WordWeight


class _Pane(MarkingPane):
    def __init__(self) -> None:
        super().__init__(centred=False)
        self.words: Sequence[WordWeight] = ()
        self.unit = ""
        self.struck: Collection[Span] = ()

    def tip_at(self, point: QPoint) -> str:
        cursor = self.cursorForPosition(point)
        if abs(self.cursorRect(cursor).center().x() - point.x()) > 2 * self.font().pointSize():
            return ""  # past the end of a line
        offset = self.display.offset(cursor.position())
        return next((f"{self.unit}: {word.weight:.3f}" for word in self.words if word.start <= offset <= word.end), "")

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), plain_tooltip(self.tip_at(event.pos())), self)
            return True
        return super().viewportEvent(event)

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        struck = [self.text.shaded(*span, QColor(theme().muted), 0.1) for span in self.struck if self.text.has(span[1])]
        for each in struck:
            each.format.setFontStrikeOut(True)
            each.format.setForeground(QColor(theme().muted))
        return super()._marks() + struck


class _Strip(QWidget):
    def __init__(self, pane: _Pane) -> None:
        super().__init__()
        self._pane = pane
        self.setFixedWidth(14)
        self.setToolTip("Where in the text the shaded words lie. Click to go there.")

    def paintEvent(self, event: QPaintEvent) -> None:
        length = max(1, len(self._pane.display.shown))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().hover))
            for shade in self._pane.shades:
                colour = QColor(shade.colour)
                colour.setAlphaF(min(1.0, shade.strength) ** 0.5)
                painter.fillRect(0, shade.start * (self.height() - 3) // length, self.width(), 3, colour)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        bar = self._pane.verticalScrollBar()
        bar.setValue(
            round(event.position().y() / self.height() * (bar.maximum() + bar.pageStep()) - bar.pageStep() / 2)
        )


class EvidenceText(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.pane = plain_label(look="muted", wrap=True), _Pane()
        self.caption.setMinimumWidth(1)
        self.pane.setMinimumHeight(60)
        self.strip = _Strip(self.pane)
        self.strip.hide()
        self.setLayout(column(self.caption, row(self.pane, self.strip, spacing=0), spacing=0, stretch=[0, 1]))
        self.pane.verticalScrollBar().rangeChanged.connect(lambda _, most: self.strip.setVisible(most > 0))

    def show_shades(
        self, shades: Sequence[Shade], words: Sequence[WordWeight], unit: str, struck: Collection[Span]
    ) -> None:
        pane = self.pane
        pane.words, pane.unit, pane.struck = words, unit, struck
        pane.shade(
            [each for each in shades if not any(start <= each.start and each.end <= end for start, end in struck)]
        )
        self.strip.update()
