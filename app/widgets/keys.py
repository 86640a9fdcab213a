"""Deciding whether a key belongs to a widget or to the window's commands."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_ALT_GR = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier  # as Windows reports that key
_SIGNS = {"Left": "←", "Right": "→", "Return": "Enter"}
ARROWS = (Qt.Key.Key_Up, Qt.Key.Key_Down)
_LIST_KEYS = (*ARROWS, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def key_name(keys: str) -> str:
    """As this system writes it: a Mac shows Ctrl as ⌘."""
    written = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    for word, sign in _SIGNS.items():
        written = written.replace(word, sign)
    return written


def is_typing(event: QKeyEvent) -> bool:
    held = event.modifiers()
    is_alt_gr = held & _ALT_GR == _ALT_GR
    commanding = held & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier) and not is_alt_gr
    return bool(event.text().strip()) and event.text().isprintable() and not commanding


class KeepsEnter(QObject):
    """Enter in this widget is its own, and must not confirm the document."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in ENTER:
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            return event.isAutoRepeat()
        return False


class SteersList(QObject):
    """Up and Down in a field move through the list of what it found."""

    def __init__(self, field: QWidget, found: QWidget) -> None:
        super().__init__(field)
        self._found = found
        field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _LIST_KEYS:
            QApplication.sendEvent(self._found, QKeyEvent(event.type(), event.key(), Qt.KeyboardModifier.NoModifier))
            return True
        return False
