"""A text set for reading, with words shaded by their weight."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QResizeEvent, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from rubricator.app.widgets.display_text import DisplayText
from rubricator.app.widgets.shading import Shade, shade_of

_LINE_HEIGHT = 122
_MEASURE = 60  # the widest line, in pixels for each point of the text's size
_PIECE = 4000  # characters


class ReadingPane(QTextEdit):
    def __init__(self, *, centred: bool = True) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self._is_centred = centred
        self.setAcceptDrops(False)
        self.setAccessibleName("Document text")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._source: str | None = None
        self.display = DisplayText("")
        self._to_come, self._shaded = "", 0
        self.shades: Sequence[Shade] = ()
        self._more = QTimer(self, interval=15)
        self._more.timeout.connect(self._add_piece)

    @property
    def is_shaded(self) -> bool:
        return bool(self.shades)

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
        self._to_come, self.shades = self.display.shown, ()
        self.clear()
        spacing = QTextBlockFormat()
        spacing.setLineHeight(_LINE_HEIGHT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        spacing.setBottomMargin(4)
        QTextCursor(self.document()).mergeBlockFormat(spacing)
        self._add_piece()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def shade(self, shades: Sequence[Shade]) -> None:
        self.shades = shades
        self._shade_what_is_there()

    def _add_piece(self) -> None:
        """A long text comes in pieces, between which the window takes keys."""
        piece, self._to_come = self._to_come[:_PIECE], self._to_come[_PIECE:]
        end = QTextCursor(self.document())
        end.movePosition(QTextCursor.MoveOperation.End)
        end.insertText(piece)
        if self._shaded < len(self.shades) or not self._to_come:
            self._shade_what_is_there()
        (self._more.start if self._to_come else self._more.stop)()

    def _shade_what_is_there(self) -> None:
        there = [self.shaded(*each) for each in self.shades if self._has(each.end)]
        self._shaded = len(there)
        self.setExtraSelections(there + self._marks())

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        return []

    def _has(self, offset: int) -> bool:
        return not self._to_come or self.display.position(offset) < self.document().characterCount()

    def _cursor_over(self, start: int, end: int) -> QTextCursor:
        while not self._has(end):
            self._add_piece()
        cursor = QTextCursor(self.document())
        cursor.setPosition(self.display.position(start))
        cursor.setPosition(self.display.position(end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def shaded(self, start: int, end: int, colour: QColor, strength: float) -> QTextEdit.ExtraSelection:
        selection = QTextEdit.ExtraSelection()
        selection.cursor = self._cursor_over(start, end)
        selection.format.setBackground(shade_of(colour, strength))
        return selection

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_margins()
        super().resizeEvent(event)

    def _set_margins(self) -> None:
        side = max(20, (self.width() - _MEASURE * self.font().pointSize()) // 2) if self._is_centred else 0
        self.setViewportMargins(side, 8, side, 8)
