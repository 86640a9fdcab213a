"""Embedding a project's documents with its encoder, whether or not it has labels or a model."""

from collections.abc import Sequence

from rubricator.core.analysis.similarity import Vectors
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.project import Project
from rubricator.core.store.database import chunks
from rubricator.core.util.progress import Progress, Step, silent

_TEXTS_A_STEP = 64


class Embedder:
    """The token states go into the cache, so that the first model scores these documents quickly."""

    def __init__(self, project: Project, encoder: Encoder) -> None:
        self.encoder = encoder
        self._project = project
        self._cache = StateCache(project.cache_folder, encoder, project.cache_limit)

    def vectors(self, document_ids: Sequence[int], progress: Progress = silent) -> dict[int, Vectors]:
        """In the order given. Only documents with no stored vector are encoded."""
        found = self._project.vectors.many(document_ids, self.encoder.fingerprint)
        missing = [each for each in document_ids if each not in found]
        for number, some in enumerate(chunks(missing, _TEXTS_A_STEP)):
            step = Step("Reading documents", number * _TEXTS_A_STEP, len(missing))
            progress(step)
            found |= self.embed(some, lambda _, step=step: progress(step))  # type: ignore[misc]
        return {each: found[each] for each in document_ids if each in found}

    def embed(self, document_ids: Sequence[int], progress: Progress = silent) -> dict[int, Vectors]:
        store, model = self._project.vectors, self._project.models.active()
        keeps_vectors = not (model and model.recipe == "deep")  # or else the stored vectors are that model's own
        borrowed = set(store.borrow(self.encoder.fingerprint, document_ids) if keeps_vectors else ())
        texts = self._project.documents.texts([each for each in document_ids if each not in borrowed])
        encoded = self._cache.encode(list(texts.values()), progress)
        made = {each: text.vector for each, text in zip(texts, encoded, strict=True)}
        if not keeps_vectors:
            return made
        store.save(self.encoder.fingerprint, made)
        return store.many(document_ids, self.encoder.fingerprint)  # rounded as stored, so that every run is the same
