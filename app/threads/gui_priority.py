"""Background threads give way to the window.

Painting calls Python hundreds of times, and each call has to wait for a busy thread to hand the interpreter back. So
between the steps of their work, threads wait while the GUI thread runs a command, takes a result or paints.
"""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT = 0.1  # seconds, so that work goes on however busy the window is
_LINGER = 0.003  # a command is followed by its painting

_busy_until = 0.0


def switch_threads_often() -> None:
    """For the moments within a step. The usual interval is 5 ms."""
    sys.setswitchinterval(0.0002)


@contextmanager
def gui_priority() -> Iterator[None]:
    global _busy_until
    before, _busy_until = _busy_until, math.inf
    try:
        yield
    finally:
        _busy_until = max(before, time.monotonic() + _LINGER)


def yield_to_gui() -> None:
    latest = time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < min(_busy_until, latest):
        time.sleep(_LINGER)
