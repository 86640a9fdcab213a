"""What Rubricator uses on this computer, and what a GPU would need."""

import platform
import shlex
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from rubricator.core.inference import runtime
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER, find_encoder
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.util import gpu
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.log import log_path
from rubricator.core.util.progress import Progress, Step, silent

_CUDA = (13, 0)  # which both runtimes are built for
_OLDEST_CAPABILITY = (7, 5)
_OLDEST_DRIVER = 580
_TORCH_BUILD = "cu130"
_CHOSEN = "the CPU was chosen"
_NO_CARD = "no NVIDIA GPU was found"


@dataclass(frozen=True)
class DeviceUse:
    device: str | None  # None if that work cannot run at all
    reason: str = ""  # why it is not the GPU


@dataclass(frozen=True)
class Diagnosis:
    system: str
    cores: int
    versions: dict[str, str]
    gpu: gpu.Card | None
    encoder: DeviceUse
    training: DeviceUse
    has_default_encoder: bool
    log: str
    advice: str  # how to get the GPU working; empty if it works
    command: str  # that the advice ends with, if any


def diagnose(progress: Progress = silent) -> Diagnosis:
    """It gives each runtime one operation to do, and uses no network."""
    import onnxruntime

    progress(Step("Trying the encoder's runtime"))
    card, encoder = gpu.find_card(), _try_onnx_runtime()
    try:
        with TrainerProcess() as trainer:
            torch_cuda, problem = trainer.describe(progress)
        training = _use(problem)
    except RubricatorError as error:
        torch_cuda, training = None, DeviceUse(None, str(error))
    versions = {"rubricator": version("rubricator"), "python": platform.python_version(), "torch": version("torch")}
    versions["onnxruntime"] = onnxruntime.__version__
    return Diagnosis(
        f"{platform.system()} {platform.release()} on {platform.machine()}",
        runtime.core_count(),
        versions,
        card,
        encoder,
        training,
        find_encoder(DEFAULT_ENCODER) is not None,
        str(log_path()),
        *(("", "") if encoder.device == training.device == "cuda" else _advice(card, torch_cuda)),
    )


def _use(problem: str) -> DeviceUse:
    reason = _NO_CARD if not gpu.find_card() else problem if gpu.is_allowed() else _CHOSEN
    return DeviceUse("cpu" if reason else "cuda", reason)


def _try_onnx_runtime() -> DeviceUse:
    if not runtime.cuda_is_plausible():
        return _use(runtime.cuda_problem() or "this build of ONNX Runtime has no CUDA")
    import onnx.parser

    graph = '<ir_version: 8, opset_import: ["": 17]> g (float[8, 8] x) => (float[8, 8] y) {p = MatMul(x, x) y = Erf(p)}'
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(onnx.parser.parse_model(graph), path := Path(scratch) / "trial.onnx")
        runtime.run(runtime.open_session(path), {"x": np.ones((8, 8), np.float32)})
    return _use(runtime.cuda_problem())


def _advice(card: gpu.Card | None, torch_cuda: str | None) -> tuple[str, str]:
    import onnxruntime

    if not card:
        advice = "Rubricator needs no GPU. It can use only NVIDIA's, on Windows or Linux."
        if sys.platform != "darwin":
            advice += f" If this computer has one, install NVIDIA's driver, version {_OLDEST_DRIVER} or later."
        return advice, ""
    if card.capability < _OLDEST_CAPABILITY:
        return "This GPU is too old. Rubricator needs a GeForce GTX 16 or RTX card, or another from 2018 or later.", ""
    if card.driver_cuda < _CUDA:
        return f"Update NVIDIA's driver to version {_OLDEST_DRIVER} or later, and then check again.", ""
    if not gpu.is_allowed():
        return f"To use the GPU, choose it in the Retrain button's menu, and do not set {gpu.DEVICE_VARIABLE}.", ""
    if not (torch_cuda or "").startswith(f"{_CUDA[0]}."):
        wanted = f"torch=={version('torch').partition('+')[0]}+{_TORCH_BUILD}"
        terminal = "Command Prompt" if sys.platform == "win32" else "a terminal"
        return (
            "The GPU needs the build of torch that comes with NVIDIA's CUDA libraries, which the encoder uses too. "
            f"It is a download of about 2 GB. Close Rubricator, and run this in {terminal}:",
            f"{_python()} -m pip install {wanted} --index-url https://download.pytorch.org/whl/{_TORCH_BUILD}",
        )
    if runtime.CUDA not in onnxruntime.get_available_providers():
        return "Uninstall the package onnxruntime, and then install onnxruntime-gpu again.", ""
    return "Close other programs that use the GPU, and start Rubricator again.", ""


def _python() -> str:
    """The window may run under pythonw.exe, which prints nothing."""
    if sys.platform == "win32":
        return f'"{Path(sys.executable).with_name("python.exe")}"'
    return shlex.quote(sys.executable)
