"""Encoding texts with all that one model reads: token states, a vector for each clause in each view, and a context."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.clauses import clause_starts
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import find_encoder
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.tokens import EncodedText, Floats
from rubricator.core.inference.views import APART, MIDDLE, SECOND, View, second_reference
from rubricator.core.util.errors import EncoderUnavailable
from rubricator.core.util.progress import Progress, silent

_MOST_CLAUSES = 24  # in a longer text, neighbours are joined
CONTEXT_CHARACTERS = 1000
_MOST_REMEMBERED = 2000  # texts in each view


class _InView(NamedTuple):
    vectors: Floats  # [1 + clauses, width]
    clause_of: NDArray[np.intp]  # [tokens of the first encoder]


Memory = dict[tuple[View, bool], dict[str, _InView]]

_opened: WeakKeyDictionary[Encoder, dict[View, Encoder]] = WeakKeyDictionary()  # each retrain brings a new model


def encoder_for(view: View, first: Encoder) -> Encoder:
    """It downloads nothing."""
    if view.kind not in (MIDDLE, SECOND):
        return first
    opened = _opened.setdefault(first, {})
    if view not in opened:
        files = first.files if view.kind == MIDDLE else find_encoder(second_reference(first.files, view.revision))
        if not files or (view.kind == SECOND and not (view.revision or view.fingerprint == files.fingerprint())):
            raise EncoderUnavailable("The model needs a second encoder, which is not on this computer. Train again.")
        opened[view] = Encoder(files, allow_cuda=first.device == "cuda", middle=view.kind == MIDDLE)
    return opened[view]


class ViewEncoder:
    def __init__(
        self,
        cache: StateCache,
        views: Sequence[View] = (),
        *,
        by_clause: bool = False,
        with_context: bool = False,
        memory: Memory | None = None,
    ) -> None:
        """`memory` spares one thread from making the same texts' vectors again, over the same first encoder."""
        self._memory = memory
        self.cache, self.views, self._by_clause, self.with_context = cache, views, by_clause, with_context
        self.caches = [cache.beside(encoder_for(view, cache.encoder)) for view in views]

    @classmethod
    def plain(cls, encoder: Encoder) -> "ViewEncoder":
        """Token states alone, and no cache."""
        return cls(StateCache(None, encoder))

    def uncached(self) -> "ViewEncoder":
        cache = StateCache(None, self.cache.encoder)
        return ViewEncoder(cache, self.views, by_clause=self._by_clause, with_context=self.with_context)

    def encode(
        self, texts: Sequence[str], contexts: Sequence[str] = (), progress: Progress = silent, *, keep: bool = False
    ) -> list[EncodedText]:
        """There is a context for each text, or none at all. With `keep`, the states are cached in any case."""
        encoded = self.cache.encode(texts, progress, keep=keep)
        if self.views:
            by_view = [
                self._vectors(*pair, texts, encoded, progress, keep)
                for pair in zip(self.views, self.caches, strict=True)
            ]
            encoded = [
                replace(text, views=np.hstack([each.vectors for each in own]), clause_of=own[0].clause_of)
                for text, *own in zip(encoded, *by_view, strict=True)
            ]
        if self.with_context:
            contexts = [each[:CONTEXT_CHARACTERS] for each in contexts] or [""] * len(texts)
            distinct = sorted(set(contexts) - {""})
            vectors = dict(
                zip(distinct, (each.vector for each in self.cache.encode(distinct, progress, keep=keep)), strict=True)
            )
            none = np.zeros(self.cache.encoder.width, np.float32)
            encoded = [
                replace(text, context=vectors.get(own, none)) for text, own in zip(encoded, contexts, strict=True)
            ]
        return encoded

    def _vectors(
        self,
        view: View,
        cache: StateCache,
        texts: Sequence[str],
        encoded: Sequence[EncodedText],
        progress: Progress,
        keep: bool,
    ) -> list[_InView]:
        known = {} if self._memory is None else self._memory.setdefault((view, self._by_clause), {})
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        new = {text: own for text, own in zip(texts, encoded, strict=True) if text not in known}
        starts = [_starts(*pair) if self._by_clause else [] for pair in new.items()]
        if view.kind == APART:
            vectors = _apart(list(new), list(new.values()), starts, cache, progress, keep)
        else:
            states = new.values() if cache is self.cache else cache.encode(list(new), progress, keep=keep)
            vectors = [self._pooled(*pair) for pair in zip(states, starts, strict=True)]
        for text, own, found in zip(new, starts, vectors, strict=True):
            known[text] = _InView(found, new[text].clause_numbers(own))
        return [known[text] for text in texts]

    def _pooled(self, text: EncodedText, starts: list[int]) -> Floats:
        vector = text.vector
        if not starts:
            return np.tile(vector, (1 + self._by_clause, 1))
        clauses = text.clause_vectors(starts)
        return np.vstack([vector, np.where(clauses.any(1, keepdims=True), clauses, vector)])


def _starts(text: str, encoded: EncodedText) -> list[int]:
    starts = clause_starts(text[: encoded.word_spans[:, 1].max()])
    step = math.ceil((len(starts) + 1) / _MOST_CLAUSES)
    return starts[step - 1 :: step]


def _apart(
    texts: Sequence[str],
    encoded: Sequence[EncodedText],
    starts: Sequence[list[int]],
    cache: StateCache,
    progress: Progress,
    keep: bool,
) -> list[Floats]:
    clauses = [
        [text[start:end].strip() for start, end in zip([0, *own], [*own, None], strict=True)] if own else []
        for text, own in zip(texts, starts, strict=True)
    ]
    vectors = (each.vector for each in cache.encode([each for own in clauses for each in own], progress, keep=keep))
    return [
        np.array([text.vector, *([next(vectors) for _ in own] or [text.vector])])
        for text, own in zip(encoded, clauses, strict=True)
    ]
