"""A sparse matrix whose products, and their gradients, are quick on a CPU."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


class SparseRows:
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
    def forward(context: Any, dense: Tensor, sparse: SparseRows) -> Tensor:
        context.sparse = sparse
        return sparse.times(dense.detach(), transposed=False)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.sparse.times(gradient, transposed=True), None
