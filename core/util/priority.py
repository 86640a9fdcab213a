"""Work that nobody asked for yields to other programs. Work that a person is waiting for yields only a little.

A priority cannot be raised again on Linux, so the first kind has threads of its own.
"""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_NICENESS, _BESIDE_A_WINDOW = 10, 5
_is_low = ContextVar("is_low", default=False)


def lower_thread_priority() -> None:
    """For good, and for the threads that this one starts. Only Linux gives a thread a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


def let_the_window_go_first(process_id: int) -> None:
    """For a process that has just started. Windows favours the window in front by itself."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process_id, os.nice(0) + _BESIDE_A_WINDOW)


@contextmanager
def encoding_priority(*, low: bool) -> Iterator[None]:
    """Of the threads that an encoder starts within the block."""
    token = _is_low.set(low)
    try:
        yield
    finally:
        _is_low.reset(token)


def thread_pool(size: int, name: str) -> ThreadPoolExecutor:
    """At the priority that `encoding_priority` has set."""
    return ThreadPoolExecutor(size, name, lower_thread_priority if _is_low.get() else None)
