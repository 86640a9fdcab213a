"""A document's most telling passage as one shaded paragraph."""

import re
from collections.abc import Sequence

from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextCursor, QTextDocument

from rubricator.app.settings.theme import theme
from rubricator.app.widgets.display_text import DisplayText
from rubricator.app.widgets.shading import shade_of, standing_out
from rubricator.core.inference.evidence import WordWeight, telling_passage

_LENGTH = 300  # characters


def shaded_passage(text: str, words: Sequence[WordWeight], colour: QColor, font: QFont) -> QTextDocument:
    """`words` come heaviest first."""
    passage = QTextDocument()
    passage.setDefaultFont(font)
    passage.setDocumentMargin(0)
    cursor, (start, end) = QTextCursor(passage), telling_passage(text, words, _LENGTH)

    def add(piece: str, shade: QColor | None = None) -> None:
        look = QTextCharFormat()
        if shade:
            look.setBackground(shade)
        cursor.insertText(re.sub(r"\s+", _gap, DisplayText(piece).shown), look)

    add("… " if start else "")
    shaded = standing_out([word for word in words if start <= word.start and word.end <= end])
    for word in sorted(shaded, key=lambda word: word.start):
        add(text[start : word.start])
        add(text[word.start : word.end], shade_of(colour, word.weight / shaded[0].weight))
        start = word.end
    add(text[start:end] + ("…" if end < len(text) else ""))
    return passage


def annotate(passage: QTextDocument, before: str, after: str) -> None:
    """Puts those words around the passage, whole and in a look of their own."""
    cursor, look = QTextCursor(passage), QTextCharFormat()
    look.setForeground(QColor(theme().muted))
    look.setFontItalic(True)
    if before:
        cursor.insertText(re.sub(r"\s+", _gap, DisplayText(before).shown) + "\u2003", look)
    if after:
        look.setFontItalic(False)
        look.setFontWeight(QFont.Weight.DemiBold)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText("\u2003" + after.replace(" ", "\u00a0"), look)


def _gap(spaces: re.Match[str]) -> str:
    """A wide one for a line break, so that a title does not run into its text."""
    return "\u2003" if "\n" in spaces[0] else " "
