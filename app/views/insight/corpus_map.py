"""The map of the corpus, coloured by what people or the model say of each document."""

from collections import Counter
from typing import Any

import numpy as np
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour, palette_colour, rgba, theme
from rubricator.app.views.insight.view import InsightView
from rubricator.app.views.scatter import Scatter
from rubricator.app.widgets.common import ActionButton, button, make_plain_list, one_line, row, swatch
from rubricator.core.discovery.corpus_map import CorpusMap, map_corpus

_COLOURED_BY = ("Colour by suggestion", "Colour by label", "Colour by confidence")
# From light to dark, so that the order shows without telling hues apart.
_CONFIDENCE = {0.0: "#e8c21c", 0.5: "#6ec05a", 0.7: "#21a08c", 0.9: "#3b62b0"}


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
        self.scatter = Scatter(session, self._open_document, self._group_name)
        self.legend, self.colouring, self.lasso = QListWidget(), QComboBox(), button("Lasso")
        self.redraw = button("Draw again")
        self.lasso.setCheckable(True)
        self.colouring.addItems(_COLOURED_BY)
        self.colouring.setAccessibleName("Colour")
        make_plain_list(self.legend, "Legend")
        self.legend.setFixedWidth(240)
        self.lay_out(
            row(self.scatter, self.legend),
            self.colouring,
            self.lasso,
            self.redraw,
            ActionButton(self.scatter.save, "Save…"),
        )
        self.colouring.currentIndexChanged.connect(self._colour_in)
        self.lasso.toggled.connect(lambda lassoing: setattr(self.scatter.box, "lassoing", lassoing))
        session.scoring.more_embedded.connect(self.refresh_if_stale)
        self.redraw.clicked.connect(self.refresh)
        self.legend.itemActivated.connect(lambda: self.scatter.browse(self._groups[self.legend.currentRow()][1]))
        self.legend.currentRowChanged.connect(self._pick_out)

    def depends_on(self) -> object:
        return self.session.model, list(self.session.tree), self.session.scoring.embedded_when_announced

    def refresh(self) -> None:
        self.run(lambda progress: map_corpus(self.session.project, progress), self._show)

    def _show(self, found: CorpusMap) -> None:
        self.map, total = found, self.session.state.counts.documents
        self.say(
            f"It shows {len(found.points):,} of {total:,} documents: those that the encoder has read so far."
            if len(found.points) < total
            else ""
        )
        self.scatter.show_map(found)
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
            if not (groups or tree):
                groups = self._topics(self.map)
        self.colouring.setVisible(bool(tree))
        self.legend.setVisible(bool(groups))
        self._groups = [(name, members) for name, _, members in groups]
        self._colours = np.zeros((len(self.map.points), 4))
        self.legend.clear()
        for name, colour, members in groups:
            self._colours[members] = rgba(colour)
            QListWidgetItem(QIcon(swatch(colour)), f"{members.sum():,}  {one_line(name)}", self.legend)
        self._pick_out(-1)

    def _topics(self, drawn: CorpusMap) -> list[tuple[str, QColor, Any]]:
        """Those of the Discover page, for a project with no labels."""
        topics = self.session.discovery.draft.topics if self.session.discovery.draft else ()
        members = (np.isin(drawn.document_ids, topic.document_ids) for topic in topics)
        return [(topics[place].name, palette_colour(place), each) for place, each in enumerate(members) if each.any()]

    def _pick_out(self, place: int) -> None:
        """The group chosen in the legend stands out alone. Names on the map tell groups apart where colours repeat."""
        if self.map is None or place >= len(self._groups):
            return
        groups = self._groups[place : place + 1] if place >= 0 else self._groups
        in_front = groups[0][1] if place >= 0 else self._colours[:, 3] > 0
        colours = np.where(in_front[:, None], self._colours, rgba(QColor(theme().line if groups else theme().muted)))
        self.scatter.has_captions = self.colouring.currentIndex() != 2
        self.scatter.colour_in(colours, in_front, groups)

    def _open_document(self, point: int) -> None:
        self.session.open_document(int(self.scatter.document_ids[point]))

    def _group_name(self, point: int) -> str:
        return next((name for name, members in self._groups if members[point]), "")
