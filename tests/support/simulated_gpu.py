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


@dataclass
class SimulatedGpu:
    card: gpu.Card = gpu.Card("Simulated RTX", (8, 6), (13, 0))  # noqa: RUF009
    has_libraries: bool = True  # without them, ONNX Runtime silently gives a session on the CPU
    failure: str = ""  # what an operation on it raises
    sessions_asked_for: int = 0


class TorchOnGpu(TorchFunctionMode):
    """`fails` gets the name of each function that is called once the GPU is in use, and may raise."""

    def __init__(self, fails=lambda name: None):
        super().__init__()
        self._fails, self._is_in_use = fails, False

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        def on_cpu(value):
            if str(value) != "cuda" if isinstance(value, str | torch.device) else True:
                return value
            self._is_in_use = True
            return torch.device("cpu")

        if function is not torch.device:
            arguments = tuple(map(on_cpu, arguments))
            keywords = {name: on_cpu(value) for name, value in (keywords or {}).items()}
        if self._is_in_use and not gpu._reasons:
            self._fails(getattr(function, "__name__", ""))
        return function(*arguments, **(keywords or {}))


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
