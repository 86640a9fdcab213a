"""Learning sentiments from people's answers, on top of what a pretrained model read.

A reading's first four features are its reader's log chances, or zeros if the reader has no opinion. A multinomial
regression on all the features corrects them, under a Gaussian prior whose strength held-out answers choose.

People mostly correct what is wrong and leave the rest, so a plain fit to their answers would learn to contradict the
reader everywhere. Corrections are therefore taken as a Poisson process over the readings: the fit also pays for each
error that it expects among the unanswered readings, in proportion to how many the person must have looked at.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.sentiment import SENTIMENTS

Floats = NDArray[np.float64]

UNANSWERED_SAMPLE = 2000  # no more are read
FEWEST_ANSWERS = 20  # for a reader with no opinion
_KINDS = len(SENTIMENTS)
_SPREADS = (0.3, 0.6, 1.2, 2.4)  # of the prior, in logits
_DOUBT = 1.0  # each looser prior needs this much more held-out log likelihood, so that a few answers move little
_CONSTANT = 0.5  # the input that carries the biases, where all the others together have a length of one
_FREEDOM = 3.0  # how much looser the prior is where there is no opinion to keep to
_LEAST_ERROR_RATE, _USUAL_ERROR_RATE = 0.05, 0.2
_FOLDS = 4
_MOST_ITERATIONS = 40


@dataclass(frozen=True, eq=False)
class SentimentModel:
    held_out: NDArray[np.float32]  # [answers, 4]: each from a fit that had not seen it, or NaN if there is no model
    _weights: Floats | None = None  # [features, 4]
    _bias: Floats | None = None

    def chances(self, features: NDArray[Any]) -> NDArray[np.float32] | None:
        """[readings, 4], or None while neither the reader nor enough answers say anything."""
        if not len(features):
            return np.zeros((0, _KINDS), np.float32)
        logits = features[:, :_KINDS].astype(np.float32)
        if self._weights is not None:
            logits = logits + features @ self._weights.astype(np.float32) + self._bias
        elif not logits.any():
            return None
        return _softmax(logits).astype(np.float32)


class _Rows(NamedTuple):
    """Answers, and unanswered readings."""

    inputs: Floats
    offsets: Floats
    targets: NDArray[np.intp]  # the answer, or else the choice that was shown
    is_answer: NDArray[np.bool_]

    def only(self, kept: NDArray[np.bool_]) -> "_Rows":
        return _Rows(self.inputs[kept], self.offsets[kept], self.targets[kept], self.is_answer[kept])


def fit_sentiment_model(
    features: NDArray[Any],
    sentiments: Sequence[int] | NDArray[Any],
    drawn_at_random: Sequence[bool] | NDArray[Any],
    unanswered: NDArray[Any],
) -> SentimentModel:
    """The first three are aligned, and `sentiments` index SENTIMENTS. `unanswered` are a random sample's features."""
    given = np.asarray(sentiments, np.intp)
    has_opinion = bool(len(given) and features[:, :_KINDS].any())
    if not has_opinion and (len(given) < FEWEST_ANSWERS or len(set(given)) < 2):
        return SentimentModel(np.full((len(given), _KINDS), np.nan, np.float32))
    everything = np.vstack([features, *([unanswered[:UNANSWERED_SAMPLE]] if len(unanswered) else [])]).astype(float)
    offsets, is_answer = everything[:, :_KINDS], np.arange(len(everything)) < len(given)
    centre, spread = everything.mean(0), everything.std(0)
    scales = (spread > 1e-6) / np.maximum(spread, 1e-6) / np.sqrt(len(spread)) * (1 if has_opinion else _FREEDOM)
    constant = _CONSTANT if has_opinion else _FREEDOM
    inputs = np.c_[(everything - centre) * scales, np.full(len(everything), constant)]

    def rows_after(shown: Floats) -> _Rows:
        return _Rows(inputs, offsets, np.r_[given, shown[~is_answer].argmax(1)], is_answer)

    is_chosen = ~np.asarray(drawn_at_random, bool)
    if has_opinion:
        shown, error_rate = offsets, max(1 - _softmax(offsets).max(1).mean(), _LEAST_ERROR_RATE)
    else:  # what people corrected was the choice of earlier fits, for which a plain one stands in
        weights, held_out = _blended_fit(rows_after(offsets), 0)
        shown, error_rate = np.vstack([held_out, inputs[~is_answer] @ weights]), _USUAL_ERROR_RATE
    is_wrong = (shown[is_answer].argmax(1) != given)[is_chosen]
    # How many readings it took to find the corrections. Someone who confirms twice as many answers all they see.
    looked_at = max(0, is_wrong.sum() - (~is_wrong).sum() / 2) / error_rate
    if has_opinion or looked_at:
        weights, held_out = _blended_fit(rows_after(shown), looked_at)
    direct = scales[:, None] * weights[:-1]
    return SentimentModel(_softmax(held_out).astype(np.float32), direct, constant * weights[-1] - centre @ direct)


def _blended_fit(rows: _Rows, looked_at: float) -> tuple[Floats, Floats]:
    """The weights, and the answers' held-out logits. Each prior counts as far as it foretells what is held out."""
    rows = rows if looked_at else rows.only(rows.is_answer)
    price = looked_at / max(1, int((~rows.is_answer).sum()))
    folds = np.arange(len(rows.targets)) % _FOLDS
    held_out = np.stack([rows.offsets] * len(_SPREADS))
    for fold in range(_FOLDS):
        held_out[:, folds == fold] += rows.inputs[folds == fold] @ _fits(rows.only(folds != fold), price)
    losses = np.array([_loss(logits, rows, price)[0] for logits in held_out])
    shares = _softmax(-losses - _DOUBT * np.arange(len(_SPREADS)))
    return np.tensordot(shares, _fits(rows, price), 1), np.tensordot(shares, held_out, 1)[rows.is_answer]


def _fits(rows: _Rows, price: float) -> Floats:
    """[spreads, inputs, 4]. Each starts from the one before."""
    from scipy.optimize import minimize

    def objective(flat: Floats, spread: float) -> tuple[float, Floats]:
        weights = flat.reshape(-1, _KINDS)
        loss, slopes = _loss(rows.offsets + rows.inputs @ weights, rows, price)
        return loss + float(flat @ flat) / (2 * spread**2), (rows.inputs.T @ slopes + weights / spread**2).ravel()

    fits = [np.zeros(rows.inputs.shape[1] * _KINDS)]
    for spread in _SPREADS:
        options = {"maxiter": _MOST_ITERATIONS, "ftol": 1e-5}
        fits.append(minimize(objective, fits[-1], (spread,), "L-BFGS-B", jac=True, options=options).x)
    return np.reshape(fits[1:], (len(_SPREADS), -1, _KINDS))


def _loss(logits: Floats, rows: _Rows, price: float) -> tuple[float, Floats]:
    """The negative log likelihood, and its slopes. `price` is that of an error expected in an unanswered reading."""
    slopes, own = _softmax(logits), (np.arange(len(logits)), rows.targets)
    chance = slopes[own]
    slopes[own] -= 1
    slopes *= np.where(rows.is_answer, 1, price * chance)[:, None]
    return float(np.where(rows.is_answer, -np.log(chance + 1e-12), price * (1 - chance)).sum()), slopes


def _softmax(logits: NDArray[Any]) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    chances: Floats = raised / raised.sum(-1, keepdims=True)
    return chances
