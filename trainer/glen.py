"""GLEN over frozen token states. Equation numbers are the paper's; docs/models.md lists the departures.

Shapes: B texts, T tokens, L labels, K categories, S statement tokens, D width, R rank.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rubricator.trainer.layers import ATTENTION_SHARE, BagOfTokens, CorpusStatistics, HeadInit, Reader, Reading
from rubricator.trainer.statements import Statements

U = 0.5
LOCAL_RANK = 4


class Glen(nn.Module):
    statement_states: Tensor
    statement_focus: Tensor
    category: Tensor

    def __init__(self, corpus: CorpusStatistics, statements: Statements, init: HeadInit) -> None:
        super().__init__()
        width, categories = len(corpus.centre), int(statements.category.max()) + 1
        self.reader = Reader(corpus)
        self.bag = BagOfTokens(init, len(corpus.rarity))
        self.register_buffer("statement_states", statements.states)
        self.register_buffer("statement_focus", statements.focus)
        self.register_buffer("category", statements.category)
        # The frozen encoder is the global extractor. A category's local one is h + up(down(h)), and starts as h.
        self.local_down = nn.Parameter(torch.randn(categories, LOCAL_RANK, width) / width**0.5)
        self.local_up = nn.Parameter(torch.zeros(categories, LOCAL_RANK, width))
        self.gate = nn.Parameter(torch.zeros(categories))
        self.self_attention = nn.Parameter(torch.zeros(width))  # W_sa
        self.readout = nn.Parameter(torch.zeros(width))  # W_t
        self.bias = nn.Parameter(init.bias.clone())
        self.log_term_weights = nn.Parameter(torch.tensor([ATTENTION_SHARE, (1 - ATTENTION_SHARE) / U]).log())
        self.label_offset = nn.Parameter(torch.zeros_like(init.vectors))
        with torch.no_grad():
            self.label_offset.copy_(init.vectors - self.label_vectors())

    def local_share(self) -> Tensor:
        """1 - alpha for each label's category, [L, 1]."""
        return 1 - torch.sigmoid(self.gate)[self.category, None]

    def mix(self, vectors: Tensor) -> Tensor:
        """(5, 6): alpha h^g + (1 - alpha) h^A, for each label's own vectors [L, any, D]."""
        down, up = self.local_down[self.category], self.local_up[self.category]  # [L, R, D]
        return vectors + self.local_share()[:, None] * (vectors @ down.transpose(1, 2) @ up)

    def label_vectors(self) -> Tensor:
        """c^l, [L, D]."""
        encoded = self.mix(self.statement_states)  # (1), [L, S, D]
        weights = torch.softmax(encoded @ self.self_attention + self.statement_focus, dim=-1)  # (7, 8)
        return (weights[:, None, :] @ encoded)[:, 0] + self.label_offset  # (9)

    def forward(
        self, states: Tensor, ids: Tensor, kinds: Tensor, repeats: Tensor, pieces: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits [B, L] and attention [B, L, T]."""
        terms, attention = self._terms(self.reader(states, ids, kinds, repeats, pieces), ids)
        return terms[0] + terms[1] + terms[2], attention  # (15), before the sigmoid

    def details(self, states: Tensor, ids: Tensor, *rest: Tensor) -> dict[str, Tensor]:
        """Where each extractor would attend alone, [B, L, T], and the terms of the score, [B, L, 3]."""
        text, labels = self.reader(states, ids, *rest), self.label_vectors()
        alone = {
            name: self._attend(text, labels, share)[0]
            for name, share in (("global_attention", 0.0), ("local_attention", 1.0))
        }
        return alone | {"terms": torch.stack(self._terms(text, ids)[0], dim=-1)}

    def _attend(self, text: Reading, labels: Tensor, local_share: Tensor | float) -> tuple[Tensor, Tensor]:
        # The mix is linear, so it is applied to the query and to the attended vector instead of to every token
        # once for each category. The result is the same.
        query = normalize(labels, dim=-1)[:, None, :]
        down, up = self.local_down[self.category], self.local_up[self.category]
        return text.attend(
            text.match(query[:, 0] + local_share * (query @ up.transpose(1, 2) @ down)[:, 0])
        )  # (10, 11)

    def _terms(self, text: Reading, ids: Tensor) -> tuple[list[Tensor], Tensor]:
        labels = self.label_vectors()
        attention, attended = self._attend(text, labels, self.local_share())
        attended = normalize(self.mix(attended.transpose(0, 1)), dim=-1).transpose(0, 1)  # (12), [B, L, D]
        weight_t, weight_c = self.log_term_weights.exp().unbind()
        y_t = (attended * (self.readout + weight_t * labels)).sum(-1) + self.bias  # (13)
        y_c = weight_c * text.summary @ labels.T  # (14)
        return [y_t, U * y_c, self.bag(ids, text.tf_idf)], attention
