"""The documents that a person has seen, the one on screen, and those that come next."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.prepared_documents import PreparedDocuments
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.domain.documents import State
from rubricator.core.inference.zero_shot import NameMatcher
from rubricator.core.project import Project
from rubricator.core.review.queues import POOL, SMALLEST_POOL, Pick, Queue, QueueKind, QueuePlan, plan_queue
from rubricator.core.util.progress import Progress

PREFETCH = 2  # these keep their place when the queue is planned again
_PLANNED = 25
_RUNNING_LOW = 10
_ANSWERS_A_RANKING = 5  # in a search for all of a label
_TRAIL = 200


class DocumentQueue(QObject):
    """It is planned in the background, and only ever changes behind the document on screen."""

    changed = Signal()
    moved = Signal()  # to the document that `advance` was asked for, or to the end of the queue
    failed = Signal(object)

    def __init__(
        self, project: Project, saved: dict[str, Any], position: int, prepared: PreparedDocuments, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.spec = Queue.from_json(saved["queue"]) if saved else Queue()
        self.trail: list[int] = []
        self.current: int | None = None
        self.upcoming: list[Pick] = []
        self.drawn: set[int] = set(saved.get("drawn", ()))
        self.is_advancing = False
        self.handed_out = 0  # documents that it passes over, because they are with colleagues
        self._project, self._prepared = project, prepared
        self._worker = Worker("planner", self)
        self._planning = LatestTask()
        self._returns_to: tuple[Queue, set[int]] | None = (Queue(), set()) if self.spec.is_detour else None
        self._names: NameMatcher | None = None
        self._position = position
        self._unplanned = 0
        self._passed: set[int] = set(saved.get("passed", ()))
        self._waiting: set[int] = set(saved.get("waiting", ()))  # served, and not yet answered
        self._reopened: set[int] = set()  # the person's own, even if a colleague has them too
        self._scored = self._replan_at = 0

    @property
    def left(self) -> int:
        return len(self._waiting) + len(self.upcoming) + self._unplanned

    @property
    def is_finished(self) -> bool:
        return not self.left and self.is_settled

    @property
    def is_settled(self) -> bool:
        return not self._planning.is_running

    def as_json(self) -> dict[str, Any]:
        here = {self.current}
        passed = [] if self.spec.serves_unseen else sorted(self._passed)
        return {
            "queue": self.spec.as_json(),
            "passed": passed,
            "waiting": sorted(self._waiting & here),
            "drawn": sorted(self.drawn & here),
        }

    def choose(self, spec: Queue, passed: Iterable[int] = ()) -> None:
        self._returns_to = (self._returns_to or (self.spec, self._passed)) if spec.is_detour else None
        self.trail = [each for each in self.trail if each not in self._waiting or each == self.current]
        self.spec, self._passed, self._waiting, self.upcoming, self._unplanned = spec, set(passed), set(), [], 0
        self.is_advancing = True
        self.replan()

    def visit(self, document_id: int) -> None:
        if document_id not in self.trail:
            self.trail = [*self.trail[-_TRAIL:], document_id]
        if any(pick.document_id == document_id for pick in self.upcoming):
            self.upcoming = [pick for pick in self.upcoming if pick.document_id != document_id]
            self._waiting.add(document_id)
        self.current, self.is_advancing = document_id, False
        self.changed.emit()

    def has_served(self, document_id: int) -> bool:
        """And waits for its answer. A person may also have opened it from elsewhere."""
        return document_id in self._waiting

    def neighbour(self, step: int) -> int | None:
        """On the trail."""
        place = self.trail.index(self.current) + step if self.current in self.trail else -1
        return self.trail[place] if 0 <= place < len(self.trail) else None

    def finish(self, document_id: int, *, has_copies: bool = False) -> None:
        """Its copies were held back while it waited, and those that its answer left open may come now."""
        self._passed.add(document_id)
        self._waiting.discard(document_id)
        self.upcoming = [pick for pick in self.upcoming if pick.document_id != document_id]
        if has_copies:
            self.replan()

    def reopen(self, document_id: int) -> None:
        self._passed.discard(document_id)
        self._reopened.add(document_id)
        self._waiting.add(document_id)

    def advance(self) -> None:
        """Emits `moved`, at once or when the plan is ready."""
        self.is_advancing = False
        if waiting := next((each for each in self.trail if each in self._waiting), None):
            self.visit(waiting)
        elif self.upcoming:
            pick, self._position = self.upcoming[0], self._position + 1
            self.drawn = self.drawn | {pick.document_id} if pick.drawn_at_random else self.drawn - {pick.document_id}
            self.trail = [each for each in self.trail if each != pick.document_id]  # it may have been seen before
            self.visit(pick.document_id)
            low = _PLANNED + PREFETCH - _ANSWERS_A_RANKING if self.spec.kind == QueueKind.LABEL else _RUNNING_LOW
            if self._unplanned and len(self.upcoming) < low and self.is_settled:
                self.replan()
        elif not self.is_settled:
            self.is_advancing = True
            return
        elif self._returns_to:
            self.choose(*self._returns_to)
            return
        self.changed.emit()
        self.moved.emit()

    def next_ids(self) -> list[int]:
        waiting = [each for each in self.trail if each in self._waiting and each != self.current]
        return [*waiting, *(pick.document_id for pick in self.upcoming)][:PREFETCH]

    def listed_ids(self) -> list[int]:
        """Every document that it remembers. Any thread may ask."""
        return [*self.trail, *self._waiting, *self._passed]

    def documents_changed(self, state_of: Callable[[list[int]], dict[int, State]]) -> None:
        """After an edit that may have touched any document."""
        states = state_of(self.listed_ids())
        self.trail = [each for each in self.trail if each in states]
        self._waiting &= set(self.trail)
        self.current = self.current if self.current in states else None
        if self.spec.serves_unseen:
            unseen = {each for each, state in states.items() if state is State.UNSEEN}
            self._passed, self._waiting = self._passed - unseen, self._waiting & unseen
        self.upcoming = []
        self.replan()

    def use_names(self, names: NameMatcher | None) -> None:
        """For the likely members of a label that no model has learned."""
        self._names = names
        if self.spec.kind == QueueKind.LABEL:
            self.replan()

    def follow_model(self) -> None:
        self._replan_at = max(SMALLEST_POOL, min(self._scored, POOL))

    def scored(self, count: int, total: int) -> None:
        """Plans again once a new model has scored as much as the last one had, and as the scored sample grows."""
        if self.spec.follows_model and count >= min(self._replan_at, total) and count != self._scored:
            self._replan_at = 3 * count
            self.replan()
        self._scored = count

    def replan(self) -> None:
        spec, kept, passed = self.spec, self.upcoming[:PREFETCH], frozenset(self._passed)
        ahead = [*(each for each in self.trail if each in self._waiting), *(pick.document_id for pick in kept)]
        position, names = self._position + len(kept), self._names

        def work(progress: Progress) -> tuple[QueuePlan, Callable[[], None]]:
            plan = plan_queue(
                self._project,
                spec,
                _PLANNED,
                passed=passed,
                ahead=ahead,
                position=position,
                names=names,
                progress=progress,
            )
            return plan, self._prepared.read_ahead(pick.document_id for pick in plan.picks[: 0 if kept else 1])

        def done(planned: tuple[QueuePlan, Callable[[], None]]) -> None:
            plan, keep_first = planned
            keep_first()
            dropped = plan.dropped - self._reopened
            has_resumed = bool(plan.picks) and not self.left and plan.handed_out < self.handed_out
            self.is_advancing |= has_resumed or self.current in self._waiting & dropped
            self._waiting -= dropped
            self.handed_out, taken = plan.handed_out, self._passed | self._waiting | dropped
            self.upcoming = [pick for pick in kept + plan.picks if pick.document_id not in taken]
            self._unplanned = plan.left - len(plan.picks)
            self._settle()

        def failed(error: Exception) -> None:
            self._unplanned = 0
            self._settle()
            self.failed.emit(error)

        self._planning.start(self._worker, work, done, failed)
        self.changed.emit()

    def close(self) -> None:
        self._worker.close()

    def _settle(self) -> None:
        if self._unplanned and not self.upcoming:
            self.replan()
        if self.is_advancing:
            self.advance()
        self.changed.emit()
