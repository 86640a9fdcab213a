"""Features of a text's context, such as the question that it answers.

Shapes: B or N texts, D width, K axes.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

_MOST_AXES = 6
_SMALLEST_SPREAD = 0.02  # of the first axis's; a smaller one is rounding
_OWN_SHARE = 0.4  # of the features' length; the rest is for what the text means in that context


class ContextReader(nn.Module):
    """The context's embedding, and its products with the text's, by which a text's meaning can depend on it."""

    centre: Tensor  # [D]
    axes: Tensor  # [D, K]: those along which the examples' contexts differ most, scaled alike

    def __init__(self, contexts: Tensor) -> None:
        """`contexts` are the examples', [N, D]. Those of zeros are absent."""
        super().__init__()
        present = contexts[contexts.any(1)]
        self.register_buffer("centre", present.sum(0) / (len(present) + 1))
        centred = present - self.centre
        variances, axes = (part.flip(-1)[..., :_MOST_AXES] for part in torch.linalg.eigh(centred.T @ centred))
        spreads = variances.clamp(min=1e-12).sqrt()
        self.register_buffer("axes", (axes / spreads)[:, spreads >= _SMALLEST_SPREAD * spreads[0]].contiguous())

    def forward(self, contexts: Tensor, summaries: Tensor) -> Tensor:
        """[B, D + K D]. They are zero for a text with no context."""
        centred = (contexts - self.centre) * (contexts.abs().sum(-1, keepdim=True) > 0)
        products = normalize(centred @ self.axes, dim=-1)[:, :, None] * summaries[:, None, :]
        return torch.cat([_OWN_SHARE * normalize(centred, dim=-1), (1 - _OWN_SHARE) * products.flatten(1)], dim=-1)
