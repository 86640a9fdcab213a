"""Training GLEN's or LguidedLearn's attention to classify alone. Beside the linear part, it would learn nothing."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from rubricator.core.inference.tokens import EncodedText
from rubricator.trainer.features import batches, inputs
from rubricator.trainer.layers import NOT_A_WORD, Reading, TokenReader, mean_state
from rubricator.trainer.stepping import mixed_precision, precision_for
from rubricator.trainer.targets import Targets
from rubricator.trainer.token_store import buckets

BATCH_SIZE = 32
_TOKENS_A_TEXT = 96  # drawn anew in each epoch, which also keeps the head from learning texts by heart
_EPOCHS = {200: 2, 1000: 6, 2000: 4, 5000: 6, 50_000: 3}  # by examples; up to 2,000, a person waits for it
_LABELS_AT_FULL_EPOCHS = 40  # a step takes longer with more
_RATE = 0.01
_LABEL_VECTOR_RATE = 0.004
_EXAMPLES_AT_FULL_RATE = 15  # for each label; with fewer, Adam would soon undo what the names say


class ContentTokens:
    """The tokens that attention can land on, from which batches are drawn."""

    def __init__(self, texts: Sequence[EncodedText], reader: TokenReader) -> None:
        self._texts, self._reader = texts, reader
        self._means = torch.zeros(len(texts), len(reader.centre))
        self._places: dict[int, np.ndarray] = {}
        self._log_priors: dict[int, np.ndarray] = {}
        for rows in batches(texts, torch.arange(len(texts))):
            states, ids, kinds, _, pieces = inputs(texts, rows)[:5]
            self._means[rows] = mean_state(states, kinds)
            for row, log_prior in zip(rows.tolist(), reader.log_prior(ids, kinds, pieces).numpy(), strict=True):
                self._places[row] = np.flatnonzero(log_prior >= min(NOT_A_WORD + 1, log_prior.max()))
                self._log_priors[row] = log_prior[self._places[row]]
        self._offsets = reader.offset(self._means)
        self.lengths = torch.tensor([min(len(self._places[row]), _TOKENS_A_TEXT) for row in range(len(texts))])

    def draw(self, rows: Tensor, chance: np.random.Generator, device: torch.device) -> Reading:
        shape = (len(rows), int(self.lengths[rows].max()))
        states, scales = np.zeros((*shape, self._means.shape[1]), np.int8), np.zeros((*shape, 1), np.float32)
        log_prior = np.full(shape, -1e9, np.float32)
        for place, row in enumerate(rows.tolist()):
            drawn = chance.permutation(len(self._places[row]))[:_TOKENS_A_TEXT]
            own, tokens, stored = (place, slice(len(drawn))), self._places[row][drawn], self._texts[row].rows
            states[own], scales[own] = stored["state"][tokens], stored["scale"][tokens, None]
            log_prior[own] = self._log_priors[row][drawn]
        deviations = torch.from_numpy(states).to(device).float().mul_(torch.from_numpy(scales).to(device))
        deviations -= self._means[rows, None].to(device)
        return Reading(deviations, self._offsets[rows].to(device), torch.from_numpy(log_prior).to(device))


def epochs_for(examples: int, labels: int) -> int:
    epochs = np.interp(examples, list(_EPOCHS), list(_EPOCHS.values()))
    return math.ceil(epochs * min(1.0, _LABELS_AT_FULL_EPOCHS / labels))


def fit_attention(
    attention: nn.Module,
    tokens: ContentTokens,
    targets: Targets,
    rows: Tensor,
    device: torch.device,
    on_step: Callable[[float], None],
) -> None:
    """`on_step` gets the share of the steps that is done."""
    if not len(rows):
        return
    trust = min(1.0, len(rows) / (_EXAMPLES_AT_FULL_RATE * targets.yes.shape[1]))
    groups = [
        {"params": [value], "lr": trust * (_LABEL_VECTOR_RATE if name.startswith("label_") else _RATE)}
        for name, value in attention.named_parameters()
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    epochs, chance = epochs_for(len(rows), targets.yes.shape[1]), np.random.default_rng(int(torch.randint(2**31, ())))
    steps = [some for _ in range(epochs) for some in buckets(tokens.lengths, rows, BATCH_SIZE)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(steps))
    precision = precision_for(device) if device.type == "cpu" else torch.float32  # a GPU is quick enough without
    for done, some in enumerate(steps, 1):
        with mixed_precision(device, precision):
            logits, _ = attention(tokens.draw(some, chance, device))
        optimiser.zero_grad()
        (targets[some].to(device).loss(logits.float()) / len(some)).backward()
        optimiser.step()
        schedule.step()
        on_step(done / len(steps))


@torch.no_grad()
def logits_of(head: nn.Module, texts: Sequence[EncodedText], rows: Tensor, device: torch.device) -> Tensor:
    """[rows, outputs], in the order of `rows`."""
    groups, head = batches(texts, rows), deepcopy(head).to(device)  # `to` would move the layers that heads share
    logits = torch.cat([head(*inputs(texts, some, device))[0].cpu() for some in groups])
    return logits[torch.cat(groups).argsort()[rows.argsort().argsort()]]
