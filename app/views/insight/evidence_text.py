"""A text shaded for several labels at once, with a strip beside it that shows where in it the evidence lies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPoint, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import ElidedLabel, column, plain_tooltip, row
from rubricator.app.widgets.reading_pane import ReadingPane, standing_out
from rubricator.core.evaluation.explaining import Span
from rubricator.core.inference.evidence import WordWeight


@dataclass(frozen=True)
class Layer:
    name: str
    colour: QColor
    words: Sequence[WordWeight]  # heaviest first
    top: float  # the weight that is shaded most strongly
    every_word: bool = False  # they are already those that stand out

    @property
    def shaded(self) -> Sequence[WordWeight]:
        return self.words if self.every_word else standing_out(self.words)


class _Pane(ReadingPane):
    word_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.layers: Sequence[Layer] = ()
        self.spans: Sequence[Span] = ()

    def word_at(self, point: QPoint) -> Span | None:
        cursor = self.cursorForPosition(point)
        if abs(self.cursorRect(cursor).center().x() - point.x()) > 2 * self.font().pointSize():
            return None  # past the end of a line
        position = self.display.position
        return next((span for span in self.spans if position(span[0]) <= cursor.position() <= position(span[1])), None)

    def tip_of(self, span: Span) -> str:
        weights = ((layer.name, word.weight) for layer in self.layers for word in layer.words if word.start == span[0])
        return "\n".join(f"{name}: {weight:.4f}" for name, weight in weights)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            span = self.word_at(event.pos())
            QToolTip.showText(event.globalPos(), plain_tooltip(self.tip_of(span)) if span else "", self)
            return True
        return super().viewportEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self.textCursor().hasSelection() and (span := self.word_at(event.position().toPoint())):
            self.word_clicked.emit(span)


class _Strip(QWidget):
    def __init__(self, pane: _Pane) -> None:
        super().__init__()
        self._pane = pane
        self.setFixedWidth(14)
        self.setToolTip("Where in the text the evidence lies. Click to go there.")

    def paintEvent(self, event: QPaintEvent) -> None:
        length = max(1, len(self._pane.display.shown))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().hover))
            for layer in self._pane.layers:
                for word in layer.shaded:
                    colour = QColor(layer.colour)
                    colour.setAlphaF(min(1.0, word.weight / layer.top) ** 0.5)
                    painter.fillRect(0, word.start * (self.height() - 3) // length, self.width(), 3, colour)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        bar = self._pane.verticalScrollBar()
        bar.setValue(
            round(event.position().y() / self.height() * (bar.maximum() + bar.pageStep()) - bar.pageStep() / 2)
        )


class EvidenceText(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.pane = ElidedLabel(look="muted"), _Pane()
        self.strip = _Strip(self.pane)
        self.setLayout(column(self.caption, row(self.pane, self.strip, spacing=0), spacing=0))

    def show_layers(self, text: str, layers: Sequence[Layer], struck: Collection[Span]) -> None:
        """A word takes the colour of the layer that weighs it most."""
        pane = self.pane
        pane.show_text(text)
        pane.layers, pane.spans = layers, sorted({(word.start, word.end) for layer in layers for word in layer.words})
        strongest: dict[Span, tuple[float, Layer]] = {}
        for layer in layers:
            for word in layer.shaded:
                if word.weight > strongest.get((word.start, word.end), (0,))[0]:
                    strongest[word.start, word.end] = (word.weight, layer)
        selections = [
            pane.shaded(*span, layer.colour, weight / layer.top)
            for span, (weight, layer) in strongest.items()
            if span not in struck
        ]
        for span in struck:
            selections.append(pane.shaded(*span, QColor(theme().muted), 0.1))
            selections[-1].format.setFontStrikeOut(True)
            selections[-1].format.setForeground(QColor(theme().muted))
        pane.setExtraSelections(selections)
        self.strip.update()
