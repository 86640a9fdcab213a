"""The model side of a session: getting the encoder, training, and handing each new model to the inference thread."""

from PySide6.QtCore import QObject, Signal

from rubricator.app.scoring_thread import ScoringThread
from rubricator.app.worker import Task, Worker
from rubricator.core.errors import Cancelled, RubricatorError
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import encoder_reference, fetch_encoder
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, Step
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.job import TrainOptions
from rubricator.core.training.process import TrainerProcess
from rubricator.core.training.retrain import retrain

_CLOSING_PATIENCE = 3.0  # a stalled download cannot be interrupted, and must not hold the window


class Learner(QObject):
    changed = Signal()
    model_changed = Signal()
    training_started = Signal()
    training_stepped = Signal(object)
    failed = Signal(object)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.model = project.models.active()
        self.device: str | None = None  # None until the encoder is loaded
        self.download: Step | None = None
        self.encoder_problem = ""
        self.model_problem = ""
        self.training_outcome = ""
        self.scoring = ScoringThread(project, self)
        self.scoring.failed.connect(self._scoring_failed)
        self._project = project
        self._cache: StateCache | None = None
        self._trainer = TrainerProcess()
        self._worker = Worker("learner", self)
        self._loading: Task | None = None
        self._training: Task | None = None
        self._label_ids: frozenset[int] = frozenset()
        self._has_documents = self._has_examples = False
        self._tried: frozenset[int] | None = None

    @property
    def is_training(self) -> bool:
        return self._training is not None

    @property
    def can_train(self) -> bool:
        return bool(self._cache and self._label_ids and not self.is_training)

    @property
    def will_suggest(self) -> bool:
        """Whether a document with no suggestion yet is about to get one."""
        working = self.model and self._cache and not self.model_problem
        return bool(self._label_ids and (working or self._loading or self._training))

    def load_encoder(self, folder: str | None = None) -> None:
        """With a folder, the project switches to the encoder there if it loads."""

        def load(progress: Progress) -> StateCache:
            reference = encoder_reference(folder) if folder else self._project.encoder
            encoder = Encoder(fetch_encoder(reference, progress))
            if folder:
                self._project.set_setting("encoder", reference)
            self._trainer.start()
            return StateCache(self._project.cache_folder, encoder)

        self.encoder_problem = ""
        self._loading = self._worker.submit(load, self._encoder_loaded, self._encoder_failed, self._downloading)
        self.changed.emit()

    def cancel_download(self) -> None:
        if self._loading:
            self._loading.cancel()

    def follow(self, tree: LabelTree, *, has_documents: bool, has_examples: bool) -> None:
        """Trains unasked when the model does not know the project's labels."""
        self._label_ids = frozenset(label.id for label in tree)
        self._has_documents, self._has_examples = has_documents, has_examples
        self._train_if_labels_are_new()

    def train(self, options: TrainOptions | None = None) -> None:
        if not self.can_train:
            return
        chosen = options or TrainOptions(head=self.model.head if self.model else None)
        self._tried = None if chosen.names_only else self._label_ids
        self._training = self._worker.submit(
            lambda progress: retrain(self._project, self._trainer, chosen, progress),
            lambda model: self._trained(model, then_examples=chosen.names_only),
            self._training_failed,
            self.training_stepped.emit,
        )
        self.scoring.pause_backlog(True)  # two busy cores would only slow each other
        self.training_started.emit()
        self.changed.emit()

    def cancel_training(self) -> None:
        if self._training:
            self._training.cancel()

    def close(self) -> None:
        self._worker.close(_CLOSING_PATIENCE if self.download else None)
        self.scoring.close()
        self._trainer.close()

    def _train_if_labels_are_new(self) -> None:
        known = frozenset(self.model.label_ids) if self.model else None
        if self._has_documents and self._label_ids not in (known, self._tried):
            self.train(None if self.model else TrainOptions(names_only=True))

    def _downloading(self, step: Step) -> None:
        self.download = step
        self.changed.emit()

    def _encoder_loaded(self, cache: StateCache) -> None:
        self._loading = self.download = None
        self._cache, self.device = cache, cache.encoder.device
        self._hand_over()
        self._train_if_labels_are_new()
        self.changed.emit()

    def _encoder_failed(self, error: Exception) -> None:
        self._loading = self.download = None
        self.encoder_problem = "The encoder's download was cancelled." if isinstance(error, Cancelled) else str(error)
        self.changed.emit()

    def _trained(self, model: ModelInfo, *, then_examples: bool) -> None:
        self.model = model
        self._hand_over()
        self._end_training("The new model is in use.")
        if then_examples and self._has_examples:
            self.train()
        self._train_if_labels_are_new()

    def _training_failed(self, error: Exception) -> None:
        self._tried = self._label_ids
        self._end_training("Cancelled." if isinstance(error, Cancelled) else "Training failed.")
        if not isinstance(error, Cancelled):
            self.failed.emit(error)

    def _end_training(self, outcome: str) -> None:
        self._training, self.training_outcome = None, outcome
        self.scoring.pause_backlog(False)
        self.changed.emit()

    def _hand_over(self) -> None:
        if self.model and self._cache:
            self.model_problem = ""
            self.scoring.use(self.model, self._cache)
            self.model_changed.emit()

    def _scoring_failed(self, error: Exception) -> None:
        self.model_problem = str(error)
        self.changed.emit()
        if not isinstance(error, RubricatorError):
            self.failed.emit(error)
