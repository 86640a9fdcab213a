"""Scoring a project's documents with its active model, and storing the suggestions."""

from collections.abc import Callable, Sequence

from rubricator.core.errors import RubricatorError
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.names import NameMatcher
from rubricator.core.inference.predictor import Prediction, Predictor
from rubricator.core.inference.state_cache import encoding_for
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.store.database import chunks
from rubricator.core.store.models import ModelInfo

_BACKLOG_STEP = 32


def require_model(project: Project) -> ModelInfo:
    model = project.models.active()
    if model is None:
        raise RubricatorError(f"{project.name} has no model yet. Run `rubricator train` on it; it needs no examples.")
    return model


class Scorer:
    """It answers in the terms of the tree that the model learned."""

    def __init__(self, project: Project, model: ModelInfo, shared_encoder: Callable[[], Encoder]) -> None:
        self.model = model
        self._project = project
        self._predictor = Predictor(project.models_folder / model.id, shared_encoder)
        self.device = self._predictor.device
        encoder = self._predictor.encoder
        self._encode = encoding_for(project.cache_folder, encoder, own=self._predictor.manifest.own_encoder)
        self._vector_source = encoder.fingerprint if encoder.files.graph else None  # a bare tokenizer gives none

    def score(self, document_ids: Sequence[int]) -> dict[int, Prediction]:
        documents = self._project.documents.many(document_ids)
        predictions = self._predictor.predict_encoded(self._encode([document.text for document in documents]))
        by_id = {document.id: prediction for document, prediction in zip(documents, predictions, strict=True)}
        if self._vector_source:
            self._project.vectors.save(self._vector_source, {each: found.vector for each, found in by_id.items()})
        self._project.models.save_suggestions(self.model, {each: found.suggestion for each, found in by_id.items()})
        return by_id

    def name_matcher(self, tree: LabelTree) -> NameMatcher | None:
        return NameMatcher(tree, self._vector_source, self._encode) if self._vector_source and tree else None


def score_backlog(project: Project, progress: Progress = silent, document_ids: Sequence[int] | None = None) -> None:
    """Gives those documents, or all, a suggestion from the active model."""
    model = require_model(project)
    pages = chunks(project.documents.ids() if document_ids is None else document_ids)
    waiting = [each for page in pages for each in project.models.unscored_among(model.id, page)]
    if waiting:
        scorer = Scorer(project, model, lambda: Encoder(fetch_encoder(project.encoder, progress)))
        for done in range(0, len(waiting), _BACKLOG_STEP):
            progress(Step("Scoring documents", done, len(waiting)))
            scorer.score(waiting[done : done + _BACKLOG_STEP])
