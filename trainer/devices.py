"""Choosing the device to train on, and leaving a GPU that fails."""

import functools
import re

import torch
from torch.cuda import is_available

from rubricator.core.util import gpu
from rubricator.core.util.errors import Remedy, RubricatorError, first_line

_GPU_WORDS = re.compile("cuda|cudnn|cublas", re.IGNORECASE)
# torch names CUDA too when it is given tensors on different devices, which is a bug of ours.
_MIXED_DEVICES = re.compile(r"same device|cuda:\d|torch\.cuda\.\w+Tensor|device type|CUDA Backend")


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not is_available():
        raise RubricatorError(
            "torch finds no CUDA GPU on this computer. Train on the CPU.", remedy=Remedy.CHOOSE_DEVICE
        )
    if name == "cpu" or not is_available() or (name == "auto" and not gpu.is_allowed()):
        return torch.device("cpu")
    if problem := first_operation_problem():
        leave_gpu(problem, may_fall_back=name == "auto")
        return torch.device("cpu")
    return torch.device("cuda")


@functools.cache
def first_operation_problem() -> str:
    """A card that is too old counts as available, and fails only when it is given work."""
    try:
        ones = torch.ones(8, 8, device="cuda")
        (ones @ ones).sum().item()
    except RuntimeError as error:
        return gpu.describe_failure(error)
    return ""


def gpu_problem_in(error: RuntimeError) -> str:
    """As a clause. It is empty if the error is not the GPU's."""
    is_gpus = _GPU_WORDS.search(str(error)) and not _MIXED_DEVICES.search(first_line(error))
    return gpu.describe_failure(error) if is_gpus or isinstance(error, torch.OutOfMemoryError) else ""


def leave_gpu(problem: str, *, may_fall_back: bool) -> None:
    """A person who asked for the GPU by name gets an error, and not hours on the CPU."""
    if not may_fall_back:
        raise RubricatorError(f"Training stopped, because {problem}. Train on the CPU.", remedy=Remedy.CHOOSE_DEVICE)
    gpu.report_fallback(f"Training runs on the CPU, because {problem}.")


def describe_torch() -> dict[str, str | None]:
    """For `rubricator doctor`."""
    if not torch.version.cuda:
        problem = "this build of torch has no CUDA"
    else:
        problem = first_operation_problem() if is_available() else "torch cannot start CUDA"
    return {"cuda": torch.version.cuda, "problem": problem}
