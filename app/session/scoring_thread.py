"""The inference thread: the visible document first, then the next few, then the backlog.

Until there is a model, the backlog is only embedded.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from rubricator.app.threads.gui_priority import yield_to_gui
from rubricator.app.threads.worker import MainThreadInvoker
from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.encoder import Encoder
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.scoring.scorer import Scorer
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.log import log_failure
from rubricator.core.util.priority import encoding_priority

_STEP_SECONDS = 0.15  # the longest that the backlog should keep the visible document waiting
_LARGEST_STEP = 128
_MOST_IN_VIEW = 100
_log = logging.getLogger(__name__)


class ScoringThread(QObject):
    predicted = Signal(int, object)  # a document that was asked for, and its Prediction
    scored = Signal(object, int)  # document ids, and how many now have a score from the active model
    embedded = Signal(int)  # how many documents are, while there is no model
    stored = Signal(object)  # its id, once that suggestion is in the store
    named = Signal(str, object)  # a model's id, and a NameMatcher from its encoder if that has one
    loaded = Signal(object)  # the Scorer
    failed = Signal(object)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._invoker = MainThreadInvoker(self)
        self._changed = threading.Condition()
        self._to_load: tuple[ModelInfo, Callable[[], Encoder]] | None = None
        self._embedder: Embedder | None = None
        self._wanted: list[int] = []
        self._tree_to_name: LabelTree | None = None
        self._in_view: list[int] = []
        self._cursor: int | None = None  # the backlog goes on after this id; None once it is done
        self._recount = False
        self._paused = False
        self._cache_may_overflow = False
        self._closing = False
        # The rest belongs to the thread.
        self._scorer: Scorer | None = None
        self._step = 1
        self._count = 0
        self._thread = threading.Thread(target=self._loop, name="inference", daemon=True)
        self._thread.start()

    def use(self, model: ModelInfo, shared_encoder: Callable[[], Encoder]) -> None:
        with self._changed:
            self._to_load, self._cache_may_overflow, self._embedder = (model, shared_encoder), True, None
            self._changed.notify()

    def embed_with(self, encoder: Encoder) -> None:
        with self._changed:
            self._embedder = Embedder(self._project, encoder)
        self.restart_backlog()

    def want(self, document_ids: Sequence[int]) -> None:
        with self._changed:
            self._wanted = list(document_ids)
            self._changed.notify()

    def want_names(self, tree: LabelTree) -> None:
        with self._changed:
            self._tree_to_name = tree
            self._changed.notify()

    def prefer(self, document_ids: Sequence[int]) -> None:
        """Rows that are in view go to the head of the backlog."""
        with self._changed:
            self._in_view = [*document_ids, *self._in_view][:_MOST_IN_VIEW]

    def restart_backlog(self) -> None:
        with self._changed:
            self._cursor, self._recount = 0, True
            self._changed.notify()

    def pause_backlog(self, paused: bool) -> None:
        with self._changed:
            self._paused = paused
            self._changed.notify()

    def fit_cache(self) -> None:
        with self._changed:
            self._cache_may_overflow = True
            self._changed.notify()

    def close(self) -> None:
        self._invoker.close()
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join()

    def _has_work(self) -> bool:
        backlog = self._cursor is not None and not self._paused
        for_scorer = self._wanted or self._tree_to_name is not None or self._cache_may_overflow or backlog
        return self._closing or bool(self._to_load or (self._scorer and for_scorer) or (self._embedder and backlog))

    def _loop(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(self._has_work)
                if self._closing:
                    return
                to_load, self._to_load, embedder = self._to_load, None, self._embedder
                wanted = self._wanted.pop(0) if self._wanted and not (to_load or embedder) else None
                tree = None if to_load or embedder or wanted else self._tree_to_name
                if tree is not None:
                    self._tree_to_name = None
            try:
                if to_load:
                    with encoding_priority(low=True):
                        self._scorer = Scorer(self._project, *to_load)
                    self._invoker.post(self.loaded.emit, self._scorer)
                elif embedder:
                    self._embed_backlog(embedder)
                elif self._scorer and wanted:
                    self._answer(self._scorer, wanted)
                elif self._scorer and tree is not None:
                    self._invoker.post(self.named.emit, self._scorer.model.id, self._scorer.name_matcher(tree))
                elif self._scorer and self._cache_may_overflow:
                    self._cache_may_overflow = False
                    self._scorer.fit_cache(partial(self._between_steps, self._scorer))
                elif self._scorer:
                    self._score_backlog(self._scorer)
            except Exception as error:
                log_failure(_log, "Scoring", error)
                self._scorer = self._embedder = None
                self._invoker.post(self.failed.emit, error)

    def _answer(self, scorer: Scorer, document_id: int) -> None:
        """The window need not wait for the store, whose turn may be an import's."""
        yield_to_gui()
        with encoding_priority(low=False):  # it may be called between the backlog's steps
            predictions = scorer.explain(document_id)
        for prediction in predictions.values():
            self._invoker.post(self.predicted.emit, document_id, prediction)
        yield_to_gui()
        scorer.store(predictions)
        self._invoker.post(self.stored.emit, [document_id])

    def _between_steps(self, scorer: Scorer, _step: object) -> None:
        """Of work that can stop for the documents that the window wants."""
        yield_to_gui()
        with self._changed:
            wanted, self._wanted = ([], self._wanted) if self._to_load else (self._wanted, [])
        for document_id in wanted:
            self._answer(scorer, document_id)

    def _score_backlog(self, scorer: Scorer) -> None:
        models, model_id = self._project.models, scorer.model.id

        def score(ids: list[int]) -> None:
            with encoding_priority(low=True):
                predictions = scorer.predict(ids, partial(self._between_steps, scorer), attention=False)
            yield_to_gui()
            scorer.store(predictions)

        ids = self._step_through(
            partial(models.unscored, model_id),
            partial(models.unscored_among, model_id),
            score,
            partial(models.count_scored, model_id),
        )
        self._invoker.post(self.scored.emit, ids, self._count)

    def _embed_backlog(self, embedder: Embedder) -> None:
        vectors, fingerprint = self._project.vectors, embedder.encoder.fingerprint

        def embed(ids: list[int]) -> None:
            with encoding_priority(low=True):
                embedder.embed(ids, lambda _: yield_to_gui())

        def missing_among(ids: list[int]) -> list[int]:
            return sorted(self._project.documents.states(ids).keys() - vectors.many(ids, fingerprint).keys())

        self._step_through(
            partial(vectors.missing, fingerprint), missing_among, embed, partial(vectors.count, fingerprint)
        )
        self._invoker.post(self.embedded.emit, self._count)

    def _step_through(
        self,
        waiting: Callable[..., list[int]],
        waiting_among: Callable[[list[int]], list[int]],
        work: Callable[[list[int]], object],
        count_done: Callable[[], int],
    ) -> list[int]:
        """Works on the backlog's next documents, and returns them."""
        yield_to_gui()
        with self._changed:
            cursor, recount, self._recount = self._cursor or 0, self._recount, False
            in_view = self._in_view
        started = time.monotonic()
        first = waiting_among(in_view)[: self._step] if in_view else []
        work(ids := first or waiting(after=cursor, limit=self._step))
        quick = time.monotonic() - started < _STEP_SECONDS
        self._step = min(self._step * 5 // 4 + 1, _LARGEST_STEP) if quick else self._step * 2 // 3 + 1
        self._count = count_done() if recount or not ids else self._count + len(ids)
        with self._changed:
            if not first and in_view is self._in_view:
                self._in_view = []
            if not self._recount and not first:
                self._cursor = ids[-1] if ids else 0 if cursor else None
        return ids
