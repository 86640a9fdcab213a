"""How many rows have both of two labels, where each label is only known by its chance.

A sum of products of chances shrinks the association, since it takes the two models' errors to be independent. So each
pair of labels gets a log odds ratio that is left over, beyond what the chances show. Where the models read different
texts, it is the labels' whole association, and the chances alone tell it (prior shift, on the two labels together).
Where they read one text, only a part is left over. People's answers, against their held-out scores, tell which part.

Shapes: N rows, A and B labels, K knots, R log odds ratios.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.util.progress import Progress, Step, silent

Matrix = NDArray[np.float64]
Chances = NDArray[np.float32]

# Each chance is shared between its two nearest knots, so that the work for a pair of labels does not grow with N.
_KNOTS = np.array([0, 0.003, 0.015, 0.05, 0.15, 0.3, 0.5, 0.7, 0.87, 0.97, 1], np.float32)
_STEP = 0.5
_RATIOS = np.arange(-7, 7.01, _STEP)
_USUAL_RATIO = 1.5  # the scale of their Laplace prior
_PARTS = np.array([0.25, 0.5, 0.75, 1.0, 1.25])  # of the ratio that the chances tell, which may be left over
_PART_DEVIATION, _LEAST_DEVIATION = 0.3, 0.8  # of one pair's ratio from that part: relative, and in log-odds
_OVERDISPERSION = 1.5  # scores are never quite calibrated, so they say less than they seem to
_PAIRS_AT_ONCE = 1000


@dataclass(frozen=True)
class RowChances:
    now: Chances  # [N, labels], with 0 or 1 where people decided
    before: Chances  # the same, with held-out scores in place of the answers that have some


@dataclass(frozen=True)
class Together:
    """Each is [B, A], and a weighted sum over the rows."""

    count: Matrix
    of_association: Matrix  # its variance from the doubt about the ratio
    of_chance: Matrix  # and from chance in each row
    with_first: Matrix  # its covariance with the first label's count, which is also its slope in that one's log-odds
    with_second: Matrix


def count_together(first: RowChances, second: RowChances, weights: Matrix, progress: Progress = silent) -> Together:
    """`weights` [N] say how many rows each stands for."""
    shares = [(weights @ each.now / weights.sum()).clip(1e-5, 1 - 1e-5).astype(np.float32) for each in (first, second)]
    is_answered = (first.now != first.before).any(1) | (second.now != second.before).any(1)
    others, others_before = _on_knots(second.now), _on_knots(second.before[is_answered])
    step, labels, found = max(1, _PAIRS_AT_ONCE // len(shares[1])), len(shares[0]), []
    for start in range(0, labels, step):
        progress(Step("Crossing the labels", start, labels))
        some = slice(start, start + step)
        own = _on_knots(first.now[:, some])
        seen = _table(own, others)
        weighted = seen if (weights == 1).all() else _table(own * weights.astype(np.float32)[:, None, None], others)
        answers = _table(own[is_answered], others[is_answered])
        answers -= _table(_on_knots(first.before[is_answered, some]), others_before)
        found.append(_at_each_ratio(shares[0][some], shares[1], seen - answers, answers, weighted))
    by_chances, by_answers, counts, *others_at = np.concatenate(found, axis=2)
    weight = _posterior(by_chances / _OVERDISPERSION, by_answers / _OVERDISPERSION)
    count = (weight * counts).sum(-1)
    variance = (weight * ((counts - count[..., None]) ** 2 + np.gradient(counts, axis=-1) ** 2 / 12)).sum(-1)
    return Together(count, variance, *((weight * each).sum(-1) for each in others_at))


def _on_knots(chances: Chances) -> Chances:
    """[N, labels, K]"""
    below = (_KNOTS.searchsorted(chances, "right") - 1).clip(0, len(_KNOTS) - 2)[..., None]
    along = (chances[..., None] - _KNOTS[below]) / np.diff(_KNOTS)[below]
    found = np.zeros((*chances.shape, len(_KNOTS)), np.float32)
    np.put_along_axis(found, below, 1 - along, -1)
    np.put_along_axis(found, below + 1, along, -1)
    return found


def _table(first: Chances, second: Chances) -> Chances:
    """[B, A, K * K, 1]: the rows at each pair of knots."""
    return np.tensordot(first, second, (0, 0)).transpose(2, 0, 1, 3).reshape(second.shape[1], first.shape[1], -1, 1)


def _at_each_ratio(first: Chances, second: Chances, before: Chances, answers: Chances, weighted: Chances) -> Chances:
    """[6, B, A, R]: the log-likelihood of the chances, and of the answers given those; then the sums for `Together`."""
    a, b, odds = first.astype(float)[None, :, None], second.astype(float)[:, None, None], np.exp(_RATIOS)
    linear = 1 + (a + b) * (odds - 1)
    both = 2 * odds * a * b / (linear + np.sqrt(linear**2 - 4 * odds * (odds - 1) * a * b))  # Plackett's
    cells = [both / a / b, (a - both) / a / (1 - b), (b - both) / (1 - a) / b, (1 - a - b + both) / (1 - a) / (1 - b)]
    lifts = np.stack(cells, -1).clip(1e-9).astype(np.float32)
    yes_or_no = np.stack([_KNOTS, 1 - _KNOTS])
    apart = np.einsum("yk,zl->yzkl", yes_or_no, yes_or_no).reshape(4, -1)
    whole = lifts @ apart
    joint, only_first, only_second = (lifts[..., at, None] * apart[at] / whole for at in range(3))
    logs, rest = np.log(whole), 1 - joint
    sums = [joint, joint * rest, joint * (rest - only_first), joint * (rest - only_second)]
    return np.stack([logs @ before, logs @ answers, *(each @ weighted for each in sums)])[..., 0]


def _posterior(by_chances: Chances, by_answers: Chances) -> Matrix:
    """[B, A, R], of the ratio that is left over."""
    told = _normalised(by_chances - np.abs(_RATIOS) / _USUAL_RATIO)
    mean = (told @ _RATIOS)[..., None]
    spread = (told @ _RATIOS**2)[..., None] - mean**2
    likelihood = _normalised(by_answers) + 1e-300

    def with_part(part: float) -> Matrix:
        variance = part**2 * spread + (_PART_DEVIATION * mean) ** 2 + _LEAST_DEVIATION**2
        return _normalised(-((_RATIOS - part * mean) ** 2) / variance / 2) * likelihood

    # The pairs share their rows, so all of them together tell less than they seem to.
    evidence = np.array([np.log(with_part(each).sum(-1) + 1e-300).sum() for each in _PARTS]) / 2
    found = np.zeros(told.shape)
    for part, weight in zip(_PARTS, _normalised(evidence), strict=True):
        each = with_part(part) + 1e-300
        found += weight * each / each.sum(-1, keepdims=True)
    return found


def _normalised(logs: NDArray[np.floating]) -> Matrix:
    weights = np.exp(logs - logs.max(-1, keepdims=True), dtype=float)
    return np.asarray(weights / weights.sum(-1, keepdims=True))
