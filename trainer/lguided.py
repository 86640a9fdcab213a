"""LguidedLearn over frozen token states. Equation numbers are the paper's; docs/models.md lists the departures.

Shapes: B texts, T tokens, L labels, M vectors a label, D width, H hidden units a label.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rubricator.trainer.layers import ATTENDED_LENGTH, Reading

VECTORS_A_LABEL = 5
UNITS_A_LABEL = 10
_SPREAD = 0.5  # equal vectors would get equal gradients and never part


def by_label(cosines: Tensor, labels: int) -> Tensor:
    return cosines.reshape(cosines.shape[0], labels, -1, cosines.shape[2])


class LguidedLearn(nn.Module):
    def __init__(self, start: Tensor, base_logit: float) -> None:
        """Each label's vectors begin around its row of `start`, [L, D]."""
        super().__init__()
        labels, width = start.shape
        noise = _SPREAD * normalize(torch.randn(labels, VECTORS_A_LABEL, width), dim=-1)
        self.label_matrix = nn.Parameter(start[:, None, :] + noise - noise.mean(1, keepdim=True))  # C, [L, M, D]
        # Each label's vector is compressed to its own ten units; a full matrix would grow with the square of L.
        self.compress = nn.Parameter(torch.randn(labels, width, UNITS_A_LABEL) / width**0.5)
        self.classify = nn.Parameter(torch.zeros(labels * UNITS_A_LABEL, labels))
        self.readout = nn.Parameter(start.clone())
        self.bias = nn.Parameter(torch.full([labels], base_logit))

    def forward(self, text: Reading) -> tuple[Tensor, Tensor]:
        """Logits [B, L] and attention [B, L, T]."""
        labels = len(self.bias)
        attention, label_wise = text.attend(text.match(normalize(self.label_matrix, dim=-1)))  # (5, 6, 4)
        label_wise = label_wise.transpose(0, 1)  # [L, B, D]
        scale = ATTENDED_LENGTH / label_wise.norm(dim=-1, keepdim=True).clamp(min=1e-6)
        units = scale * (label_wise @ torch.cat([self.readout[..., None], self.compress], dim=-1))
        compressed = torch.relu(units[..., 1:]).transpose(0, 1).flatten(1)  # (7, 8)
        # Divided by L, so that one step of the optimiser moves a score as far with 500 labels as with five.
        learned = compressed @ self.classify / labels + self.bias  # (9), before the softmax
        # That layer starts at zero. The readout lets a label score from its name alone.
        return learned + units[..., 0].T, attention

    def details(self, text: Reading) -> dict[str, Tensor]:
        """Each label vector's cosine with each token, [B, L, M, T]."""
        cosines = text.match(normalize(self.label_matrix, dim=-1).flatten(0, 1)[:, None])
        return {"cosines": by_label(cosines, len(self.bias))}
