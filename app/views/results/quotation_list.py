"""Each label's quotations, to be read one after another."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from rubricator.app.settings.theme import theme
from rubricator.core.results.quotations import Quotation


class QuotationList(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setProperty("look", "field")
        self.setAccessibleName("Quotations")

    def show_quotations(self, quotations: Sequence[Quotation]) -> None:
        scrolled, plain, bold, muted = self.verticalScrollBar().value(), *(QTextCharFormat() for _ in range(3))
        bold.setFontWeight(QFont.Weight.Bold)
        muted.setForeground(QColor(theme().muted))
        heading, quoted = QTextBlockFormat(), QTextBlockFormat()
        heading.setTopMargin(14)
        quoted.setTopMargin(4)
        quoted.setLeftMargin(16)
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for path, own in groupby(quotations, lambda each: each.path):
            if not cursor.atStart():
                cursor.insertBlock(heading)
            cursor.insertText(path, bold)
            for each in own:
                cursor.insertBlock(quoted)
                cursor.insertText(f"“{' '.join(each.text.split())}”", plain)
                cursor.insertText(f"  {each.source}", muted)
        cursor.endEditBlock()
        self.verticalScrollBar().setValue(scrolled)
