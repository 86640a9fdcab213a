"""Whether this program may use a GPU, which card there is, and why work has gone to the CPU instead."""

import ctypes
import functools
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rubricator.core.util.errors import first_line

DEVICE_VARIABLE = "RUBRICATOR_DEVICE"
OUT_OF_MEMORY = "the GPU ran out of memory"
_MEMORY_WORDS = re.compile("out of memory|outofmemory|failed to allocate|alloc_failed", re.IGNORECASE)
_CAPABILITY_ATTRIBUTES = (75, 76)  # the driver's numbers for the major and the minor version

_log = logging.getLogger(__name__)
_is_cpu_chosen = False
_reasons: list[str] = []
_listeners: list[Callable[[str], object]] = []


@dataclass(frozen=True)
class Card:
    name: str
    capability: tuple[int, int]  # NVIDIA's "compute capability"
    driver_cuda: tuple[int, int]  # the newest version of CUDA that its driver can run


@functools.cache
def find_card() -> Card | None:
    """The first NVIDIA GPU, as its driver describes it. That needs none of CUDA's libraries."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    device, version, major, minor = (ctypes.c_int() for _ in range(4))
    if driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), 0):
        return None
    name = ctypes.create_string_buffer(256)
    driver.cuDeviceGetName(name, len(name), device)
    driver.cuDriverGetVersion(ctypes.byref(version))
    for number, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
        driver.cuDeviceGetAttribute(ctypes.byref(number), attribute, device)
    return Card(name.value.decode(errors="replace"), (major.value, minor.value), divmod(version.value // 10, 100))


def choose_cpu(chosen: bool) -> None:
    """For the encoders and the training runs that start from now on."""
    global _is_cpu_chosen
    _is_cpu_chosen = chosen


def is_allowed() -> bool:
    return not _is_cpu_chosen and os.environ.get(DEVICE_VARIABLE, "").lower() != "cpu"


def describe_failure(error: Exception) -> str:
    """An error that torch or ONNX Runtime raised on the GPU, as a clause."""
    if _MEMORY_WORDS.search(repr(error)):
        return OUT_OF_MEMORY
    return f"an operation failed on the GPU ({first_line(error).rpartition('Status Message: ')[2][:160]})"


def report_fallback(reason: str) -> None:
    """Takes a sentence that says why some work is on the CPU. Each is told once in a run of the program."""
    if reason not in _reasons:
        _reasons.append(reason)
        _log.warning("%s", reason)
        for listener in list(_listeners):
            listener(reason)


@contextmanager
def listening(listener: Callable[[str], object]) -> Iterator[None]:
    """The listener gets each reason for a fallback, on the thread that fell back."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
