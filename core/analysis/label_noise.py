"""How likely each answer is to be a mistake, given a model's held-out scores and how rare mistakes seem to be."""

from collections.abc import Mapping, Set

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RATES = np.geomspace(0.001, 0.4, 60)
_PRIOR_MISTAKES, _PRIOR_RIGHT = 0.5, 30
_SUREST = 1 - 1e-7


def slip_odds_of_one(chance: float, choices: int) -> float:
    """How much better a slip explains an answer than its being true, where it is one of so many and has that chance."""
    return (1 - min(chance, _SUREST)) / max(chance, 1 - _SUREST) / max(1, choices - 1)


def slip_odds_of_many(chances: Mapping[int, float], given: Set[int]) -> float:
    """The same for a set of labels. A slip adds a label, leaves one out, or does both."""
    extra = sum(slip_odds_of_one(chance, len(chances)) for each, chance in chances.items() if each in given)
    missing = sum(slip_odds_of_one(1 - chance, 2) for each, chance in chances.items() if each not in given)
    return (extra + missing / (len(given) + 1) + extra * missing / max(1, len(given))) / 3


def mistake_chances(slip_odds: ArrayLike) -> NDArray[np.float64]:
    """By Bayes's rule, with the most probable rate of mistakes. A weak model doubts much, and so proves few."""
    odds = np.asarray(slip_odds, float)
    fits = [np.log(1 - rate + rate * odds).sum() for rate in _RATES]
    rate = _RATES[np.argmax(fits + _PRIOR_MISTAKES * np.log(_RATES) + _PRIOR_RIGHT * np.log(1 - _RATES))]
    return np.asarray(rate * odds / (1 - rate + rate * odds))
