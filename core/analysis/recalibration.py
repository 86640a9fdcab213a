"""Correcting a model's scores by answers that it had not seen: one shift of their log-odds, with a prior of none."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

_WIDE_PRIOR = 3.0
_SUREST = 1 - 1e-6
_LARGEST_SHIFT, _HALVINGS = 8.0, 16


@dataclass(frozen=True)
class Shift:
    mean: float
    deviation: float

    def apply(self, scores: ArrayLike, deviations: float = 0) -> NDArray[np.float32]:
        return shifted(scores, self.mean + deviations * self.deviation)


def fit_shift(scores: ArrayLike, happened: ArrayLike, prior_deviation: float) -> Shift:
    """The most probable shift, and the deviation of its posterior. A prior that the answers refute is given up."""
    chances = shifted(scores, 0)
    spread = float((chances * (1 - chances)).sum())
    if is_refuted(np.sum(happened) - chances.sum(), spread + (prior_deviation * spread) ** 2):
        prior_deviation = _WIDE_PRIOR
    low, high, count = -_LARGEST_SHIFT, _LARGEST_SHIFT, np.sum(happened)
    for _ in range(_HALVINGS):  # importing scipy.optimize would take longer than all the rest
        mean = (low + high) / 2
        chances = shifted(scores, mean)
        low, high = (mean, high) if count - chances.sum(dtype=float) > mean / prior_deviation**2 else (low, mean)
    return Shift(mean, float((chances * (1 - chances)).sum() + prior_deviation**-2) ** -0.5)


def is_refuted(surplus: ArrayLike, variance: ArrayLike) -> NDArray[np.bool_]:
    """Whether a count is further from what was expected than chance allows. Rare events get some slack."""
    return np.asarray(np.abs(surplus) > 3 * np.sqrt(variance) + 2)


def shifted(scores: ArrayLike, shift: ArrayLike) -> NDArray[np.float32]:
    chances = np.asarray(scores, np.float32).clip(0, _SUREST)
    raised = chances * np.exp(np.asarray(shift, np.float32))
    return np.asarray(raised / (raised + 1 - chances), np.float32)
