"""Scoring a project's documents with its active model, and storing the suggestions."""

import math
import time
from collections.abc import Callable, Mapping, Sequence

from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.predictor import Prediction, Predictor
from rubricator.core.inference.state_cache import trim_cache
from rubricator.core.inference.zero_shot import NameMatcher
from rubricator.core.project import Project
from rubricator.core.scoring.project_encoder import project_encoder
from rubricator.core.store.database import chunks
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

_BACKLOG_STEP = 64

Score = Callable[[Sequence[int], float], object]  # stores the model's scores for those documents, for that many seconds


def require_model(project: Project) -> ModelInfo:
    model = project.models.active()
    if model is None:
        raise RubricatorError(
            f"{project.title} has no model yet. Train one, which needs no examples.", remedy=Remedy.TRAIN
        )
    return model


class Scorer:
    """It answers in the terms of the tree that the model learned."""

    def __init__(self, project: Project, model: ModelInfo, shared_encoder: Callable[[], Encoder]) -> None:
        self.model = model
        self._project = project
        self._predictor = Predictor(project.models_folder / model.id, shared_encoder).cached_in(
            project.cache_folder, project.cache_limit
        )
        encoder = self._predictor.encoder
        self._vector_source = encoder.fingerprint if encoder.files.graph else None  # a bare tokenizer gives none

    @property
    def device(self) -> str:
        return self._predictor.device

    def predict(
        self, document_ids: Sequence[int], progress: Progress = silent, *, keep: bool = False, attention: bool = True
    ) -> dict[int, Prediction]:
        """With `keep`, their states are cached even if the cache is full."""
        texts = self._project.documents.texts(document_ids)
        columns = self._predictor.manifest.context_columns
        contexts = self._project.documents.contexts(document_ids, columns) if columns else {}
        encoded = self._predictor.view_encoder.encode(
            list(texts.values()), [contexts.get(each, "") for each in texts], progress, keep=keep
        )
        return dict(zip(texts, self._predictor.predict_encoded(encoded, attention=attention), strict=True))

    def explain(self, document_id: int) -> dict[int, Prediction]:
        """For a document on screen, whose states are cached. It has its attribution, if that needs no occlusion."""
        predictor = self._predictor
        return {
            each.id: predictor.explain(each.text, predictor.context_of(each.meta), keep=True, occlude=False)
            for each in self._project.documents.many([document_id])
        }

    def store(self, by_id: Mapping[int, Prediction]) -> None:
        if self._vector_source:
            self._project.vectors.save(self._vector_source, {each: found.vector for each, found in by_id.items()})
        self._project.models.save_suggestions(self.model, {each: found.suggestion for each, found in by_id.items()})

    def score_missing(
        self, document_ids: Sequence[int], progress: Progress = silent, seconds: float = math.inf
    ) -> None:
        """Those that this model has not scored, in their order, for about that long."""
        waiting, deadline = _unscored(self._project, self.model, document_ids), time.monotonic() + seconds
        for done in range(0, len(waiting), _BACKLOG_STEP):
            if time.monotonic() > deadline:
                return
            progress(step := Step("Scoring documents", done, len(waiting)))
            some = waiting[done : done + _BACKLOG_STEP]
            self.store(self.predict(some, lambda _, step=step: progress(step), attention=False))  # type: ignore[misc]

    def fit_cache(self, progress: Progress = silent) -> None:
        """To the project's limit, which training and the documents on screen may have passed."""
        folder, limit, predictor = self._project.cache_folder, self._project.cache_limit, self._predictor
        in_use = [predictor.encoder.fingerprint, *(each.encoder.fingerprint for each in predictor.view_encoder.caches)]
        self._predictor = predictor.cached_in(folder, limit, trim_cache(folder, limit, in_use, progress))

    def name_matcher(self, tree: LabelTree) -> NameMatcher | None:
        encode = self._predictor.view_encoder.cache.encode
        return NameMatcher(tree, self._vector_source, encode) if self._vector_source and tree else None


def score_backlog(
    project: Project,
    progress: Progress = silent,
    document_ids: Sequence[int] | None = None,
    *,
    model: ModelInfo | None = None,
    seconds: float = math.inf,
    encoder: Callable[[], Encoder] | None = None,
) -> None:
    """Gives those documents, or all, a suggestion from that model, or from the active one."""
    model = model or require_model(project)
    if waiting := _unscored(project, model, project.documents.ids() if document_ids is None else document_ids):
        scorer = Scorer(project, model, encoder or (lambda: project_encoder(project, progress)))
        scorer.score_missing(waiting, progress, seconds)


def _unscored(project: Project, model: ModelInfo, document_ids: Sequence[int]) -> list[int]:
    waiting = {each for page in chunks(document_ids) for each in project.models.unscored_among(model.id, page)}
    return [each for each in dict.fromkeys(document_ids) if each in waiting]


def scoring_here(project: Project, progress: Progress = silent) -> Score:
    return lambda ids, seconds: score_backlog(project, progress, ids, seconds=seconds)
