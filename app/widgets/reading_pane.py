"""A text set for reading, with words shaded by their weight."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QResizeEvent, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from rubricator.app.settings.theme import theme
from rubricator.app.widgets.display_text import DisplayText
from rubricator.core.inference.evidence import WordWeight, telling_clause

_LINE_HEIGHT = 122
_MEASURE = 60  # the widest line, in pixels for each point of the text's size
_PIECE = 4000  # characters
_MOST_WORDS = 60
_SHARE_OF_WORDS = 0.12  # shading more would hide what stands out
_FEWEST = 3
_CLAUSE_STRENGTH = 0.06
_FAINTEST = 0.04  # of the heaviest word's weight


def standing_out(words: Sequence[WordWeight]) -> list[WordWeight]:
    """Of words that come heaviest first, those worth shading: never one below an even share of the attention."""
    floor = max(sum(word.weight for word in words) / len(words) * 0.999, _FAINTEST * words[0].weight) if words else 0
    heaviest = words[: min(_MOST_WORDS, _FEWEST + int(_SHARE_OF_WORDS * len(words)))]
    return [word for word in heaviest if word.weight >= floor and word.weight]


def shade_of(colour: QColor, strength: float) -> QColor:
    shade = QColor(colour)
    shade.setAlphaF(theme().shade * math.sqrt(min(1.0, strength)))
    return shade


class ReadingPane(QTextEdit):
    def __init__(self, *, centred: bool = True) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self._is_centred = centred
        self.setAcceptDrops(False)
        self.setAccessibleName("Document text")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._source: str | None = None
        self.display = DisplayText("")
        self._to_come, self._shaded, self._colour = "", 0, QColor()
        self._words: list[WordWeight] = []
        self._clause: tuple[int, int] | None = None
        self._more = QTimer(self, interval=15)
        self._more.timeout.connect(self._add_piece)

    @property
    def is_shaded(self) -> bool:
        return bool(self._words)

    def set_size(self, points: int) -> None:
        if (font := self.font()).pointSize() != points:
            font.setPointSize(points)
            self.setFont(font)
            self._set_margins()

    def show_text(self, text: str) -> None:
        if text == self._source:
            return
        self._source, self.display = text, DisplayText(text)
        self.setExtraSelections([])
        self._to_come, self._words = self.display.shown, []
        self.clear()
        spacing = QTextBlockFormat()
        spacing.setLineHeight(_LINE_HEIGHT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        spacing.setBottomMargin(4)
        QTextCursor(self.document()).mergeBlockFormat(spacing)
        self._add_piece()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def shade(self, words: Sequence[WordWeight], colour: QColor) -> None:
        """`words` come heaviest first."""
        self._words, self._colour = standing_out(words), colour
        self._clause = telling_clause(self._source or "", words)
        self._shade_what_is_there()

    def _add_piece(self) -> None:
        """A long text comes in pieces, between which the window takes keys."""
        piece, self._to_come = self._to_come[:_PIECE], self._to_come[_PIECE:]
        end = QTextCursor(self.document())
        end.movePosition(QTextCursor.MoveOperation.End)
        end.insertText(piece)
        if self._shaded < len(self._words) or not self._to_come:
            self._shade_what_is_there()
        (self._more.start if self._to_come else self._more.stop)()

    def _shade_what_is_there(self) -> None:
        there = [each for each in self._words if self._has(each.end)]
        self._shaded = len(there)
        shades = [
            self.shaded(each.start, each.end, self._colour, each.weight / self._words[0].weight) for each in there
        ]
        if there and self._clause and self._has(self._clause[1]):
            shades.append(self.shaded(*self._clause, self._colour, _CLAUSE_STRENGTH))
        self.setExtraSelections(shades + self._marks())

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        return []

    def _has(self, offset: int) -> bool:
        return not self._to_come or self.display.position(offset) < self.document().characterCount()

    def shaded(self, start: int, end: int, colour: QColor, strength: float) -> QTextEdit.ExtraSelection:
        while not self._has(end):
            self._add_piece()
        cursor = QTextCursor(self.document())
        cursor.setPosition(self.display.position(start))
        cursor.setPosition(self.display.position(end), QTextCursor.MoveMode.KeepAnchor)
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        selection.format.setBackground(shade_of(colour, strength))
        return selection

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_margins()
        super().resizeEvent(event)

    def _set_margins(self) -> None:
        side = max(20, (self.width() - _MEASURE * self.font().pointSize()) // 2) if self._is_centred else 0
        self.setViewportMargins(side, 8, side, 8)
