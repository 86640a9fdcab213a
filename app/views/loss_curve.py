"""The loss of a training run as it falls. It is painted by hand, since importing pyqtgraph would stall the window."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from rubricator.app.settings.theme import theme
from rubricator.app.views.table_export import choose_table_file
from rubricator.core.project import Project
from rubricator.core.results.tables import ResultTable

_HEIGHT, _MOST_POINTS = 110, 200


class LossCurve(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.fits: list[tuple[str, list[float]]] = []  # each stage with its losses
        self.setAccessibleName("Training loss")
        self.setFixedHeight(_HEIGHT)
        self.save_numbers = QAction("Save the chart's data…", self)
        self.save_numbers.triggered.connect(
            lambda: choose_table_file(self.window(), project, "Training loss", self._table)
        )
        self.addAction(self.save_numbers)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def add(self, stage: str, loss: float) -> None:
        if not self.fits or self.fits[-1][0] != stage:
            self.fits.append((stage, []))
        self.fits[-1][1].append(loss)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Each fit has its own line, and the earlier ones fade."""
        if not self.fits:
            return
        colours, line = theme(), self.fontMetrics().height()
        area, faded = QRectF(self.rect()).adjusted(1, line + 2, -1, -2), QColor(colours.muted)
        fits = [np.nan_to_num(losses, posinf=0) for _, losses in self.fits]
        steps, top = max(2, *map(len, fits)) - 1, max(1e-9, *(each.max() for each in fits))
        faded.setAlpha(90)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.muted))
            painter.drawText(self.rect(), f"Error {fits[-1][-1]:.3g} at step {len(fits[-1]):,}")
            painter.setPen(QColor(colours.line))
            painter.drawPolyline([area.topLeft(), area.bottomLeft(), area.bottomRight()])
            for losses in fits:
                painter.setPen(QPen(QColor(colours.accent), 2) if losses is fits[-1] else QPen(faded, 1))
                shown = np.unique(np.linspace(0, len(losses) - 1, _MOST_POINTS).round().astype(int))
                x, y = area.left() + area.width() * shown / steps, area.bottom() - area.height() * losses[shown] / top
                painter.drawPolyline(list(map(QPointF, x.tolist(), y.tolist())))

    def _table(self) -> ResultTable:
        rows = [[stage, step, loss] for stage, losses in self.fits for step, loss in enumerate(losses)]
        return ResultTable("Training loss", ["Stage", "Step", "Error"], rows)
