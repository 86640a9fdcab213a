"""Documents and labels as directions."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def centred(vectors: Vectors) -> Vectors:
    """Without what the whole corpus shares, so that a cosine says what two documents share beyond that."""
    return unit(vectors - vectors.sum(0) / (len(vectors) + 1))
