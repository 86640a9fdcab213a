"""The model side of a session: training, and handing each new model to the inference thread."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from rubricator.app.encoder_loader import EncoderLoader
from rubricator.app.scoring_thread import ScoringThread
from rubricator.app.worker import Task, Worker
from rubricator.core.errors import Cancelled, RubricatorError
from rubricator.core.labels import LabelTree
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.store.queries import Counts
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.process import TrainerProcess
from rubricator.core.training.retrain import retrain

_CLOSING_PATIENCE = 6.0  # for the trainer to write its checkpoint; a stalled download is not waited out


class Learner(QObject):
    changed = Signal()
    model_changed = Signal()
    training_started = Signal()
    training_stepped = Signal(object)
    failed = Signal(object)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.model = project.models.active()
        # The recipe is not carried over, so that nobody starts an hour's training by habit.
        self.options = TrainOptions(head=self.model.head if self.model else None)
        self.device: str | None = None  # that the app infers on, once that is known
        self.model_problem = ""
        self.training_outcome = ""
        self.encoder = EncoderLoader(project, self)
        self.scoring = ScoringThread(project, self)
        self._project = project
        self._trainer = TrainerProcess()
        self._worker = Worker("learner", self)
        self._training: Task | None = None
        self._label_ids: frozenset[int] = frozenset()
        self._counts = Counts()
        self._tried: frozenset[int] | None = None
        self._handed_over = False
        self.encoder.changed.connect(self.changed)
        self.encoder.loaded.connect(self._encoder_loaded)
        self.scoring.loaded.connect(self._model_loaded)
        self.scoring.failed.connect(self._scoring_failed)

    @property
    def is_training(self) -> bool:
        return self._training is not None

    @property
    def can_train(self) -> bool:
        return self._can_train(self.options)

    @property
    def will_suggest(self) -> bool:
        """Whether a document with no suggestion yet is about to get one."""
        working = self._model_can_run and not self.model_problem
        return bool(self._label_ids and (working or self.encoder.is_loading or self._training))

    @property
    def _has_own_encoder(self) -> bool:
        return self.model is not None and self.model.recipe != "quick"

    @property
    def _model_can_run(self) -> bool:
        return bool(self.model and (self._has_own_encoder or self.encoder.current))

    def start(self) -> None:
        self._hand_over()
        self.encoder.load()

    def choose(self, options: TrainOptions) -> None:
        self.options = options
        self.changed.emit()

    def follow(self, tree: LabelTree, counts: Counts) -> None:
        if counts.documents != self._counts.documents:
            self.encoder.check_script()
        self._label_ids, self._counts = frozenset(label.id for label in tree), counts
        self._train_if_labels_are_new()

    def train(self) -> None:
        self._train(self.options)

    def cancel_training(self) -> None:
        if self._training:
            self._training.cancel()

    def close(self) -> None:
        self._worker.close(_CLOSING_PATIENCE)
        self.encoder.close()
        self.scoring.close()
        self._trainer.close()

    def _can_train(self, options: TrainOptions) -> bool:
        has_encoder = self.encoder.current and not self.encoder.is_loading
        return bool(self._label_ids and not self.is_training and (has_encoder or options.recipe == "paper"))

    def _train(self, options: TrainOptions) -> None:
        if not self._can_train(options):
            return
        self._tried = None if options.names_only else self._label_ids
        self._training = self._worker.submit(
            lambda progress: retrain(self._project, self._trainer, options, progress),
            lambda model: self._trained(model, then_examples=options.names_only),
            self._training_failed,
            self.training_stepped.emit,
        )
        self.scoring.pause_backlog(True)  # two busy cores would only slow each other
        self.training_started.emit()
        self.changed.emit()

    def _train_quickly(self, *, names_only: bool = False) -> None:
        self._train(replace(self.options, recipe="quick", names_only=names_only))

    def _train_if_labels_are_new(self) -> None:
        """Unasked, but never in place of a model that took minutes to train."""
        known = frozenset(self.model.label_ids) if self.model else None
        if self._counts.documents and not self._has_own_encoder and self._label_ids not in (known, self._tried):
            self._train_quickly(names_only=self.model is None)

    def _encoder_loaded(self, switched: bool) -> None:
        assert self.encoder.current
        self.device = self.device or self.encoder.current.device
        self._worker.submit(lambda _: self._trainer.start(), lambda _: None, self.failed.emit)
        if switched and self.model:
            self._train_quickly()
        elif not self._has_own_encoder:
            self._hand_over()
        self._train_if_labels_are_new()

    def _trained(self, model: ModelInfo, *, then_examples: bool) -> None:
        self.model = model
        self._hand_over()
        self._end_training("The new model is in use.")
        if then_examples and self._counts.reviewed:
            self._train_quickly()
        self._train_if_labels_are_new()

    def _training_failed(self, error: Exception) -> None:
        self._tried = self._label_ids
        self._end_training("Cancelled." if isinstance(error, Cancelled) else "Training failed.")
        if self.model and not self._handed_over:
            self._hand_over()  # which says so, if the model does not fit a new encoder
        if not isinstance(error, Cancelled):
            self.failed.emit(error)

    def _end_training(self, outcome: str) -> None:
        self._training, self.training_outcome = None, outcome
        self.scoring.pause_backlog(False)
        self.changed.emit()

    def _hand_over(self) -> None:
        if self.model and self._model_can_run:
            self.model_problem, self._handed_over = "", True
            self.scoring.use(self.model, self.encoder.require)
            self.model_changed.emit()

    def _model_loaded(self, device: str) -> None:
        self.device = device
        self.changed.emit()

    def _scoring_failed(self, error: Exception) -> None:
        self.model_problem = str(error)
        self.changed.emit()
        if not isinstance(error, RubricatorError):
            self.failed.emit(error)
