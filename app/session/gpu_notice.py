"""Why work has gone from the GPU to the CPU, until the person has read it."""

from contextlib import ExitStack

from PySide6.QtCore import QObject, Signal

from rubricator.app.settings.device import remember_told, was_told
from rubricator.app.threads.worker import MainThreadInvoker
from rubricator.core.util import gpu


class GpuNotice(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.reasons: list[str] = []
        self._invoker, self._listening = MainThreadInvoker(self), ExitStack()
        self._listening.enter_context(gpu.listening(lambda reason: self._invoker.post(self._add, reason)))

    def dismiss(self) -> None:
        while self.reasons:
            remember_told(self.reasons.pop())
        self.changed.emit()

    def close(self) -> None:
        self._listening.close()
        self._invoker.close()

    def _add(self, reason: str) -> None:
        if not was_told(reason):
            self.reasons.append(reason)
        self.changed.emit()
