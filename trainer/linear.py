"""The linear part of a head: a score from a text's summary, its smoothed summary, its tokens and taught words.

Shapes: B texts, T tokens, L labels, D width.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from rubricator.trainer.clause_attention import ViewFit
from rubricator.trainer.features import Features


@dataclass(frozen=True)
class LinearWeights:
    plain: Tensor  # [L, D]
    smoothed: Tensor  # [L, D]
    bias: Tensor  # [L]
    phrases: Tensor  # [features of the taught words, L]
    tokens: Tensor  # [common tokens that occur in the examples, L]
    token_ids: Tensor
    views: tuple[ViewFit, ...] = ()
    context: Tensor | None = None  # [features of the context, L]

    def logits(self, features: Features) -> Tensor:
        from_tokens: Tensor = torch.sparse.mm(features.tf_idf.index_select(1, self.token_ids), self.tokens)
        from_summaries = features.summaries @ self.plain.T + features.smoothed @ self.smoothed.T
        terms = [fit.weight * features.views[fit.view].scores(fit.vectors) for fit in self.views]
        if features.context is not None and self.context is not None:
            terms.append(features.context @ self.context)
        return sum(terms, from_summaries + from_tokens + features.phrases @ self.phrases + self.bias)


def weighted_sum(fits: Sequence[LinearWeights], weights: Sequence[float]) -> LinearWeights:
    """Of fits to the same examples."""
    summed = {
        name: torch.stack([weight * vars(fit)[name] for fit, weight in zip(fits, weights, strict=True)]).sum(0)
        for name in ("plain", "smoothed", "bias", "phrases", "tokens", "context")
        if vars(fits[0])[name] is not None
    }
    views = (replace(each, weight=weight) for fit, weight in zip(fits, weights, strict=True) for each in fit.views)
    return LinearWeights(**summed, token_ids=fits[0].token_ids, views=tuple(each for each in views if each.weight))


class BagOfTokens(nn.Module):
    """A score from the tokens themselves, for the words that the encoder blurs."""

    row_of: Tensor
    weights: Tensor

    def __init__(self, token_ids: Tensor, weights: Tensor, vocabulary_size: int) -> None:
        super().__init__()
        row_of = torch.zeros(vocabulary_size, dtype=torch.int32)  # row 0 is for tokens that have no weight
        row_of[token_ids] = torch.arange(1, len(token_ids) + 1, dtype=torch.int32)
        self.register_buffer("row_of", row_of)
        self.register_buffer("weights", torch.cat([torch.zeros(1, weights.shape[1]), weights]))

    def weights_of(self, ids: Tensor) -> Tensor:
        return embedding(self.row_of[ids], self.weights)

    def forward(self, ids: Tensor, tf_idf: Tensor) -> Tensor:
        return (tf_idf[:, None, :] @ self.weights_of(ids))[:, 0]
