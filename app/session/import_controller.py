"""Imports, which run beside the writer, so that a person can label the first documents while the rest come in."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Task, Worker
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.domain.row_links import UnclearFile
from rubricator.core.formats.source import Origin, Source
from rubricator.core.io.importing import import_files
from rubricator.core.io.table_imports import SMALL_BATCH
from rubricator.core.project import Project
from rubricator.core.store.import_report import ImportReport
from rubricator.core.util.progress import Progress, Step


@dataclass(frozen=True)
class Arrival:
    """The latest import, while there is something to say about it or to offer for it."""

    origin: Origin
    entry_id: int | None  # None if it changed nothing
    documents: tuple[int, int] | None  # the first and last id that it brought
    unlabelled: int  # how many of them the model is offered for
    notes: list[str]  # what it was taken to be, and how it was read if nobody was asked


class ImportController(QObject):
    changed = Signal()
    stepped = Signal(object)
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._writes = project, writes
        self._worker = Worker("importer", self)
        self._tasks: list[Task] = []
        self.arrival: Arrival | None = None
        self._recount = LatestTask()

    @property
    def is_running(self) -> bool:
        return bool(self._tasks)

    def take(
        self,
        source: Source,
        done: Callable[[ImportReport], object],
        treat_as: str | None = None,
        ask: Callable[[UnclearFile], object] | None = None,
        *,
        machine: bool = False,
        question_id: int = FIRST_QUESTION,
    ) -> None:
        """`ask` is called in place of `failed` if only the person can tell what the file is.

        The file's labels are for that question.
        """

        def work(progress: Progress) -> ImportReport:
            return import_files(
                self._project.question(question_id),
                [source],
                progress=progress,
                largest_batch=SMALL_BATCH,
                treat_as=treat_as,
                machine=machine,
            )

        def end(then: Callable[[], object]) -> None:
            self._tasks.remove(task)
            self.changed.emit()
            self._writes.collect(then, ChangeSet(many_documents=True))  # the queue did not follow each batch

        task = self._worker.submit(
            work,
            lambda report: end(lambda: done(report)),
            lambda error: end(
                lambda: ask(error) if ask and isinstance(error, UnclearFile) else self.failed.emit(error)
            ),
            self.stepped.emit,
        )
        self._tasks.append(task)
        self.stepped.emit(Step(f"Reading {source.name}"))
        self.changed.emit()

    def announce(self, arrival: Arrival | None) -> None:
        self._recount.drop()
        self.arrival = arrival
        self.changed.emit()

    def count_unlabelled(self, between: tuple[int, int]) -> int:
        """It reads the database, so call it from a worker."""
        return len(self._project.documents.matching_array(Filter(show=Show.OPEN, imported=between)))

    def follow(self, changes: ChangeSet) -> None:
        """An undone import needs no offer, and neither do documents that have been labelled since."""
        if not ((arrival := self.arrival) and (ids := arrival.documents)):
            return
        if changes.many_documents and not self._project.documents.states(ids):
            self.announce(None)
        elif arrival.unlabelled and (changes.documents or changes.many_documents):
            self._recount.start(
                self._worker,
                lambda _: self.count_unlabelled(ids),
                lambda count: self.announce(replace(arrival, unlabelled=count)),
                self.failed.emit,
            )

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    def stop(self) -> bool:
        """Cancels the imports and waits for them. Returns whether each ended cleanly."""
        self.cancel()
        return self._worker.drain()

    def close(self) -> None:
        self._worker.close()
