"""How likely each answer is to be a mistake, given a model's held-out scores and how rare mistakes seem to be."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]  # [answers, labels]
Marks = NDArray[np.bool_]

_RATES = np.geomspace(0.001, 0.4, 40)
_PRIOR_MISTAKES, _PRIOR_RIGHT = 0.5, 30
# Calibrating on answers with mistakes flattens the scores, so they are sharpened again by one of these powers.
_POWERS, _PRIOR_POWER_DEVIATION = np.geomspace(1, 2.2, 17), 0.2
_LEAST = 1e-9


def mistake_chances(scores: Matrix, given: Marks, decided: Marks, *, single_label: bool) -> NDArray[np.float64]:
    """By Bayes's rule, with the most probable rate of mistakes. A weak model doubts much, and so proves few.

    In a single-label project, each row's scores add up to 1, and any of its `given` labels agrees with the answer.
    """
    best, found = -np.inf, np.zeros(len(scores))
    for power in _POWERS:
        log_chances, odds = (_of_one if single_label else _of_many)(
            scores.clip(_LEAST, 1 - _LEAST), given, decided, power
        )
        fits = np.array([np.log(1 - rate + rate * odds).sum() for rate in _RATES]) + log_chances.sum()
        fits += _PRIOR_MISTAKES * np.log(_RATES) + _PRIOR_RIGHT * np.log(1 - _RATES)
        if (fit := fits.max() - (np.log(power) / _PRIOR_POWER_DEVIATION) ** 2 / 2) > best:
            rate = _RATES[fits.argmax()]
            best, found = fit, rate * odds / (1 - rate + rate * odds)
    return found


def _of_one(scores: Matrix, given: Marks, decided: Marks, power: float) -> tuple[Matrix, Matrix]:
    """Each answer's log-probability if it is true, and how much better a slip explains it. A slip lands anywhere."""
    sharpened = scores**power * (decided | given)
    chance = ((sharpened * given).sum(1) / sharpened.sum(1).clip(1e-30)).clip(1e-30)
    return np.log(chance), (1 - chance) / chance / (decided & ~given).sum(1).clip(1)


def _of_many(scores: Matrix, given: Marks, decided: Marks, power: float) -> tuple[Matrix, Matrix]:
    """The same for sets of labels. A slip adds a label, leaves one out, or does both."""
    against = np.where(given, (1 - scores) / scores, scores / (1 - scores)) ** power * decided
    extra, missing = (against * given).sum(1) / decided.sum(1).clip(1), (against * ~given).sum(1)
    count = given.sum(1)
    return -np.log1p(against).sum(1), (extra + missing / (count + 1) + extra * missing / count.clip(1)) / 3
