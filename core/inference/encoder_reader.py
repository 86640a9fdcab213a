"""Reading a label's part of a text with the project's own encoder, where no entailment model serves."""

from collections.abc import Sequence

import numpy as np

from rubricator.core.domain.clauses import clause_starts
from rubricator.core.domain.labels import LabelPath
from rubricator.core.domain.sentiment import SENTIMENTS, Reading
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.readings import sketch, subject_of, trimmed
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.tokens import EncodedText, Floats

_VERSION = 1  # of the features: raise it when they change, so that stored readings are made again
_SKETCHED = 188


class EncoderReader:
    """It has no opinion of its own, so the sentiment model learns from people's answers alone."""

    def __init__(self, source: StateCache | Encoder) -> None:
        self._cache = source if isinstance(source, StateCache) else StateCache(None, source)
        self.fingerprint = f"encoder-{_VERSION}-{self._cache.encoder.fingerprint}"

    def read(self, pairs: Sequence[tuple[str, LabelPath]]) -> list[Reading]:
        texts, paths = list({text for text, _ in pairs}), list({path for _, path in pairs})
        encoded = dict(zip(texts, self._cache.encode(texts), strict=True))
        subjects = dict(zip(paths, self._cache.encoder.encode([subject_of(path) for path in paths]), strict=True))
        return [_reading(text, encoded[text], subjects[path].vector) for text, path in pairs]


def _reading(text: str, encoded: EncodedText, subject: Floats) -> Reading:
    bounds = [0, *clause_starts(text), len(text)]
    clauses = encoded.clause_vectors(bounds[1:-1])
    best = int(np.where(clauses.any(1), clauses @ subject, -np.inf).argmax())
    states = sketch(clauses[best] + encoded.vector, _SKETCHED)
    features = np.concatenate([np.zeros(len(SENTIMENTS)), states], dtype=np.float32)
    return Reading(features, trimmed(text, bounds[best], bounds[best + 1]))
