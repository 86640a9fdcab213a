"""The quick recipe: a head over a frozen encoder's cached states, from no examples up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
import torch
from torch import Tensor

from rubricator.core.inference.state_cache import StateCache
from rubricator.core.progress import Step
from rubricator.trainer.attention_fit import ContentTokens, fit_attention, logits_of
from rubricator.trainer.blending import Blend, fit_blend, prior_blend
from rubricator.trainer.calibration import CalibratedHead, calibrate
from rubricator.trainer.encoded_dataset import EncodedDataset
from rubricator.trainer.head import Attention, Head
from rubricator.trainer.linear import LinearWeights, weighted_sum
from rubricator.trainer.linear_fit import ITERATIONS, Setting
from rubricator.trainer.recipe import TrainContext, Trained

_FOLDS = 4
THOROUGH_FOLDS = 8
_CURVE_PARTS = (8, 4, 2)
_FEWEST_FOR_A_CURVE = 60
_MOST_FOR_A_CURVE = 1000
_ENOUGH_HELD_OUT = 400
_STEPS_A_ROUND = 100  # of the progress shown; half are the linear fits'


@dataclass(frozen=True)
class _Parts:
    linear: dict[Setting, LinearWeights]
    attention: Attention


class _Rounds:
    """Each round fits a head's parts to some of the examples."""

    def __init__(self, context: TrainContext, dataset: EncodedDataset, rounds: int) -> None:
        self._context, self._dataset, self._rounds = context, dataset, rounds
        self._tokens, self._numbers = ContentTokens(dataset.examples, dataset.reader), count()

    def fit(self, rows: Tensor, blend: Blend, stage: str) -> _Parts:
        context, number, iterations = self._context, next(self._numbers), count(1)

        def report(share: float, loss: float | None = None) -> None:
            done = round(_STEPS_A_ROUND * (number + share))
            context.progress(Step(stage, done, _STEPS_A_ROUND * self._rounds, loss))

        def on_loss(is_shown: bool, loss: float) -> None:
            report(min(1.0, next(iterations) / (ITERATIONS * len(blend.linear))) / 2, loss if is_shown else None)

        start = self._dataset.prototypes(rows)
        problem, attention = self._dataset.problem(rows, start), self._dataset.attention(start).to(context.device)
        # Only the first fit shows its loss, so that a round draws one falling curve.
        linear = {
            setting: problem.fit(setting, partial(on_loss, not place)) for place, setting in enumerate(blend.linear)
        }
        fit_attention(
            attention, self._tokens, context.targets, rows, context.device, lambda done: report(0.5 + done / 2)
        )
        return _Parts(linear, attention)

    def head(self, parts: _Parts, blend: Blend) -> Head:
        linear = weighted_sum([parts.linear[setting] for setting in blend.linear], list(blend.linear.values()))
        return self._dataset.head(linear, parts.attention, blend.attention)

    def logits(self, parts: _Parts, rows: Tensor) -> Tensor:
        """[rows, outputs, parts], with the attention's last."""
        features, device = self._dataset.features[rows], self._context.device
        alone = self.head(parts, Blend({next(iter(parts.linear)): 0.0}, 1.0)).to(device)
        from_attention = logits_of(alone, self._dataset.examples, rows, device)
        return torch.stack([*(linear.logits(features) for linear in parts.linear.values()), from_attention], dim=-1)


def train_quick(context: TrainContext, cache: StateCache) -> Trained:
    dataset, targets, thorough = EncodedDataset(context, cache), context.targets, context.job.options.thorough
    everything = torch.arange(len(targets))
    folds = _every_fold(context.texts) if thorough else _enough(torch.randperm(len(targets)).tensor_split(_FOLDS))
    sizes = [len(targets) // part for part in _CURVE_PARTS if thorough and len(targets) >= _FEWEST_FOR_A_CURVE]
    rounds, numbers = _Rounds(context, dataset, len(folds) + len(sizes) + 1), count(1)

    def held_out_logits(some_folds: Sequence[Tensor], blend: Blend) -> Tensor:
        found = [torch.zeros(0, len(context.outputs), len(blend.weights()))]
        for fold in some_folds:
            stage = f"Calibrating, round {next(numbers)} of {len(folds)}"
            found.append(rounds.logits(rounds.fit(everything[~torch.isin(everything, fold)], blend, stage), fold))
        return torch.cat(found)

    held_out, deciding = torch.cat([everything[:0], *folds]), _enough(folds)
    prior = prior_blend(targets, dataset.fit_of_names)
    tried = held_out_logits(deciding, prior)
    blend = fit_blend(prior, tried, targets[held_out[: len(tried)]])
    kept = [setting in blend.linear for setting in prior.linear] + [True]
    logits = torch.cat([tried[..., kept], held_out_logits(folds[len(deciding) :], blend)]) @ blend.weights()
    extras = {"vectors": dataset.features.summaries.numpy()} if thorough else {}
    if sizes:
        shuffled = torch.randperm(len(targets))
        judged = shuffled[max(sizes) :][:_MOST_FOR_A_CURVE]
        fits = (rounds.fit(shuffled[:size], blend, "Trying fewer examples") for size in sizes)
        smaller = [rounds.logits(parts, judged) @ blend.weights() for parts in fits]
        scores = torch.stack([calibrate(each, targets[judged]).probabilities(each) for each in smaller])
        extras |= {"curve_sizes": np.array(sizes), "curve_rows": judged.numpy(), "curve_scores": scores.numpy()}
    head = rounds.head(rounds.fit(everything, blend, "Training on every example"), blend)
    return Trained(CalibratedHead(head, calibrate(logits, targets[held_out])), cache.encoder, held_out, logits, extras)


def _every_fold(texts: Sequence[str]) -> list[Tensor]:
    """Equal texts stay together, so that no fit has seen what it is asked about."""
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    fold_of = torch.randperm(len(numbers))[[numbers[text] for text in texts]] % THOROUGH_FOLDS
    return [fold for number in range(THOROUGH_FOLDS) if len(fold := (fold_of == number).nonzero()[:, 0])]


def _enough(folds: Sequence[Tensor]) -> list[Tensor]:
    """The first of them: cross-validation stops as soon as enough examples have been held out."""
    taken: list[Tensor] = []
    for fold in folds:
        if len(fold) and sum(map(len, taken)) < _ENOUGH_HELD_OUT:
            taken.append(fold)
    return taken
