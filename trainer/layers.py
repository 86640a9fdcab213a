"""What both heads do to a frozen encoder's token states before and after their own equations.

Shapes: B texts, T tokens, L labels, D width, V vocabulary.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from rubricator.core.inference.tokens import PADDING, WORD

TEMPERATURE = 8.0  # a softmax over bare cosines is almost flat
ATTENTION_SHARE = 1 / 3  # of a label's score at the start; the rest comes from the summary of the text
# In a text of this many tokens, values keep half of their deviation: one word of a short text says less than all.
SHORT_TEXT = 100.0
_NOT_A_WORD = -1e4  # still above padding, so that a text with no words attends to its own tokens
_PADDING = -1e9


@dataclass(frozen=True)
class CorpusStatistics:
    centre: Tensor  # [D]: the mean of the texts' unit vectors
    rarity: Tensor  # [V]: inverse document frequency


@dataclass(frozen=True)
class HeadInit:
    """A linear model of the labels, from which a head begins."""

    vectors: Tensor  # [L, D]
    bias: Tensor  # [L]
    token_ids: Tensor  # [tokens that occur in the examples]
    token_weights: Tensor  # [those tokens, L]


class Reading(NamedTuple):
    """A batch of texts. A token's key is its deviation at unit length, and its value `summary + scale * deviation`.

    Neither is ever built: passes over [B, T, D] are most of the cost of training.
    """

    deviations: Tensor  # [B, T, D]: what sets each token apart from the mean of its own text
    summary: Tensor  # [B, D]: that mean, centred on the corpus, at unit length
    scale: Tensor  # [B, 1, 1]
    log_prior: Tensor  # [B, T]
    tf_idf: Tensor  # [B, T]: each token's part of its text's unit TF-IDF vector

    def match(self, queries: Tensor) -> Tensor:
        """The product of each query [Q, D] with each key, [B, Q, T]."""
        lengths = self.deviations.norm(dim=-1, keepdim=True).clamp(min=1e-6)
        products: Tensor = self.deviations @ queries.T / lengths
        return products.transpose(1, 2)

    def attend(self, match: Tensor) -> tuple[Tensor, Tensor]:
        """From each label's match [B, L, T] to its attention [B, L, T] and its weighted sum of values [B, L, D]."""
        attention = torch.softmax(TEMPERATURE * match + self.log_prior[:, None, :], dim=-1)
        return attention, self.summary[:, None, :] + self.scale * (attention @ self.deviations)


class Reader(nn.Module):
    centre: Tensor
    rarity: Tensor

    def __init__(self, corpus: CorpusStatistics) -> None:
        super().__init__()
        self.register_buffer("centre", corpus.centre)
        self.register_buffer("rarity", corpus.rarity)

    def forward(self, states: Tensor, ids: Tensor, kinds: Tensor, repeats: Tensor, pieces: Tensor) -> Reading:
        real, word = kinds != PADDING, kinds == WORD
        tokens = real.float().sum(1, keepdim=True)
        mean = (real.float() / tokens)[:, None, :] @ states  # [B, 1, D]
        length = mean.norm(dim=-1, keepdim=True).clamp(min=1e-6)
        offset = mean / length - self.centre
        distance = offset.norm(dim=-1, keepdim=True).clamp(min=1e-6)
        rarity = self.rarity[ids]
        # A sentence encoder spreads the topic over every token. Without the prior and the text's mean taken out of the
        # keys, attention lands on "the" and on commas.
        log_prior = torch.where(word, (rarity / pieces.sqrt()).log(), torch.where(real, _NOT_A_WORD, _PADDING))
        weight = (1 + repeats.log()) * (1 + rarity) * word.float() / repeats
        return Reading(
            deviations=states - mean,
            summary=(offset / distance)[:, 0],
            scale=(tokens / (tokens + SHORT_TEXT))[:, None] / (length * distance),
            log_prior=log_prior,
            tf_idf=weight / (weight * weight * repeats).sum(1, keepdim=True).sqrt().clamp(min=1e-6),
        )


class BagOfTokens(nn.Module):
    """A score from the tokens themselves, for the words that the encoder blurs."""

    row_of: Tensor
    weights: Tensor

    def __init__(self, init: HeadInit, vocabulary_size: int) -> None:
        super().__init__()
        row_of = torch.zeros(vocabulary_size, dtype=torch.int32)  # row 0 is for tokens that no example has
        row_of[init.token_ids] = torch.arange(1, len(init.token_ids) + 1, dtype=torch.int32)
        self.register_buffer("row_of", row_of)
        self.register_buffer("weights", torch.cat([torch.zeros(1, len(init.bias)), init.token_weights]))

    def forward(self, ids: Tensor, tf_idf: Tensor) -> Tensor:
        return (tf_idf[:, None, :] @ embedding(self.row_of[ids], self.weights))[:, 0]
