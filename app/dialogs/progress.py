"""A long edit, with its progress and a way to cancel."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from rubricator.app.dialogs.messages import show_error
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.worker import Task
from rubricator.app.widgets.common import STRETCH, Dialog, ElidedLabel, button, column, row, show_step
from rubricator.core.util.errors import Cancelled
from rubricator.core.util.progress import Progress, Step

T = TypeVar("T")

_SHOWN_AFTER = 250  # milliseconds; quicker work needs no dialog


class ProgressDialog(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title)
        self._window = parent
        self._task: Task | None = None
        self._stage, self._bar, self.cancel = ElidedLabel("Starting"), QProgressBar(textVisible=False), button("Cancel")
        self.setLayout(column(self._stage, self._bar, row(STRETCH, self.cancel), margins=(20, 20, 20, 16), spacing=12))
        self.setFixedWidth(440)
        self.cancel.clicked.connect(self.reject)
        self._delay = QTimer(self, singleShot=True, interval=_SHOWN_AFTER)
        self._delay.timeout.connect(self.open)

    def run(
        self,
        submit: Callable[..., Task],
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
        cancelled: Callable[[], object] = lambda: None,
    ) -> None:
        """`submit` is a worker's, or the write queue's."""

        def succeeded(result: T) -> None:
            self.accept()
            done(result)

        def did_not(error: Exception) -> None:
            self.accept()
            if isinstance(error, Cancelled):
                cancelled()
            else:
                (failed or partial(show_error, self._window))(error)

        self._task = submit(work, succeeded, did_not, progress=self._show_step)
        self._delay.start()

    def accept(self) -> None:
        self._delay.stop()
        super().accept()

    def reject(self) -> None:
        """The dialog stays until the work has really stopped."""
        if self._task:
            self._task.cancel()
            self.cancel.setEnabled(False)

    def _show_step(self, step: Step) -> None:
        self._stage.setText(step.stage)
        show_step(self._bar, step)


def run_edit(
    window: QWidget, writes: WriteQueue, title: str, work: Callable[[Progress], T], done: Callable[[T], object]
) -> None:
    ProgressDialog(window, title).run(writes.submit, work, done)
