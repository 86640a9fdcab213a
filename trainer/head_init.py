"""Where a head starts: each label's name, moved towards the corpus, then corrected by the examples.

The correction is a logistic regression whose Gaussian prior is centred on the names. A few examples therefore move a
label a little and many move it far, and a label with no example stays where its name put it.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from rubricator.core.inference.names import NAME_CENTRING
from rubricator.trainer.features import Features
from rubricator.trainer.layers import HeadInit
from rubricator.trainer.targets import Targets

_ROUNDS = 2
_SEED_WEIGHT = 6.0  # beside 1 for the name
_ASSIGNMENT_SHARPNESS = 20.0
_NAME_SCALE = 13.0  # logits for a cosine of 1
# Standard deviations of the prior.
_NAME_SCALE_SPREAD = 0.3
_VECTOR_SPREAD = 5.0
_TOKEN_SPREAD = (5.0, 8.0)  # with no examples, and from 1,000 on
_BIAS_SPREAD = 1.5
ITERATIONS = 40


def label_vectors(names: Tensor, seeds: Tensor) -> Tensor:
    """Unit vectors [L, D]. `seeds` is the sum of each label's seed documents, and zero for a label with none."""
    names = normalize(names - NAME_CENTRING * names.mean(0), dim=-1)
    return normalize(names + _SEED_WEIGHT * normalize(seeds, dim=-1), dim=-1)


def prototypes(names: Tensor, corpus: Tensor, examples: Tensor, yes: Tensor) -> Tensor:
    """Unit name vectors [L, D], drawn towards their examples and the unlabelled texts that lie nearest to them."""
    shares = yes / yes.sum(1, keepdim=True).clamp(min=1)
    total, count = shares.T @ examples, shares.sum(0)[:, None] + 2
    vectors = normalize(names + total / count, dim=-1)
    for _ in range(_ROUNDS):
        assigned = torch.softmax(_ASSIGNMENT_SHARPNESS * corpus @ vectors.T, dim=-1)
        vectors = normalize(names + (total + assigned.T @ corpus) / (count + assigned.sum(0)[:, None]), dim=-1)
    return vectors - vectors.sum(0) / (len(vectors) + 1)


def fit_head_init(
    names: Tensor,
    corpus: Tensor,
    features: Features,
    targets: Targets,
    device: torch.device,
    on_loss: Callable[[float], None],
    token_freedom: float = 1.0,
) -> HeadInit:
    named = (_NAME_SCALE * prototypes(names, corpus, features.summaries, targets.yes)).to(device)
    labels, width = named.shape
    base = 0.0 if targets.single_label else -1 - math.log(labels)  # the odds of any one label
    token_ids, columns = features.tf_idf.indices()[1].unique(return_inverse=True)
    tf_idf = _SparseRows(
        features.tf_idf.indices()[0], columns, features.tf_idf.values(), len(targets), len(token_ids), device
    )
    summaries, targets = features.summaries.to(device), targets.to(device)
    shapes = [(), (), (labels, width), (len(token_ids), labels), (labels,)]
    unknowns = [torch.zeros(shape, device=device, requires_grad=True) for shape in shapes]

    token_spread = token_freedom * float(np.interp(len(targets), (0, 1000), _TOKEN_SPREAD))
    lowest = math.inf

    def model() -> tuple[Tensor, Tensor, Tensor]:
        scale, shift, vectors, tokens, bias = unknowns
        return (
            (1 + _NAME_SCALE_SPREAD * scale) * named + _VECTOR_SPREAD * vectors,
            base + shift + _BIAS_SPREAD * bias,
            token_spread * tokens,
        )

    def objective() -> Tensor:
        optimiser.zero_grad()
        vectors, bias, tokens = model()
        loss = targets.loss(summaries @ vectors.T + tf_idf @ tokens + bias)
        total: Tensor = loss + sum(unknown.square().sum() for unknown in unknowns) / 2
        total.backward()
        nonlocal lowest
        if total < lowest:  # the line search also tries steps that it then rejects
            lowest = total.item()
            on_loss(loss.item() / len(targets))
        return total

    if len(targets):
        optimiser = torch.optim.LBFGS(unknowns, max_iter=ITERATIONS, history_size=6, line_search_fn="strong_wolfe")
        optimiser.step(objective)
    vectors, bias, tokens = (part.detach().cpu() for part in model())
    return HeadInit(vectors, bias, token_ids, tokens)


def init_logits(init: HeadInit, features: Features) -> Tensor:
    from_tokens: Tensor = torch.sparse.mm(features.tf_idf.index_select(1, init.token_ids), init.token_weights)
    return features.summaries @ init.vectors.T + init.bias + from_tokens


class _SparseRows:
    """A sparse matrix and its transpose, each laid out once for `embedding_bag`."""

    def __init__(
        self, rows: Tensor, columns: Tensor, values: Tensor, height: int, width: int, device: torch.device
    ) -> None:
        def bags(outer: Tensor, inner: Tensor, count: int) -> tuple[Tensor, ...]:
            order, sizes = outer.argsort(stable=True), torch.bincount(outer, minlength=count)
            return tuple(part.to(device) for part in (inner[order], sizes.cumsum(0) - sizes, values[order]))

        self._bags = {False: bags(rows, columns, height), True: bags(columns, rows, width)}

    def __matmul__(self, dense: Tensor) -> Tensor:
        product: Tensor = _SparseProduct.apply(dense, self)  # type: ignore[no-untyped-call]
        return product

    def times(self, dense: Tensor, *, transposed: bool) -> Tensor:
        members, offsets, values = self._bags[transposed]
        if not len(members):
            return dense.new_zeros(len(offsets), dense.shape[1])
        return embedding_bag(members, dense.contiguous(), offsets, mode="sum", per_sample_weights=values)


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, dense: Tensor, sparse: _SparseRows) -> Tensor:
        context.sparse = sparse
        return sparse.times(dense.detach(), transposed=False)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.sparse.times(gradient, transposed=True), None
