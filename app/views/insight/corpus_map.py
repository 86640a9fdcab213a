"""A map of the corpus to zoom into, and to pick documents from with a lasso."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour, rgba, theme
from rubricator.app.views.insight.plots import Plot
from rubricator.app.views.insight.view import InsightView
from rubricator.app.widgets.common import button, one_line, row, swatch
from rubricator.app.wording.phrases import count_of
from rubricator.core.analysis.layout import inside
from rubricator.core.insight.corpus_map import CorpusMap, map_corpus

_COLOURED_BY = ("Colour by suggestion", "Colour by label", "Colour by confidence")
# From light to dark, so that the order shows without telling hues apart.
_CONFIDENCE = {0.0: "#e8c21c", 0.5: "#6ec05a", 0.7: "#21a08c", 0.9: "#3b62b0"}
_NAMES_DRAWN = 30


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

    def __init__(
        self, opened: Callable[[int], object], described: Callable[[int], str], lassoed: Callable[[Any], object]
    ) -> None:
        box = _LassoBox(lambda outline: lassoed(inside(self.points, outline)))
        super().__init__("Map of the corpus", opened, viewBox=box)
        self.box, self._described = box, described
        self.points, self._colours = np.zeros((0, 2), np.float32), np.zeros(0, np.uint32)
        self._order = np.zeros(0, int)
        self._image = pyqtgraph.ImageItem(axisOrder="row-major")
        self._names: list[Any] = []
        box.addItem(self._image, ignoreBounds=True)
        box.setMouseEnabled(True, True)
        for side in ("left", "bottom"):
            self.getPlotItem().hideAxis(side)
        box.sigRangeChanged.connect(self.draw)
        box.sigResized.connect(self.draw)

    def show_points(self, points: Any) -> None:
        self.points, self._order = points, np.zeros(0, int)
        across, up = zip(points.min(0).tolist(), points.max(0).tolist(), strict=True)
        self.box.setRange(xRange=across, yRange=up, padding=0.06)

    def colour_in(self, colours: Any, in_front: Any, names: dict[str, Any]) -> None:
        """`colours` holds RGBA bytes for each point."""
        self._colours, self._order = (
            np.ascontiguousarray(colours, np.uint8).view(np.uint32)[:, 0],
            np.argsort(in_front, kind="stable"),
        )
        for item in self._names:
            self.box.removeItem(item)
        backing = QColor(theme().page)
        backing.setAlpha(190)
        self._names = [pyqtgraph.TextItem(name, theme().text, anchor=(0.5, 0.5), fill=backing) for name in names]
        for item, place in zip(self._names, names.values(), strict=True):
            item.setPos(*map(float, place))
            self.box.addItem(item, ignoreBounds=True)
        self.draw()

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
        placed: list[QRectF] = []
        for item in self._names:  # a name gives way to that of a larger group
            item.updateTransform(force=True)
            box = item.sceneBoundingRect()
            item.setVisible(not any(map(box.intersects, placed)))
            placed += [box] * item.isVisible()

    def index_at(self, place: QPointF) -> int | None:
        return self._nearest(self.points, place)

    def tip_of(self, index: int) -> str:
        return self._described(index)


class MapView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            "Documents with similar embeddings lie together. Scroll to zoom, drag to move, and click a point to "
            "open it. Hold Shift and drag to select."
        )
        super().__init__(session, "Map", about)
        self.map: CorpusMap | None = None
        self._groups: list[tuple[str, Any]] = []
        self._colours = np.zeros((0, 4))
        self.scatter = Scatter(lambda index: session.open_document(self._id(index)), self._describe, self._open_lassoed)
        self.legend, self.colouring, self.lasso = QListWidget(), QComboBox(), button("Lasso")
        self.redraw = button("Draw again")
        self.lasso.setCheckable(True)
        self.colouring.addItems(_COLOURED_BY)
        self.colouring.setAccessibleName("Colour")
        self.legend.setAccessibleName("Legend")
        self.legend.setProperty("look", "plain")
        self.legend.setFixedWidth(240)
        self.legend.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lay_out(row(self.scatter, self.legend), self.colouring, self.lasso, self.redraw)
        self.colouring.currentIndexChanged.connect(self._colour_in)
        self.lasso.toggled.connect(lambda lassoing: setattr(self.scatter.box, "lassoing", lassoing))
        self.redraw.clicked.connect(self.refresh)
        self.legend.itemActivated.connect(self._open_group)
        self.legend.currentRowChanged.connect(self._pick_out)

    def depends_on(self) -> object:
        return self.session.model, list(self.session.tree)

    def refresh(self) -> None:
        self.run(lambda progress: map_corpus(self.session.project, progress), self._show)

    def _show(self, found: CorpusMap) -> None:
        self.map, total = found, self.session.state.counts.documents
        self.say(
            f"It shows {len(found.points):,} of {total:,} documents: those that the encoder has read so far."
            if len(found.points) < total
            else ""
        )
        self.scatter.show_points(found.points)
        self._colour_in()

    def _colour_in(self) -> None:
        if self.map is None:
            return
        tree, by = self.session.tree, self.colouring.currentIndex()
        if by == 2:
            level = np.digitize(np.nan_to_num(self.map.confidence, nan=-1), list(_CONFIDENCE))
            groups = [
                (f"From {low:.0%}", QColor(colour), level == place)
                for place, (low, colour) in enumerate(_CONFIDENCE.items(), 1)
            ]
        else:
            ids = self.map.labels if by else self.map.suggested
            common = (each for each, _ in Counter(ids.tolist()).most_common(200) if each in tree)
            groups = [(tree[each].name, label_colour(tree[each]), ids == each) for each in common]
        self._groups, self._colours = (
            [(name, members) for name, _, members in groups],
            np.zeros((len(self.map.points), 4)),
        )
        self.legend.clear()
        for name, colour, members in groups:
            self._colours[members] = rgba(colour)
            QListWidgetItem(QIcon(swatch(colour)), f"{members.sum():,}  {one_line(name)}", self.legend)
        self._pick_out(-1)

    def _pick_out(self, place: int) -> None:
        """The group chosen in the legend stands out alone. Names on the map tell groups apart where colours repeat."""
        if self.map is None or place >= len(self._groups):
            return
        groups = self._groups[place : place + 1] if place >= 0 else self._groups
        in_front = groups[0][1] if place >= 0 else self._colours[:, 3] > 0
        colours = np.where(in_front[:, None], self._colours, rgba(QColor(theme().line)))
        named = [] if self.colouring.currentIndex() == 2 else groups[:_NAMES_DRAWN]
        self.scatter.colour_in(
            colours,
            in_front,
            {one_line(name, 40): np.median(self.map.points[members], axis=0) for name, members in named},
        )

    def _id(self, index: int) -> int:
        assert self.map
        return int(self.map.document_ids[index])

    def _describe(self, index: int) -> str:
        document = self.session.project.documents.get(self._id(index))
        group = next((name for name, members in self._groups if members[index]), "")
        return f"{group}\n{one_line(document.text, 240)}".strip() if document else ""

    def _open_lassoed(self, members: Any) -> None:
        if self.map:
            self.open_documents(
                self.map.document_ids[members].tolist(), f"{count_of(int(members.sum()), 'point')} of the map"
            )

    def _open_group(self) -> None:
        self._open_lassoed(self._groups[self.legend.currentRow()][1])
