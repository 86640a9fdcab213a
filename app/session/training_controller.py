"""Training, on a click or when the policy says that it is due."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.settings.device import remember_device, restore_device
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.app.wording.phrases import why_not_in_use
from rubricator.core.domain.tone import share_about_tone
from rubricator.core.inference.fetching import postpone_download
from rubricator.core.inference.hub import DOWNLOADING, GOING_WITHOUT
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.inference.views import SECOND_ENCODER
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.policy import RetrainPolicy, TrainingState, Urgency
from rubricator.core.training.retrain import retrain
from rubricator.core.training.versions import InactiveReason, activate, inactive_reason
from rubricator.core.util.errors import Cancelled
from rubricator.core.util.progress import Progress, Step

_CLOSING_PATIENCE = 6.0  # for the trainer to write its checkpoint; a stalled download is not waited out


class TrainingController(QObject):
    changed = Signal()
    device_changed = Signal()  # between the CPU and a GPU, for the encoder too
    download_changed = Signal()
    started = Signal()
    stepped = Signal(object)
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, encoder: EncoderLoader, parent: QObject) -> None:
        super().__init__(parent)
        model = writes.state.model or next(iter(project.models.all()), None)  # an erasure may have deleted it
        # The recipe is not carried over, so that nobody starts an hour's training by habit.
        self.options = TrainOptions(head=model.head if model else None, device=restore_device())
        self.outcome = self.recipe_in_training = ""
        self.download: Step | None = None  # of a further encoder, which even a background training shows
        self._project, self._writes, self._encoder = project, writes, encoder
        self._policy = RetrainPolicy.on_opening(writes.state.tree)
        self._trainer, self._run = TrainerProcess(is_beside_window=True), LatestTask()
        self._is_unasked = False
        self._unpublished = 0  # models that are trained, and that the project's state does not show yet
        self._worker = Worker("training", self)

    @property
    def is_training(self) -> bool:
        return self._run.is_running or bool(self._unpublished)

    @property
    def is_in_background(self) -> bool:
        """Nobody asked for this training, so it yields to other programs, and to a click on Retrain."""
        return self.is_training and self._is_unasked

    @property
    def can_train(self) -> bool:
        is_free = not self.is_training or self._is_unasked
        return bool(self._writes.state.tree and is_free and (self._has_encoder or self.options.recipe == "paper"))

    def choose(self, options: TrainOptions) -> None:
        before, self.options = self.options, options
        if (before.device == "cpu") != (options.device == "cpu"):
            remember_device(options.device)
            self.device_changed.emit()
        self.changed.emit()

    def retrain_after(self, corrections: int) -> None:
        self._writes.submit(lambda _: self._project.set_setting("retrain_every", corrections))

    def go_back_to(self, model: ModelInfo) -> None:
        if self._project.models.learned_undone_answers(model):
            self._policy = self._policy.chosen(model)
        self._writes.submit(lambda _: activate(self._project, model))

    def corrected(self, count: int = 1) -> None:
        self._policy = self._policy.corrected(count)
        self.train_if_due()

    def follow_context(self) -> None:
        """The person picked other columns as context."""
        if (model := self._writes.state.model) and model.examples and not model.has_own_encoder:
            self._policy = self._policy.outdated()

    def learn_labels_now(self) -> None:
        """A person waits for a model that knows the labels they have just made, so it does not yield to other work."""
        model = self._writes.state.model
        if model and not model.has_own_encoder:
            if self._is_unasked:
                self._run.drop()
            self._policy = self._policy.outdated()
            self.train_if_due()

    def encoder_loaded(self, *, is_another: bool) -> None:
        self._worker.submit(lambda _: self._trainer.start(), lambda _: None, self.failed.emit)
        if is_another and self._writes.state.model:
            self._policy = self._policy.outdated()
        self.train_if_due()

    def train(self, recipe: str | None = None) -> None:
        if self.can_train:
            self._start(replace(self.options, recipe=recipe or self.options.recipe), unasked=False)

    def train_if_due(self) -> None:
        if not self.is_training and self._has_encoder and (due := self._policy.due(self._situation)):
            most = self._policy.most_examples(self._writes.state.model)
            options = replace(self.options, recipe="quick", names_only=due is Urgency.ZERO_SHOT, most_examples=most)
            self._start(options, unasked=due is Urgency.IN_BACKGROUND)

    def cancel(self) -> None:
        if (
            self.download and Path(SECOND_ENCODER).name in self.download.stage
        ):  # or the next retrain would begin it again
            postpone_download(SECOND_ENCODER)
        self._run.cancel()

    def close(self) -> None:
        self._worker.close(_CLOSING_PATIENCE)
        self._trainer.close()

    @property
    def _has_encoder(self) -> bool:
        return bool(self._encoder.current) and not self._encoder.is_loading

    @property
    def _situation(self) -> TrainingState:
        state = self._writes.state
        return TrainingState(
            state.tree, state.counts.documents, state.model, state.retrain_every, state.model_learned_undone_answers
        )

    def _start(self, options: TrainOptions, *, unasked: bool) -> None:
        def work(progress: Progress) -> tuple[ModelInfo, InactiveReason]:
            # The encoder's loader follows the documents' languages.
            model = retrain(
                self._project,
                self._trainer,
                options,
                progress,
                low_priority=unasked,
                encode_corpus=False,
                follow_language=False,
            )
            return model, inactive_reason(self._project, model)

        def done(trained: tuple[ModelInfo, InactiveReason]) -> None:
            self._unpublished += 1
            self._writes.collect(lambda: self._published(options, had_base, *trained))

        had_base = bool(self._writes.state.inherited_examples)
        self._policy, self._is_unasked = self._policy.started(self._situation), unasked
        self.recipe_in_training = options.recipe
        self._run.start(self._worker, work, done, self._failed, self._stepped)
        self.started.emit()
        self.changed.emit()

    def _stepped(self, step: Step) -> None:
        before, self.download = self.download, step if step.stage.startswith(DOWNLOADING) else None
        if self.download != before:
            self.download_changed.emit()
        if step.stage.startswith(GOING_WITHOUT):
            self.status_message.emit(f"{step.stage}.")
        self.stepped.emit(step)

    def _published(self, options: TrainOptions, had_base: bool, model: ModelInfo, reason: InactiveReason) -> None:
        self._unpublished -= 1
        if self._writes.state.model == model:
            self.outcome = "The new model is in use."
            if had_base and not self._writes.state.inherited_examples:
                self.status_message.emit(
                    f"Model {model.number} was trained from scratch, so it lacks what the model that this project "
                    "started from had learned. To go back, use an earlier model in Model history."
                )
            # The first model waited neither for the answers to be encoded, nor for a second encoder.
            if options.names_only and (self._writes.state.counts.reviewed or share_about_tone(self._writes.state.tree)):
                self._policy = self._policy.outdated()
        else:
            self.outcome = f"The new model is {'worse, and is ' if reason is InactiveReason.WORSE else ''}not in use."
            # A routine run that was overtaken, as by the one that labelling the rest makes, is no news.
            if not self._is_unasked or reason is not InactiveReason.ANOTHER_CHOSEN:
                self.status_message.emit(why_not_in_use(model, reason))
        self.changed.emit()
        self.train_if_due()

    def _failed(self, error: Exception) -> None:
        self._policy, self.download = self._policy.failed(self._situation), None
        self.outcome = "Cancelled." if isinstance(error, Cancelled) else "Training failed."
        self.changed.emit()
        self.failed.emit(error)
