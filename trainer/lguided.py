"""LguidedLearn over frozen token states. Equation numbers are the paper's; docs/models.md lists the departures.

Shapes: B texts, T tokens, L labels, M vectors a label, D width, H hidden units a label.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rubricator.trainer.layers import ATTENTION_SHARE, BagOfTokens, CorpusStatistics, HeadInit, Reader

VECTORS_A_LABEL = 5
UNITS_A_LABEL = 10
_SPREAD = 0.1  # equal vectors would get equal gradients and never part


def by_label(cosines: Tensor, labels: int) -> Tensor:
    return cosines.reshape(cosines.shape[0], labels, -1, cosines.shape[2])


def largest_cosine(cosines: Tensor, labels: int) -> Tensor:
    """From each label vector's cosine with each token [B, L * M, T] to the largest of each label's, [B, L, T]."""
    return by_label(cosines, labels).max(dim=2).values


class LguidedLearn(nn.Module):
    def __init__(self, corpus: CorpusStatistics, init: HeadInit) -> None:
        super().__init__()
        labels, width = init.vectors.shape
        self.reader = Reader(corpus)
        self.bag = BagOfTokens(init, len(corpus.rarity))
        noise = normalize(torch.randn(labels, VECTORS_A_LABEL, width), dim=-1)
        noise = _SPREAD * init.vectors.norm(dim=-1)[:, None, None] * (noise - noise.mean(1, keepdim=True))
        self.label_matrix = nn.Parameter(init.vectors[:, None, :] + noise)  # C, [L, M, D]
        # Each label's vector is compressed to its own ten units; a full matrix would grow with the square of L.
        self.compress = nn.Parameter(torch.randn(labels, width, UNITS_A_LABEL) / width**0.5)
        self.classify = nn.Parameter(torch.zeros(labels * UNITS_A_LABEL, labels))
        self.bias = nn.Parameter(init.bias.clone())
        self.log_term_weights = nn.Parameter(torch.tensor([ATTENTION_SHARE, 1 - ATTENTION_SHARE]).log())

    def forward(
        self, states: Tensor, ids: Tensor, kinds: Tensor, repeats: Tensor, pieces: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits [B, L] and attention [B, L, T]."""
        text = self.reader(states, ids, kinds, repeats, pieces)  # (1, 2)
        labels = self.label_matrix.shape[0]
        cosines = text.match(normalize(self.label_matrix, dim=-1).flatten(0, 1))  # [B, L * M, T]
        match = largest_cosine(cosines, labels)  # (5)
        attention, label_wise = text.attend(match)  # (6, 4)
        label_wise = normalize(label_wise, dim=-1)  # [B, L, D]
        compressed = torch.relu(label_wise.transpose(0, 1) @ self.compress).transpose(0, 1).flatten(1)  # (7, 8)
        # Divided by L, so that one step of the optimiser moves a score as far with 500 labels as with five.
        learned = compressed @ self.classify / labels + self.bias  # (9), before the softmax
        # Those layers start at zero. The direct path lets a label score from its name alone.
        centroids = self.label_matrix.mean(dim=1)
        weight_attended, weight_summary = self.log_term_weights.exp().unbind()
        direct = weight_attended * (label_wise * centroids).sum(-1) + weight_summary * text.summary @ centroids.T
        return learned + direct + self.bag(ids, text.tf_idf), attention

    def details(self, *inputs: Tensor) -> dict[str, Tensor]:
        """Each label vector's cosine with each token, [B, L, M, T]."""
        cosines = self.reader(*inputs).match(normalize(self.label_matrix, dim=-1).flatten(0, 1))
        return {"cosines": by_label(cosines, self.label_matrix.shape[0])}
