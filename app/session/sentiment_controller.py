"""The sentiments of the ticked labels on screen, and correcting them. In blind mode, the machine's are withheld."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from rubricator.app.session.document_queue import DocumentQueue
from rubricator.app.session.review_controller import ReviewController
from rubricator.app.session.sentiment_runner import SentimentRunner
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.project import Project
from rubricator.core.store.current_labels import Pair
from rubricator.core.store.sentiments import SENTIMENT_ON


@dataclass(frozen=True)
class ShownSentiment:
    given: Sentiment | None = None
    ranked: tuple[Sentiment, ...] = ()  # by the machine, the likeliest first
    clause: tuple[int, int] | None = None

    @property
    def sentiment(self) -> Sentiment | None:
        return self.given or next(iter(self.ranked), None)

    @property
    def following(self) -> Sentiment:
        """The machine's next likeliest, so that one press is usually enough."""
        order = self.ranked or SENTIMENTS
        return order[(order.index(self.sentiment) + 1) % len(order)] if self.sentiment else order[0]


class SentimentController(QObject):
    changed = Signal()
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(
        self,
        project: Project,
        writes: WriteQueue,
        review: ReviewController,
        queue: DocumentQueue,
        runner: SentimentRunner,
        reader: Worker,
    ) -> None:
        super().__init__(writes)
        self.shown: dict[int, ShownSentiment] = {}  # by ticked label
        self._project, self._writes, self._review, self._queue, self._runner = project, writes, review, queue, runner
        self._on_screen: tuple[int, frozenset[int]] = (0, frozenset())
        self._stored: dict[int, dict[int, ShownSentiment]] = {}  # by label, for this document and the next
        self._reader, self._reading = reader, LatestTask()
        self._unsaved: list[tuple[Pair, Sentiment]] = []
        review.answer_changed.connect(self._follow_ticks)
        review.upcoming_changed.connect(self._read_if_missing)
        runner.read.connect(self._follow_reading)
        runner.advanced.connect(lambda: self._follow_reading(self._on_screen[0]))
        runner.cancelled.connect(lambda: self.turn(on=False))

    @property
    def is_on(self) -> bool:
        return self._writes.state.has_sentiment

    @property
    def label_in_view(self) -> int | None:
        """The selected label if it is ticked, or else the first that is."""
        listed = (self._review.selected_label, *self._review.answer.shortlist)
        return next((each for each in listed if each in self.shown), None)

    def turn(self, *, on: bool) -> None:
        said = "Sentiment is on." if on else "Sentiment is off. Those given so far are kept."
        self._writes.submit(
            lambda _: self._project.set_setting(SENTIMENT_ON, on), lambda _: self.status_message.emit(said)
        )

    def correct(self, label_id: int | None) -> None:
        if label_id in self.shown and label_id:
            self.choose(label_id, self.shown[label_id].following)

    def choose(self, label_id: int, sentiment: Sentiment) -> None:
        if label_id in self.shown and self._review.takes_keys:
            self.give((self._on_screen[0], label_id), sentiment)
            self._review.select_label(label_id)

    def give(self, pair: Pair, sentiment: Sentiment, *, drawn_at_random: bool = False) -> None:
        def write(_progress: object) -> None:
            self._project.sentiments.give(pair[0], {pair[1]: sentiment}, drawn_at_random=[pair[1]] * drawn_at_random)

        def ended(error: Exception | None) -> None:
            self._unsaved.pop(0)
            if not error and pair[1] in (stored := self._stored.get(pair[0], {})):
                stored[pair[1]] = replace(stored[pair[1]], given=sentiment)
            self._show()
            if error:
                self.failed.emit(error)

        self._unsaved.append((pair, sentiment))
        self._writes.submit(write, ended, ended)
        self._show()

    def look_up(self, document_id: int, label_ids: Collection[int]) -> dict[int, ShownSentiment]:
        return self._as_shown(document_id, label_ids, _read_stored(self._project, document_id, label_ids))

    def follow(self, changes: ChangeSet) -> None:
        if changes.sentiments or changes.outside or changes.documents:
            self._runner.learn()
        if changes.labels or changes.many_documents or changes.added_documents or changes.outside:
            self._runner.walk_again(new_documents=changes.added_documents)
        elif self.is_on:
            self._runner.want_later(changes.documents)
        if changes.labels or changes.settings or changes.touches(self._on_screen[0]):
            self._on_screen = (0, frozenset())
            self._follow_ticks()
        if changes:
            self._read()

    def _follow_reading(self, document_id: int) -> None:
        is_lacking = document_id == self._on_screen[0] and not all(each.ranked for each in self.shown.values())
        if is_lacking or document_id in self._queue.next_ids():
            self._read()

    def _follow_ticks(self) -> None:
        answer = self._review.answer
        now = (answer.document.id, answer.ticks) if answer.document and self.is_on else (0, frozenset[int]())
        if now != self._on_screen or (self.shown and not now[1]):
            self.shown, self._on_screen = self.shown if now[0] == self._on_screen[0] else {}, now
            if now[1]:
                self._runner.want({now[0]: now[1], **dict.fromkeys(self._queue.next_ids())})
            self._read()
            self._show()

    @property
    def _wanted(self) -> list[int]:
        return [self._on_screen[0], *self._queue.next_ids()] if self._on_screen[0] else []

    def _read_if_missing(self) -> None:
        if not (self._reading.is_running or self._stored.keys() >= set(self._wanted)):
            self._read()

    def _read(self) -> None:
        wanted, label_ids = self._wanted, [label.id for label in self._writes.state.tree]

        def work(_progress: object) -> dict[int, dict[int, ShownSentiment]]:
            return {each: _read_stored(self._project, each, label_ids) for each in wanted}

        def done(stored: dict[int, dict[int, ShownSentiment]]) -> None:
            self._stored = stored
            self._show()

        if wanted:
            self._reading.start(self._reader, work, done, self.failed.emit)

    def _as_shown(
        self, document_id: int, label_ids: Collection[int], stored: dict[int, ShownSentiment]
    ) -> dict[int, ShownSentiment]:
        unsaved, found = dict(self._unsaved), {}
        for label_id in sorted(label_ids):
            shown = stored.get(label_id, ShownSentiment())
            given = unsaved.get((document_id, label_id)) or shown.given
            found[label_id] = ShownSentiment(given) if self._writes.state.is_blind else replace(shown, given=given)
        return found

    def _show(self) -> None:
        """The machine's stays while the document is on screen, so that it never changes under a person's key."""
        found = self._as_shown(*self._on_screen, self._stored.get(self._on_screen[0], {}))
        for label_id, before in self.shown.items():
            if before.ranked and label_id in found:
                found[label_id] = replace(found[label_id], ranked=before.ranked)
        self.shown = found
        self.changed.emit()


def _read_stored(project: Project, document_id: int, label_ids: Collection[int]) -> dict[int, ShownSentiment]:
    arrays, clauses = (
        project.sentiments.of_labels(document_id, label_ids),
        project.sentiments.machine.clauses([document_id]),
    )
    return {
        label_id: ShownSentiment(
            SENTIMENTS[given] if given >= 0 else None,
            () if np.isnan(chances[0]) else tuple(SENTIMENTS[each] for each in np.argsort(-chances, kind="stable")),
            clauses.get((document_id, label_id)),
        )
        for label_id, given, chances in zip(arrays.labels.tolist(), arrays.given, arrays.chances, strict=True)
    }
