"""What every part of a head reads from a frozen encoder's token states.

Shapes: B texts, T tokens, L labels, D width, V vocabulary.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rubricator.core.inference.tokens import PADDING, WORD

TEMPERATURE = 10.0  # a softmax over bare cosines is almost flat
CONTEXT_SHARE = 0.5  # of the text's mean, in a token's value; the linear part has all of it already
ATTENDED_LENGTH = 4.0  # of an attended vector; it sets how fast its readout learns
# A text with no content word attends to its opening and closing tokens, and so has no evidence.
NOT_A_WORD = -1e4
_NOT_EVIDENCE = -2e4
_PADDING = -1e9


@dataclass(frozen=True)
class CorpusStatistics:
    centre: Tensor  # [D]: the mean of the texts' unit vectors
    rarity: Tensor  # [V]: inverse document frequency
    filler_pieces: Tensor  # [V]: in a word of at least that many pieces, the token is taken for a function word's


class Reading(NamedTuple):
    """A batch of texts. A token's key is its deviation at unit length, and its value adds a part of the offset.

    Neither is ever built: passes over [B, T, D] are most of the cost of training.
    """

    deviations: Tensor  # [B, T, D]: what sets each token apart from the mean of its own text
    offset: Tensor  # [B, D]: that mean, centred on the corpus
    log_prior: Tensor  # [B, T]
    taught: Tensor | None = None  # [B, L, T]: positive where a person calls a token evidence, negative where not

    @property
    def summary(self) -> Tensor:
        return normalize(self.offset, dim=-1)

    def match(self, queries: Tensor) -> Tensor:
        """The largest product of each label's queries [L, any, D] with each key, [B, L, T]."""
        texts, tokens, _ = self.deviations.shape
        products = queries.flatten(0, 1) @ self.deviations.flatten(0, 1).T
        largest = products.reshape(*queries.shape[:2], -1).amax(1) if queries.shape[1] > 1 else products
        lengths: Tensor = self.deviations.norm(dim=-1).clamp(min=1e-6)
        return largest.reshape(len(queries), texts, tokens).transpose(0, 1) / lengths[:, None, :]

    def attend(self, match: Tensor) -> tuple[Tensor, Tensor]:
        """From each label's match [B, L, T] to its attention [B, L, T] and its weighted sum of values [B, L, D]."""
        logits = TEMPERATURE * match + self.log_prior[:, None, :]
        if self.taught is not None:
            logits = logits.masked_fill(self.taught < 0, _NOT_EVIDENCE)
            logits = torch.where(self.taught > 0, logits.amax(-1, keepdim=True).clamp(min=0) + 1, logits)
        attention = logits.softmax(-1)
        return attention, CONTEXT_SHARE * self.offset[:, None, :] + attention @ self.deviations

    def read_out(self, attention: Tensor, readout: Tensor) -> Tensor:
        """What each token's deviation gives the product of a label's readout [L, D] and attended vector, [B, L, T]."""
        attended = CONTEXT_SHARE * self.offset[:, None, :] + attention @ self.deviations
        lengths: Tensor = attended.norm(dim=-1, keepdim=True).clamp(min=1e-6)
        return ATTENDED_LENGTH * attention * (readout @ self.deviations.transpose(1, 2)) / lengths


class TokenReader(nn.Module):
    centre: Tensor
    rarity: Tensor
    filler_pieces: Tensor

    def __init__(self, corpus: CorpusStatistics) -> None:
        super().__init__()
        for name, value in vars(corpus).items():
            self.register_buffer(name, value)

    def forward(self, states: Tensor, ids: Tensor, kinds: Tensor, pieces: Tensor) -> Reading:
        mean = mean_state(states, kinds)
        return Reading(states - mean[:, None, :], self.offset(mean), self.log_prior(ids, kinds, pieces))

    def offset(self, mean: Tensor) -> Tensor:
        offset: Tensor = mean - mean.norm(dim=-1, keepdim=True) * self.centre
        return offset

    def log_prior(self, ids: Tensor, kinds: Tensor, pieces: Tensor) -> Tensor:
        """A sentence encoder spreads the topic over every token, so without this attention lands on commas."""
        of_words = (
            (self.rarity[ids] / pieces.sqrt()).log().masked_fill(pieces >= self.filler_pieces[ids], _NOT_EVIDENCE)
        )
        return torch.where(kinds == WORD, of_words, torch.where(kinds == PADDING, _PADDING, NOT_A_WORD))

    def tf_idf(self, ids: Tensor, kinds: Tensor, repeats: Tensor) -> Tensor:
        """Each token's part of its text's unit TF-IDF vector, [B, T]."""
        weight = (1 + repeats.log()) * (1 + self.rarity[ids]) * (kinds == WORD).float() / repeats
        return weight / (weight * weight * repeats).sum(1, keepdim=True).sqrt().clamp(min=1e-6)


def mean_state(states: Tensor, kinds: Tensor) -> Tensor:
    real = (kinds != PADDING).float()
    return ((real / real.sum(1, keepdim=True))[:, None, :] @ states)[:, 0]
