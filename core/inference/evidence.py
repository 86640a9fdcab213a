"""From a label's attention over tokens to its weight on whole words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.inference.tokens import Floats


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
