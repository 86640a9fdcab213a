"""A text set for reading, with words shaded by their weight."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QResizeEvent, QTextBlockFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextEdit

from rubricator.app.widgets.display_text import DisplayText
from rubricator.app.widgets.shading import Shade, shade_of

_LINE_HEIGHT = 122
_MEASURE = 60  # the widest line, in pixels for each point of the text's size
_PIECE = 4000  # characters


class PaneText:
    """A text as a document of Qt's. A long one comes in pieces, between which the window takes keys."""

    def __init__(self, source: str, pane: QTextEdit) -> None:
        self.source, self.display = source, DisplayText(source)
        self.document = QTextDocument(pane, undoRedoEnabled=False)
        self.to_come = self.display.shown
        self._selected: tuple[Sequence[Shade], list[QTextEdit.ExtraSelection]] = ((), [])
        spacing = QTextBlockFormat()
        spacing.setLineHeight(_LINE_HEIGHT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        spacing.setBottomMargin(4)
        QTextCursor(self.document).mergeBlockFormat(spacing)
        self.add_piece()

    def add_piece(self) -> None:
        piece, self.to_come = self.to_come[:_PIECE], self.to_come[_PIECE:]
        end = QTextCursor(self.document)
        end.movePosition(QTextCursor.MoveOperation.End)
        end.insertText(piece)
        self._selected = ((), [])  # the cursors at the former end have moved with it

    def has(self, offset: int) -> bool:
        return not self.to_come or self.display.position(offset) < self.document.characterCount()

    def cursor_over(self, start: int, end: int) -> QTextCursor:
        while not self.has(end):
            self.add_piece()
        cursor = QTextCursor(self.document)
        cursor.setPosition(self.display.position(start))
        cursor.setPosition(self.display.position(end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def shaded(self, start: int, end: int, colour: QColor, strength: float) -> QTextEdit.ExtraSelection:
        selection = QTextEdit.ExtraSelection()
        selection.cursor = self.cursor_over(start, end)
        selection.format.setBackground(shade_of(colour, strength))
        return selection

    def selections(self, shades: Sequence[Shade]) -> list[QTextEdit.ExtraSelection]:
        """Of those whose words have come."""
        if shades is not self._selected[0]:
            self._selected = (shades, [self.shaded(*each) for each in shades if self.has(each.end)])
        return self._selected[1]


class ReadingPane(QTextEdit):
    def __init__(self, *, centred: bool = True) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self._is_centred = centred
        self.setAcceptDrops(False)
        self.setAccessibleName("Document text")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text, self._next = PaneText("", self), PaneText("", self)
        self.shades: Sequence[Shade] = ()
        # Room for the bar is always kept, or a text would be set a second time when the bar comes or goes.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
        self._more = QTimer(self, interval=15)
        self._more.timeout.connect(self._add_piece)

    @property
    def is_shaded(self) -> bool:
        return bool(self.shades)

    @property
    def display(self) -> DisplayText:
        return self.text.display

    def set_size(self, points: int) -> None:
        if (font := self.font()).pointSize() != points:
            font.setPointSize(points)
            self.setFont(font)
            self._set_margins()

    def prepare(self, source: str, shades: Sequence[Shade] = ()) -> None:
        """The text that is likely to be shown next."""
        if source != self._next.source:
            self._next.document.deleteLater()
            self._next = PaneText(source, self)
        self._next.document.setDefaultFont(self.font())
        self._next.selections(shades)

    def show_text(self, source: str) -> None:
        if source == self.text.source:
            return
        if source != self._next.source or self._next.document.defaultFont() != self.font():
            self.prepare(source)
        self.setExtraSelections([])
        self.text, self._next, self.shades = self._next, self.text, ()
        self.setDocument(self.text.document)
        self.verticalScrollBar().setValue(0)
        (self._more.start if self.text.to_come else self._more.stop)()

    def shade(self, shades: Sequence[Shade]) -> None:
        self.shades = shades
        self.setExtraSelections(self.text.selections(shades) + self._marks())

    def _add_piece(self) -> None:
        is_unshaded = any(not self.text.has(each.end) for each in self.shades)
        self.text.add_piece()
        if is_unshaded or not self.text.to_come:
            self.shade(self.shades)
        if not self.text.to_come:
            self._more.stop()

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        return []

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_margins()
        super().resizeEvent(event)

    def _set_margins(self) -> None:
        side = max(20, (self.width() - _MEASURE * self.font().pointSize()) // 2) if self._is_centred else 0
        self.setViewportMargins(side, 8, side, 8)
