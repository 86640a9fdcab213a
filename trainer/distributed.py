"""Training in several processes under torchrun. In a lone process, all of this does nothing."""

import os
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from rubricator.core.util.errors import RubricatorError


@contextmanager
def process_group(init_method: str | None, *, on_gpu: bool) -> Iterator[None]:
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        yield
        return
    if on_gpu:
        if int(os.environ["LOCAL_WORLD_SIZE"]) > (gpus := torch.cuda.device_count()):
            raise RubricatorError(f"Each process needs a GPU of its own. Use --nproc-per-node {gpus}.")
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group(
        "nccl" if on_gpu else "gloo",
        init_method,
        rank=int(os.environ["RANK"]),
        world_size=int(os.environ["WORLD_SIZE"]),
    )
    try:
        yield
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if _in_process_group() else 0


def processes() -> int:
    return distributed.get_world_size() if _in_process_group() else 1


def replicated(model: nn.Module) -> nn.Module:
    if not _in_process_group():
        return model
    # A transformer's pooler gets no gradient. Sending buffers would make a forward pass unsafe to try again.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # older versions lack that flag's new name
        return DistributedDataParallel(model, find_unused_parameters=True, broadcast_buffers=False)


def share_of(rows: Tensor) -> Tensor:
    """The processes divide each batch, so their number changes neither its size nor the schedule."""
    return rows[rank() :: processes()]


def no_sync(replica: nn.Module) -> AbstractContextManager[None]:
    """Gradients made here stay in this process until the next exchange."""
    return replica.no_sync() if isinstance(replica, DistributedDataParallel) else nullcontext()


@contextmanager
def exchanging() -> Iterator[None]:
    """Around the backward pass that the other processes wait on, which cannot be tried again."""
    try:
        yield
    except torch.OutOfMemoryError:
        if not _in_process_group():
            raise
        raise RubricatorError("A GPU ran out of memory. Use more processes, or one alone without torchrun.") from None


def all_reduce_mean(value: float) -> float:
    """So that every process takes the same decision, though their arithmetic may differ in the last digit."""
    return float(all_reduce_mean_tensor(torch.tensor(value, dtype=torch.float64)))


def all_reduce_mean_tensor(value: Tensor) -> Tensor:
    if _in_process_group():
        value = value.to("cuda" if distributed.get_backend() == "nccl" else "cpu") / processes()
        distributed.all_reduce(value)
    return value


def _in_process_group() -> bool:
    return distributed.is_available() and distributed.is_initialized()
