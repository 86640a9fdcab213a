"""Moving a text's vector towards the unlabelled documents around it, which mostly share its label.

Shapes: N documents, C neighbourhoods, B texts, D width.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

SHARE = 0.55  # of a smoothed vector; the rest is the text's own
NEIGHBOURHOOD = 4  # documents; a model keeps only their mean, and so holds none of them
_NEAR_COPY = 0.95  # a cosine; the mean of such documents would give each of them away
_MOST_NEIGHBOURS = 10
_DOCUMENTS_A_NEIGHBOUR = 4  # for each label; with fewer, a document's neighbours have other labels
_KEPT = 0.3  # of a document's own vector, in each round
_ROUNDS = 10
SHARPNESS = 25.0


@dataclass(frozen=True)
class SmoothedCorpus:
    documents: Tensor  # [N, D], each averaged with its neighbours, at unit length
    keys: Tensor  # [C, D]: each neighbourhood's direction
    values: Tensor  # [C, D]: its mean after smoothing


def smooth_corpus(documents: Tensor, labels: int) -> SmoothedCorpus:
    """`documents` are unit vectors. Too few of them stay as they are, and give no neighbourhoods."""
    documents = _without_near_copies(documents)
    neighbours = min(_MOST_NEIGHBOURS, len(documents) // (_DOCUMENTS_A_NEIGHBOUR * labels))
    if neighbours < NEIGHBOURHOOD - 1:
        return SmoothedCorpus(documents, documents[:0], documents[:0])
    found = [(some @ documents.T).topk(neighbours + 1) for some in documents.split(512)]
    cosines, nearest = (torch.cat(part) for part in zip(*found, strict=True))  # each one's nearest is itself
    graph, smoothed = _graph(cosines[:, 1:], nearest[:, 1:]), documents
    for _ in range(_ROUNDS):
        smoothed = torch.addmm(documents, graph, smoothed, beta=_KEPT, alpha=1 - _KEPT)
    members = _cover(nearest[:, :NEIGHBOURHOOD])
    keys = normalize(documents[members].mean(1), dim=-1)
    return SmoothedCorpus(normalize(smoothed, dim=-1), keys, smoothed[members].mean(1))


def _without_near_copies(documents: Tensor) -> Tensor:
    """Of a mail and its forwards, say, the first stays."""
    is_copy = np.zeros(len(documents), bool)
    close = (row for some in documents.split(512) for row in (some @ documents.T > _NEAR_COPY).numpy())
    for document, row in enumerate(close):
        if not is_copy[document]:
            is_copy[document + 1 :] |= row[document + 1 :]
    return documents[torch.from_numpy(~is_copy)]


def _graph(cosines: Tensor, nearest: Tensor) -> Tensor:
    """Sparse [N, N], with every edge both ways, and rows that sum to one."""
    edges = torch.stack([torch.arange(len(nearest)).repeat_interleave(nearest.shape[1]), nearest.flatten()])
    edges, weights = torch.cat([edges, edges.flip(0)], 1), cosines.flatten().clamp(min=0.01).pow(3).repeat(2)
    totals = torch.zeros(len(nearest)).index_add(0, edges[0], weights)
    shape = (len(nearest), len(nearest))
    return torch.sparse_coo_tensor(edges, weights / totals[edges[0]], shape, check_invariants=False).coalesce()


def _cover(neighbourhoods: Tensor) -> Tensor:
    """Enough of them that every document is in one."""
    covered, chosen = np.zeros(len(neighbourhoods), bool), []
    for document, members in enumerate(neighbourhoods.numpy()):
        if not covered[document]:
            covered[members] = True
            chosen.append(document)
    return neighbourhoods[chosen]


class Smoother(nn.Module):
    """Attention over the neighbourhoods, so that a text's scores depend on no other text that is scored."""

    keys: Tensor
    values: Tensor

    def __init__(self, corpus: SmoothedCorpus) -> None:
        super().__init__()
        self.register_buffer("keys", corpus.keys.T.contiguous())
        self.register_buffer("values", corpus.values)

    def forward(self, summaries: Tensor) -> Tensor:
        if not self.values.numel():
            return summaries
        around = torch.softmax(SHARPNESS * summaries @ self.keys, dim=-1) @ self.values
        return normalize((1 - SHARE) * summaries + SHARE * around, dim=-1)
