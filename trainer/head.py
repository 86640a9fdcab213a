"""A head over token states: the score of GLEN's or LguidedLearn's attention, added to a linear one.

Shapes: B texts, T tokens, L labels.
"""

from torch import Tensor, nn
from torch.nn.functional import normalize

from rubricator.core.inference.tokens import WORD
from rubricator.trainer.clause_attention import ViewScores
from rubricator.trainer.context import ContextReader
from rubricator.trainer.glen import Glen
from rubricator.trainer.layers import Reading, TokenReader
from rubricator.trainer.lguided import LguidedLearn
from rubricator.trainer.linear import BagOfTokens, LinearWeights
from rubricator.trainer.smoothing import Smoother
from rubricator.trainer.taught_words import TaughtWords

Attention = Glen | LguidedLearn


class Head(nn.Module):
    phrases: Tensor
    in_context: Tensor

    def __init__(
        self,
        reader: TokenReader,
        smoother: Smoother,
        taught: TaughtWords | None,
        linear: LinearWeights,
        attention: Attention,
        attention_weight: float,
        views: ViewScores | None = None,
        context: ContextReader | None = None,
    ) -> None:
        super().__init__()
        self.reader, self.smoother, self.taught, self.attention = reader, smoother, taught, attention
        self.attention_weight = attention_weight
        self.plain, self.smoothed = nn.Parameter(linear.plain.clone()), nn.Parameter(linear.smoothed.clone())
        self.bias = nn.Parameter(linear.bias.clone())
        self.bag = BagOfTokens(linear.token_ids, linear.tokens, len(reader.rarity))
        self.register_buffer("phrases", linear.phrases)
        self.views, self.context = views, context
        self.register_buffer("in_context", linear.context)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [B, L] and attention [B, L, T]."""
        logits, attention, *_ = self._read(*inputs)
        return logits, attention

    def details(self, *inputs: Tensor) -> dict[str, Tensor]:
        """The attention's own; each token's own terms of the logits, [B, L, T]; and the logits of no words, [B, L]."""
        _, attention, text, tf_idf, covered = self._read(*inputs)
        by_token = tf_idf[..., None] * self.bag.weights_of(inputs[1])
        if self.taught and covered is not None:
            by_token = by_token + self.taught.token_features(covered, text.summary, tf_idf) @ self.phrases
        from_attention = self.attention_weight * text.read_out(attention, self.attention.readout)
        blank = (self.bias + self.attention_weight * self.attention.bias)[None]
        if self.context:
            blank = blank + self.context(inputs[-1], 0 * text.summary) @ self.in_context
        return self.attention.details(text) | {
            "token_terms": by_token.transpose(1, 2) + from_attention,
            "blank_logits": blank,
        }

    def _read(
        self, states: Tensor, ids: Tensor, kinds: Tensor, repeats: Tensor, pieces: Tensor, *further: Tensor
    ) -> tuple[Tensor, Tensor, Reading, Tensor, Tensor | None]:
        """Logits and attention, with the reading, the TF-IDF weights and the tokens of taught phrases.

        `further` are the inputs that `head_inputs` adds.
        """
        text, tf_idf = self.reader(states, ids, kinds, pieces), self.reader.tf_idf(ids, kinds, repeats)
        summary, from_words, covered = text.summary, self.bag(ids, tf_idf), None
        from_whole = summary @ self.plain.T + self.smoother(summary) @ self.smoothed.T
        if self.context:
            from_whole = from_whole + self.context(further[-1], summary) @ self.in_context
        if self.taught:
            covered = self.taught(ids, pieces * (kinds == WORD))
            from_words = from_words + self.taught.features(covered, summary, tf_idf) @ self.phrases
            text = text._replace(taught=(covered @ self.taught.signs).transpose(1, 2))
        logits, attention = self.attention(text)
        from_attention = self.attention_weight * logits
        if self.views:
            from_views, from_clauses, on_clause = self.views(*further[:2])
            from_whole = from_whole + from_views
            if from_clauses is not None:
                on_clause = on_clause if text.taught is None else on_clause.masked_fill(text.taught > 0, 1)
                from_attention, attention = from_attention + from_clauses, normalize(attention * on_clause, 1, dim=-1)
        return self.bias + from_attention + from_whole + from_words, attention, text, tf_idf, covered
