"""One piece of a view's background work, with its progress and a way to cancel it."""

from collections.abc import Callable
from typing import TypeVar

from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.app.widgets.busy import BusyStrip
from rubricator.core.util.progress import Progress, Step

T = TypeVar("T")


class TaskStrip(BusyStrip):
    def __init__(self, failed: Callable[[Exception], object]) -> None:
        super().__init__()
        self._task, self._failed = LatestTask(), failed
        self.cancel.clicked.connect(self._task.cancel)

    @property
    def is_running(self) -> bool:
        return self._task.is_running

    def run(
        self,
        worker: Worker,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        ended: Callable[[], object] = lambda: None,
    ) -> None:
        """In place of whatever it was working on. `ended` is called however it ends."""

        def end() -> None:
            if not self.is_running:
                self.follow(None)
            ended()

        def begin(progress: Progress) -> T:
            progress(Step("Working"))
            return work(progress)

        self.follow(Step("Waiting for other work"))
        self._task.start(worker, begin, done, self._failed, self.follow, end)

    def drop(self) -> None:
        self._task.drop()
        self.follow(None)
