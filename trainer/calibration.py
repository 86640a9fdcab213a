"""Turning logits into probabilities and a rule for suggesting, from examples that the head was not fitted on."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from rubricator.core.analysis.thresholding import suggest_outputs
from rubricator.trainer.targets import Targets

# What a multi-label model assumes before any example: that a document, or else each clause, has about one label.
_PRIOR_RIVALRY = 0.85
_PRIOR_SHIFT = 0.8
_PRIOR_THRESHOLD = 0.3
_PRIOR_EXAMPLES = 10  # how many examples that threshold counts for
_SPREAD = 0.3  # of the priors on the rivalry and on the slope's logarithm


@dataclass(frozen=True)
class Calibration:
    single_label: bool
    at_least_one: bool
    slope: float | Tensor = 1.0
    shift: float | Tensor = 0.0
    rivalry: float | Tensor = 0.0  # how far a label's score falls when other labels' rise
    threshold: float = _PRIOR_THRESHOLD
    spread: float = 1.0  # as a prior, how far answers may move it: less, if a base model's examples have set it

    def adjust(self, logits: Tensor) -> Tensor:
        if self.single_label:
            return self.slope * logits
        return self.slope * (logits - self.rivalry * logits.logsumexp(-1, keepdim=True)) + self.shift

    def moved(self, shift: Tensor, rivalry: Tensor) -> "Calibration":
        """By those multiples of the prior's spread. A lone label would be its own rival."""
        shift, rivalry = self.spread * shift, self.spread * rivalry
        return replace(self, shift=self.shift + shift, rivalry=self.rivalry + self.at_least_one * _SPREAD * rivalry)

    def probabilities(self, logits: Tensor) -> Tensor:
        logits = self.adjust(logits)
        return logits.softmax(-1) if self.single_label else logits.sigmoid()  # LguidedLearn (9), GLEN (15)


class CalibratedHead(nn.Module):
    def __init__(self, head: nn.Module, calibration: Calibration) -> None:
        super().__init__()
        self.head = head
        self.calibration = calibration

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        logits, attention = self.head(*inputs)
        return self.calibration.probabilities(logits), attention


def prior_calibration(targets: Targets, labels_a_text: float = 1.0) -> Calibration:
    outputs = targets.yes.shape[1]
    others = 1 - 1 / outputs
    shift = _PRIOR_SHIFT * others + math.log(labels_a_text)
    return Calibration(targets.single_label, outputs > 1, 1.0, shift, _PRIOR_RIVALRY * others)


def calibrate(logits: Tensor, targets: Targets, prior: Calibration | None = None) -> Calibration:
    """`logits` must come from heads that did not see these examples. There may be none."""
    prior = prior or prior_calibration(targets)
    if not len(targets):
        return prior
    fitted = _fit(prior, logits, targets)
    return fitted if targets.single_label else with_threshold(fitted, logits, targets)


def calibrated_loss(logits: Tensor, targets: Targets) -> float:
    """For comparing models, since one grows overconfident long before it grows worse."""
    return float(targets.loss(calibrate(logits, targets).adjust(logits)))


def _fit(prior: Calibration, logits: Tensor, targets: Targets) -> Calibration:
    unknowns = torch.zeros(3, requires_grad=True)
    optimiser = torch.optim.LBFGS([unknowns], max_iter=40, line_search_fn="strong_wolfe")

    def current() -> Calibration:
        slope, shift, rivalry = unknowns.unbind()
        return replace(prior.moved(shift, rivalry), slope=(prior.spread * _SPREAD * slope).exp())

    def objective() -> Tensor:
        optimiser.zero_grad()
        total = targets.loss(current().adjust(logits)) + unknowns.square().sum() / 2
        total.backward()
        return total

    optimiser.step(objective)
    with torch.no_grad():
        found = current()
    return replace(found, slope=float(found.slope), shift=float(found.shift), rivalry=float(found.rivalry))


def with_threshold(calibration: Calibration, logits: Tensor, targets: Targets) -> Calibration:
    scores, yes, known = calibration.probabilities(logits).numpy(), targets.yes.numpy() > 0, targets.known.numpy()

    def best_f1(at_least_one: bool) -> float:
        choices = (suggest_outputs(scores, threshold, at_least_one) & known for threshold in np.linspace(0.1, 0.6, 11))
        return max(float(2 * (chosen & yes).sum() / max(1, chosen.sum() + yes.sum())) for chosen in choices)

    # A refusal of one label does not say that no label fits.
    may_have_label = yes.any(1) | (targets.rivals is not None and targets.rivals.any(1).numpy())
    answers = len(targets) * calibration.spread**2
    at_least_one = calibration.at_least_one and bool(
        answers < 1 or may_have_label.all() or best_f1(True) > best_f1(False)
    )
    # On probabilities, the threshold with the best F1 is half that F1, which is steadier than searching for it.
    weight = answers / (answers + _PRIOR_EXAMPLES) if yes.any() else 0.0
    threshold = weight * max(best_f1(at_least_one) / 2, 0.2) + (1 - weight) * calibration.threshold
    return replace(calibration, at_least_one=at_least_one, threshold=threshold)
