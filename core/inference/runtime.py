"""ONNX Runtime sessions, on CUDA where that really works."""

import contextlib
import ctypes
import functools
import io
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
FATAL_ONLY = 4
THREADS_VARIABLE = "RUBRICATOR_THREADS"


def open_session(model: Path, *, allow_cuda: bool = True, threads: int = 0) -> "InferenceSession":
    """With no number of threads, it takes every core that it may."""
    import onnxruntime  # late, so that a window opens without waiting for it

    onnxruntime.set_default_logger_severity(FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or _allotted()
    # Spinning workers would take cores from the window and the trainer.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    providers: list[str | tuple[str, dict[str, str]]] = [CPU]
    if allow_cuda and cuda_is_plausible():
        providers.insert(0, (CUDA, {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}))
        # A fallback to the CPU is announced on stdout, which belongs to the commands' JSON.
        with contextlib.redirect_stdout(io.StringIO()):
            return onnxruntime.InferenceSession(model, options, providers=providers)
    return onnxruntime.InferenceSession(model, options, providers=providers)


def run(
    session: "InferenceSession", offered: Mapping[str, NDArray[Any]], outputs: int | None = None
) -> list[NDArray[Any]]:
    """Feeds a graph those of the inputs that it takes. Returns that many of its first outputs, or all."""
    names = [output.name for output in session.get_outputs()[:outputs]]
    return list(session.run(names, {wanted.name: offered[wanted.name] for wanted in session.get_inputs()}))


def core_count() -> int:
    return _allotted() or _cores_here()


def _allotted() -> int:
    """0 if the environment names no number."""
    written = os.environ.get(THREADS_VARIABLE, "")
    return min(int(written), os.cpu_count() or 1) if written.isdecimal() else 0


@functools.cache
def _cores_here() -> int:
    import psutil

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, max(2, psutil.cpu_count(logical=False) or allowed))


def device_of(session: "InferenceSession") -> str:
    """Only the session knows: asking for CUDA without a usable GPU silently gives the CPU."""
    return "cuda" if CUDA in session.get_providers() else "cpu"


@functools.cache
def cuda_is_plausible() -> bool:
    """ONNX Runtime lists CUDA even with no GPU, so the driver is asked too."""
    import onnxruntime

    if CUDA not in onnxruntime.get_available_providers():
        return False
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    if driver.cuInit(0) != 0:
        return False
    with contextlib.redirect_stdout(io.StringIO()):
        onnxruntime.preload_dlls()
    return True
