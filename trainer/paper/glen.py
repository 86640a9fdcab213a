"""GLEN as published. Equation numbers are the paper's.

Shapes: B texts, T tokens, L labels, K categories, D width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from rubricator.core.inference.tokens import PADDING
from rubricator.trainer.glen import U
from rubricator.trainer.paper.layers import BiLstm, WordVectors, attend

WIDTH = 256
FILTERS = 100
WINDOWS = (2, 3, 4, 5)
DROPOUT = 0.2
_EDGE, _EQUALS, _FIRST_CATEGORY = range(3)


class GlobalLocal(nn.Module):
    """(2, 5, 6): one BiLSTM for all categories and one for each, mixed by that category's gate."""

    def __init__(self, width: int, categories: int) -> None:
        super().__init__()
        self.shared = BiLstm(width, width // 2)
        self.local = nn.ModuleList(BiLstm(width, width // 2) for _ in range(categories))
        self.gate = nn.Parameter(torch.zeros(categories))  # alpha is its sigmoid

    def mix(self, category: int, shared: Tensor, words: Tensor, real: Tensor) -> Tensor:
        alpha = self.gate[category].sigmoid()
        mixed: Tensor = alpha * shared + (1 - alpha) * self.local[category](words, real)
        return mixed


class TextCnn(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(width, FILTERS, window) for window in WINDOWS)
        self.project = nn.Linear(FILTERS * len(WINDOWS), width)

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        """h^c, [B, D]. A text shorter than a window is filled up with zeros."""
        image = (words * real[..., None]).transpose(1, 2)  # (3)
        places, lengths = torch.arange(words.shape[1], device=words.device), real.long().sum(1, keepdim=True)
        pooled = []
        for window, convolution in zip(WINDOWS, self.filters, strict=True):
            maps = convolution(pad(image, (0, window - 1))).float()  # (4), [B, filters, T]
            outside = places > (lengths - window).clamp(min=0)
            pooled.append(maps.masked_fill(outside[:, None, :], -1e9).max(-1).values)
        summary: Tensor = self.project(torch.cat(pooled, dim=-1))
        return summary


class PaperGlen(nn.Module):
    statements: Tensor
    back_in_order: Tensor

    def __init__(self, words: WordVectors, category: list[int], variant: str | None) -> None:
        super().__init__()
        width, categories = words.width, max(category) + 1
        self.members = [[label for label, own in enumerate(category) if own == each] for each in range(categories)]
        self.words = words
        self.label_words = nn.Embedding(_FIRST_CATEGORY + categories + len(category), width)
        first_label = _FIRST_CATEGORY + categories
        statements = [
            [_EDGE, _FIRST_CATEGORY + own, _EQUALS, first_label + label, _EDGE] for label, own in enumerate(category)
        ]
        self.register_buffer("statements", torch.tensor(statements))  # (1)
        self.register_buffer(
            "back_in_order", torch.tensor([label for some in self.members for label in some]).argsort()
        )
        self.text_rnn = None if variant == "no-text-rnn" else GlobalLocal(width, categories)
        self.label_rnn = None if variant == "no-label-rnn" else GlobalLocal(width, categories)
        self.cnn = None if variant == "no-cnn" else TextCnn(width)
        self.self_attention = nn.Linear(width, 1)  # W_sa
        self.readout = nn.Linear(width, 1)  # W_t
        self.dropout = nn.Dropout(DROPOUT)
        if self.label_rnn is None:
            nn.init.normal_(self.label_words.weight, std=width**-0.5)  # they then meet the text with no layer between

    def label_vectors(self, category: int) -> Tensor:
        """c^l for one category's labels."""
        statements = self.label_words(self.statements[self.members[category]])
        if self.label_rnn is None:
            own: Tensor = statements[:, 3]  # an ordinary label embedding
            return own
        real = torch.ones_like(statements[..., 0], dtype=torch.bool)
        encoded = self.label_rnn.mix(category, self.label_rnn.shared(statements, real), statements, real)
        return attend(self.self_attention(encoded).transpose(1, 2), real, encoded)[1][:, 0]  # (7, 8, 9)

    def forward(self, _states: Tensor, ids: Tensor, kinds: Tensor, *_rest: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [B, L] and attention [B, L, T]."""
        y_t, y_c, attention = self._read(ids, kinds)
        return y_t + y_c, attention  # (15), before the sigmoid

    def details(self, _states: Tensor, ids: Tensor, kinds: Tensor, *_rest: Tensor) -> dict[str, Tensor]:
        """Where each extractor would attend alone, [B, L, T]."""
        _, _, _, *alone = self._read(ids, kinds, each_alone=True)
        return dict(zip(("global_attention", "local_attention"), alone, strict=False))

    def _read(self, ids: Tensor, kinds: Tensor, *, each_alone: bool = False) -> list[Tensor]:
        """y_t and u y_c, each [B, L], and the attention. With `each_alone`, that of each extractor follows."""
        real, words, rnn = kinds != PADDING, self.words(ids), self.text_rnn
        shared = rnn.shared(words, real) if rnn else words
        summary = self.dropout(self.cnn(words, real)) if self.cnn else None
        parts = []
        for category in range(len(self.members)):
            labels, text = self.label_vectors(category), rnn.mix(category, shared, words, real) if rnn else words
            attention, attended = attend(labels @ text.transpose(1, 2), real, text)  # (10, 11, 12)
            y_t = self.readout(self.dropout(attended))[..., 0]  # (13)
            y_c = 0 * y_t if summary is None else U * summary @ labels.T  # (14)
            extracted = (shared, rnn.local[category](words, real)) if rnn and each_alone else ()
            alone = [attend(labels @ each.transpose(1, 2), real, each)[0] for each in extracted]
            parts.append((y_t, y_c, attention, *alone))
        return [torch.cat(each, 1)[:, self.back_in_order] for each in zip(*parts, strict=True)]
