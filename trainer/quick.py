"""The quick recipe: a head over a frozen encoder's cached states, from no examples up."""

from itertools import count

import torch
from torch import Tensor, nn

from rubricator.core.inference.state_cache import StateCache
from rubricator.core.progress import Step
from rubricator.trainer.calibration import CalibratedHead, calibrate
from rubricator.trainer.fit import STEPS, fit_head, logits_of
from rubricator.trainer.material import Material
from rubricator.trainer.recipe import Assignment, Trained
from rubricator.trainer.start import ITERATIONS

_FOLDS = 4
_ENOUGH_HELD_OUT = 400
_TOO_FEW_TO_WEIGH_TOKENS = 1000


def train_quick(assignment: Assignment, cache: StateCache) -> Trained:
    material, targets, device = Material(assignment, cache), assignment.targets, assignment.device
    everything = torch.arange(len(targets))
    folds = _held_out_folds(len(targets))
    steps_a_fit = ITERATIONS + STEPS

    def fit(rows: Tensor, stage: str, number: int) -> nn.Module:
        steps = count(1)

        def on_loss(loss: float) -> None:
            done = number * steps_a_fit + min(next(steps), steps_a_fit)
            assignment.progress(Step(stage, done, (len(folds) + 1) * steps_a_fit, loss))

        head = material.head(material.start(rows, on_loss)).to(device)
        fit_head(head, material.examples, targets, rows, device, on_loss)
        return head

    if len(targets) > _TOO_FEW_TO_WEIGH_TOKENS:
        rest = everything[~torch.isin(everything, folds[0])]
        material.weigh_tokens(rest, folds[0], lambda _: assignment.progress(Step("Weighing rare words")))
    logits = [torch.zeros(0, len(assignment.outputs))]
    for number, fold in enumerate(folds):
        head = fit(
            everything[~torch.isin(everything, fold)], f"Calibrating, round {number + 1} of {len(folds)}", number
        )
        logits.append(logits_of(head, material.examples, fold, device))
    calibration = calibrate(torch.cat(logits), targets[torch.cat([everything[:0], *folds])])
    return Trained(CalibratedHead(fit(everything, "Training on every example", len(folds)), calibration), cache.encoder)


def _held_out_folds(examples: int) -> list[Tensor]:
    """Cross-validation, stopped as soon as enough examples have been held out."""
    folds: list[Tensor] = []
    for fold in torch.randperm(examples).tensor_split(_FOLDS):
        if len(fold) and sum(map(len, folds)) < _ENOUGH_HELD_OUT:
            folds.append(fold)
    return folds
