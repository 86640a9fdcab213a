"""A page whose content is built when it is first shown."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from rubricator.app.widgets.common import column

T = TypeVar("T", bound=QWidget)


class LazyPage(QFrame, Generic[T]):
    def __init__(self, build: Callable[[], T]) -> None:
        super().__init__()
        self._build = build
        self.content: T | None = None
        self.setProperty("look", "page")

    def showEvent(self, event: QShowEvent) -> None:
        if self.content is None:
            self.content = self._build()
            self.setLayout(layout := column(self.content))
            self.setFocusProxy(self.content)
            self.content.show()
            layout.setGeometry(self.rect())
