"""A matrix of shaded cells, with named rows and columns, and a colour scale."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from rubricator.app.views.figures.colour_scale import ColourScale
from rubricator.app.views.figures.plots import Opener, Plot
from rubricator.app.widgets.common import one_line
from rubricator.core.project import Project
from rubricator.core.results.tables import ResultTable

_SLANT = 0.7071  # the sine and the cosine of the columns' names
_GAP, _SMALLEST_LETTERS, _PRINTED_CELL, _WIDEST_CELL = 6, 5, 20, 56  # pixels
_NAMES_SHARE, _SLANTED_SHARE = 0.4, 0.27  # of the width and of the height, at most
_SCALE_WIDTH, _LONGEST_NAME, _USUAL_GRID, _NARROWEST = 230, 340, 320, 480  # pixels


class HeatMap(Plot):
    """It paints itself, since pyqtgraph can neither slant names nor write in cells."""

    def __init__(self, project: Project, name: str, opened: Opener, across: str, up: str, *, empty: str = "") -> None:
        """`opened` gets the number of a cell, counted row by row."""
        super().__init__(project, name, opened, across, up, empty=empty)
        self.columns: Sequence[str] = ()
        self.values = np.zeros((0, 0))
        self._scale, self._writes_values = ColourScale("", 1, QColor()), False
        for side in ("left", "bottom"):
            self.getPlotItem().hideAxis(side)

    def show_cells(
        self, rows: Sequence[str], columns: Sequence[str], values: Any, scale: ColourScale, *, as_counts: bool = False
    ) -> None:
        """Counts are also written in their cells."""
        self.names, self.columns, self.values, self._scale, self._writes_values = (
            rows,
            columns,
            values,
            scale,
            as_counts,
        )
        self.numbers = ResultTable(
            self.accessibleName(),
            [self.axis_titles[1], *columns],
            [[name, *own] for name, own in zip(rows, values.tolist(), strict=True)],
        )
        beside, above = (
            min(max(map(self.fontMetrics().horizontalAdvance, each), default=0), _LONGEST_NAME)
            for each in (rows, columns)
        )
        cell, slanted = (
            max(_PRINTED_CELL, min(_WIDEST_CELL, _USUAL_GRID // max(1, len(columns)))),
            round(_SLANT * above),
        )
        width = max(beside + slanted + cell * len(columns) + 40, math.ceil((beside + 4) / _NAMES_SHARE), _NARROWEST)
        self.print_size = QSize(width, 100 + slanted + (_PRINTED_CELL + 2) * len(rows))
        self.set_empty(not values.size)

    def show_names(self, names: Sequence[str]) -> None:
        self.names = names

    def tip_of(self, index: int) -> str:
        row, column = divmod(index, len(self.columns))
        (across, up), value = self.axis_titles, self.values[row, column]
        written = f"{value:,}" if self._writes_values else f"{value:.3f}"
        return f"{up}: {self.names[row]}\n{across}: {self.columns[column]}\n{self._scale.title}: {written}"

    def cell_area(self, row: int, column: int) -> QRectF:
        return self._cell_area(self._grid()[0], row, column)

    def drawForeground(self, painter: QPainter, area: QRectF | QRect) -> None:
        if self.is_empty or not self.values.size:
            super().drawForeground(painter, area)
            return
        (grid, font, room), line, flags = self._grid(), self.fontMetrics().height(), Qt.AlignmentFlag
        painter.save()
        painter.setFont(self.font())
        scale = QRectF(0, self.height() - ColourScale.height(line) - 2, min(_SCALE_WIDTH, self.width()), 0)
        scale.moveLeft(min(grid.center().x() - scale.width() / 2, self.width() - scale.width()))
        scale.moveTop(min(scale.top(), grid.bottom() + 2 * _GAP))
        self._scale.paint(painter, scale.adjusted(0, 0, 0, line), self.colours.muted)
        painter.setPen(QColor(self.colours.muted))
        painter.drawText(
            QRectF(grid.left(), 2, grid.width(), line),
            flags.AlignCenter | Qt.TextFlag.TextDontClip,
            self.axis_titles[0],
        )
        self._write_turned(
            painter,
            QPointF(line, grid.center().y() + self.fontMetrics().horizontalAdvance(self.axis_titles[1]) / 2),
            -90,
            self.axis_titles[1],
        )
        painter.setFont(font)
        painter.setPen(QColor(self.colours.text))
        metrics = QFontMetrics(font)
        for row, name in enumerate(self.names):
            beside = self._cell_area(grid, row, 0)
            beside.setCoords(0, beside.top(), grid.left() - _GAP, beside.bottom())
            written = metrics.elidedText(one_line(name), Qt.TextElideMode.ElideRight, room)
            painter.drawText(beside, flags.AlignRight | flags.AlignVCenter | Qt.TextFlag.TextDontClip, written)
        for column, name in enumerate(self.columns):
            start = QPointF(self._cell_area(grid, 0, column).center().x(), grid.top() - 4)
            reach = min(self.width() - start.x() - 4, start.y() - line - metrics.height() / 2) / _SLANT
            self._write_turned(
                painter, start, -45, metrics.elidedText(one_line(name), Qt.TextElideMode.ElideRight, int(reach))
            )
        self._paint_cells(painter, grid)
        painter.restore()

    def _paint_cells(self, painter: QPainter, grid: QRectF) -> None:
        for row, column in np.argwhere(self.values).tolist():
            cell, value = self._cell_area(grid, row, column), self.values[row, column]
            painter.fillRect(cell, self._scale.shade(value))
            if self._writes_values and painter.fontMetrics().horizontalAdvance(str(value)) <= cell.width():
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, str(value))
        faint = QColor(self.colours.muted)
        faint.setAlpha(50)
        painter.setPen(faint)
        for y in np.linspace(grid.top(), grid.bottom(), len(self.names) + 1).tolist():
            painter.drawLine(QPointF(grid.left(), y), QPointF(grid.right(), y))
        for x in np.linspace(grid.left(), grid.right(), len(self.columns) + 1).tolist():
            painter.drawLine(QPointF(x, grid.top()), QPointF(x, grid.bottom()))

    def _write_turned(self, painter: QPainter, start: QPointF, degrees: int, text: str) -> None:
        painter.save()
        painter.translate(start)
        painter.rotate(degrees)
        painter.drawText(QPointF(), text)
        painter.restore()

    def _grid(self) -> tuple[QRectF, QFont, int]:
        """The cells' area, the names' font, and the width for a row's name. Letters shrink until the rows fit."""
        font, line = QFont(self.font()), self.fontMetrics().height()
        is_cramped = self.height() < self.print_size.height()
        for size in range(self.fontInfo().pixelSize(), _SMALLEST_LETTERS - 1, -1):
            font.setPixelSize(size)
            width_of = QFontMetrics(font).horizontalAdvance
            room = min(max(map(width_of, self.names)) + 2, round(_NAMES_SHARE * self.width()))
            slanted = min(
                _SLANT * min(max(map(width_of, self.columns)) + 8, _LONGEST_NAME),
                _SLANTED_SHARE * self.height() if is_cramped else math.inf,
            )
            left, top = line + 2 * _GAP + room, line + size + slanted + _GAP
            last = min(slanted, _SLANT * width_of(self.columns[-1]))
            width = min(self.width() - left - max(last, slanted / 2), _WIDEST_CELL * len(self.columns))
            height = min(self.height() - top - ColourScale.height(line) - 2 * _GAP, 2 * line * len(self.names))
            if min(height / len(self.names), width / len(self.columns) * _SLANT / 0.8) >= size:
                break
        return QRectF(left, top, max(1, width), max(1, height)), font, room

    def _cell_area(self, grid: QRectF, row: int, column: int) -> QRectF:
        width, height = grid.width() / len(self.columns), grid.height() / len(self.names)
        return QRectF(grid.left() + column * width, grid.top() + row * height, width, height)

    def _index_under(self, place: QPointF) -> int | None:
        if not self.values.size or not (grid := self._grid()[0]).adjusted(0, 0, -0.01, -0.01).contains(place):
            return None
        row = int((place.y() - grid.top()) / grid.height() * len(self.names))
        return row * len(self.columns) + int((place.x() - grid.left()) / grid.width() * len(self.columns))
