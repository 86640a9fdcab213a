"""Active learning: which documents would teach a model most."""

import numpy as np

from rubricator.core.analysis.similarity import Vectors, centred


def uncertainty(scores: Vectors, single_label: bool) -> Vectors:
    """From [documents, leaves] to how unsure the model is of each document, from 0 to 1."""
    ranked = np.sort(np.pad(scores, ((0, 0), (1, 0))), axis=1)
    if single_label and scores.shape[1] > 1:
        unsure: Vectors = 1 - (ranked[:, -1] - ranked[:, -2])
    else:
        unsure = (2 * np.minimum(scores, 1 - scores)).max(axis=1)
    return unsure


def most_informative(candidates: Vectors, weights: Vectors, answered: Vectors, count: int) -> list[int]:
    """Positions among the candidates, best first.

    Each is the one that speaks for the most weight which nothing answered or chosen speaks for yet. Equal weights
    spread the choice over the corpus. A near-copy of an earlier choice adds nothing, and so comes last.
    """
    everything = centred(np.concatenate([candidates, answered]))
    reach = np.maximum(everything @ everything[: len(candidates)].T, 0)
    # The fourth power: the higher, the nearer a document must be to speak for another.
    np.square(np.square(reach, out=reach), out=reach)
    unmet = np.maximum(reach[: len(candidates)] - reach[len(candidates) :].max(axis=0, initial=0), 0)
    chosen: list[int] = []
    for _ in range(min(count, len(candidates))):
        gains = unmet @ (weights + 1e-3)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        np.maximum(unmet - unmet[chosen[-1]], 0, out=unmet)
    return chosen
