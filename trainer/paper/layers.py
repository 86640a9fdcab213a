"""Layers that both published models use. Shapes: B texts, T tokens, D width."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding


class WordVectors(nn.Module):
    def __init__(self, vectors: Tensor, dropout: float = 0.0, *, frozen: bool = False) -> None:
        super().__init__()
        self.width = vectors.shape[1]
        self.weight = nn.Parameter(vectors, requires_grad=not frozen)
        self.dropout = nn.Dropout(dropout)

    def forward(self, ids: Tensor) -> Tensor:
        words: Tensor = self.dropout(embedding(ids, self.weight))
        return words


class BiLstm(nn.Module):
    """Two one-way LSTMs. A bidirectional one would read a row's padding before its last word."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, hidden, batch_first=True)
        self.backwards = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        places = torch.arange(words.shape[1], device=words.device)
        mirrored = torch.where(real, real.long().sum(1, keepdim=True) - 1 - places, places)[..., None]  # [B, T, 1]

        def reverse(rows: Tensor) -> Tensor:
            return rows.gather(1, mirrored.expand(-1, -1, rows.shape[-1]))

        return torch.cat([self.forwards(words)[0], reverse(self.backwards(reverse(words))[0])], dim=-1)


def attend(match: Tensor, real: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
    """From a match with each token [B, labels, T] to attention over them, and their weighted sum [B, labels, D]."""
    attention = match.float().masked_fill(~real[:, None, :], -1e9).softmax(-1)
    return attention, attention @ words
