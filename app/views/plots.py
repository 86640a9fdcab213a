"""Plots that name what is under the pointer, open it on a click, and save as an image."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QBuffer, QEvent, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QContextMenuEvent, QHelpEvent, QImage, QPainter, QPen
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QToolTip

from rubricator.app.dialogs.files import choose_new_file
from rubricator.app.dialogs.messages import show_error
from rubricator.app.settings.theme import LIGHT, Theme, palette_colour, rgba, theme
from rubricator.app.widgets.common import one_line, plain_tooltip, pop_up
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.files import replacing

_PRINT_SIZE, _PRINT_INCHES, _PRINT_DPI = QSize(756, 468), 7, 300
_REACH = 14  # pixels around a point
BLUE = palette_colour(1)
Opener = Callable[[int], object]


class Plot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    def __init__(
        self, name: str, opened: Opener | None, across: str = "", up: str = "", *, empty: str = "", **options: Any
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
        self.save = QAction("Save the chart…", self)
        self.names: Sequence[str] = ()  # of its rows or its clusters
        self._name_length = 0
        self.before_saving: Callable[[], object] = self.choose_file
        self.save.triggered.connect(lambda: self.before_saving())
        self.colour_like(theme())
        self.scene().sigMouseClicked.connect(self._clicked)

    def index_at(self, place: QPointF) -> int | None:
        """Of the bar, cell or point there, in the plot's own coordinates."""
        return self._nearest(self.points, place)

    def tip_of(self, index: int) -> str:
        return self.tips[index]

    def title_axes(self, across: str, up: str) -> None:
        for side, title in (("bottom", across), ("left", up)):
            self.getPlotItem().getAxis(side).setLabel(html.escape(one_line(title, 80)))

    def set_empty(self, is_empty: bool) -> None:
        self.is_empty = is_empty
        self.getPlotItem().setVisible(not is_empty)
        self.save.setEnabled(not is_empty)
        self.viewport().update()

    def choose_file(self, renamed: Callable[[str], str] | None = None) -> None:
        """`renamed` gives what the image says in place of each of its `names`."""

        def save(path: Path) -> None:
            names = self.names
            if renamed:
                self.show_names(list(map(renamed, names)))
            self.save_image(path)
            if renamed:
                self.show_names(names)

        choose_new_file(self.window(), "Save the chart", self.accessibleName(), "png", save, [".svg"])

    def show_names(self, names: Sequence[str]) -> None:
        self._name_rows(names, self._name_length)

    def save_image(self, path: Path) -> None:
        """As SVG, or as PNG at print size. Either is dark on white, whatever the theme and the window's size."""
        size, least, most = self.size(), self.minimumSize(), self.maximumSize()
        self.setFixedSize(_PRINT_SIZE)
        self.colour_like(replace(LIGHT, line=LIGHT.muted))
        try:
            self.resizeEvent(None)
            self.grab()  # the axes find their room while they are painted
            self.getPlotItem().layout.activate()
            with explain_os_errors(f"write {path}"), replacing(path) as draft:
                draft.write_bytes(self._printed(as_svg=path.suffix.lower() == ".svg"))
        except RubricatorError as error:
            show_error(self.window(), error)
        finally:
            self.setMinimumSize(least)
            self.setMaximumSize(most)
            self.resize(size)
            self.colour_like(theme())

    def _printed(self, *, as_svg: bool) -> bytes:
        out, area = QBuffer(), QRectF(QRect(0, 0, _PRINT_SIZE.width(), _PRINT_SIZE.height()))
        scale = 1 if as_svg else _PRINT_INCHES * _PRINT_DPI / area.width()
        device: Any = QSvgGenerator() if as_svg else QImage(_PRINT_SIZE * scale, QImage.Format.Format_RGB32)
        if as_svg:
            device.setOutputDevice(out)
            device.setSize(_PRINT_SIZE)
            device.setViewBox(area)
            device.setResolution(self.logicalDpiX())
            device.setTitle(self.accessibleName())
            device.setDescription("")
        else:
            device.setDevicePixelRatio(scale)
        with QPainter(device) as painter, self._printing(scale):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(area, QColor(LIGHT.page))
            self.render(painter, area, self.viewport().rect())
        if not as_svg:
            for set_density in (device.setDotsPerMeterX, device.setDotsPerMeterY):
                set_density(round(_PRINT_DPI / 0.0254))
            device.save(out, "PNG")
        return bytes(out.data().data())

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
        pop_up(self, [self.save], event.globalPos())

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
        ticks = [one_line(name, length - 1) + "…" if len(name) > length else name for name in names]
        axis.setTicks([list(enumerate(ticks))])
        axis.setStyle(tickLength=0, hideOverlappingLabels=False)
        axis.setWidth(32 + max(map(self.fontMetrics().horizontalAdvance, ticks), default=0))
        self.getPlotItem().invertY(True)


class Bars(Plot):
    def show_bars(
        self,
        names: Sequence[str],
        values: Sequence[float],
        tips: Sequence[str],
        colour: QColor = BLUE,
        rows: int = 0,
        intervals: Sequence[tuple[float, float]] = (),
    ) -> None:
        self.tips = tips
        self.getPlotItem().clear()
        self.set_empty(not values)
        if values:
            self.addItem(
                pyqtgraph.BarGraphItem(
                    x0=0, y=np.arange(len(values)), width=values, height=0.62, brush=colour, pen=None
                )
            )
        if intervals:
            x, (low, high) = np.array(values), np.array(intervals).T
            self.addItem(pyqtgraph.ErrorBarItem(x=x, y=np.arange(len(x)), left=x - low, right=high - x, beam=0.3))
            self.colour_like(self.colours)
        self._name_rows(names, 36)
        self.setRange(
            xRange=(0, max([*values, *(high for _, high in intervals)], default=0) or 1),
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


class HeatMap(Plot):
    """A row for each word, and a column for each label."""

    _shape = (0, 0)

    def show_cells(self, words: Sequence[str], labels: Sequence[str], colours: Sequence[QColor], weights: Any) -> None:
        self._shape = (len(words), len(labels))
        self.tips = [
            f"“{word}” has {weight:.4f} of the attention for {label}"
            for word, row in zip(words, weights, strict=True)
            for label, weight in zip(labels, row, strict=True)
        ]
        self.getPlotItem().clear()
        self.set_empty(not weights.size)
        if weights.size:
            image = np.zeros((*self._shape, 4))
            image[..., :3] = [rgba(colour)[:3] for colour in colours]
            image[..., 3] = 255 * np.sqrt(weights / (weights.max() or 1))
            item = pyqtgraph.ImageItem(image.astype(np.uint8), axisOrder="row-major")
            item.setPos(-0.5, -0.5)
            self.addItem(item)
        self._name_rows(words, 16)
        self.getPlotItem().getAxis("bottom").setTicks([[(place, str(place + 1)) for place in range(len(labels))]])
        self.setRange(xRange=(-0.5, len(labels) - 0.5), yRange=(-0.5, max(len(words), 8) - 0.5), padding=0)

    def index_at(self, place: QPointF) -> int | None:
        row, across = round(place.y()), round(place.x())
        return row * self._shape[1] + across if 0 <= row < self._shape[0] and 0 <= across < self._shape[1] else None
