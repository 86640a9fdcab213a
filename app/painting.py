"""Strokes that the hand-painted lists share."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from rubricator.app.theme import theme

Index = QModelIndex | QPersistentModelIndex


def paint_rounded(painter: QPainter, area: QRectF, colour: QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(area, radius, radius)


def paint_line(painter: QPainter, area: QRect, text: str, font: QFont, colour: str) -> None:
    """One line of plain text, cut short if it does not fit."""
    painter.setFont(font)
    painter.setPen(QColor(colour))
    elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(
        area, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter, elided
    )


def paint_with_detail(painter: QPainter, area: QRect, text: str, detail: str, font: QFont, colour: str) -> None:
    """The detail follows in smaller grey letters, in whatever room the text leaves."""
    paint_line(painter, area, text, font, colour)
    rest = area.adjusted(painter.fontMetrics().horizontalAdvance(text) + 8, 1, 0, 0)
    if rest.width() > 24:
        paint_line(painter, rest, detail, smaller(font), theme().muted)


def smaller(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(font.pointSizeF() * 0.9)
    return small
