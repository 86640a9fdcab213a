"""From a label's attention over tokens to its weight on whole words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.clauses import clause_starts
from rubricator.core.inference.tokens import Floats

_SENTENCE_END, _SPACE = re.compile(r"[.!?]\s+|[。！？\n]\s*"), re.compile(r"\s+")


@dataclass(frozen=True)
class WordWeight:
    start: int  # code points into the document's text
    end: int
    weight: float


def weigh_words(attention: Floats, word_spans: NDArray[np.int32]) -> list[WordWeight]:
    """Heaviest first. A word weighs what its tokens weigh together; tokens outside any word are left out."""
    words: list[WordWeight] = []
    for (start, end), weight in zip(word_spans.tolist(), attention.tolist(), strict=True):
        if words and end and start < words[-1].end:
            words[-1] = WordWeight(words[-1].start, max(end, words[-1].end), words[-1].weight + weight)
        elif end:
            words.append(WordWeight(start, end, weight))
    return sorted(words, key=lambda word: -word.weight)


def telling_clause(text: str, words: Sequence[WordWeight]) -> tuple[int, int] | None:
    """The first and last offset of the clause that holds most of the weight, if the text has several."""
    starts = clause_starts(text[: max((word.end for word in words), default=0)])
    if not starts:
        return None
    places = np.searchsorted(starts, [word.start for word in words], "right")
    weights = np.bincount(places, [word.weight for word in words])
    if weights.max() <= weights.sum() / 2:
        return None
    inside = [word for word, is_in in zip(words, places == weights.argmax(), strict=True) if is_in]
    return (min(word.start for word in inside), max(word.end for word in inside)) if len(inside) > 1 else None


def telling_passage(text: str, words: Sequence[WordWeight], length: int) -> tuple[int, int]:
    """The start and end of the `length` characters that hold the most weight. It starts a sentence if it can."""
    if len(text) <= length or not words:
        return 0, min(len(text), length)
    starts, ends, weights = np.array([(word.start, word.end, word.weight) for word in words]).T
    held = ((starts >= starts[:, None]) & (ends <= starts[:, None] + 0.8 * length)) @ weights
    first = int(starts[held.argmax()])
    earliest = max(0, min(first - length // 5, len(text) - length))
    breaks = _SENTENCE_END.search(text, earliest, first) or _SPACE.search(text, earliest, first)
    start = breaks.end() if breaks and earliest else earliest
    return start, min(len(text), start + length)
