"""Strokes that the hand-painted lists share."""

from functools import lru_cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QStaticText

from rubricator.app.settings.theme import theme

Index = QModelIndex | QPersistentModelIndex

_NARROWEST_LETTER = 2  # pixels


def paint_rounded(painter: QPainter, area: QRectF, colour: QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(area, radius, radius)


def paint_line(painter: QPainter, area: QRect, text: str, font: QFont, colour: str) -> int:
    """One line of plain text, cut short if it does not fit. Returns its width."""
    laid_out, width, height = _laid_out(
        text[: max(area.width(), 0) // _NARROWEST_LETTER + 2], font.toString(), area.width()
    )
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawStaticText(area.left(), area.top() + (area.height() - height) // 2, laid_out)
    return width


@lru_cache(maxsize=2048)
def _laid_out(text: str, font_description: str, room: int) -> tuple[QStaticText, int, int]:
    """Shaping the letters is most of the cost of a row, and the same rows are painted after every key."""
    font = QFont()
    font.fromString(font_description)
    metrics = QFontMetrics(font)
    laid_out = QStaticText(elided := metrics.elidedText(text, Qt.TextElideMode.ElideRight, room))
    laid_out.setTextFormat(Qt.TextFormat.PlainText)
    return laid_out, metrics.horizontalAdvance(elided), metrics.height()


def paint_with_detail(painter: QPainter, area: QRect, text: str, detail: str, font: QFont, colour: str) -> None:
    """The detail follows in smaller grey letters, in whatever room the text leaves."""
    rest = area.adjusted(paint_line(painter, area, text, font, colour) + 8, 1, 0, 0)
    if detail and rest.width() > 24:
        paint_line(painter, rest, detail, smaller(font), theme().muted)


def smaller(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(font.pointSizeF() * 0.9)
    return small
