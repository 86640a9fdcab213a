"""Finding the whole words that tokens belong to."""

from collections.abc import Collection

import numpy as np
import regex
from numpy.typing import NDArray

# Chinese and hiragana have no spaces, so each character counts as a word; a token may span several.
_UNSPACED = r"[\p{Han}\p{Hiragana}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}_\u00ad\u200c]*"
WORD = regex.compile(rf"{_UNSPACED}\p{{M}}*|{_RUN}(?:['’]{_RUN})*", regex.V1)

Span = tuple[int, int]  # code-point offsets


def is_unspaced(word: str) -> bool:
    return regex.match(_UNSPACED, word) is not None


def word_spans(text: str) -> NDArray[np.int32]:
    """[words, 2] code-point offsets."""
    return np.array([match.span() for match in WORD.finditer(text)], dtype=np.int32).reshape(-1, 2)


def widen_to_words(text: str, token_spans: NDArray[np.int32]) -> NDArray[np.int32]:
    """Each token's span grown to the words it touches, or (0, 0) for punctuation and symbols."""
    words = word_spans(text)
    first = np.searchsorted(words[:, 1], token_spans[:, 0], side="right")
    last = np.searchsorted(words[:, 0], token_spans[:, 1], side="left") - 1
    touches = first <= last
    widened = np.zeros_like(token_spans)
    widened[touches, 0] = words[first[touches], 0]
    widened[touches, 1] = words[last[touches], 1]
    return widened


def without_words(text: str, struck: Collection[Span]) -> str:
    kept, place = [], 0
    for start, end in sorted(struck):
        kept.append(text[place:start])
        place = max(place, end)
    return "".join([*kept, text[place:]])
