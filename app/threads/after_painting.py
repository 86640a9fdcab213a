"""Putting off a call that wakes another thread, which would take the core before the window is painted."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from rubricator.app.threads.gui_priority import is_gui_busy, is_moving_on

_PAINTING = 30  # milliseconds, in which even a slow machine shows the next document


class AfterPainting(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._calls: list[Callable[[], object]] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.flush)

    def call(self, call: Callable[[], object]) -> None:
        """In order. Outside a command, nothing waits to be painted, so it is made at once."""
        self._calls.append(call)
        if not is_gui_busy():
            self.flush()
        elif not self._timer.isActive():
            self._timer.start(_PAINTING * is_moving_on())

    def call_if_moving_on(self, call: Callable[[], object]) -> None:
        """For what the next document's first frame can do without. Any other command makes it at once."""
        if is_moving_on():
            self.call(call)
        else:
            call()

    def flush(self) -> None:
        while self._calls:
            self._calls.pop(0)()
