"""How sure a suggestion must be for a promised precision to hold."""

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import lower_bound

# The lowest threshold that passes is taken, which tries many. Half of the usual 5% makes up for that.
RISK = 0.025
_ENOUGH_TO_JUDGE = 30
_MORE = (25, 50, 100, 150, 200, 300, 400, 600, 800, 1200, 1600, 2400)
_BANDS = 5
_DEPLETED = 0.6


def like_the_rest(confidences: NDArray[np.float64], rest: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which of a sample to keep, if the sure documents have been taken from the rest, as by accepting them in bulk.

    A band of confidence that is clearly thinner in the rest than a lower band is thinned as much in the sample.
    """
    kept = np.ones(len(confidences), bool)
    edges = np.quantile(confidences, np.arange(1, _BANDS) / _BANDS) if len(confidences) else np.zeros(0)
    bands, counts, densest = (
        np.digitize(confidences, edges),
        np.bincount(np.digitize(rest, edges), minlength=_BANDS),
        0.0,
    )
    for band, count in enumerate(counts):
        members = np.flatnonzero(bands == band)
        expected = densest * len(members)
        if count < min(_DEPLETED * expected, expected - 3 * np.sqrt(2 * expected)):
            kept[np.random.default_rng(0).permutation(members)[round(len(members) * count / expected) :]] = False
        densest = max(densest, count / len(members)) if len(members) >= 10 else densest
    return kept


class Sample:
    """Held-out suggestions on a fair sample of documents."""

    def __init__(self, confidences: NDArray[np.float64], right: NDArray[np.bool_]) -> None:
        order = np.argsort(-confidences, kind="stable")
        # A threshold cannot part equal confidences.
        ends = np.flatnonzero(np.diff(confidences[order], append=-1) != 0)
        self.size = len(confidences)
        self._thresholds, self._counts, self._right = confidences[order][ends], ends + 1, np.cumsum(right[order])[ends]
        self._bounds = lower_bound(self._right, self._counts, RISK)

    def threshold(self, precision: float) -> float | None:
        passing = np.flatnonzero(self._bounds >= precision)
        return float(self._thresholds[passing[-1]]) if len(passing) else None

    def more_needed(self, precision: float) -> int | None:
        """Further random documents after which it would probably pass. None if no number within reach would do."""
        if self.size < _ENOUGH_TO_JUDGE:
            flawless = int(np.log(RISK) / np.log(precision)) + 1
            return max(2 * flawless - self.size, _ENOUGH_TO_JUDGE)  # as if it were sure of half
        for more in _MORE:
            scale = 1 + more / self.size
            # Half an error is added, since a small flawless sample promises less than it seems to.
            hopes = lower_bound(scale * (self._right - 0.5).clip(0), scale * self._counts, RISK)
            flawless = lower_bound(scale * self._counts, scale * self._counts, RISK) * (self._right == self._counts)
            if max(hopes.max(), (flawless * (self._counts >= 10)).max()) >= precision:
                return more
        return None
