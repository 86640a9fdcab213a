"""Label-wise attention over a text's clauses: each label scores the clause that suits it, and not only the whole text.

Shapes: B or N texts, C clauses of a text, M clauses of all texts, T tokens, L labels, D width.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

CLAUSE_SHARE = 0.8  # of a label's score; the rest is the whole text's
TEMPERATURE = 0.5  # logits
_LEAST_WEIGHT = 1e-3  # on a clause, so that words are ranked in the others too


@dataclass(frozen=True)
class ViewVectors:
    """Texts in one view, centred and at unit length. Fits read them without padding, which would be most of them."""

    whole: Tensor  # [N, D]
    clauses: Tensor  # [M, D], and none in a single-label project
    owners: Tensor  # [M]: each clause's text

    @classmethod
    def of(cls, texts: Sequence[Tensor], centre: Tensor) -> "ViewVectors":
        """Each text is [1 + C, D], with the whole text first."""
        sizes = torch.tensor([len(each) for each in texts], dtype=torch.long)
        vectors = normalize(torch.cat([centre[None][:0], *texts]) - centre, dim=-1)
        is_whole = torch.zeros(len(vectors), dtype=torch.bool).index_fill(0, sizes.cumsum(0) - sizes, True)
        return cls(vectors[is_whole], vectors[~is_whole], torch.arange(len(texts)).repeat_interleave(sizes - 1))

    def __getitem__(self, rows: Tensor) -> "ViewVectors":
        places = torch.full([len(self.whole)], -1).index_copy(0, rows, torch.arange(len(rows)))[self.owners]
        return ViewVectors(self.whole[rows], self.clauses[places >= 0], places[places >= 0])

    def to(self, device: torch.device) -> "ViewVectors":
        return ViewVectors(self.whole.to(device), self.clauses.to(device), self.owners.to(device))

    def scores(self, vectors: Tensor) -> Tensor:
        """[N, L], for the labels' vectors [L, D]."""
        whole = self.whole @ vectors.T
        return attended(whole, self.clauses @ vectors.T, self.owners) if len(self.clauses) else whole


def attended(whole: Tensor, clauses: Tensor, owners: Tensor) -> Tensor:
    """From the scores of the texts [N, L] and of their clauses [M, L]."""
    index, zeros = owners[:, None].expand_as(clauses), torch.zeros_like(whole)
    highest = zeros.detach().scatter_reduce(0, index, clauses.detach(), "amax", include_self=False)
    odds = ((clauses - highest.index_select(0, owners)) / TEMPERATURE).exp()
    return torch.lerp(
        whole, zeros.index_add(0, owners, odds * clauses) / zeros.index_add(0, owners, odds), CLAUSE_SHARE
    )


@dataclass(frozen=True)
class ViewFit:
    view: int  # its place among the model's views
    vectors: Tensor  # [L, D]
    weight: float = 1.0


class ViewScores(nn.Module):
    """What `ViewVectors.scores` gives, for a padded batch and summed over the fits."""

    centre: Tensor

    def __init__(self, centres: Sequence[Tensor], fits: Sequence[ViewFit], *, by_clause: bool) -> None:
        super().__init__()
        self.register_buffer("centre", torch.cat(list(centres)))
        self.vectors = nn.ParameterList(fit.vectors for fit in fits)
        self._widths, self._fits, self._by_clause = [len(each) for each in centres], fits, by_clause

    def forward(self, views: Tensor, clause_of: Tensor) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """The whole texts' scores [B, L], what attending adds, and the weight on each token's clause [B, L, T]."""
        centred = (views - self.centre).split(self._widths, dim=-1)
        scores = torch.stack(
            [normalize(centred[fit.view], dim=-1) @ own.T for fit, own in zip(self._fits, self.vectors, strict=True)],
            dim=-1,
        )
        weights = scores.new_tensor([fit.weight for fit in self._fits])
        whole, clauses = scores[:, 0] @ weights, scores[:, 1:]
        if not self._by_clause:
            return whole, None, None
        is_padding = views[:, 1:].abs().sum(-1) == 0
        attention = (clauses / TEMPERATURE).masked_fill(is_padding[..., None, None], -1e9).softmax(1)  # [B, C, L, fits]
        added = CLAUSE_SHARE * ((attention * clauses).sum(1) @ weights - whole)
        on_clauses = (attention @ weights / weights.sum()).transpose(1, 2) + _LEAST_WEIGHT
        return whole, added, on_clauses.gather(2, clause_of[:, None, :].expand(-1, on_clauses.shape[1], -1))
