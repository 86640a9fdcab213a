"""Noticing that suggestions are being confirmed unread, which would make every figure flatter the model."""

from collections import deque
from statistics import median
from time import monotonic

from PySide6.QtCore import QObject, Signal

_IN_A_ROW = 20
_FASTEST_READING = 100  # characters a second, about four times the usual speed
_GLIMPSE = 0.5  # seconds, which any text takes
_SKIMMED = 300  # characters; a longer text may be told from its opening
WARNING = (
    f"You confirmed the last {_IN_A_ROW} suggestions unchanged, and faster than they can be read. They count as "
    "checked by you, so the figures will flatter the model. To save time, let the model label the rest on the Finish "
    "page."
)


class Haste(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.warning = ""
        self._is_dismissed = False
        self._shown_at = monotonic()
        self._spare: deque[float] = deque(maxlen=_IN_A_ROW)  # seconds, beyond those that each text takes to read

    def shown(self) -> None:
        self._shown_at = monotonic()

    def confirmed(self, text: str, *, is_unchanged_suggestion: bool) -> None:
        if is_unchanged_suggestion:
            needed = _GLIMPSE + min(len(text), _SKIMMED) / _FASTEST_READING
            self._spare.append(monotonic() - self._shown_at - needed)
        else:
            self._spare.clear()
        if len(self._spare) == _IN_A_ROW and median(self._spare) < 0 and not (self.warning or self._is_dismissed):
            self.warning = WARNING
            self.changed.emit()

    def dismiss(self) -> None:
        """Until the project is opened again."""
        self.warning, self._is_dismissed = "", True
        self.changed.emit()
