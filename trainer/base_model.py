"""Learning on from a base model, whose graph stays frozen. Its logits are an offset, and the new head corrects them.

Shapes: B texts, T tokens, O outputs of the base model, L outputs of the new one, D width.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.predictor import open_head
from rubricator.core.inference.runtime import run
from rubricator.core.inference.tokens import EncodedText, Floats, group_by_length, head_inputs
from rubricator.core.training.job import Base
from rubricator.core.util.progress import Step
from rubricator.trainer.blending import LEAST_ATTENTION, SMOOTHED, Blend
from rubricator.trainer.calibration import Calibration, prior_calibration
from rubricator.trainer.features import BATCH_TOKENS
from rubricator.trainer.head import Head
from rubricator.trainer.layers import mean_state
from rubricator.trainer.linear_fit import NAME_SCALE, Offset
from rubricator.trainer.recipe import TrainContext
from rubricator.trainer.targets import Targets, new_leaves_under

_FIRM = replace(SMOOTHED, base_spread=0.3)
_LOOSE = replace(SMOOTHED, base_spread=1.0)  # for documents or answers that are unlike the base model's
_MOST_TRUSTED = 200  # of its examples, in calibrating and blending; its scores were set on other documents
_UNSEEN_EXAMPLES = 10


class BaseTerm(nn.Module):
    """The base model's scores as logits of today's outputs.

    Merged labels add up. The labels' prototypes share a split label's score among its children, and score a new label.
    """

    sources: Tensor  # [O, L]: 1 where an output takes from one of the base model's
    siblings: Tensor  # [L, L]: 1 where two outputs share a score
    is_known: Tensor  # [L]
    named: Tensor  # [D, L]

    def __init__(self, sources: Tensor, prototypes: Tensor, targets: Targets) -> None:
        super().__init__()
        self.register_buffer("sources", sources)
        self.register_buffer("siblings", (sources.T @ sources + torch.eye(sources.shape[1])).clamp(max=1))
        self.register_buffer("is_known", sources.any(0))
        self.register_buffer("named", NAME_SCALE * prototypes.T)
        self._zero_shot, self.base_logit = prior_calibration(targets), targets.base_logit()

    def forward(self, scores: Tensor, smoothed: Tensor) -> Tensor:
        by_name = smoothed @ self.named
        odds = by_name.exp()
        chances = (scores @ self.sources) * (odds / (odds @ self.siblings))
        if self._zero_shot.single_label:
            of_known = (odds * self.is_known).sum(-1, keepdim=True).log()
            return torch.where(self.is_known, chances.clamp(min=1e-8).log(), by_name - of_known)
        chances = chances.clamp(1e-5, 1 - 1e-3)  # beyond these, rounding decides the logit
        return torch.where(
            self.is_known, (chances / (1 - chances)).log(), self._zero_shot.adjust(by_name + self.base_logit)
        )


class ContinuedHead(nn.Module):
    """After a head's inputs, it takes the base model's scores [B, O] and attention [B, O, T]."""

    def __init__(self, head: Head, term: BaseTerm, weight: float) -> None:
        super().__init__()
        self.head, self.term, self.weight = head, term, weight

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        logits, own = self.head(*inputs[:-2])
        # The head's own attention is zero on words that a person called no evidence.
        attention = own + (own > 0) * (normalize(self.term.sources.T, p=1, dim=1) @ inputs[-1])
        return logits + self._offset(*inputs), attention / attention.sum(-1, keepdim=True)

    def details(self, *inputs: Tensor) -> dict[str, Tensor]:
        found = self.head.details(*inputs[:-2])
        return found | {"blank_logits": found["blank_logits"] + self.weight * self.term.base_logit}

    def _offset(self, *inputs: Tensor) -> Tensor:
        states, _, kinds, *_, scores, _ = inputs
        summary = normalize(self.head.reader.offset(mean_state(states, kinds)), dim=-1)
        offset: Tensor = self.weight * self.term(scores, self.head.smoother(summary))
        return offset


class BaseModel:
    """What it says of a job's examples, and the priors that it sets for the run."""

    def __init__(self, base: Base, context: TrainContext, examples: Sequence[EncodedText], smoothed: Tensor) -> None:
        self._base, self._targets, self._smoothed = base, context.targets, smoothed
        session = open_head(Path(base.folder), allow_cuda=False)
        found: list[Floats] = []
        for group in (groups := list(group_by_length([len(each) for each in examples], BATCH_TOKENS))):
            context.progress(Step("Scoring with the base model", len(found), len(groups)))
            found.append(run(session, head_inputs([examples[row] for row in group]), outputs=1)[0])
        self._sources = _sources(base, context.tree, context.outputs)
        scores = torch.from_numpy(np.concatenate([np.zeros((0, base.width), np.float32), *found]))
        self._scores = scores[torch.tensor([row for group in groups for row in group], dtype=torch.long).argsort()]
        self._own_share = len(examples) / (len(examples) + base.examples)

    def term(self, prototypes: Tensor) -> BaseTerm:
        return BaseTerm(self._sources, prototypes, self._targets)

    def offset(self, term: BaseTerm, rows: Tensor) -> Offset:
        is_settled = term.is_known & (term.siblings.sum(0) == 1)
        return Offset(term(self._scores[rows], self._smoothed[rows]), is_settled)

    def prior_blend(self, from_scratch: Blend) -> Blend:
        """Fits from scratch count by this project's share of all the examples."""
        share = self._own_share
        own = {setting: share * weight for setting, weight in from_scratch.linear.items() if share}
        continued = {_FIRM: (1 - share) ** 2} | ({_LOOSE: (1 - share) * share} if share else {})
        return Blend(continued | own, LEAST_ATTENTION + share * (from_scratch.attention - LEAST_ATTENTION))

    def prior_calibration(self) -> Calibration:
        """The base model's scores are calibrated already, so a few answers change little."""
        base, share, usual = self._base, self._own_share, prior_calibration(self._targets)
        answers = len(self._targets) + _UNSEEN_EXAMPLES
        return replace(
            usual,
            at_least_one=usual.at_least_one and base.at_least_one,
            shift=share * usual.shift - (1 - share) * LEAST_ATTENTION * self._targets.base_logit(),
            rivalry=share * usual.rivalry,
            threshold=base.threshold,
            spread=math.sqrt(answers / (answers + min(base.examples, _MOST_TRUSTED))),
        )


def _sources(base: Base, tree: LabelTree, outputs: Sequence[int | None]) -> Tensor:
    column, sources = {label_id: place for place, label_id in enumerate(outputs)}, torch.zeros(base.width, len(outputs))
    for each in base.outputs:
        takers = [each.label_id, *new_leaves_under(each.label_id, base, tree)]
        sources[each.column, [column[label_id] for label_id in takers if label_id in column]] = 1
    return sources
