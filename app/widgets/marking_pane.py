"""A reading pane in which whole words can be selected, and marked words are underlined or struck through."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from rubricator.app.widgets.display_text import MAX_SHOWN
from rubricator.app.widgets.keys import ARROWS
from rubricator.app.widgets.reading_pane import ReadingPane
from rubricator.core.domain.label_words import occurrences
from rubricator.core.domain.words import Span, widen_to_words

_MOST_MARKS = 100  # of each kind


class MarkingPane(ReadingPane):
    phrase_selected = Signal(str)  # "" when nothing is

    def __init__(self, *, centred: bool = True) -> None:
        super().__init__(centred=centred)
        self._marked: tuple[str, Mapping[str, bool]] = ("", {})
        self._spans: list[tuple[int, int, bool]] = []
        self.selected_span = (0, 0)  # of the phrase that was selected last
        self.selectionChanged.connect(self._follow_selection)

    def set_marks(self, words: Mapping[str, bool]) -> None:
        """By phrase, whether it is evidence. The next shading shows them."""
        if self._marked != (self.text.source, words):
            self._marked, text = (self.text.source, words), self.text.source[:MAX_SHOWN]
            self._spans = [
                (*span, kind)
                for kind in (True, False)
                for span in occurrences(text, [phrase for phrase, own in words.items() if own is kind])[:_MOST_MARKS]
            ]

    def select(self, span: Span) -> None:
        """As a click on those words would, and it scrolls to them."""
        self.setTextCursor(self.text.cursor_over(*span))
        self.selected_span = span
        self.phrase_selected.emit(" ".join(self.text.source[slice(*span)].split()))

    def deselect(self) -> None:
        if (cursor := self.textCursor()).hasSelection():
            cursor.clearSelection()
            self._set_cursor(cursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and Down choose the label that a selected word is marked for, so they belong to the page."""
        if event.key() in ARROWS:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A click selects a word, and a drag the words that it touches."""
        super().mouseReleaseEvent(event)
        cursor, text = self.textCursor(), self.text.source[:MAX_SHOWN]
        start, end = self.display.offset(cursor.selectionStart()), self.display.offset(cursor.selectionEnd())
        if start == end:
            caret, point = self.cursorRect(cursor), event.position().toPoint()
            if (
                abs(caret.center().x() - point.x()) > self.font().pointSize()
                or not caret.top() <= point.y() <= caret.bottom() + 4
            ):
                return
            start = max(0, start - (point.x() < caret.center().x()))
            end = start + 1
        first, last = widen_to_words(text, np.array([[start, end]], np.int32))[0].tolist()
        if last:
            # What else was dragged over stays selected, so that it can be copied.
            cursor.setPosition(self.display.position(min(first, start)))
            cursor.setPosition(self.display.position(max(last, end)), QTextCursor.MoveMode.KeepAnchor)
            self._set_cursor(cursor)
        self.selected_span = (first, last)
        self.phrase_selected.emit(" ".join(text[first:last].split()))

    def _set_cursor(self, cursor: QTextCursor) -> None:
        scrolled = self.verticalScrollBar().value()
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)

    def _follow_selection(self) -> None:
        if not self.textCursor().hasSelection():
            self.phrase_selected.emit("")

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        marks = []
        for start, end, is_evidence in self._spans if self._marked[0] == self.text.source else ():
            if self.text.has(end):
                marks.append(mark := self.text.shaded(start, end, QColor(), 0))
                mark.format.clearBackground()
                (mark.format.setFontUnderline if is_evidence else mark.format.setFontStrikeOut)(True)
        return marks
