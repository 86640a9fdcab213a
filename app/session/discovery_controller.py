"""The topics on the Discover page: finding them, a person's edits to them, and making them into labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.app.wording.remedies import for_window
from rubricator.core.discovery.corpus_map import DocumentMap
from rubricator.core.discovery.topic_draft import Scope, Topic, TopicDraft
from rubricator.core.discovery.topic_finder import SAMPLE, NoTopics, TopicFinder
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.inference.encoder import Encoder
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.store.journal import Entry
from rubricator.core.store.setting_names import TOPICS
from rubricator.core.util.errors import is_expected
from rubricator.core.util.progress import Progress, Step

T = TypeVar("T")

_READING_SECONDS = 25.0  # after which the first topics come from what has been read
_EDITS_KEPT = 100
_TELLTALES = 3  # documents of the fixed sample, which tell two corpora of one size apart
_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 65, 80, 100, 125, 150, 200, 300)


@dataclass(frozen=True)
class TopicEdit:
    description: str
    draft: TopicDraft  # what stepping over it brings back
    after_entry: Entry | None  # it is next in line only while the project's journal stands there


class DiscoveryController(QObject):
    """Edits to topics change nothing in the project, so they are kept as a draft and not in the journal."""

    changed = Signal()
    made_labels = Signal()
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, encoder: EncoderLoader, parent: QObject) -> None:
        super().__init__(parent)
        saved = project.setting(TOPICS)
        self.draft = TopicDraft.from_json(saved["scheme"]) if saved else None
        self.scope = self.draft.scope if self.draft else Scope()
        self.count: int | None = saved and saved["count"]  # that was asked for
        self.selection: Topic | str | None = None  # a group is known by its name
        self.map: DocumentMap | None = None
        self.step: Step | None = None
        self.problem = ""
        self._project, self._writes, self._encoder = project, writes, encoder
        self._made = self.draft.labels_made(project.labels.seeds()) if self.draft else {}
        self._corpus = writes.state.counts.documents, project.documents.sample(_TELLTALES)
        self._tried: tuple[str, bool] | None = None  # the basis of the last search, and whether all had been read
        self._was_all_read = False
        self._is_in_use = bool(self.draft and (self.draft.is_edited or self._made))
        self._is_partly_read: bool = bool(saved and saved["partly_read"])
        self._wants_map = bool(self.draft)
        self._unsaved_drafts = 0
        self._edits: dict[bool, list[TopicEdit]] = {True: [], False: []}  # to undo, and to redo
        self._worker, self._task, self._mapping = Worker("discovery", self), LatestTask(), LatestTask()
        self._finder: TopicFinder | None = None  # belongs to the thread
        self._select_nearest(None)

    @property
    def is_busy(self) -> bool:
        return self._task.is_running

    @property
    def is_mapping(self) -> bool:
        return self._mapping.is_running

    @property
    def selected_topics(self) -> list[Topic]:
        return [each for each in self._topics_at_hand if self.selection in (each, each.group)]

    @property
    def counts_on_offer(self) -> list[int]:
        """Numbers of topics, from coarse to fine. The one in use is among them."""
        documents = len({each for topic in self.draft.topics for each in topic.document_ids}) if self.draft else 0
        return sorted({each for each in _COUNTS if 3 * each <= documents} | {self.count_in_use})

    @property
    def count_in_use(self) -> int:
        return self.count if self.count and self.is_busy else len(self.draft.topics) if self.draft else 0

    def next_count(self, step: int) -> int | None:
        offered = self.counts_on_offer
        place = offered.index(self.count_in_use) + step
        return offered[place] if 0 <= place < len(offered) else None

    def label_of(self, topic: Topic) -> int | None:
        label_id = self._made.get(topic.document_ids)
        return label_id if label_id in self._writes.state.tree else None

    def unmade(self, topics: Sequence[Topic] | None = None) -> list[Topic]:
        return [each for each in (self._topics_at_hand if topics is None else topics) if not self.label_of(each)]

    def is_outdated(self, embedded: int) -> bool:
        if not (self.draft and self._encoder.current):
            return False
        return self.draft.basis != self._basis or (self._is_partly_read and self._is_all_read(embedded))

    def keep_up(self, embedded: int) -> None:
        """Topics that a person has begun to work with are replaced only when they ask. Nothing is tried twice."""
        if self.is_busy or not self._encoder.current:
            return
        is_wanted = not self.draft or (self.is_outdated(embedded) and not self._is_in_use)
        self._was_all_read = self._is_all_read(embedded)
        if is_wanted and self._tried != (self._basis, self._was_all_read):
            self.find(self.scope, self.count)
        elif self._wants_map:
            self._lay_out()

    def follow(self, changes: ChangeSet) -> None:
        if (documents := self._writes.state.counts.documents) != self._corpus[0]:
            self._corpus = documents, self._project.documents.sample(_TELLTALES)
            self._is_in_use &= bool(documents)
        if self.scope.under and self.scope.under not in self._writes.state.tree:
            replacement = self._writes.state.tree.replacement(self.scope.under)
            self.scope = Scope(replacement)
            if not replacement:
                self._task.drop()
                self.draft, self.count, self.selection, self._tried = None, None, None, None
        if changes.labels and self.draft:
            self._made = self.draft.labels_made(self._project.labels.seeds())
        self.changed.emit()

    def select(self, selection: Topic | str) -> None:
        if selection != self.selection:
            self.selection, self._is_in_use = selection, True
            self.changed.emit()

    def find(self, scope: Scope, count: int | None = None) -> None:
        basis = self._basis
        is_same_sample = self.draft and (self.draft.scope, self.draft.basis) == (scope, basis)
        earlier = self.draft.sampled if self.draft and is_same_sample and self._is_partly_read else 0

        def work(finder: TopicFinder, progress: Progress) -> tuple[TopicDraft, bool]:
            sample = SAMPLE if scope.under else finder.sample_within(1 if earlier else _READING_SECONDS, progress)
            return finder.propose(scope, count, progress, sample=max(sample, earlier)), sample < SAMPLE

        def done(found: tuple[TopicDraft, bool]) -> None:
            draft, self._is_partly_read = found
            if self.draft and self.draft.is_edited:
                self.status_message.emit("These are new topics. Undo brings back the ones that you edited.")
            self.selection, self.map = None, self.map if is_same_sample else None
            self._apply("Find topics", replace(draft, basis=basis), undoable=self._is_in_use)
            self._is_in_use = False

        def found_none() -> None:
            if self.draft and self._is_in_use:
                self._remember("Find topics", self.draft, undo=True)
            self.draft = self.selection = None

        self.scope, self.count, self._tried = scope, count, (basis, self._was_all_read)
        if self._encoder.current:
            self._run(self._encoder.current, work, done, found_none)
        else:
            found_none()
            self._tried = None
            self.changed.emit()

    def edit(self, description: str, edited: TopicDraft, select: Topic | str | None = None) -> None:
        place = self.draft.topics.index(topics[0]) if self.draft and (topics := self.selected_topics) else 0
        self._is_in_use, self.selection = True, select or (edited.topics[place:] or edited.topics or (None,))[0]
        self._apply(description, edited)
        self.status_message.emit(f"Done: {description}.")

    def split(self, topic: Topic) -> None:
        if not ((draft := self.draft) and self._encoder.current):
            return

        def done(edited: TopicDraft) -> None:
            self.edit(f"Split the topic {topic.name}", edited, edited.topics[draft.topics.index(topic)])

        self._run(self._encoder.current, lambda finder, progress: finder.split(draft, topic, progress), done)

    def make_labels(self, topics: Sequence[Topic], then: Callable[[list[int]], object] = lambda _: None) -> None:
        if not (draft := self.draft):
            return

        def done(label_ids: list[int]) -> None:
            if entry := self._writes.state.undo:
                self.status_message.emit(f"Done: {entry.description}. No document has been given an answer.")
            self.made_labels.emit()
            then(label_ids)

        self._is_in_use, self._edits[False], self.problem = True, [], ""
        labels = self._project.labels
        self._writes.submit(lambda _: labels.add_from_topics(draft.as_labels(topics, self._project.tree())), done)

    def next_edit(self, *, undo: bool) -> TopicEdit | None:
        edits = [] if self.is_busy or self._writes.unfinished > self._unsaved_drafts else self._edits[undo]
        return edits[-1] if edits and edits[-1].after_entry == self._writes.state.undo else None

    def step_edit(self, *, undo: bool) -> None:
        if edit := self.next_edit(undo=undo):
            self._edits[undo].pop()
            if self.draft:
                self._remember(edit.description, self.draft, undo=not undo)
            self.scope, self.count, self._is_in_use = edit.draft.scope, len(edit.draft.topics), True
            self._show(edit.draft)
            self.status_message.emit(f"{'Undid' if undo else 'Redid'}: {edit.description}.")

    def cancel(self) -> None:
        self._task.cancel()

    def close(self) -> None:
        self._worker.close()

    @property
    def _basis(self) -> str:
        return f"{self._corpus} {self._encoder.current and self._encoder.current.fingerprint}"

    @property
    def _topics_at_hand(self) -> tuple[Topic, ...]:
        return self.draft.topics if self.draft and not self.is_busy and self._corpus[0] else ()

    def _is_all_read(self, embedded: int) -> bool:
        return embedded >= min(self._corpus[0], SAMPLE)

    def _apply(self, description: str, draft: TopicDraft, *, undoable: bool = True) -> None:
        if self.draft and undoable:
            self._remember(description, self.draft, undo=True)
        self._edits[False] = []
        self._show(draft)

    def _remember(self, description: str, draft: TopicDraft, *, undo: bool) -> None:
        edit = TopicEdit(description, draft, self._writes.state.undo)
        self._edits[undo] = [*self._edits[undo][-_EDITS_KEPT:], edit]

    def _show(self, draft: TopicDraft) -> None:
        self.draft, self.problem, self._made = draft, "", draft.labels_made(self._project.labels.seeds())
        self._select_nearest(self.selection)
        placed = set(self.map.document_ids.tolist() if self.map else ())
        if not all(placed.issuperset(topic.document_ids) for topic in draft.topics):
            self._mapping.drop()
            self.map, self._wants_map = None, True
        self._save_draft(draft)
        self.changed.emit()

    def _save_draft(self, draft: TopicDraft) -> None:
        def ended(error: Exception | None) -> None:
            self._unsaved_drafts -= 1
            if error:
                self.failed.emit(error)

        saved = {"count": self.count, "partly_read": self._is_partly_read}
        self._unsaved_drafts += 1
        self._writes.submit(
            lambda _: self._project.set_setting(TOPICS, saved | {"scheme": draft.as_json()}), ended, ended
        )

    def _select_nearest(self, wanted: Topic | str | None) -> None:
        """A topic that was renamed or moved is the one with the same documents."""
        topics, groups = (self.draft.topics, self.draft.groups) if self.draft else ((), [])
        same = (each for each in topics if isinstance(wanted, Topic) and each.document_ids == wanted.document_ids)
        self.selection = wanted if wanted in groups else next(same, topics[0] if topics else None)

    def _run(
        self,
        encoder: Encoder,
        work: Callable[[TopicFinder, Progress], T],
        done: Callable[[T], object],
        refused: Callable[[], object] = lambda: None,
    ) -> None:
        def ended() -> None:
            self.step = self.step if self.is_busy else None

        def failed(error: Exception) -> None:
            if isinstance(error, NoTopics):
                refused()
            if self.draft:
                self.scope, self.count = self.draft.scope, len(self.draft.topics)
            self.problem = for_window(error) or "The search for topics was cancelled."
            self.changed.emit()
            if not is_expected(error):
                self.failed.emit(error)

        self._wants_map |= self._mapping.is_running
        self._mapping.drop()
        self.problem, self.step = "", Step("Starting")
        self._task.start(
            self._worker, lambda progress: work(self._finder_for(encoder), progress), done, failed, self._stepped, ended
        )
        self.changed.emit()

    def _lay_out(self) -> None:
        def done(drawn: DocumentMap | None) -> None:
            self.map = drawn
            self.changed.emit()

        def failed(error: Exception) -> None:
            self.changed.emit()
            self.failed.emit(error)

        self._wants_map = False
        if (draft := self.draft) and (encoder := self._encoder.current):
            self._mapping.start(
                self._worker, lambda progress: self._finder_for(encoder).lay_out(draft, progress), done, failed
            )

    def _finder_for(self, encoder: Encoder) -> TopicFinder:
        if not self._finder or self._finder.embedder.encoder is not encoder:
            self._finder = TopicFinder(self._project, Embedder(self._project, encoder))
        return self._finder

    def _stepped(self, step: Step) -> None:
        self.step = step
        self.changed.emit()
