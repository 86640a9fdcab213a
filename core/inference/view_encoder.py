"""Encoding texts with all that one model reads: token states, a vector for each clause in each view, and a context."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.clauses import clause_starts
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import find_encoder
from rubricator.core.inference.readings import trimmed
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
    tokens: Sequence[EncodedText] = ()  # behind each vector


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
        self,
        texts: Sequence[str],
        contexts: Sequence[str] = (),
        progress: Progress = silent,
        *,
        keep: bool = False,
        view_tokens: bool = False,
    ) -> list[EncodedText]:
        """There is a context for each text, or none at all. With `keep`, the states are cached in any case."""
        encoded = self.cache.encode(texts, progress, keep=keep)
        if self.views:
            by_view = [
                self._vectors(*pair, texts, encoded, progress, keep, view_tokens)
                for pair in zip(self.views, self.caches, strict=True)
            ]
            encoded = [
                replace(
                    text,
                    views=np.hstack([each.vectors for each in own]),
                    clause_of=own[0].clause_of,
                    view_tokens=tuple(each.tokens for each in own),
                )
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
        with_tokens: bool,
    ) -> list[_InView]:
        known = {} if self._memory is None else self._memory.setdefault((view, self._by_clause), {})
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        new = {text: own for text, own in zip(texts, encoded, strict=True) if text not in known}
        starts = [_starts(*pair) if self._by_clause else [] for pair in new.items()]
        tokens: Iterable[Sequence[EncodedText]] = [()] * len(new)
        if view.kind == APART:
            apart = _apart(new, starts, cache, progress, keep)
            vectors = [np.array([each.vector for each in own]) for own in apart]
            tokens = map(_in_place, new, apart, starts) if with_tokens else tokens
        else:
            states = new.values() if cache is self.cache else cache.encode(list(new), progress, keep=keep)
            vectors = [self._pooled(*pair) for pair in zip(states, starts, strict=True)]
            tokens = map(self._pooled_tokens, states, starts) if with_tokens else tokens
        for text, own, found, behind in zip(new, starts, vectors, tokens, strict=True):
            known[text] = _InView(found, new[text].clause_numbers(own), behind)
        return [known[text] for text in texts]

    def _pooled(self, text: EncodedText, starts: list[int]) -> Floats:
        vector = text.vector
        if not starts:
            return np.tile(vector, (1 + self._by_clause, 1))
        clauses = text.clause_vectors(starts)
        return np.vstack([vector, np.where(clauses.any(1, keepdims=True), clauses, vector)])

    def _pooled_tokens(self, text: EncodedText, starts: list[int]) -> list[EncodedText]:
        if not starts:
            return [text] * (1 + self._by_clause)
        numbers = text.clause_numbers(starts)
        clauses = (text.rows[(numbers == number) & text.is_word] for number in range(len(starts) + 1))
        return [text, *(EncodedText(rows) if len(rows) else text for rows in clauses)]


def _starts(text: str, encoded: EncodedText) -> list[int]:
    starts = clause_starts(text[: encoded.word_spans[:, 1].max()])
    step = math.ceil((len(starts) + 1) / _MOST_CLAUSES)
    return starts[step - 1 :: step]


def _clauses(text: str, starts: Sequence[int]) -> list[tuple[int, int]]:
    return [trimmed(text, *span) for span in pairwise([0, *starts, len(text)])] if starts else []


def _apart(
    encoded: Mapping[str, EncodedText], starts: Sequence[list[int]], cache: StateCache, progress: Progress, keep: bool
) -> list[list[EncodedText]]:
    """Each text, and then its clauses."""
    clauses = [[text[slice(*span)] for span in _clauses(text, own)] for text, own in zip(encoded, starts, strict=True)]
    found = iter(cache.encode([each for own in clauses for each in own], progress, keep=keep))
    return [
        [text, *([next(found) for _ in own] or [text])] for text, own in zip(encoded.values(), clauses, strict=True)
    ]


def _in_place(text: str, apart: Sequence[EncodedText], starts: Sequence[int]) -> list[EncodedText]:
    """With the clauses' words at their offsets in the text."""
    offsets = [start for start, _ in _clauses(text, starts)] or [0]
    return [apart[0], *map(EncodedText.shifted, apart[1:], offsets)]
