"""Correcting a sentiment model's chances, so that their sums hold for each label and group, and how far off they are.

A sum of chances is pulled towards the usual mix of sentiments, so each group is first shifted to its own (prior
shift). What is still wrong is a linear function of the chances, with a part for the whole model, one for each
label, and one for each group. Answers that were drawn at random measure the first two, and a prior stands for the rest.

Shapes: N mentions of a label, G groups, L labels, 4 sentiments, and 5 figures: those sentiments, and the net.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment

Matrix = NDArray[np.float64]
Places = NDArray[np.int64]

_NET = [(each is Sentiment.POSITIVE) - (each is Sentiment.NEGATIVE) for each in SENTIMENTS]
FIGURES = np.column_stack([np.eye(len(SENTIMENTS)), _NET])  # [4, 5]: what each sentiment adds to each

_SHIFT_STEPS, _POOLING = 5, 2  # a group's mix is pooled with its label's, which counts for that many mentions
_SHIFT_DOUBT = 0.5  # the deviation of what a shift changes, as a share of it
# Deviations of the bias, in deviations of one mention's error.
_OF_MODEL, _OF_LABEL, _OF_GROUP = 0.2, 0.3, 0.15
_ALIKE = (1 + np.eye(len(SENTIMENTS))) / 2  # how far the bias is the same, whichever sentiment the model says
_USUAL_ERROR = np.array([0.1, 0.1, 0.1, 0.04, 0.3])  # a variance that the model's own confidence cannot lower
_USUAL_WEIGHT = 20  # answers


@dataclass(frozen=True)
class Cells:
    """The group and the label of each mention."""

    groups: Places
    labels: Places
    group_count: int
    is_leaf: NDArray[np.bool_]  # [L]

    @property
    def places(self) -> Places:
        return self.groups * len(self.is_leaf) + self.labels

    def sums(self, values: NDArray[Any]) -> Matrix:
        """[G, L, columns], from [N, columns] values, or from [N] as one column."""
        columns, places, shape = np.column_stack([values]).T, self.places, (self.group_count, len(self.is_leaf))
        sums = [np.bincount(places, each, shape[0] * shape[1]) for each in columns]
        return np.stack(sums, -1).reshape(*shape, len(columns)).astype(float)


@dataclass(frozen=True)
class Mentions:
    cells: Cells
    weights: Matrix  # the chance that the label applies
    given: Places  # a person's sentiment, or -1
    chances: Matrix  # [N, 4]; held out where a person answered, and NaN where there are none
    is_random: NDArray[np.bool_]  # its answer was drawn at random

    @property
    def has_chances(self) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.chances[:, 0]))


@dataclass(frozen=True)
class Corrected:
    chances: Matrix  # [N, 4], with people's answers as certain, and zeros where nothing is known
    bias: Matrix  # [G, L, 5]: the variance of their weighted sums, apart from chance in each mention
    error: Matrix  # [5]: the variance of one mention's error


def correct_chances(mentions: Mentions) -> Corrected:
    """A parent's mentions repeat those of its leaves, so they say nothing further of the whole model."""
    is_given, is_read = mentions.given >= 0, mentions.has_chances
    answers, is_guessed = np.eye(len(SENTIMENTS))[mentions.given] * is_given[:, None], is_read & ~is_given
    raw, cells, is_leaf = np.nan_to_num(mentions.chances), mentions.cells, mentions.cells.is_leaf
    shifted = _shifted(raw, answers, mentions.weights * is_read, cells)
    checked = mentions.is_random & is_given & is_read
    errors = answers[checked] - shifted[checked]
    change, covariance = _fit_bias(shifted[checked], errors, cells.labels[checked], is_leaf)
    chances = (shifted + np.einsum("nk,nks->ns", shifted, change[cells.labels])).clip(0)
    chances = np.where(is_guessed[:, None], chances / chances.sum(1, keepdims=True).clip(1e-9), answers)
    own = (shifted @ FIGURES**2 - (shifted @ FIGURES) ** 2)[is_read].sum(0) / max(1, is_read.sum())
    measured = errors[is_leaf[cells.labels[checked]]] @ FIGURES
    error = (_USUAL_WEIGHT * np.maximum(own, _USUAL_ERROR) + (measured**2).sum(0)) / (_USUAL_WEIGHT + len(measured))
    said, moved = (cells.sums(each * (mentions.weights * is_guessed)[:, None]) for each in (shifted, shifted - raw))
    of_group = _OF_GROUP**2 * _ALIKE * (cells.group_count > 1)
    bias = np.einsum("glk,lkj,glj->gl", said, covariance + of_group, said)[..., None] * error
    # A label is still pulled towards the mix of all labels, as far as no random answers have tested it.
    untested = np.trace(covariance, axis1=1, axis2=2) / np.trace((_OF_MODEL**2 + _OF_LABEL**2) * _ALIKE)
    mixes, usual = (
        each / each.sum(-1, keepdims=True).clip(1e-9) for each in (said.sum(0), said[:, is_leaf].sum((0, 1)))
    )
    pulled = said.sum(2, keepdims=True) * (mixes - usual)
    bias += _SHIFT_DOUBT**2 * ((moved @ FIGURES) ** 2 + untested[:, None] * (pulled @ FIGURES) ** 2)
    return Corrected(chances, bias, error)


def _shifted(raw: Matrix, answers: Matrix, weights: Matrix, cells: Cells) -> Matrix:
    """To each group's own mix within its label, by the EM procedure of Saerens, Latinne and Decaestecker.

    A whole label is not shifted, since how it reads depends as much on its name as on its true mix.
    """
    is_given, chances = answers.any(1, keepdims=True), raw

    def totals() -> Matrix:
        return cells.sums(np.where(is_given, answers, chances) * weights[:, None])

    usual = totals().sum(0) + 1e-3
    usual /= usual.sum(1, keepdims=True)
    for _ in range(_SHIFT_STEPS if cells.group_count > 1 else 0):
        chances = raw * (pooled(totals(), usual) / usual)[cells.groups, cells.labels]
        chances /= chances.sum(1, keepdims=True).clip(1e-12)
    return chances


def pooled(counts: Matrix, usual: Matrix) -> Matrix:
    """The mix of those counts, drawn towards the usual one."""
    return np.asarray((counts + _POOLING * usual) / (counts.sum(-1, keepdims=True) + _POOLING))


def _fit_bias(chances: Matrix, errors: Matrix, labels: Places, is_leaf: NDArray[np.bool_]) -> tuple[Matrix, Matrix]:
    """[L, 4, 4] each: the posterior mean of what each label's chances add to each sentiment, and its covariance."""
    squares, products = np.zeros((2, len(is_leaf), *_ALIKE.shape))
    np.add.at(squares, labels, chances[:, :, None] * chances[:, None, :])
    np.add.at(products, labels, chances[:, :, None] * errors[:, None, :])
    precision = np.linalg.inv(_OF_LABEL**2 * _ALIKE)
    own = np.linalg.inv(precision + squares)
    kept = own @ precision  # of the whole model's bias, beside the label's own answers
    shared = np.linalg.inv(np.linalg.inv(_OF_MODEL**2 * _ALIKE) + (squares @ kept)[is_leaf].sum(0))
    of_model = shared @ (kept.transpose(0, 2, 1) @ products)[is_leaf].sum(0)
    return own @ products + kept @ of_model, own + kept @ shared @ kept.transpose(0, 2, 1)
