"""Labels as a tree widget: it follows the selected label, has the label commands, and moves what is dragged."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent, QDropEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from rubricator.app.actions.tree import move_label
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import plain_tooltip, pop_up

LABEL_ID = Qt.ItemDataRole.UserRole
_MENU = (
    "new_label",
    "edit_label",
    "move_label",
    "merge_label",
    "split_label",
    "remove_label",
    "browse_label",
    "batch_label",
    "seek_label",
)


class LabelTreeWidget(QTreeWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction], *, nested: bool = True) -> None:
        super().__init__()
        self.session = session
        self.items_by_id: dict[int, QTreeWidgetItem] = {}
        self._menu = [actions[name] for name in _MENU]
        self._nested = nested
        self._following = False
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        if nested:
            self.setDragDropMode(QTreeWidget.DragDropMode.InternalMove)
        self.currentItemChanged.connect(self._select)

    def set_labels(self, label_ids: list[int]) -> None:
        tree, scrolled = self.session.tree, self.verticalScrollBar().value()
        folded = {each for each, item in self.items_by_id.items() if item.childCount() and not item.isExpanded()}
        self._following = True
        self.clear()
        self.items_by_id = {}
        for label_id in label_ids:
            label = tree[label_id]
            item = QTreeWidgetItem(
                self.items_by_id[label.parent_id] if self._nested and label.parent_id else self, [label.name]
            )
            item.setData(0, LABEL_ID, label_id)
            item.setToolTip(0, plain_tooltip(f"{tree.path(label_id)}\n{label.description}".strip()))
            self.items_by_id[label_id] = item
        if self._nested:
            self.expandAll()
        for label_id in folded & self.items_by_id.keys():
            self.items_by_id[label_id].setExpanded(False)
        self.verticalScrollBar().setValue(scrolled)
        self._following = False

    def follow_selection(self, *, scroll: bool) -> None:
        if item := self.items_by_id.get(self.session.review.selected_label or 0):
            self._following = True
            self.setAutoScroll(scroll)
            self.setCurrentItem(item)
            self.setAutoScroll(True)
            self._following = False
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self._menu, event.globalPos())

    def dropEvent(self, event: QDropEvent) -> None:
        """The items stay where they are: the tree is drawn again once the store has the move."""
        target, dragged = self.itemAt(event.position().toPoint()), self.currentItem()
        assert dragged
        beside = self.dropIndicatorPosition() != QTreeWidget.DropIndicatorPosition.OnItem
        parent = target.parent() if target and beside else target
        label_id, parent_id = dragged.data(0, LABEL_ID), parent.data(0, LABEL_ID) if parent else None
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.setState(QTreeWidget.State.NoState)
        QTimer.singleShot(0, self, lambda: move_label(self.window(), self.session, label_id, parent_id))

    def _select(self, item: QTreeWidgetItem | None) -> None:
        if item and not self._following:
            self.session.review.select_label(item.data(0, LABEL_ID))
