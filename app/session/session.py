"""One question of an open project: its controllers, and the order in which they follow a change.

Views talk only to this. Controllers report to the session by signals, and the session calls the others in the order
written here. Views connect to whatever they show, and only read, so the order of connections never matters.
"""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.auto_backup import AutoBackup
from rubricator.app.session.batch_controller import BatchController
from rubricator.app.session.browse_controller import BrowseController, HeldOutSuggestions
from rubricator.app.session.discovery_controller import DiscoveryController
from rubricator.app.session.document_queue import DocumentQueue
from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.session.finish_controller import FinishController
from rubricator.app.session.gpu_notice import GpuNotice
from rubricator.app.session.guide import Guide
from rubricator.app.session.import_controller import ImportController
from rubricator.app.session.insight_runner import InsightRunner
from rubricator.app.session.label_editor import LabelEditor
from rubricator.app.session.model_loader import ModelLoader
from rubricator.app.session.navigation import BLIND_INSIGHT, MODEL_PAGES, Explained, Navigation, Page
from rubricator.app.session.new_label_candidates import NewLabelCandidates
from rubricator.app.session.non_answer_controller import NonAnswerController
from rubricator.app.session.prepared_documents import PreparedDocuments, Reading
from rubricator.app.session.project_state import ProjectState
from rubricator.app.session.results_controller import ResultsController
from rubricator.app.session.review_controller import ReviewController
from rubricator.app.session.review_shading import ReviewShading
from rubricator.app.session.scoring_controller import ScoringController
from rubricator.app.session.screening_controller import ScreeningController
from rubricator.app.session.sentiment_controller import SentimentController
from rubricator.app.session.sentiment_runner import SentimentRunner
from rubricator.app.session.suggester import Suggester
from rubricator.app.session.training_controller import TrainingController
from rubricator.app.session.undo_controller import UndoController
from rubricator.app.session.word_marker import WordMarker
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.worker import Worker
from rubricator.core.discovery.topic_draft import Scope
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.deciders import UNTOUCHED, Status, status_of
from rubricator.core.domain.documents import Document
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.questions import Question
from rubricator.core.evaluation.explaining import ModelChoice
from rubricator.core.inference.zero_shot import NameMatcher
from rubricator.core.project import Project
from rubricator.core.review.batches import BatchSource
from rubricator.core.review.queues import Queue, QueueKind
from rubricator.core.store.models import ModelInfo
from rubricator.core.store.setting_names import UI_STATE
from rubricator.core.team.sharing import SHARE_OF
from rubricator.core.util.errors import RubricatorError

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Session(QObject):
    changed = Signal(object)  # a ChangeSet, once every controller has followed it
    rows_changed = Signal(object)  # the ids of documents whose answers or scores changed, or None if any may have
    model_status_changed = Signal()  # of the active model, its encoder, its scoring or the next one's training
    status_message = Signal(str)
    question_wanted = Signal(int)  # the id of another, which needs a session of its own
    failed = Signal(object)

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        """If it fails, it leaves no thread running."""
        super().__init__(parent)
        self.project = project
        self.single_label = project.single_label
        self.share_of: str | None = project.setting(SHARE_OF)
        self._documents_indexed = 0
        ui_state: dict[str, Any] = project.setting(UI_STATE) or {}
        with ExitStack() as parts:
            self._build(ui_state, parts)
            self.encoder.load()  # first, so that the page in front waits for the model
            self._connect()
            self.review.resume(project.setting("current_document"))
            self._follow_blindness(afresh=self.is_blind and not ui_state.get("blind"))
            self._follow_counts()
            self.scoring.pause(bool(ui_state.get("paused")))
            self.model_loader.load()
            self._parts = parts.pop_all()
        _log.info("Opened a project with %d documents and %d labels", self.state.counts.documents, len(self.tree))

    def _build(self, ui_state: dict[str, Any], parts: ExitStack) -> None:
        """The parts that have a thread are closed in the opposite order."""
        project, keep = self.project, parts.enter_context
        self.writes = writes = keep(closing(WriteQueue(project, self)))
        self.imports = keep(closing(ImportController(project, writes, self)))
        self.auto_backup = keep(closing(AutoBackup(project, self.imports, self)))
        self.gpu_notice = keep(closing(GpuNotice(self)))
        self.encoder = keep(closing(EncoderLoader(project, self)))
        self.scoring = keep(closing(ScoringController(project, writes, self.encoder, self)))
        self.training = keep(closing(TrainingController(project, writes, self.encoder, self)))
        self.insight_runner = keep(closing(InsightRunner(project, self.encoder, self)))
        self.browser = keep(closing(BrowseController(project, ui_state.get("filter", {}), self)))
        answered = writes.state.counts.reviewed + writes.state.counts.skipped
        self._prepared = prepared = keep(closing(PreparedDocuments(project, self)))
        self.queue = keep(closing(DocumentQueue(project, ui_state.get("queue", {}), answered, prepared, self)))
        writes.read_with_edit = lambda changes: prepared.read_with_edit(changes, self.queue.listed_ids())
        self._reader = keep(closing(Worker("reader", self)))
        self.discovery = keep(closing(DiscoveryController(project, writes, self.encoder, self)))
        self.batches = keep(closing(BatchController(project, writes, self.encoder, self)))
        self.finish = keep(
            closing(FinishController(project, writes, self.scoring, self._reader, lambda: self._is_machine_busy, self))
        )
        self.results = keep(closing(ResultsController(project, writes, self.scoring, self)))
        self.screening = keep(closing(ScreeningController(project, writes, self)))
        self.non_answers = keep(closing(NonAnswerController(project, self)))
        self.sentiment_runner = keep(closing(SentimentRunner(project, self.encoder, self)))
        self.navigation = Navigation(ui_state, self)
        if not self.tree:
            self.navigation.page = Page.DISCOVER
        self.guide = Guide(
            project, ui_state.get("guide", {}), writes, self.navigation, self.finish, self.non_answers, self._reader
        )
        self.suggester = Suggester(project, writes, self.scoring.inference, self)
        self.candidates = NewLabelCandidates(project, writes, self.suggester, self)
        self.model_loader = loader = ModelLoader(project, writes, self.encoder, self.scoring, self.training)
        self.review = ReviewController(
            project, writes, self.queue, self.suggester, prepared, lambda: loader.will_suggest, self
        )
        self.sentiments = SentimentController(
            project, writes, self.review, self.queue, self.sentiment_runner, self._reader
        )
        self.shading = keep(closing(ReviewShading(project, self.review, self.navigation, self.insight_runner, self)))
        self.words = WordMarker(project, writes, self.review, self)
        self.labels = LabelEditor(project, writes, self.review, self.candidates)
        self.history = UndoController(
            project, writes, self.navigation, self.review, self.queue, self.batches, self.discovery, self.browser
        )

    def _connect(self) -> None:
        speaking = (self.training, self.review, self.discovery, self.batches, self.finish, self.history)
        silent = (self.writes, self.auto_backup, self.imports, self.scoring, self.browser, self.queue, self.results)
        for part in (*speaking, *silent, self.screening, self.sentiments, self.sentiment_runner, self.shading):
            part.failed.connect(self.failed)
        for source in (*speaking, self.words, self.labels, self.encoder, self.sentiments):
            source.status_message.connect(self.status_message)
        self.writes.changed.connect(self._follow)
        self.navigation.changed.connect(self._refresh_browser)
        for watched in (self.navigation, self.imports, self.discovery, self.batches):
            watched.changed.connect(self._keep_page_up)
        for changed in (self.changed, self.model_status_changed):
            changed.connect(self._keep_page_up)
        self.scoring.more_embedded.connect(self._follow_embeddings)
        self.discovery.made_labels.connect(self.training.learn_labels_now)
        self.batches.confirmed.connect(self._batch_confirmed)
        self.imports.changed.connect(lambda: self.scoring.hold_backlog(self.imports, self.imports.is_running))
        self.review.corrected.connect(self.training.corrected)
        self.model_loader.loaded.connect(self._follow_loaded_model)
        self.model_loader.encoder_ready.connect(self._follow_encoder)
        for reporter in (self.model_loader, self.encoder, self.gpu_notice, self.scoring):
            reporter.changed.connect(self.model_status_changed)
        self.scoring.inference.scored.connect(self._scored)
        self.scoring.inference.stored.connect(self.rows_changed)
        self.suggester.names_ready.connect(self._use_names)
        self.labels.was_split.connect(self._follow_split)
        self.sentiment_runner.advanced.connect(self._follow_sentiments)

    @property
    def state(self) -> ProjectState:
        return self.writes.state

    @property
    def tree(self) -> LabelTree:
        return self.state.tree

    @property
    def question(self) -> Question:
        """The first, for the moment in which this one has been removed."""
        every = self.state.questions
        return next((each for each in every if each.id == self.project.question_id), every[0])

    @property
    def has_several_questions(self) -> bool:
        return len(self.state.questions) > 1

    @property
    def model(self) -> ModelInfo | None:
        return self.state.model

    @property
    def is_blind(self) -> bool:
        return self.state.is_blind

    @property
    def label_in_view(self) -> int | None:
        """Whose guideline the page in front is about."""
        sheet = self.batches.sheet
        shown = (
            (sheet.shaded_label(self.batches.row) if sheet else None)
            if self.navigation.page is Page.BATCH
            else self.review.selected_label
        )
        return shown if shown in self.tree else None

    @property
    def _is_machine_busy(self) -> bool:
        return self.training.is_training or self.imports.is_running or self.encoder.is_loading

    def set_blind(self, is_blind: bool) -> None:
        said = f"Blind mode is {'on' if is_blind else 'off'}."
        self.writes.submit(
            lambda _: self.project.set_setting("blind", is_blind), lambda _: self.status_message.emit(said)
        )

    def open_document(self, document_id: int) -> None:
        self.review.open(document_id)
        self.navigation.show(Page.REVIEW)

    def browse(self, wanted: Filter, held_out: HeldOutSuggestions | None = None) -> None:
        if wanted.like:
            self.scoring.inference.prefer([wanted.like])
        self.browser.use(wanted)
        self.browser.show_held_out(held_out)
        self.navigation.show(Page.BROWSE)

    def explain(self) -> None:
        """The document that the page in front is about."""
        page, held_out, sheet = self.navigation.page, self.browser.held_out, self.batches.sheet
        explained = self.navigation.explained
        if page is Page.BROWSE and self.browser.selected_count:
            models = tuple(ModelChoice(each, held_out=True) for each in (held_out.models if held_out else ()))
            explained = Explained(self.browser.selected_ids()[0], models, held_out.label_ids if held_out else ())
        elif page is Page.BATCH and sheet:
            explained = Explained(sheet.documents[self.batches.row].id)
        elif page is Page.REVIEW and self.review.document:
            explained = Explained(self.review.document.id)
        self.navigation.explain(explained)

    def discover(self, scope: Scope) -> None:
        self.discovery.find(scope)
        self.navigation.show(Page.DISCOVER)

    def review_in_batches(self, source: BatchSource) -> None:
        self.batches.choose(source)
        self.navigation.show(Page.BATCH)

    def read(self, query: Callable[[], T], done: Callable[[T], object]) -> None:
        """For a read that may be too slow for the GUI thread."""
        self._reader.submit(lambda _: query(), done, self.failed.emit)

    def work_through(self, queue: Queue) -> None:
        self.queue.choose(Queue() if self.is_blind and queue.shows_model else queue)
        self.navigation.show(Page.REVIEW)

    def status_of(self, document: Document) -> Status:
        tree, review = self.tree, document.review
        if not all(each in tree for each in document.labels | document.machine_labels):  # the tree is about to follow
            return Status.READ if review else UNTOUCHED
        return status_of(review, document.machine, tree, self.single_label)

    def finish_writing(self) -> bool:
        """Before closing. If it returns False, a failure has been reported, and the session should stay open."""
        if not self.writes.drain():
            return False
        stopped = self.imports.stop()
        return self.writes.drain() and stopped

    def close(self) -> None:
        ui_state = self.navigation.as_json() | {
            "filter": asdict(self.browser.filter),
            "queue": self.queue.as_json(),
            "guide": self.guide.as_json(),
            "blind": self.is_blind,
            "paused": self.scoring.is_paused,
        }
        with closing(self.project), suppress(RubricatorError):  # only a convenience
            self._parts.close()
            self.project.set_setting(UI_STATE, ui_state)
            self.project.set_setting("current_document", self.queue.current)

    def _follow(self, changes: ChangeSet, already_shown: int | None, reading: Reading | None) -> None:
        self._prepared.follow(changes, reading)
        if changes.questions:
            self.review.follow_questions()
        if changes.labels:
            self.suggester.follow_tree()
            self.review.follow_tree()
            self.candidates.follow_tree()
            self._leave_discover_if_labels_came()  # before anything below sets Discover to work
        if changes.settings and self.is_blind != self.browser.is_blind:
            self._follow_blindness(afresh=True)
        if changes.models:
            self.model_loader.follow_model()
        if self._concerns_the_queue(changes, already_shown):
            self.review.reload(keep_ticks=changes.labels)
            self._refresh_browser()
        self._follow_counts()
        if changes.context:
            self.training.follow_context()
        self.training.train_if_due()
        self.discovery.follow(changes)
        self.batches.follow(changes)
        self.imports.follow(changes)
        self.finish.follow(changes)
        self.screening.follow(changes)
        self.sentiments.follow(changes)
        self.guide.follow(changes)
        self.results.is_stale |= bool(changes)
        every_row = changes.labels or changes.many_documents or changes.settings
        self.rows_changed.emit(None if every_row else list(changes.documents))
        self.changed.emit(changes)
        if changes.models:
            self.model_status_changed.emit()
        if self.question.id != self.project.question_id:
            self.question_wanted.emit(self.question.id)

    def _leave_discover_if_labels_came(self) -> None:
        """A new project opens on Discover before its file is read, and that file may bring labels."""
        is_unused = not (self.discovery.draft or self.discovery.is_busy) and self.discovery.scope == Scope()
        if self.tree and is_unused and self.navigation.page is Page.DISCOVER:
            self.navigation.show(Page.REVIEW)

    def _keep_page_up(self) -> None:
        """Discover, Batch and Results work only while they are in front. The backlog would repeat or slow that work."""
        if self.navigation.page is Page.DISCOVER and not self.imports.is_running and self.state.counts.documents:
            self.discovery.keep_up(self.scoring.embedded)
        if self.navigation.page is Page.BATCH and self.batches.is_stale and not self.model_loader.awaits_model:
            self.batches.plan(self.model if self.scoring.is_working else None)
        if self.navigation.page is Page.RESULTS and self.results.is_stale and not self.imports.is_running:
            self.results.count()
        is_searching = self.navigation.page is Page.REVIEW and self.queue.spec.kind == QueueKind.LABEL
        if is_searching:
            self.screening.choose(self.queue.spec.label_id)
        self.screening.set_shown(is_searching or self.navigation.shows_insight("search"))
        self.finish.keep_up()
        self.scoring.hold_backlog(self.discovery, self.discovery.is_busy or self.discovery.is_mapping)
        self.sentiment_runner.follow(
            is_on=self.state.has_sentiment and not self.is_blind,
            is_held=self.scoring.is_paused or self.imports.is_running,
        )

    def _follow_sentiments(self) -> None:
        self.results.is_stale = True
        self._keep_page_up()

    def _batch_confirmed(self, answers: int, exceptions: int) -> None:
        self.review.pace.answered(count=answers)
        self.training.corrected(exceptions)

    def _follow_embeddings(self) -> None:
        if self.browser.filter.like and self.browser.selected_count < 2:
            self._refresh_browser()
        self._keep_page_up()

    def _concerns_the_queue(self, changes: ChangeSet, already_shown: int | None) -> bool:
        """While an import runs, planning the queue anew for each batch would keep the person waiting."""
        importing = self.imports.is_running
        follows_additions = not (self.queue.upcoming and (importing or changes.outside))
        return (
            bool(changes.documents - {already_shown})
            or (changes.many_documents and not importing)
            or (changes.added_documents and follows_additions)
        )

    def _follow_loaded_model(self) -> None:
        self.suggester.follow_model(from_next_document=self.training.is_in_background)
        self.queue.follow_model()
        self.review.follow_model()

    def _follow_encoder(self) -> None:
        self.results.is_stale = True  # it can score now
        self.sentiment_runner.follow_encoder()
        self.finish.follow_scores()

    def _follow_split(self, label_id: int) -> None:
        self.training.learn_labels_now()
        if not self.is_blind:
            self.review_in_batches(BatchSource(label_id))

    def _use_names(self, names: NameMatcher | None) -> None:
        self.queue.use_names(names)
        self.candidates.use_names(names)

    def _follow_blindness(self, *, afresh: bool) -> None:
        """With `afresh`, what is on screen or next in line was made in the other mode."""
        spec = self.queue.spec
        self.browser.set_blind(self.is_blind)
        if self.is_blind:
            self.candidates.dismiss()
            self.batches.drop()
            self.navigation.insight = BLIND_INSIGHT
            if self.navigation.page in MODEL_PAGES:
                self.navigation.page = Page.REVIEW
        if afresh:
            self.review.start_afresh()
            if self.is_blind and (spec.shows_model or spec.is_detour or spec.kind == QueueKind.MIXED):
                self.queue.choose(Queue())
            else:
                self.queue.replan()
        self.navigation.changed.emit()

    def _refresh_browser(self) -> None:
        if self.navigation.page is Page.BROWSE:
            self.browser.refresh()

    def _scored(self, document_ids: list[int], count: int) -> None:
        finished = self.scoring.scored < count == self.state.counts.documents
        self.scoring.follow_scored(count)
        self.queue.scored(count, self.state.counts.documents)
        self.batches.follow_scored(count, finished=finished)
        (self.finish.follow_scores if finished else self.finish.keep_up)()
        self.rows_changed.emit(document_ids)
        if document_ids:
            self.sentiment_runner.walk_again()
        if finished and self.browser.selected_count < 2:
            self._refresh_browser()

    def _follow_counts(self) -> None:
        documents = self.state.counts.documents
        if documents != self._documents_indexed and not self.imports.is_running:
            self._documents_indexed = documents
            self.browser.keep_up()
            if not self.share_of:  # whoever handed it out decides that
                self.non_answers.look()
            self.scoring.inference.restart_backlog()
        self.encoder.follow_count(documents)
