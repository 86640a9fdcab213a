"""Shares with the uncertainty that a small sample leaves."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z = 1.96  # standard deviations, for 95%


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0%} ({100 * self.low:.0f}–{100 * self.high:.0f})"


def share(part: float, whole: float) -> Estimate:
    """With Wilson's 95% interval."""
    middle = (part + Z**2 / 2) / (whole + Z**2)
    half = Z / (whole + Z**2) * math.sqrt(part * (whole - part) / whole + Z**2 / 4)
    return Estimate(part / whole, max(0.0, middle - half), min(1.0, middle + half))


def ratio(parts: ArrayLike, wholes: ArrayLike, others: float = math.inf) -> Estimate:
    """Of two sums over sampled documents, as it would be over that many `others`.

    It is Wilson's interval, for as many independent cases as would vary this much.
    """
    part, whole = np.asarray(parts, float), np.asarray(wholes, float)
    value, size = (float(part.sum() / whole.sum()) if whole.any() else 1.0), float(len(whole))
    if spread := float(((part - value * whole) ** 2).sum()):
        size = min(value * (1 - value) * whole.sum() ** 2 / spread, whole.sum())
    size /= 1 + len(whole) / others
    return share(value * size, size)


def f1(hits: ArrayLike, errors: ArrayLike) -> Estimate:
    """From each document's counts. F1 rises with the share of hits among hits and errors, and so does its interval."""
    return Estimate(*(2 * each / (1 + each) for each in vars(ratio(hits, np.add(hits, errors))).values()))


def sign_test_p(wins: int, losses: int) -> float:
    """The sign test: how likely so few wins would be if both sides were equally good."""
    from scipy.special import bdtr

    return float(bdtr(wins, wins + losses, 0.5))


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Holm's correction, for having made that many tests."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected
