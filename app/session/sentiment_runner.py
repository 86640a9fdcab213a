"""The sentiment thread: the labels on screen first, then learning, then the backlog. It works in short steps."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.threads.worker import Task, Worker
from rubricator.app.wording.remedies import for_window
from rubricator.core.project import Project
from rubricator.core.scoring.project_reader import ChosenReader, choose_reader, unserved_languages
from rubricator.core.scoring.sentiment_scorer import SentimentScorer, Walked
from rubricator.core.util.errors import Cancelled, is_expected
from rubricator.core.util.priority import encoding_priority
from rubricator.core.util.progress import Progress, Step, silent

T = TypeVar("T")

_STEP_SECONDS = 0.5  # the longest that the backlog should keep the labels on screen waiting
_SETTLING = 700  # milliseconds, so that a run of corrections or scores starts the work once
_FEWEST_NEW = 200
_MOST_WANTED = 120
_CLOSING_PATIENCE = 5.0  # a stalled download cannot be interrupted, and must not hold the window


class SentimentRunner(QObject):
    changed = Signal()  # what it is doing, or why it cannot
    read = Signal(int)  # a document that was asked for
    advanced = Signal()  # so many of the machine's sentiments are new that what was counted from them is out of date
    cancelled = Signal()  # the download, by the person
    failed = Signal(object)

    def __init__(self, project: Project, encoder: EncoderLoader, parent: QObject) -> None:
        super().__init__(parent)
        self.step: Step | None = None  # of a download or a conversion
        self.problem = ""
        self.chosen: ChosenReader | None = None
        self.walked: int | None = None  # documents, while the backlog is being read
        self._project, self._encoder = project, encoder
        self._worker = Worker("sentiment", self)
        self._task: Task | None = None
        self._scorer: SentimentScorer | None = None
        self._is_on = self._is_held = self._has_failed = False
        self._must_choose = self._must_learn = self._must_walk = False
        self._wanted: dict[int, Collection[int] | None] = {}  # by document, those labels or the ones that it has
        self._backlog: Iterator[Walked] | None = None
        self._updates: Iterator[Walked] | None = None
        self._updating_to = ""
        self._read = self._announced = self._turns = 0
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING)
        self._settling.timeout.connect(self._go_on)

    @property
    def is_idle(self) -> bool:
        return not (self._task or self._settling.isActive())

    @property
    def is_behind(self) -> bool:
        return self.is_reading and bool(self._must_walk or self._backlog or self._updates)

    @property
    def is_reading(self) -> bool:
        """Whether a label that is asked for will be read."""
        return self._is_on and not self._has_failed

    def follow(self, *, is_on: bool, is_held: bool) -> None:
        """While it is held, only the labels that are asked for are read."""
        if is_on != self._is_on:
            self._is_on = is_on
            self.retry()
        self._is_held = is_held
        self._go_on()

    def follow_encoder(self) -> None:
        if self._has_failed or (self.chosen and self.chosen.note):  # it reads with the encoder, or may have lacked it
            self.retry()

    def retry(self) -> None:
        self.cancel()
        self._scorer = self.chosen = self.walked = self._backlog = self._updates = None
        self.problem, self._has_failed, self._must_choose = "", False, True
        self.changed.emit()
        self._go_on()

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def dismiss(self) -> None:
        self.problem = ""
        self.changed.emit()

    def want(self, wanted: dict[int, Collection[int] | None]) -> None:
        """These come first, in their order."""
        earlier = (pair for pair in self._wanted.items() if pair[0] not in wanted)
        self._wanted = dict([*wanted.items(), *earlier][:_MOST_WANTED])
        self._go_on()

    def want_later(self, document_ids: Collection[int]) -> None:
        self.want(self._wanted | {each: None for each in document_ids if each not in self._wanted})

    def learn(self) -> None:
        self._must_learn = True
        self._settle()

    def walk_again(self, *, new_documents: bool = False) -> None:
        """Documents may have labels that are not read yet. New ones may be in another language, too."""
        self._must_walk, self._must_choose = True, self._must_choose or new_documents
        self._settle()

    def close(self) -> None:
        self._settling.stop()
        self._worker.close(_CLOSING_PATIENCE if self.step else None)

    def _settle(self) -> None:
        if self._is_on and not self._settling.isActive():
            self._settling.start()

    def _go_on(self) -> None:
        if self._task or not self.is_reading:
            return
        scorer, is_settled = self._scorer, not self._settling.isActive()
        if not scorer or (self._must_choose and is_settled and not self._is_held):
            if not self._encoder.is_loading:  # which may be a download too, and is the reader if all else fails
                self._must_choose = False
                self._submit(partial(self._choose, self.chosen), self._chosen, self._stepped)
        elif self._wanted:
            document_id = next(iter(self._wanted))
            self._submit(
                partial(_read, scorer, document_id, self._wanted.pop(document_id)),
                lambda _: self.read.emit(document_id),
            )
        elif self._must_learn and is_settled:
            self._must_learn = False
            self._submit(lambda _: scorer.learn(), self._learned)
        elif not self._is_held:
            if self._must_walk and is_settled and not self._backlog:
                self._must_walk, self._backlog = False, scorer.backlog(_STEP_SECONDS)
            self._turns += 1
            if self._updates and (self._turns % 2 or not self._backlog):
                self._submit(partial(_next, self._updates), self._updated)
            elif self._backlog:
                self._submit(partial(_next, self._backlog), self._walked)

    def _submit(self, work: Callable[[Progress], T], done: Callable[[T], object], progress: Progress = silent) -> None:
        def succeeded(result: T) -> None:
            self._task = self.step = None
            if not task.cancelled:
                done(result)
            self._go_on()

        task = self._task = self._worker.submit(work, succeeded, self._failed, progress)

    def _choose(self, before: ChosenReader | None, progress: Progress) -> tuple[ChosenReader, SentimentScorer] | None:
        if before and before.unserved == unserved_languages(self._project):
            return None
        chosen = choose_reader(self._project, self._encoder.require, progress)
        (scorer := SentimentScorer(self._project, chosen.reader)).learn()
        return chosen, scorer

    def _chosen(self, found: tuple[ChosenReader, SentimentScorer] | None) -> None:
        if found:
            (self.chosen, self._scorer), self._backlog, self._updates = found, None, None
            self.problem = for_window(self.chosen.note) if self.chosen.failure else ""
            self._must_walk = self._must_learn = True
        self.changed.emit()

    def _stepped(self, step: Step) -> None:
        self.step = step
        self.changed.emit()

    def _learned(self, are_chances_stale: bool) -> None:
        scorer = self._scorer
        if scorer and (scorer.fit != self._updating_to if self._updates else are_chances_stale):
            self._updates, self._updating_to = scorer.update_chances(), scorer.fit

    def _updated(self, step: Walked | None) -> None:
        if step is None:
            self._updates = None
            self.advanced.emit()

    def _walked(self, step: Walked | None) -> None:
        self._read += step.read if step else 0
        if self._read >= (2 * self._announced + _FEWEST_NEW if step else 1):
            self._announced, self._must_learn = self._read, True
            self.advanced.emit()
        if step is None:
            self._backlog, self._read, self._announced = None, 0, 0
        self.walked = step.documents if step and self._read else None
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        was_downloading, self._task, self.step = self.step and self._is_on, None, None
        if not isinstance(error, Cancelled):
            self.problem, self._has_failed, self.walked = (
                f"The machine gives no sentiments. {for_window(error)}",
                True,
                None,
            )
            if not is_expected(error):
                self.failed.emit(error)
        elif was_downloading:
            self._has_failed = True
            self.cancelled.emit()
        self.changed.emit()
        self._go_on()


def _read(scorer: SentimentScorer, document_id: int, label_ids: Collection[int] | None, _progress: Progress) -> None:
    if label_ids is None:
        scorer.read_documents([document_id])
    else:
        scorer.read_labels(document_id, label_ids)


def _next(steps: Iterator[Walked], _progress: Progress) -> Walked | None:
    with encoding_priority(low=True):
        return next(steps, None)
