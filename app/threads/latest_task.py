"""Work of which only the latest counts, such as a search while a person types."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from rubricator.app.threads.worker import Task, Worker
from rubricator.core.util.errors import Cancelled
from rubricator.core.util.progress import Progress, silent

T = TypeVar("T")


class LatestTask:
    """Starting a task cancels the one before it, and drops whatever that still reports."""

    def __init__(self) -> None:
        self._task: Task | None = None

    @property
    def is_running(self) -> bool:
        return self._task is not None

    def start(
        self,
        worker: Worker,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object],
        progress: Progress = silent,
        ended: Callable[[], object] = lambda: None,
    ) -> Task:
        """`ended` is called first, and for a task that was dropped too."""

        def unless_cancelled(report: Progress) -> T:
            if task.cancelled:
                raise Cancelled
            return work(report)

        def end(callback: Callable[[Any], object], outcome: object) -> None:
            if is_latest := task is self._task:
                self._task = None
            ended()
            if is_latest:
                callback(outcome)

        def step(reported: Any) -> None:
            if task is self._task:
                progress(reported)

        self.drop()
        task = self._task = Task()
        steps = silent if progress is silent else step
        return worker.submit(unless_cancelled, partial(end, done), partial(end, failed), steps, task)

    def cancel(self) -> None:
        """Its `failed` is told, once it has stopped."""
        if self._task:
            self._task.cancel()

    def drop(self) -> None:
        self.cancel()
        self._task = None
