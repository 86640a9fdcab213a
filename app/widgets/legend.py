"""A line of colours, each with what it stands for."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from rubricator.app.settings.theme import theme

Entry = tuple[QColor | None, str]
_SWATCH, _AFTER_SWATCH, _BETWEEN = 12, 6, 16  # pixels


def paint_legend(painter: QPainter, area: QRect, entries: Sequence[Entry], ink: str) -> None:
    """The longest texts give way first."""
    metrics, left = painter.fontMetrics(), area.left()
    widths = [metrics.horizontalAdvance(text) + 2 for _, text in entries]
    room = (
        area.width() - sum(_BETWEEN + (_SWATCH + _AFTER_SWATCH) * (each is not None) for each, _ in entries) + _BETWEEN
    )
    most = max(
        ((room - sum(sorted(widths)[:whole])) // (len(widths) - whole) for whole in range(len(widths))), default=0
    )
    painter.setPen(QColor(ink))
    for (colour, text), width in zip(entries, widths, strict=True):
        if colour is not None:
            painter.fillRect(left, area.center().y() - _SWATCH // 2 + 1, _SWATCH, _SWATCH, colour)
            left += _SWATCH + _AFTER_SWATCH
        shown = text if width <= most else metrics.elidedText(text, Qt.TextElideMode.ElideRight, most)
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
        painter.drawText(QRect(left, area.top(), min(width, most), area.height()), flags, shown)
        left += min(width, most) + _BETWEEN


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleName(", ".join(text for _, text in entries))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_legend(painter, self.rect(), self.entries, theme().muted)
