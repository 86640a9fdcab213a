"""A GPU that is not there. ONNX Runtime and torch work on the CPU, say that it was CUDA, and fail when told to."""

from dataclasses import dataclass

import onnxruntime
import pytest
import torch
from torch.overrides import TorchFunctionMode

from rubricator.core.inference import runtime
from rubricator.core.util import gpu
from rubricator.trainer import devices, stepping

TOO_OLD = "CUDA error: no kernel image is available for execution on the device"
MIXED_DEVICES = "Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!"
_CUDA = torch.device("cuda")
_ON_ANY_DEVICES = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "_parse_to"}


@dataclass
class SimulatedGpu:
    card: gpu.Card = gpu.Card("Simulated RTX", (8, 6), (13, 0))  # noqa: RUF009
    has_libraries: bool = True  # without them, ONNX Runtime silently gives a session on the CPU
    failure: str = ""  # what an operation on it raises
    sessions_asked_for: int = 0


class TorchOnGpu(TorchFunctionMode):
    """Tags the memory of each tensor that would be on the GPU, and refuses what CUDA does.

    `fails` gets the name of each function that is called once the GPU is in use, and may raise.
    What runs inside a backward pass is not checked.
    """

    def __init__(self, fails=lambda name: None):
        super().__init__()
        self._fails, self._is_in_use = fails, False

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        name, keywords = getattr(function, "__name__", ""), keywords or {}
        if function is torch.device or name in _ON_ANY_DEVICES:
            return function(*arguments, **keywords)
        if name == "__get__" and function.__self__.__name__ == "device" and _is_tagged(arguments[0]):
            return _CUDA
        given = _tensors([*arguments, *keywords.values()])
        to_gpu = _asked_for_gpu(name, arguments, keywords)
        if to_gpu is None and (to_gpu := any(map(_is_tagged, given))):
            _check_devices(name, arguments, given)
        self._is_in_use |= to_gpu
        if self._is_in_use and not gpu._reasons:
            self._fails(name)
        result = function(*map(_on_cpu, arguments), **{key: _on_cpu(value) for key, value in keywords.items()})
        if given and result is given[0] and _is_tagged(result) != to_gpu:
            result = result.clone()  # a move makes a copy
        for each in _tensors([result]) if to_gpu else ():
            _memory_of(each).is_on_gpu = True
        return result


def _tensors(values):
    found = []
    for value in values:
        if isinstance(value, torch.Tensor):
            found.append(value)
        elif isinstance(value, list | tuple):
            found += _tensors(value)
    return found


def _memory_of(tensor):
    """Which its views share, and which `Module.to` swaps."""
    return tensor if tensor.is_sparse else tensor.untyped_storage()


def _is_tagged(tensor):
    return hasattr(_memory_of(tensor), "is_on_gpu")


def _names_gpu(value):
    return isinstance(value, str | torch.device) and str(value) == "cuda"


def _on_cpu(value):
    return torch.device("cpu") if _names_gpu(value) else value


def _asked_for_gpu(name, arguments, keywords):
    """None if the call names no device."""
    if name == "cpu":
        return False
    for place in (keywords.get("device"), *(arguments[1:2] if name in ("to", "type_as") else ())):
        if isinstance(place, torch.Tensor | torch.device | str):
            return _is_tagged(place) if isinstance(place, torch.Tensor) else _names_gpu(place)
    return None


def _check_devices(name, arguments, given):
    if name in ("numpy", "__array__"):
        raise TypeError("can't convert cuda:0 device type tensor to numpy. Use Tensor.cpu() first.")
    if name in ("__getitem__", "__setitem__"):
        indices = _tensors(arguments[1:2])
        if not _is_tagged(arguments[0]) and any(map(_is_tagged, indices)):
            raise RuntimeError("indices should be either on cpu or on the same device as the indexed tensor (cpu)")
        given = _tensors([arguments[0], *arguments[2:]]) if indices else []  # writing to a slice is a copy
    takes_scalars = name not in ("stack", "cat")
    if any(map(_is_tagged, given)) and any(
        not _is_tagged(each) and (each.dim() or not takes_scalars) for each in given
    ):
        raise RuntimeError(MIXED_DEVICES)


@pytest.fixture
def simulated_gpu(monkeypatch):
    simulated = SimulatedGpu()

    class Session(onnxruntime.InferenceSession):
        def __init__(self, model, options, providers):
            super().__init__(model, options, providers=[runtime.CPU])
            simulated.sessions_asked_for += len(providers) > 1
            self._is_on_gpu = len(providers) > 1 and simulated.has_libraries

        def get_providers(self):
            return [runtime.CUDA] * self._is_on_gpu + [runtime.CPU]

        def set_providers(self, providers):
            super().set_providers(providers)
            self._is_on_gpu = False

        def run(self, *arguments):
            if self._is_on_gpu and simulated.failure:
                raise RuntimeError(f"Non-zero status code returned. Status Message: {simulated.failure}")
            return super().run(*arguments)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(gpu, "find_card", lambda: simulated.card)
    monkeypatch.setattr(gpu, "_reasons", [])
    monkeypatch.setattr(gpu, "_is_cpu_chosen", False)
    monkeypatch.setattr(runtime, "_prepare_cuda", lambda: True)
    monkeypatch.setattr(runtime, "_cuda_problem", "")
    monkeypatch.setattr(devices, "is_available", lambda: True)
    monkeypatch.setattr(stepping, "precision_for", lambda _: torch.float32)
    monkeypatch.delenv(gpu.DEVICE_VARIABLE, raising=False)
    devices.first_operation_problem.cache_clear()
    yield simulated
    devices.first_operation_problem.cache_clear()


@pytest.fixture
def fallbacks():
    """The reasons that have been told."""
    told = []
    with gpu.listening(told.append):
        yield told
