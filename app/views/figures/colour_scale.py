"""The bar that says what a figure's shades stand for."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

_STEPS = 32
_BAR = 10  # pixels


@dataclass(frozen=True)
class ColourScale:
    """A shade's opacity grows with the square root of its value, so that small ones show."""

    title: str
    top: float  # the value of the strongest shade
    colour: QColor
    negative: QColor | None = None  # if values may be
    strongest: float = 1.0  # an opacity

    def shade(self, value: float) -> QColor:
        shade = QColor(self.negative if value < 0 and self.negative else self.colour)
        shade.setAlphaF(self.strongest * min(1.0, abs(value) / (self.top or 1)) ** 0.5)
        return shade

    @staticmethod
    def height(line: int) -> int:
        return 2 * line + _BAR + 4

    def paint(self, painter: QPainter, area: QRectF, ink: str) -> None:
        """Its title, the bar, and the values at its ends and its middle."""
        line, bottom = painter.fontMetrics().height(), -self.top if self.negative else 0
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        step = int(area.width() / _STEPS)
        bar = QRectF(int(area.center().x() - step * _STEPS / 2), area.top() + line + 2, step * _STEPS, _BAR)
        for place in range(_STEPS):
            value = bottom + (self.top - bottom) * (place + 0.5) / _STEPS
            painter.fillRect(QRectF(bar.left() + place * step, bar.top(), step, _BAR), self.shade(value))
        painter.setPen(QColor(ink))
        flags = Qt.AlignmentFlag
        painter.drawText(area, flags.AlignHCenter | Qt.TextFlag.TextDontClip, self.title)
        ticks = {flags.AlignLeft: bottom, flags.AlignHCenter: (bottom + self.top) / 2, flags.AlignRight: self.top}
        for side, value in ticks.items():
            written = (
                f"{value:,.0f}"
                if abs(value) >= 100
                else f"{value:.3g}"
                if value % 1 == 0.5 or abs(value) >= 10
                else f"{value:.2g}"
            )
            painter.drawText(QRectF(bar.left(), bar.bottom() + 2, bar.width(), line), side, written.replace("-", "−"))
        painter.restore()
