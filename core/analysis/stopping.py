"""When a search for relevant documents may stop, and how many it has yet to find."""

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import Estimate

RISK = 0.05
_BINS = 40
_NO_STEADY_RATE = 10  # its prior weight, where each other steady rate has 1
_DISPERSION = 3.0  # the shape of a gamma by which the unread documents may depart from the curve

Finds = NDArray[np.bool_]  # for each document in the order of reading, whether it was relevant


def chance_of_a_miss(latest: Finds, found: int, unread: int, recall: float, set_aside: int = 0) -> float:
    """Callaghan and Müller-Hansen's test: if that recall were not reached, how likely would so few finds be?

    Each run of the `latest` documents is taken for a random draw from itself and the unread ones, though it is richer.
    `found` counts the earlier finds too. Documents that are `set_aside` were never drawn, so all may be relevant.
    """
    from scipy.stats import hypergeom

    fewest_unread = int(found / recall + 1e-9) + 1 - found - set_aside
    if not 0 < fewest_unread <= unread:
        return float(fewest_unread <= 0)
    finds = latest[::-1].cumsum()
    ends = np.flatnonzero(np.diff(finds, append=-1))  # of the runs with equally many finds, the longest
    chances = hypergeom.cdf(finds[ends], unread + ends + 1, fewest_unread + finds[ends], ends + 1)
    return float(chances.min(initial=1))


def estimate_unfound(finds: Finds, unread: int) -> Estimate:
    """From the falling rate of finds: the posterior over rates a / (1 + (x/c)^b) + d, carried on through the unread.

    The steady part, d, stands for relevant documents that the ranking cannot tell from the others.
    """
    from scipy.stats import nbinom

    total = len(finds) + unread
    shapes = np.geomspace(0.01, 0.97, 12), np.geomspace(3, total + 3, 20), np.geomspace(1.3, 5, 5)
    grid = np.meshgrid(*shapes, np.append(0, np.geomspace(0.5 / total, 0.3, 11)))
    start, half_way, steepness, steady = (each.reshape(-1, 1) for each in grid)

    def rates_between(edges: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(steady + (1 - steady) * start / (1 + ((edges[1:] + edges[:-1]) / 2 / half_way) ** steepness))

    edges = np.unique(np.append(0, np.geomspace(1, len(finds), _BINS).round()))
    ahead = np.geomspace(len(finds), total, _BINS)
    sizes, counts = np.diff(edges), np.diff(np.append(0, finds.cumsum())[edges.astype(int)])
    rates, left = rates_between(edges), (rates_between(ahead) @ np.diff(ahead))[:, None]
    fit = (counts * np.log(rates) + (sizes - counts) * np.log1p(-rates)).sum(1)
    fit -= np.log(left[:, 0] + rates @ sizes + 1)  # the prior: a label that is sought is likelier rare than common
    fit += np.log(_NO_STEADY_RATE) * (steady[:, 0] == 0)
    weights = np.exp(fit - fit.max())
    is_plausible = weights > 1e-4
    amounts = np.unique(np.append(0, np.geomspace(1, max(1, unread), 150).round()))
    below = nbinom.cdf(amounts, _DISPERSION, _DISPERSION / (_DISPERSION + left[is_plausible]))
    levels = weights[is_plausible] @ below / weights[is_plausible].sum()
    middle, low, high = amounts[levels.searchsorted([0.5, 0.025, 0.975]).clip(max=len(amounts) - 1)].clip(max=unread)
    return Estimate(float(middle), float(low), float(high))
