"""A text set for reading, with words shaded by their weight."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QResizeEvent, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from rubricator.app.display_text import DisplayText
from rubricator.app.theme import theme
from rubricator.core.inference.evidence import WordWeight

_LINE_HEIGHT = 122
_MEASURE = 60  # the widest line, in pixels for each point of the text's size
_MOST_WORDS = 60
_SHARE_OF_WORDS = 0.12  # shading more would hide what stands out
_FEWEST = 3
_FAINTEST = 0.04  # of the heaviest word's weight


class ReadingPane(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAcceptDrops(False)
        self.setAccessibleName("Document text")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._source: str | None = None
        self.display = DisplayText("")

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
        self.setPlainText(self.display.shown)
        spacing = QTextBlockFormat()
        spacing.setLineHeight(_LINE_HEIGHT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        spacing.setBottomMargin(4)
        everything = QTextCursor(self.document())
        everything.select(QTextCursor.SelectionType.Document)
        everything.mergeBlockFormat(spacing)

    def shade(self, words: Sequence[WordWeight], colour: QColor) -> None:
        """`words` come heaviest first. Those below an even share of the attention stay unshaded."""
        selections = []
        floor = (
            max(sum(word.weight for word in words) / len(words) * 0.999, _FAINTEST * words[0].weight) if words else 0
        )
        for word in words[: min(_MOST_WORDS, _FEWEST + int(_SHARE_OF_WORDS * len(words)))]:
            if word.weight < floor or not word.weight:
                break
            cursor = QTextCursor(self.document())
            cursor.setPosition(self.display.position(word.start))
            cursor.setPosition(self.display.position(word.end), QTextCursor.MoveMode.KeepAnchor)
            shade = QColor(colour)
            shade.setAlphaF(theme().shade * math.sqrt(word.weight / words[0].weight))
            selection = QTextEdit.ExtraSelection()
            selection.cursor = cursor
            selection.format.setBackground(shade)
            selections.append(selection)
        self.setExtraSelections(selections)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_margins()
        super().resizeEvent(event)

    def _set_margins(self) -> None:
        side = max(20, (self.width() - _MEASURE * self.font().pointSize()) // 2)
        self.setViewportMargins(side, 8, side, 8)
