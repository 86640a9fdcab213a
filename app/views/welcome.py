"""The first screen: a new project, an old one, or the demo."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from rubricator.app.widgets.common import STRETCH, ActionButton, column, frame, make_plain_list, plain_label, row


class Welcome(QFrame):
    recent_chosen = Signal(object)

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setProperty("look", "page")
        self.recent = QListWidget()
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        make_plain_list(self.recent, "Recent projects")
        self.recent.itemClicked.connect(self._choose)
        self.recent.itemActivated.connect(self._choose)
        self._recent_section = frame(column(plain_label("Recent", "heading"), self.recent))
        drop = plain_label("Or drop a file or a folder of documents here to start a project with it", "drop")
        drop.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = {
            "new": ActionButton(actions["new"], "New project…", "primary"),
            "open": ActionButton(actions["open"], "Open…"),
            "join": ActionButton(actions["join"], "Open a share…"),
            "demo": ActionButton(actions["demo"], "Try the demo"),
            "demo_without_labels": ActionButton(actions["demo_without_labels"], "Demo without labels"),
        }
        content = frame(
            column(
                plain_label("Rubricator", "brand"),
                plain_label(
                    "Sort documents into a tree of labels, with a model that learns as you go.", "title", wrap=True
                ),
                plain_label(
                    "Your text never leaves this computer, and every decision is saved as you make it.",
                    "muted",
                    wrap=True,
                ),
                16,
                row(*self.buttons.values()),
                4,
                drop,
                12,
                self._recent_section,
            )
        )
        content.setFixedWidth(720)
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH))

    def show_recent(self, folders: Sequence[Path]) -> None:
        self.recent.clear()
        for folder in folders:
            item = QListWidgetItem(f"{folder.name}  —  {folder.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(folder))
        self._recent_section.setVisible(bool(folders))
        self.recent.ensurePolished()
        self.recent.setFixedHeight(len(folders) * max(0, self.recent.sizeHintForRow(0)) + 4)

    def _choose(self, item: QListWidgetItem) -> None:
        self.recent_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
