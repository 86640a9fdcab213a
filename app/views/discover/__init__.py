"""Discover: topics proposed from the documents, to edit and to make into labels."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QSplitter, QStackedWidget

from rubricator.app.session.session import Session
from rubricator.app.views.discover.controls import Controls
from rubricator.app.views.discover.detail import TopicDetail
from rubricator.app.views.discover.topic_tree import TopicTree
from rubricator.app.widgets.common import (
    STRETCH,
    ActionButton,
    column,
    empty_state,
    frame,
    no_documents,
    plain_label,
    row,
)
from rubricator.app.wording.phrases import count_of, sample_note

if TYPE_CHECKING:
    from rubricator.app.views.discover.topic_map import TopicMap

_EDITS = {
    "topic_rename": "Rename…",
    "topic_move": "Move…",
    "topic_merge": "Merge…",
    "topic_split": "Split",
    "topic_dismiss": "Dismiss",
}


class DiscoverPage(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._discovery = session, session.discovery
        self.setProperty("look", "page")
        self.controls, self.tree = Controls(session, actions), TopicTree(session, actions)
        self.detail = TopicDetail(session, actions)
        self.map: TopicMap | None = None
        self.note, self.why_empty = plain_label(look="muted", wrap=True), plain_label(look="verdict", wrap=True)
        self.why_empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.why_empty.setFixedWidth(620)
        self.again = ActionButton(actions["topics_again"], "Find the topics again", "link")
        self.make_all = ActionButton(actions["topics_labels"], "", "primary")
        self.review = ActionButton(actions["topics_review"], "Review them in batches")
        self._right = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self._right.addWidget(self.detail)
        body = QSplitter(handleWidth=1, childrenCollapsible=False)
        body.addWidget(self.tree)
        body.addWidget(self._right)
        body.setStretchFactor(1, 1)
        body.setSizes([470, 810])
        edits = (ActionButton(actions[name], text) for name, text in _EDITS.items())
        undo = ActionButton(actions["undo"], "", "tool")
        tools = frame(row(*edits, undo, STRETCH, self.make_all, self.review, margins=(16, 10, 16, 10)), "footer")
        self._topics = frame(column(frame(column(body), "section"), tools, spacing=0, stretch=[1]))
        self._no_documents = no_documents(actions)
        self._ways_on = (
            ActionButton(actions["import"], "Import documents…"),
            ActionButton(actions["new_label"], "New label…"),
        )
        self._empty = empty_state("", self.why_empty, *self._ways_on)
        self._pages = QStackedWidget()
        for page in (self._no_documents, self._empty, self._topics):
            self._pages.addWidget(page)
        top = column(self.controls, row(self.note, self.again, stretch=[1]), margins=(16, 10, 16, 8), spacing=4)
        self.setLayout(column(top, self._pages, spacing=0, stretch=[0, 1]))
        self.setFocusProxy(self.tree)
        for changed in (
            self._discovery.changed,
            session.changed,
            session.model_status_changed,
            session.imports.changed,
        ):
            changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        discovery, draft = self._discovery, self._discovery.draft
        has_documents = bool(self._session.state.counts.documents) or self._session.imports.is_running
        page = self._no_documents if not has_documents else self._topics if draft and draft.topics else self._empty
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            self.setFocus()
        self.controls.refresh()
        self.why_empty.setText(self._why_empty())
        for way in self._ways_on:
            way.setVisible(bool(discovery.problem))
        is_outdated = discovery.is_outdated(self._session.scoring.embedded) and not discovery.is_busy
        self.note.setText(self._note(is_outdated) if page is self._topics else "")
        self.again.setVisible(
            is_outdated if page is self._topics else bool(has_documents and (discovery.problem or draft))
        )
        if page is self._topics:
            self._show_topics()

    def _show_topics(self) -> None:
        if self.map is None:
            # pyqtgraph takes half a second to import, so that waits until there is a map to draw.
            from rubricator.app.views.discover.topic_map import TopicMap

            self.map = TopicMap(self._session)
            self._right.insertWidget(0, self.map)
            self._right.setStretchFactor(0, 1)
            self._right.setSizes([320, 190])
        for part in (self.tree, self.map, self.detail):
            part.refresh()
        if not self._discovery.is_busy:
            unmade = len(self._discovery.unmade())
            self.make_all.setText(f"Make {count_of(unmade, 'label')} from the topics")
            self.make_all.setVisible(bool(unmade))
            self.review.setVisible(not unmade)

    def _note(self, is_outdated: bool) -> str:
        discovery, draft = self._discovery, self._discovery.draft
        assert draft
        if discovery.problem:
            return discovery.problem
        advice = (
            "Rename, merge, split or dismiss the topics, and then make them into labels."
            if discovery.unmade(draft.topics)
            else "These topics are labels now. No document has one until you review it."
        )
        outdated = (
            "These topics are out of date: they come from other documents, or from another encoder."
            if is_outdated
            else ""
        )
        overlap = "A document can count in two topics." if any(each.second_ids for each in draft.topics) else ""
        return " ".join(filter(None, (outdated or advice, overlap, sample_note(draft))))

    def _why_empty(self) -> str:
        session, discovery = self._session, self._discovery
        if session.imports.is_running:
            return "Topics will be proposed when the import has finished."
        if discovery.is_busy:
            return "The encoder is reading your documents, on this computer. Their topics will appear here."
        if discovery.problem:
            return discovery.problem
        if discovery.draft:
            return "You have dismissed every topic."
        if session.encoder.problem and not session.encoder.current:
            return "Finding topics needs the encoder, which could not be loaded. You can still add labels yourself."
        return "Topics will be proposed when the encoder is ready."
