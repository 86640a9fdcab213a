"""Keeping the inference thread at work with the active model, and knowing why it is not."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.session.scoring_thread import ScoringThread
from rubricator.app.session.write_queue import WriteQueue
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import Score, Scorer, score_backlog
from rubricator.core.util.errors import is_expected
from rubricator.core.util.priority import encoding_priority
from rubricator.core.util.progress import Progress

_FEWEST_NEW = 200


class ScoringController(QObject):
    changed = Signal()
    more_embedded = Signal()  # enough more documents that what is drawn from their embeddings is out of date
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, encoder: EncoderLoader, parent: QObject) -> None:
        super().__init__(parent)
        self.loaded_id: str | None = None  # the model that the inference thread was last given
        self.scored = 0  # documents, by that model
        self.embedded = 0  # documents, at the least
        self.embedded_when_announced = 0
        self.problem: Exception | None = None
        self.is_paused = False  # by the person
        self._project, self._writes, self._encoder = project, writes, encoder
        self._scorer: Scorer | None = None
        self._holders: set[object] = set()
        self.inference = ScoringThread(project, self)
        self.inference.loaded.connect(self._loaded)
        self.inference.embedded.connect(self._embedded)
        self.inference.failed.connect(self._failed)

    @property
    def device(self) -> str | None:
        """That the app infers on, once that is known."""
        scorer, encoder = self._scorer, self._encoder.current
        return scorer.device if scorer else encoder.device if encoder else None

    @property
    def can_run(self) -> bool:
        model = self._writes.state.model
        return bool(model and (model.has_own_encoder or self._encoder.current))

    @property
    def is_working(self) -> bool:
        """The active model can run, and has not failed."""
        return self.can_run and not self.problem

    def load_model(self) -> None:
        """The active one, which must be able to run."""
        model = self._writes.state.model
        assert model
        self.loaded_id, self.scored, self.problem = model.id, 0, None
        self.inference.use(model, self._encoder.require)
        self.inference.restart_backlog()

    def embed_without_model(self) -> None:
        self.problem = None
        self.inference.embed_with(self._encoder.require())

    def follow_scored(self, count: int) -> None:
        self.scored = count
        self._announce(max(count, min(self.embedded, self._writes.state.counts.documents)))

    def hold_backlog(self, holder: object, held: bool) -> None:
        """For other heavy work, which scoring would only slow down."""
        if held == (holder in self._holders):
            return
        (self._holders.add if held else self._holders.discard)(holder)
        self.inference.pause_backlog(bool(self._holders))
        if not held and self.loaded_id is None:
            self.inference.restart_backlog()  # which counts what that work has embedded

    def scoring_aside(self, progress: Progress, question: Project | None = None) -> Score:
        """For another thread, which needs some documents' scores before the backlog has come to them."""
        project = question or self._project

        def score(document_ids: Sequence[int], seconds: float) -> None:
            if project.models.active() and not self.is_paused and (question or self.is_working):
                is_shared = not question or question.encoder == self._encoder.reference  # each question has its own
                encoder = self._encoder.require if is_shared else None
                with encoding_priority(low=True):
                    score_backlog(project, progress, document_ids, seconds=seconds, encoder=encoder)

        return score

    def pause(self, paused: bool) -> None:
        self.is_paused = paused
        self.hold_backlog(self, paused)
        self.changed.emit()

    def close(self) -> None:
        self.inference.close()

    def _embedded(self, count: int) -> None:
        self._announce(count)
        self.changed.emit()

    def _announce(self, embedded: int) -> None:
        self.embedded, before = embedded, self.embedded_when_announced
        if embedded >= 2 * before + _FEWEST_NEW or before != embedded >= self._writes.state.counts.documents:
            self.embedded_when_announced = embedded
            self.more_embedded.emit()

    def _loaded(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self.problem = error
        self.changed.emit()
        if not is_expected(error):
            self.failed.emit(error)
