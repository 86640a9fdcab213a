"""The threads behind Insight, and the models that they have open."""

import functools
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.threads.worker import Worker
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predictor import Predictor
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.progress import Progress

T = TypeVar("T")

_CLOSING_PATIENCE = 10.0


class InsightRunner(QObject):
    def __init__(self, project: Project, encoder: EncoderLoader, parent: QObject) -> None:
        super().__init__(parent)
        self.quick, self.slow = Worker("inspector", self), Worker("insight", self)  # so that a glance never waits
        self._project, self._encoder = project, encoder
        self._open = functools.lru_cache(maxsize=3)(self._load)

    def predictor(self, model: ModelInfo) -> Predictor:
        """Call it on one of these threads."""
        predictor = self._open(model.id)
        predictor.follow(self._project.tree())
        return predictor

    def with_trainer(self, work: Callable[[Project, TrainerProcess, Progress], T]) -> Callable[[Progress], T]:
        """A trainer of its own, so that Retrain stays free."""

        def run(progress: Progress) -> T:
            with TrainerProcess() as trainer:
                return work(self._project, trainer, progress)

        return run

    def close(self) -> None:
        self.quick.close(_CLOSING_PATIENCE)
        self.slow.close(_CLOSING_PATIENCE)

    def _load(self, model_id: str) -> Predictor:
        folder = self._project.models_folder / model_id

        def encoder() -> Encoder:
            manifest, current = Manifest.load(folder), self._encoder.current
            fits = current and manifest.was_trained_with(manifest.as_trained(current.files))
            return current if current and fits else Encoder(fetch_encoder(manifest.pinned_encoder()))

        return Predictor(folder, encoder)
