"""A flat map of many documents, and picking points out of it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.similarity import Vectors, unit

LANDMARKS = 1500
_NEIGHBOURS = 4
_SHARPNESS = 30.0


def placer(landmarks: Vectors) -> Callable[[Vectors], Vectors]:
    """t-SNE lays out the landmarks, and any document is put among the nearest of them, so that time stays linear."""
    from sklearn.manifold import TSNE

    centre = landmarks.sum(0) / (len(landmarks) + 1)
    anchors, chance = unit(landmarks - centre), np.random.default_rng(0)
    if len(anchors) < 2 * _NEIGHBOURS or not anchors.std(0).any():
        places = chance.normal(size=(len(anchors), 2))
    else:
        places = TSNE(perplexity=min(30, len(anchors) / 4), max_iter=400, random_state=0).fit_transform(anchors)
    places = (places - places.mean(0)) / (places.std() or 1)

    def place(vectors: Vectors) -> Vectors:
        similarity = unit(vectors - centre) @ anchors.T
        count = min(_NEIGHBOURS, len(anchors))
        nearest = np.argpartition(-similarity, count - 1, axis=1)[:, :count]
        weights = np.exp(_SHARPNESS * np.take_along_axis(similarity, nearest, 1))
        best = places[nearest[np.arange(len(nearest)), weights.argmax(1)]]  # one of them, however many copies tie
        # A neighbour in another cluster would pull the point into the gap between them.
        weights *= np.linalg.norm(places[nearest] - best[:, None], axis=2) < 0.3
        found = (weights[..., None] * places[nearest]).sum(1) / weights.sum(1, keepdims=True)
        return np.asarray(found + chance.normal(scale=0.012, size=found.shape), np.float32)

    return place


def inside(points: Vectors, outline: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which points a closed line surrounds."""
    near = np.flatnonzero(((points >= outline.min(0)) & (points <= outline.max(0))).all(1))
    x, y = points[near].T
    crossings = np.zeros(len(near), bool)
    for (x1, y1), (x2, y2) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y1 != y2:
            crossings ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    found = np.zeros(len(points), bool)
    found[near[crossings]] = True
    return found
