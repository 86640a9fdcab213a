"""Which shares differ between two sets of documents by more than chance."""

import numpy as np
from numpy.typing import NDArray

_FALSE_DISCOVERIES = 0.05
_FEWEST_EXPECTED = 5  # documents of a label, in both sets together


def beyond_chance(
    counts: NDArray[np.float64], sizes: NDArray[np.float64], variances: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """From [2, labels] counts, each with a variance of its own, in sets of two sizes.

    It is a two-proportion test with Yates's correction, and Benjamini and Hochberg's allowance for many labels.
    """
    from scipy.special import erfc
    from scipy.stats import false_discovery_control

    pooled, spread = counts.sum(0) / sizes.sum(), (1 / sizes).sum()
    gaps = (np.abs(counts[1] / sizes[1] - counts[0] / sizes[0]) - spread / 2).clip(0)
    variance = pooled * (1 - pooled) * spread + (variances / sizes[:, None] ** 2).sum(0)
    tested = np.flatnonzero((counts.sum(0) >= _FEWEST_EXPECTED) & (variance > 0))
    p_values = erfc(gaps[tested] / np.sqrt(2 * variance[tested]))
    found = np.zeros(counts.shape[1], bool)
    found[tested] = false_discovery_control(p_values) <= _FALSE_DISCOVERIES
    return found
