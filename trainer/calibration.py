"""Turning logits into probabilities and a rule for suggesting, from examples that the head was not fitted on."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rubricator.core.analysis.decide import suggest_outputs
from rubricator.trainer.targets import Targets

_SLOPE_SPREAD = 0.3  # of the prior on the slope's logarithm
_PRIOR_THRESHOLD = 0.35
_PRIOR_EXAMPLES = 20  # how many examples that threshold counts for


@dataclass(frozen=True)
class Calibration:
    single_label: bool
    at_least_one: bool
    slope: float = 1.0
    shift: float = 0.0
    threshold: float = _PRIOR_THRESHOLD

    def probabilities(self, logits: Tensor) -> Tensor:
        logits = self.slope * logits + self.shift
        return logits.softmax(-1) if self.single_label else logits.sigmoid()  # LguidedLearn (9), GLEN (15)


class CalibratedHead(nn.Module):
    def __init__(self, head: nn.Module, calibration: Calibration) -> None:
        super().__init__()
        self.head = head
        self.calibration = calibration

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        logits, attention = self.head(*inputs)
        return self.calibration.probabilities(logits), attention


def calibrate(logits: Tensor, targets: Targets) -> Calibration:
    """`logits` must come from heads that did not see these examples. There may be none."""
    several = targets.yes.shape[1] > 1
    if not len(targets):
        return Calibration(targets.single_label, at_least_one=several)
    slope, shift = _platt(logits, targets)
    if targets.single_label:
        return Calibration(True, True, slope)
    scores = Calibration(False, False, slope, shift).probabilities(logits).numpy()
    yes, known = targets.yes.numpy() > 0, targets.known.numpy()

    def best_f1(at_least_one: bool) -> float:
        choices = (suggest_outputs(scores, threshold, at_least_one) & known for threshold in np.linspace(0.1, 0.6, 11))
        return max(float(2 * (chosen & yes).sum() / max(1, chosen.sum() + yes.sum())) for chosen in choices)

    at_least_one = several and bool(yes.any(1).all() or best_f1(True) > best_f1(False))
    # On probabilities, the threshold with the best F1 is half that F1, which is steadier than searching for it.
    weight = len(targets) / (len(targets) + _PRIOR_EXAMPLES) if yes.any() else 0.0
    threshold = weight * max(best_f1(at_least_one) / 2, 0.2) + (1 - weight) * _PRIOR_THRESHOLD
    return Calibration(False, at_least_one, slope, shift, threshold)


def _platt(logits: Tensor, targets: Targets) -> tuple[float, float]:
    unknowns = torch.zeros(2, requires_grad=True)
    optimiser = torch.optim.LBFGS([unknowns], max_iter=30, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        total = targets.loss((_SLOPE_SPREAD * unknowns[0]).exp() * logits + unknowns[1]) + unknowns.square().sum() / 2
        total.backward()
        return total

    optimiser.step(objective)
    log_slope, shift = unknowns.tolist()
    return float(np.exp(_SLOPE_SPREAD * log_slope)), shift
