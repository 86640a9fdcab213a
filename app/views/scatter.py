"""A map of documents to zoom into, with captions, and a lasso to pick documents with."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.views.figures.plots import Plot, Renamer
from rubricator.app.widgets.common import one_line, shortened
from rubricator.app.widgets.painting import paint_rounded, smaller
from rubricator.app.wording.phrases import count_of
from rubricator.core.analysis.projection import inside
from rubricator.core.discovery.corpus_map import DocumentMap
from rubricator.core.domain.filters import Filter
from rubricator.core.results.tables import ResultTable
from rubricator.core.store.database import chunks

_MOST_AS_SHAPES = 20_000  # points; a saved map of more holds them as an image
_WIDEST_CAPTION = 190  # pixels
_MOST_CAPTIONS, _MOST_IN_THE_KEY = 30, 45
_CAPTION_SHIFTS = (0, -1, 1)  # lines


class _LassoBox(pyqtgraph.ViewBox):  # type: ignore[misc]
    def __init__(self, closed: Callable[[Any], object]) -> None:
        super().__init__(enableMenu=False)
        self.lassoing, self.close_lasso = False, closed
        self._outline: list[tuple[float, float]] = []
        self._line = pyqtgraph.PlotCurveItem(pen=pyqtgraph.mkPen(theme().accent, width=2))
        self._line.setZValue(10)
        self.addItem(self._line, ignoreBounds=True)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if not (self._outline or self.lassoing or event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        place = self.mapSceneToView(event.scenePos())
        self._outline.append((place.x(), place.y()))
        self._line.setData(*np.array(self._outline).T)
        if event.isFinish():
            outline, self._outline = np.array(self._outline), []
            self._line.clear()
            self.close_lasso(outline)


class Scatter(Plot):
    """The points are drawn into one image, which is many times quicker than an item for each."""

    def __init__(self, session: Session, clicked: Callable[[int], object], group_of: Callable[[int], str]) -> None:
        """Both functions take the number of a point."""
        box = _LassoBox(lambda outline: self.browse(inside(self.points, outline)))
        super().__init__(
            session.project,
            "Map of the corpus",
            clicked,
            "t-SNE, first dimension",
            "t-SNE, second dimension",
            viewBox=box,
        )
        self.box, self._session, self._group_of = box, session, group_of
        self.document_ids = np.zeros(0, int)
        self.points, self._colours = np.zeros((0, 2), np.float32), np.zeros(0, np.uint32)
        self._order = np.zeros(0, int)
        self._image = pyqtgraph.ImageItem(axisOrder="row-major")
        self.has_captions = True
        self._places: list[Any] = []  # of its names
        self._groups: Sequence[tuple[str, Any]] = ()
        box.addItem(self._image, ignoreBounds=True)
        box.setMouseEnabled(True, True)
        self._show_axes(False)
        box.sigRangeChanged.connect(self.draw)
        box.sigResized.connect(self.draw)

    def show_map(self, drawn: DocumentMap) -> None:
        self.document_ids, self.points, self._order = drawn.document_ids, drawn.points, np.zeros(0, int)
        across, up = zip(self.points.min(0).tolist(), self.points.max(0).tolist(), strict=True)
        self.box.setRange(xRange=across, yRange=up, padding=0.06)

    def colour_in(self, colours: Any, in_front: Any, groups: Sequence[tuple[str, Any]]) -> None:
        """`colours` holds RGBA bytes for each point. `groups` pairs captions with their points, the foremost first."""
        self._colours = np.ascontiguousarray(colours, np.uint8).view(np.uint32)[:, 0]
        self._order = np.argsort(in_front, kind="stable")
        self._groups = [(name, members) for name, members in groups if members.any()]
        self.names = [name for name, _ in self._groups]
        self._places = [np.median(self.points[members], axis=0) for _, members in self._groups[:_MOST_CAPTIONS]]
        self.draw()

    def browse(self, members: Any) -> None:
        if ids := tuple(self.document_ids[members].tolist()):
            self._session.browse(Filter(only=ids, caption=f"{count_of(len(ids), 'point')} of the map"))

    def show_names(self, names: Sequence[str]) -> None:
        self.names = names

    def table(self, renamed: Renamer) -> ResultTable:
        names, documents = np.full(len(self.points), "", object), self._session.project.documents
        for name, members in self._groups:
            names[members] = renamed(name)
        ids = {
            each: own
            for some in chunks(self.document_ids.tolist())
            for each, own in documents.external_ids(some).items()
        }
        rows = zip(self.document_ids.tolist(), names.tolist(), self.points.astype(float).round(4).tolist(), strict=True)
        return ResultTable(
            "Map",
            ["Id", "Group", *self.axis_titles],
            [[ids[each], name, *place] for each, name, place in rows if each in ids],
        )

    def save_image(self, path: Path) -> None:
        colours = self._colours.view(np.uint8).reshape(-1, 4)
        keyed = zip(self.names[:_MOST_IN_THE_KEY], self._groups, strict=False)
        self.key = [
            (QColor(*colours[members.argmax()].tolist()), f"{shortened(name, 48)} ({members.sum():,})")
            for name, (_, members) in keyed
        ]
        if more := len(self.names) - len(self.key):
            self.key = [*self.key, (None, f"And {more:,} smaller groups")]
        ungrouped = ~np.any([np.zeros(len(colours), bool), *(members for _, members in self._groups)], axis=0)
        if ungrouped.any():
            self.key = [
                *self.key,
                (QColor(*colours[ungrouped.argmax()].tolist()), f"In no group ({ungrouped.sum():,})"),
            ]
        shapes = pyqtgraph.ScatterPlotItem(pen=None, size=5 if len(self.points) <= 3000 else 3)
        if len(self.points) <= _MOST_AS_SHAPES:
            brushes = {
                each: pyqtgraph.mkBrush(*np.array([each], np.uint32).view(np.uint8).tolist())
                for each in set(self._colours.tolist())
            }
            shapes.setData(
                *self.points[self._order].T, brush=[brushes[each] for each in self._colours[self._order].tolist()]
            )
            self._image.hide()
        self.box.addItem(shapes, ignoreBounds=True)
        self._show_axes(True)
        try:
            super().save_image(path)
        finally:
            self._show_axes(False)
            self.box.removeItem(shapes)
            self._image.show()

    def _show_axes(self, is_shown: bool) -> None:
        for side in ("left", "bottom"):
            self.getPlotItem().getAxis(side).setTicks([[]])  # their numbers mean nothing
            self.getPlotItem().showAxis(side, is_shown)

    def draw(self) -> None:
        area, width, height = self.box.viewRect(), max(8, int(self.box.width())), max(8, int(self.box.height()))
        pixels = (
            (self.points[self._order] - (area.left(), area.top())) * (width / area.width(), height / area.height())
        ).astype(int)
        shown = ((pixels >= 0) & (pixels < (width - 6, height - 6))).all(1)
        starts, colours = pixels[shown, 1] * width + pixels[shown, 0], self._colours[self._order[shown]]
        image, size = np.zeros(width * height, np.uint32), 2 if len(starts) > 20_000 else 3 if len(starts) > 3000 else 5
        for offset in (down * width + across for down in range(size) for across in range(size)):
            image[starts + offset] = colours
        self._image.setImage(image.view(np.uint8).reshape(height, width, 4), autoLevels=False)
        self._image.setRect(area)
        self.viewport().update()

    def captions(self) -> list[tuple[str, QRectF]]:
        """Where each is drawn. One that would cover an earlier one moves a line, or else waits for a closer view."""
        metrics, frame = QFontMetrics(smaller(self.font())), self.box.sceneBoundingRect()
        placed: list[tuple[str, QRectF]] = []
        for name, place in zip(self.names, self._places * self.has_captions, strict=False):
            centre = self.box.mapViewToScene(QPointF(*map(float, place)))
            if not frame.contains(centre):
                continue
            text = metrics.elidedText(one_line(name), Qt.TextElideMode.ElideRight, _WIDEST_CAPTION)
            area = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height())
            area.moveCenter(centre)
            area.moveLeft(max(frame.left(), min(area.left(), frame.right() - area.width())))
            for shifted in (area.translated(0, lines * (area.height() + 1)) for lines in _CAPTION_SHIFTS):
                if frame.contains(shifted) and not any(shifted.intersects(other) for _, other in placed):
                    placed.append((text, shifted))
                    break
        return placed

    def drawForeground(self, painter: QPainter, _area: QRectF | QRect) -> None:
        backing = QColor(self.colours.page)
        backing.setAlpha(190)
        painter.setFont(smaller(self.font()))
        for text, area in self.captions():
            paint_rounded(painter, area, backing, 3)
            painter.setPen(QColor(self.colours.text))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)

    def tip_of(self, index: int) -> str:
        texts = self._session.project.documents.openings([int(self.document_ids[index])], 1000).values()
        return "".join(f"{self._group_of(index)}\n{one_line(text, 240)}".strip() for text in texts)
