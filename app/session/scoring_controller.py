"""Keeping the inference thread at work with the active model, and knowing why it is not."""

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.session.scoring_thread import ScoringThread
from rubricator.app.session.write_queue import WriteQueue
from rubricator.core.errors import is_expected
from rubricator.core.project import Project


class ScoringController(QObject):
    changed = Signal()
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, encoder: EncoderLoader, parent: QObject) -> None:
        super().__init__(parent)
        self.loaded_id: str | None = None  # the model that the inference thread was last given
        self.scored = 0  # documents, by that model
        self.problem: Exception | None = None
        self.is_paused = False  # by the person
        self._writes, self._encoder = writes, encoder
        self._device: str | None = None
        self._holders: set[object] = set()
        self.inference = ScoringThread(project, self)
        self.inference.loaded.connect(self._loaded)
        self.inference.failed.connect(self._failed)

    @property
    def device(self) -> str | None:
        """That the app infers on, once that is known."""
        return self._device or (self._encoder.current.device if self._encoder.current else None)

    @property
    def can_run(self) -> bool:
        model = self._writes.state.model
        return bool(model and (model.has_own_encoder or self._encoder.current))

    def load_model(self) -> None:
        """The active one, which must be able to run."""
        model = self._writes.state.model
        assert model
        self.loaded_id, self.scored, self.problem = model.id, 0, None
        self.inference.use(model, self._encoder.require)
        self.inference.restart_backlog()

    def hold_backlog(self, holder: object, held: bool) -> None:
        """For other heavy work, which scoring would only slow down."""
        (self._holders.add if held else self._holders.discard)(holder)
        self.inference.pause_backlog(bool(self._holders))

    def pause(self, paused: bool) -> None:
        self.is_paused = paused
        self.hold_backlog(self, paused)
        self.changed.emit()

    def close(self) -> None:
        self.inference.close()

    def _loaded(self, device: str) -> None:
        self._device = device
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self.problem = error
        self.changed.emit()
        if not is_expected(error):
            self.failed.emit(error)
