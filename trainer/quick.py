"""The quick recipe: a head over a frozen encoder's cached states, from no examples up."""

from collections.abc import Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn

from rubricator.core.inference.state_cache import StateCache
from rubricator.core.progress import Step
from rubricator.trainer.calibration import CalibratedHead, calibrate
from rubricator.trainer.encoded_dataset import EncodedDataset
from rubricator.trainer.fit import STEPS, fit_head, logits_of
from rubricator.trainer.head_init import ITERATIONS
from rubricator.trainer.recipe import TrainContext, Trained

_FOLDS = 4
THOROUGH_FOLDS = 8
_CURVE_PARTS = (8, 4, 2)
_FEWEST_FOR_A_CURVE = 60
_MOST_FOR_A_CURVE = 1000
_ENOUGH_HELD_OUT = 400
_TOO_FEW_TO_WEIGH_TOKENS = 1000


def train_quick(context: TrainContext, cache: StateCache) -> Trained:
    dataset, targets, device = EncodedDataset(context, cache), context.targets, context.device
    everything = torch.arange(len(targets))
    thorough = context.job.options.thorough
    folds = _every_fold(context.texts) if thorough else _held_out_folds(len(targets))
    sizes = [len(targets) // part for part in _CURVE_PARTS if thorough and len(targets) >= _FEWEST_FOR_A_CURVE]
    steps_a_fit = ITERATIONS + STEPS

    def fit(rows: Tensor, stage: str, number: int) -> nn.Module:
        steps = count(1)

        def on_loss(loss: float) -> None:
            done = number * steps_a_fit + min(next(steps), steps_a_fit)
            context.progress(Step(stage, done, (len(folds) + len(sizes) + 1) * steps_a_fit, loss))

        head = dataset.head(dataset.fit_init(rows, on_loss)).to(device)
        fit_head(head, dataset.examples, targets, rows, device, on_loss)
        return head

    if len(targets) > _TOO_FEW_TO_WEIGH_TOKENS:
        rest = everything[~torch.isin(everything, folds[0])]
        dataset.weigh_tokens(rest, folds[0], lambda _: context.progress(Step("Weighing rare words")))
    logits = [torch.zeros(0, len(context.outputs))]
    for number, fold in enumerate(folds):
        head = fit(
            everything[~torch.isin(everything, fold)], f"Calibrating, round {number + 1} of {len(folds)}", number
        )
        logits.append(logits_of(head, dataset.examples, fold, device))
    held_out = torch.cat([everything[:0], *folds])
    calibration = calibrate(torch.cat(logits), targets[held_out])
    extras = {"vectors": dataset.features.summaries.numpy()} if thorough else {}
    if sizes:
        shuffled = torch.randperm(len(targets))
        judged = shuffled[max(sizes) :][:_MOST_FOR_A_CURVE]
        heads = (
            fit(shuffled[:size], "Trying fewer examples", len(folds) + number) for number, size in enumerate(sizes)
        )
        smaller = [logits_of(head, dataset.examples, judged, device) for head in heads]
        scores = torch.stack([calibrate(each, targets[judged]).probabilities(each) for each in smaller])
        extras |= {"curve_sizes": np.array(sizes), "curve_rows": judged.numpy(), "curve_scores": scores.numpy()}
    head = fit(everything, "Training on every example", len(folds) + len(sizes))
    return Trained(CalibratedHead(head, calibration), cache.encoder, held_out, torch.cat(logits), extras)


def _every_fold(texts: Sequence[str]) -> list[Tensor]:
    """Equal texts stay together, so that no fit has seen what it is asked about."""
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    fold_of = torch.randperm(len(numbers))[[numbers[text] for text in texts]] % THOROUGH_FOLDS
    return [fold for number in range(THOROUGH_FOLDS) if len(fold := (fold_of == number).nonzero()[:, 0])]


def _held_out_folds(examples: int) -> list[Tensor]:
    """Cross-validation, stopped as soon as enough examples have been held out."""
    folds: list[Tensor] = []
    for fold in torch.randperm(examples).tensor_split(_FOLDS):
        if len(fold) and sum(map(len, folds)) < _ENOUGH_HELD_OUT:
            folds.append(fold)
    return folds
