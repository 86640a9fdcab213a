"""How much each of several fits counts in a head's score. Held-out answers decide, and few of them decide little."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from rubricator.core.inference.views import APART, MIDDLE, POOLED, SECOND, View
from rubricator.trainer.calibration import Calibration
from rubricator.trainer.linear_fit import Hyperparameters
from rubricator.trainer.targets import Targets

SMOOTHED = Hyperparameters(smoothed=True, hinge=False, vector_spread=7.0, token_spread=6.0)
PLAIN = replace(SMOOTHED, smoothed=False)
_ON_MEANING = Hyperparameters(smoothed=True, hinge=True, vector_spread=8.0, token_spread=3.0)
_ON_WORDS = Hyperparameters(
    smoothed=False, hinge=True, vector_spread=7.0, token_spread=14.0
)  # for rare labels, and no topics
_CAUTIOUS = Hyperparameters(smoothed=True, hinge=True, vector_spread=2.5, token_spread=2.5)  # for few, noisy classes
_REPEATS = (1, 2.5, 4, 15)
_PRIOR_WEIGHTS = {_ON_MEANING: (0, 0, 0.05, 0.25), _ON_WORDS: (0, 0, 0.1, 0.25), _CAUTIOUS: (0.1, 0.4, 0.5, 0.2)}
_VIEW_SHARES = {
    POOLED: (0.4, 0.0),
    APART: (0.8, 0.0),
    MIDDLE: (0.3, 0.5),
    SECOND: (0.4, 0.7),
}  # multi-label, single-label
_SPREAD = 0.3  # of the prior on each weight
_LEAST_SHARE = 0.05  # a fit that counts for less is not worth its time
_PRIOR_ATTENTION = 0.2
LEAST_ATTENTION = 0.1  # so that the shading always has a say in the score


@dataclass(frozen=True)
class Blend:
    linear: dict[Hyperparameters, float]
    attention: float

    def weights(self) -> Tensor:
        return torch.tensor([*self.linear.values(), self.attention])

    @property
    def base_weight(self) -> float:
        """That of a base model's logits."""
        return sum(weight for setting, weight in self.linear.items() if setting.base_spread)


def prior_blend(targets: Targets, fit_of_names: float, views: Sequence[View] = ()) -> Blend:
    """Each view in turn takes its share from the fits before it. Views replace two fits, so they take no longer."""
    linear = _on_the_summary(targets, fit_of_names, [_ON_WORDS] if views else list(_PRIOR_WEIGHTS))
    for place, view in enumerate(views):
        share = _VIEW_SHARES[view.kind][targets.single_label]
        linear = {setting: (1 - share) * weight for setting, weight in linear.items()}
        linear[replace(PLAIN, view=place)] = share
    return Blend(linear, _PRIOR_ATTENTION)


def _on_the_summary(
    targets: Targets, fit_of_names: float, settings: Sequence[Hyperparameters]
) -> dict[Hyperparameters, float]:
    if not len(targets):
        return {SMOOTHED: fit_of_names, PLAIN: 1 - fit_of_names}
    # A hinge pushes down every label that has no example, so it counts once examples repeat their labels.
    counts = targets.yes.sum(0)
    repeats = counts.square().sum() / counts.sum().clamp(min=1)  # how many examples have an example's label
    others = {
        replace(setting, hinge=targets.single_label): float(np.interp(repeats, _REPEATS, _PRIOR_WEIGHTS[setting]))
        for setting in settings
    }
    return {SMOOTHED: 1 - sum(others.values())} | {each: share for each, share in others.items() if share}


def fit_blend(prior: Blend, calibration: Calibration, logits: Tensor, targets: Targets) -> Blend:
    """`logits` [rows, outputs, fits] are in the prior's order, with the attention's last."""
    if not len(targets):
        return prior
    kept = torch.ones(logits.shape[-1], dtype=torch.bool)
    while True:
        weights = _best_weights(prior.weights(), calibration, kept, logits, targets)
        linear = weights[:-1].masked_fill(~kept[:-1], torch.inf)
        if kept[:-1].sum() > 1 and linear.min() < _LEAST_SHARE * weights[:-1].abs().sum():
            kept[linear.argmin()] = False
            continue
        if weights[:-1].sum() <= 0:  # the answers contradict every fit
            return prior
        chosen = {each: float(weight) for each, weight in zip(prior.linear, weights, strict=False) if weight}
        return Blend(chosen, max(float(weights[-1]), LEAST_ATTENTION))


def _best_weights(prior: Tensor, calibration: Calibration, kept: Tensor, logits: Tensor, targets: Targets) -> Tensor:
    unknowns = torch.zeros(len(prior) + 2, requires_grad=True)
    optimiser = torch.optim.LBFGS([unknowns], max_iter=25, line_search_fn="strong_wolfe")

    def weights() -> Tensor:
        return kept * (prior + calibration.spread * _SPREAD * unknowns[2:])

    def objective() -> Tensor:
        optimiser.zero_grad()
        adjusted = calibration.moved(unknowns[0], unknowns[1]).adjust(logits @ weights())
        total = targets.loss(adjusted) + unknowns.square().sum() / 2
        total.backward()
        return total

    optimiser.step(objective)
    return weights().detach()
