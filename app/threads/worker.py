"""Work done off the GUI thread, with its results delivered back on it."""

import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from rubricator.app.threads.gui_priority import gui_priority, yield_to_gui
from rubricator.core.errors import Cancelled
from rubricator.core.progress import Progress, Step, silent

T = TypeVar("T")

_TELL_EVERY = 0.1  # seconds


class MainThreadInvoker(QObject):
    """Runs calls from any thread on the GUI thread, in order, until it is closed."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._open = True
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[..., object], *arguments: Any) -> None:
        if self._open:
            self._posted.emit(partial(call, *arguments))

    def close(self) -> None:
        self._open = False

    @Slot(object)
    def _deliver(self, call: Callable[[], object]) -> None:
        if self._open:
            with gui_priority():
                call()


class Task:
    def __init__(self) -> None:
        self.cancelled = False

    def cancel(self) -> None:
        """The work stops when it next reports progress."""
        self.cancelled = True


class Worker(QObject):
    """One thread that takes tasks in order."""

    def __init__(self, name: str, parent: QObject, *, yields_to_gui: bool = True) -> None:
        super().__init__(parent)
        self._yields_to_gui = yields_to_gui
        self._invoker = MainThreadInvoker(self)
        self._waiting: queue.Queue[Callable[[], None] | None] = queue.Queue()
        self._closing = False
        self._thread = threading.Thread(target=self._loop, name=name, daemon=True)
        self._thread.start()

    def submit(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object],
        progress: Progress = silent,
    ) -> Task:
        """Exactly one of `done` and `failed` is called. A cancelled task fails with `Cancelled`."""
        task = Task()

        told_stage, told_at = "", 0.0

        def report(step: Step) -> None:
            nonlocal told_stage, told_at
            if self._yields_to_gui:
                yield_to_gui()
            if task.cancelled or self._closing:
                raise Cancelled
            is_news = step.loss is not None or step.stage != told_stage or time.monotonic() - told_at > _TELL_EVERY
            if is_news and progress is not silent:
                told_stage, told_at = step.stage, time.monotonic()
                self._invoker.post(progress, step)

        def run() -> None:
            try:
                yield_to_gui()
                self._invoker.post(done, work(report))
            except Exception as error:
                self._invoker.post(failed, error)

        self._waiting.put(run)
        return task

    def close(self, patience: float | None = None) -> None:
        """Cancels what reports progress, and waits for the rest, so that no queued edit is lost."""
        self._closing = True
        self._invoker.close()
        self._waiting.put(None)
        self._thread.join(patience)

    def _loop(self) -> None:
        while run := self._waiting.get():
            run()
