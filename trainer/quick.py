"""The quick recipe: a head over a frozen encoder's cached states, from no examples up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, count

import torch
from torch import Tensor, nn

from rubricator.core.inference.tokens import EncodedText
from rubricator.core.progress import Progress, Step
from rubricator.trainer.calibration import CalibratedHead, calibrate
from rubricator.trainer.features import pool
from rubricator.trainer.fit import STEPS, fit_head, logits_of
from rubricator.trainer.glen import Glen
from rubricator.trainer.layers import CorpusStatistics
from rubricator.trainer.lguided import LguidedLearn
from rubricator.trainer.start import ITERATIONS, fit_start
from rubricator.trainer.statements import Statements
from rubricator.trainer.targets import Targets

_SAMPLE_TOKENS = 24_000  # about four seconds of encoding on two cores, paid once
_FOLDS = 4
_ENOUGH_HELD_OUT = 400


@dataclass(frozen=True)
class Material:
    """A job, encoded."""

    statements: Statements
    corpus: CorpusStatistics
    sample: Sequence[EncodedText]
    examples: Sequence[EncodedText]
    targets: Targets


def sample_size(lengths: Sequence[int]) -> int:
    """How many of the corpus's texts are worth encoding."""
    return sum(total <= _SAMPLE_TOKENS for total in accumulate(length + 2 for length in lengths))


def train_quick(material: Material, head_name: str, device: torch.device, progress: Progress) -> CalibratedHead:
    targets, examples = material.targets, material.examples
    names = material.statements.pooled()
    sample = pool(material.sample, material.corpus).summaries
    features = pool(examples, material.corpus)
    folds = _held_out_folds(len(examples))
    steps_a_fit = ITERATIONS + STEPS

    def fit(rows: Tensor, stage: str, number: int) -> nn.Module:
        steps = count(1)

        def on_loss(loss: float) -> None:
            progress(
                Step(stage, number * steps_a_fit + min(next(steps), steps_a_fit), (len(folds) + 1) * steps_a_fit, loss)
            )

        start = fit_start(names, sample, features[rows], targets[rows], device, on_loss)
        head = (
            Glen(material.corpus, material.statements, start)
            if head_name == "glen"
            else LguidedLearn(material.corpus, start)
        )
        fit_head(head.to(device), examples, targets, rows, device, on_loss)
        return head

    everything = torch.arange(len(examples))
    held_out_logits = [torch.zeros(0, len(names))]
    for number, fold in enumerate(folds):
        head = fit(
            everything[~torch.isin(everything, fold)], f"Calibrating, round {number + 1} of {len(folds)}", number
        )
        held_out_logits.append(logits_of(head, examples, fold, device))
    calibration = calibrate(torch.cat(held_out_logits), targets[torch.cat([everything[:0], *folds])])
    return CalibratedHead(fit(everything, "Training on every example", len(folds)), calibration).cpu().eval()


def _held_out_folds(examples: int) -> list[Tensor]:
    """Cross-validation, stopped as soon as enough examples have been held out."""
    folds: list[Tensor] = []
    for fold in torch.randperm(examples).tensor_split(_FOLDS):
        if len(fold) and sum(map(len, folds)) < _ENOUGH_HELD_OUT:
            folds.append(fold)
    return folds
