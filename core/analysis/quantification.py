"""A group's own share of each label, from scores that were calibrated to another share.

A sum of scores is pulled towards the share that the model learned, and so halves every difference between groups.
This is the fixed point of Saerens, Latinne and Decaestecker's EM procedure for prior shift, with a prior on the shift.

Shapes: G groups, N sampled documents, L labels.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.recalibration import shifted

Matrix = NDArray[np.float64]

_USUAL_SHIFT, _USUAL_WEIGHT = 1.5, 4  # a deviation in log-odds, and how many groups it counts for
_STEPS, _DAMPING = 12, 0.7  # Newton's, for each label alone
_OVERDISPERSION = 1.5  # scores are never quite calibrated, so they say less than they seem to


@dataclass(frozen=True)
class GroupScores:
    scores: NDArray[np.float32]  # [N, L], zero where the label cannot shift
    groups: NDArray[np.int64]  # [N]
    members: Any  # sparse [G, N]: how many documents of the group each sampled one stands for
    totals: Matrix  # [G, L]: each label's count in the whole group, by answers and unshifted scores
    sizes: NDArray[np.int64]  # [G, 1]
    noise: Matrix  # [G, L]: the variance of `totals` from anything but the documents' own labels
    score_error: Matrix  # [G, L]: the variance of the log-odds by which other wording alone may move all its scores
    rivals: NDArray[np.bool_]  # [L]: the labels of which a document has one at most


@dataclass(frozen=True)
class PriorShift:
    log_odds: Matrix  # [G, L]
    variance: Matrix  # [G, L], of the count that follows from it


def shift_prior(scores: NDArray[Any], log_odds: NDArray[Any], rivals: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The scores [N, L] where each label's odds are higher by that much. Rivals share one document between them."""
    if not rivals.any():
        return shifted(scores, log_odds)
    raised = scores * np.exp(log_odds.astype(np.float32))
    whole = raised @ rivals.astype(np.float32) + (1 - scores @ rivals.astype(np.float32)).clip(0)
    return np.asarray(np.where(rivals, raised / whole[:, None], scores), np.float32)


def fit_prior_shift(found: GroupScores, reference: NDArray[np.float64]) -> PriorShift:
    """`reference` [L] is the mean score where the model learned. Many groups that hardly differ are pooled."""
    base = np.asarray(found.members @ found.scores, float)
    reference = reference.clip(1e-5, 1 - 1e-5)

    def at(log_odds: Matrix) -> tuple[Matrix, Matrix, Matrix, Matrix]:
        """The likelihood's slope, the information in the scores, how far to trust both, and the count's slope."""
        chances = shift_prior(found.scores, log_odds[found.groups], found.rivals)
        share = shift_prior(reference[None], log_odds, found.rivals)
        doubt, complete = found.members @ (chances * (1 - chances)), found.sizes * share * (1 - share)
        slope = found.totals + found.members @ chances - base - found.sizes * share
        information = np.maximum(complete - doubt, 0.1 * complete) + 1e-9
        # Scores that are all a little high, and tell no documents apart, would otherwise raise the share without end.
        return slope, information, information / (information + found.noise + found.score_error * doubt**2), doubt

    log_odds = np.zeros(found.totals.shape)
    slope, information, trust, doubt = at(log_odds)
    spread = _spread_between_groups(slope / information, trust * information)
    for _ in range(_STEPS):
        log_odds += _DAMPING * ((trust * slope - log_odds / spread) / (trust * information + 1 / spread)).clip(-1, 1)
        slope, information, trust, doubt = at(log_odds)
    return PriorShift(log_odds, _OVERDISPERSION * doubt**2 / (trust * information + 1 / spread))


def _spread_between_groups(shifts: Matrix, precisions: Matrix) -> NDArray[np.float64]:
    """[L], the variance of the true shifts (empirical Bayes)."""
    spread = np.full(shifts.shape[1], _USUAL_SHIFT**2)
    for _ in range(_STEPS):
        kept = precisions / (precisions + 1 / spread)  # of each group's own shift
        excess = (kept**2 * (shifts.clip(-3, 3) ** 2 - 1 / precisions)).sum(0).clip(0)
        spread = (excess + _USUAL_WEIGHT * _USUAL_SHIFT**2) / ((kept**2).sum(0) + _USUAL_WEIGHT)
    return spread
