"""How sure a suggestion must be for a promised precision to hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Below the 5% that is promised, because the sample's scores come from fits on fewer answers than the model's.
RISK = 0.03
_MOST_THRESHOLDS = 100
_OVERCONFIDENCE = 1.3  # how many more errors than the scores expect are reckoned with, in choosing the first threshold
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
    bands = np.digitize(confidences, edges)
    counts = np.bincount(np.digitize(rest, edges), minlength=_BANDS)
    densest = 0.0
    for band, count in enumerate(counts):
        members = np.flatnonzero(bands == band)
        expected = densest * len(members)
        if count < min(_DEPLETED * expected, expected - 3 * np.sqrt(2 * expected)):
            kept[np.random.default_rng(0).permutation(members)[round(len(members) * count / expected) :]] = False
        densest = max(densest, count / len(members)) if len(members) >= 10 else densest
    return kept


class ThresholdSample:
    """Held-out suggestions on a fair sample of documents, and the confidences of the `rest`, which may be accepted.

    Taking any threshold that passes would be multiple testing. So the thresholds are tested in a fixed order, each
    looser than the last, until one fails. The strictest have too few documents behind them to pass, so the order begins
    where the confidences alone expect the clearest pass.
    """

    def __init__(self, confidences: NDArray[np.float64], right: NDArray[np.bool_], rest: NDArray[np.float64]) -> None:
        from scipy.stats import hypergeom

        self.size, self._cdf = len(confidences), hypergeom.cdf
        order = np.argsort(-confidences, kind="stable")
        ends = np.flatnonzero(np.diff(confidences[order], append=-1) != 0)  # a threshold cannot part equal confidences
        ends = ends[np.unique(np.linspace(0, len(ends) - 1, min(len(ends), _MOST_THRESHOLDS)).round().astype(int))]
        accepted = len(rest) - np.sort(rest).searchsorted(confidences[order][ends])
        ends, self._accepted = ends[accepted > 0], accepted[accepted > 0]
        self._thresholds, self._counts = confidences[order][ends], ends + 1
        self._errors, self._expected = np.cumsum(~right[order])[ends], np.cumsum(1 - confidences[order])[ends]

    def threshold(self, precision: float) -> float | None:
        place = self._last_to_pass(precision, 1, self._errors)
        return None if place is None else float(self._thresholds[place])

    def more_needed(self, precision: float) -> int | None:
        """Further random documents after which it would probably pass. None if no number within reach would do."""
        if self.size < _ENOUGH_TO_JUDGE:
            flawless = int(np.log(RISK) / np.log(precision)) + 1
            return max(2 * flawless - self.size, _ENOUGH_TO_JUDGE)  # as if it were sure of half
        # Half an error is added, since a small sample with few errors promises less than it seems to.
        errors = self._errors + 0.5 * ((self._errors > 0) | (self._counts < 10))
        scales = {more: 1 + more / self.size for more in _MORE}
        return next(
            (more for more, by in scales.items() if self._last_to_pass(precision, by, errors) is not None), None
        )

    def _last_to_pass(self, precision: float, scale: float, errors: NDArray[Any]) -> int | None:
        """As if the sample were `scale` times as large."""
        counts, accepted = (scale * self._counts).round(), self._accepted
        too_many = np.floor((1 - precision) * accepted + 1e-9) + 1

        def passes(errors: NDArray[np.float64]) -> NDArray[np.bool_]:
            """Whether so few errors in the sample would be unlikely, if the accepted documents held too many."""
            return np.asarray(self._cdf(errors, counts + accepted, errors + too_many, counts) <= RISK)

        if not (can_pass := passes(0 * counts)).any():
            return None
        allowed, expected = (1 - precision) * counts, _OVERCONFIDENCE * scale * self._expected + 0.5
        margins = (allowed - expected) / np.sqrt(allowed * (1 + counts / accepted) + expected)
        first = int(np.where(can_pass, margins, -np.inf).argmax())
        passed = int(np.append(passes((scale * errors).round())[first:], False).argmin())
        return first + passed - 1 if passed else None
