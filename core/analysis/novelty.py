"""How unlike some known documents a set of new ones is, from their embeddings."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.similarity import Vectors, unit

FEWEST_COMPARED = 30  # on each side
_NEIGHBOURS, _NEAREST_ANCHORS = 10, 3
_NEAR_COPY = 0.95  # a cosine
_UNUSUALLY_FAR = 0.25  # the share of known documents that are as far from any other
_MOSTLY_NEW = 0.7  # of a document's surroundings; it is a half if the two sets are alike
_SHARPNESS = 5.0  # log-odds of being on a new subject, for each unit of novelty
_ROWS_A_STEP = 2000


@dataclass(frozen=True, eq=False)
class Novelty:
    centre: Vectors
    anchors: Vectors  # the new documents that were compared
    values: NDArray[np.float64]  # their novelty, from 0 to 2
    share: float  # of them that are far from every known document, and lie among other new ones

    @property
    def is_beyond_chance(self) -> bool:
        return self.share > 0.04 + 0.8 / math.sqrt(len(self.values))

    def of(self, vectors: Vectors) -> NDArray[np.float64]:
        """The novelty of any documents of the new set."""
        found = [np.zeros(0)]
        for start in range(0, len(vectors), _ROWS_A_STEP):
            cosines = unit(vectors[start : start + _ROWS_A_STEP] - self.centre) @ self.anchors.T
            found.append(self.values[_nearest(cosines, _NEAREST_ANCHORS)].mean(1))
        return np.concatenate(found)

    def chances(self, novelty: NDArray[np.float64], share: float) -> NDArray[np.float64]:
        """That documents of that novelty are on a new subject, if that share of the set is."""
        offsets = np.linspace(-20, 12, 129)[:, None]
        shares = _sigmoid(_SHARPNESS * self.values + offsets).mean(1)
        return _sigmoid(_SHARPNESS * novelty + np.interp(share, shares, offsets[:, 0]))


def compare(known: Vectors, new: Vectors) -> Novelty | None:
    """None if either has too few different documents. Both are in random order, and as many of each are compared."""
    if min(len(known), len(new)) < FEWEST_COMPARED:
        return None
    centre = np.concatenate([known, new]).mean(0)
    known, new = (_without_near_copies(unit(each - centre)) for each in (known, new))
    if (size := min(len(known), len(new))) < FEWEST_COMPARED:
        return None
    both, is_new = np.concatenate([known[:size], new[:size]]), np.arange(2 * size) >= size
    cosines = both @ both.T
    np.fill_diagonal(cosines, -1)
    neighbours = _nearest(cosines, _NEIGHBOURS)
    purity = is_new[neighbours].mean(1)
    purity = (purity + purity[neighbours].mean(1)) / 2
    closeness = np.partition(cosines[:, :size], -2, axis=1)[:, -2:].mean(1)
    is_far = closeness < np.quantile(closeness[:size], _UNUSUALLY_FAR)
    values = purity + (is_far + 2 * is_far[neighbours].mean(1)) / 3
    return Novelty(centre, new[:size], values[size:], float((is_far & (purity > _MOSTLY_NEW))[size:].mean()))


def _without_near_copies(vectors: Vectors) -> Vectors:
    return vectors[~np.triu(vectors @ vectors.T > _NEAR_COPY, 1).any(0)]


def _nearest(cosines: Vectors, count: int) -> NDArray[np.int64]:
    return np.argpartition(-cosines, count, axis=1)[:, :count]


def _sigmoid(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(1 / (1 + np.exp(-values)))
