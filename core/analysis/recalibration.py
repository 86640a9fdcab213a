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
    slope: float = 1  # by which the log-odds are multiplied first

    def apply(self, scores: ArrayLike, deviations: float = 0) -> NDArray[np.float32]:
        return shifted(_with_slope(scores, self.slope), self.mean + deviations * self.deviation)


def fit_slope(scores: ArrayLike, happened: ArrayLike, prior_deviation: float) -> float:
    """The most probable slope. It is below 1 where the surest scores are wrong more often than they say."""
    slopes = np.linspace(0.5, 1.5, 101)
    chances = np.array([_with_slope(scores, each) for each in slopes], float).clip(1e-6, _SUREST)
    fit = np.log(np.where(np.asarray(happened, bool), chances, 1 - chances)).sum(1)
    return float(slopes[(fit - ((slopes - 1) / max(prior_deviation, 1e-6)) ** 2 / 2).argmax()])


def fit_shift(scores: ArrayLike, happened: ArrayLike, prior: Shift) -> Shift:
    """The most probable shift, and the deviation of its posterior. A prior that the answers refute is given up."""
    expected, deviation = prior.apply(scores), prior.deviation
    spread = float((expected * (1 - expected)).sum())
    if is_refuted(np.sum(happened) - expected.sum(), spread + (deviation * spread) ** 2):
        deviation = _WIDE_PRIOR
    low, high, count = -_LARGEST_SHIFT, _LARGEST_SHIFT, np.sum(happened)
    for _ in range(_HALVINGS):  # importing scipy.optimize would take longer than all the rest
        more = (low + high) / 2
        chances = shifted(expected, more)
        low, high = (more, high) if count - chances.sum(dtype=float) > more / deviation**2 else (low, more)
    return Shift(prior.mean + more, float((chances * (1 - chances)).sum() + deviation**-2) ** -0.5, prior.slope)


def is_refuted(surplus: ArrayLike, variance: ArrayLike) -> NDArray[np.bool_]:
    """Whether a count is further from what was expected than chance allows. Rare events get some slack."""
    return np.asarray(np.abs(surplus) > 3 * np.sqrt(variance) + 2)


def shifted(scores: ArrayLike, shift: ArrayLike) -> NDArray[np.float32]:
    chances = np.asarray(scores, np.float32).clip(0, _SUREST)
    raised = chances * np.exp(np.asarray(shift, np.float32))
    return np.asarray(raised / (raised + 1 - chances), np.float32)


def _with_slope(scores: ArrayLike, slope: float) -> NDArray[np.float32]:
    chances = np.asarray(scores, np.float32).clip(0, _SUREST)
    if slope == 1:
        return chances
    raised = chances ** np.float32(slope)
    return np.asarray(raised / (raised + (1 - chances) ** np.float32(slope)), np.float32)
