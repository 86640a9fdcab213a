"""What the readers of sentiment share: a label in words, the clause that speaks of it, and compact features."""

import functools
import hashlib
from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from rubricator.core.domain.labels import LabelPath
from rubricator.core.inference.tokens import Floats

_SAYS_NOTHING = {"general", "other", "others", "misc", "miscellaneous", "overall"}
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}+\b")


def subject_of(path: LabelPath) -> str:
    """As it stands in a sentence: "food quality" for Food/Quality, and "service" for Service/General."""
    names = [" ".join(name.replace("_", " ").replace(" & ", " and ").split()).rstrip("?.!:") for name in path]
    names = [_CAPITALISED.sub(lambda word: word[0].lower(), name) for name in names]
    *parents, own = [name for name in names if name.lower() not in _SAYS_NOTHING] or ["experience"]
    return f"{parents[-1]} {own}" if parents and parents[-1] not in own else own


def best_clause(
    text: str, starts: Sequence[int], word_spans: NDArray[np.int32], focus: Floats
) -> tuple[tuple[int, int], int]:
    """The clause whose words hold most of the tokens' `focus` for its length, and its foremost token."""
    is_word, bounds = word_spans[:, 1] > 0, [0, *starts, len(text)]
    clause_of = np.searchsorted(starts, word_spans[:, 0], "right")
    totals, sizes = (np.bincount(clause_of, weights) for weights in (focus * is_word, is_word))
    best = int((totals / np.sqrt(np.maximum(sizes, 1))).argmax())
    return trimmed(text, bounds[best], bounds[best + 1]), int((focus * is_word * (clause_of == best)).argmax())


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the space around it."""
    rest = text[start:end].lstrip()
    return end - len(rest), end - len(rest) + len(rest.rstrip())


def sketch(vector: Floats, size: int) -> Floats:
    """A random projection, which keeps distances in fewer numbers."""
    return vector @ _signs(len(vector), size)


@functools.cache
def _signs(width: int, size: int) -> Floats:
    """From a hash, since stored features must outlast a change to NumPy's generators."""
    bits = np.frombuffer(hashlib.shake_128(b"sketch").digest(width * size), np.uint8).reshape(width, size) % 2
    return np.asarray((2.0 * bits - 1) / np.sqrt(width), np.float32)
