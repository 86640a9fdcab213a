"""Scoring a project's documents with its active model, and storing the suggestions."""

from collections.abc import Callable, Sequence

from rubricator.core.errors import RubricatorError
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.predictor import Prediction, Predictor
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo

_BACKLOG_STEP = 32


def require_model(project: Project) -> ModelInfo:
    model = project.models.active()
    if model is None:
        raise RubricatorError(f"{project.name} has no model yet. Run `rubricator train` on it; it needs no examples.")
    return model


class Scorer:
    def __init__(self, project: Project, model: ModelInfo, shared_encoder: Callable[[], Encoder]) -> None:
        self.model = model
        self._project = project
        self._predictor = Predictor(project.models_folder / model.id, shared_encoder)
        self.device = self._predictor.device
        encoder = self._predictor.encoder
        # The states of a model's own encoder would be of no use to the next model.
        self._encode = (
            encoder.encode if self._predictor.manifest.own_encoder else StateCache(project.cache_folder, encoder).encode
        )

    def score(self, document_ids: Sequence[int]) -> dict[int, Prediction]:
        documents = self._project.documents.many(document_ids)
        predictions = self._predictor.predict_encoded(self._encode([document.text for document in documents]))
        by_id = {document.id: prediction for document, prediction in zip(documents, predictions, strict=True)}
        self._project.models.save_suggestions(self.model, {each: found.suggestion for each, found in by_id.items()})
        return by_id


def score_backlog(project: Project, progress: Progress = silent) -> None:
    """Gives every document a suggestion from the active model."""
    model = require_model(project)
    done, total = project.models.count_scored(model.id), project.documents.counts().documents
    if done == total:
        return
    scorer = Scorer(project, model, lambda: Encoder(fetch_encoder(project.encoder, progress)))
    after = 0
    while ids := project.models.unscored(model.id, after=after, limit=_BACKLOG_STEP):
        progress(Step("Scoring documents", done, total))
        scorer.score(ids)
        done, after = done + len(ids), ids[-1]
