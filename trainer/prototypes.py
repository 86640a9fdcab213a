"""What a model takes each label to mean before any fit: its name, moved towards its examples and the corpus."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from rubricator.core.inference.zero_shot import NAME_CENTRING

_ROUNDS = 2
_SEED_WEIGHT = 6.0  # beside 1 for the name
_CORPUS_WEIGHT = 1.5
_ASSIGNMENT_SHARPNESS = 20.0
_BALANCE = 0.4  # how far the corpus is shared out evenly, so that a vague name does not take every document
_FITTING_COSINES = (0.14, 0.24)  # between documents and their nearest names: no fit, and a good one


def label_vectors(names: Tensor, seeds: Tensor) -> Tensor:
    """Unit vectors [L, D]. `seeds` is the sum of each label's seed documents, and zero for a label with none."""
    names = normalize(names - NAME_CENTRING * names.mean(0), dim=-1)
    return normalize(names + _SEED_WEIGHT * normalize(seeds, dim=-1), dim=-1)


def fit_of(vectors: Tensor, corpus: Tensor) -> float:
    """From 0 to 1. Labels that resemble no document, such as codes, cannot tell which documents are theirs."""
    return float(np.interp((corpus @ vectors.T).amax(1).mean(), _FITTING_COSINES, (0, 1))) if len(corpus) else 0.0


def prototypes(names: Tensor, corpus: Tensor, examples: Tensor, yes: Tensor) -> Tensor:
    """Unit name vectors [L, D], drawn towards their examples and the unlabelled texts that lie nearest to them."""
    shares = yes / yes.sum(1, keepdim=True).clamp(min=1)
    total, count = shares.T @ examples, shares.sum(0)[:, None] + 2
    vectors = normalize(names + total / count, dim=-1)
    pull = fit_of(vectors, corpus)
    for _ in range(_ROUNDS if pull else 0):
        logits = _ASSIGNMENT_SHARPNESS * corpus @ vectors.T
        assigned = torch.softmax(logits - _BALANCE * (logits.softmax(-1).mean(0) + 0.01 / len(names)).log(), dim=-1)
        around = (total + assigned.T @ corpus) / (count + assigned.sum(0)[:, None])
        vectors = normalize(names + torch.lerp(total / count, _CORPUS_WEIGHT * around, pull), dim=-1)
    return vectors - vectors.sum(0) / (len(vectors) + 1)
