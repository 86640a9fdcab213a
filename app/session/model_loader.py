"""Loading the active model whenever it, its encoder or the device changes."""

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.session.scoring_controller import ScoringController
from rubricator.app.session.training_controller import TrainingController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.core.project import Project


class ModelLoader(QObject):
    loaded = Signal()  # the inference thread was given a model
    encoder_ready = Signal()
    changed = Signal()

    def __init__(
        self,
        project: Project,
        writes: WriteQueue,
        encoder: EncoderLoader,
        scoring: ScoringController,
        training: TrainingController,
    ) -> None:
        super().__init__(writes)
        self._project, self._writes = project, writes
        self._encoder, self._scoring, self._training = encoder, scoring, training
        encoder.loaded.connect(self._follow_encoder)
        training.changed.connect(self._follow_training)
        training.device_changed.connect(self._follow_device)

    @property
    def will_suggest(self) -> bool:
        """Whether a document with no suggestion yet is about to get one."""
        is_coming = self._encoder.is_loading or self._training.is_training
        return bool(self._writes.state.tree and (self._scoring.is_working or is_coming))

    @property
    def awaits_model(self) -> bool:
        """Whether a model that knows more of the labels is about to come, and is worth waiting for."""
        state = self._writes.state
        lacks_labels = not state.model or state.tree.newest_id > max(state.model.label_ids)
        training = self._training.is_training and not self._training.is_in_background
        return self._encoder.is_loading or (training and lacks_labels)

    def load(self) -> None:
        if self._scoring.can_run:
            self._scoring.load_model()
            self.loaded.emit()
            self.changed.emit()

    def try_again(self) -> None:
        self.load()
        self._embed_if_no_model()

    def follow_model(self) -> None:
        if (model := self._writes.state.model) and model.id != self._scoring.loaded_id:
            if model.has_own_encoder or self._encoder.reference == self._project.encoder:
                self.load()
            elif not self._encoder.is_loading:
                self._encoder.load()

    def _embed_if_no_model(self) -> None:
        if self._encoder.current and not self._writes.state.model:
            self._scoring.embed_without_model()

    def _follow_encoder(self, is_another: bool) -> None:
        if not is_another and (model := self._writes.state.model) and not model.has_own_encoder:
            self.load()
        self._training.encoder_loaded(is_another=is_another)
        self.encoder_ready.emit()
        self._embed_if_no_model()

    def _follow_device(self) -> None:
        self._encoder.load()
        if (model := self._writes.state.model) and model.has_own_encoder:
            self.load()

    def _follow_training(self) -> None:
        self._scoring.hold_backlog(self._training, self._training.is_training)
        if not self._training.is_training and self._encoder.current:
            self.follow_model()  # which says so, if training failed and the model does not fit a new encoder
        self.changed.emit()
