"""The topics in their groups, with their sizes."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor, QContextMenuEvent, QIcon
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import palette_colour, theme
from rubricator.app.widgets.common import plain_tooltip, pop_up, swatch
from rubricator.core.discovery.topic_draft import Topic, TopicDraft

_MENU = ("label", "confirm", "browse", "rename", "move", "merge", "split", "dismiss")
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_NAME, _MADE, _SIZE = range(3)


class TopicTree(QTreeWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._discovery = session.discovery
        self._menu = [actions[f"topic_{name}"] for name in _MENU]
        self._items: dict[Topic | str, QTreeWidgetItem] = {}
        self._shown: TopicDraft | None = None
        self.setProperty("look", "table")
        self.setProperty("flush", True)
        self.setAccessibleName("Topics")
        self.setHeaderLabels(["Topic", "", "Documents"])
        self.headerItem().setTextAlignment(_SIZE, _RIGHT)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setIndentation(16)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(0)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.addAction(actions["topic_label"])
        self.itemDoubleClicked.connect(actions["topic_rename"].trigger)
        self.currentItemChanged.connect(self._select)

    def refresh(self) -> None:
        discovery, draft = self._discovery, self._discovery.draft
        if not draft:
            return
        if draft is not self._shown:
            self._fill(draft)
        for topic in draft.topics:
            self._items[topic].setText(_MADE, "✓ label" if discovery.label_of(topic) else "")
        if (item := self._items.get(discovery.selection or "")) and item is not self.currentItem():
            self.setCurrentItem(item)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self._menu, event.globalPos())

    def _fill(self, draft: TopicDraft) -> None:
        scrolled, bold = self.verticalScrollBar().value(), self.font()
        bold.setBold(True)
        with QSignalBlocker(self):
            self.clear()
        self._shown, self._items = draft, {}
        for place, topic in enumerate(draft.topics):
            if topic.group and topic.group not in self._items:
                members = [each for each in draft.topics if each.group == topic.group]
                self._add(topic.group, self, topic.group, draft.size(members)).setFont(_NAME, bold)
            item = self._add(topic, self._items.get(topic.group, self), topic.name, draft.size([topic]))
            item.setIcon(_NAME, QIcon(swatch(palette_colour(place))))
            item.setToolTip(_NAME, plain_tooltip(f"{topic.name}\n{'; '.join(topic.phrases)}"))
            item.setForeground(_MADE, QColor(theme().good))
        self.expandAll()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def _add(self, key: Topic | str, parent: QTreeWidget | QTreeWidgetItem, name: str, size: int) -> QTreeWidgetItem:
        item = self._items[key] = QTreeWidgetItem(parent, [name, "", f"{size:,}"])
        item.setTextAlignment(_SIZE, _RIGHT)
        return item

    def _select(self, current: QTreeWidgetItem | None) -> None:
        for key in [key for key, item in self._items.items() if item is current]:
            self._discovery.select(key)
