"""The model side of a session: training, and handing each new model to the inference thread."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.session.scoring_thread import ScoringThread
from rubricator.app.threads.worker import Task, Worker
from rubricator.app.wording.phrases import worse_model
from rubricator.core.errors import Cancelled, DamagedProject, RubricatorError
from rubricator.core.labels import LabelTree
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.store.queries import Counts
from rubricator.core.trainer_process import TrainerProcess
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain

_CLOSING_PATIENCE = 6.0  # for the trainer to write its checkpoint; a stalled download is not waited out
RETRAIN_EVERY = (0, 5, 10, 25, 50)  # corrections; 0 is never
USUALLY_EVERY = 10
_MOST_UNASKED = 10_000  # examples

_Meaning = list[tuple[int, int | None, str, str]]


def _meaning(tree: LabelTree) -> _Meaning:
    """All that a model reads of a tree."""
    return [(label.id, label.parent_id, label.name, label.description) for label in tree]


class TrainingController(QObject):
    changed = Signal()
    model_changed = Signal()
    training_started = Signal()
    training_stepped = Signal(object)
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.model = project.models.active()
        # The recipe is not carried over, so that nobody starts an hour's training by habit.
        self.options = TrainOptions(head=self.model.head if self.model else None)
        self.device: str | None = None  # that the app infers on, once that is known
        self.model_problem = ""
        self.training_outcome = ""
        self.model_came_unasked = False
        self.is_training_unasked = False
        self.backlog_is_paused = False
        self.retrain_every: int = USUALLY_EVERY if (every := project.setting("retrain_every")) is None else every
        self.encoder = EncoderLoader(project, self)
        self.scoring = ScoringThread(project, self)
        self._project = project
        self._trainer = TrainerProcess()
        self._worker = Worker("training", self)
        self._training: Task | None = None
        self._tree = LabelTree()
        self._corrections = 0
        self._holds = self._script_checked_at = 0
        self._counts = Counts()
        self._tried: _Meaning | None = None  # the tree of the last training, or the one that the project opened with
        self._has_trained = False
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
        return bool(self._tree and (working or self.encoder.is_loading or self._training))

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
        if abs(counts.documents - self._script_checked_at) > self._script_checked_at // 4:
            self._script_checked_at = counts.documents
            self.encoder.check_script()
        self._tree, self._counts = tree, counts
        self._tried = _meaning(tree) if self._tried is None else self._tried
        self._train_if_due()

    def corrected(self, count: int = 1) -> None:
        self._corrections += count
        self._train_if_due()

    def retrain_after(self, corrections: int) -> None:
        self.retrain_every = corrections
        self._project.set_setting("retrain_every", corrections)
        self.changed.emit()
        self._train_if_due()

    def train(self) -> None:
        self._train(self.options)

    def reload(self) -> None:
        """After something else has changed which model is active."""
        if (active := self._project.models.active()) != self.model:
            self.model, self.model_came_unasked = active, False
            if self._has_own_encoder or self._project.encoder == self.encoder.reference:
                self._hand_over()
            else:
                self.encoder.load()
            self.changed.emit()

    def hold_backlog(self, held: bool) -> None:
        self._holds += 1 if held else -1
        self._pace_backlog()

    def pause_backlog(self, paused: bool) -> None:
        self.backlog_is_paused = paused
        self._pace_backlog()
        self.changed.emit()

    def try_model_again(self) -> None:
        self._hand_over()
        self.changed.emit()

    def cancel_training(self) -> None:
        if self._training:
            self._training.cancel()

    def close(self) -> None:
        self._worker.close(_CLOSING_PATIENCE)
        self.encoder.close()
        self.scoring.close()
        self._trainer.close()

    def _pace_backlog(self) -> None:
        # Training and scoring at once would only slow each other.
        self.scoring.pause_backlog(self.is_training or bool(self._holds) or self.backlog_is_paused)

    def _can_train(self, options: TrainOptions) -> bool:
        has_encoder = self.encoder.current and not self.encoder.is_loading
        return bool(self._tree and not self.is_training and (has_encoder or options.recipe == "paper"))

    def _train(self, options: TrainOptions, *, unasked: bool = False) -> None:
        if not self._can_train(options):
            return
        self._tried, self._has_trained, self._corrections = _meaning(self._tree), True, 0
        self.is_training_unasked = unasked
        self._training = self._worker.submit(
            lambda progress: retrain(self._project, self._trainer, options, progress),
            lambda model: self._trained(model, then_examples=options.names_only),
            self._training_failed,
            self.training_stepped.emit,
        )
        self._pace_backlog()
        self.training_started.emit()
        self.changed.emit()

    def _train_quickly(self, *, names_only: bool = False, unasked: bool = False) -> None:
        """Of a large import's labels it takes a sample, since nobody chose to wait while all are encoded."""
        most = max(_MOST_UNASKED, self.model.examples + self._corrections if self.model else 0)
        self._train(replace(self.options, recipe="quick", names_only=names_only, most_examples=most), unasked=unasked)

    def _train_if_due(self) -> None:
        """Unasked, but never in place of a model that took minutes to train."""
        if not self._counts.documents or self._has_own_encoder or self.is_training:
            return
        reshaped = _meaning(self._tree) != self._tried
        if self.model is None:
            if reshaped or not self._has_trained:
                self._train_quickly(names_only=True)
        elif self.retrain_every:
            outdated = not self._has_trained and set(self.model.label_ids) != {label.id for label in self._tree}
            if reshaped or outdated or self._corrections >= self.retrain_every:
                self._train_quickly(unasked=True)

    def _encoder_loaded(self, switched: bool) -> None:
        assert self.encoder.current
        self.device = self.device or self.encoder.current.device
        self._worker.submit(lambda _: self._trainer.start(), lambda _: None, self.failed.emit)
        if switched and self.model:
            self._train_quickly()
        elif not self._has_own_encoder:
            self._hand_over()
        self._train_if_due()

    def _trained(self, model: ModelInfo, *, then_examples: bool) -> None:
        if self._project.models.active() != model:
            self.status_message.emit(worse_model(model))
            self._end_training("The new model is worse, and is not in use.")
            return
        self.model, self.model_came_unasked = model, self.is_training_unasked
        self._hand_over()
        self._end_training("The new model is in use.")
        if then_examples and self._counts.reviewed:
            self._train_quickly()
        self._train_if_due()

    def _training_failed(self, error: Exception) -> None:
        self._tried = _meaning(self._tree)
        self._end_training("Cancelled." if isinstance(error, Cancelled) else "Training failed.")
        if self.model and not self._handed_over:
            self._hand_over()  # which says so, if the model does not fit a new encoder
        if not isinstance(error, Cancelled):
            self.failed.emit(error)

    def _end_training(self, outcome: str) -> None:
        self._training, self.training_outcome = None, outcome
        self._pace_backlog()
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
        if isinstance(error, DamagedProject) or not isinstance(error, RubricatorError):
            self.failed.emit(error)
