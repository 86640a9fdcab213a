"""Plots that name what is under the pointer, open it on a click, and save as an image or as numbers."""

import html
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QContextMenuEvent, QHelpEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from rubricator.app.settings.theme import LIGHT, Theme, palette_colour, theme
from rubricator.app.views.figures.files import PRINT_WIDTH, choose_figure_file, save_figure
from rubricator.app.views.table_export import choose_table_file
from rubricator.app.widgets.common import one_line, plain_tooltip, pop_up, wrapped
from rubricator.app.widgets.legend import Entry, paint_legend
from rubricator.core.project import Project
from rubricator.core.results.tables import ResultTable

_KEY_COLUMNS, _KEY_SWATCH = 3, 30  # the second in pixels, with its gaps
_PRINTED_NAME = 56  # characters
_REACH = 14  # pixels around a point
BLUE = palette_colour(1)
Opener = Callable[[int], object]
Renamer = Callable[[str], str]


class Plot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    print_size = QSize(PRINT_WIDTH, 468)

    def __init__(
        self,
        project: Project,
        name: str,
        opened: Opener | None,
        across: str = "",
        up: str = "",
        *,
        empty: str = "",
        **options: Any,
    ) -> None:
        """`across` and `up` are the axes' titles. `empty` stands in place of a plot with nothing in it."""
        super().__init__(enableMenu=False, **options)
        self.setAccessibleName(name)
        self.setMinimumSize(180, 110)
        self.points: Any = np.zeros((0, 2))
        self.tips: Sequence[str] = ()
        self._opened, self.empty, self.is_empty = opened, empty, False
        self.colours = theme()
        item = self.getPlotItem()
        item.hideButtons()
        item.setMouseEnabled(False, False)
        for side in ("bottom", "left"):
            item.getAxis(side).enableAutoSIPrefix(False)
            item.getAxis(side).setStyle(maxTickLevel=0)
        self.title_axes(across, up)
        self._project = project
        self.numbers = ResultTable(name, [], [])  # that it shows
        # For a saved image. On screen, the view around it says these.
        self.title = ""
        self.key: Sequence[Entry] = ()
        self.save, self.save_numbers = QAction("Save the chart…", self), QAction("Save the chart's data…", self)
        self.names: Sequence[str] = ()  # of its rows or its clusters
        self._name_length, self._name_lines = 0, 1
        # It is given what to do next, with what the file says in place of each of the names.
        self.before_saving: Callable[[Callable[[Renamer], object]], object] = lambda then: then(str)
        self.save.triggered.connect(lambda: self.before_saving(self._choose_image_file))
        self.save_numbers.triggered.connect(lambda: self.before_saving(self._choose_table_file))
        self.colour_like(theme())
        self.scene().sigMouseClicked.connect(self._clicked)

    def index_at(self, place: QPointF) -> int | None:
        """Of the bar, cell or point there, in the plot's own coordinates."""
        return self._nearest(self.points, place)

    def tip_of(self, index: int) -> str:
        return self.tips[index]

    def title_axes(self, across: str, up: str) -> None:
        self.axis_titles = (across, up)
        for side, title in (("bottom", across), ("left", up)):
            self.getPlotItem().getAxis(side).setLabel(html.escape(one_line(title, 80)))

    def set_empty(self, is_empty: bool) -> None:
        self.is_empty = is_empty
        self.getPlotItem().setVisible(not is_empty)
        for action in (self.save, self.save_numbers):
            action.setEnabled(not is_empty)
        self.viewport().update()

    def table(self, renamed: Renamer) -> ResultTable:
        """Any thread may call it."""
        names = set(self.names)
        return replace(
            self.numbers, rows=[[renamed(row[0]) if row[0] in names else row[0], *row[1:]] for row in self.numbers.rows]
        )

    def show_names(self, names: Sequence[str]) -> None:
        self._name_rows(names, self._name_length)

    def save_image(self, path: Path) -> None:
        """Dark on white, whatever the theme and the window's size."""
        size, least, most = self.size(), self.minimumSize(), self.maximumSize()

        line, width = self.fontMetrics().height() + 4, self.print_size.width()
        widest = _KEY_SWATCH + max((self.fontMetrics().horizontalAdvance(text) for _, text in self.key), default=0)
        top, across = 2 * line * bool(self.title), max(1, min(_KEY_COLUMNS, len(self.key), (width - line) // widest))
        bottom = top + self.print_size.height()

        def draw(painter: QPainter, scale: float) -> None:
            with self._printing(scale):
                self.render(painter, QRectF(self.rect().translated(0, top)), self.viewport().rect())
            painter.setFont(font := self.font())
            for place, entry in enumerate(self.key):
                row, column = divmod(place, across)
                area = QRect(
                    line + column * (width - line) // across, bottom + row * line, (width - line) // across - 4, line
                )
                paint_legend(painter, area, [entry], LIGHT.text)
            font.setBold(True)
            painter.setFont(font)
            paint_legend(painter, QRect(line, 0, width - 2 * line, top), [(None, self.title)], LIGHT.text)

        self.setFixedSize(self.print_size)
        if name_length := self._name_length:
            self._name_rows(self.names, _PRINTED_NAME)
        self.colour_like(replace(LIGHT, line=LIGHT.muted))
        try:
            self.resizeEvent(None)
            self.grab()  # the axes find their room while they are painted
            self.getPlotItem().layout.activate()
            height = bottom + line * math.ceil(len(self.key) / across) + line // 2
            save_figure(path, self.title or self.accessibleName(), QSize(width, height), self.logicalDpiX(), draw)
        finally:
            if name_length:
                self._name_rows(self.names, name_length)
            self.setMinimumSize(least)
            self.setMaximumSize(most)
            self.resize(size)
            self.colour_like(theme())

    def _choose_image_file(self, renamed: Renamer) -> None:
        def save(path: Path) -> None:
            names = self.names
            if (shown := list(map(renamed, names))) == list(names):
                self.save_image(path)
                return
            self.show_names(shown)
            try:
                self.save_image(path)
            finally:
                self.show_names(names)

        choose_figure_file(self.window(), self._project, self.accessibleName(), save)

    def _choose_table_file(self, renamed: Renamer) -> None:
        choose_table_file(self.window(), self._project, self.accessibleName(), lambda: self.table(renamed))

    def _keep_numbers(
        self, headings: Sequence[str], pairs: Iterable[Sequence[Any]], intervals: Sequence[tuple[float, float]]
    ) -> None:
        ends = [f"{headings[1]}, {end}" for end in ("low", "high") if intervals]
        rows = [[*pair, *interval] for pair, interval in zip_longest(pairs, intervals, fillvalue=())]
        self.numbers = ResultTable(self.accessibleName(), [*headings, *ends], rows)

    @contextmanager
    def _printing(self, scale: float) -> Iterator[None]:
        """On screen, pyqtgraph draws symbols from a bitmap, and lines in the device's own pixels."""
        items = [each for each in self.scene().items() if hasattr(each, "setExportMode")]
        pens = {id(pen): pen for each in items if isinstance(pen := getattr(each, "opts", {}).get("pen"), QPen)}

        def prepare(is_printing: bool, widening: float) -> None:
            for item in items:
                item.setExportMode(is_printing, {"antialias": True})
            for pen in pens.values():
                pen.setWidthF(pen.widthF() * widening)

        prepare(True, scale)
        try:
            yield
        finally:
            prepare(False, 1 / scale)

    def drawForeground(self, painter: QPainter, _area: QRectF | QRect) -> None:
        if self.is_empty:
            painter.setPen(QColor(self.colours.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(12, 0, -12, 0), flags, self.empty)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, [self.save, self.save_numbers], event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            index = self._index_under(self.mapToScene(event.pos()))
            QToolTip.showText(event.globalPos(), "" if index is None else plain_tooltip(self.tip_of(index)), self)
            return True
        return bool(super().viewportEvent(event))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "_opened" in vars(self):
            self.colour_like(theme())

    def colour_like(self, colours: Theme) -> None:
        self.colours = colours
        self.setBackground(colours.page)
        for side in ("bottom", "left"):
            self.getPlotItem().getAxis(side).setPen(colours.line)
            self.getPlotItem().getAxis(side).setTextPen(colours.muted)
        if legend := self.getPlotItem().legend:
            for _, caption in legend.items:
                caption.setText(caption.text, color=colours.text)

    def _index_under(self, place: QPointF) -> int | None:
        return self.index_at(self.getPlotItem().getViewBox().mapSceneToView(place))

    def _clicked(self, event: Any) -> None:
        index = self._index_under(event.scenePos())
        if event.button() == Qt.MouseButton.LeftButton and index is not None and self._opened:
            self._opened(index)

    def _nearest(self, points: Any, place: QPointF) -> int | None:
        pixel = self.getPlotItem().getViewBox().viewPixelSize()
        distances = np.hypot(*((points - (place.x(), place.y())) / pixel).T) if len(points) else np.array([np.inf])
        return int(distances.argmin()) if distances.min() < _REACH else None

    def _name_rows(self, names: Sequence[str], length: int) -> None:
        self.names, self._name_length, axis = names, length, self.getPlotItem().getAxis("left")
        ticks = [wrapped(name, length, self._name_lines) for name in names]
        axis.setTicks([list(enumerate(ticks))])
        axis.setStyle(tickLength=0, hideOverlappingLabels=False)
        axis.setWidth(32 + max(map(self.fontMetrics().horizontalAdvance, "\n".join(ticks).splitlines()), default=0))
        self.getPlotItem().invertY(True)


class Bars(Plot):
    def show_bars(
        self,
        names: Sequence[str],
        values: Sequence[float],
        tips: Sequence[str],
        colours: Sequence[QColor] = (),
        rows: int = 0,
        intervals: Sequence[tuple[float, float]] = (),
        name_length: int = 36,
    ) -> None:
        """`colours` has one for each bar, or none."""
        self.tips = tips
        self._keep_numbers(self.axis_titles[::-1], zip(names, values, strict=True), intervals)
        self.getPlotItem().clear()
        self.set_empty(not values)
        if values:
            brushes = list(colours) or [BLUE] * len(values)
            self.addItem(
                pyqtgraph.BarGraphItem(
                    x0=0,
                    y=np.arange(len(values)),
                    width=values,
                    height=0.62,
                    brushes=brushes,
                    pen=pyqtgraph.mkPen(None),
                )
            )
        if intervals:
            x, (low, high) = np.array(values), np.array(intervals).T
            self.addItem(pyqtgraph.ErrorBarItem(x=x, y=np.arange(len(x)), left=x - low, right=high - x, beam=0.3))
            self.colour_like(self.colours)
        self._name_rows(names, name_length)
        self.setRange(
            xRange=(min([0, *values]), max([0, *values, *(high for _, high in intervals)]) or int(not any(values))),
            yRange=(-0.5, max(len(values), rows, 1) - 0.5),
            padding=0.02,
        )

    def colour_like(self, colours: Theme) -> None:
        """An interval must show both on its bar and on the page."""
        super().colour_like(colours)
        for item in self.getPlotItem().items:
            if isinstance(item, pyqtgraph.ErrorBarItem) and not item.opts.get("keeps_colour"):
                item.setData(pen=pyqtgraph.mkPen(colours.text, width=1.5))

    def index_at(self, place: QPointF) -> int | None:
        return round(place.y()) if 0 <= round(place.y()) < len(self.tips) else None


class Points(Plot):
    """A line through points, each perhaps with an interval."""

    def show_points(
        self, points: Sequence[tuple[float, float]], tips: Sequence[str], intervals: Sequence[tuple[float, float]] = ()
    ) -> None:
        self.points, self.tips = np.array(points).reshape(-1, 2), tips
        self._keep_numbers(self.axis_titles, self.points.tolist(), intervals)
        self.getPlotItem().clear()
        self.set_empty(not len(points))
        x, y = self.points.T
        if intervals:
            low, high = np.array(intervals).T
            self.addItem(pyqtgraph.ErrorBarItem(x=x, y=y, top=high - y, bottom=y - low, pen=pyqtgraph.mkPen(BLUE)))
        self.getPlotItem().plot(
            x,
            y,
            pen=pyqtgraph.mkPen(BLUE, width=2),
            symbol="o",
            symbolSize=8,
            symbolBrush=BLUE,
            symbolPen=None,
            antialias=True,
        )
