"""Imports, which run beside the writer, so that a person can label the first documents while the rest come in."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.worker import Task, Worker
from rubricator.core.change_set import ChangeSet
from rubricator.core.formats.source import Origin, Source
from rubricator.core.importing import SMALL_BATCH, import_files
from rubricator.core.progress import Step
from rubricator.core.project import Project
from rubricator.core.store.import_edits import ImportReport


@dataclass(frozen=True)
class Arrival:
    """The latest import, while there is something to say about it or to offer for it."""

    origin: Origin
    entry_id: int
    documents: tuple[int, int] | None  # the first and last id that it brought
    unlabelled: int
    notes: list[str]  # how it was read, if nobody was asked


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

    @property
    def is_running(self) -> bool:
        return bool(self._tasks)

    def take(self, source: Source, done: Callable[[ImportReport], object]) -> None:
        def end(then: Callable[[], object]) -> None:
            self._tasks.remove(task)
            self.changed.emit()
            self._writes.collect(then, ChangeSet(many_documents=True))  # the queue did not follow each batch

        task = self._worker.submit(
            lambda progress: import_files(self._project, [source], progress=progress, largest_batch=SMALL_BATCH),
            lambda report: end(lambda: done(report)),
            lambda error: end(lambda: self.failed.emit(error)),
            self.stepped.emit,
        )
        self._tasks.append(task)
        self.stepped.emit(Step(f"Reading {source.name}"))
        self.changed.emit()

    def announce(self, arrival: Arrival | None) -> None:
        self.arrival = arrival
        self.changed.emit()

    def follow(self, changes: ChangeSet) -> None:
        """An undone import needs no offer."""
        ids = self.arrival and self.arrival.documents
        if ids and changes.many_documents and not self._project.documents.states(ids):
            self.announce(None)

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    def stop(self) -> bool:
        """Cancels the imports and waits for them. Returns whether each ended cleanly."""
        self.cancel()
        return self._worker.drain()

    def close(self) -> None:
        self._worker.close()
