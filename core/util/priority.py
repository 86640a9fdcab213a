"""Work that nobody asked for yields to other programs. Work that a person is waiting for does not.

A priority cannot be raised again on Linux, so it is lowered for single threads, and never for a process.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_NICENESS = 10
_is_low = ContextVar("is_low", default=False)


def lower_thread_priority() -> None:
    """For good, and for the threads that this one starts. Only Linux gives a thread a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


@contextmanager
def encoding_priority(*, low: bool) -> Iterator[None]:
    """Of the threads that an encoder starts within the block."""
    token = _is_low.set(low)
    try:
        yield
    finally:
        _is_low.reset(token)


def encodes_at_low_priority() -> bool:
    return _is_low.get()
