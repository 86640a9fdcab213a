"""The quick recipe: a head over a frozen encoder's cached states, from no examples up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
import torch
from torch import Tensor

from rubricator.core.inference.held_out_scores import CROSS_VALIDATION_FOLDS, FOLDS
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.tokens import Floats
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.util.progress import Step
from rubricator.trainer.attention_fit import ContentTokens, fit_attention, logits_of
from rubricator.trainer.base_model import BaseModel, BaseTerm, ContinuedHead
from rubricator.trainer.blending import Blend, fit_blend, prior_blend
from rubricator.trainer.calibration import CalibratedHead, Calibration, calibrate, prior_calibration
from rubricator.trainer.encoded_dataset import EncodedDataset
from rubricator.trainer.feature_choice import choose_features
from rubricator.trainer.head import Attention, Head
from rubricator.trainer.linear import LinearWeights, weighted_sum
from rubricator.trainer.linear_fit import ITERATIONS, NAME_SCALE, Hyperparameters, Offset
from rubricator.trainer.prior_correction import NamesWeight, prior_correction
from rubricator.trainer.recipe import TrainContext, Trained
from rubricator.trainer.splits import CopyGroups
from rubricator.trainer.targets import Targets

_CURVE_PARTS = (8, 4, 2)
_FEWEST_FOR_A_CURVE = 60
_MOST_FOR_A_CURVE = 3000
_ENOUGH_HELD_OUT = 400
_FEWEST_FOR_DRIFT, _MOST_FOR_DRIFT = 50, 400  # texts
_STEPS_A_ROUND = 100  # of the progress shown; half are the linear fits'


@dataclass(frozen=True)
class _Parts:
    linear: dict[Hyperparameters, LinearWeights]
    attention: Attention
    base_term: BaseTerm | None


class _Rounds:
    """Each round fits a head's parts to some of the examples."""

    def __init__(self, context: TrainContext, dataset: EncodedDataset, base: BaseModel | None, rounds: int) -> None:
        self._context, self._dataset, self._base, self._rounds = context, dataset, base, rounds
        self._tokens, self._numbers = ContentTokens(dataset.examples, dataset.reader), count()

    def fit(self, rows: Tensor, blend: Blend, stage: str) -> _Parts:
        context, number, iterations = self._context, next(self._numbers), count(1)

        def report(share: float, loss: float | None = None) -> None:
            done = round(_STEPS_A_ROUND * (number + share))
            context.progress(Step(stage, done, _STEPS_A_ROUND * self._rounds, loss))

        def on_loss(is_shown: bool, loss: float) -> None:
            report(min(1.0, next(iterations) / (ITERATIONS * len(blend.linear))) / 2, loss if is_shown else None)

        start = self._dataset.prototypes(rows)
        term = self._base.term(start) if self._base else None
        problem = self._dataset.problem(rows, start, self._offset(term, rows))
        attention = self._dataset.attention(start).to(context.device)
        # Only the first fit shows its loss, so that a round draws one falling curve.
        linear = {
            setting: problem.fit(setting, partial(on_loss, not place)) for place, setting in enumerate(blend.linear)
        }
        fit_attention(
            attention, self._tokens, context.targets, rows, context.device, lambda done: report(0.5 + done / 2)
        )
        return _Parts(linear, attention.cpu(), term)

    def head(self, parts: _Parts, blend: Blend) -> Head:
        linear = weighted_sum([parts.linear[setting] for setting in blend.linear], list(blend.linear.values()))
        return self._dataset.head(linear, parts.attention, blend.attention)

    def logits(self, parts: _Parts, rows: Tensor) -> Tensor:
        """[rows, outputs, parts], with the attention's last."""
        features = self._dataset.features[rows]
        alone = self.head(parts, Blend({next(iter(parts.linear)): 0.0}, 1.0))
        from_attention = logits_of(alone, self._dataset.examples, rows, self._context.device)
        offset = self._offset(parts.base_term, rows)
        from_linear = [
            linear.logits(features) + (offset.logits if offset and setting.base_spread else 0)
            for setting, linear in parts.linear.items()
        ]
        return torch.stack([*from_linear, from_attention], dim=-1)

    def on_fewer(self, folds: Sequence[Tensor], judged: Tensor, blend: Blend) -> tuple[int, Tensor]:
        """The size of two folds, and logits for every judged row from a fit to one of them that it is not in."""
        logits, in_first = torch.zeros(len(judged), len(self._context.outputs)), torch.isin(judged, folds[0])
        for fold, is_asked in zip(folds, (~in_first, in_first), strict=True):
            parts = self.fit(fold, blend, "Trying fewer examples")
            if is_asked.any():
                logits[is_asked] = self.logits(parts, judged[is_asked]) @ blend.weights()
        return sum(map(len, folds)) // 2, logits

    def _offset(self, term: BaseTerm | None, rows: Tensor) -> Offset | None:
        return self._base.offset(term, rows) if self._base and term else None


def train_quick(context: TrainContext, cache: StateCache) -> Trained:
    encoder = choose_features(context, cache)
    dataset = EncodedDataset(context, encoder)
    targets = context.targets
    cross_validated = context.job.options.cross_validated
    everything, job = torch.arange(len(targets)), context.job
    _reopen_answers_of_no_label(dataset, context)
    base = BaseModel(job.base, context, dataset.examples, dataset.features.smoothed) if job.base else None
    # A text that the base model was trained on can never be held out, and nor can its copies.
    record, copies = job.base.record() if job.base else TrainingRecord(), context.copies
    inherited = [row for row, each in enumerate(job.examples) if each.is_inherited or record.matches(each.text)]
    new = everything[~copies.with_copies(everything[inherited])]
    folds = copies.folds(new, CROSS_VALIDATION_FOLDS) if cross_validated else _enough(copies.folds(new, FOLDS), copies)
    parts = _CURVE_PARTS if cross_validated and len(copies.counted(new)) >= _FEWEST_FOR_A_CURVE else ()
    rounds, numbers = _Rounds(context, dataset, base, len(folds) + 2 * len(parts) + 1), count(1)

    fits: list[_Parts] = []

    def held_out_logits(some_folds: Sequence[Tensor], blend: Blend) -> Tensor:
        found = [torch.zeros(0, len(context.outputs), len(blend.weights()))]
        for fold in some_folds:
            stage = f"Calibrating, round {next(numbers)} of {len(folds)}"
            fit = rounds.fit(everything[~torch.isin(everything, fold)], blend, stage)
            found.append(rounds.logits(fit, fold))
            fits.append(fit)
        return torch.cat(found)

    held_out, deciding = torch.cat([everything[:0], *folds]), _enough(folds, copies)
    prior, rule = (
        prior_blend(targets, dataset.fit_of_names, encoder.views),
        prior_calibration(targets, dataset.labels_a_text),
    )
    if base:
        prior, rule = base.prior_blend(prior), base.prior_calibration()

    def evidence(logits: Tensor, rows: Tensor) -> tuple[Tensor, Targets]:
        return logits[copies.is_counted[rows]], targets[copies.counted(rows)]

    tried = held_out_logits(deciding, prior)
    blend = fit_blend(prior, rule, *evidence(tried, held_out[: len(tried)]))
    kept = [setting in blend.linear for setting in prior.linear] + [True]
    logits = torch.cat([tried[..., kept], held_out_logits(folds[len(deciding) :], blend)]) @ blend.weights()
    extras = {"vectors": dataset.features.summaries.numpy()} if cross_validated else {}
    if parts:
        judged = copies.counted(new[torch.randperm(len(new))])[:_MOST_FOR_A_CURVE]
        sizes, smaller = zip(
            *(rounds.on_fewer(copies.folds(new, part)[:2], judged, blend) for part in parts), strict=True
        )
        scores = torch.stack([calibrate(each, targets[judged], rule).probabilities(each) for each in smaller])
        counted = np.array(sizes) + record.examples
        extras |= {"curve_sizes": counted, "curve_rows": judged.numpy(), "curve_scores": scores.numpy()}
    final = rounds.fit(everything, blend, "Training on every example")
    own, *held_out_heads = heads = [rounds.head(each, blend) for each in (final, *fits)]
    calibration = calibrate(*evidence(logits, held_out), rule)
    if not base:  # whose scores say how common each label is
        extras["drift"] = _drift([own, *held_out_heads[:FOLDS]], calibration, dataset, context)
        correction = _prior_correction(own, calibration, dataset, context)
        logits = logits + correction
        for each in heads:
            each.bias.data += correction
    head, *others = (
        CalibratedHead(ContinuedHead(each, fit.base_term, blend.base_weight) if fit.base_term else each, calibration)
        for each, fit in zip(heads, (final, *fits), strict=True)
    )
    return Trained(head, encoder, held_out, logits, extras, list(zip(folds, others, strict=True)))


def _drift(heads: Sequence[Head], calibration: Calibration, dataset: EncodedDataset, context: TrainContext) -> Floats:
    """[outputs]: how far the first head's mean score for unlabelled texts lies above that of the others."""
    texts = dataset.unlabelled_sample(_MOST_FOR_DRIFT) if len(heads) > 1 else []
    if len(texts) < _FEWEST_FOR_DRIFT:
        return np.zeros(len(context.outputs), np.float32)
    logits = (logits_of(each, texts, torch.arange(len(texts)), context.device) for each in heads)
    own, *others = (calibration.probabilities(each).mean(0) for each in logits)
    return (own - torch.stack(others).mean(0)).numpy()


def _reopen_answers_of_no_label(dataset: EncodedDataset, context: TrainContext) -> None:
    """An answer that no label fits is no example of that, if its text is nearest to a label that was added since."""
    targets = context.targets
    if None in context.outputs and (is_earlier := (targets.yes[:, -1] > 0) & ~targets.known.all(1)).any():
        labels = dataset.prototypes((~is_earlier).nonzero()[:, 0])
        nearest = (dataset.features.smoothed @ labels.T).argmax(1, keepdim=True)
        rows = is_earlier & ~targets.known.gather(1, nearest)[:, 0]
        targets.yes[rows, -1], targets.known[rows, -1] = 0, False


def _prior_correction(head: Head, calibration: Calibration, dataset: EncodedDataset, context: TrainContext) -> Tensor:
    """What is to be added to the head's biases."""
    targets, nothing = context.targets, torch.zeros(len(context.outputs))
    if not (len(targets) and context.job.corpus):
        return nothing
    named = NAME_SCALE * dataset.prototypes(torch.arange(0)).T
    weight = NamesWeight.of(dataset.smoothed_corpus() @ named, dataset.features.smoothed @ named, targets)
    if not weight.is_worth_it:
        return nothing
    texts, smoothed = dataset.corpus_sample()
    fitted = logits_of(head, texts, torch.arange(len(texts)), context.device)
    by_names = prior_calibration(targets, dataset.labels_a_text).probabilities(smoothed @ named + targets.base_logit())
    return prior_correction(fitted, calibration, by_names, weight)


def _enough(folds: Sequence[Tensor], copies: CopyGroups) -> list[Tensor]:
    """The first of them: cross-validation stops as soon as enough examples have been held out."""
    taken: list[Tensor] = []
    for fold in folds:
        if sum(len(copies.counted(each)) for each in taken) < _ENOUGH_HELD_OUT:
            taken.append(fold)
    return taken
