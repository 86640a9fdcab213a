"""The whole label tree, with its descriptions and counts, to edit."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QShowEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QStackedLayout

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour
from rubricator.app.views.label_tree_widget import LabelTreeWidget
from rubricator.app.widgets.common import (
    STRETCH,
    ActionButton,
    ElidedLabel,
    column,
    empty_state,
    frame,
    one_line,
    plain_tooltip,
    row,
    swatch,
)
from rubricator.app.wording.phrases import count_of, marked_words
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.results.counts import branch_counts

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_BUTTONS = {
    "new_label": "New…",
    "edit_label": "Edit…",
    "move_label": "Move…",
    "merge_label": "Merge…",
    "split_label": "Split…",
    "remove_label": "Remove…",
    "browse_label": "Browse",
}


class LabelPage(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "page")
        self.tree = LabelTreeWidget(session, actions)
        self.tree.setProperty("look", "table")
        self.tree.setAccessibleName("Label tree")
        self.tree.setHeaderLabels(["Label", "By people", "By the machine", "Description", "Guideline", "Marked words"])
        for place, width in enumerate((300, 90, 120)):
            self.tree.setColumnWidth(place, width)
        for place in (3, 4, 5):
            self.tree.header().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        for place in (1, 2):
            self.tree.headerItem().setTextAlignment(place, _RIGHT)
        self.tree.itemActivated.connect(actions["edit_label"].trigger)
        self._summary = ElidedLabel(look="muted")
        files = (ActionButton(actions["import_labels"], "Import…"), ActionButton(actions["export_labels"], "Export…"))
        tools = row(*(ActionButton(actions[name], text) for name, text in _BUTTONS.items()), STRETCH, *files)
        empty = empty_state(
            "No labels yet",
            "Let Discover propose labels from your documents, add them one by one, or import a list or a codebook.",
            ActionButton(actions["page_discover"], "Discover labels", "primary"),
            ActionButton(actions["new_label"], "New label…"),
            ActionButton(actions["import_labels"], "Import labels…"),
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(empty)
        self._pages.addWidget(frame(column(tools, self.tree, self._summary, margins=(16, 12, 16, 8))))
        self.setFocusProxy(self.tree)
        session.changed.connect(self._follow_changes)
        session.review.answer_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_tree()
        self._show_counts()

    def _follow_changes(self, changes: ChangeSet) -> None:
        if changes.labels:
            self._show_tree()
        self._show_counts()

    def _show_tree(self) -> None:
        if not self.isVisible():
            return
        tree = self._session.tree
        self._pages.setCurrentIndex(int(bool(tree)))
        self.tree.set_labels([label.id for label in tree])
        for label in tree:
            self.tree.items_by_id[label.id].setIcon(0, QIcon(swatch(label_colour(label))))
            self.tree.items_by_id[label.id].setText(3, one_line(label.description))
            self.tree.items_by_id[label.id].setText(4, one_line(label.guideline))
            self.tree.items_by_id[label.id].setToolTip(4, plain_tooltip(label.guideline))
            self.tree.items_by_id[label.id].setText(5, marked := marked_words(label))
            self.tree.items_by_id[label.id].setToolTip(5, plain_tooltip(marked))
        for place in (4, 5):  # an empty column gives its room to the descriptions
            self.tree.setColumnHidden(place, not any(item.text(place) for item in self.tree.items_by_id.values()))
        self._summary.setText(
            f"{count_of(len(tree), 'label')}. A parent's counts include its sub-labels. "
            "Results estimates the true counts. Drag a label onto another to move it there."
        )
        self._follow()

    def _follow(self) -> None:
        if self.isVisible():
            self.tree.follow_selection(scroll=True)

    def _show_counts(self) -> None:
        if not self.isVisible():
            return
        project, tree = self._session.project, self._session.tree
        self.tree.setColumnHidden(2, self._session.is_blind)

        def show(counts: tuple[dict[int, int], dict[int, int]]) -> None:
            for label_id, item in self.tree.items_by_id.items():
                for place, by_label in enumerate(counts, 1):
                    item.setText(place, f"{by_label.get(label_id, 0):,}")
                    item.setTextAlignment(place, _RIGHT)

        self._session.read(lambda: branch_counts(project, tree), show)
