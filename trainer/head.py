"""A head over token states: the score of GLEN's or LguidedLearn's attention, added to a linear one.

Shapes: B texts, T tokens, L labels.
"""

import torch
from torch import Tensor, nn

from rubricator.core.inference.tokens import WORD
from rubricator.trainer.glen import Glen
from rubricator.trainer.layers import Reading, TokenReader
from rubricator.trainer.lguided import LguidedLearn
from rubricator.trainer.linear import BagOfTokens, LinearWeights
from rubricator.trainer.smoothing import Smoother
from rubricator.trainer.taught_words import TaughtWords

Attention = Glen | LguidedLearn


class Head(nn.Module):
    phrases: Tensor

    def __init__(
        self,
        reader: TokenReader,
        smoother: Smoother,
        taught: TaughtWords | None,
        linear: LinearWeights,
        attention: Attention,
        attention_weight: float,
    ) -> None:
        super().__init__()
        self.reader, self.smoother, self.taught, self.attention = reader, smoother, taught, attention
        self.attention_weight = attention_weight
        self.plain, self.smoothed = nn.Parameter(linear.plain.clone()), nn.Parameter(linear.smoothed.clone())
        self.bias = nn.Parameter(linear.bias.clone())
        self.bag = BagOfTokens(linear.token_ids, linear.tokens, len(reader.rarity))
        self.register_buffer("phrases", linear.phrases)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [B, L] and attention [B, L, T]."""
        text, terms = self._read(*inputs)
        logits, attention = self.attention(text)
        return sum(terms, self.attention_weight * logits + self.bias), attention

    def details(self, *inputs: Tensor) -> dict[str, Tensor]:
        """The attention's own, and the terms of the score apart from its bias, [B, L, 3 or 4]."""
        text, terms = self._read(*inputs)
        from_attention = self.attention_weight * self.attention(text)[0]
        return self.attention.details(text) | {
            "terms": torch.stack([from_attention, *terms], dim=-1),
            "logits_without_attention": sum(terms, self.bias),
        }

    def _read(
        self, states: Tensor, ids: Tensor, kinds: Tensor, repeats: Tensor, pieces: Tensor
    ) -> tuple[Reading, list[Tensor]]:
        """With the linear terms: from the whole text, from its tokens, and from taught words if there are any."""
        text, tf_idf = self.reader(states, ids, kinds, pieces), self.reader.tf_idf(ids, kinds, repeats)
        summary = text.summary
        terms = [summary @ self.plain.T + self.smoother(summary) @ self.smoothed.T, self.bag(ids, tf_idf)]
        if self.taught is None:
            return text, terms
        covered = self.taught(ids, pieces * (kinds == WORD))
        from_taught = self.taught.features(covered, summary, tf_idf) @ self.phrases
        return text._replace(taught=(covered @ self.taught.signs).transpose(1, 2)), [*terms, from_taught]
