"""ONNX Runtime sessions, on CUDA where that really works."""

import contextlib
import functools
import io
import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from numpy.typing import NDArray

from rubricator.core.util import gpu

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
FATAL_ONLY = 4
THREADS_VARIABLE = "RUBRICATOR_THREADS"
_NO_CUDA = "ONNX Runtime could not start CUDA on this computer's NVIDIA GPU"

_cuda_problem = ""
_opened_for_gpu: "WeakSet[InferenceSession]" = WeakSet()
_gpu_turn = threading.Lock()  # so that no thread uses a session while another moves it to the CPU


def open_session(model: Path | bytes, *, allow_cuda: bool = True, threads: int = 0) -> "InferenceSession":
    """With no number of threads, it takes every core that it may."""
    import onnxruntime  # late, so that a window opens without waiting for it

    onnxruntime.set_default_logger_severity(FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or _allotted()
    # Spinning workers would take cores from the window and the trainer.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if allow_cuda and cuda_is_plausible():
        cuda = (CUDA, {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"})
        # ONNX Runtime's own fallback is announced on stdout, which belongs to the commands' JSON.
        with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
            session = onnxruntime.InferenceSession(model, options, providers=[cuda, CPU])
            session.disable_fallback()
            _opened_for_gpu.add(session)
            if device_of(session) == "cpu":
                _give_up_cuda(_NO_CUDA)
            return session
        session = onnxruntime.InferenceSession(model, options, providers=[CPU])  # a damaged file fails here too
        _give_up_cuda(_NO_CUDA)
        return session
    return onnxruntime.InferenceSession(model, options, providers=[CPU])


def run(
    session: "InferenceSession", offered: Mapping[str, NDArray[Any]], outputs: int | list[str] | None = None
) -> list[NDArray[Any]]:
    """Feeds a graph those of the inputs that it takes. Returns those outputs, that many of its first, or all.

    A session that fails on the GPU moves to the CPU for good.
    """

    def attempt() -> list[NDArray[Any]]:
        names = outputs if isinstance(outputs, list) else [output.name for output in session.get_outputs()[:outputs]]
        return list(session.run(names, {wanted.name: offered[wanted.name] for wanted in session.get_inputs()}))

    if session not in _opened_for_gpu:
        return attempt()
    with _gpu_turn:
        try:
            return attempt()
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            session.set_providers([CPU])
            found = attempt()  # if this fails too, the GPU was not at fault
            _give_up_cuda(gpu.describe_failure(error))
            return found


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
    return "cuda" if CUDA in (session.get_providers() or ()) else "cpu"


def cuda_is_plausible() -> bool:
    """Whether it is worth trying: the person allows it, there is a card, and CUDA has not failed in this program."""
    return gpu.is_allowed() and not _cuda_problem and _prepare_cuda()


def cuda_problem() -> str:
    """Why CUDA was given up, as a clause. It is empty if CUDA has not failed."""
    return _cuda_problem


@functools.cache
def _prepare_cuda() -> bool:
    """ONNX Runtime lists CUDA even with no GPU, so the driver is asked too."""
    import onnxruntime

    if CUDA not in onnxruntime.get_available_providers() or not gpu.find_card():
        return False
    with contextlib.redirect_stdout(io.StringIO()):
        onnxruntime.preload_dlls()
    return True


def _give_up_cuda(problem: str) -> None:
    global _cuda_problem
    _cuda_problem = problem
    gpu.report_fallback(f"The encoder runs on the CPU, because {problem}.")
