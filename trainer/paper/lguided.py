"""LguidedLearn as published. Equation numbers are the paper's.

Shapes: B texts, T tokens, L labels, M vectors a label, D width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rubricator.core.inference.tokens import PADDING
from rubricator.core.util.errors import RubricatorError
from rubricator.trainer.lguided import UNITS_A_LABEL, VECTORS_A_LABEL, by_label
from rubricator.trainer.paper.layers import BiLstm, WordVectors, attend

WIDTH = 300
DROPOUT = 0.5
_MOST_WEIGHTS = 150_000_000  # in the compressing layer, which grows with the square of L


class Contextual(nn.Module):
    """(1, 2): word vectors and a BiLSTM."""

    def __init__(self, words: WordVectors) -> None:
        super().__init__()
        self.words = words
        self.lstm = BiLstm(words.width, WIDTH // 2)

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        encoded: Tensor = self.lstm(self.words(ids), real)
        return encoded


class PaperLguided(nn.Module):
    def __init__(
        self, contextual: Contextual | None, labels: int, variant: str | None, width: int = WIDTH, layers: int = 1
    ) -> None:
        """With no contextual layer, it reads a transformer's last layers, each with label matrices of its own."""
        super().__init__()
        self.contextual, self.labels, self.layers = contextual, labels, layers
        vectors = 1 if variant == "one-vector" else VECTORS_A_LABEL
        guided = variant != "no-label-layer"
        self.label_matrices = nn.Parameter(torch.randn(layers, labels, vectors, width) / width**0.5) if guided else None
        joined, compressed = layers * width * (labels if guided else 1), UNITS_A_LABEL * labels
        if joined * compressed > _MOST_WEIGHTS:
            raise RubricatorError(
                f"LguidedLearn as published is too large with {labels} labels. Use another recipe, or GLEN."
            )
        self.compress = nn.Linear(joined, compressed)
        self.classify = nn.Linear(compressed, labels)

    def forward(self, states: Tensor, ids: Tensor, kinds: Tensor, *_rest: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [B, L] and attention [B, L, T]."""
        real = kinds != PADDING
        encoded = self.contextual(ids, real) if self.contextual else states
        if self.label_matrices is None:
            attention, joined = attend(torch.zeros_like(encoded[..., 0])[:, None], real, encoded)  # the plain mean
            attention = attention.expand(-1, self.labels, -1)
        else:
            width = self.label_matrices.shape[-1]
            read = [
                self._guide(encoded[..., n * width : (n + 1) * width], real, self.label_matrices[n])
                for n in range(self.layers)
            ]
            attention = torch.stack([each for each, _ in read]).mean(0)
            joined = torch.cat([label_wise for _, label_wise in read], dim=1)
        return self.classify(torch.relu(self.compress(joined.flatten(1)))), attention  # (7, 8, 9), before the softmax

    def details(self, states: Tensor, ids: Tensor, kinds: Tensor, *_rest: Tensor) -> dict[str, Tensor]:
        """Each label vector's cosine with each token, [B, L, M, T], in the last layer read."""
        if self.label_matrices is None:
            return {}
        encoded, matrix = self.contextual(ids, kinds != PADDING) if self.contextual else states, self.label_matrices[-1]
        return {"cosines": by_label(_cosines(encoded[..., -matrix.shape[-1] :], matrix), self.labels)}

    def _guide(self, encoded: Tensor, real: Tensor, matrix: Tensor) -> tuple[Tensor, Tensor]:
        return attend(by_label(_cosines(encoded, matrix), self.labels).amax(2), real, encoded)  # (5, 6, 4)


def _cosines(encoded: Tensor, matrix: Tensor) -> Tensor:
    return normalize(matrix, dim=-1).flatten(0, 1) @ normalize(encoded, dim=-1).transpose(1, 2)
