"""Work done off the GUI thread, with its results delivered back on it."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal, Slot

from rubricator.app.threads.after_painting import AfterPainting
from rubricator.app.threads.gui_priority import gui_priority, yield_to_gui
from rubricator.core.util.errors import Cancelled
from rubricator.core.util.log import log_failure
from rubricator.core.util.progress import Progress, Step, silent

T = TypeVar("T")

_REPORT_EVERY = 0.1  # seconds
_log = logging.getLogger(__name__)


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

    def deliver_now(self) -> None:
        QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)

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
        self._invoker, self._handing_over = MainThreadInvoker(self), AfterPainting(self)
        self._waiting: queue.Queue[Callable[[], None] | None] = queue.Queue()
        self._closing = False
        self._failures = 0
        self.unfinished = 0  # tasks whose outcome has not been delivered
        self._thread = threading.Thread(target=self._loop, name=name, daemon=True)
        self._thread.start()

    def submit(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object],
        progress: Progress = silent,
        given_task: Task | None = None,
    ) -> Task:
        """Exactly one of `done` and `failed` is called. A cancelled task fails with `Cancelled`."""
        task = given_task or Task()
        shown_stage, shown_at = "", 0.0

        def report(step: Step) -> None:
            nonlocal shown_stage, shown_at
            if self._yields_to_gui:
                yield_to_gui()
            if task.cancelled or self._closing:
                raise Cancelled
            is_news = step.loss is not None or step.stage != shown_stage or time.monotonic() - shown_at > _REPORT_EVERY
            if is_news and progress is not silent:
                shown_stage, shown_at = step.stage, time.monotonic()
                self._invoker.post(progress, step)

        def deliver(callback: Callable[[Any], object], outcome: object) -> None:
            self.unfinished -= 1
            self._failures += callback is failed and not isinstance(outcome, Cancelled)
            callback(outcome)

        def run() -> None:
            try:
                yield_to_gui()
                self._invoker.post(deliver, done, work(report))
            except Exception as error:
                log_failure(_log, f"A task of the {self._thread.name} thread", error)
                self._invoker.post(deliver, failed, error)

        self.unfinished += 1
        self._handing_over.call(partial(self._waiting.put, run))
        return task

    def drain(self) -> bool:
        """Waits for every task and delivers its outcome, and so for any that those add. Returns whether none failed."""
        failures = self._failures
        while self.unfinished:
            self._handing_over.flush()
            self._waiting.join()
            self._invoker.deliver_now()
        return self._failures == failures

    def close(self, patience: float | None = None) -> None:
        """Cancels what reports progress, and waits for the rest. No outcome is delivered; `drain` does that."""
        self._closing = True
        self._invoker.close()
        self._handing_over.flush()
        self._waiting.put(None)
        self._thread.join(patience)

    def _loop(self) -> None:
        while run := self._waiting.get():
            run()
            self._waiting.task_done()
