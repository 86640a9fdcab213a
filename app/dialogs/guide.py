"""The manual in a window, from the pages that are installed with the app."""

import re
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from rubricator.app.widgets.common import Dialog, row
from rubricator.resources import RESOURCES

DOCS = RESOURCES.parent / "docs"
_FIRST = (
    "guide",
    "surveys",
    "questions",
    "discover",
    "finishing",
    "screening",
    "results",
    "insight",
    "formats",
    "models",
    "team",
    "safety",
    "installing",
    "deploying",
    "commands",
)
_PICTURE_WIDTH = 720


class GuideDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "User guide")
        self._pages = list(dict.fromkeys([*(DOCS / f"{name}.md" for name in _FIRST), *sorted(DOCS.glob("*.md"))]))
        self.contents, self.page = QListWidget(), _Page(openLinks=False)
        self.contents.setProperty("look", "plain")
        self.contents.setAccessibleName("Pages")
        self.contents.setFixedWidth(250)
        self.contents.ensurePolished()  # or its rows are laid out without their padding
        self.contents.addItems([page.read_text("utf-8").partition("\n")[0].lstrip("# ") for page in self._pages])
        self.setLayout(row(self.contents, self.page, margins=(8, 8, 0, 0)))
        self.resize(1060, 680)
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow_link)
        self.contents.setCurrentRow(0)

    def _show(self, place: int) -> None:
        self.page.setMarkdown(self._pages[place].read_text("utf-8"))
        self.page.document().setDocumentMargin(20)

    def _follow_link(self, link: QUrl) -> None:
        if not link.isRelative():
            QDesktopServices.openUrl(link)
            return
        if (page := DOCS / link.path()) in self._pages:
            self.contents.setCurrentRow(self._pages.index(page))
        block = self.page.document().begin()
        while block.isValid() and not (block.blockFormat().headingLevel() and _anchor(block.text()) == link.fragment()):
            block = block.next()
        if block.isValid():
            self.page.moveCursor(QTextCursor.MoveOperation.End)  # so that the heading arrives at the top
            self.page.setTextCursor(QTextCursor(block))


class _Page(QTextBrowser):
    def loadResource(self, _kind: int, name: QUrl | str) -> Any:
        ratio, picture = self.devicePixelRatio(), QImage(str(DOCS / QUrl(name).path()))
        picture = picture.scaledToWidth(round(_PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture


def _anchor(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
