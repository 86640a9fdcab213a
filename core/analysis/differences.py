"""Which shares differ between two sets of documents by more than chance."""

import numpy as np
from numpy.typing import NDArray

_FALSE_DISCOVERIES = 0.05
_FEWEST_DOCUMENTS = 5  # with a label, and without it, in both sets together

Values = NDArray[np.float64]


def beyond_chance(counts: Values, sizes: Values, variances: Values) -> NDArray[np.bool_]:
    """From [2, cells] counts, each with a variance of its own, in sets of [2] or [2, cells] sizes.

    It is a likelihood-ratio test with Yates's correction, which stays true where a count is small. The counts'
    variances weaken it as a design effect does, and Benjamini and Hochberg's rule allows for testing many cells.
    A cell's weight in that rule is the root of both sets' count, so that many rare labels do not hide a common one.
    """
    from scipy.special import erfc, rel_entr
    from scipy.stats import false_discovery_control

    sizes, found = np.broadcast_to(sizes.reshape(2, -1), counts.shape), np.zeros(counts.shape[1], bool)
    rarer = np.minimum(counts.sum(0), (sizes - counts).sum(0))
    tested = (rarer >= _FEWEST_DOCUMENTS) & (sizes > 0).all(0) & np.isfinite(variances).all(0)
    counts, sizes, variances = counts[:, tested].clip(0, sizes[:, tested]), sizes[:, tested], variances[:, tested]
    pooled = counts.sum(0) / sizes.sum(0)
    expected = sizes * pooled
    step = 0.5 / (1 + variances.sum(0))  # the correction is for whole numbers, and an estimate is none
    counts = counts - (counts - expected).clip(-step, step)
    ratio = 2 * (rel_entr(counts, expected) + rel_entr(sizes - counts, sizes - expected)).sum(0).clip(0)
    by_chance = (pooled * (1 - pooled) * (1 / sizes).sum(0)).clip(1e-12)
    design_effect = 1 + (variances / sizes**2).sum(0) / by_chance
    p_values, weights = erfc(np.sqrt(ratio / design_effect / 2)), np.sqrt(rarer[tested])
    weights *= len(weights) / max(1, weights.sum())
    found[tested] = false_discovery_control((p_values / weights).clip(max=1)) <= _FALSE_DISCOVERIES
    return found


def against_the_rest(
    counts: Values, sizes: Values, variances: Values, totals: Values, whole: float
) -> NDArray[np.int8]:
    """[groups, labels]: 1 where a group's share is above that of all other documents beyond chance, and -1 below.

    `variances` has the group's and the rest's. `totals` are the labels' counts among the `whole` of the documents.
    """
    own = np.broadcast_to(sizes[:, None], counts.shape)
    both, of = np.stack([counts, totals - counts]), np.stack([own, whole - own])
    is_real = beyond_chance(*(each.reshape(2, -1) for each in (both, of, variances))).reshape(counts.shape)
    return np.asarray(is_real * np.sign(counts * whole - totals * own), np.int8)
