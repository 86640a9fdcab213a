"""The documents on a map, coloured and captioned by topic."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import palette_colour, rgba
from rubricator.app.views.figure_masking import mask_when_saved
from rubricator.app.views.scatter import Scatter
from rubricator.app.widgets.common import plain_label
from rubricator.core.discovery.corpus_map import DocumentMap
from rubricator.core.discovery.topic_draft import Topic

_FADED = 95  # the opacity of topics that are not selected


class TopicMap(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._discovery = session.discovery
        self._topic_of = np.zeros(0, int)  # each point's main topic; -1 for a dismissed one
        self._topics: tuple[Topic, ...] = ()
        self._drawn: object = None
        self._selection: object = None
        self.scatter = Scatter(session, self._select, self._topic_name)
        self.scatter.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        mask_when_saved(
            self.scatter, session, lambda name: next(one.document_ids for one in self._topics if one.name == name)
        )
        self._waiting = plain_label("The map of the topics is being drawn.", "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self._waiting)
        self.addWidget(self.scatter)

    def refresh(self) -> None:
        drawn, draft = self._discovery.map, self._discovery.draft
        self.setCurrentWidget(self.scatter if drawn else self._waiting)
        if not (drawn and draft):
            return
        is_new = drawn is not self._drawn
        if is_new:
            self._drawn = drawn
            self.scatter.show_map(drawn)
        if is_new := is_new or draft.topics is not self._topics:
            by_document = {each: place for place, topic in enumerate(draft.topics) for each in topic.second_ids}
            by_document |= {each: place for place, topic in enumerate(draft.topics) for each in topic.main_ids}
            self._topics = draft.topics
            self._topic_of = np.array([by_document.get(each, -1) for each in drawn.document_ids.tolist()])
        if is_new or self._selection != self._discovery.selection:
            self._selection = self._discovery.selection
            self._colour_in(drawn)

    def _colour_in(self, drawn: DocumentMap) -> None:
        topics = self._topics
        selected = np.array([*(self._selection in (each, each.group) for each in topics), False])
        colours = np.array([*(rgba(palette_colour(place)) for place in range(len(topics))), (128, 128, 128, 30)])
        colours[:-1, 3] = np.where(selected[:-1], 255, _FADED)
        order = sorted(range(len(topics)), key=lambda each: (not selected[each], -len(topics[each].document_ids)))
        groups = [(topics[each].name, self._topic_of == each) for each in order]
        shown = self._topic_of.copy()  # a document of two topics takes the colour of the selected one
        for place in np.flatnonzero(selected):
            shown[np.isin(drawn.document_ids, topics[place].second_ids) & ~selected[shown]] = place
        self.scatter.colour_in(colours[shown], selected[shown], groups)

    def _select(self, point: int) -> None:
        if self._topic_of[point] >= 0:
            self._discovery.select(self._topics[self._topic_of[point]])

    def _topic_name(self, point: int) -> str:
        document_id = self._discovery.map and int(self._discovery.map.document_ids[point])
        return " · ".join(each.name for each in self._topics if document_id in each.document_ids) or "Dismissed"
