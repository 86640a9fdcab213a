"""The document on screen and the answer being given to it."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.session.answer import Answer
from rubricator.app.session.document_queue import DocumentQueue
from rubricator.app.session.haste import Haste
from rubricator.app.session.pace import Pace
from rubricator.app.session.prepared_documents import Prepared, PreparedDocuments
from rubricator.app.session.suggester import Suggester
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.gui_priority import gui_priority
from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.documents import Document, Origin, Review, State
from rubricator.core.inference.predictor import Prediction
from rubricator.core.project import Project
from rubricator.core.review.other_answers import OtherAnswer
from rubricator.core.store.copies import Coverage
from rubricator.core.util.errors import DamagedProject, ProjectMoved, RubricatorError

_PREPARING_AFTER = 50  # milliseconds


class ReviewController(QObject):
    document_changed = Signal()  # another document is current
    answer_changed = Signal()  # its state, marks, ticks, scores, evidence or selected label
    upcoming_changed = Signal()  # a moment after, so that views can prepare it while the person reads
    corrected = Signal()  # an answer was saved that differs from the suggestion
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(
        self,
        project: Project,
        writes: WriteQueue,
        queue: DocumentQueue,
        suggester: Suggester,
        prepared: PreparedDocuments,
        will_suggest: Callable[[], bool],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.answer = Answer(writes.state.tree)
        self.prediction: Prediction | None = None
        self.coverage = Coverage()  # of the answer to it
        self.other_answers: list[OtherAnswer] = []  # of its row, to the other questions
        self.pace, self.haste = Pace(), Haste(self)
        self._holds = 0
        self._confirm_is_due = False
        self._project, self._writes, self._queue = project, writes, queue
        self._suggester, self._prepared, self._will_suggest = suggester, prepared, will_suggest
        self._single_label = project.single_label
        self._chosen_label: int | None = None
        # What is on its way to the store, so that the window need not wait for the disk.
        self._unsaved: dict[int, Review] = {}
        self._queued: Counter[int] = Counter()
        self._refused: dict[int, frozenset[int] | None] = {}  # the ticks of answers that could not be saved
        self._soon = QTimer(self, singleShot=True, interval=_PREPARING_AFTER)
        self._soon.timeout.connect(self._announce_upcoming)
        prepared.changed.connect(self._soon.start)
        queue.moved.connect(self._queue_moved)
        queue.moved.connect(self.haste.shown)
        queue.changed.connect(self._prefetch)
        suggester.predicted.connect(self._predicted)

    @property
    def document(self) -> Document | None:
        return self.answer.document

    @property
    def has_copies(self) -> bool:
        return self.coverage.same_text > 1

    @property
    def selected_label(self) -> int | None:
        """Whose words are shaded: the person's choice, or else the top of the shortlist."""
        return self._chosen_label if self._chosen_label in self.answer.tree else next(iter(self.answer.shortlist), None)

    @property
    def can_confirm(self) -> bool:
        """Not while suggestions are on their way: a hasty Enter would record that no label fits."""
        answer = self.answer
        awaited = self._will_suggest() and not self._writes.state.is_blind
        considered = answer.suggestion or answer.edited is not None or answer.is_reviewed or not awaited
        return bool(self.document and answer.tree and considered)

    @property
    def upcoming(self) -> tuple[Answer, Prediction | None] | None:
        """What confirming will show next, if that has been read."""
        found = next(map(self._prepared.if_ready, self._queue.next_ids()), None)
        return self._opening_answer(found) if found else None

    def exists(self, document_id: int) -> bool:
        return self._prepared.get(document_id) is not None

    def resume(self, document_id: int | None) -> None:
        if document_id and self.exists(document_id):
            self._queue.visit(document_id)
        self.reload()

    def open(self, document_id: int) -> None:
        if document_id != self._queue.current:
            self._queue.visit(document_id)
            self._show()

    def back(self) -> None:
        if earlier := self._queue.neighbour(-1):
            self.open(earlier)

    def select_label(self, label_id: int | None) -> None:
        self._chosen_label = label_id
        self.answer_changed.emit()

    def toggle(self, label_id: int) -> None:
        if self.document and label_id in self.answer.tree and not self._queue.is_advancing:
            self.answer = self.answer.toggled(label_id)
            self.select_label(label_id)

    def tick(self, label_id: int) -> None:
        """Also makes a suggested tick the person's own."""
        if label_id in self.answer.ticks:
            self.toggle(label_id)
        self.toggle(label_id)

    def hold(self) -> None:
        """While an edit is under way that will change the document or its ticks, no answer is taken."""
        self._holds += 1

    def release(self, *, replay: bool = True) -> None:
        """With `replay`, an Enter that was pressed meanwhile takes effect."""
        self._holds -= 1
        due, self._confirm_is_due = self._confirm_is_due, False
        if due and replay:
            self.confirm()

    def confirm(self, *, alone: bool = False) -> None:
        """With its copies, unless `alone`."""
        self._confirm_is_due = bool(self._holds) and not alone
        if self.document and self.can_confirm and self.takes_keys:
            document_id, ticks, shown = self.document.id, self.answer.ticks, self._shown()
            write = partial(
                self._project.review,
                document_id,
                ticks,
                shown,
                self.answer.tree.newest_id,
                drawn_at_random=document_id in self._queue.drawn,
                checked=self._queue.spec.checks(document_id),
                with_copies=self.has_copies and not alone,
            )
            is_as_suggested = bool(self.answer.suggestion) and not (
                self.answer.is_reviewed or self.answer.is_correction
            )
            self.haste.confirmed(self.document.text, is_unchanged_suggestion=is_as_suggested)
            self._save(State.REVIEWED, ticks, write)

    def settle(self, place: int) -> None:
        """With that one of the answers that disagree."""
        if self.takes_keys and place < len(self.answer.rivals):
            self.answer = replace(self.answer, edited=self.answer.rivals[place].labels)
            self.confirm()

    def start_afresh(self) -> None:
        """Drops the ticks, which may have begun as the model's."""
        self._refused.clear()
        self._show()

    def skip(self) -> None:
        """From a document that is not waiting for an answer, it only moves on."""
        if not (self.document and self.takes_keys):
            return
        document_id, shown, drawn = self.document.id, self._shown(), self.document.id in self._queue.drawn
        if self.document.state is State.UNSEEN:
            write = partial(self._project.skip, document_id, shown, drawn_at_random=drawn, with_copies=self.has_copies)
            self._save(State.SKIPPED, frozenset(), write)
            return
        self._queue.finish(document_id, has_copies=self.has_copies)
        if later := self._queue.neighbour(1):
            self.open(later)
        else:
            self._queue.advance()

    def mark(self, document_id: int, **marks: Any) -> None:
        """Takes `flagged` or `note`."""

        def not_saved(error: Exception) -> None:
            self.reload()
            self.failed.emit(error)

        if self.document and self.document.id == document_id:
            self.answer = replace(self.answer, document=replace(self.document, **marks))
            self.answer_changed.emit()
        self._writes.submit(
            lambda _: self._project.mark(document_id, **marks), lambda _: None, not_saved, already_shown=document_id
        )

    def follow_tree(self) -> None:
        found = self._prepared.get(self.document.id) if self.document and not self._writes.state.is_blind else None
        self.answer = self.answer.under(self._writes.state.tree, found.suggestion if found else None)
        self._take_prediction()

    def follow_questions(self) -> None:
        found = self._prepared.get(self.document.id) if self.document else None
        self.other_answers = found.other_answers if found else []

    def follow_model(self) -> None:
        self._take_prediction()

    def reload(self, *, keep_ticks: bool = False) -> None:
        """After an edit that may have touched any document. The person's ticks stay, unless it changed this answer."""
        unsaved = {each: review.state for each, review in self._unsaved.items()}
        self._queue.documents_changed(lambda ids: self._prepared.states(ids) | unsaved)
        before, chosen = self.answer, self._chosen_label
        self._show()
        if self.document is None:
            self._queue.advance()
        elif before.document and before.document.id == self.document.id:
            if keep_ticks or before.document.review == self.document.review:
                self.answer = replace(self.answer, edited=before.edited, pinned=before.pinned)
            self.select_label(chosen)

    @property
    def takes_keys(self) -> bool:
        return not (self._holds or self._queue.is_advancing)

    def _shown(self) -> dict[str, Any] | None:
        shown = self.answer.suggestion.as_shown(self.answer.suggested) if self.answer.suggestion else None
        return self._queue.spec.as_shown(shown) if self.document and self._queue.has_served(self.document.id) else shown

    def _save(self, state: State, ticks: frozenset[int], write: Callable[[], int]) -> None:
        assert self.document
        document, answer = self.document, self.answer
        if self.has_copies:
            self._save_and_wait(document.id, state, write)
            return

        def settle() -> None:
            self._queued[document.id] -= 1
            if not self._queued[document.id]:
                del self._queued[document.id], self._unsaved[document.id]

        def saved(_covered: int) -> None:
            settle()
            if state is State.REVIEWED:
                self._count_answer(answer)

        def not_saved(error: Exception) -> None:
            settle()
            is_first = self._queue.current not in self._refused
            self._refused[document.id] = answer.edited
            self._queue.reopen(document.id)
            if is_first:
                with suppress(ProjectMoved):  # which the failure itself reports
                    self._queue.visit(document.id)
                    self._show()
                explained = RubricatorError(f"Document {document.external_id} was not saved. {error}")
                self.failed.emit(error if isinstance(error, DamagedProject) else explained)
            else:  # its key was pressed before the first failure was known
                self.status_message.emit(f"{len(self._refused):,} answers were not saved. Their documents come next.")

        self._unsaved[document.id] = Review(self._project.annotator, state, Origin.APP, 0, answer.tree.newest_id, ticks)
        self._queued[document.id] += 1
        self._refused.pop(document.id, None)
        self._writes.submit(lambda _: write(), saved, not_saved, already_shown=document.id)
        self._queue.finish(document.id)
        self._queue.advance()

    def _save_and_wait(self, document_id: int, state: State, write: Callable[[], int]) -> None:
        """Until the copies are saved, the queue might serve one of them."""
        answer, verb = self.answer, "Labelled" if state is State.REVIEWED else "Skipped"

        def saved(covered: int) -> None:
            self.release(replay=False)
            self.status_message.emit(f"{verb} {count_of(covered, 'row')} with that text.")
            if state is State.REVIEWED:
                self._count_answer(answer)
            self._refused.pop(document_id, None)
            self._queue.finish(document_id, has_copies=True)
            self._queue.advance()

        def not_saved(error: Exception) -> None:
            self.release(replay=False)
            self.status_message.emit("")
            self.failed.emit(error)

        self.hold()
        self.status_message.emit("Saving…")
        self._writes.submit(lambda _: write(), saved, not_saved)

    def _count_answer(self, answer: Answer) -> None:
        self.pace.answered()
        if answer.is_correction:
            self.corrected.emit()

    def _queue_moved(self) -> None:
        if self._queue.current is None:  # the queue is empty, and any document is better than none
            for document_id in self._project.documents.ids(limit=1):
                self._queue.visit(document_id)
        self._show()
        if self.document and self._queue.is_finished:
            self.status_message.emit("Nothing is left in this queue.")

    def _show(self) -> None:
        found = self._prepared.get(self._queue.current) if self._queue.current else None
        self.coverage, self.other_answers = (found.coverage, found.other_answers) if found else (Coverage(), [])
        self.answer, self.prediction = self._opening_answer(found)
        self._chosen_label = None
        self._prefetch()
        self.document_changed.emit()
        self.answer_changed.emit()

    def _opening_answer(self, found: Prepared | None) -> tuple[Answer, Prediction | None]:
        state = self._writes.state
        if not found:
            return Answer(state.tree, single_label=self._single_label), None
        document, prediction = found.document, self._suggester.prediction(found.document.id)
        if document.id in self._unsaved:
            document = replace(document, review=self._unsaved[document.id], rival_answers=(), disputed=frozenset())
        answer = Answer(
            state.tree,
            document,
            prediction.suggestion if prediction else None if state.is_blind else found.suggestion,
            self._refused.get(document.id),
            asked=self._queue.spec.asks_about(document.id),
            single_label=self._single_label,
        )
        return answer, prediction

    def _prefetch(self) -> None:
        if self._queue.current:
            self._suggester.want(wanted := [self._queue.current, *self._queue.next_ids()])
            self._prepared.want([*wanted, *filter(None, [self._queue.neighbour(-1), self._queue.neighbour(1)])])
            self._soon.start()

    def _announce_upcoming(self) -> None:
        with gui_priority():
            self.upcoming_changed.emit()

    def _predicted(self, document_id: int) -> None:
        if self.document and self.document.id == document_id:
            self._take_prediction()
        elif [document_id] == self._queue.next_ids()[:1]:
            self._soon.start()

    def _take_prediction(self) -> None:
        self.prediction = self._suggester.prediction(self.document.id) if self.document else None
        if self.prediction:
            self.answer = replace(self.answer, suggestion=self.prediction.suggestion)
        self.answer_changed.emit()
